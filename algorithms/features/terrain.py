"""damagecast:terrain"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class Terrain(EngineAlgorithm):
    """Adds the mean and the spread of elevation, slope and ruggedness, for areas or buildings.

    elev_m and rugged are in metres, and slope in degrees, whatever the raster's CRS. The fields
    ending in _sd are standard deviations. Slope is Horn's, and ruggedness is Riley's index, which
    grows with the cell size: train and predict with the same raster.
    """

    title = "Terrain"
    keywords = "dem,elevation,slope,ruggedness,topography"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Buildings or areas"),
            p.raster("DEM", "Elevation raster"),
            *p.advanced(p.height_unit(), p.prefix()),
            p.output("Buildings with terrain"),
        ]
