"""Choosing features. Hazards always stay, because the model's physics rests on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import binom

from ..arrays import Floats
from ..limits import require_at_most
from ..models.inputs import CATEGORY
from ..models.outcomes import States
from ..tasks import spread
from .design import Design
from .library import fit_one
from .survey import Survey

Loss = Callable[[Survey], float]

_MOST_FOR_BEST_SUBSET = 10
_BORUTA_ROUNDS = 30
_BORUTA_ROWS = 10_000


@dataclass(frozen=True)
class Selection:
    """The chosen features, and a reason for each one's fate."""

    names: list[str]
    reasons: dict[str, str]


def select(method: str, survey: Survey, loss: Loss, correlation: float, seed: int) -> Selection:
    """Choose by one of the papers' methods. `loss` scores a survey on held-out rows."""
    if method == "correlation":
        found = _uncorrelated(survey, correlation)
    elif method == "boruta":
        found = _boruta(survey.sample(_BORUTA_ROWS, seed), seed)
    elif method == "best_subset":
        found = _best_subset(survey, loss)
    else:
        found = _stagewise(survey, loss, forward=method == "forward")
    names = [name for name in survey.kinds if name in found.names or name in survey.hazards]
    return Selection(names, found.reasons | dict.fromkeys(survey.hazards, "a hazard always stays"))


def _loss_of(survey: Survey, loss: Loss, names: list[str]) -> float:
    return loss(survey.only(names)) if names else np.inf


def _stagewise(survey: Survey, loss: Loss, forward: bool) -> Selection:
    free = [name for name in survey.kinds if name not in survey.hazards]
    chosen = survey.hazards if forward else list(survey.kinds)
    best = _loss_of(survey, loss, chosen)
    reasons = dict.fromkeys(free, "did not lower the error" if forward else "needed")
    while free:
        trials = [[*chosen, n] if forward else [o for o in chosen if o != n] for n in free]
        losses = spread(partial(_loss_of, survey, loss), trials)
        pick = int(np.argmin(losses))
        if losses[pick] > best or (forward and losses[pick] == best):
            break
        best, chosen = losses[pick], trials[pick]
        reasons[free.pop(pick)] = f"{'added' if forward else 'removed'}, for an error of {best:.4g}"
    return Selection(chosen, reasons)


def _best_subset(survey: Survey, loss: Loss) -> Selection:
    free = [name for name in survey.kinds if name not in survey.hazards]
    require_at_most(_MOST_FOR_BEST_SUBSET, len(free), "features for best_subset", "Use forward.")
    sizes = range(len(free) + 1)
    subsets = [[*survey.hazards, *some] for size in sizes for some in combinations(free, size)]
    best = subsets[int(np.argmin(spread(partial(_loss_of, survey, loss), subsets)))]
    where = f"the best of {len(subsets)} subsets"
    return Selection(best, {n: f"{'in' if n in best else 'not in'} {where}" for n in free})


def _uncorrelated(survey: Survey, most: float) -> Selection:
    numbers = [n for n, kind in survey.kinds.items() if kind != CATEGORY]
    correlations = pd.DataFrame({name: survey.columns[name] for name in numbers}).corr().abs()
    kept, reasons = survey.hazards, dict.fromkeys(survey.kinds, "has no close twin")
    for name in (name for name in numbers if name not in survey.hazards):
        twins = [other for other in kept if correlations.loc[name, other] > most]
        if twins:
            reasons[name] = f"correlates with {twins[0]} at {correlations.loc[name, twins[0]]:.3f}"
        else:
            kept.append(name)
    return Selection([n for n in survey.kinds if n in kept or n not in numbers], reasons)


def _boruta_round(survey: Survey, x: Floats, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    shadows = random.permuted(np.tile(x, -(-5 // x.shape[1])), axis=0)
    # A fresh half each round, or a feature that is lucky in this sample would win every time.
    rows = random.permutation(len(x))[: max(len(x) // 2, 5)]
    settings = {"n_estimators": 60, "max_depth": 6, "max_features": "sqrt"}
    data = np.hstack([x, shadows])[rows], survey.y[rows], survey.weights[rows]
    forest = fit_one("random_forest", isinstance(survey.outcome, States), settings, seed, *data)
    real, shadow = np.split(forest.feature_importances_, [x.shape[1]])
    return real > shadow.max()


def _boruta(survey: Survey, seed: int) -> Selection:
    """Kursa and Rudnicki (2010): keep what beats the best shuffled copy more often than chance."""
    x = Design.of(survey, as_codes=True).x
    rounds = spread(partial(_boruta_round, survey, x), range(seed, seed + _BORUTA_ROUNDS))
    wins = dict(zip(survey.kinds, np.sum(rounds, axis=0).tolist(), strict=True))
    needed = binom.isf(0.05 / len(wins), _BORUTA_ROUNDS, 0.5)
    names = [name for name, count in wins.items() if count > needed]
    reasons = {
        n: f"beat every shuffled copy in {c} of {_BORUTA_ROUNDS} rounds" for n, c in wins.items()
    }
    return Selection(names or survey.hazards or [max(wins, key=wins.__getitem__)], reasons)
