"""A made-up aerial photograph of the town's first streets."""

import numpy as np

from ..arrays import Floats, Integers
from .town import ORIGIN, Town

_PIXEL_M = 0.3
_SIDE_M = 420.0
_COLOURS = np.array([[170, 90, 70], [120, 120, 130], [190, 185, 175], [90, 110, 140]])


def pictured(town: Town) -> Integers:
    """The buildings that the photograph shows."""
    return np.flatnonzero((town.centres < town.centres.min(axis=0) + _SIDE_M - 30).all(axis=1))


def photograph(town: Town) -> tuple[dict[str, Floats], tuple[float, ...]]:
    """Red, green and blue, with each roof's planes shaded by the sun, and the affine transform."""
    random, side = np.random.default_rng([town.seed, 5]), round(_SIDE_M / _PIXEL_M)
    west, south = town.centres.min(axis=0) - 15
    pixels = np.tile([96.0, 124, 80], (side, side, 1))
    for row in pictured(town):
        corners = (town.outlines[row] - [west, south]) @ [1, 1j] / _PIXEL_M
        along, across = corners[1] - corners[0], corners[-1] - corners[0]
        centre = corners[0] + (along + across) / 2
        along, across = sorted((along, across), key=abs, reverse=True)
        x, y = np.meshgrid(*(np.arange(-40, 41) + int(at) for at in (centre.real, centre.imag)))
        local = (x + 1j * y - centre) / (along / abs(along))
        to_end, to_side = abs(along) / 2 - abs(local.real), abs(across) / 2 - abs(local.imag)
        shape = town.buildings["roof_shape"].iloc[row]
        facing = np.where(
            (shape == "hip") & (to_end < to_side), np.sign(local.real), 1j * np.sign(local.imag)
        )
        light = 1 + 0.3 * (shape != "flat") * (facing * along / abs(along) * np.exp(0.6j)).real
        on = (to_end > 0) & (to_side > 0)
        pixels[side - 1 - y[on], x[on]] = light[on, None] * random.permutation(_COLOURS)[0]
    pixels = (pixels + 4 * random.integers(-1, 2, (side, side, 1))).clip(1, 255).astype(np.uint8)
    affine = (_PIXEL_M, 0, ORIGIN[0] + west, 0, -_PIXEL_M, ORIGIN[1] + south + _SIDE_M)
    return dict(zip(("red", "green", "blue"), np.moveaxis(pixels, 2, 0), strict=True)), affine
