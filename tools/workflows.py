"""Rebuild the workflows in resources/workflows."""

from pathlib import Path
from typing import Any

from damagecast.algorithms import parameters as p
from damagecast.algorithms.models.survey_parameters import STATES_LABEL
from qgis.core import QgsProcessingParameterNumber

from . import session
from .workflow_builder import Several, Step, Workflow

FOLDER = Path(__file__).resolve().parents[1] / "resources/workflows"


def _hurricane_inputs(flow: Workflow) -> dict[str, Any]:
    return {
        "buildings": flow.input(p.layer("BUILDINGS", "Buildings"), 2, 0),
        "gust": flow.input(p.raster("GUST", "Peak gust (m/s)"), 1, 0.5),
        "surge": flow.input(p.raster("SURGE", "Surge depth (m)"), 1, 1.5),
        "coast": flow.input(p.layer("COASTLINE", "Coastline"), 1, 2.5),
    }


def _hurricane_features(
    flow: Workflow, given: dict[str, Any], layer: Any, of: str, column: int
) -> Step:
    others = {} if layer is given["buildings"] else {"FOOTPRINTS": given["buildings"]}
    for row, (hazard, quantity, field) in enumerate(
        (("gust", "gust", "gust_ms"), ("surge", "water_depth", "depth_m")), 1
    ):
        join = {"HAZARD": given[hazard], "QUANTITY": quantity, "OUTPUT_FIELD": field}
        label = f"{hazard.title()} at {of}"
        layer = flow.step(label, "joinhazardraster", column, row, INPUT=layer, **join)
    coast = {"COASTLINE": given["coast"], **others}
    layer = flow.step(f"Coast from {of}", "coastalexposure", column, 3, INPUT=layer, **coast)
    return flow.step(f"Density at {of}", "buildingdensity", column, 4, INPUT=layer, **others)


def hurricane_from_survey() -> Workflow:
    flow = Workflow(
        "hurricane_from_survey",
        "Learns hurricane damage from a survey, and predicts it for all buildings. Both layers get "
        "gust_ms, depth_m, coast_m, shielding and neighbours. Other features must be in both.",
    )
    given = _hurricane_inputs(flow)
    survey = flow.input(p.layer("SURVEY", "Survey"), 0, 0)
    target = flow.input(p.field("TARGET", "Observed damage", "SURVEY"), 1, 3.4)
    states = flow.input(p.text("STATES", STATES_LABEL), 1, 3.9)
    features = flow.input(p.fields("FEATURES", "Other features", "SURVEY", optional=True), 1, 4.4)
    model = flow.step(
        "Train",
        "trainmodel",
        0,
        5.3,
        {"MODEL": "Model", "REPORT": "Report"},
        INPUT=_hurricane_features(flow, given, survey, "the survey", 0),
        TARGET=target,
        STATES=states,
        HAZARD_FIELDS="gust_ms;depth_m",
        FEATURES=Several([features, "coast_m;shielding;neighbours"]),
    )
    buildings = _hurricane_features(flow, given, given["buildings"], "buildings", 2)
    results = {"OUTPUT": "Damage"}
    flow.step("Predict", "predictdamage", 2, 6.6, results, INPUT=buildings, MODEL=model["MODEL"])
    return flow


def hurricane_from_model() -> Workflow:
    flow = Workflow(
        "hurricane_from_model",
        "Predicts hurricane damage with a model that you have. The buildings get gust_ms, depth_m, "
        "coast_m, shielding and neighbours, and need any other input of the model as a field.",
    )
    given = _hurricane_inputs(flow)
    model = flow.input(p.model(), 1, 4.5)
    buildings = _hurricane_features(flow, given, given["buildings"], "buildings", 2)
    flow.step("Predict", "predictdamage", 2, 5, {"OUTPUT": "Damage"}, INPUT=buildings, MODEL=model)
    return flow


def typhoon_forecast() -> Workflow:
    flow = Workflow(
        "typhoon_forecast",
        "Forecasts typhoon damage by area from an ensemble of tracks, with the chance of a trigger. "
        "The model can be 'philippines_typhoon' from 'Import model', or your own.",
    )
    file = flow.input(p.file("FILE", "Track file"), 0, 0)
    storm = flow.input(p.text("STORM", "Storm's name or id"), 1, 0)
    run = flow.input(p.text("RUN", "Forecast run", "latest"), 2, 0)
    track = flow.step(
        "Import track", "importtrack", 1, 1, {"OUTPUT": "Track"}, FILE=file, STORM=storm, RUN=run
    )
    flow.step(
        "Forecast",
        "forecastdamage",
        2,
        3.5,
        {"OUTPUT": "Forecast", "REPORT": "Report"},
        TRACK=track,
        INPUT=flow.input(p.layer("AREAS", "Areas"), 0, 2.5),
        COUNT=flow.input(p.field("COUNT", "Houses in each area", "AREAS", optional=True), 0, 3),
        MODEL=flow.input(p.model(), 0, 3.5),
        THRESHOLD=flow.input(p.threshold(), 0, 4),
        TRIGGER_COUNT=flow.input(
            p.number("TRIGGER_COUNT", "Areas that must reach it", 3, 1, whole=True), 0, 4.5
        ),
    )
    return flow


