"""A small bar chart."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter
from qgis.PyQt.QtWidgets import QWidget


class Bars(QWidget):
    """Each bar has a label, a value, the text for that value, and a colour."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, float, str, QColor]] = []
        self.set_bars([])

    def set_bars(self, bars: list[tuple[str, float, str, QColor]]) -> None:
        """Show these."""
        self.bars = bars
        self.setFixedHeight(len(bars) * (self.fontMetrics().height() + 4))
        self.setAccessibleDescription(", ".join(f"{label} {text}" for label, _, text, _ in bars))
        self.update()

    def paintEvent(self, event: Any) -> None:
        if not self.bars:
            return
        painter, metrics, line = QPainter(self), self.fontMetrics(), self.height() / len(self.bars)
        labels, texts = (
            max(metrics.horizontalAdvance(str(bar[at])) for bar in self.bars) + 8 for at in (0, 2)
        )
        labels = min(labels, self.width() // 2)
        scale = (self.width() - labels - texts) / (max(bar[1] for bar in self.bars) or 1)
        middle = Qt.AlignmentFlag.AlignVCenter
        for row, (label, value, text, colour) in enumerate(self.bars):
            painter.drawText(QRectF(0, row * line, labels, line), middle, label)
            painter.fillRect(QRectF(labels, row * line + 2, value * scale, line - 4), colour)
            painter.drawText(
                QRectF(labels + value * scale + 4, row * line, texts, line), middle, text
            )
