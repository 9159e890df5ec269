"""Numbers as people and spreadsheets write them."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"]
PERHAPS_MISSING = ["None", "null", "?", "-", "."]  # among numbers; elsewhere they may be categories
OTHER_MARK = {".": ",", ",": "."}
AMBIGUOUS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234: a little over one, or over a thousand
TWO_WAYS = "could be read in two ways. Use one decimal mark, and pass it as decimal=."
FEWEST_COUNTED = 10  # rows, for consecutive whole numbers to be no coincidence
FEWEST_RISING = 50  # the same for whole numbers that rise in every row


def _grouped(mark: str) -> str:
    """The pattern of a number whose thousands are set apart, such as 1,234.5 or 1 234,5."""
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{OTHER_MARK[mark]} ']\d{{3}})+(?:[{mark}]\d+)?"


def _plain(column: pd.Series) -> pd.Series:
    """The filled cells, with ordinary digits, spaces and minus signs."""
    text = column[column.notna() & ~column.isin(MISSING + PERHAPS_MISSING)].astype(str)
    return text.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-").str.strip()


def decimal_mark(cells: pd.DataFrame) -> str | None:
    """The mark that most cells can only mean as a decimal mark; None if no cell tells."""
    text = pd.Series(cells.select_dtypes(exclude=["number", "bool"]).to_numpy().ravel())
    text = _plain(text.drop_duplicates())
    text = text[~text.str.fullmatch(AMBIGUOUS)]
    votes = {
        mark: text.str.fullmatch(rf"[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?|{_grouped(mark)}")
        .loc[text.str.contains("[.,]")]
        .sum()
        for mark in OTHER_MARK
    }
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def refuse_thousands(cells: pd.DataFrame, place: object) -> None:
    """Refuse a column of cells such as 950 and 1.200, if no cell shows the point to be decimal."""
    if decimal_mark(cells):
        return
    for text in (_plain(cells[i]) for i in cells):
        pointed = text.str.fullmatch(AMBIGUOUS)
        if pointed.any() and not pointed.all():
            raise ValueError(f"{place}: {text[pointed].iloc[0]!r} {TWO_WAYS}")


def holds_numbers(column: pd.Series) -> bool:
    """Whether most of the filled cells look like numbers."""
    if is_numeric_dtype(column):
        return bool(pd.notna(column.array).any())
    number = r"[+-]?[.,]?\d[\d.,' ]*(?:e[+-]?\d+)?|true|false"
    counts = column.value_counts()
    text = _plain(counts.index.to_series())
    return (
        counts[text.index[text.str.fullmatch(number, case=False)]].sum()
        > counts[text.index].sum() / 2
    )


def to_numbers(column: pd.Series, mark: str | None, mark_given: bool, place: object) -> np.ndarray:
    """The column as floats, with NaN in its gaps. Any other cell is an error."""
    if is_numeric_dtype(column):
        values = column.to_numpy(float)
        faults = column.index[np.isinf(values)]
    else:
        known, mark, text = mark is not None, mark or ".", _plain(column)
        grouped = text.str.fullmatch(_grouped(mark))
        # 1,234 in a column of 1.233 and 1.235 is more likely a slip than a thousand.
        whole = known and not text.str.contains(mark, regex=False).any()
        if mark_given or whole or (grouped & ~text.str.fullmatch(AMBIGUOUS)).any():
            text = text.mask(grouped, text.str.replace(f"[{OTHER_MARK[mark]} ']", "", regex=True))
        readable = text.mask(text.str.contains(OTHER_MARK[mark], regex=False), "")
        readable = readable.str.replace(mark, ".").str.lower().replace({"true": "1", "false": "0"})
        numbers = pd.to_numeric(readable, errors="coerce").astype(float)
        faults = text.index[~np.isfinite(numbers)]
        values = numbers.reindex(column.index).to_numpy()
    if len(faults):
        line = faults[0]
        cell = str(column[line])
        advice = f"is not a finite number. For text, pass dtype={{{column.name!r}: str}}."
        if re.fullmatch(r"[+-]?\d*[.,]\d+", cell):
            advice = TWO_WAYS
        raise ValueError(f"{place}, line {line}, column {column.name!r}: {cell!r} {advice}")
    return values


def counts_rows(values: np.ndarray) -> bool:
    """Whether the values number the rows, perhaps since shuffled, or thinned out."""
    if len(values) < FEWEST_COUNTED or (values != np.round(values)).any():
        return False
    rising = len(values) >= FEWEST_RISING and (np.diff(values) > 0).all()
    return bool(rising or (np.diff(np.sort(values)) == 1).all())
