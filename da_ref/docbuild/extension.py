"""The Python-Markdown extension that puts verified results, citations and formulas on a page."""

import re
from collections.abc import Callable
from html import unescape
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.blockprocessors import BlockProcessor, CodeBlockProcessor
from markdown.inlinepatterns import InlineProcessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from markdown.util import HTML_PLACEHOLDER_RE

from da_ref.docbuild.directives import Directives
from da_ref.docbuild.elements import element
from da_ref.docbuild.fences import unverified_fences
from da_ref.docbuild.formulas import mathml
from da_ref.docbuild.problems import GateError
from da_ref.docbuild.render import figure_element

BLOCK = re.compile(
    r"^(?:\{\{ *(?P<kind>snippet|source|papers|references|record|install|clone)"
    r"(?: +(?P<argument>[^}>\n]*?))? *\}\}"
    r"|!\[(?P<caption>.+)\]\(figure:(?P<of>[^#\s]+)#(?P<figure>[\w-]+)\)) *$",
    re.MULTILINE,
)
INLINE = r"\{\{([^{}]*)\}\}"
KEY = r"@([a-z][a-z_-]*\d{4}[a-z]*)"


class Gate(Extension):
    """Renders `directives`, and notes each fault instead of stopping at the first.

    Attributes:
        faults: The text at fault, and what is wrong with it.
        rendered: The text of each directive that took effect.
    """

    def __init__(self, directives: Directives) -> None:
        super().__init__()
        self.directives = directives
        self.faults: list[tuple[str, str]] = []
        self.rendered: list[str] = []

    def extendMarkdown(self, md: Markdown) -> None:
        md.registerExtensions(["pymdownx.arithmatex"], {"pymdownx.arithmatex": {"generic": True}})
        md.preprocessors.register(_Fences(self), "fence-check", 31)  # after included files
        md.parser.blockprocessors.register(_Indented(md, self), "code", 80)
        md.parser.blockprocessors.register(_Blocks(md, self), "directives", 76)
        library = self.directives.library
        inline = {  # after code spans and formulas, which stay as typed
            INLINE: lambda m: self.directives.inline(m[1]),
            rf"\[{KEY}(?:;\s*{KEY})*\]": lambda m: library.bracketed(re.findall(KEY, m[0])),
            rf"(?<!\w){KEY}": lambda m: library.link(m[1]),
        }
        for rank, (pattern, make) in enumerate(inline.items()):
            md.inlinePatterns.register(_Inline(pattern, make, self), f"gate-{rank}", 185 - rank)
        md.treeprocessors.register(_AltTexts(md), "alt-texts", 16)
        md.treeprocessors.register(_Formulas(md, self), "formulas", 15)

    def attempt(self, text: str, make: Callable[[], list[Element]]) -> list[Element]:
        """What `make` gives for the directive `text`, or a mark where it failed."""
        self.rendered.append(" ".join(text.split()))
        try:
            return make()
        except (ValueError, GateError) as error:
            self.faults.append((text, str(error)))
            return [element("mark", f"{text}: {error}")]


class _Fences(Preprocessor):
    def __init__(self, gate: Gate) -> None:
        self.gate = gate

    def run(self, lines: list[str]) -> list[str]:
        programs = {verified.snippet.code for verified in self.gate.directives.results.values()}
        for line, fault in unverified_fences("\n".join(lines), programs):
            self.gate.faults.append(("\n".join(lines[line - 1 : line + 1]), fault))
        return lines


class _Indented(CodeBlockProcessor):
    def __init__(self, md: Markdown, gate: Gate) -> None:
        super().__init__(md.parser)
        self.gate = gate

    def run(self, parent: Element, blocks: list[str]) -> None:
        fault = "indented code is not a verified snippet. Move Python to snippets/, or use a fence"
        self.gate.faults.append((blocks[0].strip().partition("\n")[0], fault))
        super().run(parent, blocks)


class _Blocks(BlockProcessor):
    def __init__(self, md: Markdown, gate: Gate) -> None:
        super().__init__(md.parser)
        self.gate = gate

    def test(self, parent: Element, block: str) -> bool:
        return bool(BLOCK.search(block))

    def run(self, parent: Element, blocks: list[str]) -> None:
        block = blocks.pop(0)
        found = next(BLOCK.finditer(block))
        self.parser.parseBlocks(parent, [block[: found.start()]])
        parent.extend(self.gate.attempt(found[0], lambda: self._elements(found)))
        blocks.insert(0, block[found.end() :])

    def _elements(self, found: re.Match[str]) -> list[Element]:
        directives = self.gate.directives
        if found["figure"]:
            verified = directives.result(found["of"])
            return [figure_element(verified, found["figure"], found["caption"])]
        argument = " ".join((found["argument"] or "").split())
        return directives.block(found["kind"], argument, self.parser.md.htmlStash.store)


class _Inline(InlineProcessor):
    def __init__(self, pattern: str, make: Callable[[re.Match[str]], Element], gate: Gate) -> None:
        super().__init__(pattern)
        self.make, self.gate = make, gate

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        return self.gate.attempt(m[0], lambda: [self.make(m)])[0], m.start(), m.end()


class _AltTexts(Treeprocessor):
    """A figure's alt text is its caption, with the lookups filled in."""

    def run(self, root: Element) -> None:
        kept = self.md.htmlStash.rawHtmlBlocks  # where Markdown has put entities aside
        for figure in root.iterfind(".//figure[@class='measured-figure']"):
            text = HTML_PLACEHOLDER_RE.sub(
                lambda m: str(kept[int(m[1])]), "".join(figure[-1].itertext())
            )
            for image in figure.iter("img"):
                image.set("alt", re.sub(r"\\[()]|\x02.*?\x03", "", unescape(text)))


class _Formulas(Treeprocessor):
    """Turns the TeX that Arithmatex found into MathML, so that formulas need no script."""

    def __init__(self, md: Markdown, gate: Gate) -> None:
        super().__init__(md)
        self.gate = gate

    def run(self, root: Element) -> None:
        for node in root.iterfind(".//*[@class='arithmatex']"):
            tex = unescape(node.text or "").strip()[2:-2]
            try:
                node.text = self.md.htmlStash.store(mathml(tex, display=node.tag == "div"))
            except ValueError as error:
                self.gate.faults.append((tex, str(error)))
            node.set("class", "formula")
            if node.tag == "span" and node.tail and node.tail[0] in ".,;:)":
                # Inside the span, the mark cannot wrap to a line of its own.
                node.text, node.tail = f"{node.text}{node.tail[0]}", node.tail[1:]
