"""Boxes of whole cells on a grid."""

import numpy as np

from ..arrays import Integers


def cells_in(spans: Integers) -> tuple[Integers, Integers, Integers]:
    """Every cell of boxes with these widths and heights: its box, and its column and line there."""
    counts = spans[:, 0] * spans[:, 1]
    box = np.repeat(np.arange(len(spans)), counts)
    down, across = np.divmod(np.arange(len(box)) - (np.cumsum(counts) - counts)[box], spans[box, 0])
    return box, across, down
