from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from damagecast_engine.geometry.shapes import Shapes
from damagecast_engine.learners.recipe import Recipe
from damagecast_engine.learners.splits import Scheme, Split
from damagecast_engine.learners.survey import Survey
from damagecast_engine.models import explain
from damagecast_engine.models.bands import Bands
from damagecast_engine.models.outcomes import Ratio, States
from damagecast_engine.validation.held_out import HeldOut, cross_validate
from damagecast_engine.validation.leaks import find_leaks
from damagecast_engine.validation.scores import Trial
from damagecast_engine.validation.study import study
from tests.engine.builders import LOCAL, features, survey

EVENTS = pd.Series(np.repeat(list("jihgfedcba"), 40))


def test_a_split_is_stratified_and_repeats_differ():
    seen = survey()
    (_, first), (_, second) = Scheme("split", repeats=2).split(seen).folds
    assert np.bincount(seen.strata[first]) == pytest.approx(np.bincount(seen.strata) * 0.2, abs=1)
    assert set(first) != set(second)


@pytest.mark.parametrize(("method", "count"), [("k_fold", 5), ("leave_one_out", 400), ("auto", 10)])
def test_every_row_is_held_out_once(method, count):
    folds = Scheme(method).split(survey(groups=EVENTS)).folds
    assert len(folds) == count
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(400))
    assert not any(set(train) & set(test) for train, test in folds)


def test_without_groups_whole_villages_are_held_out():
    village = np.arange(400) // 10
    xy = np.random.default_rng(0).uniform(0, 90_000, (40, 2))[village]
    split = Scheme().split(survey(places=Shapes.from_points(xy, LOCAL).places))
    assert split.unseen == "places"
    assert not any(set(village[train]) & set(village[test]) for train, test in split.folds)


def test_walking_forward_never_sees_the_future():
    times = np.repeat(np.arange(10.0), 40)[::-1] + np.tile(np.linspace(0, 0.5, 40), 10)
    folds = Scheme("walk_forward").split(survey(groups=EVENTS, times=times)).folds
    assert [len(train) for train, _ in folds] == [280, 320, 360]
    assert all(times[train].max() < times[test].min() for train, test in folds)


def test_scores_of_states_equal_scikit_learns():
    random = np.random.default_rng(0)
    seen, said, weights = random.integers(0, 3, 99), random.integers(0, 3, 99), random.random(99)
    states = States(["a", "b", "c"])
    naive = np.full((99, 2), 0.5)
    scores = Trial(states, seen, states.targets(said), naive, weights, said).scores()
    pair = {"y_true": seen, "y_pred": said, "sample_weight": weights}
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(**pair))
    assert scores["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(**pair))
    assert scores["macro_f1"] == pytest.approx(metrics.f1_score(**pair, average="macro"))
    assert scores["skill"] == pytest.approx(
        1 - np.average(abs(seen - said), weights=weights) / 2 / 0.25
    )


def test_scores_of_a_ratio_are_on_its_scale():
    seen, said = np.array([0, 0.2, 0.5, 0.05]), np.array([[0.1], [0.2], [0.3], [0.05]])
    scores = Trial(Ratio(100), seen, said, said * 0, np.ones(4)).scores()
    found = [scores[name] for name in ("mse", "mae", "bias", "trigger_precision", "trigger_recall")]
    assert found == pytest.approx([125, 7.5, -2.5, 2 / 3, 1])


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe("decision_tree", {"min_samples_leaf": [40, 90]}, tuning="grid", selection="forward"),
    ],
)
def test_a_shuffled_target_has_no_skill(recipe):
    seen = survey(count=600, hazards=["gust"])
    seen = replace(seen, y=np.random.default_rng(0).permutation(seen.y))
    assert -0.07 < cross_validate(seen, recipe, Scheme().split(seen)).trial.scores()["skill"] < 0.02


@pytest.mark.parametrize(("unseen", "luck"), [("", 0), ("groups", 0.1)])
def test_the_skills_range_holds_the_true_skill_nine_times_in_ten(unseen, luck):
    random, folds, rows = np.random.default_rng(0), np.arange(400) // 50, np.arange(400)
    true_skill, held = 0.01 / (0.02 + luck**2), []
    for _ in range(400):
        said = random.normal(0.5, 0.1, (400, 1))
        seen = said[:, 0] + random.normal(0, 0.1, 400) + random.normal(0, luck, 8)[folds]
        trial = Trial(Ratio(), seen, said, np.full((400, 1), 0.5), np.ones(400))
        scores = HeldOut(Split("", [], unseen), trial, rows, folds, {}, 0).scores()
        held.append(scores["skill_low"] < true_skill < scores["skill_high"])
    assert np.mean(held) == pytest.approx(0.9, abs=0.06)


def test_a_rows_own_damage_never_reaches_its_prediction():
    seen = survey("ratio", groups=EVENTS)
    changed = replace(seen, y=np.where(EVENTS == "a", 1 - seen.y, seen.y))
    recipe = Recipe("decision_tree", tuning="grid", selection="forward")
    split = Scheme().split(seen)
    first, second = (
        cross_validate(s, recipe, replace(split, folds=split.folds[:1])) for s in (seen, changed)
    )
    assert (first.trial.predicted == second.trial.predicted).all()


def test_intervals_cover_where_the_damage_is():
    random = np.random.default_rng(0)
    predicted = random.beta(0.3, 4, 20_000)
    observed = (predicted * random.lognormal(-0.25, 0.7, 20_000)).clip(0, 1)
    bands = Bands.fit(predicted[::2], observed[::2])
    predicted, observed = predicted[1::2], observed[1::2]
    low, high = bands.interval(predicted, 0.8)
    covered, heavy = (low <= observed) & (observed <= high), predicted > 0.1
    assert [covered.mean(), covered[heavy].mean()] == pytest.approx([0.8, 0.8], abs=0.06)
    assert bands.chance(predicted[heavy], 0.2).mean() == pytest.approx(
        (observed[heavy] > 0.2).mean(), abs=0.03
    )


def test_a_random_split_never_stands_alone():
    result = study(survey(groups=EVENTS), Recipe("lda"), Scheme("split"), drop_one=True)
    assert [each["unseen"] for each in result.model.card["validation"]] == ["groups", ""]
    for importance in (result.chosen.importance, result.drop_one):
        assert max(importance, key=importance.get) == "gust"
        assert importance["noise"] < 0.03


def test_leaks_are_named_and_honest_features_are_not():
    frame, strain = features()
    ranks = np.searchsorted([0, 2], strain).astype(float)
    noise = np.random.default_rng(1).normal(size=400)
    frame = frame.assign(
        grade=ranks + noise / 9,
        roof_dmg=ranks + noise,
        doors_dmg=(ranks == 2) & (noise > 2),
        row=range(400),
        code=list(map(hex, range(400))),
    )
    assert set(find_leaks(Survey.build(frame, ranks, States(list("abc")), ["gust"]))) == {
        "grade",
        "roof_dmg",
        "doors_dmg",
        "row",
        "code",
    }


def test_shapley_values_add_up_and_ignore_what_the_model_ignores():
    seen = survey("ratio", hazards=["gust"])
    model, rows, references = Recipe().fit(seen), np.arange(50), np.arange(50, 60)
    values = explain.shapley_values(model, seen.columns, rows, references)
    severity = explain.severity(model, seen.columns)
    assert values.sum(axis=1) == pytest.approx(severity[rows] - severity[references].mean())
    effect = dict(zip(seen.kinds, np.abs(values).mean(axis=0), strict=True))
    assert effect["gust"] > 10 * effect["noise"]
