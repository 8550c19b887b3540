"""Score any predictions against observations."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..columns import labels, measurements
from ..errors import InputError
from ..feedback import Feedback
from ..io import styles
from ..io.layers import Layer
from ..io.outputs import Field, LayerOutput
from ..io.stored_predictions import read_prediction
from ..learners.target import holds_ratio, observed_as, read_target
from ..models.inputs import Labels
from ..models.outcomes import Outcome, Ratio, States, reaching, threshold_share
from ..names import match_name, prefixed
from ..report.scores import write_evaluation_report
from ..validation.scores import Trial, as_results


def run(
    layer: Layer,
    target: str,
    predicted: str | None,
    probabilities: list[str],
    prefix: str,
    states: str | None,
    task: str,
    ratio_scale: str,
    threshold: float | None,
    weight: str | None,
    group: str | None,
    output_field: str,
    report: Path | None,
    output: LayerOutput | None,
    feedback: Feedback,
) -> dict[str, Any]:
    """Return the scores, and write the report and the error map."""
    if output:
        layer.require_free([output_field], "OUTPUT_FIELD")
    seen, interval = layer.column(target), None
    own = [match_name(name, layer.fields) for name in prefixed(prefix, "state", "rank", "value")]
    if probabilities or (predicted and layer.field(predicted) not in own):
        outcome, observed, said, ranks = _other_tools(
            layer, seen, predicted, probabilities, states, task, ratio_scale
        )
    else:
        stored = read_prediction(layer, prefix, ratio_scale)
        outcome, said, ranks = stored.outcome, stored.predicted, stored.ranks
        observed = observed_as(seen, outcome, states)
        ends = [name for name in prefixed(prefix, "low", "high") if layer.has_field(name)]
        if isinstance(outcome, Ratio) and len(ends) == 2:
            interval = np.column_stack([layer.numbers(name) for name in ends]) / outcome.scale
    if said.shape[1] != outcome.width:
        raise InputError(
            f"The prediction has {said.shape[1] + 1} states, but '{target}' has {outcome.width + 1}. "
            "List the observed values of each predicted state in STATES."
        )
    if isinstance(outcome, Ratio):
        outcome = replace(
            outcome, threshold=threshold_share(threshold, outcome.scale, outcome.threshold)
        )
    elif ranks is None:
        ranks = np.where(np.isnan(said[:, 0]), np.nan, outcome.ranks(said))

    weights = layer.numbers(weight) if weight else np.ones(len(layer))
    errors = (
        (said[:, 0] - observed) * outcome.scale if isinstance(outcome, Ratio) else ranks - observed
    )
    rows = np.flatnonzero(np.isfinite(errors + said.sum(axis=1)) & (weights > 0))
    if not len(rows):
        raise InputError("No row has both an observation and a prediction.")
    if len(rows) < len(layer):
        feedback.warn(
            f"{len(layer) - len(rows):,} rows lack an observation or a prediction, and are not scored."
        )
    if interval is not None and np.isnan(interval[rows]).any():
        interval = None
    average = np.average(outcome.targets(observed[rows]), axis=0, weights=weights[rows])
    trial = Trial(
        outcome, observed, said, np.tile(average, (len(layer), 1)), weights, ranks, interval
    ).take(rows)
    if report:
        groups = Labels(*labels(layer.column(group)))[rows] if group else None
        write_evaluation_report(report, trial, groups, len(layer))
    if output:
        field = Field.real(output_field, "Predicted minus observed", errors)
        output.append(layer, [field], _error_style(output_field, errors, outcome))
    return as_results(trial.scores())


def _other_tools(
    layer: Layer,
    seen: pd.Series,
    predicted: str | None,
    probabilities: list[str],
    states: str | None,
    task: str,
    scale: str,
) -> tuple[Outcome, Floats, Floats, Floats | None]:
    """The outcome, the observations, the prediction and its labels, from fields of any name."""
    column = layer.column(predicted) if predicted else seen[:0]
    # Read together, so that both get the same states.
    both = pd.concat([seen.astype(object), column.astype(object)], ignore_index=True)
    both.name = f"{seen.name}' or '{predicted}" if predicted else seen.name
    if not probabilities and holds_ratio(both, task, states):
        return _other_tools_ratio(seen, column, task, scale)
    values, outcome = read_target(both, "states", states)
    observed, said = values[: len(seen)], values[len(seen) :]
    if not probabilities:
        return outcome, observed, outcome.targets(said), said
    chances = np.column_stack([layer.numbers(name) for name in probabilities])
    totals = chances.sum(axis=1, keepdims=True)
    if (chances < 0).any() or ((np.abs(totals - 1) > 0.03) & (np.abs(totals - 100) > 3)).any():
        raise InputError(
            "PROBABILITIES must hold each state's chance, low to high, adding up to 1."
        )
    return outcome, observed, reaching(chances / totals), said if predicted else None


def _other_tools_ratio(
    seen: pd.Series, column: pd.Series, task: str, scale: str
) -> tuple[Outcome, Floats, Floats, None]:
    """Many tools stray below no damage or above total damage, and are scored as they are."""
    observed, outcome = read_target(seen, "ratio", None, scale)
    top, said = getattr(outcome, "scale", 1), measurements(column)
    if top > 1 and scale == "auto" and not holds_ratio(seen, task, None):
        raise InputError(
            f"'{seen.name}' holds grades, but '{column.name}' does not. Round the prediction to "
            "a grade, or set TASK to 'ratio' if both are percentages."
        )
    most = np.nanmax(said, initial=0)
    if scale == "auto" and (most > 2 if top == 1 else 0 < most <= 1):
        raise InputError(
            f"'{seen.name}' reaches {np.nanmax(observed) * top:g} and '{column.name}' {most:g}, so "
            "one may be a share and the other a percentage. Put both on one scale, or name the "
            "scale that they share in RATIO_SCALE."
        )
    return outcome, observed, said[:, None] / top, None


def _error_style(field: str, errors: Floats, outcome: Outcome) -> styles.Style:
    if isinstance(outcome, States):
        names = [
            "two or more too low",
            "one too low",
            "right",
            "one too high",
            "two or more too high",
        ]
        breaks = [-1.5, -0.5, 0.5, 1.5]
        return styles.graduated(field, errors, "error", "", "not scored", breaks) | {
            "labels": names
        }
    breaks = [share * outcome.scale for share in (-0.2, -0.05, 0.05, 0.2)]
    return styles.graduated(field, errors, "error", "", "not scored", breaks)
