"""Fixes in a table: IBTrACS, or any other through a mapping of its columns."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..columns import numbers
from ..dates import seconds
from ..errors import InputError, listing
from ..feedback import Feedback
from ..names import canonical, find_name, match_name
from ..units import KNOT, UNITS, conversion, unit_in_name
from .fixes import RADII, TO_ONE_MINUTE

# What a column can be for, and the names that it is found by.
ROLES = {
    "time": "time iso_time datetime date_time date valid_time",
    "lat": "lat latitude",
    "lon": "lon longitude long",
    "wind": "wind vmax max_wind wind_speed windspeed cyc_speed",
    "pressure": "pressure p_hpa slp mslp pres central_pressure cyc_pre",
    "outer_pressure": "outer_pressure p_outer poci",
    "rmax": "rmax rmw",
    "storm": "storm storm_id track_id sid",
    "name": "name typhoon cyclonename storm_name",
    "member": "member ensemble",
    "run": "run issued forecast_time",
    **{name: name for name in RADII},
}
IBTRACS_COLUMNS = ["SID", "NAME", "ISO_TIME", "LAT", "LON", "TRACK_TYPE", "WMO_WIND", "WMO_PRES"]
IBTRACS_COLUMNS += [f"USA_{name.upper()}" for name in ("wind", "pres", "poci", "rmw", *RADII)]


def is_ibtracs(columns: Sequence[str]) -> bool:
    """Whether a table has NOAA's columns."""
    return {"sid", "iso_time", "usa_wind"} <= {name.casefold() for name in columns}


def _rows(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis([f"Row {row + 1}" for row in range(len(frame))])


def read_ibtracs(frame: pd.DataFrame) -> pd.DataFrame:
    """The US agencies' 1-minute winds, or else the official agency's 10-minute ones."""
    frame = _rows(frame.rename(columns=str.upper).reindex(columns=IBTRACS_COLUMNS))
    # The CSV file has a row of units under its header. A spur is a second centre of one storm.
    frame = frame[frame["SID"].notna() & ~frame["TRACK_TYPE"].astype(str).str.contains("spur")]

    def positive(name: str) -> pd.Series:
        return pd.Series(numbers(frame[name]), frame.index).where(lambda values: values > 0)

    mile = UNITS["nmi"][1]
    return pd.DataFrame(
        {
            "storm": frame["SID"],
            "name": frame["NAME"],
            "time": seconds(frame["ISO_TIME"]),
            "lat": numbers(frame["LAT"]),
            "lon": numbers(frame["LON"]),
            "vmax_ms": positive("USA_WIND").fillna(positive("WMO_WIND") * TO_ONE_MINUTE) * KNOT,
            "p_hpa": positive("USA_PRES").fillna(positive("WMO_PRES")),
            "p_outer": positive("USA_POCI"),
            "rmax_m": positive("USA_RMW") * mile,
            **{name: numbers(frame[f"USA_{name.upper()}"]) * mile for name in RADII},
        }
    )


def read_any_table(
    frame: pd.DataFrame,
    mapping: Sequence[Sequence[str]],
    wind_unit: str | None,
    radius_unit: str | None,
    ten_minute: bool,
    feedback: Feedback,
) -> pd.DataFrame:
    """Fixes from columns that are mapped, or that have one of the usual names."""
    frame, columns = _rows(frame), _columns(list(frame), mapping)
    fixes = pd.DataFrame(index=frame.index)
    for role in columns.keys() & {"storm", "name", "member"}:
        fixes[role] = [
            cell if isinstance(cell, str) or pd.isna(cell) else canonical(cell)
            for cell in frame[columns[role]]
        ]
    for role, target in (("time", "time"), ("run", "issued")):
        fixes[target] = seconds(frame[columns[role]]) if role in columns else np.nan
    for role in ("lat", "lon"):
        fixes[role] = numbers(frame[columns[role]])

    def measured(role: str) -> pd.Series:
        values = numbers(frame[columns[role]]) if role in columns else np.nan
        return pd.Series(values, frame.index).where(
            lambda v: (v > 0) | ((v == 0) & (role in RADII))
        )

    for role, target in (("pressure", "p_hpa"), ("outer_pressure", "p_outer")):
        fixes[target] = measured(role).where(lambda hpa: hpa < 50_000, measured(role) / 100)
    wind_unit = wind_unit or _stem_and_unit(columns.get("wind", ""))[1]
    if wind_unit:
        fixes["vmax_ms"] = (
            measured("wind") * conversion(wind_unit, "m/s") * (TO_ONE_MINUTE if ten_minute else 1)
        )
    elif (measured("wind").notna() & fixes["p_hpa"].isna()).any():
        raise InputError(f"Set WIND_UNIT to the unit of '{columns['wind']}'.")
    elif "wind" in columns:
        feedback.warn(
            f"'{columns['wind']}' has no WIND_UNIT, and is left out. Winds follow from the pressure."
        )
    for role in columns.keys() & {"rmax", *RADII}:
        unit = radius_unit or _stem_and_unit(columns[role])[1]
        if not unit:
            raise InputError(f"Set RADIUS_UNIT to the unit of '{columns[role]}'.")
        fixes["rmax_m" if role == "rmax" else role] = measured(role) * conversion(unit, "m")
    return fixes


def _stem_and_unit(header: str) -> tuple[str, str | None]:
    """The header "Max wind (kt)" is read like max_wind_kt."""
    name = "_".join(re.findall(r"[\w/]+", header))
    unit = unit_in_name(name)
    return name.rpartition("_")[0] if unit else name, unit


def _columns(present: list[str], mapping: Sequence[Sequence[str]]) -> dict[str, str]:
    columns: dict[str, str] = {}
    stems = {_stem_and_unit(name)[0]: name for name in present}
    for role, names in ROLES.items():
        found = next(filter(None, (match_name(name, stems) for name in names.split())), None)
        columns |= {role: stems[found]} if found else {}
    for role, column in mapping:
        if canonical(role) not in ROLES:
            raise InputError(f"COLUMNS has the role '{role}', but the roles are {listing(ROLES)}.")
        columns[canonical(role)] = find_name(column, present, "The table")
    missing = [role for role in ("time", "lat", "lon") if role not in columns]
    if missing:
        raise InputError(
            f"The header, line 1, has no column for {listing(missing)}: {listing(present, 20)}. "
            "If this is a table of fixes, name them in COLUMNS."
        )
    return columns
