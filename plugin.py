"""The plugin's life in QGIS."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, Qt, QTranslator

from .algorithms.base import icon
from .algorithms.provider import Provider
from .bridge import engine
from .bridge.environment import PLUGIN_FOLDER
from .bridge.text import tr

_MENU = "&DamageCast"


class DamageCastPlugin:
    """Adds the toolbox and the panel. `qgis_process` calls only `initProcessing`."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.action: Any = None
        self.offer: Any = None
        self.panel: Any = None
        self._translator = QTranslator()
        if self._translator.load(
            QLocale(QgsApplication.locale()), "damagecast", "_", str(PLUGIN_FOLDER / "i18n")
        ):
            QCoreApplication.installTranslator(self._translator)

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            self.provider.add_workflows()

    def initGui(self) -> None:
        # Widgets are imported here, which spares qgis_process the time.
        from qgis.PyQt.QtWidgets import QAction

        from .ui.first_run import SetupOffer, engine_is_ready

        self.initProcessing()
        self.action = QAction(icon(), tr("Assess damage"), self.iface.mainWindow())
        self.action.triggered.connect(self.show_panel)
        self.iface.addToolBarIcon(self.action)
        self.iface.addPluginToMenu(_MENU, self.action)
        self.offer = SetupOffer(self.iface.messageBar())
        if not engine_is_ready():
            self.offer.show()

    def show_panel(self) -> None:
        """Open the panel, which starts the engine the first time."""
        from .ui.panel import Panel

        if self.panel is None:
            self.panel = Panel(self.iface, self.offer)
            self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
            self.panel.read_model()
        self.panel.setUserVisible(True)

    def unload(self) -> None:
        if self.panel is not None:
            self.panel.runner.cancel()
            self.iface.removeDockWidget(self.panel)
            self.panel.deleteLater()
        if self.action is not None:
            self.offer.runner.cancel()
            self.offer.close()
            self.iface.removeToolBarIcon(self.action)
            self.iface.removePluginMenu(_MENU, self.action)
            self.action.deleteLater()
        engine.stop_all()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        QCoreApplication.removeTranslator(self._translator)
        self.provider = self.action = self.offer = self.panel = None
