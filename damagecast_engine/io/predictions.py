"""The fields that hold a prediction, and their style."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats, Integers
from ..impact.stored import StoredPrediction
from ..models.forest_range import tree_range
from ..models.inputs import Column
from ..models.model import Model
from ..models.notes import Notes
from ..models.outcomes import Outcome, Ratio, States, probabilities
from ..names import prefixed
from . import styles
from .layers import Layer
from .outputs import Field

NO_PREDICTION = "no prediction"
_RATIO_BREAKS = (0.0, 0.01, 0.05, 0.1, 0.25, 0.5)


def main_names(prefix: str) -> list[str]:
    """The names to check before the work starts, which an earlier prediction would have taken."""
    return prefixed(prefix, "note")


def state_fields(prefix: str, states: States, reached: Floats, ranks: Integers) -> list[Field]:
    """The label, its rank, and each state's probability."""
    label, rank, *chances = prefixed(
        prefix, "state", "rank", *(f"p{i}" for i in range(len(states.names)))
    )
    return [
        Field.text(label, "Predicted state", ranks, states.names),
        Field.whole(rank, "Predicted rank", np.where(ranks < 0, np.nan, ranks)),
        *(
            Field.real(name, f"Chance of {state}", values)
            for name, state, values in zip(
                chances, states.names, probabilities(reached).T, strict=True
            )
        ),
    ]


def ratio_fields(
    prefix: str,
    ratio: Ratio,
    values: Floats,
    interval: Sequence[Floats],
    level: float,
    chance: Floats,
    tree_range: Floats | None = None,
) -> list[Field]:
    """The ratio on its own scale, its interval, and the chance of reaching the threshold."""
    names = prefixed(prefix, "value", "low", "high", "pass", "q05", "q95")
    columns = [
        (f"Predicted damage (0 to {ratio.scale:g})", values * ratio.scale),
        (f"Low end of the {level:.0%} interval", interval[0] * ratio.scale),
        (f"High end of the {level:.0%} interval", interval[1] * ratio.scale),
        (f"Chance of reaching {ratio.threshold * ratio.scale:g}", chance),
    ]
    if tree_range is not None:
        columns += zip(
            ("5% of the trees", "95% of the trees"), tree_range.T * ratio.scale, strict=True
        )
    return [Field.real(name, *column) for name, column in zip(names, columns, strict=False)]


def prediction_fields(
    prefix: str,
    model: Model,
    columns: Mapping[str, Column],
    predicted: Floats,
    notes: Notes,
    level: float = 0.9,
) -> list[Field]:
    """All the fields of a model's prediction."""
    outcome, note = model.outcome, note_field(prefix, notes.codes, notes.texts)
    if isinstance(outcome, States):
        return [*state_fields(prefix, outcome, predicted, outcome.ranks(predicted)), note]
    values, bands, blank = predicted[:, 0], outcome.bands, np.full(len(predicted), np.nan)
    interval = bands.interval(values, level) if bands else (blank, blank)
    chance = bands.chance(values, outcome.threshold) if bands else blank
    return [
        *ratio_fields(prefix, outcome, values, interval, level, chance, tree_range(model, columns)),
        note,
    ]


def note_field(prefix: str, codes: Integers, texts: Sequence[str | None]) -> Field:
    """Each row's note."""
    return Field.text(prefixed(prefix, "note")[0], "Note on the prediction", codes, texts)


def ratio_style(field: str, values: Floats, scale: float) -> styles.Style:
    """The same classes for every ratio, so that maps can be compared."""
    breaks = [scale * share for share in _RATIO_BREAKS]
    return styles.graduated(field, values, "damage", "%" * (scale == 100), NO_PREDICTION, breaks)


def prediction_style(prefix: str, outcome: Outcome, predicted: Floats) -> styles.Style:
    """Colours by state or by ratio, with grey for no prediction."""
    state, value = prefixed(prefix, "state", "value")
    if isinstance(outcome, States):
        return styles.categories(state, outcome.names, "damage", NO_PREDICTION)
    return ratio_style(value, predicted[:, 0] * outcome.scale, outcome.scale)


def described(layer: Layer, prefix: str, prediction: StoredPrediction) -> dict[str, Any]:
    """The layer's metadata, with what later algorithms must know about a new prediction."""
    outcome = prediction.outcome
    about = {name: getattr(prediction, name) for name in ("model", "limits", "event_error")}
    if isinstance(outcome, States):
        about |= {"states": outcome.names, "members": outcome.members, "cutoffs": outcome.cutoffs}
    else:
        about |= {"scale": outcome.scale, "threshold": outcome.threshold}
    return {"predictions": layer.metadata.get("predictions", {}) | {prefix.rstrip("_"): about}}
