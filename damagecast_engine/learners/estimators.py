"""Converting fitted scikit-learn estimators to steps.

A classifier's steps give `predict_proba`, and a regressor's give `predict`.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import (
    discriminant_analysis,
    dummy,
    ensemble,
    linear_model,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.base import is_classifier

from ..arrays import Floats
from ..errors import InputError
from ..limits import MODEL_COLUMNS
from ..models.steps import Apply, Blank, Blend, Chain, Constant, Dense, Step
from ..models.stored_rows import Kernel, Neighbours
from ..models.trees import Tree, Trees
from .boosters import best_rounds, convert_booster

_SINGLE_TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTING = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_HISTOGRAMS = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
_LINEAR = (
    linear_model.LogisticRegression,
    linear_model.LinearRegression,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.ElasticNet,
    discriminant_analysis.LinearDiscriminantAnalysis,
    svm.LinearSVR,
)
# From the chance of the second of two classes to the chances of both.
BOTH_CLASSES = Dense(np.array([[-1.0, 1.0]]), np.array([1.0, 0.0]))


def refusal(estimator: Any, reason: str = "") -> InputError:
    """The error for something that has no equal among the steps."""
    return InputError(f"{type(estimator).__name__}{reason} cannot be converted to a .dcmodel.")


def convert_estimator(estimator: Any) -> Step:
    """Steps that predict what the estimator predicts."""
    if hasattr(estimator, "get_booster"):
        booster = estimator.get_booster()
        return around_booster(estimator, convert_booster(best_rounds(booster)))
    if isinstance(estimator, (ensemble.VotingClassifier, ensemble.VotingRegressor)):
        return _vote(estimator)
    if isinstance(estimator, _SINGLE_TREES + _FORESTS):
        members = getattr(estimator, "estimators_", [estimator])
        trees = [_tree(member.tree_, 1 / len(members)) for member in members]
        return Trees.of(trees, np.zeros(trees[0].value.shape[1]))
    if isinstance(estimator, (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor)):
        return _neighbours(estimator)
    if isinstance(estimator, (dummy.DummyClassifier, dummy.DummyRegressor)):
        predict = estimator.predict_proba if is_classifier(estimator) else estimator.predict
        return Constant(np.ravel(predict(np.zeros((1, 1)))).tolist())
    if isinstance(estimator, svm.SVR):
        return support_vectors(estimator)
    steps = _margin(estimator)
    if not is_classifier(estimator):
        return Chain(steps)
    binary = len(estimator.classes_) == 2
    return Chain(steps + ([Apply("logistic"), BOTH_CLASSES] if binary else [Apply("softmax")]))


def around_booster(estimator: Any, booster: Step) -> Step:
    """What XGBoost's scikit-learn classes do before and after their booster."""
    binary = is_classifier(estimator) and booster.width(MODEL_COLUMNS) == 1
    return Chain([*blanking(estimator.missing), booster, *[BOTH_CLASSES] * binary])


def blanking(missing: Any) -> list[Step]:
    """The step, if any, for an estimator that reads some number as a blank."""
    return [] if pd.isna(missing) else [Blank(float(missing))]


def _vote(estimator: Any) -> Step:
    if getattr(estimator, "voting", "soft") != "soft":
        raise refusal(estimator, " with hard voting")
    weights = np.array(estimator._weights_not_none or [1] * len(estimator.estimators_))
    parts = [convert_estimator(each) for each in estimator.estimators_]
    return Blend(parts, (weights / weights.sum()).tolist())


def _margin(estimator: Any) -> list[Step]:
    if isinstance(estimator, _LINEAR):
        weights = np.atleast_2d(estimator.coef_).T.astype(float)
        return [Dense(weights, np.zeros(weights.shape[1]) + estimator.intercept_)]
    if isinstance(estimator, (neural_network.MLPClassifier, neural_network.MLPRegressor)):
        steps: list[Step] = []
        for weights, bias in zip(estimator.coefs_, estimator.intercepts_, strict=True):
            steps += [Dense(weights, bias), Apply(estimator.activation)]
        return steps[:-1]
    if isinstance(estimator, _BOOSTING):
        rounds = [
            [_tree(t.tree_, estimator.learning_rate) for t in r] for r in estimator.estimators_
        ]
    elif isinstance(estimator, _HISTOGRAMS):
        if estimator.is_categorical_ is not None:
            raise refusal(estimator, " with categorical features")
        rounds = [[_histogram_tree(t.nodes) for t in r] for r in estimator._predictors]
    else:
        raise refusal(estimator)
    width = len(rounds[0])
    columns = np.tile(np.arange(width), len(rounds))
    trees = Trees.of([each for trees in rounds for each in trees], np.zeros(width), columns)
    probe = np.zeros((1, estimator.n_features_in_))
    predict = estimator.decision_function if is_classifier(estimator) else estimator.predict
    trees.base[:] = np.ravel(predict(probe)) - trees(probe)[0]
    return [trees]


def _tree(nodes: Any, factor: float) -> Tree:
    # A split of blanks from all other values has an infinite threshold.
    threshold = np.minimum(nodes.threshold, np.finfo(np.float32).max)
    blank_goes_right = nodes.missing_go_to_left == 0
    value = (nodes.value[:, 0, :] * factor).astype(np.float32)
    return Tree(
        nodes.children_left, nodes.children_right, nodes.feature, threshold, blank_goes_right, value
    )


def _histogram_tree(nodes: Any) -> Tree:
    return Tree(
        np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
        nodes["right"].astype(int),
        nodes["feature_idx"],
        # These can equal a value in the data, so they must round as the data will.
        np.minimum(nodes["num_threshold"], np.finfo(np.float32).max).astype(np.float32),
        nodes["missing_go_to_left"] == 0,
        nodes["value"][:, None],
    )


def _neighbours(estimator: Any) -> Step:
    power = {"euclidean": 2, "manhattan": 1, "minkowski": estimator.p}.get(estimator.metric)
    if power is None or callable(estimator.weights):
        raise refusal(estimator, " with this metric or these weights")
    y: Floats = estimator._y
    values = np.eye(len(estimator.classes_))[y] if is_classifier(estimator) else y[:, None]
    rows, by_distance = np.asarray(estimator._fit_X, float), estimator.weights == "distance"
    return Neighbours(rows, values.astype(float), estimator.n_neighbors, power, by_distance)


def support_vectors(machine: Any) -> Step:
    """The decision function of a two-class or regression SVM."""
    if machine.kernel == "linear":
        return Dense(np.array(machine.coef_.T), machine.intercept_)
    if machine.kernel != "rbf":
        raise refusal(machine, f" with the kernel '{machine.kernel}'")
    if not len(machine.support_vectors_):
        return Constant(machine.intercept_.tolist())
    kernel = Kernel(machine.support_vectors_, machine.dual_coef_.T, float(machine._gamma))
    return Chain([kernel, Dense(np.ones((1, 1)), machine.intercept_)])
