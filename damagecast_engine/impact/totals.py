"""Intervals on totals.

A model errs for a whole event at once, so a total of many buildings is far less sure than
independent buildings would make it.
"""

import numpy as np
from scipy.special import gammaincinv

from ..arrays import Floats

# Standard deviations of the log of a total: a factor of 2.7, and of 2, nine times in ten.
_UNMEASURED_EVENT_ERROR = 0.6
LEAST_EVENT_ERROR = 0.42


def event_spread(measured: float | None) -> float:
    """A model's error for a whole event, or a cautious value if it has none."""
    return _UNMEASURED_EVENT_ERROR if measured is None else measured


def total_interval(
    expected: Floats, variance: Floats, most: Floats, event_error: float, level: float
) -> tuple[Floats, Floats]:
    """Both ends, from a gamma distribution held below `most`.

    `variance` is what the total would have if buildings were independent.
    """
    mean = np.maximum(expected, 1e-12)
    shape = 1 / (np.expm1(event_error**2) + variance / mean**2 + 1e-12)
    low, high = (gammaincinv(shape, (1 + side * level) / 2) * mean / shape for side in (-1, 1))
    return np.minimum(low, expected), np.where(
        expected > 0, np.clip(high, expected, most), expected
    )
