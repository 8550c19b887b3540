"""Small inputs with known answers."""

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from damagecast_engine.geometry.shapes import Shapes
from damagecast_engine.hazard.grid import Grid
from damagecast_engine.learners.survey import Survey
from damagecast_engine.models.outcomes import Ratio, States

# True to scale near its origin, so that metres on the plane are metres on the ground.
LOCAL = CRS("+proj=tmerc +lat_0=30 +lon_0=-85 +k=1 +datum=WGS84")


def shapes(*geometries, crs=LOCAL):
    parsed = [shapely.from_wkt(each) if isinstance(each, str) else each for each in geometries]
    return Shapes.from_shapely(parsed, crs)


def grid(cells, size=10):
    """A raster whose south-west corner is the origin."""
    cells = np.array(cells, float)
    return Grid.from_array(cells, (size, 0, 0, 0, -size, size * len(cells)), LOCAL)


def stars(seed, count, extent, radius):
    """Concave polygons at random."""
    random = np.random.default_rng(seed)
    angles = (np.arange(7) + random.uniform(0, 0.9, (count, 7))) * 2 * np.pi / 7
    points = random.uniform(0.3, 1, (count, 7)) * radius * np.exp(1j * angles)
    points += random.uniform(0, extent, (count, 2)) @ np.array([[1], [1j]])
    return shapely.polygons(np.stack([points.real, points.imag], axis=2))


def features(count=400, seed=0):
    """A table, and the hidden strain that damages its buildings."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "gust": random.uniform(30, 70, count),
            "depth": random.uniform(-2, 2, count).clip(0),
            "age": random.integers(0, 60, count).astype(float),
            "noise": random.normal(size=count),
            "roof": random.choice(["Gable", "hip ", "Flat, hip", None], count),
        }
    )
    strain = (frame.gust - 50) / 8 + frame.depth + (frame.age - 30) / 30 + (frame.roof == "Gable")
    frame.loc[random.random(count) < 0.05, "age"] = np.nan
    return frame, strain.to_numpy(float) + random.logistic(0, 0.4, count)


def survey(task="states", count=400, seed=0, hazards=("gust", "depth"), **options):
    frame, strain = features(count, seed)
    if task == "states":
        y, outcome = np.searchsorted([0, 2], strain).astype(float), States(["none", "some", "much"])
    else:
        y, outcome = (strain / 5).clip(0, 1), Ratio()
    return Survey.build(frame, y, outcome, hazards, **options)
