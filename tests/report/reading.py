"""What the tests that read reports back share. CTest names the programs in the environment."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
EXAMPLES = SOURCE / "examples" / "traces"
SCRATCH = Path(tempfile.mkdtemp(prefix="warptrace-")).resolve()
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

# The printable start of the name in make_traces.c, and how its other bytes are shown.
AWKWARD = "<script>alert(1)</script>]]>=1+1\"'&amp;[x](y)%s"
AWKWARD_SHOWN = AWKWARD + r"\x1b[2J\xff\xef\xbf\xbf"


@functools.cache
def made(name: str) -> Path:
    """One of the traces of make_traces.c."""
    path = SCRATCH / f"{name}.wtrace"
    subprocess.run([os.environ["MAKE_TRACES"], name, path], check=True)
    return path


def report(form: str, *arguments: str | Path, status: int | None = None, folder: Path = SOURCE) -> str:
    """What the command prints, which must be UTF-8."""
    command = [os.environ["WARPTRACE"], "report", "--format", form, *arguments]
    run = subprocess.run(command, capture_output=True, cwd=folder, check=False)
    assert run.returncode in ((0, 1, 2, 3) if status is None else (status,)), (run.returncode, run.stderr)
    return run.stdout.decode()


def saved(name: str, text: str) -> Path:
    path = SCRATCH / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def baseline(name: str) -> Path:
    return saved(f"{name}.json", report("json", made(name)))


def faulty_examples() -> list[Path]:
    return sorted(path for path in EXAMPLES.glob("*.wtrace") if len(path.suffixes) == 1)
