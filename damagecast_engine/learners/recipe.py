"""From a survey to a model: selection, tuning, rebalancing and the fit itself.

All of it happens in `Recipe.fit`, so a fold repeats all of it without its test rows.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from sklearn.model_selection import ParameterGrid

from ..arrays import Floats
from ..errors import InputError, listing
from ..models.inputs import CATEGORY, HAZARD, Input
from ..models.model import Fade, Model
from ..models.outcomes import Ratio, States
from ..tasks import spread
from ..units import unit_in_name
from . import library
from .catalogue import LEARNERS
from .fitted import Fitted, Settings
from .prior import boundaries, with_prior
from .selection import select
from .splits import inner_folds
from .survey import Survey


def squared_error(predicted: Floats, survey: Survey) -> float:
    """The ranked probability score for states, and the mean squared error for a ratio."""
    return float(
        np.average(((predicted - survey.targets) ** 2).mean(axis=1), weights=survey.weights)
    )


@dataclass(frozen=True)
class Recipe:
    """With `tuning`, settings given as lists are searched; without any, the learner's own space."""

    learner: str = "auto"
    settings: Settings = field(default_factory=dict)
    preset: str = "none"
    tuning: str = "none"
    trials: int = 20
    imbalance: str = "none"
    selection: str = "none"
    correlation: float = 0.99
    seed: int = 0
    prior: Model | None = None

    def check(self, survey: Survey) -> None:
        """Refuse choices that do not go together."""
        learner = LEARNERS[self.learner]
        task = "states" if isinstance(survey.outcome, States) else "ratio"
        if task not in learner.tasks:
            raise InputError(
                f"{self.learner} learns only the TASK '{learner.tasks[0]}', not '{task}'."
            )
        if self.preset != "none" and self.preset not in learner.presets:
            fitting = [name for name, each in LEARNERS.items() if self.preset in each.presets]
            raise InputError(f"The {self.preset} paper has settings only for {listing(fitting)}.")
        if not learner.space and (self.settings or self.tuning != "none"):
            raise InputError(f"{self.learner} has no hyperparameters to set or tune.")
        if self.prior:
            boundaries(self.prior.outcome, survey.outcome)
            for each in self.prior.inputs:
                if not each.optional and survey.kinds.get(each.name) != each.kind:
                    where = {HAZARD: "HAZARD_FIELDS", CATEGORY: "CATEGORIES"}.get(
                        each.kind, "FEATURES"
                    )
                    raise InputError(f"The PRIOR needs a field named '{each.name}' in {where}.")
        if self.tuning == "out_of_bag" and self.learner not in ("random_forest", "extra_trees"):
            raise InputError("Out-of-bag search needs random_forest or extra_trees.")

    def fit(self, survey: Survey) -> Model:
        """A model of the survey."""
        whole = survey
        if self.selection != "none":
            plain = replace(
                self, selection="none", tuning="none", settings=self._fixed(), prior=None
            )
            chosen = select(self.selection, survey, plain.inner_loss, self.correlation, self.seed)
            survey = survey.only(chosen.names)
        learner = LEARNERS[self.learner]
        settings = learner.presets.get(self.preset, {}) | self.settings
        if self.tuning != "none":
            settings = self._tuned(survey, settings)
        fitted = self._learn(survey, settings)
        used = {block.input for block in fitted.blocks}
        inputs = [
            Input.describe(name, kind, survey.columns[name], unit_in_name(name) or "")
            for name, kind in survey.kinds.items()
            if name in used
        ]
        damaged = {
            n: np.asarray(survey.columns[n])[survey.y > 0] for n in survey.hazards if n in used
        }
        outcome = survey.outcome
        if isinstance(outcome, States):
            outcome = replace(outcome, cutoffs=fitted.cutoffs)
        card = {
            "learner": self.learner,
            "method": learner.label,
            "settings": settings,
            "rows": len(survey),
            "average": survey.average.tolist(),
            "keeps_rows": learner.keeps_rows,
            "impurity_importance": fitted.importance,
        }
        fade = Fade.fit(damaged) if damaged and self.learner != "naive" else None
        model = Model(inputs, fitted.blocks, fitted.predictor, outcome, fade, card=card)
        return with_prior(model, self.prior, whole) if self.prior else model

    def inner_loss(self, survey: Survey) -> float:
        """The squared error on held-out parts of the training rows."""
        total = 0.0
        for train, test in inner_folds(survey, self.seed):
            unseen = survey.take(test)
            predicted = self.fit(survey.take(train)).predict(unseen.columns)
            total += squared_error(predicted, unseen) * unseen.weights.sum()
        return total / survey.weights.sum()

    def _learn(self, survey: Survey, settings: Settings) -> Fitted:
        # A fold of a small survey may hold one state only.
        fit = LEARNERS[self.learner].fit if np.ptp(survey.y) else library.naive
        return fit(_rebalanced(survey, self.imbalance, self.seed), settings, self.seed)

    def _fixed(self) -> Settings:
        searched = self.tuning != "none"
        return {k: v for k, v in self.settings.items() if not (searched and isinstance(v, list))}

    def _tuned(self, survey: Survey, settings: Settings) -> Settings:
        space = {name: values for name, values in settings.items() if isinstance(values, list)}
        own = {k: v for k, v in LEARNERS[self.learner].space.items() if k not in settings}
        grid = ParameterGrid(space or own)
        order = np.random.default_rng(self.seed).permutation(len(grid))
        tried = order[: self.trials] if self.tuning == "random" else range(len(grid))
        candidates = [settings | grid[int(index)] for index in tried]
        return candidates[int(np.argmin(spread(partial(self._loss_with, survey), candidates)))]

    def _loss_with(self, survey: Survey, settings: Settings) -> float:
        if self.tuning == "out_of_bag":
            bagged = settings | {"bootstrap": True, "oob_score": True}
            return self._learn(survey, bagged).out_of_bag_loss or 0.0
        return replace(
            self, settings=settings, tuning="none", selection="none", prior=None
        ).inner_loss(survey)


def _rebalanced(survey: Survey, method: str, seed: int) -> Survey:
    """Equal weight for each state, or for ratios below and above the threshold."""
    if method == "none":
        return survey
    outcome = survey.outcome
    classes = survey.y >= outcome.threshold if isinstance(outcome, Ratio) else survey.y
    _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    if method == "class_weights":
        weights = survey.weights / np.bincount(classes, survey.weights)[classes]
        return replace(survey, weights=weights / weights.mean())
    size = counts.max() if method == "oversample" else counts.min()
    shuffled = np.random.default_rng(seed).permutation(len(survey))
    rows = [np.resize(shuffled[classes[shuffled] == each], size) for each in range(len(counts))]
    return survey.take(np.concatenate(rows))
