"""A raster as the science sees it: a grid of cells that is read window by window."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pyproj import CRS

from ..arrays import Floats
from ..compiled import kernel
from ..geometry import earth
from ..threads import slices, thread_map


@dataclass(frozen=True)
class Grid:
    """`read(west, north, east, south)` gives those columns and lines, with NaN in the gaps.

    `affine` holds a to f of x = a column + b line + c, y = d column + e line + f.
    """

    read: Callable[[int, int, int, int], Floats]
    width: int
    height: int
    affine: tuple[float, ...]
    crs: CRS
    block: tuple[int, int] = (256, 256)

    @classmethod
    def from_array(cls, cells: Floats, affine: tuple[float, ...], crs: CRS) -> "Grid":
        """A grid that is in memory."""

        def read(west: int, north: int, east: int, south: int) -> Floats:
            return np.ascontiguousarray(cells[north:south, west:east], dtype=float)

        return cls(read, cells.shape[1], cells.shape[0], affine, crs)

    def to_map(self, positions: Floats) -> Floats:
        """Coordinates in the grid's CRS of fractional columns and lines."""
        matrix = np.reshape(self.affine[:6], (2, 3))
        return positions @ matrix[:, :2].T + matrix[:, 2]

    def to_cells(self, xy: Floats, crs: CRS) -> Floats:
        """Fractional columns and lines of coordinates in any CRS."""
        xy = np.ascontiguousarray(earth.transform(xy, crs, self.crs), float)
        a, b, c = self.affine[:3]
        middle = c + (a * self.width + b * self.height) / 2 if self.crs.is_geographic else np.nan
        cells, affine = np.empty_like(xy), np.array(self.affine[:6], float)
        thread_map(
            lambda part: _invert(xy[part], affine, middle, cells[part]), slices(len(xy), 1 << 19)
        )
        return cells

    def cell_size(self, line: Floats | float | None = None) -> Floats:
        """The ground width and height in metres of the cells on some lines, or the middle one."""
        lines = np.atleast_1d(self.height / 2 if line is None else line)
        centre = np.column_stack([np.full(len(lines), self.width / 2), lines])
        sizes = []
        for half in ([0.5, 0], [0, 0.5]):
            a, b = (
                earth.geocentric(self.to_map(centre + s * np.array(half)), self.crs)
                for s in (1, -1)
            )
            sizes.append(np.linalg.norm(a - b, axis=1))
        return np.array(sizes)


@kernel
def _invert(xy: Floats, affine: Floats, middle: float, cells: Floats) -> None:
    """With a `middle` longitude, each x is first brought within half a turn of it."""
    a, b, c, d, e, f = affine
    for i in range(len(xy)):
        x, y = xy[i, 0] - c, xy[i, 1] - f
        if not np.isnan(middle):
            x -= 360 * np.rint((xy[i, 0] - middle) / 360)
        # Plain division keeps a point on a cell's edge exactly there.
        cells[i, 0] = (e * x - b * y) / (a * e - b * d) if b or d else x / a
        cells[i, 1] = (a * y - d * x) / (a * e - b * d) if b or d else y / e
