#!/usr/bin/env python3
"""Make search questions from a repository's history, for score.py.

    from_history.py REPOSITORY NAME CACHE --tool PATH [--back N] [--limit N] > questions.jsonl

The tree of N commits ago is written to CACHE/NAME. Each later commit that changes one or two functions of one
source file gives a question: its subject, with those functions as the answer.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

CHORE = re.compile(r"(?i)typo|chore|refactor|lint|docs?\b|revert|bump|release|style|comment")
TEST = re.compile(r"test|spec")
CALLABLE = {"function", "method", "constructor", "property"}
TELLING_LINE = 13  # characters; a shorter line says little about where it is

Function = tuple[int, int, str]  # its first line, its last line and its name


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def functions_by_file(tool: Path, root: Path) -> dict[str, list[Function]]:
    subprocess.run([tool, "build", "--no-viz", "."], cwd=root, check=True, capture_output=True)
    functions = defaultdict(list)
    for node in json.loads((root / "graphify-out/graph.json").read_text())["nodes"]:
        details = node["dsh"]
        if details["kind"] in CALLABLE and not TEST.search(node["source_file"]):
            functions[node["source_file"]].append((details["lines"][0], details["lines"][-1], details["name"]))
    return functions


def changed_functions(diff: str, text: str, functions: list[Function]) -> set[Function]:
    """The outermost functions of the old tree that hold a line which the diff removes or adjoins."""
    lines = [line.strip() for line in text.split("\n")]
    changed = set()
    for line in diff.split("\n")[4:]:
        old = line[1:].strip()
        if line.startswith(("-", " ")) and len(old) >= TELLING_LINE and lines.count(old) == 1:
            number = lines.index(old) + 1
            holders = [function for function in functions if function[0] <= number <= function[1]]
            if holders:
                changed.add(max(holders, key=lambda function: function[1] - function[0]))
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("name")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--tool", type=Path, required=True, help="the dsh-graphify binary")
    parser.add_argument("--back", type=int, default=800, help="how many commits to go back")
    parser.add_argument("--limit", type=int, default=60, help="the most questions")
    args = parser.parse_args()

    *later, base = git(args.repository, "rev-list", "--first-parent", f"-{args.back}", "HEAD").split()
    root = args.cache / args.name
    root.mkdir(parents=True)
    tree = subprocess.run(["git", "-C", args.repository, "archive", base], capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", root], input=tree.stdout, check=True)
    functions = functions_by_file(args.tool.resolve(), root)

    made = 0
    for commit in reversed(later):
        subject, *paths = git(args.repository, "show", "--name-only", "--format=%s", commit).split("\n")
        sources = [path for path in paths if path in functions]
        if len(sources) != 1 or CHORE.search(subject):
            continue
        diff = git(args.repository, "diff", "-U1", f"{commit}^", commit, "--", sources[0])
        changed = changed_functions(diff, (root / sources[0]).read_text(errors="replace"), functions[sources[0]])
        if not 1 <= len(changed) <= 2:
            continue
        subject = re.sub(r"\s*\(?#\d+\)?", "", subject)
        answer = [{"name": name, "start": start, "end": end} for start, end, name in sorted(changed)]
        origin = {"id": commit[:10], "project": args.name, "corpus": args.name}
        print(json.dumps(origin | {"title": subject, "text": subject, "file": sources[0], "functions": answer}))
        made += 1
        if made == args.limit:
            break


if __name__ == "__main__":
    main()
