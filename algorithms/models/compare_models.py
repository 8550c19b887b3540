"""damagecast:comparemodels"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputString

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm
from .survey_parameters import LEARNERS, PRESETS, survey_parameters


class CompareModels(EngineAlgorithm):
    """Scores learners and sets of features on the same folds, beside the naive baseline.

    Without a choice of learners it compares auto, random_forest, gradient_boosting, decision_tree
    and knn. A feature set is a name and its fields, joined by + or semicolons. A paper's settings
    apply to the learners that it used.

    With sample sizes, each learner is also validated within random samples of those sizes. By
    event, the latest 30% of the groups are held out while the earlier ones are added in turn.

    The table has a row for each run, with its scores and the seconds spent fitting and predicting.
    """

    title = "Compare models"
    keywords = "benchmark,learners,learning curve,feature sets"

    def declare(self) -> list[Any]:
        return [
            *survey_parameters(),
            p.choices("LEARNERS", "Learners", LEARNERS),
            p.table("FEATURE_SETS", "Feature sets (all features by default)", "Name", "Fields"),
            *p.advanced(
                p.choice("PRESET", "A paper's settings", PRESETS),
                p.text("SAMPLE_SIZES", "Sample sizes for a learning curve, such as 50,100,200"),
                p.number("DRAWS", "Samples of each size", 3, least=1, most=1000, whole=True),
                p.flag("BY_EVENT", "Add a learning curve by event"),
            ),
            p.report(),
            p.output("Scores", optional=True),
            QgsProcessingOutputString("BEST_LEARNER", tr("Best learner")),
            QgsProcessingOutputString("BEST_FEATURES", tr("Best feature set")),
            p.figure("SKILL", "Best skill"),
        ]
