"""Predict damage with a model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..feedback import Feedback, Stage
from ..impact.stored import StoredPrediction
from ..io import predictions
from ..io.layers import Layer
from ..io.model_file import load_model
from ..io.outputs import Field, LayerOutput
from ..models.explain import main_reasons
from ..models.matching import match_fields, read_inputs
from ..models.outcomes import States, probabilities, threshold_share
from ..names import prefixed


def run(
    layer: Layer,
    model: Path,
    mapping: list[list[str]],
    prefix: str,
    reasons: bool,
    level: float,
    threshold: float | None,
    check_units: bool,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Add the prediction's fields, and log the totals and the notes."""
    loaded = load_model(model)
    layer.require_free(predictions.main_names(prefix), "PREFIX")
    matched = match_fields(loaded, layer.fields, mapping)
    columns = read_inputs(loaded, layer.frame(matched.values()), matched, check_units, feedback)
    predicted = loaded.predict_tiles(columns, Stage(feedback, 0, 0.1 if reasons else 0.7))
    known = np.isfinite(predicted[:, 0])

    outcome = loaded.outcome
    if isinstance(outcome, States):
        expected = dict(
            zip(outcome.names, probabilities(predicted[known]).sum(axis=0), strict=True)
        )
    else:
        outcome = replace(
            outcome, threshold=threshold_share(threshold, outcome.scale, outcome.threshold)
        )
        rows = np.bincount(np.searchsorted([0, 0.1, 0.5], predicted[known, 0]), minlength=4)
        expected = dict(zip(("none", "to 10%", "10 to 50%", "over 50%"), rows, strict=True))
    feedback.info(
        "Expected rows: " + ", ".join(f"{name} {rows:,.0f}" for name, rows in expected.items())
    )
    notes = loaded.notes(columns, predicted)
    for remark, count in notes.counts.items():
        feedback.warn(f"{count:,} of {len(predicted):,} rows: {remark}.")

    fields = predictions.prediction_fields(
        prefix, replace(loaded, outcome=outcome), columns, predicted, notes, level
    )
    if reasons:
        codes, texts = main_reasons(loaded, columns, predicted, Stage(feedback, 0.1, 0.9))
        for rank, name in enumerate(prefixed(prefix, "why1", "why2", "why3")):
            fields.append(Field.text(name, f"Reason {rank + 1}", codes[:, rank], texts))
    layer.require_free([field.name for field in fields], "PREFIX")
    output.metadata = predictions.described(
        layer, prefix, StoredPrediction.by(loaded, outcome, predicted)
    )
    output.append(layer, fields, predictions.prediction_style(prefix, outcome, predicted))
    return {
        "EXPECTED": expected,
        "PREDICTED": known.sum(),
        "NOT_PREDICTED": (~known).sum(),
        "NOTED": np.count_nonzero(notes.codes[known]),
    }
