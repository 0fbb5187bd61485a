"""The calls of a Python project, by jedi: python_calls.py FILE..."""

from __future__ import annotations

import ast
import os
import sys
from pathlib import Path
from typing import Any

import jedi  # type: ignore[import-not-found,import-untyped,unused-ignore]

PROJECT = jedi.Project(".", added_sys_path=["src"])
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def report(record: str, path: str, line: int, name: str, callee: Any) -> None:
    callee_path = os.path.relpath(callee.module_path or "/")
    if name == "__init__":
        name = callee.parent().name
    print(record, path, line, name, callee_path, callee.line or 0, sep="\t")


def implementation(callee: Any) -> Any:
    """Of a function's `@overload`s the last has the body, and of namesakes the last wins."""
    if callee.type != "function":
        return callee
    namesakes = [other for other in callee.parent().defined_names() if other.name == callee.name]
    return namesakes[-1] if namesakes else callee


def constructors(script: Any, class_name: ast.expr) -> Any:
    """What `__init__` of the class means, asked on a copy of the file in which that is written."""
    line, column = class_name.end_lineno or 1, class_name.end_col_offset or 0
    lines = script.path.read_text(encoding="utf-8").splitlines()
    lines[line - 1] = f"{lines[line - 1][:column]}.__init__{lines[line - 1][column:]}"
    copy = jedi.Script("\n".join(lines), path=script.path, project=PROJECT)
    return copy.goto(line, column + 2)


def call(script: Any, path: str, callee: ast.expr, *, is_required: bool) -> None:
    if not isinstance(callee, (ast.Name, ast.Attribute)) or callee.end_lineno is None:
        return
    name = callee.id if isinstance(callee, ast.Name) else callee.attr
    line = callee.end_lineno
    found = script.goto(line, (callee.end_col_offset or 1) - 1, follow_imports=True)
    for definition in found:
        is_definition = definition.type in ("function", "class")
        if not is_definition and not definition.in_builtin_module():
            report("optional", path, line, name, definition)
            continue
        record = "call" if is_required and is_definition and len(found) == 1 else "optional"
        is_ours = not os.path.relpath(definition.module_path or "/").startswith("..")
        report(record, path, line, name, implementation(definition) if is_ours else definition)
        if definition.type == "class" and is_ours:
            for constructor in constructors(script, callee):
                report("optional", path, line, name, constructor)


def main() -> None:
    for path in sys.argv[1:]:
        print("file", path, sep="\t")
        script = jedi.Script(path=path, project=PROJECT)
        for node in ast.walk(ast.parse(Path(path).read_bytes())):
            if isinstance(node, FUNCTIONS):
                first = min([node.lineno] + [decorator.lineno for decorator in node.decorator_list])
                print("function", path, first, node.end_lineno, sep="\t")
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                for decorator in node.decorator_list:
                    call(script, path, decorator, is_required=False)
            elif isinstance(node, ast.Call):
                call(script, path, node.func, is_required=True)


if __name__ == "__main__":
    main()
