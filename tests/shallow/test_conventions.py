"""What every estimator that da_ref.shallow exports must do."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from da_ref import shallow

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[name for name in shallow.__all__ if name[0].isupper()])
def model(request):
    return getattr(shallow, request.param)(random_state=0)


def task(n=80, classes=2):
    rng = np.random.default_rng(0)
    y = np.arange(n) % classes
    Xs, Xt = rng.normal(size=(2, n, 4)) + 6 * np.eye(4)[y]
    return Xs, y, Xt + 0.3


def test_follows_scikit_learn(model):
    Xs, y, Xt = task(classes=3)
    params = model.get_params()
    with pytest.raises(NotFittedError):
        model.predict(Xt)
    assert model.fit(Xs, y, Xt) is model
    assert is_classifier(model) and model.n_features_in_ == 4
    assert model.get_params() == params == clone(model).get_params()
    assert not hasattr(clone(model), "classes_")
    proba = model.predict_proba(Xt)
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[proba.argmax(axis=1)], model.predict(Xt))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(Xt), proba)
    assert model.score(Xt, y) > 0.9


def test_a_second_fit_forgets_the_first(model):
    Xs, y, Xt = task()
    fresh = clone(model).fit(Xs, y, Xt)
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(24, 60)))
    model.fit(wide[:12], np.arange(12) % 3, wide[12:]).fit(Xs, y, Xt)
    np.testing.assert_array_equal(model.predict_proba(Xt), fresh.predict_proba(Xt))
    assert not hasattr(model, "feature_names_in_")


@pytest.mark.parametrize(
    "inside",
    [
        RidgeClassifier(),
        KNeighborsClassifier(),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
    ids=["ridge", "neighbours", "pipeline"],
)
def test_takes_any_classifier_and_leaves_it_untrained(model, inside):
    Xs, y, Xt = task()
    assert model.set_params(estimator=inside).fit(Xs, y, Xt).score(Xt, y) > 0.9
    assert not hasattr(inside, "classes_")


def test_random_state_seeds_the_classifier(model):
    Xs, y, Xt = task()
    model.set_params(estimator=RandomForestClassifier(3))
    first, second = (clone(model).fit(Xs, y, Xt).predict_proba(Xt / 3) for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_a_row_does_not_depend_on_the_others(model):
    Xs, y, Xt = task()
    model.fit(Xs, y, Xt)
    rows = np.vstack([Xt[:3], (Xt[:3] + Xt[1:4]) / 2, Xt[:2] + 50])
    alone = np.vstack([model.predict_proba(row[None]) for row in rows])
    np.testing.assert_allclose(alone, model.predict_proba(rows), atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
def test_inputs_are_neither_written_nor_kept(model, dtype):
    Xs, y, Xt = task()
    Xs, Xt = (3 * Xs).astype(dtype), (3 * Xt).astype(dtype)
    rows = Xt.copy()
    for array in Xs, y, Xt, rows:
        array.flags.writeable = False
    assert model.fit(Xs, y, Xt).score(rows, y) > 0.9
    before = model.predict_proba(rows)
    for array in Xs, y, Xt:
        array.flags.writeable = True
        array[:] = 0
    np.testing.assert_array_equal(model.predict_proba(rows), before)


@pytest.mark.parametrize(
    "labels", [[3, 7], [-1, 1], ["dog", "cat"], [True, False], [0.5, 1.5]], ids=str
)
def test_the_callers_labels_come_back(model, labels):
    Xs, y, Xt = task()
    ys = np.array(labels)[y]
    predicted = model.fit(Xs, ys.tolist(), Xt).predict(Xt)
    assert predicted.dtype == ys.dtype and np.mean(predicted == ys) > 0.9
    assert model.classes_.tolist() == sorted(labels)


def test_data_frames_are_aligned_by_name(model):
    Xs, y, Xt = task()
    expected = clone(model).fit(Xs, y, Xt).predict_proba(Xt)
    Xs, Xt = (pd.DataFrame(X, columns=list("abcd")) for X in (Xs, Xt))
    model.fit(Xs, pd.Series(y, index=-np.arange(len(y)), dtype="category"), Xt[list("dcba")])
    np.testing.assert_allclose(model.predict_proba(Xt[list("badc")]), expected, atol=1e-6)
    renamed = Xt.rename(columns={"c": "colour"})
    with pytest.raises(ValueError, match="X has .*'c'.*'colour'"):
        model.predict(renamed)
    with pytest.raises(ValueError, match="Xt has .*'c'.*'colour'"):
        model.fit(Xs, y, renamed)


@pytest.mark.parametrize("where", ["source", "target", "both"])
def test_a_constant_column_cannot_dominate(model, where):
    if isinstance(model, shallow.UnitLength) and where != "target":
        pytest.skip("by its definition, every column counts towards a row's length")
    Xs, y, Xt = task()
    if where != "target":
        Xs[:, 3] = 0.1
    if where != "source":
        Xt[:, 3] = 0.7
    model.fit(Xs, y, Xt)
    if where != "target":
        Xt = Xt + [0, 0, 0, 1e6]
    assert np.isfinite(model.predict_proba(Xt)).all() and model.score(Xt, y) > 0.9


def test_three_rows_and_five_columns(model):
    Xs, Xt = np.random.default_rng(0).normal(size=(2, 3, 5))
    proba = model.fit(Xs, [0, 1, 0], Xt).predict_proba(Xt)
    assert proba.dtype.kind == "f" and np.isfinite(proba).all()


def test_target_labels_have_no_way_in(model):
    Xs, y, _ = task()
    assert list(inspect.signature(model.fit).parameters) == ["Xs", "ys", "Xt"]
    assert model.fit(Xs, y, Xs).score(Xs, 1 - y) < 0.1


def test_bad_input_names_the_argument_and_the_cause(model):
    Xs, y, Xt = task()
    for message, arguments in {
        "Xs contains NaN": (np.where(Xs > 6, np.nan, Xs), y, Xt),
        "Xt contains infinity": (Xs, y, np.where(Xt > 6, np.inf, Xt)),
        "Xs has no rows": (Xs[:0], y[:0], Xt),
        "Xt has no rows": (Xs, y, Xt[:0]),
        "Xt has 3 features": (Xs, y, Xt[:, :3]),
        "ys has only one class": (Xs, 0 * y, Xt),
        "ys has 79 labels for 80 rows": (Xs, y[1:], Xt),
    }.items():
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
    model.fit(Xs, y, Xt)
    for message, X in {"X contains NaN": Xt * np.nan, "X has 3 features": Xt[:, :3]}.items():
        with pytest.raises(ValueError, match=message):
            model.predict(X)


def test_a_failed_fit_leaves_nothing_that_looks_fitted(model):
    Xs, y, Xt = task()
    model.fit(Xs, y, Xt).set_params(estimator=LogisticRegression(C=-1))
    with pytest.raises(ValueError, match="'C' parameter"):
        model.fit(Xs, y, Xt)
    with pytest.raises(NotFittedError):
        model.predict(Xt)


def test_a_generator_is_a_random_state(model):
    Xs, y, Xt = task()
    model.set_params(estimator=RandomForestClassifier(3), random_state=np.random.default_rng(0))
    first, second = (clone(model).fit(Xs, y, Xt).predict_proba(Xt / 3) for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_preprocess_is_fitted_on_the_source_and_applied_to_everything(model):
    Xs, y, Xt = task()
    Xs[::7, 2] = Xt[::5, 3] = np.nan
    steps = make_pipeline(SimpleImputer(), StandardScaler())
    by_hand = clone(steps).fit(Xs).transform
    expected = clone(model).fit(by_hand(Xs), y, by_hand(Xt)).predict_proba(by_hand(Xt))
    found = model.set_params(preprocess=steps).fit(Xs, y, Xt).predict_proba(Xt)
    np.testing.assert_allclose(found, expected)
    assert not hasattr(steps[0], "statistics_")


def test_several_sources_may_each_lack_a_class(model):
    Xs, y, Xt = task(120, classes=3)
    parts = np.arange(120) < 90, (np.arange(120) >= 90) & (y != 0)
    model.fit([Xs[rows] for rows in parts], [y[rows] for rows in parts], Xt)
    assert model.source_sizes_ == (90, 20) and model.score(Xt, y) > 0.9


def test_fine_grades_do_not_become_classes(model):
    Xs, _, Xt = task(400)
    with pytest.raises(ValueError, match="ys looks continuous.*regressor"):
        model.fit(Xs, Xs[:, 0].round(1), Xt)
