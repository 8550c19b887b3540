"""Learners that are a formula: depth curves and fragility curves."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

from ..arrays import Floats, Mask
from ..errors import InputError
from ..models.curves import LOGNORMAL, Curve, Curves
from ..models.encoding import Block, Lookup
from ..models.inputs import Labels
from ..models.steps import Apply, Chain, Dense, Stack
from .design import codes_block
from .fitted import Fitted, Settings
from .survey import Survey

_TERMS = {
    "linear": ["identity"],
    "quadratic": ["identity", "square"],
    "square_root": ["square_root"],
}
# A class with fewer rows than this takes the curves of all rows together.
_FEWEST_ROWS_A_CLASS = 20


def _hazard(survey: Survey, learner: str) -> tuple[str, Floats]:
    if not survey.hazards:
        raise InputError(f"{learner} needs its hazard in HAZARD_FIELDS.")
    return survey.hazards[0], np.asarray(survey.columns[survey.hazards[0]])


def depth_curve(form: str, survey: Survey, settings: Settings, seed: int) -> Fitted:
    """Least squares on the first hazard alone (Paulik et al. 2024)."""
    name, depth = _hazard(survey, form)
    terms = Stack([Apply(function) for function in _TERMS[form]])
    root = np.sqrt(survey.weights)[:, None]
    x = np.column_stack([terms(depth[:, None]), np.ones(len(depth))])
    solution = np.linalg.lstsq(x * root, survey.targets * root)[0]
    return Fitted([Block(name)], Chain([terms, Dense(solution[:-1], solution[-1])]))


def fragility(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """Lognormal curves on the first hazard, for each value of the first category."""
    name, hazard = _hazard(survey, "fragility")

    def curve(label: str, rows: Mask) -> Curve:
        rows = rows & (hazard > 0)
        medians, beta = ordered_probit(
            hazard[rows], survey.y[rows], survey.weights[rows], survey.outcome.width
        )
        return Curve(label, name, distributions=[(LOGNORMAL, m, beta) for m in medians])

    curves = [curve("all", np.ones(len(survey), bool))]
    classes = Lookup(name, [], np.zeros((2, 1)))
    for feature, column in survey.columns.items():
        if isinstance(column, Labels):
            block = codes_block(feature, column)
            codes, table = block.reader(column)(slice(None))[:, 0], np.zeros_like(block.table)
            for code, key in enumerate(block.keys):
                rows = codes == code
                if rows.sum() >= _FEWEST_ROWS_A_CLASS:
                    table[code] = len(curves)
                    curves.append(curve(key, rows))
            classes = Lookup(feature, block.keys, table)
            break
    return Fitted([classes, Block(name)], Curves.of(curves, [[1, -1, -1]] * len(curves)))


def ordered_probit(
    hazard: Floats, ranks: Floats, weights: Floats, width: int
) -> tuple[Floats, float]:
    """The likeliest medians, and the one dispersion that keeps the curves from crossing."""
    if not len(hazard):
        raise InputError("Fragility curves need rows with a hazard above zero.")
    centre, rank = np.log(hazard).mean(), ranks.astype(int)
    x = np.log(hazard) - centre

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slope, cuts = parameters[0], np.r_[-np.inf, np.cumsum(parameters[1:]), np.inf]
        upper, lower = slope * x - cuts[rank], slope * x - cuts[rank + 1]
        chance = np.where(lower > 0, ndtr(-lower) - ndtr(-upper), ndtr(upper) - ndtr(lower)) + 1e-12
        pull_up, pull_down = (
            weights * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / chance for z in (upper, lower)
        )
        by_cut = np.bincount(rank, pull_up, width + 2) - np.bincount(rank + 1, pull_down, width + 2)
        gradient = np.r_[(pull_down - pull_up) @ x, np.cumsum(by_cut[-2:0:-1])[::-1]]
        return -(weights @ np.log(chance)) / len(x), gradient / len(x)

    bounds = [(0.2, 50), (-15, 15), *[(1e-6, 15)] * (width - 1)]
    start = np.r_[1, 0, np.full(width - 1, 0.5)]
    best = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-13, "gtol": 1e-8}).x
    return np.exp(centre + np.cumsum(best[1:]) / best[0]), float(1 / best[0])
