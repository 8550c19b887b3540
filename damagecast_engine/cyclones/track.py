"""One storm's path in even steps of time, with everything that the wind model needs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from ..arrays import Floats
from ..errors import InputError
from ..limits import TRACK_DAYS, require_at_most
from ..units import KNOT, UNITS
from .fixes import NUMBERS, RADII, THRESHOLDS_KT

STEP_S = 1800.0
# A missing radius of maximum wind, in nautical miles, by central pressure (CLIMADA 6.1).
_RMAX_PRESSURES = (872, 940, 980, 1021)
_RMAX_NMI = (14.907, 15.727, 25.742, 56.857)


@dataclass(frozen=True)
class Track:
    """`radii` has 12 columns, as in `RADII`, and is NaN where the track does not give them."""

    times: Floats
    lon: Floats
    lat: Floats
    pressure: Floats
    outer_pressure: Floats
    rmax: Floats
    radii: Floats

    @classmethod
    def of(cls, fixes: pd.DataFrame, outer_pressure: float | None = None) -> "Track":
        """Interpolate one member's fixes, and estimate what they lack."""
        table = fixes[NUMBERS].to_numpy()
        table, storm = table[np.argsort(table[:, NUMBERS.index("time")])], fixes["storm"].iloc[0]
        column = dict(zip(NUMBERS, table.T, strict=True))
        given = column["time"]
        if (np.diff(given) == 0).any():
            raise InputError(f"The track of '{storm}' has two fixes at one time.")
        require_at_most(TRACK_DAYS, np.ptp(given) / 86_400, "days in one track")
        times = np.arange(given[0], given[-1] + 1, STEP_S)
        lon, lat, wind = column["lon"], column["lat"], column["vmax_ms"]

        def along(values: Floats) -> Floats:
            known = ~np.isnan(values)
            return np.interp(times, given[known], values[known]) if known.any() else times * np.nan

        def between_known(values: Floats) -> Floats:
            """Linear, but NaN next to any fix that lacks the value."""
            lacking = np.interp(times, given, np.isnan(values)) > 0
            return np.where(lacking, np.nan, along(values))

        # CLIMADA's regression. It takes one longitude, so that crossing 180 makes no jump.
        unwrapped = np.unwrap(lon, period=360)
        estimate = 1026.3401 - 0.05504 * lat - 0.03536 * unwrapped - 0.7357 * wind / KNOT
        pressure = column["p_hpa"]
        pressure = along(np.where(np.isnan(pressure), estimate, pressure))
        if np.isnan(pressure).all():
            raise InputError(f"The track of '{storm}' has neither a pressure nor a wind speed.")
        outer = along(column["p_outer"])
        usual = _usual_outer_pressure(lon[len(lon) // 2], lat[len(lat) // 2])
        outer = (
            np.full(len(times), outer_pressure)
            if outer_pressure
            else np.nan_to_num(outer, nan=usual)
        )
        pressure = np.minimum(pressure, outer)

        rmax = column["rmax_m"]
        usual_rmax = np.interp(pressure, _RMAX_PRESSURES, _RMAX_NMI) * UNITS["nmi"][1]
        rated = given[rmax > 0]
        within = (times >= rated.min(initial=np.inf)) & (times <= rated.max(initial=-np.inf))
        rmax = np.where(within, along(np.where(rmax > 0, rmax, np.nan)), usual_rmax)

        position = make_interp_spline(
            given, np.column_stack([unwrapped, lat]), min(3, len(given) - 1)
        )(times)
        radii = np.column_stack(
            [between_known(each) for each in _radii(table[:, -len(RADII) :], wind).T]
        )
        return cls(
            times, position[:, 0], position[:, 1].clip(-89, 89), pressure, outer, rmax, radii
        )


def _radii(given: Floats, wind: Floats) -> Floats:
    """Zero for winds that the storm does not have, and NaN for those that it has but does not map."""
    radii = given.reshape(len(given), len(THRESHOLDS_KT), -1)
    if not (radii > 0).any():
        return given * np.nan
    weaker = wind[:, None] < np.array(THRESHOLDS_KT) * KNOT - 1e-6
    mapped = weaker | (radii > 0).any(axis=2)
    return np.where(mapped[:, :, None], np.nan_to_num(radii), np.nan).reshape(given.shape)


def _usual_outer_pressure(lon: float, lat: float) -> float:
    """By basin, as in CLIMADA: lower over the Indian Ocean and the western and southern Pacific."""
    if lat < 0 and (lon > 135 or lon < -70):
        return 1004.0
    return 1005.0 if lon > 20 else 1010.0


def tracks_by_member(
    fixes: pd.DataFrame, outer_pressure: float | None = None
) -> dict[tuple[str, str], Track]:
    """The track of each storm and member."""
    if fixes.groupby("storm")["issued"].nunique().max() > 1:
        raise InputError("The track layer holds several forecast runs of one storm. Select one.")
    groups = fixes.groupby(["storm", "member"], sort=False)
    return {key: Track.of(group, outer_pressure) for key, group in groups}
