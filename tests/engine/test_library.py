import numpy as np
import pytest

from damagecast_engine import library
from damagecast_engine.errors import InputError
from tests.engine.builders import features


def train(change=lambda frame: frame, hazards=("gust",), others=("age",)):
    frame, strain = features(200)
    frame = change(frame.assign(damage=1 * (strain > 0)))
    return library.train(frame, "damage", hazards, others, learner="decision_tree")


def test_fields_are_found_as_in_the_toolbox():
    model = train(hazards=["GUST"], others=["gust", "Age"])
    assert [(each.name, each.kind) for each in model.inputs] == [
        ("gust", "hazard"),
        ("age", "number"),
    ]
    with pytest.raises(InputError, match="has no field 'height'"):
        train(others=["height"])


def test_rows_with_a_nodata_code_are_left_out_with_a_warning():
    with pytest.warns(UserWarning, match="20 rows have no 'gust'"):
        model = train(lambda frame: frame.assign(gust=frame.gust.mask(frame.index < 20, -9999)))
    assert model.card["rows"] == 180


def test_a_hazard_that_does_not_start_at_zero_is_refused():
    with pytest.raises(InputError, match="a log or a standard score belongs in FEATURES"):
        train(lambda frame: frame.assign(gust=np.log(frame.gust / 100)))


def test_damage_without_hazard_is_pointed_out():
    with pytest.warns(UserWarning, match="damaged rows have no hazard above 0 in 'depth'"):
        train(hazards=["depth"])
