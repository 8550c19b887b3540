"""The DamageCast section of the toolbox."""

from __future__ import annotations

import pkgutil
from pathlib import Path

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..bridge import settings
from ..bridge.environment import PLUGIN_FOLDER
from ..bridge.text import tr
from .base import GROUPS, Algorithm, icon

_SETTINGS = {
    settings.PYTHON: ("Python of the engine (blank for the one from 'Set up')", "", Setting.FILE),
    settings.THREADS: ("Threads (0 for all cores)", 0, Setting.INT),
    settings.CLUSTER: ("Address of a Dask scheduler", "", Setting.STRING),
    settings.WHEELS: ("Folder of wheels, to set up without a network", "", Setting.FOLDER),
}


def algorithm_classes() -> list[type[Algorithm]]:
    """Every algorithm in the groups' folders."""
    classes = []
    for group in GROUPS:
        for found in pkgutil.iter_modules([str(Path(__file__).with_name(group))]):
            # QGIS watches this function, and not importlib, for the modules to drop on a reload.
            module = __import__(f"{__package__}.{group}.{found.name}", fromlist=["__name__"])
            classes += [
                value
                for value in vars(module).values()
                if isinstance(value, type)
                and issubclass(value, Algorithm)
                and value.__module__ == module.__name__
            ]
    return classes


class Provider(QgsProcessingProvider):
    """Offers the algorithms and the bundled workflows."""

    _with_workflows = False

    def id(self) -> str:
        return "damagecast"

    def name(self) -> str:
        return "DamageCast"

    def icon(self) -> QIcon:
        return icon()

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        for name, (label, default, kind) in _SETTINGS.items():
            ProcessingConfig.addSetting(
                Setting(self.name(), name, tr(label), default, valuetype=kind)
            )
        ProcessingConfig.readSettings()
        return True

    def unload(self) -> None:
        for name in _SETTINGS.keys() & ProcessingConfig.settings.keys():
            ProcessingConfig.removeSetting(name)

    def supportsNonFileBasedOutput(self) -> bool:
        # Temporary results are then GeoPackages, which the next algorithm reads directly.
        return False

    def defaultVectorFileExtension(self, hasGeometry: bool = True) -> str:
        return "gpkg"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif"]

    def add_workflows(self) -> None:
        """Load the workflows, which can find their steps only once the provider is registered."""
        self._with_workflows = True
        self.refreshAlgorithms()

    def loadAlgorithms(self) -> None:
        for algorithm in algorithm_classes():
            self.addAlgorithm(algorithm())
        workflows = (PLUGIN_FOLDER / "resources/workflows").glob("*.model3")
        for path in sorted(workflows) if self._with_workflows else []:
            workflow = QgsProcessingModelAlgorithm()
            workflow.fromFile(str(path))
            self.addAlgorithm(workflow)
