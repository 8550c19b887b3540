"""damagecast:joinhazardraster"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterBand

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm
from .join_parameters import join_parameters


class JoinHazardRaster(EngineAlgorithm):
    """Adds the hazard under each building, from a raster in any CRS and of any size.

    Each cell counts by the area of the footprint that lies in it, and a point takes its cell.
    'coverage' is the share of the footprint that has data, or for a depth that is wet. For
    areas, 'sum' gives a population, and 'shares' a field for each class of a land cover or zone.
    A ShakeMap's uncertainty is added as a field ending in _sigma.

    With the unit 'auto', the raster's own unit is used if it declares one, and otherwise its values
    are taken as they are. Results are in metres, m/s or g, unless the new field's name ends in
    another unit, as depth_ft and gust_mph do.

    A building outside the raster gets NULL. So does one on nodata, unless the raster holds water:
    then it is dry, with a depth of 0. A hole that a flood model cut out for a building is filled
    from the water around it. The log counts each case.

    With a field to compare with, a second field ending in _rel holds the water above that height
    (negative if a depth stays below the floor), or any other hazard divided by that value. The
    field is read in the hazard's unit, unless you choose another.
    """

    title = "Join hazard raster"
    keywords = "zonal,statistics,sample,depth,flood,surge,wind,shaking"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.raster("HAZARD", "Hazard raster"),
            *p.advanced(QgsProcessingParameterBand("BAND", tr("Band"), 1, "HAZARD")),
            *join_parameters(),
        ]
