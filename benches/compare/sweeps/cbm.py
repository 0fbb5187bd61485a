"""The supervisor. The floor is the same exchange with the same server, and nothing in between."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import measure
import peers
from measure import Server

from sweeps import Sizes, Timing

CHILD = [sys.executable, "-I", "-S", str(peers.REPOSITORY / "benches/compare/cbm_sweep_child.py")]
DIRECT = "the server alone"
RUNS = 7
BYTES = (100, 900_000, 9_000_000)
CALLS = (10, 2_000, 20_000)
LINES = (10, 10_000, 100_000)
ITEMS = (15, 2_000, 20_000)
MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}

Message = Mapping[str, Any]
Trial = Callable[[int], float]


def call(meta: Message | None = None, tool: str = "item_0", **arguments: object) -> Message:
    """A tool call."""
    return {"method": "tools/call", "params": {"name": tool, "arguments": arguments, "_meta": meta or {}}}


def lines(messages: Sequence[Message]) -> bytes:
    """The messages as they are written."""
    return b"".join(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n" for message in messages)


def time_exchange(server: Server, requests: Sequence[Message], before: bytes = b"") -> float:
    """Seconds to write `before` and the requests and to read each reply, which is not decoded."""
    stdin, stdout = server.process.stdin, server.process.stdout
    assert stdin and stdout
    data = before + lines([{"id": f"timed{n}", **request} for n, request in enumerate(requests)])

    def write() -> None:
        stdin.write(data)
        stdin.flush()

    def exchange() -> None:
        # Without the bridge, a server stops reading while its replies are not read.
        writer.submit(write) if len(requests) > 1 or before else write()
        for _ in requests:
            reply = next(line for line in stdout if b'"id":"timed' in line[:100])
            assert b'"result"' in reply[:100] and b'"isError":true' not in reply[-2000:], reply[:300]

    with ThreadPoolExecutor(1) as writer:
        exchange()
        return measure.median_seconds(exchange, RUNS)


def over(sizes: Sequence[int], trial: Trial) -> Sizes:
    """The trial's seconds at the three sizes."""
    small, large, tenfold = map(trial, sizes)
    return small, large, tenfold


