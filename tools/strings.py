"""List the texts to translate in a Qt Linguist file: strings.py FILE.ts."""

import ast
import sys
from html import escape
from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

from . import session

ROOT = Path(__file__).resolve().parents[1]


class _Listener(QTranslator):
    """Labels and help are translated where they are used, so only a running toolbox shows them."""

    def __init__(self) -> None:
        super().__init__()
        self.heard: set[str] = set()

    def isEmpty(self) -> bool:
        return False

    def translate(self, context: str, text: str, *_: object) -> str:
        if context == "DamageCast":
            self.heard.add(text)
        return text


def texts() -> list[str]:
    """Everything that the toolbox and the panel pass to `tr`."""
    session.start()
    listener, provider = _Listener(), QgsApplication.processingRegistry().providerById("damagecast")
    QCoreApplication.installTranslator(listener)
    provider.load()
    for algorithm in provider.algorithms():
        for ask in ("create", "displayName", "group", "tags", "shortHelpString"):
            getattr(algorithm, ask)()
    QCoreApplication.removeTranslator(listener)
    files = [
        path for part in ("algorithms", "bridge", "ui") for path in (ROOT / part).rglob("*.py")
    ]
    for path in (ROOT / "plugin.py", *files):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id="tr"), args=[ast.Constant(value=str(text))]):
                    listener.heard.add(text)
    return sorted(listener.heard - {""})


if __name__ == "__main__":
    blank = '<translation type="unfinished"/>'
    messages = [f"<message><source>{escape(text)}</source>{blank}</message>" for text in texts()]
    lines = ['<TS version="2.1"><context><name>DamageCast</name>', *messages, "</context></TS>"]
    Path(sys.argv[1]).write_text("\n".join(lines), encoding="utf-8")
