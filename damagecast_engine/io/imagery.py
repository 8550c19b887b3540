"""Chips from an imagery file, or from a folder of pictures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from rasterio.enums import Resampling

from ..arrays import Integers
from ..errors import InputError
from ..geometry.shapes import Shapes
from ..roofs.chips import Imagery, chip_of_picture, cut_chip, frames
from ..threads import thread_map
from .rasters import Raster

_PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")


@contextmanager
def chip_cutter(
    raster: Raster, shapes: Shapes, point_size: float, fitted: bool, size: int
) -> Iterator[Callable[[Integers], tuple[Integers, Integers]]]:
    """A function that gives some rows' chips and their faults."""
    corners, find_axis = frames(shapes, point_size, fitted)
    with raster.grid() as grid, raster.handles() as own:

        def picture(west: int, north: int, east: int, south: int, shrink: int) -> Image.Image:
            shape = max((south - north) // shrink, 1), max((east - west) // shrink, 1)
            part = {"window": ((north, south), (west, east)), "out_shape": shape}
            colours = own().read([1, 2, 3], **part, resampling=Resampling.average)
            return Image.fromarray(
                np.dstack([*colours, own().read_masks([1, 2, 3], **part).max(axis=0)])
            )

        imagery, cells = (
            Imagery(grid, picture),
            grid.to_cells(corners.reshape(-1, 2), shapes.crs).reshape(-1, 4, 2),
        )

        def cut(rows: Integers) -> tuple[Integers, Integers]:
            found = thread_map(
                lambda row: cut_chip(imagery, cells[row], find_axis[row], size), rows
            )
            chips = np.array([chip for chip, _ in found], np.uint8).reshape(-1, size, size, 3)
            return chips, np.array([fault for _, fault in found], int)

        yield cut


def pictures_in(folder: Path) -> list[Path]:
    """The pictures in a folder that has a folder for each class."""
    paths = [path for path in sorted(folder.glob("*/*")) if path.suffix.lower() in _PICTURES]
    paths = [path for path in paths if not path.name.startswith(".")]
    if not paths:
        raise InputError(f"'{folder}' needs a folder of pictures for each class.")
    return paths


def read_chip(path: Path, size: int) -> Integers:
    """A picture of one roof as a chip."""
    try:
        with Image.open(path) as picture:
            return chip_of_picture(picture, size)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"The picture '{path}' cannot be read: {error}") from None
