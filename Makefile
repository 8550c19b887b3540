# Every target makes the environments that it needs, under .env, from Python, make and git alone.
PYTHON ?= python3
ENV := $(CURDIR)/.env
ENGINE := $(ENV)/engine/bin
export UV_SYSTEM_CERTS := 1
UV := $(ENV)/tools/bin/uv
IN_QGIS := $(CURDIR)/tools/in-qgis
CONDA := $(ENV)/tools/bin/python tools/conda_install.py
INSTALL := $(UV) pip install --quiet --python $(ENGINE)/python -r pyproject.toml
QGIS_HALF := __init__.py plugin.py algorithms bridge ui
READY := $(ENV)/engine/ready $(ENV)/qgis/ready

.PHONY: demo test lint validate bench models workflows reference strings zip clean

demo: $(READY)
	$(IN_QGIS) python -m tools.demo build/demo

test: $(READY) $(ENV)/engine/roofs $(ENV)/postgis/ready
	$(IN_QGIS) --engine python -m pytest tests/engine
	$(IN_QGIS) python -m pytest tests/plugin
	$(IN_QGIS) python -m pytest -p no:pytest_qgis tests/desktop

# mypy finds a package at the repository's root only by its installed name.
lint: $(ENV)/engine/ready
	$(ENGINE)/ruff check .
	$(ENGINE)/ruff format --check .
	$(ENGINE)/mypy -p damagecast_engine
	mkdir -p $(ENV)/packages && ln -sfn $(CURDIR) $(ENV)/packages/damagecast
	cd $(ENV)/packages && $(ENGINE)/mypy --config-file $(CURDIR)/pyproject.toml -p damagecast \
		--exclude 'damagecast/(damagecast_engine|tests|tools|benchmarks|build)/'
	mkdir -p $(ENV)/lint/damagecast && cd $(ENV)/lint/damagecast && ln -sf $(abspath $(QGIS_HALF)) .
	PYTHONPATH=$(CURDIR):$(ENV)/lint $(ENGINE)/lint-imports --no-cache
	$(ENGINE)/bandit --quiet --recursive $(QGIS_HALF) damagecast_engine
	$(ENGINE)/flake8 --isolated --select QGS101,QGS102,QGS103,QGS104,QGS4 $(QGIS_HALF)

validate: $(READY) $(ENV)/engine/roofs
	$(IN_QGIS) python -m benchmarks.studies validation $(ONLY)

bench: $(READY) $(ENV)/engine/roofs $(ENV)/scanner/ready
	$(IN_QGIS) python -m benchmarks.studies speed $(ONLY)

models: $(READY)
	$(IN_QGIS) python -m benchmarks.shipped_models

workflows: $(READY)
	$(IN_QGIS) python -m tools.workflows

reference: $(READY)
	$(IN_QGIS) python -m tools.reference

strings: $(READY)
	mkdir -p build && $(IN_QGIS) python -m tools.strings build/damagecast.ts

zip:
	$(PYTHON) tools/package.py build/damagecast.zip

clean:
	rm -rf $(ENV) build

$(ENV)/tools/bin/uv:
	$(PYTHON) -m venv $(ENV)/tools
	$(ENV)/tools/bin/pip install --quiet uv py-rattler

$(ENV)/engine/ready: pyproject.toml | $(ENV)/tools/bin/uv
	$(UV) venv --quiet --allow-existing --python $(ENV)/tools/bin/python $(ENV)/engine
	$(INSTALL) --compile-bytecode --extra bufr --extra cluster --group dev
	touch $@

# PyTorch is large, so only what tests roofs asks for it: its CPU build, or else the general one.
$(ENV)/engine/roofs: $(ENV)/engine/ready
	$(INSTALL) --extra roofs --torch-backend cpu 2>/dev/null || $(INSTALL) --extra roofs
	touch $@

$(ENV)/qgis/ready: | $(ENV)/tools/bin/uv
	$(CONDA) $(ENV)/qgis qgis=3.44 python=3.12
	$(UV) pip install --quiet --python $(ENV)/qgis/bin/python pytest-qgis
	touch $@

# DamageScanner, a peer in the benchmark, needs a newer Python than the engine may have.
$(ENV)/scanner/ready: $(ENV)/qgis/ready
	$(UV) venv --quiet --allow-existing --python $(ENV)/qgis/bin/python $(ENV)/scanner
	$(UV) pip install --quiet --python $(ENV)/scanner/bin/python damagescanner exactextract
	touch $@

$(ENV)/postgis/ready: | $(ENV)/tools/bin/uv
	$(CONDA) $(ENV)/postgis postgis
	touch $@
