"""Cross-validation: every prediction comes from a model that did not see its row."""

import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import stdtrit

from ..arrays import Floats, Integers
from ..feedback import SILENT, Feedback
from ..impact.totals import LEAST_EVENT_ERROR
from ..learners.recipe import Recipe, squared_error
from ..learners.splits import Fold, Split
from ..learners.survey import Survey
from ..models.bands import Bands
from ..models.explain import names_in
from ..models.forest_range import tree_range
from ..models.outcomes import States
from ..tasks import spread
from .scores import Scores, Trial

_PERMUTED_ROWS = 4000


@dataclass(frozen=True)
class HeldOut:
    """A trial whose `rows` index the survey. With repeats, a row appears more than once.

    `importance` is the skill lost when a feature is shuffled among the held-out rows.
    """

    split: Split
    trial: Trial
    rows: Integers
    folds: Integers
    importance: dict[str, float]
    seconds: float

    def scores(self) -> Scores:
        """The trial's scores, and the range that holds the true skill nine times in ten.

        Rows of one place or event share their luck, so each such fold counts as one draw.
        """
        trial, scores = self.trial, self.trial.scores()
        draws = np.unique(self.folds if self.split.unseen else self.rows, return_inverse=True)[1]
        error, naive = (
            np.bincount(draws, trial.weights * trial.row_errors(said))
            for said in (trial.predicted, trial.naive)
        )
        if len(error) < 2 or not naive.any():
            return scores
        skill = scores["skill"]
        margin = stdtrit(len(error) - 1, 0.95) * np.std(error - (1 - skill) * naive, ddof=1)
        margin *= np.sqrt(len(error)) / naive.sum()
        return scores | {"skill_low": skill - margin, "skill_high": min(skill + margin, 1)}

    def bands_without_each_fold(self) -> list[tuple[Integers, Bands]]:
        """For a ratio: some rows, with bands that owe nothing to their outcomes."""
        # Many small folds are merged. One split has no other fold, so its rows are dealt out.
        parts = self.folds % 50 if self.folds.max() else np.arange(len(self.rows)) % 5
        predicted, observed = self.trial.predicted[:, 0], self.trial.observed
        return [
            (
                np.flatnonzero(parts == part),
                Bands.fit(predicted[parts != part], observed[parts != part]),
            )
            for part in np.unique(parts)
            if (parts != part).any()
        ]

    def with_intervals(self, level: float) -> "HeldOut":
        """With a ratio's intervals added to the trial."""
        interval = np.tile([0.0, 1.0], (len(self.rows), 1))
        for rows, bands in self.bands_without_each_fold():
            interval[rows] = np.transpose(bands.interval(self.trial.predicted[rows, 0], level))
        return replace(self, trial=replace(self.trial, interval=interval))


def cross_validate(
    survey: Survey, recipe: Recipe, split: Split, permute: bool = False, feedback: Feedback = SILENT
) -> HeldOut:
    """Fit the whole recipe in each fold, and pool the predictions."""
    results = spread(partial(_run_fold, survey, recipe, permute), split.folds, feedback)
    trials = [trial for trial, _, _ in results]
    pooled = {
        name: np.concatenate([getattr(trial, name) for trial in trials])
        for name in vars(trials[0])
        if all(isinstance(getattr(trial, name), np.ndarray) for trial in trials)
    }
    trial = Trial(survey.outcome, **pooled)
    tests = [test for _, test in split.folds]
    sizes = [len(test) for test in tests]
    naive = max(trial.squared_error(trial.naive), 1e-300)
    importance = {
        name: float(
            np.average([lost.get(name, 0) for _, lost, _ in results], weights=sizes) / naive
        )
        for name in survey.kinds
        if permute and max(sizes) > 1
    }
    folds = np.repeat(np.arange(len(sizes)), sizes)
    seconds = sum(seconds for _, _, seconds in results)
    return HeldOut(split, trial, np.concatenate(tests), folds, importance, seconds)


def _run_fold(
    survey: Survey, recipe: Recipe, permute: bool, fold: Fold
) -> tuple[Trial, dict[str, float], float]:
    started = time.perf_counter()
    seen, unseen = survey.take(fold[0]), survey.take(fold[1])
    model = recipe.fit(seen)
    predicted = model.predict(unseen.columns)
    seconds = time.perf_counter() - started
    naive = np.tile(seen.average, (len(unseen), 1))
    ranks = model.outcome.ranks(predicted) if isinstance(model.outcome, States) else None
    ends = tree_range(model, unseen.columns)
    trial = Trial(survey.outcome, unseen.y, predicted, naive, unseen.weights, ranks, None, ends)
    lost = {}
    if permute:
        # Small folds are repeated, so that one unlucky shuffle does not decide.
        random = np.random.default_rng(recipe.seed)
        rows = np.resize(random.permutation(len(unseen)), min(_PERMUTED_ROWS, 5 * len(unseen)))
        sample, shuffled = unseen.take(rows), random.permutation(rows)
        error = squared_error(predicted[rows], sample)
        for name in names_in(model, unseen.columns):
            columns = sample.columns | {name: unseen.columns[name][shuffled]}
            lost[name] = squared_error(model.predict(columns), sample) - error
    return trial, lost, seconds


def event_error(held_out: HeldOut, survey: Survey) -> float | None:
    """How far whole groups' totals were off, as a root mean square of logs. None without groups."""
    if not survey.groups or not held_out.split.unseen:
        return None
    trial, groups = held_out.trial, survey.groups.codes[held_out.rows]

    def totals(matrix: Floats) -> Floats:
        return np.bincount(groups, trial.weights * matrix.sum(axis=1))[np.unique(groups)]

    observed, predicted = totals(trial.outcome.targets(trial.observed)), totals(trial.predicted)
    # Events that did next to no damage would otherwise decide, though nobody asks about them.
    floor = 0.05 * observed.mean() + 1e-12
    errors = np.log((observed + floor) / (predicted + floor))
    measured = float(np.sqrt(np.average(errors**2, weights=np.sqrt(predicted + floor))))
    # Groups may be the districts of one event, and two or three events can agree by luck.
    return max(measured, LEAST_EVENT_ERROR)
