"""Building heights from a surface model."""

from contextlib import nullcontext

import numpy as np

from ..features.relief import building_heights
from ..feedback import Feedback
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.rasters import Raster
from ..names import prefixed


def run(
    layer: Layer,
    dsm: Raster,
    dtm: Raster | None,
    unit: str,
    prefix: str | None,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Add the mean and the greatest height."""
    names = prefixed(prefix, "height_m", "height_max")
    layer.require_free(names, "PREFIX")
    with dsm.heights(unit) as surface, dtm.heights(unit) if dtm else nullcontext() as terrain:
        mean, most = building_heights(layer.shapes, surface, terrain)
    if unknown := np.isnan(mean).sum():
        feedback.warn(f"{unknown:,} rows lie outside the rasters or on nodata, and are left NULL.")
    fields = [
        Field.real(names[0], "Mean height (m)", mean),
        Field.real(names[1], "Greatest height (m)", most),
    ]
    output.append(layer, fields, styles.graduated(names[0], mean, "measure", "m"))
