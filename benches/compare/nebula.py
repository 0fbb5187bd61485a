"""Times our decoder and the official Python client on the same bytes, then whole `query` commands."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import measure
import peers

# How many times faster than Python owned rows must be.
SHAPES = {"scalars": 150, "strings": 150, "nodes": 150, "paths": 150, "embeddings": 45}
WAYS = ["copy", "rows", "columns", "arrow", "json", "csv", "table", "serde", "receive", "loopback"]

OFFICIAL = """
import sys, time
from nebulagraph_python.proto.graph_pb2 import ExecuteResponse
from nebulagraph_python.result_set import ResultSet
message, times = open(sys.argv[1], "rb").read(), []
for _ in range(2):
    started = time.process_time()
    rows = list(ResultSet(ExecuteResponse.FromString(message)))
    times.append(time.process_time() - started)
    assert rows
    del rows
print(min(times) * 1000)
"""


def bench(folder: Path, *options: str, **variables: str) -> dict[str, dict[str, float]]:
    """Run `cargo bench`, which saves each message in `folder`. Return the best sample of each, in ms."""
    env = {**os.environ, "CRITERION_HOME": str(folder), "NEBULA_BENCH_SAVE": str(folder), **variables}
    measure.run(peers.bench("nebula", *options), peers.REPOSITORY, env)

    def best(shape: str, way: str) -> float:
        samples = json.loads((folder / shape / way / "new/sample.json").read_text())
        return float(min(time / runs for time, runs in zip(samples["times"], samples["iters"], strict=True))) / 1e6

    saved = sorted(folder.glob("*.bin"), key=lambda message: message.stat().st_mtime)
    return {message.stem: {way: best(message.stem, way) for way in WAYS} for message in saved}


@contextmanager
def fake_server(binary: Path, folder: Path) -> Iterator[list[str]]:
    """Serve the messages in `folder` on loopback. Yield the flags that lead `binary` there."""
    # With the benchmarks' package, so that its build of the library is used.
    example = ["-p", "dsh-graphs-benches", "-p", "dsh-nebula-client", "--examples"]
    subprocess.run(["cargo", "build", "--quiet", "--release", *example], cwd=peers.REPOSITORY, check=True)
    with measure.running([binary.parent / "examples/fake_server", "0", folder]) as output:
        host, port = output.readline().strip().split(":")
        yield ["--host", host, "--port", port]


def connect(tools: measure.Server) -> str:
    """Open a session and return its id."""
    text = str(tools.request("tools/call", {"name": "nebula_connect"})["content"][0]["text"])
    return text.partition("connectionId: ")[2].split()[0]


def print_table(headers: list[str], rows: list[list[str]]) -> None:
    """Print a Markdown table."""
    print()
    for row in [headers, ["---"] * len(headers), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def time_queries(folder: Path) -> None:
    """Time whole `query` processes, and tool calls on an open connection."""
    binary, env = peers.ours("nebula"), peers.scratch_environment(folder, NEBULA_PASSWORD="nebula")
    formats = ["table", "json", "jsonl", "csv"]
    with fake_server(binary, folder) as flags:

        def median(name: str, form: str) -> str:
            command = [str(binary), "query", f"RETURN {name}", *flags, "--format", form]
            cost = measure.median_cost([measure.run(command, folder, env) for _ in range(15)])
            return f"{cost.wall * 1000:.0f} ({cost.cpu * 1000:.0f})"

        rows = [[name, *(median(name, form) for form in formats)] for name in ["1", *SHAPES]]
        with measure.Server([binary, "serve", *flags], folder, env) as tools:
            connection = connect(tools)
            for row in rows:
                arguments = {"connectionId": connection, "gql": f"RETURN {row[0]}"}
                seconds = measure.median_seconds(partial(tools.call, "nebula_execute", arguments), 9)
                row.append(f"{seconds * 1000:.3g}")
        time_loads(binary, folder, flags)
    print_table(["Wall (CPU), ms", *(f"`query`, {form}" for form in formats), "`nebula_execute`"], rows)


def time_loads(binary: Path, folder: Path, flags: list[str]) -> None:
    """Time an import and a busy pool against the official client, on one fake server."""
    env = peers.scratch_environment(folder, NEBULA_PASSWORD="nebula")
    address = f"{flags[1]}:{flags[3]}"
    file = folder / "actors.csv"
    actors = (f'{number},"Actor, number {number}",19{number % 90 + 10}-03-09\n' for number in range(200_000))
    file.write_text("id,name,born\n" + "".join(actors))
    importing = [str(binary), "import", str(file), "--node", "Actor", "--on-conflict", "update", *flags]
    jobs = {"Import 200,000 nodes": (importing, ["import", address, str(file)])}
    for statement in ("RETURN 1", "RETURN p"):
        ours = [str(binary.parent / "examples/pool"), f"nebula://{address}", statement, "4000"]
        jobs[f"4,000 of `{statement}` over a pool"] = (ours, ["pool", address, statement, "4000"])
    official = [str(peers.PEERS / "nebula-python/bin/python"), str(Path(__file__).with_name("nebula_official.py"))]
    rows = []
    for name, (command, arguments) in jobs.items():
        cost = measure.median_cost([measure.run(command, folder, env) for _ in range(3)])
        runs = [subprocess.check_output([*official, *arguments], env=env).split() for _ in range(3)]
        wall, cpu = sorted((float(wall), float(cpu)) for wall, cpu in runs)[1]
        times = [f"{cost.wall * 1000:.0f} ({cost.cpu * 1000:.0f})", f"{wall * 1000:.0f} ({cpu * 1000:.0f})"]
        rows.append([name, *times, f"{wall / cost.wall:.1f}x ({cpu / cost.cpu:.1f}x)"])
    print_table(["Wall (CPU), ms", "Ours", "nebula5-python", "Ratio"], rows)


def main() -> None:
    """Print the four tables."""
    subprocess.run([peers.REPOSITORY / ".ci/peers/nebula.sh"], check=True)
    python = peers.PEERS / "nebula-python/bin/python"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = bench(folder)
        measure.print_header()
        for shape, target in SHAPES.items():
            command = [str(python), "-c", OFFICIAL, str(folder / f"{shape}.bin")]
            theirs = float(subprocess.check_output(command, env=peers.scratch_environment(folder)))
            measure.print_row(f"{shape}, owned rows", "ms", ours[shape]["rows"], "nebula5-python", theirs, target)
        rows = [
            [
                shape,
                f"{(folder / f'{shape}.bin').stat().st_size / 1e6:.1f}",
                *(f"{times[way]:.3g}" for way in WAYS),
            ]
            for shape, times in ours.items()
        ]
        print_table(["CPU, ms", "MB", *WAYS], rows)
        time_queries(folder)


if __name__ == "__main__":
    main()
