import pytest
from qgis import utils
from qgis.core import QgsProject

from tests.plugin.layers import houses, memory, names, opened, refused, save, square, values
from tools.session import qgis_process, run


def density(layer, **more):
    return run("buildingdensity", INPUT=layer, RADIUS=25, **more)["OUTPUT"]


def test_in_a_project_it_is_one_edit_to_undo(tmp_path, qgis_iface, monkeypatch):
    monkeypatch.setattr(utils, "iface", qgis_iface)
    layer = QgsProject.instance().addMapLayer(opened(save(houses(), tmp_path / "own.gpkg")))
    run("writeback", INPUT=density(layer), LAYER=layer, FIELDS="neighbours")
    assert values(layer, "neighbours") == [1, 2, 1]
    assert layer.undoStack().count() == 1
    layer.undoStack().undo()
    assert "neighbours" not in names(layer)
    layer.rollBack()


@pytest.mark.parametrize("ending", ["gpkg", "shp", "geojson"])
def test_a_file_is_saved_even_from_a_reordered_part(tmp_path, ending):
    path = save(houses(), tmp_path / f"own.{ending}")
    part = memory([square(41), square(1)], score=[0.123456789, 7.0])
    assert run("writeback", INPUT=part, LAYER=path, FIELDS="score")["UPDATED"] == 2
    assert values(path, "score") == [7, None, 0.123456789]


def test_under_qgis_process(tmp_path):
    path = save(houses(), tmp_path / "own.gpkg")
    qgis_process("writeback", INPUT=density(path), LAYER=path, FIELDS="neighbours")
    assert values(path, "neighbours") == [1, 2, 1]


def test_an_existing_field_needs_consent(tmp_path):
    path = save(houses(), tmp_path / "own.gpkg")
    result = memory([None], "None", name=["b"], floor=[9.0])
    with refused("already has a field 'floor'"):
        run("writeback", INPUT=result, LAYER=path, FIELDS="floor", KEY="name")
    run("writeback", INPUT=result, LAYER=path, FIELDS="floor", KEY="name", OVERWRITE=True)
    assert values(path, "floor") == [0.5, 9, None]


@pytest.mark.parametrize(
    ("keys", "message"), [(["b", "b"], "cannot be told apart"), (["x", "y"], "No row")]
)
def test_rows_that_do_not_match_one_to_one_change_nothing(tmp_path, keys, message):
    path = save(houses(), tmp_path / "own.gpkg")
    result = memory([None] * 2, "None", name=keys, score=[1, 2])
    with refused(message):
        run("writeback", INPUT=result, LAYER=path, FIELDS="score", KEY="name")
    assert "score" not in names(path)
