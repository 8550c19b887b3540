"""Ways to split a survey into rows to learn from and rows to be tested on."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Integers
from ..errors import InputError
from ..geometry import earth
from ..limits import require_at_most
from .survey import Survey

Fold = tuple[Integers, Integers]

_MOST_FOLDS = 5_000
# Each group is held out in turn while that means fitting no more than this many rows in all.
_AFFORDABLE_ROWS = 400_000
_BLOCK_SIZES_M = [size * 10.0**power for power in (5, 4, 3, 2, 1) for size in (5, 2, 1)]


@dataclass(frozen=True)
class Split:
    """`unseen` says what the test rows are new in: "groups", "places", "times" or nothing."""

    description: str
    folds: list[Fold]
    unseen: str = ""


@dataclass(frozen=True)
class Scheme:
    """A choice of validation."""

    method: str = "auto"
    folds: int = 5
    repeats: int = 1
    test_share: float = 0.2
    block_size: float | None = None
    seed: int = 0

    def split(self, survey: Survey) -> Split:
        """The folds for a survey."""
        if self.method == "auto" and survey.groups and np.ptp(survey.groups.codes) == 0:
            raise InputError("GROUP has one value only, so no group can be held out. Clear it.")
        method = {
            "auto": self.honest,
            "split": self._random_split,
            "k_fold": self.random_folds,
            "leave_one_out": self._each_row,
            "spatial_blocks": self._blocks,
            "leave_one_group_out": self._each_group,
            "walk_forward": self._walk_forward,
        }[self.method]
        split = method(survey)
        require_at_most(_MOST_FOLDS, len(split.folds), "folds", "Use k_fold.")
        return split

    def honest(self, survey: Survey, quick: bool = False) -> Split:
        """By group if there are several, else by place if the rows spread out, else at random."""
        count = np.count_nonzero(survey.groups.counts()) if survey.groups else 0
        if survey.groups and count > 1:
            affordable = not quick and count <= 50 and count * len(survey) <= _AFFORDABLE_ROWS
            if count <= self.folds or affordable:
                return self._each_group(survey)
            description = f"{self.folds} folds of whole groups"
            return Split(description, self._dealt(survey.groups.codes), "groups")
        if survey.places is not None and len(np.unique(self.cells(survey)[0])) >= self.folds:
            return self._blocks(survey)
        return self.random_folds(survey)

    def random_folds(self, survey: Survey) -> Split:
        """Stratified k-fold."""
        count = min(self.folds, len(survey))
        folds = []
        for repeat in range(self.repeats):
            fold = np.empty(len(survey), int)
            fold[self._shuffled_by_stratum(survey, repeat)] = np.arange(len(survey)) % count
            folds += _in_turn(fold)
        return Split(f"{count} random folds{self._times}", folds)

    @property
    def _times(self) -> str:
        return f", {self.repeats} times" * (self.repeats > 1)

    def _shuffled_by_stratum(self, survey: Survey, repeat: int) -> Integers:
        shuffled = np.random.default_rng([self.seed, repeat]).permutation(len(survey))
        return shuffled[np.argsort(survey.strata[shuffled], kind="stable")]

    def _random_split(self, survey: Survey) -> Split:
        picked = np.diff(np.floor(np.arange(len(survey) + 1) * self.test_share + 0.5)) > 0
        orders = [self._shuffled_by_stratum(survey, repeat) for repeat in range(self.repeats)]
        folds = [(np.sort(order[~picked]), np.sort(order[picked])) for order in orders]
        return Split(f"a random {self.test_share:.0%} of the rows{self._times}", folds)

    def _each_row(self, survey: Survey) -> Split:
        require_at_most(_MOST_FOLDS, len(survey), "rows to leave out in turn", "Use k_fold.")
        return Split("each row in turn", _in_turn(np.arange(len(survey))))

    def _each_group(self, survey: Survey) -> Split:
        if not survey.groups or np.ptp(survey.groups.codes) == 0:
            raise InputError("To leave one group out, GROUP needs at least two values.")
        count = int(np.count_nonzero(survey.groups.counts()))
        require_at_most(_MOST_FOLDS, count, "groups to leave out in turn", "Use auto.")
        return Split(f"each of {count} groups in turn", _in_turn(survey.groups.codes), "groups")

    def _blocks(self, survey: Survey) -> Split:
        if survey.places is None:
            raise InputError("Spatial blocks need a layer with geometry and a CRS.")
        cells, size = self.cells(survey)
        if np.ptp(cells) == 0:
            raise InputError(f"All rows lie in one block of {size:,g} m. Lower BLOCK_SIZE.")
        folds = self._dealt(cells)
        return Split(f"{len(folds)} folds of {size / 1000:g} km blocks", folds, "places")

    def cells(self, survey: Survey) -> tuple[Integers, float]:
        """Each row's block. By default, the largest blocks that can be dealt into even folds."""
        places = np.asarray(survey.places)
        centre = np.nanmean(places, axis=0) if np.isfinite(places).any() else np.ones(3)
        xy = np.nan_to_num(places @ earth.tangent_frame(centre)[:2].T, nan=1e8)
        for size in [self.block_size] if self.block_size else _BLOCK_SIZES_M:
            cells = np.unique(np.floor(xy / size) @ [1e8, 1], return_inverse=True)[1]
            if (
                cells.max() >= 4 * self.folds
                and np.bincount(cells).max() <= len(cells) / self.folds
            ):
                break
        return cells, size

    def _dealt(self, units: Integers) -> list[Fold]:
        """Folds of whole units, with each next largest going to the smallest fold."""
        sizes = np.bincount(units)
        shuffled = np.random.default_rng(self.seed).permutation(len(sizes))
        totals, fold = np.zeros(self.folds), np.zeros(len(sizes), int)
        for unit in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
            fold[unit] = totals.argmin()
            totals[fold[unit]] += sizes[unit]
        return _in_turn(fold[units])

    def _walk_forward(self, survey: Survey) -> Split:
        if survey.times is None:
            raise InputError("Walking forward needs TIME: a field of dates or years.")
        periods = chronology(survey)
        if periods.max() == 0:
            raise InputError("Walking forward needs at least two different times.")
        if periods.max() >= 60:
            periods = periods * 20 // (periods.max() + 1)
        # The typhoon paper learns from its first 27 events and predicts the last 12.
        first = max(1, round(0.7 * (periods.max() + 1)) - (periods.max() < 2))
        tested = range(min(first, periods.max()), periods.max() + 1)
        folds = [(np.flatnonzero(periods < p), np.flatnonzero(periods == p)) for p in tested]
        return Split(f"the last {len(folds)} times, each from those before it", folds, "times")


def chronology(survey: Survey) -> Integers:
    """Each row's rank in time. A group happens at once, when its first row does."""
    times = np.asarray(survey.times)
    if survey.groups:
        starts = np.full(len(survey.groups.names), np.inf)
        np.minimum.at(starts, survey.groups.codes, times)
        times = starts[survey.groups.codes]
    return np.unique(times, return_inverse=True)[1]


def _in_turn(fold: Integers) -> list[Fold]:
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def inner_folds(survey: Survey, seed: int, count: int = 3) -> list[Fold]:
    """Honest folds for the choices made while fitting. Oversampled copies of a row stay together."""
    _, first, original = np.unique(survey.rows, return_index=True, return_inverse=True)
    fold = np.empty(len(first), int)
    split = Scheme(folds=count, seed=seed).honest(survey.take(first), quick=True)
    for number, (_, test) in enumerate(split.folds):
        fold[test] = number
    return _in_turn(fold[original])
