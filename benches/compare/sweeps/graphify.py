"""The code graph on click, on Twisted, and on ten copies of Twisted."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import measure
import peers
from measure import Server

from sweeps import Timing

GIT_STATUS = "`git status`"
GIT_DIFF = "`git diff`"
SOURCES = "Reading the sources"
GRAPH = "Copying graph.json"
LSTAT = "An lstat per source"
PASS = "One pass over the graph"
LIBRARY_FLOORS = {
    "Index": SOURCES,
    "First scan": SOURCES,
    "Write graph.json": GRAPH,
    "Read graph.json": GRAPH,
    "Scan of an unchanged tree": LSTAT,
}
QUESTION = "where is the command line parsed"
FAKE_GH = """#!/bin/sh
case "$1 $2" in
  "repo view") echo '{"defaultBranchRef": {"name": "main"}}' ;;
  "pr list") echo '[{"number": 1, "baseRefName": "main"}, {"number": 2, "baseRefName": "main"}]' ;;
  "pr view") echo '{"baseRefName": "main"}' ;;
  "pr diff") cat ~/pull.patch ;;
esac
"""


@dataclass(frozen=True)
class Row:
    """Seconds for one feature at one size."""

    feature: str
    interface: str
    seconds: float
    floor: str


@dataclass(frozen=True)
class Project:
    """A git repository, a file to edit, a much-used symbol and one that it leads to."""

    root: Path
    file: str
    hub: str
    target: str
    env: dict[str, str]
    binary: Path

    def run(self, *command: str | Path) -> None:
        measure.run(command, self.root, self.env)

    def cli(self, *arguments: str) -> Callable[[], None]:
        return lambda: self.run(self.binary, *arguments)

    def serve(self) -> Server:
        return Server([self.binary, "serve"], self.root, self.env)

    def add_function(self) -> str:
        name = f"added_{time.time_ns()}"
        with (self.root / self.file).open("a") as source:
            source.write(f"\n\ndef {name}():\n    pass\n")
        return name

    def sources(self) -> list[Path]:
        return sorted(self.root.rglob("*.py"))


def seconds(action: Callable[[], object]) -> float:
    """The median of up to nine runs; of fewer if they are slow."""
    first = measure.median_seconds(action, 1)
    return first if first > 1.5 else measure.median_seconds(action, 3 if first > 0.1 else 9)


def building(project: Project) -> Iterator[Row]:
    def update() -> None:
        project.add_function()
        project.cli("update")()

    def without_caches() -> None:
        shutil.rmtree(project.root / "graphify-out/.dsh-cache")
        project.cli("node", project.hub)()

    yield Row("Build", "CLI", measure.median_seconds(project.cli("build"), 1), SOURCES)
    yield Row("Update after a save", "CLI", seconds(update), SOURCES)
    with project.serve() as server:

        def save_and_ask() -> float:
            # Waits until the last update is written.
            project.cli("update")()
            server.call("graph_stats", {})
            return measure.median_seconds(lambda: server.call("get_node", {"label": project.add_function()}), 1)

        yield Row("From a save to its answer", "MCP", sorted(save_and_ask() for _ in range(3))[1], SOURCES)
    yield Row("First answer without caches", "CLI", seconds(without_caches), GRAPH)


def asking(project: Project) -> Iterator[Row]:
    hub, target = project.hub, project.target
    for arguments in (
        ["node", hub],
        ["callers", hub],
        ["callees", hub],
        ["path", hub, target, "--undirected"],
        ["query", QUESTION],
        ["impact", hub],
        ["status"],
    ):
        yield Row(f"`{arguments[0]}`", "CLI", seconds(project.cli(*arguments)), GIT_STATUS)
    yield Row("`export`", "CLI", seconds(project.cli("export")), GRAPH)

    calls: list[tuple[str, str, dict[str, object]]] = [
        ("query_graph", ", search", {"question": QUESTION}),
        ("query_graph", ", depth 6", {"question": QUESTION, "depth": 6, "token_budget": 16_000}),
        ("query_graph", ", architecture", {"question": "architecture"}),
        ("query_graph", ", subclasses", {"question": f"subclasses of {hub}"}),
        ("get_node", "", {"label": hub}),
        ("get_neighbors", "", {"label": hub}),
        ("shortest_path", "", {"source": hub, "target": target, "undirected": True}),
        ("get_impact", ", a hub", {"targets": [hub]}),
        ("god_nodes", "", {}),
        ("get_community", "", {"community_id": 0}),
        ("graph_stats", "", {}),
        ("graphify_status", "", {}),
        ("graphify_capabilities", "", {}),
        ("graphify_call", "", {"name": "get_node", "arguments": {"label": hub}}),
        ("graphify_project_resource", ", report", {"resource": "report"}),
        ("graphify_project_resource", ", wiki", {"resource": "wiki"}),
        ("graphify_resource", ", surprises", {"uri": "graphify://surprises"}),
        ("graphify_resource", ", questions", {"uri": "graphify://questions"}),
    ]
    with project.serve() as server:
        for tool, detail, given in calls:
            yield Row(f"`{tool}`{detail}", "MCP", seconds(partial(server.call, tool, given)), GIT_STATUS)


def viewing(project: Project) -> Iterator[Row]:
    command: measure.Command = [project.binary, "view"]
    with measure.running(command, cwd=project.root, env=project.env, stderr=subprocess.DEVNULL) as output:
        url = output.readline().strip()
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        yield Row("The viewer's page", "Web", seconds(lambda: browser.open(url).read()), GRAPH)


def changing(project: Project) -> Iterator[Row]:
    """Renames the first function in every tenth file."""
    for source in project.sources()[::10]:
        source.write_bytes(source.read_bytes().replace(b"def ", b"def renamed_", 1))
    project.cli("update")()
    project.run("sh", "-c", "git diff > ~/pull.patch")
    yield Row(GIT_DIFF, "", seconds(lambda: project.run("git", "diff")), "")
    yield Row("`impact` of a diff to a tenth of the files", "CLI", seconds(project.cli("impact")), GIT_DIFF)
    with project.serve() as server:
        server.call("graph_stats", {})
        for tool, given in (
            ("get_impact", {}),
            ("list_prs", {}),
            ("triage_prs", {}),
            ("get_pr_impact", {"pr_number": 1}),
        ):
            yield Row(f"`{tool}` with that diff", "MCP", seconds(partial(server.call, tool, given)), GIT_DIFF)


def judging(project: Project) -> Iterator[Row]:
    """Makes the graph look like Graphify's: no seal, no baseline, and a manifest."""
    output = project.root / "graphify-out"
    (output / ".dsh-baseline.json").unlink()
    graph = (output / "graph.json").read_bytes()
    (output / "graph.json").write_bytes(graph[: graph.rindex(b',"dsh_graphify_seal"')] + b"}")
    code = [path for path in project.root.rglob("*.*") if path.is_file() and output not in path.parents]
    hashes = {str(path.relative_to(project.root)): hashlib.md5(path.read_bytes()).hexdigest() for path in code}
    manifest = {path: {"ast_hash": digest, "semantic_hash": digest} for path, digest in hashes.items()}
    (output / "manifest.json").write_text(json.dumps(manifest))
    time.sleep(0.1)
    with project.serve() as server:
        assert "FRESH -" in server.call("graphify_status", {})
        ask = seconds(lambda: server.call("get_node", {"label": project.hub}))
        yield Row("`get_node`, judged by Graphify's manifest", "MCP", ask, GIT_STATUS)
    yield Row("`node`, judged by Graphify's manifest", "CLI", seconds(project.cli("node", project.hub)), SOURCES)


