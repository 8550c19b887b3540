from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from damagecast_engine.errors import InputError
from damagecast_engine.io.model_file import load_model, save_model
from damagecast_engine.learners.catalogue import LEARNERS
from damagecast_engine.learners.design import Design
from damagecast_engine.learners.members import Task, bent_curves, logistic_curves
from damagecast_engine.learners.recipe import Recipe, squared_error
from damagecast_engine.learners.settings import parse_settings
from damagecast_engine.learners.splits import inner_folds
from damagecast_engine.learners.survey import Survey
from damagecast_engine.models.forest_range import tree_range
from damagecast_engine.models.outcomes import Ratio, States, probabilities
from tests.engine.builders import survey

EVERY = [(name, task) for name, learner in LEARNERS.items() for task in learner.tasks]


def skill(model, unseen):
    return 1 - squared_error(model.predict(unseen.columns), unseen) / squared_error(
        unseen.average, unseen
    )


@pytest.mark.parametrize(("learner", "task"), EVERY)
def test_every_learner_learns_and_survives_its_file(learner, task, tmp_path):
    settings = {"max_depth": 4} if learner == "decision_tree" else {}
    model, unseen = Recipe(learner, settings).fit(survey(task)), survey(task, seed=1)
    save_model(model, tmp_path / "m.dcmodel")
    predicted = load_model(tmp_path / "m.dcmodel").predict(unseen.columns)
    assert (predicted == model.predict(unseen.columns)).all()
    assert 0 <= predicted.min() <= predicted.max() <= 1
    assert skill(model, unseen) > (-0.03 if learner == "naive" else 0.2)


def test_the_hurricane_papers_forest_is_scikit_learns():
    seen = survey(hazards=())
    x = Design.of(seen, as_codes=True).x
    forest = RandomForestClassifier(100, max_features=2, min_samples_split=7, random_state=0).fit(
        x, seen.y
    )
    model = Recipe("random_forest", preset="hurricane").fit(seen)
    predicted = model.predict(seen.columns)
    assert probabilities(predicted) == pytest.approx(forest.predict_proba(x), abs=1e-6)
    assert (model.outcome.ranks(predicted) == forest.predict(x)).all()


def test_boosting_is_xgboosts():
    seen = survey("ratio", hazards=())
    x = Design.of(seen, as_codes=True).x
    booster = xgboost.XGBRegressor(max_depth=3).fit(x, seen.y)
    predicted = Recipe("gradient_boosting", {"max_depth": 3}).fit(seen).predict(seen.columns)
    assert predicted[:, 0] == pytest.approx(booster.predict(x).clip(0, 1), abs=1e-5)


def test_a_forests_range_is_that_of_its_trees():
    seen = survey("ratio", hazards=())
    x = Design.of(seen, as_codes=True).x
    trees = RandomForestRegressor(random_state=0).fit(x, seen.y).estimators_
    expected = np.quantile([tree.predict(x) for tree in trees], [0.05, 0.95], axis=0).T
    assert tree_range(Recipe("random_forest").fit(seen), seen.columns) == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize(
    ("learner", "curve"),
    [
        ("linear", lambda d: 0.1 + 0.2 * d),
        ("quadratic", lambda d: 0.3 * d - 0.05 * d**2),
        ("square_root", lambda d: 0.4 * d**0.5),
    ],
)
def test_depth_curves_find_their_formula(learner, curve):
    depth = np.linspace(0.1, 3, 30)
    seen = Survey.build(pd.DataFrame({"depth": depth}), curve(depth), Ratio(), ["depth"])
    assert Recipe(learner).fit(seen).predict(seen.columns)[:, 0] == pytest.approx(curve(depth))


def test_fragility_finds_each_classes_curves():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"pga": random.lognormal(-1.3, 0.7, 20_000), "kind": ["a", "b"] * 10_000})
    medians = np.where(frame[["kind"]] == "a", [0.2, 0.5], [0.4, 0.9])
    ranks = (
        random.random((len(frame), 1)) < norm.cdf(np.log(frame[["pga"]].to_numpy() / medians) / 0.6)
    ).sum(1)
    seen = Survey.build(frame, ranks.astype(float), States(["0", "1", "2"]), ["pga"])
    curves = Recipe("fragility").fit(seen).predictor
    assert curves.centre[1:] == pytest.approx(np.array([[0.2, 0.5], [0.4, 0.9]]), rel=0.04)
    assert curves.spread[1:] == pytest.approx(0.6, rel=0.04)


@pytest.mark.parametrize("task", ["states", "ratio"])
def test_auto_beats_a_default_forest_on_200_rows(task):
    seen, unseen = survey(task, 200), survey(task, 3000, seed=1)
    auto, forest = (skill(Recipe(name).fit(seen), unseen) for name in ("auto", "random_forest"))
    assert auto > forest


def test_auto_learns_districts_that_are_stored_as_numbers():
    random = np.random.default_rng(0)
    district = random.integers(0, 300, 4000)
    ratio = random.random(300)[district]
    whole = Survey.build(pd.DataFrame({"district": district}), ratio, Ratio())
    assert skill(Recipe().fit(whole.take(np.arange(3000))), whole.take(np.arange(3000, 4000))) > 0.8


