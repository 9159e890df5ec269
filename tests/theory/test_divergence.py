import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from da_ref.theory import h_delta_h_divergence, h_divergence, proxy_a_distance
from da_ref.theory.discriminant import DomainScores


def normal(rows, d, shift=0.0, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, d))
    X[:, 0] += shift
    return X


def test_thresholds():
    S, T = [0, 1, 2, 3], [2, 3, 4, 5]
    listed = [lambda X, t=t: t < X for t in range(-1, 6)]
    assert h_divergence(S, T) == h_divergence(S, T, listed) == 1
    assert h_delta_h_divergence(S, T, listed) == approx(1)
    assert h_divergence(S, S) == 0 and h_divergence([0], [1]) == 2


@pytest.mark.parametrize("decimals", [0, 8])
def test_the_default_family_is_every_threshold_on_one_feature(decimals):
    S, T = normal(70, 4).round(decimals), normal(45, 4, 0.3, 1).round(decimals)
    every = [lambda X, j=j, t=t: X[:, j] > t for j in range(4) for t in [*S[:, j], *T[:, j]]]
    assert h_divergence(S, T) == approx(h_divergence(S, T, every))


@pytest.mark.parametrize("classifier", [None, LogisticRegression()])
@pytest.mark.parametrize("shift", [0, 2])
def test_proxy_distance_reaches_the_bayes_value_with_unequal_sizes(classifier, shift):
    S, T = normal(900, 8), normal(100, 8, shift, 1)
    expected = 2 * (1 - 2 * norm.cdf(-shift / 2))
    assert proxy_a_distance(S, T, classifier=classifier) == approx(expected, abs=0.2)


def test_proxy_distance_averages_the_two_errors():
    S, T = np.repeat([0, 1], [810, 90]), np.repeat([0, 1], [30, 70])  # errors 0.1 and 0.3
    assert proxy_a_distance(S, T) == approx(1.2)
    assert proxy_a_distance(S, T, classifier=DummyClassifier()) == 0


def test_proxy_distance_is_held_out_when_columns_outnumber_rows():
    assert abs(proxy_a_distance(normal(150, 600), normal(60, 600, seed=1))) < 0.4
    assert proxy_a_distance(normal(150, 600), normal(20, 600, seed=1) + 0.5) > 1.9


def test_proxy_distance_of_a_copy_and_of_constants_is_near_zero():
    S = normal(100, 50)
    assert abs(proxy_a_distance(S, S)) < 0.3
    assert proxy_a_distance(np.ones((9, 2)), np.ones((4, 2))) == 0


@pytest.mark.parametrize("classifier", [None, KNeighborsClassifier(1)])
def test_copies_of_rows_are_no_shift(classifier):
    S, T = normal(100, 100), normal(100, 100, seed=1)
    for pair in [(np.repeat(S, 4, axis=0), np.repeat(T, 4, axis=0)), (S, S[::-1])]:
        assert abs(proxy_a_distance(*pair, classifier=classifier)) < 0.4


def test_rows_that_are_equal_by_chance_still_show_a_shift():
    categories = np.repeat(np.eye(100), 5, axis=0)
    assert proxy_a_distance(categories[:250], categories[250:]) > 1.8
    often_zero = normal(400, 2, 3) * (np.arange(400) >= 240)[:, None]
    assert proxy_a_distance(often_zero, normal(400, 2, 3, seed=1)) > 0.9


@pytest.mark.parametrize("scale, offset", [(1e-6, 1e3), (1e25, 0), (1e-25, 0)])
def test_proxy_distance_ignores_units(scale, offset):
    S, T = normal(200, 3), normal(200, 3, 2, 1)
    moved = proxy_a_distance(scale * S + offset, scale * T + offset)
    assert moved == approx(proxy_a_distance(S, T), abs=0.02)


def test_a_change_of_spread_needs_a_non_linear_classifier():
    S, T = normal(400, 5), 3 * normal(400, 5, seed=1)
    assert proxy_a_distance(S, T) < 0.4 < 1.4 < proxy_a_distance(S, T, classifier=GaussianNB())


def test_rotating_wide_rows_keeps_their_scores():
    S, T = normal(30, 50), normal(20, 50, 2, 1)
    wider = [np.column_stack([X, np.zeros(len(X))]) for X in (S, T)]  # one column more than rows
    by_columns, by_rows = (DomainScores(*pair, 5, 0).by_position() for pair in [(S, T), wider])
    assert by_columns == approx(by_rows, abs=0.03)


def test_bad_input():
    with pytest.raises(ValueError, match=r"hypotheses\[0\]"):
        h_divergence([0, 1], [2, 3], [lambda X: X])
    with pytest.raises(ValueError, match="hypotheses is empty"):
        h_divergence([0, 1], [2, 3], [])
    with pytest.raises(ValueError, match="at most 5,000 hypotheses"):
        h_delta_h_divergence([0], [1], [lambda X: 1 / 0] * 5001)
    with pytest.raises(ValueError, match="Xt needs at least 2 rows"):
        proxy_a_distance([0, 1], [2])
