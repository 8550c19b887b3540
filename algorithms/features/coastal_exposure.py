"""damagecast:coastalexposure"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class CoastalExposure(EngineAlgorithm):
    """Adds each building's distance to the coast, and the buildings that shield it.

    coast_m is the distance over the ground, in metres, from the building's centroid to the nearest
    point of the coastline. For polygons that is their outline, including that of any lakes.

    shielding is the number of other footprints that the line to that point crosses. A survey is
    only a sample of a town, so give all the town's footprints as well.

    For areas, give a tolerance to add coast_len: the metres of coastline in the area or that near
    it. Boundaries seldom follow a coastline from another source, so allow for their gap.
    """

    title = "Coastal exposure"
    keywords = "coast,shore,distance,shielding,surge"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.layer("COASTLINE", "Coastline (lines or polygons)"),
            p.layer("FOOTPRINTS", "All footprints, if the buildings are a sample", optional=True),
            *p.advanced(
                p.number(
                    "COAST_TOLERANCE", "For areas: add the length of coast within this many metres"
                ),
                p.prefix(),
            ),
            p.output("Buildings with coastal exposure"),
        ]
