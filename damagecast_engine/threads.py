"""Spreading loops that release the GIL over this machine's cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from .feedback import SILENT, Feedback

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_NAME = "damagecast"


def thread_count() -> int:
    """DAMAGECAST_THREADS, or else the cores that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("DAMAGECAST_THREADS") or 0) or usable or 1


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    # Long-lived threads keep their PROJ contexts, which are slow to make.
    return ThreadPoolExecutor(size, _THREAD_NAME)


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], feedback: Feedback = SILENT
) -> list[Result]:
    """Apply a function to each item in threads, keeping the order."""
    items = list(items)
    # A pool thread that waited for the pool would deadlock it.
    serial = len(items) < 2 or threading.current_thread().name.startswith(_THREAD_NAME)
    results = []
    for result in map(function, items) if serial else _pool(thread_count()).map(function, items):
        results.append(result)
        feedback.progress(len(results) / len(items))
    return results


def slices(count: int, size: int = 65_536) -> list[slice]:
    """Cut `count` rows into runs. No rows give one empty run, so that results keep their shape."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
