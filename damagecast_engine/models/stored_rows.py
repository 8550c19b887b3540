"""Steps that compare a row with training rows, which the model file therefore holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats
from ..threads import slices
from .steps import Step, require

_CELLS_AT_ONCE = 2_000_000


def _require_rows(rows: Floats, values: Floats, columns: int) -> None:
    require(rows.ndim == values.ndim == 2 and len(rows), "no training rows")
    require(rows.shape == (len(values), columns), "training rows of the wrong shape")
    require(np.isfinite(rows).all() and np.isfinite(values).all(), "a blank training row")


@dataclass(frozen=True)
class Kernel(Step):
    """The sum over support vectors of weight times exp(-gamma * squared distance)."""

    rows: Floats
    weights: Floats
    gamma: float

    def __call__(self, x: Floats) -> Floats:
        lengths = (self.rows**2).sum(axis=1)
        results = []
        for part in slices(len(x), max(1, _CELLS_AT_ONCE // len(self.rows))):
            squared = (x[part] ** 2).sum(axis=1)[:, None] + lengths - 2 * x[part] @ self.rows.T
            results.append(np.exp(-self.gamma * np.maximum(squared, 0)) @ self.weights)
        return np.vstack(results)

    def width(self, columns: int) -> int:
        _require_rows(self.rows, self.weights, columns)
        require(self.gamma >= 0, "a negative gamma")
        return int(self.weights.shape[1])


@dataclass(frozen=True)
class Neighbours(Step):
    """The mean of `values` at the nearest rows, by the Minkowski distance of order `power`."""

    rows: Floats
    values: Floats
    count: int
    power: float
    by_distance: bool

    @cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(n_neighbors=self.count, p=self.power).fit(self.rows)

    def __call__(self, x: Floats) -> Floats:
        distances, nearest = self._index.kneighbors(np.nan_to_num(x))
        weights = np.ones_like(distances)
        if self.by_distance:
            exact = distances == 0
            weights = np.where(exact.any(axis=1, keepdims=True), exact, 1 / (distances + exact))
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("rn,rnv->rv", weights, self.values[nearest])

    def width(self, columns: int) -> int:
        _require_rows(self.rows, self.values, columns)
        require(1 <= self.count <= min(len(self.rows), 10_000), "a wrong number of neighbours")
        require(self.power >= 1, "a distance of an order below 1")
        return int(self.values.shape[1])
