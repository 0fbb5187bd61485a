"""The wiki at 100, 10,000 and 100,000 generated pages, through its command line, MCP and the web API.

Each page has about 1.5 KB of made-up words, half of the pages in Chinese characters, and six links: by path, by
bare name, and to a few much-linked pages. The library's rows come from `cargo bench --bench knowledge`, which
generates a like vault of its own.
"""

from __future__ import annotations

import http.client
import http.server
import itertools
import json
import os
import random
import re
import shutil
import string
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

import measure
import peers

from sweeps import Timing

SIZES = (100, 10_000, 100_000)
CATEGORIES = ("概念", "人物", "事物", "事件")
READ, STAT, REWRITE, ONE = "read every file", "stat every file", "write index.md", "read one page"
COLD_WRITE = f"{STAT}, {REWRITE}"

Row = tuple[str, str, str, float]
"""A feature, an interface, the name of a floor, and our seconds."""


class Prose:
    """Sentences whose words fall off in frequency as real ones do."""

    def __init__(self) -> None:
        self.rng = rng = random.Random(2)
        latin = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(40_000)]
        han = ["".join(chr(0x4E00 + int(3000 ** rng.random())) for _ in range(2)) for _ in range(40_000)]
        self.sentences = [
            [gap.join(words[int(len(words) ** rng.random()) - 1] for _ in range(16)) + stop for _ in range(20_000)]
            for words, gap, stop in ((latin, " ", ". "), (han, "", "。"))
        ]

    def text(self, language: int, sentences: int) -> str:
        return "".join(self.rng.choices(self.sentences[language % 2], k=sentences)).strip()


def name(number: int) -> str:
    return f"Entry {number}"


def page_id(number: int) -> str:
    return f"wiki/{CATEGORIES[number % 4]}/{name(number)}"


def generate(vault: Path, pages: int, prose: Prose) -> None:
    for category in CATEGORIES:
        (vault / "wiki" / category).mkdir(parents=True)
    for number in range(pages):
        text, other = partial(prose.text, number), partial(prose.rng.randrange, pages)
        links = [page_id(other()) for _ in range(3)] + [name(other()), name(other()), name(other() % 20)]
        (vault / f"{page_id(number)}.md").write_text(
            f'---\ntitle: "{name(number)}"\nsummary: "{text(1)}"\n---\n# {name(number)}\n\n'
            f"## 定义\n\n{text(8)}\n\n## 关键点\n\n- {text(1)}\n- {text(1)}\n\n## 关联\n\n"
            + "".join(f"- [[{link}]]\n" for link in links)
        )


