#!/usr/bin/env python3
"""Make search questions from a repository's history, for score.py.

    from_history.py REPOSITORY NAME CACHE --tool PATH [--back N] [--limit N] [--body N] > questions.jsonl

The tree of N commits ago is written to CACHE/NAME. Each later commit that changes one or two functions of one
source file gives a question. Its subject is the title, its whole message stands in for an issue, and those
functions are the answer.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

CHORE = re.compile(r"(?i)typo|chore|refactor|lint|doc(s?\b|string)|revert|bump|release|style|comment|clean|typing")
TEST = re.compile(r"(?i)test|spec\b|bench|example")
# Trailers, and the list of commits that a squashed pull request had.
NO_DESCRIPTION = re.compile(r"(?im)^(([\w-]+-(by|id|url|sha|request)|fixes|closes|refs?|references):|\* ).*$")
CALLABLE = {"function", "method", "constructor", "property"}
TELLING_LINE = 13  # characters; a shorter line says little about where it is

Function = tuple[int, int, str]  # its first line, its last line and its name


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def check_out(repository: Path, commit: str, root: Path) -> None:
    root.mkdir(parents=True)
    # A repository may leave its tests out of archives, so the files are taken through an index.
    options = ["git", "-C", str(repository), f"--work-tree={root.resolve()}"]
    environment = {"GIT_INDEX_FILE": f"{root.resolve()}.index"}
    subprocess.run([*options, "read-tree", commit], env=environment, check=True)
    # A partial clone may lack large files. Git names those, and writes the rest.
    subprocess.run([*options, "checkout-index", "--all"], env=environment, check=False)
    Path(environment["GIT_INDEX_FILE"]).unlink()


def functions_by_file(tool: Path, root: Path) -> dict[str, list[Function]]:
    subprocess.run([tool, "build", "--no-viz", "."], cwd=root, check=True, capture_output=True)
    functions = defaultdict(list)
    for node in json.loads((root / "graphify-out/graph.json").read_text())["nodes"]:
        details = node["dsh"]
        if details["kind"] in CALLABLE and not TEST.search(node["source_file"]):
            functions[node["source_file"]].append((details["lines"][0], details["lines"][-1], details["name"]))
    return functions


def changed_functions(diff: str, text: str, functions: list[Function]) -> set[Function]:
    """The old tree's outermost functions with a line that a hunk removes, or else with lines on both its sides."""
    lines = [line.strip() for line in text.split("\n")]

    def holders(hunk: list[str], sign: str) -> list[Function]:
        olds = (line[1:].strip() for line in hunk if line.startswith(sign))
        numbers = [lines.index(old) + 1 for old in olds if len(old) >= TELLING_LINE and lines.count(old) == 1]
        around = ([one for one in functions if one[0] <= number <= one[1]] for number in numbers)
        return [max(each, key=lambda function: function[1] - function[0]) for each in around if each]

    changed = set()
    for text_of_hunk in diff.split("\n@@")[1:]:
        hunk = text_of_hunk.split("\n")[1:]
        beside = holders(hunk, " ")
        changed.update(holders(hunk, "-") or (beside if len(beside) > 1 and len(set(beside)) == 1 else []))
    return changed


def questions(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    base = git(args.repository, "rev-list", "--first-parent", f"-{args.back}", "HEAD").split()[-1]
    root = args.cache / args.name
    check_out(args.repository, base, root)
    functions = functions_by_file(args.tool.resolve(), root)

    options = ["--no-merges", "--no-renames", "--reverse", "--name-only", "--format=%x00%H%x01%s%x01%b%x01"]
    for entry in git(args.repository, "log", *options, f"{base}..HEAD").split("\0")[1:]:
        commit, subject, body, paths = entry.split("\x01")
        body = NO_DESCRIPTION.sub("", body).strip()
        sources = [path for path in paths.split("\n") if path in functions]
        if len(sources) != 1 or CHORE.search(subject) or len(body) < args.body:
            continue
        diff = git(args.repository, "diff", "-U3", f"{commit}^", commit, "--", sources[0])
        changed = changed_functions(diff, (root / sources[0]).read_text(errors="replace"), functions[sources[0]])
        if 1 <= len(changed) <= 2:
            title = re.sub(r"\s*\(?#\d+\)?", "", subject)
            yield {
                "id": commit[:10],
                "project": args.name,
                "corpus": args.name,
                "title": title,
                "text": f"{title}\n{body}".strip(),
                "file": sources[0],
                "functions": [{"name": name, "start": start, "end": end} for start, end, name in sorted(changed)],
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("name")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--tool", type=Path, required=True, help="the dsh-graphify binary")
    parser.add_argument("--back", type=int, default=800, help="how many commits to go back")
    parser.add_argument("--limit", type=int, default=60, help="the most questions")
    parser.add_argument("--body", type=int, default=0, help="the fewest characters of a message below its subject")
    args = parser.parse_args()
    for question in islice(questions(args), args.limit):
        print(json.dumps(question))


if __name__ == "__main__":
    main()
