"""The engine without QGIS: from a DataFrame or GeoDataFrame to predictions."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .arrays import Floats
from .feedback import Feedback
from .geometry.shapes import Shapes
from .hazard.quantities import QUANTITIES, Reading
from .hazard.zonal import join_raster
from .io.model_file import load_model, save_model
from .io.predictions import prediction_fields
from .io.rasters import Raster
from .learners.recipe import Recipe
from .learners.splits import Scheme
from .learners.survey import Survey
from .learners.target import read_target
from .models.matching import match_fields, read_inputs
from .models.model import Model
from .names import find_name
from .validation.study import study

__all__ = ["hazard_at", "load_model", "predict", "save_model", "train"]


class _Warnings(Feedback):
    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)


def _shapes(frame: Any) -> Shapes:
    return Shapes.from_shapely(frame.geometry, frame.crs)


def hazard_at(
    buildings: Any,
    raster: str | Path,
    quantity: str = "other",
    unit: str | None = None,
    statistic: str = "mean",
) -> Floats:
    """A raster's statistic under each of a GeoDataFrame's rows, as `joinhazardraster` gives it."""
    with Raster(str(raster)).open() as file:
        source = Raster(str(raster), Path(raster).name, file.crs and file.crs.to_wkt())
    kind = QUANTITIES[quantity]
    factor, base = kind.scale(unit or (source.unit(1) if kind.base_units else None))
    reading = Reading(kind, factor)
    with source.grid(1, reading) as grid:
        values = join_raster(_shapes(buildings), grid, statistic, reading).values
    kind.check(values, base, statistic)
    return values


def train(
    survey: pd.DataFrame,
    target: str,
    hazards: Sequence[str] = (),
    features: Sequence[str] = (),
    states: str | None = None,
    group: str | None = None,
    learner: str = "auto",
) -> Model:
    """A validated model, as `trainmodel` makes it. Its scores are in `model.card`."""

    def field(name: str) -> str:
        return find_name(name, survey.columns, "The survey")

    hazards = [field(name) for name in hazards]
    y, outcome = read_target(survey[field(target)], states=states)
    rows = Survey.build(
        pd.DataFrame({name: survey[name] for name in [*hazards, *map(field, features)]}),
        y,
        outcome,
        hazards,
        groups=survey[field(group)] if group else None,
        places=_shapes(survey).places if getattr(survey, "crs", None) else None,
        feedback=_Warnings(),
    )
    return study(rows, Recipe(learner), Scheme(), explain=False, feedback=_Warnings()).model


def predict(
    model: Model, buildings: pd.DataFrame, mapping: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The fields that `predictdamage` adds, with the buildings' index."""
    matched = match_fields(model, list(buildings), list((mapping or {}).items()))
    columns = read_inputs(model, buildings, matched, feedback=_Warnings())
    predicted = model.predict_tiles(columns)
    fields = prediction_fields("pred", model, columns, predicted, model.notes(columns, predicted))
    return pd.DataFrame({field.name: field.values.to_pandas() for field in fields}).set_axis(
        buildings.index
    )
