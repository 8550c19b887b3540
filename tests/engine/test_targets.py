import numpy as np
import pandas as pd
import pytest

from damagecast_engine.errors import InputError
from damagecast_engine.learners.target import read_target
from damagecast_engine.models.outcomes import Ratio


def target(values, **options):
    return read_target(pd.Series(values, name="damage"), **options)


def test_numbered_states_are_ordered_as_numbers():
    ranks, states = target(["10", "2", "4.0", None])
    np.testing.assert_equal(ranks, [2, 0, 1, np.nan])
    assert states.names == ["2", "4", "10"]


def test_states_merge_and_take_names():
    ranks, states = target([0.0, 1, 2, 3, 4], states="none=0, light=1+2,3+4")
    assert ranks.tolist() == [0, 1, 1, 2, 2]
    assert states.names == ["none", "light", "3+4"]


def test_named_states_ignore_case_and_spacing():
    assert target([" Very  Heavy", "NONE", "4+"], states="none,very heavy,4+")[0].tolist() == [
        1,
        0,
        2,
    ]


@pytest.mark.parametrize(("values", "scale"), [([0, 0.25, 1], 1), ([0, 25, 100], 100)])
def test_ratios_keep_their_scale(values, scale):
    shares, ratio = target(values)
    assert shares.tolist() == [0, 0.25, 1]
    assert ratio == Ratio(scale, 0.1)


def test_real_nines_are_no_codes():
    assert target([0, 5, 7, 9])[1].names == ["0", "5", "7", "9"]
    assert target([0, 1, 9], states="0,1,9")[0].tolist() == [0, 1, 2]
    assert target([0, 40, 99])[0].tolist() == [0, 0.4, 0.99]
    assert target([0, 1, 99], scale="100")[0].tolist() == [0, 0.01, 0.99]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["minor", "destroyed"], {}, "order of the states .* is not known"),
        ([0, 1, 9], {"states": "0,1"}, "'9', which STATES does not list"),
        ([0, 1], {"states": "0,0+1"}, "'0' more than once"),
        ([0.5, 140], {}, "row 2 of 'damage' holds 140"),
        ([0.5, 1.2], {}, "overshoots 1"),
        ([0, 1, 2, 4, 9], {}, "holds 9, which looks like a code for unknown"),
        ([0, 1, 2, 4, 99], {}, "holds 99, which looks like a code"),
        ([-1, 0, 1, 2], {"task": "states"}, "holds -1, which looks like a code"),
        ([0, 0.3, 1, 99], {"task": "ratio"}, "holds 99, which looks like a code"),
        ([np.inf, np.inf], {}, "only the state 'inf'"),
        ([None, None], {}, "no observed damage"),
        (list(range(30)), {"task": "states"}, "limit of 20"),
    ],
)
def test_unclear_damage_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        target(values, **options)
