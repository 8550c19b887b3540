"""damagecast:importtrack"""

from __future__ import annotations

from typing import Any

from .. import parameters as p
from ..base import EngineAlgorithm


class ImportTrack(EngineAlgorithm):
    """Reads a tropical cyclone's track or forecast, as a point for each fix.

    It reads HURDAT2, ATCF (also gzipped), IBTrACS as CSV or shapefile, ECMWF's BUFR (with the
    engine's 'bufr' extra), and any table of fixes. Choose a storm by its id, its name, or its name
    and year; * takes all. Choose a run by its time, or 'latest'. If the choice is not clear, the
    error lists what there is.

    From ATCF it takes the best track, or else the official forecast. Name another aid, or the
    letters that an ensemble's members start with, such as AP or EE.

    A table's columns are found by their usual names. Otherwise pair these roles with its columns:
    time, lat, lon, wind, pressure, outer_pressure, rmax, storm, name, member, run, and r34_ne to
    r64_nw. Times are UTC.

    The layer holds 1-minute winds in m/s, pressures in hPa and radii in metres, and follows the
    temporal controller.
    """

    title = "Import cyclone track"
    keywords = "hurricane,typhoon,hurdat,atcf,ibtracs,bufr,ecmwf,ensemble"

    def declare(self) -> list[Any]:
        return [
            p.file("FILE", "Track file"),
            p.text("STORM", "Storm's name or id"),
            p.text("RUN", "Forecast run, such as 2019-11-29 12:00, or latest"),
            p.choice("WIND_UNIT", "Unit of a table's winds", ("auto", "kt", "m/s", "km/h", "mph")),
            *p.advanced(
                p.text("AID", "ATCF aid or ensemble"),
                p.table("COLUMNS", "A table's columns", "Role", "Column"),
                p.choice(
                    "RADIUS_UNIT", "Unit of a table's radii", ("auto", "nmi", "km", "mi", "m")
                ),
                p.choice(
                    "AVERAGING", "Averaging time of a table's winds", ("1_minute", "10_minutes")
                ),
            ),
            p.output("Track"),
            p.figure("FIXES", "Fixes"),
            p.figure("MEMBERS", "Members"),
        ]
