import geopandas
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from damagecast_engine.features import shielding
from damagecast_engine.features.density import count_neighbours
from damagecast_engine.geometry.nearest import nearest_on_outline
from damagecast_engine.geometry.shapes import Shapes
from tests.engine.builders import shapes, stars
from tests.public_data import DATA, needs_data


def exposure(buildings, coast, footprints=None):
    distances, targets = nearest_on_outline(buildings.places, coast)
    return distances, shielding.count_shielding(buildings, targets, footprints or buildings)


def plain_shapely(footprints, coast, radius):
    centres = shapely.centroid(footprints)
    rays = shapely.shortest_line(centres, coast)
    ray, hit = shapely.STRtree(footprints).query(rays, predicate="intersects")
    near, _ = shapely.STRtree(centres).query(centres, predicate="dwithin", distance=radius)
    return (
        shapely.length(rays),
        np.bincount(ray[ray != hit], minlength=len(rays)),
        np.bincount(near) - 1,
    )


def test_each_house_in_a_row_is_shielded_by_those_before_it():
    houses = shapes(*(shapely.box(0, y, 10, y + 10) for y in (20, 40, 60)), None)
    distances, counts = exposure(houses, shapes("LINESTRING (-99 0, 99 0)"))
    np.testing.assert_allclose(distances, [25, 45, 65, np.nan], atol=1e-3)
    np.testing.assert_equal(counts, [0, 1, 2, np.nan])


def test_a_survey_point_does_not_count_the_footprint_that_it_stands_in():
    town = shapes(*(shapely.box(0, y, 10, y + 10) for y in (20, 40, 60)))
    survey = shapes("POINT (2 62)", "POINT (2 55)")
    assert exposure(survey, shapes("LINESTRING (-99 0, 99 0)"), town)[1].tolist() == [2, 2]
    assert count_neighbours(survey, town, 25).tolist() == [1, 2]


def test_a_courtyard_house_is_known_in_a_copy_of_its_layer():
    ring = shapely.box(0, 20, 30, 50).difference(shapely.box(5, 25, 25, 45))
    coast = shapes("LINESTRING (-99 0, 99 0)")
    assert exposure(shapes(ring), coast, shapes(ring))[1].tolist() == [0]
    assert count_neighbours(shapes(ring), shapes(ring), 50).tolist() == [0]


@given(st.integers(0, 10_000), st.sampled_from([7, 4096]))
def test_counts_equal_shapelys_however_the_town_is_divided(seed, district):
    footprints, coast = stars(seed, 120, 400, 20), stars(seed + 1, 1, 400, 500)[0].boundary
    expected = plain_shapely(footprints, coast, 60)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shielding, "_DISTRICT_SIZE", district)
        town = shapes(*footprints)
        assert exposure(town, shapes(coast))[1].tolist() == expected[1].tolist()
    assert count_neighbours(town, town, 60).tolist() == expected[2].tolist()


def test_towns_on_both_sides_of_the_earth_get_their_own_counts():
    places = [(-97, 28), (-80, 26), (125, 11), (179.9995, -17)]
    houses = [
        shapely.box(x, y + i * 3e-4, x + 1e-4, y + i * 3e-4 + 1e-4)
        for x, y in places
        for i in (1, 2, 3)
    ]
    coast = shapes(
        *(shapely.LineString([(x - 0.01, y), (x + 0.01, y)]) for x, y in places), crs=4326
    )
    town = shapes(*houses, crs=4326)
    assert exposure(town, coast)[1].tolist() == [0, 1, 2] * 4
    assert count_neighbours(town, town, 40).tolist() == [1, 2, 1] * 4


@needs_data
def test_fort_myers_beach_equals_plain_shapely():
    buildings = geopandas.read_file(DATA / "hurricane/fort_myers_beach.geojson")
    land = geopandas.read_file(DATA / "hurricane/coastline_gulf.gpkg")
    true_to_scale = "+proj=tmerc +lat_0=26.43 +lon_0=-81.92 +k=1 +datum=WGS84"
    nearby = land.geometry.map(lambda g: g.boundary if g.area else g).clip(
        (-82.3, 26.1, -81.5, 26.8)
    )
    coast = nearby.segmentize(0.002).to_crs(true_to_scale).union_all()
    expected = plain_shapely(buildings.to_crs(true_to_scale).geometry.to_numpy(), coast, 100)

    town = Shapes.from_shapely(buildings.geometry, buildings.crs)
    distances, counts = exposure(town, Shapes.from_shapely(land.geometry, land.crs))
    assert distances == pytest.approx(expected[0], abs=0.01)
    assert counts.tolist() == expected[1].tolist()
    assert count_neighbours(town, town, 100).tolist() == expected[2].tolist()
