"""damagecast:selectfeatures"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputString

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm
from .survey_parameters import LEARNERS, SELECTIONS, survey_parameters


class SelectFeatures(EngineAlgorithm):
    """Finds the features that are worth collecting, and tests whether choosing them helps.

    'boruta' keeps features that beat shuffled copies of all features in a forest. 'forward' adds,
    and 'backward' removes, one feature at a time while the learner's held-out error falls.
    'best_subset' tries every combination of up to 10 features. 'correlation' drops a number that
    is nearly a copy of an earlier one. Hazard intensities always stay.

    The skill with selection comes from repeating the selection inside each fold. The selected
    features can be given to 'Train model' as they are.
    """

    title = "Select features"
    keywords = "boruta,stagewise,stepwise,subset,correlation"

    def declare(self) -> list[Any]:
        return [
            *survey_parameters(),
            p.choice("METHOD", "Method", SELECTIONS),
            *p.advanced(
                p.choice(
                    "LEARNER", "Learner that scores the features", LEARNERS, default="random_forest"
                ),
                p.text("HYPERPARAMETERS", "Hyperparameters"),
                p.number("CORRELATION", "Greatest correlation", 0.99, least=0.1, most=1),
            ),
            p.report(),
            QgsProcessingOutputString("SELECTED", tr("Selected features")),
            p.figure("SKILL", "Skill with selection"),
            p.figure("SKILL_ALL", "Skill with all features"),
        ]
