"""What a change costs a running dsh-graphify, on Django, ten Djangos, Go's library and Linux.

python3 benches/compare/saves.py [django] [ten] [go] [linux]

Each change is timed from the write to the right answer. The rows give CPU time as well as wall time, since only
the first means much on a busy machine. Go and Linux come from Debian's packages.
"""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import measure
from graphify import Bench
from measure import Cost, Server, print_row

RUNS = 7


class Spent(NamedTuple):
    """Milliseconds of wall time and of the server's CPU time, and the megabytes that it wrote."""

    wall: float
    cpu: float
    written: float


class Subject(NamedTuple):
    """A project, a file of it, a function in that, and a new function that calls it, with `NAME` for its name."""

    root: Path
    file: str
    callee: str
    function: str


def counters(server: Server) -> Spent:
    folder = Path("/proc", str(server.process.pid))
    cpu = sum(int(task.read_text().split()[0]) for task in folder.glob("task/*/schedstat"))
    written = int((folder / "io").read_text().split("wchar:")[1].split()[0])
    return Spent(time.perf_counter() * 1e3, cpu / 1e6, written / 1e6)


class Session:
    """A server on a subject."""

    def __init__(self, bench: Bench, subject: Subject, server: Server) -> None:
        self.bench = bench
        self.subject = subject
        self.server = server
        self.file = subject.root / subject.file

    def ask(self, _: int = 0) -> None:
        self.server.call("get_node", {"label": f"{self.subject.file}::{self.subject.callee}"})

    def spent(self, action: Callable[[int], object], runs: int = RUNS) -> Spent:
        """The medians over some runs of `action`, which is given the number of the run."""
        costs = []
        for run in range(runs):
            # Stamps settle and the watch is set up, as they are between an agent's steps.
            for _ in range(4):
                time.sleep(0.03)
                self.ask()
            before = counters(self.server)
            action(run)
            costs.append([after - earlier for after, earlier in zip(counters(self.server), before, strict=True)])
        return Spent(*map(statistics.median, zip(*costs, strict=True)))

    def append(self) -> str:
        name = f"added_{next(self.bench.edits)}"
        with self.file.open("a") as source:
            source.write(self.subject.function.replace("NAME", name))
        return name

    def save(self, _: int) -> None:
        answer = self.server.call("query_graph", {"question": f"what does {self.append()} call"})
        assert self.subject.callee in answer, answer

    def show(self, what: str, action: Callable[[int], object], runs: int = RUNS) -> Spent:
        cost = self.spent(action, runs)
        figures = f"{cost.wall:.3g} ms, {cost.cpu:.3g} ms of CPU, {cost.written:.2g} MB written"
        print(f"| {self.subject.root.name}: {what} | {figures} | | | | |", flush=True)
        return cost


def git_status(bench: Bench, root: Path) -> Cost:
    return measure.median_cost([bench.run(["git", "status", "--porcelain"], root) for _ in range(5)])


def cold_save(session: Session) -> None:
    """Prints the cost of a save that a new process takes in, up to its answer."""
    bench, root = session.bench, session.subject.root
    cost = measure.median_cost([bench.run([bench.ours, "node", session.append()], root) for _ in range(RUNS)])
    figures = f"{cost.wall * 1e3:.3g} ms, {cost.cpu * 1e3:.3g} ms of CPU, {cost.megabytes:.0f} MB of memory"
    print(f"| {root.name}: a save, answered by a new process | {figures} | | | | |", flush=True)


def basics(session: Session) -> Spent:
    """Prints the cost of a question and of a save, and returns the second."""
    root = session.subject.root
    session.show("the first save of a server", session.save, 1)
    check = session.show("`get_node` with its check", session.ask, 15)
    print_row(
        f"{root.name}: the same, CPU",
        "ms",
        check.cpu,
        "`git status`",
        git_status(session.bench, root).cpu * 1e3,
        20,
    )
    save = session.show("a save that adds a function", session.save)
    cold_save(session)
    return save


def beside_codegraph(session: Session, save: Spent) -> None:
    bench, root = session.bench, session.subject.root
    bench.run([bench.codegraph, "init", "."], root)
    syncs = []
    for _ in range(3):
        session.append()
        syncs.append(bench.run([bench.codegraph, "sync", "."], root))
    sync = measure.median_cost(syncs)
    print_row(f"{root.name}: a save, wall", "ms", save.wall, "CodeGraph's `sync`", sync.wall * 1e3, 50)
    print_row(f"{root.name}: a save, CPU", "ms", save.cpu, "CodeGraph's `sync`", sync.cpu * 1e3, 50)


def in_django(root: Path, folder: str = "") -> Subject:
    return Subject(
        root, f"{folder}django/utils/text.py", "slugify", "\n\ndef NAME(value):\n    return slugify(value)\n"
    )


