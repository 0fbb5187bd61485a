#!/usr/bin/env python3
"""Compare the embedded indexer's definitions with Graphify's, on the corpora of definitions.json.

    definitions.py CACHE [NAME ...] --ours DSH_GRAPHIFY --graphify GRAPHIFY [--misses]

A node of Graphify's is a real definition if its name is written within a few lines of where it
says, and that line does not merely mention it, as an import does. We have it if one of ours has
its name and file; a C or C++ prototype may have its definition in another file.
Graphify's graphs are kept in CACHE, since it is slow.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from corpora import Corpus, fetch

TARGET = 95.0
EXTENSIONS = {
    "c": ".c .h",
    "cpp": ".cc .cpp .h",
    "csharp": ".cs",
    "kotlin": ".kt",
    "lua": ".lua",
    "php": ".php",
    "ruby": ".rb",
    "shell": ".sh .bash",
    "swift": ".swift",
    "zig": ".zig",
}
# Attributes and annotations come between the start of a definition and its name.
HEADER_LINES = 8
# Imports, namespaces, extensions, forward declarations and the supertypes of anonymous objects.
MENTION = re.compile(
    r"^\s*(\w+ )?(import|namespace|extension) |^\s*(class|struct) \w+;|^typedef struct (\w+) \4;|\bobject : "
)


class Definition(NamedTuple):
    file: str
    name: str
    line: int


def build(corpus: Path, command: list[str]) -> Any:
    """Run an indexer on a copy of the corpus with a scratch home, and return its graph."""
    with tempfile.TemporaryDirectory() as home:
        copy = shutil.copytree(corpus, Path(home, "corpus"), symlinks=True)
        env = {"HOME": home, "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
        subprocess.run(command, cwd=copy, env=env, check=True, capture_output=True)
        return json.loads((copy / "graphify-out/graph.json").read_text(encoding="utf-8"))


def definitions(graph: Any, extensions: list[str]) -> Iterator[Definition]:
    for node in graph["nodes"]:
        file, label = node.get("source_file") or "", node["label"]
        line = re.search(r"\d+", node.get("source_location") or "")
        if line and Path(file).suffix in extensions and not label.endswith(Path(file).name):
            name = re.split(r"[.:\\]", label.split("(")[0])[-1]
            yield Definition(file, name.rstrip("!").replace(" ", ""), int(line[0]))


def header(corpus: Path, definition: Definition) -> list[str]:
    lines = (corpus / definition.file).read_text(encoding="utf-8", errors="replace").split("\n")
    return lines[definition.line - 1 :][:HEADER_LINES]


def is_real(corpus: Path, definition: Definition) -> bool:
    lines = header(corpus, definition)
    return definition.name in "".join(lines).replace(" ", "") and not MENTION.search(lines[0])


def is_prototype(corpus: Path, definition: Definition) -> bool:
    declared = re.match(r"[^{;]*\([^{;]*;", "".join(header(corpus, definition)))
    return definition.file.endswith(".h") and declared is not None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cache", type=Path, help="folder to fetch into")
    parser.add_argument("names", nargs="*", help="corpora to compare (default: all)")
    parser.add_argument("--ours", type=Path, required=True, help="the dsh-graphify binary")
    parser.add_argument("--graphify", type=Path, required=True, help="the graphify program")
    parser.add_argument("--misses", action="store_true", help="list what only Graphify has")
    args = parser.parse_intermixed_args()
    cache = args.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)

    status = 0
    print("| Language | Corpus | Graphify's | Of those, ours | All of ours |\n|---|---|---|---|---|")
    for entry in json.loads(Path(__file__).with_name("definitions.json").read_text(encoding="utf-8")):
        corpus = Corpus(**entry)
        if args.names and corpus.name not in args.names:
            continue
        folder, kept = fetch(corpus, cache), cache / f"{corpus.name}.graphify.json"
        if not kept.exists():
            command = [str(args.graphify.absolute()), ".", "--code-only", "--no-cluster"]
            kept.write_text(json.dumps(build(folder, command)), encoding="utf-8")
        extensions = EXTENSIONS[corpus.language].split()
        listed = definitions(json.loads(kept.read_text(encoding="utf-8")), extensions)
        theirs = [one for one in listed if is_real(folder, one)]
        ours = list(definitions(build(folder, [str(args.ours.absolute()), "build"]), extensions))
        found = {(one.file, one.name) for one in ours}
        names = {one.name for one in ours}
        misses = [one for one in theirs if (one.file, one.name) not in found]
        misses = [one for one in misses if not (one.name in names and is_prototype(folder, one))]
        share = 100 * (1 - len(misses) / len(theirs))
        print(f"| {corpus.language} | {corpus.name} | {len(theirs)} | {share:.1f}% | {len(ours)} |", flush=True)
        for miss in misses if args.misses else []:
            print(f"{corpus.name}/{miss.file}:{miss.line} {miss.name}", file=sys.stderr)
        status |= share < TARGET
    return status


if __name__ == "__main__":
    sys.exit(main())
