"""A table of fixes, whatever file it came from, and choosing a storm in it.

Times are seconds since 1970, winds are 1-minute means in m/s, pressures are in hPa, and radii are
in metres.
"""

import numpy as np
import pandas as pd

from ..dates import iso, seconds
from ..errors import InputError, listing
from ..limits import TRACK_FIXES, require_at_most

THRESHOLDS_KT = (34, 50, 64)
QUADRANTS = ("ne", "se", "sw", "nw")
RADII = [f"r{knots}_{quadrant}" for knots in THRESHOLDS_KT for quadrant in QUADRANTS]
NAMES = ["storm", "name", "member"]
NUMBERS = [
    "issued",
    "time",
    "lon",
    "lat",
    "members",
    "vmax_ms",
    "p_hpa",
    "p_outer",
    "rmax_m",
    *RADII,
]
EVERY_STORM = "*"
# From a 10-minute to a 1-minute mean at sea (Harper et al. 2010).
TO_ONE_MINUTE = 1 / 0.93

_POSSIBLE = {"lat": (-90, 90), "lon": (-360, 360), "vmax_ms": (0, 120), "p_hpa": (800, 1060)}


def complete(fixes: pd.DataFrame) -> pd.DataFrame:
    """The table with every column, and longitudes from -180 to 180.

    Its index says where each fix stands in the file, for errors.
    """
    names = fixes.reindex(columns=NAMES).astype(object).fillna("").astype(str)
    fixes = pd.concat([names, fixes.reindex(columns=NUMBERS).astype(float)], axis=1)
    for column, (least, most) in _POSSIBLE.items():
        wrong = fixes[column][(fixes[column] < least) | (fixes[column] > most)]
        if len(wrong):
            raise InputError(
                f"{wrong.index[0]} has the impossible {column} {wrong.iloc[0]:g}. Check its unit."
            )
    blank = fixes.index[fixes[["time", "lon", "lat"]].isna().any(axis=1)]
    if len(blank):
        raise InputError(f"{blank[0]} has no time or no position.")
    if not len(fixes):
        raise InputError("The file holds no fixes.")
    fixes["lon"] = fixes["lon"].where(fixes["lon"].abs() <= 180, (fixes["lon"] + 180) % 360 - 180)
    fixes["storm"] = fixes["storm"].where(fixes["storm"] != "", fixes["name"])
    return fixes


def choose(fixes: pd.DataFrame, storm: str | None, run: str | None) -> pd.DataFrame:
    """One storm, or with "*" all, from one forecast run. An ambiguous choice is an error."""
    if storm and storm != EVERY_STORM:
        fixes = fixes[fixes["storm"].isin(_matching(fixes, storm))]
    runs = np.unique(fixes["issued"].dropna())
    if run and len(runs):
        wanted = (
            runs[-1] if run.casefold() == "latest" else seconds(pd.Series([run], name="RUN"))[0]
        )
        if wanted not in runs:
            raise InputError(
                f"No run was issued at '{run}'. The runs are {listing(iso(runs), 100)}."
            )
        fixes = fixes[fixes["issued"] == wanted]
    elif len(runs) > 1 and (fixes["storm"].nunique() == 1 or storm):
        raise InputError(f"Choose a RUN, or 'latest'. The runs are {listing(iso(runs), 100)}.")
    if fixes["storm"].nunique() > 1 and storm != EVERY_STORM:
        raise InputError(f"Choose a STORM by its name or id, or * for all: {_candidates(fixes)}.")
    require_at_most(TRACK_FIXES, len(fixes), "fixes", "Choose one storm.")
    order = ["storm", "member", "time"]
    fixes = fixes[~fixes.duplicated()].sort_values(order, kind="stable")
    clash = fixes.index[fixes.duplicated(order)]
    if len(clash):
        raise InputError(
            f"{clash[0]} repeats the time of another fix. If the file holds several storms, "
            "members or runs, name their columns in COLUMNS."
        )
    return fixes


def _storms(fixes: pd.DataFrame) -> pd.DataFrame:
    storms = fixes.groupby("storm", sort=False).agg(name=("name", "last"), time=("time", "min"))
    return storms.assign(year=[time[:4] for time in iso(storms["time"].to_numpy())])


def _candidates(fixes: pd.DataFrame) -> str:
    return listing(
        f"{storm} ({name} {year})".replace("( ", "(")
        for storm, name, _, year in _storms(fixes).itertuples()
    )


def _matching(fixes: pd.DataFrame, wanted: str) -> list[str]:
    """The ids that an id, a name, a name with its year, or else the start of a name means."""
    key = "".join(wanted.casefold().split())
    forms = {
        storm: ["".join(form.casefold().split()) for form in (storm, name, name + year)]
        for storm, name, _, year in _storms(fixes).itertuples()
    }
    found = [storm for storm in forms if key in forms[storm]]
    found = found or [storm for storm in forms if forms[storm][1].startswith(key)]
    if not found:
        raise InputError(f"The file has no storm '{wanted}'. It has {_candidates(fixes)}.")
    return found
