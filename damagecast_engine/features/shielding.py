"""Shielding: the footprints between a building and the coast (Klepac et al. 2022, section 4.2).

Footprints are split into districts small enough for the processor's cache. Each district is
projected from the Earth's centre onto its own plane, where the shortest way between two places is
a straight line, and the rays are walked through a uniform grid on that plane.
"""

import threading
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Integers
from ..compiled import inlined, kernel
from ..feedback import SILENT, Feedback
from ..geometry import earth
from ..geometry.locate import own_footprints
from ..geometry.nearest import spatial_order
from ..geometry.shapes import Shapes
from ..threads import thread_map

_DISTRICT_SIZE = 4096
_DISTRICT_WIDTH_M = 200_000.0
_BUNDLE = 256
# A chord of 1,000 km, the ray of a building far inland, sags 20 km: length squared times this.
_SAG = 1 / (8 * earth.POLAR_RADIUS)


def count_shielding(
    buildings: Shapes, targets: Floats, footprints: Shapes, feedback: Feedback = SILENT
) -> Floats:
    """The other footprints that the line from each building's centroid to its target touches."""
    rows = spatial_order(buildings.places)
    counts = np.full(len(buildings), np.nan)
    if not len(rows):
        return counts
    rays = np.hstack([buildings.places[rows], targets[rows]])
    own = own_footprints(buildings, footprints)[rows]
    bundle_low, bundle_high = _bundle_boxes(rays)
    total = np.zeros(len(rows), np.int64)

    def cross(members: Integers) -> None:
        district = footprints.take(members)
        vertices = earth.geocentric(district.xy, district.crs)
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        bundles = np.flatnonzero(((bundle_low <= high) & (bundle_high >= low)).all(axis=1))
        frame = earth.tangent_frame(low + high)
        local = vertices @ frame.T
        xy = local[:, :2] * (earth.MEAN_RADIUS / local[:, 2:])
        edges, starts = _edge_table(xy, district.path_starts, district.row_starts)
        hits = _crossings(rays, own, bundles, frame, edges, starts, members)
        with adding:
            _add(total, bundles, hits)

    adding = threading.Lock()
    thread_map(cross, _districts(footprints), feedback)
    counts[rows] = total
    return counts


