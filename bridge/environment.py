"""Where the engine's Python lives, and what its process may inherit from QGIS."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess  # nosec B404 # Runs only the engine and its installer.
import sys
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingException
from qgis.PyQt.QtCore import QStandardPaths

from . import settings
from .text import tr

PLUGIN_FOLDER = Path(__file__).resolve().parents[1]
REQUIREMENTS = PLUGIN_FOLDER / "pyproject.toml"

# These point into QGIS's own Python, GDAL and PROJ, whose versions differ from the engine's.
_OF_QGIS = re.compile(
    r"PYTHON.*|QT_.*|QGIS_.*|CONDA_.*|VIRTUAL_ENV|(DY)?LD_(LIBRARY|FRAMEWORK)_PATH|MPLBACKEND"
    r"|GDAL_(DATA|DRIVER_PATH)|GEOTIFF_CSV|PROJ_(LIB|DATA)"
)


def home() -> Path:
    """The folder for the engine, on the local disk and shared by all QGIS profiles."""
    local = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("DAMAGECAST_HOME") or Path(local, "damagecast"))


def managed_folder() -> Path:
    """The environment that `setup` makes. Other requirements get another folder."""
    text = REQUIREMENTS.read_text(encoding="utf-8")
    listed = text[text.index("\ndependencies = [") :].partition("\n]")[0]
    return home() / f"engine-{hashlib.sha256(listed.encode()).hexdigest()[:8]}"


def python_in(folder: Path) -> Path:
    """The interpreter of a virtual environment."""
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def ready_marker() -> Path:
    """The file that `setup` writes last, so that a half-made environment is never used."""
    return managed_folder() / "ready"


def interpreter() -> Path:
    """The engine's Python, or an error that says what to do."""
    chosen = settings.setting(settings.PYTHON)
    if chosen:
        if not Path(chosen).is_file():
            message = tr("DAMAGECAST_PYTHON names '{}', which does not exist. Correct or clear it.")
            raise QgsProcessingException(message.format(chosen))
        return Path(chosen)
    if ready_marker().exists() and python_in(managed_folder()).exists():
        return python_in(managed_folder())
    outdated = any(home().glob("engine-*/ready"))
    state = tr("out of date") if outdated else tr("not installed")
    raise QgsProcessingException(
        tr(
            "The DamageCast engine is {}. Run 'Set up the engine' in the toolbox's DamageCast "
            "group, or 'qgis_process run damagecast:setup'."
        ).format(state)
    )


def process_options(extra: dict[str, str] | None = None) -> dict[str, Any]:
    """Options for `Popen` that give a child no console window and nothing of QGIS's own."""
    variables = {name: value for name, value in os.environ.items() if not _OF_QGIS.fullmatch(name)}
    variables.setdefault("NUMBA_CACHE_DIR", str(home() / "compiled"))
    variables.update(
        {name: settings.setting(name) for name in (settings.THREADS, settings.CLUSTER)}
    )
    # The engine spreads its own work over the cores.
    variables["OPENBLAS_NUM_THREADS"] = "1"
    # Left to adapt, glibc keeps freed arrays, which adds a gigabyte to a later job's peak.
    variables.setdefault("MALLOC_MMAP_THRESHOLD_", str(4 << 20))
    variables.setdefault("MALLOC_TRIM_THRESHOLD_", str(64 << 20))
    options: dict[str, Any] = {"env": {**variables, **(extra or {})}, "encoding": "utf-8"}
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
    return options
