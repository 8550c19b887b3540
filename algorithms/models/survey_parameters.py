"""The parameters of every algorithm that learns from a survey."""

from __future__ import annotations

from typing import Any

from .. import parameters as p

LEARNERS = (
    "auto", "random_forest", "extra_trees", "decision_tree", "gradient_boosting", "two_stage", "knn",
    "svm", "lda", "mlp", "linear", "quadratic", "square_root", "fragility", "naive",
)  # fmt: skip
PRESETS = ("none", "hurricane", "earthquake", "flood", "typhoon")
SELECTIONS = ("boruta", "forward", "backward", "best_subset", "correlation")
VALIDATIONS = (
    "auto", "spatial_blocks", "leave_one_group_out", "walk_forward", "split", "k_fold", "leave_one_out",
)  # fmt: skip
STATES_LABEL = "States from low to high, such as none=0,light=1+2,heavy=3+4"


def survey_parameters() -> list[Any]:
    """What to learn, from what, and how to hold rows out."""
    return [
        p.layer(label="Survey"),
        p.field("TARGET", "Observed damage"),
        p.fields("HAZARD_FIELDS", "Hazard intensities (more means more damage)", optional=True),
        p.fields("FEATURES", "Other features", optional=True),
        p.text("STATES", STATES_LABEL),
        p.field("GROUP", "Event or place, to hold out whole", optional=True),
        *p.advanced(
            *target_parameters(),
            p.fields("CATEGORIES", "Features whose numbers are codes", optional=True),
            p.field("TIME", "Date or year, to walk forward", optional=True),
            p.choice("VALIDATION", "What to hold out", VALIDATIONS),
            p.number("FOLDS", "Folds", 5, least=2, most=100, whole=True),
            p.number("REPEATS", "Repeats of a random split", 1, least=1, most=1000, whole=True),
            p.number(
                "TEST_SHARE", "Share of the rows in a random split", 0.2, least=0.05, most=0.5
            ),
            p.number("BLOCK_SIZE", "Size of a spatial block (m)", least=1),
            p.seed(),
        ),
    ]


def target_parameters() -> list[Any]:
    """How to read and weigh observed damage."""
    return [
        p.choice("TASK", "Kind of damage", ("auto", "states", "ratio")),
        p.ratio_scale(),
        p.threshold(),
        p.field("WEIGHT", "Buildings that each row stands for", optional=True),
    ]


def score_outputs() -> list[Any]:
    """The main scores, for the model designer. Scripts get all of them."""
    return [
        p.figure("SKILL", "Skill"),
        p.figure("ACCURACY", "Accuracy"),
        p.figure("MACRO_F1", "Macro F1"),
        p.figure("RMSE", "RMSE"),
    ]
