"""damagecast:preparesurvey"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class PrepareSurvey(EngineAlgorithm):
    """Gives a raw survey common field names and values, so that it can be stacked with others.

    Values are matched whatever their case and spacing, also inside cells that hold several. A
    field may be named by its old name or its new one. If you choose fields to keep, those that you
    rename or recode are kept too, and all others are dropped.

    The field 'event' gets the event's name. The field 'age' gets the event's year minus the year
    built, and is NULL where that year is blank, 0 or after the event.

    Stack the results with QGIS's 'Merge vector layers'.
    """

    title = "Prepare survey"
    keywords = "rename,recode,clean,stack,merge,age,event"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Survey"),
            p.table("RENAME", "Fields to rename", "Field", "New name"),
            p.table("RECODE", "Values to change", "Field", "Value", "New value"),
            p.table("NULLS", "Values that mean unknown", "Field", "Value"),
            p.fields("KEEP", "Fields to keep (all by default)", optional=True),
            p.text("EVENT", "Name of the event"),
            p.text("EVENT_DATE", "Year or date of the event"),
            p.field("YEAR_BUILT", "Year built", optional=True),
            p.output("Prepared survey"),
        ]
