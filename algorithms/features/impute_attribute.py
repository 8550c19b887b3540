"""damagecast:imputeattribute"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from ..models.survey_parameters import LEARNERS


class ImputeAttribute(EngineAlgorithm):
    """Fills the blanks in a category, such as roof shape, from the neighbours and other fields.

    A model learns the category from each class's share among the other buildings within the
    radius, and from any features. With several radii, the one whose vote does best is used.

    'filled' has the known values as they are, and the likeliest class in each blank. filled_p is
    the chance that a filled value is right, and filled_new is 1 in those rows.

    For classes such as simple_gable and cross_hip, type and complexity can be predicted apart and
    then combined. The report gives held-out accuracy beside the plain vote and the commonest class.
    """

    title = "Fill blanks from neighbours"
    keywords = "impute,missing,roof,category,vote"

    def declare(self) -> list[Any]:
        learners = [name for name in LEARNERS[:10] if name != "two_stage"]
        return [
            p.layer(),
            p.field("FIELD", "Category with blanks"),
            p.fields("FEATURES", "Other fields that tell something", optional=True),
            p.number("RADIUS", "Radius (m)", 80, least=1, most=100_000),
            *p.advanced(
                p.text("RADII", "Or radii to choose from, such as 50,80,100,150"),
                p.text("UNKNOWN", "Value that counts as a blank", "unknown"),
                p.flag("SPLIT_ROOFS", "Predict roof type and complexity apart"),
                p.choice("LEARNER", "Learner", learners),
                p.seed(),
            ),
            p.output_field("filled"),
            p.output("Buildings with blanks filled"),
            p.report(),
            p.figure("FILLED", "Blanks filled"),
            p.figure("ACCURACY", "Held-out accuracy"),
        ]
