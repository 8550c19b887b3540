"""The nearest point on a layer's points, lines and outlines."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..compiled import inlined, kernel
from ..threads import slices, thread_map
from . import earth
from .shapes import Shapes

# A chord this long sags 2 cm below the ground, and strays no further from the line as drawn.
LONGEST_EDGE_M = 1000.0
_LEAF = 8


def nearest_on_outline(places: Floats, outline: Shapes) -> tuple[Floats, Floats]:
    """Each place's distance in metres to the outline, and the nearest point on it."""
    starts, ends = _short_edges(outline)
    order = KDTree((starts + ends) / 2, leafsize=_LEAF, compact_nodes=False).indices
    starts, ends = starts[order], ends[order]
    boxes = _box_tree(starts, ends)
    visit = spatial_order(places)
    nearest, distances = np.full_like(places, np.nan), np.full(len(places), np.nan)

    def search(part: slice) -> None:
        rows = visit[part]
        nearest[rows] = earth.on_surface(_nearest(places[rows], starts, ends, boxes))
        distances[rows] = earth.arc(np.linalg.norm(nearest[rows] - places[rows], axis=1))

    thread_map(search, slices(len(visit), 16_384))
    return distances, nearest


def spatial_order(places: Floats) -> Integers:
    """The rows that have a place, ordered so that neighbours in space follow each other."""
    rows = np.flatnonzero(np.isfinite(places[:, 0]))
    if not len(rows):
        return rows
    return rows[KDTree(places[rows], 16, compact_nodes=False, balanced_tree=False).indices]


def _short_edges(outline: Shapes) -> tuple[Floats, Floats]:
    """The ends of all edges in space. Long ones are cut up in the layer's CRS, as drawn."""
    first, second = outline.edges()
    vertices = earth.geocentric(outline.xy, outline.crs)
    lengths = np.linalg.norm(vertices[second] - vertices[first], axis=1)
    step = outline.xy[second] - outline.xy[first]
    if outline.crs.is_geographic:
        step[:, 0] = (step[:, 0] + 180) % 360 - 180
    short = lengths <= LONGEST_EDGE_M
    long = np.flatnonzero(lengths > LONGEST_EDGE_M)
    pieces = np.ceil(lengths[long] / LONGEST_EDGE_M).astype(int)
    edge = np.repeat(long, pieces)
    index = np.arange(len(edge)) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    piece = step[edge] / np.repeat(pieces, pieces)[:, None]
    begin = outline.xy[edge] + index[:, None] * piece
    starts = np.vstack([vertices[first[short]], earth.geocentric(begin, outline.crs)])
    ends = np.vstack([vertices[second[short]], earth.geocentric(begin + piece, outline.crs)])
    return starts, ends


@kernel
def _box_tree(starts: Floats, ends: Floats) -> Floats:
    """Boxes of a binary tree in heap order, in which each node halves its parent's edges."""
    leaves = 1
    while leaves * _LEAF < len(starts):
        leaves *= 2
    # Per node: three least and three greatest coordinates, then its first edge and its end.
    boxes = np.empty((2 * leaves, 8))
    boxes[1, 6], boxes[1, 7] = 0, len(starts)
    for node in range(1, leaves):
        middle = (boxes[node, 6] + boxes[node, 7]) // 2
        boxes[2 * node, 6], boxes[2 * node, 7] = boxes[node, 6], middle
        boxes[2 * node + 1, 6], boxes[2 * node + 1, 7] = middle, boxes[node, 7]
    for node in range(2 * leaves - 1, 0, -1):
        for axis in range(3):
            low, high = np.inf, -np.inf
            if node < leaves:
                low = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
                high = max(boxes[2 * node, axis + 3], boxes[2 * node + 1, axis + 3])
            else:
                for edge in range(int(boxes[node, 6]), int(boxes[node, 7])):
                    low = min(low, starts[edge, axis], ends[edge, axis])
                    high = max(high, starts[edge, axis], ends[edge, axis])
            boxes[node, axis], boxes[node, axis + 3] = low, high
    return boxes


@inlined
def _to_box(boxes: Floats, node: int, x: float, y: float, z: float) -> float:
    dx = max(boxes[node, 0] - x, x - boxes[node, 3], 0.0)
    dy = max(boxes[node, 1] - y, y - boxes[node, 4], 0.0)
    dz = max(boxes[node, 2] - z, z - boxes[node, 5], 0.0)
    return dx * dx + dy * dy + dz * dz


@inlined
def _to_edge(
    starts: Floats, ends: Floats, edge: int, x: float, y: float, z: float
) -> tuple[float, float]:
    """The squared distance to an edge, and how far along it the nearest point lies."""
    px, py, pz = x - starts[edge, 0], y - starts[edge, 1], z - starts[edge, 2]
    ex = ends[edge, 0] - starts[edge, 0]
    ey = ends[edge, 1] - starts[edge, 1]
    ez = ends[edge, 2] - starts[edge, 2]
    along = (px * ex + py * ey + pz * ez) / max(ex * ex + ey * ey + ez * ez, 1e-30)
    along = min(max(along, 0.0), 1.0)
    return (px - along * ex) ** 2 + (py - along * ey) ** 2 + (pz - along * ez) ** 2, along


@kernel
def _nearest(places: Floats, starts: Floats, ends: Floats, boxes: Floats) -> Floats:
    result = np.empty_like(places)
    leaves = len(boxes) // 2
    stack = np.empty(128, np.int64)
    best_edge = 0
    for row in range(len(places)):
        x, y, z = places[row, 0], places[row, 1], places[row, 2]
        # The previous place's answer is nearly this one's, and prunes most of the tree.
        best, best_along = _to_edge(starts, ends, best_edge, x, y, z)
        stack[0], height = 1, 1
        while height:
            height -= 1
            node = stack[height]
            if _to_box(boxes, node, x, y, z) > best:
                continue
            if node < leaves:
                stack[height], stack[height + 1] = 2 * node, 2 * node + 1
                height += 2
                continue
            for edge in range(int(boxes[node, 6]), int(boxes[node, 7])):
                squared, along = _to_edge(starts, ends, edge, x, y, z)
                if squared < best or (squared == best and edge < best_edge):
                    best, best_along, best_edge = squared, along, edge
        for axis in range(3):
            start = starts[best_edge, axis]
            result[row, axis] = start + best_along * (ends[best_edge, axis] - start)
    return result
