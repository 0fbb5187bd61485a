"""Replays real histories and compares the updated graph with a clean build after each commit.

python3 benches/compare/histories.py COMMITS REPOSITORY...

Of every four commits, a running server takes in two, and a new process each of the others.
The repositories must have all their blobs. It exits with 1 at the first difference, and
prints the records that only one graph has.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import measure
import peers
from measure import Server

# An update keeps the communities that a build would find anew, and the seal hashes them.
UNCOMPARED = re.compile(r'"community":\d+,("community_name":"(\\.|[^"\\])*",)?|"dsh_graphify_seal":"\w+"')


def records(root: Path) -> list[str]:
    """The nodes and edges of a project's graph.json, in their order."""
    return UNCOMPARED.sub("", (root / "graphify-out/graph.json").read_text(encoding="utf-8")).split("},{")


def replay(binary: Path, repository: Path, count: int, scratch: Path) -> bool:
    """Whether the graph was right after each of the repository's last `count` commits."""
    env = peers.scratch_environment(scratch)
    served, clean = scratch / "served", scratch / "clean"
    for copy in (served, clean):
        measure.run(["git", "clone", "--shared", "--no-checkout", repository, copy], scratch, env)
    listing = ["git", "rev-list", "--first-parent", "--reverse", f"--max-count={count}", "HEAD"]
    commits = subprocess.check_output(listing, cwd=served, text=True).split()
    with Server([binary, "serve"], served, env) as server:
        for number, commit in enumerate(commits):
            for copy in (served, clean):
                measure.run(["git", "checkout", "--force", "--detach", commit], copy, env)
            if number % 4 < 2:
                server.call("graph_stats", {})
            # After the server's update the store is fresh, and this only writes it out.
            measure.run([binary, "export", "--format", "json"], served, env)
            measure.run([binary, "build", "--no-viz"], clean, env)
            updated, built = records(served), records(clean)
            if updated != built:
                print(f"{repository.name} differs at {commit}")
                print("Only after updates:", *sorted(set(updated) - set(built))[:10], sep="\n  ")
                print("Only in a clean build:", *sorted(set(built) - set(updated))[:10], sep="\n  ")
                return False
    print(f"{repository.name}: equal after each of {len(commits)} commits", flush=True)
    return True


def main() -> None:
    binary = peers.ours("graphify")
    for repository in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            if not replay(binary, Path(repository).resolve(), int(sys.argv[1]), Path(scratch)):
                sys.exit(1)


if __name__ == "__main__":
    main()
