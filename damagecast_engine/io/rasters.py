"""Reading and writing rasters."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from pyproj import CRS
from rasterio.enums import MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from ..arrays import Floats
from ..errors import InputError
from ..hazard.grid import Grid
from ..hazard.quantities import HEIGHT, Reading
from ..units import conversion, recognise

SIGMA_BAND = "sigma of the log"
_CACHE_BYTES = 128 << 20


@dataclass(frozen=True)
class Raster:
    """A raster as the user has set it up: its CRS, and each band's nodata settings."""

    path: str
    name: str = "raster"
    crs: str | None = None
    nodata_ranges: Sequence[Sequence[Sequence[float]]] = ()
    ignores_declared_nodata: Sequence[bool] = ()

    def open(self) -> Any:
        """The file, through rasterio."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", NotGeoreferencedWarning)
                return rasterio.open(self.path if ":" in self.path[2:] else Path(self.path))
        except RasterioError as error:
            raise InputError(f"The raster '{self.name}' cannot be read: {error}") from None

    def unit(self, band: int) -> str | None:
        """The unit that the band declares, if it is a known one."""
        with self.open() as file:
            self._require_band(file, band)
            return recognise(file.units[band - 1])

    def band_count(self) -> int:
        """How many bands there are."""
        with self.open() as file:
            return int(file.count)

    def sigma_band(self, band: int) -> int | None:
        """The band that holds another's uncertainty, as `importshakemap` writes it."""
        with self.open() as file:
            return band + 1 if file.descriptions[band : band + 1] == (SIGMA_BAND,) else None

    def heights(self, unit: str) -> AbstractContextManager[Grid]:
        """The first band as heights in metres. With "auto", in the file's unit or else in metres."""
        unit = (self.unit(1) or "m") if unit == "auto" else unit
        return self.grid(1, Reading(HEIGHT, conversion(unit, "m"), "unknown"))

    def _require_band(self, file: Any, band: int) -> None:
        if not 1 <= band <= file.count:
            raise InputError(f"The raster '{self.name}' has no band {band}; it has {file.count}.")

    @contextmanager
    def grid(self, band: int = 1, reading: Reading | None = None) -> Iterator[Grid]:
        """A band, readable from any thread, in the toolbox's unit."""
        with self.handles() as own:
            file = own()
            self._require_band(file, band)

            def read(west: int, north: int, east: int, south: int) -> Floats:
                return self._read(own(), band, ((north, south), (west, east)), reading or Reading())

            height, width = file.block_shapes[band - 1]
            crs = CRS.from_user_input(self.crs)
            yield Grid(read, file.width, file.height, file.transform[:6], crs, (width, height))

    @contextmanager
    def handles(self) -> Iterator[Callable[[], Any]]:
        """A function that gives the calling thread its own handle, since GDAL's cannot be shared."""
        if not self.crs:
            raise InputError(f"The raster '{self.name}' has no CRS. Set one in its properties.")
        files: dict[int, Any] = {}

        def own() -> Any:
            if threading.get_ident() not in files:
                files[threading.get_ident()] = self.open()
            return files[threading.get_ident()]

        try:
            with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES):
                yield own
        except RasterioError as error:
            raise InputError(
                f"The raster '{self.name}' is damaged: {error.__cause__ or error}"
            ) from None
        finally:
            for file in files.values():
                file.close()

    def _read(self, file: Any, band: int, window: Any, reading: Reading) -> Floats:
        at = band - 1
        raw = file.read(band, window=window)
        values = reading.clean(raw, file.scales[at], file.offsets[at])
        if MaskFlags.per_dataset in file.mask_flag_enums[at]:
            np.putmask(values, file.read_masks(band, window=window) == 0, np.nan)
        declared = file.nodatavals[at]
        if declared is not None and not any(self.ignores_declared_nodata[at:band]):
            np.putmask(values, raw == declared, np.nan)
        for ranges in self.nodata_ranges[at:band]:
            # QGIS applies these to the values that it shows, after scale and offset.
            shown = raw * file.scales[at] + file.offsets[at]
            for low, high in ranges:
                np.putmask(values, ~((shown < low) | (shown > high)), np.nan)
        return values


def write_raster(
    path: Path,
    bands: dict[str, Floats],
    affine: tuple[float, ...],
    crs: Any,
    units: Sequence[str] = (),
) -> None:
    """Write named bands to a new GeoTIFF: bytes as they are, and else floats with NaN as nodata."""
    first = next(iter(bands.values()))
    (height, width), kind = first.shape, "uint8" if first.dtype == np.uint8 else "float32"
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        width=width,
        height=height,
        count=len(bands),
        dtype=kind,
        nodata=np.nan if kind == "float32" else None,
        crs=CRS.from_user_input(crs).to_wkt(),
        transform=rasterio.Affine(*affine[:6]),
        tiled=True,
        compress="deflate",
        zlevel=1,
        interleave="band",
        bigtiff="if_safer",
    ) as file:
        for band, (name, cells) in enumerate(bands.items(), 1):
            file.write(cells.astype(kind, copy=False), band)
            file.set_band_description(band, name)
        for band, unit in enumerate(units, 1):
            file.set_band_unit(band, unit)


@dataclass
class RasterOutput:
    """Where a job writes a raster. `details` tells the plugin how to show its first band."""

    path: Path
    details: dict[str, Any] = field(default_factory=dict)

    def write(
        self, bands: dict[str, Floats], affine: tuple[float, ...], crs: Any, units: Sequence[str]
    ) -> None:
        """Write the bands."""
        write_raster(self.path, bands, affine, crs, units)
        self.details = {"most": float(np.nanmax(next(iter(bands.values())), initial=1e-9))}
