"""damagecast:buildingdensity"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class BuildingDensity(EngineAlgorithm):
    """Counts the other buildings within a radius of each building.

    Distances are over the ground, in metres, between centroids. A survey is only a sample of a
    town, so give all the town's footprints as well. The footprint that a building lies in is the
    building itself, and is not counted.
    """

    title = "Building density"
    keywords = "neighbours,neighbors,count,radius"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.number("RADIUS", "Radius (m)", 100, least=0.01, most=100_000),
            p.layer("FOOTPRINTS", "All footprints, if the buildings are a sample", optional=True),
            p.output_field("neighbours"),
            p.output("Buildings with density"),
        ]
