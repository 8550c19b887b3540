"""Logistic curves, whose log odds are a sum of one part for each feature.

Flexible curves bend along each number, and have a level for each event and block. Buildings that
stand together share their luck: a gust that the hazard map missed, or a strict surveyor. The levels
take that up, so that it is not put down to whatever those buildings have in common. They are left
out of predictions, which are for other places.
"""

from itertools import pairwise

import numpy as np

from ..arrays import Floats, Integers
from ..models.steps import Apply, Chain, Dense, Rescale, Select, Stack, Step
from .design import Design
from .shrinkage import Family, shrunken_logistic
from .splits import Scheme
from .survey import Survey

_PIECES = 8
_MOST_PIECES = 400
_MOST_LEVELS = 200
# Rows times columns squared. Beyond this, a sample of the rows must do.
_MOST_WORK = 3e9
_FEWEST_ROWS_SAMPLED = 5_000
_VARIANCE, _LEVEL_VARIANCE = 0.08, 0.3
# A survey of one town may show little of what more hazard does, so a rise is expected of it.
_HAZARD_SLOPE, _HAZARD_VARIANCE = 0.7, 0.15
# In logs. Over a narrower range, that rise or mere noise would be steeper than any fragility curve.
_LEAST_HAZARD_SPREAD = 0.1
# Averaging a logistic curve over normal levels flattens it by this much (Zeger et al. 1988).
_FLATTENING = 0.346


def additive_curves(design: Design, y: Floats, weights: Floats, seed: int, flexible: bool) -> Step:
    """The chance of `y`, or its mean, which never falls as a hazard rises."""
    inputs, families = _columns(design, flexible)
    clusters = _clusters(design.survey) if flexible else []
    sizes = [int(codes.max()) + 1 for codes in clusters]
    levels = [Family(f"level {n}", _LEVEL_VARIANCE) for n in np.repeat(range(len(sizes)), sizes)]
    most = max(_FEWEST_ROWS_SAMPLED, int(_MOST_WORK / len(families + levels) ** 2))
    rows = np.random.default_rng(seed).permutation(len(y))[:most]
    x = inputs(design.x[rows])
    centre = x.mean(axis=0)
    marks = [codes[rows, None] == np.arange(codes.max() + 1) for codes in clusters]
    x = np.hstack([x - centre, *marks, np.ones((len(rows), 1))])
    best = shrunken_logistic(x, y[rows], weights[rows], [*families, *levels, Family("bias", 100)])
    luck = x[:, len(families) : -1] @ best[len(families) : -1]
    best /= np.sqrt(1 + _FLATTENING * luck.var())
    slopes = best[: len(families)]
    return Chain([inputs, Dense(slopes[:, None], best[-1:] - centre @ slopes), Apply("logistic")])


def _columns(design: Design, flexible: bool) -> tuple[Step, list[Family]]:
    """The step that makes the curves' columns, and the family of each."""
    owners, hazards = design.owners, design.survey.hazards
    slope = _HAZARD_SLOPE / np.sqrt(max(len(hazards), 1))
    families = [Family(f"slope {name}", _HAZARD_VARIANCE, slope, rising=True) for name in hazards]
    families += [Family(f"slope {name}", _VARIANCE) for name in owners if name not in hazards]
    if not flexible:
        return _standardised(design), families
    ramps, bent = _ramps(design)
    families += [Family(f"bend {owners[n]}", _VARIANCE, rising=owners[n] in hazards) for n in bent]
    return Stack([_standardised(design), ramps]), families


def _standardised(design: Design) -> Step:
    """The hazards as logs, then the other columns, with numbers held to their usual range."""
    hazards, others = np.flatnonzero(design.is_hazard), np.flatnonzero(~design.is_hazard)
    typical = [np.median(x[x > 0]) if (x > 0).any() else 1 for x in design.x[:, hazards].T]
    # The offset keeps the log finite for dry buildings.
    positive = Rescale.of(len(hazards), low=0, centre=-0.1 * np.array(typical))
    parts: list[Step] = [Chain([Select(hazards), positive, Apply("log")]), Select(others)]
    raw = Chain([design.filler(), Stack(parts)])
    x = raw(design.x)
    is_term = design.is_term[np.r_[hazards, others]]
    free = is_term | (np.arange(x.shape[1]) < len(hazards))
    low, high = np.quantile(x, [0.01, 0.99], axis=0)
    low, high = np.where(free, -np.inf, low), np.where(free, np.inf, high)
    x = x.clip(low, high)
    scale = np.where(is_term | (np.ptp(x, axis=0) == 0), 1, x.std(axis=0))
    scale[: len(hazards)] = x[:, : len(hazards)].std(axis=0).clip(_LEAST_HAZARD_SPREAD)
    return Chain(
        [raw, Rescale.of(len(scale), centre=x.mean(axis=0), scale=scale, low=low, high=high)]
    )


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
