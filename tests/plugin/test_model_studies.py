"""Ratios, comparisons, evaluation and cards."""

from pathlib import Path

import numpy as np
import pytest

from tests.plugin.layers import memory, names, opened, refused, square, values
from tools.session import Log, run

TEMPORARY = "TEMPORARY_OUTPUT"


@pytest.fixture
def claims():
    random = np.random.default_rng(0)
    depth = random.uniform(0, 3, 200)
    loss = (25 * depth + random.normal(0, 6, 200)).clip(0, 100)
    table = memory(
        [None] * 200,
        "None",
        depth_m=depth.tolist(),
        loss=loss.tolist(),
        year=[2001, 2002, 2003, 2004] * 50,
    )
    return {"INPUT": table, "TARGET": "loss", "HAZARD_FIELDS": "depth_m"}


def test_a_ratio_has_an_interval_a_chance_and_a_forests_range(claims):
    trained = run(
        "trainmodel", **claims, LEARNER="random_forest", HELD_OUT=TEMPORARY, REPORT=TEMPORARY
    )
    assert 0.8 < trained["INTERVAL_COVERAGE"] < 0.97
    assert "band of damage" in Path(trained["REPORT"]).read_text()
    result = run(
        "predictdamage",
        INPUT=memory([square(0)] * 2, depth_m=[2.0, 0.0]),
        MODEL=trained["MODEL"],
        THRESHOLD=20,
    )
    wet, dry = ({n[5:]: values(result, n)[row] for n in names(result)[2:]} for row in (0, 1))
    assert 30 < wet["low"] < wet["value"] < wet["high"] < 70
    assert wet["q05"] < wet["value"] < wet["q95"]
    assert wet["pass"] > 0.95
    assert set(dry.values()) == {0, None}
    scored = run("evaluate", INPUT=trained["HELD_OUT"], TARGET="loss")
    assert (scored["RMSE"], scored["INTERVAL_COVERAGE"]) == pytest.approx(
        (trained["RMSE"], trained["INTERVAL_COVERAGE"])
    )


def test_a_leak_is_at_the_top_of_the_report_and_in_the_log(learning):
    leaky = run(
        "preparesurvey", INPUT=learning["INPUT"], RECODE=["source", "synthetic", "<b>x</b>"]
    )["OUTPUT"]
    leaky = run(
        "native:fieldcalculator", INPUT=leaky, FIELD_NAME="<i>dmg", FIELD_TYPE=2, FORMULA="damage"
    )
    log, inputs = (
        Log(),
        {"INPUT": leaky["OUTPUT"], "FEATURES": "<i>dmg;source", "LEARNER": "decision_tree"},
    )
    report = Path(
        run("trainmodel", log, **learning | inputs, REPORT=TEMPORARY)["REPORT"]
    ).read_text()
    assert "Possible leak: '<i>dmg'" in log.text
    assert report.index("&lt;i&gt;dmg") < report.index('class="verdict"')
    assert "<i>" not in report
    assert "<b>" not in report


def test_reasons_name_the_inputs_that_matter(trained, exposed):
    result = run("predictdamage", INPUT=exposed, MODEL=trained["MODEL"], REASONS=True)
    gusts, first = np.array(values(result, "gust_ms")), values(result, "pred_why1")
    assert first[gusts.argmin()] == "gust_ms lowers it"
    assert first[np.argmax(values(result, "depth_m"))].endswith("raises it")
    assert all(a != b for a, b in zip(first, values(result, "pred_why2"), strict=True))


def test_evaluate_agrees_with_training_and_maps_the_errors(trained):
    result = run(
        "evaluate",
        INPUT=trained["HELD_OUT"],
        TARGET="damage",
        OUTPUT=TEMPORARY,
        REPORT=TEMPORARY,
        GROUP="walls",
    )
    for score in ("ACCURACY", "MACRO_F1", "RANKED_PROBABILITY_SCORE"):
        assert result[score] == pytest.approx(trained[score])
    assert np.mean(np.array(values(result, "error")) == 0) == pytest.approx(trained["ACCURACY"])
    assert "right" in [each.label() for each in opened(result).renderer().ranges()]
    assert "Errors by group" in Path(result["REPORT"]).read_text()


