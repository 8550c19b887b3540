"""Training a model together with the evidence of how far it can be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from ..feedback import SILENT, Feedback, Stage
from ..learners.recipe import Recipe
from ..learners.splits import Scheme
from ..learners.survey import Survey
from ..models.bands import Bands
from ..models.model import Model
from ..models.outcomes import Ratio
from .held_out import HeldOut, cross_validate, event_error
from .leaks import find_leaks

# Above this, one random split is as exact as five folds of a smaller survey.
_ROWS_FOR_ONE_SPLIT = 10_000


@dataclass(frozen=True)
class Study:
    """`chosen` is the validation that was asked for, and `beside` the other kind.

    A random split never stands alone if places can be held out, and the reverse.
    """

    survey: Survey
    model: Model
    chosen: HeldOut
    beside: HeldOut | None
    leaks: dict[str, str]
    drop_one: dict[str, float]

    @property
    def honest(self) -> HeldOut:
        """The validation that says most about a new place."""
        return self.beside if self.beside and self.beside.split.unseen else self.chosen


def study(
    survey: Survey,
    recipe: Recipe,
    scheme: Scheme,
    level: float = 0.9,
    explain: bool = True,
    drop_one: bool = False,
    feedback: Feedback = SILENT,
) -> Study:
    """Validate a recipe, and fit it to the whole survey."""
    recipe.check(survey)
    leaks = find_leaks(survey, feedback)
    if recipe.imbalance != "none":
        feedback.warn("Rebalancing raises the chances of rare damage, so totals will be too high.")
    split = scheme.split(survey)
    feedback.info(f"Learning from {len(survey):,} rows, and holding out {split.description}.")
    random = "split" if len(survey) > _ROWS_FOR_ONE_SPLIT else "k_fold"
    other = Scheme(seed=scheme.seed, block_size=scheme.block_size)
    other_split = (
        replace(other, method=random).split(survey) if split.unseen else other.honest(survey)
    )
    model = recipe.fit(survey)
    chosen = cross_validate(survey, recipe, split, explain, Stage(feedback, 0.1, 0.6))
    beside = None
    if split.unseen or other_split.unseen:
        beside = cross_validate(survey, recipe, other_split, False, Stage(feedback, 0.6, 0.9))
    if isinstance(survey.outcome, Ratio):
        chosen, beside = chosen.with_intervals(level), beside and beside.with_intervals(level)
    lost = {}
    for name in survey.kinds if drop_one and len(survey.kinds) > 1 else ():
        others = survey.only([other for other in survey.kinds if other != name])
        needs = (
            recipe.learner in ("linear", "quadratic", "square_root", "fragility")
            and not others.hazards
        )
        if not (needs or (recipe.prior and name in [each.name for each in recipe.prior.inputs])):
            without = cross_validate(others, recipe, split).trial
            lost[name] = chosen.trial.scores()["skill"] - without.scores()["skill"]
    result = Study(survey, model, chosen, beside, leaks, lost)
    return replace(result, model=_with_evidence(result))


def _with_evidence(result: Study) -> Model:
    model, honest = result.model, result.honest
    outcome = model.outcome
    if isinstance(outcome, Ratio):
        outcome = replace(
            outcome, bands=Bands.fit(honest.trial.predicted[:, 0], honest.trial.observed)
        )
    validation = [
        {
            "held_out": each.split.description,
            "unseen": each.split.unseen,
            "scores": _finite(each.scores()),
            "baseline": _finite(each.trial.baseline().scores()),
        }
        for each in sorted(
            filter(None, (result.chosen, result.beside)), key=lambda e: e is not honest
        )
    ]
    card = model.card | {
        "validation": validation,
        "leaks": result.leaks,
        "permutation_importance": result.chosen.importance,
        "groups": int(np.count_nonzero(result.survey.groups.counts()))
        if result.survey.groups
        else 0,
    }
    return replace(
        model, outcome=outcome, event_error=event_error(honest, result.survey), card=card
    )


def _finite(scores: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in scores.items() if np.isfinite(value)}
