"""The report of an ensemble forecast."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..cyclones.forecast import Forecast
from ..dates import iso
from ..geometry.shapes import Shapes
from ..models.model import Model
from .card import summary
from .maps import share_map
from .page import box, rounded, section, table, tag, write_page

_WORST_AREAS = 12


def _chance(share: float) -> str:
    """A simulation cannot tell a small chance from none."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def write_forecast_report(
    path: Path,
    forecast: Forecast,
    results: Mapping[str, Any],
    rule: Mapping[str, Any],
    model: Model,
    fixes: pd.DataFrame,
    leads: Floats,
    shapes: Shapes,
    places: Sequence[str],
) -> None:
    """The trigger's chance and the lead time, then where the damage may fall."""
    count, share, card = rule["count"], f"{100 * rule['share']:g}%", summary(model)
    lead = "No member brings gales to these areas."
    if len(leads):
        early, usual, late = np.quantile(leads, [0.1, 0.5, 0.9])
        lead = (
            f"Lead time: the wind peaks about {usual:.0f} hours after the forecast's start (most "
            f"members: {early:.0f} to {late:.0f}). {len(leads)} of {results['MEMBERS']} members bring gales."
        )
    total, low, high = (rounded(results[key]) for key in ("TOTAL", "TOTAL_LOW", "TOTAL_HIGH"))
    unit = "buildings" if rule["counted"] else "rows' worth"
    counts = sorted({1, 3, 10, 30, 100, count})
    worst = np.argsort(-np.nan_to_num(forecast.chance), kind="stable")[:_WORST_AREAS]
    rows = [
        [
            places[row],
            _chance(forecast.chance[row]),
            f"{forecast.expected[row]:.1%}",
            f"{forecast.low[row]:.1%} to {forecast.high[row]:.1%}",
        ]
        for row in worst
        if forecast.expected[row] > 0
    ]
    tracks = [
        member.sort_values("time")[["lon", "lat"]].to_numpy()
        for _, member in fixes.groupby("member")
    ]
    start = iso(np.array([np.nan_to_num(fixes["issued"].max(), nan=fixes["time"].min())]))[0]
    write_page(
        path,
        f"Damage forecast: {fixes['name'].iloc[0] or fixes['storm'].iloc[0]}",
        box(
            "verdict",
            tag(
                "strong",
                f"The chance that {count} or more areas reach {share} damage is "
                f"{_chance(results['TRIGGER_CHANCE'])}.",
            ),
            lead,
            f"Expected damage: about {total} {unit}, and {low} to {high} "
            f"in {rule['level']:.0%} of the scenarios.",
        ),
        f"Forecast of {start[:16].replace('T', ' ')} UTC. The blue lines are its members.",
        share_map(shapes, forecast.chance, f"Chance of reaching {share}", lines=tracks, height=5.5),
        section(
            "Areas most at risk",
            table(["Area", f"Chance of reaching {share}", "Expected", "Range"], rows),
        ),
        section(
            "Other trigger rules",
            table(
                [f"Areas that reach {share}", "Chance"],
                [[f"{n} or more", _chance((forecast.passing >= n).mean())] for n in counts],
            ),
        ),
        section(f"The model: {card['NAME']}", card["VERDICT"], card["LIMITS"]),
    )
