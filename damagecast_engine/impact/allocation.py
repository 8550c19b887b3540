"""Moving totals between buildings, grid cells and areas without losing any."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..geometry import earth
from ..geometry.boxes import cells_in
from ..geometry.locate import located
from ..geometry.shapes import Shapes, valid
from ..limits import GRID_POLYGONS, require_at_most

# A polygon wider than this is a cell or a district, which a border may run through.
_LARGEST_BUILDING_M = 500.0


@dataclass(frozen=True)
class Allocation:
    """The share of each source row that goes to each of `count` targets."""

    sources: Integers
    targets: Integers
    shares: Floats
    count: int

    @classmethod
    def whole(cls, targets: Integers, count: int) -> "Allocation":
        """Each row to one target, or with -1 to none."""
        sources = np.flatnonzero(targets >= 0)
        return cls(sources, targets[sources], np.ones(len(sources)), count)

    @classmethod
    def weighted(
        cls, sources: Integers, targets: Integers, weights: Floats, count: int
    ) -> "Allocation":
        """Each row in proportion to its pairs' weights."""
        kept = weights > 0
        keys, pair = np.unique(sources[kept] * count + targets[kept], return_inverse=True)
        sources, targets = np.divmod(keys, max(count, 1))
        weights = np.bincount(pair, weights[kept])
        return cls(sources, targets, weights / np.bincount(sources, weights)[sources], count)

    def otherwise(self, other: "Allocation") -> "Allocation":
        """This, and the other allocation for the rows that this leaves out."""
        rest = ~np.isin(other.sources, self.sources)
        pairs = (
            (self.sources, other.sources),
            (self.targets, other.targets),
            (self.shares, other.shares),
        )
        sources, targets, shares = (np.concatenate([own, more[rest]]) for own, more in pairs)
        return Allocation(sources, targets, shares, self.count)

    def total(self, values: Floats) -> Floats:
        """Each target's sum, leaving blanks out."""
        return np.bincount(
            self.targets, np.nan_to_num(values)[self.sources] * self.shares, self.count
        ).astype(float)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """Each target's weighted mean of the known values, or NaN."""
        weight = self.total(weights * ~np.isnan(values))
        return self.total(values * weights) / np.where(weight > 0, weight, np.nan)


def to_areas(rows: Shapes, areas: Shapes, buildings: Shapes | None = None) -> Allocation:
    """Buildings go whole to the area of their centroid, and larger polygons are split.

    A split follows the `buildings` if any lie in the polygon, and otherwise the area. Only the
    parts that lie in some area count, so a cell on the coast loses nothing to the sea.
    """
    width = np.hypot(*(rows.bounds[:, 2:] - rows.bounds[:, :2]).T) * earth.metres_per_unit(rows.crs)
    large = np.flatnonzero(rows.is_area & (width > _LARGEST_BUILDING_M))
    by_centroid = Allocation.whole(located(rows, areas), len(areas))
    if not len(large):
        return by_centroid
    polygons, zones = valid(rows.take(large).to_crs(areas.crs).polygons()), valid(areas.polygons())
    source, target = shapely.STRtree(zones).query(polygons, predicate="intersects")
    overlap = shapely.area(shapely.intersection(polygons[source], zones[target]))
    split = Allocation.weighted(large[source], target, overlap, len(areas))
    if buildings is not None:
        source, target = located(buildings, rows.take(large)), located(buildings, areas)
        inside = (source >= 0) & (target >= 0)
        by_buildings = Allocation.weighted(
            large[source[inside]], target[inside], np.ones(inside.sum()), len(areas)
        )
        split = by_buildings.otherwise(split)
    return split.otherwise(by_centroid)


def cell_indices(xy: Floats, size: float) -> Integers:
    """One number for the square cell that each point lies in."""
    cells = np.floor(xy / size + 1e-9).astype(np.int64) + 2**30
    return cells[:, 1] << 31 | cells[:, 0]


def cell_polygons(indices: Integers, size: float) -> Floats:
    """The cells' squares."""
    require_at_most(GRID_POLYGONS, len(indices), "grid cells", "Raise CELL_SIZE.")
    x, y = (indices & (2**31 - 1)) - 2**30, (indices >> 31) - 2**30
    return shapely.box(x * size, y * size, (x + 1) * size, (y + 1) * size)


def to_grid(
    areas: Shapes, size: float, buildings: Shapes | None = None, weights: Floats | None = None
) -> tuple[Allocation, Integers]:
    """Areas spread over cells of `size` degrees, by their buildings or else their ground.

    Also returns each target's cell.
    """
    placed = areas.to_crs(earth.WGS84)
    polygons = valid(placed.polygons())
    parts, owner = shapely.get_parts(polygons, return_index=True)
    low, high = np.split(np.floor(np.nan_to_num(shapely.bounds(parts)) / size + 1e-9), 2, axis=1)
    spans = (high - low + 1).astype(np.int64)
    counts = spans.prod(axis=1)
    require_at_most(GRID_POLYGONS, counts.sum(), "grid cells", "Raise CELL_SIZE.")
    part, across, down = cells_in(spans)
    centres = (low[part] + np.column_stack([across, down]) + 0.5) * size
    cells = cell_indices(centres, size)
    pieces, cut = parts[part], counts[part] > 1
    pieces[cut] = shapely.intersection(pieces[cut], cell_polygons(cells[cut], size))
    overlap = shapely.area(pieces)
    ground = overlap * np.cos(np.radians(centres[:, 1])) * (overlap > 1e-9 * size**2)
    # In order of preference: by buildings, by ground, and for a row with no area by its centroid.
    present = np.flatnonzero(areas.present)
    ways = [
        (owner[part], cells, ground),
        (present, cell_indices(areas.degrees[present], size), np.ones(len(present))),
    ]
    if buildings is not None:
        area = located(buildings, areas)
        inside = np.flatnonzero(area >= 0)
        counted = np.ones(len(inside)) if weights is None else np.nan_to_num(weights[inside])
        ways.insert(0, (area[inside], cell_indices(buildings.degrees[inside], size), counted))
    every = np.unique(np.concatenate([cells for _, cells, _ in ways]))
    first, *others = (
        Allocation.weighted(s, np.searchsorted(every, c), w, len(every)) for s, c, w in ways
    )
    for other in others:
        first = first.otherwise(other)
    used, targets = np.unique(first.targets, return_inverse=True)
    return Allocation(first.sources, targets, first.shares, len(used)), every[used]
