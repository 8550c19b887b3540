"""A made-up coastal town of any size, and the hurricane that hits it.

The sea lies to the south. Coordinates are metres from the town's south-west corner until `ORIGIN`
is added.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..arrays import Floats

CRS = "EPSG:32616"
ORIGIN = np.array([600_000.0, 3_340_000.0])
STATES = ("none", "minor", "major", "destroyed")
ROOFS = ("gable", "hip", "flat")
_LOT_M = 26.0
_STREET_M = 16.0
_L_SHAPE = np.array([[-1, -1], [1, -1], [1, 0.3], [0.2, 0.3], [0.2, 1], [-1, 1]]) / 2


@dataclass(frozen=True)
class Town:
    """`buildings` has a row for each of the six-cornered `outlines`."""

    size: float
    centres: Floats
    outlines: Floats
    buildings: pd.DataFrame
    seed: int

    @classmethod
    def generate(cls, count: int, seed: int = 0) -> "Town":
        """Houses in blocks along a bending shore."""
        generator = np.random.default_rng(seed)
        side = int(np.ceil(np.sqrt(1.15 * count)))
        lots = np.sort(generator.choice(side * side, count, replace=False))
        line, column = np.divmod(lots, side)
        x = column * _LOT_M + column // 8 * _STREET_M
        inland = 40 + line * _LOT_M + line // 2 * _STREET_M
        size = side * (_LOT_M + _STREET_M / 8)
        centres = np.column_stack([x, inland + shore(x, size)]) + generator.uniform(
            -2, 2, (count, 2)
        )
        corners = _L_SHAPE * generator.uniform([10, 9], [17, 14], (count, 1, 2)) @ [1, 1j]
        angles = generator.integers(0, 4, count) * np.pi / 2 + generator.normal(0, 0.08, count)
        turned = corners * np.exp(1j * angles)[:, None]
        outlines = centres[:, None] + np.stack([turned.real, turned.imag], axis=2)
        # Streets were built at one time, and in one style.
        street = generator.random((side // 8 + 1, side // 2 + 1, 2))[column // 8, line // 2]
        roof = np.where(generator.random(count) < 0.6, street[:, 1], generator.random(count))
        buildings = pd.DataFrame(
            {
                "year_built": (1955 + 55 * street[:, 0] + generator.integers(0, 12, count)).astype(
                    int
                ),
                "stories": 1 + (generator.random(count) < 0.3),
                "roof_shape": np.take(ROOFS, np.searchsorted([0.5, 0.8], roof)),
                "walls": np.where(generator.random(count) < 0.35, "masonry", "wood"),
                "floor_m": generator.choice([0.3, 0.6, 2.4], count, p=[0.55, 0.3, 0.15]),
            }
        )
        return cls(size, centres, outlines, buildings, seed)

    def footprints(self) -> Any:
        """The outlines as shapely polygons."""
        return shapely.polygons(self.outlines + ORIGIN)

    def coast(self) -> Any:
        """The shore as a line that runs well past the town."""
        x = np.arange(-0.3 * self.size - 200, 1.3 * self.size + 200, 15)
        return shapely.linestrings(np.column_stack([x, shore(x, self.size)]) + ORIGIN)

    def inland(self, x: Floats, y: Floats) -> Floats:
        """The distance north of the shore, as a share of the town's size."""
        return (y - shore(x, self.size)) / self.size

    def ground(self, x: Floats, y: Floats) -> Floats:
        """Height above the sea in metres."""
        hollows = 0.5 * np.sin(9 * x / self.size) * np.sin(7 * y / self.size)
        return 0.4 + 7 * self.inland(x, y) + hollows

    def surge(self, x: Floats, y: Floats) -> Floats:
        """Water depth in metres, and NaN on dry land."""
        depth = 2.4 + 1.2 * x / self.size - self.ground(x, y)
        return np.where(depth > 0, depth, np.nan)

    def gust(self, x: Floats, y: Floats) -> Floats:
        """Peak gust in m/s, strongest in the east and at the shore."""
        eyewall = np.exp(-(((x / self.size - 0.85) / 0.6) ** 2))
        return (38 + 30 * eyewall) * (1 - 0.12 * np.clip(self.inland(x, y), 0, 2))

    def damage(self) -> Floats:
        """Each building's rank in `STATES`, from a rule that a good model should find."""
        x, y = self.centres.T
        table = self.buildings
        wind = 5.5 * np.log(self.gust(x, y) / 50) + (1990 - table["year_built"]) / 45
        wind += 0.4 * (table["walls"] == "wood") - 0.5 * (table["roof_shape"] == "hip")
        water = 1.1 * np.maximum(np.nan_to_num(self.surge(x, y)) - table["floor_m"], 0)
        noise = np.random.default_rng([self.seed, 1]).logistic(0, 0.35, len(table))
        return np.searchsorted([0.2, 1.5, 2.9], wind + water + noise)

    def cells(self, function: Any, cell: float) -> tuple[Floats, tuple[float, ...]]:
        """A function of x and y on a grid around the town, and the grid's affine transform."""
        (west, south), (east, north) = (
            self.centres.min(axis=0) - 150,
            self.centres.max(axis=0) + 150,
        )
        x = (west + np.arange(0, east - west + cell, cell) + cell / 2).astype(np.float32)
        y = (north - np.arange(0, north - south + cell, cell) - cell / 2).astype(np.float32)
        values = np.broadcast_to(function(x[None], y[:, None]), (len(y), len(x)))
        return values, (cell, 0, ORIGIN[0] + west, 0, -cell, ORIGIN[1] + north)


def shore(x: Floats, size: float) -> Floats:
    """The shore's northing."""
    return size * (0.05 * np.sin(5 * x / size) + 0.015 * np.sin(17 * x / size + 1))
