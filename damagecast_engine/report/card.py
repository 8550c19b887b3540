"""A model's card: what it needs, what it predicts, how it scored and where it stops."""

from pathlib import Path
from typing import Any

import numpy as np

from ..errors import listing
from ..models.inputs import CATEGORY, Input
from ..models.model import Model
from ..models.outcomes import States
from ..units import base_unit
from .page import Html, box, join, section, table, tag, write_page
from .scores import score_table, verdict

_UNSEEN = {
    "groups": "For a group or event that it has not seen, this model is",
    "places": "For a nearby place that it has not seen, in the same event, this model is",
    "times": "For a later time than it has seen, this model is",
    "": "For rows like its own, this model is",
}


def leak_warning(leaks: dict[str, str]) -> Html:
    """The features that may give the answer away."""
    items = [tag("li", f"{name} {reason}.") for name, reason in leaks.items()]
    heading = (
        "Possible leak. If these features are not known before an event, the scores are false."
    )
    return box("warning", tag("strong", heading), tag("ul", *items)) if leaks else Html()


def opening(model: Model) -> Html:
    """The leaks, then the verdict."""
    card = model.card
    leaks = leak_warning(card.get("leaks", {}))
    if not card.get("validation"):
        return join(leaks, box("verdict", "This model has not been tested here. Use 'evaluate'."))
    first, *others = card["validation"]
    headline, *lines = verdict(
        model.outcome, first["scores"], first["baseline"], _UNSEEN.get(first["unseen"], _UNSEEN[""])
    )
    lines.append(f"That was measured by holding out {first['held_out']}.")
    for other in others:
        lines[-1] += (
            f" Holding out {other['held_out']}, as papers often do, gives a skill of "
            f"{other['scores'].get('skill', np.nan):.3f}, which is no guide to a new place."
        )
    if not first["unseen"]:
        lines[-1] += " No place or group could be held out, so expect less skill in a new one."
    return join(leaks, box("verdict", tag("strong", headline), *lines))


def scores(model: Model) -> Html:
    """Every validation, beside the naive baseline."""
    columns = {}
    for each in model.card.get("validation", []):
        columns[f"Held out: {each['held_out']}"] = each["scores"]
        columns.setdefault("Naive baseline", each["baseline"])
    text = (
        "The naive baseline gives every row the training rows' shares of the states, or their mean."
    )
    return section("Scores", text, score_table(columns)) if columns else Html()


def covered(each: Input) -> str:
    """What an input's training data held, in words."""
    if each.kind == CATEGORY:
        more = f" and {len(each.values) - 12:,} more" * (len(each.values) > 12)
        return ", ".join(each.values[:12]) + more
    return " to ".join(f"{end:.0f}" if abs(end) >= 100 else f"{end:.3g}" for end in each.usual)


def facts(model: Model) -> Html:
    """The inputs, the output and the provenance."""
    card, outcome = model.card, model.outcome
    inputs = [
        [
            each.name,
            each.kind + ", optional" * each.optional,
            each.unit,
            each.description or covered(each),
        ]
        for each in model.inputs
    ]
    if isinstance(outcome, States):
        predicts = f"Damage states, from low to high: {', '.join(outcome.names)}"
        cutoffs = ", ".join(f"{cutoff:.2f}" for cutoff in outcome.cutoffs)
        label = f"The highest state whose chance of being reached is at least {cutoffs}, in turn"
    else:
        predicts, cutoffs, label = f"A damage ratio from 0 to {outcome.scale:g}", "", ""
    settings = ", ".join(f"{name}={value}" for name, value in card.get("settings", {}).items())
    rows = {
        "Predicts": predicts,
        "Label": label if cutoffs else label and "The likeliest state",
        "Method": card.get("method"),
        "Settings": settings,
        "Prior": card.get("prior"),
        "Curves": card.get("curves") and listing(card["curves"]),
        "Caution": card.get("caution"),
        "Learned from": card.get("rows")
        and f"{card['rows']:,} rows of {card.get('source', 'a survey')}",
        "Target field": card.get("target"),
        "Weak hazard": model.fade and "Damage fades to none below the weakest damaging hazard seen",
        "Error of an event's total": model.event_error
        and f"Within a factor of {np.exp(1.645 * model.event_error):.1f}, nine times in ten",
        "Training rows": card.get("keeps_rows")
        and "The file holds them. Share it as you would the survey.",
        "Limits": card.get("limits"),
        "Credit": card.get("credit"),
        "Made": card.get("made"),
    }
    return join(
        section(
            "What it needs",
            "Ranges hold 98% of the training rows. Rows unlike those still get a prediction, with a note.",
            table(["Input", "Kind", "Unit", "Covers"], inputs),
        ),
        section("About the model", table(["", ""], [[k, str(v)] for k, v in rows.items() if v])),
    )


def write_card(path: Path, model: Model) -> None:
    """The card as a page."""
    title = model.card.get("name", "Damage model")
    write_page(
        path, title, model.card.get("description"), opening(model), scores(model), facts(model)
    )


def summary(model: Model) -> dict[str, Any]:
    """The card's main facts, for scripts and for the panel."""
    card, outcome = model.card, model.outcome
    tested = card["validation"][0] if card.get("validation") else {}
    judgement = "It has not been tested here."
    if tested:
        judgement = verdict(
            outcome,
            tested["scores"],
            tested["baseline"],
            _UNSEEN.get(tested["unseen"], _UNSEEN[""]),
        )[0]
    return {
        "NAME": card.get("name", "Damage model"),
        "DESCRIPTION": card.get("description", ""),
        "METHOD": card.get("method", ""),
        "VERDICT": judgement,
        "LIMITS": card.get("limits", ""),
        "STATES": outcome.names if isinstance(outcome, States) else [],
        "CURVES": card.get("curves", []),
        "SKILL": tested.get("scores", {}).get("skill"),
        "INPUTS": [
            {
                "name": each.name,
                "kind": each.kind,
                "unit": each.unit,
                "base_unit": base_unit(each.unit),
                "optional": each.optional,
                "covers": each.description or covered(each),
            }
            for each in model.inputs
        ],
    }
