"""The calls of a Rust or Dart project, by its language server: server_calls.py rust|dart FILE...

The server is asked for the definition of each name that has arguments after it.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

CALLED_NAME = re.compile(r"(\w+)(?:!|(?:::)?<[^=;]*?>)?\(")
# The protocol's kinds of symbols.
CLASS, METHOD, PROPERTY, CONSTRUCTOR, INTERFACE, FUNCTION = 5, 6, 7, 9, 11, 12
CAPABILITIES = {
    "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
    "experimental": {"serverStatusNotification": True},
}


class Server:
    def __init__(self, command: list[str], root: Path, options: Any) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root)
        self.last_id = 0
        client = {"processId": os.getpid(), "capabilities": CAPABILITIES}
        self.ask("initialize", rootUri=root.as_uri(), initializationOptions=options, **client)
        self.send(method="initialized", params={})

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        headers = {}
        while line := self.process.stdout.readline().strip():
            name, _, value = line.partition(b":")
            headers[name] = value
        return json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))

    def ask(self, method: str, **params: Any) -> Any:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        while "method" in (message := self.receive()):
            if "id" in message:
                self.send(id=message["id"], result=None)
        if "error" in message:
            sys.exit(f"{method}: {message['error']}")
        return message["result"]


def start_rust(root: Path) -> Server:
    """One crate with its tests and all of its features, and without its dependencies."""
    manifest = tomllib.loads((root / "Cargo.toml").read_text(encoding="utf-8"))
    features = [f'feature="{name}"' for name in manifest.get("features", [])]
    crate = {
        "root_module": str(root / "src/lib.rs"),
        "edition": manifest["package"]["edition"],
        "deps": [],
        "cfg": ["test", "debug_assertions", *features],
    }
    # Cargo could describe the standard library too, but would have to fetch what that depends on.
    source = os.environ["RUST_SRC_PATH"]
    library: list[dict[str, Any]] = []
    for name in ("core", "alloc", "std"):
        deps = [{"crate": number, "name": one["display_name"]} for number, one in enumerate(library)]
        root_module = f"{source}/{name}/src/lib.rs"
        library.append({"display_name": name, "root_module": root_module, "edition": "2024", "deps": deps})
    options = {
        "linkedProjects": [{"sysroot_src": source, "sysroot_project": {"crates": library}, "crates": [crate]}],
        "cachePriming": {"enable": False},
        "checkOnSave": False,
    }
    server = Server(["rust-analyzer"], root, options)
    while not server.receive().get("params", {}).get("quiescent"):
        pass
    return server


def start_dart(root: Path) -> Server:
    """The project's packages, without their dependencies."""
    packages = []
    for pubspec in sorted(root.rglob("pubspec.yaml")):
        if name := re.search(r"^name: *(\w+)", pubspec.read_text(encoding="utf-8"), re.MULTILINE):
            packages.append({"name": name[1], "rootUri": pubspec.parent.as_uri(), "packageUri": "lib/"})
    (root / ".dart_tool").mkdir()
    (root / ".dart_tool/package_config.json").write_text(json.dumps({"configVersion": 2, "packages": packages}))
    return Server(["dart", "--suppress-analytics", "language-server"], root, {})


class Symbol(NamedTuple):
    name: str
    kind: int
    end: tuple[int, int]  # The line and column at which the name ends, from zero.
    has_body: bool
    owner: Symbol | None

    @property
    def line(self) -> int:
        return self.end[0] + 1

    @property
    def is_in_trait(self) -> bool:
        return self.owner is not None and self.owner.kind == INTERFACE