def test_evaluate_scores_another_tools_labels_and_probabilities():
    layer = memory(
        [square(0)] * 4,
        seen=[0, 1, 1, None],
        said=["0", "1", "0", "1"],
        a=[1.0, 0.5, 0.5, 0.0],
        b=[0.0, 0.5, 0.5, 1.0],
    )
    labels = run("evaluate", INPUT=layer, TARGET="seen", PREDICTED="said")
    assert (labels["ROWS"], labels["ACCURACY"]) == pytest.approx((3, 2 / 3))
    chances = run("evaluate", INPUT=layer, TARGET="seen", PROBABILITIES="a;b")
    assert chances["SKILL"] == pytest.approx(1 - (1 / 6) / (2 / 9))


def test_another_tools_ratio_is_scored_even_where_it_strays_out_of_range():
    layer = memory([square(0)] * 4, seen=[0.0, 0.5, 1.0, 1.0], said=[-0.3, 0.5, 1.3, -9999.0])
    scores = run("evaluate", INPUT=layer, TARGET="seen", PREDICTED="said", REPORT=TEMPORARY)
    assert (scores["MAE"], scores["BIAS"]) == pytest.approx((0.2, 0))


@pytest.mark.parametrize(
    ("seen", "said", "message"),
    [
        ([0.0, 0.5], [3.0, 45.0], "one may be a share"),
        ([0.0, 50.0], [0.03, 0.45], "one may be a share"),
        ([0.0, 4.0], [0.3, 3.2], "holds grades"),
    ],
)
def test_another_tools_ratio_must_be_on_the_observed_scale(seen, said, message):
    layer = memory([square(0)] * 2, seen=seen, said=said)
    with refused(message):
        run("evaluate", INPUT=layer, TARGET="seen", PREDICTED="said")


def test_comparison_ranks_learners_and_sets_with_learning_curves(claims):
    result = run(
        "comparemodels",
        **claims,
        LEARNERS=["decision_tree"],
        FEATURE_SETS=["wet", "depth_m+year", "dry", "year"],
        GROUP="year",
        SAMPLE_SIZES="50,100",
        BY_EVENT=True,
        OUTPUT=TEMPORARY,
        REPORT=TEMPORARY,
    )
    assert (result["BEST_LEARNER"], result["BEST_FEATURES"]) == ("decision_tree", "wet")
    assert values(result, "size")[:6] == [200, 50, 100, 50, 100, 150]
    assert "by added event" in Path(result["REPORT"]).read_text()


def test_selected_features_feed_training(learning):
    result = run("selectfeatures", **learning, METHOD="forward", LEARNER="lda", REPORT=TEMPORARY)
    assert {"gust_ms", "depth_m", "year_built"} <= set(result["SELECTED"].split(";"))
    assert (
        run("trainmodel", **learning | {"FEATURES": result["SELECTED"]}, LEARNER="lda")["SKILL"]
        > 0.3
    )


def test_a_card_lists_inputs_and_scores(trained):
    card = run("describemodel", MODEL=trained["MODEL"], REPORT=TEMPORARY)
    assert card["SKILL"] == pytest.approx(trained["SKILL"])
    assert [(each["name"], each["unit"]) for each in card["INPUTS"][:2]] == [
        ("gust_ms", "m/s"),
        ("depth_m", "m"),
    ]
    assert "flat, gable, hip" in Path(card["REPORT"]).read_text()


def test_a_joblib_file_is_not_opened_without_trust(tmp_path):
    path, proof = tmp_path / "model.joblib", tmp_path / "opened"
    path.write_bytes(b"cos\nmkdir\n(V" + str(proof).encode() + b"\ntR.")
    with refused("I trust this file"):
        run("importmodel", FILE=path)
    assert not proof.exists()
    with refused("NoneType, which is not a model"):
        run("importmodel", FILE=path, TRUST=True)
    assert proof.exists()
