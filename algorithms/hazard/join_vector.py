"""damagecast:joinhazardvector"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from .join_parameters import join_parameters


class JoinHazardVector(EngineAlgorithm):
    """Adds the hazard at each building, from a grid of points or from zones.

    From points, a building takes the nearest value, or the mean of the nearest four weighted by
    inverse squared distance. Beyond the greatest distance it gets NULL. By default that distance
    is 1.5 times the spacing of the points nearby. For areas, 'inside' takes the statistic of the
    points within each.

    From zones, the statistic is weighted by area. Where zones overlap, the highest value holds.
    Ground between zones is treated as nodata, and ground beyond their extent as outside. A field
    of text gives the class that covers most of the footprint, and 'shares' a field for each class.

    Units, nodata and the field to compare with work as in 'Join hazard raster'. With the unit
    'auto', a field name such as gust_mph gives the unit.
    """

    title = "Join hazard points or zones"
    keywords = "nearest,interpolate,grid,zones,gust,wind,flood"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.layer("HAZARD", "Hazard points or zones"),
            p.field("HAZARD_FIELD", "Field with the hazard", of="HAZARD"),
            p.choice("METHOD", "Method for points", ("nearest", "interpolated", "inside")),
            p.number("MAX_DISTANCE", "Greatest distance to a point (m)"),
            *join_parameters(),
        ]
