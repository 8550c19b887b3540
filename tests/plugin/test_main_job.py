"""From a survey to a styled map."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsApplication

from tests.plugin.layers import X, Y, houses, memory, names, opened, refused, square, values
from tools.session import Log, qgis_process, run

STATES = ["none", "minor", "major", "destroyed"]


def test_coastal_exposure_in_ground_metres():
    coast = memory([f"LINESTRING ({X - 100} {Y - 500}, {X - 100} {Y + 500})"], "LineString")
    result = run("coastalexposure", INPUT=houses(), COASTLINE=coast)
    assert values(result, "coast_m") == pytest.approx(np.array([105, 125, 145]) / 0.9996, abs=0.01)
    assert values(result, "shielding") == [0, 1, 2]


def test_prepare_survey_renames_recodes_and_dates():
    raw = memory(
        [square(0)] * 3,
        Roof=["Hip/Gable", " hip/gable, Flat", "UNKNOWN"],
        built=["1990", "0", "n.d."],
        roof_dmg=[1, 2, 3],
    )
    result = run(
        "preparesurvey",
        INPUT=raw,
        RENAME=["roof", "roof_shape"],
        RECODE=["roof_shape", "hip/gable", "mixed"],
        NULLS=["built", "0", "built", "n.d.", "Roof", "unknown"],
        KEEP=["built"],
        EVENT="Irma",
        EVENT_DATE="2017-09-10",
        YEAR_BUILT="built",
    )
    assert {name: values(result, name) for name in names(result)[1:]} == {
        "roof_shape": ["mixed", "flat,mixed", None],
        "built": [1990, None, None],
        "event": ["Irma"] * 3,
        "age": [27, None, None],
    }


def test_training_gives_a_model_a_report_and_held_out_rows(trained, exposed):
    assert trained["SKILL"] > 0.3
    members = zipfile.ZipFile(trained["MODEL"]).namelist()
    assert {Path(name).suffix for name in members} == {".json", ".npy"}
    report = Path(trained["REPORT"]).read_text()
    for part in (
        "confusion matrix",
        "Precision",
        "Recall",
        "Importance",
        "km blocks",
        "random folds",
    ):
        assert part in report
    observed, predicted = (values(trained["HELD_OUT"], name) for name in ("damage", "pred_state"))
    assert observed == values(exposed, "damage")
    assert np.mean(np.array(observed) == predicted) == pytest.approx(trained["ACCURACY"])


def test_an_unknown_feature_lists_the_fields(learning):
    with refused("no field 'height'. Its fields are .*'roof_shape'"):
        run("trainmodel", **learning | {"FEATURES": "walls;height"})


def test_prediction_is_styled_and_notes_what_it_cannot_know(trained):
    layer = memory(
        [square(0)] * 4,
        wind=[68.0, 0.0, None, 55.0],
        depth_m=[2.0, 0.0, 0.0, 0.0],
        YEAR_BUILT=["1960"] * 4,
        roof_shape=["Gable", "gable", "gable", "dome"],
        walls=["wood"] * 4,
    )
    with refused("needs 'gust_ms'.*MAPPING"):
        run("predictdamage", INPUT=layer, MODEL=trained["MODEL"])
    log = Log()
    result = run(
        "predictdamage", log, INPUT=layer, MODEL=trained["MODEL"], MAPPING=["gust_ms", "wind"]
    )
    assert values(result, "pred_state")[:3] == ["destroyed", "none", None]
    assert values(result, "pred_rank")[:3] == [3, 0, None]
    assert values(result, "pred_p0")[1:3] == [1, None]
    assert sum(values(result, f"pred_p{rank}")[0] for rank in range(4)) == pytest.approx(1)
    notes = values(result, "pred_note")
    assert notes[2:] == ["no prediction: gust_ms is unknown", "roof_shape not seen in training"]
    assert "'dome: 1'" in log.text
    assert sum(result["EXPECTED"].values()) == pytest.approx(3)
    labels = [category.label() for category in opened(result).renderer().categories()]
    assert labels == [*STATES, "no prediction"]


def test_sample_data_is_seeded_labelled_and_replaces_nothing(town, tmp_path):
    run("sampledata", BUILDINGS=600, OUTPUT=tmp_path)
    assert values(tmp_path / "survey.gpkg", "damage") == values(town / "survey.gpkg", "damage")
    assert set(values(tmp_path / "buildings.gpkg", "source")) == {"synthetic"}
    with refused("already holds"):
        run("sampledata", OUTPUT=tmp_path)


def test_the_hurricane_workflows_agree(town, tmp_path):
    assert QgsApplication.processingRegistry().algorithmById("damagecast:hurricane_from_survey")
    files = {
        "BUILDINGS": "buildings.gpkg",
        "GUST": "gust.tif",
        "SURGE": "surge.tif",
        "COASTLINE": "coast.gpkg",
    }
    inputs = {name: town / file for name, file in files.items()}
    survey = {"SURVEY": town / "survey.gpkg", "TARGET": "damage", "STATES": ",".join(STATES)}
    first = run(
        "hurricane_from_survey",
        **inputs,
        **survey,
        FEATURES=["year_built"],
        report=tmp_path / "r.html",
    )
    second = qgis_process(
        "hurricane_from_model", **inputs, MODEL=first["model"], damage=tmp_path / "d.gpkg"
    )
    assert values(first["damage"], "pred_p1") == values(second["damage"], "pred_p1")
    assert set(values(second["damage"], "pred_state")) == set(STATES)
    assert opened(second["damage"]).renderer().classAttribute() == "pred_state"
