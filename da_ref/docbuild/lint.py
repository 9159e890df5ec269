"""Find every fault of the pages, the README and the snippets' form. Nothing is run."""

import re
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP
from itertools import pairwise
from pathlib import Path

from markdown import Markdown

from da_ref.docbuild.compare import loose_rules
from da_ref.docbuild.directives import Directives
from da_ref.docbuild.extension import INLINE, Gate
from da_ref.docbuild.fences import FENCE, unverified_fences
from da_ref.docbuild.lookup import as_decimal
from da_ref.docbuild.needs import downloads
from da_ref.docbuild.problems import Problem, line_of
from da_ref.docbuild.runner import Verified, expected_output, stored
from da_ref.docbuild.snippet import SnippetError, find_snippets
from da_ref.docbuild.tables import DIGITS, NUMBER, Line, Table, read
from da_ref.docbuild.typed import claimed_results, typed_results

# The extensions that decide which text is prose and which is code.
LAYOUT = ["admonition", "def_list", "md_in_html", "tables"]
LAYOUT += [f"pymdownx.{name}" for name in ("details", "highlight", "superfences", "tabbed")]
OPTIONS = {
    "pymdownx.highlight": {"use_pygments": False},
    "pymdownx.tabbed": {"alternate_style": True},
}
CODE_OR_FORMULA = r"(`+)(?:.|\n(?!\n))+?\1|\$\$[^$]+\$\$|\$[^$\s](?:[^$\n]|\n(?!\n))*\$"
WORDS_IN_CODE = r'''"""(?s:.*?)"""|"[^"\n]*"|'[^'\n]*'|#(?! tolerance:).*'''
COMMENT = r"<!--(?s:.*?)-->"
MARKUP = r"\]\([^)\n]*\)|</?[a-zA-Z][^<>\n]*>|https?://\S+|&#?\w+;|^ *\d+\.(?= )|^\[.+\]: .*"
BROKEN = re.compile(
    r"\{\{|\}\}|\bfigure:\S+/|\{ *(?:snippet|source|papers?|record|setting) |\{[^{}\n]*/[^{}\n]* > "
)
CHECKED = re.compile(rf"(?P<typed>[-+−]?{DIGITS})(?P<unit>%?†?)<!--(?P<lookup>[^\n]*?>[^\n]*?)-->")
ADVICE = "look it up from an output or a paper; write a setting as `name=value` or {{ setting N }}"


def lint(root: Path, files: Sequence[str] = ()) -> list[Problem]:
    """The problems of the whole project, or of some pages and the snippets that they show."""
    results = {snippet.name: stored(snippet) for snippet in find_snippets(root)}
    docs = (path.relative_to(root) for path in (root / "docs").rglob("*.md"))
    every = ["README.md", *(path.as_posix() for path in docs)]
    directives = Directives(root, results)
    problems: list[Problem] = []
    shown: set[str] = set()
    for file in files or every:
        text = (root / file).read_text(encoding="utf-8-sig")
        if file == "README.md":
            faults = [*_readme(text, directives), *_page(text, Gate(directives), plain=True)]
        elif file.startswith("docs/records/"):
            faults = list(unverified_fences(text, ()))
        else:
            faults = list(_page(text, gate := Gate(directives)))
            shown.update(re.findall(r"\{\{ ?snippet ([^\s}]+)", "\n".join(gate.rendered)))
        problems += [Problem(file, *fault) for fault in faults]
    for name, verified in results.items():
        if name in shown or not files:
            problems += _snippet(verified)
        if name not in shown and not files:
            problems.append(Problem(verified.snippet.file, 1, "no page shows this snippet"))
    for path in [] if files else (root / "snippets").rglob("*.out"):
        if not path.with_suffix(".py").exists():
            problems.append(Problem(path.relative_to(root).as_posix(), 1, "it has no snippet"))
    for path in [] if files else (root / "da_ref").rglob("*.py"):
        if "docbuild" not in path.relative_to(root).parts:
            problems += _typed_in_code(path.relative_to(root).as_posix(), path.read_text("utf-8"))
    return sorted(set(problems))


def _blank(pattern: str | re.Pattern[str], text: str, filler: str = " ") -> str:
    """`text` without what matches, but with every other character in its place."""
    pattern = re.compile(pattern, re.MULTILINE) if isinstance(pattern, str) else pattern
    return pattern.sub(lambda found: re.sub(r"[^\n]", filler, found[0]), text)


