"""Compare learners and feature sets."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..io.outputs import Field, LayerOutput
from ..learners.catalogue import LEARNERS
from ..learners.recipe import Recipe
from ..report.comparison import write_comparison_report
from ..validation.comparison import Entry, by_added_event, by_sample_size, compare
from ..validation.leaks import find_leaks
from .survey_parameters import SurveyParameters

_USUAL = ("auto", "random_forest", "gradient_boosting", "decision_tree", "knn")


def run(
    learners: list[str],
    feature_sets: list[list[str]],
    preset: str,
    sample_sizes: str | None,
    draws: int,
    by_event: bool,
    report: Path | None,
    output: LayerOutput | None,
    feedback: Feedback,
    **common: Any,
) -> dict[str, Any]:
    """Score every learner with every set on the same folds, and name the best."""
    given = SurveyParameters(**common)
    sets = {
        name: [
            given.layer.field(field.strip()) for field in re.split("[;+,]", fields) if field.strip()
        ]
        for name, fields in feature_sets
    }
    extra = [field for fields in sets.values() for field in fields]
    survey = replace(given, features=given.features + extra).survey(feedback)
    sets = sets or {"all": list(survey.kinds)}
    if not re.fullmatch(r"[\d\s,;]*", sample_sizes or ""):
        raise InputError(f"SAMPLE_SIZES must look like '50,100,200', and is '{sample_sizes}'.")
    sizes = sorted(
        {min(max(int(n), 10), len(survey)) for n in re.findall(r"\d+", sample_sizes or "")}
    )
    if by_event and not (survey.groups and np.ptp(survey.groups.codes)):
        raise InputError("A learning curve by event needs a GROUP with at least two events.")
    leaks, split = find_leaks(survey, feedback), given.scheme.split(survey)

    recipes = [
        Recipe(name, preset=preset if preset in LEARNERS[name].presets else "none", seed=given.seed)
        for name in dict.fromkeys([*(learners or _USUAL), "naive"])
    ]
    runs = [
        (recipe, name, survey.only(fields)) for name, fields in sets.items() for recipe in recipes
    ]
    for recipe, name, part in runs:
        if not part.kinds:
            raise InputError(f"The feature set '{name}' is empty.")
        recipe.check(part)
    entries: list[Entry] = []
    for done, (recipe, name, part) in enumerate(runs, 1):
        entries.append(compare(part, recipe, split, name))
        feedback.info(f"{recipe.learner}, {name}: skill {entries[-1].scores['skill']:.3f}")
        entries += [by_sample_size(part, recipe, given.scheme, name, size, draws) for size in sizes]
        entries += by_added_event(part, recipe, name) if by_event else []
        feedback.progress(done / len(runs))

    if report:
        write_comparison_report(report, entries, split, leaks)
    if output:
        output.create(_table(entries))
    best = max((e for e in entries if e.data == "all"), key=lambda entry: entry.scores["skill"])
    return {
        "BEST_LEARNER": best.learner,
        "BEST_FEATURES": best.features,
        "SKILL": best.scores["skill"],
    }


def _table(entries: list[Entry]) -> list[Field]:
    rows = np.arange(len(entries))
    fields = [
        Field.text(n, "", rows, [getattr(e, n) for e in entries])
        for n in ("learner", "features", "data")
    ]
    fields.append(
        Field.whole("size", "Rows in the data", np.array([e.size for e in entries], float))
    )
    for name in dict.fromkeys(name for entry in entries for name in entry.scores if name != "rows"):
        fields.append(Field.real(name, "", np.array([e.scores.get(name, np.nan) for e in entries])))
    return [*fields, Field.real("seconds", "", np.array([entry.seconds for entry in entries]))]
