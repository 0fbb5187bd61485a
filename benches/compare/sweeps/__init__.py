"""One module for each product, with a function `timings(scratch: Path) -> Iterable[Timing]`."""

from __future__ import annotations

from dataclasses import dataclass

Sizes = tuple[float, float, float]
"""Seconds on the small input, the large one, and ten times the large one."""


@dataclass(frozen=True)
class Timing:
    """One feature through one interface, beside the plain cost of its input and output."""

    feature: str
    interface: str
    ours: Sizes
    floor_name: str
    floor: Sizes
