"""Work on the pages and snippets of the project in the current folder.

lint [PAGE...]      list every fault of the pages, from stored output
numbers SNIPPET...  list the lookups that a snippet's stored output offers
preview [PAGE...]   write the site from stored output
check, accept, spread [SNIPPET...], and mutate [METHOD...] run snippets
"""

import argparse
import sys
from functools import partial
from pathlib import Path

from da_ref.docbuild.lint import lint
from da_ref.docbuild.lookup import shortest_path
from da_ref.docbuild.mutate import find_mutations
from da_ref.docbuild.preview import preview
from da_ref.docbuild.problems import GateError
from da_ref.docbuild.runner import JOBS, in_parallel, stored, verify_all
from da_ref.docbuild.snippet import Snippet, find_snippets
from da_ref.docbuild.spread import SETTINGS, measure_spread, summary

COMMANDS = ["lint", "numbers", "preview", "check", "accept", "spread", "mutate"]
LONGEST = 40  # lines of a snippet that a student can follow


def main(arguments: list[str] | None = None) -> None:
    """Run one command."""
    parser = argparse.ArgumentParser(
        "python -m da_ref.docbuild",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("names", nargs="*", help="pages; snippets or their folders; or methods")
    parser.add_argument("--jobs", type=int, default=JOBS, help="snippets to run at once")
    parser.add_argument("--tier", choices=["core", "benchmark"], help="only this tier")
    parser.add_argument("--setting", choices=SETTINGS, default="avx2", help="for spread")
    parser.add_argument("--python", type=Path, default=sys.executable, help="for spread")
    parser.add_argument("--record", type=Path, help="for mutate: save its table as Markdown")
    parser.add_argument("--into", type=Path, default=Path("site"), help="the folder of a preview")
    options = parser.parse_intermixed_args(arguments)
    root = Path.cwd()

    match options.command:
        case "lint":
            _lint(root, options.names)
        case "preview":
            preview(root, options.into, options.names)
        case "numbers":
            for snippet in _chosen(root, options):
                _numbers(snippet)
        case "check" | "accept":
            verify_all(_chosen(root, options), options.jobs, accept=options.command == "accept")
        case "spread":
            print(_spread(root, options))
        case "mutate":
            print(record := _mutate(root, options.names, options.jobs))
            if options.record:
                options.record.write_text(f"{record}\n", encoding="utf-8")


def _chosen(root: Path, options: argparse.Namespace) -> list[Snippet]:
    snippets = [s for s in find_snippets(root, options.names) if options.tier in (None, s.tier)]
    if not snippets:
        raise ValueError(f"there are no such snippets in {root / 'snippets'}")
    return snippets


def _lint(root: Path, pages: list[str]) -> None:
    for snippet in find_snippets(root):
        lines = snippet.code.count("\n")
        if lines > LONGEST and (not pages or set(pages) & set(snippet.pages())):
            print(f"{snippet.file}: note: {lines} lines; aim at {LONGEST} or fewer")
    if problems := lint(root, pages):
        raise GateError("\n".join([*map(str, problems), f"{len(problems)} problems"]))


def _numbers(snippet: Snippet) -> None:
    result = stored(snippet)
    for number in result.numbers:
        path = shortest_path(result.numbers, number)
        lookup = "{{ " + " > ".join([snippet.name, *path]) + " }}" if path else "no name of its own"
        print(f"line {number.line:>2}  {number.text:>8}  {lookup}")
    for name in result.run.figure_names:
        print(f"![Caption](figure:{snippet.name}#{name})")


def _spread(root: Path, options: argparse.Namespace) -> str:
    measure = partial(measure_spread, setting=options.setting, python=str(root / options.python))
    jobs = max(1, options.jobs // 2) if options.setting == "two-threads" else options.jobs
    return summary(in_parallel({s.name: partial(measure, s) for s in _chosen(root, options)}, jobs))


def _mutate(root: Path, methods: list[str], jobs: int) -> str:
    mutations = find_mutations(root)
    if unknown := set(methods) - {m.method for m in mutations}:
        raise ValueError(f"no mutation is listed for {', '.join(sorted(unknown))}")
    chosen = [m for m in mutations if m.method in methods or not methods]
    in_parallel({f"{m.method}, {m.change}": partial(m.require_failure, root) for m in chosen}, jobs)
    rows = sorted(f"| **{m.method}**: {m.change} | `{m.snippet}` |" for m in chosen)
    head = f"A claim caught all {len(rows)} edits.\n\n| Method and edit | Caught by |\n|---|---|"
    return "\n".join([head, *rows])


if __name__ == "__main__":
    try:
        main()
    except (GateError, ValueError, FileNotFoundError) as error:
        sys.exit(str(error))
