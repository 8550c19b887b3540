"""Rebuild the trained models in resources/models from the public data."""

from tools.session import run as toolbox

from .ledger import DATA, ROOT
from .validation.hurricane import STATES, stacked_surveys
from .validation.learners import LAQUILA, TYPHOON_TABLE

TRACKS = DATA / "typhoon/tracks_39_typhoons.csv"


def typhoon_survey() -> dict:
    """The municipalities' damage, with this engine's winds."""
    tracks = toolbox("importtrack", FILE=TRACKS, STORM="*", WIND_UNIT="kt")["OUTPUT"]
    winds = toolbox("windexposure", INPUT=TYPHOON_TABLE, TRACK=tracks, STORM_FIELD="typhoon")
    return {
        "INPUT": winds["OUTPUT"],
        "TARGET": "DAM_perc_dmg",
        "HAZARD_FIELDS": "wind_ms",
        "FEATURES": "track_m",
        "GROUP": "typhoon",
    }


def hazus_by_roof() -> str:
    """Older wood houses, which most of the surveyed ones are."""
    classes = ["hip", "wood_1_hip_older", "*", "wood_1_gable_older"]
    return toolbox("importmodel", BUILT_IN="hazus_wind", CLASSES=classes, CLASS_FIELD="roof_shape")[
        "MODEL"
    ]


def hurricane_survey() -> dict:
    """Michael and Irma, with Hazus as the prior."""
    return {
        "INPUT": stacked_surveys(),
        "TARGET": "rating",
        "STATES": STATES,
        "HAZARD_FIELDS": "gust_ms",
        "FEATURES": "year_built;stories;roof_shape",
        "GROUP": "event",
        "PRIOR": hazus_by_roof(),
    }


def masonry_survey() -> dict:
    """L'Aquila, in all six grades."""
    renamed = toolbox("preparesurvey", INPUT=LAQUILA["INPUT"], RENAME=["BuildingClass", "class"])
    learned = {"HAZARD_FIELDS": "pga_g", "FEATURES": "class", "LEARNER": "fragility"}
    return {"INPUT": renamed["OUTPUT"], "TARGET": "DamageState", "GROUP": "fold", **learned}


SURVEYS = {
    "philippines_typhoon": typhoon_survey,
    "us_hurricane": hurricane_survey,
    "italy_masonry": masonry_survey,
}

if __name__ == "__main__":
    for name, survey in SURVEYS.items():
        result = toolbox("trainmodel", **survey(), MODEL=ROOT / f"resources/models/{name}.dcmodel")
        print(f"{name}: skill {result['SKILL']:.3f}")
