"""The flood paper's study: six models, growing samples, leave-one-out, and its five scores."""

import numpy as np

from tools.session import run as toolbox

from ..ledger import DATA, Ledger, column, read_rows, write_table

LEARNERS = ["linear", "quadratic", "square_root", "decision_tree", "random_forest", "mlp"]
SCORES = ("mse", "mae", "bias", "quantile_range", "hit_rate")
PAPERS_ROWS = 247


def _claims() -> dict[str, list]:
    rows = read_rows(DATA / "flood/nfip_claims.csv")
    needed = ("buildingDamageAmount", "buildingPropertyValue", "waterDepth")
    rows = [row for row in rows if "NA" not in map(row.get, needed) and float(row[needed[1]]) > 0]
    features = (
        "occupancyType",
        "numberOfFloorsInTheInsuredBuilding",
        "ratedFloodZone",
        "yearOfLoss",
    )
    return {
        "ratio": [min(float(row[needed[0]]) / float(row[needed[1]]), 1) for row in rows],
        # A depth is given from the lowest floor and is often 0, but every claim was flooded.
        "hazard": [max(float(row["waterDepth"]), 0) + 1 for row in rows],
        **{name: [row[name] for row in rows] for name in features},
    }


def _harvey() -> dict[str, list]:
    rows = read_rows(DATA / "hurricane/harvey_2017_roof_cover_damage.csv")
    rows = [row for row in rows if row["Value"] and row["Demand Value"]]
    return {
        "ratio": [float(row["Value"]) / 100 for row in rows],
        "hazard": [row["Demand Value"] for row in rows],
        **{name: [row[name] for row in rows] for name in ("roof cover", "Stories", "Year Built")},
    }


def run(ledger: Ledger) -> None:
    for name, table in (("claims", _claims()), ("harvey", _harvey())):
        rows = np.random.default_rng(0).permutation(len(table["ratio"]))[:PAPERS_ROWS]
        sample = {field: [values[row] for row in rows] for field, values in table.items()}
        result = toolbox(
            "comparemodels",
            INPUT=write_table(ledger.folder / f"{name}.csv", **sample),
            TARGET="ratio",
            HAZARD_FIELDS="hazard",
            FEATURES=list(table)[2:],
            LEARNERS=LEARNERS,
            VALIDATION="leave_one_out",
            SAMPLE_SIZES="50,100,150",
            DRAWS=1,
            OUTPUT="TEMPORARY_OUTPUT",
            REPORT=ledger.folder / f"{name}.html",
        )["OUTPUT"]
        for learner, size, *scores in zip(
            *(column(result, f) for f in ("learner", "size", *SCORES)), strict=True
        ):
            if size in (50, PAPERS_ROWS):
                ledger.row(
                    f"{name}, {learner}, {size:.0f} rows", **dict(zip(SCORES, scores, strict=True))
                )
