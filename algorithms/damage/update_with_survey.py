"""damagecast:updatewithsurvey"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from ..models.survey_parameters import STATES_LABEL


class UpdateWithSurvey(EngineAlgorithm):
    """Corrects a prediction with the first inspections after an event, overall and near them.

    The inspections are a field of the layer that is blank elsewhere, or of a separate layer whose
    points are matched to buildings. Inspected buildings get what was found. Record undamaged
    buildings too: inspections of damage alone make the whole map too dark.

    A known total scales the result so that it adds up: the buildings in the chosen state or worse,
    or for a ratio the damage in whole buildings. It also works without inspections.

    The corrected fields start with upd, and the old ones stay. Give that prefix to later steps.
    """

    title = "Update with inspections"
    keywords = "correct,calibrate,survey,assimilate,total"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Predicted damage"),
            p.layer("SURVEY", "Inspections, if in another layer", optional=True),
            p.text("TARGET", "Field with the observed damage"),
            p.number("TOTAL", "Known total"),
            *p.advanced(
                p.text("STATES", STATES_LABEL),
                p.number(
                    "MAX_DISTANCE", "Greatest distance from an inspection to its building (m)", 30
                ),
                p.state(),
                p.count(),
                p.prediction_prefix(),
                p.ratio_scale(),
                p.text("OUTPUT_PREFIX", "Prefix for the new fields", "upd"),
            ),
            p.output("Corrected damage"),
            p.figure("INSPECTED", "Inspected buildings"),
            p.figure("TOTAL_BEFORE", "Total before"),
            p.figure("TOTAL_AFTER", "Total after"),
        ]
