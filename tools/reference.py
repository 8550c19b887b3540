"""Rebuild docs/algorithms.md from the provider."""

from pathlib import Path
from typing import Any

from damagecast.algorithms.base import GROUPS
from qgis.core import QgsApplication

from . import session

PAGE = Path(__file__).resolve().parents[1] / "docs/algorithms.md"
_INTRODUCTION = """# Algorithms

`make reference` writes this page from the toolbox. Each id starts with `damagecast:`. Parameters in
bold have no default and must be given. On the command line, repeat a parameter for each item of a
list, and join a table's cells with commas, row by row.
"""


def _row(parameter: Any) -> str:
    default, optional = parameter.defaultValue(), parameter.flags() & parameter.Flag.FlagOptional
    needed = not optional and default is None
    name = f"**`{parameter.name()}`**" if needed else f"`{parameter.name()}`"
    kind = parameter.type()
    if kind == "enum":
        kind = ", ".join(f"`{option}`" for option in parameter.options())
    shown = "" if default in (None, "") else f"`{default}`"
    return f"| {name} | {parameter.description()} | {kind} | {shown} |"


def _section(algorithm: Any) -> list[str]:
    parameters = algorithm.parameterDefinitions()
    names = {parameter.name() for parameter in parameters}
    figures = [
        f"`{each.name()}`" for each in algorithm.outputDefinitions() if each.name() not in names
    ]
    is_workflow = hasattr(algorithm, "helpContent")
    text = algorithm.helpContent()["ALG_DESC"] if is_workflow else algorithm.shortHelpString()
    return [
        f"### {algorithm.name()}",
        *text.split("\n"),
        "\n".join(
            [
                "| Parameter | Meaning | Type or choices | Default |",
                "|---|---|---|---|",
                *map(_row, parameters),
            ]
        ),
        *([f"Other results: {', '.join(figures)}."] if figures else []),
    ]


def page() -> str:
    """The whole reference."""
    session.start()
    algorithms = QgsApplication.processingRegistry().providerById("damagecast").algorithms()
    parts = [_INTRODUCTION.strip()]
    for group in (*GROUPS.values(), "Workflows"):
        parts.append(f"## {group}")
        for algorithm in (each for each in algorithms if each.group() == group):
            parts += _section(algorithm)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