def _summary(flow: Workflow, layer: Step, row: int) -> None:
    areas = flow.input(p.layer("AREAS", "Areas (a grid by default)", optional=True), 0, row - 0.5)
    results = {"OUTPUT": "Summary", "REPORT": "Report"}
    flow.step("Summarise", "summarise", 1, row, results, INPUT=layer, AREAS=areas)


def earthquake_damage() -> Workflow:
    flow = Workflow(
        "earthquake_damage",
        "Predicts earthquake damage from a ShakeMap, and totals it by area. The model takes PGA as "
        "pga_g, as 'italy_masonry' and many curves from 'Import model' do.",
    )
    buildings = flow.input(p.layer("BUILDINGS", "Buildings"), 0, 1.5)
    shaking = flow.step(
        "Import PGA",
        "importshakemap",
        1,
        1,
        FILE=flow.input(p.file("SHAKEMAP", "ShakeMap"), 0, 0.5),
        MEASURE="PGA",
    )
    join = {"HAZARD": shaking, "QUANTITY": "shaking", "OUTPUT_FIELD": "pga_g"}
    layer = flow.step("Join PGA", "joinhazardraster", 1, 2, INPUT=buildings, **join)
    model = flow.input(p.model(), 0, 2.5)
    _summary(
        flow,
        flow.step("Predict", "predictdamage", 1, 3, {"OUTPUT": "Damage"}, INPUT=layer, MODEL=model),
        4,
    )
    return flow


def flood_loss() -> Workflow:
    flow = Workflow(
        "flood_loss",
        "Estimates flood losses from a depth raster, and totals them by area. The model takes "
        "depth_m, as the JRC and Hazus curves from 'Import model' do.",
    )
    layer = flow.step(
        "Join depth",
        "joinhazardraster",
        1,
        1,
        INPUT=flow.input(p.layer("BUILDINGS", "Buildings"), 1, 0),
        HAZARD=flow.input(p.raster("DEPTH", "Water depth"), 0, 0),
        UNIT=flow.input(p.choice("UNIT", "Its unit", ("auto", "m", "dm", "cm", "ft")), 0, 0.5),
        QUANTITY="water_depth",
        OUTPUT_FIELD="depth_m",
    )
    layer = flow.step(
        "Predict", "predictdamage", 1, 2, INPUT=layer, MODEL=flow.input(p.model(), 0, 1.5)
    )
    price = flow.input(
        QgsProcessingParameterNumber(
            "PRICE", "Price per m² of footprint", QgsProcessingParameterNumber.Double
        ),
        0,
        2.5,
    )
    _summary(
        flow,
        flow.step(
            "Estimate loss", "estimateloss", 1, 3, {"OUTPUT": "Losses"}, INPUT=layer, PRICE=price
        ),
        4,
    )
    return flow


def roof_shares() -> Workflow:
    flow = Workflow(
        "roof_shares",
        "Classifies roofs in imagery, fills the unknown ones from their neighbours, and gives each "
        "tract its shares of roof types. The model comes from 'Train roof classifier'.",
    )
    roofs = flow.step(
        "Classify",
        "classifyroofs",
        1,
        1,
        INPUT=flow.input(p.layer("BUILDINGS", "Buildings"), 1, 0),
        IMAGERY=flow.input(p.raster("IMAGERY", "Imagery"), 0, 0),
        MODEL=flow.input(p.model(label="Roof model"), 0, 0.6),
    )
    features = flow.input(
        p.fields("FEATURES", "Fields that tell something", "BUILDINGS", optional=True), 0, 1.5
    )
    filled = flow.step(
        "Fill",
        "imputeattribute",
        1,
        2,
        {"OUTPUT": "Roofs"},
        INPUT=roofs,
        FIELD="roof",
        FEATURES=features,
    )
    tracts = flow.input(p.layer("AREAS", "Tracts"), 0, 2.5)
    flow.step(
        "Summarise",
        "summarise",
        1,
        3,
        {"OUTPUT": "Shares"},
        INPUT=filled,
        AREAS=tracts,
        CATEGORY="filled",
    )
    return flow


WORKFLOWS = (
    roof_shares,
    hurricane_from_survey,
    hurricane_from_model,
    typhoon_forecast,
    earthquake_damage,
    flood_loss,
)

if __name__ == "__main__":
    session.start()
    for build in WORKFLOWS:
        build().save(FOLDER)
