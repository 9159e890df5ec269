"""Maximum mean discrepancy: a distance between two samples, and a test (Gretton et al., 2012)."""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from da_ref._folds import generator
from da_ref._limits import check_limit, progress
from da_ref._validation import check_count
from da_ref.theory.kernel import bandwidths, check_samples, gaussian, kernel_sums

MAX_ROWS = 100_000  # in both samples together; time grows with the square of this
TOO_MANY = "Pass a random subset of each sample, or use linear_mmd2."
SPLITS_AT_ONCE = 1000  # share one pass over the kernel, and take 8 kB for each pooled row
ROUNDING = 1e-13  # statistics this close count as tied


class MMDTest(NamedTuple):
    """The result of `mmd_test`.

    Attributes:
        statistic: The biased squared MMD.
        pvalue: How often a split of the pooled rows at random differs at least as much.
        null_distribution: The statistic of each such split.
    """

    statistic: float
    pvalue: float
    null_distribution: np.ndarray


def mmd2(
    X: ArrayLike, Y: ArrayLike, bandwidth: ArrayLike | None = None, unbiased: bool = False
) -> float:
    """Squared MMD: mean k(X, X) + mean k(Y, Y) - 2 mean k(X, Y).

    The kernel is k(a, b) = exp(-|a - b|^2 / (2 bandwidth^2)). Time grows with the square of the
    number of rows, but memory does not. The samples may hold 100,000 rows together, and a long
    job shows its progress. `linear_mmd2` has no limit. Float32 samples take half the time, and
    give about six decimals.

    Args:
        X: One sample, shape (n, d), or n numbers.
        Y: The other, shape (m, d). Columns should be on comparable scales.
        bandwidth: A number, or several for the mean of their kernels. The default is
            `median_distance(X, Y)`. To compare two results, give both the same bandwidth.
        unbiased: Leave out each row's pairing with itself. This estimate is zero on average
            for one distribution, so it can be negative: take no root. The biased estimate is
            never negative, and too large by about 1/n + 1/m at most.

    Returns:
        The estimate: near 0 for samples of one distribution, and never above 2.
    """
    X, Y = check_samples(X, Y, min_rows=2 if unbiased else 1)
    n, m = len(X), len(Y)
    check_limit("mmd2", n + m, MAX_ROWS, "rows in all", TOO_MANY)
    in_x = np.arange(n + m) < n
    U = np.column_stack([in_x, ~in_x, np.ones(n + m)]).astype(X.dtype)
    xx, yy, pooled = kernel_sums(X, Y, bandwidths(bandwidth, X, Y), U).tolist()
    xy = (pooled - xx - yy) / 2
    if unbiased:  # leave out k(a, a) = 1
        return (xx - n) / (n**2 - n) + (yy - m) / (m**2 - m) - 2 * xy / (n * m)
    return max(xx / n**2 + yy / m**2 - 2 * xy / (n * m), 0.0)


def linear_mmd2(
    X: ArrayLike,
    Y: ArrayLike,
    bandwidth: ArrayLike | None = None,
    *,
    shuffle: bool = True,
    random_state: Any = 0,
) -> float:
    """An unbiased estimate of squared MMD in linear time. It is noisier, and can be negative.

    The mean of k(x, x') + k(y, y') - k(x, y') - k(x', y) over disjoint pairs of rows.

    Args:
        X: One sample, shape (n, d), or n numbers.
        Y: The other, shape (m, d). Only min(n, m) rows of each are used.
        bandwidth: As in `mmd2`.
        shuffle: Pair rows at random. Pairing them in order is valid only if that is random.
        random_state: Seeds the pairing.

    Returns:
        An estimate of the same quantity as `mmd2`.
    """
    X, Y = check_samples(X, Y, min_rows=2)
    sigmas, pairs = bandwidths(bandwidth, X, Y), min(len(X), len(Y)) // 2
    order = generator(random_state).permutation if shuffle else np.arange
    (x, x2), (y, y2) = (A[order(len(A))[: 2 * pairs].reshape(pairs, 2).T] for A in (X, Y))

    def k(A: np.ndarray, B: np.ndarray) -> np.ndarray:
        difference = np.subtract(A, B, dtype=np.float64)
        return gaussian(np.einsum("ij,ij->i", difference, difference), sigmas)

    return float(np.mean(k(x, x2) + k(y, y2) - k(x, y2) - k(x2, y)))


def mmd_test(
    X: ArrayLike,
    Y: ArrayLike,
    n_permutations: int = 999,
    random_state: Any = 0,
    *,
    bandwidth: ArrayLike | None = None,
) -> MMDTest:
    """Test whether two samples of independent rows come from one distribution.

    p = (1 + number of random splits with an MMD at least as large) / (1 + n_permutations).
    If there are no more splits than that, all are tried and p is exact.
    The samples may hold 100,000 rows together, and a long job shows its progress.

    Args:
        X: One sample, shape (n, d), or n numbers.
        Y: The other, shape (m, d).
        n_permutations: The number of random splits.
        random_state: Seeds them.
        bandwidth: As in `mmd2`. It is the same for every split.

    Returns:
        The statistic and its p-value. A small p-value says that the distributions differ.
    """
    X, Y = check_samples(X, Y)
    n, m = len(X), len(Y)
    check_limit("mmd_test", n + m, MAX_ROWS, "rows in all", TOO_MANY)
    count = min(1 + check_count(n_permutations, "n_permutations"), comb(n + m, n))
    sigmas, splits, batches = bandwidths(bandwidth, X, Y), _splits(n, m, count, random_state), []
    for _ in progress(range(0, count, SPLITS_AT_ONCE), "mmd_test"):
        # Squared MMD is u'Ku, with u = 1/n on X and -1/m on Y: one product serves every split.
        in_x = np.column_stack(list(islice(splits, SPLITS_AT_ONCE)))
        U = np.where(in_x, 1 / n, -1 / m)
        batches.append(kernel_sums(X, Y, sigmas, U))
    values = np.concatenate(batches).clip(min=0)
    pvalue = np.mean(values >= values[0] - ROUNDING)
    return MMDTest(float(values[0]), float(pvalue), values[1:])


def _splits(n: int, m: int, count: int, random_state: Any) -> Iterator[np.ndarray]:
    """Masks that are True for the n pooled rows that play X. The first is the observed split."""
    rows, rng = np.arange(n + m), generator(random_state)
    if count == comb(n + m, n):
        yield from (np.isin(rows, chosen) for chosen in combinations(range(n + m), n))
        return
    for split in range(count):
        keys = rng.random(n + m)
        yield keys < np.partition(keys, n)[n] if split else rows < n  # the n smallest keys
