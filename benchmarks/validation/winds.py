"""The wind model against CLIMADA and against ARA's gusts, and every track file."""

import time

import numpy as np

from tools.session import qgis_process
from tools.session import run as toolbox

from ..ledger import DATA, Ledger, column
from ..shipped_models import TRACKS

KAMMURI = {
    "FILE": DATA / "typhoon/forecast/KAMMURI_tracks_intensity.csv",
    "WIND_UNIT": "m/s",
    "AVERAGING": "10_minutes",
}
HURDAT = "hurricane/tracks/hurdat2_2017_2018.txt"
GUSTS = {
    "Michael": ("hurricane/tracks/michael2018-bdeck.dat", "gust_michael.csv.gz", "gust_mph"),
    "Irma": (HURDAT, "gust_irma.csv.gz", "Vg_mph"),
    "Laura": ("hurricane/tracks/laura2020-bdeck.dat", "gust_laura.csv", "gust_mph"),
}
CLIMADA_SECONDS = 14


def _imports(ledger: Ledger) -> None:
    files = [*(DATA / "hurricane/tracks").iterdir(), *(DATA / "typhoon/forecast").iterdir(), TRACKS]
    for file in sorted([*files, *(DATA / "typhoon").glob("*ibtracs*")]):
        found = toolbox("importtrack", FILE=file, STORM="*", RUN="latest")
        ledger.figure(
            f"Fixes from {file.name} ({found['MEMBERS']} members)", found["FIXES"], least=1
        )


def run(ledger: Ledger) -> None:
    haiyan = toolbox("importtrack", FILE=TRACKS, STORM="haiyan2013", WIND_UNIT="kt")["OUTPUT"]
    winds = toolbox("windexposure", INPUT=DATA / "typhoon/climada_haiyan.csv", TRACK=haiyan)[
        "OUTPUT"
    ]
    gaps = np.abs(column(winds, "wind_ms") - column(winds, "climada_ms"))
    ledger.figure(
        "Haiyan: share of points within 0.6 m/s of CLIMADA", (gaps <= 0.6).mean(), least=0.99
    )
    ledger.figure("Haiyan: largest difference (m/s)", gaps.max())

    tracks = toolbox("importtrack", FILE=TRACKS, STORM="*", WIND_UNIT="kt")["OUTPUT"]
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        toolbox("windfield", TRACK=tracks, EXTENT="116,127.5,4.5,21.5 [EPSG:4326]")
        seconds.append(time.perf_counter() - started)
    ledger.figure(
        "39 tracks on a 0.1 degree grid, median seconds",
        np.median(seconds),
        most=CLIMADA_SECONDS / 20,
    )

    ensemble = toolbox("importtrack", **KAMMURI, RUN="latest")
    model = toolbox("importmodel", BUILT_IN="philippines_typhoon")["MODEL"]
    started = time.perf_counter()
    outputs = {"OUTPUT": ledger.folder / "forecast.gpkg", "REPORT": ledger.folder / "forecast.html"}
    areas = DATA / "typhoon/PH_municipality.shp"
    qgis_process("forecastdamage", INPUT=areas, TRACK=ensemble["OUTPUT"], MODEL=model, **outputs)
    label = (
        f"{ensemble['MEMBERS']} members, 1,647 municipalities, qgis_process with report, seconds"
    )
    ledger.figure(label, time.perf_counter() - started, most=10)

    for storm, (file, gusts, field) in GUSTS.items():
        track = toolbox("importtrack", FILE=DATA / file, STORM=storm)["OUTPUT"]
        result = toolbox("windexposure", INPUT=DATA / "hurricane" / gusts, TRACK=track)["OUTPUT"]
        modelled, ara = column(result, "gust_ms"), column(result, field) * 0.44704
        modelled, ara = modelled[ara >= 33], ara[ara >= 33]
        errors, correlation = modelled - ara, np.corrcoef(modelled, ara)[0, 1]
        ledger.row(
            f"{storm}: gusts where ARA has 33 m/s or more",
            bias=errors.mean(),
            rmse=(errors**2).mean() ** 0.5,
            r=correlation,
        )
    _imports(ledger)
