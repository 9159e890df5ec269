"""The API pages say what to call and what comes back."""

from pathlib import Path

import griffe
import pytest

from da_ref.docbuild.api_links import ApiLinks

ROOT = Path(__file__).resolve().parents[1]
ENTRIES = ApiLinks(ROOT / "docs").entries
PLAIN = ("None", "Losses")  # a method's losses by name, which its docstring states as a formula


@pytest.fixture(scope="module")
def package():
    return griffe.load("da_ref", search_paths=[ROOT], allow_inspection=False)


def functions(package):
    """Each documented function that has an entry, or is a public method of one."""
    for _, dotted in ENTRIES.values():
        entry = package[dotted.removeprefix("da_ref.")]
        members = (m for name, m in entry.all_members.items() if not name.startswith("_"))
        for shown in members if entry.is_class else [entry]:
            if shown.is_function and shown.docstring:
                yield shown


def test_every_function_that_returns_something_says_what(package):
    faults = set()
    for function in functions(package):
        sections = {s.kind.value: s.value for s in function.docstring.parse("google")}
        if str(function.returns) not in PLAIN and not {"returns", "yields"} & set(sections):
            faults.add(f"{function.canonical_path} has no Returns")
        # A second line without an indent becomes a second value, and a colon can cut off the start.
        items, text = sections.get("returns"), function.docstring.value
        if items and (len(items) > 1 or f"Returns:\n    {items[0].description[:20]}" not in text):
            faults.add(f"{function.canonical_path} has a Returns that would be shown in pieces")
    assert not faults, "\n".join(sorted(faults))


def test_every_entry_names_its_definition(package):
    """A type links to its entry only if that does not go through an import."""
    paths = [dotted for _, dotted in ENTRIES.values()]
    assert [path for path in paths if package[path.removeprefix("da_ref.")].is_alias] == []
