"""dsh-knowledge beside qmd in keyword mode, on one generated vault.

Usage: DSH_GRAPHS_SHARED=DIR python3 benches/compare/knowledge.py [PAGES]

The pages are in the wiki's format, half Chinese and half English, with about 2 KB and six links
each. Their sentences are drawn from the XQuAD and CMRC 2018 paragraphs in DIR/retrieval.
"""

from __future__ import annotations

import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import measure
import peers

CATEGORIES = ["概念", "人物", "事物", "事件"]
SHARED = Path(os.environ.get("DSH_GRAPHS_SHARED") or peers.REPOSITORY.parent / "shared")
QUERIES = 30


def texts(*files: str) -> list[str]:
    """The `text` of each line of these files in the retrieval folder."""
    lines = [line for file in files for line in (SHARED / "retrieval" / file).read_text().splitlines()]
    return [json.loads(line)["text"] for line in lines]


def sentences(*files: str) -> list[str]:
    """The sentences of those texts."""
    pieces = (piece.strip() for text in texts(*files) for piece in re.split(r"(?<=。)|(?<=\.) |\n", text))
    return [piece for piece in pieces if len(piece) > 20]


def generate(vault: Path, pages: int, rng: random.Random) -> list[str]:
    """Write the vault, and return short keyword queries that have an answer in it."""
    pools = [sentences("xquad-zh/docs.jsonl", "cmrc2018-dev/docs.jsonl"), sentences("xquad-en/docs.jsonl")]

    def keyword(language: int) -> str:
        pattern = ["[一-鿿]{4}", "[A-Za-z]{5,} [A-Za-z]{5,}"][language]
        while not (found := re.findall(pattern, rng.choice(pools[language]))):
            pass
        return str(rng.choice(found))

    titles = [f"{keyword(number % 2)} {number}" for number in range(pages)]
    ids = [f"wiki/{rng.choice(CATEGORIES)}/{title}" for title in titles]
    for number, (title, page) in enumerate(zip(titles, ids, strict=True)):
        summary, *rest = rng.sample(pools[number % 2], 10)
        front = {"title": title, "category": page.split("/")[1], "summary": summary[:120]}
        lines = ["---", *(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in front.items())]
        lines += ["---", f"# {title}", "", "## 定义", "", " ".join(rest[:5]), "", "## 关键点", ""]
        lines += [*(f"- {point}" for point in rest[5:]), "", "## 资料补充", "", "- （暂无）", "", "## 关联", ""]
        lines += [f"- [[{ids[other]}|{titles[other]}]]" for other in rng.sample(range(pages), 6)]
        (vault / page).parent.mkdir(parents=True, exist_ok=True)
        (vault / f"{page}.md").write_text("\n".join(lines) + "\n")
    return [keyword(number % 2) for number in range(QUERIES)]


@dataclass(frozen=True)
class Serving:
    """Medians over five starts: seconds to the first answer, seconds a search, and peak memory."""

    start: float
    search: float
    megabytes: float


def serving(
    command: measure.Command,
    home: Path,
    env: Mapping[str, str],
    search: Callable[[measure.Server, str], str],
    queries: list[str],
) -> Serving:
    """Start a server whose index is built, and search it."""
    starts, searches, peaks = [], [], []
    for _ in range(5):
        with measure.Server(command, home, env) as server:
            if "wiki/" not in search(server, queries[1]):
                raise RuntimeError(f"{command} found nothing")
            starts.append(server.age())
            for query in queries:
                started = time.perf_counter()
                search(server, query)
                searches.append(time.perf_counter() - started)
            peaks.append(server.peak_megabytes())
    return Serving(statistics.median(starts), statistics.median(searches), statistics.median(peaks))


def ask_ours(server: measure.Server, query: str) -> str:
    """Search dsh-knowledge."""
    return server.call("knowledge_search", {"query": query, "limit": 10})


def ask_qmd(server: measure.Server, query: str) -> str:
    """Search qmd by keyword, which needs no model."""
    return server.call("query", {"searches": [{"type": "lex", "query": query}], "rerank": False, "limit": 10})


def compare(home: Path, pages: int) -> None:
    """Print the comparison, and then the figures that qmd has no counterpart for."""
    vault, env = home / "vault", peers.scratch_environment(home)
    ours: list[str | Path] = [peers.ours("knowledge"), "--root", vault]
    package = peers.install("npm_peer", "qmd", "@tobilu/qmd@2.8.3") / "node_modules/@tobilu/qmd"
    # Its launcher only starts this file, so calling it directly spares qmd one process.
    qmd = [peers.node(), package / "dist/cli/qmd.js"]
    queries = generate(vault, pages, random.Random(1))
    os.sync()

    def first_index() -> measure.Cost:
        shutil.rmtree(vault / ".dsh-knowledge", ignore_errors=True)
        return measure.run([*ours, "search", queries[0]], home, env)

    our_index = measure.median_cost([first_index() for _ in range(3)])
    their_index = measure.run([*qmd, "collection", "add", vault, "--name", "v"], home, env)
    us = serving([*ours, "serve"], home, env, ask_ours, queries)
    them = serving([*qmd, "mcp"], home, env, ask_qmd, queries)
    measure.print_header()
    measure.print_row("First index", "s", our_index.wall, "qmd", their_index.wall, 10)
    measure.print_row("First index, peak memory", "MB", our_index.megabytes, "qmd", their_index.megabytes, 2)
    measure.print_row("Start to first answer", "ms", us.start * 1e3, "qmd", them.start * 1e3, 3)
    measure.print_row("Warm search through MCP", "ms", us.search * 1e3, "qmd", them.search * 1e3, 5)
    measure.print_row("Server's peak memory", "MB", us.megabytes, "qmd", them.megabytes, 2)

    questions = texts("xquad-en/queries.jsonl")[::60] + texts("xquad-zh/queries.jsonl")[::60]
    print("\n| Ours alone | Median |\n|---|---|")
    asked = serving([*ours, "serve"], home, env, ask_ours, questions)
    print(f"| Whole question through MCP | {asked.search * 1e3:.2f} ms |")
    with measure.Server([*ours, "serve"], home, env) as server:
        page = next(vault.glob("wiki/*/*.md")).stem
        for tool, arguments in [("index", {}), ("graph", {}), ("read", {"path": page})]:
            seconds = measure.median_seconds(partial(server.call, f"knowledge_{tool}", arguments), 21)
            print(f"| `knowledge_{tool}` | {seconds * 1e3:.2f} ms |")
    for command in (["search", queries[0]], ["graph", "--depth", "1"], ["check"], ["save", questions[0]]):
        cost = measure.median_cost([measure.run([*ours, *command], home, env) for _ in range(7)])
        print(f"| `dsh-knowledge {command[0]}`, whole process | {cost.wall * 1e3:.0f} ms |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
