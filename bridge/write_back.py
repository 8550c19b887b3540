"""Copying fields from a result into the layer that it came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from qgis.core import QgsFeature, QgsField, QgsProcessingException, QgsVectorLayer, QgsWkbTypes

from .child import stop_if_cancelled
from .compatibility import is_decimal
from .inputs import all_features
from .text import tr
from .values import is_blank

Signature = Callable[[QgsFeature], Any]


def field_index(layer: Any, name: str) -> int:
    """A field's position, or an error that lists the fields."""
    index = layer.fields().lookupField(name)
    if index < 0:
        message = tr("The layer '{}' has no field '{}'. Its fields are {}.")
        raise QgsProcessingException(
            message.format(layer.sourceName(), name, ", ".join(layer.fields().names()))
        )
    return int(index)


def _text(value: Any) -> str | None:
    """The same text for 7, 7.0 and "7", which formats store differently."""
    if is_blank(value):
        return None
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _signature(layer: Any, keys: list[str], by_place: bool) -> Signature:
    indices = [field_index(layer, key) for key in keys]

    def signature(feature: QgsFeature) -> Any:
        values = [_text(feature[index]) for index in indices]
        if not (by_place and feature.hasGeometry()):
            return tuple(values)
        box = feature.geometry().boundingBox()
        corners = (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())
        return (*values, *(f"{corner:.7f}" for corner in corners))

    return signature


def match_rows(
    result: Any, layer: QgsVectorLayer, key: str | None, names: list[str], feedback: Any
) -> tuple[dict[int, list[Any]], int]:
    """The values for each of the layer's feature ids, and how many result rows match none.

    Without a key, rows must agree in place and in the layer's ids, or else in all shared fields.
    """
    shared = [
        n for n in layer.fields().names() if result.fields().lookupField(n) >= 0 and n not in names
    ]
    ids = [layer.fields()[i].name() for i in layer.primaryKeyAttributes()]
    by_place = not key and layer.isSpatial() and result.wkbType() != QgsWkbTypes.Type.NoGeometry
    keys = [key] if key else [name for name in ids if name in shared] if by_place else shared
    of_layer, of_result = (_signature(each, keys, by_place) for each in (layer, result))
    targets, sources = defaultdict(list), defaultdict(list)
    for feature in layer.getFeatures():
        stop_if_cancelled(feedback)
        targets[of_layer(feature)].append(feature.id())
    indices = [field_index(result, name) for name in names]
    for feature in all_features(result):
        stop_if_cancelled(feedback)
        sources[of_result(feature)].append([feature[index] for index in indices])
    matched: dict[int, list[Any]] = {}
    for signature, rows in sources.items():
        found = targets.get(signature, [])
        # Twins in place, such as the flats of one house, keep their order through the toolbox.
        if found and (len(found) != len(rows) or (key and len(rows) > 1)):
            message = tr("Several rows match {}, so they cannot be told apart. Give a unique KEY.")
            raise QgsProcessingException(message.format(signature))
        matched.update(zip(found, rows))
    return matched, sum(map(len, sources.values())) - len(matched)


def fitted_to(layer: QgsVectorLayer, field: QgsField) -> QgsField:
    """A field of the layer's own type for such values, wide enough to keep them whole."""
    native = [each for each in layer.dataProvider().nativeTypes() if each.mType == field.type()]
    native.sort(
        key=lambda each: (each.mMinLen > 0, each.mTypeName not in ("double precision", "text"))
    )
    field = QgsField(field.name(), field.type(), native[0].mTypeName if native else "")
    if layer.providerType() == "postgres":
        # QGIS fails the commit if the new column differs from this in any way.
        field.setLength(-1)
    if layer.storageType() == "ESRI Shapefile" and is_decimal(field):
        field.setLength(20)
        field.setPrecision(10)
    return field


def edit(
    layer: QgsVectorLayer, fields: list[QgsField], values: dict[int, list[Any]], save: bool
) -> None:
    """Add the fields and set the values as one step of the layer's undo history."""
    was_editing = layer.isEditable()
    if not was_editing and not layer.startEditing():
        raise QgsProcessingException(tr("The layer '{}' cannot be edited.").format(layer.name()))
    layer.beginEditCommand(tr("Write back DamageCast fields"))
    done = all(layer.fields().lookupField(f.name()) >= 0 or layer.addAttribute(f) for f in fields)
    indices = [layer.fields().lookupField(field.name()) for field in fields]
    done = done and all(
        layer.changeAttributeValues(feature, dict(zip(indices, row)))
        for feature, row in values.items()
    )
    if done:
        layer.endEditCommand()
    else:
        layer.destroyEditCommand()
    if not done or (save and not was_editing and not layer.commitChanges()):
        reasons = " ".join(layer.commitErrors())
        if not was_editing:
            layer.rollBack()
        message = tr("The fields could not be written to '{}'. {}")
        raise QgsProcessingException(message.format(layer.name(), reasons))
    layer.triggerRepaint()
