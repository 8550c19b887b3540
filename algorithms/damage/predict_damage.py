"""damagecast:predictdamage"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class PredictDamage(EngineAlgorithm):
    """Predicts each building's damage with a model, and styles the result.

    For states: pred_state is the label and pred_rank its rank from 0. pred_p0, pred_p1 and so on
    are the chances of each state. To count buildings, add up the chances and not the labels.

    For a ratio: pred_value is the expected damage, pred_low and pred_high its interval, and
    pred_pass the chance of reaching the threshold. A forest adds its trees' range as pred_q05 and
    pred_q95.

    pred_note says why a row has no prediction, or in what it is unlike the training data. The log
    counts the notes. On request, pred_why1 to pred_why3 name the inputs that most set a building
    apart from the others in the layer.

    Inputs are matched to fields by name. A mapped field whose name ends in another unit than the
    input's, such as gust_mph for gust_ms, is converted.
    """

    title = "Predict damage"
    keywords = "apply,model,classify,probability,map"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            p.model(),
            p.mapping(),
            *p.advanced(
                p.prefix("pred"),
                p.flag("REASONS", "Add each building's three main reasons"),
                p.level(),
                p.threshold(),
                p.check_units(),
            ),
            p.output("Predicted damage"),
            p.figure("PREDICTED", "Rows with a prediction"),
            p.figure("NOT_PREDICTED", "Rows without a prediction"),
            p.figure("NOTED", "Predictions with a note"),
        ]
