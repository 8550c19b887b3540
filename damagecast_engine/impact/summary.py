"""A prediction's totals by area."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .allocation import Allocation
from .totals import total_interval


@dataclass(frozen=True)
class Amount:
    """Something to add up over rows: its expected value, its own variance, and the most it can be."""

    expected: Floats
    variance: Floats
    most: Floats

    def by(self, allocation: Allocation, event_error: float, level: float) -> Floats:
        """Each target's total, low end, high end, and the most that its known rows can reach.

        A target whose rows are all unknown gets NaN: it is not a safe place.
        """
        known = np.isfinite(self.expected)
        total, variance, most = (
            allocation.total(v * known) for v in (self.expected, self.variance, self.most)
        )
        unknown = (allocation.total(1.0 * known) == 0) & (allocation.total(1.0 * ~known) > 0)
        return np.where(
            unknown,
            np.nan,
            [total, *total_interval(total, variance, most, event_error, level), most],
        )

    def overall(self, event_error: float, level: float) -> Floats:
        """The same for all rows together."""
        return self.by(Allocation.whole(np.zeros(len(self.expected), int), 1), event_error, level)[
            :, 0
        ]


def damaged(share: Floats, counts: Floats) -> Amount:
    """Damaged buildings, from each row's chance or share of damage."""
    return Amount(share * counts, share * (1 - share) * counts, counts)


def loss(ratio: Floats, value: Floats, counts: Floats) -> Amount:
    """Money lost, from each row's whole value. Its variance is the most that a ratio can have."""
    return Amount(ratio * value, ratio * (1 - ratio) * value**2 / np.maximum(counts, 1), value)
