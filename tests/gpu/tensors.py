"""Moments in the life of PyTorch's tensors, for tests/gpu/frameworks. The arguments name those to play."""

import ctypes
import os
import sys

import torch
import triton
import triton.language as tl
from torch import nn


@triton.jit  # type: ignore[untyped-decorator]
def fill(out: tl.tensor, COUNT: tl.constexpr) -> None:
    tl.store(out + tl.arange(0, COUNT), 1.0)


@triton.jit  # type: ignore[untyped-decorator]
def double(values: tl.tensor, COUNT: tl.constexpr) -> None:
    places = values + tl.arange(0, COUNT)
    tl.store(places, tl.load(places) * 2)


class Pointer:
    """Passes for a tensor with Triton, and does not keep its memory."""

    dtype = torch.float32

    def __init__(self, tensor: torch.Tensor) -> None:
        self.address: int = tensor.data_ptr()

    def data_ptr(self) -> int:
        return self.address


def padding() -> None:
    short = torch.empty(100, device="cuda")  # allocates short
    fill[(1,)](short, 128)  # overruns short


def freed() -> None:
    pointer = Pointer(torch.zeros(128, device="cuda"))  # frees it
    fill[(1,)](pointer, 128)


def unwritten() -> None:
    torch.ones(1000, device="cuda").sum()
    left_over = torch.empty(1000, device="cuda")
    left_over.mul(2)  # reads it


def named() -> None:
    arena = torch.zeros(1024, device="cuda")
    engine = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"])
    engine.warptrace_name_buffer(ctypes.c_void_p(arena.data_ptr()), ctypes.c_size_t(256), b"keys", 0)
    fill[(1,)](arena, 128)


def use_on_side_stream(tell_allocator: bool) -> None:
    side = torch.cuda.Stream()
    source = torch.ones(4096, device="cuda")
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        source.mul(2)
    if tell_allocator:
        source.record_stream(side)
    del source
    torch.full((4096,), 3.0, device="cuda")


def reused_early() -> None:
    use_on_side_stream(tell_allocator=False)


def reused_in_time() -> None:
    use_on_side_stream(tell_allocator=True)


def in_place() -> None:
    double[(1,)](torch.ones(16, device="cuda"), 16)  # all four warps hold the tile


def ranges() -> None:
    weights = torch.ones(64, device="cuda", requires_grad=True)
    with torch.cuda.nvtx.range("forward"):
        loss = weights.sin().sum()
    with torch.cuda.nvtx.range("backward"):
        loss.backward()  # goes back


def graph() -> None:
    source, replayed = torch.ones(300, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(replayed):
        result = (source * 2 + 1).sum()
    for _ in range(2):
        replayed.replay()
        source.add_(result)


def operators() -> None:
    for dtype in (torch.float32, torch.float16):
        x = torch.randn(37, 53, device="cuda", dtype=dtype, requires_grad=True)
        rows = torch.randint(37, (11,), device="cuda")
        heads = torch.randn(2, 3, 45, 32, device="cuda", dtype=dtype, requires_grad=True)
        results = [
            x @ x.T,
            x @ x[0],
            x.sort().values,
            x.topk(5).values,
            x.cumsum(1),
            x.softmax(1),
            x.flip(0),
            x[rows],
            x[x > 0],
            torch.cat([x, x[:3]]),
            nn.functional.embedding(rows, x),
            nn.functional.dropout(x),
            nn.functional.layer_norm(x, (53,)),
            nn.functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True),
        ]
        torch.stack([result.float().mean() for result in results]).sum().backward()


if __name__ == "__main__":
    for moment in sys.argv[1:]:
        globals()[moment]()
        torch.cuda.synchronize()
