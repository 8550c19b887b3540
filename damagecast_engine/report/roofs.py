"""The report of training a roof classifier."""

from pathlib import Path

import numpy as np

from ..arrays import Floats, Integers
from ..learners.agreement import macro_f1, precision_recall_f1
from . import figures
from .page import Html, box, section, table, tag, write_page

_ACROSS = 8


def _sheet(chips: Integers, captions: list[str]) -> Html:
    figure, axes = figures.panels(_ACROSS * -(-len(chips) // _ACROSS), _ACROSS, 1.35)
    for axis in axes:
        axis.set_axis_off()
    for axis, chip, caption in zip(axes, chips, captions, strict=False):
        axis.imshow(chip)
        axis.set_title(caption, fontsize=7)
    return figures.embed(figure, "Chips of roofs")


def write_roof_report(
    path: Path,
    classes: list[str],
    matrix: Floats,
    held_out: str,
    chips: Integers,
    codes: Integers,
    said: Integers,
) -> None:
    """Held-out scores, then examples and mistakes."""
    names, counts = [figures.short(name, 18) for name in classes], matrix.astype(int)
    examples = np.concatenate(
        [np.resize(np.flatnonzero(codes == code), _ACROSS) for code in range(len(classes))]
    )
    wrong = np.flatnonzero((said >= 0) & (said != codes))
    wrong = wrong[:: 1 + len(wrong) // (3 * _ACROSS)]
    captions = [f"{names[codes[row]]}\n→ {names[said[row]]}" for row in wrong]
    write_page(
        path,
        "Roof classifier",
        box(
            "verdict",
            tag(
                "strong",
                f"{np.trace(matrix) / matrix.sum():.0%} of held-out roofs got their label "
                f"(macro F1 {macro_f1(matrix):.3f}).",
            ),
            f"That was measured by holding out {held_out}. Expect less in other imagery or another town.",
        ),
        table(
            ["Class", "Precision", "Recall", "F1", "Roofs"],
            zip(classes, *precision_recall_f1(matrix), counts.sum(axis=1), strict=True),
        ),
        section(
            "Confusion matrix",
            table(
                ["Labelled, then predicted", *classes],
                [[n, *row] for n, row in zip(classes, counts, strict=True)],
            ),
        ),
        section("Examples", _sheet(chips[examples], [names[code] for code in codes[examples]])),
        section("Mistakes", "The label, then the prediction.", _sheet(chips[wrong], captions))
        if len(wrong)
        else "",
    )
