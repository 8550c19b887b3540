"""The few calls that differ between QGIS 3.22 and 4."""

from __future__ import annotations

from qgis.core import Qgis, QgsField, QgsFields, QgsMapLayer
from qgis.PyQt.QtCore import QMetaType, QVariant

_VERSION = Qgis.versionInt()
_DOUBLE, _MAP, _LIST, _STRING_LIST = 6, 8, 9, 11  # The same numbers in QVariant and QMetaType.


def text_field(name: str) -> QgsField:
    """A field of text."""
    return QgsField(name, QMetaType.Type.QString if _VERSION >= 33800 else QVariant.String)  # noqa: QGS402


def _type_of(field: QgsField) -> int:
    return int(getattr(field.type(), "value", field.type()))


def is_decimal(field: QgsField) -> bool:
    """Whether a field holds numbers with a fraction."""
    return _type_of(field) == _DOUBLE


def is_structured(field: QgsField) -> bool:
    """Whether a field holds lists or JSON, as GeoJSON properties of mixed types do."""
    return _type_of(field) in (_MAP, _LIST, _STRING_LIST) or field.typeName().lower().startswith(
        "json"
    )


def is_stored_field(fields: QgsFields, index: int) -> bool:
    """Whether a field is in the data source, and not joined, virtual or unsaved."""
    stored = Qgis.FieldOrigin.Provider if _VERSION >= 33800 else QgsFields.OriginProvider
    return bool(fields.fieldOrigin(index) == stored)


def save_style_in_database(layer: QgsMapLayer) -> None:
    """Store the layer's style as its default in its GeoPackage."""
    save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
    save(layer.name(), "DamageCast", True, "")
