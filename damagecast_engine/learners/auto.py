"""The default learner: the mean of boosting, a forest and logistic curves, all rising with hazard."""

import numpy as np

from ..arrays import Floats
from ..models.outcomes import States
from ..models.steps import Apply, Blend, Chain, Dense, Stack, Step
from ..threads import thread_map
from . import boosters
from .design import Design
from .fitted import Fitted, Settings
from .parametric import curve_inputs, rising_logistic
from .survey import Survey


def auto(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """Fit the three members for each boundary between states, or for the ratio."""
    design = Design.of(survey)
    rows, targets = len(survey), survey.targets
    common = {"monotone_constraints": tuple(design.is_hazard.astype(int).tolist()), "seed": seed}
    leaf = max(3, rows / 900)

    def member(task: tuple[str, int]) -> tuple[Step, Floats]:
        kind, column = task
        y = targets[:, column]
        if kind == "boosting":
            parameters = {
                "objective": "reg:logistic",
                "max_depth": 3,
                "eta": 0.04,
                "subsample": 0.7,
                "colsample_bynode": 0.5,
                "min_child_weight": leaf * 0.5,
                "base_score": float(np.clip(y.mean(), 1e-4, 1 - 1e-4)),
            }
        else:
            parameters = {
                "num_parallel_tree": 80,
                "max_depth": 12,
                "eta": 1,
                "subsample": 0.63,
                "colsample_bynode": 0.3,
                "min_child_weight": leaf,
                "lambda": 0,
            }
        booster = boosters.train(
            design.x, y, survey.weights, 200 if kind == "boosting" else 1, common | parameters
        )
        return boosters.convert_booster(booster), boosters.gains(booster)

    width = targets.shape[1]
    members = thread_map(
        member, [(kind, c) for kind in ("boosting", "forest") for c in range(width)]
    )
    inputs = curve_inputs(design)
    x = inputs(design.x)
    lines = [rising_logistic(x, y, survey.weights, len(survey.hazards), 5.0) for y in targets.T]
    dense = Dense(np.column_stack([w for w, _ in lines]), np.array([b for _, b in lines]))
    steps = [step for step, _ in members]
    parts: list[Step] = [
        Stack(steps[:width]),
        Stack(steps[width:]),
        Chain([inputs, dense, Apply("logistic")]),
    ]
    share = survey.average**0.6
    cutoffs = (share / (share + (1 - survey.average) ** 0.6)).clip(0.02, 0.98).tolist()
    importance = design.by_feature(np.sum([gain for _, gain in members[width:]], axis=0))
    return Fitted(
        design.blocks,
        Blend(parts, [1 / 3] * 3),
        importance,
        cutoffs if isinstance(survey.outcome, States) else [],
    )
