"""Delivering the engine's temporary GeoPackage to wherever the user wants the result."""

from __future__ import annotations

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateTransformContext,
    QgsDataSourceUri,
    QgsFeatureRequest,
    QgsFields,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from . import files, styles
from .child import stop_if_cancelled
from .compatibility import save_style_in_database
from .inputs import chunks
from .text import tr

_LEAST_FREE_BYTES = 65_536
_NOT_A_FILE = re.compile(r"[a-z][a-z0-9]+:", re.IGNORECASE)
# Left beside a replaced file, these would describe its old rows.
_STALE = {".shp": (".qix", ".sbn", ".sbx", ".qpj", ".prj"), ".csv": (".csvt", ".prj")}


@contextmanager
def _opened(address: object, name: str = "result") -> Iterator[QgsVectorLayer]:
    """A layer that is closed afterwards, even if an error still refers to it."""
    options = QgsVectorLayer.LayerOptions(False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(str(address), name, "ogr", options)
    try:
        yield layer
    finally:
        sip.delete(layer)


class VectorDestination:
    """A file, a table in a GeoPackage, or the address of a memory or database layer."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.path: Path | None = None
        self.table = ""
        if address.startswith("ogr:"):
            uri = QgsDataSourceUri(address[len("ogr:") :])
            self.path, self.table = Path(uri.database()), uri.table()
        elif not _NOT_A_FILE.match(address):
            path, _, self.table = address.partition("|layername=")
            self.path = Path(path if Path(path).suffix else f"{path}.gpkg")
        self.names_table = bool(self.table)
        self.table = self.table or (self.path.stem if self.path else "result")
        self.suffix = self.path.suffix.lower() if self.path else ""

    def check(self, inputs: list[dict[str, Any]]) -> None:
        """Refuse a destination that is one of the inputs, or that cannot be written."""
        if self.path is None:
            own = _database_table(self.address.partition("://")[2])
            if own[-1] and any(
                _database_table(parts["source"]) == own for parts in inputs if "source" in parts
            ):
                raise _is_an_input(own[-1])
            return
        if not QgsVectorFileWriter.driverForExtension(self.suffix):
            raise files.cannot_write(self.path, tr("QGIS has no format with that ending."))
        files.require_writable(self.path)
        for parts in inputs if self.path.exists() else []:
            if Path(parts.get("path", "")).is_file() and self.path.samefile(parts["path"]):
                table = parts.get("layerName") or self.table
                if self.suffix != ".gpkg" or table.casefold() == self.table.casefold():
                    raise _is_an_input(self.path)

    @property
    def _is_new_geopackage(self) -> bool:
        holds_data = self.path and self.path.exists() and self.path.stat().st_size
        return self.suffix == ".gpkg" and not holds_data

    def describe(self, staged: Path) -> dict[str, Any]:
        """Where the engine is to write. Only a file that will be kept needs a spatial index."""
        table = self.table if self.suffix == ".gpkg" else "result"
        return {
            "kind": "output",
            "path": str(staged),
            "table": table,
            "indexed": self._is_new_geopackage,
            "for_spreadsheet": self.suffix in (".csv", ".ods"),
        }

    def deliver(
        self,
        staged: Path,
        details: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> str:
        """Put the result in place, styled, and return its address."""
        if self.path and self._is_new_geopackage:
            _save_style(staged, self.table, details)
            files.move(staged, self.path)
            address = self._in_geopackage(self.names_table)
        else:
            with _opened(staged) as result:
                if self.path is None:
                    address = self._to_sink(result, details, context, feedback)
                else:
                    copy = (
                        self._into_geopackage if self.suffix == ".gpkg" else self._to_other_format
                    )
                    address = copy(self.path, result, details, feedback)
        _load_instead(self.address, address, context)
        styles.apply_on_load(address, details, context)
        return address

    def _in_geopackage(self, by_name: bool) -> str:
        return f"{self.path}|layername={self.table}" if by_name else str(self.path)

    def _into_geopackage(
        self, path: Path, result: QgsVectorLayer, details: dict[str, Any], feedback: Any
    ) -> str:
        """Replace one table. It is written under another name first, so a failure costs nothing."""
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName = "GPKG", f"damagecast_{uuid.uuid4().hex[:8]}"
        options.actionOnExistingFile = (
            QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        )
        geometry = "geom" if result.fields().lookupField("geom") < 0 else "damagecast_shape"
        options.layerOptions = [f"FID={result.fields()[0].name()}", f"GEOMETRY_NAME={geometry}"]
        database = (
            QgsProviderRegistry.instance().providerMetadata("ogr").createConnection(str(path), {})
        )
        try:
            try:
                _write(result, path, options, feedback)
                tables = [table.tableName() for table in database.tables()]
                for table in tables:
                    if table.casefold() == self.table.casefold():
                        database.dropVectorTable("", table)
            except QgsProcessingException:
                if database.tableExists("", options.layerName):
                    database.dropVectorTable("", options.layerName)
                raise
            database.renameVectorTable("", options.layerName, self.table)
        except QgsProviderConnectionException as error:
            raise files.cannot_write(
                path, f"{tr('is it open in another program?')} {error}"
            ) from None
        _save_style(self._in_geopackage(True), self.table, details)
        others = {table.casefold() for table in tables} - {options.layerName, "layer_styles"}
        return self._in_geopackage(self.names_table or others != {self.table.casefold()})

    def _to_other_format(
        self, path: Path, result: QgsVectorLayer, details: dict[str, Any], feedback: Any
    ) -> str:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = QgsVectorFileWriter.driverForExtension(self.suffix)
        options.fileEncoding, options.layerName = "UTF-8", self.table
        options.attributes = _kept_fields(result, details)
        options.layerOptions = {
            ".csv": ["GEOMETRY=AS_WKT"] * (result.fields().lookupField("WKT") < 0),
            # The index would reorder the rows, and refuse those without geometry.
            ".fgb": ["SPATIAL_INDEX=NO"],
        }.get(self.suffix, [])
        with files.staging(path) as staged:
            _write(result, staged, options, feedback)
            with _opened(staged) as written:
                # Some of GDAL's writers do not notice a full disk.
                if shutil.disk_usage(staged.parent).free < _LEAST_FREE_BYTES:
                    raise files.cannot_write(path, tr("the disk is full."))
                # A shapefile cuts names short.
                wanted = [result.fields()[index].name() for index in options.attributes]
                details["stored_names"] = dict(zip(wanted[::-1], written.fields().names()[::-1]))
                if written.isSpatial() or details["recorded"]:
                    styles.apply(written, details)
                    written.saveNamedStyle(str(staged.with_suffix(".qml")))
            for ending in _STALE.get(self.suffix, ()) if path.exists() else ():
                if not staged.with_suffix(ending).exists():
                    path.with_suffix(ending).unlink(missing_ok=True)
        return str(path)

    def _to_sink(
        self, result: QgsVectorLayer, details: dict[str, Any], context: Any, feedback: Any
    ) -> str:
        kept, fields = _kept_fields(result, details), QgsFields()
        for index in kept:
            fields.append(result.fields()[index])
        sink, address = QgsProcessingUtils.createFeatureSink(
            self.address, context, fields, result.wkbType(), result.crs()
        )
        for chunk in chunks(result.getFeatures(QgsFeatureRequest()), feedback):
            for feature in chunk if details["added_key"] else ():
                feature.deleteAttribute(0)
            if not sink.addFeatures(chunk):
                raise QgsProcessingException(sink.lastError())
        if not sink.flushBuffer():
            raise QgsProcessingException(sink.lastError())
        in_memory = context.temporaryLayerStore().mapLayer(address)
        if in_memory:
            styles.apply(in_memory, details)
        return str(address)


def _is_an_input(output: object) -> QgsProcessingException:
    message = tr(
        "The output '{}' is also an input. Choose another output; "
        "'writeback' then copies the new fields into your own layer."
    )
    return QgsProcessingException(message.format(output))


def _database_table(address: str) -> tuple[str, ...]:
    uri = QgsDataSourceUri(address)
    return uri.service(), uri.host(), uri.database(), uri.schema() or "public", uri.table()


def _kept_fields(result: QgsVectorLayer, details: dict[str, Any]) -> list[int]:
    """All fields but the ids that only the temporary GeoPackage needed."""
    return list(range(bool(details["added_key"]), result.fields().count()))


def _write(
    layer: QgsVectorLayer, path: Path, options: Any, feedback: QgsProcessingFeedback
) -> None:
    options.feedback = feedback
    error, reason, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsCoordinateTransformContext(), options
    )
    stop_if_cancelled(feedback)
    if error != QgsVectorFileWriter.WriterError.NoError:
        raise files.cannot_write(path.name, reason)


def _save_style(address: object, name: str, details: dict[str, Any]) -> None:
    with _opened(address, name) as layer:
        if layer.isSpatial() or details["recorded"]:
            styles.apply(layer, details)
            # Otherwise a read-only handle stays open beside the writing one, and fails to close.
            layer.dataProvider().enterUpdateMode()
            save_style_in_database(layer)


def _load_instead(asked: str, address: str, context: QgsProcessingContext) -> None:
    """Have Processing load the result by the address that it really has."""
    if asked != address and context.willLoadLayerOnCompletion(asked):
        layers = context.layersToLoadOnCompletion()
        layers[address] = layers.pop(asked)
        context.setLayersToLoadOnCompletion(layers)


def style_raster(path: Path, details: dict[str, Any], context: QgsProcessingContext) -> None:
    """Save a style beside a new raster, and drop what described the one that it replaced."""
    for ending in (".aux.xml", ".ovr"):
        Path(f"{path}{ending}").unlink(missing_ok=True)
    layer = QgsRasterLayer(str(path))
    styles.apply(layer, details)
    layer.saveNamedStyle(str(path.with_suffix(".qml")))
    sip.delete(layer)
    styles.apply_on_load(str(path), details, context)
