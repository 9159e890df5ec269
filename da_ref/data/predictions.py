"""Predictions to a CSV file."""

import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from da_ref._files import replacing

FORMULA = re.compile(r"(?![+-][\d.]+$)\s*[=+\-@]")  # how one begins; a signed number is not one


def save_predictions(
    path: str | os.PathLike[str],
    names: Sequence[str],
    predictions: ArrayLike,
    confidence: ArrayLike | None = None,
) -> None:
    """Write a UTF-8 CSV file with the columns `file` and `prediction`.

    A file at `path` is replaced only once the new one is whole. Text that a spreadsheet would run
    as a formula, such as `=1+1`, gets an apostrophe in front, which keeps it text.

    Args:
        path: The file to write.
        names: The `names` of an `ImageFolder` or a `Table`.
        predictions: One label for each name.
        confidence: One number for each name, for a third column.
    """
    columns = {"file": list(names)}
    for heading, given in {"prediction": predictions, "confidence": confidence}.items():
        if heading == "confidence" and given is None:
            continue
        if np.shape(given) != (len(names),):  # type: ignore[arg-type]
            raise ValueError(
                f"There are {len(names)} names, but the {heading}s have shape "
                f"{np.shape(given)}: pass one for each."  # type: ignore[arg-type]
            )
        columns[heading] = np.asarray(given).tolist()

    path = Path(path).expanduser()
    if path.suffix.lower() in (".xls", ".xlsx"):
        raise ValueError(f"path: this writes CSV, not a workbook. Use {path.with_suffix('.csv')}.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"path: there is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise PermissionError(f"path: {path} is read-only, or not an ordinary file.")
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_inert, row) for row in zip(*columns.values()))


def _inert(cell: object) -> object:
    return f"'{cell}" if not isinstance(cell, float) and FORMULA.match(str(cell)) else cell
