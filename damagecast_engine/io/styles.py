"""How a result should look, as plain data that the plugin turns into a QGIS style."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Floats

Style: TypeAlias = dict[str, Any]


def categories(field: str, values: Sequence[str], ramp: str, blank: str) -> Style:
    """One colour for each value, in order along a ramp, and grey for NULL."""
    return {
        "kind": "categories",
        "field": field,
        "values": list(values),
        "ramp": ramp,
        "blank": blank,
    }


def graduated(
    field: str,
    values: Floats,
    ramp: str,
    unit: str = "",
    blank: str = "unknown",
    breaks: Sequence[float] | None = None,
) -> Style:
    """Classes between breaks, by default round ones that follow the values, and grey for NULL."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    if breaks is None:
        breaks = _round_breaks(known, low, high)
    else:
        low, high = min(low, 0, 2 * breaks[0]), max(high, breaks[-1])
    return {
        "kind": "graduated",
        "field": field,
        "edges": [low, *breaks, high],
        "ramp": ramp,
        "unit": unit,
        "blank": blank if len(known) < len(values) else None,
    }


def _round_breaks(known: Floats, low: float, high: float) -> list[float]:
    if low == high:
        return []
    sample = known[:: 1 + len(known) // 50_000]
    # Where most buildings are dry or unhurt, they get one class and the rest share the others.
    above = np.append(sample[sample > low], high)
    quantiles = np.quantile(above, [0.2, 0.4, 0.6, 0.8, 0.95])
    spread = np.ptp(quantiles) or high - low
    steps = np.maximum(np.minimum(np.abs(quantiles), spread) / 2, 1e-12)
    breaks = {
        round(float(q), -int(np.floor(np.log10(s)))) for q, s in zip(quantiles, steps, strict=True)
    }
    return [0.0] * (low == 0) + sorted(value for value in breaks if low < value < high)
