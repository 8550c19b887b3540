"""How well labels agree with observed classes."""

import numpy as np

from ..arrays import Floats, Integers


def confusion(observed: Floats, labels: Integers, weights: Floats, classes: int) -> Floats:
    """The weight of rows by observed class (down) and label (across)."""
    cells = observed.astype(int) * classes + labels.astype(int)
    return np.bincount(cells, weights, classes * classes).reshape(classes, classes)


def precision_recall_f1(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """For each class, with 0 where one is undefined."""
    hits, said, seen = np.diag(matrix), matrix.sum(axis=0), matrix.sum(axis=1)
    tiny = 1e-300
    return hits / (said + tiny), hits / (seen + tiny), 2 * hits / (said + seen + tiny)


def macro_f1(matrix: Floats) -> float:
    """The mean F1 of the classes that were observed or named."""
    return float(precision_recall_f1(matrix)[2][matrix.sum(axis=0) + matrix.sum(axis=1) > 0].mean())
