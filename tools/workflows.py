"""Rebuild the workflows in resources/workflows."""

from pathlib import Path
from typing import Any

from damagecast.algorithms import parameters as p
from damagecast.algorithms.models.survey_parameters import STATES_LABEL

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
        5,
        {"MODEL": "Model", "REPORT": "Report"},
        INPUT=_hurricane_features(flow, given, survey, "the survey", 0),
        TARGET=target,
        STATES=states,
        HAZARD_FIELDS="gust_ms;depth_m",
        FEATURES=Several([features, "coast_m;shielding;neighbours"]),
    )
    buildings = _hurricane_features(flow, given, given["buildings"], "buildings", 2)
    results = {"OUTPUT": "Damage"}
    flow.step("Predict", "predictdamage", 2, 5, results, INPUT=buildings, MODEL=model["MODEL"])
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


WORKFLOWS = (hurricane_from_survey, hurricane_from_model)

if __name__ == "__main__":
    session.start()
    for build in WORKFLOWS:
        build().save(FOLDER)