def _districts(footprints: Shapes) -> Iterator[Integers]:
    rows = np.flatnonzero(footprints.is_area)
    pending = [rows] if len(rows) else []
    while pending:
        rows = pending.pop()
        places = footprints.places[rows]
        extent = np.ptp(places, axis=0)
        if len(rows) <= _DISTRICT_SIZE and extent.max() <= _DISTRICT_WIDTH_M:
            yield rows
        else:
            order = np.argpartition(places[:, extent.argmax()], len(rows) // 2)
            pending += np.split(rows[order], [len(rows) // 2])


def _bundle_boxes(rays: Floats) -> tuple[Floats, Floats]:
    """Boxes in space that hold each run of rays, as they lie on the ground."""
    origins, ends = rays[:, :3], rays[:, 3:]
    starts = np.arange(0, len(rays), _BUNDLE)
    sag = 1 + 2 * _SAG * np.maximum.reduceat(((ends - origins) ** 2).sum(axis=1), starts)[:, None]
    low = np.minimum.reduceat(np.minimum(origins, ends), starts)
    high = np.maximum.reduceat(np.maximum(origins, ends), starts)
    return low - sag, high + sag


@kernel
def _add(total: Integers, bundles: Integers, hits: Integers) -> None:
    for i, bundle in enumerate(bundles):
        for ray in range(bundle * _BUNDLE, min((bundle + 1) * _BUNDLE, len(total))):
            total[ray] += hits[i, ray - bundle * _BUNDLE]


@kernel
def _edge_table(xy: Floats, path_starts: Integers, row_starts: Integers) -> tuple[Floats, Integers]:
    """Both ends of every edge, and each footprint's first edge."""
    edges = np.empty((len(xy), 4))
    starts = np.zeros(len(row_starts), np.int64)
    count = 0
    for row in range(len(row_starts) - 1):
        for path in range(row_starts[row], row_starts[row + 1]):
            first, end = path_starts[path], path_starts[path + 1]
            for a in range(first, end):
                b = a + 1 if a + 1 < end else first
                if a == first or xy[a, 0] != xy[b, 0] or xy[a, 1] != xy[b, 1]:
                    edges[count, 0], edges[count, 1] = xy[a, 0], xy[a, 1]
                    edges[count, 2], edges[count, 3] = xy[b, 0], xy[b, 1]
                    count += 1
        starts[row + 1] = count
    return edges[:count], starts


@kernel
def _fill_grid(boxes: Floats, cell: float, columns: int, lines: int) -> tuple[Integers, Integers]:
    """Each cell's start in the list of the footprints whose box overlaps it, and that list."""
    starts = np.zeros(columns * lines + 2, np.int32)
    entries = np.empty(0, np.int32)
    for filling in range(2):
        for item in range(len(boxes)):
            for line in range(int(boxes[item, 1] / cell), int(boxes[item, 3] / cell) + 1):
                for column in range(int(boxes[item, 0] / cell), int(boxes[item, 2] / cell) + 1):
                    slot = line * columns + column + 2 - filling
                    if filling:
                        entries[starts[slot]] = item
                    starts[slot] += 1
        if not filling:
            for slot in range(1, len(starts)):
                starts[slot] += starts[slot - 1]
            entries = np.empty(starts[-1], np.int32)
    return starts, entries


@inlined
def _project(rays: Floats, ray: int, at: int, frame: Floats) -> tuple[float, float, float]:
    x, y, z = rays[ray, at], rays[ray, at + 1], rays[ray, at + 2]
    up = (x * frame[2, 0] + y * frame[2, 1] + z * frame[2, 2]) / earth.MEAN_RADIUS
    east = x * frame[0, 0] + y * frame[0, 1] + z * frame[0, 2]
    north = x * frame[1, 0] + y * frame[1, 1] + z * frame[1, 2]
    return east / up, north / up, up


@inlined
def _touches(edges: Floats, first: int, end: int, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether the segment from (x, y) along (dx, dy) meets an outline or lies inside it."""
    squared = dx * dx + dy * dy
    inside = False
    for edge in range(first, end):
        ax, ay = edges[edge, 0] - x, edges[edge, 1] - y
        bx, by = edges[edge, 2] - x, edges[edge, 3] - y
        side_a, side_b = dx * ay - dy * ax, dx * by - dy * bx
        if (side_a > 0) != (side_b > 0):
            along = (side_a * (bx * dx + by * dy) - side_b * (ax * dx + ay * dy)) / (
                side_a - side_b
            )
            if along < 0:
                inside = not inside
            elif along <= squared:
                return True
    return inside


@kernel
def _crossings(
    rays: Floats,
    own: Integers,
    bundles: Integers,
    frame: Floats,
    edges: Floats,
    starts: Integers,
    members: Integers,
) -> Integers:
    count = len(members)
    west, south = edges[:, 0].min(), edges[:, 1].min()
    width, height = edges[:, 0].max() - west, edges[:, 1].max() - south
    boxes = np.empty((count, 4))
    for item in range(count):
        outline = edges[starts[item] : starts[item + 1]]
        boxes[item, 0], boxes[item, 2] = outline[:, 0].min() - west, outline[:, 0].max() - west
        boxes[item, 1], boxes[item, 3] = outline[:, 1].min() - south, outline[:, 1].max() - south
    cell = max(1.5 * np.sqrt(width * height / count), max(width, height) / count, 1e-3)
    columns, lines = int(width / cell) + 1, int(height / cell) + 1
    cell_starts, entries = _fill_grid(boxes, cell, columns, lines)
    last_ray = np.full(count, -1)
    hits = np.zeros((len(bundles), _BUNDLE), np.int32)
    for i, bundle in enumerate(bundles):
        for ray in range(bundle * _BUNDLE, min((bundle + 1) * _BUNDLE, len(rays))):
            x, y, up = _project(rays, ray, 0, frame)
            end_x, end_y, end_up = _project(rays, ray, 3, frame)
            if up <= 0 or end_up <= 0:
                continue
            dx, dy = end_x - x, end_y - y
            slope = dx / dy
            low, high = max(min(y, end_y) - south, 0.0), min(max(y, end_y) - south, height)
            found = 0
            for line in range(int(low / cell), int(high / cell) + 1 if low <= high else 0):
                left = x + (max(line * cell, low) + south - y) * slope if dy else x
                right = x + (min((line + 1) * cell, high) + south - y) * slope if dy else end_x
                left, right = max(min(left, right) - west, 0.0), min(max(left, right) - west, width)
                if left > right:
                    continue
                first = cell_starts[line * columns + int(left / cell)]
                for entry in range(first, cell_starts[line * columns + int(right / cell) + 1]):
                    item = entries[entry]
                    if last_ray[item] != ray and members[item] != own[ray]:
                        last_ray[item] = ray
                        found += _touches(edges, starts[item], starts[item + 1], x, y, dx, dy)
            hits[i, ray - bundle * _BUNDLE] = found
    return hits
