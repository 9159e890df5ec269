import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler, scale

from da_ref.shallow import JDA, SourceOnly, Standardize, UnitLength

rng = np.random.default_rng(0)
y = np.arange(200) % 2
Xs = rng.normal(size=(200, 3)) + y[:, None]
Xt = Xs * [2, 0.5, 10] + 7


def test_source_only_is_a_scaled_classifier_that_ignores_the_target():
    expected = make_pipeline(StandardScaler(), LogisticRegression()).fit(Xs, y)
    model = SourceOnly().fit(Xs, y, Xt[:1])
    np.testing.assert_allclose(model.decision_function(Xt), expected.decision_function(Xt))


def test_standardize_undoes_a_change_of_scale_and_offset():
    model = Standardize().fit(Xs, y, Xt)
    np.testing.assert_allclose(model.transform_source(Xs), scale(Xs), atol=1e-12)
    np.testing.assert_allclose(model.transform_target(Xt), scale(Xs), atol=1e-12)


def test_class_weights_refer_to_the_callers_labels():
    inside = LogisticRegression(class_weight={1: 1000})
    assert np.mean(SourceOnly(inside).fit(Xs, y + 1, Xs).predict(Xs) == 1) > 0.95
    with pytest.raises(ValueError, match=r"class_weight names \[1\]"):
        SourceOnly(inside).fit(Xs, y + 2, Xs)


def test_a_constant_answer_is_the_callers_label():
    always = DummyClassifier(strategy="constant", constant=1)
    assert set(SourceOnly(always).fit(Xs, y + 1, Xs).predict(Xs)) == {1}


def test_preprocess_may_be_fitted_already():
    steps = StandardScaler().fit(Xt)
    model = SourceOnly(preprocess=FrozenEstimator(steps)).fit(Xs, y, Xt)
    np.testing.assert_allclose(model.source_zscore_.mean, steps.transform(Xs).mean(axis=0))


def test_offers_only_the_scores_that_the_classifier_has():
    model = Standardize(RidgeClassifier())
    assert hasattr(model, "decision_function") and not hasattr(model, "predict_proba")


def test_long_inputs_are_predicted_in_order():
    model = Standardize().fit(Xs, y, Xt)
    many = model.predict(np.tile(Xt, (2000, 1)))
    np.testing.assert_array_equal(many, np.tile(model.predict(Xt), 2000))


def test_refuses_what_it_would_misread():
    for inside in (0.5, KMeans(2)):
        with pytest.raises(TypeError, match="estimator must be a scikit-learn classifier"):
            SourceOnly(inside).fit(Xs, y, Xt)
    with pytest.raises(TypeError, match="cannot be frozen"):
        SourceOnly(FrozenEstimator(LogisticRegression().fit(Xs, y))).fit(Xs, y, Xt)
    with pytest.raises(TypeError, match="preprocess must be a scikit-learn transformer"):
        SourceOnly(preprocess=[StandardScaler()]).fit(Xs, y, Xt)
    with pytest.raises(ValueError, match="y contains a missing label"):
        SourceOnly().fit(Xs, y.astype(str), Xt).score(Xt, np.where(y, "1", ""))
    with pytest.raises(TypeError, match="JDA works with classes"):
        JDA(Ridge()).fit(Xs, y, Xt)
    with pytest.raises(ValueError, match="y holds labels like"):
        SourceOnly().fit(Xs, y, Xt).score(Xt, y.astype(str))
    with pytest.raises(ValueError, match="Xt needs at least 2 rows"):
        Standardize().fit(Xs, y, Xt[:1])


def test_jda_refuses_too_many_neighbours_at_once():
    X = np.arange(100_001.0)[:, None]
    with pytest.raises(ValueError, match="at most 10,000,000,000 pairs"):
        JDA().fit(X, X[:, 0] % 2, X)


def test_unit_length_is_balanced_logistic_regression_on_directions():
    inside = LogisticRegression(C=10, class_weight="balanced")
    rare = np.arange(200) % 10 == 1
    expected = make_pipeline(Normalizer(), inside).fit(Xs, rare).predict_proba(Xt)
    np.testing.assert_allclose(UnitLength().fit(Xs, rare, Xt[:1]).predict_proba(9 * Xt), expected)
