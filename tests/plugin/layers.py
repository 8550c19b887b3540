"""Making and reading small layers."""

import time

import numpy as np
import pytest
from osgeo import gdal, osr
from qgis.core import (
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QCoreApplication, QVariant

gdal.UseExceptions()

CRS = "EPSG:32616"
X, Y = 500_000, 3_300_000
# A renderer or a field dies with its layer, so layers live until the test ends.
OPEN = []


def square(x, y=0, size=8):
    """A footprint, in metres from the test origin."""
    corners = [(0, 0), (size, 0), (size, size), (0, size), (0, 0)]
    return f"POLYGON (({', '.join(f'{X + x + dx} {Y + y + dy}' for dx, dy in corners)}))"


def memory(geometries, kind="Polygon", crs=CRS, **fields):
    """A memory layer. Each field's type follows its first value."""
    types = {int: "integer", float: "double", str: "string(0)"}
    declared = [
        f"field={n}:{types[type(next(v for v in fields[n] if v is not None))]}" for n in fields
    ]
    layer = QgsVectorLayer(f"{kind}?" + "&".join([f"crs={crs}", *declared]), "houses", "memory")
    features = []
    for row, text in enumerate(geometries):
        features.append(QgsFeature(layer.fields()))
        features[-1].setAttributes([values[row] for values in fields.values()])
        if text:
            features[-1].setGeometry(QgsGeometry.fromWkt(text))
    assert layer.dataProvider().addFeatures(features)[0]
    return layer


def houses():
    """Three houses in a row, with 1, 2 and 1 neighbours within 25 m."""
    return memory([square(1), square(21), square(41)], name=["a", "b", "c"], floor=[0.5, 1.0, None])


def save(layer, path, table=None, encoding="UTF-8", options=()):
    settings = QgsVectorFileWriter.SaveVectorOptions()
    settings.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    settings.layerName, settings.fileEncoding = table or path.stem, encoding
    settings.layerOptions = list(options)
    if path.exists() and table:
        settings.actionOnExistingFile = QgsVectorFileWriter.CreateOrOverwriteLayer
    written = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsCoordinateTransformContext(), settings
    )
    assert not written[0], written
    return str(path)


def raster(path, cells, size=20, nodata=None, scale=None, unit=None, kind=gdal.GDT_Float32):
    """A GeoTIFF whose south-west corner is the test origin."""
    cells = np.array(cells)
    file = gdal.GetDriverByName("GTiff").Create(str(path), cells.shape[1], len(cells), 1, kind)
    file.SetGeoTransform([X, size, 0, Y + size * len(cells), 0, -size])
    reference = osr.SpatialReference()
    reference.SetFromUserInput(CRS)
    file.SetSpatialRef(reference)
    band = file.GetRasterBand(1)
    band.WriteArray(cells)
    if nodata is not None:
        band.SetNoDataValue(nodata)
    if scale:
        band.SetScale(scale[0])
        band.SetOffset(scale[1])
    band.SetUnitType(unit or "")
    file.Close()
    return str(path)


def opened(result):
    """A layer, from itself, its address, or an algorithm's results."""
    result = result["OUTPUT"] if isinstance(result, dict) else result
    layer = result if isinstance(result, QgsVectorLayer) else QgsVectorLayer(str(result), "result")
    assert layer.isValid()
    OPEN.append(layer)
    return layer


def values(result, field):
    found = [feature[field] for feature in opened(result).getFeatures()]
    return [None if isinstance(value, QVariant) else value for value in found]


def names(result):
    return opened(result).fields().names()


def refused(message):
    return pytest.raises(QgsProcessingException, match=message)


def wait_until(condition, seconds=60):
    """Let Qt work until something holds. The limit only ends a hang."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        QCoreApplication.processEvents()
        time.sleep(0.01)
