"""Decoding WKB straight into flat arrays, ten times as fast as making geometry objects."""

import numpy as np
import pyarrow as pa

from ..arrays import Floats, Integers, Mask
from ..compiled import inlined, kernel

POINT, LINE, SHELL, HOLE = range(4)


def decode(wkb: pa.Array | pa.ChunkedArray) -> tuple[Floats, Integers, Integers, Integers, Mask]:
    """Vertices, each path's start and kind, each row's first path, and the undecodable rows.

    Little-endian points, lines, polygons and their collections are decoded, without Z and M.
    """
    wkb = wkb.cast(pa.large_binary()).fill_null(b"")
    if isinstance(wkb, pa.ChunkedArray):
        wkb = wkb.combine_chunks()
    if not len(wkb):
        wkb = pa.array([], pa.large_binary())
    _, offsets, data = wkb.buffers()
    starts = np.frombuffer(offsets, np.int64)[wkb.offset : wkb.offset + len(wkb) + 1]
    raw = np.frombuffer(data or b"", np.uint8).view()
    raw.flags.writeable = False  # One array type, so one compilation.
    return _decode(raw, starts.copy())


@inlined
def _uint32(raw: Integers, at: int) -> int:
    return int(raw[at]) | int(raw[at + 1]) << 8 | int(raw[at + 2]) << 16 | int(raw[at + 3]) << 24


@kernel
def _decode(raw: Integers, starts: Integers) -> tuple[Floats, Integers, Integers, Integers, Mask]:
    rows = len(starts) - 1
    most = (starts[-1] - starts[0]) // 16 + 1
    coordinates = np.empty(2 * most)
    coordinate_bytes = coordinates.view(np.uint8)
    path_starts = np.empty(most + 1, np.int64)
    kinds = np.empty(most, np.int8)
    row_starts = np.zeros(rows + 1, np.int64)
    failed = np.zeros(rows, np.bool_)
    vertices = paths = 0
    for row in range(rows):
        at, end = starts[row], starts[row + 1]
        while at < end and not failed[row]:
            if at + 9 > end or raw[at] != 1:
                failed[row] = True
                break
            code = _uint32(raw, at + 1)
            shape, extra = (code & 0xFFFF) % 1000, (code & 0xFFFF) // 1000
            stride = 16 + 8 * ((extra + 1) // 2 + (code >> 31 & 1) + (code >> 30 & 1))
            if not 1 <= shape <= 7 or code >> 29 & 1:
                failed[row] = True
                break
            rings = _uint32(raw, at + 5) if shape == 3 else int(shape < 3)
            at += 5 if shape < 3 else 9
            for ring in range(rings):
                count = 1
                if shape != 1:
                    count = _uint32(raw, at) if at + 4 <= end else end
                    at += 4
                if at + count * stride > end:
                    failed[row] = True
                    break
                first = vertices
                for _ in range(count):
                    source, target = np.uint64(at), np.uint64(16 * vertices)
                    for byte in range(np.uint64(16)):
                        coordinate_bytes[target + byte] = raw[source + byte]
                    at += stride
                    if np.isfinite(coordinates[2 * vertices] + coordinates[2 * vertices + 1]):
                        vertices += 1
                if vertices > first:
                    path_starts[paths] = first
                    if shape == 3 and vertices - first >= 3:
                        kinds[paths] = HOLE if ring else SHELL
                    else:
                        kinds[paths] = LINE if vertices - first > 1 else POINT
                    paths += 1
        row_starts[row + 1] = paths
    path_starts[paths] = vertices
    xy = coordinates[: 2 * vertices].reshape(-1, 2)
    return xy, path_starts[: paths + 1], kinds[:paths], row_starts, failed
