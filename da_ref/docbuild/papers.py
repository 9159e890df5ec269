"""Published figures, as page elements."""

from xml.etree.ElementTree import Element

from da_ref.data.papers import Published, all_published, published
from da_ref.docbuild.citations import Library
from da_ref.docbuild.elements import element, noted

MOST_TASKS = 7  # that fit across a phone; more run down the page


def figure(library: Library, key: str, path: list[str]) -> Element:
    """One published number, marked as such, which names its paper and table when opened."""
    entry, name = published(key), " ".join(path)
    if name not in entry.figures:
        raise ValueError(f"{key} has no figure {name!r}; it has {', '.join(entry.figures)}")
    citation = library.link(entry.paper)
    cited = library.works[entry.paper]
    note = (
        f"Published by {cited.names} ({cited.date}), {entry.table}: {', '.join(path)}. "
        f"{entry.task}; {entry.metric}."
    )
    href = citation.attrib["href"]
    return noted(f"{entry.figures[name]}†", "published", note, href, "Open the source")


def tables(library: Library, name: str) -> list[Element]:
    """The entry with this key, the entries of this benchmark, or "all" under a heading each."""
    entries = all_published()
    benchmarks = sorted({entry.benchmark for entry in entries.values()})
    if name == "all":
        return [part for b in benchmarks for part in [element("h3", b), *tables(library, b)]]
    keys = [key for key, entry in entries.items() if entry.benchmark == name] or [name]
    return [_table(library, published(key)) for key in keys]


def _table(library: Library, entry: Published) -> Element:
    """Methods by tasks, with paper, table, backbone and protocol."""
    box = element("div", class_="papers")
    element("strong", entry.task, element("p", parent=box))
    element("span", f", {entry.metric}", box[0])
    scroller = element("div", parent=box, class_="scroller", tabindex="0")
    table = element("table", parent=scroller, class_="results")
    grid = [["method", *(entry.tasks or [entry.metric])]]
    grid += [[name, *("" if x is None else f"{x}†" for x in xs)] for name, xs in entry.rows.items()]
    if len(entry.tasks) > MOST_TASKS:
        grid = [list(column) for column in zip(["task", *entry.tasks], *grid[1:])]
    top = element("tr", parent=element("thead", parent=table))
    for name in grid[0]:
        element("th", name, top, scope="col")
    body = element("tbody", parent=table)
    for name, *figures in grid[1:]:
        row = element("tr", parent=body)
        element("th", name, row, scope="row")
        for text in figures:
            element("td", text, row, class_="published")
    note = element("p", "† Published by ", box, class_="credit")
    note.append(library.link(entry.paper))
    element("span", f", {entry.table}. {entry.backbone}. {entry.protocol}.", note)
    return box
