from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import box

from damagecast_engine.hazard import zonal
from damagecast_engine.hazard.grid import Grid
from damagecast_engine.hazard.quantities import DRY, OUTSIDE, QUANTITIES, UNKNOWN, VALUE, Reading
from damagecast_engine.hazard.zonal import join_raster
from tests.engine.builders import LOCAL, grid, shapes, stars

NAN = np.nan
DEPTH, LEVEL, GUST = (Reading(QUANTITIES[name]) for name in ("water_depth", "water_level", "gust"))


@pytest.mark.parametrize(
    ("statistic", "expected"),
    [
        ("mean", 2.5),
        ("minimum", 1),
        ("maximum", 3),
        ("centroid", 3),
        ("sum", 1.0),
        ("coverage", 1),
        ("deviation", 0.75**0.5),
    ],
)
def test_cells_count_by_covered_area(statistic, expected):
    joined = join_raster(shapes(box(8, 0, 16, 5)), grid([[1, 3, 9]]), statistic)
    assert joined.values[0] == pytest.approx(expected)


def test_a_small_footprint_off_a_cells_centre_gets_that_cell():
    assert join_raster(shapes(box(31, 1, 39, 9)), grid([[1, 2]], 30)).values.tolist() == [2]


def test_a_neighbouring_cell_that_only_touches_does_not_count():
    assert join_raster(shapes(box(10, 0, 20, 10)), grid([[9, 1, 9]]), "maximum").values == [1]


@given(st.integers(0, 10_000), st.sampled_from([4, 1 << 20]), st.floats(0, 6.3))
def test_sums_equal_shapelys_for_any_tiles_and_rotation(seed, tile, angle):
    cells = np.random.default_rng(seed).random((9, 11))
    cos, sin = 10 * np.cos(angle), 10 * np.sin(angle)
    raster = replace(Grid.from_array(cells, (cos, -sin, 40, sin, cos, 40), LOCAL), block=(2, 2))
    footprints = shapely.difference(stars(seed, 8, 90, 35), stars(seed + 1, 8, 90, 12))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    squares = [shapely.Polygon(raster.to_map(corners + at[::-1])) for at in np.ndindex(cells.shape)]
    expected = (
        shapely.area(shapely.intersection(footprints[:, None], squares)) @ cells.ravel() / 100
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zonal, "TILE_CELLS", tile)
        patch.setattr(zonal, "ROWS_AT_ONCE", tile)
        found = join_raster(shapes(*footprints), raster, "sum").values
    assert np.nan_to_num(found) == pytest.approx(expected, abs=1e-5)


def test_dry_unknown_and_outside_differ():
    houses = shapes(box(1, 1, 9, 9), box(21, 1, 29, 9), box(-9, 1, -1, 9), box(1, 11, 9, 19))
    raster = grid([[2, NAN, NAN]])
    water, wind = (join_raster(houses, raster, reading=each) for each in (DEPTH, GUST))
    np.testing.assert_equal(water.values, [2, 0, NAN, NAN])
    assert water.status.tolist() == [VALUE, DRY, OUTSIDE, OUTSIDE]
    np.testing.assert_equal(wind.values, [2, NAN, NAN, NAN])
    assert wind.status.tolist() == [VALUE, UNKNOWN, OUTSIDE, OUTSIDE]


@pytest.mark.parametrize("house", [box(4, 4, 12, 12), box(3.5, 3.7, 12.6, 12.2), "POINT (7 9)"])
@pytest.mark.parametrize("statistic", ["mean", "centroid", "minimum"])
def test_a_hole_cut_out_for_the_building_is_not_dry(house, statistic):
    cells = np.full((8, 8), 2.0)
    cells[2:6, 2:6] = NAN
    assert join_raster(shapes(house), grid(cells, 2), statistic, DEPTH).values == pytest.approx(2)
    as_zero = replace(DEPTH, nodata="zero")
    assert join_raster(shapes(house), grid(cells, 2), "minimum", as_zero).values == [0]


def test_half_a_footprint_on_the_shore_is_half_as_deep():
    cells = np.tile([2, 2, 2, NAN, NAN, NAN], (6, 1))
    house = shapes(box(10, 10, 50, 50))
    assert join_raster(house, grid(cells), "mean", DEPTH).values == [1]
    assert join_raster(house, grid(cells), "coverage", DEPTH).values == [0.5]


def test_a_water_level_never_gives_a_negative_depth():
    houses = shapes(box(5, 0, 15, 10), box(5, 0, 15, 10), box(21, 1, 29, 9))
    joined = join_raster(houses, grid([[5, NAN, NAN]]), reading=LEVEL)
    np.testing.assert_equal(joined.values, [5, 5, NAN])
    assert joined.relative_to(np.array([4.0, 6, 7]), LEVEL.quantity).tolist() == [1, 0, 0]


@pytest.mark.parametrize("marker", [-9999, -3.4e38, 3.4e38, NAN, -32768, 65535])
def test_undeclared_nodata_enters_no_statistic(marker):
    raster = grid(GUST.clean(np.array([[40, marker]], np.float32)))
    assert join_raster(shapes(box(0, 0, 20, 10)), raster, reading=GUST).values == [40]


def test_broken_geometry_keeps_its_row():
    bow_tie, flat = "POLYGON ((1 1, 9 9, 9 1, 1 9, 1 1))", "POLYGON ((1 1, 5 5, 9 9, 1 1))"
    joined = join_raster(shapes(bow_tie, flat, "POLYGON EMPTY", None), grid([[7]]))
    np.testing.assert_equal(joined.values, [7, 7, NAN, NAN])


def test_longitudes_from_0_to_360_and_south_up():
    world = Grid.from_array(
        np.array([[1.0, 2], [3, 4]]), (180, 0, 0, 0, 90, -90), LOCAL.geodetic_crs
    )
    points = shapes("POINT (-85 30)", "POINT (120 -10)", crs=4326)
    assert join_raster(points, world).values.tolist() == [4, 1]
