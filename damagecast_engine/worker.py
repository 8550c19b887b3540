"""The job loop: one JSON request a line on stdin, and JSON replies on stdout."""

import ctypes
import gc
import importlib
import inspect
import json
import os
import platform
import queue
import sys
import threading
import time
import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError
from .feedback import Feedback

# After a longer job, an idle engine would otherwise hold on to gigabytes.
_LARGE_JOB_S = 1.5


class _Replies(Feedback):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def send(self, kind: str, content: object) -> None:
        line = json.dumps([kind, content], default=lambda number: number.item())
        with self._lock:
            print(line, file=self._stream, flush=True)

    def progress(self, share: float) -> None:
        self.send("progress", share)

    def info(self, message: str) -> None:
        self.send("info", message)

    def warn(self, message: str) -> None:
        self.send("warning", message)


def _argument(value: Any, scratch: Path) -> Any:
    """Turn the plugin's description of a layer or file into the object that jobs take."""
    if isinstance(value, list):
        return [_argument(item, Path(f"{scratch}_{i}")) for i, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    kind = value.pop("kind")
    if kind == "file":
        return Path(value["path"])
    if kind.startswith("raster"):
        from .io.rasters import Raster, RasterOutput

        return Raster(**value) if kind == "raster" else RasterOutput(Path(value["path"]))
    from .io.layers import Layer
    from .io.outputs import LayerOutput

    if kind == "table":
        return Layer.from_table(copy=scratch.with_suffix(".gpkg"), **value)
    return Layer(**value) if kind == "layer" else LayerOutput(Path(value.pop("path")), **value)


def run_job(request: dict[str, Any], feedback: Feedback) -> dict[str, Any]:
    """Run the job that a request names. Returns its values, and how to show its layers."""
    run = importlib.import_module(f"{__package__}.jobs.{request['job']}").run
    arguments = {
        name: _argument(value, Path(request["folder"], f"table_{name}"))
        for name, value in request["arguments"].items()
    }
    if "feedback" in inspect.signature(run).parameters:
        arguments["feedback"] = feedback
    with ExitStack() as stack:
        if address := os.environ.get("DAMAGECAST_CLUSTER"):
            from .cluster import on_cluster

            stack.enter_context(on_cluster(address))
        values = run(**arguments) or {}
    shown = {name: each.details for name, each in arguments.items() if hasattr(each, "details")}
    return {"values": values, "details": shown}


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exc()
    if isinstance(error, MemoryError):
        return "There is not enough memory for this job. Run it on a part of the layer."
    if isinstance(error, OSError):
        return f"A file could not be read or written: {error}."
    return f"The engine failed with {type(error).__name__}: {error}"


def _release_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def serve() -> None:
    """Answer requests until stdin closes, which also ends a job that is running."""
    # Libraries print to stdout, so the replies get a copy of it and stdout goes to the log.
    replies = _Replies(os.fdopen(os.dup(1), "w", encoding="utf-8"))
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # On Windows, loading a DLL hangs while another thread waits on the standard input itself.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    pending: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in requests:
            pending.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        request, started = pending.get(), time.monotonic()
        try:
            replies.send("result", run_job(json.loads(request), replies))
        except Exception as error:
            replies.send("error", _explain(error))
        if time.monotonic() - started > _LARGE_JOB_S:
            _release_memory()
