"""Drawing layers, with a legend, to an image."""

from __future__ import annotations

from qgis.core import (
    QgsMapLayer,
    QgsMapRendererCustomPainterJob,
    QgsMapSettings,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRect, QSize
from qgis.PyQt.QtGui import QColor, QImage, QPainter

_LEGEND_WIDTH = 230
_LINE = 26


def draw_map(
    layer: QgsVectorLayer, title: str, size: tuple[int, int], under: list[QgsMapLayer] | None = None
) -> QImage:
    """The layer in its own style, over any others, with its legend to the right."""
    width, height = size
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(QColor("white"))
    extent = QgsRectangle(layer.extent())
    extent.scale(1.06)
    settings = QgsMapSettings()
    settings.setLayers([layer, *(under or [])])
    settings.setDestinationCrs(layer.crs())
    settings.setOutputSize(QSize(width - _LEGEND_WIDTH, height))
    settings.setExtent(extent)
    painter = QPainter(image)
    QgsMapRendererCustomPainterJob(settings, painter).renderSynchronously()
    painter.end()

    painter = QPainter(image)
    left, font = width - _LEGEND_WIDTH + 14, painter.font()
    painter.fillRect(QRect(left - 14, 0, _LEGEND_WIDTH, height), QColor("white"))
    font.setPixelSize(15)
    painter.setFont(font)
    for line, text in enumerate(title.split("\n"), 1):
        painter.drawText(left, line * _LINE, text)
    for at, item in enumerate(layer.renderer().legendSymbolItems(), line + 1):
        painter.fillRect(QRect(left, at * _LINE - 8, 18, 18), item.symbol().color())
        painter.drawText(left + 28, at * _LINE + 7, item.label())
    painter.end()
    return image
