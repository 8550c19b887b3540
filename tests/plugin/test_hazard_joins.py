import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer, QgsRasterRange

from tests.plugin.layers import X, Y, houses, memory, raster, refused, square, values
from tools.session import Log, run


def join(hazard, **more):
    return run("joinhazardraster", **{"INPUT": houses(), "HAZARD": hazard, **more})


def test_depth_in_feet_with_a_floor_in_metres(tmp_path):
    depth, log = raster(tmp_path / "d.tif", [[10, -1]], nodata=-1), Log()
    options = {"RELATIVE_TO": "floor", "RELATIVE_UNIT": "m", "STATUS_FIELD": "status"}
    result = join(depth, QUANTITY="water_depth", UNIT="ft", log=log, **options)
    assert values(result, "hazard") == pytest.approx([3.048, 0, None])
    assert values(result, "hazard_rel") == pytest.approx([2.548, -1, None])
    assert values(result, "status") == ["value", "dry", "outside"]
    assert (result["DRY"], result["UNKNOWN"], result["OUTSIDE"]) == (1, 0, 1)
    assert "1 of 3 rows lie outside" in log.text


def test_a_field_holds_the_unit_that_its_name_ends_in(tmp_path):
    depth = raster(tmp_path / "d.tif", [[3.048]], unit="m")
    options = {"INPUT": memory([square(1), square(1)], floor=[0.3048, -9999])}
    result = join(
        depth, QUANTITY="water_depth", OUTPUT_FIELD="depth_ft", RELATIVE_TO="floor", **options
    )
    assert values(result, "depth_ft") == pytest.approx([10, 10])
    assert values(result, "depth_ft_rel") == pytest.approx([9, None])
    assert values(join(depth, OUTPUT_FIELD="snow_cm"), "snow_cm")[0] == pytest.approx(304.8)


def test_gust_over_design_speed_in_the_rasters_own_unit(tmp_path):
    gust = raster(tmp_path / "g.tif", [[100]], unit="mph")
    result = join(
        gust, INPUT=memory([square(1)], design=[125]), QUANTITY="gust", RELATIVE_TO="design"
    )
    assert values(result, "hazard") + values(result, "hazard_rel") == pytest.approx([44.704, 0.8])


@pytest.mark.parametrize(
    ("unit", "message"), [("ft", "'ft' is not a unit of gust"), ("m/s", "230 m/s is not possible")]
)
def test_a_wrong_unit_is_refused(tmp_path, unit, message):
    with refused(message):
        join(raster(tmp_path / "g.tif", [[230]]), QUANTITY="gust", UNIT=unit)


def test_scale_and_offset_are_applied(tmp_path):
    packed = raster(tmp_path / "d.tif", [[44, 44, 44]], scale=(0.01, 1), kind=gdal.GDT_Int16)
    assert values(join(packed), "hazard") == pytest.approx([1.44] * 3)


def test_the_users_nodata_counts_beside_the_declared_one(tmp_path):
    layer = QgsRasterLayer(raster(tmp_path / "d.tif", [[-1, 0.1, 5]], nodata=-1))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(0.1, 0.1)])
    assert values(join(layer), "hazard") == [None, None, 5]
    layer.dataProvider().setUseSourceNoDataValue(1, False)
    assert values(join(layer), "hazard") == [-1, None, 5]


def test_the_users_crs_for_a_raster(tmp_path):
    layer = QgsRasterLayer(raster(tmp_path / "d.tif", [[1, 2, 3]]))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32617"))
    assert join(layer)["OUTSIDE"] == 3
    layer.setCrs(QgsCoordinateReferenceSystem())
    with refused("has no CRS"):
        join(layer)


def test_a_netcdf_variable_and_an_awkward_name(tmp_path):
    awkward = raster(tmp_path / "surge; 100! año.tif", [[1, 2, 3], [1, 2, 3]])
    gdal.Translate(str(tmp_path / "d.nc"), awkward, format="netCDF")
    assert values(join(awkward), "hazard") == [1, 2, 3]
    assert values(join(QgsRasterLayer(f'NETCDF:"{tmp_path}/d.nc":Band1')), "hazard") == [1, 2, 3]


def test_points_take_their_unit_from_the_fields_name():
    grid = memory([f"POINT ({X + x} {Y})" for x in (0, 24, 48)], "Point", gust_mph=[100, 110, 120])
    result = run(
        "joinhazardvector", INPUT=houses(), HAZARD=grid, HAZARD_FIELD="gust_mph", QUANTITY="gust"
    )
    assert values(result, "hazard") == pytest.approx([44.704, 49.1744, 53.6448])


def test_zones_of_text():
    zones = memory([square(0, 0, 22), square(22, 0, 15)], zone=["VE", "AE"])
    result = run("joinhazardvector", INPUT=houses(), HAZARD=zones, HAZARD_FIELD="zone")
    assert values(result, "hazard") == ["VE", "AE", None]
