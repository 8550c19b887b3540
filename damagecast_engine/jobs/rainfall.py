"""Rain at each row, from a stack of rasters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..feedback import Feedback
from ..hazard.grid import Grid
from ..hazard.rain import accumulate, series_order
from ..hazard.zonal import join_raster
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.rasters import Raster
from ..limits import GRID_CELLS, require_at_most
from ..names import prefixed

_ALIASES = ("Total rain (mm)", "Most rain in 6 hours (mm)", "Most rain in 24 hours (mm)")


def run(
    layer: Layer,
    rasters: list[Raster],
    unit: str,
    step_hours: float | None,
    prefix: str | None,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Add the total, and the most in 6 and in 24 hours."""
    names = prefixed(prefix, "rain_mm", "rain_6h", "rain_24h")
    layer.require_free(names, "PREFIX")
    if not rasters:
        raise InputError("None of the RASTERS could be opened.")
    order, step = series_order([Path(raster.path).name for raster in rasters], step_hours)
    factor = (step if unit.endswith("/h") else 1) * (0.1 if unit.startswith("0.1") else 1)
    with rasters[0].grid() as first:
        cells = first.to_cells(layer.shapes.xy, layer.shapes.crs)
    size = np.array([first.width, first.height])
    low = np.clip(np.floor(np.nanmin(cells, axis=0, initial=np.inf)), 0, size - 1).astype(int)
    high = np.clip(np.floor(np.nanmax(cells, axis=0, initial=0)) + 1, low + 1, size).astype(int)
    require_at_most(
        GRID_CELLS,
        np.prod(high - low) * max(24 / step, 1),
        "cells in a day's rasters under the layer",
    )

    def steps() -> Iterator[Floats]:
        for done, raster in enumerate((rasters[at] for at in order), 1):
            for band in range(1, raster.band_count() + 1):
                with raster.grid(band) as grid:
                    if (grid.width, grid.height) != tuple(size) or not np.allclose(
                        grid.affine, first.affine
                    ):
                        raise InputError(
                            f"'{raster.name}' is not on the grid of '{rasters[0].name}'."
                        )
                    rain = grid.read(*low.tolist(), *high.tolist())
                # GPM's GeoTIFFs mark a gap with 29999, and its HDF files with -9999.9.
                yield np.where((rain < 0) | (rain == 29_999), np.nan, rain * factor)
            feedback.progress(done / len(rasters))

    (a, b, _, d, e, _), (x, y) = first.affine, first.to_map(low)
    grids = [
        Grid.from_array(cells, (a, b, x, d, e, y), first.crs) for cells in accumulate(steps(), step)
    ]
    values = [join_raster(layer.shapes, grid).values for grid in grids]
    feedback.info(f"Read the rain in {unit}, in steps of {step:g} hours.")
    if unknown := np.isnan(values[0]).sum():
        feedback.warn(f"{unknown:,} rows lie outside the rasters or on nodata, and are left NULL.")
    fields = [Field.real(*each) for each in zip(names, _ALIASES, values, strict=True)]
    output.append(layer, fields, styles.graduated(names[0], values[0], "water", "mm"))
