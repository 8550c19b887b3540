"""Measures of outlines on the ground, and the aggregates that shared walls make.

The measures are those of Di Michele et al. (2023).
"""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Floats, Integers
from ..compiled import inlined, kernel
from ..geometry import earth, wkb
from ..geometry.shapes import Shapes, valid
from ..threads import slices, thread_map

POSITIONS = ("isolated", "end", "corner", "middle")
SHELL = wkb.SHELL

# A wall is shared along at least this much; less is a touch at a corner.
_SHORTEST_WALL_M = 1.0
# A vertex where the outline turns by less than about 3 degrees is no corner.
_LEAST_TURN = 0.05


def measures(shapes: Shapes) -> Floats:
    """Each row's area in m², its perimeter or length in m, and its corners."""

    def measure(part: slice) -> Floats:
        some = shapes.part(part)
        return _measures(
            earth.geocentric(some.xy, some.crs), some.path_starts, some.kinds, some.row_starts
        )

    return np.vstack(thread_map(measure, slices(len(shapes))))


def ground_areas(shapes: Shapes) -> Floats:
    """Each polygon's area in m², and NaN for any other row."""
    return np.where(shapes.is_area, measures(shapes)[:, 0], np.nan)


@dataclass(frozen=True)
class Aggregates:
    """`label` numbers each building's aggregate, and `position` indexes `POSITIONS`."""

    label: Integers
    position: Integers
    corners: Floats


def aggregates(shapes: Shapes, own_corners: Floats, tolerance: float) -> Aggregates:
    """Group the buildings whose walls run within `tolerance` metres of each other.

    A building with one neighbour is at an end. With more, it is in the middle if they lie on
    opposite sides, and otherwise on a corner.
    """
    first, second = _nearby_pairs(shapes, tolerance)
    involved, pairs = np.unique([first, second], return_inverse=True)
    some, pairs = shapes.take(involved), pairs.reshape(2, -1)
    vertices, following = earth.geocentric(some.xy, some.crs), some.edges()[1]
    starts = some.path_starts[some.row_starts]

    def walls(part: slice) -> Floats:
        return _shared_walls(
            vertices, following, starts, pairs[0, part].copy(), pairs[1, part].copy(), tolerance
        )

    shared = np.vstack(thread_map(walls, slices(len(first))))
    joined = shared[:, 0] >= _SHORTEST_WALL_M
    first, second, middles = first[joined], second[joined], shared[joined, 1:]
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(shapes),) * 2)
    label = connected_components(links, directed=False)[1] if len(shapes) else first

    rows = np.concatenate([first, second])
    towards = np.vstack([middles, middles]) - earth.geocentric(shapes.centroids[rows], shapes.crs)
    towards /= np.maximum(np.linalg.norm(towards, axis=1, keepdims=True), 1e-9)
    neighbours = np.bincount(rows, minlength=len(shapes))
    lopsided = np.linalg.norm([np.bincount(rows, axis, len(shapes)) for axis in towards.T], axis=0)
    position = np.where(neighbours < 2, neighbours, np.where(lopsided > 0.55 * neighbours, 2, 3))

    corners, members = own_corners.copy(), np.flatnonzero(neighbours)
    if len(members):
        groups, group = np.unique(label[members], return_inverse=True)
        corners[members] = _merged_corners(shapes.take(members), group, len(groups), tolerance)[
            group
        ]
    return Aggregates(label, position, corners)


