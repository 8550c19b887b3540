"""The reports that set learners or features against each other."""

from collections import defaultdict
from pathlib import Path

from ..learners.selection import Selection
from ..learners.splits import Split
from ..validation.comparison import Entry
from ..validation.held_out import HeldOut
from . import figures
from .card import leak_warning
from .page import Html, box, section, table, tag, write_page
from .scores import SCORE_NAMES, score_table

_SHOWN = (
    "skill", "accuracy", "balanced_accuracy", "macro_f1", "mse", "rmse", "mae", "bias",
    "quantile_range", "hit_rate", "trigger_f1",
)  # fmt: skip


def _entries_table(entries: list[Entry], with_data: bool = False) -> Html:
    names = [name for name in _SHOWN if name in entries[0].scores]
    headers = ["Learner", "Features", *["Data", "Rows"] * with_data]
    headers += [SCORE_NAMES[name].partition(" (")[0].partition(",")[0] for name in names]
    rows = [
        [
            e.learner,
            e.features,
            *[e.data, e.size] * with_data,
            *(e.scores[n] for n in names),
            e.seconds,
        ]
        for e in entries
    ]
    return table([*headers, "Seconds"], rows)


def _label(entry: Entry) -> str:
    return entry.learner if entry.features == "all" else f"{entry.learner}, {entry.features}"


def _learning_curve(title: str, text: str, entries: list[Entry]) -> Html:
    if not entries:
        return Html()
    curves = defaultdict(list)
    for entry in entries:
        curves[_label(entry)].append((entry.size, entry.scores["skill"]))
    figure, (axis,) = figures.panels(1, height=3.2)
    for label, points in curves.items():
        axis.plot(*zip(*points, strict=True), "o-", label=figures.short(label, 30))
    axis.set(xlabel="Rows", ylabel="Skill")
    axis.set_ylim(bottom=max(axis.get_ylim()[0], -1))
    figure.legend(loc="outside right upper")
    return section(title, text, figures.embed(figure, title), _entries_table(entries, True))


def write_comparison_report(
    path: Path, entries: list[Entry], split: Split, leaks: dict[str, str]
) -> None:
    """The ranking, then any learning curves."""
    whole = sorted((e for e in entries if e.data == "all"), key=lambda e: -e.scores["skill"])
    best = f"The best was {_label(whole[0])}, with a skill of {whole[0].scores['skill']:.3f}."
    caution = (
        f"All were scored on the same folds, holding out {split.description}. The best of many is "
        "partly lucky, so expect a little less from it."
    )
    if not split.unseen:
        caution += " No place was held out, so expect much less in a new one."
    write_page(
        path,
        "Comparison of models",
        leak_warning(leaks),
        box("verdict", tag("strong", best), caution),
        figures.ranked_bars({"Skill": {_label(e): max(e.scores["skill"], -1) for e in whole}}),
        _entries_table(whole),
        _learning_curve(
            "Learning curve by sample size",
            "Each point is the mean over random samples of that size, each validated within itself.",
            [entry for entry in entries if entry.data == "sample"],
        ),
        _learning_curve(
            "Learning curve by added event",
            "The latest events are held out, and the earlier ones are added in turn.",
            [entry for entry in entries if entry.data.startswith("events")],
        ),
    )


def write_selection_report(
    path: Path, chosen: Selection, with_all: HeldOut, with_chosen: HeldOut, leaks: dict[str, str]
) -> None:
    """The chosen features, and whether choosing helped."""
    columns = {
        "With selection": with_chosen.trial.scores(),
        "All features": with_all.trial.scores(),
        "Naive baseline": with_all.trial.baseline().scores(),
    }
    selected, everything, _ = (scores["skill"] for scores in columns.values())
    rows = [
        [name, "yes" if name in chosen.names else "no", why] for name, why in chosen.reasons.items()
    ]
    write_page(
        path,
        "Feature selection",
        leak_warning(leaks),
        box(
            "verdict",
            tag("strong", f"Chosen: {', '.join(chosen.names)}."),
            f"Skill is {selected:.3f} with selection and {everything:.3f} with all features. The "
            f"selection was repeated inside each fold, holding out {with_all.split.description}.",
        ),
        table(["Feature", "Chosen", "Why"], sorted(rows, key=lambda row: row[1], reverse=True)),
        section("Scores", score_table(columns)),
    )
