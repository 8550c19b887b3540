"""Correct a prediction with field inspections."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Integers
from ..errors import InputError
from ..feedback import Feedback
from ..geometry.locate import own_footprints
from ..impact.totals import event_spread
from ..impact.updating import remaining_event_error, scaled_to_total, update
from ..io import predictions
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.stored_predictions import read_prediction
from ..learners.target import observed_as
from ..models.outcomes import States, damage_column
from ..names import prefixed


def run(
    layer: Layer,
    survey: Layer | None,
    target: str | None,
    states: str | None,
    max_distance: float,
    total: float | None,
    state: str | None,
    count: str | None,
    prefix: str,
    ratio_scale: str,
    output_prefix: str,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Add the corrected prediction under a new prefix. Inspected rows get what was found."""
    layer.require_free(predictions.main_names(output_prefix), "OUTPUT_PREFIX")
    if not target and (total is None or survey is not None):
        raise InputError("Give the TARGET field with the observed damage, or only a known TOTAL.")
    stored = read_prediction(layer, prefix, ratio_scale)
    outcome, predicted = stored.outcome, stored.predicted
    rows, found = np.empty(0, int), np.empty((0, outcome.width))
    if target:
        observed = observed_as(
            (layer if survey is None else survey).column(target), outcome, states
        )
        matched = np.arange(len(layer)) if survey is None else _match(survey, layer, max_distance)
        if strays := (np.isfinite(observed) & (matched < 0)).sum():
            feedback.warn(
                f"{strays:,} inspections lie over {max_distance:g} m from any building, and are left out."
            )
        usable = np.isfinite(observed) & (matched >= 0)
        # Of two inspections of one building, the later row counts.
        rows, last = np.unique(matched[usable][::-1], return_index=True)
        found = outcome.targets(observed[usable][::-1][last])
        if not len(rows) and len(layer):
            raise InputError(f"No building has an inspection in '{target}'.")
        if missed := ((predicted[rows, 0] == 0) & (found[:, 0] > 0)).sum():
            feedback.warn(
                f"{missed:,} damaged buildings had no hazard. Check the hazard layer around them."
            )
        predicted = update(
            predicted, layer.shapes.places if layer.is_located else None, rows, found
        )

    counts, column = layer.counts(count), damage_column(outcome, state)
    error = remaining_event_error(event_spread(stored.event_error), found[:, column].sum())
    if total is not None:
        others = counts.copy()
        others[rows] = 0
        predicted = scaled_to_total(
            predicted, others, column, total - np.nansum(found[:, column] * counts[rows])
        )
        error = min(error, 0.1)
    predicted[rows] = found

    if isinstance(outcome, States):
        fields = predictions.state_fields(
            output_prefix, outcome, predicted, outcome.ranks(predicted)
        )
    else:
        fields = [
            Field.real(
                prefixed(output_prefix, "value")[0],
                "Corrected damage",
                predicted[:, 0] * outcome.scale,
            )
        ]
    notes = np.where(np.isnan(predicted[:, 0]), 1, -1)
    notes[rows] = 0
    fields.append(predictions.note_field(output_prefix, notes, ["inspected", "no prediction"]))
    name = f"{stored.model}, corrected by {len(rows):,} inspections"
    output.metadata = predictions.described(
        layer, output_prefix, replace(stored, event_error=error, model=name)
    )
    output.append(layer, fields, predictions.prediction_style(output_prefix, outcome, predicted))
    before, after = (
        float(np.nansum(each[:, column] * counts)) for each in (stored.predicted, predicted)
    )
    feedback.info(f"The total went from {before:,.0f} to {after:,.0f}.")
    return {"INSPECTED": len(rows), "TOTAL_BEFORE": before, "TOTAL_AFTER": after}


def _match(survey: Layer, layer: Layer, reach: float) -> Integers:
    """The building that each inspection lies in, or else the nearest within reach, or -1."""
    matched = own_footprints(survey.shapes, layer.shapes)
    rest, present = (
        np.flatnonzero((matched < 0) & survey.shapes.present),
        np.flatnonzero(layer.shapes.present),
    )
    tree = KDTree(layer.shapes.places[present], balanced_tree=False)
    matched[rest] = np.append(present, -1)[
        tree.query(survey.shapes.places[rest], distance_upper_bound=reach)[1]
    ]
    return matched
