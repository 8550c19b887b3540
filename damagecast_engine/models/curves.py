"""Fragility and vulnerability curves: damage as a function of one hazard, for each class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Integers
from ..compiled import inlined, kernel
from .steps import Step, require

TABLE, LOGNORMAL, NORMAL = range(3)

# Equal steps through the normal distribution cope with kinks better than Gauss's points do.
_DEVIATES = np.linspace(-4.5, 4.5, 61)
_DEVIATE_WEIGHTS = np.exp(-(_DEVIATES**2) / 2) / np.exp(-(_DEVIATES**2) / 2).sum()


@dataclass(frozen=True)
class Curve:
    """One class's curves, as a table of `y` at `x`, or as (family, centre, spread) for each state.

    Nothing is damaged below `harmless`, and the hazard is held between `least` and `most`.
    `above_floor` says that `x` is water above the floor, not above the ground.
    """

    name: str
    measure: str
    x: Sequence[float] = ()
    y: Sequence[Sequence[float]] = ()
    distributions: Sequence[tuple[int, float, float]] = field(default_factory=list)
    harmless: float = 0.0
    least: float = -np.inf
    most: float = np.inf
    above_floor: bool = False


@dataclass(frozen=True)
class Curves(Step):
    """The curve whose number is in the first column, at the hazard in another. Else NaN.

    Each curve's row of `columns` names its hazard, the standard deviation of the hazard's log, and
    the floor height, with -1 for none. Its row of `limits` holds harmless, least and most.
    """

    columns: Integers
    limits: Floats
    family: Integers
    centre: Floats
    spread: Floats
    starts: Integers
    x: Floats
    y: Floats

    @classmethod
    def of(cls, curves: Sequence[Curve], columns: Sequence[Sequence[int]]) -> "Curves":
        """Gather curves that have the same number of states."""
        width = len(curves[0].distributions) or len(curves[0].y[0])
        rules = np.array(
            [curve.distributions or [(TABLE, 0, 1)] * width for curve in curves], float
        )
        return cls(
            np.array(columns, np.int64),
            np.array([[curve.harmless, curve.least, curve.most] for curve in curves], float),
            rules[:, :, 0].astype(np.int64),
            rules[:, :, 1].copy(),
            rules[:, :, 2].copy(),
            np.cumsum([0, *(len(curve.x) for curve in curves)], dtype=np.int64),
            np.array([x for curve in curves for x in curve.x], float),
            np.array([y for curve in curves for y in curve.y], float).reshape(-1, width),
        )

    def __call__(self, x: Floats) -> Floats:
        tables = (self.family, self.centre, self.spread, self.starts, self.x, self.y)
        return _evaluate(np.ascontiguousarray(x, float), self.columns, self.limits, *tables)

    def width(self, columns: int) -> int:
        whole, real = (
            (self.columns, self.family, self.starts),
            (self.centre, self.spread, self.x, self.y),
        )
        require(all(part.dtype == np.int64 for part in whole), "curves of the wrong type")
        require(
            all(part.dtype == float for part in (*real, self.limits)), "curves of the wrong type"
        )
        require(all(np.isfinite(part).all() for part in real), "a blank in a curve")
        count, width = self.family.shape
        require(self.columns.shape == self.limits.shape == (count, 3), "uneven curves")
        require(self.centre.shape == self.spread.shape == (count, width), "uneven curves")
        require(self.starts.shape == (count + 1,) and self.x.ndim == 1, "uneven curves")
        require(
            self.y.shape == (len(self.x), width) and self.starts[-1] == len(self.x), "a cut table"
        )
        lengths, tabulated = np.diff(self.starts), (self.family == TABLE).any(axis=1)
        require(self.starts.min() == 0 and (lengths >= tabulated).all(), "an empty table")
        require(((self.family >= 0) & (self.family <= NORMAL)).all(), "an unknown family")
        require((self.spread > 0).all() and not np.isnan(self.limits).any(), "a flat curve")
        require((self.centre[self.family == LOGNORMAL] > 0).all(), "a median of zero")
        require(self.columns[:, 0].min() >= 0 and self.columns.max() < columns, "a missing hazard")
        return int(width)


@inlined
def _interpolate(x: Floats, y: Floats, first: int, last: int, state: int, value: float) -> float:
    if not value > x[first]:
        return float(y[first, state])
    if not value < x[last]:
        return float(y[last, state])
    while last - first > 1:
        middle = (first + last) // 2
        first, last = (middle, last) if x[middle] <= value else (first, middle)
    share = (value - x[first]) / (x[last] - x[first])
    return float(y[first, state] + share * (y[last, state] - y[first, state]))


@kernel
def _evaluate(
    rows: Floats,
    columns: Integers,
    limits: Floats,
    family: Integers,
    centre: Floats,
    spread: Floats,
    starts: Integers,
    x: Floats,
    y: Floats,
) -> Floats:
    result = np.zeros((len(rows), family.shape[1]))
    for row in range(len(rows)):
        if not 0 <= rows[row, 0] < len(family):
            result[row] = np.nan
            continue
        curve = int(rows[row, 0])
        median = rows[row, columns[curve, 0]]
        sigma = rows[row, columns[curve, 1]] if columns[curve, 1] >= 0 else 0.0
        floor = rows[row, columns[curve, 2]] if columns[curve, 2] >= 0 else 0.0
        # A dry building is undamaged, whatever a curve says about water below its floor.
        if median <= 0:
            continue
        if np.isnan(median + floor):
            result[row] = np.nan
            continue
        for draw in range(len(_DEVIATES) if sigma > 0 else 1):
            hazard = median * math.exp(sigma * _DEVIATES[draw]) if sigma > 0 else median
            if hazard < limits[curve, 0]:
                continue
            value = min(max(hazard - floor, limits[curve, 1]), limits[curve, 2])
            for state in range(family.shape[1]):
                if family[curve, state] == TABLE:
                    reached = _interpolate(x, y, starts[curve], starts[curve + 1] - 1, state, value)
                else:
                    if family[curve, state] == NORMAL:
                        excess = value - centre[curve, state]
                    else:
                        excess = math.log(value / centre[curve, state]) if value > 0 else -np.inf
                    reached = math.erfc(-excess / spread[curve, state] / math.sqrt(2)) / 2
                result[row, state] += reached * (_DEVIATE_WEIGHTS[draw] if sigma > 0 else 1.0)
    return result
