import numpy as np
import pytest
import xgboost
from sklearn import ensemble, linear_model, neighbors, neural_network, preprocessing, svm
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from damagecast_engine.errors import InputError
from damagecast_engine.importing.fitted_models import import_fitted, load_booster
from damagecast_engine.io.model_file import load_model, save_model
from damagecast_engine.models.outcomes import probabilities
from tests.engine.builders import features

FRAME, STRAIN = features(300)
FRAME["roof"] = FRAME["roof"].fillna("other").astype(object)
NUMBERS = FRAME.drop(columns="roof").fillna(0)
RANKS, RATIOS = np.searchsorted([0, 2], STRAIN), (20 * STRAIN).clip(0, 100)


def predict(model, frame):
    return model.predict(model.read(frame))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.ExtraTreesClassifier(10),
        ensemble.GradientBoostingClassifier(n_estimators=10),
        ensemble.HistGradientBoostingClassifier(max_iter=10),
        LinearDiscriminantAnalysis(),
        make_pipeline(preprocessing.MinMaxScaler(), neural_network.MLPClassifier(9, max_iter=20)),
        make_pipeline(
            preprocessing.RobustScaler(), neighbors.KNeighborsClassifier(weights="distance")
        ),
        GridSearchCV(linear_model.LogisticRegression(max_iter=999), {"C": [0.1, 1]}),
        xgboost.XGBClassifier(n_estimators=10),
        xgboost.XGBClassifier(n_estimators=10, missing=0),
        make_pipeline(SimpleImputer(missing_values=0), LinearDiscriminantAnalysis()),
        make_pipeline(SelectKBest(k=3), PCA(2, whiten=True), linear_model.LogisticRegression()),
        make_pipeline(
            make_column_transformer((preprocessing.FunctionTransformer(np.log1p), ["gust", "age"])),
            linear_model.LogisticRegression(),
        ),
        ensemble.VotingClassifier(
            [("a", LinearDiscriminantAnalysis()), ("b", xgboost.XGBClassifier(n_estimators=5))],
            voting="soft",
            weights=[1, 3],
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_classifiers_predict_the_same(estimator, classes):
    estimator.fit(NUMBERS, RANKS.clip(0, classes - 1))
    found = probabilities(predict(import_fitted(estimator, [], None, "auto"), NUMBERS))
    assert found == pytest.approx(estimator.predict_proba(NUMBERS), abs=1e-5)


@pytest.mark.parametrize(
    "encoder",
    [
        preprocessing.OneHotEncoder(handle_unknown="ignore"),
        preprocessing.OneHotEncoder(drop="first"),
        preprocessing.OrdinalEncoder(),
        preprocessing.TargetEncoder(),
    ],
)
@pytest.mark.parametrize(
    "final", [svm.SVR(), linear_model.Ridge(), ensemble.RandomForestRegressor(9)]
)
def test_pipelines_with_categories_and_blanks_predict_the_same(encoder, final):
    numeric = make_pipeline(SimpleImputer(), preprocessing.StandardScaler())
    columns = make_column_transformer(
        (encoder, ["roof"]), (numeric, ["age", "gust"]), remainder="passthrough"
    )
    pipeline = make_pipeline(columns, final).fit(FRAME, RATIOS)
    found = predict(import_fitted(pipeline, [], None, "100"), FRAME)[:, 0] * 100
    assert found == pytest.approx(pipeline.predict(FRAME).clip(0, 100), abs=1e-3)


def test_xgboost_after_a_sparse_encoder_predicts_the_same(tmp_path):
    columns = make_column_transformer(
        (preprocessing.OneHotEncoder(), ["roof"]), remainder="passthrough", sparse_threshold=1
    )
    pipeline = make_pipeline(columns, xgboost.XGBClassifier(n_estimators=9)).fit(FRAME, RANKS)
    model = import_fitted(pipeline, [], None, "auto")
    save_model(model, path := tmp_path / "m.dcmodel")
    found = probabilities(predict(load_model(path), FRAME))
    assert found == pytest.approx(pipeline.predict_proba(FRAME), abs=1e-5)


@pytest.mark.parametrize("as_file", [False, True])
def test_xgboost_with_categorical_splits_predicts_the_same(as_file, tmp_path):
    zones = np.random.default_rng(0).choice([3, 7, 12, 40, 41, 90], len(FRAME))
    frame = FRAME.assign(roof=FRAME["roof"].mask(FRAME["roof"] == "other"), zone=zones, same="a")
    coded = frame.astype(dict.fromkeys(["roof", "zone", "same"], "category"))
    ranks = np.searchsorted([0, 2], STRAIN + np.isin(zones, [7, 41]))
    original = xgboost.XGBClassifier(enable_categorical=True, early_stopping_rounds=3)
    original.fit(coded[:200], ranks[:200], eval_set=[(coded[200:], ranks[200:])], verbose=False)
    file = load_booster(bytes(original.get_booster().save_raw("ubj")), "m.ubj")
    model = import_fitted(file if as_file else original, [], None, "auto")
    save_model(model, path := tmp_path / "m.dcmodel")
    found = probabilities(predict(load_model(path), frame))
    assert found == pytest.approx(original.predict_proba(coded), abs=1e-5)


def test_category_names_that_xgboost_garbles_are_refused():
    frame = NUMBERS.assign(roof=FRAME["roof"].replace("other", "tôle").astype("category"))
    original = xgboost.XGBClassifier(n_estimators=2, enable_categorical=True).fit(frame, RANKS)
    with pytest.raises(InputError, match="not ASCII, as those of 'roof'"):
        import_fitted(original, [], None, "auto")


def test_named_classes_are_ordered_by_the_user():
    forest = ensemble.RandomForestClassifier(9).fit(
        NUMBERS, np.take(["none", "minor", "major"], RANKS)
    )
    with pytest.raises(InputError, match="order of the states"):
        import_fitted(forest, [], None, "auto")
    found = probabilities(predict(import_fitted(forest, [], "none,minor,major", "auto"), NUMBERS))
    assert found == pytest.approx(forest.predict_proba(NUMBERS)[:, ::-1], abs=1e-6)


def test_an_xgboost_file_needs_its_inputs_named():
    original = xgboost.XGBClassifier(n_estimators=9).fit(NUMBERS.to_numpy(), RANKS)
    booster = load_booster(bytes(original.get_booster().save_raw("ubj")), "m.ubj")
    with pytest.raises(InputError, match="does not name its 4 inputs"):
        import_fitted(booster, [], None, "auto")
    model = import_fitted(booster, list(NUMBERS), "low,medium,high", "auto")
    assert model.outcome.names == ["low", "medium", "high"]
    assert probabilities(predict(model, NUMBERS)) == pytest.approx(
        original.predict_proba(NUMBERS.to_numpy()), abs=1e-5
    )


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (make_pipeline(preprocessing.Normalizer(), linear_model.Ridge()), "Normalizer cannot be"),
        (
            ensemble.HistGradientBoostingRegressor(max_iter=2, categorical_features=["age"]),
            "with categorical features cannot be",
        ),
        (ensemble.AdaBoostRegressor(n_estimators=2), "AdaBoostRegressor cannot be converted"),
        (ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=9), "predictions differ"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(estimator, message):
    with pytest.raises(InputError, match=message):
        import_fitted(estimator.fit(NUMBERS, RATIOS), [], None, "100")
