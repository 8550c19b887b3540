import numpy as np
import pytest

from tests.plugin.layers import CRS, X, Y, houses, memory, raster, square, values
from tools.session import run

SCALE = 0.9996  # Of UTM on its central meridian.


def test_footprint_shape():
    result = run(
        "footprintshape", INPUT=memory([square(0), square(8), square(40, 0, 4)], n=[1, 2, 3])
    )
    assert values(result, "agg_area") == pytest.approx(np.array([128, 128, 16]) / SCALE**2)
    assert values(result, "agg_units") == [2, 2, 1]
    assert values(result, "position") == ["end", "end", "isolated"]


def test_heights_and_terrain_in_feet(tmp_path):
    dsm, dtm = (
        raster(tmp_path / "s.tif", [[30, 40, 50]], unit="ft"),
        raster(tmp_path / "t.tif", [[3, 3, 3]]),
    )
    assert values(
        run("buildingheight", INPUT=houses(), DSM=dsm, DTM=dtm), "height_m"
    ) == pytest.approx([6.144, 9.192, 12.24])
    result = run("terrain", INPUT=houses(), DEM=dsm)
    assert values(result, "slope") == pytest.approx(
        [np.degrees(np.arctan(3.048 * SCALE / 20))] * 3, abs=1e-3
    )


def test_distance_to_a_hypocentre_and_inside_a_rupture():
    result = run(
        "sourcedistance", INPUT=houses(), POINT=f"{X + 5},{Y + 5 + 2999} [{CRS}]", DEPTH=4000
    )
    assert values(result, "source_m")[0] == pytest.approx(5000, abs=1)
    rupture = memory([square(0, 0, 30)], n=[1])
    assert values(
        run("sourcedistance", INPUT=houses(), SOURCE=rupture), "source_m"
    ) == pytest.approx([0, 0, 15 / SCALE])
    result = run("sourcedistance", INPUT=houses(), SOURCE=rupture, OUTPUT_FIELD="fault_km")
    assert values(result, "fault_km")[2] == pytest.approx(0.015 / SCALE)


def test_an_areas_population_classes_points_and_coast(tmp_path):
    area = memory([square(0, 0, 40)], n=[1])
    cells = raster(tmp_path / "r.tif", [[1, 2, 9], [2, 2, 9]])
    assert values(run("joinhazardraster", INPUT=area, HAZARD=cells, STATISTIC="sum"), "hazard") == [
        7
    ]
    assert values(
        run("joinhazardraster", INPUT=area, HAZARD=cells, STATISTIC="shares"), "hazard_2"
    ) == [0.75]
    zones = {
        "HAZARD": memory([square(20, 0, 90)], zone=["Red"]),
        "HAZARD_FIELD": "zone",
        "STATISTIC": "shares",
    }
    assert values(run("joinhazardvector", INPUT=area, **zones), "hazard_red") == [0.5]
    centres = run("native:centroids", INPUT=houses())["OUTPUT"]
    points = {"HAZARD": centres, "HAZARD_FIELD": "floor", "METHOD": "inside"}
    assert values(run("joinhazardvector", INPUT=area, **points), "hazard") == [0.75]
    coast = memory([f"LINESTRING ({X - 90} {Y + 9}, {X + 90} {Y + 9})"], "LineString", n=[1])
    result = run("coastalexposure", INPUT=area, COASTLINE=coast, COAST_TOLERANCE=0)
    assert values(result, "coast_len") == pytest.approx([40 / SCALE])
