"""A linear head on a frozen network's descriptions."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..arrays import Floats, Integers
from ..models.steps import Dense
from .model import likeness

_STRENGTH = 0.05


def fit_head(views: Floats, codes: Integers, classes: int) -> Dense:
    """Logistic regression on every mirror image. A class without examples is never predicted."""
    x, y = views.reshape(-1, views.shape[2]), np.tile(codes, len(views))
    weights, bias = np.zeros((x.shape[1], classes)), np.full(classes, -30.0)
    present, centre, scale = np.unique(y), x.mean(axis=0), x.std(axis=0) + 1e-6
    bias[present] = 0
    if len(present) > 1:
        fitted = LogisticRegression(C=_STRENGTH * 2 / len(views), max_iter=500).fit(
            (x - centre) / scale, y
        )
        # Of two classes, scikit-learn gives only the second its weights.
        own = present[-len(fitted.coef_) :]
        weights[:, own] = (fitted.coef_ / scale).T
        bias[own] = fitted.intercept_ - centre @ weights[:, own]
    return Dense(weights, bias)


def class_means(descriptions: Floats, codes: Integers, classes: int) -> tuple[Floats, float]:
    """Each class's mean description, and the likeness below which a chip is of none of them."""
    means = np.array([descriptions[codes == code].mean(axis=0) for code in range(classes)], float)
    # Roofs in another town or another year's imagery lie further out than any seen here.
    unlike = 1 - np.quantile(likeness(descriptions, means), 0.01)
    return means, float(1 - 1.6 * unlike)
