"""Every algorithm in the provider, on awkward inputs. Parameters are filled in by their names."""

import json

import numpy as np
import pytest
from damagecast.algorithms.base import EngineAlgorithm
from damagecast.algorithms.provider import algorithm_classes
from qgis.core import (
    QgsApplication,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
)

from tests.plugin.layers import names, opened, refused, save, values
from tools.session import Log, run

DECLARED = {
    kind.__name__.lower(): [each.name() for each in kind().declare()]
    for kind in algorithm_classes()
    # `setup` and `writeback` run no job, and have their own tests.
    if issubclass(kind, EngineAlgorithm)
}
every = pytest.mark.parametrize("name", DECLARED)
every_with_a_layer = pytest.mark.parametrize(
    "name", [n for n in DECLARED if "INPUT" in DECLARED[n]]
)
FEET = "EPSG:2238"


def definitions(name):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"damagecast:{name}")
    return {each.name(): each for each in algorithm.parameterDefinitions()}


def made(algorithm, layer, **parameters):
    return run(f"native:{algorithm}", INPUT=layer, **parameters)["OUTPUT"]


@pytest.fixture(scope="module")
def rows(town, trained, tmp_path_factory):
    """Forty buildings in the imagery, with a field for every purpose, and a prediction."""
    layer = made("extractbyextent", trained["HELD_OUT"], EXTENT=str(town / "roofs.gpkg"))
    layer = made(
        "extractbyexpression", layer, EXPRESSION=f"fid <= {sorted(values(layer, 'fid'))[39]}"
    )
    extra = {
        "date": (2, "(2000 + fid) || '-01-01'"),
        "gaps": (2, "if(fid % 7, walls, NULL)"),
        "share": (0, "floor_m / 4"),
    }
    for name, (kind, formula) in extra.items():
        layer = made("fieldcalculator", layer, FIELD_NAME=name, FIELD_TYPE=kind, FORMULA=formula)
    return save(layer, tmp_path_factory.mktemp("rows") / "rows.gpkg")


@pytest.fixture(scope="module")
def arguments(town, trained, rows, tmp_path_factory):
    """A function that gives any algorithm's parameters."""
    folder = tmp_path_factory.mktemp("arguments")
    (folder / "costs.csv").write_text("field,share\nshare,0.5\n")
    (folder / "track.csv").write_text(
        "time,lon,lat,pressure\n2030-01-01,-86,29,940\n2030-01-02,-86.2,31,950\n"
    )
    roofs = run(
        "trainroofs",
        INPUT=town / "roofs.gpkg",
        FIELD="label",
        IMAGERY=town / "imagery.tif",
        SIZE=56,
    )
    by_name = {
        **dict.fromkeys(["HAZARD", "DEM", "DSM", "RASTERS"], town / "ground.tif"),
        **dict.fromkeys(["COASTLINE", "SOURCE"], town / "coast.gpkg"),
        "TRACK": run("importtrack", FILE=folder / "track.csv")["OUTPUT"],
        "MODEL": trained["MODEL"],
        "IMAGERY": town / "imagery.tif",
        "COSTS": folder / "costs.csv",
        "TARGET": "damage",
        "STATES": "none,minor,major,destroyed",
        "HAZARD_FIELDS": "gust_ms",
        "FIELD": "gaps",
        "PLACE": "walls",
        "LOSSES": ["share", 10, "floor_m", 100],
        "STATE_RATIOS": "0,0.1,0.5,1",
        "VALUE": "year_built",
        "STEP_HOURS": 3,
        "FOOTPRINTS": town / "buildings.gpkg",
        "LEARNER": "lda",
        "LEARNERS": "lda",
        "VALIDATION": "k_fold",
        "SIZE": 56,
    }
    particular = {
        "classifyroofs": {"MODEL": roofs["MODEL"], "EXACT": True},
        "damagehistory": {"TARGET": "share"},
        "importmodel": {"FILE": town / "fragility.csv"},
        "importshakemap": {"FILE": town / "shakemap.xml"},
        "importtrack": {"FILE": town / "forecast.csv"},
        "joinhazardvector": {"HAZARD": rows, "HAZARD_FIELD": "gust_ms"},
        "preparesurvey": {"YEAR_BUILT": "year_built", "EVENT_DATE": "2030"},
        "selectfeatures": {"METHOD": "correlation"},
        "spreadtogrid": {"FIELDS": "share"},
        "summarise": {"AREAS": town / "districts.gpkg"},
    }

    def of(name, layer):
        found = definitions(name)
        chosen = {
            key: value
            for key, value in by_name.items()
            if key in found and not found[key].isDestination()
        }
        chosen |= {key: "TEMPORARY_OUTPUT" for key in found if found[key].type() == "sink"}
        chosen |= (
            {"PREFIX": "new"} if name in ("predictdamage", "trainmodel", "windexposure") else {}
        )
        return chosen | particular.get(name, {}) | ({"INPUT": layer} if "INPUT" in found else {})

    return of


