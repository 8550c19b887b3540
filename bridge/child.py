"""A child process whose output can be awaited without blocking Cancel."""

from __future__ import annotations

import contextlib
import queue
import subprocess  # nosec B404 # Runs only the engine and its installer.
import threading
from collections.abc import Iterator
from typing import Any

from qgis.core import QgsFeedback, QgsProcessingException

from .text import tr

_POLL_SECONDS = 0.05


def stop_if_cancelled(feedback: QgsFeedback) -> None:
    """End the algorithm if the user asked for that."""
    if feedback.isCanceled():
        raise QgsProcessingException(tr("Cancelled. Nothing was written."))


class Child:
    """A running program that talks in lines."""

    def __init__(self, command: list[str], **options: Any) -> None:
        try:
            self.process: Any = subprocess.Popen(  # nosec B603 # A list, with no shell.
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, errors="replace", **options
            )
        except OSError as error:
            message = tr("'{}' could not be started: {}.").format(command[0], error.strerror)
            raise QgsProcessingException(message) from None
        self._lines: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with self.process.stdout as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(None)

    def send(self, line: str) -> None:
        """Write a line. A child that has died shows that by the end of its output."""
        with contextlib.suppress(OSError):
            print(line, file=self.process.stdin, flush=True)

    def lines(self, feedback: QgsFeedback) -> Iterator[str]:
        """Lines as they come, until the child ends. Cancel kills it."""
        while True:
            if feedback.isCanceled():
                self.kill()
                stop_if_cancelled(feedback)
            try:
                line = self._lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if line is None:
                self.process.wait()
                return
            yield line

    def kill(self) -> None:
        """End the child now."""
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
