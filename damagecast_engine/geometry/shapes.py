"""A layer's geometry as flat arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from ..arrays import Floats, Integers, Mask
from ..compiled import kernel
from . import earth, wkb

# Compiled loops read plain globals, not attributes of another module.
POINT, LINE, SHELL, HOLE = wkb.POINT, wkb.LINE, wkb.SHELL, wkb.HOLE


@dataclass(frozen=True)
class Shapes:
    """Rows made of paths made of vertices. A NULL or empty geometry is a row with no paths."""

    xy: Floats
    path_starts: Integers
    kinds: Integers
    row_starts: Integers
    crs: CRS

    @classmethod
    def from_shapely(cls, geometries: Any, crs: Any) -> "Shapes":
        """Flatten shapely geometries, such as a GeoSeries."""
        encoded = shapely.to_wkb(np.asarray(geometries, dtype=object), byte_order=1, flavor="iso")
        xy, path_starts, kinds, row_starts, _ = wkb.decode(pa.array(encoded, pa.large_binary()))
        return cls(xy, path_starts, kinds, row_starts, CRS.from_user_input(crs))

    @classmethod
    def from_points(cls, xy: Floats, crs: Any) -> "Shapes":
        """One point for each row of finite coordinates."""
        starts = np.arange(len(xy) + 1)
        xy = np.ascontiguousarray(xy, dtype=float)
        return cls(xy, starts, np.zeros(len(xy), np.int8), starts, CRS.from_user_input(crs))

    @classmethod
    def from_boxes(cls, bounds: Floats, crs: CRS) -> "Shapes":
        """One rectangle for each row of bounds, and no geometry for a row of NaN."""
        known = ~np.isnan(bounds[:, 0])
        xy = bounds[known][:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
        starts, kinds = np.arange(0, len(xy) + 1, 4), np.full(known.sum(), SHELL, np.int8)
        return cls(np.ascontiguousarray(xy), starts, kinds, np.r_[0, np.cumsum(known)], crs)

    @classmethod
    def joined(cls, parts: list["Shapes"], crs: CRS) -> "Shapes":
        """All the parts' rows. The list is emptied on the way, so that memory does not double."""
        xy, vertices, paths = np.empty((sum(len(part.xy) for part in parts), 2)), 0, 0
        path_starts, kinds, row_starts = (
            [np.zeros(1, np.int64)],
            [np.zeros(0, np.int8)],
            [np.zeros(1, np.int64)],
        )
        while parts:
            part = parts.pop(0)
            xy[vertices : vertices + len(part.xy)] = part.xy
            path_starts.append(part.path_starts[1:] + vertices)
            row_starts.append(part.row_starts[1:] + paths)
            kinds.append(part.kinds.copy())
            vertices, paths = vertices + len(part.xy), paths + len(part.kinds)
        return cls(
            xy, np.concatenate(path_starts), np.concatenate(kinds), np.concatenate(row_starts), crs
        )

    def part(self, rows: slice) -> "Shapes":
        """A run of rows, sharing these vertices."""
        if rows.stop - rows.start == len(self):
            return self
        row_starts = self.row_starts[rows.start : rows.stop + 1]
        path_starts = self.path_starts[row_starts[0] : row_starts[-1] + 1]
        xy, kinds = (
            self.xy[path_starts[0] : path_starts[-1]],
            self.kinds[row_starts[0] : row_starts[-1]],
        )
        return Shapes(xy, path_starts - path_starts[0], kinds, row_starts - row_starts[0], self.crs)

    def __len__(self) -> int:
        return len(self.row_starts) - 1

    @cached_property
    def present(self) -> Mask:
        """The rows that have a geometry."""
        return np.diff(self.row_starts) > 0

    @property
    def path_rows(self) -> Integers:
        """The row of each path."""
        return np.repeat(np.arange(len(self)), np.diff(self.row_starts))

    @cached_property
    def is_area(self) -> Mask:
        """The rows that hold a polygon."""
        return np.bincount(self.path_rows[self.kinds == SHELL], minlength=len(self)) > 0

    @cached_property
    def centroids(self) -> Floats:
        """Centres of area; the mean vertex for points and lines; NaN where there is no geometry."""
        period = 360.0 if self.crs.is_geographic else 0.0
        return _centroids(self.xy, self.path_starts, self.kinds, self.row_starts, period)

    @cached_property
    def degrees(self) -> Floats:
        """The centroids as longitudes and latitudes."""
        return earth.transform(self.centroids, self.crs, earth.WGS84)

    @cached_property
    def places(self) -> Floats:
        """The centroids in metres from the Earth's centre."""
        return earth.geocentric(self.degrees, earth.WGS84)

    @cached_property
    def bounds(self) -> Floats:
        """Each row's least x, least y, greatest x and greatest y."""
        return _bounds(self.xy, self.path_starts[self.row_starts])

    def to_crs(self, crs: CRS) -> "Shapes":
        """The same shapes in another CRS."""
        xy = earth.transform(self.xy, self.crs, crs)
        return self if xy is self.xy else replace(self, xy=xy, crs=crs)

    def take(self, rows: Integers) -> "Shapes":
        """The given rows, in that order."""
        paths, row_starts = runs(self.row_starts, rows)
        vertices, path_starts = runs(self.path_starts, paths)
        xy = np.take(self.xy, vertices, axis=0)
        return Shapes(xy, path_starts, self.kinds[paths], row_starts, self.crs)

    def polygons(self) -> Any:
        """Each row's areas as a shapely MultiPolygon, or None."""
        result = np.full(len(self), None)
        paths = np.flatnonzero(self.kinds >= SHELL)
        if len(paths):
            vertices, starts = runs(self.path_starts, paths)
            ring_of_vertex = np.repeat(np.arange(len(paths)), np.diff(starts))
            rings = shapely.linearrings(self.xy[vertices], indices=ring_of_vertex)
            is_shell = self.kinds[paths] == SHELL
            parts = shapely.polygons(rings, indices=np.maximum(np.cumsum(is_shell) - 1, 0))
            shapely.multipolygons(parts, indices=self.path_rows[paths[is_shell]], out=result)
        return result

    def edges(self) -> tuple[Integers, Integers]:
        """The two vertices of each edge. Rings are closed, and a point is an edge to itself."""
        first = np.arange(len(self.xy))
        second = first + 1
        last = self.path_starts[1:] - 1
        second[last] = np.where(self.kinds >= SHELL, self.path_starts[:-1], last)
        return first, second


