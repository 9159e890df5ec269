"""A source and a target table, from CSV or Excel files."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from da_ref.data import cells
from da_ref.data.sheets import Sheet, read_sheet
from da_ref.data.table_labels import read_labels

TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True, eq=False)
class Table:
    """One domain's rows.

    Attributes:
        names: Each row's name.
        columns: The feature columns, in the order of `X`.
        X: The features, shape (rows, columns): an array of floats, or, if either table has gaps
            or text, a data frame for an estimator's `preprocess=`.
        labels: Each row's label as text; empty where it has none.
    """

    names: tuple[str, ...]
    columns: tuple[str, ...]
    X: Any
    labels: np.ndarray

    @property
    def frame(self) -> pd.DataFrame:
        """The features as a data frame, whatever they hold."""
        return pd.DataFrame(self.X, columns=list(self.columns))

    @property
    def labelled(self) -> tuple[Any, np.ndarray]:
        """Features and labels of the rows that have a label."""
        return self.X[self.labels != ""], self.labels[self.labels != ""]


def read_tables(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    *,
    label: str = "label",
    name: str | None = "file",
    ignore: Sequence[str] = (),
    dtype: Mapping[str, type] | None = None,
    decimal: str | None = None,
    encoding: str = "cp1252",
) -> tuple[Table, Table]:
    """Read a source and a target table, matching their columns by name in any letter case.

    Each is a CSV or .xlsx file, and they need not be saved in the same way. Lines above the header,
    empty rows, a last row of totals and a data frame's index are passed over. Every other column
    of the source is a feature.

    Args:
        source: A file in which every row has a label.
        target: A file in which the label column is absent, or filled in for some rows.
        label: The heading of the label column.
        name: The heading of the column that names the rows. With None they are numbered from 1.
        ignore: The headings of columns that are not features.
        dtype: `str` or `float` by heading, for text that looks like numbers, and for a true
            feature that looks like a row counter.
        decimal: The decimal mark, "." or ",". By default each file's numbers tell.
        encoding: The encoding of a file that is neither UTF-8 nor marked as UTF-16.

    Returns:
        The source and the target, with their features in the same order.

    Raises:
        ValueError: If a file does not fit. The message names the file, and the line or column.
    """
    dtype = dict(dtype or {})
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", got {decimal!r}.')
    if not set(dtype.values()) <= {str, float}:
        raise ValueError(f"dtype must give str or float for each heading, got {dtype}.")
    ignore = [ignore] if isinstance(ignore, str) else list(ignore)
    skipped = [label, *([] if name is None else [name]), *ignore]
    text = skipped + [heading for heading in dtype if dtype[heading] is str]

    def read(path: str | os.PathLike[str], known: list[str]) -> Sheet:
        sheet = read_sheet(Path(path).expanduser(), known, text, decimal, encoding)
        return _without_footer(sheet, label, name, skipped)

    first = read(source, [*skipped, *dtype])
    for heading in [label, *dtype]:
        if heading not in first.cells:
            raise ValueError(f"{source} has no header with the column {heading!r}.")
    features = [heading for heading in first.cells if heading not in skipped]
    if not features:
        raise ValueError(f"{source} has no feature columns.")
    sheets = first, read(target, features + skipped)
    features = _shared(features, *sheets, skipped + list(dtype))

    columns: list[dict[str, Any]] = [{}, {}]
    for heading in features:
        pair = [sheet.cells[heading] for sheet in sheets]
        numeric = any(map(cells.holds_numbers, pair)) or all(c.isna().all() for c in pair)
        for sheet, column, found in zip(sheets, pair, columns):
            if dtype.get(heading, float if numeric else str) is float:
                found[heading] = cells.to_numbers(column, sheet.decimal, bool(decimal), sheet.path)
            else:
                found[heading] = column.astype(object).mask(column.isin(cells.MISSING))
        if numeric and heading not in dtype and cells.counts_rows(columns[0][heading]):
            raise ValueError(
                f"The column {heading!r} of {source} counts the rows, so a model would learn their "
                f"order. List it in ignore=, or pass dtype={{{heading!r}: float}} to keep it."
            )
    Xs = [pd.DataFrame(found).reset_index(drop=True) for found in columns]
    if all((X.dtypes == np.float64).all() and not X.isna().any(axis=None) for X in Xs):
        Xs = [np.array(X) for X in Xs]
    first_table, second_table = (
        Table(_names(sheet, name), tuple(features), X, labels)
        for sheet, X, labels in zip(sheets, Xs, read_labels(*sheets, label))
    )
    return first_table, second_table


def _without_footer(sheet: Sheet, label: str, name: str | None, skipped: list[str]) -> Sheet:
    """Drop a last row of totals, and refuse a note, which would pass for a row of gaps."""
    if len(sheet.cells) > 1:
        last = sheet.cells.iloc[-1].dropna()
        # The word stands first or among the names. Among the labels, it must be no class.
        word = last.get(name, next(iter(last), None))
        unlabelled = label not in last or (sheet.cells[label] == word).sum() == 1
        if unlabelled and str(word).casefold().rstrip(":") in TOTALS:
            sheet.cells = sheet.cells[:-1]
        elif list(last.index) == [sheet.cells.columns[0]] and last.index[0] in skipped:
            raise ValueError(f"{sheet.path}, line {last.name}: {last.iloc[0]!r} has no features.")
    if sheet.cells.empty:
        raise ValueError(f"{sheet.path} has no rows below its header.")
    return sheet


def _shared(features: list[str], source: Sheet, target: Sheet, named: list[str]) -> list[str]:
    """The features in both files. Remarks in the source, and extras in the target, are left out."""
    extra = [heading for heading in target.cells if heading not in features + named]
    absent = [heading for heading in features if heading not in target.cells]
    for heading in absent:
        if (
            extra
            or heading in named
            or absent == features
            or cells.holds_numbers(source.cells[heading])
        ):
            raise ValueError(
                f"The column {heading!r} is in only one of {source.path} and {target.path}. "
                "Give it one heading in both, or list it in ignore=."
            )
    if extra or absent:
        warnings.warn(f"Passed over, since only one file has them: {extra + absent}", stacklevel=3)
    return [heading for heading in features if heading not in absent]


def _names(sheet: Sheet, name: str | None) -> tuple[str, ...]:
    if name is None:
        return tuple(str(number + 1) for number in range(len(sheet.cells)))
    if name not in sheet.cells:
        raise ValueError(f"{sheet.path} has no column {name!r}. Pass name= its heading, or None.")
    return tuple(sheet.cells[name].fillna("").tolist())
