"""damagecast:sourcedistance"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterPoint

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm


class SourceDistance(EngineAlgorithm):
    """Adds the distance in metres to an epicentre, a fault or any other source.

    The source is a layer of points, lines or polygons, or one point. Inside a polygon the distance
    is 0. With a depth, it is the distance to the source that far below the ground. A name that
    ends in another unit, such as source_km, gives that unit.
    """

    title = "Distance to a source"
    keywords = "epicentre,epicenter,fault,hypocentre,river,distance"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.layer("SOURCE", "Source", optional=True),
            QgsProcessingParameterPoint("POINT", tr("Or a point"), optional=True),
            *p.advanced(p.number("DEPTH", "Depth of the source (m)", 0, most=1e6)),
            p.output_field("source_m"),
            p.output("Buildings with distance"),
        ]
