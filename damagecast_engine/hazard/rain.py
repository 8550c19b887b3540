"""Total and heaviest rain from a series of grids."""

import re
from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..errors import InputError

WINDOWS_H = (6, 24)
_TIME_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_.T ]*S?(\d\d)[-_.:]?(\d\d)?)?"
)


def series_order(names: Sequence[str], step_hours: float | None) -> tuple[Integers, float]:
    """The order of the files and the hours between them, from the times in their names if any."""
    found = [_TIME_IN_NAME.search(name) for name in names]
    digits = ["".join(part or "00" for part in each.groups()) if each else "" for each in found]
    times = pd.to_datetime(digits, format="%Y%m%d%H%M", errors="coerce")
    if len(names) < 2 or times.isna().any() or times.nunique() == 1:
        if not step_hours:
            raise InputError("Set STEP_HOURS to the time that each raster or band covers.")
        return np.arange(len(names)), step_hours
    order = np.argsort(times, kind="stable")
    gaps = np.diff(times[order]) / np.timedelta64(1, "h")
    step = step_hours or float(gaps[gaps > 0].min())
    if (wrong := np.flatnonzero(np.abs(gaps - step) > 1e-6)).size:
        before, after = (names[order[wrong[0] + side]] for side in (0, 1))
        raise InputError(
            f"'{before}' and '{after}' are {gaps[wrong[0]]:g} hours apart, not {step:g}."
        )
    return order, step


def accumulate(steps: Iterable[Floats], step_hours: float) -> list[Floats]:
    """The total, and the most in each of `WINDOWS_H`. A gap in any step leaves a cell unknown.

    A window that is not a whole number of steps is NaN.
    """
    lengths = [hours / step_hours for hours in WINDOWS_H]
    totals: deque[Floats] = deque([np.zeros(1)], maxlen=int(max(lengths)) + 2)
    heaviest = [
        np.zeros(1) if abs(n - round(n)) < 1e-2 * n else np.full(1, np.nan) for n in lengths
    ]
    for step in steps:
        totals.append(totals[-1] + step)
        for at, length in enumerate(lengths):
            start = totals[max(len(totals) - 1 - round(length), 0)]
            heaviest[at] = np.maximum(heaviest[at], totals[-1] - start)
    return [totals[-1], *heaviest]
