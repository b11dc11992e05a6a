"""The row that sets query beside DuckDB."""

import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from .process import Invalid, Unavailable, median_run
from .subjects import Subjects
from .table import Figure, print_table

TIMES = 5
# A launch has up to 200 million rows, and their way through CSV takes minutes.
LAUNCH = 1
# DuckDB reads no other column to answer, so leaving them out only saves time in the making.
COLUMNS = 'gid, event, "offset"'
# The middle of what each kernel writes.
OFFSETS = {"saxpy": 1 << 25, "matmul": 1 << 19, "stencil": 1 << 25, "gather": 1 << 25, "reduce": 1 << 15}


@dataclass(frozen=True)
class Question:
    predicate: str
    sql: str

    def predicate_for(self, kernel: str) -> str:
        return self.predicate.replace("N", str(OFFSETS[kernel]))


QUESTIONS = (
    Question(
        "store && offset >= N",
        """SELECT count(DISTINCT gid) FROM events WHERE event = 'store' AND "offset" >= {offset}""",
    ),
    Question(
        "count(load) >= 2",
        """SELECT count(*) FROM (SELECT gid FROM events WHERE event = 'load' GROUP BY gid HAVING count(*) >= 2)""",
    ),
)


def connect() -> Any:
    try:
        import duckdb
    except ImportError:
        raise Unavailable("DuckDB is missing: pip install duckdb") from None
    database = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    database.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
    return database


def parquet_of(subjects: Subjects, database: Any, trace: Path) -> Path:
    """Made only if the trace is newer."""
    parquet = subjects.folder / f"{trace.stem}.parquet"
    if parquet.exists() and parquet.stat().st_mtime > trace.stat().st_mtime:
        return parquet
    unfinished = parquet.with_suffix(".part")
    command = [subjects.warptrace, "export", str(trace), "--format", "csv", "--launch", str(LAUNCH)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=1 << 20) as export:
        assert export.stdout
        rows = f"SELECT {COLUMNS} FROM read_csv('/dev/fd/{export.stdout.fileno()}')"
        database.execute(f"COPY ({rows}) TO ? (FORMAT parquet)", [str(unfinished)])
    if export.returncode != 0:
        raise Invalid(f"{trace} could not be exported")
    return unfinished.rename(parquet)


def ask(database: Any, sql: str) -> tuple[int, float]:
    """The answer, and the median time after a first run. Starting DuckDB is not counted."""
    answer = database.execute(sql).fetchall()[0][0]
    seconds = []
    for _ in range(TIMES):
        start = time.perf_counter()
        database.execute(sql).fetchall()
        seconds.append(time.perf_counter() - start)
    return answer, median(seconds)


def query(subjects: Subjects) -> Iterator[Figure]:
    """query --count, against DuckDB on the same events as Parquet"""
    database = connect()
    version = database.execute("SELECT version()").fetchall()[0][0]
    for question in QUESTIONS:
        rows = []
        for kernel in subjects.kernels:
            trace = subjects.trace(kernel)
            database.read_parquet(str(parquet_of(subjects, database, trace))).create_view("events")
            answer, seconds = ask(database, question.sql.format(offset=OFFSETS[kernel]))
            predicate = question.predicate_for(kernel)
            ours = median_run(
                subjects.warptrace, "query", trace, predicate, "--count", "--launch", LAUNCH, times=TIMES
            )
            if int(ours.output) != answer:
                raise Invalid(
                    f"{predicate} in {trace}: warptrace counts {int(ours.output)}, and DuckDB {answer}"
                )
            rows.append((kernel, answer, seconds * 1e3, ours.seconds * 1e3, seconds / ours.seconds))
        title = f"`{question.predicate}`"
        print_table([f"{title} in", "Threads", f"DuckDB {version}, ms", "`query`, ms", "Times faster"], rows)
        ratio = geometric_mean(row[-1] for row in rows)
        yield Figure(f"`query --count` of {title} is faster than DuckDB; geometric mean", ratio, "x", least=3)
