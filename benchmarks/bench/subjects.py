"""The runs that rows are made of. Each is made when it is first needed, and only once."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from .process import Invalid, Run, Unavailable, run

WORKLOADS = Path(__file__).parent.parent
KERNELS = ("saxpy", "matmul", "stencil", "gather", "reduce")
SCALE = 10


@dataclass
class Subjects:
    warptrace: str
    folder: Path
    kernels: list[str]
    launches: int
    stored: Path | None  # a folder of traces to read instead of recording any
    runs: dict[tuple[str, ...], Run] = field(default_factory=dict)

    def need_gpu(self) -> None:
        if self.stored:
            raise Unavailable("--traces leaves out what needs a GPU")
        try:
            self.once(self.warptrace, "doctor")
        except Invalid:
            raise Unavailable("'warptrace doctor' says that this machine can't record") from None

    def once(self, *words: object) -> Run:
        command = tuple(map(str, words))
        if command not in self.runs:
            made = self.runs[command] = run(*command)
            # A run of the whole table is long, and may be cut short.
            times = " ".join(re.findall(r"^\w+ [\d.]+$", made.output, re.MULTILINE))
            print(f"{made.seconds:7.2f} s  {shlex.join(command)}  {times}", file=sys.stderr)
        return self.runs[command]

    @cached_property
    def program(self) -> Path:
        self.need_gpu()
        program = self.folder / "kernels"
        run(
            os.environ.get("NVCC", "nvcc"),
            "-arch=native",
            "-O2",
            "-lineinfo",
            WORKLOADS / "kernels.cu",
            "-o",
            program,
        )
        return program

    def launched(self, kernel: str, *wrapper: object, scale: int = 1) -> Run:
        """The program checks the kernel's result, and fails if it is wrong."""
        return self.once(*wrapper, self.program, kernel, self.launches * scale - 1)

    def trace_path(self, kernel: str, scale: int) -> Path:
        return (self.stored or self.folder) / (
            f"{kernel}.wtrace" if scale == 1 else f"{kernel}.x{scale}.wtrace"
        )

    def recorded(self, kernel: str, scale: int = 1) -> Run:
        path = self.trace_path(kernel, scale)
        recording = self.launched(kernel, self.warptrace, "record", "-o", path, "--", scale=scale)
        launches = self.whole_info(path)["launches"]
        if launches != self.launches * scale:
            raise Invalid(f"{path} has {launches} of {self.launches * scale} launches")
        return recording

    def trace(self, kernel: str, scale: int = 1) -> Path:
        path = self.trace_path(kernel, scale)
        if not self.stored:
            self.recorded(kernel, scale)
        elif not path.exists():
            raise Unavailable(f"{path} is missing")
        self.whole_info(path)
        return path

    def info(self, trace: Path) -> dict[str, Any]:
        return dict(json.loads(self.once(self.warptrace, "info", trace, "--format", "json").output))

    def whole_info(self, trace: Path) -> dict[str, Any]:
        """Of a trace in which nothing may be missing."""
        info = self.info(trace)
        if (
            not info["complete"]
            or info["unrecorded_launches"]
            or info["unfinished_launches"]
            or not info["warp_records"]
        ):
            raise Invalid(f"{trace} lacks records; 'warptrace info' says more")
        return info

    def need_records(self, trace: Path, count: int) -> None:
        found = self.whole_info(trace)["warp_records"]
        if found != count:
            raise Invalid(f"{trace} has {found:,} warp records, where another run makes {count:,} expected")
