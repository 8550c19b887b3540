"""damagecast:annualloss"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class AnnualLoss(EngineAlgorithm):
    """Adds the expected annual loss, from the losses at several return periods.

    It is the area under loss against yearly chance, by trapezoids. Events rarer than the longest
    period cost as much as it does. Those more frequent than the shortest cost nothing, so include
    a period with no loss. The periods may be in any order.
    """

    title = "Annual loss"
    keywords = "ead,aal,expected annual damage,return period,risk"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Losses"),
            p.table("LOSSES", "Loss at each return period", "Field", "Return period (years)"),
            p.output_field("annual"),
            p.output("Annual loss"),
            p.figure("TOTAL", "Expected annual loss"),
        ]
