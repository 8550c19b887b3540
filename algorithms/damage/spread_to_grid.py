"""damagecast:spreadtogrid"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class SpreadToGrid(EngineAlgorithm):
    """Spreads values from areas over a regular grid, by where their buildings are.

    Totals, such as houses destroyed, are shared out and still add up. Rates are averaged over the
    areas in a cell, weighted by their buildings there. An area with no buildings, or every area
    if you give none, is spread evenly over its ground.

    The field 'weight' holds each cell's buildings, or its km² of ground. A table with a row for
    each area and event gives a cell for each event.
    """

    title = "Spread to a grid"
    keywords = "disaggregate,downscale,dasymetric,grid"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Areas"),
            p.fields("FIELDS", "Totals to share out", optional=True),
            p.fields("RATES", "Rates to average", optional=True),
            p.layer("BUILDINGS", "Buildings", optional=True),
            p.number("CELL_SIZE", "Cell size (degrees)", 0.1, least=0.0001, most=10),
            *p.advanced(
                p.field(
                    "BUILDING_COUNT", "Buildings in each of their rows", "BUILDINGS", optional=True
                ),
                p.field("COUNT", "Buildings in each area, to weigh rates by", optional=True),
                p.field("EVENT", "Event", optional=True),
            ),
            p.output("Grid"),
        ]
