"""Heights: of the ground around a place, and of buildings."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..geometry import earth
from ..geometry.shapes import Shapes
from ..hazard.grid import Grid
from ..hazard.quantities import Reading
from ..hazard.tally import KNOWN, statistic_of
from ..hazard.zonal import join_raster, tally_raster

# The eight neighbours as (down, across), and their weights in Horn's slope.
_NEIGHBOURS = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
_GROUND_SEARCH_M = 8.0


def mean_and_spread(shapes: Shapes, grid: Grid) -> tuple[Floats, Floats]:
    """The area-weighted mean and standard deviation of the cells under each shape."""
    tally = tally_raster(shapes, grid, at_centroid=False)
    mean, spread = (
        statistic_of(tally, s, Reading(), shapes.present).values for s in ("mean", "deviation")
    )
    return mean, spread


def _derived(dem: Grid, of_rises: Callable[[list[Floats], Floats], Floats]) -> Grid:
    """A grid that is computed from how far each cell's neighbours rise above it."""

    def read(west: int, north: int, east: int, south: int) -> Floats:
        box = (
            max(west - 1, 0),
            max(north - 1, 0),
            min(east + 1, dem.width),
            min(south + 1, dem.height),
        )
        lacking = ((box[1] - north + 1, south + 1 - box[3]), (box[0] - west + 1, east + 1 - box[2]))
        # Mirroring through the edge carries a slope on past it.
        cells = np.pad(dem.read(*box).astype(np.float32), lacking, "reflect", reflect_type="odd")
        centre, (height, width) = cells[1:-1, 1:-1], (south - north, east - west)
        rises = [
            cells[1 + y : 1 + y + height, 1 + x : 1 + x + width] - centre for y, x in _NEIGHBOURS
        ]
        if np.isnan(cells).any():
            rises = [
                np.nan_to_num(np.where(np.isnan(a), -b, a))
                for a, b in zip(rises, rises[::-1], strict=True)
            ]
        sizes = dem.cell_size(np.arange(north, south) + 0.5)[:, :, None].astype(np.float32)
        return (of_rises(rises, sizes) + 0 * centre).astype(float)

    return replace(dem, read=read)


def slope(dem: Grid) -> Grid:
    """Slope in degrees (Horn 1981), over true ground distances in any CRS."""

    def of_rises(rises: list[Floats], sizes: Floats) -> Floats:
        pairs = list(zip(_NEIGHBOURS, rises, strict=True))
        across = sum(x * (2 - abs(y)) * rise for (y, x), rise in pairs if x) / (8 * sizes[0])
        down = sum(y * (2 - abs(x)) * rise for (y, x), rise in pairs if y) / (8 * sizes[1])
        return np.degrees(np.arctan(np.hypot(across, down)))

    return _derived(dem, of_rises)


def ruggedness(dem: Grid) -> Grid:
    """The root of the summed squared differences to the eight neighbours (Riley et al. 1999)."""
    return _derived(dem, lambda rises, _: np.sqrt(sum(rise * rise for rise in rises)))


def building_heights(shapes: Shapes, surface: Grid, terrain: Grid | None) -> tuple[Floats, Floats]:
    """The mean and the greatest height above the ground.

    The ground is the terrain's mean under the footprint, or else the lowest surface around it.
    """
    # A cell on the wall may show the street, so whole cells count where a roof has any.
    roof = tally_raster(shapes, surface, at_centroid=False, least_share=0.99)
    small = np.flatnonzero(roof[:, KNOWN] == 0)
    roof[small] = tally_raster(shapes.take(small), surface, at_centroid=False)
    if terrain is not None:
        ground = join_raster(shapes, terrain).values
    else:
        placed = shapes.to_crs(surface.crs)
        margin = max(_GROUND_SEARCH_M, 1.5 * surface.cell_size().max()) / earth.metres_per_unit(
            surface.crs
        )
        around = Shapes.from_boxes(placed.bounds + np.array([-1, -1, 1, 1]) * margin, surface.crs)
        ground = join_raster(around, surface, "minimum").values
    mean, most = (
        statistic_of(roof, s, Reading(), shapes.present).values for s in ("mean", "maximum")
    )
    return np.maximum(mean - ground, 0), np.maximum(most - ground, 0)
