"""Filling blanks in a category from the neighbours and other fields (Meng et al. 2023)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..errors import InputError, listing
from ..geometry import earth
from ..learners.recipe import Recipe
from ..learners.survey import Survey
from ..models.explain import rows_of
from ..models.inputs import NUMBER, Column
from ..models.model import Model
from ..models.outcomes import States
from ..tasks import spread
from ..threads import thread_count

_MOST_TRAINING_ROWS = 20_000
_FOLDS = 5
_NEAREST = 12
NEIGHBOURS = "neighbours"


def neighbour_counts(
    places: Floats, codes: Integers, classes: int, rows: Integers, radius: float
) -> Floats:
    """For some rows, the other buildings of each class within a radius. A code of -1 is unknown."""
    counts = np.zeros((len(rows), classes))
    for code in range(classes):
        tree = KDTree(places[codes == code], balanced_tree=False)
        counts[:, code] = tree.query_ball_point(
            places[rows], earth.chord(radius), return_length=True, workers=thread_count()
        )
    return counts - (codes[rows, None] == np.arange(classes))


def neighbour_features(
    places: Floats, codes: Integers, classes: int, rows: Integers, radius: float
) -> dict[str, Column]:
    """Each class's share within the radius, plain and weighted by nearness, without a row itself."""
    counts, known = (
        neighbour_counts(places, codes, classes, rows, radius),
        np.flatnonzero(codes >= 0),
    )
    tree = KDTree(places[known], balanced_tree=False)
    distances, nearest = tree.query(
        places[rows], _NEAREST, distance_upper_bound=radius, workers=thread_count()
    )
    nearest = np.append(known, -1)[nearest]
    weights = (nearest != rows[:, None]) / (distances + 0.1 * radius) ** 2
    close = np.column_stack(
        [(weights * (codes[nearest] == code)).sum(axis=1) for code in range(classes)]
    )
    # One imaginary neighbour of the usual kind keeps a lone neighbour from deciding.
    usual = np.bincount(codes[known], minlength=classes) / len(known)
    features: dict[str, Column] = {f"{NEIGHBOURS}:count": counts.sum(axis=1)}
    for kind, found, prior in (("share", counts, 1), ("near", close, radius**-2)):
        shares = (found + prior * usual) / (found.sum(axis=1, keepdims=True) + prior)
        features |= {f"{NEIGHBOURS}:{kind}:{code}": shares[:, code] for code in range(classes)}
    return features


def roof_factors(names: Sequence[str]) -> list[Integers]:
    """Each class's roof type and its complexity, which the paper predicts apart."""
    types = [re.sub(r"simple|complex|cross|[\W_]", "", name) for name in names]
    complex_ = [bool(re.search("complex|cross", name)) for name in names]
    if len(set(types)) < 2 or len(set(complex_)) < 2:
        raise InputError(
            f"SPLIT_ROOFS needs classes such as simple_gable and cross_hip, not {listing(names)}."
        )
    return [np.unique(factor, return_inverse=True)[1] for factor in (types, complex_)]


