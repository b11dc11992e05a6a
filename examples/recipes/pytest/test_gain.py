"""Both tests pass without warptrace. With it, test_faulty is named in a finding:

warptrace check --junit warptrace.xml -- python3 -m pytest
"""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit  # type: ignore[untyped-decorator]
def apply_gain(samples: tl.tensor, gain: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(samples + at, tl.load(samples + at, mask=at < count) * gain)  # FAULT


@triton.jit  # type: ignore[untyped-decorator]
def apply_gain_masked(samples: tl.tensor, gain: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(samples + at, tl.load(samples + at, mask=at < count) * gain, mask=at < count)


def amplifies(kernel: triton.JITFunction) -> bool:
    clip = torch.linspace(-1, 1, 49_300)
    samples = clip.cuda()
    kernel[(triton.cdiv(len(clip), BLOCK),)](samples, 1.5, len(clip), BLOCK)
    return bool(torch.equal(samples.cpu(), clip * 1.5))


def test_faulty() -> None:
    assert amplifies(apply_gain)


def test_fixed() -> None:
    assert amplifies(apply_gain_masked)
