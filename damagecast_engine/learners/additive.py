"""A logistic model with a bent line for each number, and a level for each event and place.

Buildings that stand together share their luck: a gust that the hazard map missed, or a strict
surveyor. The levels take that up, so that it is not put down to whatever those buildings have in
common. They are left out of predictions, which are for other places.
"""

from itertools import pairwise

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ..arrays import Floats, Integers, Mask
from ..models.steps import Apply, Chain, Dense, Rescale, Select, Stack, Step, logistic
from .design import Design
from .parametric import curve_inputs
from .splits import Scheme
from .survey import Survey

_PIECES = 8
_MOST_PIECES = 400
_MOST_LEVELS = 200
# Rows times columns squared. Beyond this, a sample of the rows is as good.
_MOST_WORK = 3e9
_FEWEST_ROWS_SAMPLED = 5_000
# The variances of the coefficients before any evidence, which count as this many coefficients.
_VARIANCE, _HAZARD_VARIANCE, _LEVEL_VARIANCE, _BIAS_VARIANCE = 0.08, 0.8, 0.3, 100.0
_PRIOR_COEFFICIENTS = 2
_STEPS = 8
# Averaging a logistic curve over normal levels flattens it by this much (Zeger et al. 1988).
_FLATTENING = 0.346


def additive_curves(design: Design, y: Floats, weights: Floats, seed: int) -> Step:
    """The chance of `y`, or its mean, which never falls as a hazard rises."""
    ramps, bent = _ramps(design)
    inputs = Stack([curve_inputs(design), ramps])
    hazard = design.is_hazard
    source = np.r_[np.flatnonzero(hazard), np.flatnonzero(~hazard), bent]
    is_ramp = np.arange(len(source)) >= len(hazard)
    families = 2 * np.unique(design.owners, return_inverse=True)[1][source] + is_ramp
    variances = np.where(hazard[source] & ~is_ramp, _HAZARD_VARIANCE, _VARIANCE)

    clusters = _clusters(design.survey)
    width = len(source) + sum(int(codes.max()) + 1 for codes in clusters)
    most = max(_FEWEST_ROWS_SAMPLED, int(_MOST_WORK / width**2))
    rows = np.random.default_rng(seed).permutation(len(y))[:most]
    x = inputs(design.x[rows])
    centre = x.mean(axis=0)
    levels = [codes[rows, None] == np.arange(codes.max() + 1) for codes in clusters]
    kinds = np.repeat(np.arange(len(levels)), [each.shape[1] for each in levels])
    whole = np.hstack([x - centre, *levels, np.ones((len(rows), 1))])
    coefficients = shrunken_logistic(
        whole,
        y[rows],
        weights[rows],
        np.r_[families, -2 - kinds, -1],
        np.r_[variances, np.full(len(kinds), _LEVEL_VARIANCE), _BIAS_VARIANCE],
        np.r_[hazard[source], np.zeros(len(kinds) + 1, bool)],
    )
    luck = whole[:, len(source) : -1] @ coefficients[len(source) : -1]
    coefficients /= np.sqrt(1 + _FLATTENING * luck.var())
    slopes = coefficients[: len(source)]
    line = Dense(slopes[:, None], coefficients[-1:] - centre @ slopes)
    return Chain([inputs, line, Apply("logistic")])


def _ramps(design: Design) -> tuple[Step, Integers]:
    """Columns that climb from 0 to 1 between quantiles of each number, and each one's number."""
    fill, numbers = design.filler().fill, np.flatnonzero(~design.is_term)
    shares = np.linspace(0, 1, 1 + min(_PIECES, _MOST_PIECES // max(len(numbers), 1)))
    pieces: list[tuple[float, ...]] = []
    for column in numbers.tolist():
        known = design.x[~np.isnan(design.x[:, column]), column]
        knots = np.unique(np.quantile(known, shares)) if len(known) else known
        if len(knots) > 2:
            pieces += [(column, *ends) for ends in pairwise(knots)]
    columns, low, high = np.reshape(pieces, (-1, 3)).T
    bent = columns.astype(int)
    climb = Rescale(fill[bent], centre=low, scale=high - low, low=low, high=high)
    return Chain([Select(bent), climb]), bent


def _clusters(survey: Survey) -> list[Integers]:
    """Each row's group and block, numbered from the largest. The smallest get -1, and no level."""
    units = [survey.groups.codes] if survey.groups else []
    units += [] if survey.places is None else [Scheme().cells(survey)[0]]
    clusters = []
    for codes in units:
        if np.ptp(codes):
            rank = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]
            clusters.append(np.where(rank < _MOST_LEVELS, rank, -1))
    return clusters


def shrunken_logistic(
    x: Floats, y: Floats, weights: Floats, families: Integers, variances: Floats, rising: Mask
) -> Floats:
    """Ridge logistic regression in which each family of columns finds its own penalty.

    Between Newton steps, `variances` move towards what the coefficients of their family show
    (Wood and Fasiolo 2017). The `rising` coefficients are zero or more.
    """
    order = np.argsort(rising, kind="stable")
    x, prior = x[:, order], variances[order]
    family = np.unique(families[order], return_inverse=True)[1]
    variance, best = prior, np.zeros(len(order))

    def loss(coefficients: Floats) -> float:
        margin = x @ coefficients
        penalty = (coefficients**2 / variance).sum() / 2
        return float(weights @ (np.logaddexp(0, margin) - y * margin) + penalty)

    for step in range(_STEPS):
        chance = logistic(x @ best)
        scaled = x * np.sqrt(weights * chance * (1 - chance))[:, None]
        curvature = scaled.T @ scaled
        root = np.linalg.cholesky(curvature + np.diag(1 / variance)).T
        pull = curvature @ best + (weights * (y - chance)) @ x
        move = _solve(root, solve_triangular(root, pull, trans="T"), int((~rising).sum())) - best
        best = min((best + share * move for share in (1, 0.5, 0.2, 0.05, 0)), key=loss)
        if 0 < step < _STEPS - 2:
            doubt = (solve_triangular(root, np.eye(len(best))) ** 2).sum(axis=1)
            learned = np.bincount(family, 1 - doubt / variance)[family]
            spread = np.bincount(family, best**2)[family]
            variance = (spread + _PRIOR_COEFFICIENTS * prior) / (learned + _PRIOR_COEFFICIENTS)
    return best[np.argsort(order)]


def _solve(root: Floats, target: Floats, free: int) -> Floats:
    """Least squares for an upper triangle, with all but the first `free` values zero or more."""
    held = nnls(root[free:, free:], target[free:])[0] if free < len(target) else np.zeros(0)
    rest = solve_triangular(root[:free, :free], target[:free] - root[:free, free:] @ held)
    return np.r_[rest, held]
