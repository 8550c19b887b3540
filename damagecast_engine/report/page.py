"""HTML building blocks. Every string is escaped unless it was made here."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 54em; margin: 2em auto;
  padding: 0 1em }
h1 { font-size: 1.7em; margin-bottom: .4em } h2 { font-size: 1.2em; margin: 1.6em 0 .3em }
p { margin: .5em 0 } img { max-width: 100% } small { color: #555 }
table { border-collapse: collapse; margin: .7em 0 }
th, td { padding: .2em .7em; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
th { border-bottom: 2px solid #999; vertical-align: bottom }
.number { text-align: right; font-variant-numeric: tabular-nums }
.verdict, .warning { padding: .5em 1em; margin: .8em 0; border-left: 5px solid #2b7bba;
  background: #eef5fa }
.warning { border-color: #c8324b; background: #fcefef }
@page { margin: 12mm }
@media print { body { font-size: 12px; margin: 0 } img, table { break-inside: avoid } }
"""


class Html(str):
    """Text that is already markup."""


def join(*parts: object) -> Html:
    """Parts one after another."""
    return Html("\n".join(part if isinstance(part, Html) else escape(str(part)) for part in parts))


def tag(name: str, *content: object, css: str = "") -> Html:
    """An element."""
    attribute = f' class="{css}"' if css else ""
    return Html(f"<{name}{attribute}>{join(*content)}</{name}>")


def section(title: str, *content: object) -> Html:
    """A heading, then paragraphs for plain strings and markup as it is."""
    return join(tag("h2", title), *_paragraphs(content))


def box(css: str, *content: object) -> Html:
    """A "verdict" or a "warning"."""
    return tag("div", *_paragraphs(content), css=css)


def _paragraphs(content: Iterable[object]) -> list[Html]:
    return [part if isinstance(part, Html) else tag("p", part) for part in content if part]


def number(value: float) -> str:
    """A figure with the digits that are worth reading."""
    if not np.isfinite(value):
        return "–"
    if isinstance(value, (int, np.integer)) or abs(value) >= 100:
        return f"{value:,.0f}"
    digits = 1 if abs(value) >= 10 else 2 if abs(value) >= 1 else 3
    return f"{value:.2g}" if 1e-7 < abs(value) < 0.002 else f"{round(value, digits) + 0:.{digits}f}"


def rounded(value: float, digits: int = 2) -> str:
    """A total with no more digits than a prediction can claim."""
    if not np.isfinite(value):
        return "–"
    return f"{round(value, min(0, digits - len(f'{value:.0f}'))):,.0f}"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    """A table, with its numbers formatted and set to the right."""
    rows = list(rows)
    numeric = (int, float, np.number)
    styles = ["number" * any(isinstance(r[i], numeric) for r in rows) for i in range(len(headers))]

    def line(cell: str, values: Sequence[object]) -> Html:
        texts = [number(v) if isinstance(v, numeric) else v for v in values]  # type: ignore[arg-type]
        return tag(
            "tr", *(tag(cell, text, css=css) for text, css in zip(texts, styles, strict=True))
        )

    return tag("table", *([line("th", headers)] * any(headers)), *(line("td", row) for row in rows))


def write_page(path: Path, title: str, *content: object) -> None:
    """Write a page that needs no other file, and can load none."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    path.write_text(
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"{tag('title', title)}<style>{_STYLE}</style></head>\n"
        f"{tag('body', tag('h1', title), *_paragraphs(content))}</html>\n",
        encoding="utf-8",
    )
