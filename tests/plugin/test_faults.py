"""Full disks, read-only folders, kills in mid-write, and a set-up that fails."""

import csv
import os
import resource
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from damagecast.bridge import engine, environment
from qgis.core import QgsExpression, QgsProcessingUtils

from tests.plugin.layers import houses, memory, opened, refused, save, square, values, wait_until
from tools.session import Log, run, with_profile


def density(output, layer=None):
    return run("buildingdensity", INPUT=layer or houses(), RADIUS=25, OUTPUT=output)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return Path(
        run("sampledata", BUILDINGS=150_000, OUTPUT=tmp_path_factory.mktemp("large"))["OUTPUT"],
        "buildings.gpkg",
    )


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("name", ["old.gpkg", "old.shp", "old.csv", "old.geojson", "old.fgb"])
def test_a_full_disk_leaves_the_old_result(small_disk, large, name):
    density(small_disk / name)
    before = set(small_disk.iterdir())
    for output in (name, "new.gpkg"):
        with refused("could not be written"):
            density(small_disk / output, large)
    assert {
        path for path in small_disk.iterdir() if path.suffix not in (".gpkg-wal", ".gpkg-shm")
    } == before
    assert values(small_disk / name, "name") == ["a", "b", "c"]


def test_a_read_only_folder_is_refused_before_the_work(small_disk):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    with refused("could not be written.*Read-only"):
        density(small_disk / "new.gpkg")


def test_an_engine_that_runs_out_of_disk_says_so(large, tmp_path):
    density(tmp_path / "old.gpkg")
    (child,) = engine.idle.values()
    resource.prlimit(child.process.pid, resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))
    with refused("could not be written.*disk"):
        density(tmp_path / "old.gpkg", large)
    engine.stop_all()
    assert values(tmp_path / "old.gpkg", "name") == ["a", "b", "c"]


def test_an_engine_killed_in_mid_write_leaves_the_old_result(large, tmp_path):
    density(tmp_path / "old.gpkg")
    scratch = Path(QgsProcessingUtils.tempFolder())

    def kill_when_writing():
        while not any(scratch.glob("tmp*/OUTPUT.gpkg")):
            pass
        next(iter(engine.busy)).process.kill()

    threading.Thread(target=kill_when_writing, daemon=True).start()
    with refused("stopped unexpectedly"):
        density(tmp_path / "old.gpkg", large)
    assert values(tmp_path / "old.gpkg", "name") == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "sign"), [("old.gpkg", "old.gpkg*"), ("old.shp", ".damagecast-*/*.dbf")]
)
def test_qgis_killed_in_mid_write_leaves_the_old_result(large, tmp_path, name, sign):
    density(tmp_path / name)
    command = [
        "qgis_process",
        "run",
        "damagecast:buildingdensity",
        "--",
        f"INPUT={large}",
        f"OUTPUT={tmp_path / name}",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=with_profile()) as qgis:
        wait_until(lambda: any(path.stat().st_size > 500_000 for path in tmp_path.glob(sign)))
        qgis.kill()
    assert values(f"{tmp_path / name}|layername=old", "name") == ["a", "b", "c"]
    assert values(density(tmp_path / name), "neighbours") == [1, 2, 1]


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.delenv("DAMAGECAST_PYTHON")
    monkeypatch.setenv("DAMAGECAST_HOME", str(tmp_path))
    monkeypatch.setenv(
        "PATH", f"{environment.PLUGIN_FOLDER}/.env/tools/bin{os.pathsep}{os.environ['PATH']}"
    )


def test_set_up_without_a_network_says_so(no_engine, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        with refused("check the network"):
            run("setup")
    with refused("not installed"):
        density("memory:")


def test_an_interrupted_set_up_is_not_used(no_engine):
    log = Log()
    log.progressChanged.connect(lambda percent: percent >= 20 and log.cancel())
    with refused("Cancelled"):
        run("setup", log)
    assert environment.managed_folder().exists()
    with refused("not installed"):
        density("memory:")


def test_text_is_no_formula_in_a_spreadsheet_and_comes_back_whole(tmp_path):
    texts = ["=1+1", "-2+3", "@x", "-5", "'=kept", "plain"]
    result = density(tmp_path / "out.csv", memory([square(0)] * 6, note=texts))
    with open(result["OUTPUT"]) as file:
        assert [row["note"] for row in csv.DictReader(file)] == [
            "'=1+1",
            "'-2+3",
            "'@x",
            "-5",
            "''=kept",
            "plain",
        ]
    assert values(run("preparesurvey", INPUT=result["OUTPUT"]), "note") == texts


def test_a_fields_name_is_no_expression_in_a_style(tmp_path):
    name = "a\") + env('x"
    layer = save(memory([square(0), None], n=[1, 2]), tmp_path / "in.gpkg")
    renderer = opened(run("buildingdensity", INPUT=layer, OUTPUT_FIELD=name)).renderer()
    assert QgsExpression(renderer.classAttribute()).referencedColumns() == {name}
