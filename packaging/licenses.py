"""Writes LICENSES.txt: our licence, and the notices of all that is linked into the programs on any platform."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
NOTICE = re.compile(r"(?!.*\.(rs|c|h|py)$)(licen[cs]e|copying|copyright|notice|unlicense)([-._].*)?", re.I)


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=HERE, encoding="utf-8")


def main() -> None:
    tree = cargo("tree", "-p", "dsh-graphs", "--target=all", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = []
    holders = defaultdict(list)
    for package in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name, version = package["name"], package["version"]
        if package["source"] is None or (name, f"v{version}") not in linked:
            continue
        crates.append(f"{name} {version}: {package['license']}")
        # The C libraries that a crate bundles have theirs further down.
        folder = Path(package["manifest_path"]).parent
        for file in sorted(folder.rglob("*")):
            if NOTICE.fullmatch(file.name) and file.is_file():
                text = file.read_text("utf-8", "replace").strip()
                holders[text].append(f"{name} {version}, {file.relative_to(folder).as_posix()}")

    sections = [
        (HERE.parent / "LICENSE").read_text("utf-8"),
        "The programs contain these crates, unchanged. Their source is on crates.io.\n\n" + "\n".join(crates),
        *("\n".join([*names, "", text]) for text, names in holders.items()),
    ]
    (HERE / "LICENSES.txt").write_text(f"\n\n{'=' * 80}\n\n".join(sections) + "\n", "utf-8")


if __name__ == "__main__":
    main()
