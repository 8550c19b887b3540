import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.stats import lognorm, norm

from damagecast_engine.errors import InputError
from damagecast_engine.hazard.shakemap import from_xml, from_zip
from damagecast_engine.importing.curve_tables import CurveTable
from damagecast_engine.importing.nrml import read_nrml
from damagecast_engine.io.tables import parse_table
from damagecast_engine.io.xml_files import parse_xml
from damagecast_engine.learners.recipe import Recipe
from damagecast_engine.learners.survey import Survey
from damagecast_engine.models.matching import match_fields, read_inputs
from damagecast_engine.models.outcomes import Ratio
from tests.engine.samples import NRML, SHAKEMAP


def table(text, **options):
    return CurveTable(parse_table(text, "curves.csv").to_pandas(), **options).read()


def predict(model, **fields):
    frame = pd.DataFrame(fields)
    return model.predict(read_inputs(model, frame, match_fields(model, list(frame))))


@pytest.mark.parametrize(
    "text",
    [
        "depth_m,house\n0,0.2\n1,0.6\n2,1\n",
        "depth_m,house,remarks\n0,0.2,checked\n1,0.6,\n2,1,\n",
        "curve,depth_m,ratio\ncaf\u00e9,0,0.2\ncafe\u0301,1,0.6\ncaf\u00e9,2,1\n",
        "Depth (cm);house\n200;100\n0;20\n100;60\n",
        "curve,depth_m,ratio\nhouse,0,0.2\nhouse,1,0.6\nhouse,2,1\n",
    ],
)
def test_a_depth_curve_applies_only_where_there_is_water(text):
    found = predict(table(text).model(), depth_m=[0, 0.5, 9, None])
    np.testing.assert_allclose(found[:, 0], [0, 0.4, 1, np.nan])


def test_water_below_the_floor_differs_from_dry():
    model = table("depth_m,basement\n-1,0.1\n0,0.2\n1,0.5\n").model()
    assert predict(model, depth_m=[0.3, 0], floor_m=[0.9, 0.6])[:, 0] == pytest.approx([0.14, 0])


def test_hazus_columns_are_feet_above_the_floor():
    model = table("BldgDmgFnID,ft02m,ft01m,ft00,ft01,ft02\n105,0,4,10,20,30\n").model()
    assert predict(model, depth_m=[0.3048], floor_m=[0.6096])[0] == pytest.approx(0.04)
    assert np.isnan(predict(model, depth_m=[0.3], floor_m=[-9999])).all()


def test_unmapped_classes_get_no_prediction():
    model = table("depth_m,home,shop\n0,0,0\n1,0.4,0.2\n").model(
        [["House", "home"], ["flat", "HOME"]], "use"
    )
    frame = pd.DataFrame({"depth_m": 1.0, "use": [" house", "greenhouse", None]})
    found = model.predict(model.read(frame))
    notes = model.notes(model.read(frame), found)
    np.testing.assert_equal(found[:, 0], [0.4, np.nan, np.nan])
    assert [notes.texts[code] for code in notes.codes] == [
        None,
        "no prediction: use is not mapped",
        "no prediction: use is unknown",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "curve,measure,unit,state,median,beta\nA,PGA,%g,heavy,40,0.5\nA,PGA,%g,light,20,0.5\n",
        "im,class,beta,median_g_light,median_g_heavy\nPGA,A,0.5,0.2,0.4\n",
    ],
)
def test_hazard_uncertainty_widens_lognormal_curves(text):
    model = table(text).model()
    assert model.outcome.names == ["none", "light", "heavy"]
    margins = np.log(0.25 / np.array([0.2, 0.4]))
    assert predict(model, PGA=[0.25])[0] == pytest.approx(norm.cdf(margins / 0.5))
    assert predict(model, pga_g=[0.25], pga_sigma=[0.6])[0] == pytest.approx(
        norm.cdf(margins / np.hypot(0.5, 0.6)), abs=1e-5
    )


def test_nrml_curves_each_use_their_own_measure():
    model = read_nrml(parse_xml(NRML.encode(), "a.xml")).model()
    found = predict(
        model, **{"class": ["stone"] * 3 + ["frame"]}, pga_g=[0.04, 0.075, 0.2, None], sa06_g=0.5
    )
    assert found[:3] == pytest.approx(np.array([[0, 0], [0.1, 0], [0.5, 0.2]]))
    shape = np.log(1.16) ** 0.5
    assert found[3] == pytest.approx(lognorm(shape, scale=np.array([0.5, 1]) / 1.16**0.5).cdf(0.5))
    with pytest.raises(InputError, match=r"SA\(0.6\)"):
        predict(model, **{"class": ["frame"]}, pga_g=[0.2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("depth_m,a\n0,0\n1,0.5\n2,0.4\n", "'a' falls at row 3"),
        ("depth_m,a\n1,0.5\n1,0.6\n", "repeats a hazard value at row 2"),
        ("depth,a\n0,0\n1,0.5\n", "Set UNIT"),
        ("im,class,beta,median_g_1,median_g_2\nPGA,A,0.5,0.4,0.2\n", "do not rise"),
        ("x,y\n0,0\n", "no layout of curves"),
    ],
)
def test_a_faulty_table_names_the_fault(text, message):
    with pytest.raises(InputError, match=message):
        table(text).model()


def test_xml_entities_are_refused():
    with pytest.raises(InputError, match="entities"):
        parse_xml(b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "a.xml")


def test_a_prior_decides_only_where_the_survey_is_thin():
    prior = table("gust_ms,any\n0,0\n30,0\n50,0.2\n90,1\n").model()
    gusts = np.random.default_rng(0).uniform(50, 60, 600)
    seen = Survey.build(pd.DataFrame({"gust_ms": gusts}), gusts / 100, Ratio(), ["gust_ms"])
    model = Recipe(prior=prior).fit(seen)
    assert predict(model, gust_ms=[0, 25, 40, 55, 85])[:, 0] == pytest.approx(
        [0, 0, 0.1, 0.54, 0.9], abs=0.01
    )
    sweep = model.predict({"gust_ms": np.linspace(0, 100, 999)})
    assert (np.diff(sweep[:, 0]) >= -1e-12).all()


def test_a_shakemap_is_in_g_with_cells_centred_on_its_points():
    found = from_xml(parse_xml(SHAKEMAP.encode(), "grid.xml"), "PGA", "grid.xml")
    assert found.median == pytest.approx(np.array([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]]))
    assert found.sigma[:, 0].tolist() == [0.5, 0.6]
    assert found.affine == (1, 0, 9.5, 0, -1, 41.5)
    with pytest.raises(InputError, match="5 of its 6 rows"):
        from_xml(parse_xml(SHAKEMAP.replace("12 40 6 60 0.6", "").encode(), "a"), "PGA", "a")


def test_zipped_rasters_hold_logs():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(
            "pgv_mean.hdr",
            "BYTEORDER LSBFIRST NROWS 1 NCOLS 2 ULXMAP 10 ULYMAP 41 XDIM 1 YDIM 1 NODATA 999",
        )
        archive.writestr("pgv_mean.flt", np.array([np.log(25), 999], "<f4").tobytes())
    np.testing.assert_allclose(
        from_zip(content.getvalue(), "PGV", "a.zip").median, [[0.25, np.nan]], 1e-6
    )
