"""A model's inputs, and what its training data covered of each."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Mask
from ..columns import labels, measurements, numbers
from ..limits import CATEGORIES, require_at_most
from ..units import base_unit, unit_in_name

NUMBER, CATEGORY, HAZARD = "number", "category", "hazard"
FLOOR = "floor_m"

# A value is familiar if this share of the training rows lies near it, or this many of them.
_FAMILIAR_SHARE = 0.025
_FAMILIAR_ROWS = 200
_NEAR = 0.25


@dataclass(frozen=True)
class Labels:
    """A column of categories: each row's index into `names`, or -1 for a blank."""

    codes: Integers
    names: list[str]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Integers) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def counts(self) -> Integers:
        """How many rows have each name."""
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]


Column = Floats | Labels


def read_column(column: pd.Series, kind: str) -> Column:
    """A table's column in the form that models take."""
    if kind == CATEGORY:
        return Labels(*labels(column))
    # Read as a number, -9999 would be no hazard at all, or a floor far under water.
    if kind == HAZARD or column.name == FLOOR:
        return measurements(column, base_unit(unit_in_name(str(column.name))) in ("", "m"))
    return numbers(column)


def is_blank(column: Column) -> Mask:
    """The rows without a value."""
    return column.codes < 0 if isinstance(column, Labels) else np.isnan(column)


def values_in(cell: str) -> list[str]:
    """The distinct values in a cell that may hold several, such as "hip, gable"."""
    return sorted({value.strip(" \"'") for value in re.split(r"[,;|]", cell)} - {""}) or [cell]


@dataclass(frozen=True)
class Input:
    """An input, with the ranges that its training numbers filled, or its `values` if a category.

    `usual` holds the 1st and 99th percentiles. An `optional` input may be absent from a layer,
    and a blank or unknown value of a `needed` one may leave a row without a prediction.
    """

    name: str
    kind: str
    unit: str = ""
    description: str = ""
    familiar: list[list[float]] = field(default_factory=list)
    usual: list[float] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    blank_share: float = 0.0
    optional: bool = False
    needed: bool = False
    aliases: list[str] = field(default_factory=list)

    @classmethod
    def describe(cls, name: str, kind: str, column: Column, unit: str = "") -> "Input":
        """Record what a training column covers."""
        blank_share = float(is_blank(column).mean())
        if isinstance(column, Labels):
            cells = [column.names[code] for code in np.flatnonzero(column.counts())]
            require_at_most(CATEGORIES, len(cells), f"categories in '{name}'", "Is it an id?")
            values = sorted({value for cell in cells for value in values_in(cell)})
            return cls(name, kind, values=values, blank_share=blank_share)
        usual = [] if blank_share == 1 else np.nanquantile(column, [0.01, 0.99]).tolist()
        return cls(name, kind, unit, "", _familiar_ranges(column), usual, blank_share=blank_share)

    def is_unfamiliar(self, column: Floats) -> Mask:
        """The numbers that lie where the training data had next to none."""
        if not self.familiar:
            return np.zeros(len(column), bool)
        low, high = np.array(self.familiar).T
        last = np.searchsorted(low, column, side="right") - 1
        return (last < 0) | (column > high[last])

    def unseen(self, column: Labels) -> Mask:
        """Which of a column's names hold a value that the model never saw."""
        known = set(self.values)
        if not known:
            return np.zeros(len(column.names), bool)
        return np.array(
            [n not in known and not known >= set(values_in(n)) for n in column.names], bool
        )


def _familiar_ranges(column: Floats) -> list[list[float]]:
    """The ranges of values that have enough training rows near them.

    The least and greatest values say too little: a few far-off rows would vouch for the whole gap.
    """
    values = np.sort(column[~np.isnan(column)])
    if not len(values):
        return []
    needed = min(int(np.ceil(_FAMILIAR_SHARE * len(values))), _FAMILIAR_ROWS)
    first, last = values[: len(values) - needed + 1], values[needed - 1 :]
    low, median, high = np.quantile(values, [0.05, 0.5, 0.95])
    reach = _NEAR * np.maximum(high - low, np.abs((first + last) / 2 - median))
    dense = last - first <= 2 * reach
    starts, ends = (last - reach)[dense], (first + reach)[dense]
    order = np.argsort(starts)
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    breaks = np.flatnonzero(starts[1:] > ends[:-1])
    if not len(starts):
        return [[float(values[0]), float(values[-1])]]
    return np.column_stack([starts[np.r_[0, breaks + 1]], ends[np.r_[breaks, -1]]]).tolist()
