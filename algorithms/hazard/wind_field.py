"""damagecast:windfield"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterExtent

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm
from .wind_parameters import track, wind_parameters


class WindField(EngineAlgorithm):
    """Maps a cyclone's peak wind, or another of its measures, as a raster in degrees.

    The measures and the model are those of 'Cyclone wind at buildings'. There is a band for each
    storm or ensemble member in the track layer. By default the raster covers all that the wind
    reaches.
    """

    title = "Cyclone wind field"
    keywords = "holland,hurricane,typhoon,gust,footprint,swath,raster"

    def declare(self) -> list[Any]:
        measures = ("wind_ms", "gust_ms", "hours_34kt", "hours_50kt", "hours_64kt", "track_m")
        return [
            track(),
            p.choice("MEASURE", "Measure", measures),
            QgsProcessingParameterExtent("EXTENT", tr("Extent"), optional=True),
            p.number("CELL_SIZE", "Cell size (degrees)", 0.1, least=0.0001, most=5),
            *p.advanced(*wind_parameters()),
            p.raster_output("Wind field"),
        ]
