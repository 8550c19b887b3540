"""The exact share of each raster cell that a polygon covers, summed into a tally.

Each edge adds the signed area between itself and the right-hand side of every cell that it
crosses. A running sum along a line of cells then gives their coverage, as in a font rasteriser.
"""

import numpy as np

from ..arrays import Floats, Integers
from ..compiled import inlined, kernel
from ..geometry.wkb import SHELL
from .tally import INSIDE, KNOWN, LEAST, MOST, POSITIVE, SQUARES, SUM

# Slivers below this share of a footprint are rounding, or an edge shared with the next cell.
_SLIVER = 1e-6


@inlined
def _add_edge(
    sums: Floats, width: int, height: int, x0: float, y0: float, x1: float, y1: float, sign: float
) -> None:
    if y0 > y1:
        x0, y0, x1, y1, sign = x1, y1, x0, y0, -sign
    if y0 == y1 or y1 <= 0 or y0 >= height:
        return
    slope = (x1 - x0) / (y1 - y0)
    for line in range(int(max(y0, 0.0)), int(np.ceil(min(y1, float(height))))):
        top, bottom = max(y0, float(line)), min(y1, line + 1.0)
        left, right = x0 + (top - y0) * slope, x0 + (bottom - y0) * slope
        left, right = min(left, right), max(left, right)
        rise, base = sign * (bottom - top), line * (width + 1)
        if left >= width:
            continue
        if right <= 0:
            sums[base] += rise
        elif left >= 0 and right <= int(left) + 1:
            beyond = (left + right) / 2 - int(left)
            sums[base + int(left)] += rise * (1 - beyond)
            sums[base + int(left) + 1] += rise * beyond
        else:
            rate = rise / (right - left)
            sums[base] += rate * max(-left, 0.0)
            for column in range(int(max(left, 0.0)), int(np.ceil(min(right, float(width))))):
                a, b = max(left, float(column)), min(right, column + 1.0)
                beyond = (a + b) / 2 - column
                sums[base + column] += rate * (b - a) * (1 - beyond)
                sums[base + column + 1] += rate * (b - a) * beyond


@kernel
def _water_across(
    cells: Floats, line: int, column: int, west: int, north: int, east: int, south: int
) -> float:
    """The water in a gap, from the nearest cells on opposite sides of it within a box, or NaN."""
    total, count = 0.0, 0
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        weighted = weights = 0.0
        for way in (-1, 1):
            y, x, steps, value = line, column, 0, np.nan
            while np.isnan(value):
                y, x, steps = y + way * down, x + way * across, steps + 1
                if not (north <= y < south and west <= x < east):
                    break
                value = cells[y, x]
            weighted += (value if value != 0 else np.nan) / steps
            weights += 1 / steps
        if not np.isnan(weighted):
            total, count = total + weighted / weights, count + 1
    return total / count if count else np.nan


@kernel
def tally_cells(
    cells: Floats,
    origin: Integers,
    tile: Integers,
    rows: Integers,
    boxes: Integers,
    surroundings: Integers,
    xy: Floats,
    path_starts: Integers,
    kinds: Integers,
    row_starts: Integers,
    weights: Floats,
    least_share: float,
    tally: Floats,
) -> None:
    """Tally the cells of one tile under the given rows. All positions are in raster cells.

    `cells` starts at `origin`. `boxes` holds the cells that each row touches, and `surroundings`
    the cells that may fill a gap under it. A row with a weight stands for that much of one cell.
    """
    sums = np.zeros(64)
    for i, row in enumerate(rows):
        west, north = max(boxes[i, 0], tile[0]), max(boxes[i, 1], tile[1])
        width, height = min(boxes[i, 2], tile[2]) - west, min(boxes[i, 3], tile[3]) - north
        if (width + 1) * height > len(sums):
            sums = np.zeros((width + 1) * height)
        sums[: (width + 1) * height] = 0
        area = 0.0
        if weights[i]:
            sums[0] = weights[i]
        else:
            for path in range(row_starts[row], row_starts[row + 1]):
                if kinds[path] < SHELL:
                    continue
                first, end = path_starts[path], path_starts[path + 1]
                ring, previous = 0.0, end - 1
                for vertex in range(first, end):
                    middle = (xy[previous, 0] + xy[vertex, 0]) / 2 - xy[first, 0]
                    ring += middle * (xy[vertex, 1] - xy[previous, 1])
                    previous = vertex
                sign = 1.0 if (ring > 0) == (kinds[path] == SHELL) else -1.0
                area += sign * ring
                for vertex in range(first, end):
                    x0, y0 = xy[previous, 0] - west, xy[previous, 1] - north
                    x1, y1 = xy[vertex, 0] - west, xy[vertex, 1] - north
                    _add_edge(sums, width, height, x0, y0, x1, y1, sign)
                    previous = vertex
        sliver = max(_SLIVER * min(area, 1.0), least_share, 1e-14)
        # A gap in a cell much larger than the building is not that building's hole.
        fills = surroundings[i, 2] > surroundings[i, 0] and (area >= 0.5 or weights[i] > 0)
        for y in range(height):
            running = 0.0
            for x in range(width):
                running += sums[y * (width + 1) + x]
                share = min(abs(running), 1.0)
                if share <= sliver:
                    continue
                tally[i, INSIDE] += share
                line, column = north + y - origin[1], west + x - origin[0]
                value = cells[line, column]
                if fills and np.isnan(value):
                    value = _water_across(
                        cells,
                        line,
                        column,
                        max(surroundings[i, 0] - origin[0], 0),
                        max(surroundings[i, 1] - origin[1], 0),
                        min(surroundings[i, 2] - origin[0], cells.shape[1]),
                        min(surroundings[i, 3] - origin[1], cells.shape[0]),
                    )
                if not np.isnan(value):
                    tally[i, KNOWN] += share
                    tally[i, POSITIVE] += share * (value > 0)
                    tally[i, SUM] += share * value
                    tally[i, SQUARES] += share * value * value
                    tally[i, LEAST] = min(tally[i, LEAST], value)
                    tally[i, MOST] = max(tally[i, MOST], value)
