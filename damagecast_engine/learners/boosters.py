"""Fitting XGBoost, and converting its models to steps."""

import json
from typing import Any

import numpy as np
import xgboost

from ..arrays import Floats
from ..errors import InputError
from ..models.steps import Apply, Chain, Step
from ..models.trees import Tree, Trees

_LINKS = {
    "binary:logistic": "logistic",
    "reg:logistic": "logistic",
    "multi:softprob": "softmax",
    "multi:softmax": "softmax",
    "reg:squarederror": "identity",
    "reg:absoluteerror": "identity",
    "reg:pseudohubererror": "identity",
    "reg:squaredlogerror": "identity",
    "reg:quantileerror": "identity",
    "reg:tweedie": "exp",
    "reg:gamma": "exp",
    "count:poisson": "exp",
}


def train(
    x: Floats, y: Floats, weights: Floats, rounds: int, parameters: dict[str, Any]
) -> xgboost.Booster:
    """Boost on one thread, so that the result does not depend on the machine."""
    data = xgboost.DMatrix(x, y, weight=weights, nthread=1)
    return xgboost.train({"nthread": 1, **parameters}, data, rounds)


def gains(booster: xgboost.Booster) -> Floats:
    """The total gain of the splits on each column."""
    scores = booster.get_score(importance_type="total_gain")
    return np.array([scores.get(f"f{column}", 0.0) for column in range(booster.num_features())])


def convert_booster(booster: xgboost.Booster) -> Step:
    """Steps that predict what the booster predicts."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    objective, kind = learner["objective"]["name"], learner["gradient_booster"]["name"]
    if objective not in _LINKS or kind != "gbtree":
        raise InputError(f"XGBoost models of the kind '{kind}, {objective}' cannot be converted.")
    model = learner["gradient_booster"]["model"]
    if any(any(tree["split_type"]) for tree in model["trees"]):
        raise InputError(
            "XGBoost models with categorical splits cannot be converted. Train on one-hot columns."
        )
    width = max(model["tree_info"]) + 1
    trees = Trees.of([_tree(tree) for tree in model["trees"]], np.zeros(width), model["tree_info"])
    # How the starting value is stored differs between releases, so it is measured.
    probe = np.zeros((1, booster.num_features()))
    margin = booster.inplace_predict(probe, predict_type="margin", validate_features=False)
    trees.width(probe.shape[1])
    trees.base[:] = np.ravel(margin) - trees(probe)[0]
    return Chain([trees, Apply(_LINKS[objective])])


def _tree(tree: dict[str, Any]) -> Tree:
    conditions = np.array(tree["split_conditions"], np.float32)
    return Tree(
        np.array(tree["left_children"]),
        np.array(tree["right_children"]),
        np.array(tree["split_indices"]),
        # XGBoost goes left below a threshold, not at it.
        np.nextafter(conditions, -np.inf),
        np.array(tree["default_left"]) == 0,
        conditions[:, None],
    )
