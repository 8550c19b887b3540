"""The curves and models that come with the plugin."""

from __future__ import annotations

import json
from typing import Any

from .environment import PLUGIN_FOLDER


def built_in_models() -> dict[str, dict[str, Any]]:
    """Each one's file and card, by its id."""
    return dict(json.loads((PLUGIN_FOLDER / "resources/built_in.json").read_text("utf-8")))
