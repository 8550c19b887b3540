"""damagecast:componentdamage"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class ComponentDamage(EngineAlgorithm):
    """Computes each building's damage ratio from the observed damage to its parts.

    The survey has a field for each part, with the share of it that was damaged. The table of costs
    has the columns 'field' and 'share': the part's share of the building's cost. The ratio is the
    sum of their products. A blank observation of a part that has a cost gives NULL.

    An optional column 'type' gives building types their own shares; a row with no type holds for
    all others. An optional column 'component' groups the parts, and adds a field for each group.
    """

    title = "Damage ratio from components"
    keywords = "flood,survey,cost,sub-component,ratio"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Survey"),
            p.layer("COSTS", "Table of cost shares"),
            p.field("TYPE_FIELD", "Type of each building", optional=True),
            *p.advanced(p.ratio_scale()),
            p.output_field("ratio"),
            p.output("Damage ratios"),
        ]