def other_changes(session: Session) -> None:
    root = session.subject.root
    hub = root / "django/db/models/base.py"
    names = ["django/utils/lorem_ipsum.py", "django/utils/filler.py"]

    def change_signature(run: int) -> None:
        hub.write_text(
            hub.read_text().replace("def refresh_from_db(self,", f"def refresh_from_db(self, new{run},")
        )
        assert f"new{run}" in session.server.call("get_node", {"label": "Model.refresh_from_db"})

    def rename(run: int) -> None:
        (root / names[run % 2]).rename(root / names[1 - run % 2])
        session.server.call("get_node", {"label": f"{names[1 - run % 2]}::paragraphs"})

    def switch(_: int) -> None:
        session.bench.run(["git", "checkout", "-"], root)
        session.ask()

    session.show("a changed signature in a hub", change_signature)
    session.show("a renamed file", rename)
    measure.commit_all(root, session.bench.env)
    session.bench.run(["git", "checkout", "-b", "other"], root)
    for file in sorted(root.glob("django/contrib/**/*.py"))[::8]:
        file.write_text("def first(): pass\n" + file.read_text())
    measure.commit_all(root, session.bench.env)
    session.show("a switch of branch", switch)


def django(bench: Bench) -> None:
    subject = in_django(bench.corpus("django"))
    bench.run([bench.ours, "build"], subject.root)
    with bench.serve(subject.root) as server:
        session = Session(bench, subject, server)
        save = basics(session)
        other_changes(session)
        print(f"| django: the server's peak memory | {server.peak_megabytes():.0f} MB | | | | |", flush=True)
    beside_codegraph(session, save)


def ten(bench: Bench) -> None:
    root = bench.scratch / "ten-djangos"
    left_out = shutil.ignore_patterns(".git", ".codegraph", "graphify-out")
    for number in range(10):
        shutil.copytree(bench.corpus("django"), root / f"copy{number}", symlinks=True, ignore=left_out)
    measure.commit_all(root, bench.env)
    with bench.serve(root) as server:
        basics(Session(bench, in_django(root, "copy0/"), server))


def unpack(bench: Bench, package: str) -> Path:
    """The files of a Debian package."""
    bench.run(["apt-get", "download", package], bench.scratch)
    bench.run(["dpkg-deb", "--extract", next(bench.scratch.glob(f"{package}_*.deb")), package], bench.scratch)
    return bench.scratch / package


def go(bench: Bench) -> None:
    root = (unpack(bench, "golang-1.19-src") / "usr/share/go-1.19/src").rename(bench.scratch / "go")
    measure.commit_all(root, bench.env)
    subject = Subject(root, "path/match.go", "Match", '\nfunc NAME() { Match("", "") }\n')
    with bench.serve(root) as server:
        session = Session(bench, subject, server)
        save = basics(session)
    beside_codegraph(session, save)


def linux(bench: Bench) -> None:
    bench.run(["tar", "xf", unpack(bench, "linux-source-6.1") / "usr/src/linux-source-6.1.tar.xz"], bench.scratch)
    root = bench.scratch / "linux-source-6.1"
    rules = root / ".gitignore"
    rules.write_text(rules.read_text().replace("\n/*\n", "\n"))
    measure.commit_all(root, bench.env)
    small = bench.run([bench.ours, "build"], bench.corpus("django"))
    build = bench.run([bench.ours, "build"], root)
    print_row("linux: build, CPU", "s", build.cpu, "100 times Django's", small.cpu * 100, 1)
    print_row("linux: build, memory", "MB", build.megabytes, "the limit", 3000, 1)
    stored = sum(file.stat().st_size for file in root.glob("graphify-out/**/*"))
    source = sum(file.lstat().st_size for file in root.glob("**/*.[ch]"))
    print_row("linux: store", "MB", stored / 1e6, "twice the source", source * 2 / 1e6, 1)
    cold = measure.median_cost([bench.run([bench.ours, "callers", "e1000_reset"], root) for _ in range(5)])
    print_row(
        "linux: cold `callers`, CPU",
        "ms",
        cold.cpu * 1e3,
        "twice `git status`",
        git_status(bench, root).cpu * 2e3,
        1,
    )
    print_row("linux: cold `callers`, memory", "MB", cold.megabytes, "the limit", 300, 1)
    function = "\nvoid NAME(void) { e1000_reset(0); }\n"
    subject = Subject(root, "drivers/net/ethernet/intel/e1000/e1000_main.c", "e1000_reset", function)
    with bench.serve(root) as server:
        save = basics(Session(bench, subject, server))
    print_row("linux: a save, CPU", "ms", save.cpu, "the build", build.cpu * 1e3, 200)


def main() -> None:
    parts = {part.__name__: part for part in (django, ten, go, linux)}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        measure.print_header()
        for name in sys.argv[1:] or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
