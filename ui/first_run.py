"""The message bar that offers to set up the engine."""

from __future__ import annotations

import html
from typing import Any

from qgis.core import Qgis, QgsProcessingException
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QProgressBar, QPushButton

from ..bridge import environment
from ..bridge.text import tr
from .runner import Runner, Steps


def engine_is_ready() -> bool:
    """Whether algorithms can run."""
    try:
        environment.interpreter()
    except QgsProcessingException:
        return False
    return True


class SetupOffer(QObject):
    """Offers the download, shows its progress, and offers it again if it fails."""

    succeeded = pyqtSignal()

    def __init__(self, bar: Any) -> None:
        super().__init__()
        self._bar, self._item = bar, None
        self.button: Any = None
        self.runner = Runner(self)
        self.runner.ended.connect(self._ended)

    def show(self) -> None:
        """Make the offer, unless the set-up is running."""
        if not self.runner.is_busy:
            text = tr("Its engine is not set up yet. The download is about 300 MB.")
            self._say(text, tr("Set up"), self._start, Qgis.MessageLevel.Info)

    def close(self) -> None:
        """Take the message away."""
        if self._item is not None and not sip.isdeleted(self._item):
            self._bar.popWidget(self._item)
        self._item = None

    def _say(self, text: str, action: str, act: Any, level: Any, busy: bool = False) -> None:
        self.close()
        item = self._bar.createMessage("DamageCast", html.escape(text))
        if busy:
            progress = QProgressBar(maximumWidth=200)
            self.runner.progressed.connect(progress.setValue)
            item.layout().addWidget(progress)
        self.button = QPushButton(action)
        self.button.clicked.connect(act)
        item.layout().addWidget(self.button)
        self._item = self._bar.pushWidget(item, level, 0)

    def _start(self) -> None:
        def steps() -> Steps:
            yield "setup", {}

        text = tr("Setting up the engine. You can go on working.")
        self._say(text, tr("Cancel"), self.runner.cancel, Qgis.MessageLevel.Info, busy=True)
        self.runner.start(steps())

    def _ended(self, error: str) -> None:
        if error:
            self._say(error, tr("Try again"), self._start, Qgis.MessageLevel.Warning)
        else:
            self.close()
            self._bar.pushSuccess("DamageCast", tr("The engine is ready."))
            self.succeeded.emit()
