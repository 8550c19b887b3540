"""damagecast:damagehistory"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class DamageHistory(EngineAlgorithm):
    """Adds the mean damage that each place had in the years before an event.

    Only earlier events count, and a place with none gets 0. The past events are the layer's own
    rows, or another table's, with the same names for the place and the date. For a forecast, give
    the coming event's date.

    A model with this feature is validated by walking forward in time, so it needs the date too.
    """

    title = "Damage history"
    keywords = "previous,past,five years,vulnerability"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Areas or past events"),
            p.layer("HISTORY", "Past events, if in another table", optional=True),
            p.field("PLACE", "Id of the place"),
            p.text("TIME", "Field with the event's date", "date"),
            p.text("TARGET", "Field with the damage", "damage"),
            p.text("DATE", "Date for all rows"),
            *p.advanced(p.number("YEARS", "Years to look back", 5, least=0.01, most=1000)),
            p.output_field("past_mean"),
            p.output("Areas with history"),
        ]
