"""Area-weighted statistics of a raster under footprints, one window at a time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..compiled import kernel
from ..feedback import SILENT, Feedback, Stage
from ..geometry.boxes import cells_in
from ..geometry.shapes import Shapes
from ..limits import SHARE_CLASSES, require_at_most
from ..threads import slices, thread_map
from .coverage import tally_cells
from .grid import Grid
from .quantities import Joined, Reading
from .tally import INSIDE, empty_tally, merge, statistic_of

TILE_CELLS = 1 << 20
ROWS_AT_ONCE = 1 << 20
# How far from a gap, in cells, water is looked for.
_LONGEST_HOLE = 256
# A point stands for a building that reaches this far, where cells are fine enough to cut it out.
_POINT_REACH_M = 15.0
_COARSEST_CUT_OUT_M = 5.0


def join_raster(
    shapes: Shapes,
    grid: Grid,
    statistic: str = "mean",
    reading: Reading | None = None,
    feedback: Feedback = SILENT,
) -> Joined:
    """A statistic of the cells under each shape, weighted by the area that it covers of each.

    Flood models cut buildings out of their grids. With `nodata="auto"`, a gap under a building
    that has water on opposite sides is therefore filled from that water, and is not dry.
    """
    reading = reading or Reading()
    fill = reading.quantity.is_water and reading.nodata == "auto"
    parts, found = slices(len(shapes), ROWS_AT_ONCE), []
    for done, part in enumerate(map(shapes.part, parts)):
        stage = Stage(feedback, done / len(parts), (done + 1) / len(parts))
        tally = tally_raster(part, grid, statistic == "centroid", fill, stage)
        found.append(statistic_of(tally, statistic, reading, part.present))
    return Joined(
        np.concatenate([each.values for each in found]),
        np.concatenate([each.status for each in found]),
    )


def class_shares(shapes: Shapes, grid: Grid) -> dict[float, Floats]:
    """For each value under any shape, the share of each shape's known ground that has it."""
    seen: set[float] = set()

    def survey(*window: int) -> Floats:
        cells = grid.read(*window)
        seen.update(pd.unique(cells[~np.isnan(cells)])[: SHARE_CLASSES + 1].tolist())
        require_at_most(SHARE_CLASSES, len(seen), "or more classes", "Is this a raster of classes?")
        return cells

    def shares_of(value: float) -> Floats:
        def marks(*window: int) -> Floats:
            cells = grid.read(*window)
            return (cells == value) + 0 * cells

        return join_raster(shapes, replace(grid, read=marks)).values

    tally_raster(shapes, replace(grid, read=survey), at_centroid=False)
    shares = {value: shares_of(value) for value in sorted(seen)}
    return {value: share for value, share in shares.items() if (share > 0).any()}


def tally_raster(
    shapes: Shapes,
    grid: Grid,
    at_centroid: bool,
    fill: bool = False,
    feedback: Feedback = SILENT,
    least_share: float = 0.0,
) -> Floats:
    """The tally of the cells under each polygon, and of the one cell under any other shape."""
    is_area = shapes.is_area
    sampled = shapes.present & (at_centroid | ~is_area)
    cells = replace(shapes, xy=grid.to_cells(shapes.xy, shapes.crs))
    outline = _whole_cells(cells.bounds)
    boxes = outline.copy()
    if sampled.any():
        centre = np.floor(grid.to_cells(shapes.centroids[sampled], shapes.crs))
        boxes[sampled] = _whole_cells(np.hstack([centre, centre + 1]))
    surroundings = np.zeros_like(boxes)
    if fill:
        cell_m = grid.cell_size().max()
        reach = round(_POINT_REACH_M / cell_m) if cell_m <= _COARSEST_CUT_OUT_M else 0
        margin = np.where(is_area, 1, reach)[:, None]
        surroundings = np.hstack([outline[:, :2] - margin, outline[:, 2:] + margin])
        if at_centroid:
            size = np.prod(cells.bounds[:, 2:] - cells.bounds[:, :2], axis=1)
            surroundings[is_area & (size < 0.5)] = 0
    weights = sampled.astype(float)

    def tally_tile(work: tuple[Integers, Integers]) -> tuple[Integers, Floats]:
        tile, rows = work
        own_boxes, around = boxes[rows], surroundings[rows]
        window, pad = (around, _LONGEST_HOLE) if fill else (own_boxes, 0)
        window = np.where(window[:, 2:3] > window[:, :1], window, own_boxes)
        low = np.maximum(window[:, :2].min(axis=0), np.maximum(tile[:2] - pad, 0))
        high = np.minimum(window[:, 2:].max(axis=0), np.minimum(tile[2:] + pad, limit))
        part = empty_tally(len(rows))
        tally_cells(
            grid.read(*low.tolist(), *high.tolist()),
            low,
            tile,
            rows,
            own_boxes,
            around,
            cells.xy,
            cells.path_starts,
            cells.kinds,
            cells.row_starts,
            weights[rows],
            least_share,
            part,
        )
        return rows, part

    limit = np.array([grid.width, grid.height])
    tally = empty_tally(len(shapes))
    for rows, part in thread_map(tally_tile, tiles_under(boxes, grid), feedback):
        merge(tally, rows, part)
    # A polygon of no area covers nothing, but it still stands somewhere.
    flat = np.flatnonzero(is_area & (tally[:, INSIDE] == 0))
    flat = flat[(boxes[flat, 2:] > 0).all(axis=1) & (boxes[flat, :2] < limit).all(axis=1)]
    if len(flat) and not at_centroid and not least_share:
        tally[flat] = tally_raster(shapes.take(flat), grid, True, fill)
    return tally


@kernel
def _whole_cells(bounds: Floats) -> Integers:
    """The first and one past the last column and line that each box touches; NaN touches none."""
    boxes = np.empty(bounds.shape, np.int64)
    for row in range(len(bounds)):
        for axis in range(2):
            low, high = bounds[row, axis], bounds[row, axis + 2]
            low, high = (low, high) if abs(low) + abs(high) < 1e9 else (-1e9, -1e9)
            boxes[row, axis], boxes[row, axis + 2] = (
                np.floor(low),
                max(np.ceil(high), np.floor(low) + 1),
            )
    return boxes


def tiles_under(boxes: Integers, grid: Grid) -> list[tuple[Integers, Integers]]:
    """Each tile that some boxes touch, with those boxes' rows. Tiles follow the file's blocks."""
    block_width, block_height = grid.block
    width = min(grid.width, block_width * max(1, int(TILE_CELLS**0.5) // block_width))
    height = max(1, TILE_CELLS // width)
    if height > block_height:
        height -= height % block_height
    size, limit = np.array([width, height]), np.array([grid.width, grid.height])
    low, high = np.maximum(boxes[:, :2], 0), np.minimum(boxes[:, 2:], limit)
    rows = np.flatnonzero((low[:, 0] < high[:, 0]) & (low[:, 1] < high[:, 1]))
    first = low[rows] // size
    box, across, down = cells_in((high[rows] - 1) // size - first + 1)
    tiles_across = -(-grid.width // width)
    keys = (first[box, 1] + down) * tiles_across + first[box, 0] + across
    # Short keys are sorted by radix.
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    work = []
    for key, members in zip(
        keys[order[starts]], np.split(rows[box[order]], starts)[1:], strict=True
    ):
        corner = np.array([key % tiles_across, key // tiles_across]) * size
        work.append((np.concatenate([corner, np.minimum(corner + size, limit)]), members))
    return work
