"""Reading back a prediction that a layer holds."""

import numpy as np

from ..arrays import Floats
from ..columns import labels, spellings
from ..errors import InputError
from ..impact.stored import StoredPrediction
from ..models.outcomes import Ratio, States, reaching
from ..names import match_name, prefixed
from .layers import Layer


def has_prediction(layer: Layer, prefix: str) -> bool:
    """Whether the layer has fields that `predictdamage` wrote."""
    return any(layer.has_field(name) for name in prefixed(prefix, "p0", "value"))


def read_prediction(layer: Layer, prefix: str, scale: str = "auto") -> StoredPrediction:
    """The prediction whose fields start with a prefix."""
    if not has_prediction(layer, prefix):
        first, value = prefixed(prefix, "p0", "value")
        raise InputError(
            f"The layer '{layer.name}' has neither '{first}' nor '{value}'. "
            "Run 'predictdamage' first, or set PREFIX to the one that it used."
        )
    about = layer.metadata.get("predictions", {}).get(prefix.rstrip("_"), {})
    details = {name: about[name] for name in ("event_error", "model", "limits") if name in about}
    chances: list[Floats] = []
    while name := match_name(prefixed(prefix, f"p{len(chances)}")[0], layer.fields):
        chances.append(layer.numbers(name))
    if not chances:
        values = layer.numbers(prefixed(prefix, "value")[0])
        top = (
            float(scale)
            if scale != "auto"
            else about.get("scale") or _scale_of(values, layer, prefix)
        )
        return StoredPrediction(
            Ratio(top, about.get("threshold", 0.1)), values[:, None] / top, **details
        )
    state, rank = prefixed(prefix, "state", "rank")
    ranks = layer.numbers(rank) if layer.has_field(rank) else None
    names = about.get("states", [])
    if len(names) != len(chances):
        about, names = {}, [str(position) for position in range(len(chances))]
        if ranks is not None and layer.has_field(state):
            column = layer.column(state)
            (codes, texts), spelled = labels(column), spellings(column)
            for code, row in zip(*np.unique(codes, return_index=True), strict=True):
                if code >= 0 and 0 <= ranks[row] < len(names):
                    names[int(ranks[row])] = spelled[texts[code]]
    predicted = reaching(np.column_stack(chances))
    return StoredPrediction(
        States(names, about.get("members", []), about.get("cutoffs", [])),
        predicted,
        ranks,
        **details,
    )


def _scale_of(values: Floats, layer: Layer, prefix: str) -> float:
    """The scale of a ratio whose layer has lost its metadata, as a shapefile does."""
    if (values > 1).any():
        return 100.0
    raise InputError(
        f"The layer '{layer.name}' does not say whether {prefix}_value ends at 1 or at 100. "
        "Set RATIO_SCALE."
    )
