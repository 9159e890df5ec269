"""Checks on what callers pass in. Each error names the argument and the cause."""

from collections.abc import Hashable, Sequence
from inspect import signature
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

Columns = Sequence[Hashable] | None

MOST_FRACTIONAL_CLASSES = 10  # labels such as 0.5 and 1.5 may be classes; more are measurements


def column_names(*tables: Any) -> Columns:
    """The column names of the first data frame among `tables`, or None if there is none."""
    return next((list(table.columns) for table in tables if hasattr(table, "columns")), None)


def by_name(X: Any, columns: Columns, name: str) -> Any:
    """A data frame with its columns in the order of `columns`; anything else as it is."""
    order = _column_order(column_names(X), columns, name)
    return X if order is None or columns is None else X[list(columns)]


def check_features(
    X: ArrayLike,
    name: str,
    *,
    width: int | None = None,
    columns: Columns = None,
    min_rows: int = 1,
    allow_1d: bool = False,
) -> np.ndarray:
    """Return `X` as a finite matrix, float32 if it came so and float64 otherwise.

    The result may share memory with `X`: never write to it.

    Args:
        X: An array, nested lists or a data frame.
        name: What the caller calls this argument.
        width: The number of columns required, if any.
        columns: The names that a data frame must have. Its columns are put in this order.
        min_rows: The fewest rows accepted.
        allow_1d: Read a flat sequence as one column.
    """
    order = _column_order(column_names(X), columns, name)
    array = _as_floats(X, name)
    if allow_1d and array.ndim == 1:
        array = array[:, None]
    if array.shape[:1] == (0,):
        raise ValueError(f"{name} has no rows.")
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-D (rows, features), but has shape {array.shape}.")
    if len(array) < min_rows:
        raise ValueError(f"{name} needs at least {min_rows} rows, but has {len(array)}.")
    if array.shape[1] == 0:
        raise ValueError(f"{name} has no columns.")
    if width is not None and array.shape[1] != width:
        raise ValueError(f"{name} has {array.shape[1]} features (columns), but needs {width}.")
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        cause = "NaN" if np.isnan(array[row, column]) else "infinity"
        names = column_names(X) or range(array.shape[1])
        hint = " An imputer in preprocess= fills gaps." if cause == "NaN" and name[0] == "X" else ""
        raise ValueError(
            f"{name} contains {cause}, first in row {row}, column {names[column]!r}.{hint}"
        )
    return array if order is None else array[:, order]


