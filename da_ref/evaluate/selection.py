"""Scores for choosing between adapted models without target labels."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.utils import _safe_indexing

from da_ref._folds import out_of_fold, splits
from da_ref._probabilities import check_probabilities, check_weights
from da_ref._sources import count_rows, is_several, read_domains
from da_ref._validation import check_adapter, check_labels, encode_labels
from da_ref.shallow.density_ratio import effective_sample_size, flatten, held_out_ratio
from da_ref.shallow.wrapped import seeded_copy

ENOUGH_ROWS = 50  # for an average; training needs more, so it flattens the weights further
UNCOVERED_RATIO = 20  # a target row is not covered if it is this much likelier in the target
MOST_UNCOVERED = 0.25  # the share of such rows above which no estimate is given


class WeightedAccuracy(NamedTuple):
    """An estimate of target accuracy from weighted source rows.

    Attributes:
        accuracy: The weighted share of held-out source rows that were predicted correctly.
        effective_sample_size: How many unweighted rows the estimate is worth.
    """

    accuracy: float
    effective_sample_size: float


def reverse_validation(
    model: Any,
    Xs: ArrayLike,
    ys: ArrayLike,
    Xt: ArrayLike,
    *,
    cv: int = 5,
    random_state: Any = 0,
) -> float:
    """Label the target, adapt back from it, and score on the source.

    Higher is better. It detects a method that loses or merges classes, but not a
    mistake that the return trip undoes, such as two classes swapped.

    Args:
        model: An estimator with `fit(Xs, ys, Xt)`. Two clones of it are trained.
        Xs: Source rows, shape (n, d).
        ys: Their labels.
        Xt: Unlabelled target rows, shape (m, d).
        cv: One source row in this many is held out, to be scored.
        random_state: Seeds the split.

    Returns:
        Balanced accuracy on the held-out source rows; 1 / K if the target gets one label only.
    """
    labels, codes = _check(model, Xs, ys)
    train, test = splits(codes, cv, random_state)[0]
    seen, held_out = _safe_indexing(Xs, train), _safe_indexing(Xs, test)
    forward = fitted_copy(model, seen, labels[train], Xt)
    return _return_trip(forward, held_out, labels[test], Xt=Xt, home=seen)


def reverse_scorer(Xt: ArrayLike) -> Callable[[Any, ArrayLike, ArrayLike], float]:
    """Reverse validation as the `scoring=` of `GridSearchCV` or `cross_val_score`.

    Their default score would send held-out source rows through the target's map, so the
    methods that have one refuse it. This one labels `Xt`, adapts back to those rows, and scores
    them.

    Args:
        Xt: The unlabelled target rows, which the search's `fit` must be given too, as `Xt=`.

    Returns:
        A scorer of balanced accuracy, or of R squared for a regressor. Higher is better.
    """
    return partial(_return_trip, Xt=Xt)


def importance_weighted_validation(
    model: Any,
    Xs: ArrayLike,
    ys: ArrayLike,
    Xt: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    cv: int = 5,
    random_state: Any = 0,
) -> WeightedAccuracy:
    """Cross-validate on the source, counting target-like rows more (Sugiyama et al., 2007).

    Higher is better. It estimates target accuracy under covariate shift, if the source covers
    the target. If over a quarter of the target lies where the source has hardly any rows, the
    estimate would say nothing about it, and a ValueError is raised.

    Args:
        model: An estimator with `fit(Xs, ys, Xt)`. One clone per fold is trained.
        Xs: Source rows, shape (n, d).
        ys: Their labels.
        Xt: Unlabelled target rows, shape (m, d).
        weights: One per source row. The default, `importance_weights`, depends only on the
            data and the seed, so that every candidate is judged with the same weights.
        cv: The number of folds.
        random_state: Seeds the folds.

    Returns:
        The estimated accuracy, and how many rows it is worth.
    """
    labels, codes = _check(model, Xs, ys)
    if weights is None:
        steps = seeded_copy(getattr(model, "preprocess", None), random_state)
        source, _, target, *_ = read_domains(Xs, labels, Xt, steps)
        weights = _covering_weights(source, target, random_state)
    w = check_weights(weights, "weights", len(labels))
    predicted, _ = out_of_fold(
        lambda X, y: fitted_copy(model, X, y, Xt),
        lambda fitted, X: fitted.predict(X),
        Xs,
        labels,
        splits(codes, cv, random_state),
    )
    correct = predicted == labels
    return WeightedAccuracy(float(w @ correct / w.sum()), effective_sample_size(w))


def prediction_entropy(probabilities: ArrayLike) -> float:
    """The mean entropy of target predictions, in nats. Lower is more confident.

    A model that confidently gives every row the same label gets the best score, 0.

    Args:
        probabilities: Class probabilities of the whole target set, shape (m, K).

    Returns:
        A number from 0 to ln K.
    """
    return float(entr(check_probabilities(probabilities)).sum(axis=1).mean())


def information_maximization(probabilities: ArrayLike) -> float:
    """The entropy of the mean prediction minus the mean entropy. Higher is better, up to ln K.

    It rewards predictions that are confident and varied, so it favours equal class frequencies
    and sharpened logits, whether or not they are right.

    Args:
        probabilities: Class probabilities of the whole target set, shape (m, K).

    Returns:
        A number from 0 to ln K, in nats.
    """
    p = check_probabilities(probabilities)
    return float(entr(p.mean(axis=0)).sum()) - prediction_entropy(p)


def fitted_copy(model: Any, Xs: Any, ys: Any, Xt: Any) -> Any:
    """A copy of `model`, fitted. It need not be a scikit-learn estimator."""
    copy = clone(model, safe=False)
    copy.fit(Xs, ys, Xt)
    return copy


def _return_trip(forward: Any, X: Any, y: Any, *, Xt: Any, home: Any = None) -> float:
    """Train on `forward`'s guesses for `Xt`, adapt to `home` (or else `X`), and score `X`."""
    check_adapter(forward, "The model")
    guessed = forward.predict(Xt)
    if not _regresses(forward) and (guessed == guessed[0]).all():
        return 1 / len(np.unique(y))
    back = fitted_copy(forward, Xt, guessed, X if home is None else home)
    if _regresses(back):
        return float(back.score(X, y))
    y = check_labels(y, "y", count_rows(X))
    correct = back.predict(X) == y
    return float(np.mean([correct[y == label].mean() for label in np.unique(y)]))


