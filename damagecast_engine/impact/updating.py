"""Correcting a prediction with the first inspections after an event.

The log odds of damage get a shift and a tilt for the whole event, and a smooth local shift. The
local shift is a sum of grids from a street's width up to a region's, whose nodes are drawn towards
zero, so it fades away from the inspections. Cross-validation among the inspections decides how
far to trust it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import brentq, minimize
from scipy.special import logit

from ..arrays import Floats, Integers
from ..errors import InputError
from ..geometry import earth
from ..models.steps import logistic
from ..threads import slices, thread_map

_GRID_SIZES_M = 100.0 * 3.0 ** np.arange(7)
_LOCAL_VARIANCES = (1e-6, 0.05, 0.2, 0.6, 1.5)
# Prior variances of the event's shift, of each boundary's own, and of the tilt.
_SHIFT_VARIANCE, _BOUNDARY_VARIANCE, _TILT_VARIANCE = 4.0, 0.3, 0.1
_FOLDS = 4
_MOST_TRIAL_ROWS = 8000


def log_odds(predicted: Floats) -> Floats:
    """Finite even for certainty."""
    return logit(predicted.clip(1e-6, 1 - 1e-6))


def _corners(xy: Floats) -> tuple[Integers, Floats]:
    """For each place, the keys of the four nodes around it in each grid, and their weights."""
    keys, weights = [], []
    for level, size in enumerate(_GRID_SIZES_M):
        # Each grid is turned, so that their lines do not add up to a pattern.
        turned = (xy @ [1, 1j]) * np.exp(0.7j * level) / size
        (x, across), (y, up) = np.divmod(turned.real, 1), np.divmod(turned.imag, 1)
        key = level << 50 | (y.astype(np.int64) + 2**24) << 25 | x.astype(np.int64) + 2**24
        keys += [key, key + 1, key + 2**25, key + 2**25 + 1]
        weights += [(1 - across) * (1 - up), across * (1 - up), (1 - across) * up, across * up]
    return np.column_stack(keys), np.column_stack(weights)


@dataclass(frozen=True)
class Inspections:
    """Inspected rows: the log odds that were predicted, what was found, and their nodes' weights."""

    odds: Floats
    found: Floats
    basis: sparse.csr_array

    def take(self, rows: Integers) -> "Inspections":
        """Some of them."""
        return Inspections(self.odds[rows], self.found[rows], self.basis[rows])

    def fit(self, variance: float, centre: Floats) -> Floats:
        """The likeliest shift, tilt, shifts of the boundaries and values at the nodes."""
        width = self.odds.shape[1]
        scales = np.sqrt(
            np.r_[
                _SHIFT_VARIANCE,
                _TILT_VARIANCE,
                [_BOUNDARY_VARIANCE] * width,
                [variance] * self.basis.shape[1],
            ]
        )
        # One building's boundaries are not independent evidence, and a ratio says more than a coin.
        mean = self.found.mean(axis=0)
        noise = (
            self.found.var(axis=0).sum() / max((mean * (1 - mean)).sum(), 1e-12)
            if mean.any()
            else 1
        )
        weight = 1 / (np.sqrt(width) * max(noise, 0.1))

        def loss(standard: Floats) -> tuple[float, Floats]:
            values = standard * scales
            odds = corrected(self.odds, values, centre, self.basis @ values[2 + width :])
            error = weight * (logistic(odds) - self.found)
            slopes = np.r_[
                error.sum(),
                (error * (self.odds - centre)).sum(),
                error.sum(axis=0),
                error.sum(axis=1) @ self.basis,
            ]
            misfit = weight * (np.logaddexp(0, odds) - self.found * odds).sum()
            return misfit + standard @ standard / 2, slopes * scales + standard

        best = minimize(
            loss,
            np.zeros(len(scales)),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": 300, "ftol": 1e-8},
        )
        return best.x * scales


def corrected(odds: Floats, values: Floats, centre: Floats, local: Floats) -> Floats:
    """Log odds after the event's shift and tilt, each boundary's shift, and the local one."""
    return (
        odds
        + values[0]
        + max(values[1], -1) * (odds - centre)
        + values[2 : 2 + odds.shape[1]]
        + local[:, None]
    )


def update(predicted: Floats, places: Floats | None, rows: Integers, found: Floats) -> Floats:
    """New predictions for all rows, given what was found in some. No hazard stays no damage."""
    useful = predicted[rows, 0] > 0
    rows, found = rows[useful], found[useful]
    if not len(rows):
        return predicted.copy()
    xy = np.zeros((len(predicted), 2))
    if places is not None and np.isfinite(places[rows]).any():
        xy = np.nan_to_num(
            places @ earth.tangent_frame(np.nanmean(places[rows], axis=0))[:2].T, nan=1e8
        )
    keys, weights = _corners(xy[rows])
    nodes, node = np.unique(keys, return_inverse=True)
    starts = np.arange(0, keys.size + 1, keys.shape[1])
    inspections = Inspections(
        log_odds(predicted[rows]), found, sparse.csr_array((weights.ravel(), node.ravel(), starts))
    )
    centre, width = inspections.odds.mean(axis=0), predicted.shape[1]
    values = inspections.fit(_best_variance(inspections, centre), centre)

    def local(part: slice) -> Floats:
        keys, weights = _corners(xy[part])
        at = np.minimum(np.searchsorted(nodes, keys), len(nodes) - 1)
        return (values[2 + width :][at] * weights * (nodes[at] == keys)).sum(axis=1)

    shifts = np.concatenate(thread_map(local, slices(len(xy))))
    result = logistic(corrected(log_odds(predicted), values, centre, shifts))
    return np.minimum.accumulate(result * np.sign(predicted), axis=1)


def _best_variance(inspections: Inspections, centre: Floats) -> float:
    if len(inspections.odds) < 5 * _FOLDS:
        return _LOCAL_VARIANCES[2]
    rows = np.random.default_rng(0).permutation(len(inspections.odds))[:_MOST_TRIAL_ROWS]

    def error(variance: float) -> float:
        total = 0.0
        for fold in range(_FOLDS):
            test = inspections.take(rows[fold::_FOLDS])
            values = inspections.take(np.delete(rows, np.s_[fold::_FOLDS])).fit(variance, centre)
            odds = corrected(test.odds, values, centre, test.basis @ values[2 + len(centre) :])
            total += ((logistic(odds) - test.found) ** 2).sum()
        return total

    return _LOCAL_VARIANCES[int(np.argmin(thread_map(error, _LOCAL_VARIANCES)))]


def scaled_to_total(predicted: Floats, counts: Floats, column: int, total: float) -> Floats:
    """The prediction with one shift of its log odds, so that a column adds up to a total."""
    odds, possible = log_odds(predicted), np.sign(predicted)
    most = np.nansum(possible[:, column] * counts)
    if not -1e-9 <= total <= most + 1e-9:
        raise InputError(
            f"TOTAL leaves {total:,.1f} for the buildings that were not inspected, "
            f"but they can hold only 0 to {most:,.1f}."
        )

    def excess(shift: float) -> float:
        return float(
            np.nansum(logistic(odds[:, column] + shift) * possible[:, column] * counts) - total
        )

    shift = -60 if excess(-60) >= 0 else 60 if excess(60) <= 0 else brentq(excess, -60, 60)
    return logistic(odds + shift) * possible


def remaining_event_error(before: float, damage_found: float) -> float:
    """The error of the total after inspections that found this much damage.

    Inspectors do not draw a random sample, so some of the error always stays.
    """
    return min(before, float(np.hypot(0.1, (before**-2 + damage_found) ** -0.5)))
