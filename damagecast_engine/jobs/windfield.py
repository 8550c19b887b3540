"""A cyclone's wind as a raster."""

import numpy as np

from ..cyclones.track import Track, tracks_by_member
from ..cyclones.wind import REACH_M, Sites, exposure
from ..feedback import Feedback
from ..geometry import earth
from ..io.layers import Layer
from ..io.rasters import RasterOutput
from ..io.tracks import read_track_layer
from ..limits import GRID_CELLS, require_at_most
from ..threads import thread_map
from ..units import unit_in_name


def run(
    track: Layer,
    measure: str,
    extent: list[float] | None,
    cell_size: float,
    gust_factor: float,
    outer_pressure: float | None,
    output: RasterOutput,
    feedback: Feedback,
) -> None:
    """Write a band for each storm or member."""
    tracks = tracks_by_member(read_track_layer(track), outer_pressure)
    west, south, east, north = extent or _around(list(tracks.values()), cell_size)
    east += 360 * (east < west)
    width, height = (
        max(1, int(np.ceil(side / cell_size - 1e-6))) for side in (east - west, north - south)
    )
    require_at_most(
        GRID_CELLS,
        width * height * len(tracks),
        "cells in all bands",
        "Raise CELL_SIZE, or set an EXTENT.",
    )
    lon, lat = np.meshgrid(
        west + (np.arange(width) + 0.5) * cell_size, north - (np.arange(height) + 0.5) * cell_size
    )
    sites = Sites.at(np.column_stack([lon.ravel(), lat.ravel()]))
    cells = thread_map(
        lambda each: (
            exposure(each, sites, gust_factor)[measure].astype(np.float32).reshape(height, width)
        ),
        tracks.values(),
        feedback,
    )
    bands = {
        " ".join([measure, *key]).strip(): band for key, band in zip(tracks, cells, strict=True)
    }
    affine = (cell_size, 0, west, 0, -cell_size, north)
    output.write(bands, affine, earth.WGS84, [unit_in_name(measure) or "h"] * len(bands))


def _around(tracks: list[Track], cell: float) -> list[float]:
    """Everything that the wind reaches, in whole cells. It may run past 180 degrees."""
    centre = np.mean(tracks[0].lon)
    lon = np.concatenate(
        [each.lon - 360 * np.rint((each.lon.mean() - centre) / 360) for each in tracks]
    )
    lat = np.concatenate([each.lat for each in tracks])
    margin = np.degrees(REACH_M / earth.MEAN_RADIUS)
    across = margin / np.cos(np.radians(lat.clip(-75, 75)))
    low = np.floor(np.array([(lon - across).min(), max(lat.min() - margin, -90)]) / cell) * cell
    high = np.ceil(np.array([(lon + across).max(), min(lat.max() + margin, 90)]) / cell) * cell
    return [*low.tolist(), *high.tolist()]
