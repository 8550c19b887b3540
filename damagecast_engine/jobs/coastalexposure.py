"""Distance to the coast, and shielding."""

from ..errors import InputError
from ..features.coast_length import coast_length
from ..features.shielding import count_shielding
from ..feedback import Feedback
from ..geometry.nearest import nearest_on_outline
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..names import prefixed


def run(
    layer: Layer,
    coastline: Layer,
    footprints: Layer | None,
    coast_tolerance: float | None,
    prefix: str | None,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Add `coast_m` and `shielding`."""
    names = prefixed(prefix, "coast_m", "shielding", *["coast_len"] * (coast_tolerance is not None))
    layer.require_free(names, "PREFIX")
    if not coastline.shapes.present.any():
        raise InputError(f"The coastline '{coastline.name}' is empty.")
    obstacles = layer if footprints is None or footprints == layer else footprints
    distances, targets = nearest_on_outline(layer.shapes.places, coastline.shapes)
    shielding = count_shielding(layer.shapes, targets, obstacles.shapes, feedback)
    if obstacles.shapes.present.any() and not obstacles.shapes.is_area.any():
        shielding[:] = float("nan")
        feedback.warn("Points shield nothing, so shielding is NULL. Give polygons as FOOTPRINTS.")
    fields = [
        Field.real(names[0], "Distance to the coast (m)", distances),
        Field.whole(names[1], "Buildings between it and the coast", shielding),
    ]
    if coast_tolerance is not None:
        lengths = coast_length(layer.shapes, coastline.shapes, coast_tolerance)
        fields.append(Field.real(names[2], "Length of coast (m)", lengths))
    output.append(layer, fields, styles.graduated(names[0], distances, "measure", "m"))
