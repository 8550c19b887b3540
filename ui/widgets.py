"""Widgets that suit a narrow panel."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QLabel


def plain_label(
    text: str = "", small: bool = False, bold: bool = False, wrap: bool = True
) -> QLabel:
    """A label that never reads its text as markup, since that may come from a file."""
    label = QLabel(text, wordWrap=wrap)
    label.setTextFormat(Qt.TextFormat.PlainText)
    font = label.font()
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * (0.85 if small else 1))
    label.setFont(font)
    return label


def choice_box() -> QComboBox:
    """A drop-down list that its longest entry does not widen."""
    box = QComboBox(minimumContentsLength=10)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box
