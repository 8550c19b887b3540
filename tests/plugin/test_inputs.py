"""The engine sees what the user sees, and hands every row back unchanged."""

import gzip
import json
import os
import sqlite3

import pytest
from osgeo import gdal, ogr, osr
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QMetaType

from tests.plugin.layers import X, Y, houses, memory, names, opened, refused, save, square, values
from tools.session import run


def density(layer, **more):
    return run("buildingdensity", INPUT=layer, RADIUS=25, **more)


@pytest.fixture
def layer(tmp_path):
    return QgsProject.instance().addMapLayer(opened(save(houses(), tmp_path / "houses.gpkg")))


@pytest.mark.parametrize(
    "name", ["a.gpkg", "a.shp", "a.geojson", "Añasco 1; wow!.gpkg", "a#b!.shp"]
)
def test_any_format_and_file_name(tmp_path, name):
    result = density(save(houses(), tmp_path / name))
    assert values(result, "neighbours") == [1, 2, 1]
    assert values(result, "floor") == [0.5, 1, None]


def test_selection(layer):
    layer.selectByIds([1, 3])
    result = density(QgsProcessingFeatureSourceDefinition(layer.id(), True))
    assert (values(result, "fid"), values(result, "neighbours")) == ([1, 3], [0, 0])
    assert names(result) == ["fid", "name", "floor", "neighbours"]


def test_filter(layer):
    layer.setSubsetString("name != 'a'")
    assert values(density(layer), "name") == ["b", "c"]


def test_unsaved_edits(layer):
    layer.startEditing()
    layer.deleteFeature(2)
    layer.changeAttributeValue(1, 1, "edited")
    assert values(density(layer), "name") == ["edited", "c"]
    layer.rollBack()


def test_virtual_and_joined_fields(layer):
    layer.addExpressionField("floor * 2", QgsField("twice", QMetaType.Type.Double))
    owners = QgsProject.instance().addMapLayer(memory([None], "None", name=["b"], owner=["city"]))
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(owners)
    join.setJoinFieldName("name")
    join.setTargetFieldName("name")
    join.setPrefix("")
    layer.addJoin(join)
    result = density(layer)
    assert (values(result, "twice"), values(result, "owner")) == (
        [1, 2, None],
        [None, "city", None],
    )


def test_a_crs_that_the_user_set(layer):
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:2236"))  # The same numbers, in feet.
    result = density(layer)
    assert values(result, "neighbours") == [2, 2, 2]
    assert opened(result).crs().authid() == "EPSG:2236"


