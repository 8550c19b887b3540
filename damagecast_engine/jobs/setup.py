"""Check that the engine works, and compile its loops so that no later job waits for that."""

import importlib
import pkgutil
from pathlib import Path

import numpy as np

from ..features.outlines import aggregates, measures
from ..features.shielding import count_shielding
from ..geometry.nearest import nearest_on_outline
from ..geometry.shapes import Shapes
from ..hazard.grid import Grid
from ..hazard.zonal import join_raster
from ..learners.recipe import Recipe
from ..learners.survey import Survey
from ..models.outcomes import States
from ..sample import events
from ..sample.town import CRS, STATES, Town


def run() -> None:
    """Import every job, and send a tiny town through each compiled loop."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    importlib.import_module("..report.training", __package__)
    town = Town.generate(60)
    shapes = Shapes.from_shapely(town.footprints(), CRS)
    gust = join_raster(shapes, Grid.from_array(*town.cells(town.gust, 50), shapes.crs)).values
    _, targets = nearest_on_outline(shapes.places, Shapes.from_shapely([town.coast()], CRS))
    count_shielding(shapes, targets, shapes)
    aggregates(shapes, measures(shapes)[:, 2], 0.3)
    events.past_events(*events.municipalities(0), 0)
    features = town.buildings.assign(gust=gust)
    survey = Survey.build(
        features, np.asarray(town.damage(), float), States(list(STATES)), ["gust"]
    )
    for learner in ("decision_tree", "fragility"):
        Recipe(learner).fit(survey).predict(survey.columns)
