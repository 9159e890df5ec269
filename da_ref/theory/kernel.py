"""The Gaussian kernel: its default bandwidth, and sums over it that never hold the whole matrix."""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist

from da_ref._limits import progress
from da_ref._probabilities import check_weights
from da_ref._validation import check_domains

BLOCK = 256  # rows a side of the part of the kernel matrix that is held at one time
MEDIAN_ROWS = 1000  # enough to fix the median distance to about 1%
# Bandwidths from the centre, beyond which |a|^2 - 2 a.b + |b|^2 loses too many digits.
FAR = {"float32": 10, "float64": 1000}


def check_samples(X: ArrayLike, Y: ArrayLike, min_rows: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Both samples as checked matrices; a flat sequence is one column."""
    return check_domains(X, Y, ("X", "Y"), min_rows=min_rows, allow_1d=True)


def median_distance(X: ArrayLike, Y: ArrayLike) -> float:
    """The default bandwidth: the median distance between distinct rows of both samples pooled.

    Beyond 1,000 rows it uses 1,000 of them, chosen without regard to their order or sample.

    Args:
        X: One sample, shape (n, d), or n numbers.
        Y: The other, shape (m, d).

    Returns:
        That median, or 1 if all rows are equal.
    """
    Z = np.concatenate(check_samples(X, Y), dtype=np.float64)
    if len(Z) > MEDIAN_ROWS:  # evenly spaced along a fixed direction
        order = np.argsort(Z @ np.random.default_rng(0).normal(size=Z.shape[1]))
        Z = Z[order[np.arange(1, 2 * MEDIAN_ROWS, 2) * len(Z) // (2 * MEDIAN_ROWS)]]
    distances = pdist(Z)
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def bandwidths(bandwidth: ArrayLike | None, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The checked bandwidths as a flat array; for None, the median distance."""
    if bandwidth is None:
        return np.array([median_distance(X, Y)])
    sigmas = check_weights(np.atleast_1d(bandwidth), "bandwidth")
    if not sigmas.all():
        raise ValueError(f"bandwidth must be above zero, not {bandwidth}.")
    return sigmas


def gaussian(squared_distances: np.ndarray, sigmas: np.ndarray) -> np.ndarray:
    """exp(-|a - b|^2 / (2 sigma^2)), averaged over the bandwidths."""
    first, *others = (np.exp(squared_distances * (-0.5 / sigma**2)) for sigma in sigmas.tolist())
    return sum(others, first) / len(sigmas)


def kernel_sums(X: np.ndarray, Y: np.ndarray, sigmas: np.ndarray, U: np.ndarray) -> np.ndarray:
    """u'Ku for each column u of U, where K is the kernel between all rows of X and Y pooled.

    Distances come from a matrix product in the precision of U, which saves seconds over `cdist`
    from about 5,000 rows of 384 features in each sample.
    """
    Z = np.concatenate([X, Y], dtype=np.float64)
    Z -= np.median(Z[:: len(Z) // BLOCK + 1], axis=0)  # an offset would only cost digits
    Z /= sigmas.min()
    norms, sigmas = np.einsum("ij,ij->i", Z, Z), sigmas / sigmas.min()
    dtype = U.dtype.name if norms.max() < FAR[U.dtype.name] ** 2 else "float64"
    Z, norms = Z.astype(dtype, copy=False), norms.astype(dtype)
    blocks = [slice(start, start + BLOCK) for start in range(0, len(Z), BLOCK)]
    sums = np.zeros(U.shape[1])
    for a, b in progress(list(combinations_with_replacement(blocks, 2)), "kernel"):
        if min(norms[a].max(), norms[b].max()) < FAR[dtype] ** 2:
            squared = norms[a, None] + norms[b] - 2 * (Z[a] @ Z[b].T)
        else:
            squared = cdist(Z[a], Z[b], "sqeuclidean")
        copies = 1 if a == b else 2  # K is symmetric, so only its upper half is visited
        sums += copies * np.einsum("iu,iu->u", U[a], gaussian(squared, sigmas) @ U[b], dtype=float)
    return sums
