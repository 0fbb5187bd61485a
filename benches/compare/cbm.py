"""dsh-cbm beside a minimal proxy on the TypeScript SDK, both in front of the same small server.

Run: python3 benches/compare/cbm.py
"""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import measure
import peers
from measure import Command, Server

HERE = Path(__file__).resolve().parent
SDK = "@modelcontextprotocol/sdk@1.32.3"
PEER = "TypeScript SDK"
STARTS = 60
# What is measured, the child's reply, how many calls, and the ratio to reach.
CALLS = [
    ("a small call", {"kind": "plain", "bytes": 16}, 2000, 2),
    ("a 30 kB reply of source code", {"kind": "code", "bytes": 30_000}, 500, None),
    ("a 1 MB reply of plain text", {"kind": "plain", "bytes": 1_000_000}, 100, 2),
    ("a 1 MB reply of source code", {"kind": "code", "bytes": 1_000_000}, 100, 2),
    ("a 1 MB reply of JSON rows", {"kind": "rows", "bytes": 1_000_000}, 60, 2),
    ("an 8 MB reply of source code", {"kind": "code", "bytes": 8_000_000}, 15, None),
]


def medians(trials: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The median milliseconds of each trial. They take turns, so that drift hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in trials}
    burst = max(1, rounds // 20)
    for _ in range(rounds // burst):
        for name, trial in trials.items():
            times[name] += [trial() for _ in range(burst)]
    return {name: statistics.median(seconds) * 1000 for name, seconds in times.items()}


def time_start(start: Callable[[], Server]) -> float:
    """Seconds from spawn to a tool list that holds the child's tool."""
    with start() as server:
        tools = server.request("tools/list", {})["tools"]
        age = server.age()
    assert tools[0]["name"] == "reply", tools
    return age


def time_call(server: Server, arguments: Mapping[str, object]) -> float:
    """Seconds until the whole reply has been read. Decoding it would only add this client's own noise."""
    assert server.process.stdout
    started = time.perf_counter()
    server.send({"id": "timed", "method": "tools/call", "params": {"name": "reply", "arguments": arguments}})
    line = server.process.stdout.readline()
    seconds = time.perf_counter() - started
    assert b'"isError"' not in line and b'"result"' in line[:64], line[:200]
    return seconds


def own_megabytes(server: Server) -> float:
    """The peak resident memory so far of a proxy and its helper processes, without the child."""
    listings = Path(f"/proc/{server.process.pid}").glob("task/*/children")
    children = [int(pid) for listing in listings for pid in listing.read_text().split()]
    helpers = [pid for pid in children if b"cbm_child.py" not in Path(f"/proc/{pid}/cmdline").read_bytes()]
    return sum(measure.peak_megabytes(pid, descendants=False) for pid in [server.process.pid, *helpers])


def compare(commands: Mapping[str, Command], home: Path) -> None:
    """Print the table."""
    environment = peers.scratch_environment(home)
    starters = {name: partial(Server, command, home, environment) for name, command in commands.items()}
    measure.print_header()
    start = medians({name: partial(time_start, starter) for name, starter in starters.items()}, STARTS)
    title = f"Start to the first tool list, with the child's {start['direct']:.0f} ms"
    measure.print_row(title, "ms", start["ours"], PEER, start["peer"], 8)

    with ExitStack() as stack:
        servers = {name: stack.enter_context(starter()) for name, starter in starters.items()}

        def print_memory(title: str) -> None:
            measure.print_row(title, "MB", own_megabytes(servers["ours"]), PEER, own_megabytes(servers["peer"]), 8)

        for server in servers.values():
            server.request("tools/list", {})
        print_memory("Memory when idle")
        for title, arguments, rounds, target in CALLS:
            call = {"name": "reply", "arguments": arguments}
            direct, *relayed = (server.request("tools/call", call) for server in servers.values())
            assert relayed == [direct, direct], f"a proxy changed {title}"
            took = medians({name: partial(time_call, s, arguments) for name, s in servers.items()}, rounds)
            ours, theirs = (took[name] - took["direct"] for name in ("ours", "peer"))
            title = f"Added to {title} ({took['direct']:.2g} ms direct)"
            measure.print_row(title, "ms", ours, PEER, theirs, target)
        print_memory("Peak memory after all of these")


def main() -> None:
    """Install the peer, build ours, and compare."""
    sdk = peers.install("npm_peer", "mcp-sdk", SDK)
    # Node looks for packages beside the script.
    proxy = shutil.copy(HERE / "cbm_proxy.mjs", sdk)
    child = [sys.executable, "-I", "-S", str(HERE / "cbm_child.py")]
    commands: dict[str, Command] = {
        "direct": child,
        "ours": [peers.ours("cbm"), "serve", "--", *child],
        "peer": [peers.node(), proxy, *child],
    }
    with tempfile.TemporaryDirectory() as home:
        compare(commands, Path(home))


if __name__ == "__main__":
    main()
