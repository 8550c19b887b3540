"""Train a roof classifier."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..columns import labels, spellings
from ..errors import InputError
from ..feedback import Feedback
from ..io.imagery import chip_cutter, pictures_in, read_chip
from ..io.layers import Layer
from ..io.model_file import save_model
from ..io.rasters import Raster
from ..learners.agreement import confusion, macro_f1
from ..learners.splits import Scheme
from ..learners.survey import Survey
from ..limits import ROOF_EXAMPLES, STATES, require_at_most
from ..models.inputs import Labels
from ..models.outcomes import States
from ..roofs.chips import USABLE
from ..roofs.heads import class_means, fit_head
from ..roofs.model import RoofModel
from ..threads import thread_map

_FEWEST_A_CLASS = 3
# Chips that are fitted to footprints need fewer pixels.
_SIZES = {"fitted": 126, "square": 182, "paper": 224}


def run(
    layer: Layer | None,
    field: str | None,
    imagery: Raster | None,
    folder: Path | None,
    group: str | None,
    method: str,
    network: str | None,
    size: int | None,
    point_size: float,
    head_epochs: int,
    epochs: int,
    learning_rate: float,
    pretrained: bool,
    exact: bool,
    seed: int,
    model: Path,
    report: Path | None,
    feedback: Feedback,
) -> dict[str, Any]:
    """Write the model, and return its held-out scores."""
    if (layer is None) == (folder is None) or (layer is not None and not (field and imagery)):
        raise InputError(
            "Give either labelled buildings with their FIELD and IMAGERY, or a FOLDER of chips."
        )
    fitted = layer is not None and bool(layer.shapes.is_area.any())
    size = size or _SIZES["paper" if method == "fine_tune" else "fitted" if fitted else "square"]
    places = groups = None
    if layer is not None and field and imagery:
        column = layer.column(field)
        rows = np.flatnonzero(labels(column)[0] >= 0)
        require_at_most(ROOF_EXAMPLES, len(rows), "labelled roofs")
        with chip_cutter(imagery, layer.shapes.take(rows), point_size, fitted, size) as cut:
            chips, faults = cut(np.arange(len(rows)))
        if unusable := (faults != USABLE).sum():
            feedback.warn(
                f"{unusable:,} labelled buildings have no usable imagery, and are left out."
            )
        chips, rows = chips[faults == USABLE], rows[faults == USABLE]
        column, places = column.iloc[rows], layer.shapes.places[rows]
        groups = (
            Labels(*labels(layer.column(group).astype(object).fillna("none")))[rows]
            if group
            else None
        )
    else:
        paths = pictures_in(Path(str(folder)))
        require_at_most(ROOF_EXAMPLES, len(paths), "labelled roofs")
        chips = np.array(thread_map(lambda path: read_chip(path, size), paths))
        column = pd.Series([path.parent.name for path in paths])
    codes, names = labels(column)
    classes = [spellings(column)[name] for name in names]
    require_at_most(STATES, len(classes), "classes of roof")
    if len(classes) < 2 or np.bincount(codes).min() < _FEWEST_A_CLASS:
        found = ", ".join(
            f"{name}: {count}" for name, count in zip(classes, np.bincount(codes), strict=True)
        )
        raise InputError(
            f"Training needs two classes or more, with {_FEWEST_A_CLASS} usable roofs each ({found})."
        )
    examples = Survey(
        {}, {}, codes, States(classes), np.ones(len(codes)), np.arange(len(codes)), groups, places
    )
    split = Scheme(seed=seed).honest(examples, quick=True)

    from ..roofs import networks

    weights, said, held_out = dict[str, Any](), np.full(len(codes), -1), split.description
    if method == "frozen":
        network = network or networks.DINOV2
        feedback.info(
            f"Describing {len(chips):,} roofs with {network}, whose weights are downloaded once."
        )
        views = networks.Describer(network, {}, exact).views(chips, 4)
        descriptions, head = views[:2].mean(axis=0), fit_head(views, codes, len(classes))
        for train, test in split.folds:
            said[test] = fit_head(views[:, train], codes[train], len(classes))(
                descriptions[test]
            ).argmax(axis=1)
    else:
        from ..roofs import fine_tuning

        network, (rest, test) = network or networks.VGG19, split.folds[0]
        train, check = (
            rest[part] for part in Scheme("split", seed=seed).split(examples.take(rest)).folds[0]
        )
        schedule = fine_tuning.Schedule(head_epochs, epochs, learning_rate, pretrained, seed)
        weights, head = fine_tuning.fine_tune(
            network, chips, codes, len(classes), train, check, schedule, feedback
        )
        descriptions = networks.Describer(network, weights, exact)(chips)
        said[test], held_out = head(descriptions[test]).argmax(axis=1), f"one of {held_out}"

    tested = said >= 0
    matrix = confusion(codes[tested], said[tested], np.ones(tested.sum()), len(classes))
    results = {"MACRO_F1": macro_f1(matrix), "ACCURACY": float(np.trace(matrix) / matrix.sum())}
    trained = RoofModel(
        network,
        size,
        fitted,
        classes,
        head,
        *class_means(descriptions, codes, len(classes)),
        weights,
    )
    save_model(replace(trained, card={"held_out": held_out, "rows": len(codes), **results}), model)
    feedback.info(f"Macro F1 with {held_out} held out: {results['MACRO_F1']:.3f}")
    if report:
        from ..report.roofs import write_roof_report

        write_roof_report(report, classes, matrix, held_out, chips, codes, said)
    return results
