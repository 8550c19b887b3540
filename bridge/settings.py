"""Settings: an environment variable, or else the entry in Processing's options."""

from __future__ import annotations

import os

from qgis.core import QgsSettings

PYTHON = "DAMAGECAST_PYTHON"
THREADS = "DAMAGECAST_THREADS"
CLUSTER = "DAMAGECAST_CLUSTER"
WHEELS = "DAMAGECAST_WHEELS"


def setting(name: str) -> str:
    """The setting's value, or an empty string."""
    stored = QgsSettings().value(f"Processing/Configuration/{name}", "")
    return os.environ.get(name) or str(stored or "")
