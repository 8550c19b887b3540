"""Classify roofs in imagery."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..geometry.nearest import spatial_order
from ..io import styles
from ..io.imagery import chip_cutter
from ..io.layers import Layer
from ..io.model_file import load_roof_model
from ..io.outputs import Field, LayerOutput
from ..io.rasters import Raster
from ..names import canonical
from ..roofs.chips import FAULTS, NO_IMAGERY, USABLE
from ..roofs.model import UNKNOWN
from ..threads import slices

_STRANGE, _UNSURE = len(FAULTS), len(FAULTS) + 1
_NOTES = (*FAULTS, "unlike any roof in training", "unsure")


def run(
    layer: Layer,
    imagery: Raster,
    model: Path,
    min_probability: float,
    suggestions: int,
    point_size: float,
    exact: bool,
    output_field: str,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, int]:
    """Add each roof's class, its probability, why it is unknown, and which to label next."""
    names = [output_field + ending for ending in ("", "_p", "_note", "_next")]
    layer.require_free(names, "OUTPUT_FIELD")
    loaded, shapes = load_roof_model(model), layer.shapes
    from ..roofs.networks import DEVICE, Describer

    describe = Describer(loaded.network, loaded.weights, exact)
    feedback.info(f"Running {loaded.network} on the {'GPU' if DEVICE == 'cuda' else 'CPU'}.")
    if loaded.fitted and (shapes.present & ~shapes.is_area).any():
        feedback.warn("The model learned from footprints, and is less accurate on points.")
    chances, notes = (
        np.full((len(layer), len(loaded.classes)), np.nan),
        np.full(len(layer), NO_IMAGERY),
    )
    order = spatial_order(shapes.places)
    with chip_cutter(imagery, shapes, point_size, loaded.fitted, loaded.size) as cut:
        for part in slices(len(order), 256):
            chips, notes[order[part]] = cut(order[part])
            usable = notes[order[part]] == USABLE
            if usable.any():
                rows, descriptions = order[part][usable], describe(chips[usable])
                if descriptions.shape[1] != loaded.means.shape[1]:
                    raise InputError(f"The model does not fit the network '{loaded.network}'.")
                chances[rows], notes[rows] = (
                    loaded.chances(descriptions),
                    _STRANGE * loaded.is_strange(descriptions),
                )
            feedback.progress(part.stop / max(len(order), 1))

    second, best = np.sort(chances, axis=1)[:, -2:].T
    notes[(notes == USABLE) & (best < min_probability)] = _UNSURE
    classes = [UNKNOWN if canonical(name) == UNKNOWN else name for name in loaded.classes]
    codes = np.where(notes == USABLE, np.nan_to_num(chances).argmax(axis=1), len(classes))
    # A label teaches most where the two likeliest classes are closest.
    worth = np.argsort(best - second, kind="stable")[: min(suggestions, np.isfinite(best).sum())]
    turn = np.full(len(layer), np.nan)
    turn[worth] = np.arange(len(worth)) + 1
    fields = [
        Field.text(names[0], "Roof type", codes, [*classes, UNKNOWN]),
        Field.real(names[1], "Chance of the likeliest type", best),
        Field.text(names[2], "Why the roof is unknown", notes, _NOTES),
        Field.whole(names[3], "Turn to be labelled", turn),
    ]
    known = [name for name in classes if name != UNKNOWN]
    output.append(layer, fields, styles.categories(names[0], known, "classes", UNKNOWN))
    unknown = int((np.array([*classes, UNKNOWN])[codes] == UNKNOWN).sum())
    feedback.info(f"{unknown:,} of {len(layer):,} roofs are unknown.")
    return {"UNKNOWN": unknown}
