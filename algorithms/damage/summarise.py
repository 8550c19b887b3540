"""damagecast:summarise"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class Summarise(EngineAlgorithm):
    """Totals a prediction by area, or on a grid, and writes a one-page situation report.

    'damaged' is the expected number of buildings in the chosen state or worse, or for a ratio the
    damage in whole buildings. dmg_low and dmg_high include the model's error for a whole event, so
    they do not shrink with more buildings, and do not add up. dmg_rate is the share of the
    buildings with a prediction, and no_pred counts the others. state_0, state_1 and so on are the
    expected counts. A loss from 'Estimate loss' gets the same fields.

    Other fields can be summed or averaged, and a category gives each value's share.

    A building belongs to the area of its centroid. A grid cell is split among the areas that it
    overlaps, by their buildings if you give those. Rows in no area are counted in the log.
    """

    title = "Summarise by area"
    keywords = "aggregate,total,district,grid,report,situation,shares"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Buildings or cells"),
            p.layer("AREAS", "Areas (a grid by default)", optional=True),
            p.number("CELL_SIZE", "Cell size of the grid (m)", 1000, least=1),
            p.count(),
            p.state(),
            *p.advanced(
                p.fields("FIELDS", "Fields to sum", optional=True),
                p.fields("RATES", "Fields to average", optional=True),
                p.field("CATEGORY", "Category to give shares of", optional=True),
                p.layer("BUILDINGS", "Buildings to split cells by", optional=True),
                p.field("LABEL", "Name of each area", "AREAS", optional=True),
                p.prediction_prefix(),
                p.ratio_scale(),
                p.level(),
                p.text("OUTPUT_PREFIX", "Prefix for the new fields"),
            ),
            p.output("Summary"),
            p.report(),
            *p.total_figures(),
            p.figure("OUTSIDE", "Rows in no area"),
        ]