def _nearby_pairs(shapes: Shapes, tolerance: float) -> tuple[Integers, Integers]:
    rows = np.flatnonzero(shapes.is_area)
    # A degree of longitude, and a metre of Web Mercator, shrink towards the poles.
    shrink = np.cos(
        np.radians(np.abs(shapes.degrees[rows[:: 1 + len(rows) // 1000], 1]).max(initial=0))
    )
    margin = tolerance / 2 / earth.metres_per_unit(shapes.crs) / shrink
    boxes = shapely.box(*(shapes.bounds[rows] + np.array([-1, -1, 1, 1]) * margin).T)
    first, second = shapely.STRtree(boxes).query(boxes)
    return rows[first[first < second]], rows[second[first < second]]


def _merged_corners(members: Shapes, group: Integers, count: int, tolerance: float) -> Floats:
    """The corners of each aggregate's outline, with the cracks between its buildings closed."""
    crs = earth.metric_crs(members.centroids, members.crs)
    gap, order = tolerance / earth.metres_per_unit(crs), np.argsort(group, kind="stable")
    polygons = shapely.geometrycollections(
        valid(members.to_crs(crs).polygons())[order], indices=group[order]
    )

    def merge(part: slice) -> Floats:
        grown = shapely.buffer(polygons[part], gap, join_style="mitre")
        return shapely.simplify(shapely.buffer(grown, -gap, join_style="mitre"), gap / 2)

    return measures(
        Shapes.from_shapely(np.concatenate(thread_map(merge, slices(count, 512))), crs)
    )[:, 2]


@inlined
def _between(points: Floats, start: int, end: int) -> tuple[float, float, float]:
    return (
        points[end, 0] - points[start, 0],
        points[end, 1] - points[start, 1],
        points[end, 2] - points[start, 2],
    )


@inlined
def _dot(a: tuple[float, float, float], b: tuple[float, float, float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _cross(
    a: tuple[float, float, float], b: tuple[float, float, float]
) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def _measures(
    points: Floats, path_starts: Integers, kinds: Integers, row_starts: Integers
) -> Floats:
    result = np.zeros((len(row_starts) - 1, 3))
    for row in range(len(result)):
        for path in range(row_starts[row], row_starts[row + 1]):
            first, end, is_ring = path_starts[path], path_starts[path + 1], kinds[path] >= SHELL
            x = y = z = 0.0
            before = (0.0, 0.0, 0.0)
            # The first lap only finds the edge that leads into the first vertex.
            for lap in range(2):
                for vertex in range(first, end if is_ring else end - 1):
                    edge = _between(points, vertex, vertex + 1 if vertex + 1 < end else first)
                    length = np.sqrt(_dot(edge, edge))
                    if length < 1e-4:
                        continue
                    if lap:
                        swept, turn = (
                            _cross(_between(points, first, vertex), edge),
                            _cross(before, edge),
                        )
                        x, y, z = x + swept[0], y + swept[1], z + swept[2]
                        result[row, 1] += length
                        result[row, 2] += _dot(turn, turn) > (_LEAST_TURN * length) ** 2 * _dot(
                            before, before
                        )
                    before = edge
            if is_ring:
                result[row, 0] += np.sqrt(x * x + y * y + z * z) / (
                    2 if kinds[path] == SHELL else -2
                )
    return result


@kernel
def _shared_walls(
    points: Floats,
    following: Integers,
    starts: Integers,
    first: Integers,
    second: Integers,
    tolerance: float,
) -> Floats:
    """For each pair, the length of wall that they share, and its middle."""
    result = np.zeros((len(first), 4))
    for pair in range(len(first)):
        for a in range(starts[first[pair]], starts[first[pair] + 1]):
            wall = _between(points, a, following[a])
            squared = _dot(wall, wall)
            for b in range(starts[second[pair]], starts[second[pair] + 1] if squared > 1e-8 else 0):
                near, far = _between(points, a, b), _between(points, a, following[b])
                start, end = _dot(near, wall) / squared, _dot(far, wall) / squared
                low, high = max(min(start, end), 0.0), min(max(start, end), 1.0)
                if high <= low:
                    continue
                # How far the other wall lies from this one, at both ends of their overlap.
                apart = 0.0
                for along in (low, high):
                    mix = (along - start) / (end - start)
                    point = (
                        near[0] + mix * (far[0] - near[0]),
                        near[1] + mix * (far[1] - near[1]),
                        near[2] + mix * (far[2] - near[2]),
                    )
                    apart = max(apart, _dot(point, point) - along * along * squared)
                if apart <= tolerance * tolerance:
                    length = (high - low) * np.sqrt(squared)
                    result[pair, 0] += length
                    for axis in range(3):
                        result[pair, axis + 1] += length * (
                            points[a, axis] + wall[axis] * (low + high) / 2
                        )
        for axis in range(3):
            result[pair, axis + 1] /= result[pair, 0]
    return result
