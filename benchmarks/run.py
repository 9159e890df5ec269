"""Time da_ref beside its peers. Timing a whole area rewrites its table on the speed page."""

import argparse
import importlib
import os
import time
import warnings
from pathlib import Path

from harness import machine, measure
from threadpoolctl import threadpool_limits

HERE = Path(__file__).parent
HEAD = """| Job and size | Ours | Fastest peer | Ratio |
|---|---|---|--:|"""


def table_row(r, target):
    """A ratio below the case's target is set in bold."""
    shown, peer = "", "none run"
    if "peer" in r:
        ratio = r["peer_seconds"] / r["seconds"]
        shown = f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}"
        shown = shown if ratio >= target else f"**{shown}**"
        peer = f"{r['peer']}<br>{cost(r['peer_seconds'], r['peer_mb'])}"
    return f"| {r['case']}<br>{r['size']} | {cost(r['seconds'], r['mb'])} | {peer} | {shown} |"


def cost(seconds, megabytes):
    return f"{seconds:.2f}&nbsp;s, {megabytes:.0f}&nbsp;MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="areas, as in cases_AREA.py, or single cases")
    parser.add_argument("--cpu", action="store_true", help="CPU time on one thread: a busy machine")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    clock, threads = time.perf_counter, len(os.sched_getaffinity(0))
    how = f"Wall-clock time, every side on {threads} threads"
    if options.cpu:
        clock, threads, how = time.process_time, 1, "CPU time, every side on one thread"
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)  # read by torch

    areas = [path.stem.removeprefix("cases_") for path in sorted(HERE.glob("cases_*.py"))]
    wanted = set(options.names) - set(areas)
    for area in [a for a in areas if a in options.names] or areas:
        lines, cases = [HEAD], importlib.import_module(f"cases_{area}").CASES
        for case in cases:
            for size in case.sizes if case.name in wanted or not wanted else ():
                with threadpool_limits(threads):
                    lines.append(table_row(measure(case, size, clock), case.target))
                print(lines[-1], flush=True)
        if not wanted:
            record = "\n".join([*lines, "", f"{how}. {machine()}"])
            (HERE.parent / f"docs/records/speed-{area}.md").write_text(record + "\n")


if __name__ == "__main__":
    main()
