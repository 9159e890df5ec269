"""Links each way between the guide's sections and the API entries of the names that they use."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from xml.etree.ElementTree import Element

from da_ref.docbuild.elements import element
from da_ref.docbuild.runner import Verified
from da_ref.docbuild.snippet import Snippet

MOST_LINKS = 3


def anchor(snippet: str) -> str:
    """The id of a snippet on its page."""
    return f"snippet-{snippet.replace('/', '-')}"


@dataclass(frozen=True)
class Place:
    """A heading or a snippet in the guide."""

    page: str
    anchor: str
    title: str
    shows: Sequence[str] = ()  # the entries whose source it shows
    mentions: Sequence[str] = ()  # the names that its text sets as code, once for each use


class ApiLinks:
    """The entries of docs/api, by short name such as "deep.DANN", and the places that use each.

    Attributes:
        entries: The page and the dotted path of each entry.
        files: The source file of each.
        sections: The sections that explain each.
        examples: The snippets that use each.
    """

    def __init__(self, docs: Path) -> None:
        self.entries = {
            _short(dotted): (f"api/{page.name}", dotted)
            for page in sorted(docs.glob("api/*.md"))
            for dotted in re.findall(r"^::: (\S+)", page.read_text("utf-8"), re.MULTILINE)
        }
        self.files = {
            name: docs.parent.joinpath(*dotted.split(".")[:-1]).with_suffix(".py")
            for name, (_, dotted) in self.entries.items()
        }
        self.sections: dict[str, list[Place]] = defaultdict(list)
        self.examples: dict[str, list[Place]] = defaultdict(list)

    def used_by(self, snippet: Snippet) -> list[str]:
        """The entries that a snippet uses."""
        short = {dotted: name for name, (_, dotted) in self.entries.items()}
        short |= {f"da_ref.{name}": name for name in self.entries}
        short["da_ref.diagnose"] = "evaluate.diagnose"  # the top level exports it too
        return list(dict.fromkeys(short[dotted] for dotted in snippet.uses if dotted in short))

    def line(self, label: str, names: Sequence[str]) -> list[Element]:
        """A line of links to entries, or nothing if there are none."""
        line = element("p", f"{label}: ", class_="api-links", data_search_exclude="")
        for name in names:
            link = element("a", parent=line, href="/{}#{}".format(*self.entries[name]))
            element("code", name.partition(".")[2], link)
            link.tail = " "
        return [line] if names else []

    def link_sections(self, page: str, root: Element, results: Mapping[str, Verified]) -> None:
        """Under each heading, link to what its section explains; and remember the way back."""

        def used(blocks: Sequence[Element]) -> list[str]:
            return [n for s in _values(blocks, "snippet") for n in self.used_by(results[s].snippet)]

        blocks = list(root)
        listed: list[str] = []
        for index, heading in enumerate(blocks):
            if heading.tag not in ("h1", "h2", "h3"):
                continue
            own, whole = (_until(blocks[index + 1 :], tag) for tag in ("h3", heading.tag))
            title, mentions = _title(heading), _mentions(own)
            place = Place(page, heading.attrib["id"], title, self._shown(whole), mentions)
            named = [name for name in used(blocks) + self._shown(whole) if spelling(title, name)]
            tried = [name for name in used(own) if name.partition(".")[2] in mentions]
            subjects = named + self._shown(own)
            for name in dict.fromkeys(subjects + tried):
                self.sections[name].append(place)
            if heading.tag != "h1":
                after = list(root).index(heading) + 1
                subjects += [name for name in tried if name not in listed]
                root[after:after] = self.line("In the API", list(dict.fromkeys(subjects)))
                listed += subjects
        for snippet in _values(blocks, "snippet"):
            for name in self.used_by(results[snippet].snippet):
                self.examples[name].append(Place(page, anchor(snippet), f"{snippet}.py"))

    def _shown(self, blocks: Sequence[Element]) -> list[str]:
        """The entries whose source, or that of one of their methods, the blocks show."""
        sources = [f"{dotted}." for dotted in _values(blocks, "source")]
        entries = self.entries.items()
        return [n for s in sources for n, (_, dotted) in entries if s.startswith(f"{dotted}.")]

    def explaining(self, name: str) -> list[Place]:
        """The sections about an entry: first those that name it, show it, or mention it most."""
        return sorted(
            self.sections[name],
            key=lambda place: (
                not spelling(place.title, name),
                name not in place.shows,
                -place.mentions.count(name.partition(".")[2]),
            ),
        )

    def _examples(self, name: str) -> list[Place]:
        """The snippets that use an entry.

        A loss, a result or a base class takes those of the entries in its file, or else of the
        entries whose files name one of these.
        """
        file = self.files[name]
        near = [n for n in self.entries if self.files[n] == file]
        word = re.compile(rf"\b({'|'.join(n.partition('.')[2] for n in near)})\b")
        users = (
            n for n, f in self.files.items() if f.exists() and word.search(f.read_text("utf-8"))
        )
        for names in [name], near, users:
            if places := [place for n in names for place in self.examples[n]]:
                return list(dict.fromkeys(places))
        return []

    def link_entries(self, content: str, urls: Mapping[str, str]) -> str:
        """Add the ways back to an API page's HTML. `urls` leads from there to each page."""
        for name, (_, dotted) in self.entries.items():
            sections = self.explaining(name)
            pages = [place.page for place in sections[:1]]
            examples = sorted(self._examples(name), key=lambda place: place.page not in pages)
            lines = "".join(
                f'<p class="api-links" data-search-exclude>{label}: '
                + ", ".join(_link(place, urls) for place in places[:MOST_LINKS])
                + "</p>"
                for label, places in (("Explained in", sections), ("Examples", examples))
                if places
            )
            if heading := re.search(rf'<h\d id="{re.escape(dotted)}".*?</h\d>', content, re.S):
                content = content[: heading.end()] + lines + content[heading.end() :]
        return content


