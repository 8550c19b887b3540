"""damagecast:sampledata"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterFolderDestination

from ...bridge.text import tr
from .. import parameters as p
from ..base import EngineAlgorithm


class SampleData(EngineAlgorithm):
    """Makes a synthetic coastal town to try the toolbox on.

    The folder gets footprints, a coastline, hazard layers and a damage survey. Its README.txt
    lists them. All of it is made up from the seed.
    """

    title = "Make sample data"
    keywords = "demo,example,synthetic,town,tutorial"

    def declare(self) -> list[Any]:
        return [
            p.number("BUILDINGS", "Buildings", 3000, least=1, whole=True),
            *p.advanced(p.seed()),
            QgsProcessingParameterFolderDestination("OUTPUT", tr("Folder")),
        ]
