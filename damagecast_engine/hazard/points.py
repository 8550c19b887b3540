"""Hazard from a grid or scatter of points."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats
from ..errors import InputError
from ..geometry import earth
from ..geometry.locate import located
from ..geometry.shapes import Shapes
from ..threads import thread_count
from .quantities import OUTSIDE, VALUE, Joined, Reading
from .tally import statistic_of, tally_of

_NEIGHBOURS = 4
# Without a greatest distance, a point speaks for this many times the spacing around it.
_SPACINGS = 1.5
# Points this much further away than the nearest are as near, so that a CRS never breaks a tie.
_TIE_M = 1e-3


def join_points(
    buildings: Shapes,
    points: Shapes,
    values: Floats,
    reading: Reading,
    interpolate: bool = False,
    greatest_distance: float | None = None,
) -> Joined:
    """The nearest point's value, or the inverse-square-distance mean of the nearest four.

    Of equally near points, the greatest value counts. A building out of reach is outside.
    """
    sites = np.flatnonzero(points.present)
    if not len(sites):
        raise InputError("The hazard layer has no points.")
    tree = KDTree(points.places[sites], balanced_tree=False)
    rows = np.flatnonzero(buildings.present)
    ranks = np.arange(1, min(_NEIGHBOURS, len(sites)) + 1)
    distances, nearest = tree.query(buildings.places[rows], ranks, workers=thread_count())
    if greatest_distance:
        reach = np.full(len(rows), earth.chord(greatest_distance))
    else:
        reach = _SPACINGS * _spacing(tree, nearest[:, 0])
    near = values[sites][nearest]
    if interpolate:
        weights = (distances <= reach[:, None]) / np.maximum(distances, _TIE_M) ** 2
    else:
        tied = distances <= distances[:, :1] + _TIE_M
        near = np.fmax.reduce(np.where(tied, near, np.nan), axis=1, keepdims=True)
        weights = (distances[:, :1] <= reach[:, None]).astype(float)
    row, rank = np.nonzero(weights)
    tally = tally_of(rows[row], near[row, rank], weights[row, rank], len(buildings))
    return statistic_of(tally, "mean", reading, buildings.present)


def points_inside(
    areas: Shapes, points: Shapes, values: Floats, statistic: str, reading: Reading
) -> Joined:
    """A statistic of the points in each polygon. The sum of no points is zero."""
    area = located(points, areas)
    tally = tally_of(area[area >= 0], values[area >= 0], np.ones((area >= 0).sum()), len(areas))
    joined = statistic_of(tally, statistic, reading, areas.present)
    if statistic == "sum":
        empty = areas.is_area & (joined.status == OUTSIDE)
        joined.values[empty], joined.status[empty] = 0, VALUE
    return joined


def _spacing(tree: KDTree, sites: Floats) -> Floats:
    """The distance from some points to their fourth neighbour, the longer side of a grid's cell."""
    distinct = np.unique(tree.data, axis=0)
    if len(distinct) < 2:
        raise InputError("The hazard layer has one point only. Set MAX_DISTANCE to its reach.")
    used, inverse = np.unique(sites, return_inverse=True)
    rank = min(_NEIGHBOURS, len(distinct) - 1) + 1
    return KDTree(distinct).query(tree.data[used], [rank])[0][inverse, 0]
