"""Spreading coarse tasks, such as folds, members and tiles, over threads or over a cluster."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from contextvars import ContextVar

from .feedback import SILENT, Feedback
from .threads import Item, Result, thread_count

# Gives the joblib back end of the cluster that is in use, if there is one.
CLUSTER: ContextVar[Callable[[], AbstractContextManager[object]] | None] = ContextVar(
    "cluster", default=None
)


def spread(
    function: Callable[[Item], Result], items: Iterable[Item], feedback: Feedback = SILENT
) -> list[Result]:
    """Apply a function to each item, keeping the order."""
    items, results = list(items), []
    if len(items) < 2:
        return [function(item) for item in items]
    import joblib

    cluster = CLUSTER.get()
    with cluster() if cluster else joblib.parallel_config("threading", n_jobs=thread_count()):
        for result in joblib.Parallel(return_as="generator")(map(joblib.delayed(function), items)):
            results.append(result)
            feedback.progress(len(results) / len(items))
    return results
