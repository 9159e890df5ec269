import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import entropy
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from da_ref.evaluate.selection import (
    importance_weighted_validation,
    information_maximization,
    prediction_entropy,
    reverse_scorer,
    reverse_validation,
)
from da_ref.shallow import SourceOnly, Standardize, SubspaceAlignment

P0 = [[0.9, 0.1], [0.2, 0.8]]
X = np.array([[0.0], [1], [3], [4]])


def test_entropy_scores():
    assert prediction_entropy(P0) == approx(0.412743, abs=1e-5)
    assert prediction_entropy(P0) == approx(entropy(P0, axis=1).mean())
    assert information_maximization(P0) == approx(0.275396, abs=1e-5)
    assert information_maximization(np.eye(3)) == approx(np.log(3))
    assert prediction_entropy([[1, 0]] * 4) == information_maximization([[1, 0]] * 4) == 0


@pytest.mark.filterwarnings("ignore")  # NearestCentroid warns about a class of one row
@pytest.mark.parametrize("labels", [[0, 0, 1, 1], [7, 7, 3, 3], list("aabb")])
def test_reverse_validation_rewards_a_round_trip_and_punishes_collapse(labels):
    assert reverse_validation(Standardize(NearestCentroid()), X, labels, X + 10) == 1
    assert reverse_validation(SourceOnly(NearestCentroid()), X, labels, X + 10) == 0.5


def test_memorising_the_source_earns_nothing():
    rng = np.random.default_rng(0)
    Xs, ys = rng.normal(size=(600, 3)), rng.integers(0, 2, 600)
    model = SourceOnly(KNeighborsClassifier(1))
    assert reverse_validation(model, Xs, ys, Xs) == approx(0.5, abs=0.12)
    assert importance_weighted_validation(model, Xs, ys, Xs).accuracy == approx(0.5, abs=0.12)
    assert not hasattr(model, "estimator_")


def test_weighted_validation_worked_value():
    always_zero = SourceOnly(DummyClassifier(strategy="constant", constant=0))
    result = importance_weighted_validation(always_zero, X, [0, 0, 0, 1], X, weights=[1, 1, 2, 4])
    assert result == approx((0.5, 2.909091), abs=1e-5)


def test_weighted_validation_estimates_target_accuracy():
    rng = np.random.default_rng(0)
    Xs, Xt = rng.normal(size=(3000, 2)), rng.normal([1.5, 0], [0.4, 1], size=(3000, 2))
    ys, yt = (A[:, 1] > A[:, 0] ** 2 - 1 for A in (Xs, Xt))
    model = SourceOnly().fit(Xs, ys, Xt)
    assert model.score(Xs, ys) > model.score(Xt, yt) + 0.15
    estimate = importance_weighted_validation(model, Xs, ys, Xt)
    assert estimate.accuracy == approx(model.score(Xt, yt), abs=0.05)


@pytest.mark.parametrize("rows", [20, 2000])
def test_weighted_validation_refuses_a_target_that_the_source_does_not_cover(rows):
    Xs, Xt = np.random.default_rng(0).normal(size=(2, rows, 3))
    with pytest.raises(ValueError, match="overlap too little"):
        importance_weighted_validation(SourceOnly(), Xs, Xs[:, 1] > 0, Xt + [8, 0, 0])


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("inside", [LogisticRegression(), Ridge()], ids=["classes", "values"])
def test_a_search_finds_the_model_that_is_better_on_the_target(inside, routing):
    rng = np.random.default_rng(0)
    Xs, Xt = rng.normal(size=(2, 400, 5))
    Xs[:, 1:4], Xt[:, 1:4] = Xs[:, [1]], Xt[:, [1]]  # the leading component is useless
    ys, yt, Xt = Xs[:, 0] > 0, Xt[:300, 0] > 0, Xt[:300] + 20
    search = GridSearchCV(
        SubspaceAlignment(inside), {"n_components": [1, 3]}, scoring=reverse_scorer(Xt), cv=2
    )
    with config_context(enable_metadata_routing=routing):
        search.fit(Xs, ys, Xt=Xt)
    assert search.best_params_ == {"n_components": 3}
    assert np.mean((search.predict(Xt) > 0.5) == yt) > 0.9


def test_the_scorer_takes_labels_in_a_column():
    model = Standardize().fit(X, [0, 0, 1, 1], X + 10)
    assert reverse_scorer(X + 10)(model, X, pd.DataFrame({"y": [0, 0, 1, 1]})) == 1


def test_text_columns_reach_preprocess():
    table = pd.DataFrame({"ward": list("abc") * 40})
    model, ys = SourceOnly(preprocess=OneHotEncoder()), table.ward == "a"
    assert reverse_validation(model, table, ys, table) == 1
    assert importance_weighted_validation(model, table, ys, table).accuracy == approx(1)


def test_bad_input():
    for plain in (LogisticRegression(), make_pipeline(LogisticRegression())):
        with pytest.raises(TypeError, match="SourceOnly"):
            reverse_validation(plain, X, [0, 0, 1, 1], X)
    with pytest.raises(ValueError, match="weights has 2"):
        importance_weighted_validation(SourceOnly(), X, [0, 0, 1, 1], X, weights=[1, 1])
    with pytest.raises(ValueError, match="logits"):
        information_maximization([[2.0, 1.0]])
