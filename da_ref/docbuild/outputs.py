"""Printed output as HTML: tables as tables, and the rest as it was printed."""

import html
import re
from itertools import groupby

from da_ref.docbuild.lookup import as_decimal, name_columns
from da_ref.docbuild.tables import VALUE, Line, Table, read


def output_html(output: str, ranked_by: str | None = None) -> str:
    """`ranked_by` names a column, after "lowest " if less is better."""
    parts = read(output)
    column = (ranked_by or "").removeprefix("lowest ")
    if ranked_by and not any(isinstance(p, Table) and column in p.heading for p in parts):
        raise ValueError(f"the output has no column {column!r} to rank by")
    pieces = []
    for kind, group in groupby(parts, type):
        if kind is Table:
            pieces += [_table(part, ranked_by) for part in group if isinstance(part, Table)]
        else:
            text = "\n".join(part.text for part in group if isinstance(part, Line)).strip("\n")
            pieces.append(f"<pre><samp>{_text(text)}</samp></pre>")
    return "".join(pieces)


def _text(text: str) -> str:
    return re.sub(r"-?\d+(?:\.\d+)?†", r'<span class="published">\g<0></span>', html.escape(text))


def _ranked(table: Table, ranked_by: str) -> tuple[list[Line], list[Line]]:
    """The rows from best to worst, and those that share first place. Oracles do not compete."""
    name = ranked_by.removeprefix("lowest ")
    if name not in table.heading:
        return table.rows, []
    column, sign = table.heading.index(name), -1 if name == ranked_by else 1
    scores = {
        row.number: sign * as_decimal(value["value"])
        for row in table.rows
        if (value := VALUE.fullmatch(row.cells[column].text)) and "oracle" not in row.cells[0].text
    }
    rows = sorted(table.rows, key=lambda row: (row.number not in scores, scores.get(row.number, 0)))
    return rows, [row for row in rows if scores and scores.get(row.number) == min(scores.values())]


def _table(table: Table, ranked_by: str | None) -> str:
    rows, best = _ranked(table, ranked_by) if ranked_by else (table.rows, [])
    names = name_columns(table)
    words = [
        i < names or not any(row.cells[i].is_value for row in rows)
        for i in range(len(table.heading))
    ]
    looks = [' class="words"' if is_text else "" for is_text in words]
    top = (f'<th scope="col"{look}>{_text(name)}</th>' for name, look in zip(table.heading, looks))
    body = ""
    for row in rows:
        first, *rest = (_text(cell.text) for cell in row.cells)
        mark = ' <span class="best">best</span>' if row in best else ""
        cells = "".join(f"<td{look}>{_spread(text)}</td>" for text, look in zip(rest, looks[1:]))
        body += f'<tr><th scope="row">{first}{mark}</th>{cells}</tr>'
    title = f'<p class="title">{_text(table.title)}</p>' if table.title else ""
    head = f"<thead><tr>{''.join(top)}</tr></thead>" if any(table.heading) else ""
    return (
        f'{title}<div class="scroller" tabindex="0">'
        f'<table class="results">{head}<tbody>{body}</tbody></table></div>'
    )


def _spread(cell: str) -> str:
    """Set a number's spread apart, so that a narrow screen can put it on a line below."""
    value = VALUE.fullmatch(cell)
    rest = cell[value.end("value") :].strip() if value else ""
    return f"{value['value']} <small>{rest}</small>" if value and rest else cell