def _short(dotted: str) -> str:
    parts = dotted.split(".")
    return f"{parts[1]}.{parts[-1]}"


def _title(heading: Element) -> str:
    """A heading's words, without its permanent link and what Markdown has put aside."""
    parts = (part for part in heading if part.get("class") != "headerlink")
    text = (heading.text or "") + "".join("".join(p.itertext()) + (p.tail or "") for p in parts)
    return html.unescape(re.sub("\x02.*?\x03", "", text))


def _mentions(blocks: Sequence[Element]) -> list[str]:
    """The name at the start of each piece of code in the paragraphs, as in `audit(model)`."""
    paragraphs = (block for block in blocks if block.tag in ("p", "ul", "ol"))
    pieces = (code.text or "" for block in paragraphs for code in block.iter("code"))
    return [piece.partition("(")[0] for piece in pieces]


def _until(blocks: Sequence[Element], heading: str) -> list[Element]:
    """The blocks before the next heading of this rank or a higher one."""
    return list(takewhile(lambda block: not "h1" <= block.tag <= heading, blocks))


def _values(blocks: Sequence[Element], key: str) -> Iterator[str]:
    return filter(None, (node.get(f"data-{key}") for block in blocks for node in block.iter()))


def spelling(title: str, name: str) -> str:
    """The words of a title that spell an entry's name, as "Deep CORAL" spells DeepCORAL."""
    letters = (re.escape(c) if c != "z" else "[sz]" for c in name.partition(".")[2] if c != "_")
    found = re.search(rf"\b{'[ _-]?'.join(letters)}\b", title, re.IGNORECASE)
    return found[0] if found else ""


def _link(place: Place, urls: Mapping[str, str]) -> str:
    return f'<a href="{urls[place.page]}#{place.anchor}">{html.escape(place.title)}</a>'
