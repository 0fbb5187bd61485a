"""Times the decoder, the command line and the tools on results of unusual shapes, from a fake server."""

from __future__ import annotations

import json
import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import measure
import nebula as compare
import peers

from sweeps import Timing

SCALES = (0.01, 1, 10)
QUICK_BENCH = ["--warm-up-time=0.02", "--measurement-time=0.05", "--nresamples=1001"]
RUNS = 3
# The fake server answers `DESC GRAPH TYPE movie_type` with this one.
CATALOG = "movie_type"
DRAWABLE = "mixed-elements"

Row = tuple[str, str, float, str, float]
"""A feature, its interface and its seconds, then its floor's name and seconds."""


def exchange(size: int, times: int = 1) -> float:
    """The seconds that it takes to ask for `size` bytes over loopback and receive them, `times` times."""
    payload, buffer = bytes(size), bytearray(size)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        near, far = socket.create_connection(listener.getsockname()), listener.accept()[0]

    def answer() -> None:
        while far.recv(1):
            far.sendall(payload)

    def ask() -> None:
        for _ in range(times):
            near.send(b"?")
            near.recv_into(buffer, size, socket.MSG_WAITALL)

    with near, far:
        peer = threading.Thread(target=answer)
        peer.start()
        seconds = measure.median_seconds(ask, RUNS)
        near.shutdown(socket.SHUT_WR)
        peer.join()
    return seconds


@dataclass(frozen=True)
class Site:
    """The messages of one scale, and the flags that lead to the server that has them."""

    binary: Path
    folder: Path
    flags: list[str]

    @property
    def env(self) -> dict[str, str]:
        return peers.scratch_environment(self.folder, NEBULA_PASSWORD="nebula")

    def seconds(self, command: measure.Command) -> float:
        return measure.median_cost([measure.run(command, self.folder, self.env) for _ in range(RUNS)]).wall

    def command(self, *arguments: str) -> list[str]:
        return [str(self.binary), *arguments, *self.flags]

    def against_cat(self, feature: str, interface: str, shape: str, *arguments: str) -> Row:
        """The floor moves the message, and as many bytes as the command prints."""
        command = self.command(*arguments)
        measure.run(["sh", "-c", '"$@" > printed', "sh", *command], self.folder, self.env)
        floor = self.seconds(["cat", f"{shape}.bin", "printed"])
        return feature, interface, self.seconds(command), "cat of input and output", floor


def library(milliseconds: Mapping[str, Mapping[str, float]]) -> Iterator[Row]:
    for shape, ways in milliseconds.items():
        for way in ways.keys() - {"copy"} if shape != CATALOG else ():
            yield f"{shape}, {way}", "library", ways[way] / 1e3, "copy of the message", ways["copy"] / 1e3


def results(site: Site, shapes: Sequence[str]) -> Iterator[Row]:
    for shape in shapes:
        for form in ("table", "json", "jsonl", "csv"):
            query = ["query", f"RETURN {shape}", "--format", form]
            yield site.against_cat(f"{shape}, query as {form}", "CLI", shape, *query)
    yield site.against_cat("wide, decode", "CLI", "wide", "decode", "wide.bin")
    yield site.against_cat("schema", "CLI", CATALOG, "schema")
    page = ["--json", "--html", "page.html"]
    yield site.against_cat("query --html", "web", DRAWABLE, "query", f"RETURN {DRAWABLE}", *page)
    yield site.against_cat("decode --html", "web", DRAWABLE, "decode", f"{DRAWABLE}.bin", *page)
    yield site.against_cat("schema --html", "web", CATALOG, "schema", *page)


def scripts(site: Site, scale: float) -> Iterator[Row]:
    start = site.seconds(["true"])
    count = int(500 * scale)
    many = "".join(f"INSERT (@T{{id: {number}}}); // 第 {number} 行\n" for number in range(count))
    lines = "".join(f"(@T{{id: {number}, note: 'this; that'}}),\n" for number in range(count * 20))
    for name, script, trips in (("many statements", many, count), ("one long statement", f"INSERT {lines}();", 1)):
        (site.folder / "script.gql").write_text(script)
        floor = start + exchange(len(script) // trips, trips)
        piped = ["sh", "-c", '"$@" < script.gql', "sh", *site.command("console")]
        for way, command in (("query --file", site.command("query", "--file", "script.gql")), ("console", piped)):
            yield f"{name}, {way}", "CLI", site.seconds(command), "loopback exchange", floor
    yield "status", "CLI", site.seconds(site.command("status")), "process start", start


def tools(site: Site, shapes: Sequence[str], scale: float) -> Iterator[Row]:
    def size(shape: str) -> int:
        return (site.folder / f"{shape}.bin").stat().st_size

    def row(feature: str, action: Callable[[], object], received: int, trips: int = 1) -> Row:
        return feature, "MCP", measure.median_seconds(action, RUNS), "loopback exchange", exchange(received, trips)

    with measure.Server(site.command("serve"), site.folder, site.env) as server:
        connection = compare.connect(server)

        def execute(gql: str, **more: Any) -> Callable[[], object]:
            return partial(server.call, "nebula_execute", {"connectionId": connection, "gql": gql, **more})

        def in_new_session(*names: str) -> None:
            arguments = {"connectionId": compare.connect(server)}
            for name in (*names, "nebula_disconnect"):
                server.call(name, arguments)

        for shape in shapes:
            # A name with a dash needs its quotes.
            gql = f"RETURN `{shape}`"
            yield row(f"{shape}, execute", execute(gql), size(shape))
            yield row(f"{shape}, execute for 10,000 rows", execute(gql, maxRows=10_000), size(shape))
        parameters = {"names": [f"name {number}" for number in range(int(20_000 * scale))]}
        bound = execute("FOR name IN $names RETURN 1", parameters=parameters)
        yield row("execute with a long parameter", bound, len(json.dumps(parameters)))
        yield row("connect and disconnect", in_new_session, 100, 2)
        yield row("connect, schema and disconnect", partial(in_new_session, "nebula_schema"), size(CATALOG))


def at_scale(binary: Path, folder: Path, scale: float) -> dict[tuple[str, str, str], tuple[float, float]]:
    folder.mkdir()
    milliseconds = compare.bench(folder, *QUICK_BENCH, NEBULA_BENCH_UNUSUAL="1", NEBULA_BENCH_SCALE=str(scale))
    shapes = [shape for shape in milliseconds if shape != CATALOG]
    with compare.fake_server(binary, folder) as flags:
        site = Site(binary, folder, flags)
        rows = [*library(milliseconds), *results(site, shapes), *scripts(site, scale), *tools(site, shapes, scale)]
    return {(feature, interface, name): (ours, floor) for feature, interface, ours, name, floor in rows}


def timings(scratch: Path) -> Iterator[Timing]:
    binary = peers.ours("nebula")
    small, large, tenfold = (at_scale(binary, scratch / str(scale), scale) for scale in SCALES)
    for key in small:
        feature, interface, floor_name = key
        ours, floor = zip(small[key], large[key], tenfold[key], strict=True)
        yield Timing(feature, interface, ours, floor_name, floor)
