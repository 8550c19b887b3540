"""The situation report: one page for people who must decide."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..geometry.shapes import Shapes
from ..impact.stored import StoredPrediction
from .maps import share_map
from .page import box, rounded, section, table, tag, write_page

_WORST_AREAS = 8


def write_situation_report(
    path: Path,
    shapes: Shapes,
    places: Sequence[str],
    columns: Mapping[str, tuple[str, Floats]],
    totals: Mapping[str, Floats],
    stored: StoredPrediction | None,
    about: Mapping[str, Any],
) -> None:
    """The totals with their ranges, the map, the worst-hit areas, and the model's limits."""
    values = {name: column for name, (_, column) in columns.items()}
    if stored is None:
        worst = np.argsort(-values["buildings"], kind="stable")[:_WORST_AREAS]
        rows = [[places[area], *(column[area] for column in values.values())] for area in worst]
        headers = ["Area", *(alias for alias, _ in columns.values())]
        write_page(
            path, "Summary", box("warning", "The layer holds no prediction."), table(headers, rows)
        )
        return
    headlines = [
        tag(
            "p",
            tag("strong", f"{what}: about {rounded(total)}"),
            f"of {rounded(most, 9)}, likely {rounded(low)} to {rounded(high)}.",
        )
        for what, (total, low, high, most) in totals.items()
    ]
    states = [
        f"{alias.partition(': ')[2]} {rounded(column.sum())}"
        for name, (alias, column) in columns.items()
        if name.startswith("state_")
    ]
    worst = np.argsort(-np.nan_to_num(values["damaged"]), kind="stable")[:_WORST_AREAS]
    rows = [
        [
            places[area],
            round(values["buildings"][area]),
            round(values["damaged"][area]),
            f"{rounded(values['dmg_low'][area])} to {rounded(values['dmg_high'][area])}",
            f"{values['dmg_rate'][area]:.1%}",
        ]
        for area in worst
        if values["damaged"][area] > 0
    ]
    gaps = [f"{count:,} rows: {note}." for note, count in about["noted"].items()]
    gaps += [f"{about['outside']:,} rows lie in no area."] * bool(about["outside"])
    write_page(
        path,
        "Situation report",
        box("verdict", *headlines, f"Expected in each state: {', '.join(states)}." * bool(states)),
        share_map(shapes, values["dmg_rate"], columns["dmg_rate"][0], height=3.7),
        section(
            "Worst-hit areas",
            table(["Area", "Buildings", "Damaged", "Likely range", "Share"], rows),
        ),
        section(
            "How far to trust this",
            f"These are predictions of the model '{stored.model or 'unnamed'}', not observations. "
            f"Ranges aim to hold {about['level']:.0%} of outcomes, and include the model's error for a whole "
            f"event{', which was assumed' * (stored.event_error is None)}. {stored.limits}",
            " ".join(gaps),
        ),
    )
