"""Distance to an epicentre, a fault or any other source."""

import numpy as np

from ..errors import InputError
from ..geometry import earth
from ..geometry.locate import located
from ..geometry.nearest import nearest_on_outline
from ..geometry.shapes import Shapes
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..units import as_named


def run(
    layer: Layer,
    source: Layer | None,
    point: list[float] | None,
    depth: float,
    output_field: str,
    output: LayerOutput,
) -> None:
    """Add the distance to the nearest part of the source."""
    layer.require_free([output_field], "OUTPUT_FIELD")
    if (source is None) == (point is None):
        raise InputError("Give either a SOURCE layer or a POINT.")
    sources = (
        Shapes.from_points(np.array([point]), earth.WGS84) if source is None else source.shapes
    )
    if not sources.present.any():
        raise InputError("The SOURCE layer is empty.")
    distances, _ = nearest_on_outline(layer.shapes.places, sources)
    if sources.is_area.any():
        distances[located(layer.shapes, sources) >= 0] = 0
    factor, unit = as_named(output_field, "m")
    distances = np.hypot(distances, depth) * factor
    field = Field.real(output_field, f"Distance to the source ({unit})", distances)
    output.append(layer, [field], styles.graduated(output_field, distances, "measure", unit))
