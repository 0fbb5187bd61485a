"""Builds our binaries and installs the peers, each pinned and in a folder of its own."""

from __future__ import annotations

import os
import subprocess
from functools import cache
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEERS = Path(os.environ.get("DSH_GRAPHS_PEERS") or CACHE / "dsh-graphs")


def install(installer: str, name: str, *arguments: str) -> Path:
    """Run an installer of .ci/peers/lib.sh (`pip_peer`, `npm_peer`, `once`) and return the peer's folder."""
    library = REPOSITORY / ".ci/peers/lib.sh"
    subprocess.run(["bash", "-c", 'source "$0" && "$@"', library, installer, name, *arguments], check=True)
    return PEERS / name


def node() -> Path:
    """The pinned Node."""
    subprocess.run([REPOSITORY / ".ci/peers/tools.sh"], check=True)
    return PEERS / "node/node_modules/node/bin/node"


@cache
def ours(product: str) -> Path:
    """One of the binaries that `cargo install --path bins` gives. They are built together, and so only once."""
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "dsh-graphs"], cwd=REPOSITORY, check=True)
    return REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / f"dsh-{product}"


def bench(product: str, *arguments: str) -> list[str]:
    """The command for a library's benchmark, to be run in `REPOSITORY`."""
    return ["cargo", "bench", "--quiet", "-p", "dsh-graphs-benches", "--bench", product, "--", *arguments]


def scratch_environment(home: Path, **extra: str) -> dict[str, str]:
    """An environment with a scratch home, telemetry off, and none of the user's keys."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1", **extra}
