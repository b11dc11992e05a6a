"""The row that makes a run ten times as long."""

from collections.abc import Iterator

from .process import Run, median_run
from .queries import QUESTIONS
from .subjects import SCALE, Subjects
from .table import Figure, print_table

MOST_MEGABYTES = {"record": 1000, "report": 1000, "query": 300}
TIMES = 3


def measure(subjects: Subjects, verb: str, kernel: str, times_longer: int) -> Run:
    if verb == "record":
        return subjects.recorded(kernel, times_longer)
    question = [QUESTIONS[0].predicate_for(kernel), "--count"] if verb == "query" else []
    # A short run is the noisier, and costs little to repeat.
    times = TIMES if times_longer == 1 else 1
    return median_run(subjects.warptrace, verb, subjects.trace(kernel, times_longer), *question, times=times)


def scale(subjects: Subjects) -> Iterator[Figure]:
    """time and memory at ten times the launches, and peak memory"""
    for kernel in subjects.kernels:
        subjects.need_records(
            subjects.trace(kernel, SCALE), SCALE * subjects.info(subjects.trace(kernel))["warp_records"]
        )
    for verb, most_megabytes in MOST_MEGABYTES.items():
        if verb == "record" and subjects.stored:
            continue
        pairs = [
            (measure(subjects, verb, kernel, 1), measure(subjects, verb, kernel, SCALE))
            for kernel in subjects.kernels
        ]
        print_table(
            [f"`{verb}` of", "Time, s", "At ten times, s", "Memory, MB", "At ten times, MB"],
            [
                (kernel, short.seconds, long.seconds, short.megabytes, long.megabytes)
                for kernel, (short, long) in zip(subjects.kernels, pairs, strict=True)
            ],
        )
        title = f"`{verb}` at ten times the launches"
        yield Figure(f"{title}: time; the worst", max(b.seconds / a.seconds for a, b in pairs), "x", most=11)
        yield Figure(
            f"{title}: memory; the worst", max(b.megabytes / a.megabytes for a, b in pairs), "x", most=1.2
        )
        yield Figure(
            f"`{verb}`: peak memory",
            max(run.megabytes for pair in pairs for run in pair),
            " MB",
            most=most_megabytes,
        )
