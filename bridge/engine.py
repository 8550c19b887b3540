"""Running jobs in the engine's process, which stays alive between them."""

from __future__ import annotations

import json
import threading
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from . import environment
from .child import Child
from .text import tr

_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import damagecast_engine.worker as w; w.serve()"
)
_LONGEST_LOG_BYTES = 2_000_000
# The engine cannot give back all of a large job's memory, except by ending.
IDLE_SECONDS = 180

_lock = threading.Lock()
idle: dict[str, Child] = {}
busy: set[Child] = set()
_countdowns: list[threading.Timer] = []


def log_file() -> Path:
    """Where the engine's tracebacks go."""
    return environment.home() / "engine.log"


def _take(python: Path, options: dict[str, Any], key: str) -> Child:
    with _lock:
        child = idle.pop(key, None)
    if child and child.process.poll() is None:
        return child
    if child:
        child.kill()
    log_file().parent.mkdir(parents=True, exist_ok=True)
    too_long = log_file().exists() and log_file().stat().st_size > _LONGEST_LOG_BYTES
    with log_file().open("w" if too_long else "a") as log:
        command = [str(python), "-I", "-X", "utf8", "-c", _START, str(environment.PLUGIN_FOLDER)]
        return Child(command, stderr=log, **options)


def _keep_only(children: dict[str, Child]) -> None:
    """Replace the idle children, for a while. Each holds its libraries in memory."""
    with _lock:
        others = list(idle.values())
        idle.clear()
        idle.update(children)
        while _countdowns:
            _countdowns.pop().cancel()
        if children:
            _countdowns.append(threading.Timer(IDLE_SECONDS, _keep_only, [{}]))
            _countdowns[0].daemon = True
            _countdowns[0].start()
    for other in others:
        other.kill()


def run(
    job: str,
    arguments: dict[str, Any],
    folder: Path,
    feedback: QgsProcessingFeedback,
    python: Path | None = None,
) -> dict[str, Any]:
    """Run a job with `folder` for its scratch files, and return the engine's result."""
    python, options = python or environment.interpreter(), environment.process_options()
    # A change of settings needs a new child.
    key = str([python, [item for item in options["env"].items() if "DAMAGECAST" in item[0]]])
    child = _take(python, options, key)
    busy.add(child)
    try:
        child.send(json.dumps({"job": job, "arguments": arguments, "folder": str(folder)}))
        for line in child.lines(feedback):
            kind, content = json.loads(line)
            if kind == "progress":
                feedback.setProgress(90 * content)
            elif kind == "info":
                feedback.pushInfo(content)
            elif kind == "warning":
                feedback.pushWarning(content)
            else:
                _keep_only({key: child})
                if kind == "error":
                    raise QgsProcessingException(content)
                return dict(content)
    finally:
        busy.discard(child)
    child.kill()
    message = tr(
        "The engine stopped unexpectedly (exit code {}), perhaps for lack of memory; "
        "nothing was written, and its log is {}."
    )
    raise QgsProcessingException(message.format(child.process.returncode, log_file()))


def stop_all() -> None:
    """End every engine process."""
    _keep_only({})
    for child in list(busy):
        child.kill()
