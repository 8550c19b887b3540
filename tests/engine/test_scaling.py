"""Results do not depend on threads, batches or a cluster, and the engine works as a library."""

import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

from damagecast_engine.cluster import on_cluster
from damagecast_engine.errors import InputError
from damagecast_engine.jobs import sampledata
from damagecast_engine.learners.recipe import Recipe
from damagecast_engine.learners.splits import Scheme
from damagecast_engine.models import model as model_module
from damagecast_engine.tasks import spread
from damagecast_engine.validation.held_out import cross_validate
from tests.engine.builders import survey

ROOT = Path(__file__).parents[2]


def work():
    """Folds, a search, and the tiles of a prediction."""
    seen = survey(count=250)
    folds = cross_validate(seen, Recipe(), Scheme().split(seen)).trial.predicted
    tuned = Recipe("random_forest", {"n_estimators": 9}, tuning="grid").fit(seen)
    return np.vstack([folds, tuned.predict_tiles(survey(count=900, seed=1).columns)])


def test_threads_and_batch_sizes_change_nothing(monkeypatch):
    expected = work()
    monkeypatch.setenv("DAMAGECAST_THREADS", "5")
    monkeypatch.setattr(model_module, "_ROWS_AT_ONCE", 37)
    monkeypatch.setattr(model_module, "_ROWS_A_TILE", 100)
    assert work() == pytest.approx(expected, abs=1e-12)


def process_id(_):
    time.sleep(0.2)
    return os.getpid()


def test_a_cluster_gives_the_same_even_if_a_worker_is_killed(monkeypatch):
    monkeypatch.setattr(model_module, "_ROWS_A_TILE", 100)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    expected = work()
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, on_cluster(cluster.scheduler_address):
        workers = set(spread(process_id, range(8)))
        assert len(workers - {os.getpid()}) == 2
        assert (work() == expected).all()
        killer = threading.Timer(0.3, os.kill, [workers.pop(), 9])
        killer.start()
        assert (work() == expected).all()
        killer.join()


def test_a_cluster_that_is_not_there_is_an_error_only_when_it_is_needed(monkeypatch):
    monkeypatch.setattr("damagecast_engine.cluster._TIMEOUT_S", 0.2)
    with on_cluster("tcp://127.0.0.1:1"):
        assert spread(abs, [-1]) == [1]
        with pytest.raises(InputError, match="cannot be used"):
            spread(abs, [-1, -2])


def test_the_documented_example_runs_from_an_installed_wheel(tmp_path):
    install = [
        ROOT / ".env/tools/bin/uv",
        "pip",
        "install",
        "--no-deps",
        "--python",
        sys.executable,
    ]
    subprocess.run([*install, "--target", tmp_path / "site", ROOT], check=True, capture_output=True)
    assert {path.name.partition("-")[0] for path in (tmp_path / "site").glob("[a-z]*")} == {
        "damagecast_engine"
    }
    sampledata.run(600, 0, tmp_path / "town")
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)[1]
    check = "\nimport sys; assert 'site' in dc.__file__ and 'qgis' not in sys.modules"
    ran = subprocess.run(
        [sys.executable, "-c", example + check],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "site"},
        capture_output=True,
        text=True,
    )
    assert "destroyed" in ran.stdout, ran.stderr
    assert not ran.returncode
