"""Forecasts of Kammuri, and the typhoon paper's models by area and through the grid."""

import numpy as np

from tools.session import run as toolbox

from ..ledger import DATA, Ledger, column, read_rows, subset, write_table
from ..shipped_models import TRACKS, typhoon_survey
from .learners import TYPHOON_TABLE, typhoons
from .winds import KAMMURI

MODELS = {
    "single": {"LEARNER": "gradient_boosting", "PRESET": "typhoon"},
    "two-stage": {"LEARNER": "two_stage", "PRESET": "typhoon"},
    "naive": {"LEARNER": "naive"},
}


def _kammuri(ledger: Ledger, rows: list[dict[str, str]]) -> None:
    survey = typhoon_survey()
    others = subset(survey["INPUT"], "typhoon != 'kammuri2019'")
    model = toolbox("trainmodel", **survey | {"INPUT": others})["MODEL"]
    towns = list({row["Mun_Code"]: row for row in rows}.values())
    reported = {
        row["Mun_Code"]: float(row["DAM_perc_dmg"])
        for row in rows
        if row["typhoon"] == "kammuri2019"
    }
    # A municipality with no row for Kammuri reported no damage.
    damage = np.array([reported.get(town["Mun_Code"], 0) for town in towns])
    fields = {name: [town[name] for town in towns] for name in ("lon", "lat", "VUL_Housing_Units")}
    areas, passed = write_table(ledger.folder / "areas.csv", **fields), damage >= 10
    houses = np.array([count or 0 for count in fields["VUL_Housing_Units"]], float)
    ledger.row(
        "Kammuri as it happened",
        areas=len(towns),
        passed=passed.sum(),
        houses=damage @ houses / 100,
    )
    ledger.figure("Brier score of Kammuri's own base rate", passed.var())
    for issued in sorted({row["forecast_time"] for row in read_rows(KAMMURI["FILE"])}):
        track = toolbox("importtrack", **KAMMURI, RUN=issued)["OUTPUT"]
        result = toolbox(
            "forecastdamage", INPUT=areas, TRACK=track, MODEL=model, COUNT="VUL_Housing_Units"
        )
        chance = column(result["OUTPUT"], "fc_pass")
        ledger.row(
            f"  run of {issued[:17]}",
            lead_h=result["LEAD_HOURS"],
            brier=((chance - passed) ** 2).mean(),
            given_0=(chance[passed] == 0).sum(),
            trigger=result["TRIGGER_CHANCE"],
            **{name.lower(): result[name] for name in ("TOTAL", "TOTAL_LOW", "TOTAL_HIGH")},
        )


def _through_grid(ledger: Ledger) -> None:
    table, towns = typhoons(), DATA / "typhoon/PH_municipality.shp"
    rows = toolbox("preparesurvey", INPUT=table["INPUT"])["OUTPUT"]
    join = {
        "FIELD": "Mun_Code",
        "FIELD_2": "Mun_Code",
        "METHOD": 0,
        "DISCARD_NONMATCHING": True,
        "OUTPUT": "memory:",
    }
    towns = toolbox("preparesurvey", INPUT=towns, KEEP="Mun_Code")["OUTPUT"]
    events = toolbox("native:joinattributestable", INPUT=towns, INPUT_2=rows, **join)["OUTPUT"]
    events = toolbox("preparesurvey", INPUT=events)["OUTPUT"]
    local = [name for name in table["FEATURES"] if not name.startswith("HAZ")] + [
        "HAZ_rainfall_Total"
    ]
    weighted = {"COUNT": "VUL_Housing_Units", "EVENT": "typhoon"}
    cells = toolbox("spreadtogrid", INPUT=events, RATES=["DAM_perc_dmg", *local], **weighted)[
        "OUTPUT"
    ]
    tracks = toolbox("importtrack", FILE=TRACKS, STORM="*", WIND_UNIT="kt")["OUTPUT"]
    cells = toolbox("windexposure", INPUT=cells, TRACK=tracks, STORM_FIELD="typhoon")["OUTPUT"]
    on_grid = {
        "INPUT": cells,
        "HAZARD_FIELDS": "wind_ms",
        "FEATURES": ["track_m", *local],
        "GROUP": "typhoon",
    }
    for name, learner in MODELS.items():
        by_area = toolbox("trainmodel", **table, **learner)
        ledger.row(f"{name}, by area", rmse=by_area["RMSE"], f1=by_area["TRIGGER_F1"])
        held_out = toolbox("trainmodel", **table | on_grid, **learner, HELD_OUT="TEMPORARY_OUTPUT")[
            "HELD_OUT"
        ]
        seen, said = [], []
        for storm in set(column(events, "typhoon")):
            own = f"typhoon = '{storm}'"
            # Rows that repeat a municipality would each claim a part of its cells.
            areas = subset(
                events,
                f"{own} AND fid IN (SELECT min(fid) FROM OUTPUT WHERE {own} GROUP BY Mun_Code)",
            )
            back = toolbox("summarise", INPUT=subset(held_out, own), AREAS=areas, COUNT="weight")[
                "OUTPUT"
            ]
            seen += column(back, "DAM_perc_dmg").tolist()
            said += (100 * column(back, "dmg_rate")).tolist()
        pairs = write_table(ledger.folder / "pairs.csv", seen=seen, said=said)
        scores = toolbox(
            "evaluate", INPUT=pairs, TARGET="seen", PREDICTED="said", RATIO_SCALE="100"
        )
        ledger.row(
            f"{name}, through the grid",
            rmse=scores["RMSE"],
            f1=scores["TRIGGER_F1"],
            rows=scores["ROWS"],
        )


def run(ledger: Ledger) -> None:
    _kammuri(ledger, read_rows(TYPHOON_TABLE))
    _through_grid(ledger)
