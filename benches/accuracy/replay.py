#!/usr/bin/env python3
"""Replay a repository's history: does `impact` on a commit's code name the tests that its author changed?

replay.py BINARY REPOSITORY... [--commits N] [--skip N] [--verbose]

A commit counts if it changes source, and changes test files that existed before it. A scratch clone is put at its
parent with only the commit's other files applied, so the tests are as the author found them.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|java|kt|rb|php|cs|rs)$")
SUITE = re.compile(r"(^|/)(test_[^/]*|tests\.py|[^/]*([._-](test|spec|e2e-spec)s?|Tests?|IT)\.\w+)$")
TEST_FOLDER = re.compile(r"(^|/)(tests?|spec|__tests__|e2e|testdata|[^/]*Tests)/")
# A larger commit is a sweep, such as a reformatting, and not one change.
MAX_SOURCE_FILES = 10
MAX_TEST_FILES = 5


@dataclass(frozen=True)
class Commit:
    name: str
    applied: list[str]
    tests: set[str]


@dataclass(frozen=True)
class Outcome:
    commit: Commit
    listed: list[str]

    @property
    def missed(self) -> set[str]:
        return self.commit.tests - set(self.listed)


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def commits(repository: Path) -> Iterator[Commit]:
    """The commits that count, newest first."""
    log = git(repository, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H", "-n", "1500")
    for entry in log.split("\0")[1:]:
        name, *lines = filter(None, entry.splitlines())
        changes = [line.split("\t") for line in lines]
        tests = {path for status, path in changes if status == "M" and SUITE.search(path) and SOURCE.search(path)}
        applied = [path for _, path in changes if not SUITE.search(path) and not TEST_FOLDER.search(path)]
        sources = [path for path in applied if SOURCE.search(path)]
        if 0 < len(sources) <= MAX_SOURCE_FILES and 0 < len(tests) <= MAX_TEST_FILES:
            yield Commit(name, applied, tests)


def replay(binary: Path, clone: Path, commit: Commit) -> Outcome:
    git(clone, "checkout", "--quiet", "--force", "--detach", f"{commit.name}^")
    git(clone, "restore", "--staged", "--worktree", "--source", commit.name, "--", *commit.applied)
    command = [str(binary), "impact", "--json"]
    answer = json.loads(subprocess.run(command, cwd=clone, check=True, capture_output=True, text=True).stdout)
    rows = [row for section in answer["sections"] if section["kind"] == "tests" for row in section["rows"]]
    return Outcome(commit, list(dict.fromkeys(row["file"] for row in rows)))


def summary(name: str, outcomes: list[Outcome]) -> str:
    named = sum(not outcome.missed for outcome in outcomes)
    empty = sum(not outcome.listed for outcome in outcomes)
    median = statistics.median(len(outcome.listed) for outcome in outcomes)
    return f"| {name} | {len(outcomes)} | {named} ({named / len(outcomes):.0%}) | {empty} | {median:g} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=30, help="how many to replay of each repository")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to leave out")
    parser.add_argument("--verbose", action="store_true", help="print each commit whose tests are not all named")
    options = parser.parse_args()
    print("| Repository | Commits | Every changed test file named | No test named | Median files listed |")
    print("|---|---|---|---|---|")
    everything: list[Outcome] = []
    for repository in options.repositories:
        chosen = list(commits(repository))[options.skip : options.skip + options.commits]
        with tempfile.TemporaryDirectory() as scratch:
            clone = Path(scratch)
            git(repository, "clone", "--quiet", "--shared", "--no-checkout", ".", scratch)
            outcomes = [replay(options.binary.resolve(), clone, commit) for commit in chosen]
        for outcome in outcomes:
            if options.verbose and outcome.missed:
                commit = outcome.commit
                print(f"{commit.name[:9]} {commit.applied}: missed {sorted(outcome.missed)} in {outcome.listed}")
        if outcomes:
            print(summary(repository.resolve().name, outcomes), flush=True)
        everything += outcomes
    if everything:
        print(summary("All", everything))


if __name__ == "__main__":
    main()
