"""Running algorithms one after another in the background, so that QGIS never waits."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..bridge.text import tr

# Yields an algorithm's name and parameters, and is sent its results.
Steps = Generator["tuple[str, dict[str, Any]]", "dict[str, Any]", None]


class _Log(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__(False)
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.errors.append(error)

    def pushWarning(self, warning: str) -> None:
        self.warnings.append(warning)


class Runner(QObject):
    """`ended` carries an error's text, or an empty string. `warnings` are those of the last run."""

    progressed = pyqtSignal(int)
    ended = pyqtSignal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.warnings: list[str] = []
        self._steps: Steps | None = None
        self._log = _Log()
        self._context = QgsProcessingContext()

    @property
    def is_busy(self) -> bool:
        """Whether steps are running."""
        return self._steps is not None

    def start(self, steps: Steps) -> None:
        """Begin, unless busy."""
        if not self.is_busy:
            self._steps, self.warnings = steps, []
            self._advance(True, None)

    def cancel(self) -> None:
        """Stop the running step, and skip the rest."""
        self._log.cancel()

    def _advance(self, succeeded: bool, results: Any) -> None:
        steps = self._steps
        if results is not None:
            self.warnings += self._log.warnings
        if not succeeded or steps is None:
            self._end(self._log.errors[0] if self._log.errors else tr("Cancelled."))
            return
        try:
            name, parameters = steps.send(results)
        except StopIteration:
            self._end("")
            return
        self._log, self._context = _Log(), QgsProcessingContext()
        self._context.setProject(QgsProject.instance())
        algorithm = QgsApplication.processingRegistry().algorithmById(f"damagecast:{name}")
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, self._context, self._log)
        task.progressChanged.connect(self._progress)
        task.executed.connect(self._advance)
        # The task uses these without owning them, and may outlive this object.
        task.keeps = self._log, self._context
        QgsApplication.taskManager().addTask(task)

    def _progress(self, percent: float) -> None:
        self.progressed.emit(int(percent))

    def _end(self, error: str) -> None:
        self._steps = None
        self.ended.emit(error)
