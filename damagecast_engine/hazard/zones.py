"""Hazard from polygons."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Integers, Mask
from ..geometry import earth
from ..geometry.shapes import Shapes, valid
from ..threads import slices, thread_map
from .quantities import Joined, Reading
from .tally import statistic_of, tally_of


@dataclass(frozen=True)
class Overlay:
    """Pieces of buildings in zones: each piece's row, its zone and its share of the building.

    The zone is -1 for the part that lies in no zone but within the zones' extent.
    """

    rows: Integers
    zones: Integers
    shares: Floats


def overlay(buildings: Shapes, zones: Shapes, priority: Floats, at_centroid: bool) -> Overlay:
    """Cut buildings by zones. Where zones overlap, the one of highest priority holds the ground."""
    order = np.argsort(-np.nan_to_num(priority, nan=-np.inf), kind="stable")
    areas = _without_overlaps(valid(zones.polygons())[order])
    centres = earth.transform(buildings.centroids, buildings.crs, zones.crs)
    placed = buildings.to_crs(zones.crs)
    as_area = buildings.is_area & (not at_centroid) & np.isfinite(placed.bounds).all(axis=1)

    def cut(part: slice) -> tuple[Integers, Integers, Floats]:
        rows = np.arange(part.start, part.stop)
        rows = rows[np.isfinite(centres[rows, 0])]
        return _pieces(placed.take(rows), centres[rows], as_area[rows], areas, rows)

    rows, zone, shares = map(np.concatenate, zip(*map(cut, slices(len(buildings))), strict=True))
    west, south, east, north = shapely.total_bounds(areas)
    x, y = centres.T
    rest = 1 - np.bincount(rows, shares, len(buildings))
    within = (x >= west) & (x <= east) & (y >= south) & (y <= north)
    gaps = np.flatnonzero((within | (rest < 1)) & (rest > 1e-6))
    return Overlay(
        np.concatenate([rows, gaps]),
        np.concatenate([order[zone], np.full(len(gaps), -1)]),
        np.concatenate([shares, rest[gaps]]),
    )


def join_zones(
    buildings: Shapes, zones: Shapes, values: Floats, statistic: str, reading: Reading
) -> Joined:
    """An area-weighted statistic of the zones' values. In nested zones the highest value holds."""
    pieces = overlay(buildings, zones, values, statistic == "centroid")
    found = np.append(values, np.nan)[pieces.zones]
    tally = tally_of(pieces.rows, found, pieces.shares, len(buildings))
    return statistic_of(tally, statistic, reading, buildings.present)


def largest_zone(buildings: Shapes, zones: Shapes, classes: Floats, at_centroid: bool) -> Joined:
    """The class that covers most of each building. Where zones overlap, the first one holds."""
    pieces = overlay(buildings, zones, np.zeros(len(zones)), at_centroid)
    found = np.nan_to_num(np.append(classes, np.nan), nan=-1)[pieces.zones]
    pairs, pair = np.unique(np.column_stack([pieces.rows, found]), axis=0, return_inverse=True)
    shares = np.bincount(pair.ravel(), pieces.shares * (found >= 0))
    order = np.lexsort((-shares, pairs[:, 0]))
    rows, first = np.unique(pairs[order, 0].astype(int), return_index=True)
    best = pairs[order[first], 1]
    tally = tally_of(rows, np.where(best < 0, np.nan, best), np.ones(len(rows)), len(buildings))
    return statistic_of(tally, "maximum", Reading(), buildings.present)


def zone_shares(areas: Shapes, zones: Shapes, classes: Integers) -> list[Floats]:
    """For each class from 0, the share of each area that lies in its zones."""
    pieces = overlay(areas, zones, np.zeros(len(zones)), at_centroid=False)
    found, blank = np.append(classes, -1)[pieces.zones], np.where(areas.present, 0, np.nan)
    every = range(classes.max(initial=-1) + 1)
    return [
        np.bincount(pieces.rows, pieces.shares * (found == each), len(areas)) + blank
        for each in every
    ]


def _without_overlaps(areas: Floats) -> Floats:
    """Take from each area what the areas before it cover."""
    later, earlier = shapely.STRtree(areas).query(areas, predicate="intersects")
    later, earlier = later[earlier < later], earlier[earlier < later]
    overlapping = ~shapely.touches(areas[later], areas[earlier])
    later, earlier = later[overlapping], earlier[overlapping]
    result = areas.copy()
    for area in np.unique(later):
        result[area] = shapely.difference(
            areas[area], shapely.union_all(areas[earlier[later == area]])
        )
    return result


def _pieces(
    shapes: Shapes, centres: Floats, as_area: Mask, areas: Floats, rows: Integers
) -> tuple[Integers, Integers, Floats]:
    # A building whose whole box lies in one zone needs no geometry of its own.
    boxes = shapely.points(centres)
    boxes[as_area] = shapely.box(*shapes.bounds[as_area].T)
    shapely.prepare(areas)
    zone, row = shapely.STRtree(boxes).query(areas, predicate="intersects")
    cut = as_area[row] & ~shapely.contains_properly(areas[zone], boxes[row])
    shares = np.ones(len(row))
    footprints = valid(shapes.take(row[cut]).polygons())
    cutters = areas[zone[cut]]

    def share(part: slice) -> Floats:
        inside = shapely.area(shapely.intersection(footprints[part], cutters[part]))
        return inside / np.maximum(shapely.area(footprints[part]), 1e-300)

    shares[cut] = np.concatenate(thread_map(share, slices(len(cutters), 512)))
    # A point on a border belongs to the first zone.
    first = np.zeros(len(row), bool)
    first[np.unique(row, return_index=True)[1]] = True
    keep = (as_area[row] | first) & (shares > 1e-6)
    return rows[row[keep]], zone[keep], shares[keep]