class Project:
    def __init__(self, server: Server, root: Path, files: list[str]) -> None:
        self.server = server
        self.root = root
        self.lines = {file: (root / file).read_text(encoding="utf-8").split("\n") for file in files}
        self.symbols: dict[tuple[str, int, int], Symbol] = {}
        for file in files:
            print("file", file, sep="\t")
            outline = server.ask("textDocument/documentSymbol", textDocument=self.document(file))
            self.add_symbols(file, outline or [], None)

    def document(self, file: str) -> dict[str, str]:
        return {"uri": (self.root / file).as_uri()}

    def add_symbols(self, file: str, outline: list[Any], owner: Symbol | None) -> None:
        for item in outline:
            first, last = (item["range"][end]["line"] for end in ("start", "end"))
            name_end = item["selectionRange"]["end"]
            text = "".join(self.lines[file][name_end["line"] : last + 1])
            has_body = (not text.rstrip().endswith(";") or "=>" in text) and "macro_rules!" not in text[:40]
            name = item["name"].rpartition(".")[2]
            symbol = Symbol(name, item["kind"], (name_end["line"], name_end["character"]), has_body, owner)
            self.symbols[file, *symbol.end] = symbol
            if symbol.kind in (METHOD, PROPERTY, CONSTRUCTOR, FUNCTION):
                print("function", file, first + 1, last + 1, sep="\t")
            self.add_symbols(file, item.get("children", []), symbol)

    def sites(self, file: str) -> Iterator[tuple[int, int, str]]:
        """The line of each called name, the column at which it ends, and the name."""
        for line, text in enumerate(self.lines[file]):
            if not text.lstrip().startswith("//"):
                for match in CALLED_NAME.finditer(text):
                    column = len(text[: match.end(1)].encode("utf-16-le")) // 2
                    if (file, line, column) not in self.symbols:
                        yield line, column, match[1]

    def report(self, file: str) -> None:
        # Dart's server resolves a file again for each question, unless it is open.
        content = {"languageId": "", "version": 1, "text": "\n".join(self.lines[file])}
        self.server.send(method="textDocument/didOpen", params={"textDocument": self.document(file) | content})
        for line, column, name in self.sites(file):
            for callee_file, callee in self.find("definition", file, line, column, name):
                if name == "Self":  # It leads to the type's name in the `impl`.
                    definitions = self.find("definition", callee_file, *callee.end, name)
                    callee_file, callee = next(definitions, ("..", callee))
                for record, target in records(name, callee):
                    print(record, file, line + 1, target.name, callee_file, target.line, sep="\t")
                if callee.is_in_trait or (callee.kind == METHOD and not callee.has_body):
                    for override_file, override in self.find("implementation", callee_file, *callee.end, name):
                        print("optional", file, line + 1, name, override_file, override.line, sep="\t")

    def find(self, what: str, file: str, line: int, column: int, name: str) -> Iterator[tuple[str, Symbol]]:
        """Where the name leads that ends at `column`."""
        position = {"line": line, "character": column - 1}
        places = self.server.ask(f"textDocument/{what}", textDocument=self.document(file), position=position)
        for place in places or []:
            target = os.path.relpath(unquote(place["uri"].removeprefix("file://")), self.root)
            end = place["range"]["end"]["line"], place["range"]["end"]["character"]
            unlisted = Symbol(name, 0, end, has_body=False, owner=None)
            yield target, self.symbols.get((target, *end), unlisted)


def records(written: str, callee: Symbol) -> Iterator[tuple[str, Symbol]]:
    owner = callee.owner
    if callee.kind == CONSTRUCTOR and owner and callee.name == owner.name:
        yield "optional", callee
        callee = owner
    runs_body = callee.kind in (METHOD, FUNCTION) and callee.has_body and not callee.is_in_trait
    # For `x.into()`, rust-analyzer goes on to the `from` that it calls.
    is_required = callee.name == written and (runs_body or callee.kind in (CLASS, CONSTRUCTOR))
    yield "call" if is_required else "optional", callee


def main() -> None:
    language, *files = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(Path.cwd(), Path(scratch, "project"), ignore=shutil.ignore_patterns(".git"))
        server = {"rust": start_rust, "dart": start_dart}[language](root)
        with server.process:
            try:
                project = Project(server, root, files)
                for file in files:
                    project.report(file)
            finally:
                server.process.terminate()


if __name__ == "__main__":
    main()
