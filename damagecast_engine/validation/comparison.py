"""Learners and feature sets on the same folds, and how skill grows with data."""

from dataclasses import dataclass, replace

import numpy as np

from ..learners.recipe import Recipe
from ..learners.splits import Scheme, Split, chronology
from ..learners.survey import Survey
from .held_out import cross_validate
from .scores import Scores


@dataclass(frozen=True)
class Entry:
    """One learner's scores with one set of features, on some or all of the survey."""

    learner: str
    features: str
    data: str
    size: int
    scores: Scores
    seconds: float


def compare(survey: Survey, recipe: Recipe, split: Split, features: str) -> Entry:
    """Score one recipe."""
    held_out = cross_validate(survey, recipe, split)
    return Entry(recipe.learner, features, "all", len(survey), held_out.scores(), held_out.seconds)


def by_sample_size(
    survey: Survey, recipe: Recipe, scheme: Scheme, features: str, size: int, draws: int
) -> Entry:
    """The mean scores of random samples, each validated within itself (Paulik et al. 2024)."""
    samples = [
        survey.sample(size, scheme.seed + draw)
        for draw in range(1 if size >= len(survey) else draws)
    ]
    entries = [compare(sample, recipe, scheme.split(sample), features) for sample in samples]
    scores = {
        name: float(np.mean([entry.scores[name] for entry in entries if name in entry.scores]))
        for name in entries[0].scores
    }
    return replace(
        entries[0], data="sample", scores=scores, seconds=sum(e.seconds for e in entries)
    )


def by_added_event(survey: Survey, recipe: Recipe, features: str) -> list[Entry]:
    """Scores on the latest events, as the earlier ones join the training rows one by one.

    Without times, events are in the order of their first rows.
    """
    if survey.groups is None:
        return []
    times = np.arange(len(survey), dtype=float) if survey.times is None else survey.times
    order = chronology(replace(survey, times=times))
    learned = order.max() + 1 - max(1, round(0.3 * (order.max() + 1)))
    test, entries = np.flatnonzero(order >= learned), []
    for last in np.unique(np.linspace(0, learned - 1, min(learned, 12)).round().astype(int)):
        train = np.flatnonzero(order <= last)
        entry = compare(
            survey, recipe, Split("the latest events", [(train, test)], "groups"), features
        )
        name = survey.groups.names[survey.groups.codes[np.argmax(order == last)]]
        entries.append(replace(entry, data=f"events up to {name}", size=len(train)))
    return entries
