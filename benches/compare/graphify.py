"""Times dsh-graphify beside Graphify, CodeGraph, graphify-rs and git status.

python3 benches/compare/graphify.py [build] [serve] [fresh]
"""

from __future__ import annotations

import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import measure
import peers
from measure import Command, Cost, Server, median_seconds, print_row

CORPORA = ("flask", "gin", "rxjs", "clap_builder", "jsoup", "tokio", "django")
QUESTIONS = (
    "where is the csrf token validated",
    "how are passwords hashed",
    "where are migrations applied",
    "how is a url reversed",
    "where is the template cache cleared",
)
CODEGRAPH_SETTINGS = {
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_MCP_TOOLS": "explore,node,search,callers,callees,impact",
}


class Bench:
    """The programs, and scratch copies of the corpora."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.ours = peers.ours("graphify")
        self.env = peers.scratch_environment(scratch, **CODEGRAPH_SETTINGS)
        self.env["PATH"] = f"{peers.node().parent}:{self.env['PATH']}"
        self.edits = itertools.count()

    @cached_property
    def codegraph(self) -> Path:
        return (
            peers.install("npm_peer", "codegraph", "@colbymchenry/codegraph@1.6.1") / "node_modules/.bin/codegraph"
        )

    @cached_property
    def graphify_rs(self) -> Path:
        install = ["cargo", "install", "graphify-rs", "--version", "0.8.1", "--root", "."]
        return peers.install("once", "graphify-rs", *install) / "bin/graphify-rs"

    def corpus(self, name: str) -> Path:
        copy = self.scratch / name
        if not copy.exists():
            fetch = peers.REPOSITORY / "benches/accuracy/corpora.py"
            subprocess.run(
                [sys.executable, fetch, peers.PEERS / "corpora", name], check=True, stdout=subprocess.DEVNULL
            )
            shutil.copytree(
                peers.PEERS / "corpora" / name, copy, symlinks=True, ignore=shutil.ignore_patterns("graphify-out")
            )
            self.run(["git", "status"], copy)
        return copy

    def run(self, command: Command, cwd: Path) -> Cost:
        return measure.run(command, cwd, self.env)

    def cold(self, command: Command, root: Path, output: Path, runs: int) -> Cost:
        costs = []
        for _ in range(runs):
            shutil.rmtree(output, ignore_errors=True)
            costs.append(self.run(command, root))
        return measure.median_cost(costs)

    def indexed(self, name: str) -> Path:
        """A corpus with our graph and CodeGraph's."""
        root = self.corpus(name)
        if not (root / ".codegraph").exists():
            self.run([self.codegraph, "init", "."], root)
        self.run([self.ours, "update"], root)
        return root

    def serve(self, root: Path, *options: str | Path) -> Server:
        return Server([self.ours, "serve", *options], root, self.env)

    def append_function(self, file: Path) -> str:
        name = f"added_{next(self.edits)}"
        with file.open("a") as source:
            source.write(f"\n\ndef {name}(value):\n    return slugify(value)\n")
        return name


def build(bench: Bench) -> None:
    for name in CORPORA:
        root, output = bench.corpus(name), bench.scratch / "graphify-rs-out"
        ours = bench.cold([bench.ours, "build"], root, root / "graphify-out", 5)
        codegraph = bench.cold([bench.codegraph, "init", "."], root, root / ".codegraph", 1)
        print_row(f"Cold build of {name}, CPU", "s", ours.cpu, "CodeGraph", codegraph.cpu, 5)
        if name == "django":
            options = ["-q", "--no-llm", "--code-only", "--format", "json", "-o", str(output)]
            fastest = bench.cold([bench.graphify_rs, "build", *options], root, output, 3)
            print_row("Cold build of django, wall", "s", ours.wall, "graphify-rs", fastest.wall, 2.5)
            print_row("Cold build of django, memory", "MB", ours.megabytes, "the limit", 300, 1)


def first_answer(start: Callable[[], Server], tool: str, arguments: dict[str, str]) -> float:
    ages = []
    for _ in range(5):
        with start() as server:
            server.call(tool, arguments)
            ages.append(server.age())
    return sorted(ages)[2]


def warm(server: Server, questions: tuple[str, ...]) -> float:
    """Mean over the questions of the median time of one."""

    def median(question: str) -> float:
        return median_seconds(lambda: server.call("query_graph", {"question": question}), 7)

    return sum(map(median, questions)) / len(questions)


def serve(bench: Bench) -> None:
    root = bench.indexed("django")

    def codegraph() -> Server:
        return Server([bench.codegraph, "serve", "--mcp"], root, bench.env)

    for what, tool, arguments, their_tool, their_arguments in (
        ("one node", "get_node", {"label": "slugify"}, "codegraph_node", {"symbol": "slugify"}),
        ("a question", "query_graph", {"question": QUESTIONS[0]}, "codegraph_explore", {"query": QUESTIONS[0]}),
    ):
        ours = first_answer(lambda: bench.serve(root), tool, arguments)
        theirs = first_answer(codegraph, their_tool, their_arguments)
        print_row(f"Start to first answer, {what}", "ms", ours * 1e3, "CodeGraph", theirs * 1e3, 5)

    # Both servers answer from the same graph.json, since Graphify takes minutes to build its own.
    graphify = peers.install("pip_peer", "graphify-latest", "graphifyy[mcp]==0.9.113") / "bin/graphify-mcp"
    unchecked = bench.scratch / "unchecked.yml"
    unchecked.write_text("freshness: {mode: off}\n")
    with bench.serve(root, "--config", unchecked) as server, Server([graphify], root, bench.env) as peer:
        for what, questions in (("five questions", QUESTIONS), ("who calls", ("who calls get_object_or_404",))):
            ours, theirs = warm(server, questions), warm(peer, questions)
            print_row(f"Warm `query_graph`, {what}", "ms", ours * 1e3, "Graphify", theirs * 1e3, 10)
    with bench.serve(root) as server:
        warm(server, QUESTIONS)
        print_row("Serving, peak memory", "MB", server.peak_megabytes(), "the limit", 130, 1)
        for _ in range(5):
            bench.append_function(root / "django/utils/text.py")
            warm(server, QUESTIONS[:1])
        print_row("Serving and updating, peak memory", "MB", server.peak_megabytes(), "the limit", 130, 1)


def fresh(bench: Bench) -> None:
    root = bench.indexed("django")

    def wall(command: Command) -> float:
        return measure.median_cost([bench.run(command, root) for _ in range(15)]).wall

    git = wall(["git", "status", "--porcelain"])
    cold = wall([bench.ours, "node", "django/utils/text.py::slugify"])
    print_row("django: check and answer from a cold CLI", "ms", cold * 1e3, "`git status`", git * 1e3, 1)


def main() -> None:
    parts = {part.__name__: part for part in (build, serve, fresh)}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        measure.print_header()
        for name in sys.argv[1:] or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
