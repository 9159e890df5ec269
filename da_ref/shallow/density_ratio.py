"""Importance weights: how much likelier each source row is under the target."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from da_ref._folds import out_of_fold, splits
from da_ref._probabilities import check_weights
from da_ref._validation import check_domains, check_number
from da_ref.shallow.wrapped import seeded_copy
from da_ref.theory.discriminant import DomainScores

LIMIT = 1000.0  # no row is taken to be more than this many times likelier in either domain
ROWS_PER_FEATURE = 20  # the effective sample size below which weights are flattened


class Weights(NamedTuple):
    """Importance weights, and how far to trust them.

    Attributes:
        values: One weight per source row, with mean 1.
        effective_sample_size: How many unweighted rows they are worth.
        overlap: The share of probability that the domains have in common, from 0 to 1. Near 0,
            the source does not cover the target, and no weights can stand in for it.
        exponent: The power to which the density ratio was raised; 1 unless it was flattened.
    """

    values: np.ndarray
    effective_sample_size: float
    overlap: float
    exponent: float


def effective_sample_size(weights: ArrayLike) -> float:
    """How many unweighted rows the weighted ones are worth.

    Returns:
        The squared sum of the weights over the sum of their squares, from 1 to the number of rows.
    """
    w = check_weights(weights, "weights")
    w /= w.max()
    return float(w.sum() ** 2 / (w @ w))


def density_ratio(q: np.ndarray, n: float, m: float) -> np.ndarray:
    """p_T(x) / p_S(x), from q = P(target | x) among n source and m target rows."""
    q = np.clip(q, 1e-12, 1 - 1e-12)
    return np.clip(n / m * q / (1 - q), 1 / LIMIT, LIMIT)


def importance_weights(
    Xs: ArrayLike,
    Xt: ArrayLike,
    *,
    domain_classifier: Any = None,
    min_effective_size: float | None = None,
    cv: int = 5,
    random_state: Any = 0,
) -> Weights:
    """Weight source rows so that they resemble the target.

    Each row's weight comes from a domain classifier that was not trained on it.

    Args:
        Xs: Source rows, shape (n, d).
        Xt: Target rows, shape (m, d).
        domain_classifier: Any unweighted scikit-learn classifier with `predict_proba`. The
            default follows changes of the mean and of each feature's spread, but not changes
            of correlation alone.
        min_effective_size: Weights worth fewer rows than this are raised to a power below 1
            until they reach it. The default is 20 rows per feature, or n / 2 if that is less;
            0 never flattens.
        cv: The number of folds.
        random_state: Seeds the folds.

    Returns:
        The weights, with their effective sample size and the domains' overlap.
    """
    source, target = check_domains(Xs, Xt, min_rows=2, allow_1d=True)
    n, d = source.shape
    if min_effective_size is None:
        min_effective_size = min(ROWS_PER_FEATURE * d, n / 2)
    floor = check_number(min_effective_size, "min_effective_size", 0, n)
    return flatten(held_out_ratio(source, target, domain_classifier, cv, random_state)[:n], floor)


def flatten(ratio: np.ndarray, floor: float) -> Weights:
    """Raise density ratios to the largest power up to 1 that leaves them worth `floor` rows."""

    def surplus(power: float) -> float:
        return effective_sample_size(ratio**power) - floor + 1e-6

    exponent = 1.0 if surplus(1) >= 0 else brentq(surplus, 0, 1, xtol=1e-6)
    w = ratio**exponent
    overlap = float(np.minimum(ratio, 1).mean())
    return Weights(w / w.mean(), effective_sample_size(w), overlap, exponent)


def held_out_ratio(
    Xs: np.ndarray, Xt: np.ndarray, domain_classifier: Any, cv: int, random_state: Any
) -> np.ndarray:
    """The density ratio at every row, source first, from classifiers not trained on that row."""
    is_target = np.repeat([0, 1], [len(Xs), len(Xt)])
    if domain_classifier is None:
        q = _target_probability(DomainScores(Xs, Xt, cv, random_state), is_target)
    elif hasattr(domain_classifier, "predict_proba"):
        pooled = np.vstack([Xs, Xt])
        q, _ = out_of_fold(
            lambda X, y: seeded_copy(domain_classifier, random_state).fit(X, y),
            lambda model, X: model.predict_proba(X)[:, 1],
            pooled,
            is_target,
            splits(is_target, cv, random_state, pooled),
        )
    else:
        raise TypeError(f"domain_classifier needs predict_proba: {domain_classifier!r} has none.")
    return density_ratio(q.astype(np.float64), len(Xs), len(Xt))


def _target_probability(scores: DomainScores, is_target: np.ndarray) -> np.ndarray:
    """Logistic regression of the domain on held-out scores.

    A score that does not generalise gets no slope, so noise alone gives weights near 1.
    """
    position, spread = np.clip([scores.by_position(), scores.by_spread()], -5, 5)
    # Stretching a column weakens its penalty: here to a tenth, for the score that matters most.
    F = np.column_stack([np.sqrt(10) * position, position**2, spread])
    return LogisticRegression(tol=1e-8, max_iter=1000).fit(F, is_target).predict_proba(F)[:, 1]
