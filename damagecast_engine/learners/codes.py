"""Features with many values, such as districts, as means over the rows that share one."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Integers
from ..models.encoding import Lookup, as_labels, cell_key
from ..models.inputs import HAZARD, Column, Labels
from .design import MOST_TERMS, Design
from .splits import inner_folds
from .survey import Survey

_FEWEST_VALUES = 25
_FEWEST_ROWS_A_VALUE = 5
# The overall mean counts as this many rows of each value.
_PRIOR_ROWS = 3
# How much more of the variance exact numbers must explain than ranges of them, to count as codes.
_CODE_GAIN = 0.02
_BINS = 30
_RIDGE = 50
_TRAITS = 12


def with_code_means(design: Design, seed: int) -> Design:
    """Add columns for such features. A training row's mean damage is that of other rows only."""
    survey = design.survey
    names = [name for name, column in survey.columns.items() if _is_code(name, column, survey)]
    if not names:
        return design
    folds = inner_folds(survey, seed, 10)
    # A village's damage beyond what its buildings explain says more about its hazard.
    x = design.standardiser()(design.x)
    ridge = x.T @ x + _RIDGE * np.eye(x.shape[1])
    excess = survey.targets - survey.average
    unexplained = excess - x @ np.linalg.solve(ridge, x.T @ excess)
    stock = _main_traits(x[:, ~np.isin(design.owners, [*names, *survey.hazards])])
    damage = np.hstack([excess, unexplained])
    values, secret = np.hstack([damage, stock]), slice(damage.shape[1])
    blocks, columns = list(design.blocks), [design.x]
    for name in names:
        column = as_labels(survey.columns[name])
        keys, key_of_name = np.unique(
            [cell_key(cell) for cell in column.names], return_inverse=True
        )
        codes = np.append(key_of_name, len(keys) + 1)[column.codes]
        table = _means(codes, values, survey.weights, len(keys) + 2)
        seen = np.flatnonzero(table[:-2, -1] > 0)
        blocks.append(Lookup(name, keys[seen].tolist(), table[[*seen, -2, -1]]))
        columns.append(np.empty((len(survey), table.shape[1])))
        for train, test in folds:
            others = _means(codes[train], damage[train], survey.weights[train], len(table))
            # A value that the other rows lack must look as new as it would in another town.
            hidden = np.where(others[:, -1:] > 0, table, 0)
            hidden[:, secret] = others[:, secret]
            columns[-1][test] = hidden[codes[test]]
    return replace(design, blocks=blocks, x=np.hstack(columns))


def _main_traits(x: Floats) -> Floats:
    """The buildings' main differences. Their means tell a market town from a hamlet."""
    x = x - x.mean(axis=0)
    return x @ np.linalg.eigh(x.T @ x)[1][:, -_TRAITS:]


def _means(codes: Integers, values: Floats, weights: Floats, size: int) -> Floats:
    """For each code, the mean of each column drawn towards zero, and the log of its rows."""
    weight = np.bincount(codes, weights, size)
    means = [
        np.bincount(codes, column * weights, size) / (weight + _PRIOR_ROWS) for column in values.T
    ]
    return np.column_stack([*means, np.log1p(weight)])


def _is_code(name: str, column: Column, survey: Survey) -> bool:
    if isinstance(column, Labels):
        # Fewer values than this each have a column of their own.
        return bool(
            MOST_TERMS < np.count_nonzero(column.counts()) <= len(column) / _FEWEST_ROWS_A_VALUE
        )
    known = column[~np.isnan(column)]
    if survey.kinds[name] == HAZARD or (known != known.round()).any():
        return False
    if not _FEWEST_VALUES <= len(np.unique(known)) <= len(known) / _FEWEST_ROWS_A_VALUE:
        return False
    exact = explained_by(as_labels(column).codes, survey.y)
    return exact > explained_by(as_labels(binned(column)).codes, survey.y) + _CODE_GAIN


def binned(column: Floats) -> Floats:
    """Numbers as the ranges that they fall in."""
    values = np.unique(column[~np.isnan(column)])
    if len(values) <= _BINS // 2:
        return column
    edges = np.quantile(
        values, np.linspace(0, 1, min(_BINS, len(column) // 5 + 2, len(values) // 2))
    )
    return np.where(np.isnan(column), np.nan, np.searchsorted(edges[1:-1], column))


def explained_by(codes: Integers, y: Floats) -> float:
    """The share of the variance of y that the other rows with the same code explain."""
    codes, y = codes + 1, y - y.mean()
    others = (np.bincount(codes, y)[codes] - y) / (np.bincount(codes)[codes] - 0.5)
    return float(1 - ((y - others) ** 2).sum() / max((y**2).sum(), 1e-300))
