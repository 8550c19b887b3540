"""USGS ShakeMaps: grid.xml of versions 3.5 and 4, and the zipped rasters of version 4."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError, listing
from ..limits import FILE_BYTES, GRID_CELLS, require_at_most

# Each measure's name in the XML and in the zip, its unit, and the factor from the XML's unit.
MEASURES = {
    "PGA": ("PGA", "pga", "g", 0.01),
    "PGV": ("PGV", "pgv", "m/s", 0.01),
    "SA0.3": ("PSA03", "psa0p3", "g", 0.01),
    "SA0.6": ("PSA06", "psa0p6", "g", 0.01),
    "SA1.0": ("PSA10", "psa1p0", "g", 0.01),
    "SA3.0": ("PSA30", "psa3p0", "g", 0.01),
    "MMI": ("MMI", "mmi", "", 1.0),
    "VS30": ("SVEL", "vs30", "m/s", 1.0),
}
_XML_UNITS = {"g": ("%g", "pctg"), "m/s": ("cm/s", "cms", "m/s", "ms")}
_MALFORMED = (
    KeyError,
    ValueError,
    AttributeError,
    TypeError,
    IndexError,
    ZeroDivisionError,
    OverflowError,
)


@dataclass(frozen=True)
class ShakeMap:
    """`sigma` is the standard deviation of the log, or for intensity of the value itself."""

    median: Floats | None
    sigma: Floats | None
    affine: tuple[float, ...]


def _affine(west: float, north: float, across: float, down: float) -> tuple[float, ...]:
    """From the centre of the first cell."""
    if not (np.isfinite(west + north + across + down) and across > 0 and down > 0):
        raise ValueError("its cells have no size")
    return across, 0, west - across / 2, 0, -down, north + down / 2


def from_xml(root: Any, measure: str, name: str) -> ShakeMap:
    """The measure, its uncertainty, or both, from a parsed grid.xml or uncertainty.xml."""
    wanted, _, unit, factor = MEASURES[measure]
    try:
        size = root.find("grid_specification").attrib
        width, height = int(size["nlon"]), int(size["nlat"])
        require_at_most(GRID_CELLS, width * height, "cells")
        fields = {field.get("name").upper(): field for field in root.iter("grid_field")}
        table = np.array(root.findtext("grid_data").split(), float)
        if len(table) != width * height * len(fields):
            raise ValueError(f"it has {len(table) // len(fields):,} of its {width * height:,} rows")
        columns = {
            key: table[int(field.get("index")) - 1 :: len(fields)].reshape(height, width)
            for key, field in fields.items()
        }
        west, east, south, north = (
            float(size[key]) for key in ("lon_min", "lon_max", "lat_min", "lat_max")
        )
        affine = _affine(
            west, north, (east - west) % 360 / (width - 1), (north - south) / (height - 1)
        )
        if columns["LAT"][0, 0] < columns["LAT"][-1, 0]:
            columns = {key: cells[::-1] for key, cells in columns.items()}
    except InputError:
        raise
    except _MALFORMED as error:
        raise InputError(f"'{name}' is not a whole ShakeMap grid ({error}).") from None
    if wanted not in fields and f"STD{wanted}" not in fields:
        raise InputError(f"'{name}' has no {measure}. Its fields are {listing(fields)}.")
    if wanted in fields and unit and fields[wanted].get("units") not in _XML_UNITS[unit]:
        raise InputError(
            f"'{name}' has {measure} in the unknown unit '{fields[wanted].get('units')}'."
        )
    return ShakeMap(
        columns[wanted] * factor if wanted in columns else None, columns.get(f"STD{wanted}"), affine
    )


def from_zip(content: bytes, measure: str, name: str) -> ShakeMap:
    """The rasters hold the log of g or of cm/s, and intensity as it is."""
    stem = MEASURES[measure][1]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_at_most(FILE_BYTES, sum(each.file_size for each in archive.infolist()), "bytes")
            members = {member.rpartition("/")[2].lower(): member for member in archive.namelist()}
            if f"{stem}_mean.flt" not in members:
                raise InputError(
                    f"'{name}' has no {stem}_mean.flt, as ShakeMap 4 writes. Use its grid.xml."
                )
            words = archive.read(members[f"{stem}_mean.hdr"]).decode().upper().split()
            header = dict(zip(words[::2], words[1::2], strict=True))
            order = "<" if header["BYTEORDER"] in ("LSBFIRST", "I") else ">"

            def cells(kind: str) -> Floats:
                raw = np.frombuffer(archive.read(members[f"{stem}_{kind}.flt"]), f"{order}f4")
                raw = raw.reshape(int(header["NROWS"]), int(header["NCOLS"]))
                return np.where(raw == float(header["NODATA"]), np.nan, raw)

            mean, sigma = cells("mean"), cells("std") if f"{stem}_std.flt" in members else None
            affine = _affine(*(float(header[key]) for key in ("ULXMAP", "ULYMAP", "XDIM", "YDIM")))
    except InputError:
        raise
    except (*_MALFORMED, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"'{name}' is not a whole zip of ShakeMap rasters ({error}).") from None
    median = (
        mean if measure in ("MMI", "VS30") else np.exp(mean) * (0.01 if measure == "PGV" else 1)
    )
    return ShakeMap(median, sigma, affine)
