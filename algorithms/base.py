"""What every algorithm shares, and the one way from parameters to an engine job."""

from __future__ import annotations

import inspect
import shutil
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingUtils,
)
from qgis.PyQt.QtGui import QIcon

from ..bridge import engine, environment
from ..bridge.job import Job
from ..bridge.text import tr

GROUPS = {
    "hazard": "Hazard",
    "features": "Features",
    "models": "Models",
    "damage": "Damage",
    "setup": "Set-up",
}


def icon() -> QIcon:
    """The plugin's icon."""
    return QIcon(str(environment.PLUGIN_FOLDER / "resources/icons/damagecast.svg"))


class Algorithm(QgsProcessingAlgorithm):
    """Its id is the class's name, its group the folder's, and its help the class's docstring."""

    title = ""
    keywords = ""

    def declare(self) -> list[Any]:
        """The parameters, and any outputs that are not files."""
        raise NotImplementedError

    def initAlgorithm(self, configuration: Any = None) -> None:
        for each in self.declare():
            if isinstance(each, QgsProcessingOutputDefinition):
                self.addOutput(each)
            else:
                self.addParameter(each)

    def createInstance(self) -> Algorithm:
        return type(self)()

    def name(self) -> str:
        return type(self).__name__.lower()

    def displayName(self) -> str:
        return tr(self.title)

    def groupId(self) -> str:
        return type(self).__module__.split(".")[-2]

    def group(self) -> str:
        return tr(GROUPS[self.groupId()])

    def tags(self) -> list[str]:
        return tr(self.keywords).split(",")

    def icon(self) -> QIcon:
        return icon()

    def shortHelpString(self) -> str:
        paragraphs = inspect.cleandoc(type(self).__doc__ or "").split("\n\n")
        return "\n".join(tr(" ".join(paragraph.split())) for paragraph in paragraphs)

    def shortDescription(self) -> str:
        return self.shortHelpString().partition("\n")[0]


class EngineAlgorithm(Algorithm):
    """Runs the engine's job of the same name, with the parameters as its arguments."""

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: Any
    ) -> bool:
        # Layers may be looked at only in this thread. An error raised here would reach a script
        # without its text, so it waits for the next step.
        self._job = Job(self, parameters, context)
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        job = self.__dict__.pop("_job")
        feedback = feedback or QgsProcessingFeedback()
        python = environment.interpreter()
        folder = Path(tempfile.mkdtemp(dir=QgsProcessingUtils.tempFolder()))
        try:
            arguments = job.arguments(folder, context, feedback)
            result = engine.run(self.name(), arguments, folder, feedback, python)
            return dict(job.deliver(folder, result, context, feedback))
        finally:
            shutil.rmtree(folder, ignore_errors=True)
