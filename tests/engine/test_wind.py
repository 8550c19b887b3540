import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from damagecast_engine.cyclones.fixes import RADII, complete
from damagecast_engine.cyclones.forecast import forecast
from damagecast_engine.cyclones.track import Track
from damagecast_engine.cyclones.wind import Sites, exposure
from damagecast_engine.errors import InputError
from damagecast_engine.hazard.rain import accumulate, series_order
from damagecast_engine.models.bands import Bands

SPHERE = Geod(a=6_371_008.8, f=0)


def track(lon, lat, **more):
    given = {"p_hpa": 940.0, "p_outer": 1010.0, "rmax_m": 30_000.0} | more
    fixes = pd.DataFrame({"time": np.arange(len(lon)) * 21_600.0, "lon": lon, "lat": lat, **given})
    return Track.of(complete(fixes))


def at(storm, lon, lat):
    return exposure(storm, Sites.at(np.column_stack(np.broadcast_arrays(lon, lat)).astype(float)))


@given(st.integers(0, 999), st.floats(900, 1000), st.floats(5, 40))
def test_a_standing_storm_has_hollands_profile(seed, pressure, latitude):
    lon, lat = np.random.default_rng(seed).uniform(-4, 4, (2, 300)) + np.array([[0], [latitude]])
    radius = SPHERE.inv(0 * lon, 0 * lon + latitude, lon, lat)[2]
    deficit, coriolis = 1010 - pressure, radius * 7.29e-5 * np.sin(np.radians(latitude))
    b = np.clip(-4.4e-5 * deficit**2 + 0.01 * deficit - 0.014 * latitude + 1, 1, 2.5)
    core = (30_000 / radius) ** b
    expected = np.sqrt(b / 1.15 * 100 * deficit * core * np.exp(-core) + coriolis**2) - coriolis
    found = at(track([0, 0], [latitude] * 2, p_hpa=pressure), lon, lat)
    clear = np.abs(radius - 300_000) > 200
    assert found["wind_ms"][clear] == pytest.approx(
        (expected * (radius < 300_000))[clear], abs=0.03
    )
    assert found["track_m"] == pytest.approx(radius, abs=1)


def test_the_strong_side_is_right_in_the_north_and_left_in_the_south():
    north = at(track([2, 1, 0, -1], [15] * 4), 0.5, [15.3, 14.7])["wind_ms"]
    south = at(track([2, 1, 0, -1], [-15] * 4), 0.5, [-15.3, -14.7])["wind_ms"]
    assert north[0] > north[1] + 5
    assert south == pytest.approx(north)


def test_the_antimeridian_changes_nothing():
    lon = np.linspace(-1, 1, 41)
    plain = at(track([-2, -1, 1, 2], [-17] * 4), lon, -17.3)
    crossing = at(track([178, 179, -179, -178], [-17] * 4), (lon + 360) % 360 - 180, -17.3)
    for measure, values in plain.items():
        assert crossing[measure] == pytest.approx(values)


def test_hours_follow_the_quadrant_radii_where_there_are_any():
    radii = dict.fromkeys(RADII, 0.0) | {"r34_ne": 400_000.0, "r34_sw": 50_000.0}
    found = at(track([0, 0, 0], [20] * 3, vmax_ms=20.0, **radii), [2.4, -0.5], [22.4, 19.5])
    assert found["hours_34kt"].tolist() == [12, 0]
    assert at(track([0, 0, 0], [20] * 3), 0.3, 20)["hours_64kt"] == [12]


def test_missing_pressure_and_radius_are_estimated():
    storm = track([-80, -80], [25, 25], p_hpa=np.nan, rmax_m=np.nan, vmax_ms=100 * 1852 / 3600)
    assert storm.pressure[0] == pytest.approx(1026.3401 - 0.05504 * 25 + 0.03536 * 80 - 73.57)
    assert storm.rmax[0] == pytest.approx(1852 * (15.727 + (storm.pressure[0] - 940) / 40 * 10.015))


def noisy_bands():
    random = np.random.default_rng(0)
    predicted = random.beta(0.5, 6, 20_000)
    return Bands.fit(predicted, (predicted * random.lognormal(-0.32, 0.8, 20_000)).clip(0, 1))


def test_a_forecast_below_the_threshold_still_has_a_chance():
    result = forecast(np.full((10, 200), 0.06), np.ones(200), noisy_bands(), 0.5, 0.1, 0.9)
    assert result.chance == pytest.approx(0.15, abs=0.05)
    assert np.log(result.totals).std() == pytest.approx(0.5, abs=0.08)
    assert result.totals.mean() == pytest.approx(12, rel=0.1)


def test_totals_are_taken_member_by_member_and_misses_count():
    # Each of two members hits one area, and two miss.
    predicted = np.array([[0.5, 0], [0, 0.5], [0, 0], [0, 0]])
    result = forecast(predicted, np.array([100, 100]), None, 0.01, 0.1, 0.9)
    assert (result.expected.tolist(), result.chance.tolist()) == ([0.125] * 2, [0.25] * 2)
    assert result.totals.max() < 55
    assert np.bincount(result.passing).tolist() == [1000, 1000]


def test_the_heaviest_rain_is_a_sliding_window():
    series = np.random.default_rng(0).exponential(2, (30, 3))
    series[7, 2] = np.nan
    windows = [
        np.lib.stride_tricks.sliding_window_view(series, n, axis=0).sum(axis=2).max(axis=0)
        for n in (2, 8)
    ]
    np.testing.assert_allclose(accumulate(series, 3), [series.sum(axis=0), *windows])


def test_rain_files_are_ordered_by_their_names_and_gaps_are_refused():
    names = [
        f"3B-HHR.MS.MRG.3IMERG.20301108-S{time}00-E005959.tif" for time in ("0100", "0000", "0030")
    ]
    order, step = series_order(names, None)
    assert (order.tolist(), step) == ([1, 2, 0], 0.5)
    with pytest.raises(InputError, match=r"2 hours apart, not 0\.5"):
        series_order([*names, names[0].replace("S0100", "S0300")], None)
