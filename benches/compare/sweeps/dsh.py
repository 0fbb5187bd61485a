"""Tool calls inside the real DSH, through our plugins and through its stock MCP bridge to the same binaries.

The inputs are a generated project of 30, 1,000 or 10,000 files, a vault of as many pages, and a supervised
server's reply of 800 bytes for each of those.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import measure
import peers

from sweeps import Timing, knowledge

SIZES = (30, 1_000, 10_000)
PRODUCTS = ("graphify", "knowledge", "cbm")
HERE = Path(__file__).resolve().parent


def calls(size: int) -> list[tuple[str, str, Mapping[str, object]]]:
    """The product, the tool and its arguments."""
    return [
        ("graphify", "query_graph", {"question": "who calls step_0"}),
        ("graphify", "get_node", {"label": "step_7"}),
        ("graphify", "graphify_status", {}),
        ("knowledge", "knowledge_index", {}),
        ("knowledge", "knowledge_search", {"query": knowledge.name(7)}),
        ("knowledge", "knowledge_read", {"path": knowledge.name(7)}),
        ("knowledge", "knowledge_graph", {"path": knowledge.name(7)}),
        ("cbm", "reply", {"kind": "code", "bytes": 800 * size}),
    ]


def write_project(root: Path, files: int) -> None:
    root.mkdir()
    for number in range(files):
        imports = "from part_0 import step_0\n" if number else ""
        (root / f"part_{number}.py").write_text(f"{imports}def step_{number}():\n    step_0()\n")


def rows(home: Path, size: int, env: Mapping[str, str]) -> list[Mapping[str, object]]:
    """Installs the plugins, and gives the rows of the stock bridge and the stopwatch."""
    config = home / "cbm.yml"
    config.write_text(json.dumps({"exePath": sys.executable, "extraArgs": [str(HERE.parent / "cbm_child.py")]}))
    added: list[Mapping[str, object]] = []
    for product in PRODUCTS:
        binary, options = peers.ours(product), ["--config", str(config)] if product == "cbm" else []
        measure.run([binary, "install", *options], home, env)
        stock = {"serverName": product, "transport": "stdio", "command": str(binary), "args": ["serve", *options]}
        added.append({"id": f"stock-{product}", "name": "@deepseek-ai/dsh-mcp-client", "config": stock})
    timed = [
        {"tool": name, "arguments": arguments}
        for product, tool, arguments in calls(size)
        for name in (f"mcp__codebase-memory__{tool}" if product == "cbm" else tool, f"mcp__{product}__{tool}")
    ]
    return [*added, {"id": "stopwatch", "name": str(HERE / "dsh_stopwatch.mjs"), "config": {"calls": timed}}]


def seconds(home: Path, size: int) -> list[float]:
    """For each call, through our plugin and then through the stock bridge."""
    env = peers.scratch_environment(home, DSH_TELEMETRY_DISABLED="1")
    env["PATH"] = f"{peers.node().parent}:{env['PATH']}"
    knowledge.generate(home / ".dsh/knowledge", size, knowledge.Prose())
    write_project(home / "project", size)
    measure.run([peers.ours("graphify"), "build"], home / "project", env)
    entry = json.dumps({"insert": rows(home, size, env)})
    with (home / ".dsh/cordis.patch.yml").open("a") as patch:
        patch.write(f"- {entry}\n")
    dsh = peers.PEERS / "dsh/node_modules/.bin/dsh"
    command = [str(dsh), "web", "--host", "127.0.0.1", "--port", "0", "--no-open"]
    with measure.running(command, cwd=home / "project", env=env) as output:
        line = next(line for line in output if line.startswith("stopwatch "))
    medians = json.loads(line.removeprefix("stopwatch "))
    if not isinstance(medians, list):
        raise RuntimeError(medians)
    return medians


def timings(scratch: Path) -> Iterator[Timing]:
    subprocess.run([peers.REPOSITORY / ".ci/peers/dsh.sh"], check=True)
    small, large, largest = (seconds(scratch / str(size), size) for size in SIZES)
    for at, (_, tool, _) in enumerate(calls(0)):
        ours, stock = ((small[side], large[side], largest[side]) for side in (2 * at, 2 * at + 1))
        yield Timing(f"`{tool}`", "DSH", ours, "the stock bridge", stock)
