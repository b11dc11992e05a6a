"""Plays a scene on fake_engine.c, for frameworks_test.c. The arguments are the build's folder and the scene."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterator

folder = sys.argv[1]
torch = ctypes.CDLL(f"{folder}/libc10_cuda.so")
engine = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"])
engine.engine_is_in_range.restype = ctypes.c_bool


def on_thread(name: bytes, work: Callable[[], object]) -> None:
    def run() -> None:
        ctypes.CDLL(None).prctl(15, name)  # PR_SET_NAME
        work()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join()


def größe() -> Iterator[None]:
    yield engine.engine_call(1)  # in a generator


def stacks() -> None:
    list(größe())  # calls the generator
    for label in (2, 3):
        engine.engine_call(label)  # in a loop
    eval("engine.engine_call(4)")  # after the loop
    library = compile("on_thread(b'pt_autograd_0', work)", "/site-packages/torch/autograd/__init__.py", "exec")
    backward = compile("engine.engine_call(5); exec(library, names)", library.co_filename, "exec")
    names = {**globals(), "library": library, "work": lambda: engine.engine_call(6)}
    exec(backward, {**names, "names": names})  # noqa: S102 # calls backward


def tensors() -> None:
    torch.fake_place_next(0x10000)
    kept = torch.fake_allocate(100)  # makes a tensor
    torch.fake_free(torch.fake_allocate(8))
    engine.engine_launch(False)
    torch.fake_allocate(1000)
    torch.fake_raw_allocate(8)
    engine.engine_launch(True)
    torch.fake_free(kept)
    engine.engine_capture(1)
    torch.fake_free(torch.fake_allocate(4))
    print(torch.fake_reported_bytes())


def named() -> None:
    ctypes.CDLL(f"{folder}/libannotated.so").name_and_release(ctypes.c_void_p(0x10000), engine.engine_launch)


def variants() -> None:
    ctypes.CDLL(f"{folder}/libannotated.so").use_every_variant(engine.engine_call)


def threads() -> None:
    os.environ["PYTEST_CURRENT_TEST"] = "test_a.py::test_b[x (y)] (setup)"
    engine.engine_call(1)
    os.environ["PYTEST_CURRENT_TEST"] = "test_a.py::test_b[x (y)] (call)"
    on_thread(b"pt_autograd_0", lambda: engine.engine_call(2))
    on_thread(b"worker", lambda: engine.engine_call(3))
    print(*(engine.engine_is_in_range(glob) for glob in (b"ear*", b"*::test_b*", b"test_a.py::test_b[x (y)]", b"e")))
    del os.environ["PYTEST_CURRENT_TEST"]
    engine.engine_call(4)


if sys.argv[2] == "threads":
    ctypes.CDLL(f"{folder}/libannotated.so").push(b"early")
engine.engine_start()
globals()[sys.argv[2]]()
engine.engine_stop()
