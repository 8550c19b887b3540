"""Peak wind by Holland (2008), in the form that CLIMADA 6.1 gives it.

Winds are 1-minute means at 10 m over open water. Land does not slow them.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..compiled import kernel
from ..geometry import earth
from ..geometry.nearest import spatial_order
from ..threads import slices, thread_map
from ..units import KNOT
from .fixes import THRESHOLDS_KT
from .track import STEP_S, Track

# From a 1-minute mean to a 3-second gust at sea (Harper et al. 2010). Over open land the mean
# falls and the factor rises, so the gust is much the same.
GUST_FACTOR = 1.11
REACH_M = 300_000.0
MEASURES = ("wind_ms", "gust_ms", *(f"hours_{knots}kt" for knots in THRESHOLDS_KT), "track_m")

_AIR_DENSITY = 1.15
_FASTEST_MOTION = 30 * KNOT
_EARTH_SPIN = 7.29e-5
_THRESHOLDS = np.array(THRESHOLDS_KT) * KNOT
_PATCH = 64
_RADIUS = earth.MEAN_RADIUS


@dataclass(frozen=True)
class Sites:
    """Places on a sphere, in patches of neighbours that a far storm passes over together."""

    count: int
    rows: Integers
    directions: Floats

    @classmethod
    def at(cls, degrees: Floats) -> "Sites":
        """From longitudes and latitudes. NaN is no place."""
        directions = _frames(degrees[:, 0], degrees[:, 1])[2]
        rows = spatial_order(directions)
        return cls(len(degrees), rows, np.ascontiguousarray(directions[rows]))


def _frames(lon: Floats, lat: Floats) -> tuple[Floats, Floats, Floats]:
    """Unit vectors to the east, to the north and up."""
    lon, lat = np.radians(lon), np.radians(lat)
    east = np.column_stack([-np.sin(lon), np.cos(lon), 0 * lon])
    up = np.column_stack([np.cos(lat) * east[:, 1], -np.cos(lat) * east[:, 0], np.sin(lat)])
    return east, np.cross(up, east), up


def exposure(track: Track, sites: Sites, gust_factor: float = GUST_FACTOR) -> dict[str, Floats]:
    """Each of `MEASURES` at each site, and `peak_time`, when its wind was strongest."""
    east, north, up = _frames(track.lon, track.lat)
    moved = np.diff(up, axis=0, prepend=up[:1]) * _RADIUS / STEP_S
    motion = np.column_stack([(moved * east).sum(axis=1), (moved * north).sum(axis=1)])
    speed = np.hypot(*motion.T)
    motion *= (_FASTEST_MOTION / np.maximum(speed, _FASTEST_MOTION))[:, None]
    speed = np.minimum(speed, _FASTEST_MOTION)
    deficit = track.outer_pressure - track.pressure
    filling = np.diff(track.pressure, prepend=track.pressure[0]) * 3600 / STEP_S
    shape = -4.4e-5 * deficit**2 + 0.01 * deficit + 0.03 * filling - 0.014 * np.abs(track.lat) + 1
    shape = np.clip(shape + 0.15 * speed ** (0.6 * (1 - deficit / 215)).clip(0), 1, 2.5)
    half_coriolis = _EARTH_SPIN * np.abs(np.sin(np.radians(track.lat)))
    turning = np.full(len(up), 1.0 if np.median(track.lat) >= 0 else -1.0)
    strength = shape * 100 * deficit / _AIR_DENSITY
    storm = np.column_stack([track.rmax, shape, strength, half_coriolis, speed, motion, turning])

    found = np.empty((len(sites.rows), 6))
    frames = np.hstack([up, east, north])
    thread_map(
        lambda part: _sweep(sites.directions[part], frames, storm, track.radii, found[part]),
        slices(len(found), 256 * _PATCH),
    )
    result = np.full((6, sites.count), np.nan)
    result[:, sites.rows] = found.T
    wind, *hours, distance, step = result
    values = dict(zip(MEASURES, [wind, wind * gust_factor, *hours, distance], strict=True))
    return values | {"peak_time": track.times[0] + step * STEP_S}


@kernel
def _sweep(sites: Floats, frames: Floats, storm: Floats, radii: Floats, found: Floats) -> None:
    """Fill `found` with the peak wind, three durations, the distance and the peak's step."""
    steps = len(frames)
    reach = np.full(steps, REACH_M)
    travel = np.zeros(steps)
    for step in range(steps):
        for radius in radii[step]:
            reach[step] = radius if radius > reach[step] else reach[step]
        for axis in range(3):
            travel[step] += (frames[step, axis] - frames[max(step - 1, 0), axis]) ** 2
    travel, away = np.sqrt(travel), np.empty(steps)
    found[:] = 0
    for first in range(0, len(sites), _PATCH):
        patch, result = sites[first : first + _PATCH], found[first : first + _PATCH]
        x, y, z = patch[len(patch) // 2]
        size = 0.0
        for site in range(len(patch)):
            size = max(
                size,
                (patch[site, 0] - x) ** 2 + (patch[site, 1] - y) ** 2 + (patch[site, 2] - z) ** 2,
            )
        for step in range(steps):
            away[step] = np.sqrt(
                (frames[step, 0] - x) ** 2 + (frames[step, 1] - y) ** 2 + (frames[step, 2] - z) ** 2
            )
        size, closest = np.sqrt(size), away.min()
        result[:, 4] = np.inf
        for step in range(steps):
            if away[step] - travel[step] <= closest + 2 * size:
                _approach(patch, frames[max(step - 1, 0)], frames[step], result)
            # The first step has no motion yet, and CLIMADA gives it no wind.
            if step and (away[step] - size) * _RADIUS <= reach[step]:
                _blow(patch, frames[step], storm[step], radii[step], step, result)
        for site in range(len(patch)):
            result[site, 4] = 2 * _RADIUS * np.arcsin(min(np.sqrt(result[site, 4]) / 2, 1.0))


@kernel
def _approach(sites: Floats, start: Floats, end: Floats, found: Floats) -> None:
    ex, ey, ez = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    length = max(ex * ex + ey * ey + ez * ez, 1e-30)
    for site in range(len(sites)):
        x, y, z = sites[site, 0] - start[0], sites[site, 1] - start[1], sites[site, 2] - start[2]
        along = min(max((x * ex + y * ey + z * ez) / length, 0.0), 1.0)
        squared = (x - along * ex) ** 2 + (y - along * ey) ** 2 + (z - along * ez) ** 2
        found[site, 4] = min(found[site, 4], squared)


@kernel
def _blow(
    sites: Floats, frame: Floats, storm: Floats, radii: Floats, step: int, found: Floats
) -> None:
    rmax, shape, strength, half_coriolis, speed, motion_east, motion_north, turning = storm
    for site in range(len(sites)):
        x, y, z = sites[site, 0], sites[site, 1], sites[site, 2]
        east = _RADIUS * (x * frame[3] + y * frame[4] + z * frame[5])
        north = _RADIUS * (x * frame[6] + y * frame[7] + z * frame[8])
        distance = np.sqrt(east * east + north * north)
        if x * frame[0] + y * frame[1] + z * frame[2] < 0.9:
            continue
        wind = 0.0
        if 1 < distance <= REACH_M:
            nearness, coriolis = rmax / distance, half_coriolis * distance
            core = np.exp(shape * np.log(nearness))
            rotation = np.sqrt(strength * core * np.exp(-core) + coriolis * coriolis) - coriolis
            carried = min(nearness, 1.0)
            rotation = turning * (rotation - speed * carried) / distance
            to_east, to_north = (
                motion_east * carried - rotation * north,
                motion_north * carried + rotation * east,
            )
            wind = np.sqrt(to_east * to_east + to_north * to_north)
            if wind > found[site, 0]:
                found[site, 0], found[site, 5] = wind, step
        quadrant = (0 if north >= 0 else 1) if east >= 0 else (3 if north >= 0 else 2)
        for level in range(3):
            radius = radii[4 * level + quadrant]
            if wind >= _THRESHOLDS[level] if np.isnan(radius) else distance < radius:
                found[site, 1 + level] += STEP_S / 3600
