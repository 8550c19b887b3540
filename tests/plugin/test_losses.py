"""Curves, losses, summaries and inspections."""

import re
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest
from damagecast.bridge.built_in import built_in_models

from tests.plugin.layers import X, Y, memory, names, opened, refused, square, values
from tools.session import Log, run

TEMPORARY = "TEMPORARY_OUTPUT"


@pytest.fixture(scope="module")
def predicted(trained, exposed):
    return run("predictdamage", INPUT=exposed, MODEL=trained["MODEL"])["OUTPUT"]


@pytest.mark.parametrize("name", list(built_in_models()))
def test_every_built_in_model_has_its_credit_and_limits(name):
    card = run("describemodel", MODEL=run("importmodel", BUILT_IN=name)["MODEL"], REPORT=TEMPORARY)
    page = Path(card["REPORT"]).read_text()
    assert card["LIMITS"]
    assert "Credit" in page
    assert "holds them" not in page


def test_flood_losses_by_class_leave_greenhouses_out():
    model = run(
        "importmodel", BUILT_IN="jrc_europe", CLASSES=["house", "residential"], CLASS_FIELD="use"
    )
    layer = memory(
        [square(0, 0, 10)] * 3,
        use=["house", "greenhouse", "house"],
        depth_m=[1.0, 1.0, 0.0],
        n=[2, 1, 1],
    )
    log = Log()
    damage = run("predictdamage", log, INPUT=layer, MODEL=model["MODEL"])["OUTPUT"]
    assert "'greenhouse: 1'" in log.text
    result = run(
        "estimateloss", INPUT=damage, PRICES=["House", "1000"], CLASS_FIELD="use", COUNT="n"
    )
    assert values(result, "loss") == pytest.approx([0.4 * 2e5 / 0.9996**2, None, 0])
    assert result["TOTAL_LOW"] < result["TOTAL"] < result["TOTAL_HIGH"] <= 3.01e5


def test_losses_from_states_need_their_ratios(predicted):
    with refused("STATE_RATIOS needs .*'destroyed'"):
        run("estimateloss", INPUT=predicted, VALUE="year_built")
    result = run("estimateloss", INPUT=predicted, VALUE="year_built", STATE_RATIOS="0,0.1,0.5,1")
    chances = np.transpose([values(predicted, f"pred_p{rank}") for rank in range(4)])
    assert values(result, "loss") == pytest.approx(
        chances @ [0, 0.1, 0.5, 1] * values(predicted, "year_built")
    )


def test_annual_loss_and_swapped_periods():
    layer = memory([square(0)], often=[100.0], rare=[1000.0])
    assert run("annualloss", INPUT=layer, LOSSES=["rare", 100, "often", 10])[
        "TOTAL"
    ] == pytest.approx(59.5)
    with refused("Check the return periods"):
        run("annualloss", INPUT=layer, LOSSES=["rare", 10, "often", 100])


def test_component_damage_by_building_type(tmp_path):
    costs = tmp_path / "costs.csv"
    costs.write_text(
        "Field;Share;Type;Component\nfloor;0,2;;inside\nwalls;0,3;;outside\nwalls;0,6;brick;outside\n"
    )
    survey = memory(
        [None] * 3,
        "None",
        floor=[1.0, 0.5, None],
        walls=[0.5, 0.25, 1.0],
        built=["wood", "Brick", "wood"],
    )
    result = run("componentdamage", INPUT=survey, COSTS=costs, TYPE_FIELD="built")
    assert values(result, "ratio") == pytest.approx([0.35, 0.25, None])
    assert values(result, "ratio_outside") == pytest.approx([0.15, 0.15, 0.3])


def test_a_summary_adds_up_probabilities_and_shares(town, predicted):
    result = run(
        "summarise",
        INPUT=predicted,
        AREAS=town / "districts.gpkg",
        STATE="major",
        CATEGORY="walls",
        REPORT=TEMPORARY,
    )
    worst = sum(values(predicted, "pred_p2")) + sum(values(predicted, "pred_p3"))
    assert [sum(values(result, "damaged")), result["TOTAL"]] == pytest.approx([worst] * 2)
    assert sum(values(result, "state_0")) == pytest.approx(sum(values(predicted, "pred_p0")))
    assert np.add(values(result, "sh_wood"), values(result, "sh_masonry")) == pytest.approx(1)
    assert result["TOTAL_HIGH"] > 1.5 * result["TOTAL"]
    assert opened(result).renderer().classAttribute() == "dmg_rate"
    assert re.search(
        "Worst-hit areas.*Shore East.*Model of damage", Path(result["REPORT"]).read_text(), re.S
    )
    assert max(map(len, names(result))) <= 10


@pytest.mark.parametrize("ending", ["shp", "csv"])
def test_a_prediction_keeps_its_states_in_other_formats(trained, exposed, tmp_path, ending):
    saved = run(
        "predictdamage", INPUT=exposed, MODEL=trained["MODEL"], OUTPUT=tmp_path / f"damage.{ending}"
    )
    assert run("evaluate", INPUT=saved["OUTPUT"], TARGET="damage")["ROWS"] == 301


def test_inspections_in_their_own_layer_correct_the_total(predicted):
    points = [
        feature.geometry().pointOnSurface().asWkt() for feature in opened(predicted).getFeatures()
    ][::6]
    survey = memory([*points, f"POINT ({X} {Y})"], "Point", found=["destroyed"] * (len(points) + 1))
    log = Log()
    result = run(
        "updatewithsurvey", log, INPUT=predicted, SURVEY=survey, TARGET="found", STATE="destroyed"
    )
    assert result["TOTAL_AFTER"] > 4 * result["TOTAL_BEFORE"]
    assert (values(result, "upd_p3")[0], values(result, "upd_note")[0]) == (1, "inspected")
    assert "1 inspections lie over 30 m" in log.text
    scaled = run("updatewithsurvey", INPUT=predicted, TOTAL=100)["OUTPUT"]
    assert run("summarise", INPUT=scaled, PREFIX="upd")["TOTAL"] == pytest.approx(100)


def test_the_earthquake_workflow_uses_the_uncertainty(town):
    model = run("importmodel", FILE=town / "fragility.csv", CLASS_FIELD="walls")["MODEL"]
    result = run(
        "earthquake_damage",
        BUILDINGS=town / "buildings.gpkg",
        SHAKEMAP=town / "shakemap.xml",
        MODEL=model,
    )
    pga, walls, none = (values(result["damage"], name)[0] for name in ("pga_g", "walls", "pred_p0"))
    margin = np.log(pga / (0.15 if walls == "masonry" else 0.27)) / np.hypot(0.6, 0.4)
    assert none == pytest.approx(NormalDist().cdf(-margin), abs=1e-4)
    assert sum(values(result["summary"], "buildings")) == 600


def test_the_flood_workflow_totals_its_losses(town):
    model = run("importmodel", BUILT_IN="hazus_flood", CLASSES=["*", "one_story"])["MODEL"]
    inputs = {
        "BUILDINGS": town / "buildings.gpkg",
        "DEPTH": town / "surge.tif",
        "AREAS": town / "districts.gpkg",
    }
    result = run("flood_loss", **inputs, PRICE=900, MODEL=model)
    assert sum(values(result["summary"], "loss")) == pytest.approx(
        sum(values(result["losses"], "loss"))
    )
    assert values(result["summary"], "loss")[0] > values(result["summary"], "loss")[-1] == 0
