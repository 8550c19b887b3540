"""damagecast:estimateloss"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class EstimateLoss(EngineAlgorithm):
    """Turns predicted damage into money lost.

    A building's value is a field, or a price per square metre times its floor area. Prices can
    differ by class; the single price then serves any other class. The floor area is the footprint,
    or a field, times any storeys.

    For a prediction of states, give the share of the value that is lost in each, such as
    0,0.05,0.4,1. The loss is weighted by the states' chances.

    'loss' is the row's expected loss and loss_value its whole value, both times its buildings.
    The total's interval includes the model's error for a whole event, but none in the prices.
    """

    title = "Estimate loss"
    keywords = "cost,money,value,price,economic"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Predicted damage"),
            p.text("STATE_RATIOS", "Share of the value lost in each state"),
            p.field("VALUE", "Value of one building", optional=True),
            p.number("PRICE", "Or a price per m²"),
            p.table("PRICES", "Prices per m² by class", "Class", "Price"),
            p.field("CLASS_FIELD", "Class of each building", optional=True),
            p.count(),
            *p.advanced(
                p.layer("PRICE_TABLE", "A table with the columns class and price", optional=True),
                p.field("AREA", "Area of one floor (m²)", optional=True),
                p.field("STOREYS", "Storeys", optional=True),
                p.prediction_prefix(),
                p.field("RATIO", "Any damage ratio, in place of a prediction", optional=True),
                p.ratio_scale(),
                p.level(),
            ),
            p.output_field("loss"),
            p.output("Losses"),
            *p.total_figures(),
        ]
