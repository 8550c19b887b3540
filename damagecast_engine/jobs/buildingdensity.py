"""The buildings within a radius."""

from ..features.density import count_neighbours
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput


def run(
    layer: Layer, radius: float, footprints: Layer | None, output_field: str, output: LayerOutput
) -> None:
    """Add the count of neighbours."""
    layer.require_free([output_field], "OUTPUT_FIELD")
    others = layer if footprints is None or footprints == layer else footprints
    counts = count_neighbours(layer.shapes, others.shapes, radius)
    field = Field.whole(output_field, f"Buildings within {radius:g} m", counts)
    output.append(layer, [field], styles.graduated(output_field, counts, "measure"))
