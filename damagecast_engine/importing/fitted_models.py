"""Users' own XGBoost and scikit-learn models, converted and checked against the original."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import xgboost
from sklearn.base import is_classifier

from ..arrays import Floats
from ..columns import holds_numbers
from ..errors import InputError, listing
from ..learners.boosters import best_rounds
from ..learners.estimators import BOTH_CLASSES
from ..learners.fitted import to_reached
from ..learners.target import ranks_in, read_target
from ..models.inputs import CATEGORY, NUMBER, Input
from ..models.model import Model
from ..models.outcomes import Outcome, Ratio, States
from ..models.steps import Apply, Chain, Rescale, Step, parts_of
from ..models.stored_rows import Kernel, Neighbours
from ..models.trees import Trees
from ..names import canonical
from ..units import unit_in_name
from .pipelines import Conversion

_PROBES = 400
_TOLERANCE = 1e-4


def load_booster(content: bytes, name: str) -> xgboost.Booster:
    """A model that XGBoost saved as JSON or UBJSON."""
    try:
        return xgboost.Booster(model_file=bytearray(content or b" "))
    except xgboost.core.XGBoostError:
        raise InputError(f"'{name}' is not a model in XGBoost's JSON or UBJSON format.") from None


def load_joblib(path: Path, trusted: bool) -> Any:
    """Whatever a joblib or pickle file makes, which it does by running code."""
    if not trusted:
        raise InputError(
            f"Opening '{path.name}' runs whatever code it holds. "
            "If you know where it came from, tick 'I trust this file' (TRUST=true)."
        )
    try:
        return joblib.load(path)
    except Exception as error:
        raise InputError(f"'{path.name}' could not be loaded: {error!r}.") from None


def import_fitted(original: Any, names: list[str], states: str | None, scale: str) -> Model:
    """A model that predicts what the original does, or an error that says why there is none."""
    is_booster = isinstance(original, xgboost.Booster)
    if not is_booster and not hasattr(original, "predict"):
        raise InputError(f"The file holds a {type(original).__name__}, which is not a model.")
    names, conversion = _input_names(original, names), Conversion()
    if is_booster:
        step, original = conversion.booster(original, names), best_rounds(original)
        width = step.width(sum(block.width for block in conversion.blocks))
        binary = "binary:" in original.save_config()
        classes = list(range(max(width, 2))) if binary or width > 1 else None
        step = Chain([step, BOTH_CLASSES]) if binary else step
    else:
        step = conversion.convert(original, names)
        classes = original.classes_.tolist() if is_classifier(original) else None

    outcome, last = _outcome(classes, states, scale)
    used = {block.input for block in conversion.blocks}
    inputs = [
        Input(
            name,
            CATEGORY,
            values=[canonical(value) for value in conversion.categories[name]],
            needed=True,
        )
        if name in conversion.categories
        else Input(name, NUMBER, unit_in_name(name) or "", needed=True)
        for name in names
        if name in used
    ]
    final = getattr(original, "steps", [("", original)])[-1][1]
    card = {
        "method": f"Imported {type(final).__name__}",
        "keeps_rows": any(isinstance(part, (Kernel, Neighbours)) for part in parts_of(step)),
        "limits": "Its training data is not known, so unfamiliar rows get no note.",
    }
    model = Model(inputs, conversion.blocks, Chain([step, last]), outcome, card=card)
    model.check()
    probes = _probes(names, conversion, step)
    expected = np.minimum.accumulate(last(_ask(original, probes, classes)).clip(0, 1), axis=1)
    gaps = np.abs(model.predict(model.read(probes)) - expected).max(axis=1)
    if not (gaps <= _TOLERANCE).all():
        raise InputError(
            f"{type(final).__name__} cannot be converted to a .dcmodel: "
            f"the copy's predictions differ from the original's by up to {gaps.max():.3g}."
        )
    return replace(model, card=card | {"largest_difference": float(gaps.max())})


def _input_names(original: Any, given: list[str]) -> list[str]:
    is_booster = isinstance(original, xgboost.Booster)
    own = original.feature_names if is_booster else getattr(original, "feature_names_in_", None)
    count = original.num_features() if is_booster else getattr(original, "n_features_in_", None)
    if count is None:
        raise InputError(f"The {type(original).__name__} in the file has not been fitted.")
    if own is None and len(given) != count:
        raise InputError(
            f"The model does not name its {count} inputs. List them, in order, in FEATURES."
        )
    return given if own is None else list(own)


def _outcome(classes: list[Any] | None, states: str | None, scale: str) -> tuple[Outcome, Step]:
    """What the model predicts, and the step from the original's output to that."""
    if classes is None:
        if scale == "auto":
            raise InputError("Say whether the model's ratio ends at 1 or at 100 with RATIO_SCALE.")
        return Ratio(float(scale)), Rescale.of(1, scale=float(scale))
    column = pd.Series(classes, name="the model's classes")
    names = [name.strip() for name in (states or "").split(",")]
    # Plain names for numbered classes, as XGBoost's always are, are taken in order.
    plain = "=" not in "".join(names) and not set(map(canonical, names)) & set(
        map(canonical, classes)
    )
    if holds_numbers(column) and len(names) == len(classes) and plain:
        outcome: Outcome = States(names, [[canonical(each)] for each in classes])
    else:
        outcome = read_target(column, "states", states)[1]
    if not isinstance(outcome, States):
        raise InputError(f"The classes {listing(classes)} are no damage states.")
    return outcome, to_reached(ranks_in(column, outcome), outcome.width)


def _probes(names: list[str], conversion: Conversion, step: Step) -> pd.DataFrame:
    """Rows that visit the model's own thresholds and scales, and many orders of magnitude."""
    generator = np.random.default_rng(0)
    marks = [np.array([0.0, 1.0])]
    for part in parts_of(step):
        if isinstance(part, Trees):
            marks.append(
                part.threshold[(part.feature >= 0) & (np.abs(part.threshold) < 1e30)][:5000]
            )
        elif isinstance(part, Rescale):
            marks.append(np.repeat(part.centre, 50))
    pool = np.concatenate(marks)
    takes_logs = any(
        isinstance(part, Apply) and part.function in ("log", "log1p") for part in parts_of(step)
    )

    def column(name: str) -> Any:
        if name in conversion.categories:
            values = conversion.categories[name]
            return pd.Categorical.from_codes(generator.integers(len(values), size=_PROBES), values)
        near = generator.choice(pool, _PROBES) * generator.normal(1, 0.2, _PROBES)
        near += generator.normal(0, 0.1, _PROBES)
        # Some libraries give zero a meaning of its own.
        return np.abs(near) if takes_logs else np.where(generator.random(_PROBES) < 0.1, 0, near)

    return pd.DataFrame({name: column(name) for name in names})


def _ask(original: Any, probes: pd.DataFrame, classes: list[Any] | None) -> Floats:
    if isinstance(original, xgboost.Booster):
        kind = "margin" if "multi:softmax" in original.save_config() else "value"
        said = original.inplace_predict(probes, validate_features=False, predict_type=kind)
        said = said.reshape(len(probes), -1).astype(float)
        if kind == "margin":
            return np.exp(said) / np.exp(said).sum(axis=1, keepdims=True)
        return BOTH_CLASSES(said) if classes and said.shape[1] == 1 else said
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        x = probes if hasattr(original, "feature_names_in_") else probes.to_numpy()
        said = original.predict_proba(x) if classes else original.predict(x)
    return np.reshape(said, (len(probes), -1))
