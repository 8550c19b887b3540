"""Shielding: the footprints between a building and the coast (Klepac et al. 2022, section 4.2).

Footprints are split into districts small enough for the processor's cache. Each district is
projected from the Earth's centre onto its own plane, where the shortest way between two places is
a straight line. Neighbours' rays cross much the same footprints, so they travel in bundles, and
each footprint is tested against a whole bundle in one vector loop.
"""

import threading
from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..compiled import inlined, kernel
from ..feedback import SILENT, Feedback
from ..geometry import earth
from ..geometry.locate import own_footprints
from ..geometry.nearest import spatial_order
from ..geometry.shapes import Shapes
from ..threads import slices, thread_map

_DISTRICT_SIZE = 2048
_DISTRICT_WIDTH_M = 200_000.0
_BUNDLE = 32
_BLOCK = 16
# Where each part of a bundle's lines starts in their one array.
_DX, _DY, _OFFSET, _START, _END = range(0, 5 * _BUNDLE, _BUNDLE)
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
    rays = np.empty((len(rows), 6))
    rays[:, :3] = buildings.places[rows]
    rays[:, 3:] = targets[rows]
    own = own_footprints(buildings, footprints)[rows]
    bundle_low, bundle_high = np.concatenate(
        [_bundle_boxes(rays[part]) for part in slices(len(rays))], axis=2
    )
    total = np.zeros(len(rows), np.int64)

    def cross(members: Integers) -> None:
        members = members[KDTree(footprints.places[members], _BLOCK).indices]
        district = footprints.take(members)
        vertices = earth.geocentric(district.xy, district.crs)
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        bundles = np.flatnonzero(
            ((bundle_low <= high[:, None]) & (bundle_high >= low[:, None])).all(axis=0)
        )
        frame = earth.tangent_frame(low + high)
        local = vertices @ frame.T
        xy = local[:, :2] * (earth.MEAN_RADIUS / local[:, 2:])
        outlines = (xy, district.path_starts, district.row_starts)
        hits = _crossings(rays, own, bundles, frame, *outlines, members)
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


def _bundle_boxes(rays: Floats) -> Floats:
    """Boxes in space that hold each run of rays, as they lie on the ground."""
    origins, ends = rays[:, :3], rays[:, 3:]
    starts = np.arange(0, len(rays), _BUNDLE)
    sag = 1 + 2 * _SAG * np.maximum.reduceat(((ends - origins) ** 2).sum(axis=1), starts)[:, None]
    low = np.minimum.reduceat(np.minimum(origins, ends), starts)
    high = np.maximum.reduceat(np.maximum(origins, ends), starts)
    return np.array([(low - sag).T, (high + sag).T])


@kernel
def _add(total: Integers, bundles: Integers, hits: Integers) -> None:
    for i, bundle in enumerate(bundles):
        for ray in range(bundle * _BUNDLE, min((bundle + 1) * _BUNDLE, len(total))):
            total[ray] += hits[i, ray - bundle * _BUNDLE]


@kernel
def _circles(xy: Floats, starts: Integers) -> Floats:
    """A circle around each run of vertices: its centre and its radius."""
    circles = np.empty((len(starts) - 1, 3))
    for run in range(len(circles)):
        x, y = xy[starts[run] : starts[run + 1], 0], xy[starts[run] : starts[run + 1], 1]
        centre_x, centre_y, squared = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2, 0.0
        for vertex in range(len(x)):
            squared = max(squared, (x[vertex] - centre_x) ** 2 + (y[vertex] - centre_y) ** 2)
        circles[run, 0], circles[run, 1], circles[run, 2] = (
            centre_x,
            centre_y,
            np.sqrt(squared) + 1e-6,
        )
    return circles


@inlined
def _project(rays: Floats, ray: int, at: int, frame: Floats) -> tuple[float, float, float]:
    x, y, z = rays[ray, at], rays[ray, at + 1], rays[ray, at + 2]
    up = (x * frame[2, 0] + y * frame[2, 1] + z * frame[2, 2]) / earth.MEAN_RADIUS
    east = x * frame[0, 0] + y * frame[0, 1] + z * frame[0, 2]
    north = x * frame[1, 0] + y * frame[1, 1] + z * frame[1, 2]
    return east / up, north / up, up


@inlined
def _aim(rays: Floats, first: int, frame: Floats, lines: Floats) -> None:
    """Fill `lines` with a bundle on the plane: each ray's direction, offset, start and end."""
    for lane in range(_BUNDLE):
        x, y, up = _project(rays, min(first + lane, len(rays) - 1), 0, frame)
        end_x, end_y, end_up = _project(rays, min(first + lane, len(rays) - 1), 3, frame)
        length = np.sqrt((end_x - x) ** 2 + (end_y - y) ** 2)
        dx, dy = ((end_x - x) / length, (end_y - y) / length) if length else (1.0, 0.0)
        lines[_DX + lane], lines[_DY + lane] = dx, dy
        lines[_OFFSET + lane] = dx * y - dy * x if up > 0 and end_up > 0 else np.inf
        lines[_START + lane], lines[_END + lane] = dx * x + dy * y, dx * x + dy * y + length


