"""damagecast:classifyroofs"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm
from .roof_parameters import chip_parameters, imagery


class ClassifyRoofs(EngineAlgorithm):
    """Finds each building's roof type in imagery, with a model from 'Train roof classifier'.

    'roof' is the class and roof_p its probability. A roof is 'unknown' if it has no imagery, has
    too few pixels, looks like none of the training roofs, or is not sure enough; roof_note says
    which. 'Fill blanks from neighbours' can then fill those.

    roof_next numbers the roofs whose labels would teach the model most.

    It needs the engine's 'roofs' extra, and uses an NVIDIA GPU if there is one. An XYZ or WMS layer
    is fetched around the buildings at 15 cm a pixel; check that its terms allow that.
    """

    title = "Classify roofs"
    keywords = "roof,imagery,orthophoto,gable,hip"

    def declare(self) -> list[Any]:
        return [
            p.layer(),
            imagery(),
            p.model(label="Roof model"),
            *p.advanced(
                p.number("MIN_PROBABILITY", "Least probability of a known roof", 0.6, most=1),
                p.number("SUGGESTIONS", "Roofs to suggest for labelling", 50, whole=True),
                *chip_parameters(),
            ),
            p.output_field("roof"),
            p.output("Buildings with roof type"),
            p.figure("UNKNOWN", "Unknown roofs"),
        ]
