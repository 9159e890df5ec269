"""Tell a typed result from a setting, a size, a year or a formula."""

import re
from collections.abc import Iterator

from da_ref.docbuild.problems import line_of

MEASURES = r"accurac(?:y|ies)|errors?|error\srate|scores?|gains?|AUROC|AUC|m?IoU|F1|gap\sclosed|R²"
VERBS = r"""reach(?:es|ed|ing)?|scor(?:es|ed|ing)|achiev(?:es?|ed|ing)|attains?|gain(?:ed|ing)
    |loses?|lost|gets|obtains?|(?:ris|improv)(?:es?|ed|ing)|rose|fell|(?:fall|drop|climb)s?"""
FILLER = r"of|is|was|are|to|from|by|at|an?|about|only|just|nearly|over|above|below|around|still"
SETTINGS = r"""contrasts?|weights?|thresholds?|temperatures?|learning\srates?|step\ssizes?|momentum
    |defaults?|tolerances?|bandwidths?|decay|dropout|penalty|strength|priors?|severity|offset|angle
    |(?:grey|noise|significance)\slevels?|background|smoothing|regularisation"""
NUMBERED = r"""version|python|numpy|scipy|scikit-learn|pytorch|torch|skada|transformers|pandas|BY
    |apache|arXiv:|tables?|sections?|theorems?|figures?|equations?|corollary|lemma|proposition|§"""
UNITS = r"""[kKMGT]i?B|GHz|million|billion|inch(?:es)?|px|pixels?|degrees?|°|mm|cm
    |(?:%\s|per\scent\s)(?:confidence\s|Wilson\s|bootstrap\s)?(?:intervals?|level)"""

FLAGS = re.IGNORECASE | re.VERBOSE
GAP = r"[\s*_`$:(=]*"  # emphasis, and the mark that opens code or a formula
AFTER_RESULT_WORD = re.compile(
    rf"\b(?:{MEASURES}|{VERBS})(?:\s+(?:{FILLER}))*{GAP}(?:\{{\{{\s*setting\s+)?$", FLAGS
)
AFTER_SETTING = re.compile(
    rf"""(?<!\w)(?:(?:{SETTINGS})(?:\s+(?:{FILLER}))*{GAP}(?:[\d.%]+,\s+)*|(?:{NUMBERED})\s*)
    (?:[\d.%]+\s+(?:and|or|to)\s+)?$""",
    FLAGS,
)
BEFORE_UNIT = re.compile(rf"(?:\s(?:to|by|or|and)\s[\d.]+)?[\s-]?(?:{UNITS})(?!\w)", FLAGS)
BEFORE_RESULT_UNIT = re.compile(
    r"""[*_]*\s?(?:\\?%|per\s?cent|(?:percentage\s|accuracy\s)?points\b|pp\b
    |(?:times|x|×)\s(?:faster|slower|as\s(?:fast|slow)))""",
    FLAGS,
)
BEFORE_MEASURE = re.compile(rf"(?:\\?%)?[*_`$]*(?:\s*\}}\}})?\s(?:{MEASURES})\b", FLAGS)
ENDS_PHRASE = re.compile(r"[*_`$]*\s*(?:$|[.,;:)|}]|(?:on|in|with|against|and|to|at)\b)")
TYPED = re.compile(  # not part of a word, an address or a version; "_" may be emphasis
    r"(?<![^\W_])(?<!\w_)(?<![.,#/^])[-+−]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?!\.?\d|[^\W_x])"
)
QUOTED = re.compile(r"(`+).+?\1|\$\$.+?\$\$|\$[^$]+\$|\{\{\s*setting\s[^}]*\}\}", re.DOTALL)
ALONE = re.compile(r"(?:[`$]+|\{\{\s*setting)\s*[-+]?[\d.]+\s?\\?%?\s*(?:[`$]+|\}\})")
DECIMAL_AS_CODE = re.compile(r"`+[-+]?(?:\d*\.0*[1-9]\d*|[\d.]+ ?%)`+")  # `1.0` is a literal
MOST_POINTS = 100  # "2,000 points" are data


def typed_results(prose: str) -> Iterator[tuple[int, str]]:
    """The line and text of each number that reads as a result. `prose` has no lookups in it."""
    quoted = {i: q[0] for q in QUOTED.finditer(prose) for i in range(*q.span())}
    for number in TYPED.finditer(prose):
        context = _before(prose, number.start()), number[0], prose[number.end() :][:60]
        quote = quoted.get(number.start(), "")
        if not quote or DECIMAL_AS_CODE.fullmatch(quote):
            refused = _is_claimed(*context) or _is_unexplained(*context)
        else:
            suspect = ALONE.fullmatch(quote) or (quote.startswith("`") and "." in number[0])
            refused = bool(suspect) and _is_claimed(*context)
        if refused:
            yield line_of(prose, number.start()), number[0]


def claimed_results(text: str) -> Iterator[tuple[int, str]]:
    """Only the numbers that a word such as "accuracy" marks as results, for strings in code."""
    for number in TYPED.finditer(text):
        if _is_claimed(text[: number.start()][-80:], number[0], text[number.end() :]):
            yield line_of(text, number.start()), number[0]


def _is_claimed(before: str, number: str, after: str) -> bool:
    """Whether a result word leads to the number, or a measure follows it."""
    fraction = "." in number or bool(re.match(r"\s?(?:\\?%|per ?cent)", after))
    if BEFORE_UNIT.match(after) or after.startswith(" of it"):
        return False
    if AFTER_RESULT_WORD.search(before):  # "reaches 1" is mathematics, "gets 50 images" a size
        whole = 10 <= abs(_value(number)) <= MOST_POINTS and ENDS_PHRASE.match(after)
        return fraction or bool(whole)
    return fraction and bool(BEFORE_MEASURE.match(after))


def _is_unexplained(before: str, number: str, after: str) -> bool:
    """Whether it has the form of a result, and nothing beside it makes it a setting or a size."""
    points = BEFORE_RESULT_UNIT.match(after) and not (
        "point" in after[:8] and _value(number) > MOST_POINTS
    )
    explained = AFTER_SETTING.search(before) or BEFORE_UNIT.match(after)
    return bool("." in number or points) and not explained


def _value(number: str) -> float:
    return float(number.replace(",", "").replace("−", "-"))


def _before(prose: str, position: int) -> str:
    """The words that lead up to a number. At the start of a table's cell, its column's heading."""
    *above, line = prose[:position].split("\n")
    if not re.fullmatch(rf"\s*\|(?:.*\|)?{GAP}(?:\{{\{{\s*setting\s+)?", line):
        return prose[max(0, position - 80) : position]
    heading = line
    while above and above[-1].lstrip().startswith("|"):
        heading = above.pop()
    cells = heading.split("|")
    name = cells[min(line.count("|"), len(cells) - 1)]
    return re.sub(r"\(.*?\)|,.*", "", name).strip() + " "