def library(project: Project) -> Iterator[Row]:
    command = peers.bench("graphify", str(project.root))
    table = subprocess.run(command, cwd=peers.REPOSITORY, check=True, stdout=subprocess.PIPE, text=True).stdout
    for line in table.splitlines()[2:]:
        name, figure = (cell.strip() for cell in line.strip("|").split("|"))
        floor = "" if name in (SOURCES, GRAPH, LSTAT, PASS) else LIBRARY_FLOORS.get(name, PASS)
        yield Row(name, "Library", float(figure.removesuffix(" ms")) / 1e3, floor)
    yield Row(GIT_STATUS, "", seconds(lambda: project.run("git", "status", "--porcelain")), "")


def projects(scratch: Path) -> Iterator[Project]:
    fetch, corpora = peers.REPOSITORY / "benches/accuracy/corpora.py", peers.PEERS / "corpora"
    manifest = Path(__file__).with_suffix(".json")
    subprocess.run([sys.executable, fetch, corpora, "--manifest", manifest], check=True, stdout=subprocess.DEVNULL)
    (scratch / "bin").mkdir()
    (scratch / "bin/gh").write_text(FAKE_GH)
    (scratch / "bin/gh").chmod(0o755)
    env, binary = peers.scratch_environment(scratch), peers.ours("graphify")
    env["PATH"] = f"{scratch / 'bin'}:{env['PATH']}"
    for corpus, copies, file, hub, target in (
        ("click", 1, "src/click/utils.py", "Context", "echo"),
        ("twisted", 1, "src/twisted/python/util.py", "Deferred", "FilePath"),
        ("twisted", 10, "src/twisted/python/util.py", "Deferred", "FilePath"),
    ):
        project = Project(scratch / f"{corpus}-{copies}", f"copy0/{file}", hub, target, env, binary)
        for copy in range(copies):
            shutil.copytree(corpora / corpus, project.root / f"copy{copy}", ignore=shutil.ignore_patterns(".git"))
        measure.commit_all(project.root, env)
        project.run("git", "status")
        yield project


def timings(scratch: Path) -> Iterator[Timing]:
    parts = (library, building, asking, viewing, changing, judging)
    small, large, tenfold = ([row for part in parts for row in part(project)] for project in projects(scratch))
    sizes = [(a, (a.seconds, b.seconds, c.seconds)) for a, b, c in zip(small, large, tenfold, strict=True)]
    floors = {row.feature: figures for row, figures in sizes if not row.floor}
    for row, figures in sizes:
        if row.floor:
            yield Timing(row.feature, row.interface, figures, row.floor, floors[row.floor])
