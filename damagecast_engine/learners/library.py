"""The learners that are one scikit-learn or XGBoost estimator, or a few."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import xgboost
from sklearn import discriminant_analysis, ensemble, neighbors, neural_network, svm, tree
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.utils.validation import has_fit_parameter

from ..arrays import Floats
from ..errors import InputError
from ..limits import require_at_most
from ..models.outcomes import Ratio, States
from ..models.steps import Chain, Constant, Rescale, Stack, Step, Switch
from .design import Design
from .estimators import convert_estimator, support_vectors
from .fitted import Fitted, Settings, to_reached
from .survey import Survey

_MOST_SVM_ROWS = 30_000

# A network that stops at its limit of passes is scored like any other.
warnings.filterwarnings("ignore", category=ConvergenceWarning)

# Each learner's classifier, its regressor, and the settings that differ from the library's.
_ESTIMATORS: dict[str, tuple[Any, Any, Settings]] = {
    "decision_tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {}),
    "random_forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {}),
    "extra_trees": (ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor, {}),
    "gradient_boosting": (xgboost.XGBClassifier, xgboost.XGBRegressor, {"n_jobs": 1}),
    "knn": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor, {}),
    "mlp": (neural_network.MLPClassifier, neural_network.MLPRegressor, {"max_iter": 500}),
    "lda": (
        discriminant_analysis.LinearDiscriminantAnalysis,
        None,
        {"solver": "lsqr", "shrinkage": 0.01},
    ),
    "svm": (svm.SVC, svm.SVR, {"epsilon": 0.02}),
}
_ON_CODES = ("decision_tree", "random_forest", "extra_trees", "gradient_boosting")


def fit_one(
    learner: str,
    classify: bool,
    settings: Settings,
    seed: int,
    x: Floats,
    y: Floats,
    weights: Floats,
) -> Any:
    """A fitted estimator. Settings that the library refuses are the user's to correct."""
    classifier, regressor, defaults = _ESTIMATORS[learner]
    estimator = (classifier if classify else regressor)()
    known = estimator.get_params()
    unknown = sorted(set(settings) - set(known))
    if unknown:
        raise InputError(f"{learner} has no setting '{unknown[0]}'. It has {', '.join(known)}.")
    chosen = {k: v for k, v in (defaults | {"random_state": seed}).items() if k in known} | settings
    if "n_neighbors" in known:
        chosen["n_neighbors"] = min(chosen.get("n_neighbors", 5), len(y))
    options = {"sample_weight": weights} if np.ptp(weights) else {}
    if options and not has_fit_parameter(estimator, "sample_weight"):
        drawn = np.random.default_rng(seed).choice(len(y), len(y), p=weights / weights.sum())
        x, y, options = x[drawn], y[drawn], {}
    try:
        return estimator.set_params(**chosen).fit(x, y, **options)
    except (ValueError, TypeError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"{learner} could not be fitted: {reason}") from None


def naive(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """The same prediction for every row."""
    return Fitted(Design.of(survey.sample(1)).blocks[:1], Constant(survey.average.tolist()))


def estimator(learner: str, survey: Survey, settings: Settings, seed: int) -> Fitted:
    """One estimator, on ordinal codes if it is made of trees and otherwise on scaled terms."""
    design = Design.of(survey, as_codes=learner in _ON_CODES)
    steps: list[Step] = [] if learner in _ON_CODES else [design.standardiser(learner == "mlp")]
    x, classify = Chain(steps)(design.x), isinstance(survey.outcome, States)
    ranks, classes = np.unique(survey.y, return_inverse=True)
    y = classes if classify else survey.y
    fitted = fit_one(learner, classify, settings, seed, x, y, survey.weights)
    after = [to_reached(ranks[fitted.classes_], survey.outcome.width)] if classify else []
    importance = design.by_feature(fitted.feature_importances_) if learner in _ON_CODES else {}
    loss = None
    if getattr(fitted, "oob_score", False):
        unseen = fitted.oob_decision_function_ if classify else fitted.oob_prediction_[:, None]
        loss = float(np.nanmean((Chain(list(after))(unseen) - survey.targets) ** 2))
    predictor = Chain([*steps, convert_estimator(fitted), *after])
    return Fitted(design.blocks, predictor, importance, out_of_bag_loss=loss)


def support_vector_machine(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """For states, a machine for each boundary, with Platt's scaling on held-out margins."""
    require_at_most(_MOST_SVM_ROWS, len(survey), "rows for an SVM", "Choose another learner.")
    if isinstance(survey.outcome, Ratio):
        return estimator("svm", survey, settings, seed)
    design = Design.of(survey)
    scaler = design.standardiser()
    x, parts = scaler(design.x), list[Step]()
    for reached, share in zip(survey.targets.T, survey.average, strict=True):
        if min(reached.sum(), (1 - reached).sum()) < 3:
            parts.append(Constant([share]))
            continue
        machine = fit_one("svm", True, settings, seed, x, reached, survey.weights)
        folds = StratifiedKFold(3, shuffle=True, random_state=seed)
        margins = cross_val_predict(machine, x, reached, cv=folds, method="decision_function")
        platt = LogisticRegression(C=100).fit(margins[:, None], reached, survey.weights)
        parts.append(Chain([support_vectors(machine), convert_estimator(platt), _SECOND_CLASS]))
    return Fitted(design.blocks, Chain([scaler, Stack(parts)]))


_SECOND_CLASS = to_reached(np.arange(2), 1)


def two_stage(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """Kooshki Forooshani et al. (2024): a classifier sends likely high damage to its own regressor."""
    design = Design.of(survey, as_codes=True)
    high = survey.y >= getattr(survey.outcome, "threshold", 0.1)

    def stage(rows: Any, classify: bool) -> Any:
        # The paper's settings, gamma above all, are for damage in percent.
        y = high.astype(int) if classify else 100 * survey.y
        data = design.x[rows], y[rows], survey.weights[rows]
        return fit_one("gradient_boosting", classify, settings, seed, *data)

    overall = stage(slice(None), False)
    parts = [Constant([0.0]), convert_estimator(overall), Constant([0.0])]
    if 0 < high.sum() < len(high):
        low = np.random.default_rng(seed).permutation(np.flatnonzero(~high))[: 10 * high.sum()]
        classifier = stage(np.concatenate([np.flatnonzero(high), low]), True)
        parts[0] = Chain([convert_estimator(classifier), _SECOND_CLASS])
        parts[2] = convert_estimator(stage(high, False))
    predictor = Chain([Stack(parts), Switch(), Rescale.of(1, scale=100)])
    return Fitted(design.blocks, predictor, design.by_feature(overall.feature_importances_))


def boosting(survey: Survey, settings: Settings, seed: int) -> Fitted:
    """XGBoost. A ratio is fitted on the survey's own scale, which settings such as gamma refer to."""
    if isinstance(survey.outcome, States):
        return estimator("gradient_boosting", survey, settings, seed)
    scale = survey.outcome.scale
    fitted = estimator("gradient_boosting", replace(survey, y=survey.y * scale), settings, seed)
    return replace(fitted, predictor=Chain([fitted.predictor, Rescale.of(1, scale=scale)]))
