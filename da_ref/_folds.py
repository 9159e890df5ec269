"""Seeded splits, and the held-out predictions that they give."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from da_ref._validation import check_count

COMMON = 0.02  # a row that makes up more of the data than this is a common value, and no copy


def generator(random_state: Any) -> np.random.Generator:
    """A generator from a seed, a `RandomState` or a `Generator`. None is seed 0."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return np.random.default_rng(0 if random_state is None else random_state)


def seed_from(random_state: Any) -> Any:
    """What scikit-learn takes as a `random_state`: a `Generator` gives a seed, the rest stay."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    return random_state


def stratified_folds(
    codes: np.ndarray, cv: int, random_state: Any, X: np.ndarray | None = None
) -> np.ndarray:
    """Each row's fold, with every class dealt evenly. There are fewer folds if rows run out.

    If the rows `X` are given, copies share a fold. A classifier that met one in training would
    know the other by heart; or, if their classes differ, be worse than chance on it.
    """
    check_count(cv, "cv", 2)
    seed = generator(random_state).integers(2**31)
    folds = np.empty(len(codes), dtype=int)
    for code, size in enumerate(np.bincount(codes)):
        folds[codes == code] = np.random.default_rng(seed).permutation(size) % cv
    if X is None:
        return folds
    together = folds[originals(X)]
    # In a tiny class, that can empty a fold or leave nothing to train on.
    cells = [len(np.unique(codes * cv + dealt)) for dealt in (folds, together)]
    return together if cells[1] >= cells[0] else folds


def originals(X: np.ndarray) -> np.ndarray:
    """For each row, the number of the first row of which it is a copy; or else its own.

    Rows of coarse columns, such as categories, are often equal by chance. Equal rows count as
    copies only if they are rare, and some column is fine enough to tell most rows apart.
    """
    keys, own = [hash(row.tobytes()) for row in X], np.arange(len(X))
    _, first, group, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) == len(X) or all(len(np.unique(x)) < len(first) / 2 for x in X[first].T):
        return own
    return np.where(sizes[group] <= COMMON * len(X), first[group], own)


def splits(
    codes: np.ndarray, cv: int, random_state: Any, X: np.ndarray | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Training and held-out row numbers per fold. A class's only row never leaves training."""
    folds, alone = stratified_folds(codes, cv, random_state, X), np.bincount(codes)[codes] == 1
    return [
        (np.flatnonzero((folds != fold) | alone), np.flatnonzero(folds == fold))
        for fold in range(folds.max() + 1)
    ]


def out_of_fold(
    fit: Callable[[Any, np.ndarray], Any],
    answer: Callable[[Any, Any], np.ndarray],
    X: Any,
    y: np.ndarray,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
) -> tuple[np.ndarray, list[Any]]:
    """Each row's answer from a model that was not trained on it, and each fold's model.

    Args:
        fit: Trains a new model on rows and their labels.
        answer: Gives a model's scores or predictions for rows.
        X: The rows: an array, a data frame or a list.
        y: Their labels.
        folds: Training and held-out row numbers, as `splits` gives them.
    """
    models = [fit(_safe_indexing(X, train), y[train]) for train, _ in folds]
    tests = [test for _, test in folds]
    answers = [answer(m, _safe_indexing(X, test)) for m, test in zip(models, tests, strict=True)]
    return np.concatenate(answers)[np.argsort(np.concatenate(tests))], models
