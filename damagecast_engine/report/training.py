"""The report of a training run."""

from pathlib import Path
from typing import Any

import numpy as np

from ..learners.survey import Survey
from ..models import explain
from ..models.inputs import Column, Labels
from ..models.model import Model
from ..models.outcomes import Ratio, States
from ..validation.study import Study
from . import card, figures
from .page import Html, section, table, write_page
from .scores import details

_EXPLAINED_ROWS = 250
_SHOWN_FEATURES = 6
# An axis is logarithmic where the largest value is this many times the median.
_LONG_TAIL = 10


def write_training_report(path: Path, study: Study) -> None:
    """The verdict first, then the evidence."""
    model, survey, held_out = study.model, study.survey, study.chosen
    rows = np.random.default_rng(0).permutation(len(survey))[:_EXPLAINED_ROWS]
    values = explain.shapley_values(model, survey.columns, rows, rows[:12])
    order = np.argsort(-np.abs(values).mean(axis=0), kind="stable")
    names = [explain.names_in(model, survey.columns)[position] for position in order]
    write_page(
        path,
        model.card.get("name", "Damage model"),
        card.opening(model),
        card.scores(model),
        f"The sections below hold out {held_out.split.description}.",
        details(held_out.trial, survey.groups[held_out.rows] if survey.groups else None),
        _importance(study),
        _shapley_summary(model, survey, rows, values[:, order], names),
        _responses(model, survey, rows, names[:_SHOWN_FEATURES]),
        _distributions(survey, names[:_SHOWN_FEATURES]),
        card.facts(model),
    )


def _importance(study: Study) -> Html:
    measures = {
        "Permutation: skill lost": study.chosen.importance,
        "Drop-one: skill lost": study.drop_one,
        "Gini: share of the splits' gain": study.model.card["impurity_importance"],
    }
    measures = {title: values for title, values in measures.items() if values}
    if not measures:
        return Html()
    first = next(iter(measures.values()))
    names = sorted(first, key=first.__getitem__, reverse=True)
    return section(
        "Importance of the features",
        "Permutation shuffles one feature among held-out rows, and drop-one trains without it. Gini "
        "importance comes from the training rows, and flatters features with many values.",
        figures.ranked_bars(measures),
        table(
            ["Feature", *measures],
            [[n, *(m.get(n, np.nan) for m in measures.values())] for n in names],
        ),
    )


def _severity(model: Model) -> tuple[str, float]:
    if isinstance(model.outcome, Ratio):
        return "ratio", model.outcome.scale
    return "expected rank", 1.0


def _shapley_summary(
    model: Model, survey: Survey, rows: np.ndarray, values: np.ndarray, names: list[str]
) -> Html:
    names, (what, scale) = names[:12], _severity(model)
    figure, (axis,) = figures.panels(1, height=0.9 + 0.32 * len(names))
    jitter = np.random.default_rng(0).uniform(-0.28, 0.28, len(rows))
    for line, name in enumerate(names):
        column, colours = survey.columns[name][rows], np.full(len(rows), np.nan)
        if not isinstance(column, Labels):
            known = np.sort(column[~np.isnan(column)])
            ranks = (np.searchsorted(known, column) + np.searchsorted(known, column, "right")) / 2
            colours = np.where(np.isnan(column), np.nan, ranks / max(len(known), 1))
        shades = figures.LOW_TO_HIGH(colours)
        axis.scatter(values[:, line] * scale, jitter - line, c=shades, s=8, linewidths=0)
    axis.set_yticks(-np.arange(len(names)), map(figures.short, names))
    axis.axvline(0, color=figures.GREY, linewidth=0.8)
    axis.set_xlabel(f"SHAP value: effect on the {what}")
    return section(
        "What drives each prediction",
        "Each dot is a row. To the right, the feature raised its damage. Orange marks a high value "
        "of the feature, blue a low one, and grey a category or a blank.",
        figures.embed(figure, "SHAP summary"),
    )


def _responses(model: Model, survey: Survey, rows: np.ndarray, names: list[str]) -> Html:
    what, scale = _severity(model)
    figure, axes = figures.panels(len(names), across=2, height=2.1)
    for axis, name in zip(axes, names, strict=True):
        values, means = explain.response_curve(model, survey.columns, name, rows)
        if isinstance(values, Labels):
            axis.barh(-np.arange(len(means)), means * scale, color=figures.BLUE)
            _name_bars(axis, values)
            axis.set_xlabel(what)
        else:
            axis.plot(values, means * scale, ".-", color=figures.BLUE)
            axis.set(ylabel=what, ylim=(0, 1.1 * scale * np.nanmax(means) or None))
            if values[0] >= 0 and values[-1] > _LONG_TAIL * np.median(values) > 0:
                axis.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(values[1])))
                axis.xaxis.set_major_formatter("{x:,g}")
                axis.set_xlim(0, 1.2 * values[-1])
        axis.set_title(figures.short(name, 30))
    text = "The mean prediction when one feature is changed and the others stay as they are."
    return section("Response curves", text, figures.embed(figure, "Response curves"))


def _name_bars(axis: Any, values: Labels) -> None:
    labels = [figures.short(values.names[code], 26) for code in values.codes]
    axis.set_yticks(-np.arange(len(values)), labels, fontsize=7.5)


def _distributions(survey: Survey, names: list[str]) -> Html:
    outcome = survey.outcome
    bands = ["none", "to 1%", "to 10%", "to 50%", "above"]
    classes = outcome.names if isinstance(outcome, States) else bands
    figure, axes = figures.panels(len(names), across=2, height=2.1)
    for axis, name in zip(axes, names, strict=True):
        _draw_by_damage(axis, survey.columns[name], survey.strata, classes)
        axis.set_title(figures.short(name, 30))
    text = "What the survey itself shows. Darker means more damage."
    return section("Each feature by damage", text, figures.embed(figure, "Features by damage"))


def _draw_by_damage(axis: Any, column: Column, strata: np.ndarray, classes: list[str]) -> None:
    shades = figures.DAMAGE(np.linspace(0, 1, len(classes)))
    if isinstance(column, Labels):
        common = np.argsort(-column.counts(), kind="stable")[
            : min(8, np.count_nonzero(column.counts()))
        ]
        counts = np.array(
            [np.bincount(strata[column.codes == c], minlength=len(classes)) for c in common]
        )
        shares = counts / counts.sum(axis=1, keepdims=True)
        for share, end, shade in zip(shares.T, shares.cumsum(axis=1).T, shades, strict=True):
            axis.barh(-np.arange(len(common)), share, left=end - share, color=shade)
        _name_bars(axis, Labels(common, column.names))
        return
    samples = [column[(strata == each) & ~np.isnan(column)] for each in range(len(classes))]
    boxes = axis.boxplot(
        samples, showfliers=False, patch_artist=True, medianprops={"color": "#777"}
    )
    for patch, shade in zip(boxes["boxes"], shades, strict=True):
        patch.set_facecolor(shade)
    axis.set_xticklabels([figures.short(name, 16) for name in classes], rotation=25)
