"""Why a model predicts what it does. This works on any model, because it only asks it."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats, Integers
from ..feedback import SILENT, Feedback
from ..threads import slices
from .inputs import Column, Labels
from .model import Model

Columns = Mapping[str, Column]


def severity(model: Model, columns: Columns) -> Floats:
    """One number for each row's damage: the expected rank of its state, or the ratio."""
    return model.predict(columns).sum(axis=1)


def names_in(model: Model, columns: Columns) -> list[str]:
    """The model's inputs, less any optional ones that are absent."""
    return [each.name for each in model.inputs if each.name in columns]


def rows_of(columns: Columns, rows: Integers | slice) -> dict[str, Column]:
    """Some rows of every column."""
    return {name: column[rows] for name, column in columns.items()}


def shapley_values(
    model: Model, columns: Columns, rows: Integers, references: Integers, seed: int = 0
) -> Floats:
    """Each input's part in each row's severity, against the mean of some reference rows.

    A row is built up from each reference, input by input, in a random order and then in the
    reverse one (Strumbelj and Kononenko 2014). The parts add up exactly to the difference.
    """
    names = names_in(model, columns)
    random = np.random.default_rng(seed)
    own, values = rows_of(columns, rows), np.zeros((len(rows), len(names)))
    full = severity(model, own)
    for reference in references:
        order = random.permutation(len(names))
        start = severity(model, rows_of(columns, np.array([reference])))
        for walk in (order, order[::-1]):
            mixed, before = rows_of(columns, np.full(len(rows), reference)), start
            for position in walk:
                mixed[names[position]] = own[names[position]]
                after = full if position == walk[-1] else severity(model, mixed)
                # A mixture may have no prediction, as a class with no curve for the hazard.
                after = np.where(np.isnan(after), before, after)
                values[:, position] += after - before
                before = after
    return values / (2 * max(len(references), 1))


def typical_rows(severities: Floats, count: int) -> Integers:
    """Rows spread evenly from the least to the most damaged."""
    order = np.argsort(severities, kind="stable")[: np.isfinite(severities).sum()]
    return (
        order[((np.arange(count) + 0.5) / count * len(order)).astype(int)] if len(order) else order
    )


def main_reasons(
    model: Model, columns: Columns, predicted: Floats, feedback: Feedback = SILENT
) -> tuple[Integers, list[str]]:
    """The three inputs that most set each row apart from the others, as codes into some texts."""
    references = typical_rows(predicted.sum(axis=1), 6 if len(predicted) > 20_000 else 20)
    codes = np.full((len(predicted), 3), -1)
    parts = slices(len(predicted))
    for done, part in enumerate(parts, 1):
        rows = part.start + np.flatnonzero(np.isfinite(predicted[part, 0]))
        values = shapley_values(model, columns, rows, references)
        top = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :3]
        effect = np.take_along_axis(values, top, axis=1)
        codes[rows, : top.shape[1]] = np.where(np.abs(effect) > 1e-9, 2 * top + (effect < 0), -1)
        feedback.progress(done / len(parts))
    return codes, [
        f"{name} {way} it" for name in names_in(model, columns) for way in ("raises", "lowers")
    ]


def response_curve(
    model: Model, columns: Columns, name: str, rows: Integers
) -> tuple[Column, Floats]:
    """Values of one input, and the mean severity of some rows when all are given each value."""
    column = columns[name]
    values: Column
    if isinstance(column, Labels):
        common = np.argsort(-column.counts(), kind="stable")[
            : min(8, np.count_nonzero(column.counts()))
        ]
        values = Labels(common, column.names)
    else:
        values = np.unique(np.nanquantile(column, np.linspace(0.01, 0.99, 24), method="nearest"))
    repeated = rows_of(columns, np.tile(rows, len(values)))
    repeated[name] = values[np.repeat(np.arange(len(values)), len(rows))]
    return values, np.nanmean(severity(model, repeated).reshape(len(values), -1), axis=1)
