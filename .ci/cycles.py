"""Fails if the modules of a crate depend on each other in a cycle: cycles.py CRATE_ROOT_FILE...

Siblings are compared at every level: `a` depends on `b` if any file under `a` names anything under `b`. A name
that a parent re-exports counts for the module that defines it. Tests, comments and strings do not count.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

NOT_CODE = re.compile(r"""//[^\n]*|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
TESTS = re.compile(r"^#\[cfg\((?:all\()?test\b[^\n]*\nmod \w+ \{.*", re.DOTALL | re.MULTILINE)
DECLARATION = re.compile(r"^(?:pub(?:\([^)]*\))? )?mod (\w+);", re.MULTILINE)
# In a module that is written inline, `super` is the file itself.
INLINE_IMPORT = re.compile(r"^ +use super::(?!super)[^;]+;", re.MULTILINE)
INLINE_MODULE = re.compile(r"^mod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\buse ([^;]+);")
QUALIFIED = re.compile(r"\b(?:crate|super)(?:::\w+)+")


def read_modules(file: Path, folder: Path, module: Module = ()) -> Iterator[tuple[Module, str]]:
    """The code of the module in `file`, and of those that it declares in `folder`."""
    code = TESTS.sub("", NOT_CODE.sub("", file.read_text()))
    code = INLINE_MODULE.sub(lambda inline: INLINE_IMPORT.sub("", inline[0]), code)
    yield module, code
    for name in DECLARATION.findall(code):
        for child in (folder / f"{name}.rs", folder / name / "mod.rs"):
            if child.exists():
                yield from read_modules(child, folder / name, (*module, name))


def imports(code: str) -> Iterator[tuple[str, Module]]:
    """Each name that a `use` brings in, with its path as written."""
    for tree in USE.findall(code):
        prefixes: list[Module] = [()]
        for text, sign in re.findall(r"([^{},]*)([{},]|$)", tree):
            written, _, alias = text.strip().partition(" as ")
            path = (*prefixes[-1], *filter(None, written.split("::")))
            if sign == "{":
                prefixes.append(path)
            elif written:
                yield alias or path[-1], path
            if sign == "}":
                prefixes.pop()


class Crate:
    """The modules of one crate, and what each imports."""

    def __init__(self, root: Path) -> None:
        self.code = dict(read_modules(root, root.parent))
        self.imports = {module: list(imports(code)) for module, code in self.code.items()}

    def definer(self, module: Module, path: Module) -> Module:
        """The module that defines what `path` names in `module`."""
        for segment in path:
            if segment == "crate":
                module = ()
            elif segment == "super":
                module = module[:-1]
            elif (*module, segment) in self.code:
                module = (*module, segment)
            elif segment != "self":
                imported = dict(self.imports[module]).get(segment)
                if imported is None or imported[0] == segment:
                    return module
                return self.definer(module, imported)
        return module

    def dependencies(self) -> dict[Module, dict[Module, str]]:
        """For each module, the siblings that it depends on, each with one place that does."""
        found: dict[Module, dict[Module, str]] = defaultdict(dict)
        for module, code in self.code.items():
            paths = [path for _, path in self.imports[module]]
            paths += [tuple(path.split("::")) for path in QUALIFIED.findall(code)]
            for path in paths:
                target = self.definer(module, path)
                for depth, (ours, theirs) in enumerate(zip(module, target, strict=False), start=1):
                    if ours != theirs:
                        found[module[:depth]][target[:depth]] = f"{'::'.join(module)} uses {'::'.join(path)}"
                        break
        return found


def report_cycles(root: Path) -> int:
    """Print each cycle of the crate, and return how many there are."""
    graph = Crate(root).dependencies()
    count = 0
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1]
            print(f"{root}: cycle")
            for used, user in zip(cycle, cycle[1:], strict=False):
                print(f"  {graph[user][used]}")
            del graph[cycle[1]][cycle[0]]
            count += 1
        else:
            return count


if __name__ == "__main__":
    cycles = sum(report_cycles(Path(root)) for root in sys.argv[1:])
    sys.exit(1 if cycles else 0)
