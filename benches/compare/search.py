"""Times dsh-graphify's search and mentions on Django beside ripgrep, which must be on the PATH.

python3 benches/compare/search.py
"""

from __future__ import annotations

import tempfile
from pathlib import Path

import measure
from graphify import QUESTIONS, Bench, warm
from measure import Command, print_row

MESSAGE = "Enter a valid email address"
NAMES = ("get_object_or_404", "QuerySet.filter")


def compare(bench: Bench) -> None:
    root = bench.corpus("django")
    bench.run([bench.ours, "build", "--no-viz"], root)

    def milliseconds(command: Command) -> float:
        return measure.median_cost([bench.run(command, root) for _ in range(11)]).wall * 1e3

    grep = milliseconds(["rg", "-n", "csrf token", "."])
    cold = milliseconds([bench.ours, "query", QUESTIONS[0]])
    print_row("Search from a cold CLI", "ms", cold, "`rg`", grep, 1)
    with bench.serve(root) as server:
        print_row("Warm search, mean of five questions", "ms", warm(server, QUESTIONS) * 1e3, "`rg`", grep, 5)
        print_row("Warm search for a message", "ms", warm(server, (MESSAGE,)) * 1e3, "`rg`", grep, 5)
        for name in NAMES:
            ours = warm(server, (f"who calls {name}",)) * 1e3
            theirs = milliseconds(["rg", "-nw", name.rpartition(".")[2], "."])
            print_row(f"Warm callers and mentions of `{name}`", "ms", ours, "`rg -w`", theirs, 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure.print_header()
        compare(Bench(Path(scratch)))


if __name__ == "__main__":
    main()
