"""Handing layers to the engine, exactly as the user sees them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from .child import stop_if_cancelled
from .compatibility import is_stored_field, is_structured, text_field
from .completeness import require_all_rows, require_whole_shapefile
from .styles import RECORDED
from .text import tr

_TABLES = (".csv", ".tsv", ".txt", ".csv.gz", ".xlsx", ".ods")
# pyogrio reads these as parts of an address.
_AWKWARD_IN_PATHS = set("!;#?")
_CHUNK = 10_000


def wkt_of(crs: QgsCoordinateReferenceSystem) -> str | None:
    """The CRS as text, or None if there is none."""
    variant = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED
    return crs.toWkt(variant) if crs.isValid() else None


def file_parts(layer: Any) -> dict[str, Any]:
    """The parts of a layer's address that are set, such as `path` and `layerName`."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return {name: value for name, value in parts.items() if value or value == 0}


def describe_raster(layer: QgsRasterLayer) -> dict[str, Any]:
    """A raster with the user's CRS and nodata settings."""
    if layer.providerType() != "gdal":
        message = tr("The raster '{}' is not a file. Export it to a GeoTIFF first.")
        raise QgsProcessingException(message.format(layer.name()))
    provider, bands = layer.dataProvider(), range(1, layer.bandCount() + 1)
    return {
        "kind": "raster",
        "path": layer.source(),
        "name": layer.name(),
        "crs": wkt_of(layer.crs()),
        "nodata_ranges": [
            [[each.min(), each.max()] for each in provider.userNoDataValues(band)] for band in bands
        ],
        "ignores_declared_nodata": [not provider.useSourceNoDataValue(band) for band in bands],
    }


class VectorInput:
    """A layer's state, taken in the main thread and turned into a file in the job's."""

    def __init__(
        self, layer: QgsVectorLayer, source: QgsProcessingFeatureSource, value: Any
    ) -> None:
        self.source = source
        self.parts = file_parts(layer)
        keys = [layer.fields()[index].name() for index in layer.primaryKeyAttributes()]
        self.description = {
            "name": layer.name(),
            "crs": wkt_of(layer.crs()),
            "key": keys[0] if len(keys) == 1 else "fid",
            "recorded": str(layer.customProperty(RECORDED) or ""),
        }
        self.file = self._plain_file(layer) if _is_whole(value) else None
        self._stated_rows = 0
        # A shapefile's count includes its deleted rows, and a service's may be a guess.
        if layer.storageType() == "ESRI Shapefile":
            require_whole_shapefile(Path(self.parts["path"]))
        elif not self.file and _is_whole(value) and layer.providerType() == "ogr":
            self._stated_rows = 0 if "geometryType" in self.parts else layer.featureCount()

    def _plain_file(self, layer: QgsVectorLayer) -> dict[str, Any] | None:
        """The file itself, if reading it gives just what QGIS shows."""
        path = self.parts.get("path", "")
        unaltered = (
            layer.providerType() == "ogr"
            and not layer.subsetString()
            and not layer.isModified()
            and all(is_stored_field(layer.fields(), i) for i in range(layer.fields().count()))
            and Path(path).is_file()
        )
        if not unaltered:
            return None
        path, table = str(Path(path).resolve()), self.parts.get("layerName")
        options = set(self.parts) - {"path", "layerName"}
        encoding = layer.dataProvider().encoding()
        if path.lower().endswith(_TABLES) and options <= {"vsiPrefix"}:
            is_unicode = encoding.upper() in ("UTF-8", "SYSTEM")
            return {"kind": "table", "path": path, "sheet": table} if is_unicode else None
        if options or _AWKWARD_IN_PATHS & set(path):
            return None
        if layer.storageType() == "ESRI Shapefile" and path.lower().endswith(".shp"):
            return (
                {"kind": "layer", "path": path, "encoding": encoding}
                if encoding != "System"
                else None
            )
        # Edits in a transaction are not in the file yet, and are not counted as modifications.
        if layer.storageType() == "GPKG" and not layer.dataProvider().transaction():
            return {"kind": "layer", "path": path, "table": table or 0}
        return None

    def describe(self, copy: Path, feedback: QgsProcessingFeedback) -> dict[str, Any]:
        """The engine's description of the layer, after exporting it to `copy` if need be."""
        if self.file:
            return {**self.file, **self.description}
        self._export(copy, feedback)
        return {"kind": "layer", "path": str(copy), "hidden_key": True, **self.description}

    def _export(self, copy: Path, feedback: QgsProcessingFeedback) -> None:
        fields, structured = QgsFields(), []
        for index, field in enumerate(self.source.fields()):
            if is_structured(field):
                structured.append(index)
            fields.append(text_field(field.name()) if is_structured(field) else _unbounded(field))
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName = "GPKG", "input"
        # Names of our own, so that fields named fid or geom stay ordinary fields.
        options.layerOptions = [
            "FID=damagecast_row",
            "GEOMETRY_NAME=damagecast_shape",
            "SPATIAL_INDEX=NO",
        ]
        wkb_type = self.source.wkbType()
        writer = QgsVectorFileWriter.create(
            str(copy),
            fields,
            wkb_type,
            self.source.sourceCrs(),
            QgsCoordinateTransformContext(),
            options,
        )
        failed, rows = bool(writer.hasError()), 0
        for chunk in chunks(all_features(self.source), feedback):
            for index in structured:
                for feature in chunk:
                    feature[index] = _as_text(feature[index])
            failed, rows = failed or not writer.addFeatures(chunk), rows + len(chunk)
            if failed:
                break
        error = writer.errorMessage()
        del writer  # Only this closes the file.
        if failed:
            message = tr("The layer '{}' could not be copied for the engine: {}")
            raise QgsProcessingException(message.format(self.description["name"], error))
        require_all_rows(self.description["name"], self._stated_rows, rows)


def all_features(source: QgsProcessingFeatureSource) -> Any:
    """Every feature, whatever Processing's setting for invalid geometry is."""
    unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    return source.getFeatures(QgsFeatureRequest(), unchecked)


def chunks(features: Any, feedback: QgsProcessingFeedback) -> Iterator[list[QgsFeature]]:
    """Features in lists short enough for Cancel to act between them."""
    while chunk := list(islice(features, _CHUNK)):
        stop_if_cancelled(feedback)
        yield chunk


def _is_whole(value: Any) -> bool:
    """Whether a parameter's value means every feature of its layer."""
    if not isinstance(value, QgsProcessingFeatureSourceDefinition):
        return True
    filtered = getattr(value, "filterExpression", "")  # Since QGIS 3.32.
    return not (value.selectedFeaturesOnly or value.featureLimit >= 0 or filtered)


def _unbounded(field: QgsField) -> QgsField:
    """The field without a width, which joined and virtual fields often overrun."""
    field = QgsField(field)
    field.setLength(0)
    return field


def _as_text(value: Any) -> Any:
    if isinstance(value, (dict, list, bool, int, float)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value
