"""Trains a model that torch.compile turns into CUDA graphs: a step to warm up, one to capture, and replays."""

import math
import sys

import torch
from torch import nn

BATCH, WIDTH, STEPS = 24, 72, 5


def main() -> int:
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 3)).cuda()
    model = torch.compile(net, mode="reduce-overhead")
    optimizer = torch.optim.SGD(net.parameters(), lr=0.05)
    inputs, targets = torch.randn(BATCH, WIDTH).cuda(), torch.randn(BATCH, 3).cuda()

    losses: list[float] = []
    for _ in range(STEPS):
        torch.compiler.cudagraph_mark_step_begin()
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(inputs), targets)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return 0 if all(map(math.isfinite, losses)) and losses[-1] < losses[0] else 1


if __name__ == "__main__":
    sys.exit(main())
