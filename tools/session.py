"""QGIS for scripts: a headless application with the plugin loaded, and `qgis_process`."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingFeedback


@cache
def start() -> Any:
    """Start QGIS unless it runs, and load Processing and the plugin. Returns both."""
    application = QgsApplication.instance()
    if application is None:
        application = QgsApplication([], True)
        application.initQgis()
    from damagecast import classFactory
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = classFactory(None)
    plugin.initProcessing()
    return application, plugin


class Log(QgsProcessingFeedback):
    """Keeps what an algorithm says."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""

    def pushInfo(self, message: str) -> None:
        self.text += f"{message}\n"

    pushWarning = pushInfo


def full_id(algorithm: str) -> str:
    return algorithm if ":" in algorithm else f"damagecast:{algorithm}"


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def run(algorithm: str, log: QgsProcessingFeedback | None = None, **parameters: Any) -> dict:
    """`processing.run`, with temporary files for the outputs that are needed but not named."""
    start()
    import processing

    found = QgsApplication.processingRegistry().algorithmById(full_id(algorithm))
    for output in found.destinationParameterDefinitions():
        if not output.flags() & output.Flag.FlagOptional:
            parameters.setdefault(output.name(), "TEMPORARY_OUTPUT")
    values = {name: _plain(value) for name, value in parameters.items()}
    return processing.run(full_id(algorithm), values, feedback=log or Log())


def with_profile() -> dict[str, str]:
    """The environment with the profile of `in-qgis`, which pytest-qgis replaces by its own."""
    return os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(Path(__file__).parents[1] / ".env/profile")}


def qgis_process(algorithm: str, **parameters: Any) -> dict:
    """Run an algorithm from the command line, and return its results."""
    command = ["qgis_process", "--json", "run", full_id(algorithm), "--"]
    for name, value in parameters.items():
        command += [f"{name}={item}" for item in (value if isinstance(value, list) else [value])]
    finished = subprocess.run(command, capture_output=True, text=True, env=with_profile())
    if finished.returncode:
        raise RuntimeError(finished.stderr + finished.stdout)
    return json.loads(finished.stdout)["results"]
