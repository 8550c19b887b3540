"""Turning a model's inputs into the columns of a matrix."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..names import canonical
from .inputs import Column, Labels, is_blank, values_in
from .steps import require

Rows = slice | Integers


@dataclass(frozen=True)
class Block:
    """Some columns that come from one input. The plain block passes a number on."""

    input: str

    @property
    def width(self) -> int:
        """How many columns."""
        return 1

    def reader(self, column: Column) -> Callable[[Rows], Floats]:
        """A function that gives the block's columns for some rows."""
        require(not isinstance(column, Labels), "a category used as a number")
        return lambda rows: np.asarray(column[rows])[:, None]


def cell_key(cell: str) -> str:
    """The same text for the same values, in any order."""
    return ",".join(values_in(cell))


@dataclass(frozen=True)
class Lookup(Block):
    """A row of `table` for each key, then one for any other value, then one for a blank."""

    keys: list[str]
    table: Floats

    @property
    def width(self) -> int:
        require(self.table.ndim == 2 and len(self.table) == len(self.keys) + 2, "a short table")
        return int(self.table.shape[1])

    def reader(self, column: Column) -> Callable[[Rows], Floats]:
        # Without keys the values do not matter, and a million numbers are slow to name.
        column = as_labels(column) if self.keys else Labels(-is_blank(column).astype(int), [""])
        index = {key: row for row, key in enumerate(self.keys)}
        found = [index.get(cell_key(name), len(self.keys)) for name in column.names]
        table = self.table[[*found, -1]]
        return lambda rows: table[column.codes[rows]]


def as_labels(column: Column) -> Labels:
    """A column as categories, even if it holds numbers."""
    if isinstance(column, Labels):
        return column
    values, codes = np.unique(column, return_inverse=True)
    return Labels(np.where(np.isnan(column), -1, codes), [canonical(value) for value in values])


def terms_in(cell: str) -> set[str]:
    """A cell's values and their words, so that "metal, corrugated" matches "corrugated metal"."""
    return {*values_in(cell), *re.findall(r"[^\W_]+", cell)}


@dataclass(frozen=True)
class Terms(Block):
    """1 where a cell holds a term and 0 where it does not. A cell with no known term is blank."""

    terms: list[str]

    @property
    def width(self) -> int:
        return len(self.terms)

    def reader(self, column: Column) -> Callable[[Rows], Floats]:
        column = as_labels(column)
        index = {term: position for position, term in enumerate(self.terms)}
        table = np.zeros((len(column.names) + 1, len(self.terms)), np.float32)
        for row, name in enumerate(column.names):
            table[row, [index[term] for term in terms_in(name) & index.keys()]] = 1
        table[~table.any(axis=1)] = np.nan
        return lambda rows: table[column.codes[rows]]


def _column(columns: Mapping[str, Column], name: str) -> Column:
    """An input. Only an optional one can be absent, and is then blank."""
    return columns[name] if name in columns else np.full(len(next(iter(columns.values()))), np.nan)


def matrix_reader(
    blocks: Sequence[Block], columns: Mapping[str, Column]
) -> Callable[[Rows], Floats]:
    """A function that gives the whole matrix for some rows."""
    readers = [block.reader(_column(columns, block.input)) for block in blocks]
    return lambda rows: np.concatenate([read(rows) for read in readers], axis=1, dtype=float)
