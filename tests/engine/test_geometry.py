import pyarrow as pa
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from damagecast_engine.errors import InputError
from damagecast_engine.geometry import wkb
from damagecast_engine.geometry.nearest import nearest_on_outline
from tests.engine.builders import shapes, stars

SAMPLES = [
    "POINT (1 2)",
    "POINT ZM (1 2 3 4)",
    "LINESTRING Z (0 0 1, 4 4 1)",
    "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 1 3, 3 3, 3 1, 1 1))",
    "MULTIPOLYGON M (((0 0 1, 1 0 1, 0 1 1, 0 0 1)), ((5 5 1, 5 8 1, 8 5 1, 5 5 1)))",
    "GEOMETRYCOLLECTION (POLYGON ((0 0, 2 0, 2 2, 0 0)))",
]


@pytest.mark.parametrize("text", SAMPLES)
def test_vertices_and_centroids_equal_shapelys(text):
    geometry = shapely.from_wkt(text)
    flat = shapes(None, geometry, "POINT EMPTY", "POLYGON EMPTY")
    assert flat.present.tolist() == [False, True, False, False]
    assert flat.xy.tolist() == shapely.get_coordinates(geometry).tolist()
    assert flat.centroids[1] == pytest.approx(geometry.centroid.coords[0][:2])


@given(st.sampled_from(SAMPLES), st.integers(0, 200), st.binary(max_size=6), st.booleans())
def test_damaged_wkb_never_reads_past_its_end(text, at, noise, cut):
    good = shapely.to_wkb(shapely.from_wkt(text), flavor="iso")
    bad = good[:at] + noise + (b"" if cut else good[at + len(noise) :])
    xy, path_starts, _, row_starts, failed = wkb.decode(pa.array([bad, good]))
    assert not failed[1]
    assert path_starts[row_starts[1]] <= len(bad) // 16
    assert path_starts[-1] == len(xy)


def test_a_footprint_cut_at_the_antimeridian_keeps_its_centre():
    halves = [
        shapely.box(179.9998, -17, 180, -16.9999),
        shapely.box(-180, -17, -179.9999, -16.9999),
    ]
    centre = shapes(shapely.MultiPolygon(halves), crs=4326).centroids[0]
    assert centre == pytest.approx([179.99995, -16.99995])


def test_metres_labelled_as_degrees_are_refused():
    with pytest.raises(InputError, match="not a longitude and a latitude"):
        _ = shapes("POINT (500000 3000000)", crs=4326).places


@given(st.integers(0, 10_000))
def test_nearest_point_equals_shapelys(seed):
    outline, points = stars(seed, 30, 3000, 900), shapely.centroid(stars(seed + 1, 50, 5000, 1))
    distances, _ = nearest_on_outline(shapes(*points).places, shapes(*outline))
    expected = shapely.distance(points[:, None], shapely.boundary(outline)).min(axis=1)
    assert distances == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("longitude", [-100, -82, 20, 179.8])
def test_distances_are_geodesic_in_every_zone(longitude):
    ends = [((x + 180) % 360 - 180) for x in (-99.5, -81.5, 20.5, 180.3)]
    coast = shapes(*(shapely.Point(x, 60) for x in ends), crs=4326)
    distance, _ = nearest_on_outline(shapes(shapely.Point(longitude, 60), crs=4326).places, coast)
    assert distance[0] == pytest.approx(Geod(ellps="WGS84").inv(0, 60, 0.5, 60)[2], rel=1e-6)