def _page(text: str, gate: Gate, plain: bool = False) -> Iterator[tuple[int, str]]:
    """The faults of one page. A `plain` one is read as it stands, without the build."""
    Markdown(extensions=[*LAYOUT, gate], extension_configs=OPTIONS).convert(text)
    prose = _blank(FENCE, text)
    bare = _blank(CODE_OR_FORMULA, prose)
    for culprit, fault in gate.faults:
        yield from ((line, fault) for line in _lines_with(culprit, bare, text))

    for directive in re.finditer(rf"{INLINE}|!\[.+\]\(figure:\S+\)", bare):
        typed = " ".join(text[directive.start() : directive.end()].split())
        above = bare[: directive.start()]
        if plain or above.rfind("<!--") > above.rfind("-->") or typed not in gate.rendered:
            fault = "this directive has no effect here: it is in a comment, in HTML or mid-line"
            yield line_of(text, directive.start()), fault
    for broken in BROKEN.finditer(_blank(rf"{INLINE}|\]\(figure:[^#\s]+#[\w-]+\)", bare)):
        yield line_of(text, broken.start()), "this is not a whole directive; check its braces"
    for quoted in re.finditer(CODE_OR_FORMULA, prose):
        if quoted[0].startswith("$") and re.search(r"\{\{ *(?:\w+/\w+|paper \S+) >", quoted[0]):
            yield line_of(text, quoted.start()), "a lookup cannot stand inside a formula"
    for tag in re.finditer(r"<(?:pre|code|samp)\b", _blank(COMMENT, bare)):
        yield line_of(text, tag.start()), "code in HTML is not a verified snippet"

    prose = _blank(CHECKED, prose, "_") if plain else prose
    prose = _blank(r"\{\{(?!\s*setting )[^{}]*\}\}", _blank(COMMENT, prose), "x")
    markup = re.compile(rf"{CODE_OR_FORMULA}|(?P<markup>{MARKUP})", re.MULTILINE)
    prose = markup.sub(lambda found: " " * len(found[0]) if found["markup"] else found[0], prose)
    advice = "follow it with <!-- page/name > row > column -->" if plain else ADVICE
    for line, number in typed_results(prose):
        yield line, f"{number} reads as a typed result: {advice}"


def _lines_with(culprit: str, *texts: str) -> list[int]:
    """Where some text stands, however it is indented, in the first of `texts` that holds it."""
    pattern = re.compile(r"\s+".join(map(re.escape, culprit.split())))
    lines = ([line_of(text, found.start()) for found in pattern.finditer(text)] for text in texts)
    return next(filter(None, lines), [1])


def _readme(text: str, directives: Directives) -> Iterator[tuple[int, str]]:
    """A number followed by a lookup in a comment must be that result, rounded, or in per cent."""
    for number in CHECKED.finditer(text):
        try:
            printed = directives.inline(number["lookup"]).text or ""
        except ValueError as error:
            yield line_of(text, number.start()), str(error)
            continue
        typed, value = as_decimal(number["typed"].replace("−", "-")), as_decimal(printed)
        value = value if number["typed"][0] in "+-−" else abs(value)
        per_cent = number["unit"] == "%" or re.match(r"\s*(%|points?|per)", text[number.end() :])
        value *= 100 if per_cent and "." in printed and abs(value) < 1 else 1
        if typed != value.quantize(typed, ROUND_HALF_UP):
            yield line_of(text, number.start()), f"{number['typed']} is not the result, {printed}"


def _snippet(verified: Verified) -> Iterator[Problem]:
    snippet = verified.snippet
    try:
        snippet.check_form()
        faults = list(loose_rules(expected_output(snippet), snippet.tolerances))
    except SnippetError as error:
        yield Problem(snippet.file, error.line, error.problem)
        return
    if snippet.tier == "core" and (fetched := downloads([snippet])):
        faults.append((1, f"it downloads {fetched[0]}, so it must state: # tier: benchmark"))
    yield from (Problem(snippet.file, *fault) for fault in faults)
    yield from _typed_in_code(snippet.file, snippet.code)
    parts = read(verified.run.output)
    tables = (part for part in parts if isinstance(part, Table))
    headless = [table.rows[0] for table in tables if not (table.title or any(table.heading))]
    for above, below in pairwise(part for part in parts if isinstance(part, Line)):
        if below.number == above.number + 1 and _is_row(above) and _is_row(below):
            headless.append(above)
    for line in headless[:1]:
        fault = "this table needs a heading line, and two spaces or more between all its cells"
        yield Problem(f"snippets/{snippet.name}.out", line.number, fault)


def _typed_in_code(file: str, code: str) -> Iterator[Problem]:
    """Strings, docstrings and comments reach the pages too."""
    for words in re.finditer(WORDS_IN_CODE, code):
        for line, number in claimed_results(words[0]):
            line += line_of(code, words.start()) - 1
            yield Problem(file, line, f"{number} is typed as a result; compute it, or leave it out")


def _is_row(line: Line) -> bool:
    decimals = [number for number in NUMBER.findall(line.text) if "." in number]
    spaced = len(line.cells) > 1 or re.search(r"\.\d+ +[-+]?\d+\.", line.text)
    return len(decimals) > 1 and bool(spaced) and not re.search(r"[\[,]", line.text)