@pytest.fixture
def outcome(name, arguments):
    """A function that runs the algorithm on a layer, and gives its new fields and its figures."""

    def of(layer, rows=None):
        results, before = run(name, **arguments(name, layer)), opened(rows or layer)
        found = {key: value for key, value in results.items() if isinstance(value, (int, float))}
        output = results.get("OUTPUT") or results.get("HELD_OUT")
        if output and "walls" in names(output):
            for field in set(before.fields().names()) - {"fid"}:
                assert values(output, field) == values(before, field)
            shapes = [
                [f.geometry().asWkt() for f in each.getFeatures()]
                for each in (before, opened(output))
            ]
            assert shapes[0] == shapes[1]
        # The order in which to label roofs turns on near ties.
        new = (
            set(names(output)) - {"seconds", "roof_next", *before.fields().names()}
            if output
            else set()
        )
        return found | {field: values(output, field) for field in new - {"fid"}}

    return of


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for key, value in expected.items():
        for own, other in zip(np.atleast_1d(found[key]), np.atleast_1d(value), strict=True):
            assert own == (
                pytest.approx(other, 2e-3, 2e-3) if isinstance(other, float) else other
            ), key


@every_with_a_layer
def test_results_do_not_depend_on_crs_format_or_parts(outcome, rows):
    expected = outcome(rows)
    assert expected
    for crs in ("EPSG:4326", FEET):
        assert_same(outcome(made("reprojectlayer", rows, TARGET_CRS=crs)), expected)
    assert_same(outcome(made("promotetomulti", rows)), expected)


@every_with_a_layer
def test_a_selection_is_like_a_layer_of_those_rows(outcome, rows):
    layer = QgsProject.instance().addMapLayer(opened(rows))
    layer.selectByIds(values(rows, "fid")[2:])
    part = made("saveselectedfeatures", layer)
    assert_same(
        outcome(QgsProcessingFeatureSourceDefinition(layer.id(), True), part), outcome(part)
    )


@every_with_a_layer
def test_points_and_missing_geometry_keep_their_rows(outcome, rows):
    assert outcome(made("centroids", rows))
    assert outcome(
        made("geometrybyexpression", rows, EXPRESSION="if(fid % 9 = 0, NULL, $geometry)")
    )


@pytest.mark.parametrize("count", [0, 1])
@every_with_a_layer
def test_too_few_rows_give_a_result_or_a_clear_error(outcome, rows, count):
    layer = made(
        "extractbyexpression", rows, EXPRESSION=f"fid = {values(rows, 'fid')[0]} AND {count}"
    )
    try:
        found, error = outcome(layer), ""
    except QgsProcessingException as refusal:
        found, error = {}, str(refusal)
    assert "engine failed" not in error
    assert not any(isinstance(value, float) and np.isnan(value) for value in found.values())


@every
def test_a_cancelled_run_writes_nothing(name, arguments, rows, tmp_path):
    outputs = {
        key: tmp_path / f"{key}.{each.defaultFileExtension()}"
        for key, each in definitions(name).items()
        if each.isDestination()
    }
    log = Log()
    log.cancel()
    with refused("Cancelled"):
        run(name, log, **arguments(name, rows) | outputs)
    assert not list(tmp_path.iterdir())


@every
def test_results_are_plain_json_and_every_report_is_written(name, arguments, rows):
    report = {"REPORT": "TEMPORARY_OUTPUT"} if "REPORT" in definitions(name) else {}
    assert json.dumps(run(name, **arguments(name, rows) | report), allow_nan=False) != "{}"
