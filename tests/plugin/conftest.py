import gc

import pytest
from qgis.core import QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt import sip

from tests.plugin.layers import OPEN
from tools import session


@pytest.fixture(autouse=True)
def _toolbox(qgis_app):
    session.start()
    yield
    QgsProject.instance().clear()
    OPEN.clear()
    gc.collect()


@pytest.fixture(scope="session", autouse=True)
def _no_layer_outlives_qgis(qgis_app):
    """One that does crashes Python as it exits, and tracebacks of refused runs keep some."""
    yield
    for each in gc.get_objects():
        if type(each) in (QgsVectorLayer, QgsRasterLayer) and not sip.isdeleted(each):
            sip.delete(each)


@pytest.fixture(scope="session")
def town(qgis_app, tmp_path_factory):
    """The folder of a small sample town."""
    folder = tmp_path_factory.mktemp("town")
    session.run("sampledata", BUILDINGS=600, OUTPUT=folder)
    return folder


@pytest.fixture(scope="session")
def exposed(town):
    """The town's survey with its hazards."""
    layer = town / "survey.gpkg"
    for raster, quantity, field in (
        ("gust", "gust", "gust_ms"),
        ("surge", "water_depth", "depth_m"),
    ):
        join = {"HAZARD": town / f"{raster}.tif", "QUANTITY": quantity, "OUTPUT_FIELD": field}
        layer = session.run("joinhazardraster", INPUT=layer, **join)["OUTPUT"]
    return layer


@pytest.fixture(scope="session")
def learning(exposed):
    """The parameters that learn damage states from the town's survey."""
    return {
        "INPUT": exposed,
        "TARGET": "damage",
        "STATES": "none,minor,major,destroyed",
        "HAZARD_FIELDS": "gust_ms;depth_m",
        "FEATURES": "year_built;roof_shape;walls",
    }


@pytest.fixture(scope="session")
def trained(learning):
    return session.run(
        "trainmodel", **learning, REPORT="TEMPORARY_OUTPUT", HELD_OUT="TEMPORARY_OUTPUT"
    )
