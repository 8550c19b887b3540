"""Join a hazard raster to buildings."""

from typing import Any

from ..feedback import Feedback
from ..hazard.zonal import join_raster
from ..io.rasters import Raster
from .hazard_fields import HazardFields


def run(hazard: Raster, band: int, feedback: Feedback, **common: Any) -> dict[str, int]:
    """Add the statistic of the cells under each footprint."""
    fields = HazardFields(feedback=feedback, **common)
    reading = fields.reading(hazard.unit(band))
    with hazard.grid(band, reading) as grid:
        joined = join_raster(fields.layer.shapes, grid, fields.statistic, reading, feedback)
    return fields.write(joined)
