from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from damagecast_engine.errors import InputError
from damagecast_engine.learners.recipe import Recipe
from damagecast_engine.learners.survey import Survey
from damagecast_engine.models.inputs import HAZARD, NUMBER, Input, read_column
from damagecast_engine.models.matching import match_fields, read_inputs
from damagecast_engine.models.outcomes import States, probabilities
from tests.engine.builders import features, survey


@cache
def model(task="states"):
    return Recipe().fit(survey(task))


def predict(frame, task="states"):
    return model(task).predict(model(task).read(frame))


def notes_of(frame):
    notes = model().notes(model().read(frame), predict(frame))
    return [notes.texts[code] for code in notes.codes]


@given(st.sampled_from(["states", "ratio"]), st.integers(0, 999), st.floats(0, 40), st.floats(0, 3))
def test_more_hazard_never_means_less_damage(task, seed, more_wind, more_water):
    frame, _ = features(60, seed)
    frame["gust"] *= np.linspace(0, 1.5, 60)
    weak = predict(frame, task)
    strong = predict(
        frame.assign(gust=frame.gust + more_wind, depth=frame.depth + more_water), task
    )
    assert (strong >= weak - 1e-12).all()
    if task == "states":
        assert (model().outcome.ranks(strong) >= model().outcome.ranks(weak)).all()
        assert probabilities(strong).sum(axis=1) == pytest.approx(1)


@given(st.sampled_from(["states", "ratio"]), st.integers(0, 999))
def test_no_hazard_means_no_damage(task, seed):
    assert not predict(features(60, seed)[0].assign(gust=0, depth=0), task).any()


def test_wind_damages_dry_buildings():
    assert predict(features(60)[0].assign(gust=68, depth=0))[:, 0].min() > 0.6


def test_doubtful_rows_say_why():
    usual = {"gust": 55, "depth": 0, "age": 20, "noise": 0, "roof": " GABLE"}
    changes = [
        {},
        {"roof": "hip;gable"},
        {"gust": None},
        {"roof": "dome"},
        {"age": 300},
        {"gust": 9},
    ]
    frame = pd.DataFrame([usual | change for change in changes])
    assert notes_of(frame) == [
        None,
        None,
        "no prediction: gust is unknown",
        "roof not seen in training",
        "age unlike training data",
        "hazard weaker than any that did damage in training; gust unlike training data",
    ]
    assert np.isnan(predict(frame)[:, 0]).tolist() == [False, False, True, False, False, False]


@pytest.mark.parametrize("code", [-9999, -32768, 65535, -3.4e38])
def test_a_nodata_code_is_an_unknown_hazard(code):
    frame = features(2)[0].assign(gust=[55, code], age=20, roof="gable")
    assert notes_of(frame)[1] == "no prediction: gust is unknown"


def test_a_gap_inside_the_training_range_is_unfamiliar():
    coast = np.r_[np.random.default_rng(0).uniform(0, 4400, 970), np.linspace(85_000, 97_000, 30)]
    unfamiliar = Input.describe("coast", NUMBER, coast).is_unfamiliar
    assert unfamiliar(np.array([100, 4400, 36_000, 54_000, 90_000])).tolist() == [0, 0, 1, 1, 0]


@cache
def long_named():
    frame, strain = features()
    frame = frame.rename(
        columns={"gust": "peak_gust_ms", "age": "building_age", "noise": "building_area"}
    )
    return Recipe("decision_tree").fit(
        Survey.build(frame, 1.0 * (strain > 0), States(["no", "yes"]), ["peak_gust_ms"])
    )


def test_names_that_a_shapefile_cut_are_matched_unless_they_clash():
    fields = ["PEAK_GUST_", "DEPTH", "ROOF", "BUILDING_A", "BUILDING_1"]
    with pytest.raises(InputError, match="'BUILDING_A', 'BUILDING_1'"):
        match_fields(long_named(), fields)
    mapping = [["building_age", "building_a"], ["building_area", "building_1"]]
    assert match_fields(long_named(), fields, mapping)["peak_gust_ms"] == "PEAK_GUST_"


def test_a_negative_wind_is_unknown_and_a_negative_depth_is_dry():
    row = {"peak_gust_ms": -99, "depth": -1, "building_age": 1, "building_area": 1, "roof": "hip"}
    assert np.isnan(long_named().read(pd.DataFrame([row]))["peak_gust_ms"][0])
    assert read_column(pd.Series([-1], name="depth_m"), HAZARD)[0] == -1


def test_a_missing_input_points_to_mapping():
    with pytest.raises(InputError, match=r"needs 'age'.*MAPPING"):
        match_fields(model(), ["gust", "depth", "noise", "roof"])


def test_a_hazard_in_another_unit_is_converted_or_refused():
    frame = features()[0].rename(columns={"age": "building_age", "noise": "building_area"})
    frame = frame.assign(wind=frame.gust / 0.44704, wind_mph=frame.gust / 0.44704)

    def gusts(field):
        matched = match_fields(long_named(), list(frame), [["peak_gust_ms", field]])
        return read_inputs(long_named(), frame, matched)["peak_gust_ms"]

    assert gusts("wind_mph") == pytest.approx(frame.gust)
    with pytest.raises(InputError, match="unit is probably different"):
        gusts("wind")
