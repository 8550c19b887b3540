"""The shape of each footprint and of its aggregate."""

import numpy as np

from ..features.outlines import POSITIONS, aggregates, measures
from ..feedback import Feedback
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..names import prefixed

_NAMES = (
    "area_m2",
    "perim_m",
    "vertices",
    "agg_id",
    "agg_units",
    "agg_area",
    "agg_mean",
    "agg_verts",
    "position",
)


def run(
    layer: Layer, tolerance: float, prefix: str | None, output: LayerOutput, feedback: Feedback
) -> None:
    """Add the measures, which are NULL for rows that are no polygons."""
    names = prefixed(prefix, *_NAMES)
    layer.require_free(names, "PREFIX")
    shapes, is_area = layer.shapes, layer.shapes.is_area
    if others := (~is_area).sum():
        feedback.warn(f"{others:,} rows are not polygons, and are left NULL.")
    blank = np.where(is_area, 0, np.nan)
    area, perimeter, corners = measures(shapes).T + blank
    found = aggregates(shapes, corners, tolerance)
    units, total = (np.bincount(found.label, weights)[found.label] for weights in (1 + blank, area))
    columns = [
        (Field.real, "Area (m²)", area),
        (Field.real, "Perimeter (m)", perimeter),
        (Field.whole, "Corners", corners),
        (Field.whole, "Aggregate", found.label + 1 + blank),
        (Field.whole, "Buildings in the aggregate", units),
        (Field.real, "Area of the aggregate (m²)", total),
        (Field.real, "Mean area in the aggregate (m²)", total / units),
        (Field.whole, "Corners of the aggregate", found.corners),
    ]
    fields = [
        make(name, alias, values)
        for name, (make, alias, values) in zip(names, columns, strict=False)
    ]
    fields.append(
        Field.text(
            names[-1], "Position in the aggregate", np.where(is_area, found.position, -1), POSITIONS
        )
    )
    output.append(layer, fields, styles.categories(names[-1], POSITIONS, "classes", "no polygon"))
