"""Running sums of the hazard under each building, and the statistics that follow from them."""

import numpy as np

from ..arrays import Floats, Integers, Mask
from .quantities import DRY, NO_GEOMETRY, OUTSIDE, VALUE, Joined, Reading

# Columns of a tally: the area inside the layer, with data and above zero; then the values' sums.
INSIDE, KNOWN, POSITIVE, SUM, SQUARES, LEAST, MOST = range(7)


def empty_tally(rows: int) -> Floats:
    """A tally of nothing."""
    return np.tile([0, 0, 0, 0, 0, np.inf, -np.inf], (rows, 1))


def tally_of(rows: Integers, values: Floats, weights: Floats, count: int) -> Floats:
    """The tally of weighted values, each of which belongs to a row. NaN is a gap."""
    tally = empty_tally(count)
    tally[:, INSIDE] = np.bincount(rows, weights, count)
    known = ~np.isnan(values)
    rows, values, weights = rows[known], values[known], weights[known]
    for column, term in ((KNOWN, 1), (POSITIVE, values > 0), (SUM, values), (SQUARES, values**2)):
        tally[:, column] = np.bincount(rows, weights * term, count)
    np.minimum.at(tally[:, LEAST], rows, values)
    np.maximum.at(tally[:, MOST], rows, values)
    return tally


def merge(tally: Floats, rows: Integers, part: Floats) -> None:
    """Add the tally of some distinct rows to the whole."""
    before = tally[rows]
    before[:, :LEAST] += part[:, :LEAST]
    np.minimum(before[:, LEAST], part[:, LEAST], out=before[:, LEAST])
    np.maximum(before[:, MOST], part[:, MOST], out=before[:, MOST])
    tally[rows] = before


def statistic_of(tally: Floats, statistic: str, reading: Reading, present: Mask) -> Joined:
    """One statistic for each row, and whether the row is dry, unknown or outside."""
    inside, known, positive, total, squares, least, most = tally.T
    area = inside if reading.gap_is_zero else known
    if reading.gap_is_zero:
        has_gap = known < inside * (1 - 1e-9)
        least = np.where(has_gap, np.minimum(least, 0), least)
        most = np.where(has_gap, np.maximum(most, 0), most)
    is_depth = reading.quantity.name == "water_depth"
    with np.errstate(invalid="ignore", divide="ignore"):
        if statistic == "coverage":
            values, area = (positive if is_depth else known) / inside, inside
        elif statistic == "deviation":
            values = np.sqrt(np.maximum(squares / area - (total / area) ** 2, 0))
        elif statistic in ("mean", "centroid"):
            # Rounding must not lift the mean of equal values above them.
            values = np.clip(total / area, least, most)
        else:
            values = {"minimum": least, "maximum": most, "sum": total}[statistic]
    status = np.where(known > 0, VALUE, reading.gap_status)
    if is_depth:
        status[(known > 0) & (positive == 0)] = DRY
    status[inside == 0] = OUTSIDE
    status[~present] = NO_GEOMETRY
    return Joined(np.where(area > 0, values, np.nan), status)
