"""Any bytes give a result or a clear error, and input past a limit is refused cheaply."""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damagecast_engine.cyclones.fixes import choose
from damagecast_engine.cyclones.track import tracks_by_member
from damagecast_engine.cyclones.track_tables import read_any_table
from damagecast_engine.errors import InputError
from damagecast_engine.feedback import SILENT
from damagecast_engine.hazard.shakemap import from_xml, from_zip
from damagecast_engine.importing.curve_tables import CurveTable
from damagecast_engine.importing.nrml import read_nrml
from damagecast_engine.io.model_file import load_model
from damagecast_engine.io.tables import read_table
from damagecast_engine.io.tracks import read_track_file
from damagecast_engine.io.xml_files import parse_xml
from damagecast_engine.library import predict
from damagecast_engine.report.card import summary, write_card
from tests.engine import samples

STORED = Path(__file__).with_name("stored_models")
ROWS = pd.read_csv(STORED / "rows.csv")


def track(path):
    table = partial(
        read_any_table,
        mapping=(),
        wind_unit="kt",
        radius_unit="km",
        ten_minute=False,
        feedback=SILENT,
    )
    tracks_by_member(choose(read_track_file(path, None, table), "*", "latest"))


def curves(path):
    CurveTable(read_table(path).to_pandas()).read().model().check()


READERS = [
    (samples.HURDAT, track),
    (samples.ATCF, track),
    (samples.IBTRACS, track),
    (
        "time,lat,lon,wind,rmax\n2030-01-01 06:00,10,120,80,30\n2030-01-01 12:00,11,119,90,25\n",
        track,
    ),
    ("depth_m,a,b\n0,0,0.1\n1,0.5,0.6\n2,1,1\n", curves),
    ("curve,measure,unit,state,median,beta\nA,PGA,g,low,0.2,0.5\nA,PGA,g,high,0.4,0.5\n", curves),
    (samples.NRML, lambda path: read_nrml(parse_xml(path.read_bytes(), "a")).model().check()),
    (samples.SHAKEMAP, lambda path: from_xml(parse_xml(path.read_bytes(), "a"), "PGA", "a")),
    ("PK", lambda path: from_zip(path.read_bytes(), "PGA", "a")),
    ((STORED / "linear_ratio.dcmodel").read_bytes(), load_model),
]
NOISE = st.binary(max_size=3) | st.sampled_from(
    [b",", b"\n", b'"', b"-", b"0", b"9e999", b"nan", b" ", b";"]
)


@pytest.mark.parametrize(("good", "read"), READERS, ids=range(len(READERS)))
@settings(max_examples=150)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), NOISE), max_size=3))
def test_damaged_files_give_a_result_or_a_clear_error(tmp_path_factory, good, read, edits):
    content = good if isinstance(good, bytes) else good.encode()
    for where, cut, noise in edits:
        at = int(where * len(content))
        content = content[:at] + noise + content[at + cut :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(content)
    try:
        read(path)
    except InputError as error:
        message = str(error)
    else:
        message = "It was read as it is."
    assert len(message.split()) > 2


def rewritten(source, path, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def leaves(value, route=()):
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value[:3])
        if isinstance(value, list)
        else ()
    )
    return [route] * bool(route) + [
        found for key, item in inner for found in leaves(item, (*route, key))
    ]


@settings(max_examples=400)
@given(st.sampled_from(sorted(STORED.glob("*.dcmodel"))), st.data())
def test_an_edited_model_is_refused_or_predicts_in_range(tmp_path_factory, source, data):
    arrays = zipfile.ZipFile(source).namelist()[1:]
    victim = data.draw(st.sampled_from(["model.json"] * (1 + len(arrays)) + arrays))

    def change(name, content):
        if name != victim:
            return content
        if name == "model.json":
            document = parent = json.loads(content)
            *route, last = data.draw(st.sampled_from(leaves(document)))
            for key in route:
                parent = parent[key]
            parent[last] = data.draw(
                st.sampled_from([None, -1, 10**9, "x", [], {}, [[]], "arrays/0.npy"])
            )
            return json.dumps(document)
        array, file = np.load(io.BytesIO(content)), io.BytesIO()
        if array.size:
            array.flat[data.draw(st.integers(0, array.size - 1))] = data.draw(
                st.sampled_from([-7, -1, 0, 1, 2**30])
            )
        np.save(
            file,
            data.draw(
                st.sampled_from([array, array[:-1], array.ravel(), array.astype(np.float32)])
            ),
        )
        return file.getvalue()

    folder, chances = tmp_path_factory.getbasetemp(), pd.DataFrame()
    with suppress(InputError), np.errstate(all="ignore"):
        model = load_model(rewritten(source, folder / "edited.dcmodel", change))
        summary(model)
        write_card(folder / "card.html", model)
        chances = predict(model, ROWS).filter(regex=r"pred_(p\d|value)")
    assert not ((chances < 0) | (chances > 1)).any(axis=None)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    def newer(name, content):
        return content.replace(b'"format": 1', b'"format": 99')

    with pytest.raises(InputError, match="Upgrade the plugin"):
        load_model(rewritten(STORED / "linear_ratio.dcmodel", tmp_path / "new.dcmodel", newer))


PAST_A_LIMIT = """
import resource, signal, sys, zipfile
import numpy as np, pandas as pd, shapely
from damagecast_engine import library
from damagecast_engine.cyclones import fixes, track
from damagecast_engine.errors import InputError
from damagecast_engine.geometry.shapes import Shapes
from damagecast_engine.impact.allocation import to_grid
from damagecast_engine.models.inputs import Input, Labels

with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as bomb:
    bomb.writestr("model.json", "{}")
    bomb.writestr("arrays/0.npy", "0")
    bomb.infolist()[1].file_size = 3_000_000_000
many = np.arange(200_001.0)
storm = fixes.complete(pd.DataFrame({"time": many * 3600, "lon": 0.0, "lat": 0.0, "p_hpa": 950.0}))
cases = [
    lambda: library.load_model(sys.argv[1]),
    lambda: library.train(pd.DataFrame({"x": many, "y": many}), "y", ["x"], states="a," * 21),
    lambda: Input.describe("id", "category", Labels(many.astype(int), list(map(str, many)))),
    lambda: to_grid(Shapes.from_shapely([shapely.box(-170, -80, 170, 80)], 4326), 0.001),
    lambda: fixes.choose(storm, None, None),
    lambda: track.Track.of(storm[::50_000]),
]
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (1 << 31),) * 2)
signal.alarm(60)
for case in cases:
    try:
        case()
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(tmp_path):
    command = [sys.executable, "-c", PAST_A_LIMIT, tmp_path / "bomb.dcmodel"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert ["more than the limit" in line for line in said] == [True] * 6
