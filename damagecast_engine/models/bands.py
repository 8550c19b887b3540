"""What really happened to held-out rows, by what was predicted for them.

Errors grow with the prediction, so an interval of constant width misses the rows that matter.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .steps import require

LEVELS = np.linspace(0, 1, 201)
_MOST_BANDS = 16
_LEAST_ROWS = 50


@dataclass(frozen=True)
class Bands:
    """For rising predictions in `centres`, the outcome's quantiles at `LEVELS`."""

    centres: Floats
    quantiles: Floats

    @classmethod
    def fit(cls, predicted: Floats, observed: Floats) -> "Bands":
        """Bands that share both the rows and the predicted damage about equally."""
        order = np.argsort(predicted, kind="stable")
        predicted, observed = predicted[order], observed[order]
        load = np.cumsum(1 + predicted / max(predicted.mean(), 1e-12))
        cuts = [len(load)]
        for share in np.linspace(1, 0, _MOST_BANDS + 1)[1:-1]:
            cut = min(int(np.searchsorted(load, share * load[-1])), cuts[-1] - _LEAST_ROWS)
            cut = int(np.searchsorted(predicted, predicted[max(cut, 0)]))
            if cut >= _LEAST_ROWS:
                cuts.append(cut)
        centres, quantiles = [], []
        for rows in np.split(np.arange(len(load)), cuts[:0:-1]):
            centres.append(predicted[rows].mean())
            # The spread of the predictions within a band is no error. None and total stay put.
            partial = (observed[rows] > 0) & (observed[rows] < 1)
            outcomes = observed[rows] - partial * (predicted[rows] - centres[-1])
            quantiles.append(np.quantile(outcomes.clip(0, 1), LEVELS, method="weibull"))
        if centres[0] > 0:
            centres, quantiles = (
                [0.0, *centres],
                [(quantiles[0] - centres[0]).clip(0, 1), *quantiles],
            )
        if centres[-1] < 1:
            top = np.where(quantiles[-1] > 0, quantiles[-1] + 1 - centres[-1], 0).clip(0, 1)
            centres, quantiles = [*centres, 1.0], [*quantiles, top]
        return cls(np.array(centres), np.maximum.accumulate(quantiles))

    def check(self) -> None:
        """Refuse bands that do not fit together."""
        require(self.quantiles.shape == (len(self.centres), len(LEVELS)), "uneven bands")
        require(len(self.centres) and (np.diff(self.centres) >= 0).all(), "unordered bands")
        require(((self.quantiles >= 0) & (self.quantiles <= 1)).all(), "bands out of range")

    def quantile(self, predicted: Floats, level: float) -> Floats:
        """The outcome that each prediction stays below with this chance."""
        by_band = [np.interp(level, LEVELS, band) for band in self.quantiles]
        return np.interp(predicted, self.centres, by_band) * (predicted > 0)

    def interval(self, predicted: Floats, level: float) -> tuple[Floats, Floats]:
        """The central range that holds the outcome with this chance, and the prediction too."""
        low, high = (self.quantile(predicted, (1 + side * level) / 2) for side in (-1, 1))
        return np.minimum(low, predicted), np.maximum(high, predicted)

    def chance(self, predicted: Floats, threshold: float) -> Floats:
        """The chance that the outcome reaches a threshold."""
        knots = np.unique(np.concatenate([self.centres, np.linspace(0, 1, 101)]))
        table = np.array([np.interp(knots, self.centres, level) for level in self.quantiles.T])
        reached = table >= threshold
        chances = (reached[1:].sum(axis=0) + reached[:-1].sum(axis=0)) / (2 * len(LEVELS) - 2)
        return np.interp(predicted, knots, chances) * ((predicted > 0) | (threshold <= 0))

    def draw(self, predicted: Floats, levels: Floats) -> Floats:
        """Like `quantile`, with a level for each prediction."""
        position = np.interp(predicted, self.centres, np.arange(len(self.centres)))
        band = position.astype(int)
        level = np.rint(levels * (len(LEVELS) - 1)).astype(int)
        lower, upper = (
            self.quantiles[band, level],
            self.quantiles[np.minimum(band + 1, len(self.centres) - 1), level],
        )
        return (lower + (position - band) * (upper - lower)) * (predicted > 0)
