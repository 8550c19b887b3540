"""Which polygon each point lies in."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..threads import thread_count
from . import earth
from .shapes import Shapes

# Two copies of one building differ by less than this after rounding or reprojection.
SAME_PLACE_M = 0.5
# Each point becomes an object of some 250 bytes.
_POINTS_AT_ONCE = 1 << 20


def containing(xy: Floats, areas: Shapes) -> Integers:
    """The first area that holds each point, given in the areas' CRS; -1 for none."""
    found = np.full(len(xy), len(areas))
    placed = np.flatnonzero(np.isfinite(xy[:, 0]))
    for start in range(0, len(placed), _POINTS_AT_ONCE):
        rows = placed[start : start + _POINTS_AT_ONCE]
        tree = shapely.STRtree(shapely.points(xy[rows]))
        # Boxes first, so that only the few areas near a sparse survey become geometry objects.
        near = np.flatnonzero(areas.is_area)
        near = near[np.unique(tree.query(shapely.box(*areas.bounds[near].T))[0])]
        area, point = tree.query(areas.take(near).polygons(), predicate="intersects")
        np.minimum.at(found, rows[point], near[area])
    return np.where(found < len(areas), found, -1)


def located(points: Shapes, areas: Shapes) -> Integers:
    """The area that each centroid lies in, or -1."""
    return containing(earth.transform(points.centroids, points.crs, areas.crs), areas)


def own_footprints(buildings: Shapes, footprints: Shapes) -> Integers:
    """The footprint that is each building itself: it shares its centre, or lies under it."""
    if footprints is buildings:
        return np.arange(len(buildings))
    own = np.full(len(buildings), -1)
    rows, candidates = np.flatnonzero(buildings.present), np.flatnonzero(footprints.present)
    if not len(rows) or not len(candidates):
        return own
    gap, nearest = KDTree(footprints.places[candidates], balanced_tree=False).query(
        buildings.places[rows], distance_upper_bound=SAME_PLACE_M, workers=thread_count()
    )
    same = np.isfinite(gap)
    own[rows[same]] = candidates[nearest[same]]
    xy = earth.transform(buildings.centroids[rows[~same]], buildings.crs, footprints.crs)
    own[rows[~same]] = containing(xy, footprints)
    return own
