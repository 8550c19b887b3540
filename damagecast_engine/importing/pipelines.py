"""Converting a scikit-learn pipeline, with its preprocessing, to blocks and steps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from ..arrays import Floats
from ..errors import InputError
from ..learners.boosters import best_rounds, convert_booster
from ..learners.estimators import around_booster, blanking, convert_estimator, refusal
from ..models.encoding import Block, Lookup, cell_key
from ..models.steps import Apply, Blank, Chain, Dense, Rescale, Select, Stack, Step
from ..names import canonical
from .booster_categories import booster_columns

_ENCODERS = (preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder, preprocessing.TargetEncoder)
_SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.MaxAbsScaler,
)


@dataclass
class Conversion:
    """The blocks that a pipeline reads, and the values of each categorical input."""

    blocks: list[Block] = field(default_factory=list)
    categories: dict[str, list[Any]] = field(default_factory=dict)

    def convert(self, estimator: Any, names: list[str]) -> Step:
        """Steps that predict, from the blocks' matrix, what the estimator predicts."""
        *transformers, final = _flatten(estimator)
        if not transformers and hasattr(final, "get_booster") and pd.isna(final.missing):
            return around_booster(final, self.booster(final.get_booster(), names))
        if transformers and isinstance(transformers[0], ColumnTransformer):
            first, rest = self._by_columns(transformers[0], names), transformers[1:]
        else:
            first, rest = self._columns(transformers, names), []
        steps = [first, *_numeric(rest, first.width(sum(block.width for block in self.blocks)))]
        if transformers and hasattr(final, "get_booster"):
            row = pd.DataFrame({name: self.categories.get(name, [1.0])[:1] for name in names})
            # XGBoost takes the zeros of a sparse matrix for blanks.
            steps += [Blank(0.0)] * sparse.issparse(_ask(transformers, row))
        return Chain([*steps, convert_estimator(final)])

    def booster(self, booster: Any, names: list[str]) -> Step:
        """Steps for XGBoost on its own, which reads categories itself."""
        columns, tables = booster_columns(booster, names)
        for name in names:
            if name in tables:
                self._add_categories(name, *tables[name])
            else:
                self.blocks.append(Block(name))
        return convert_booster(best_rounds(booster), columns)

    def _add_categories(self, name: str, values: list[Any], table: Floats) -> None:
        keys = [cell_key(canonical(value)) for value in values]
        if len(set(keys)) < len(keys):
            raise InputError(
                f"The model has values of '{name}' that differ only in case or spacing."
            )
        self.blocks.append(Lookup(name, keys, table))
        self.categories[name] = values

    def _by_columns(self, split: ColumnTransformer, names: list[str]) -> Step:
        parts = []
        for _, transformer, chosen in split.transformers_:
            index = pd.Series(names, index=names)
            columns = np.atleast_1d(chosen) if not isinstance(chosen, slice) else chosen
            by_name = isinstance(columns, np.ndarray) and columns.dtype.kind in "UO"
            picked = (index.loc[columns] if by_name else index.iloc[columns]).tolist()
            if transformer != "drop" and picked:
                parts.append(self._columns(_flatten(transformer), picked))
        return Stack(parts)

    def _columns(self, transformers: list[Any], names: list[str]) -> Step:
        """Add the blocks for some inputs, and return the step that transforms them."""
        start = sum(block.width for block in self.blocks)
        encoder = next((each for each in transformers if isinstance(each, _ENCODERS)), None)
        if encoder is None:
            self.blocks += [Block(name) for name in names]
            own = Select(start + np.arange(len(names)))
            return Chain([own, *_numeric(transformers, len(names))])
        known = [
            [value for value in values if not pd.isna(value)] for values in encoder.categories_
        ]
        usual = pd.DataFrame({name: values[:1] for name, values in zip(names, known, strict=True)})
        base, positions = _transform(transformers, usual)[0], []
        for name, values in zip(names, known, strict=True):
            table = _encodings(transformers, usual, name, values)
            moved = np.flatnonzero(_varies(table))
            self._add_categories(name, values, table[:, moved])
            positions += moved.tolist()
        own_step, placing = Select(start + np.arange(len(positions))), np.eye(len(base))[positions]
        if positions == list(range(len(base))):
            return own_step
        return Chain([own_step, Dense(placing, np.where(placing.any(axis=0), 0, base))])


def _flatten(estimator: Any) -> list[Any]:
    """The steps of a pipeline, or of the best one that a search found."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if isinstance(estimator, Pipeline):
        return [part for _, step in estimator.steps for part in _flatten(step)]
    does_nothing = (
        isinstance(estimator, preprocessing.FunctionTransformer) and estimator.func is None
    )
    return [] if does_nothing or estimator is None or estimator == "passthrough" else [estimator]


def _ask(transformers: list[Any], frame: pd.DataFrame) -> Any:
    x = frame if hasattr(transformers[0], "feature_names_in_") else frame.to_numpy()
    for transformer in transformers:
        x = transformer.transform(x)
    return x


def _transform(transformers: list[Any], frame: pd.DataFrame) -> Floats:
    x = _ask(transformers, frame)
    return np.asarray(x.toarray() if sparse.issparse(x) else x, float)


def _encodings(
    transformers: list[Any], usual: pd.DataFrame, name: str, values: list[Any]
) -> Floats:
    """What the encoder makes of each value of one input, of an unknown one, and of a blank.

    Asking it covers dropped, grouped and imputed categories alike. What it refuses is NaN.
    """
    rows = [_transform(transformers, usual.loc[[0] * len(values)].assign(**{name: values}))]
    is_text = isinstance(values[0], str)
    for value in ("\0" if is_text else -987654321, np.nan):
        probe = usual.assign(**{name: pd.Series([value], dtype=object if is_text else float)})
        try:
            rows.append(_transform(transformers, probe))
        except (ValueError, TypeError):
            rows.append(np.full_like(rows[0][:1], np.nan))
    return np.vstack(rows)


def _varies(table: Floats) -> Floats:
    """The columns that an input moves, leaving aside values that were refused."""
    answered = table[~np.isnan(table).all(axis=1)]
    return (answered != answered[0]).any(axis=0)


def _numeric(transformers: list[Any], width: int) -> list[Step]:
    steps: list[Step] = []
    for transformer in transformers:
        steps.append(_numeric_step(transformer, Chain(steps).width(width)))
    return steps


def _numeric_step(transformer: Any, width: int) -> Step:
    if isinstance(transformer, SimpleImputer) and not transformer.add_indicator:
        fill = Rescale.of(width, fill=transformer.statistics_.astype(float))
        return Chain([*blanking(transformer.missing_values), fill])
    if isinstance(transformer, SelectorMixin):
        return Select(transformer.get_support(indices=True))
    if isinstance(transformer, PCA):
        origin, *units = np.asarray(transformer.transform(np.eye(width + 1, width, -1)))
        return Dense(units - origin, origin)
    if getattr(transformer, "func", None) in (np.log, np.log1p):
        return Apply(transformer.func.__name__)
    if not isinstance(transformer, _SCALERS) or getattr(transformer, "clip", False):
        raise refusal(transformer)
    zero, one = np.asarray(transformer.inverse_transform(np.array([[0.0] * width, [1.0] * width])))
    return Rescale.of(width, centre=zero, scale=one - zero)