@pytest.mark.parametrize(
    ("name", "part", "message"),
    [
        ("b.shp", "b.dbf", "'b.dbf' is cut short"),
        ("b.shp", "b.shp", "'b.shp' is cut short"),
        ("b.fgb", "b.fgb", "has 200 rows, but only"),
        ("b.geojson", "b.geojson", "could not be opened"),
    ],
)
def test_a_file_that_was_cut_short_is_refused(tmp_path, name, part, message):
    save(memory([square(20 * n) for n in range(200)], n=list(range(200))), tmp_path / name)
    os.truncate(tmp_path / part, (tmp_path / part).stat().st_size * 3 // 4)
    with refused(message):
        density(QgsVectorLayer(str(tmp_path / name)))


def test_a_shapefile_that_overstates_its_length_is_read(tmp_path):
    path = save(houses(), tmp_path / "b.shp")
    with open(path, "r+b") as file:
        file.seek(24)
        file.write(os.path.getsize(path).to_bytes(4, "big"))
    assert values(run("buildingdensity", INPUT=path, RADIUS=25), "neighbours") == [1, 2, 1]


def test_a_shapefiles_deleted_rows_are_left_out(tmp_path):
    path = save(houses(), tmp_path / "b.shp")
    file = gdal.OpenEx(path, gdal.OF_UPDATE, open_options=["AUTO_REPACK=NO"])
    file.GetLayer().DeleteFeature(0)
    del file
    result = run("estimateloss", INPUT=path, RATIO="floor", RATIO_SCALE="100", VALUE="floor")
    assert values(result, "loss_value") == values(houses(), "floor")[1:]


def test_no_crs_is_an_error(tmp_path):
    path = save(houses(), tmp_path / "houses.shp")
    (tmp_path / "houses.prj").unlink()
    with refused("has no CRS"):
        density(path)


@pytest.mark.parametrize("suffix", ["|layerid=1", "|layername=second"])
def test_the_second_layer_of_a_file(tmp_path, suffix):
    path = save(houses(), tmp_path / "two.gpkg")
    save(memory([square(0)], name=["other"]), tmp_path / "two.gpkg", "second")
    assert values(density(path + suffix), "name") == ["other"]


def test_one_geometry_type_of_a_mixed_file_and_properties_of_mixed_types(tmp_path):
    point = {"type": "Point", "coordinates": [0, 0]}
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
    rows = [(point, 1), (line, 2), (point, "two"), (point, [3, 4])]
    features = [{"type": "Feature", "geometry": g, "properties": {"v": v}} for g, v in rows]
    path = tmp_path / "mixed.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert values(density(f"{path}|geometrytype=Point"), "v") == ["1", "two", "[3, 4]"]


def test_an_encoding_that_the_user_set(tmp_path):
    path = save(memory([square(0)], name=["Añasco"]), tmp_path / "old.shp", encoding="cp850")
    (tmp_path / "old.cpg").unlink(missing_ok=True)
    layer = opened(path)
    layer.setProviderEncoding("IBM850")
    assert values(density(layer), "name") == ["Añasco"]


def test_ids_with_gaps_keep_their_values_and_name(tmp_path):
    layer = memory([square(1), square(21)], OBJECTID=[7, 90])
    result = density(save(layer, tmp_path / "esri.gpkg", options=["FID=OBJECTID"]))
    assert names(result) == ["OBJECTID", "neighbours"]
    assert values(result, "OBJECTID") == [7, 90]


@pytest.mark.parametrize("ids", [[5, 5, 5], [3, 1, 2], ["x", "y", "z"], [1, None, 2]])
def test_awkward_fid_and_geom_fields_keep_rows_and_order(ids):
    result = density(memory([square(1), square(21), square(41)], fid=ids, geom=["a", "b", "c"]))
    assert (values(result, "fid"), values(result, "geom")) == (ids, ["a", "b", "c"])


def test_domains_and_time_zones_pass_through(tmp_path):
    path = tmp_path / "coded.gpkg"
    with ogr.GetDriverByName("GPKG").CreateDataSource(str(path)) as file:
        file.AddFieldDomain(ogr.CreateCodedFieldDomain("roofs", "", ogr.OFTInteger, 0, {3: "hip"}))
        table = file.CreateLayer("coded", osr.SpatialReference(epsg=32616), ogr.wkbPolygon)
        roof = ogr.FieldDefn("roof", ogr.OFTInteger)
        roof.SetDomainName("roofs")
        table.CreateFields([roof, ogr.FieldDefn("seen", ogr.OFTDateTime)])
        feature = ogr.Feature(table.GetLayerDefn())
        feature["roof"], feature["seen"] = 3, "2018-10-10T12:30:00-05:00"
        feature.SetGeometry(ogr.CreateGeometryFromWkt(square(0)))
        table.CreateFeature(feature)
    output = density(path, OUTPUT=tmp_path / "out.gpkg")["OUTPUT"]
    stored = sqlite3.connect(output).execute("SELECT roof, seen FROM out").fetchall()
    assert stored == [(3, "2018-10-10T12:30:00.000-05:00")]
    assert opened(output).fields().field("seen").isDateOrTime()


def test_a_shapefile_of_single_and_multiple_polygons_becomes_multiple(tmp_path):
    pair = f"MULTIPOLYGON ({square(0)[8:]}, {square(10)[8:]})"
    path = save(memory([square(30), pair], "MultiPolygon", n=[1, 2]), tmp_path / "mixed.shp")
    with ogr.Open(density(path)["OUTPUT"]) as file:
        assert file[0].GetGeomType() == ogr.wkbMultiPolygon
        assert [row.geometry().GetGeometryName() for row in file[0]] == ["MULTIPOLYGON"] * 2


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("CurvePolygon", f"CURVEPOLYGON (CIRCULARSTRING ({X} {Y}, {X + 8} {Y}, {X} {Y}))"),
        ("PolygonZM", f"POLYGON ZM (({X} {Y} 1 2, {X + 8} {Y} 1 2, {X} {Y + 8} 1 2, {X} {Y} 1 2))"),
        ("Polygon", f"POLYGON (({X} {Y}, {X + 8} {Y}, {X + 8} {Y + 8}, {X} {Y + 8}))"),
    ],
)
def test_curves_measures_and_open_rings_are_computed_and_kept(kind, text):
    layer = memory([text, text], kind, n=[1, 2])
    result = opened(density(layer))
    assert values(result, "neighbours") == [1, 1]
    assert result.wkbType() == layer.wkbType()
    before, after = (next(each.getFeatures()).geometry().asWkt() for each in (layer, result))
    assert after.startswith(before.rstrip(")"))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.xlsx"])
@pytest.mark.parametrize(
    "geometry", [{"Lon": [1.0, 1.0001], "Lat": [2.0, 2.0]}, {"WKT": ["POINT (1 2)"] * 2}]
)
def test_a_plain_table_has_points_and_numbers(tmp_path, name, geometry):
    table = memory([None, None], "None", **geometry, depth=[1.0, 2.75])
    path = tmp_path / name
    plain = save(table, tmp_path / name.removesuffix(".gz"))
    if name.endswith(".gz"):
        with open(plain, "rb") as file:
            path.write_bytes(gzip.compress(file.read()))
    result = density(path)
    assert (values(result, "neighbours"), values(result, "depth")) == ([1, 1], [1, 2.75])


def test_a_delimited_text_layer_is_read_as_the_user_set_it_up(tmp_path):
    (tmp_path / "a.txt").write_text(f"e|n\n{X}|{Y}\n{X + 5}|{Y}\n")
    address = f"file://{tmp_path}/a.txt?delimiter=|&xField=e&yField=n&crs=EPSG:32616"
    assert values(density(QgsVectorLayer(address, "a", "delimitedtext")), "neighbours") == [1, 1]


def test_a_table_without_geometry_is_refused_only_where_geometry_is_needed():
    table = memory([None], "None", year=[1990])
    with refused("has no geometry"):
        density(table)
    assert values(
        run("preparesurvey", INPUT=table, YEAR_BUILT="year", EVENT_DATE="2018"), "age"
    ) == [28]


def test_a_taken_name_is_refused_with_the_way_out(layer):
    with refused("already has a field 'NAME'. Choose another OUTPUT_FIELD"):
        density(layer, OUTPUT_FIELD="NAME")
