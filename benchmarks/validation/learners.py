"""`auto` at its defaults, and the papers' recipes, on surveys with whole places held out."""

import time

from tools.session import run as toolbox

from ..ledger import DATA, Ledger, read_rows

PAPER_FOREST = {"LEARNER": "random_forest", "PRESET": "hurricane"}
LAQUILA = {
    "INPUT": DATA / "earthquake/laquila_survey.csv.gz",
    "TARGET": "DamageState",
    "STATES": "light=0+1,moderate=2+3,heavy=4+5",
    "HAZARD_FIELDS": "pga_g;sa03_g",
    "FEATURES": "vs30;BuildingClass",
    "GROUP": "fold",
}
HURRICANES = {
    "INPUT": DATA / "hurricane/steer_joined.csv",
    "TARGET": "damage3",
    "STATES": "none,non_structural,structural",
    "HAZARD_FIELDS": "gust_ms",
    "FEATURES": "age;stories;first_floor_ft;coast_m;roof_shape;roof_cover;wall_cladding;building_type",
}
TYPHOON_TABLE = DATA / "typhoon/philippines_39_typhoons.csv.gz"


def typhoons() -> dict:
    hazards = ["HAZ_v_max", "HAZ_rainfall_Total"]
    features = [n for n in read_rows(TYPHOON_TABLE)[0] if n[:4] in ("HAZ_", "GEN_", "TOP_", "VUL_")]
    return {
        "INPUT": TYPHOON_TABLE,
        "TARGET": "DAM_perc_dmg",
        "HAZARD_FIELDS": hazards,
        "FEATURES": [name for name in features if name not in hazards],
        "GROUP": "typhoon",
        "VALIDATION": "leave_one_group_out",
    }


def _states(ledger: Ledger, name: str, survey: dict, skill: float, f1: float) -> None:
    report = ledger.folder / f"{name.replace(' ', '_')}.html"
    auto, paper = (
        toolbox("trainmodel", **survey, **more) for more in ({"REPORT": report}, PAPER_FOREST)
    )
    ledger.figure(f"{name}: skill", auto["SKILL"], least=skill)
    ledger.row("  its 90% range", low=auto["SKILL_LOW"], high=auto["SKILL_HIGH"])
    ledger.figure(f"{name}: macro F1", auto["MACRO_F1"], least=f1)
    ledger.row("  the hurricane paper's forest", skill=paper["SKILL"], macro_f1=paper["MACRO_F1"])


def run(ledger: Ledger) -> None:
    _states(ledger, "Aquila by fold", LAQUILA, 0.22, 0.48)
    _states(ledger, "Hurricanes by event", HURRICANES | {"GROUP": "event"}, 0.14, 0.45)
    _states(ledger, "Hurricanes by fold", HURRICANES | {"GROUP": "fold"}, 0.135, 0.50)

    auto = toolbox("trainmodel", **typhoons(), REPORT=ledger.folder / "typhoons.html")
    ledger.figure("Typhoons in turn: RMSE", auto["RMSE"], most=7.5)
    ledger.figure("Typhoons in turn: F1 at 10%", auto["TRIGGER_F1"], least=0.57)
    ledger.figure("  coverage of the 90% interval", auto["INTERVAL_COVERAGE"], 0.8, 1)
    ledger.figure(
        "  the same, where 10% or more is predicted", auto["INTERVAL_COVERAGE_HIGH"], 0.8, 1
    )

    nepal = DATA / "earthquake/richter_train.csv.gz"
    features, started = list(read_rows(nepal)[0])[1:-1], time.perf_counter()
    auto = toolbox(
        "trainmodel", INPUT=nepal, TARGET="damage_grade", FEATURES=features, VALIDATION="split"
    )
    ledger.figure("Nepal 80:20: accuracy", auto["ACCURACY"], least=0.748)
    ledger.figure(
        "Nepal: seconds, with the final fit on all rows", time.perf_counter() - started, most=300
    )
