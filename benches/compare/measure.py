"""Times commands and MCP servers, and prints ratios against their targets. Linux only."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """Seconds of wall and CPU time, and the peak memory of the largest process."""

    wall: float
    cpu: float
    megabytes: float


def run(command: Command, cwd: Path, env: Mapping[str, str]) -> Cost:
    """Run a command that must succeed."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read().decode(errors='replace')[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextmanager
def running(command: Command, **options: Any) -> Iterator[IO[str]]:
    """Keep a program running for the length of the block, and yield its output. `options` go to `Popen`."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert process.stdout
            yield process.stdout
        finally:
            process.terminate()


def commit_all(root: Path, env: Mapping[str, str]) -> None:
    """Make a folder a git repository with one commit."""
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "corpus"]):
        run(["git", *step], root, env)


def median_cost(costs: Sequence[Cost]) -> Cost:
    """The median of each figure."""
    return Cost(*(statistics.median(getattr(c, name) for c in costs) for name in ("wall", "cpu", "megabytes")))


def median_seconds(action: Callable[[], object], runs: int) -> float:
    """The median wall time of `action`."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


class Server:
    """A stdio MCP server, after its handshake."""

    def __init__(self, command: Command, cwd: Path, env: Mapping[str, str]) -> None:
        self.started = time.perf_counter()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=1 << 20
        )
        self.last_id = 0
        client = {"name": "compare", "version": "0"}
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: Mapping[str, Any]) -> None:
        """Write one message."""
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Mapping[str, Any]) -> Any:
        """Return the result of a request that must succeed."""
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == self.last_id and "method" not in message:
                if "error" in message or message["result"].get("isError"):
                    raise RuntimeError(f"{method} failed: {line[:2000]!r}")
                return message["result"]
        raise RuntimeError(f"{self.process.args!r} exited")

    def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """Return the text of a tool call."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        return "\n".join(block.get("text", "") for block in result["content"])

    def age(self) -> float:
        """Seconds since the process was started."""
        return time.perf_counter() - self.started

    def peak_megabytes(self, *, descendants: bool = True) -> float:
        """Peak resident memory. Descendants count for a peer whose launcher starts the real server."""
        return peak_megabytes(self.process.pid, descendants=descendants)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def peak_megabytes(pid: int, *, descendants: bool) -> float:
    """The peak resident memory of a process, or of the largest in its tree."""
    folder = Path("/proc", str(pid))
    lines = (folder / "status").read_text().splitlines()
    peaks = [int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")]
    for listing in folder.glob("task/*/children") if descendants else ():
        peaks += [peak_megabytes(int(child), descendants=True) for child in listing.read_text().split()]
    return max(peaks, default=0.0)


def print_header() -> None:
    """Start a Markdown table for `print_row`."""
    print("| Measure | Ours | Peer | Peer's figure | Ratio | Target |\n|---|---|---|---|---|---|", flush=True)


def print_row(measure: str, unit: str, ours: float, peer: str, theirs: float, target: float | None) -> None:
    """Print one comparison in which less is better. `target` is the ratio to reach."""
    ratio = theirs / ours
    goal = "" if target is None else f"{target:g}x{'' if ratio >= target else ', missed'}"
    print(f"| {measure} | {ours:.4g} {unit} | {peer} | {theirs:.4g} {unit} | {ratio:.1f}x | {goal} |", flush=True)
