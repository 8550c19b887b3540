"""A raster as the science sees it: a grid of cells that is read window by window."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pyproj import CRS

from ..arrays import Floats
from ..geometry import earth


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
        xy = earth.transform(xy, crs, self.crs)
        a, b, c, d, e, f = self.affine[:6]
        x, y = xy[:, 0] - c, xy[:, 1] - f
        if self.crs.is_geographic:
            x -= 360 * np.rint((x - (a * self.width + b * self.height) / 2) / 360)
        cells = np.empty_like(xy)
        if b or d:
            cells[:, 0] = (e * x - b * y) / (a * e - b * d)
            cells[:, 1] = (a * y - d * x) / (a * e - b * d)
        else:
            np.divide(x, a, out=cells[:, 0])
            np.divide(y, e, out=cells[:, 1])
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
