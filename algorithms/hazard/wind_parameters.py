"""The parameters of every algorithm that models a cyclone's wind."""

from __future__ import annotations

from typing import Any

from .. import parameters as p


def track() -> Any:
    """The layer of fixes."""
    return p.layer("TRACK", "Track, from 'Import cyclone track'")


def wind_parameters() -> list[Any]:
    """The wind model's two choices."""
    return [
        p.number("GUST_FACTOR", "Gust factor", 1.11, least=1, most=2),
        p.number(
            "OUTER_PRESSURE", "Outer pressure (hPa), in place of the track's", least=950, most=1040
        ),
    ]
