"""TeX to MathML."""

import re

from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(fancy_error=False)
# Chromium does not enlarge a \Big bracket that is itself the base of a power or an index.
SIZED_BASE = re.compile(r"(<ms(?:up|ub|ubsup)>)(<mo [^>]*minsize[^>]*>[^<]*</mo>)")
# MathML counts words as space, so a sign between two of them alone would lose its own spacing.
BETWEEN_WORDS = re.compile(r"</mtext><mo[^>]*>[^<]*</mo><mtext>[^<]*</mtext>")
# A sign that continues the line above is spaced as between two terms, as TeX does it.
CONTINUED = re.compile(r"\\\\\s*&(?=\s*[-+])")


def mathml(tex: str, display: bool) -> str:
    """One formula, on a line of its own if `display`."""
    tex = CONTINUED.sub(r"\g<0>{}", tex)
    try:
        formula = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise ValueError(f"bad TeX: {error}") from None
    formula = BETWEEN_WORDS.sub(r"\g<0><mi></mi>", formula)
    formula = re.sub("<mo(?=[^>]*>[⊙⊕⊗])", '<mo largeop="false"', formula)  # Firefox enlarges them
    return SIZED_BASE.sub(r"\1<mrow>\2<mi></mi></mrow>", formula)
