import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import cdist, pdist
from scipy.stats import permutation_test

from da_ref.theory import linear_mmd2, median_distance, mmd2, mmd_test

S, T = [0, 1], [2, 4]


def by_definition(X, Y, sigma, unbiased=False):
    xx, yy, xy = (
        np.exp(-cdist(A, B, "sqeuclidean") / (2 * sigma**2)) for A, B in [(X, X), (Y, Y), (X, Y)]
    )
    if unbiased:
        xx, yy = (K[~np.eye(len(K), dtype=bool)] for K in (xx, yy))
    return xx.mean() + yy.mean() - 2 * xy.mean()


def samples(n, m, shift=0.3, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 3)), rng.normal(shift, size=(m, 3))


def test_worked_values():
    assert mmd2(S, T, 1) == approx(0.994278, abs=1e-5)
    assert mmd2(S, T, 1, unbiased=True) == approx(0.365211, abs=1e-5)
    assert linear_mmd2(S, T, 1, shuffle=False) == approx(0.135000, abs=1e-5)
    assert mmd2(S, T, [1, 2, 4]) == approx(0.694533, abs=1e-5)
    assert median_distance(S, T) == approx(2)
    assert mmd2(S, T) == approx(mmd2(S, T, 2))
    assert mmd_test([0, 1, 2], [10, 11, 12]).pvalue == approx(0.1)


def test_a_sample_against_itself():
    assert mmd2(S, S) == approx(0, abs=1e-15)
    assert mmd2(S, S, unbiased=True) < 0
    X, _ = samples(40, 1)
    assert mmd_test(X, X).pvalue == 1


@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.parametrize("n, m", [(3, 2), (300, 257), (5, 600)])
def test_matches_the_definition_and_is_symmetric(n, m, unbiased):
    X, Y = samples(n, m)
    expected = by_definition(X, Y, np.median(pdist(np.vstack([X, Y]))), unbiased)
    assert mmd2(X, Y, unbiased=unbiased) == approx(expected, abs=1e-12)
    assert mmd2(Y, X, unbiased=unbiased) == approx(expected, abs=1e-12)


def test_large_inputs_are_as_precise_as_small_ones():
    X, Y = samples(1000, 1000)
    wide = [np.pad(A, [(0, 0), (0, 300)]) for A in (X, Y)]
    assert mmd2(*wide, 2) == approx(by_definition(X, Y, 2), abs=1e-13)


@pytest.mark.parametrize(
    ("n", "scale", "offset"), [(700, 1, 0), (3, 1, 0), (700, 1e25, 0), (700, 1, 1e4)]
)
def test_single_precision_gives_six_decimals(n, scale, offset):
    X, Y = samples(n, 900)
    X[0] += offset
    X, Y = (scale * X).astype(np.float32), (scale * Y).astype(np.float32)
    assert mmd2(X, Y, scale) == approx(by_definition(X, Y, scale), abs=2e-6)


@pytest.mark.parametrize("function", [mmd2, mmd_test])
def test_too_many_rows_are_refused_before_any_work(function, monkeypatch):
    monkeypatch.delattr("da_ref.theory.mmd.bandwidths")
    with pytest.raises(ValueError, match=r"at most 100,000 rows.* 100,001.*linear_mmd2"):
        function(np.zeros(50_000), np.ones(50_001))


def test_the_linear_estimate_has_no_limit():
    assert linear_mmd2(np.zeros(60_000), np.ones(60_000), 1) == approx(2 - 2 * np.exp(-0.5))


def test_only_a_job_that_outlasts_the_delay_shows_progress(capsys, monkeypatch):
    X, Y = samples(20, 20)
    monkeypatch.setattr("da_ref._limits.PATIENCE", 3600)
    mmd_test(X, Y)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr("da_ref._limits.PATIENCE", 0)
    mmd_test(X, Y)
    out, err = capsys.readouterr()
    assert not out and "mmd_test" in err and "kernel" in err


