"""A few thousand rows of each domain, which are enough for the tests of a shift."""

import numpy as np

from da_ref.shallow.scaling import ZScore

SAMPLE = 3000  # rows that are enough for a frequency, a correlation or a temperature
RARE = 10  # rows of a rare class that a sample keeps
ABSURD = 25  # a value this many times a column's usual range outside it is a sentinel


def subsample(labels: np.ndarray, rng: np.random.Generator, size: int = SAMPLE) -> np.ndarray:
    """About `size` sorted row numbers with the labels' proportions, rare labels included."""
    if len(labels) <= size:
        return np.arange(len(labels))
    groups = [rng.permutation(np.flatnonzero(labels == k)) for k in np.unique(labels)]
    return np.sort(np.concatenate([g[: max(len(g) * size // len(labels), RARE)] for g in groups]))


def target_sample(Xt: np.ndarray, zscore: ZScore, rng: np.random.Generator) -> np.ndarray:
    """Up to `SAMPLE` target rows in the source's z-scores, with absurd values reined in.

    One sentinel such as 99999 would otherwise set a feature's mean and variance by itself.
    """
    Z = zscore(Xt[subsample(np.zeros(len(Xt)), rng)])
    low = np.percentile(Z, 1, axis=0, method="higher")
    high = np.percentile(Z, 99, axis=0, method="lower")
    usual = Z.clip(low, high)
    return np.where(np.abs(Z - usual) > ABSURD * np.maximum(high - low, 1), usual, Z)
