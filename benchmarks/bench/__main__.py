"""Runs each comparison side by side, and prints the figures with their targets.

Exits with 0 if every target was met, 1 for a miss, and 2 if a row was invalid or could not run.
"""

import argparse
import os
import platform
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from . import queries, recording, scaling
from .process import Invalid, Unavailable, run
from .subjects import KERNELS, Subjects
from .table import Figure, print_table

ROWS: dict[str, Callable[[Subjects], Iterator[Figure]]] = {
    row.__name__: row
    for row in (
        recording.launch,
        recording.size,
        recording.check,
        scaling.scale,
        recording.torch,
        queries.query,
    )
}
READING_ROWS = ["size", "scale", "query"]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {name:8}{row.__doc__}" for name, row in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="default: all, or with --traces all that need no GPU")
    add("--kernel", action="append", choices=KERNELS, help="only this kernel; may be repeated")
    add(
        "--launches",
        type=int,
        default=6,
        metavar="N",
        help="of each kernel, with the first, untimed one (default: 6)",
    )
    add(
        "--folder",
        type=Path,
        required=True,
        help="for programs, traces and Parquet (default: build/benchmarks)",
    )
    add(
        "--traces",
        type=Path,
        metavar="FOLDER",
        help="read the traces that an earlier run left there, and record none",
    )
    options = parser.parse_args()
    for name in set(options.rows) - set(ROWS):
        parser.error(f"no row is named '{name}'; there are {', '.join(ROWS)}")
    if options.launches < 2:
        parser.error("--launches must be at least 2")
    return options


def describe_machine(subjects: Subjects) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    parts = [f"{len(os.sched_getaffinity(0))} threads of {names[0] if names else platform.machine()}"]
    if subjects.stored:
        return f"{parts[0]}; traces from {subjects.stored}"
    try:
        gpu = run("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader").output
        parts.append(gpu.splitlines()[0].replace(", ", ", driver "))
        parts.append(
            "compute-sanitizer "
            + run("compute-sanitizer", "--version").output.split("Version ")[1].split()[0]
        )
    except (Invalid, Unavailable) as trouble:
        parts.append(str(trouble).splitlines()[0])
    return "; ".join([*parts, f"{subjects.launches} launches of each kernel"])


def main() -> int:
    options = read_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    kernels = options.kernel or list(KERNELS)
    subjects = Subjects(os.environ["WARPTRACE"], options.folder, kernels, options.launches, options.traces)
    print(describe_machine(subjects), flush=True)
    figures: list[Figure] = []
    troubles = []
    for name in options.rows or (READING_ROWS if options.traces else ROWS):
        start = time.perf_counter()
        try:
            figures.extend(ROWS[name](subjects))
        except (Invalid, Unavailable) as trouble:
            troubles.append(
                [
                    name,
                    str(trouble).splitlines()[0],
                    "",
                    "invalid" if isinstance(trouble, Invalid) else "not run",
                ]
            )
            print(f"\n{name}: {trouble}", file=sys.stderr)
        print(f"\n({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    print_table(["Measure", "Figure", "Target", "Verdict"], [figure.cells() for figure in figures] + troubles)
    return 2 if troubles else 0 if all(figure.passes for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
