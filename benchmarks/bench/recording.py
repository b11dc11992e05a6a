"""The rows that set recording beside compute-sanitizer."""

import importlib.util
import sys
from collections.abc import Iterator
from statistics import geometric_mean

from .process import Invalid, Unavailable
from .subjects import WORKLOADS, Subjects
from .table import Figure, print_table

TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")
IRREGULAR = "gather"


def under_sanitizer(tool: str) -> list[str]:
    """The kernels are correct, so an error is a disagreement with warptrace."""
    return ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]


def launch(subjects: Subjects) -> Iterator[Figure]:
    """a launch under record, against memcheck"""
    rows = []
    for kernel in subjects.kernels:
        alone = subjects.launched(kernel).printed_ms(kernel)
        memcheck = subjects.launched(kernel, *under_sanitizer("memcheck")).printed_ms(kernel)
        recorded = subjects.recorded(kernel).printed_ms(kernel)
        rows.append((kernel, alone, memcheck, recorded, recorded / memcheck))
    print_table(["A launch of", "Alone, ms", "memcheck, ms", "`record`, ms", "Ratio"], rows)
    ratio = geometric_mean(row[-1] for row in rows)
    yield Figure("a launch under `record`, against memcheck; geometric mean", ratio, "x", most=1.5)


def check(subjects: Subjects) -> Iterator[Figure]:
    """the whole check command, against compute-sanitizer's four tools"""
    rows, theirs, ours = [], 0.0, 0.0
    for kernel in subjects.kernels:
        tools = [subjects.launched(kernel, *under_sanitizer(tool)).seconds for tool in TOOLS]
        trace = subjects.folder / f"{kernel}.check.wtrace"
        seconds = subjects.launched(kernel, subjects.warptrace, "check", "-o", trace, "--").seconds
        subjects.need_records(trace, subjects.info(subjects.trace(kernel))["warp_records"])
        trace.unlink()
        rows.append((kernel, *tools, seconds, sum(tools) / seconds))
        theirs += sum(tools)
        ours += seconds
    print_table(["The whole run of", *(f"{tool}, s" for tool in TOOLS), "`check`, s", "Times faster"], rows)
    yield Figure("`check` is faster than compute-sanitizer's four tools; sum", theirs / ours, "x", least=3)


def size(subjects: Subjects) -> Iterator[Figure]:
    """bytes of trace for a warp record"""
    rows = []
    for kernel in subjects.kernels:
        info = subjects.info(subjects.trace(kernel))
        records = info["warp_records"]
        rows.append((kernel, records // info["launches"], info["file_bytes"] / records))
    print_table(["The trace of", "Warp records a launch", "Bytes a record"], rows)
    regular = [row[-1] for row in rows if row[0] != IRREGULAR]
    if regular:
        yield Figure(
            "trace size for a warp record; the worst regular kernel", max(regular), " bytes", most=0.5
        )


def torch(subjects: Subjects) -> Iterator[Figure]:
    """a PyTorch training step: recorded, on the timeline and filtered out"""
    subjects.need_gpu()
    if not importlib.util.find_spec("torch"):
        raise Unavailable("PyTorch is missing")
    rows = []

    def step_ms(title: str, *wrapper: object) -> float:
        run = subjects.once(*wrapper, sys.executable, WORKLOADS / "torch_step.py")
        rows.append((title, run.printed_ms("torch_step"), run.seconds))
        return rows[-1][1]

    def recorded_ms(name: str, *options: str) -> float:
        trace = subjects.folder / f"{name}.wtrace"
        title = f"`{' '.join(['record', *options])}`"
        milliseconds = step_ms(title, subjects.warptrace, "record", "-o", trace, *options, "--")
        info = subjects.info(trace) if options else subjects.whole_info(trace)
        if not info["complete"] or not info["launches"]:
            raise Invalid(f"{trace} lacks launches; 'warptrace info' says more")
        return milliseconds

    try:
        alone = step_ms("nothing")
        memcheck = step_ms("memcheck", "compute-sanitizer", "--tool", "memcheck")
        yield Figure(
            "a PyTorch step under `record`, against memcheck", recorded_ms("torch") / memcheck, "x", most=0.5
        )
        ratio = recorded_ms("torch.timeline", "--engine", "timeline") / alone
        yield Figure("a PyTorch step under `--engine timeline`, against alone", ratio, "x", most=1.5)
        ratio = recorded_ms("torch.filtered", "--kernel", "no_such_kernel") / alone
        yield Figure(
            "a PyTorch step under a `--kernel` that matches nothing, against alone", ratio, "x", most=1.5
        )
    finally:
        print_table(["PyTorch under", "The last step, ms", "The whole run, s"], rows)
    trace = subjects.folder / "torch.wtrace"
    info, report = subjects.info(trace), subjects.once(subjects.warptrace, "report", trace)
    print_table(
        ["PyTorch's launches", "Warp records", "Trace, MB", "`report`, s", "`report`, MB"],
        [
            (
                info["launches"],
                info["warp_records"],
                info["file_bytes"] / 1e6,
                report.seconds,
                report.megabytes,
            )
        ],
    )
