"""Join hazard points or zones to buildings."""

from typing import Any

import numpy as np

from ..columns import holds_numbers, labels, numbers, spellings
from ..errors import InputError
from ..feedback import Feedback
from ..geometry.wkb import LINE
from ..hazard.points import join_points, points_inside
from ..hazard.quantities import Joined, Reading
from ..hazard.zones import join_zones, largest_zone, zone_shares
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field
from ..limits import SHARE_CLASSES, require_at_most
from ..units import unit_in_name
from .hazard_fields import HazardFields


def run(
    hazard: Layer,
    hazard_field: str,
    method: str,
    max_distance: float | None,
    feedback: Feedback,
    **common: Any,
) -> dict[str, int]:
    """Add the value of the points near each building, or of the zones under it."""
    fields = HazardFields(feedback=feedback, **common)
    reading = fields.reading(unit_in_name(hazard_field))
    column = hazard.column(hazard_field)
    buildings, sources = fields.layer.shapes, hazard.shapes
    is_zones = sources.is_area.any()
    if not is_zones and ((sources.kinds == LINE).any() or not len(sources.kinds)):
        raise InputError(f"The hazard layer '{hazard.name}' must hold points or polygons.")

    if fields.statistic == "shares":
        if not is_zones:
            raise InputError("The STATISTIC 'shares' needs zones, not points.")
        codes, names = labels(column)
        require_at_most(SHARE_CLASSES, len(names), f"classes in '{hazard_field}'")
        return fields.write_shares(
            dict(zip(names, zone_shares(buildings, sources, codes), strict=True))
        )
    if fields.quantity == "other" and not holds_numbers(column):
        codes, names = labels(column)
        ranks = np.where(codes < 0, np.nan, codes)
        if is_zones:
            joined = largest_zone(buildings, sources, ranks, fields.statistic == "centroid")
        else:
            joined = join_points(buildings, sources, ranks, Reading(), False, max_distance)
        spelled = spellings(column)
        return _write_classes(fields, joined, [spelled[name] for name in names])

    values = reading.clean(numbers(column))
    if is_zones:
        joined = join_zones(buildings, sources, values, fields.statistic, reading)
    elif method == "inside":
        joined = points_inside(buildings, sources, values, fields.statistic, reading)
    else:
        fields.statistic = method
        joined = join_points(buildings, sources, values, reading, method != "nearest", max_distance)
    return fields.write(joined)


def _write_classes(fields: HazardFields, joined: Joined, names: list[str]) -> dict[str, int]:
    if fields.relative_to:
        raise InputError("RELATIVE_TO needs a HAZARD_FIELD that holds numbers.")
    codes = np.nan_to_num(joined.values, nan=-1).astype(int)
    style = styles.categories(fields.output_field, names, "classes", "unknown")
    added = [Field.text(fields.output_field, "", codes, names), *fields.status(joined)]
    fields.output.append(fields.layer, added, style)
    return fields.counts(joined)
