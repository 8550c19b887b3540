"""Reading observed damage as ordered states or as a ratio."""

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..columns import holds_numbers, labels, numbers, spellings
from ..errors import InputError, listing
from ..limits import STATES, require_at_most
from ..models.outcomes import Outcome, Ratio, States, threshold_share
from ..names import canonical

_HIGHEST_GRADE = 10
_CODES_FOR_UNKNOWN = (9, 88, 98, 99, 255, 999, 9999)


def read_target(
    column: pd.Series,
    task: str = "auto",
    states: str | None = None,
    scale: str = "auto",
    threshold: float | None = None,
) -> tuple[Floats, Outcome]:
    """Each row's rank, or its ratio from 0 to 1, with NaN for blanks; and what those stand for.

    `states` lists them from low to high, as in "none=0,light=1+2,heavy=3+4". `threshold` is on
    the ratio's own scale.
    """
    if column.isna().all() if pd.api.types.is_numeric_dtype(column) else not labels(column)[1]:
        raise InputError(f"The field '{column.name}' holds no observed damage.")
    if not states and scale == "auto" and holds_numbers(column):
        _require_no_codes(column, 1 if task == "ratio" else _HIGHEST_GRADE)
    if holds_ratio(column, task, states):
        return _read_ratio(column, scale, threshold)
    names = labels(column)[1]
    outcome = _parse_states(states, names) if states else _numbered_states(column, names)
    require_at_most(STATES, len(outcome.names), "damage states", "Merge some, or use TASK=ratio.")
    if len(outcome.names) < 2:
        raise InputError(
            f"'{column.name}' has only the state {listing(outcome.names)}; a model needs two."
        )
    return ranks_in(column, outcome), outcome


def holds_ratio(column: pd.Series, task: str, states: str | None) -> bool:
    """Unless told otherwise, text and small whole numbers are states."""
    if task == "ratio" and states:
        raise InputError("STATES cannot be used with the TASK 'ratio'. Clear one of them.")
    if task != "auto":
        return task == "ratio"
    return not states and holds_numbers(column) and not _are_grades(column)


def ranks_in(column: pd.Series, states: States) -> Floats:
    """Each row's rank, from a state's members or else its name."""
    codes, names = labels(column)
    rank = {canonical(name): rank for rank, name in enumerate(states.names)}
    rank |= {value: rank for rank, members in enumerate(states.members) for value in members}
    unlisted = [name for name in names if name not in rank]
    if unlisted:
        raise InputError(
            f"'{column.name}' holds {listing(unlisted)}, which STATES does not list. "
            "Add them there, or set them to NULL with 'preparesurvey'."
        )
    return np.array([*(rank[name] for name in names), np.nan])[codes]


def _are_grades(column: pd.Series) -> bool:
    values = numbers(column)
    values = values[~np.isnan(values)]
    return bool(((values == values.round()) & (values <= _HIGHEST_GRADE)).all())


def _require_no_codes(column: pd.Series, highest: float) -> None:
    """A -1 or a 99 among grades would become a state, or turn the grades into percentages."""
    values = numbers(column)
    values = values[~np.isnan(values)]
    is_code = np.isin(values, _CODES_FOR_UNKNOWN) | ((values < 0) & (values == values.round()))
    rest = values[~is_code]
    if not is_code.any() or not len(rest) or not np.ptp(rest):
        return
    code = values.min() if values.min() < 0 else values.max()
    if code < 0 or rest.max() <= min(highest, code - 3):
        raise InputError(
            f"'{column.name}' holds {code:g}, which looks like a code for unknown damage. Set it to "
            "NULL with 'preparesurvey'. If it is real, list it in STATES, or set RATIO_SCALE."
        )


def _numbered_states(column: pd.Series, names: list[str]) -> States:
    if not holds_numbers(column):
        found = [spellings(column)[name] for name in names]
        raise InputError(
            f"The order of the states in '{column.name}' is not known. List them from least to "
            f"most damage in STATES, with commas between. They are {listing(found)}."
        )
    order = np.argsort(numbers(pd.Series(names)))
    return States([names[i] for i in order], [[names[i]] for i in order])


def _parse_states(text: str, known: list[str]) -> States:
    names, members = [], []
    require_at_most(STATES, text.count(",") + 1, "damage states")
    for entry in filter(str.strip, text.split(",")):
        name, equals, values = entry.partition("=")
        if canonical(entry) in known or not equals:
            name = values = entry
        parts = [values] if canonical(values) in known else values.split("+")
        names.append(name.strip())
        members.append([canonical(part) for part in parts])
    for kind, items in (("value", [v for values in members for v in values]), ("name", names)):
        repeated = sorted({item for item in items if items.count(item) > 1})
        if repeated:
            raise InputError(f"STATES has the {kind} {listing(repeated)} more than once.")
    return States(names, members)


def _read_ratio(column: pd.Series, scale: str, threshold: float | None) -> tuple[Floats, Ratio]:
    values = numbers(column)
    top = (100 if np.nanmax(values) > 1 else 1) if scale == "auto" else int(scale)
    wrong = np.flatnonzero((values < 0) | (values > top))
    if len(wrong):
        raise InputError(
            f"A damage ratio lies between 0 and {top}, but row {wrong[0] + 1} of '{column.name}' "
            f"holds {values[wrong[0]]:g}."
        )
    if scale == "auto" and 1 < np.nanmax(values) <= 2:
        raise InputError(
            f"'{column.name}' reaches {np.nanmax(values):g}: it could be a share that overshoots 1 "
            "or a small percentage. Cap it at 1, or set RATIO_SCALE to 100."
        )
    return values / top, Ratio(float(top), threshold_share(threshold, top, 0.1))


def observed_as(column: pd.Series, outcome: Outcome, states: str | None) -> Floats:
    """Observations in a prediction's own terms. `states` groups them if its states do not."""
    if isinstance(outcome, Ratio):
        return read_target(column, "ratio", None, f"{outcome.scale:g}")[0]
    if not states:
        return ranks_in(column, outcome)
    ranks, listed = read_target(column, "states", states)
    if listed.width != outcome.width:
        raise InputError(
            f"STATES lists {listed.width + 1} states, but the prediction has {listing(outcome.names)}."
        )
    return ranks
