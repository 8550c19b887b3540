"""damagecast:writeback"""

from __future__ import annotations

from typing import Any

from qgis import utils
from qgis.core import (
    QgsField,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterVectorLayer,
)

from ...bridge.compatibility import is_decimal
from ...bridge.text import tr
from ...bridge.values import plain_value
from ...bridge.write_back import edit, field_index, fitted_to, match_rows
from .. import parameters as p
from ..base import Algorithm

_SHAPEFILE_NAME_LENGTH = 10


class WriteBack(Algorithm):
    """Copies chosen fields of a result into your own layer.

    For a layer in the open project this is one edit, which you can undo, and which you save as
    usual. Any other layer, as under qgis_process, is saved at once.

    Rows are matched by their place and id, or by a key field that both layers have. Rows of your
    layer that are not in the result stay as they are. A field that your layer already has is
    refused, unless you allow overwriting.
    """

    title = "Write fields back"
    keywords = "update,edit,in place,join,copy"

    def flags(self) -> Any:
        return super().flags() | QgsProcessingAlgorithm.Flag.FlagNoThreading

    def declare(self) -> list[Any]:
        types = [QgsProcessing.SourceType.TypeVector]
        return [
            p.layer(label="Result"),
            p.fields("FIELDS", "Fields to copy"),
            QgsProcessingParameterVectorLayer("LAYER", tr("Your layer"), types),
            p.field("KEY", "Field that identifies a row in both", optional=True),
            p.flag("OVERWRITE", "Overwrite fields that your layer already has"),
            QgsProcessingOutputVectorLayer("OUTPUT", tr("Your layer")),
            p.figure("UPDATED", "Rows updated"),
        ]

    def processAlgorithm(
        self, parameters: dict[str, Any], context: Any, feedback: Any
    ) -> dict[str, Any]:
        result = self.parameterAsSource(parameters, "INPUT", context)
        layer = self.parameterAsVectorLayer(parameters, "LAYER", context)
        names, key, overwrite = (
            plain_value(self.parameterDefinition(name), parameters, context)
            for name in ("FIELDS", "KEY", "OVERWRITE")
        )
        fields = [fitted_to(layer, result.fields()[field_index(result, name)]) for name in names]
        for field in fields:
            _require_room(layer, field, overwrite)
        values, unmatched = match_rows(result, layer, key, [f.name() for f in fields], feedback)
        if unmatched and not values:
            raise QgsProcessingException(tr("No row of the result matches your layer. Give a KEY."))
        if unmatched:
            feedback.pushWarning(tr("{:,} rows of the result match no row.").format(unmatched))
        in_project = context.project() and context.project().mapLayer(layer.id())
        edit(layer, fields, values, save=not (in_project and utils.iface))
        return {"OUTPUT": layer.id() if in_project else layer.source(), "UPDATED": len(values)}


def _require_room(layer: Any, field: QgsField, overwrite: bool) -> None:
    index = layer.fields().lookupField(field.name())
    if index < 0:
        is_shapefile = layer.storageType() == "ESRI Shapefile"
        too_long = is_shapefile and len(field.name().encode()) > _SHAPEFILE_NAME_LENGTH
        problem = too_long and tr("A shapefile cannot hold the name '{}'. Use 10 letters or fewer.")
    elif not overwrite:
        problem = tr("Your layer already has a field '{}'. Set OVERWRITE to replace its values.")
    elif index in layer.primaryKeyAttributes():
        problem = tr("'{}' holds your layer's ids, which must stay.")
    else:
        own = layer.fields()[index]
        differs = own.isNumeric() and (not field.isNumeric() or is_decimal(field) > is_decimal(own))
        problem = differs and tr(
            "Your layer's field '{}' is of a type that cannot hold the values."
        )
    if problem:
        raise QgsProcessingException(problem.format(field.name()))
