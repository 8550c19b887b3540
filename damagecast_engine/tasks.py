"""Spreading coarse tasks, such as folds, over threads or over whichever back end joblib is given."""

from collections.abc import Callable, Iterable

import joblib

from .feedback import SILENT, Feedback
from .threads import Item, Result, thread_count


def spread(
    function: Callable[[Item], Result], items: Iterable[Item], feedback: Feedback = SILENT
) -> list[Result]:
    """Apply a function to each item, keeping the order."""
    items = list(items)
    on_cluster = not joblib.parallel.get_active_backend(prefer="threads")[0].uses_threads
    parallel = joblib.Parallel(
        -1 if on_cluster else thread_count(), prefer="threads", return_as="generator"
    )
    results = []
    for result in parallel(joblib.delayed(function)(item) for item in items):
        results.append(result)
        feedback.progress(len(results) / len(items))
    return results
