"""ECMWF's tropical cyclone tracks in BUFR, through ecCodes."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from .fixes import RADII, TO_ONE_MINUTE


def read_bufr(content: bytes) -> pd.DataFrame:
    """Every message's storm. `members` also counts those in which the storm never forms."""
    try:
        import eccodes
    except (ImportError, RuntimeError):
        raise InputError(
            "BUFR files need ecCodes. Run 'Set up the engine' with the extra 'bufr'."
        ) from None
    frames: list[pd.DataFrame] = []
    start = content.find(b"BUFR")
    while start >= 0:
        end = start + int.from_bytes(content[start + 4 : start + 7], "big")
        place = f"Message {len(frames) + 1}"
        if end <= start + 8 or content[end - 4 : end] != b"7777":
            raise InputError(f"{place}, from byte {start}, is cut off.")
        try:
            handle = eccodes.codes_new_from_message(content[start:end])
            try:
                frames.append(_storm(eccodes, handle).rename(index=lambda _, place=place: place))
            finally:
                eccodes.codes_release(handle)
        except (eccodes.CodesInternalError, ValueError) as error:
            raise InputError(f"{place} is not a tropical cyclone track ({error}).") from None
        start = content.find(b"BUFR", end)
    # The high-resolution run may come as a message of its own.
    fixes = pd.concat(frames)
    fixes["members"] = fixes.groupby(["storm", "issued"])["member"].transform("nunique")
    return fixes.dropna(subset=["time", "lat", "lon"])


def _storm(eccodes: Any, handle: Any) -> pd.DataFrame:
    eccodes.codes_set(handle, "unpack", 1)
    count = eccodes.codes_get(handle, "numberOfSubsets")

    def read(key: str, rank: int) -> Floats:
        """One value for each member. BUFR stores a value that all share only once."""
        if not eccodes.codes_is_defined(handle, f"#{rank}#{key}"):
            return np.full(count, np.nan)
        values = eccodes.codes_get_double_array(handle, f"#{rank}#{key}")
        missing = (values == eccodes.CODES_MISSING_DOUBLE) | (values == eccodes.CODES_MISSING_LONG)
        return np.broadcast_to(np.where(missing, np.nan, values), count)

    clock = (int(read(key, 1)[0]) for key in ("year", "month", "day", "hour", "minute"))
    issued = pd.Timestamp(*clock).timestamp()
    storm, name = (
        eccodes.codes_get_string_array(handle, key)[0].strip()
        for key in ("stormIdentifier", "longStormName")
    )
    members = [f"{number:.0f}" for number in read("ensembleMemberNumber", 1)]
    steps: list[pd.DataFrame] = []
    # Positions alternate between the centre and the strongest wind, after the observed centre.
    while not steps or eccodes.codes_is_defined(handle, f"#{len(steps)}#timePeriod"):
        step = len(steps)
        fix = {
            "member": members,
            "time": issued + 3600 * read("timePeriod", step) if step else issued,
            "lat": read("latitude", 2 * step + 2),
            "lon": read("longitude", 2 * step + 2),
            "p_hpa": read("pressureReducedToMeanSeaLevel", step + 1) / 100,
            "vmax_ms": read("windSpeedAt10M", step + 1) * TO_ONE_MINUTE,
        }
        for rank, radius in enumerate(RADII, len(RADII) * step + 1):
            fix[radius] = read("maximumRadiusForAGivenWindThreshold", rank)
        steps.append(pd.DataFrame(fix))
    return pd.concat(steps).assign(storm=storm, name=name, issued=issued)
