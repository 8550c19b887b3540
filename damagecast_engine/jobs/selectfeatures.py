"""Choose features, and test the choice on held-out rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..feedback import Feedback, Stage
from ..learners.recipe import Recipe
from ..learners.selection import select
from ..learners.settings import parse_settings
from ..report.comparison import write_selection_report
from ..validation.held_out import cross_validate
from ..validation.leaks import find_leaks
from .survey_parameters import SurveyParameters


def run(
    method: str,
    learner: str,
    hyperparameters: str | None,
    correlation: float,
    report: Path | None,
    feedback: Feedback,
    **common: Any,
) -> dict[str, Any]:
    """Return the chosen names, and the skill with all features and with the selection."""
    given = SurveyParameters(**common)
    survey = given.survey(feedback)
    recipe = Recipe(
        learner, parse_settings(hyperparameters), correlation=correlation, seed=given.seed
    )
    recipe.check(survey)
    leaks, split = find_leaks(survey, feedback), given.scheme.split(survey)
    chosen = select(method, survey, recipe.inner_loss, correlation, given.seed)
    feedback.info(f"Chosen: {', '.join(chosen.names)}.")
    with_all = cross_validate(survey, recipe, split)
    # Scoring the final choice itself would reward it for having seen every row.
    selecting = replace(recipe, selection=method)
    with_chosen = cross_validate(survey, selecting, split, False, Stage(feedback, 0.3, 1))
    if report:
        write_selection_report(report, chosen, with_all, with_chosen, leaks)
    return {
        "SELECTED": ";".join(chosen.names),
        "SKILL": with_chosen.trial.scores()["skill"],
        "SKILL_ALL": with_all.trial.scores()["skill"],
    }
