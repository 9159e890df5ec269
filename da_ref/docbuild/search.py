"""Make search put what explains a name above what mentions it.

The theme weighs a tag far above a title, and a title far above text. So each page is tagged with
its title, and the one section that explains a method with that method's name. A term of the
glossary leads to the section that has it in its heading, or else to its definition.
"""

import html
import json
import re
from pathlib import Path

from da_ref.docbuild.api_links import ApiLinks, Place, spelling
from da_ref.docbuild.glossary import Glossary

ACRONYM = r"\b(\w*[A-Z]\w*[A-Z]\w*)\b"
NODE_NAME = re.compile(r"\b(\w)=\1\+\w\+\w\.id(?=\})")
Docs = dict[str, dict]  # the index's pages and sections, by address


def rank(index: Path, api: ApiLinks, glossary: Glossary) -> None:
    """Rewrite the index that the search plugin made."""
    content = json.loads(index.read_text(encoding="utf-8"))
    entries = {dotted: name for name, (_, dotted) in api.entries.items()}
    docs: Docs = {}
    for doc in content["docs"]:
        page, _, anchor = doc["location"].partition("#")
        if anchor in entries:
            doc |= {"title": f"{anchor.rpartition('.')[2]} ({entries[anchor]})", "boost": 2}
        elif (anchor and page.startswith("api/")) or page.startswith("notebooks/"):
            continue  # methods of classes, headings of groups and notebooks repeat other text
        elif not anchor and not page.startswith("api/"):
            doc["tags"] = _spellings(doc["title"])
        docs[doc["location"]] = doc
    subjects = _subjects(docs, api)
    for word, location in subjects.items():
        docs[location].setdefault("tags", []).append(html.escape(word))
        if full := re.match(rf"(.+) \({re.escape(word)}\)", docs[location]["title"]):
            docs[location]["tags"] += _spellings(full[1])
    _add_terms(docs, api, glossary)
    tagged = [doc for doc in docs.values() if "tags" in doc]
    for doc in tagged:  # a word that stood twice would outweigh two words that match
        doc["tags"] = sorted(set(re.split("[ -]", " ".join(doc["tags"]).lower())))
    words = [word for doc in tagged for word in doc["tags"]]
    for name, location in subjects.items():
        # A search for DAN also finds DANN, and one for CORAL finds Deep CORAL.
        if name.isupper() and sum(word.startswith(name.lower()) for word in words) > 1:
            docs[location]["boost"] = 2
    index.write_text(json.dumps({**content, "docs": list(docs.values())}), encoding="utf-8")


def mend_worker(site: Path) -> None:
    """Stop searches failing at random (github.com/olivernn/lunr.js/issues/503).

    Lunr names each node of its word tree by joining letters and numbers with nothing between.
    Two nodes can get one name, and a search that reaches either then loses words, or finds nothing.
    """
    for worker in site.glob("assets/javascripts/workers/search.*.min.js"):
        script = NODE_NAME.sub(r'\g<0>+","', worker.read_text(encoding="utf-8"))
        worker.write_text(script, encoding="utf-8")


def _add_terms(docs: Docs, api: ApiLinks, glossary: Glossary) -> None:
    """Without a tag, "covariate shift" would lose to any page with "shift" in its title."""
    tagged = {tag.lower() for doc in docs.values() for tag in doc.get("tags", ())}
    titles = {_location(p): p.title.lower() for places in api.sections.values() for p in places}
    for term, anchor in glossary.anchors.items():
        if term in tagged or not re.fullmatch(r"[a-z]+(?:[ -][a-z]+)+", term):
            continue
        at = next((at for at in docs if term in titles.get(at, "")), f"glossary/#{anchor}")
        text = re.sub(r"\]\(.*?\)| ?\[@.*?\]|[][$]", "", glossary.meanings[anchor])
        definition = {"location": at, "title": term.capitalize(), "text": html.escape(text)}
        docs.setdefault(at, definition).setdefault("tags", []).extend(_spellings(term))


def _spellings(words: str) -> list[str]:
    return sorted({words, words.replace("isation", "ization")})


def _location(place: Place) -> str:
    return f"{place.page.removesuffix('.md')}/#{place.anchor}"


def _subjects(docs: Docs, api: ApiLinks) -> dict[str, str]:
    """Where each name is explained: the first heading that has it in brackets, or that spells
    a class which its section uses, or failing those that has it at all.
    """
    titles = {at: doc["title"] for at, doc in docs.items() if "#" in at and "api/" not in at}
    bracketed, bare = (
        [(word, at) for at, title in titles.items() for word in re.findall(pattern, title)]
        for pattern in (rf"\({ACRONYM}\)", ACRONYM)
    )
    classes = [
        (word, _location(place))
        for name in api.entries
        for place in api.explaining(name)
        if not name.islower() and spelling(place.title, name)
        for word in (name.partition(".")[2], spelling(place.title, name))
    ]
    pages = {
        tag.lower() for at, doc in docs.items() if "#" not in at for tag in doc.get("tags", ())
    }
    found = reversed(bracketed + classes + bare)
    return {word: at for word, at in found if at in titles and word.lower() not in pages}
