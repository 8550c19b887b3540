"""Each place's mean damage in the years before."""

import numpy as np
import pandas as pd

from ..columns import labels
from ..dates import seconds
from ..errors import InputError
from ..features.history import past_mean
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput


def run(
    layer: Layer,
    history: Layer | None,
    place: str,
    time: str,
    target: str,
    date: str | None,
    years: float,
    output_field: str,
    output: LayerOutput,
) -> None:
    """Add the mean of the earlier events' damage."""
    layer.require_free([output_field], "OUTPUT_FIELD")
    past = layer if history is None else history
    if not date and not layer.has_field(time):
        raise InputError(f"The layer '{layer.name}' has no field '{time}'. Give the event's DATE.")
    times = seconds(pd.Series([date] * len(layer), name="DATE") if date else layer.column(time))
    codes, _ = labels(pd.concat([each.column(place).astype(object) for each in (layer, past)]))
    places, past_places = np.split(np.where(codes < 0, np.nan, codes), [len(layer)])
    means = past_mean(
        places, times, past_places, seconds(past.column(time)), past.counts(target), years
    )
    output.metadata = {"from_damage": [*layer.metadata.get("from_damage", []), output_field]}
    field = Field.real(output_field, f"Mean {target} in the previous {years:g} years", means)
    output.append(layer, [field], styles.graduated(output_field, means, "damage"))
