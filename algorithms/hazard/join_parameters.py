"""The parameters that both hazard joins have."""

from __future__ import annotations

from typing import Any

from .. import parameters as p

STATISTICS = ("mean", "maximum", "minimum", "centroid", "sum", "coverage", "deviation", "shares")
QUANTITIES = ("other", "water_depth", "water_level", "gust", "sustained_wind", "shaking")
UNITS = (
    "m",
    "dm",
    "cm",
    "mm",
    "ft",
    "in",
    "m/s",
    "cm/s",
    "km/h",
    "mph",
    "kt",
    "g",
    "%g",
    "m/s2",
    "cm/s2",
)


def join_parameters() -> list[Any]:
    """Everything after the hazard layer."""
    return [
        p.choice("QUANTITY", "What the hazard layer holds", QUANTITIES),
        p.choice("UNIT", "Its unit", ("auto", *UNITS)),
        p.choice("STATISTIC", "Statistic under each footprint", STATISTICS),
        p.output_field("hazard"),
        p.field("RELATIVE_TO", "Floor height or design value to compare with", optional=True),
        *p.advanced(
            p.choice("RELATIVE_UNIT", "Unit of the field to compare with", ("same", *UNITS)),
            p.choice("NODATA", "Meaning of nodata", ("auto", "zero", "unknown")),
            p.text("STATUS_FIELD", "Name of a field for value, dry, unknown or outside"),
        ),
        p.output("Buildings with hazard"),
        p.figure("DRY", "Dry buildings"),
        p.figure("UNKNOWN", "Buildings on nodata"),
        p.figure("OUTSIDE", "Buildings outside the hazard layer"),
    ]
