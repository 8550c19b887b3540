"""The default learner: a blend of members that all rise with hazard.

The blend's weights and the labels' cut-offs start from values that suit small surveys. They move
towards what does best on held-out parts of the training rows, the further the more rows there are.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from ..arrays import Floats, Integers
from ..errors import InputError
from ..models.outcomes import States
from ..models.steps import Blend, Stack, Step
from ..threads import thread_map
from .agreement import confusion, macro_f1
from .codes import with_code_means
from .design import Design
from .fitted import Fitted, Settings
from .members import Member, Task, members_for
from .splits import Scheme, inner_folds
from .survey import Survey

# With this much independent evidence, the trial counts as much as the starting values.
_HALF_TRUST = 1000
# A held-out event or place is worth this many independent rows, or a hundredth of its own.
_ROWS_A_GROUP = 20
_ENOUGH_TRIAL_ROWS = 30_000
_LEAST_WEIGHT = 0.04
_USUAL_TILT = 0.6
_PRICE_OF_TILT = 0.05


def auto(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """Fit each member to each boundary between states, or to the ratio, and blend them."""
    leaf_factor = settings.get("leaf_factor", 1)
    if (
        set(settings) - {"leaf_factor"}
        or not isinstance(leaf_factor, (int, float))
        or leaf_factor <= 0
    ):
        raise InputError("auto has one setting, leaf_factor, which must be a number above 0.")
    design = with_code_means(Design.of(survey), seed)
    start = members_for(design)
    members, weights = list(start), np.array(list(start.values())) / sum(start.values())
    tilt, trust = _USUAL_TILT, _trust(survey)
    if trust > 0.1:
        rows, predictions = _trial(design, members, leaf_factor, seed)
        unseen = survey.take(rows)
        weights = trust * _best_weights(predictions, unseen) + (1 - trust) * weights
        if isinstance(survey.outcome, States):
            blended = np.minimum.accumulate(np.tensordot(weights, predictions, 1), axis=1)
            tilt += trust * (_best_tilt(blended, unseen, survey.outcome) - tilt)
    kept = weights >= _LEAST_WEIGHT
    members = [member for member, keep in zip(members, kept, strict=True) if keep]
    steps, gains = _fit(design, members, leaf_factor, seed, trial=False)
    blend = Blend(steps, (weights[kept] / weights[kept].sum()).tolist())
    cutoffs = tilted_cutoffs(survey.average, tilt) if isinstance(survey.outcome, States) else []
    return Fitted(design.blocks, blend, design.by_feature(gains) if gains.any() else {}, cutoffs)


def tilted_cutoffs(shares: Floats, tilt: float) -> list[float]:
    """Cut-offs between one half (tilt 0) and the share that reached each state (tilt 1).

    One half gives the most right labels, but hardly ever names a rare state.
    """
    shares = shares.clip(1e-3, 1 - 1e-3)
    return list((shares**tilt / (shares**tilt + (1 - shares) ** tilt)).tolist())


def _trust(survey: Survey) -> float:
    """How much a trial can say. One event says nothing about the next, and neighbours agree."""
    evidence = len(survey)
    if survey.groups or survey.places is not None:
        units = survey.groups.counts() if survey.groups else np.bincount(Scheme().cells(survey)[0])
        evidence = int(np.minimum(units, np.maximum(_ROWS_A_GROUP, units / 100)).sum())
    return evidence / (evidence + _HALF_TRUST)


def _fit(
    design: Design, members: Sequence[Member], leaf_factor: float, seed: int, trial: bool
) -> tuple[list[Step], Floats]:
    width = design.survey.outcome.width
    tasks = [
        (member, Task(design, c, seed, leaf_factor, trial))
        for member in members
        for c in range(width)
    ]
    steps, gains = zip(*thread_map(lambda each: each[0](each[1]), tasks), strict=True)
    stacks: list[Step] = [Stack(list(steps[at : at + width])) for at in range(0, len(steps), width)]
    return stacks, np.sum([gain / max(gain.sum(), 1e-300) for gain in gains], axis=0)


def _trial(
    design: Design, members: Sequence[Member], leaf_factor: float, seed: int
) -> tuple[Integers, Floats]:
    """Some rows, and each member's predictions for them from the other rows."""
    rows: list[Integers] = []
    predictions = []
    for train, test in inner_folds(design.survey, seed):
        if sum(map(len, rows)) < _ENOUGH_TRIAL_ROWS:
            steps, _ = _fit(design.take(train), members, leaf_factor, seed, trial=True)
            rows.append(test)
            predictions.append([step(design.x[test]).clip(0, 1) for step in steps])
    return np.concatenate(rows), np.concatenate(predictions, axis=1)


def _best_weights(predictions: Floats, unseen: Survey) -> Floats:
    """The weights, none negative and one in all, that give the least squared error."""
    errors = ((predictions - unseen.targets) * np.sqrt(unseen.weights)[:, None]).reshape(
        len(predictions), -1
    )
    errors /= max(np.linalg.norm(errors), 1e-300)
    # Any pull towards a sum of one gives the right proportions.
    weights = nnls(
        np.vstack([errors.T, np.ones(len(errors))]), np.r_[np.zeros(errors.shape[1]), 1]
    )[0]
    return weights / weights.sum()


def _best_tilt(reached: Floats, unseen: Survey, states: States) -> float:
    """The tilt with the best macro F1. Tilting costs accuracy, so it must pay its way."""

    def merit(tilt: float) -> float:
        ranks = States(states.names, cutoffs=tilted_cutoffs(unseen.average, tilt)).ranks(reached)
        matrix = confusion(unseen.y, ranks, unseen.weights, len(states.names))
        return macro_f1(matrix) - _PRICE_OF_TILT * tilt

    return float(max(np.linspace(0, 1, 11), key=merit))