def test_subsampled_median_is_close_and_ignores_order():
    X, Y = samples(900, 700, shift=2)
    assert median_distance(X, Y) == approx(np.median(pdist(np.vstack([X, Y]))), rel=0.02)
    assert median_distance(X, Y) == approx(median_distance(Y[::-1], X), rel=1e-12)


def test_offsets_scales_outliers_and_narrow_kernels_keep_their_precision():
    X, Y = samples(300, 300)
    assert mmd2(1e-3 * X + 1e5, 1e-3 * Y + 1e5) == approx(mmd2(X, Y), rel=1e-6)
    assert mmd2(X, Y, 1e-9) == approx(2 / 300)
    assert mmd2(X, Y + 1e9, 1) == approx(by_definition(X, Y + 1e9, 1), rel=1e-6)
    X[0] = 1e12
    assert mmd2(X, Y) == approx(by_definition(X, Y, np.median(pdist(np.vstack([X, Y])))))


def test_repeated_rows_do_not_give_a_zero_bandwidth():
    assert median_distance([0.1] * 20, [0.1] * 19 + [3.1]) == approx(3)
    assert mmd2(np.ones((4, 2)), np.ones((3, 2))) == approx(0, abs=1e-15)


def test_linear_estimate_is_unbiased_on_sorted_rows():
    X, Y = (np.sort(sample, axis=0) for sample in samples(400, 300, shift=1))
    estimates = [linear_mmd2(X, Y, [1, 2], random_state=seed) for seed in range(100)]
    assert np.mean(estimates) == approx(mmd2(X, Y, [1, 2], unbiased=True), abs=0.015)


@pytest.mark.parametrize("n, m, count, tolerance", [(4, 5, np.inf, 1e-12), (20, 12, 2000, 0.04)])
def test_pvalue_agrees_with_scipy(n, m, count, tolerance):
    X, Y = samples(n, m)
    Z = np.vstack([X, Y])
    expected = permutation_test(
        (np.arange(n), np.arange(n, n + m)),
        lambda i, j: by_definition(Z[i], Z[j], 1.5),
        n_resamples=count,
        alternative="greater",
        random_state=0,
    )
    result = mmd_test(X, Y, 4000, bandwidth=1.5)
    assert result.statistic == approx(expected.statistic)
    assert result.pvalue == approx(expected.pvalue, abs=tolerance)


def test_level_and_power():
    null = [mmd_test(*samples(30, 10, 0, seed), 99, seed).pvalue for seed in range(300)]
    assert 0.02 < np.mean(np.array(null) <= 0.05) < 0.09
    X, Y = samples(300, 280, 0.5)
    result = mmd_test(X, Y, 199)
    assert result.pvalue == 1 / 200 and len(result.null_distribution) == 199
    assert result.statistic == approx(mmd2(X, Y))


def test_memory_is_far_below_the_kernel_matrix():
    X, Y = samples(3000, 3000)  # the matrix would take 288 MB
    tracemalloc.start()
    mmd2(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6


@pytest.mark.parametrize("function", [mmd2, linear_mmd2, lambda X, Y: mmd_test(X, Y).statistic])
def test_frames_align_by_name_and_inputs_are_left_alone(function):
    X, Y = samples(20, 20)
    before = X.copy()
    A, B = (pd.DataFrame(sample, columns=list("abc")) for sample in (X, Y))
    assert function(A, B[list("cab")]) == approx(function(X, Y))
    assert (before == X).all()


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: mmd2([0, np.nan], T), "X contains NaN"),
        (lambda: mmd2(S, []), "Y has no rows"),
        (lambda: mmd2(S, [[1, 2]]), "Y has 2 features"),
        (lambda: mmd2([0], T, unbiased=True), "X needs at least 2 rows"),
        (lambda: mmd2(S, T, 0), "bandwidth"),
        (lambda: mmd2(S, T, [1, 0]), "bandwidth"),
        (lambda: mmd2(S, T, -1), "bandwidth"),
        (lambda: mmd_test(S, T, 0), "n_permutations"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
