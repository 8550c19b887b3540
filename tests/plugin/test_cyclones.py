import re
from pathlib import Path

import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import QgsProject, QgsRasterLayer

from tests.plugin.layers import houses, memory, opened, raster, refused, values
from tools.session import run

TEMPORARY = "TEMPORARY_OUTPUT"


@pytest.fixture(scope="module")
def ensemble(town):
    return run("importtrack", FILE=town / "forecast.csv")["OUTPUT"]


@pytest.fixture(scope="module")
def model(town):
    learning = {
        "TARGET": "damage",
        "HAZARD_FIELDS": "wind_ms",
        "FEATURES": "light_pct",
        "GROUP": "event",
    }
    return run("trainmodel", INPUT=town / "past_events.gpkg", **learning)["MODEL"]


def test_a_track_is_styled_and_follows_time(town, monkeypatch):
    monkeypatch.setattr("processing.gui.Postprocessing.iface", None)
    processing.runAndLoadResults(
        "damagecast:importtrack", {"FILE": str(town / "forecast.csv"), "OUTPUT": TEMPORARY}
    )
    (layer,) = QgsProject.instance().mapLayers().values()
    assert layer.temporalProperties().isActive()
    assert layer.fields().field(layer.temporalProperties().startField()).isDateOrTime()
    assert "category 4" in [each.label() for each in layer.renderer().ranges()]
    assert set(values(layer, "members")) == {20}


def test_the_raster_and_the_fields_agree(ensemble):
    centre = memory(["POINT (131.05 13.05)"], "Point", "EPSG:4326", n=[1])
    with refused("Choose a MEMBER"):
        run("windexposure", INPUT=centre, TRACK=ensemble)
    member = opened(ensemble)
    member.setSubsetString("member = '3'")
    field = run("windfield", TRACK=member, MEASURE="gust_ms")["OUTPUT"]
    result = run("windexposure", INPUT=centre, TRACK=ensemble, MEMBER="3")
    joined = run("joinhazardraster", INPUT=centre, HAZARD=field, QUANTITY="gust")
    assert values(joined, "hazard") == pytest.approx(values(result, "gust_ms"))
    assert values(result, "gust_ms")[0] == pytest.approx(1.11 * values(result, "wind_ms")[0])
    assert values(result, "hours_34kt")[0] > 0
    assert QgsRasterLayer(field).renderer().type() == "singlebandpseudocolor"
    assert gdal.Open(run("windfield", TRACK=ensemble, CELL_SIZE=1)["OUTPUT"]).RasterCount == 20


def test_the_typhoon_workflow_gives_chances_and_a_lead_time(town, model):
    inputs = {
        "FILE": town / "forecast.csv",
        "AREAS": town / "municipalities.gpkg",
        "COUNT": "houses",
    }
    result = run("typhoon_forecast", **inputs, MODEL=model, report=TEMPORARY)
    value, low, high, chance = (
        np.array(values(result["forecast"], f"fc_{n}")) for n in ("value", "low", "high", "pass")
    )
    assert ((low <= value) & (value <= high) & (chance >= 0) & (chance < 1)).all()
    assert chance.max() > 0.1
    assert re.search(
        r"the wind peaks about (6[6-9]|7[0-4]) hours", Path(result["report"]).read_text()
    )


def test_members_that_miss_lower_the_forecast(town, ensemble, model):
    half = opened(ensemble)
    half.setSubsetString("CAST(member AS integer) <= 10")
    inputs = {"INPUT": town / "municipalities.gpkg", "MODEL": model, "COUNT": "houses"}
    of_twenty = run("forecastdamage", **inputs, TRACK=half)
    of_ten = run(
        "forecastdamage",
        **inputs,
        TRACK=run("native:deletecolumn", INPUT=half, COLUMN=["members"])["OUTPUT"],
    )
    assert of_twenty["TOTAL"] == pytest.approx(of_ten["TOTAL"] / 2)
    assert of_twenty["TOTAL_LOW"] == 0
    assert of_twenty["TRIGGER_CHANCE"] <= 0.5


def test_the_philippine_model_needs_only_a_track(town, ensemble):
    model = run("importmodel", BUILT_IN="philippines_typhoon")["MODEL"]
    result = run("forecastdamage", INPUT=town / "municipalities.gpkg", TRACK=ensemble, MODEL=model)
    assert 0 < result["TOTAL_LOW"] < result["TOTAL"] < result["TOTAL_HIGH"]


def test_rain_from_half_hourly_rates(tmp_path):
    rates = [2] * 12 + [10] * 12 + [0] * 4
    names = [f"rain_20301101-S{step // 2:02}{step % 2 * 30:02}.tif" for step in range(len(rates))]
    files = [
        raster(tmp_path / name, [[rate, 2 * rate]]) for name, rate in zip(names, rates, strict=True)
    ]
    result = run("rainfall", INPUT=houses(), RASTERS=files[::-1])
    assert values(result, "rain_mm") == values(result, "rain_24h") == [72, 144, None]
    assert values(result, "rain_6h") == [60, 120, None]


def test_damage_history_makes_validation_walk_forward(town):
    layer = run("damagehistory", INPUT=town / "past_events.gpkg", PLACE="name")["OUTPUT"]
    assert values(layer, "past_mean")[80:160] == values(layer, "damage")[:80]
    learning = {
        "INPUT": layer,
        "TARGET": "damage",
        "FEATURES": "wind_ms;past_mean",
        "LEARNER": "decision_tree",
    }
    with refused("needs TIME"):
        run("trainmodel", **learning)
    assert run("trainmodel", **learning, TIME="date")["ROWS"] == 4 * 80


def test_areas_to_a_grid_and_back(town):
    areas = town / "municipalities.gpkg"
    cells = run("spreadtogrid", INPUT=areas, FIELDS="houses", RATES="light_pct")
    back = run(
        "summarise", INPUT=cells["OUTPUT"], AREAS=areas, FIELDS="houses", OUTPUT_PREFIX="new"
    )
    totals = [
        sum(values(*each)) for each in ((areas, "houses"), (cells, "houses"), (back, "new_houses"))
    ]
    assert totals == pytest.approx([totals[0]] * 3)
    assert 10 <= min(values(cells, "light_pct")) < max(values(cells, "light_pct")) <= 70
