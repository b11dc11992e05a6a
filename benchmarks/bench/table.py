"""Figures, their targets, and Markdown tables of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str
    least: float = 0
    most: float = math.inf

    @property
    def passes(self) -> bool:
        return self.least <= self.value <= self.most

    def cells(self) -> list[str]:
        target = f"at least {self.least:g}" if self.least else f"at most {self.most:g}"
        return [
            self.measure,
            cell(self.value) + self.unit,
            target + self.unit,
            "pass" if self.passes else "miss",
        ]


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