def _covering_weights(Xs: np.ndarray, Xt: np.ndarray, random_state: Any) -> np.ndarray:
    """Importance weights, if the source has rows wherever most of the target lies."""
    ratio = held_out_ratio(Xs, Xt, None, 5, random_state)
    at_source, at_target = np.split(ratio, [len(Xs)])
    uncovered = np.mean(at_target > UNCOVERED_RATIO)
    if uncovered > MOST_UNCOVERED:
        raise ValueError(
            f"The domains overlap too little: {uncovered:.0%} of Xt lies where Xs has hardly any "
            "rows, so no weighting of Xs can estimate the target's accuracy. Label some of Xt."
        )
    return flatten(at_source, min(ENOUGH_ROWS, len(Xs) / 2)).values


def _regresses(model: Any) -> bool:
    return isinstance(model, BaseEstimator) and is_regressor(model)


def _check(model: Any, Xs: Any, ys: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The source's labels, as given and as 0 to K - 1."""
    check_adapter(model, "model")
    if _regresses(model):
        raise TypeError("This score counts correct labels. For a regressor, use reverse_scorer.")
    if is_several(Xs):
        raise ValueError("This score takes one source: stack the list Xs, and ys likewise.")
    classes, codes = encode_labels(ys, "ys", count_rows(Xs))
    return classes[codes], codes