@inlined
def _nears(lines: Floats, circles: Floats, at: int) -> bool:
    """Whether any ray of the bundle enters a circle's square."""
    x, y, radius, found = circles[at, 0], circles[at, 1], circles[at, 2], 0
    for lane in range(_BUNDLE):
        side = lines[_DX + lane] * y - lines[_DY + lane] * x - lines[_OFFSET + lane]
        along = lines[_DX + lane] * x + lines[_DY + lane] * y
        found += (
            (abs(side) <= radius)
            & (along + radius >= lines[_START + lane])
            & (along - radius <= lines[_END + lane])
        )
    return found > 0


@kernel
def _touches(xy: Floats, path_starts: Integers, lines: Floats, lane: int) -> bool:
    """Whether one ray meets the outlines, or lies inside them."""
    dx, dy, offset = lines[_DX + lane], lines[_DY + lane], lines[_OFFSET + lane]
    inside = False
    for path in range(len(path_starts) - 1):
        a = path_starts[path + 1] - 1
        for b in range(path_starts[path], path_starts[path + 1]):
            side_a, side_b = (
                dx * xy[a, 1] - dy * xy[a, 0] - offset,
                dx * xy[b, 1] - dy * xy[b, 0] - offset,
            )
            if (side_a > 0) != (side_b > 0):
                along_a, along_b = dx * xy[a, 0] + dy * xy[a, 1], dx * xy[b, 0] + dy * xy[b, 1]
                along = along_a + (along_b - along_a) * side_a / (side_a - side_b)
                if along < lines[_START + lane]:
                    inside = not inside
                elif along <= lines[_END + lane]:
                    return True
            a = b
    return inside


@kernel
def _crossings(
    rays: Floats,
    own: Integers,
    bundles: Integers,
    frame: Floats,
    xy: Floats,
    path_starts: Integers,
    row_starts: Integers,
    members: Integers,
) -> Integers:
    starts = path_starts[row_starts]
    circles, whole = _circles(xy, starts), _circles(xy, np.array([0, len(xy)]))
    blocks = _circles(xy, np.append(starts[:-1:_BLOCK], len(xy)))
    hits = np.zeros((len(bundles), _BUNDLE), np.int32)
    lines, low, high = np.empty(5 * _BUNDLE), np.empty(_BUNDLE), np.empty(_BUNDLE)
    counts, owners, unsure = (
        np.empty(_BUNDLE, np.int64),
        np.empty(_BUNDLE, np.int64),
        np.empty(_BUNDLE, np.int64),
    )
    for i, bundle in enumerate(bundles):
        _aim(rays, bundle * _BUNDLE, frame, lines)
        for lane in range(_BUNDLE):
            counts[lane], owners[lane] = 0, own[min(bundle * _BUNDLE + lane, len(own) - 1)]
        for block in range(len(blocks) if _nears(lines, whole, 0) else 0):
            last = min((block + 1) * _BLOCK, len(members)) if _nears(lines, blocks, block) else 0
            for item in range(block * _BLOCK, last):
                if not _nears(lines, circles, item):
                    continue
                for lane in range(_BUNDLE):
                    low[lane], high[lane] = np.inf, -np.inf
                for vertex in range(starts[item], starts[item + 1]):
                    x, y = xy[vertex, 0], xy[vertex, 1]
                    for lane in range(_BUNDLE):
                        side = lines[_DX + lane] * y - lines[_DY + lane] * x - lines[_OFFSET + lane]
                        low[lane] = side if side < low[lane] else low[lane]
                        high[lane] = side if side > high[lane] else high[lane]
                # A ray that passes right by one ring touches it if it has vertices on both sides.
                x, y, radius, member = (
                    circles[item, 0],
                    circles[item, 1],
                    circles[item, 2],
                    members[item],
                )
                one_ring, doubts = row_starts[item + 1] - row_starts[item] == 1, 0
                for lane in range(_BUNDLE):
                    along = lines[_DX + lane] * x + lines[_DY + lane] * y
                    splits = (low[lane] <= 0) & (high[lane] > 0) & (owners[lane] != member)
                    passes = (
                        one_ring
                        & (along - radius > lines[_START + lane])
                        & (along + radius < lines[_END + lane])
                    )
                    counts[lane] += splits & passes
                    unsure[lane] = splits & (not passes)
                    doubts += unsure[lane]
                for lane in range(_BUNDLE if doubts else 0):
                    if unsure[lane]:
                        counts[lane] += _touches(
                            xy,
                            path_starts[row_starts[item] : row_starts[item + 1] + 1],
                            lines,
                            lane,
                        )
        for lane in range(_BUNDLE):
            hits[i, lane] = counts[lane]
    return hits
