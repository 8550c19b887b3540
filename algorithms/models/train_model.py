"""damagecast:trainmodel"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from .survey_parameters import LEARNERS, PRESETS, SELECTIONS, score_outputs, survey_parameters


class TrainModel(EngineAlgorithm):
    """Learns damage states or a damage ratio from a survey, and tests it on rows it has not seen.

    Numbered states are put in order. For named ones, list them from low to high; + merges and =
    names, as in none=0,light=1+2,heavy=3+4. Blanks, text in any case, and cells with several
    values all work.

    With hazard intensities, no learner predicts damage where all of them are zero, and 'auto'
    never predicts less damage for more hazard. Rows of unknown hazard are left out.

    Whole groups are held out if you give a group, and otherwise spatial blocks. The report gives a
    random split beside that, and a 90% range for each skill, which is wide if there are few groups.
    Tuning and selection are repeated inside each fold. The held-out
    layer has each row's prediction by a model that did not see it.

    Hyperparameters are scikit-learn's or XGBoost's, as in max_depth=5, criterion=entropy. With
    tuning, lists such as max_depth=[3,5,8] are searched. The depth curves and 'fragility' use the
    first hazard, and 'fragility' fits a curve for each value of the first category.

    A prior is curves from 'Import model', whose inputs are among the features. It decides at the
    weakest and strongest hazards, and for classes with few rows.

    Models of 'knn' and 'svm' hold training rows, so share them as you would the survey.
    """

    title = "Train model"
    keywords = "learn,fit,forest,boosting,validation,fragility,survey"

    def declare(self) -> list[Any]:
        tunings = ("none", "grid", "random", "out_of_bag")
        remedies = ("none", "class_weights", "oversample", "undersample")
        return [
            *survey_parameters(),
            p.choice("LEARNER", "Learner", LEARNERS),
            *p.advanced(
                p.model("PRIOR", "Published curves as a prior", optional=True),
                p.choice("PRESET", "A paper's settings", PRESETS),
                p.text("HYPERPARAMETERS", "Hyperparameters"),
                p.choice("TUNING", "Search for hyperparameters", tunings),
                p.number(
                    "TRIALS", "Trials of a random search", 20, least=1, most=10_000, whole=True
                ),
                p.choice("IMBALANCE", "Remedy for rare damage", remedies),
                p.choice("SELECTION", "Feature selection", ("none", *SELECTIONS)),
                p.level(),
                p.flag(
                    "DROP_ONE", "Report drop-one importance, which trains again for each feature"
                ),
                p.text("NAME", "Name of the model"),
                p.prefix("pred"),
            ),
            p.model_output(),
            p.report(),
            p.output("Held-out predictions", "HELD_OUT", optional=True),
            *score_outputs(),
        ]
