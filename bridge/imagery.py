"""Imagery that only QGIS can show, such as XYZ or WMS, drawn into files for the engine."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsDistanceArea,
    QgsPointXY,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsRasterBlockFeedback,
    QgsRasterLayer,
    QgsRectangle,
)

from .child import stop_if_cancelled
from .inputs import all_features, describe_raster, wkt_of
from .text import tr

_TILE = 512
_PIXEL_M = 0.15
_MARGIN_M = 12.0
_MOST_TILES = 100_000


def _is_photograph(layer: QgsRasterLayer) -> bool:
    """Whether a layer is a file whose first three bands are 8-bit red, green and blue."""
    renderer = layer.renderer()
    return bool(
        layer.providerType() == "gdal"
        and renderer.type() == "multibandcolor"
        and list(renderer.usesBands())[:3] == [1, 2, 3]
        and layer.dataProvider().dataType(1) == Qgis.DataType.Byte
    )


class ImageryInput:
    """An imagery layer's state, taken in the main thread."""

    def __init__(self, layer: QgsRasterLayer, context: QgsProcessingContext) -> None:
        self.file = describe_raster(layer) if _is_photograph(layer) else None
        self.name, self.crs, self.transforms = layer.name(), layer.crs(), context.transformContext()
        # Copies, because the layer belongs to the main thread.
        self.provider, self.renderer = layer.dataProvider().clone(), layer.renderer().clone()
        self.renderer.setInput(self.provider)
        self.renderer.setOpacity(1)

    def describe(
        self, buildings: Any, folder: Path, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        """The file itself, or a mosaic of tiles that are drawn only around the buildings."""
        if self.file or buildings is None:
            return self.file or {"kind": "raster", "path": "", "name": self.name}
        tiles, side = self._tiles(buildings, feedback)
        folder.mkdir()
        drawing = QgsRasterBlockFeedback()
        feedback.canceled.connect(drawing.cancel)
        for done, (x, y) in enumerate(sorted(tiles)):
            stop_if_cancelled(feedback)
            extent = QgsRectangle(x * side, y * side, (x + 1) * side, (y + 1) * side)
            block = self.renderer.block(1, extent, _TILE, _TILE, drawing)
            if not block.image().save(str(folder / f"{x}_{y}.png"), "PNG", 90):
                message = tr("The imagery '{}' could not be drawn. {}")
                raise QgsProcessingException(message.format(self.name, " ".join(drawing.errors())))
            feedback.setProgress(50 * done / len(tiles))
        if drawing.errors():
            feedback.pushWarning(tr("Some imagery did not load: {}").format(drawing.errors()[0]))
        (folder / "mosaic.vrt").write_text(_mosaic(tiles, side), encoding="utf-8")
        return {
            "kind": "raster",
            "path": str(folder / "mosaic.vrt"),
            "name": self.name,
            "crs": wkt_of(self.crs),
        }

    def _tiles(
        self, buildings: Any, feedback: QgsProcessingFeedback
    ) -> tuple[set[tuple[int, int]], float]:
        """The tiles that the buildings need, and a tile's side in the imagery's units."""
        transform = QgsCoordinateTransform(buildings.sourceCrs(), self.crs, self.transforms)
        tiles: set[tuple[int, int]] = set()
        metre = 0.0
        for feature in all_features(buildings):
            stop_if_cancelled(feedback)
            if feature.geometry().isEmpty():
                continue
            box = transform.transformBoundingBox(feature.geometry().boundingBox())
            metre = metre or self._metre_at(box.center())
            box.grow(_MARGIN_M * metre)
            corners = (box.xMinimum(), box.xMaximum(), box.yMinimum(), box.yMaximum())
            west, east, south, north = (
                math.floor(at / (_TILE * _PIXEL_M * metre)) for at in corners
            )
            if len(tiles) + (east - west + 1) * (north - south + 1) > _MOST_TILES:
                message = tr(
                    "The buildings need more than the limit of {:,} tiles. Take a part of them."
                )
                raise QgsProcessingException(message.format(_MOST_TILES))
            tiles.update((x, y) for x in range(west, east + 1) for y in range(south, north + 1))
        return tiles, _TILE * _PIXEL_M * (metre or 1)

    def _metre_at(self, point: QgsPointXY) -> float:
        ruler = QgsDistanceArea()
        ruler.setSourceCrs(self.crs, self.transforms)
        ruler.setEllipsoid("WGS84")
        step = 1e-4 if self.crs.isGeographic() else 10.0
        return step / float(ruler.measureLine(point, QgsPointXY(point.x(), point.y() + step)))


def _mosaic(tiles: set[tuple[int, int]], side: float) -> str:
    """A GDAL virtual raster of the tiles, transparent between them."""
    xs, ys = zip(*tiles or [(0, 0)])
    west, north, size = min(xs), max(ys) + 1, f'xSize="{_TILE}" ySize="{_TILE}"'
    width, height = (max(xs) + 1 - west) * _TILE, (north - min(ys)) * _TILE
    lines = [
        f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}">',
        f"<GeoTransform>{west * side}, {side / _TILE}, 0, {north * side}, 0, {-side / _TILE}</GeoTransform>",
    ]
    for band, colour in enumerate(("Red", "Green", "Blue", "Alpha"), 1):
        lines.append(
            f'<VRTRasterBand dataType="Byte" band="{band}"><ColorInterp>{colour}</ColorInterp>'
        )
        lines += [
            f'<SimpleSource><SourceFilename relativeToVRT="1">{x}_{y}.png</SourceFilename>'
            f'<SourceBand>{band}</SourceBand><SrcRect xOff="0" yOff="0" {size}/>'
            f'<DstRect xOff="{(x - west) * _TILE}" yOff="{(north - 1 - y) * _TILE}" {size}/></SimpleSource>'
            for x, y in sorted(tiles)
        ]
        lines.append("</VRTRasterBand>")
    return "\n".join([*lines, "</VRTDataset>"])