class Sweep:
    """Starts the server with and without the bridge."""

    def __init__(self, home: Path) -> None:
        self.home, self.binary, self.env = home, peers.ours("cbm"), peers.scratch_environment(home)

    def start(self, bridged: bool, items: int = 15, variables: int = 0) -> Server:
        """A server that has listed its tools."""
        command = self.command("serve", items, variables) if bridged else [*CHILD, str(items)]
        server = Server(command, self.home, self.env)
        assert len(server.request("tools/list", {})["tools"]) == items + 2 * bridged
        return server

    def command(self, subcommand: str, items: int, variables: int) -> measure.Command:
        """A command line of ours, with a config."""
        env = {f"SETTING_{n}": f"the value {n:06}" for n in range(variables)}
        config = self.home / "cbm.yaml"
        config.write_text(json.dumps({"exePath": CHILD[0], "extraArgs": [*CHILD[1:], str(items)], "env": env}))
        return [self.binary, subcommand, "--config", config]

    def both(self, feature: str, sizes: Sequence[int], trial: Callable[[bool, int], float]) -> Timing:
        """A row for a trial that runs with and without the bridge."""
        ours, floor = (over(sizes, partial(trial, bridged)) for bridged in (True, False))
        return Timing(feature, "MCP", ours, DIRECT, floor)

    def relayed(self, feature: str, sizes: Sequence[int], requests: Callable[[int], list[Message]]) -> Timing:
        """A row for requests that are written all at once."""

        def trial(bridged: bool, size: int) -> float:
            with self.start(bridged) as server:
                return time_exchange(server, requests(size))

        return self.both(feature, sizes, trial)

    def time_start(self, bridged: bool, items: int, variables: int = 0) -> float:
        """Seconds from spawn to the tool list."""

        def once() -> float:
            with self.start(bridged, items, variables) as server:
                return server.age()

        return sorted(once() for _ in range(RUNS))[RUNS // 2]

    def time_list(self, method: str, bridged: bool, items: int) -> float:
        """Seconds for a whole list, which the server alone gives in pages."""
        starts = range(0, items, 100) if method == "resources/list" and not bridged else [0]
        with self.start(bridged, items) as server:
            return time_exchange(server, [{"method": method, "params": {"cursor": str(n)}} for n in starts])

    def time_cancelled(self, bridged: bool, calls: int) -> float:
        """Seconds until a call is answered that follows a burst of calls and of their cancellations."""
        burst = [{"id": n, **call()} for n in range(100, 100 + calls)]
        notices = [{"method": "notifications/cancelled", "params": {"requestId": c["id"]}} for c in burst]
        with self.start(bridged) as server:
            return time_exchange(server, [call()], lines(burst + notices))

    def time_own_tool(self, tool: str, items: int, variables: int) -> float:
        """Seconds for a tool of the bridge itself."""
        with self.start(True, items, variables) as server:
            return time_exchange(server, [call(tool=f"codebase_memory_{tool}")])

    def time_status(self, items: int, variables: int) -> float:
        """Seconds for `dsh-cbm status`."""
        command = self.command("status", items, variables)
        return measure.median_seconds(lambda: measure.run(command, self.home, self.env), RUNS)


def relay_rows(sweep: Sweep) -> Iterator[Timing]:
    """What passes through."""
    folders = [sweep.home / f"project {n}" for n in range(8)]
    for folder in folders:
        folder.mkdir()

    def spread(workspaces: int, calls: int) -> list[Message]:
        return [call({"dsh/cwd": str(folders[n % workspaces])}) for n in range(calls)]

    yield sweep.relayed("Reply of escaped text", BYTES, lambda n: [call(bytes=n)])
    yield sweep.relayed("Reply of numbers", BYTES, lambda n: [call(shape="numbers", bytes=n)])
    yield sweep.relayed("Reply of many blocks", BYTES, lambda n: [call(shape="blocks", bytes=n)])
    yield sweep.relayed("Reply to a 2026-07-28 host", BYTES, lambda n: [call(MODERN, bytes=n)])
    yield sweep.relayed("Reply behind text on its line", BYTES, lambda n: [call(dots=3, bytes=n)])
    yield sweep.relayed("Large request", BYTES, lambda n: [call(MODERN, traces=["a -> b"] * (n // 10))])
    yield sweep.relayed("Burst of calls", CALLS, partial(spread, 1))
    yield sweep.relayed("Burst from 8 workspaces, 4 servers", CALLS, partial(spread, 8))
    yield sweep.both("Burst of cancelled calls", CALLS, sweep.time_cancelled)
    yield sweep.relayed("Progress notices", LINES, lambda n: [call({"progressToken": 1}, progress=n)])
    yield sweep.relayed("Log messages", LINES, lambda n: [call(message=n)])
    yield sweep.relayed("Lines of text on stdout", LINES, lambda n: [call(junk=n)])
    yield sweep.relayed("Lines on stderr", LINES, lambda n: [call(stderr=10 * n)])
    yield sweep.both("List of tools", ITEMS, partial(sweep.time_list, "tools/list"))
    yield sweep.both("List of resources, in pages", ITEMS, partial(sweep.time_list, "resources/list"))


def lifetime_rows(sweep: Sweep) -> Iterator[Timing]:
    """Starting and diagnosing, by the number of tools and of variables in `env`."""
    start = sweep.both("Start, by tools", ITEMS, sweep.time_start)
    yield start
    starting, variables = "starting the server alone", (3, 300, 3_000)
    restart = over(ITEMS, lambda n: sweep.time_own_tool("restart", n, 0))
    yield Timing("Restart, by tools", "MCP", restart, starting, start.floor)
    yield Timing("Status, by tools", "CLI", over(ITEMS, lambda n: sweep.time_status(n, 0)), starting, start.floor)
    status = over(variables, partial(sweep.time_status, 15))
    yield Timing("Status, by variables", "CLI", status, starting, (start.floor[0],) * 3)
    status = over(variables, partial(sweep.time_own_tool, "status", 15))
    with sweep.start(False) as server:
        floor = over(variables, lambda n: time_exchange(server, [call(bytes=1_000 + 25 * n)]))
    yield Timing("Status, by variables", "MCP", status, "a reply of that size", floor)


def library_rows() -> Iterator[Timing]:
    """The rows that `cargo bench` prints."""
    printed = subprocess.check_output(peers.bench("cbm"), cwd=peers.REPOSITORY)
    for row in map(json.loads, printed.splitlines()):
        yield Timing(row["feature"], "library", tuple(row["ours"]), DIRECT, tuple(row["floor"]))


def timings(scratch: Path) -> Iterator[Timing]:
    """Every row."""
    sweep = Sweep(scratch)
    yield from relay_rows(sweep)
    yield from lifetime_rows(sweep)
    yield from library_rows()
