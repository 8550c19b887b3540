"""Model files that earlier versions wrote must open and predict the same, in every later one.

Never rewrite a file in `stored_models`. For a new learner or format, add one with
`python -m tests.engine.test_stored_models`, which writes only those that are missing.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from damagecast_engine.importing.curve_tables import CurveTable
from damagecast_engine.io.model_file import load_model, load_roof_model, save_model
from damagecast_engine.learners.catalogue import LEARNERS
from damagecast_engine.learners.recipe import Recipe
from damagecast_engine.learners.splits import Scheme
from damagecast_engine.learners.survey import Survey
from damagecast_engine.library import predict
from damagecast_engine.models.outcomes import Ratio, States
from damagecast_engine.roofs.heads import class_means, fit_head
from damagecast_engine.roofs.model import RoofModel
from damagecast_engine.validation.study import study
from tests.engine.builders import features

STORED = Path(__file__).with_name("stored_models")
NAMES = [f"{name}_{task}" for name, learner in LEARNERS.items() for task in learner.tasks]
NAMES += ["curves_states", "prior_states"]
DESCRIPTIONS = np.sin(np.arange(60.0)).reshape(12, 5)


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_predicts_what_it_did(name):
    found = predict(load_model(STORED / f"{name}.dcmodel"), pd.read_csv(STORED / "rows.csv"))
    expected = pd.read_csv(STORED / f"{name}.csv")
    for field in expected.drop(columns="pred_note"):
        assert found[field].tolist() == pytest.approx(
            expected[field].tolist(), abs=1e-6, nan_ok=True
        )


def test_a_stored_roof_model_predicts_what_it_did():
    found = load_roof_model(STORED / "roofs/frozen.dcmodel").chances(DESCRIPTIONS)
    assert found == pytest.approx(np.loadtxt(STORED / "roofs/frozen.txt"), abs=1e-6)


def _make(name):
    learner, _, task = name.rpartition("_")
    curves = pd.DataFrame(
        {"gust_ms": [20, 50, 80], "curve": "any", "some": [0, 0.5, 1], "much": [0, 0.1, 0.9]}
    )
    curves = CurveTable(curves).read().model()
    if learner == "curves":
        return curves
    frame, strain = features(70)
    y = np.searchsorted([0, 2], strain) if task == "states" else (strain / 5).clip(0, 1)
    outcome = States(["none", "some", "much"]) if task == "states" else Ratio()
    survey = Survey.build(
        frame.rename(columns={"gust": "gust_ms"}), 1.0 * y, outcome, ["gust_ms", "depth"]
    )
    few = (
        {"n_estimators": 5}
        if learner in ("random_forest", "extra_trees", "gradient_boosting", "two_stage")
        else {}
    )
    settings = {"mlp": {"hidden_layer_sizes": 4}, "auto": {"leaf_factor": 4}}.get(learner, few)
    recipe = Recipe("lda", prior=curves) if learner == "prior" else Recipe(learner, settings)
    return study(survey, recipe, Scheme(), explain=False).model


if __name__ == "__main__":
    if not (STORED / "rows.csv").exists():
        rows = features(12, seed=1)[0].rename(columns={"gust": "gust_ms"}).round(2)
        rows.loc[:2, "gust_ms"], rows.loc[3, "roof"] = [0, 15, np.nan], "dome"
        rows.to_csv(STORED / "rows.csv", index=False)
    for name in (name for name in NAMES if not (STORED / f"{name}.dcmodel").exists()):
        save_model(_make(name), STORED / f"{name}.dcmodel")
        found = predict(load_model(STORED / f"{name}.dcmodel"), pd.read_csv(STORED / "rows.csv"))
        found.round(8).to_csv(STORED / f"{name}.csv", index=False)
    if not (STORED / "roofs").exists():
        (STORED / "roofs").mkdir()
        codes = np.arange(12) % 3
        head, means = fit_head(DESCRIPTIONS[None], codes, 3), class_means(DESCRIPTIONS, codes, 3)
        model = RoofModel("resnet18.a1_in1k", 126, True, ["flat", "gable", "hip"], head, *means)
        save_model(model, STORED / "roofs/frozen.dcmodel")
        np.savetxt(STORED / "roofs/frozen.txt", model.chances(DESCRIPTIONS), "%.8f")
