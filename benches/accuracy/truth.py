#!/usr/bin/env python3
"""Ask a compiler what each call of a corpus refers to, and write truth/NAME.tsv.xz.

    truth.py CACHE NAME...

oracles.json says which files each oracle reads. docs/accuracy.md lists the tools that must be
installed. A truth file has one record a line, with tabs between the fields:

    file      FILE                                 the oracle read this file
    function  FILE FIRST LAST                      the lines of a named function
    call      FILE LINE NAME CALLEE_FILE CALLEE_LINE   this call must have an edge
    optional  FILE LINE NAME CALLEE_FILE CALLEE_LINE   an edge is defensible, and counts neither way
    unknown   FILE LINE NAME                       it looks like a call, and the oracle has no answer
"""

from __future__ import annotations

import argparse
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ORACLES = HERE / "oracles"
CALL = re.compile(r"(\w+)\s*[(<{!]")
Record = tuple[str, ...]


def command(oracle: str, files: list[str], flags: list[str], scratch: Path) -> list[str]:
    match oracle:
        case "python":
            return [sys.executable, str(ORACLES / "python_calls.py"), *files]
        case "clang":
            return [sys.executable, str(ORACLES / "clang_calls.py"), *files, "--", *flags]
        case "rust" | "dart":
            return [sys.executable, str(ORACLES / "server_calls.py"), oracle, *files]
        case "typescript":
            return ["node", str(ORACLES / "typescript_calls.js"), *files]
        case "java":
            return ["java", str(ORACLES / "JavaCalls.java"), *files]
        case "kotlin":
            jars = Path(os.environ["KOTLIN_HOME"], "lib")
            java = ["java", "-cp", str(jars / "kotlin-compiler.jar"), str(ORACLES / "KotlinCalls.java")]
            return [*java, *files, "--", str(jars / "kotlin-stdlib.jar")]
        case "go":
            subprocess.run(["go", "build", "-o", scratch / "calls", ORACLES / "go_calls.go"], check=True)
            return [str(scratch / "calls"), *files, "--", *flags]
        case "csharp":
            project = shutil.copytree(ORACLES / "csharp", scratch / "project")
            built = scratch / "built"
            build = ["dotnet", "build", "--disable-build-servers", "-v", "q", "-o", str(built), str(project)]
            subprocess.run(build, check=True)
            return ["dotnet", str(built / "Calls.dll"), *files, "--", *flags]
    raise ValueError(f"no oracle is called {oracle}")


def complete(root: Path, records: set[Record]) -> set[Record]:
    """Drops the calls that leave the corpus, and adds those that the oracle passed over."""
    files = {record[1] for record in records if record[0] == "file"}
    calls = {record for record in records if record[0] in ("call", "optional")}
    leaving = {call for call in calls if call[4].startswith("..")}
    answered = {call[1:4] for call in calls}
    kept = {record for record in records - leaving if record[1] in files}
    for file in files:
        text = (root / file).read_text(encoding="utf-8", errors="replace")
        for number, line in enumerate(text.split("\n"), 1):
            sites = {(file, str(number), name) for name in CALL.findall(line)}
            kept |= {("unknown", *site) for site in sites - answered}
    return kept


def write_truth(root: Path, oracle: dict[str, list[str]], target: Path) -> None:
    found = {path for pattern in oracle["read"] for path in root.glob(pattern)}
    skipped = {path for pattern in oracle.get("skip", []) for path in root.glob(pattern)}
    files = sorted(path.relative_to(root).as_posix() for path in found - skipped)
    name, *flags = oracle["oracle"]
    with tempfile.TemporaryDirectory() as scratch:
        output = subprocess.check_output(command(name, files, flags, Path(scratch)), cwd=root, text=True)
    records = complete(root, {tuple(line.split("\t")) for line in output.splitlines()})
    text = "".join("\t".join(record) + "\n" for record in sorted(records))
    target.write_bytes(lzma.compress(text.encode()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cache", type=Path, help="the folder that corpora.py fetched into")
    parser.add_argument("names", nargs="+")
    args = parser.parse_args()
    oracles = json.loads((HERE / "oracles.json").read_bytes())
    for name in args.names:
        write_truth(args.cache / name, oracles[name], HERE / "truth" / f"{name}.tsv.xz")


if __name__ == "__main__":
    main()
