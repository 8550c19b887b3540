"""Figures in one look, embedded in the page."""

import base64
import io
import warnings
from collections.abc import Mapping
from html import escape
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from .page import Html

BLUE, ORANGE, GREY = "#2b7bba", "#e8703a", "#999999"
DAMAGE = LinearSegmentedColormap.from_list("damage", ["#f6e58d", "#f39c3d", "#c8324b", "#4a0d4f"])
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low_to_high", [BLUE, ORANGE]).with_extremes(
    bad=GREY
)
_MOST_BARS = 15

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # A dollar in a field's name is no formula.
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
)


def panels(count: int, across: int = 3, height: float = 2.4) -> tuple[Figure, list[Any]]:
    """A figure as wide as the page, with this many axes."""
    across = min(across, count)
    down = -(-count // across)
    figure = Figure(figsize=(8.4 if across > 1 else 6, height * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, i + 1) for i in range(count)]


def embed(figure: Figure, description: str) -> Html:
    """The figure as an image element."""
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of letters that the font lacks; the tables have them.
        figure.savefig(content, format="png", dpi=130, metadata={"Software": None})
    data = base64.b64encode(content.getvalue()).decode()
    width = round(figure.get_figwidth() * 96)
    return Html(
        f'<img alt="{escape(description)}" width="{width}" src="data:image/png;base64,{data}">'
    )


def short(label: str, most: int = 22) -> str:
    """A label that fits beside an axis. Alike labels often differ only at their ends."""
    half = (most - 1) // 2
    return label if len(label) <= most else f"{label[: most - 1 - half]}…{label[-half:]}"


def ranked_bars(measures: Mapping[str, Mapping[str, float]]) -> Html:
    """A panel of bars for each measure, all in the order of the first."""
    first = next(iter(measures.values()))
    names = sorted(first, key=first.__getitem__, reverse=True)[:_MOST_BARS][::-1]
    figure, axes = panels(len(measures), height=0.8 + 0.22 * len(names))
    for axis, (title, values) in zip(axes, measures.items(), strict=True):
        axis.barh(np.arange(len(names)), [values.get(name, 0) for name in names], color=BLUE)
        axis.set_yticks(range(len(names)), [short(name) * (axis is axes[0]) for name in names])
        axis.axvline(0, color=GREY, linewidth=0.8)
        axis.set_title(title)
    return embed(figure, "Importance of each feature")
