"""An algorithm's parameters as a job's arguments, and the job's files as its results."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameters,
)

from . import files, values
from .child import stop_if_cancelled
from .imagery import ImageryInput
from .inputs import VectorInput, describe_raster, file_parts
from .outputs import VectorDestination, style_raster
from .text import tr


def _argument_name(parameter: str) -> str:
    return "layer" if parameter == "INPUT" else parameter.lower()


class Job:
    """Reads each parameter by its type. Made in the main thread, and used in the algorithm's."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> None:
        self.values: dict[str, Any] = {}
        self.sources: dict[str, VectorInput] = {}
        self.layers: dict[str, VectorDestination] = {}
        self.files: dict[str, Path] = {}
        self.rasters: set[str] = set()
        self.folders: dict[str, Path] = {}
        self.destinations: list[tuple[Any, Any]] = []
        self.imagery: ImageryInput | None = None
        self.read: list[dict[str, Any]] = []
        self.error: QgsProcessingException | None = None
        try:
            for definition in algorithm.parameterDefinitions():
                self._add(definition, parameters, context)
        except QgsProcessingException as error:
            self.error = error

    def _add(self, definition: Any, parameters: dict[str, Any], context: Any) -> None:
        name, kind = definition.name(), definition.type()
        read = QgsProcessingParameters
        self.values[name] = None
        if values.is_blank(parameters.get(name)) and (
            definition.isDestination() or values.is_blank(definition.defaultValue())
        ):
            self.values[name] = [] if values.is_list(definition) else None
        elif kind == "source":
            value = parameters[name]
            plain = (
                value.source if isinstance(value, QgsProcessingFeatureSourceDefinition) else value
            )
            layer = read.parameterAsVectorLayer(definition, plain, context)
            source = read.parameterAsSource(definition, parameters, context)
            self.sources[name] = VectorInput(_loaded(layer, name), _loaded(source, name), value)
            self.read.append({**self.sources[name].parts, "source": layer.source()})
        elif name == "IMAGERY":
            layer = _loaded(read.parameterAsRasterLayer(definition, parameters, context), name)
            self.imagery = ImageryInput(layer, context)
        elif kind == "raster":
            layer = read.parameterAsRasterLayer(definition, parameters, context)
            self.values[name] = self._raster(_loaded(layer, name))
        elif kind == "multilayer":
            layers = read.parameterAsLayerList(definition, parameters, context)
            self.values[name] = [self._raster(layer) for layer in layers]
        elif kind == "file":
            path = Path(read.parameterAsFile(definition, parameters, context)).resolve()
            self.values[name] = {"kind": "file", "path": str(path)}
            self.read.append({"path": str(path)})
        elif definition.isDestination():
            self.destinations.append((definition, parameters[name]))
        else:
            self.values[name] = values.plain_value(definition, parameters, context)

    def _raster(self, layer: Any) -> dict[str, Any]:
        self.read.append(file_parts(layer))
        return describe_raster(layer)

    def _resolve_destinations(self, context: QgsProcessingContext) -> None:
        """This also asks for the results to be loaded, which only the running context remembers."""
        read = QgsProcessingParameters
        for definition, value in self.destinations:
            name, kind = definition.name(), definition.type()
            is_layer = kind in ("sink", "rasterDestination")
            as_address = read.parameterAsOutputLayer if is_layer else read.parameterAsFileOutput
            address = as_address(definition, value, context)
            if kind == "sink":
                self.layers[name] = VectorDestination(address)
            else:
                (self.folders if kind == "folderDestination" else self.files)[name] = Path(address)
            if kind == "rasterDestination":
                self.rasters.add(name)

    def arguments(
        self, folder: Path, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        """Check the destinations, export what needs it, and describe everything as JSON."""
        if self.error:
            raise self.error
        stop_if_cancelled(feedback)
        self._resolve_destinations(context)
        arguments = dict(self.values)
        for name, destination in self.layers.items():
            destination.check(self.read)
            arguments[name] = destination.describe(folder / f"{name}.gpkg")
        inputs = {Path(parts["path"]).resolve() for parts in self.read if "path" in parts}
        for name, path in self.files.items():
            if path.resolve() in inputs or list(self.files.values()).count(path) > 1:
                raise files.cannot_write(path, tr("it is also an input or another output."))
            if path.suffix.lower() in (".gpkg", ".shp", ".sqlite") or (
                name in self.rasters and path.suffix.lower() not in (".tif", ".tiff")
            ):
                raise files.cannot_write(path, tr("{} is not a file of that kind.").format(name))
            files.require_writable(path)
        for name in (*self.files, *self.folders):
            arguments[name] = {
                "kind": "raster_output" if name in self.rasters else "file",
                "path": str(folder / name),
            }
        for name, source in self.sources.items():
            arguments[name] = source.describe(folder / f"{name}.gpkg", feedback)
        if self.imagery:
            buildings = self.sources["INPUT"].source if "INPUT" in self.sources else None
            arguments["IMAGERY"] = self.imagery.describe(buildings, folder / "imagery", feedback)
        return {_argument_name(name): value for name, value in arguments.items()}

    def deliver(
        self,
        folder: Path,
        result: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        """Move the engine's files to their destinations."""
        stop_if_cancelled(feedback)
        results = dict(result["values"])
        for name, destination in self.layers.items():
            details = result["details"][_argument_name(name)]
            results[name] = destination.deliver(folder / f"{name}.gpkg", details, context, feedback)
        for name, path in self.files.items():
            files.move(folder / name, path)
            results[name] = str(path)
            if name in self.rasters:
                style_raster(path, result["details"][_argument_name(name)], context)
        for name, path in self.folders.items():
            files.move_all(folder / name, path)
            results[name] = str(path)
        feedback.setProgress(100)
        return results


def _loaded(layer: Any, parameter: str) -> Any:
    if layer is None or (isinstance(layer, QgsMapLayer) and not layer.isValid()):
        raise QgsProcessingException(tr("The layer for {} could not be opened.").format(parameter))
    return layer
