import gzip
from functools import partial

import numpy as np
import pytest

from damagecast_engine.cyclones.fixes import choose
from damagecast_engine.cyclones.track_tables import read_any_table
from damagecast_engine.errors import InputError
from damagecast_engine.feedback import SILENT
from damagecast_engine.io.tracks import read_track_file
from damagecast_engine.units import KNOT
from tests.engine.samples import ATCF, HURDAT, IBTRACS
from tests.public_data import DATA, needs_data


def read(tmp_path, text, name="track.txt", aid=None, mapping=(), unit=None):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    table = partial(
        read_any_table,
        mapping=mapping,
        wind_unit=unit,
        radius_unit=None,
        ten_minute=False,
        feedback=SILENT,
    )
    return read_track_file(tmp_path / name, aid, table)


@pytest.mark.parametrize("with_rmax", [True, False])
def test_hurdat_in_both_layouts(tmp_path, with_rmax):
    text = HURDAT if with_rmax else HURDAT.replace("   15\n", "\n")
    fix = choose(read(tmp_path, text), "alpha 2031", None).iloc[0]
    assert (fix.storm, fix.lat, fix.lon, fix.p_hpa) == ("AL012031", 25.5, -80.1, 950)
    assert (fix.vmax_ms, fix.r34_se, fix.r64_nw) == pytest.approx(
        (100 * KNOT, 90 * 1852, 10 * 1852)
    )
    assert fix.rmax_m == pytest.approx(15 * 1852 if with_rmax else np.nan, nan_ok=True)


def test_an_ambiguous_storm_lists_the_candidates(tmp_path):
    with pytest.raises(InputError, match=r"AL012030 \(ALPHA 2030\).*AL012031"):
        choose(read(tmp_path, HURDAT), "alpha", None)


def test_atcf_runs_aids_and_radii(tmp_path):
    official = read(tmp_path, gzip.compress(ATCF.encode()), "a.dat.gz")
    with pytest.raises(InputError, match=r"Choose a RUN.*2030-09-01T00:00:00Z.*T06"):
        choose(official, None, None)
    fixes = choose(official, None, "2030090100")
    assert fixes.lon.tolist() == [179.5, -179.5]
    assert fixes.lat.tolist() == [-15, -16]
    assert fixes[["r34_ne", "r50_sw"]].iloc[0].tolist() == [100 * 1852, 30 * 1852]
    assert np.isnan(fixes.p_hpa.iloc[1])
    assert set(read(tmp_path, ATCF, aid="AP").member) == {"AP01", "AP02"}


def test_ibtracs_with_its_row_of_units(tmp_path):
    fixes = choose(read(tmp_path, IBTRACS, "ibtracs.csv"), "beta", None)
    assert fixes.vmax_ms.tolist() == pytest.approx([100 * KNOT, 100 * KNOT])
    assert fixes.lon.tolist() == [179, -179]


def test_any_table_through_a_mapping(tmp_path):
    text = "When;Lat;Lon;V\n13.09.2030 06:00;10,5;120;100\n13.09.2030 12:00;11;119;90\n"
    mapping = [["time", "when"], ["wind", "V"]]
    with pytest.raises(InputError, match="Set WIND_UNIT"):
        read(tmp_path, text, mapping=mapping)
    fixes = read(tmp_path, text, mapping=mapping, unit="km/h")
    assert fixes.vmax_ms.tolist() == pytest.approx([100 / 3.6, 25])
    assert np.diff(fixes.time) == [6 * 3600]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HURDAT[:-30], "Line 5 is cut off"),
        (HURDAT.rsplit("\n", 2)[0], "cut off after line 4"),
        (HURDAT.replace("25.5N", "25.5X"), "Line 4 is cut off or is not HURDAT2"),
        (HURDAT.replace("25.5N", "95.5N"), "Line 4 has the impossible lat"),
        (ATCF[:-25], "Line 6 is cut off"),
        ("name,height\nsomething,3\n", "line 1, has no column for 'time'"),
    ],
)
def test_a_cut_off_or_wrong_file_names_the_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@needs_data
def test_an_ecmwf_ensemble_and_a_cut_off_one(tmp_path):
    content = (DATA / "typhoon/forecast/chanthu_2021091000_eps.bufr").read_bytes()
    fixes = choose(read(tmp_path, content, "a.bufr"), "chanthu", None)
    assert fixes.members.max() >= 51
    first = fixes[fixes.time == fixes.issued]
    assert (first.lon.median(), first.lat.median()) == pytest.approx((124, 17), abs=1)
    with pytest.raises(InputError, match="is cut off"):
        read(tmp_path, content[:-900], "a.bufr")


@pytest.mark.parametrize("header", ["wind_kt", "Wind Kt", "Max wind (kt)", "Wind speed [kt]"])
def test_headers_may_be_words(tmp_path, header):
    fixes = read(tmp_path, f"Date time,Lon,Lat,{header}\n2030-09-13,-86,27,90\n", "track.csv")
    assert fixes["vmax_ms"].tolist() == pytest.approx([90 * KNOT])
