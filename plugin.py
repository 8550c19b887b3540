"""The plugin's life in QGIS."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication

from .algorithms.provider import Provider
from .bridge import engine


class DamageCastPlugin:
    """Adds the toolbox. `qgis_process` calls only `initProcessing`."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Provider | None = None

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            self.provider.add_workflows()

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        engine.stop_all()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
