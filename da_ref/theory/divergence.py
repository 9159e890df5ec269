"""How well a class of classifiers can tell two domains apart (Ben-David et al., 2006)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import ks_2samp
from sklearn.model_selection import cross_val_predict

from da_ref._folds import generator, splits
from da_ref._limits import check_limit
from da_ref._validation import check_domains
from da_ref.theory.discriminant import DomainScores

Hypothesis = Callable[[np.ndarray], ArrayLike]

MAX_HYPOTHESES = 5000  # where every pair of them is compared


def h_divergence(
    Xs: ArrayLike, Xt: ArrayLike, hypotheses: Sequence[Hypothesis] | None = None
) -> float:
    """2 max over h of |P_S(h = 1) - P_T(h = 1)|, exactly, for two samples.

    Args:
        Xs: Source rows, shape (n, d), or n numbers.
        Xt: Target rows, shape (m, d).
        hypotheses: Functions that take rows, shape (rows, d), and give 0 or 1 for each. The
            default is every threshold on a single feature.

    Returns:
        From 0, if no hypothesis notices the domain, to 2, if one separates the domains.
    """
    source, target = check_domains(Xs, Xt, allow_1d=True)
    if hypotheses is None:  # the largest gap over thresholds is the Kolmogorov-Smirnov statistic
        with np.errstate(all="ignore"):  # its p-value, unused here, is undefined for single rows
            gaps = [ks_2samp(s, t, method="asymp").statistic for s, t in zip(source.T, target.T)]
    else:
        gaps = answers(hypotheses, source).mean(1) - answers(hypotheses, target).mean(1)
    return 2 * float(np.abs(gaps).max())


def h_delta_h_divergence(Xs: ArrayLike, Xt: ArrayLike, hypotheses: Sequence[Hypothesis]) -> float:
    """2 max over pairs of |P_S(h != h') - P_T(h != h')|, exactly, for two samples.

    Args:
        Xs: Source rows, shape (n, d), or n numbers.
        Xt: Target rows, shape (m, d).
        hypotheses: Functions that take rows, shape (rows, d), and give 0 or 1 for each. Time
            and memory grow with the square of their number, which may be 5,000 at most.

    Returns:
        From 0, if every pair disagrees as often in one domain as in the other, to 2.
    """
    source, target = check_domains(Xs, Xt, allow_1d=True)
    if isinstance(hypotheses, Sequence):  # `answers` refuses anything else
        advice = "For a large family, use proxy_a_distance."
        check_limit("h_delta_h_divergence", len(hypotheses), MAX_HYPOTHESES, "hypotheses", advice)

    def disagreement(X: np.ndarray) -> np.ndarray:
        signs = 2.0 * answers(hypotheses, X) - 1  # a product of two is -1 where they disagree
        return (1 - signs @ signs.T / len(X)) / 2

    return 2 * float(np.abs(disagreement(source) - disagreement(target)).max())


def proxy_a_distance(
    Xs: ArrayLike, Xt: ArrayLike, *, classifier: Any = None, cv: int = 5, random_state: Any = 0
) -> float:
    """2 (1 - 2 error) of a classifier that guesses each held-out row's domain.

    Both domains count equally, in training and in the error. Copies of a row are held out together.

    Args:
        Xs: Source rows, shape (n, d), or n numbers.
        Xt: Target rows, shape (m, d).
        classifier: Any scikit-learn classifier. The default is a linear discriminant, which
            does not see a change of spread or shape that leaves the mean in place.
        cv: The number of folds.
        random_state: Seeds the folds.

    Returns:
        Near 0 if the classifier cannot tell the domains apart, and 2 if it always can. Noise can
            make it negative.
    """
    source, target = check_domains(Xs, Xt, min_rows=2, allow_1d=True)
    n, is_target = len(source), np.repeat([0, 1], [len(source), len(target)])
    if classifier is None:
        said_target = DomainScores(source, target, cv, random_state).by_position() > 0
    else:
        rng, X = generator(random_state), np.vstack([source, target])
        folds = [(_equalise(train, n, rng), test) for train, test in splits(is_target, cv, rng, X)]
        said_target = cross_val_predict(classifier, X, is_target, cv=folds) == 1
    error = (said_target[:n].mean() + (~said_target[n:]).mean()) / 2
    return float(2 * (1 - 2 * error))


def answers(hypotheses: Sequence[Hypothesis], X: np.ndarray) -> np.ndarray:
    """What each hypothesis says about each row: booleans of shape (hypotheses, rows)."""
    if not isinstance(hypotheses, Sequence) or not all(map(callable, hypotheses)):
        raise TypeError("hypotheses must be a list of functions, such as [model.predict].")
    if not hypotheses:
        raise ValueError("hypotheses is empty.")
    table = np.empty((len(hypotheses), len(X)), dtype=bool)
    for i, hypothesis in enumerate(hypotheses):
        table[i] = as_bits(hypothesis(X), f"the output of hypotheses[{i}]", len(X))
    return table


def as_bits(values: ArrayLike, name: str, rows: int) -> np.ndarray:
    """Return one boolean per row, from values that are all 0 or 1."""
    flat = np.ravel(values)
    if len(flat) != rows or not (flat.dtype == bool or np.isin(flat, (0, 1)).all()):
        raise ValueError(f"{name} must be one 0 or 1 for each of {rows} rows.")
    return flat.astype(bool, copy=False)


def _equalise(rows: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """As many of the source's row numbers (those below n) as of the target's."""
    source, target = rng.permutation(rows[rows < n]), rng.permutation(rows[rows >= n])
    return np.concatenate([source[: len(target)], target[: len(source)]])
