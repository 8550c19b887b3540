"""Join a hazard raster to buildings."""

from typing import Any

from ..feedback import Feedback
from ..hazard.zonal import class_shares, join_raster
from ..io.outputs import Field
from ..io.rasters import Raster
from ..names import canonical
from ..units import sigma_name
from .hazard_fields import HazardFields


def run(hazard: Raster, band: int, feedback: Feedback, **common: Any) -> dict[str, int]:
    """Add the statistic of the cells under each footprint."""
    fields = HazardFields(feedback=feedback, **common)
    reading = fields.reading(hazard.unit(band))
    shapes, more = fields.layer.shapes, []
    with hazard.grid(band, reading) as grid:
        if fields.statistic == "shares":
            return fields.write_shares(
                {canonical(v): s for v, s in class_shares(shapes, grid).items()}
            )
        joined = join_raster(shapes, grid, fields.statistic, reading, feedback)
    if sigma_band := hazard.sigma_band(band):
        name = sigma_name(fields.output_field)
        fields.layer.require_free([name], "OUTPUT_FIELD")
        with hazard.grid(sigma_band) as grid:
            more.append(
                Field.real(name, "Standard deviation of the log", join_raster(shapes, grid).values)
            )
    return fields.write(joined, more)
