"""Turning the engine's description of a style into QGIS's."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsExpression,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSingleBandPseudoColorRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

# Ordered ramps darken steadily, so they read the same with any colour vision and in print.
RAMPS = {
    "damage": ("#f6e58d", "#f39c3d", "#c8324b", "#4a0d4f"),
    "intensity": ("#f2e3b3", "#e58f65", "#a23b72", "#33124f"),
    "water": ("#e9e2c8", "#7fbfd9", "#2b7bba", "#0b2a63"),
    "measure": ("#e3e85b", "#4db87a", "#27758e", "#3b1566"),
    "error": ("#1f5fa8", "#8fbfdd", "#eeeadf", "#eba36b", "#a8401a"),
    "classes": ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7"),
}
RECORDED = "damagecast/recorded"
_BLANK = "#b5b5b5"
_FAR_BELOW = -1e30

# QGIS does not keep a post-processor's Python object alive.
_post_processors: list[QgsProcessingLayerPostProcessorInterface] = []


def colours(ramp: str, count: int) -> list[QColor]:
    """Colours spread evenly along a ramp."""
    stops = [QColor(name) for name in RAMPS[ramp]]
    if ramp == "classes" and count <= len(stops):
        return stops[:count]
    inner = [QgsGradientStop(i / (len(stops) - 1), stops[i]) for i in range(1, len(stops) - 1)]
    gradient = QgsGradientColorRamp(stops[0], stops[-1], False, inner)
    return [gradient.color(i / max(count - 1, 1)) for i in range(count)]


def _symbol(layer: QgsVectorLayer, colour: QColor) -> QgsSymbol:
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    symbol.setColor(colour)
    # A black outline would be all that shows of a house on a map of a town.
    symbol.symbolLayer(0).setStrokeColor(colour.darker(112))
    return symbol


def _categorised(layer: QgsVectorLayer, field: str, style: dict[str, Any]) -> Any:
    shades = colours(style["ramp"], len(style["values"]))
    classes = [
        QgsRendererCategory(value, _symbol(layer, shade), value)
        for value, shade in zip(style["values"], shades)
    ]
    classes.append(QgsRendererCategory(None, _symbol(layer, QColor(_BLANK)), style["blank"]))
    return QgsCategorizedSymbolRenderer(field, classes)


def _range_label(position: int, edges: list[float], unit: str) -> str:
    low, high = (f"{edge:,.6g}" for edge in edges[position : position + 2])
    if low == high:
        return f"{low} {unit}".strip()
    if position == 0 and len(edges) > 2:
        return f"≤ {high} {unit}".strip()
    return (f"> {low} {unit}" if position == len(edges) - 2 else f"{low} – {high} {unit}").strip()


def _graduated(layer: QgsVectorLayer, field: str, style: dict[str, Any]) -> Any:
    edges = style["edges"]
    labels = style.get("labels") or [
        _range_label(i, edges, style["unit"]) for i in range(len(edges) - 1)
    ]
    classes = [
        QgsRendererRange(edges[i], edges[i + 1], _symbol(layer, shade), labels[i])
        for i, shade in enumerate(colours(style["ramp"], len(labels)))
    ]
    if style["blank"]:
        # A graduated style hides NULL, and a hidden building looks like a safe one.
        field = f"coalesce({QgsExpression.quotedColumnRef(field)}, {_FAR_BELOW})"
        symbol = _symbol(layer, QColor(_BLANK))
        classes.append(QgsRendererRange(2 * _FAR_BELOW, _FAR_BELOW / 2, symbol, style["blank"]))
    return QgsGraduatedSymbolRenderer(field, classes)


def _shade(layer: QgsRasterLayer, most: float) -> None:
    shades = colours("intensity", 6)
    shades[0].setAlpha(0)
    values = [most * step / (len(shades) - 1) for step in range(len(shades))]
    ramp = QgsColorRampShader(0, most)
    ramp.setColorRampItemList(
        [ramp.ColorRampItem(v, shade, f"{v:.3g}") for v, shade in zip(values, shades)]
    )
    shader = QgsRasterShader(0, most)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(most)
    layer.setRenderer(renderer)


def _follow_time(layer: QgsVectorLayer, field: str) -> None:
    timing = layer.temporalProperties()
    timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
    timing.setStartField(field)
    timing.setAccumulateFeatures(True)
    timing.setIsActive(True)


def apply(layer: Any, details: dict[str, Any]) -> None:
    """Give a result its aliases and its renderer."""
    if isinstance(layer, QgsRasterLayer):
        _shade(layer, details["most"])
        return
    names = details.get("stored_names", {})
    for name, alias in details["aliases"].items():
        index = layer.fields().indexOf(names.get(name, name))
        if index >= 0:
            layer.setFieldAlias(index, alias)
    # Saved with the style, this follows a result into formats that have no metadata.
    layer.setCustomProperty(RECORDED, details["recorded"])
    style = details["style"]
    if style and layer.isSpatial() and QgsSymbol.defaultSymbol(layer.geometryType()):
        make = _categorised if style["kind"] == "categories" else _graduated
        layer.setRenderer(make(layer, names.get(style["field"], style["field"]), style))
        if "time" in style:
            _follow_time(layer, style["time"])


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, details: dict[str, Any]) -> None:
        super().__init__()
        self.details = details

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        apply(layer, self.details)
        layer.triggerRepaint()


def apply_on_load(address: str, details: dict[str, Any], context: QgsProcessingContext) -> None:
    """Style a result when Processing loads it, which ignores the style saved with the file."""
    if context.willLoadLayerOnCompletion(address):
        _post_processors.append(_Styler(details))
        context.layerToLoadOnCompletionDetails(address).setPostProcessor(_post_processors[-1])
