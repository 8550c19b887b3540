"""Damage in the years before an event (Kooshki Forooshani et al. 2024)."""

import numpy as np
import pandas as pd

from ..arrays import Floats

_YEAR_S = 365.25 * 86_400


def past_mean(
    places: Floats,
    times: Floats,
    past_places: Floats,
    past_times: Floats,
    damage: Floats,
    years: float,
) -> Floats:
    """Each row's mean damage in the same place during the years before its time.

    It is 0 where nothing was recorded, and NaN where the place or the time is unknown.
    """
    past = (
        pd.DataFrame({"place": past_places, "time": past_times, "damage": damage})
        .dropna()
        .sort_values("time")
    )
    result = np.where(np.isnan(places + times), np.nan, 0.0)
    rows = pd.Series(places).groupby(places).indices
    for place, events in past.groupby("place"):
        here, totals = rows.get(place, np.empty(0, int)), np.r_[0, events["damage"].cumsum()]
        first, end = (
            np.searchsorted(events["time"], times[here] - back) for back in (years * _YEAR_S, 0)
        )
        result[here] += (totals[end] - totals[first]) / np.maximum(end - first, 1)
    return result
