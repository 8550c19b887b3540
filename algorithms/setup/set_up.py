"""damagecast:setup"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputString

from ...bridge.install import install
from ...bridge.text import tr
from ...bridge.values import plain_value
from .. import parameters as p
from ..base import Algorithm

EXTRAS = ("bufr", "cluster", "roofs")


class Setup(Algorithm):
    """Downloads the engine that does DamageCast's computing: about 300 MB, and 1 GB on disk.

    The engine gets a Python environment of its own, and QGIS's packages are not touched. Run this
    once, and again when an upgrade asks for it. It uses QGIS's proxy settings.

    The extras are 'bufr' for ECMWF's ensemble tracks, 'cluster' for Dask, and 'roofs' for
    classifying roofs in imagery. 'roofs' adds PyTorch: about 250 MB, or 3 GB with an NVIDIA GPU or
    where PyTorch's own server cannot be reached.
    """

    title = "Set up the engine"
    keywords = "install,update,download,environment"

    def declare(self) -> list[Any]:
        return [
            p.choices("EXTRAS", "Extras", EXTRAS),
            QgsProcessingOutputString("PYTHON", tr("The engine's Python")),
        ]

    def processAlgorithm(
        self, parameters: dict[str, Any], context: Any, feedback: Any
    ) -> dict[str, Any]:
        extras = plain_value(self.parameterDefinition("EXTRAS"), parameters, context)
        return {"PYTHON": str(install(extras, feedback))}
