"""Training on a small labelled target sample, and scoring on it without leakage."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from da_ref._folds import generator
from da_ref._sources import count_rows, dense, stack_rows
from da_ref._validation import by_name, check_features, check_labels
from da_ref.data.labels import class_names

FOLDS = 5


def check_sample(labelled: Any, fitted: Any) -> tuple[Any, np.ndarray, tuple[Any, ...]]:
    """The sample's rows and labels in the form that `fitted` knows, and its new classes."""
    if not isinstance(labelled, tuple | list) or len(labelled) != 2:
        raise TypeError("labelled must be a pair: target rows and their labels.")
    X = by_name(labelled[0], getattr(fitted, "feature_names_in_", None), "labelled[0]")
    if getattr(fitted, "preprocess", None) is None:
        check_features(X, "labelled[0]", width=fitted.n_features_in_, min_rows=2)
    given = check_labels(labelled[1], "labelled[1]", count_rows(X)).tolist()
    known = {label: label for label in fitted.classes_.tolist()}  # so that 3.0 becomes 3
    new = [label for label in dict.fromkeys(given) if label not in known]
    text = isinstance(fitted.classes_[0], str)
    for label in new:
        if isinstance(label, str) != text or (text and label.strip() in known):
            raise ValueError(
                f"labelled has the class {label!r}, but the source's are like {list(known)[:5]}. "
                "Spell it as the source does, or leave those rows out."
            )
        if text:  # "Dog" beside "dog" is a slip, and no new class
            class_names(
                [label, *(k for k in known if k.casefold() == label.casefold())], "labelled"
            )
    if known.keys().isdisjoint(given):
        raise ValueError(f"labelled has none of the source's classes, such as {list(known)[:5]}.")
    return X, np.array([known.get(label, label) for label in given]), tuple(sorted(new))


def fine_tune(model: Any, source: tuple[Any, Any] | None, X: Any, y: np.ndarray) -> Any:
    """Fit a copy of `model` to the target sample (X, y) and to `source`, which count about equally.

    The sample is repeated rather than weighted, because not every classifier takes weights.
    """
    if source is None:
        return clone(model).fit(X, y, X)
    repeats = max(round(len(source[1]) / len(y)), 1)
    labels = np.concatenate([np.ravel(source[1]), *[y] * repeats])
    return clone(model).fit(stack_rows([source[0], *[X] * repeats]), labels, X)


def held_out_predictions(
    train: Callable[[Any, np.ndarray], Any], X: Any, y: np.ndarray, random_state: Any
) -> np.ndarray:
    """Predict each row with a model `train(rows, labels)` that saw neither it nor a copy of it."""
    rows = [str(row) for row in np.asarray(dense(X)).tolist()]  # as text, NaN equals NaN
    _, first, copy_of = np.unique(np.array(rows, object), return_index=True, return_inverse=True)
    if len(first) < 2:
        raise ValueError("labelled needs at least 2 different rows.")
    shuffled = generator(random_state).permutation(len(first))
    by_class = shuffled[np.argsort(y[first][shuffled], kind="stable")]
    folds = (np.argsort(by_class) % FOLDS)[copy_of]  # deal the rows out like cards
    predictions = np.empty(len(y), dtype=object)
    for fold in np.unique(folds):
        held = folds == fold
        model = train(_safe_indexing(X, ~held), y[~held])
        predictions[held] = model.predict(_safe_indexing(X, held))
    return predictions
