import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import box

from damagecast_engine.features import relief
from damagecast_engine.features.coast_length import coast_length
from damagecast_engine.features.history import past_mean
from damagecast_engine.features.outlines import POSITIONS, aggregates, measures
from damagecast_engine.hazard.grid import Grid
from damagecast_engine.hazard.zonal import class_shares
from tests.engine.builders import LOCAL, grid, shapes, stars


@given(st.integers(0, 9999))
def test_areas_and_perimeters_equal_shapelys(seed):
    polygons = shapely.difference(stars(seed, 9, 50, 30), stars(seed + 1, 9, 50, 5))
    area, perimeter, _ = measures(shapes(*polygons).to_crs(LOCAL.geodetic_crs)).T
    assert area == pytest.approx(shapely.area(polygons), abs=1e-4)
    assert perimeter == pytest.approx(shapely.length(polygons), abs=1e-3)


def test_aggregates_and_positions():
    row = [box(0, 0, 10, 10), box(10.1, 0, 20, 10), box(20, 0, 30, 10)]
    others = [box(20, 10, 30, 20), box(-10, -10, 0, 0), box(90, 0, 99, 9).segmentize(3)]
    town = shapes(*row, *others)
    found = aggregates(town, measures(town)[:, 2], 0.3)
    assert found.label.tolist() == [0, 0, 0, 0, 1, 2]
    assert [POSITIONS[each] for each in found.position] == [
        "end",
        "middle",
        "corner",
        "end",
        "isolated",
        "isolated",
    ]
    assert found.corners.tolist() == [6, 6, 6, 6, 4, 4]


def test_a_plane_has_its_slope_up_to_the_edge_and_in_degrees():
    ramp = np.tile(np.arange(6.0), (6, 1))
    area = shapes(box(0, 0, 60, 60))
    assert np.ravel(relief.mean_and_spread(area, relief.slope(grid(ramp * 10)))) == pytest.approx(
        [45, 0], abs=1e-3
    )
    assert relief.mean_and_spread(area, relief.ruggedness(grid(ramp)))[0] == pytest.approx(6**0.5)
    at_60_north = Grid.from_array(ramp * 55.8, (0.001, 0, 0, 0, -0.001, 60.003), LOCAL.geodetic_crs)
    point = shapes("POINT (0.003 60)", crs=4326)
    assert relief.mean_and_spread(point, relief.slope(at_60_north))[0] == pytest.approx(
        45, abs=0.01
    )


@pytest.mark.parametrize("with_terrain", [True, False])
def test_height_leaves_out_the_cells_on_the_walls(with_terrain):
    surface = np.full((30, 30), 100.0)
    surface[10:20, 10:20] = 106
    terrain = grid(np.full((3, 3), 100.0)) if with_terrain else None
    mean, most = relief.building_heights(
        shapes(box(9.6, 9.6, 20.4, 20.4)), grid(surface, 1), terrain
    )
    assert (mean, most) == ([6], [6])


def test_an_areas_coast_and_land_classes():
    areas = shapes(box(0, 0, 20, 10), box(0, 50, 20, 60))
    length = coast_length(areas, shapes("LINESTRING (-50 5, 10 5, 10 -50)"), 0)
    assert length == pytest.approx([15, 0])
    shares = class_shares(areas, grid([[1, 1, 1, 2, 7], [1, 1, np.nan, 2, 7]], 5))
    assert {key: share[0] for key, share in shares.items()} == pytest.approx({1: 5 / 7, 2: 2 / 7})


def test_history_counts_only_the_same_places_earlier_years():
    place, years = np.array([0, 0, 0, 0, 1.0]), np.array([0, 4, 6, 6, 6.0]) * 365.25 * 86_400
    assert past_mean(place, years, place, years, np.array([10, 20, 90, 90, 90.0]), 5).tolist() == [
        0,
        10,
        20,
        20,
        0,
    ]
