"""The child process: missing, cancelled, killed and shared."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from damagecast.bridge import engine
from qgis.core import QgsApplication, QgsProcessingAlgRunnerTask, QgsProcessingContext

from tests.plugin.layers import houses, refused, save, values, wait_until
from tools.session import Log, run, with_profile

ENDLESS = {"LEARNER": "random_forest", "VALIDATION": "k_fold", "REPEATS": 900}


class Interrupting(Log):
    """Acts once, when the engine first speaks."""

    def __init__(self, action):
        super().__init__()
        self.action, self.children = action, []

    def pushInfo(self, message):
        if engine.busy and not self.children:
            self.children = list(engine.busy)
            self.action(self)


def works():
    return values(run("buildingdensity", INPUT=houses(), RADIUS=25), "neighbours") == [1, 2, 1]


def test_without_the_engine_an_algorithm_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.delenv("DAMAGECAST_PYTHON")
    monkeypatch.setenv("DAMAGECAST_HOME", str(tmp_path))
    with refused("not installed. Run 'Set up the engine'"):
        works()
    (tmp_path / "engine-older").mkdir()
    (tmp_path / "engine-older/ready").touch()
    with refused("out of date. Run 'Set up the engine'"):
        works()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (Log.cancel, "Cancelled"),
        (lambda log: log.children[0].process.kill(), "stopped unexpectedly"),
    ],
)
def test_an_ended_job_leaves_the_old_file_and_no_process(learning, tmp_path, action, message):
    model, log = tmp_path / "old.dcmodel", Interrupting(action)
    model.write_text("old")
    with refused(message):
        run("trainmodel", log, **learning, **ENDLESS, MODEL=model)
    assert log.children[0].process.poll() is not None
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert works()


def test_an_engine_that_died_while_idle_is_replaced():
    assert works()
    for child in engine.idle.values():
        child.process.kill()
        child.process.wait()
    assert works()


def test_an_idle_engine_ends_and_the_next_job_starts_another(monkeypatch):
    assert works()
    (child,) = engine.idle.values()
    monkeypatch.setattr(engine, "IDLE_SECONDS", 0.01)
    assert works()
    wait_until(lambda: child.process.poll() is not None)
    monkeypatch.undo()
    assert not engine.idle
    assert works()


def test_jobs_at_once_get_their_own_results(tmp_path):
    source = save(houses(), tmp_path / "houses.gpkg")
    algorithm = QgsApplication.processingRegistry().algorithmById("damagecast:buildingdensity")
    results = [str(tmp_path / f"{radius}.gpkg") for radius in (5, 25, 90)]
    contexts, log = [QgsProcessingContext() for _ in results], Log()
    for output, context in zip(results, contexts, strict=True):
        parameters = {"INPUT": source, "RADIUS": int(Path(output).stem), "OUTPUT": output}
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, log)
        QgsApplication.taskManager().addTask(task)
    wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())
    assert [values(result, "neighbours") for result in results] == [[0] * 3, [1, 2, 1], [2] * 3]


def test_a_library_that_prints_does_not_garble_the_replies(learning):
    chatty = {"LEARNER": "mlp", "HYPERPARAMETERS": "verbose=true, max_iter=3"}
    assert run("trainmodel", **learning, **chatty)["ROWS"] == 301
    assert "Iteration 1" in engine.log_file().read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_engine_ends_when_qgis_is_killed(learning, tmp_path):
    options = [f"{name}={value}" for name, value in (learning | ENDLESS).items()]
    command = ["qgis_process", "run", "damagecast:trainmodel", "--", f"MODEL={tmp_path}/m.dcmodel"]
    with subprocess.Popen(
        command + options, stdout=subprocess.PIPE, text=True, env=with_profile()
    ) as qgis:
        assert any("Learning from" in line for line in qgis.stdout)
        (child,) = Path(f"/proc/{qgis.pid}/task/{qgis.pid}/children").read_text().split()
        qgis.kill()
    wait_until(lambda: not os.path.exists(f"/proc/{child}/cwd"))
    assert not list(tmp_path.iterdir())
