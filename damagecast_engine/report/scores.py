"""The parts of a report that say how good some predictions are."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..learners.agreement import precision_recall_f1
from ..models.inputs import Labels
from ..models.outcomes import Outcome, Ratio, States, probabilities
from ..validation.scores import Scores, Trial
from . import figures
from .page import Html, box, join, number, section, table, tag, write_page

SCORE_NAMES = {
    "skill": "Skill (0: no better than the baseline, 1: perfect)",
    "skill_low": "Skill, low end of its 90% range",
    "skill_high": "Skill, high end of its 90% range",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "ranked_probability_score": "Ranked probability score (lower is better)",
    "calibration_error": "Calibration error (lower is better)",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "bias": "Bias (predicted minus observed)",
    "quantile_range": "Quantile range, 5% to 95%",
    "hit_rate": "Hit rate of that range",
    "interval_coverage": "Outcomes inside the interval",
    "interval_coverage_high": "The same, where the threshold is predicted",
    "trigger_precision": "Precision at the threshold",
    "trigger_recall": "Recall at the threshold",
    "trigger_f1": "F1 at the threshold",
    "rows": "Rows",
}
_GRADES = (
    (0.02, "no better than giving every row the average"),
    (0.1, "only a little better than giving every row the average"),
    (0.3, "a rough guide: use it to rank areas, not to judge single buildings"),
    (0.6, "a useful guide, though single predictions are often wrong"),
    (np.inf, "a strong guide"),
)
_BAND_EDGES = (9e-7, 0.01, 0.1, 0.5)
_MOST_GROUPS = 60


def verdict(outcome: Outcome, scores: Scores, baseline: Scores, subject: str) -> list[str]:
    """What the scores mean, in plain words."""
    scores, baseline = (defaultdict(lambda: np.nan, each) for each in (scores, baseline))
    skill = scores["skill"]
    grade = next((words for limit, words in _GRADES if skill < limit), "not testable on these rows")
    lines = [f"{subject} {grade} (skill {number(skill)}, where 0 is the average and 1 is perfect)."]
    if np.isfinite(low := scores["skill_low"]):
        lines.append(
            f"With this much evidence, the true skill is probably between {low:.2f} and "
            f"{scores['skill_high']:.2f}"
            + (", so it may be no better than the average." if low <= 0 < skill else ".")
        )
    if isinstance(outcome, States):
        lines.append(
            f"The predicted state was right for {scores['accuracy']:.0%} of the rows. Always naming "
            f"the commonest state is right for {baseline['accuracy']:.0%}."
        )
        return lines
    lines.append(
        f"On the scale from 0 to {outcome.scale:g}, a prediction was off by {number(scores['mae'])} "
        f"on average, and the naive baseline by {number(baseline['mae'])}. Of the rows that reached "
        f"{outcome.threshold * outcome.scale:g}, {scores['trigger_recall']:.0%} were caught, and "
        f"{scores['trigger_precision']:.0%} of the alarms were right."
    )
    return lines


def score_table(columns: Mapping[str, Scores]) -> Html:
    """Scores down, and ways of predicting across."""
    names = [name for name in SCORE_NAMES if any(name in scores for scores in columns.values())]
    rows = [
        [SCORE_NAMES[n], *(scores.get(n, np.nan) for scores in columns.values())] for n in names
    ]
    return table(["", *columns], rows)


def details(trial: Trial, groups: Labels | None = None) -> Html:
    """Where the errors lie: by state or band of damage, and by group."""
    outcome = trial.outcome
    main = _by_state(trial, outcome) if isinstance(outcome, States) else _by_band(trial, outcome)
    return join(main, _by_group(trial, groups)) if groups else main


def _by_state(trial: Trial, states: States) -> Html:
    matrix = trial.confusion()
    expected = trial.weights @ probabilities(trial.predicted)
    counts = np.rint([matrix.sum(axis=1), expected]).astype(int)
    scores = zip(states.names, *precision_recall_f1(matrix), *counts, strict=True)
    cells = [
        [name, *row] for name, row in zip(states.names, np.rint(matrix).astype(int), strict=True)
    ]
    figure, (left, right) = figures.panels(2, height=3.3)
    _draw_confusion(left, matrix, states.names)
    for rank, (said, seen, shares) in enumerate(trial.calibration(), 1):
        enough = shares * len(trial) >= 10
        label = f"{figures.short(states.names[rank])} or worse"
        right.plot(
            said[enough], seen[enough], "o-", color=figures.DAMAGE(rank / states.width), label=label
        )
    right.plot([0, 1], [0, 1], color=figures.GREY, linewidth=0.8)
    right.set(title="Calibration", xlabel="Predicted chance", ylabel="Share that happened")
    right.legend()
    return section(
        "Which states it gets right",
        "Recall is the share of a state's rows that were given that state. Precision is the share "
        "of the rows given a state that were in it. The expected count adds up the probabilities, "
        "which is how to total a prediction.",
        table(["State", "Precision", "Recall", "F1", "Observed", "Expected"], scores),
        figures.embed(figure, "Confusion matrix and calibration"),
        "The confusion matrix in rows, with the observed state down and the predicted one across:",
        table(["Observed", *states.names], cells),
    )


def _draw_confusion(axis: Any, matrix: np.ndarray, names: list[str]) -> None:
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
    axis.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares) if len(names) <= 8 else ():
        axis.text(
            column, row, f"{share:.0%}", ha="center", va="center", color="wk"[int(share < 0.6)]
        )
    labels = [figures.short(name, 14) for name in names]
    axis.set_xticks(range(len(names)), labels, rotation=30 * (len("".join(labels)) > 36))
    axis.set_yticks(range(len(names)), labels)
    axis.set(title="Confusion matrix, as shares of each row", xlabel="Predicted", ylabel="Observed")


def _by_band(trial: Trial, ratio: Ratio) -> Html:
    edges = [f"{edge * ratio.scale:g}" for edge in (0, *_BAND_EDGES[1:], 1)]
    names = ["0", *(f"{low} to {high}" for low, high in pairwise(edges))]
    bands, rows = np.searchsorted(_BAND_EDGES, trial.observed), []
    for band in np.unique(bands):
        part = trial.take(bands == band)
        own, naive = part.scores(), part.baseline().scores()
        rows.append(
            [names[band], len(part), own["rmse"], own["bias"], naive["rmse"], naive["bias"]]
        )
    figure, (axis,) = figures.panels(1, height=3.6)
    every = 1 + len(trial) // 10_000
    points = trial.predicted[::every, 0] * ratio.scale, trial.observed[::every] * ratio.scale
    axis.scatter(*points, s=7, alpha=0.35, color=figures.BLUE, linewidths=0)
    said, seen, _ = trial.calibration()[0]
    axis.plot(
        said * ratio.scale, seen * ratio.scale, "o-", color=figures.ORANGE, label="Mean outcome"
    )
    axis.axline((0, 0), slope=1, color=figures.GREY, linewidth=0.8)
    axis.set(title="Calibration", xlabel="Predicted", ylabel="Observed")
    axis.legend()
    return section(
        "Errors by band of damage",
        table(["Observed", "Rows", "RMSE", "Bias", "Baseline's RMSE", "Baseline's bias"], rows),
        figures.embed(figure, "Observed against predicted damage"),
    )


def _by_group(trial: Trial, groups: Labels) -> Html:
    is_states = isinstance(trial.outcome, States)
    keys = ("skill", "accuracy", "macro_f1") if is_states else ("skill", "rmse", "bias")
    scale = getattr(trial.outcome, "scale", 1)
    counts, rows = groups.counts(), []
    for code in np.sort(np.argsort(-counts)[: min(_MOST_GROUPS, np.count_nonzero(counts))]):
        part = trial.take(groups.codes == code)
        scores = part.scores()
        means = [
            part.mean(values) * scale for values in (part.observed, part.predicted.sum(axis=1))
        ]
        rows.append([groups.names[code], len(part), *(scores[key] for key in keys), *means])
    what = "rank" if is_states else "ratio"
    headers = ["Group", "Rows", "Skill", *(SCORE_NAMES[key].partition(" (")[0] for key in keys[1:])]
    headers += [f"Mean observed {what}", f"Mean predicted {what}"]
    return section("Errors by group or event", table(headers, rows))


def write_evaluation_report(path: Path, trial: Trial, groups: Labels | None, rows: int) -> None:
    """How some predictions compare with what was observed."""
    scores, baseline = trial.scores(), trial.baseline().scores()
    headline, *lines = verdict(trial.outcome, scores, baseline, "These predictions are")
    scored = f"{len(trial):,} of {rows:,} rows have both an observation and a prediction."
    naive = "The naive baseline knows these rows' own shares of the states, or their mean."
    write_page(
        path,
        "Evaluation of predictions",
        box("verdict", tag("strong", headline), *lines, scored),
        section("Scores", naive, score_table({"Predictions": scores, "Naive baseline": baseline})),
        details(trial, groups),
    )
