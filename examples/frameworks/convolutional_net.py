"""Two training steps of a small convolutional net, whose sizes fill no tile and no block of the allocator."""

import math
import sys

import torch
from torch import nn

BATCH, SIDE, CLASSES, STEPS = 6, 19, 10, 2


def main() -> int:
    torch.manual_seed(0)
    net = nn.Sequential(
        nn.Conv2d(3, 13, kernel_size=3, padding=1),
        nn.BatchNorm2d(13),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(13, 32, kernel_size=3),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(32, CLASSES),
    ).cuda()
    optimizer = torch.optim.Adam(net.parameters(), lr=0.01)
    images = torch.randn(BATCH, 3, SIDE, SIDE).cuda()
    labels = torch.randint(CLASSES, (BATCH,)).cuda()

    losses: list[float] = []
    for _ in range(STEPS):
        optimizer.zero_grad()
        with torch.autocast("cuda", enabled=sys.argv[1:] == ["half"]):
            loss = nn.functional.cross_entropy(net(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return 0 if all(map(math.isfinite, losses)) and losses[-1] < losses[0] else 1


if __name__ == "__main__":
    sys.exit(main())
