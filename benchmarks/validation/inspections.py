"""What 5% of the buildings, inspected at random, do for the predictions of the rest."""

import numpy as np

from tools.session import run as toolbox

from ..ledger import Ledger, column, write_table
from .learners import HURRICANES, LAQUILA

SHARE = 0.05


def _reached(layer: str, prefix: str) -> np.ndarray:
    moderate, heavy = (column(layer, f"{prefix}_p{rank}") for rank in (1, 2))
    return np.column_stack([moderate + heavy, heavy])


def _update(ledger: Ledger, rows: dict, ranks: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
    """For the rows that were not inspected: what happened, and the predictions before and after."""
    inspected = np.random.default_rng(seed).permutation(len(ranks)) < SHARE * len(ranks)
    table = write_table(ledger.folder / "rows.csv", **rows, seen=np.where(inspected, ranks, np.nan))
    result = toolbox("updatewithsurvey", INPUT=table, TARGET="seen")["OUTPUT"]
    found = ranks[:, None] > np.arange(2), _reached(result, "pred"), _reached(result, "upd")
    return tuple(each[~inspected] for each in found)


def _held_out(survey: dict, *places: str) -> tuple[str, dict]:
    layer = toolbox("trainmodel", **survey, HELD_OUT="TEMPORARY_OUTPUT")["HELD_OUT"]
    return layer, {name: column(layer, name) for name in (*places, "pred_p0", "pred_p1", "pred_p2")}


def run(ledger: Ledger) -> None:
    layer, rows = _held_out(LAQUILA, "Longitude", "Latitude")
    cuts = []
    for seed in range(3):
        seen, before, after = _update(ledger, rows, column(layer, "DamageState") // 2, seed)
        cuts.append(1 - ((after - seen) ** 2).sum() / ((before - seen) ** 2).sum())
    ledger.figure(
        "L'Aquila: cut in the ranked probability score, mean of 3 draws", np.mean(cuts), least=0.05
    )

    layer, rows = _held_out(HURRICANES | {"GROUP": "event"}, "lon", "lat")
    ranks, errors = (column(layer, "rating") + 1) // 2, []
    for storm in ("Michael", "Irma"):
        own = column(layer, "event") == storm
        draws = [
            _update(ledger, {k: v[own] for k, v in rows.items()}, ranks[own], seed)
            for seed in range(20)
        ]
        off = np.abs([[(said - seen).sum(axis=0) for said in pair] for seen, *pair in draws]).mean(
            axis=0
        )
        for state, name in enumerate(("damaged", "structural")):
            ledger.row(
                f"{storm}: error in the total {name}", before=off[0, state], after=off[1, state]
            )
        errors.append(off.sum(axis=1))
    before, after = np.sum(errors, axis=0)
    ledger.figure(
        "Held-out storms: error of the totals, after over before, 20 draws",
        after / before,
        most=0.5,
    )