class Model(http.server.BaseHTTPRequestHandler):
    """Files every note under a new page at once, so that only the organizer's own work is timed."""

    numbers = itertools.count()

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        page = {"title": f"Subject {next(self.numbers)}", "keyPoints": ["A point"], "relations": [name(30)]}
        body = json.dumps({"choices": [{"message": {"content": json.dumps({"pages": [page]})}}]}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class Wiki:
    """One generated vault, and the ways to ask it."""

    def __init__(self, home: Path, pages: int, prose: Prose, model_port: int) -> None:
        self.home, self.vault, self.prose = home, home / "vault", prose
        self.env = peers.scratch_environment(home)
        self.command: list[str | Path] = [peers.ours("knowledge"), "--root", self.vault]
        self.runs = 3 if pages > SIZES[1] else 7
        generate(self.vault, pages, prose)
        (home / "model.yml").write_text(f"baseUrl: http://127.0.0.1:{model_port}\nmodel: instant\n")
        os.sync()

    def median(self, action: Callable[[], object]) -> float:
        return measure.median_seconds(action, self.runs)

    def run(self, *arguments: str) -> float:
        return measure.run([*self.command, *arguments], self.home, self.env).wall

    def edit(self, link: str) -> None:
        with (self.vault / f"{page_id(41)}.md").open("a") as page:
            page.write(f"\n{self.prose.text(0, 1)}{link}\n")

    def command_line(self) -> Iterator[Row]:
        yield "First index", "CLI", READ, self.run("search", self.prose.text(0, 1))
        for feature, arguments in [
            ("search", [self.prose.text(1, 1)]),
            ("read", [name(40)]),
            ("index", []),
            ("graph", [name(40)]),
            ("check", []),
            ("status", []),
        ]:
            yield feature, "CLI", STAT, self.median(partial(self.run, feature, *arguments))
        yield "save", "CLI", COLD_WRITE, self.median(lambda: self.run("save", self.prose.text(0, 9)))
        yield "organize, for each job", "CLI", REWRITE, self.run("--config", "model.yml", "organize") / self.runs
        yield "delete", "CLI", COLD_WRITE, self.run("delete", name(50))
        yield "undo", "CLI", COLD_WRITE, self.run("undo")

    def mcp(self) -> Iterator[Row]:
        with measure.Server([*self.command, "serve"], self.home, self.env) as server:

            def search() -> str:
                return server.call("knowledge_search", {"query": self.prose.text(0, 1)})

            search()
            yield "Start to first search", "MCP", STAT, server.age()
            yield "search", "MCP", ONE, self.median(search)
            calls: list[tuple[str, str, dict[str, Any]]] = [
                ("index", "index", {}),
                ("read", "read", {"path": name(40)}),
                ("graph", "graph", {"path": name(40)}),
                ("graph, 5 layers", "graph", {"depth": 5}),
            ]
            for feature, tool, arguments in calls:
                yield feature, "MCP", ONE, self.median(partial(server.call, f"knowledge_{tool}", arguments))
            yield "Edit, then search", "MCP", ONE, self.median(partial(self.after_edit, search))
            graph = partial(server.call, "knowledge_graph", {"path": name(40)})
            yield "Edit, then graph", "MCP", ONE, self.median(partial(self.after_edit, graph))
            link = f"[[{name(7)}]]"
            yield "New link, then graph", "MCP", ONE, self.median(partial(self.after_edit, graph, link))

    def after_edit(self, ask: Callable[[], object], link: str = "") -> None:
        self.edit(link)
        ask()

    @contextmanager
    def api(self) -> Iterator[Callable[..., bytes]]:
        command = [*self.command, "web", "--json"]
        with measure.running(command, env=self.env, stderr=subprocess.DEVNULL) as output:
            url = urlsplit(json.loads(output.readline())["url"])
            headers = {"x-dsh-token": parse_qs(url.query)["token"][0], "content-type": "application/json"}
            connection = http.client.HTTPConnection(url.netloc)

            def ask(route: str, body: Any = None) -> bytes:
                method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
                connection.request(method, f"{url.path}api/{route}", sent, headers)
                response = connection.getresponse()
                answer = response.read()
                if response.status != 200:
                    raise RuntimeError(f"{route} failed: {answer[:500]!r}")
                return answer

            yield ask

    def web(self) -> Iterator[Row]:
        with self.api() as ask:
            ask("search?q=start")
            yield "search", "web", ONE, self.median(lambda: ask(f"search?q={quote(self.prose.text(1, 1))}"))
            yield "status", "web", ONE, self.median(partial(ask, "status"))
            yield "page", "web", ONE, self.median(partial(ask, f"page?path={quote(page_id(40))}"))
            yield "Whole graph", "web", READ, self.median(partial(ask, "graph"))
            yield "save", "web", REWRITE, self.median(lambda: ask("save", {"text": self.prose.text(1, 9)}))
            yield "delete", "web", REWRITE, measure.median_seconds(partial(ask, "delete", {"path": name(51)}), 1)
            yield "undo", "web", REWRITE, measure.median_seconds(partial(ask, "undo", {}), 1)

    def floors(self) -> dict[str, float]:
        index = (self.vault / "index.md").read_bytes()

        def find(*action: str) -> float:
            started = time.perf_counter()
            subprocess.run(["find", self.vault, "-name", "*.md", *action], stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - started

        def rewrite() -> None:
            with (self.home / "new").open("wb") as file:
                file.write(index)
                file.flush()
                os.fsync(file.fileno())
            (self.home / "new").replace(self.home / "old")

        stat, written = self.median(partial(find, "-printf", "%C@")), self.median(rewrite)
        one = self.median((self.vault / f"{page_id(40)}.md").read_bytes)
        read = find("-exec", "cat", "{}", "+")
        return {READ: read, STAT: stat, REWRITE: written, COLD_WRITE: stat + written, ONE: one}


def library(pages: int) -> Iterator[Row]:
    command = peers.bench("knowledge", str(pages))
    table = subprocess.run(command, cwd=peers.REPOSITORY, check=True, stdout=subprocess.PIPE, text=True).stdout
    milliseconds = dict(re.findall(r"\| (.+) \| ([0-9.]+) ms", table))
    for feature, floor in [
        ("First index", READ),
        ("Open from the caches", STAT),
        ("Search", ONE),
        ("Local graph, 2 layers", ONE),
        ("Whole graph", READ),
        ("Save", REWRITE),
        ("Organizer job, less the model", REWRITE),
    ]:
        yield feature, "library", floor, float(milliseconds[feature]) / 1e3


def timings(scratch: Path) -> Iterable[Timing]:
    prose, rows, floors = Prose(), [], []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        for pages in SIZES:
            wiki = Wiki(scratch / str(pages), pages, prose, model.server_port)
            rows.append([*wiki.command_line(), *wiki.mcp(), *wiki.web()])
            floors.append(wiki.floors())
            shutil.rmtree(wiki.home)
            rows[-1] += library(pages)
        model.shutdown()
    for (feature, interface, floor, small), (*_, large), (*_, largest) in zip(*rows, strict=True):
        plain = (floors[0][floor], floors[1][floor], floors[2][floor])
        yield Timing(feature, interface, (small, large, largest), floor, plain)
