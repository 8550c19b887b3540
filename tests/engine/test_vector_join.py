import numpy as np
import pytest
from shapely import Point, box

from damagecast_engine.hazard.points import join_points
from damagecast_engine.hazard.quantities import DRY, OUTSIDE, QUANTITIES, VALUE, Reading
from damagecast_engine.hazard.zones import join_zones, largest_zone
from tests.engine.builders import shapes

GRID = shapes(*(Point(x, y) for y in (0, 100) for x in (0, 100)))
VALUES = np.array([10.0, 20, 30, 40])


def test_nearest_point_and_the_greater_of_a_tie():
    joined = join_points(shapes(Point(10, 80), Point(50, 0)), GRID, VALUES, Reading())
    assert joined.values.tolist() == [30, 20]


def test_interpolation_is_exact_at_a_point_and_even_between_them():
    joined = join_points(shapes(Point(0, 0), Point(50, 50)), GRID, VALUES, Reading(), True)
    assert joined.values == pytest.approx([10, 25])


def test_a_building_far_from_the_grid_is_outside_unless_the_user_allows_it():
    far = shapes(Point(-900, 0))
    assert join_points(far, GRID, VALUES, Reading()).status == [OUTSIDE]
    assert join_points(far, GRID, VALUES, Reading(), False, 1000).values == [10]


def test_zones_count_by_area():
    zones = shapes(box(0, 0, 10, 10), box(10, 0, 20, 10))
    house = shapes(box(8, 1, 16, 5))
    assert join_zones(house, zones, np.array([1.0, 3]), "mean", Reading()).values == pytest.approx(
        2.5
    )
    assert largest_zone(house, zones, np.array([0.0, 1]), False).values == [1]


def test_the_highest_of_nested_zones_holds():
    zones = shapes(box(0, 0, 100, 100), box(40, 40, 60, 60))
    houses = shapes(box(45, 45, 50, 50), box(35, 45, 45, 50), Point(50, 50))
    joined = join_zones(houses, zones, np.array([20.0, 40]), "mean", Reading())
    assert joined.values == pytest.approx([40, 30, 40])


def test_between_flood_zones_is_dry_and_beyond_them_is_outside():
    zones = shapes(box(0, 0, 10, 10), box(90, 0, 100, 10))
    houses = shapes(box(5, 1, 15, 5), box(40, 1, 50, 5), box(200, 1, 210, 5))
    joined = join_zones(
        houses, zones, np.array([2.0, 2]), "mean", Reading(QUANTITIES["water_depth"])
    )
    np.testing.assert_allclose(joined.values, [1, 0, np.nan])
    assert joined.status.tolist() == [VALUE, DRY, OUTSIDE]
