"""The parameters of both roof algorithms."""

from __future__ import annotations

from typing import Any

from .. import parameters as p


def imagery(optional: bool = False) -> Any:
    """Any layer that QGIS can show. The bridge knows this parameter by its name."""
    return p.raster("IMAGERY", "Imagery (a file, XYZ or WMS)", optional)


def chip_parameters() -> list[Any]:
    """How chips are cut and computed."""
    return [
        p.number("POINT_SIZE", "Side of the chip around a point (m)", 20, least=2, most=24),
        p.flag("EXACT", "Compute in full precision, which is slower on new processors"),
    ]
