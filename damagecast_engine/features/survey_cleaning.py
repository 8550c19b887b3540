"""Making raw surveys alike, so that they can be stacked."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..columns import holds_numbers, numbers
from ..models.inputs import values_in
from ..names import canonical


def recoded(column: pd.Series, changes: Mapping[str, str | None]) -> pd.Series:
    """Replace values, ignoring case and spacing, also inside cells that hold several.

    A column that then holds only numbers becomes numeric.
    """
    changes = {canonical(old): new or None for old, new in changes.items()}

    def changed(value: object) -> object:
        cell = canonical(value)
        if cell in changes:
            return changes[cell]
        values = values_in(cell)
        if not changes.keys() & values:
            return value if isinstance(value, str) else cell
        return ",".join(dict.fromkeys(filter(None, (changes.get(v, v) for v in values)))) or None

    codes, values = pd.factorize(column)
    result = pd.Series(np.array([*map(changed, values), None], object)[codes], name=column.name)
    is_code = result.str.match(r"0\d").eq(True).any()
    return pd.Series(numbers(result)) if holds_numbers(result) and not is_code else result


def age_at(event_year: Floats | float, year_built: Floats) -> Floats:
    """Years since construction. NaN where the year is no year, or is after the event."""
    age = event_year - year_built
    return np.where((age >= 0) & (year_built >= 1000), age, np.nan)
