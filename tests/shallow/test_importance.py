import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from da_ref.shallow import ImportanceWeighting, SourceOnly
from da_ref.shallow.density_ratio import density_ratio, effective_sample_size, importance_weights
from da_ref.shallow.importance import _resample


def curved(seed=0):
    """A parabola for a boundary; the target sees only its right arm."""
    rng = np.random.default_rng(seed)
    Xs, Xt = rng.normal(size=(1500, 2)), rng.normal([1, 0], [0.4, 1], size=(1000, 2))
    return Xs, Xs[:, 1] > Xs[:, 0] ** 2 - 1, Xt, Xt[:, 1] > Xt[:, 0] ** 2 - 1


def test_worked_values():
    assert density_ratio(np.array([0.8]), 100, 200) == approx([2])
    assert effective_sample_size([1, 1, 2, 4]) == approx(2.909091, abs=1e-5)
    assert effective_sample_size([1e200] * 3) == approx(3)


@pytest.mark.parametrize("m", [300, 6000])
@pytest.mark.parametrize("mean, std", [(1, 1), (0.5, 0.5), (0, 0.5)])
def test_weights_match_the_true_ratio(mean, std, m):
    rng = np.random.default_rng(0)
    xs, xt = rng.normal(size=3000), rng.normal(mean, std, size=m)
    true = norm.pdf(xs, mean, std) / norm.pdf(xs)
    weights = importance_weights(xs, xt)
    assert np.abs(weights.values - true).mean() < 0.15
    assert weights.overlap == approx(np.minimum(true, 1).mean(), abs=0.06)
    assert weights.values.mean() == approx(1) and weights.exponent == 1


def test_a_change_of_spread_in_one_of_many_features():
    Xs, Xt = np.random.default_rng(0).normal(size=(2, 3000, 10))
    Xt[:, 3] /= 2
    true = norm.pdf(Xs[:, 3], 0, 0.5) / norm.pdf(Xs[:, 3])
    assert np.abs(importance_weights(Xs, Xt).values - true).mean() < 0.15


def test_agrees_with_skada_up_to_its_inverted_ratio():
    """skada 0.6 returns p_S / p_T from the same logistic domain classifier."""
    rng = np.random.default_rng(0)
    Xs, Xt = rng.normal(size=(1000, 2)), rng.normal(0.4, size=(1000, 2))
    X, domain = np.vstack([Xs, Xt]), np.repeat([1, -1], 1000)
    with config_context(enable_metadata_routing=True):  # as skada needs
        adapter = pytest.importorskip("skada").DiscriminatorReweightAdapter()
        adapter.fit(X, sample_domain=domain)
        theirs = adapter.compute_weights(X, sample_domain=domain)[:1000]
    for classifier in (None, LogisticRegression()):
        ours = importance_weights(Xs, Xt, domain_classifier=classifier).values
        assert abs(np.corrcoef(np.log(ours), np.log(theirs))[0, 1]) > 0.98
        assert np.average(Xs, axis=0, weights=ours) == approx([0.4, 0.4], abs=0.1)


@pytest.mark.parametrize("d", [5, 200, 1000])
def test_no_shift_leaves_the_weights_nearly_equal(d):
    Xs, Xt = np.random.default_rng(0).normal(size=(2, 300, d))
    assert importance_weights(Xs, Xt, min_effective_size=0).effective_sample_size > 0.9 * 300


def test_little_overlap_is_reported_and_never_leaves_a_handful_of_rows():
    Xs, Xt = np.random.default_rng(0).normal(size=(2, 1000, 10))
    assert importance_weights(Xs, Xt + 1.2, min_effective_size=0).effective_sample_size < 50
    flattened = importance_weights(Xs, Xt + 1.2)
    assert flattened.effective_sample_size == approx(200, abs=0.1) and flattened.exponent < 1
    assert importance_weights(Xs, Xt + 100).overlap < 0.01


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        None,
        make_pipeline(StandardScaler(), make_pipeline(RidgeClassifier())),
        make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()),
        OneVsRestClassifier(LogisticRegression()),
        CalibratedClassifierCV(LinearDiscriminantAnalysis(), cv=2),
        GridSearchCV(LogisticRegression(), {"C": [1, 10]}, cv=2),
    ],
)
def test_any_classifier_gains_on_a_curved_boundary(estimator, routing):
    Xs, ys, Xt, yt = curved()
    with config_context(enable_metadata_routing=routing):
        weighted = ImportanceWeighting(estimator).fit(Xs, ys, Xt)
    assert weighted.score(Xt, yt) > SourceOnly(estimator).fit(Xs, ys, Xt).score(Xt, yt) + 0.08


def test_resampling_follows_the_weights_and_keeps_every_class():
    weights, ys = np.array([2, 3, 1e-9, 1e-8, 0]), np.array([0, 0, 1, 1, 1])
    assert _resample(weights, ys, np.random.default_rng(0)).tolist() == [0, 0, 1, 1, 1, 3]


def test_bad_input():
    Xs, ys, Xt, _ = curved()
    with pytest.raises(TypeError, match="domain_classifier"):
        ImportanceWeighting(domain_classifier=RidgeClassifier()).fit(Xs, ys, Xt)
    with pytest.raises(ValueError, match="min_effective_size"):
        importance_weights(Xs, Xt, min_effective_size=1e6)
    with pytest.raises(ValueError, match="weights must be non-negative"):
        effective_sample_size([1, -1])


def test_a_shuffled_copy_of_the_source_needs_no_weights():
    X = np.random.default_rng(0).normal(size=(200, 100))
    assert importance_weights(X, X[::-1]).overlap > 0.9
