"""Positions and distances on the WGS 84 ellipsoid.

Distances are measured between points in space, so no projection, zone or antimeridian bends them.
"""

from functools import lru_cache

import numpy as np
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from ..arrays import Floats
from ..compiled import kernel
from ..errors import InputError
from ..threads import slices, thread_map

WGS84 = CRS.from_epsg(4326)
EQUATORIAL_RADIUS = 6_378_137.0
POLAR_RADIUS = 6_356_752.314245
MEAN_RADIUS = 6_371_008.8
_AXES = np.array([EQUATORIAL_RADIUS, EQUATORIAL_RADIUS, POLAR_RADIUS])


@lru_cache(maxsize=32)
def _transformer(source: CRS, target: CRS) -> Transformer | None:
    if source.equals(target, ignore_axis_order=True):
        return None
    try:
        return Transformer.from_crs(source, target, always_xy=True)
    except ProjError:
        raise InputError(
            f"Coordinates cannot be converted from '{source.name}' to '{target.name}'. "
            "Set the layer's CRS to the one that its coordinates are in."
        ) from None


def transform(xy: Floats, source: CRS, target: CRS) -> Floats:
    """Coordinates in another CRS, NaN where it has none; the same array if nothing changes."""
    if source.is_geographic and (np.abs(xy[:, 1]) > 90.001).any():
        x, y = xy[np.nanargmax(np.abs(xy[:, 1]))]
        raise InputError(
            f"The coordinates ({x:g}, {y:g}) are not a longitude and a latitude, but the layer's "
            f"CRS is '{source.name}'. Set its CRS to the one that its coordinates are in."
        )
    transformer = _transformer(source, target)
    if transformer is None:
        return xy
    result = np.empty_like(xy)

    def convert(part: slice) -> None:
        moved = np.column_stack(transformer.transform(xy[part, 0], xy[part, 1]))
        result[part] = np.where(np.isfinite(moved), moved, np.nan)

    if len(xy):
        thread_map(convert, slices(len(xy)))
    return result


def geocentric(xy: Floats, crs: CRS) -> Floats:
    """Points on the ellipsoid, in metres from the Earth's centre."""
    degrees = transform(xy, crs, WGS84)
    result = np.empty((len(xy), 3))
    thread_map(lambda part: _geocentric(degrees[part], result[part]), slices(len(xy)))
    return result


def on_surface(points: Floats) -> Floats:
    """Lift points that lie on chords back to the ellipsoid."""
    return points / np.linalg.norm(points / _AXES, axis=-1, keepdims=True)


def arc(chord_length: Floats) -> Floats:
    """The distance over the ground between points a straight distance apart."""
    return 2 * MEAN_RADIUS * np.arcsin(np.minimum(chord_length / (2 * MEAN_RADIUS), 1))


def chord(distance: float) -> float:
    """The inverse of `arc`."""
    return float(2 * MEAN_RADIUS * np.sin(min(distance / (2 * MEAN_RADIUS), np.pi / 2)))


def tangent_frame(place: Floats) -> Floats:
    """Unit vectors to the east, to the north and away from the Earth's centre, as rows."""
    up = place / np.linalg.norm(place)
    longitude = np.arctan2(up[1], up[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), 0.0])
    return np.array([east, np.cross(up, east), up])


@kernel
def _geocentric(degrees: Floats, result: Floats) -> None:
    squash = (POLAR_RADIUS / EQUATORIAL_RADIUS) ** 2
    for i in range(len(degrees)):
        longitude, latitude = np.radians(degrees[i, 0]), np.radians(degrees[i, 1])
        sine, cosine = np.sin(latitude), np.cos(latitude)
        normal = EQUATORIAL_RADIUS / np.sqrt(1 - (1 - squash) * sine * sine)
        result[i, 0] = normal * cosine * np.cos(longitude)
        result[i, 1] = normal * cosine * np.sin(longitude)
        result[i, 2] = normal * squash * sine


def metres_per_unit(crs: CRS) -> float:
    """Roughly the size of a CRS's unit. For a degree, that of a degree of latitude."""
    factor = float(crs.axis_info[0].unit_conversion_factor)
    return factor * MEAN_RADIUS if crs.is_geographic else factor


def metric_crs(xy: Floats, crs: CRS) -> CRS:
    """The CRS itself if it is true to scale among these points, and else their UTM zone."""
    if not len(xy):
        return crs if crs.is_projected else CRS.from_epsg(3857)
    middle = np.quantile(xy, [0.5], axis=0, method="nearest")
    if crs.is_projected:
        corner = geocentric(middle + np.array([[0, 0], [1, 0], [0, 1]]), crs)
        scales = np.linalg.norm(corner[1:] - corner[0], axis=1) / metres_per_unit(crs)
        if np.abs(scales - 1).max() < 0.01:
            return crs
    lon, lat = transform(middle, crs, WGS84)[0]
    return CRS.from_epsg((32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6))