def check_domains(
    Xs: ArrayLike,
    Xt: ArrayLike,
    names: tuple[str, str] = ("Xs", "Xt"),
    *,
    min_rows: int = 1,
    allow_1d: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Check two samples as `check_features` does, and give them one dtype and column order."""
    source = check_features(Xs, names[0], min_rows=min_rows, allow_1d=allow_1d)
    target = check_features(
        Xt,
        names[1],
        width=source.shape[1],
        columns=column_names(Xs),
        min_rows=min_rows,
        allow_1d=allow_1d,
    )
    dtype = np.result_type(source, target)
    return source.astype(dtype, copy=False), target.astype(dtype, copy=False)


def check_labels(y: ArrayLike, name: str, rows: int) -> np.ndarray:
    """Return `y` as a flat array of `rows` labels, none of them missing."""
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        given = np.asarray(y, dtype=object)  # NumPy turns a number or NaN among text into text
        labels = labels if (labels == given).all() else given
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise ValueError(f"{name} must hold one label per row, but has shape {labels.shape}.")
    if len(labels) != rows:
        raise ValueError(f"{name} has {len(labels)} labels for {rows} rows.")
    try:
        missing = (labels != labels).any() or (labels.dtype == object and None in labels)
    except TypeError:  # pandas.NA has no truth value
        missing = True
    if missing or (labels.dtype.kind == "f" and np.isinf(labels).any()):
        raise ValueError(f"{name} contains a missing label (NaN, None or infinity).")
    if labels.dtype.kind in "UO" and (labels == "").any():
        raise ValueError(
            f"{name} contains a missing label (''). Leave those rows out, as "
            "a table's `labelled` does."
        )
    return labels


def encode_labels(y: ArrayLike, name: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes (two or more) and each row's index into them."""
    labels = check_labels(y, name, rows)
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise TypeError(f"{name} mixes labels of different types: {error}") from error
    if len(classes) < 2:
        raise ValueError(f"{name} has only one class ({classes[0]}); at least two are needed.")
    if labels.dtype.kind == "f" and len(classes) > MOST_FRACTIONAL_CLASSES and (classes % 1).any():
        raise ValueError(
            f"{name} looks continuous ({len(classes)} values, not all whole). To predict a number, "
            "pass a regressor as estimator=; if these are classes, pass them as text."
        )
    return classes, codes


def check_values(y: ArrayLike, name: str, rows: int) -> np.ndarray:
    """Return what a regressor is to predict: one finite number per row, or several."""
    values = check_features(y, name, allow_1d=True)
    if len(values) != rows:
        raise ValueError(f"{name} has {len(values)} values for {rows} rows.")
    return values[:, 0] if values.shape[1] == 1 else values


def check_adapter(model: Any, name: str) -> None:
    """Refuse a model that has no `fit(Xs, ys, Xt)`: it would take the target for row weights."""
    if isinstance(model, type):
        raise TypeError(f"{name} is a class; pass an estimator, such as {model.__name__}().")
    arguments = list(signature(model.fit).parameters) if hasattr(model, "fit") else []
    if len(arguments) < 3 or arguments[2] in ("sample_weight", "params", "fit_params", "coef_init"):
        raise TypeError(
            f"{name} must have fit(Xs, ys, Xt), which {model!r} does not; "
            "wrap a plain classifier in SourceOnly(estimator=...)."
        )


def check_number(value: Any, name: str, low: float = 0.0, high: float = np.inf) -> float:
    """Return `value` if it is a finite number from `low` to `high`, both included."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not (np.isfinite(float(value)) and low <= float(value) <= high):
        raise ValueError(f"{name} must be a finite number in [{low:g}, {high:g}], not {value}.")
    return float(value)


def check_count(value: Any, name: str, low: int = 1) -> int:
    """Return `value` if it is a whole number of at least `low`."""
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < low:
        raise ValueError(f"{name} must be at least {low}, not {value}.")
    return int(value)


def _as_floats(X: Any, name: str) -> np.ndarray:
    if issparse(X):
        raise TypeError(f"{name} is sparse; pass {name}.toarray().")
    if np.ma.is_masked(X):
        raise ValueError(f"{name} has masked (missing) values.")
    try:
        array = np.asarray(X)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its dtype is {array.dtype}")
        return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        for column in column_names(X) or ():
            if any(isinstance(value, str) for value in X[column]):
                raise ValueError(
                    f"{name} has text in column {column!r}. Drop it, or encode it in preprocess=."
                ) from error
        raise ValueError(f"{name} must hold real numbers, none missing: {error}") from error


def _column_order(found: Columns, wanted: Columns, name: str) -> list[int] | None:
    """Where each wanted column is among those found, or None if no column has to move."""
    if found is None or wanted is None or list(found) == list(wanted):
        return None
    position, known = {column: i for i, column in enumerate(found)}, set(wanted)
    missing = [column for column in wanted if column not in position]
    unexpected = [column for column in found if column not in known]
    if missing or unexpected:
        raise ValueError(
            f"{name} has other columns: missing {missing[:10]}, unexpected {unexpected[:10]}."
        )
    if len(position) < len(found) or len(known) < len(wanted):
        raise ValueError(f"{name} cannot be aligned by name, because column names repeat.")
    return [position[column] for column in wanted]
