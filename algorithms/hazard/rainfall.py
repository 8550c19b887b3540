"""damagecast:rainfall"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessing, QgsProcessingParameterMultipleLayers

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm


class Rainfall(EngineAlgorithm):
    """Adds the total rain, and the most in any 6 and 24 hours, from a series of rasters such as GPM.

    rain_mm, rain_6h and rain_24h are in millimetres. They are found for each cell, and then
    averaged over each footprint or area. A window that is not a whole number of steps is NULL.

    Files with times in their names are put in order, and a gap in the series is an error. Other
    files, and the bands of one file, are taken in the order given and need the hours per step.
    A unit ending in /h is a rate, and the others are the amount in each step. GPM's GeoTIFFs hold
    tenths of a millimetre.
    """

    title = "Rainfall"
    keywords = "rain,precipitation,gpm,imerg,accumulation"

    def declare(self) -> list[Any]:
        rasters = QgsProcessing.SourceType.TypeRaster
        return [
            p.layer(label="Buildings or areas"),
            QgsProcessingParameterMultipleLayers("RASTERS", tr("Rain rasters"), rasters),
            p.choice("UNIT", "Their unit", ("mm/h", "mm", "0.1mm/h", "0.1mm")),
            p.number("STEP_HOURS", "Hours per raster or band", least=0.01, most=744),
            *p.advanced(p.prefix()),
            p.output("Buildings with rain"),
        ]
