"""Elevation, slope and ruggedness."""

import numpy as np

from ..arrays import Floats
from ..features.relief import mean_and_spread, ruggedness, slope
from ..feedback import Feedback
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.rasters import Raster
from ..names import prefixed

_NAMES = ("elev_m", "elev_sd", "slope", "slope_sd", "rugged", "rugged_sd")
_MEASURES = ("elevation (m)", "slope (degrees)", "ruggedness (m)")


def run(
    layer: Layer,
    dem: Raster,
    unit: str,
    prefix: str | None,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Add the mean and the spread of each."""
    names, values = prefixed(prefix, *_NAMES), list[Floats]()
    layer.require_free(names, "PREFIX")
    with dem.heights(unit) as grid:
        for each in (grid, slope(grid), ruggedness(grid)):
            values += mean_and_spread(layer.shapes, each)
            feedback.progress(len(values) / len(names))
    if unknown := np.isnan(values[0]).sum():
        feedback.warn(f"{unknown:,} rows lie outside the DEM or on nodata, and are left NULL.")
    aliases = [
        f"{statistic} {measure}" for measure in _MEASURES for statistic in ("Mean", "Spread of")
    ]
    fields = [Field.real(*each) for each in zip(names, aliases, values, strict=True)]
    output.append(layer, fields, styles.graduated(names[0], values[0], "measure", "m"))
