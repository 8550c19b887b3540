"""Track files, and the track layer that the toolbox makes of them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from ..columns import numbers
from ..cyclones import fixes as table
from ..cyclones.bufr import read_bufr
from ..cyclones.text_formats import ATCF_LINE, HURDAT_HEADER, read_atcf, read_hurdat
from ..cyclones.track_tables import IBTRACS_COLUMNS, is_ibtracs, read_ibtracs
from ..dates import seconds
from ..errors import InputError
from ..names import canonical
from ..units import KNOT
from . import styles
from .layers import Layer
from .outputs import Field, LayerOutput
from .tables import SPREADSHEETS, decode, parse_table, read_bytes, read_table

_ALIASES = {
    "storm": "Storm id",
    "name": "Name",
    "member": "Ensemble member",
    "members": "Members in the ensemble",
    "vmax_ms": "Greatest 1-minute wind (m/s)",
    "p_hpa": "Central pressure (hPa)",
    "p_outer": "Outer pressure (hPa)",
    "rmax_m": "Radius of maximum wind (m)",
    **{name: f"Radius of {name[1:3]} kt, {name[4:].upper()} (m)" for name in table.RADII},
}
_CATEGORY_KT = (33.5, 63.5, 82.5, 95.5, 112.5, 136.5)
_CATEGORIES = ["depression", "storm", *(f"category {number}" for number in range(1, 6))]


def read_track_file(
    path: Path, aid: str | None, other_table: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """All fixes in a file. `other_table` reads a table that is not IBTrACS."""
    if path.suffix.lower() in (".shp", ".zip", ".dbf"):
        try:
            frame = pyogrio.read_arrow(path, columns=IBTRACS_COLUMNS, read_geometry=False)[
                1
            ].to_pandas()
        except (DataSourceError, DataLayerError, OSError) as error:
            raise InputError(f"'{path.name}' cannot be read as a shapefile: {error}") from None
        if not is_ibtracs(list(frame)):
            raise InputError(f"'{path.name}' is not IBTrACS. Save other tracks as a CSV table.")
    elif path.suffix.lower() in SPREADSHEETS:
        frame = read_table(path).to_pandas()
    else:
        content = read_bytes(path)
        if b"BUFR" in content[:200] and b"\0" in content[:200]:
            return table.complete(read_bufr(content))
        text = decode(content, path.name)
        first = text.lstrip().partition("\n")[0]
        if HURDAT_HEADER.match(first):
            return table.complete(read_hurdat(text))
        if ATCF_LINE.match(first):
            return table.complete(read_atcf(text, aid))
        wanted = IBTRACS_COLUMNS if is_ibtracs(first.split(",")) else None
        frame = parse_table(text, path.name, wanted).to_pandas()
    return table.complete(read_ibtracs(frame) if is_ibtracs(list(frame)) else other_table(frame))


def write_track_layer(output: LayerOutput, fixes: pd.DataFrame) -> None:
    """A point for each fix, coloured by its category and shown at its time."""
    rows = np.arange(len(fixes))
    fields = [
        Field.text(n, _ALIASES[n], rows, [text or None for text in fixes[n]]) for n in table.NAMES
    ]
    fields += [
        Field.time(n, alias, fixes[n].to_numpy())
        for n, alias in (("issued", "Issued"), ("time", "Time"))
    ]
    fields += [
        Field.real(n, _ALIASES[n], fixes[n].to_numpy()) for n in table.NUMBERS if n in _ALIASES
    ]
    breaks = [knots * KNOT for knots in _CATEGORY_KT]
    style = styles.graduated("vmax_ms", fixes["vmax_ms"].to_numpy(), "intensity", breaks=breaks)
    points = shapely.to_wkb(shapely.points(fixes[["lon", "lat"]].to_numpy()))
    output.create(
        fields, points, "Point", "EPSG:4326", style | {"labels": _CATEGORIES, "time": "time"}
    )


def read_track_layer(layer: Layer) -> pd.DataFrame:
    """The fixes in a layer that `importtrack` made."""
    present = [name for name in (*table.NAMES, *table.NUMBERS) if layer.has_field(name)]
    if "time" not in present or not {"vmax_ms", "p_hpa"} & set(present):
        raise InputError(f"The layer '{layer.name}' is not a track. Make one with 'importtrack'.")
    frame = layer.frame(present).set_axis(
        [f"Row {row + 1} of the track" for row in range(len(layer))]
    )
    for name in present:
        if name in table.NAMES:
            frame[name] = frame[name].map(
                lambda v: v if isinstance(v, str) else canonical(v), na_action="ignore"
            )
        else:
            frame[name] = (seconds if name in ("issued", "time") else numbers)(frame[name])
    frame[["lon", "lat"]] = layer.shapes.degrees
    return table.complete(frame)
