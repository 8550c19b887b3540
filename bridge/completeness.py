"""Noticing files that were cut short. GDAL reads what is left of them, and says nothing."""

from __future__ import annotations

import os
import struct
from pathlib import Path

from qgis.core import QgsProcessingException

from .text import tr

_PARTS = (".shp", ".shx", ".dbf")
_INDEX_HEADER_BYTES = 100


def require_whole_shapefile(path: Path) -> None:
    """Refuse a shapefile whose shapes or table end before their last row does."""
    for case in (str.lower, str.upper):
        shapes, index, table = (Path(path.parent, path.stem + case(each)) for each in _PARTS)
        # Some programs misstate the length in the shapes' own header, so the index is asked.
        if shapes.is_file() and index.is_file() and index.stat().st_size > _INDEX_HEADER_BYTES:
            with index.open("rb") as file:
                file.seek(-8, os.SEEK_END)
                start, words = struct.unpack(">II", file.read(8))
            _require_size(shapes, 2 * (start + words))
        if table.is_file() and table.stat().st_size >= 12:
            with table.open("rb") as file:
                rows, start, row_bytes = struct.unpack("<4xIHH", file.read(12))
            _require_size(table, start + rows * row_bytes)


def _require_size(path: Path, least: int) -> None:
    if path.stat().st_size < least:
        message = tr("'{}' is cut short. Copy or download it again.")
        raise QgsProcessingException(message.format(path.name))


def require_all_rows(name: str, stated: int, read: int) -> None:
    """Refuse a layer that gave fewer rows than it claims to have."""
    if read < stated:
        message = tr(
            "The layer '{}' has {} rows, but only {} could be read. "
            "Its file is cut short, or has changed since it was loaded."
        )
        raise QgsProcessingException(message.format(name, stated, read))
