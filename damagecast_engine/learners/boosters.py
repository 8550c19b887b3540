"""Fitting XGBoost, and converting its models to steps."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import xgboost

from ..arrays import Floats
from ..errors import InputError
from ..models.steps import Apply, Chain, Step
from ..models.trees import Tree, Trees

# One of a booster's features, and for a categorical one the codes of the categories that go right.
Question = tuple[int, tuple[int, ...]]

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


def best_rounds(booster: xgboost.Booster) -> xgboost.Booster:
    """The rounds that early stopping kept."""
    best = booster.attr("best_iteration")
    return booster[: int(best) + 1] if best else booster


def category_questions(booster: xgboost.Booster) -> set[Question]:
    """What the booster's categorical splits ask."""
    trees = _learner(booster)["gradient_booster"].get("model", {}).get("trees", [])
    return {question for tree in trees for question in _questions(tree) if question[1]}


def convert_booster(booster: xgboost.Booster, columns: Sequence[Question] = ()) -> Step:
    """Steps that predict what the booster predicts.

    They read its own features, or else `columns`, where one with categories holds 1 for those.
    """
    learner = _learner(booster)
    objective, kind = learner["objective"]["name"], learner["gradient_booster"]["name"]
    if objective not in _LINKS or kind != "gbtree":
        raise InputError(f"XGBoost models of the kind '{kind}, {objective}' cannot be converted.")
    model = learner["gradient_booster"]["model"]
    columns = columns or [(feature, ()) for feature in range(booster.num_features())]
    index = {question: column for column, question in enumerate(columns)}
    base = np.zeros(max(model["tree_info"]) + 1)
    trees = Trees.of([_tree(tree, index) for tree in model["trees"]], base, model["tree_info"])
    # How the starting value is stored differs between releases, so it is measured.
    blanks = np.full((1, booster.num_features()), np.nan)
    margin = booster.inplace_predict(blanks, predict_type="margin", validate_features=False)
    trees.width(len(columns))
    trees.base[:] = np.ravel(margin) - trees(np.full((1, len(columns)), np.nan))[0]
    return Chain([trees, Apply(_LINKS[objective])])


def _learner(booster: xgboost.Booster) -> dict[str, Any]:
    return dict(json.loads(booster.save_raw("json"))["learner"])


def _questions(tree: dict[str, Any]) -> list[Question]:
    questions: list[Question] = [(feature, ()) for feature in tree["split_indices"]]
    sets = (tree[f"categories_{part}"] for part in ("nodes", "segments", "sizes"))
    for node, start, size in zip(*sets, strict=True):
        questions[node] = questions[node][0], tuple(tree["categories"][start : start + size])
    return questions


def _tree(tree: dict[str, Any], index: dict[Question, int]) -> Tree:
    left = np.array(tree["left_children"])
    columns = np.array([index.get(question, -1) for question in _questions(tree)])
    if (columns[left >= 0] < 0).any():
        raise InputError("XGBoost's categorical splits cannot be converted inside another model.")
    conditions = np.array(tree["split_conditions"], np.float32)
    return Tree(
        left,
        np.array(tree["right_children"]),
        columns,
        # XGBoost goes left below a threshold, not at it.
        np.where(tree["split_type"], 0.5, np.nextafter(conditions, -np.inf)),
        np.array(tree["default_left"]) == 0,
        conditions[:, None],
    )
