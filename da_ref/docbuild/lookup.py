"""Name each printed number by its row and column, and find the one that a page asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from da_ref.docbuild.tables import NUMBER, VALUE, Line, Table

PARTS = {"±": "spread", "low": "low", "high": "high"}
# Words that relate a number to the one before it, and so say nothing of which is which.
RELATIVE = re.compile(r"(?:\w+ )?(?:was|now|from|to|against|versus|vs)")


@dataclass(frozen=True)
class Named:
    """A printed number. A lookup must give its `names`, and may give its `context` first."""

    text: str
    line: int
    context: tuple[str, ...]
    names: tuple[str, ...]
    parts: dict[str, str] = field(default_factory=dict)

    def fits(self, path: Sequence[str]) -> bool:
        """Whether each step of `path` is one of its names, in order."""
        remaining = iter(self.context + self.names)
        return all(step in remaining for step in path)


def named_numbers(parts: Sequence[Table | Line]) -> list[Named]:
    """Every number of an output that is not itself part of a name."""
    return [
        number
        for part in parts
        for number in (_in_table(part) if isinstance(part, Table) else _in_line(part))
    ]


def name_columns(table: Table) -> int:
    """How many columns name a row: the first, and more while rows are otherwise alike."""
    rows = [tuple(cell.text for cell in row.cells) for row in table.rows]
    widths = range(1, len(table.heading))
    unique = next((n for n in widths if len({row[:n] for row in rows}) == len(rows)), 1)
    # Two results may differ, but they do not make two rows of one name distinct.
    first, last = table.rows[0].cells[0], table.rows[0].cells[unique - 1]
    return 1 if last.is_decimal and not first.is_value else unique


def _in_table(table: Table) -> Iterator[Named]:
    width = name_columns(table)
    corner = table.heading[0] if table.heading[0].lower() != "method" else ""
    context = tuple(filter(None, (table.title, corner)))
    for row in table.rows:
        for column, cell in zip(table.heading[width:], row.cells[width:]):
            names = tuple(filter(None, (*(name.text for name in row.cells[:width]), column)))
            if value := VALUE.fullmatch(cell.text):
                parts = {part: value[group] for part, group in PARTS.items() if value[group]}
                yield Named(value["value"], row.number, context, names, parts)
            else:
                yield from _in_words(cell.text, row.number, context + names)


def _in_line(line: Line) -> Iterator[Named]:
    """What precedes a colon, or a wide gap, is the context of the numbers after it."""
    lead = re.match(r" *(\S.*?)(?:: +|  +)(?=.*\d)", line.text)
    if lead and not re.search(r"(?<![=\d])\d+\.\d", lead[1]):
        return _in_words(line.text[lead.end() :], line.number, (lead[1],))
    return _in_words(line.text, line.number, ())


def _in_words(text: str, line: int, context: tuple[str, ...]) -> Iterator[Named]:
    """A number is named by the words before it. One with no name of its own shares the last."""
    start, last = 0, context
    for value in VALUE.finditer(text):
        if not NUMBER.match(text, value.start()) or re.search(r"[\w=]$", text[: value.start()]):
            continue
        words = text[start : value.start()]
        label = " ".join(words.strip(" ,;:()<=").split())
        parts = {part: value[group] for part, group in PARTS.items() if value[group]}
        if not re.search(r"[^\W\d]", label) or (start and re.match(r" \w+[,;]", words)):
            yield Named(value["value"], line, last[:-1], last[-1:], parts)
        elif start and (words.startswith(" (") or RELATIVE.fullmatch(label)):
            yield Named(value["value"], line, last, (label,), parts)
        else:
            yield Named(value["value"], line, context, (label,), parts)
            last = (*context, label)
        if "." in value[0] or re.match(r"[,;]|  | \(| ->", text[value.end() :]):
            start = value.end()  # otherwise it is a word, as in "error with 64 features 0.12"


def look_up(numbers: Sequence[Named], path: Sequence[str]) -> tuple[Named, str]:
    """The one number that `path` names, and its text or that of the part asked for."""
    fitting = [number for number in numbers if number.fits(path)]
    if not fitting and len(path) > 1 and path[-1] in PARTS:
        whole, _ = look_up(numbers, path[:-1])
        if path[-1] not in whole.parts:
            raise ValueError(f"{whole.text} is printed with no {path[-1]!r}")
        return whole, whole.parts[path[-1]]
    if len(fitting) == 1 and tuple(path[-len(fitting[0].names) :]) == fitting[0].names:
        return fitting[0], fitting[0].text
    if len(fitting) == 1:
        raise ValueError(f"name its row and column: {' > '.join(fitting[0].names)}")
    near = fitting or sorted(numbers, key=lambda number: -_shared_words(number, path))
    offers = "; ".join(f"{' > '.join(n.context + n.names)} = {n.text}" for n in near[:4])
    if fitting:
        raise ValueError(f"{len(fitting)} numbers fit, and exactly one must: {offers}")
    raise ValueError(f"no number has those names. The nearest: {offers or 'none'}")


def _shared_words(number: Named, path: Sequence[str]) -> int:
    return len(set(" ".join(number.context + number.names).split()) & set(" ".join(path).split()))


def shortest_path(numbers: Sequence[Named], number: Named) -> tuple[str, ...] | None:
    """The fewest names that find `number`, if any do."""
    contexts = [(), *((name,) for name in number.context), number.context]
    paths = (context + number.names for context in contexts)
    return next((p for p in paths if p and sum(n.fits(p) for n in numbers) == 1), None)


def as_decimal(text: str) -> Decimal:
    """The value of a printed number."""
    return Decimal(re.sub("[,%†]", "", text))


def scaled(text: str, factor: int) -> str:
    """A number times 100, -100 or -1, with as many significant digits as it had."""
    value = as_decimal(text).scaleb(2 if abs(factor) == 100 else 0)
    return f"{(value if factor > 0 else -value):zf}{'†' * text.endswith('†')}"
