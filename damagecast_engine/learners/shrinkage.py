"""Ridge logistic regression in which each family of columns finds its own penalty."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ..arrays import Floats
from ..models.steps import logistic

_STEPS = 8
# A family's starting variance counts as this many coefficients.
_PRIOR_COEFFICIENTS = 2


@dataclass(frozen=True)
class Family:
    """What is expected of some coefficients before any evidence. `rising` ones are zero or more."""

    name: str
    variance: float
    mean: float = 0.0
    rising: bool = False


def shrunken_logistic(x: Floats, y: Floats, weights: Floats, families: list[Family]) -> Floats:
    """The coefficient of each column, given its family.

    Between Newton steps, each variance moves towards what the family's coefficients show
    (Wood and Fasiolo 2017).
    """
    order = np.argsort([each.rising for each in families], kind="stable")
    x, families = x[:, order], [families[column] for column in order]
    free = sum(not each.rising for each in families)
    mean, prior = np.array([(each.mean, each.variance) for each in families]).T
    family = np.unique([each.name for each in families], return_inverse=True)[1]
    variance, best = prior, np.zeros(len(order))

    def loss(coefficients: Floats) -> float:
        margin = x @ coefficients
        penalty = ((coefficients - mean) ** 2 / variance).sum() / 2
        return float(weights @ (np.logaddexp(0, margin) - y * margin) + penalty)

    for step in range(_STEPS):
        chance = logistic(x @ best)
        scaled = x * np.sqrt(weights * chance * (1 - chance))[:, None]
        curvature = scaled.T @ scaled
        root = np.linalg.cholesky(curvature + np.diag(1 / variance)).T
        pull = curvature @ best + (weights * (y - chance)) @ x + mean / variance
        move = _solve(root, solve_triangular(root, pull, trans="T"), free) - best
        best = min((best + share * move for share in (1, 0.5, 0.1, 0)), key=loss)
        if 0 < step < _STEPS - 2:
            doubt = (solve_triangular(root, np.eye(len(best))) ** 2).sum(axis=1)
            learned = np.bincount(family, 1 - doubt / variance)[family]
            spread = np.bincount(family, (best - mean) ** 2)[family]
            variance = (spread + _PRIOR_COEFFICIENTS * prior) / (learned + _PRIOR_COEFFICIENTS)
    return best[np.argsort(order)]


def _solve(root: Floats, target: Floats, free: int) -> Floats:
    """Least squares for an upper triangle, with all but the first `free` values zero or more."""
    held = nnls(root[free:, free:], target[free:])[0] if free < len(target) else np.zeros(0)
    rest = solve_triangular(root[:free, :free], target[:free] - root[:free, free:] @ held)
    return np.r_[rest, held]