def test_a_villages_luck_is_not_put_down_to_its_buildings():
    random = np.random.default_rng(0)
    village = np.arange(2000) // 100
    luck = random.normal(size=20)
    # Villages that happened to suffer also happen to have taller houses, but height does nothing.
    frame = pd.DataFrame({"height": luck[village] + random.normal(size=2000)})
    damaged = (luck[village] + random.logistic(size=2000) > 0).astype(float)
    seen = Survey.build(frame, damaged, States(["no", "yes"]), groups=pd.Series(village))
    plain, bent = (
        np.ptp(member(Task(Design.of(seen), 0, 0))[0](np.array([[-2.0], [2.0]])))
        for member in (logistic_curves, bent_curves)
    )
    assert plain > 0.3
    assert bent < 0.1


def test_bent_curves_find_a_step_in_the_building_code():
    random = np.random.default_rng(0)
    year = random.uniform(1960, 2020, 4000)
    damaged = (random.random(4000) < np.where(year < 1990, 0.8, 0.2)).astype(float)
    seen = Survey.build(pd.DataFrame({"year": year}), damaged, States(["no", "yes"]))
    curve, _ = bent_curves(Task(Design.of(seen), 0, 0))
    found = curve(np.array([[1965.0], [1980], [2000], [2015]]))[:, 0]
    assert found == pytest.approx([0.8, 0.8, 0.2, 0.2], abs=0.06)


def test_a_survey_of_one_hazard_strength_or_without_a_state_can_be_learned():
    frame = pd.DataFrame({"gust": 50.0, "age": np.arange(60.0)})
    seen = Survey.build(frame, (frame.age > 30).to_numpy(float), States(list("abc")), ["gust"])
    predicted = Recipe().fit(seen).predict(seen.columns)
    assert predicted[[0, -1]] == pytest.approx(np.array([[0, 0], [1, 0]]), abs=0.15)


def test_a_hazard_that_hardly_varies_makes_no_cliff():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"pga": random.uniform(0.3, 0.301, 200)})
    damaged = (random.random(200) < 0.4).astype(float)
    model = Recipe().fit(Survey.build(frame, damaged, States(["no", "yes"]), ["pga"]))
    same, more, double = model.predict({"pga": np.array([0.301, 0.31, 0.6])})[:, 0]
    assert same <= more < same + 0.1 < double


def test_survey_weights_undo_a_biased_sample():
    seen = survey()
    weighted = replace(seen, weights=np.where(seen.y == 0, 5.0, 1))
    plain, fair = (
        Recipe().fit(each).predict(seen.columns)[:, 0].mean() for each in (seen, weighted)
    )
    assert fair < plain - 0.1


@pytest.mark.parametrize("remedy", ["class_weights", "oversample", "undersample"])
def test_rebalancing_gives_the_states_equal_shares(remedy):
    seen = survey()
    predicted = Recipe("naive", imbalance=remedy).fit(seen).predict(seen.columns)
    assert probabilities(predicted)[0] == pytest.approx([1 / 3] * 3)


def test_copies_of_a_row_are_never_tested_against_each_other():
    copied = survey(count=60).take(np.tile(np.arange(60), 3))
    folds = inner_folds(copied, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(180))
    assert not any(np.isin(copied.rows[test], copied.rows[train]).any() for train, test in folds)


def test_all_blank_features_are_named_at_once():
    frame = pd.DataFrame({"gust": np.arange(20.0), "age": np.nan, "roof": None})
    with pytest.raises(InputError, match="blank in every row: 'age', 'roof'"):
        Survey.build(frame, np.arange(20) / 20, Ratio())


@pytest.mark.parametrize("tuning", ["grid", "random", "out_of_bag"])
def test_a_search_finds_the_better_setting(tuning):
    settings = parse_settings("n_estimators=30, min_samples_leaf=[200, 3], criterion=entropy")
    model = Recipe("random_forest", settings, tuning=tuning).fit(survey())
    assert model.card["settings"] == {
        "n_estimators": 30,
        "min_samples_leaf": 3,
        "criterion": "entropy",
    }


@pytest.mark.parametrize("method", ["boruta", "forward", "backward", "best_subset"])
def test_selection_drops_noise_and_keeps_hazard(method):
    recipe = Recipe("decision_tree", {"min_samples_leaf": 25}, selection=method)
    names = {each.name for each in recipe.fit(survey(count=1500, hazards=["depth"])).inputs}
    assert {"gust", "depth", "age"} <= names
    assert "noise" not in names


def test_the_correlation_filter_drops_a_twin():
    seen = survey()
    seen = replace(
        seen,
        columns=seen.columns | {"knots": seen.columns["gust"] * 2},
        kinds=seen.kinds | {"knots": "number"},
    )
    assert "knots" not in {
        each.name for each in Recipe("lda", selection="correlation").fit(seen).inputs
    }


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Recipe("two_stage"), "only the TASK 'ratio'"),
        (Recipe("knn", preset="typhoon"), "settings only for 'gradient_boosting'"),
        (Recipe("random_forest", {"depth": 3}), "no setting 'depth'"),
        (Recipe("random_forest", {"max_depth": -3}), "could not be fitted.*max_depth"),
    ],
)
def test_choices_that_do_not_fit_are_named(recipe, message):
    with pytest.raises(InputError, match=message):
        recipe.check(survey()) or recipe.fit(survey())


def test_hyperparameters_are_never_run():
    assert parse_settings('{"max_depth": null}') == {"max_depth": None}
    with pytest.raises(InputError, match="must look like"):
        parse_settings("max_depth=__import__('os').getpid()")
