"""One small image of each roof, turned so that its walls run along the edges.

A network then sees every ridge in the same direction, and needs far fewer labels and pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image

from ..arrays import Floats, Integers
from ..geometry import earth
from ..geometry.shapes import Shapes
from ..hazard.grid import Grid

USABLE, NO_IMAGERY, TOO_SMALL = range(3)
FAULTS = (None, "no imagery", "too few pixels")

_MARGIN = 1.12
_MOST_HIDDEN = 0.2
_LEAST_CONTRAST = 0.75
_FEWEST_PIXELS = 10
_SQUARE = np.array([-1 - 1j, -1 + 1j, 1 + 1j, 1 - 1j]) / 2


@dataclass(frozen=True)
class Imagery:
    """`picture(west, north, east, south, shrink)` gives those cells of `grid` as an RGBA image."""

    grid: Grid
    picture: Callable[[int, int, int, int, int], Image.Image]


def frames(shapes: Shapes, point_size: float, fitted: bool) -> tuple[Floats, Integers]:
    """The corners of each chip in the shapes' CRS, and the rows that must find their own axis.

    A `fitted` chip is the footprint's smallest rectangle, long side first. Any other is a square.
    """
    crs = earth.metric_crs(shapes.centroids[shapes.present], shapes.crs)
    placed = shapes.to_crs(crs)
    corners = (placed.centroids @ [1, 1j])[:, None] + _SQUARE * point_size / earth.metres_per_unit(
        crs
    )
    rectangles = shapely.oriented_envelope(placed.polygons())
    whole = shapely.get_num_coordinates(rectangles) == 5
    ring = (shapely.get_coordinates(rectangles[whole]) @ [1, 1j]).reshape(-1, 5)
    first, second = ring[:, 1:2] - ring[:, :1], ring[:, 2:3] - ring[:, 1:2]
    long = np.where(abs(first) >= abs(second), first, second)
    # The same way round whatever the order of the vertices.
    long = np.where(long.real < 0, -long, long)
    ratio = np.minimum(abs(first), abs(second)) / abs(long) if fitted else 1
    corners[whole] = ring[:, :4].mean(axis=1, keepdims=True) + _MARGIN * long * (
        _SQUARE.real - 1j * ratio * _SQUARE.imag
    )
    corners[~whole] = corners[~whole][:, [1, 0, 3, 2]]
    xy = np.column_stack([corners.real.ravel(), corners.imag.ravel()])
    return earth.transform(xy, crs, shapes.crs).reshape(-1, 4, 2), ~whole


def cut_chip(imagery: Imagery, corners: Floats, find_axis: bool, size: int) -> tuple[Integers, int]:
    """The chip at four corners, given in cells, and its fault."""
    blank, limit = np.zeros((size, size, 3), np.uint8), [imagery.grid.width, imagery.grid.height]
    if not (
        np.isfinite(corners).all()
        and ((corners.mean(axis=0) >= 0) & (corners.mean(axis=0) < limit)).all()
    ):
        return blank, NO_IMAGERY
    sides = np.linalg.norm(np.diff(corners[:3], axis=0), axis=1)
    if sides.min() < _FEWEST_PIXELS:
        return blank, TOO_SMALL
    spare = 1 + find_axis * 0.21 * sides.max()
    low = np.maximum(np.floor(corners.min(axis=0) - spare), 0).astype(int)
    high = np.minimum(np.ceil(corners.max(axis=0) + spare), limit).astype(int)
    picture = imagery.picture(
        low[0], low[1], high[0], high[1], max(1, int(sides.max() / (2 * size)))
    )
    chip = np.asarray(
        _turned(picture, (corners - low) * picture.size / (high - low), find_axis, size)
    )
    inner = chip[size // 10 : -size // 10, size // 10 : -size // 10]
    hidden = ((inner[..., 3] < 128) | ~inner[..., :3].any(axis=2)).mean() > _MOST_HIDDEN
    return chip[..., :3], NO_IMAGERY if hidden or chip[..., :3].std(
        axis=(0, 1)
    ).max() < _LEAST_CONTRAST else USABLE


def chip_of_picture(picture: Image.Image, size: int) -> Integers:
    """The chip of an image that was already cut around one roof."""
    corners = complex(*picture.size) / 2 + _SQUARE * max(picture.size) * 0.95
    return np.asarray(
        _turned(picture.convert("RGB"), np.column_stack([corners.real, corners.imag]), True, size)
    )


def _turned(picture: Image.Image, corners: Floats, find_axis: bool, size: int) -> Image.Image:
    def cut(corners: Floats) -> Image.Image:
        # Twice the size first, because this transform does not smooth.
        quad = corners.ravel().tolist()
        return picture.transform(
            (2 * size, 2 * size), Image.Transform.QUAD, quad, Image.Resampling.BILINEAR
        ).reduce(2)

    chip = cut(corners)
    if not find_axis:
        return chip
    # Walls and ridges meet at right angles, so their gradients agree once the angle is quadrupled.
    middle = np.asarray(chip.convert("L"), float)[size // 6 : -size // 6, size // 6 : -size // 6]
    down, across = np.gradient(middle)
    gradient = across + 1j * down
    angle = np.angle((gradient**4 / (abs(gradient) ** 3 + 1e-9)).sum()) / 4
    spots = _SQUARE * np.exp(1j * angle)
    axes = np.array([corners[3] - corners[0], corners[1] - corners[0]])
    return cut(corners.mean(axis=0) + np.column_stack([spots.real, spots.imag]) @ axes)
