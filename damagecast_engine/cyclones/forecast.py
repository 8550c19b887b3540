"""From each member's predicted damage to chances, with the model's own error included.

Counting the members that pass a threshold would claim a certainty that the model does not have.
So each member is drawn many times, with one error for the whole event and one for each row.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..models.bands import Bands
from ..threads import slices, thread_map

_SCENARIOS = 2000
_MOST_DRAWS = 60_000_000
_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Forecast:
    """Shares from 0 to 1 for each row. `totals` and `passing` have a value for each scenario."""

    expected: Floats
    low: Floats
    high: Floats
    chance: Floats
    totals: Floats
    passing: Floats


def forecast(
    predicted: Floats,
    counts: Floats,
    bands: Bands | None,
    event_error: float,
    threshold: float,
    level: float,
    seed: int = 0,
) -> Forecast:
    """`predicted` has a line for each member, and `counts` says how many buildings a row holds."""
    members, rows = predicted.shape
    hit = np.flatnonzero((predicted > 0).any(axis=0) & np.isfinite(predicted).all(axis=0))
    draws = int(np.clip(min(_SCENARIOS, _MOST_DRAWS / max(len(hit), 1)) / members, 2, _SCENARIOS))
    # Even steps through the event's error, so that few draws already cover it.
    steps = np.random.default_rng(seed).permuted(
        (np.arange(members * draws).reshape(draws, members) + 0.5), axis=1
    )
    events = ndtri(steps.ravel() / steps.size)[:, None]
    shared = _shared_error(predicted[:, hit], counts[hit], bands, event_error) if bands else 1.0

    def simulate(part: slice) -> tuple[Floats, Floats, Floats]:
        values = np.tile(predicted[:, hit[part]], (draws, 1))
        if bands:
            own = np.random.default_rng([seed, part.start]).standard_normal(values.shape)
            values = bands.draw(values, ndtr(shared * events + np.sqrt(1 - shared**2) * own))
        else:
            values = np.minimum(values * np.exp(event_error * events - event_error**2 / 2), 1)
        passed = values >= threshold
        ends = np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=0)
        return (
            np.vstack([ends, passed.mean(axis=0)]),
            values @ counts[hit[part]],
            passed.sum(axis=1),
        )

    parts = slices(len(hit), max(1, _DRAWS_AT_ONCE // len(events)))
    summaries, totals, passing = zip(*thread_map(simulate, parts), strict=True)
    expected = predicted.mean(axis=0)
    low, high, chance = by_row = np.tile(0 * expected, (3, 1))
    by_row[:, hit] = np.hstack(summaries)
    if bands and rows:
        chance = bands.chance(predicted, threshold).mean(axis=0)
    return Forecast(
        expected,
        np.minimum(low, expected),
        np.maximum(high, expected),
        chance,
        np.sum(totals, axis=0),
        np.sum(passing, axis=0),
    )


def _shared_error(predicted: Floats, counts: Floats, bands: Bands, event_error: float) -> float:
    """The correlation of each row's error with the event's that makes totals as unsure as they are."""
    totals = predicted @ counts
    if not totals.any():
        return 0.0
    every = 1 + predicted.shape[1] // 2000
    member = np.argsort(totals)[np.searchsorted(np.cumsum(np.sort(totals)), totals.sum() / 2)]
    values = np.tile(predicted[member, ::every], (100, 1))
    events = ndtri((np.arange(100)[:, None] + 0.5) / 100)
    own = np.random.default_rng(0).standard_normal(values.shape)
    candidates, spreads = np.linspace(0.2, 0.95, 6), []
    for shared in candidates:
        drawn = (
            bands.draw(values, ndtr(shared * events + np.sqrt(1 - shared**2) * own))
            @ counts[::every]
        )
        spreads.append(np.log(drawn + 0.05 * drawn.mean() + 1e-300).std())
    return float(np.interp(event_error, np.maximum.accumulate(spreads), candidates))
