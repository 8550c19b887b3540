"""Scores of predictions against observations."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..learners.agreement import confusion, macro_f1, precision_recall_f1
from ..models.outcomes import Outcome, Ratio, States

Scores = dict[str, float]

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Trial:
    """Predictions beside observations and beside what the naive baseline said.

    Ratios run from 0 to 1. `ranks` holds the labels of states, and `interval` the ends of a
    ratio's interval as two columns.
    """

    outcome: Outcome
    observed: Floats
    predicted: Floats
    naive: Floats
    weights: Floats
    ranks: Integers | None = None
    interval: Floats | None = None
    tree_range: Floats | None = None

    def __len__(self) -> int:
        return len(self.observed)

    def take(self, rows: Integers | Mask) -> "Trial":
        """Some rows."""
        arrays: dict[str, Any] = {
            k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        return replace(self, **arrays)

    def baseline(self) -> "Trial":
        """The naive baseline on the same rows: the commonest state, or the mean ratio."""
        ranks = None
        if isinstance(self.outcome, States):
            ranks = np.full(
                len(self), np.bincount(self.observed.astype(int), self.weights).argmax()
            )
        return Trial(self.outcome, self.observed, self.naive, self.naive, self.weights, ranks)

    def mean(self, values: Floats) -> float:
        """The weighted mean over the rows."""
        return float(np.average(values, weights=self.weights)) if len(self) else np.nan

    def squared_error(self, predicted: Floats) -> float:
        """The ranked probability score for states, and the mean squared error for a ratio."""
        return self.mean(self.row_errors(predicted))

    def row_errors(self, predicted: Floats) -> Floats:
        """Each row's squared error."""
        return ((predicted - self.outcome.targets(self.observed)) ** 2).mean(axis=1)

    def confusion(self) -> Floats:
        """The weight of rows by observed state (down) and predicted state (across)."""
        return confusion(
            self.observed, np.asarray(self.ranks), self.weights, self.outcome.width + 1
        )

    def scores(self) -> Scores:
        """Every score that applies. Errors of a ratio are on its own scale."""
        error, naive = self.squared_error(self.predicted), self.squared_error(self.naive)
        scores = {"rows": len(self), "skill": 1 - error / naive if naive > 0 else np.nan}
        if isinstance(self.outcome, Ratio):
            return scores | self._ratio_scores(self.outcome, error)
        matrix = self.confusion()
        recall = precision_recall_f1(matrix)[1]
        occurs = matrix.sum(axis=1) > 0
        gaps = [shares @ np.abs(said - seen) for said, seen, shares in self.calibration()]
        return scores | {
            "accuracy": float(np.trace(matrix) / matrix.sum()),
            "balanced_accuracy": float(recall[occurs].mean()),
            "macro_f1": macro_f1(matrix),
            "ranked_probability_score": error,
            "calibration_error": float(np.mean(gaps)),
        }

    def _ratio_scores(self, ratio: Ratio, error: float) -> Scores:
        predicted, scale = self.predicted[:, 0], ratio.scale
        happened, alarms = self.observed >= ratio.threshold, predicted >= ratio.threshold
        precision, recall, f1 = precision_recall_f1(confusion(happened, alarms, self.weights, 2))
        scores = {
            "mse": error * scale**2,
            "rmse": error**0.5 * scale,
            "mae": self.mean(np.abs(predicted - self.observed)) * scale,
            "bias": self.mean(predicted - self.observed) * scale,
            "trigger_precision": float(precision[1]),
            "trigger_recall": float(recall[1]),
            "trigger_f1": float(f1[1]),
        }
        # Paulik et al. (2024) take a forest's range over its trees, and any other model's over rows.
        ends = (
            np.quantile(predicted, [[0.05, 0.95]]) if self.tree_range is None else self.tree_range
        )
        ends = np.broadcast_to(ends, (len(self), 2))
        scores["quantile_range"] = self.mean(ends[:, 1] - ends[:, 0]) * scale
        scores["hit_rate"] = self.mean(self._within(ends))
        if self.interval is not None:
            covered, high = self._within(self.interval), predicted >= ratio.threshold
            scores["interval_coverage"] = self.mean(covered)
            scores["interval_coverage_high"] = self.take(high).mean(covered[high])
        return scores

    def _within(self, ends: Floats) -> Mask:
        return (self.observed >= ends[:, 0] - 1e-9) & (self.observed <= ends[:, 1] + 1e-9)

    def calibration(self) -> list[tuple[Floats, Floats, Floats]]:
        """For each column, in bins of the prediction: its mean, the outcome's, and the rows' share."""
        curves = []
        for said, seen in zip(self.predicted.T, self.outcome.targets(self.observed).T, strict=True):
            bins = (said * _CALIBRATION_BINS).clip(0, _CALIBRATION_BINS - 1).astype(int)
            weight = np.bincount(bins, self.weights)
            used = weight > 0
            means = [np.bincount(bins, self.weights * v)[used] / weight[used] for v in (said, seen)]
            curves.append((means[0], means[1], weight[used] / weight.sum()))
        return curves


def as_results(scores: Scores) -> dict[str, float | None]:
    """Scores as an algorithm's outputs."""
    return {name.upper(): value if np.isfinite(value) else None for name, value in scores.items()}
