"""Timing algorithms from file to file, on synthetic towns that no tuning has used."""

import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from damagecast.bridge import engine
from qgis.core import QgsApplication

from tools import session

from .ledger import ROOT

SEED = 11
SURVEY = {
    "TARGET": "damage",
    "STATES": "none,minor,major,destroyed",
    "HAZARD_FIELDS": "gust_ms;depth_m",
    "FEATURES": "year_built;stories;floor_m;roof_shape;walls",
}
_numbers = count()


@dataclass
class Lap:
    """One run. `megabytes` is the engine's peak, which only Linux tells."""

    seconds: float
    megabytes: float
    results: dict

    @property
    def output(self) -> Path:
        return Path(self.results["OUTPUT"])


def town(buildings: int) -> Path:
    """A sample town's folder, which is kept for later runs."""
    folder = ROOT / f"build/towns/{buildings}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        session.run("sampledata", BUILDINGS=buildings, SEED=SEED, OUTPUT=folder)
        engine.stop_all()
    return folder


def with_files(folder: Path, algorithm: str, parameters: dict) -> dict:
    """The parameters, with a new file for each output that is needed."""
    found = QgsApplication.processingRegistry().algorithmById(session.full_id(algorithm))
    files = {}
    for each in found.destinationParameterDefinitions():
        if not each.flags() & each.Flag.FlagOptional:
            files[each.name()] = folder / f"{next(_numbers)}.{each.defaultFileExtension()}"
    return files | parameters


def timed(folder: Path, algorithm: str, **parameters: object) -> Lap:
    """Run in this QGIS."""
    parameters = with_files(folder, algorithm, parameters)
    time.sleep(0.3)  # The engine gives back the last job's memory after it has replied.
    for process in _engines():
        (process / "clear_refs").write_text("5")
    started = time.perf_counter()
    results = session.run(algorithm, **parameters)
    seconds = time.perf_counter() - started
    peaks = [(each / "status").read_text().split("VmHWM:")[1].split()[0] for each in _engines()]
    return Lap(seconds, max(map(int, peaks), default=0) / 1024, results)


def from_shell(folder: Path, algorithm: str, **parameters: object) -> float:
    """Seconds through qgis_process, with the start of QGIS and of the engine."""
    started = time.perf_counter()
    results = session.qgis_process(algorithm, **with_files(folder, algorithm, parameters))
    seconds = time.perf_counter() - started
    if str(results.get("OUTPUT")).endswith(".gpkg"):
        Path(results["OUTPUT"]).unlink()
    return seconds


def _engines() -> list[Path]:
    folders = [Path(f"/proc/{child.process.pid}") for child in engine.idle.values()]
    return [folder for folder in folders if folder.exists()]


def with_hazards(folder: Path, source: Path, name: str = "buildings") -> Path:
    """A town's layer with gust_ms and depth_m."""
    gust = {"HAZARD": source / "gust.tif", "QUANTITY": "gust", "OUTPUT_FIELD": "gust_ms"}
    layer = timed(folder, "joinhazardraster", INPUT=source / f"{name}.gpkg", **gust).output
    return timed(folder, "joinhazardraster", INPUT=layer, **surge(source)).output


def surge(source: Path) -> dict:
    """The parameters that join a town's water depth."""
    return {"HAZARD": source / "surge.tif", "QUANTITY": "water_depth", "OUTPUT_FIELD": "depth_m"}
