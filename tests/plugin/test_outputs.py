"""Results reach any destination, styled, and nothing else there is harmed."""

import sqlite3
import subprocess
import sys
from contextlib import contextmanager

import processing
import pytest
from osgeo import ogr
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
)

from tests.plugin.layers import (
    houses,
    memory,
    names,
    opened,
    refused,
    save,
    square,
    values,
    wait_until,
)
from tools.session import Log, qgis_process, run


def density(output, layer=None):
    return run("buildingdensity", INPUT=layer or houses(), RADIUS=25, OUTPUT=output)


def tables(path):
    with ogr.Open(str(path)) as file:
        return {table.GetName() for table in file} - {"layer_styles"}


@pytest.mark.parametrize("ending", ["gpkg", "shp", "geojson", "fgb", "csv", "xlsx"])
def test_every_format_gets_the_rows_in_order(tmp_path, ending):
    path = tmp_path / f"Año 1; new!.{ending}"
    density(path, memory([square(0)] * 5, other=[1] * 5))
    result = density(path)
    assert values(result, "name") == ["a", "b", "c"]
    assert [int(count) for count in values(result, "neighbours")] == [1, 2, 1]
    assert set(names(result)) - {"WKT"} == {"name", "floor", "neighbours"} | (
        {"fid"} if ending == "gpkg" else set()
    )
    assert not list(tmp_path.glob(".*"))
    if ending not in ("csv", "xlsx"):
        assert opened(result).renderer().type() == "graduatedSymbol"
        assert opened(result).fields().field("neighbours").alias() == "Buildings within 25 m"


def test_a_memory_layer():
    result = density("memory:")
    assert names(result) == ["name", "floor", "neighbours"]
    assert values(result, "neighbours") == [1, 2, 1]


def test_blank_results_are_null_in_a_shapefile(tmp_path):
    result = density(tmp_path / "out.shp", memory([square(0), None], n=[1, 2]))
    assert values(result, "neighbours") == [0, None]


@pytest.mark.parametrize(
    "address", ["{}", "{}|layername=town", "ogr:dbname='{}' table=\"town\" (geom)"]
)
def test_only_the_named_layer_of_a_geopackage_is_replaced(tmp_path, address):
    path = tmp_path / "town.gpkg"
    save(memory([square(0)], keep=["me"]), path, "roads")
    save(memory([square(0)], old=["rows"]), path, "town")
    result = density(address.format(path))
    assert tables(path) == {"roads", "town"}
    assert values(f"{path}|layername=roads", "keep") == ["me"]
    assert values(result, "neighbours") == [1, 2, 1]
    assert opened(result).renderer().type() == "graduatedSymbol"


def test_a_result_can_join_its_input_in_one_geopackage(tmp_path):
    path = save(houses(), tmp_path / "town.gpkg", "houses")
    density(f"{path}|layername=density", f"{path}|layername=houses")
    assert tables(path) == {"houses", "density"}


@pytest.mark.parametrize("ending", ["gpkg", "shp"])
def test_the_input_is_never_the_output(tmp_path, ending):
    path = save(houses(), tmp_path / f"houses.{ending}")
    with refused("also an input.*writeback"):
        density(path, path)
    assert values(path, "name") == ["a", "b", "c"]


@contextmanager
def locked(path):
    script = "import sqlite3, sys; file = sqlite3.connect(sys.argv[1]); "
    script += "file.execute('BEGIN EXCLUSIVE'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as other:
        other.stdout.readline()
        yield
        other.kill()


def test_a_locked_geopackage_is_refused_and_unchanged(tmp_path, monkeypatch):
    monkeypatch.setenv("SQLITE_BUSY_TIMEOUT", "50")
    path = tmp_path / "town.gpkg"
    save(memory([square(0)], keep=["me"]), path)
    before = path.read_bytes()
    with locked(path), refused("could not be written"):
        density(path)
    assert path.read_bytes() == before
    assert values(density(path), "neighbours") == [1, 2, 1]


def test_a_file_that_is_no_geopackage_is_not_replaced(tmp_path):
    path = tmp_path / "notes.gpkg"
    path.write_text("my notes")
    with refused("could not be written"):
        density(path)
    assert path.read_text() == "my notes"


def test_a_replaced_shapefile_loses_its_old_index(tmp_path):
    old = opened(save(memory([square(900)], n=[1]), tmp_path / "out.shp"))
    assert old.dataProvider().createSpatialIndex()
    density(tmp_path / "out.shp")
    assert not (tmp_path / "out.qix").exists()


def test_an_open_layer_shows_the_new_rows(tmp_path):
    shown = opened(density(tmp_path / "out.gpkg", memory([square(0)], name=["old"], floor=[1.0])))
    assert values(shown, "name") == ["old"]
    density(tmp_path / "out.gpkg")
    shown.reload()
    assert values(shown, "name") == ["a", "b", "c"]


@pytest.mark.parametrize("name", [None, "out.gpkg", "out.shp", "shared.gpkg"])
def test_a_loaded_result_is_styled(tmp_path, name, monkeypatch):
    monkeypatch.setattr("processing.gui.Postprocessing.iface", None)
    save(houses(), tmp_path / "shared.gpkg", "other")
    output = str(tmp_path / name) if name else "TEMPORARY_OUTPUT"
    processing.runAndLoadResults(
        "damagecast:buildingdensity", {"INPUT": houses(), "OUTPUT": output}
    )
    (layer,) = QgsProject.instance().mapLayers().values()
    assert layer.renderer().classAttribute() == "neighbours"


def test_qgis_process_saves_the_style_with_the_file(tmp_path):
    source = save(houses(), tmp_path / "houses.gpkg")
    result = qgis_process("buildingdensity", INPUT=source, OUTPUT=tmp_path / "out.gpkg")
    assert opened(result).renderer().classAttribute() == "neighbours"
    assert sqlite3.connect(result["OUTPUT"]).execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_background_task_asks_for_its_result_to_be_loaded():
    algorithm = QgsApplication.processingRegistry().algorithmById("damagecast:buildingdensity")
    output = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", QgsProject.instance())
    layer, context, log = houses(), QgsProcessingContext(), Log()
    task = QgsProcessingAlgRunnerTask(algorithm, {"INPUT": layer, "OUTPUT": output}, context, log)
    QgsApplication.taskManager().addTask(task)
    wait_until(context.layersToLoadOnCompletion)
    (address,) = context.layersToLoadOnCompletion()
    assert context.layerToLoadOnCompletionDetails(address).postProcessor()
