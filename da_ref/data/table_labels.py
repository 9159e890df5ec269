"""The labels of two tables, in which one class may be written in several ways."""

import re
from decimal import Decimal

import numpy as np

from da_ref.data import cells
from da_ref.data.labels import class_names
from da_ref.data.sheets import Sheet


def read_labels(source: Sheet, target: Sheet, label: str) -> tuple[np.ndarray, np.ndarray]:
    """Both tables' labels, each class spelt as the source first spells it."""
    ys, yt = (
        s.cells.reindex(columns=[label])[label].astype(object).fillna("") for s in (source, target)
    )
    if (empty := ys.isin(cells.MISSING)).any():
        raise ValueError(
            f"{source.path}, line {empty.idxmax()}: the column {label!r} is empty or NA."
        )
    spelling: dict[str, str] = {}
    respelt = {y: spelling.setdefault(_number_or_text(y), y) for y in ys.unique()}
    labels = class_names(ys.map(respelt).tolist(), source.path)
    loosely = {_loosely(key): y for key, y in spelling.items()}
    for y in yt.unique():
        key = _number_or_text(y)
        unknown = "" if y in cells.MISSING + cells.PERHAPS_MISSING else y
        respelt[y] = spelling.setdefault(key, loosely.get(_loosely(key), unknown))
    return labels, np.array(yt.map(respelt).tolist())


def _number_or_text(label: str) -> str:
    """The same text for 1 and 1.0, and for 0.5 and 0,5."""
    if re.fullmatch(r"-?\d+[.,]\d+", label):
        return re.sub(r"\.0+$", "", label.replace(",", "."))
    return label


def _loosely(label: str) -> Decimal | str:
    """What survives retyping, or saving from a spreadsheet: 01 is 1, and Dog is dog."""
    return Decimal(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else label.casefold()