def runs(starts: Integers, chosen: Integers) -> tuple[Integers, Integers]:
    """The members of the chosen runs, end to end, and where each run starts among them."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = np.concatenate([[0], np.cumsum(lengths)])
    shift = np.repeat(starts[chosen] - new_starts[:-1], lengths)
    return np.arange(new_starts[-1]) + shift, new_starts


def valid(polygons: Any) -> Any:
    """Shapely polygons with self-crossings mended, as overlays need."""
    broken = ~shapely.is_valid(polygons) & ~shapely.is_missing(polygons)
    polygons = polygons.copy()
    polygons[broken] = shapely.make_valid(
        polygons[broken], method="structure", keep_collapsed=False
    )
    return polygons


@kernel
def _centroids(
    xy: Floats, path_starts: Integers, kinds: Integers, row_starts: Integers, period: float
) -> Floats:
    centres = np.full((len(row_starts) - 1, 2), np.nan)
    for row in range(len(centres)):
        if row_starts[row] == row_starts[row + 1]:
            continue
        origin = path_starts[row_starts[row]]
        x0, y0 = xy[origin, 0], xy[origin, 1]
        area = moment_x = moment_y = sum_x = sum_y = swept = 0.0
        for path in range(row_starts[row], row_starts[row + 1]):
            first, end = path_starts[path], path_starts[path + 1]
            # A shape that was cut at the antimeridian is put back together.
            x_ref = x0 + period * np.rint((xy[first, 0] - x0) / period) if period else x0
            ring = ring_x = ring_y = 0.0
            ax, ay = xy[end - 1, 0] - x_ref, xy[end - 1, 1] - y0
            for vertex in range(first, end):
                bx, by = xy[vertex, 0] - x_ref, xy[vertex, 1] - y0
                cross = ax * by - bx * ay
                ring += cross
                swept += abs(cross)
                ring_x += (ax + bx) * cross
                ring_y += (ay + by) * cross
                sum_x += bx
                sum_y += by
                ax, ay = bx, by
            if kinds[path] >= SHELL:
                sign = 1.0 if (ring > 0) == (kinds[path] == SHELL) else -1.0
                area += sign * ring
                moment_x += sign * ring_x
                moment_y += sign * ring_y
        # The lobes of a bow-tie cancel, which would throw its centre far away.
        if area > 0.02 * swept or (area > 0 and row_starts[row + 1] - row_starts[row] > 1):
            centres[row, 0] = x0 + moment_x / (3 * area)
            centres[row, 1] = y0 + moment_y / (3 * area)
        else:
            count = path_starts[row_starts[row + 1]] - origin
            centres[row, 0], centres[row, 1] = x0 + sum_x / count, y0 + sum_y / count
    return centres


@kernel
def _bounds(xy: Floats, starts: Integers) -> Floats:
    boxes = np.full((len(starts) - 1, 4), np.nan)
    for row in range(len(boxes)):
        if starts[row] < starts[row + 1]:
            for axis in range(2):
                low = high = xy[starts[row], axis]
                for vertex in range(starts[row] + 1, starts[row + 1]):
                    low, high = min(low, xy[vertex, axis]), max(high, xy[vertex, axis])
                boxes[row, axis], boxes[row, axis + 2] = low, high
    return boxes
