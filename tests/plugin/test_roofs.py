import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsRasterLayer

from tests.plugin.layers import memory, opened, refused, square, values
from tools.session import run

TEMPORARY = "TEMPORARY_OUTPUT"


@pytest.fixture(scope="module")
def street(town):
    return {"INPUT": town / "roofs.gpkg", "IMAGERY": town / "imagery.tif"}


@pytest.fixture(scope="module")
def roof_model(street):
    return run("trainroofs", **street, FIELD="label", REPORT=TEMPORARY)


def share_right(result, town, field="roof"):
    """Among the roofs that had no label."""
    centres = {
        f.geometry().centroid().asWkt(2): f["roof_shape"]
        for f in opened(town / "buildings.gpkg").getFeatures()
    }
    rows = [f for f in opened(result).getFeatures() if not f["label"]]
    return np.mean([f[field] == centres[f.geometry().centroid().asWkt(2)] for f in rows])


def test_few_labels_classify_the_rest(town, street, roof_model):
    assert roof_model["MACRO_F1"] > 0.9
    assert "Examples" in Path(roof_model["REPORT"]).read_text()
    assert {Path(name).suffix for name in zipfile.ZipFile(roof_model["MODEL"]).namelist()} == {
        ".json",
        ".npy",
    }
    result = run("classifyroofs", **street, MODEL=roof_model["MODEL"], SUGGESTIONS=3)
    assert share_right(result, town) > 0.9
    assert sorted(filter(None, values(result, "roof_next"))) == [1, 2, 3]
    with refused("is a roof model"):
        run("predictdamage", INPUT=street["INPUT"], MODEL=roof_model["MODEL"])


def test_missing_and_mislocated_roofs_are_unknown(street, roof_model):
    corner = QgsRasterLayer(str(street["IMAGERY"])).extent()
    lawn = square(corner.xMaximum() - 500_012, corner.yMaximum() - 3_300_012, 10)
    layer = memory([square(0), None, lawn], n=[1, 2, 3])
    result = run("classifyroofs", INPUT=layer, IMAGERY=street["IMAGERY"], MODEL=roof_model["MODEL"])
    assert values(result, "roof") == ["unknown"] * 3
    assert values(result, "roof_note") == [
        "no imagery",
        "no imagery",
        "unlike any roof in training",
    ]


def test_tiles_from_a_server_classify_like_the_file(town, street, roof_model, tmp_path):
    zooms = {"min-zoom": 19, "max-zoom": 19, "webviewer": "none"}
    gdal.Run("raster", "tile", {"input": str(street["IMAGERY"]), "output": str(tmp_path), **zooms})
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = (
            f"type=xyz&zmax=19&url=http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png"
        )
        tiles = QgsRasterLayer(address, "tiles", "wms")
        result = run(
            "classifyroofs", INPUT=street["INPUT"], IMAGERY=tiles, MODEL=roof_model["MODEL"]
        )
        server.shutdown()
    assert share_right(result, town) > 0.85


def test_fine_tuning_learns(town, street):
    schedule = {"HEAD_EPOCHS": 2, "EPOCHS": 25, "LEARNING_RATE": 0.002, "SIZE": 64}
    model = run(
        "trainroofs",
        **street,
        FIELD="label",
        METHOD="fine_tune",
        NETWORK="timm/resnet18.a1_in1k",
        **schedule,
    )
    assert (
        share_right(run("classifyroofs", **street, MODEL=model["MODEL"], MIN_PROBABILITY=0), town)
        > 0.7
    )


def test_the_papers_network_trains_from_a_folder_and_reloads(street, tmp_path):
    for at in range(12):
        (tmp_path / "ab"[at % 2]).mkdir(exist_ok=True)
        gdal.Translate(
            f"{tmp_path}/{'ab'[at % 2]}/{at}.png",
            str(street["IMAGERY"]),
            srcWin=[at * 80, 900, 80, 80],
        )
    schedule = {"HEAD_EPOCHS": 1, "EPOCHS": 0, "PRETRAINED": False}
    model = run("trainroofs", FOLDER=tmp_path, METHOD="fine_tune", **schedule)["MODEL"]
    first = run("native:extractbyexpression", INPUT=street["INPUT"], EXPRESSION="fid < 3")["OUTPUT"]
    result = run("classifyroofs", INPUT=first, IMAGERY=street["IMAGERY"], MODEL=model)
    assert all(0.5 <= chance <= 1 for chance in values(result, "roof_p"))
    Path(model).unlink()


def test_the_roof_workflow_gives_shares_by_tract(town, street, roof_model):
    inputs = {
        "BUILDINGS": town / "buildings.gpkg",
        "IMAGERY": street["IMAGERY"],
        "AREAS": town / "districts.gpkg",
    }
    result = run("roof_shares", **inputs, MODEL=roof_model["MODEL"])
    assert "unknown" in values(result["roofs"], "roof")
    assert set(values(result["roofs"], "filled")) <= {"gable", "hip", "flat"}
    assert 0.3 < values(result["shares"], "sh_gable")[0] < 0.8


@pytest.mark.parametrize("split", [False, True])
def test_imputation_keeps_known_values_and_follows_the_street(split):
    kinds = ["Simple gable", "cross gable", "simple hip", "cross hip"]
    truth = [kinds[at // 20] for at in range(80)]
    given = [
        None if at % 20 == 5 else "Unknown" if at % 20 == 12 else kind
        for at, kind in enumerate(truth)
    ]
    layer = memory([square(15 * at + 500 * (at // 20)) for at in range(80)], roof=given)
    result = run(
        "imputeattribute",
        INPUT=layer,
        FIELD="roof",
        SPLIT_ROOFS=split,
        RADII="50,900",
        REPORT=TEMPORARY,
    )
    assert values(result, "filled") == truth
    assert values(result, "filled_new") == [kind not in kinds for kind in given]
    assert (result["FILLED"], result["RADIUS"], result["VOTE"]) == (8, 50, 1)


def test_a_buildings_own_value_is_no_feature():
    kinds = np.random.default_rng(0).choice(["a", "b"], 300).tolist()
    layer = memory([square(30 * at) for at in range(300)], roof=kinds)
    assert run("imputeattribute", INPUT=layer, FIELD="roof", REPORT=TEMPORARY)["ACCURACY"] < 0.62
