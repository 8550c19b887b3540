"""damagecast:importmodel"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputString

from ...bridge.built_in import built_in_models
from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm
from ..hazard.join_parameters import UNITS
from .survey_parameters import STATES_LABEL


class ImportModel(EngineAlgorithm):
    """Makes a model from published curves, from your own fitted model, or from a built-in one.

    Curves come as a table or as OpenQuake's NRML. A table has a column of hazard whose name gives
    the unit (depth_m, gust_mph, pga_g) and a column for each curve, or the columns curve, measure,
    unit, state, median and beta. Hazus's depth tables and SimCenter's fragility tables work too.

    Pair each of your building classes with a curve; * stands for any other class. Without pairs,
    your classes must be the curves' names. A class with no curve gets no prediction. The model
    needs depth_m, floor_m, gust_ms, pga_g, sa03_g and so on, as its curves do. If the layer also
    has a field such as pga_sigma, that uncertainty goes into the probabilities.

    XGBoost models (.json, .ubj) and scikit-learn estimators or pipelines (.joblib) are converted,
    and checked against the original. Opening a joblib file runs any code in it, so you must say
    that you trust it. A regressor needs the value of total damage, 1 or 100.
    """

    title = "Import model"
    keywords = "curves,fragility,vulnerability,hazus,jrc,openquake,nrml,xgboost,joblib,built-in"

    def declare(self) -> list[Any]:
        return [
            p.choice("BUILT_IN", "Built-in model", list(built_in_models()), optional=True),
            p.file("FILE", "Or a file of curves or a fitted model", optional=True),
            p.table("CLASSES", "Curve for each of your classes", "Class", "Curve"),
            p.layer("CLASS_TABLE", "Or a table with the columns class and curve", optional=True),
            p.text("CLASS_FIELD", "Name of the buildings' field with the class", "class"),
            p.flag("TRUST", "I trust this file (needed for joblib)"),
            *p.advanced(
                p.text("MEASURE", "Measure of hazard, if the file has none or several"),
                p.choice("UNIT", "Unit of hazard, if the file names none", ("auto", *UNITS)),
                p.choice(
                    "DEPTH_FROM", "Where the curves measure depth from", ("auto", "ground", "floor")
                ),
                p.ratio_scale(),
                p.text("STATES", STATES_LABEL),
                p.text("FEATURES", "A fitted model's inputs in order, if it does not name them"),
                p.text("NAME", "Name of the model"),
            ),
            p.model_output(),
            QgsProcessingOutputString("INPUTS", tr("Fields that the model needs")),
        ]
