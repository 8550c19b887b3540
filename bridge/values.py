"""Parameters that are plain values: numbers, text, choices and tables."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingException, QgsProcessingParameters
from qgis.PyQt.QtCore import QVariant

from .text import tr


def is_blank(value: Any) -> bool:
    """Whether a parameter was left out, in any of the ways that QGIS says so."""
    if isinstance(value, QVariant):
        return bool(value.isNull())
    if isinstance(value, list):
        return all(is_blank(item) for item in value)
    return value is None or (isinstance(value, str) and not value)


def is_list(definition: Any) -> bool:
    """Whether a parameter's value is a list."""
    several = definition.type() in ("field", "enum") and definition.allowMultiple()
    return several or definition.type() in ("matrix", "multilayer")


def plain_value(definition: Any, parameters: dict[str, Any], context: Any) -> Any:
    """The parameter's value, in a form that JSON holds."""
    read, kind = QgsProcessingParameters, definition.type()
    value = parameters.get(definition.name())
    if is_blank(value):
        value = definition.defaultValue()
    if kind == "matrix":
        return _rows(definition, value)
    if is_list(definition):
        separator = "," if kind == "enum" else ";"
        texts = [text for item in _flat(value) for text in item.split(separator)]
        return [text.strip() for text in texts if text.strip()]
    if kind == "extent":
        box = read.parameterAsExtent(
            definition, value, context, QgsCoordinateReferenceSystem("EPSG:4326")
        )
        return [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]
    if kind == "point":
        point = read.parameterAsPoint(
            definition, value, context, QgsCoordinateReferenceSystem("EPSG:4326")
        )
        return [point.x(), point.y()]
    if kind == "boolean":
        return read.parameterAsBoolean(definition, value, context)
    if kind == "band" or (kind == "number" and definition.dataType() == definition.Type.Integer):
        return read.parameterAsInt(definition, value, context)
    if kind == "number":
        return read.parameterAsDouble(definition, value, context)
    return read.parameterAsString(definition, value, context).strip()


def _flat(value: Any) -> list[str]:
    """The texts in a value or in nested lists, as a workflow makes from several sources."""
    if isinstance(value, (list, tuple)):
        return [text for item in value for text in _flat(item)]
    return ["" if is_blank(value) else str(value).strip()]


def _rows(definition: Any, value: Any) -> list[list[str]]:
    """A table's rows, from a flat list, a list of rows, or text with commas."""
    texts = _flat(value.split(",") if isinstance(value, str) else value)
    headers = definition.headers()
    if len(texts) % len(headers):
        message = tr("{} needs {} values in each row ({}), but has {} in all.")
        raise QgsProcessingException(
            message.format(definition.name(), len(headers), ", ".join(headers), len(texts))
        )
    rows = [texts[at : at + len(headers)] for at in range(0, len(texts), len(headers))]
    return [row for row in rows if any(row)]
