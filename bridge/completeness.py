"""Noticing files that were cut short. GDAL reads what is left of them, and says nothing."""

from __future__ import annotations

import struct
from pathlib import Path

from qgis.core import QgsProcessingException

from .text import tr


def require_whole_shapefile(path: Path) -> None:
    """Refuse a shapefile whose shapes or table are shorter than their headers say."""
    for ending in (".shp", ".SHP", ".dbf", ".DBF"):
        part = path.with_suffix(ending)
        if not part.is_file():
            continue
        with part.open("rb") as file:
            header = file.read(28).ljust(28, b"\xff")
        rows, start, row_bytes = struct.unpack_from("<IHH", header, 4)
        (words,) = struct.unpack_from(">I", header, 24)
        stated = 2 * words if ending.lower() == ".shp" else start + rows * row_bytes
        if part.stat().st_size < stated:
            message = tr("'{}' is cut short. Copy or download it again.")
            raise QgsProcessingException(message.format(part.name))


def require_all_rows(name: str, stated: int, read: int) -> None:
    """Refuse a layer that gave fewer rows than it claims to have."""
    if read < stated:
        message = tr(
            "The layer '{}' has {} rows, but only {} could be read. "
            "Its file is cut short, or has changed since it was loaded."
        )
        raise QgsProcessingException(message.format(name, stated, read))
