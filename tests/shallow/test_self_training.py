"""SelfTraining and its steps."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

from da_ref.shallow import AutoAdapt, SelfTraining, UnitLength, clusters
from da_ref.shallow.auto import first_guesses
from da_ref.shallow.neighbours import NeighbourGraph
from da_ref.shallow.rehearsal import clusteredness

each = pytest.mark.parametrize("method", [SelfTraining, AutoAdapt])


def embeddings(sizes, seed=0):
    """Clusters in 60 columns, each of which moves in its own way, and all along a common line."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(len(sizes), 60))
    moved = 0.7 * centres + 0.7 * rng.normal(size=centres.shape) + 0.8 * rng.normal(size=60)
    ys, yt = np.repeat(range(len(sizes)), 40), np.repeat(range(len(sizes)), sizes)
    Xs, Xt = (c[y] + 1.4 * rng.normal(size=(len(y), 60)) for c, y in [(centres, ys), (moved, yt)])
    return Xs, ys, Xt, yt


@each
@pytest.mark.parametrize("sizes", [[40] * 6, [120, 60, 30, 15, 8, 6]])
def test_beats_the_baseline_on_clusters_even_or_skewed(method, sizes):
    tasks = [embeddings(sizes, seed) for seed in range(3)]
    ours, plain = ([m().fit(*t[:3]).score(*t[2:]) for t in tasks] for m in (method, UnitLength))
    assert np.mean(ours) > np.mean(plain) + 0.04 and min(np.subtract(ours, plain)) > 0


@each
def test_answers_for_fresh_rows_one_at_a_time(method):
    Xs, ys, Xt, yt = embeddings([60] * 6)
    model, fresh = method().fit(Xs, ys, Xt[::2]), Xt[1::2]
    alone = np.vstack([model.predict_proba(row[None]) for row in fresh[::20]])
    np.testing.assert_allclose(alone, model.predict_proba(fresh)[::20], atol=1e-9)
    assert model.score(fresh, yt[1::2]) > UnitLength().fit(Xs, ys, Xt).score(fresh, yt[1::2]) + 0.05


def test_the_model_stops_growing_with_the_target():
    X = np.random.default_rng(0).normal(size=(9000, 3))
    fitted = (SelfTraining().fit(X[:50], X[:50, 0] > 0, X[:m]) for m in (3000, 9000))
    small, large = (len(pickle.dumps(model)) for model in fitted)
    assert large < 1.1 * small


def test_units_do_not_matter():
    Xs, ys, Xt, _ = embeddings([20] * 4)
    units = np.geomspace(1e-4, 1e4, 60)
    first, second = (SelfTraining().fit(Xs * u, ys, Xt * u).predict(Xt * u) for u in (1, units))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("estimator", [None, KNeighborsClassifier()])
def test_few_columns_with_a_class_between_two_others(estimator):
    X, y = load_iris(return_X_y=True)
    assert SelfTraining(estimator).fit(X[::2], y[::2], X[1::2]).score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_a_tiny_target_is_no_error(rows):
    Xs, ys, _, _ = embeddings([1] * 6)
    assert SelfTraining().fit(Xs, ys, Xs[::35][:rows]).score(Xs, ys) > 0.9


def test_each_class_trusts_its_own_surest_rows():
    p = np.array([0.99, 0.98, 0.97, 0.96, 0.45, 0.3])
    members = clusters.surest(np.column_stack([p, 1 - p]), 0.5)
    assert members.tolist() == [[1, 0], [1, 0], [0, 0], [0, 0], [0, 0], [0, 1]]


def test_the_class_shift_ignores_class_sizes():
    means, y = np.random.default_rng(0).normal(size=(4, 3)), np.repeat(range(4), [50, 9, 2, 0])
    shift = clusters.class_shift(means, means[y] + [2, 0, -4], np.eye(4)[y])
    np.testing.assert_allclose(shift, [1, 0, -2], atol=1e-12)  # four classes: half is believed


def test_whitening_without_a_ridge_makes_classes_round(monkeypatch):
    monkeypatch.setattr(clusters, "RIDGE", 0)
    rng, members = np.random.default_rng(0), np.eye(2)[np.arange(200) % 2]
    U = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 3)) + 9 * members[:, :1]
    Z = U @ clusters.whitening(U, members)
    residuals = Z - members @ clusters.class_means(Z, members)
    np.testing.assert_allclose(residuals.T @ residuals / 200, np.eye(3), atol=1e-6)


def test_clusteredness_runs_from_noise_to_separate_clusters():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    graph = NeighbourGraph(rng.normal(size=(600, 3)) + 20 * np.eye(3)[y])
    assert clusteredness(graph, y) == pytest.approx(1 - 1 / 9, abs=0.005)
    assert clusteredness(graph, rng.permutation(y)) < 0.02


def test_the_first_guess_does_not_hold_a_class_s_rarity_against_it():
    graph, own = NeighbourGraph(np.eye(4)), np.tile([0.8, 0.2], (4, 1))
    guess, other = first_guesses(graph, own, np.array([0.95, 0.05]), 0.9)
    np.testing.assert_allclose(guess, np.tile([4, 19], (4, 1)) / 23)
    assert other is None


def test_two_runs_and_the_classifier_vote_equally_on_clear_clusters():
    model = AutoAdapt().fit(*embeddings([40] * 6)[:3])
    assert len(model.clusters_.runs) == 2 and model.share_ == pytest.approx(2 / 3, abs=0.05)


def test_a_vote_is_the_mean_of_its_runs():
    assert clusters.Vote([np.negative, np.square])(np.array([3.0])) == [3]
