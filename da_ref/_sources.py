"""From what a caller passes as `Xs` and `Xt` to two matrices: pooling, then `preprocess=`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse, vstack
from sklearn.pipeline import make_pipeline

from da_ref._validation import Columns, by_name, check_domains, check_labels, column_names


class Domains(NamedTuple):
    """Both domains as checked matrices with the same columns.

    Attributes:
        source: The rows of every source, one after the other.
        labels: Their labels or values, not yet checked.
        target: The target's rows.
        sizes: Each source's number of rows.
        columns: The column names before preprocessing, if there was a data frame.
    """

    source: np.ndarray
    labels: ArrayLike
    target: np.ndarray
    sizes: tuple[int, ...]
    columns: Columns


def read_domains(Xs: Any, ys: Any, Xt: Any, transformer: Any = None, min_rows: int = 2) -> Domains:
    """Pool the sources, fit `transformer` to them, apply it to both domains, and check the rows."""
    Xs, ys, sizes = pool_sources(Xs, ys)
    columns = column_names(Xs, Xt)
    if transformer is not None:
        if not hasattr(transformer, "fit"):
            raise TypeError(f"preprocess must be a scikit-learn transformer, not {transformer!r}.")
        Xs = dense(make_pipeline(transformer).fit_transform(Xs, ys))  # also if it is frozen
        Xt = dense(transformer.transform(by_name(Xt, columns, "Xt")))
    source, target = check_domains(Xs, Xt, min_rows=min_rows)
    return Domains(source, ys, target, sizes or (len(source),), columns)


def count_rows(X: Any) -> int:
    """The number of rows of an array, a data frame, a sparse matrix or a list."""
    return X.shape[0] if issparse(X) else len(X)


def is_several(Xs: Any) -> bool:
    """Whether `Xs` is a list of sources, as opposed to one source given as a list of rows."""
    return isinstance(Xs, list | tuple) and len(Xs) > 0 and np.ndim(Xs[0]) == 2


def pool_sources(Xs: Any, ys: Any) -> tuple[Any, ArrayLike, tuple[int, ...]]:
    """Stack a list of sources and their labels, and count each one's rows.

    One source comes back as it is, with no counts. Data frames are aligned by column name and
    stay a data frame. The values are not checked, because `preprocess=` may yet mend them.
    """
    if not is_several(Xs):
        return Xs, ys, ()
    if not isinstance(ys, list | tuple) or len(ys) != len(Xs) or np.ndim(ys[0]) == 0:
        raise ValueError(f"Xs is a list of {len(Xs)} sources, so ys must list their labels alike.")
    names, width = column_names(*Xs), np.shape(Xs[0])[1]
    tables = [by_name(X, names, f"Xs[{i}]") for i, X in enumerate(Xs)]
    for i, (X, y) in enumerate(zip(tables, ys, strict=True)):
        if issparse(X) or np.ma.is_masked(X):
            raise TypeError(f"Xs[{i}] is sparse or masked; pass a plain array.")
        if np.shape(X)[1:] != (width,) or len(X) == 0:
            raise ValueError(f"Xs[{i}] has shape {np.shape(X)}, but needs rows of {width} columns.")
        if len(y) != len(X):
            raise ValueError(f"ys[{i}] has {len(y)} labels for {len(X)} rows.")
    return stack_rows(tables), _stack_labels(ys), tuple(len(X) for X in tables)


def dense(rows: Any) -> Any:
    """The rows as they are, or as an array if they were sparse."""
    return rows.toarray() if issparse(rows) else rows


def stack_rows(tables: list[Any]) -> Any:
    """Tables with the same columns, one below the other; a data frame if any of them is one."""
    if any(map(issparse, tables)):
        return vstack(tables, format="csr")
    if (names := column_names(*tables)) is None:
        return np.concatenate(tables)
    import pandas as pd

    return pd.concat([pd.DataFrame(X, columns=names) for X in tables], ignore_index=True)


def _stack_labels(ys: Any) -> np.ndarray:
    if np.ndim(ys[0]) == 2:  # several numbers to predict for each row
        return np.concatenate(ys)
    labels = [check_labels(y, f"ys[{i}]", len(y)) for i, y in enumerate(ys)]
    if len({isinstance(y[0], str) for y in labels}) > 1:  # NumPy would turn the numbers into text
        raise TypeError("ys mixes labels of different types: text in one source, not in another.")
    return np.concatenate(labels)
