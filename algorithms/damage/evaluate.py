"""damagecast:evaluate"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from ..models.survey_parameters import STATES_LABEL, score_outputs, target_parameters


class Evaluate(EngineAlgorithm):
    """Scores predictions against observed damage, and maps the errors.

    By default it scores the fields that 'Predict damage' wrote. For another tool's predictions,
    give the field with its state or ratio, its probability fields from the lowest state to the
    highest, or both. A label alone is scored as a certain forecast. A ratio must be on the observed
    one's scale, and is scored as it is, even where it strays out of range.

    The error field is the predicted minus the observed rank or ratio. The naive baseline knows the
    observed rows' own average, so it is harder to beat than in training.
    """

    title = "Evaluate predictions"
    keywords = "score,accuracy,validate,error,confusion"

    def declare(self) -> list[Any]:
        return [
            p.layer(label="Predictions with observations"),
            p.field("TARGET", "Observed damage"),
            p.text("STATES", STATES_LABEL),
            p.field("PREDICTED", "Another tool's prediction", optional=True),
            p.fields("PROBABILITIES", "Another tool's probabilities", optional=True),
            p.field("GROUP", "Event or place, to score apart", optional=True),
            *p.advanced(*target_parameters(), p.prediction_prefix(), p.output_field("error")),
            p.report(),
            p.output("Errors", optional=True),
            *score_outputs(),
        ]
