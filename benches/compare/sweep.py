"""Times every feature through every interface at three sizes, and lists the results worst first.

python3 benches/compare/sweep.py [graphify] [knowledge] [cbm] [nebula] [dsh]
"""

from __future__ import annotations

import importlib
import sys
import tempfile
from pathlib import Path

from sweeps import Timing

PRODUCTS = ("graphify", "knowledge", "cbm", "nebula", "dsh")


def distance(timing: Timing) -> float:
    """How many times the floor we take on the largest input."""
    return timing.ours[2] / timing.floor[2]


def print_table(timings: list[Timing]) -> None:
    print("| Feature | Through | Small, ms | Large, ms | Ten times, ms | Growth | Floor | Times the floor |")
    print("|---" * 8 + "|")
    for timing in sorted(timings, key=distance, reverse=True):
        times = " | ".join(f"{float(f'{seconds * 1e3:.3g}'):,g}" for seconds in timing.ours)
        growth = timing.ours[2] / timing.ours[1]
        print(
            f"| {timing.feature} | {timing.interface} | {times} | {growth:.1f}x "
            f"| {timing.floor_name} | {distance(timing):.1f} |",
            flush=True,
        )


def main() -> None:
    for product in sys.argv[1:] or PRODUCTS:
        print(f"\n## {product}\n")
        with tempfile.TemporaryDirectory() as scratch:
            print_table(list(importlib.import_module(f"sweeps.{product}").timings(Path(scratch))))


if __name__ == "__main__":
    main()
