"""The members of the default blend. None predicts less damage for more hazard."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from ..arrays import Floats
from ..models.outcomes import Ratio
from ..models.steps import Blend, Chain, Select, Step
from . import boosters
from .additive import additive_curves
from .design import Design
from .estimators import convert_estimator

# More rows than this add little to a randomised tree, and much to its cost.
_ROWS_A_TREE = 20_000
_FEWEST_ROWS_FOR_DEEP = 5_000


@dataclass(frozen=True)
class Task:
    """One column of the targets to fit. A `trial` only has to show what the member is worth."""

    design: Design
    column: int
    seed: int
    leaf_factor: float = 1.0
    trial: bool = False

    @property
    def data(self) -> tuple[Floats, Floats, Floats]:
        """The matrix, the target and the weights."""
        survey = self.design.survey
        return self.design.x, survey.targets[:, self.column], survey.weights

    @property
    def leaf_rows(self) -> float:
        """The fewest rows in a leaf. In large surveys, neighbours repeat each other's luck."""
        return self.leaf_factor * max(3, len(self.design.x) / 900)

    @property
    def trees(self) -> int:
        """How many trees a randomised forest has."""
        return 30 if self.trial else 80

    def boost(
        self, rounds: int, start: Step | None = None, **parameters: Any
    ) -> tuple[Step, Floats]:
        """XGBoost, held to rise with hazard: from the mean, or on what a `start` leaves unexplained."""
        x, y, weights = self.data
        mean = float(np.clip(np.average(y, weights=weights), 1e-4, 1 - 1e-4))
        rising = tuple(self.design.is_hazard.astype(int).tolist())
        fixed = {
            "monotone_constraints": rising,
            "seed": self.seed,
            "base_score": 0 if start else mean,
        }
        booster = boosters.train(
            x, y - start(x)[:, 0] if start else y, weights, rounds, fixed | parameters
        )
        step = boosters.convert_booster(booster)
        return Blend([start, step], [1, 1]) if start else step, boosters.gains(booster)

    @property
    def noise(self) -> float:
        """A ratio varies less than a yes or no of the same mean, so each row says more."""
        y = self.data[1]
        return max((y.var() + 1e-9) / (y.mean() * (1 - y.mean()) + 1e-9), 1e-3)


def shallow_boosting(task: Task) -> tuple[Step, Floats]:
    """Small steps with trees of depth 3."""
    faster = 2 if task.trial else 1
    return task.boost(
        200 // faster,
        objective="reg:logistic",
        eta=0.04 * faster,
        max_depth=3,
        subsample=0.7,
        colsample_bynode=0.5,
        min_child_weight=0.5 * task.leaf_rows * task.noise,
        reg_lambda=task.noise,
    )


def deep_boosting(task: Task) -> tuple[Step, Floats]:
    """For large surveys with fine structure."""
    faster = 2 if task.trial else 1
    rows, columns = task.design.x.shape
    return task.boost(
        600 // faster,
        objective="reg:logistic",
        eta=(0.03 if rows > 50_000 else 0.012) * faster,
        max_depth=int(np.clip(np.log2(rows) - 5, 5, 12)),
        max_bin=64,
        subsample=0.8,
        colsample_bynode=columns**-0.5,
        min_child_weight=task.leaf_factor * task.noise,
        reg_lambda=30 * task.noise,
    )


def forest(task: Task) -> tuple[Step, Floats]:
    """A random forest, as XGBoost's parallel trees, on top of a curve of the hazards alone.

    An early split on hazard would clamp every leaf below it, to keep the tree monotone.
    """
    survey, start = task.design.survey, None
    if survey.hazards:
        curve, _ = logistic_curves(replace(task, design=Design.of(survey.only(survey.hazards))))
        start = Chain([Select(np.flatnonzero(task.design.is_hazard)), curve])
    return task.boost(
        1,
        start,
        num_parallel_tree=task.trees,
        eta=1,
        max_depth=12,
        subsample=0.63,
        colsample_bynode=0.3,
        min_child_weight=task.leaf_rows,
        reg_lambda=0,
    )


def extra_trees(task: Task) -> tuple[Step, Floats]:
    """Trees with random thresholds, whose mean is smooth where a forest's is stepped."""
    (x, y, weights), filler = task.data, task.design.filler()
    rows = np.random.default_rng([task.seed, task.column]).permutation(len(x))[:_ROWS_A_TREE]
    trees = ExtraTreesRegressor(
        task.trees,
        max_depth=14,
        max_features=0.5,
        min_samples_leaf=max(1, round(task.leaf_factor * max(2, len(rows) / 2500))),
        monotonic_cst=task.design.is_hazard.astype(int),
        random_state=task.seed,
    ).fit(filler(x[rows]), y[rows], weights[rows])
    return Chain([filler, convert_estimator(trees)]), np.zeros(x.shape[1])


def logistic_curves(task: Task, flexible: bool = False) -> tuple[Step, Floats]:
    """Straight in log hazard, so they go on rising beyond the survey's strongest."""
    x, y, weights = task.data
    step = additive_curves(task.design, y, weights / task.noise, task.seed, flexible)
    return step, np.zeros(x.shape[1])


def bent_curves(task: Task) -> tuple[Step, Floats]:
    """Logistic curves that bend, and that allow for the luck of each event and place."""
    return logistic_curves(task, flexible=True)


Member = Callable[[Task], tuple[Step, Floats]]


def members_for(design: Design) -> dict[Member, float]:
    """The members that suit a survey, with the weights that they have before any evidence."""
    members: dict[Member, float] = {
        shallow_boosting: 1,
        forest: 1,
        bent_curves: 1,
        logistic_curves: 0.5,
        extra_trees: float(isinstance(design.survey.outcome, Ratio)),
    }
    if len(design.x) >= _FEWEST_ROWS_FOR_DEEP:
        members[deep_boosting] = 0
    return members
