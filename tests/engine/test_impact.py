import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import box

from damagecast_engine.geometry.shapes import Shapes
from damagecast_engine.impact import summary
from damagecast_engine.impact.allocation import Allocation, cell_polygons, to_areas, to_grid
from damagecast_engine.impact.losses import annual_loss
from damagecast_engine.impact.updating import scaled_to_total, update
from tests.engine.builders import LOCAL, shapes, stars


@given(st.integers(0, 9999), st.booleans())
def test_totals_survive_the_grid_and_the_way_back(seed, by_buildings):
    areas = shapes(*stars(seed, 6, 90_000, 15_000))
    buildings = shapes(*shapely.centroid(stars(seed + 1, 80, 90_000, 1))) if by_buildings else None
    totals = np.random.default_rng(seed).uniform(0, 1000, 6)
    spread, cells = to_grid(areas, 0.1, buildings)
    on_grid = spread.total(totals)
    back = to_areas(shapes(*cell_polygons(cells, 0.1), crs=4326), areas, buildings).total(on_grid)
    assert [on_grid.sum(), back.sum()] == pytest.approx([totals.sum()] * 2)


def test_the_grid_follows_the_buildings():
    area, homes = (
        shapes(box(0, 0, 0.3, 0.1), crs=4326),
        shapes(*shapely.points([0.05, 0.06, 0.07, 0.25], 0.05), crs=4326),
    )
    assert to_grid(area, 0.1, homes)[0].total(np.array([100])).tolist() == [75, 25]
    assert to_grid(area, 0.1)[0].total(np.array([90])) == pytest.approx([30] * 3)


def test_a_total_is_as_unsure_as_its_event():
    total, low, high, most = summary.damaged(np.full(30_000, 0.25), np.ones(30_000)).overall(
        0.42, 0.9
    )
    assert (total, most) == (7500, 30_000)
    assert low < 0.5 * total
    assert high > 1.7 * total


def test_an_area_without_predictions_is_unknown_and_an_empty_one_is_zero():
    amount = summary.damaged(np.array([0.5, np.nan, np.nan]), np.ones(3))
    np.testing.assert_equal(
        amount.by(Allocation.whole(np.array([0, 0, 1]), 3), 0.4, 0.9)[0], [0.5, np.nan, 0]
    )


def test_annual_loss_in_any_order():
    expected = 0.01 * 1000 + (0.1 - 0.01) * 600 + (0.5 - 0.1) * 100
    assert annual_loss(np.array([[200.0, 1000, 0]]), np.array([10.0, 100, 2])) == pytest.approx(
        expected
    )


def test_inspections_correct_their_own_village_most():
    random = np.random.default_rng(0)
    village = np.arange(3000) % 3
    places = Shapes.from_points(
        random.normal(0, 150, (3000, 2)) + 20_000 * village[:, None], LOCAL
    ).places
    predicted, rows = np.full((3000, 1), 0.2), np.flatnonzero(village < 2)[:400]
    predicted[-1] = 0
    found = 1.0 * (random.random((400, 1)) < np.where(village[rows], 0.3, 0.8)[:, None])
    updated = update(predicted, places, rows, found)[:, 0]
    means = [updated[village == each].mean() for each in range(3)]
    assert means[:2] == pytest.approx([0.8, 0.3], abs=0.07)
    assert 0.3 < means[2] < 0.7
    assert updated[-1] == 0


def test_scaling_meets_a_known_total_and_keeps_the_order():
    predicted = np.array([[0.9, 0.5], [0.3, 0.1], [0, 0]])
    scaled = scaled_to_total(predicted, np.array([10, 10, 10]), 1, 12)
    assert scaled[:, 1].sum() * 10 == pytest.approx(12)
    assert (np.diff(scaled, axis=0) < 0).all()
    assert not scaled[2].any()
