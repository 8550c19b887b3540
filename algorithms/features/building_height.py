"""damagecast:buildingheight"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class BuildingHeight(EngineAlgorithm):
    """Adds each building's height above the ground, from a surface model.

    height_m is the mean and height_max the greatest height, from the cells that lie wholly under
    the footprint. The ground is the terrain model's mean there. Without one it is the lowest
    surface within 8 m, which makes buildings on a slope too tall.
    """

    title = "Building height"
    keywords = "dsm,dtm,lidar,height"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.raster("DSM", "Surface model"),
            p.raster("DTM", "Terrain model", optional=True),
            *p.advanced(p.height_unit(), p.prefix()),
            p.output("Buildings with height"),
        ]
