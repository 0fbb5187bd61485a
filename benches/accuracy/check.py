#!/usr/bin/env python3
"""Index the corpora, score their call edges, and compare with the scores in scores.json.

    check.py BINARY CACHE [NAME ...] [--record] [--list]

Each corpus is scored by file and by function, which docs/accuracy.md explains. One more wrong
edge or one more missed call than is recorded fails.
"""

from __future__ import annotations

import argparse
import json
import lzma
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from score import CONSTRUCTORS, Call, Outcome, Truth, bare_name, judge, share

HERE = Path(__file__).resolve().parent
SCORES = HERE / "scores.json"


class Site(NamedTuple):
    """A call, as an oracle or the graph has it."""

    file: str
    line: int
    name: str
    callee_file: str = ""
    callee_line: int = 0


class Answers:
    """A truth file, whose format truth.py gives."""

    def __init__(self, path: Path) -> None:
        self.files: set[str] = set()
        self.functions: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self.sites: dict[str, list[Site]] = defaultdict(list)
        for line in lzma.decompress(path.read_bytes()).decode().splitlines():
            match line.split("\t"):
                case ["file", file]:
                    self.files.add(file)
                case ["function", file, first, last]:
                    self.functions[file].append((int(first), int(last)))
                case ["unknown", file, at, name]:
                    self.sites["unknown"].append(Site(file, int(at), name))
                case [kind, file, at, name, callee_file, callee_line]:
                    self.sites[kind].append(Site(file, int(at), name, callee_file, int(callee_line)))

    def by_function(self, site: Site) -> Call:
        around = (first for first, last in self.functions[site.file] if first <= site.line <= last)
        caller = f"{site.file}:{max(around, default=0)}"
        return Call(caller, f"{site.callee_file}:{site.callee_line}", site.name)

    def judge(self, sites: list[Site], unit: Callable[[Site], Call]) -> Outcome:
        calls = {unit(site) for site in sites if site.file in self.files}
        unknown = map(unit, self.sites["unknown"])
        truth = Truth(
            files={call.caller_file for call in calls},
            required=set(map(unit, self.sites["call"])),
            optional=set(map(unit, self.sites["optional"])),
            unresolved={(call.caller_file, call.name) for call in unknown},
        )
        return judge(truth, calls)


def by_file(site: Site) -> Call:
    return Call(site.file, site.callee_file, site.name)


def line_of(item: dict[str, Any]) -> int:
    return int(item["source_location"].removeprefix("L"))


def read_sites(graph: dict[str, Any]) -> list[Site]:
    """The `calls` edges that are not AMBIGUOUS. A function's calls count where its own name is."""
    nodes = {node["id"]: node for node in graph["nodes"]}
    sites = []
    for edge in graph["links"]:
        caller, callee = nodes[edge["source"]], nodes[edge["target"]]
        if edge["relation"] != "calls" or edge["confidence"] == "AMBIGUOUS" or not callee.get("source_file"):
            continue
        if edge["source_file"].endswith(".kt") and not callee["source_file"].endswith(".kt"):
            continue  # Kotlin's oracle is not given the Java files.
        name = bare_name(callee["label"]).strip("`")
        if callee["dsh"]["kind"] == "constructor" and name in CONSTRUCTORS:
            name = bare_name(callee["dsh"].get("owner", "").removesuffix("."))
        is_function = caller["dsh"]["kind"] in ("function", "method", "constructor")
        line = line_of(caller if is_function else edge)
        sites.append(Site(edge["source_file"], line, name, callee["source_file"], line_of(callee)))
    return sites


def index(binary: Path, corpus: Path) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(corpus, Path(scratch, corpus.name), symlinks=True)
        subprocess.run([binary, "build", "--no-viz", root], check=True, capture_output=True)
        return json.loads((root / "graphify-out/graph.json").read_bytes())


def describe(counts: dict[str, int]) -> str:
    right, wrong, missed = counts["right"], counts["wrong"], counts["missed"]
    return f"{share(right, right + wrong):6.1%} / {share(right, right + missed):6.1%} of {right + missed:5}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path, help="dsh-graphify")
    parser.add_argument("cache", type=Path, help="the folder that corpora.py fetched into")
    parser.add_argument("names", nargs="*", help="corpora to score (default: all)")
    parser.add_argument("--record", action="store_true", help="write the scores to scores.json")
    parser.add_argument("--list", action="store_true", help="list what is wrong or missed, by function")
    args = parser.parse_intermixed_args()

    recorded = json.loads(SCORES.read_bytes())
    has_dropped = False
    for name in args.names or list(recorded):
        answers = Answers(HERE / "truth" / f"{name}.tsv.xz")
        sites = read_sites(index(args.binary, args.cache / name))
        units: dict[str, Callable[[Site], Call]] = {"file": by_file, "function": answers.by_function}
        outcomes = {title: answers.judge(sites, unit) for title, unit in units.items()}
        scores = {
            unit: {"right": len(outcome.right), "wrong": len(outcome.wrong), "missed": len(outcome.missed)}
            for unit, outcome in outcomes.items()
        }
        print(f"{name:20} by file {describe(scores['file'])}   by function {describe(scores['function'])}")
        for unit, before in recorded.get(name, {}).items():
            if any(scores[unit][fault] > before[fault] for fault in ("wrong", "missed")):
                print(f"  by {unit} it was {before}, and is {scores[unit]}")
                has_dropped = True
        recorded[name] = scores
        if args.list:
            for title, calls in ("wrong", outcomes["function"].wrong), ("missed", outcomes["function"].missed):
                for call in sorted(calls):
                    print(f"  {title} {call.caller_file} -> {call.callee_file} {call.name}")

    if args.record:
        rows = (f"  {json.dumps(name)}: {json.dumps(scores)}" for name, scores in recorded.items())
        SCORES.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
    elif has_dropped:
        print("A score has dropped. --list shows the calls.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
