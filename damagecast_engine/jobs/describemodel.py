"""Write a model's card."""

from pathlib import Path
from typing import Any

from ..io.model_file import load_model
from ..report.card import summary, write_card


def run(model: Path, report: Path | None) -> dict[str, Any]:
    """Return the card's main facts, and write it as a page."""
    loaded = load_model(model)
    if report:
        write_card(report, loaded)
    return summary(loaded)
