"""The length of coast that an area has."""

import numpy as np
import shapely

from ..arrays import Floats
from ..geometry import earth
from ..geometry.shapes import Shapes, valid


def coast_length(areas: Shapes, coast: Shapes, tolerance: float) -> Floats:
    """Metres of coastline within each polygon, or within `tolerance` metres of it."""
    first, second = coast.edges()
    first, second = first[first != second], second[first != second]
    xy, places = (
        earth.transform(coast.xy, coast.crs, areas.crs),
        earth.geocentric(coast.xy, coast.crs),
    )
    # Far parts of a world's coastline have no place in a local CRS.
    usable = np.isfinite(xy[first] + xy[second]).all(axis=1) & (xy[first] != xy[second]).any(axis=1)
    first, second = first[usable], second[usable]
    edges = shapely.linestrings(np.stack([xy[first], xy[second]], axis=1))
    zones = shapely.buffer(
        valid(areas.polygons()), tolerance / earth.metres_per_unit(areas.crs), quad_segs=2
    )
    shapely.prepare(zones)
    zone, edge = shapely.STRtree(edges).query(zones, predicate="intersects")
    share, cut = np.ones(len(edge)), ~shapely.contains(zones[zone], edges[edge])
    share[cut] = shapely.length(
        shapely.intersection(zones[zone[cut]], edges[edge[cut]])
    ) / shapely.length(edges[edge[cut]])
    lengths = earth.arc(np.linalg.norm(places[second[edge]] - places[first[edge]], axis=1))
    return np.where(areas.is_area, np.bincount(zone, share * lengths, len(areas)), np.nan)
