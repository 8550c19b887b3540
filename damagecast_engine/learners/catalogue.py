"""Every learner, with the papers' settings and the values that a search tries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from . import library, parametric
from .auto import auto
from .fitted import Fitted, Settings
from .survey import Survey


@dataclass(frozen=True)
class Learner:
    """`presets` holds each paper's settings. Without a `space`, a learner has no settings."""

    label: str
    fit: Callable[[Survey, Settings, int], Fitted]
    tasks: tuple[str, ...] = ("states", "ratio")
    space: dict[str, list[object]] = field(default_factory=dict)
    presets: dict[str, Settings] = field(default_factory=dict)
    keeps_rows: bool = False


_FOREST_SPACE: dict[str, list[object]] = {
    "max_features": ["sqrt", 0.33, 0.66],
    "min_samples_leaf": [1, 3, 10, 30],
}
_BOOSTING_SPACE: dict[str, list[object]] = {
    "max_depth": [2, 4, 6],
    "learning_rate": [0.03, 0.1],
    "min_child_weight": [1, 10],
}
_TYPHOON = {
    "n_estimators": 100,
    "max_depth": 4,
    "learning_rate": 0.1,
    "gamma": 3,
    "subsample": 0.8,
    "colsample_bytree": 0.8,
    "colsample_bylevel": 0.8,
    "colsample_bynode": 0.8,
}

LEARNERS = {
    "auto": Learner("Automatic blend", auto, space={"leaf_factor": [0.3, 1, 3, 10]}),
    "random_forest": Learner(
        "Random forest",
        partial(library.estimator, "random_forest"),
        space=_FOREST_SPACE,
        presets={
            "hurricane": {"n_estimators": 100, "max_features": 2, "min_samples_split": 7},
            "earthquake": {
                "n_estimators": 1604,
                "criterion": "entropy",
                "min_samples_split": 10,
                "min_samples_leaf": 4,
                "max_depth": 100,
            },
            "flood": {"n_estimators": 1000, "max_features": 6},
        },
    ),
    "extra_trees": Learner(
        "Extra trees", partial(library.estimator, "extra_trees"), space=_FOREST_SPACE
    ),
    "decision_tree": Learner(
        "Decision tree",
        partial(library.estimator, "decision_tree"),
        space={"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 5, 20]},
        presets={
            "earthquake": {"max_features": 12, "max_depth": 130},
            "flood": {"max_depth": 4, "max_features": "sqrt"},
        },
    ),
    "gradient_boosting": Learner(
        "Gradient boosting", library.boosting, space=_BOOSTING_SPACE, presets={"typhoon": _TYPHOON}
    ),
    "two_stage": Learner(
        "Two-stage boosting", library.two_stage, ("ratio",), _BOOSTING_SPACE, {"typhoon": _TYPHOON}
    ),
    "knn": Learner(
        "k-nearest neighbours",
        partial(library.estimator, "knn"),
        space={"n_neighbors": [3, 5, 10, 20, 40], "weights": ["uniform", "distance"]},
        presets={"earthquake": {"n_neighbors": 20, "weights": "distance", "p": 1}},
        keeps_rows=True,
    ),
    "svm": Learner(
        "Support vector machine",
        library.support_vector_machine,
        space={"C": [0.1, 1, 10], "gamma": ["scale", 0.01, 0.3]},
        keeps_rows=True,
    ),
    "lda": Learner(
        "Linear discriminant",
        partial(library.estimator, "lda"),
        ("states",),
        {"shrinkage": [0.01, 0.1, 0.5]},
    ),
    "mlp": Learner(
        "Multi-layer perceptron",
        partial(library.estimator, "mlp"),
        space={"hidden_layer_sizes": [(30,), (100,), (100, 100, 100)], "alpha": [1e-4, 0.1, 1]},
        presets={"flood": {"hidden_layer_sizes": (100, 100, 100), "activation": "relu"}},
    ),
    "linear": Learner("Linear curve", partial(parametric.depth_curve, "linear")),
    "quadratic": Learner("Quadratic curve", partial(parametric.depth_curve, "quadratic")),
    "square_root": Learner("Square-root curve", partial(parametric.depth_curve, "square_root")),
    "fragility": Learner("Lognormal fragility curves", parametric.fragility, ("states",)),
    "naive": Learner("Naive baseline", library.naive),
}
