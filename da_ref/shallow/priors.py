"""Estimate class frequencies from a classifier's answers, and correct its answers for them."""

import numpy as np
from numpy.typing import ArrayLike

from da_ref._probabilities import check_prior, check_probabilities
from da_ref._validation import check_count, check_features, check_number


def bbse(confusion: ArrayLike, frequencies: ArrayLike, noise: float = 1e-9) -> np.ndarray:
    """The target's class frequencies from a confusion matrix (Lipton et al., 2018).

    Args:
        confusion: Held-out source counts or shares: [i, j] for predicted i and true j.
        frequencies: How often each class is predicted on the target.
        noise: Singular values of P(predicted | true) up to this size are not trusted.
            Classes that the classifier cannot tell apart keep the source's proportions.

    Returns:
        K frequencies that sum to 1.
    """
    joint = _check_confusion(confusion)
    predicted = check_prior(frequencies, "frequencies", len(joint))
    source_prior, C = joint.sum(axis=0) / joint.sum(), joint / joint.sum(axis=0)

    # Solve C @ target_prior = predicted, for the change from the source's prior.
    cutoff = check_number(noise, "noise", 0, 1) / np.linalg.norm(C, 2)
    change = np.linalg.pinv(C, cutoff) @ (predicted - C @ source_prior)
    target_prior = np.maximum(source_prior + change, 0)
    return target_prior / target_prior.sum()


def em(
    probabilities: ArrayLike,
    source_prior: ArrayLike,
    *,
    max_iter: int = 1000,
    tol: float = 1e-6,
) -> np.ndarray:
    """The target's class frequencies by maximum likelihood (Saerens et al., 2002).

    Args:
        probabilities: Calibrated source-model probabilities of target rows, shape (m, K).
        source_prior: The mean of such probabilities over held-out source rows.
        max_iter: The most rounds. Classes that overlap much need several hundred.
        tol: Stop when no frequency moves by more than this.

    Returns:
        K frequencies that sum to 1.
    """
    ratio, prior = _likelihood_ratios(probabilities, source_prior)  # p(x | y) / p(x)
    tol = check_number(tol, "tol")
    for _ in range(check_count(max_iter, "max_iter")):
        # The mean over rows of the posterior, ratio * prior / (ratio @ prior).
        previous, prior = prior, prior * ((1 / (ratio @ prior)) @ ratio) / len(ratio)
        if np.abs(prior - previous).max() <= tol:
            break
    return prior


def correct_prior(
    probabilities: ArrayLike, source_prior: ArrayLike, target_prior: ArrayLike
) -> np.ndarray:
    """Move class probabilities to a new prior: p * target_prior / source_prior, renormalised.

    Args:
        probabilities: Calibrated probabilities, shape (m, K).
        source_prior: The class frequencies seen in training, after any resampling.
        target_prior: The class frequencies where the model is used.

    Returns:
        The corrected probabilities, shape (m, K).
    """
    ratio, _ = _likelihood_ratios(probabilities, source_prior)
    # The floor decides a row whose every class the target prior rules out.
    posterior = (ratio + 1e-300) * check_prior(target_prior, "target_prior", ratio.shape[1])
    return posterior / posterior.sum(axis=1, keepdims=True)


def moved(p: np.ndarray, q: np.ndarray) -> float:
    """The share of rows that must change class to turn one prior into the other."""
    return float(np.abs(p - q).sum() / 2)


def smoothed(estimate: np.ndarray, rows: int, source_prior: np.ndarray) -> np.ndarray:
    """Add K imagined rows, at the source's frequencies, so that no class is ruled out."""
    classes = len(source_prior)
    return (rows * estimate + classes * source_prior) / (rows + classes)


def _check_confusion(confusion: ArrayLike) -> np.ndarray:
    joint = check_features(confusion, "confusion").astype(np.float64)
    if joint.shape[0] != joint.shape[1] or joint.min() < 0 or not joint.sum(axis=0).all():
        raise ValueError("confusion must be square and non-negative, with no empty column.")
    return joint


def _likelihood_ratios(probabilities: ArrayLike, prior: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    p = check_probabilities(probabilities)
    source_prior = check_prior(prior, "source_prior", p.shape[1])
    if not source_prior.all():
        raise ValueError("source_prior must be above zero for every class.")
    return p / source_prior, source_prior
