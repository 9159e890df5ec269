"""One CSV or Excel file to a data frame of its cells."""

import codecs
import csv
import io
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from da_ref.data.cells import MISSING, decimal_mark, refuse_thousands

SEPARATORS = ",;\t|"
HEAD = 100  # lines in which the header must lie
SAMPLE = 2000  # cells that are searched for the decimal mark before the whole file is
INDEX = r"(Unnamed: \d+(\.\d+)?)?"  # the headings under which pandas saves an index


@dataclass
class Sheet:
    """A file's rows, indexed by line number, and its decimal mark if that is known."""

    path: Path
    cells: pd.DataFrame
    decimal: str | None


def read_sheet(
    path: Path,
    known: Sequence[str],
    text: Collection[str],
    decimal: str | None,
    encoding: str,
) -> Sheet:
    """Read the rows under the line that has most of the `known` headings, in any letter case.

    Those headings are respelt as in `known`. The columns in `text` are not read as numbers.
    """
    data, (line, separator, header) = _table_in(path, known, encoding)
    respelt = {heading.casefold(): heading for heading in known if heading not in header}
    header = [h if h in known else respelt.get(h.casefold(), h) for h in header]
    [(heading, count)] = Counter(filter(None, header)).most_common(1)
    if count > 1:
        raise ValueError(f"{path} has {count} columns named {heading!r}.")
    header.append("")  # catches the cells of a row that is too long
    as_text = {i: object for i, heading in enumerate(header) if heading in text}

    def parse(mark: str | None, dtype: Any = as_text, rows: int | None = None) -> pd.DataFrame:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return pd.read_csv(
                io.BytesIO(data),
                sep=separator,
                decimal=mark or ".",
                names=range(len(header)),
                index_col=False,
                skiprows=line,
                nrows=rows,
                dtype=dtype,
                na_values={i: [""] if i in as_text else MISSING for i in range(len(header))},
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,  # or a column could be read as numbers in part
            )

    try:
        sample = parse(None, object, 1 + SAMPLE // len(header))
        decimal = decimal or decimal_mark(sample.drop(columns=list(as_text)))
        cells = parse(decimal)
        if not decimal and (decimal := decimal_mark(cells.drop(columns=list(as_text)))) == ",":
            cells = parse(decimal)
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise ValueError(f"{path} has a row that does not fit its header: {error}") from error
    if not decimal and separator == ";":  # as spreadsheets save it where 1.200 is over a thousand
        fractional = [i for i in cells.select_dtypes("float") if (cells[i] % 1).any()]
        if fractional:
            refuse_thousands(parse(None, object)[fractional], path)
    cells.index += line + 1
    return Sheet(path, _named(_filled_rows(cells, data, separator), header, path), decimal)


def _table_in(
    path: Path, known: Sequence[str], encoding: str
) -> tuple[bytes, tuple[int, str, list[str]]]:
    """The table as UTF-8, and its header: the line's number, the separator and the headings."""
    wanted = {heading.casefold() for heading in known}
    found = []
    for sheet, text in _texts(path, encoding).items():
        data = unicodedata.normalize("NFC", text).encode()
        head = list(islice(io.TextIOWrapper(io.BytesIO(data), "utf-8"), HEAD))
        most, header = 0, (0, "", [""])
        for separator in [s for s in SEPARATORS if s in "".join(head)] or [","]:
            try:
                for line, row in enumerate(_rows(head, separator), start=1):
                    matches = len(wanted.intersection(map(str.casefold, map(str.strip, row))))
                    if matches > most:
                        most, header = matches, (line, separator, [cell.strip() for cell in row])
            except csv.Error:  # with the wrong separator, a wide row is one overlong cell
                continue
        if most:
            found.append((sheet, data, header))
    if not found:
        raise ValueError(
            f"{path} has no header with the column {known[0]!r}. It must be a CSV or .xlsx file."
        )
    if len(found) > 1:
        sheets = [sheet for sheet, _, _ in found]
        raise ValueError(f"{path} has a table on each of the sheets {sheets}: keep only one.")
    return found[0][1:]


def _texts(path: Path, encoding: str) -> dict[str, str]:
    """A text file's text, or each sheet of a workbook as CSV."""
    data = path.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        try:
            book = pd.read_excel(
                path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
        except (zipfile.BadZipFile, KeyError, OSError) as error:
            raise ValueError(f"{path} cannot be read as an .xlsx file: {error}") from error
        return {name: sheet.to_csv(header=False, index=False) for name, sheet in book.items()}
    certain = [encoding] if codecs.lookup(encoding).name.startswith("utf-16-") else []
    decoded = UnicodeDammit(data, certain, user_encodings=["utf-8", encoding])
    return {"": decoded.unicode_markup or ""}


def _filled_rows(cells: pd.DataFrame, data: bytes, separator: str) -> pd.DataFrame:
    """Drop outer spaces and empty rows. A row that spells out its gaps, as NA, is not empty."""
    for i in cells.select_dtypes(exclude=["number", "bool"]):
        stripped = [c.strip() or np.nan if isinstance(c, str) else c for c in cells[i].tolist()]
        cells[i] = pd.Series(stripped, cells.index, dtype=object)
    gaps = set(cells.index[cells.isna().all(axis=1)])
    if not gaps:
        return cells
    rows = enumerate(_rows(io.TextIOWrapper(io.BytesIO(data), "utf-8"), separator), start=1)
    return cells.drop([line for line, row in rows if line in gaps and not "".join(row).strip()])


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _named(cells: pd.DataFrame, header: list[str], path: Path) -> pd.DataFrame:
    """Name the columns. Drop an index, and those that have neither a heading nor a cell."""
    headings = pd.Series(header)
    for i in headings.index[headings == ""].drop(0, errors="ignore"):
        if (line := cells[i].first_valid_index()) is not None:
            raise ValueError(f"{path}, line {line}: a cell lies under no heading.")
    return cells.set_axis(header, axis=1).loc[:, ~headings.str.fullmatch(INDEX).to_numpy()]
