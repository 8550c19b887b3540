"""damagecast:describemodel"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class DescribeModel(EngineAlgorithm):
    """Shows a model's card: what it needs, what it predicts, how it scored and where it came from.

    Scripts also get NAME, METHOD, VERDICT, LIMITS, STATES, SKILL and INPUTS among the results.
    """

    title = "Describe model"
    keywords = "card,inspect,inputs,provenance"

    def declare(self) -> list[Any]:
        return [p.model(), p.report(), p.figure("SKILL", "Skill")]