@dataclass(frozen=True)
class Imputer:
    """`factors` give each class a value in each of the things that are predicted apart."""

    places: Floats
    columns: Mapping[str, Column]
    kinds: Mapping[str, str]
    factors: list[Integers]
    radius: float
    recipe: Recipe

    def features(self, codes: Integers, rows: Integers) -> dict[str, Column]:
        """What the models see of some rows, given the known classes."""
        near = neighbour_features(self.places, codes, len(self.factors[0]), rows, self.radius)
        return near | rows_of(self.columns, rows)

    def fit(self, codes: Integers) -> list[list[Model]]:
        """For each factor, a model of each value against the rest. Classes have no order."""
        rows = np.flatnonzero(codes >= 0)
        rows = np.sort(
            np.random.default_rng(self.recipe.seed).permutation(rows)[:_MOST_TRAINING_ROWS]
        )
        columns = self.features(codes, rows)
        kinds = dict.fromkeys(columns, NUMBER) | dict(self.kinds)

        def against_rest(marks: Integers) -> Model:
            y = marks[codes[rows]].astype(float)
            return self.recipe.fit(
                Survey(columns, kinds, y, States(["other", "this"]), np.ones(len(y)), rows)
            )

        # Of two values, one model says all.
        return [
            [against_rest(f == v) for v in range(int(f.max() == 1), f.max() + 1)]
            for f in self.factors
        ]

    def chances(
        self, models: list[list[Model]], codes: Integers, columns: Mapping[str, Column]
    ) -> Floats:
        """Each class's chance: the product of its factors'. Classes alike in all split theirs."""
        counts = np.bincount(codes[codes >= 0], minlength=len(self.factors[0])) + 1e-9
        alike = np.all([factor[:, None] == factor for factor in self.factors], axis=0)
        result = counts / (alike @ counts)
        for factor, of_values in zip(self.factors, models, strict=True):
            each = np.hstack([model.predict(columns) for model in of_values])
            result = (
                result * (np.hstack([1 - each, each]) if factor.max() == 1 else each)[:, factor]
                + 1e-12
            )
        return result / result.sum(axis=1, keepdims=True)


def vote(places: Floats, codes: Integers, classes: int, rows: Integers, radius: float) -> Integers:
    """The commonest class among the neighbours. Ties and empty circles go to the commoner overall."""
    usual = np.bincount(codes[codes >= 0], minlength=classes) / len(codes) / 2
    return (neighbour_counts(places, codes, classes, rows, radius) + usual).argmax(axis=1)


def best_radius(places: Floats, codes: Integers, classes: int, radii: Sequence[float]) -> float:
    """The radius whose vote is most often right."""
    rows = np.flatnonzero(codes >= 0)[:: 1 + (codes >= 0).sum() // _MOST_TRAINING_ROWS]
    if len(radii) == 1:
        return radii[0]
    return max(
        radii, key=lambda radius: (vote(places, codes, classes, rows, radius) == codes[rows]).sum()
    )


def held_out_accuracy(
    imputer: Imputer, codes: Integers, radii: Sequence[float]
) -> tuple[dict[str, float], dict[str, float]]:
    """Accuracy of the model, the vote and the commonest class, and what each feature is worth.

    A fold's rows are blanked for everyone, so they are in no neighbour's features either.
    """
    known = np.random.default_rng(imputer.recipe.seed).permutation(np.flatnonzero(codes >= 0))
    tests = [
        known[fold::_FOLDS][:_MOST_TRAINING_ROWS]
        for fold in range(_FOLDS if len(known) < 50_000 else 1)
    ]
    results = spread(partial(_fold, imputer, codes, radii), tests)
    sizes = [len(test) for test in tests]
    accuracy, importance = (
        {
            name: float(np.average([result[at][name] for result in results], weights=sizes))
            for name in results[0][at]
        }
        for at in (0, 1)
    )
    return accuracy, importance


def _fold(
    imputer: Imputer, codes: Integers, radii: Sequence[float], test: Integers
) -> tuple[dict[str, float], dict[str, float]]:
    truth, codes, classes = codes[test], codes.copy(), len(imputer.factors[0])
    codes[test] = -1
    imputer = replace(imputer, radius=best_radius(imputer.places, codes, classes, radii))
    models, columns = imputer.fit(codes), imputer.features(codes, test)

    def right(changed: Mapping[str, Column]) -> float:
        return float(
            (imputer.chances(models, codes, columns | dict(changed)).argmax(axis=1) == truth).mean()
        )

    accuracy = {
        "model": right({}),
        "vote": float((vote(imputer.places, codes, classes, test, imputer.radius) == truth).mean()),
        "commonest": float((np.bincount(codes[codes >= 0]).argmax() == truth).mean()),
    }
    shuffled = rows_of(columns, np.random.default_rng(0).permutation(len(test)))
    groups = {NEIGHBOURS: [name for name in columns if name not in imputer.columns]} | {
        n: [n] for n in imputer.columns
    }
    return accuracy, {
        g: accuracy["model"] - right({n: shuffled[n] for n in names}) for g, names in groups.items()
    }
