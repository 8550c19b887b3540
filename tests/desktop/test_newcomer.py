"""The plugin's zip in QGIS's own window, with an empty profile and no engine."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    path = tmp_path_factory.mktemp("zip") / "damagecast.zip"
    subprocess.run([sys.executable, ROOT / "tools/package.py", path], check=True)
    return zipfile.ZipFile(path)


@pytest.fixture(scope="module")
def seen(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("newcomer")
    package.extractall(folder / "profiles/default/python/plugins")
    (folder / "profiles/default/QGIS").mkdir()
    quiet = "[fonts]\ndownloadMissingFonts=false\n[core]\nhttpsfeedqgisorg\\disabled=true\n"
    (folder / "profiles/default/QGIS/QGIS3.ini").write_text(quiet)
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("DAMAGECAST", "NUMBA"))}
    variables |= {"NEWCOMER_FOLDER": str(folder), "DAMAGECAST_HOME": str(folder / "home")}
    # QGIS refuses to start without this name, though it draws off screen.
    variables.setdefault("DISPLAY", "unused")
    variables["PATH"] += f"{os.pathsep}{ROOT}/.env/tools/bin"
    paths = variables["PYTHONPATH"].split(os.pathsep)
    variables["PYTHONPATH"] = os.pathsep.join(path for path in paths if "/profiles/" not in path)
    command = [
        "qgis",
        "--nologo",
        "--noversioncheck",
        "--profiles-path",
        folder,
        "--code",
        Path(__file__).with_name("newcomer.py"),
    ]
    subprocess.run(command, env=variables, cwd=folder, timeout=600, check=True)
    found = json.loads((folder / "seen.json").read_text())
    assert not found["errors"], found["errors"][0]
    return found


def test_a_failed_set_up_can_be_tried_again(seen):
    assert seen["button_after_failure"] == "Try again"


def test_the_panel_goes_from_the_sample_town_to_a_styled_map(seen):
    assert seen["message"] == ""
    assert seen["legend"] == ["none", "non_structural", "structural", "no prediction"]
    assert sum(seen["expected"].values()) == pytest.approx(3000)
    assert sum(seen["chances"]) == pytest.approx(1)
    assert seen["reasons"].startswith("gust_ms ")


def test_the_panel_asks_for_an_input_that_it_cannot_match(seen):
    assert seen["unmatched"] == "Choose a field or a raster for class."
    assert 0 < seen["flooded"][0] < sum(seen["flooded"]) == 3000


def test_the_panel_gives_a_model_its_hazard_in_the_models_unit(seen):
    assert seen["own_model"] == pytest.approx(seen["own_model_in_toolbox"])


def test_every_dialog_opens_and_ten_runs_load_styled(seen):
    assert seen["dialog_runs"] == ["neighbours"] * 10
    assert seen["dialog"] == seen["batch"] == seen["step"] == seen["algorithms"] > 30
    assert seen["designer"] == len(list(ROOT.glob("resources/workflows/*.model3")))


def test_the_plugin_unloads_and_reloads(seen):
    assert (seen["after_unload"], seen["after_reload"]) == (0, seen["algorithms"])


def test_the_zip_meets_the_plugin_sites_rules(package):
    paths = [Path(name) for name in package.namelist()]
    assert {path.parts[0] for path in paths} == {"damagecast"}
    assert {Path("damagecast/LICENSE"), Path("damagecast/metadata.txt")} <= set(paths)
    allowed = {
        "",
        ".py",
        ".typed",
        ".txt",
        ".toml",
        ".md",
        ".json",
        ".csv",
        ".svg",
        ".png",
        ".model3",
        ".dcmodel",
        ".qm",
    }
    assert {path.suffix for path in paths} <= allowed
    assert not any(part == "tests" or part.startswith(".") for path in paths for part in path.parts)
    assert Path(package.filename).stat().st_size < 25_000_000
