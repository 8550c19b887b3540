"""Every algorithm, in a running QGIS and through qgis_process, at the sizes that make sense."""

import shutil
from functools import partial
from pathlib import Path

from ..ledger import Ledger, write_table
from ..stopwatch import SURVEY, from_shell, surge, timed, town, with_hazards


def _for_each_building(folder: Path, source: Path, model: str, track: Path) -> dict[str, dict]:
    """Parameters, by algorithm. The layer is the town's buildings unless one is named."""
    joined = with_hazards(folder, source)
    predicted = timed(folder, "predictdamage", INPUT=joined, MODEL=model).output
    ground, survey = source / "ground.tif", source / "survey.gpkg"
    costs = write_table(folder / "costs.csv", field=["pred_p1", "pred_p2"], share=[0.3, 0.7])
    return {
        "joinhazardraster": surge(source),
        "joinhazardvector": {"HAZARD": survey, "HAZARD_FIELD": "floor_m", "MAX_DISTANCE": 5000},
        "windexposure": {"TRACK": track},
        "rainfall": {"RASTERS": [ground], "STEP_HOURS": 3},
        "sourcedistance": {"SOURCE": source / "coast.gpkg"},
        "buildingdensity": {},
        "coastalexposure": {"COASTLINE": source / "coast.gpkg"},
        "footprintshape": {},
        "buildingheight": {"DSM": ground, "DTM": ground},
        "terrain": {"DEM": ground},
        "preparesurvey": {"YEAR_BUILT": "year_built", "EVENT_DATE": "2030"},
        "componentdamage": {"INPUT": predicted, "COSTS": costs},
        "spreadtogrid": {"FIELDS": "floor_m", "CELL_SIZE": 0.01},
        "predictdamage": {"INPUT": joined, "MODEL": model},
        "estimateloss": {"INPUT": predicted, "STATE_RATIOS": "0,0.1,0.5,1", "PRICE": 1000},
        "annualloss": {"INPUT": joined, "LOSSES": "depth_m,10,gust_ms,100"},
        "updatewithsurvey": {"INPUT": predicted, "SURVEY": survey, "TARGET": "damage"},
        "summarise": {"INPUT": predicted, "AREAS": source / "districts.gpkg"},
    }


def _for_small_inputs(
    folder: Path, source: Path, survey: Path, trained: dict, track: Path
) -> dict[str, dict]:
    roofs = {"INPUT": source / "roofs.gpkg", "IMAGERY": source / "imagery.tif"}
    past = {"INPUT": source / "past_events.gpkg", "PLACE": "name"}
    typhoon = timed(folder, "importmodel", BUILT_IN="philippines_typhoon").results["MODEL"]
    ensemble = timed(folder, "importtrack", FILE=source / "forecast.csv").output
    return {
        "sampledata": {},
        "importshakemap": {"FILE": source / "shakemap.xml"},
        "importtrack": {"FILE": source / "forecast.csv"},
        "importmodel": {"FILE": source / "fragility.csv"},
        "describemodel": {"MODEL": trained["MODEL"]},
        "windfield": {"TRACK": track},
        "forecastdamage": {
            "INPUT": source / "municipalities.gpkg",
            "TRACK": ensemble,
            "MODEL": typhoon,
        },
        "damagehistory": past,
        "imputeattribute": {"INPUT": roofs["INPUT"], "FIELD": "label"},
        "evaluate": {"INPUT": trained["HELD_OUT"], "TARGET": "damage"},
        "trainmodel": {"INPUT": survey, **SURVEY},
        "comparemodels": {"INPUT": survey, **SURVEY, "LEARNERS": ["lda", "random_forest"]},
        "selectfeatures": {"INPUT": survey, **SURVEY, "METHOD": "correlation"},
    }


def _for_roofs(folder: Path, source: Path) -> dict[str, dict]:
    roofs = {"INPUT": source / "roofs.gpkg", "IMAGERY": source / "imagery.tif"}
    model = timed(folder, "trainroofs", FIELD="label", **roofs).results["MODEL"]
    return {"trainroofs": roofs | {"FIELD": "label"}, "classifyroofs": roofs | {"MODEL": model}}


def _for_own_layer(folder: Path, source: Path) -> dict[str, dict]:
    own = shutil.copy(source / "buildings.gpkg", folder / f"own_{source.name}.gpkg")
    result = timed(folder, "buildingdensity", INPUT=own).output
    return {"writeback": {"INPUT": result, "LAYER": own, "FIELDS": "neighbours", "OVERWRITE": True}}


def _time(ledger: Ledger, label: str, jobs: dict[str, dict]) -> None:
    for name, parameters in jobs.items():
        lap = timed(ledger.folder, name, **parameters)
        shell = from_shell(ledger.folder, name, **parameters)
        ledger.row(f"{name}, {label}", qgis_s=lap.seconds, shell_s=shell, engine_mb=lap.megabytes)
        if str(lap.results.get("OUTPUT")).endswith(".gpkg"):
            lap.output.unlink(missing_ok=True)


def run(ledger: Ledger) -> None:
    folder, small, run = ledger.folder, town(1000), partial(timed, ledger.folder)
    survey = with_hazards(folder, town(100_000), "survey")
    trained = run("trainmodel", INPUT=survey, HELD_OUT=folder / "held_out.gpkg", **SURVEY).results
    fixes = write_table(
        folder / "track.csv",
        time=["2030-09-01", "2030-09-02"],
        lon=[-86, -86.2],
        lat=[29, 31],
        pressure=[940, 950],
    )
    track = run("importtrack", FILE=fixes).output
    for size in (1000, 100_000, 1_000_000):
        jobs = _for_each_building(folder, town(size), trained["MODEL"], track)
        layer = {"INPUT": town(size) / "buildings.gpkg"}
        _time(ledger, f"{size:,}", {name: layer | given for name, given in jobs.items()})
    _time(ledger, "sample data", _for_small_inputs(folder, small, survey, trained, track))
    _time(ledger, "sample data", _for_roofs(folder, small))
    for size in (1000, 100_000):
        _time(ledger, f"{size:,}", _for_own_layer(folder, town(size)))
