"""The report of filling a category's blanks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import figures
from .page import box, section, table, tag, write_page


def write_imputation_report(
    path: Path, field: str, results: Mapping[str, Any], importance: Mapping[str, float]
) -> None:
    """Held-out accuracy beside the two simple rules, and what each feature is worth."""
    accuracies = {
        "The model": results["ACCURACY"],
        f"The neighbours' vote within {results['RADIUS']:g} m": results["VOTE"],
        "The commonest class": results["COMMONEST"],
    }
    headline = (
        f"Of {results['FILLED']:,} filled blanks, expect {results['ACCURACY']:.0%} to be right."
    )
    write_page(
        path,
        f"Filling the blanks in {field}",
        box(
            "verdict",
            tag("strong", headline),
            "That was measured by blanking known buildings at random. Where a whole street is "
            "blank, expect less. Filled values lean to the common classes.",
        ),
        table(["Method", "Held-out accuracy"], list(accuracies.items())),
        section(
            "Importance of the features",
            figures.ranked_bars({"Permutation: accuracy lost": importance}),
        ),
    )
