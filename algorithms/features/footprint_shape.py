"""damagecast:footprintshape"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class FootprintShape(EngineAlgorithm):
    """Measures each footprint, and the aggregate of buildings that it shares walls with.

    area_m2, perim_m and vertices describe the footprint. Points on a straight wall are not
    counted as vertices.

    Buildings join an aggregate along at least 1 m of wall. agg_id numbers it, and agg_units,
    agg_area, agg_mean and agg_verts give its buildings, its total and mean area, and the vertices
    of its outline. position is isolated, end, corner or middle.
    """

    title = "Footprint shape"
    keywords = "area,perimeter,vertices,aggregate,adjacent,masonry"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            *p.advanced(
                p.number("TOLERANCE", "Widest gap in a shared wall (m)", 0.3, least=0.01, most=5),
                p.prefix(),
            ),
            p.output("Buildings with shape"),
        ]
