"""A cyclone's wind at each row."""

import numpy as np

from ..columns import labels
from ..cyclones.fixes import THRESHOLDS_KT
from ..cyclones.track import tracks_by_member
from ..cyclones.wind import MEASURES, Sites, exposure
from ..errors import InputError, listing
from ..feedback import Feedback
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.tracks import read_track_layer
from ..names import canonical, prefixed

_ALIASES = (
    "Peak 1-minute wind (m/s)",
    "Peak 3-second gust (m/s)",
    *(f"Hours at or above {knots} kt" for knots in THRESHOLDS_KT),
    "Distance to the track (m)",
)


def run(
    layer: Layer,
    track: Layer,
    member: str | None,
    storm_field: str | None,
    gust_factor: float,
    outer_pressure: float | None,
    prefix: str | None,
    output: LayerOutput,
    feedback: Feedback,
) -> None:
    """Add the peak wind and gust, the durations and the distance."""
    names = prefixed(prefix, *MEASURES)
    layer.require_free(names, "PREFIX")
    fixes = read_track_layer(track)
    members = list(fixes["member"].unique())
    if member:
        fixes = fixes[fixes["member"].str.casefold() == member.casefold()]
    if not len(fixes) or fixes.groupby("storm")["member"].nunique().max() > 1:
        raise InputError(
            f"Choose a MEMBER of the ensemble, or use 'forecastdamage' for all: {listing(members)}."
        )
    tracks = {storm: each for (storm, _), each in tracks_by_member(fixes, outer_pressure).items()}
    if storm_field:
        codes, wanted = labels(layer.column(storm_field))
        known = (
            fixes[["name", "storm"]]
            .drop_duplicates()
            .drop_duplicates("name", keep=False)
            .to_numpy()
        )
        ids = {
            canonical(name): storm for name, storm in [*known, *zip(tracks, tracks, strict=True)]
        }
        if unknown := [name for name in wanted if name not in ids]:
            raise InputError(
                f"The track layer has no storm, or several, called {listing(unknown)}."
            )
        groups = {code: ids[name] for code, name in enumerate(wanted)}
    elif len(tracks) > 1:
        raise InputError(
            f"The track layer holds {listing(tracks)}. Select one, or give a STORM_FIELD."
        )
    else:
        codes, groups = np.zeros(len(layer), int), dict(enumerate(tracks))

    values = np.full((len(MEASURES), len(layer)), np.nan)
    for code, storm in groups.items():
        rows = np.flatnonzero(codes == code)
        found = exposure(tracks[storm], Sites.at(layer.shapes.degrees[rows]), gust_factor)
        values[:, rows] = [found[measure] for measure in MEASURES]
        feedback.progress((code + 1) / len(groups))
    feedback.info(f"Winds are 1-minute means at 10 m, and gusts are {gust_factor:g} times those.")
    fields = [Field.real(*each) for each in zip(names, _ALIASES, values, strict=True)]
    output.append(layer, fields, styles.graduated(names[0], values[0], "intensity", "m/s"))
