"""Runs a command, and measures its time and memory."""

import shlex
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.002
SHOWN_CHARACTERS = 2000


class Invalid(Exception):
    """A figure would mean nothing: a command failed, records were lost, or two answers differ."""


class Unavailable(Exception):
    """This machine lacks something that a row needs."""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str

    def printed_ms(self, name: str) -> float:
        """The figure in the workload's line "NAME MILLISECONDS"."""
        for line in self.output.splitlines():
            if line.startswith(name + " "):
                return float(line.split()[1])
        raise Invalid(f"{name} printed no time")


class MemoryWatch(threading.Thread):
    """The peak resident memory of one process, without its children and without shared memory.

    getrusage() can't tell that: it counts the recorded program, the channel, and this interpreter before the exec.
    """

    def __init__(self, pid: int) -> None:
        super().__init__()
        self.status = Path(f"/proc/{pid}/status")
        self.peaks_kib = {"VmHWM": 0, "RssShmem": 0}
        self.ended = threading.Event()

    def run(self) -> None:
        while not self.ended.wait(SAMPLE_SECONDS):
            try:
                lines = self.status.read_text().splitlines()
            except OSError:
                return
            for name, _, value in (line.partition(":") for line in lines):
                if name in self.peaks_kib:
                    self.peaks_kib[name] = max(self.peaks_kib[name], int(value.split()[0]))

    def finish(self) -> float:
        self.ended.set()
        self.join()
        return (self.peaks_kib["VmHWM"] - self.peaks_kib["RssShmem"]) * 1024 / 1e6


def run(*words: object) -> Run:
    """The command must exit with 0."""
    command = [str(word) for word in words]
    start = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
        )
    except FileNotFoundError:
        raise Unavailable(f"{command[0]} is missing") from None
    watch = MemoryWatch(process.pid)
    watch.start()
    output, complaints = process.communicate()
    seconds = time.perf_counter() - start
    megabytes = watch.finish()
    if process.returncode != 0:
        said = output[:SHOWN_CHARACTERS] + complaints[-SHOWN_CHARACTERS:]
        raise Invalid(f"{shlex.join(command)} exited with {process.returncode}\n{said}")
    return Run(seconds, megabytes, output)


def median_run(*words: object, times: int) -> Run:
    """The median time and the median memory of so many runs, which must all print the same."""
    runs = [run(*words) for _ in range(times)]
    if any(other.output != runs[0].output for other in runs):
        raise Invalid(f"{shlex.join(map(str, words))} gave different answers")
    seconds = sorted(each.seconds for each in runs)[times // 2]
    megabytes = sorted(each.megabytes for each in runs)[times // 2]
    return Run(seconds, megabytes, runs[0].output)
