"""From the raw surveys of Michael and Irma to Lake Charles under Laura, with the toolbox alone."""

import numpy as np

from tools.session import run as toolbox

from ..ledger import DATA, Ledger, column

FOLDER = DATA / "hurricane"
STATES = "none=0,non_structural=1+2,structural=3+4"
# The survey's file, its gusts, its year, and its names for the rating and the kind of building.
SURVEYS = {
    "Michael": ("steer_michael_2018.csv", "gust_michael.csv.gz", "gust_mph", 2018, "status"),
    "Irma": (
        "steer_irma_2017.csv",
        "gust_irma.csv.gz",
        "Vg_mph",
        2017,
        "overall_building_condition",
    ),
}
ROOFS = ["roof_shape", "Gable/Hip Combo", "gable,hip", "roof_shape", "Hip/Gable", "gable,hip"]


def with_hazard(layer: object, gusts: str, field: str) -> str:
    """The layer with gust_ms and coast_m."""
    joined = toolbox(
        "joinhazardvector",
        INPUT=layer,
        HAZARD=FOLDER / gusts,
        HAZARD_FIELD=field,
        QUANTITY="gust",
        UNIT="mph",
        OUTPUT_FIELD="gust_ms",
    )
    coast = FOLDER / "coastline_gulf.gpkg"
    return toolbox("coastalexposure", INPUT=joined["OUTPUT"], COASTLINE=coast)["OUTPUT"]


def stacked_surveys() -> str:
    """Both surveys in one layer, with common fields."""
    layers = []
    for event, (file, gusts, field, year, rating) in SURVEYS.items():
        prepared = toolbox(
            "preparesurvey",
            INPUT=FOLDER / file,
            RENAME=[rating, "rating", "number_of_stories", "stories"],
            RECODE=ROOFS,
            NULLS=["year_built", "0", "roof_shape", "unknown", "stories", "0"],
            KEEP=["year_built"],
            EVENT=event,
            EVENT_DATE=str(year),
            YEAR_BUILT="year_built",
        )
        layers.append(with_hazard(prepared["OUTPUT"], gusts, field))
    return toolbox("native:mergevectorlayers", LAYERS=layers)["OUTPUT"]


def lake_charles() -> str:
    """The town's buildings under Laura's gusts."""
    prepared = toolbox(
        "preparesurvey",
        INPUT=FOLDER / "lake_charles_buildings.csv.gz",
        RENAME=["RoofShape", "roof_shape", "NumberofStories", "stories"],
        EVENT_DATE="2020",
        YEAR_BUILT="YearBuilt",
    )
    return with_hazard(prepared["OUTPUT"], "gust_laura.csv", "gust_mph")


def run(ledger: Ledger) -> None:
    trained = toolbox(
        "trainmodel",
        INPUT=stacked_surveys(),
        TARGET="rating",
        STATES=STATES,
        HAZARD_FIELDS="gust_ms",
        FEATURES="age;stories;roof_shape;coast_m",
        GROUP="event",
        MODEL=ledger.folder / "hurricane.dcmodel",
        REPORT=ledger.folder / "report.html",
    )
    ledger.figure("Surveyed buildings with a rating and a gust", trained["ROWS"], least=1800)
    ledger.figure("Skill with each storm held out", trained["SKILL"], least=0)
    town, output = lake_charles(), ledger.folder / "lake_charles.gpkg"
    result = toolbox("predictdamage", INPUT=town, MODEL=trained["MODEL"], OUTPUT=output)
    ledger.figure("Lake Charles: median gust (m/s)", np.nanmedian(column(output, "gust_ms")))
    ledger.figure("Lake Charles: buildings with a prediction", result["PREDICTED"], least=30_000)
    for state, count in result["EXPECTED"].items():
        ledger.figure(f"Lake Charles: expected buildings, {state}", count)
    inland = sum("coast_m" in (note or "") for note in column(output, "pred_note"))
    ledger.figure("Lake Charles: noted as unlike the surveys in coast_m", inland, least=30_000)
