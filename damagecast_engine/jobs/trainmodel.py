"""Train and validate a damage model."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..feedback import Feedback
from ..impact.stored import StoredPrediction
from ..io import predictions
from ..io.layers import Layer
from ..io.model_file import load_model, save_model
from ..io.outputs import Field, LayerOutput
from ..learners.recipe import Recipe
from ..learners.settings import parse_settings
from ..models.outcomes import States
from ..names import unused_name
from ..validation.scores import as_results
from ..validation.study import Study, study
from .survey_parameters import SurveyParameters


def run(
    learner: str,
    preset: str,
    hyperparameters: str | None,
    tuning: str,
    trials: int,
    imbalance: str,
    selection: str,
    prior: Path | None,
    level: float,
    drop_one: bool,
    name: str | None,
    prefix: str,
    model: Path,
    report: Path | None,
    held_out: LayerOutput | None,
    feedback: Feedback,
    **common: Any,
) -> dict[str, Any]:
    """Write the model, and on request its report and its held-out predictions."""
    given = SurveyParameters(**common)
    if held_out:
        given.layer.require_free(predictions.main_names(prefix), "PREFIX")
    settings = parse_settings(hyperparameters)
    recipe = Recipe(
        learner, settings, preset, tuning, trials, imbalance, selection, seed=given.seed
    )
    recipe = replace(recipe, prior=load_model(prior) if prior else None)
    survey = given.survey(feedback)
    result = study(survey, recipe, given.scheme, level, bool(report), drop_one, feedback)
    provenance = {
        "name": name or f"Model of {given.target}",
        "source": given.layer.name,
        "target": given.target,
        "made": date.today().isoformat(),
    }
    result = replace(result, model=replace(result.model, card=result.model.card | provenance))
    save_model(result.model, model)
    if held_out:
        _write_held_out(held_out, given.layer, result, prefix, level)
    if report:
        from ..report.training import write_training_report

        write_training_report(report, result)
    for each in result.model.card["validation"]:
        feedback.info(
            f"Skill with {each['held_out']} held out: {each['scores'].get('skill', 0):.3f}"
        )
    return as_results(result.chosen.scores())


def _write_held_out(
    output: LayerOutput, layer: Layer, result: Study, prefix: str, level: float
) -> None:
    held_out, outcome = result.chosen, result.survey.outcome
    trial = held_out.trial
    rows, first = np.unique(result.survey.rows[held_out.rows], return_index=True)

    def on_layer(values: Floats, blank: float = np.nan) -> Floats:
        spread = np.full((len(layer), *values.shape[1:]), blank)
        spread[rows] = values[first]
        return spread

    predicted = on_layer(trial.predicted)
    if isinstance(outcome, States):
        fields = predictions.state_fields(
            prefix, outcome, predicted, on_layer(np.asarray(trial.ranks), -1)
        )
    else:
        chance = np.full(len(trial), np.nan)
        for part, bands in held_out.bands_without_each_fold():
            chance[part] = bands.chance(trial.predicted[part, 0], outcome.threshold)
        interval = list(on_layer(np.asarray(trial.interval)).T)
        ends = None if trial.tree_range is None else on_layer(trial.tree_range)
        fields = predictions.ratio_fields(
            prefix, outcome, predicted[:, 0], interval, level, on_layer(chance), ends
        )
    reasons = np.full(len(layer), 0)
    reasons[result.survey.rows], reasons[rows] = 1, -1
    texts = [
        "no prediction: damage, hazard, group or weight is unknown",
        "no prediction: never held out",
    ]
    fields.append(predictions.note_field(prefix, reasons, texts))
    fold = unused_name(f"{prefix.rstrip('_')}_fold", layer.fields)
    fields.append(Field.whole(fold, "Fold", on_layer(held_out.folds)))
    layer.require_free([field.name for field in fields], "PREFIX")
    output.metadata = predictions.described(
        layer, prefix, StoredPrediction.by(result.model, result.model.outcome, predicted)
    )
    output.append(layer, fields, predictions.prediction_style(prefix, outcome, predicted))
