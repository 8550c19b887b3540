"""A map of areas, coloured by a share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter

from ..arrays import Floats
from ..geometry import earth
from ..geometry.shapes import Shapes
from . import figures
from .page import Html

_MOST_OUTLINES = 20_000


def share_map(
    shapes: Shapes,
    shares: Floats,
    label: str,
    most: float | None = None,
    lines: Sequence[Floats] = (),
    height: float = 4.4,
) -> Html:
    """Grey marks no value. `lines` are drawn on top, from longitudes and latitudes."""
    if not shapes.present.any():
        return Html()
    figure, (axis,) = figures.panels(1, height=height)
    middle = shapes.degrees[shapes.present][0]

    def near(xy: Floats) -> Floats:
        return np.column_stack([(xy[:, 0] - middle[0] + 180) % 360 - 180 + middle[0], xy[:, 1]])

    xy = near(earth.transform(shapes.xy, shapes.crs, earth.WGS84))
    if len(shapes) > _MOST_OUTLINES or not shapes.is_area.any():
        drawn = axis.scatter(
            *near(shapes.degrees).T, s=max(1, min(25, 40_000 / len(shapes))), linewidths=0
        )
    else:
        codes = np.full(len(xy), Path.LINETO)
        codes[shapes.path_starts[:-1]] = Path.MOVETO
        cuts = shapes.path_starts[shapes.row_starts[1:-1]]
        paths = [
            Path(*outline)
            for outline in zip(np.split(xy, cuts), np.split(codes, cuts), strict=True)
        ]
        drawn = PathCollection(paths, edgecolors="white", linewidths=0.3 * (len(paths) < 400))
        axis.add_collection(drawn)
    drawn.set(array=np.ma.masked_invalid(shares), cmap=figures.DAMAGE.with_extremes(bad="#b5b5b5"))
    drawn.set_clim(0, most or max(float(np.nanmax(shares, initial=0)), 0.01))
    for line in lines:
        axis.plot(*near(line).T, color=figures.BLUE, linewidth=0.5, alpha=0.5)
    low, high = np.nanmin(xy, axis=0), np.nanmax(xy, axis=0)
    margin = 0.05 * max((high - low).max(), 1e-3)
    axis.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axis.set_aspect(1 / np.cos(np.radians(np.clip(middle[1], -80, 80))))
    axis.ticklabel_format(useOffset=False)
    axis.locator_params(nbins=4)
    axis.set(xlabel="Longitude", ylabel="Latitude")
    figure.colorbar(drawn, ax=axis, label=label, format=PercentFormatter(1), shrink=0.7)
    return figures.embed(figure, f"Map: {label}")
