"""The calls of a C, C++ or Objective-C project, by libclang: clang_calls.py FILE... -- FLAG..."""

from __future__ import annotations

import ctypes
import functools
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import-not-found,import-untyped,unused-ignore]

Kind = cindex.CursorKind
FUNCTIONS = {
    Kind.FUNCTION_DECL,
    Kind.CXX_METHOD,
    Kind.CONSTRUCTOR,
    Kind.DESTRUCTOR,
    Kind.CONVERSION_FUNCTION,
    Kind.FUNCTION_TEMPLATE,
    Kind.OBJC_INSTANCE_METHOD_DECL,
    Kind.OBJC_CLASS_METHOD_DECL,
}
CALLED_NAME = re.compile(rb"(\w+)\s*[(<]")
WRAPPED_NAME = re.compile(rb"(\w+\(\w+\))\(")
Place = tuple[str, int]


@functools.cache
def lines_of(path: str) -> list[bytes]:
    return Path(path).read_bytes().splitlines()


@functools.cache
def from_root(path: str) -> str:
    return os.path.relpath(path)


def position(cursor: Any) -> tuple[str, int, int]:
    """Where a cursor is written. In a macro's argument, that is not where the macro is."""
    file = cindex.c_object_p()
    line, column = ctypes.c_uint(), ctypes.c_uint()
    outputs = [ctypes.byref(output) for output in (file, line, column)]
    cindex.conf.lib.clang_getFileLocation(cursor.location, *outputs, None)
    path = from_root(cindex.File(file).name) if file else ".."
    return path, line.value, column.value


def place(cursor: Any) -> Place:
    return position(cursor)[:2]


def kind_of(cursor: Any) -> Any:
    try:
        return cursor.kind
    except ValueError:  # The bindings lack a few of the library's kinds.
        return None


def receiver_classes(message: Any) -> Iterator[str]:
    """The USRs of the class that an Objective-C message is sent to, and of its superclasses."""
    receiver_type = cindex.conf.lib.clang_Cursor_getReceiverType
    receiver_type.argtypes = [cindex.Cursor]
    receiver_type.restype = cindex.Type
    receiver_type.errcheck = cindex.Type.from_result
    receiver = receiver_type(message).get_canonical()
    if receiver.kind == cindex.TypeKind.OBJCOBJECTPOINTER:
        receiver = receiver.get_pointee()
    found = receiver.get_declaration()
    while found is not None and found.get_usr().startswith("c:objc(cs)"):
        yield found.get_usr()
        parts = found.get_children()
        found = next((part.referenced for part in parts if kind_of(part) == Kind.OBJC_SUPER_CLASS_REF), None)


class Project:
    def __init__(self) -> None:
        self.finished: set[str] = set()
        self.definitions: dict[str, Place] = {}
        self.calls: list[tuple[Place, str, list[str], Place, bool]] = []

    def read(self, unit: Any) -> None:
        files = set()
        for cursor in unit.cursor.get_children():
            path = position(cursor)[0]
            if not path.startswith("..") and path not in self.finished:
                files.add(path)
                for inner in cursor.walk_preorder():
                    self.visit(inner)
        self.finished |= files

    def visit(self, cursor: Any) -> None:
        kind = kind_of(cursor)
        if kind in FUNCTIONS and cursor.is_definition():
            self.definitions.setdefault(cursor.canonical.get_usr(), place(cursor))
            if cursor.spelling != "operator()":
                span = cursor.extent.start.line, cursor.extent.end.line
                print("function", place(cursor)[0], *span, sep="\t")
        elif kind == Kind.VAR_DECL and cursor.storage_class != cindex.StorageClass.EXTERN:
            # It may hold a function.
            self.definitions.setdefault(cursor.canonical.get_usr(), place(cursor))
        elif kind == Kind.MACRO_INSTANTIATION and cursor.referenced is not None:
            self.add(cursor, cursor.referenced, is_required=False)
        elif kind == Kind.CALL_EXPR and cursor.referenced is not None:
            self.call(cursor, cursor.referenced)
        elif kind == Kind.OBJC_MESSAGE_EXPR:
            self.message(cursor)

    def message(self, message: Any) -> None:
        classes = list(receiver_classes(message))
        # For a receiver of any class, the compiler takes some method with that selector.
        if message.referenced is None or not classes:
            print("unknown", *place(message), message.spelling, sep="\t")
            return
        start = message.extent.start
        # The use of a property is a message too, as is what a macro sends.
        is_written = lines_of(start.file.name)[start.line - 1].startswith(b"[", start.column - 1)
        # The compiler knows the nearest declaration, but an override needs none.
        side = "cm" if message.referenced.kind == Kind.OBJC_CLASS_METHOD_DECL else "im"
        overrides = [f"{usr}({side}){message.spelling}" for usr in classes]
        self.add(message, message.referenced, is_required=is_written, overrides=overrides)

    def call(self, call: Any, callee: Any) -> None:
        template = cindex.conf.lib.clang_getSpecializedCursorTemplate(callee)
        if template is not None and place(template) == place(callee):
            callee = template
        if callee.kind == Kind.CONSTRUCTOR or callee.spelling == callee.semantic_parent.spelling:
            # Most constructions are implicit, so none is required.
            self.add(call, callee, is_required=False)
            self.add(call, callee.semantic_parent, is_required=False)
            return
        name = next(call.get_children(), call)
        while name.kind == Kind.UNEXPOSED_EXPR and (inner := next(name.get_children(), None)):
            name = inner
        path, line, column = position(name)
        if path.startswith(".."):
            return
        # What a macro or an operator calls is not written as a call here.
        written = CALLED_NAME.match(lines_of(path)[line - 1], column - 1)
        is_written = written is not None and written[1] == callee.spelling.encode()
        is_function = callee.kind in FUNCTIONS and not callee.spelling.startswith("operator")
        self.add(name, callee, is_required=is_written and is_function)
        if written is not None and is_function and not is_written:
            # A macro may make or change a function's name, both here and where it is defined.
            alias = (WRAPPED_NAME.match(written.string, column - 1) or written)[1].decode()
            self.calls.append((place(name), alias, [callee.canonical.get_usr()], place(callee), False))

    def add(self, site: Any, callee: Any, *, is_required: bool, overrides: Sequence[str] = ()) -> None:
        name = callee.spelling.partition("<")[0]
        usrs = [*overrides, callee.canonical.get_usr()]
        self.calls.append((place(site), name, usrs, place(callee), is_required))

    def report(self) -> None:
        for path in self.finished:
            print("file", path, sep="\t")
        for site, name, usrs, declaration, is_required in self.calls:
            definition = next(filter(None, map(self.definitions.get, usrs)), None)
            record = "call" if is_required and definition else "optional"
            print(record, *site, name, *(definition or declaration), sep="\t")


def main() -> None:
    divider = sys.argv.index("--")
    files, flags = sys.argv[1:divider], sys.argv[divider + 1 :]
    # libclang's wheel lacks the compiler's own headers, such as stddef.h.
    builtin = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    flags = [os.path.expandvars(flag) for flag in flags]
    flags += ["-idirafter", builtin, "-ferror-limit=0", "-w"]
    options = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    index = cindex.Index.create()
    project = Project()
    for file in files:
        unit = index.parse(file, flags, options=options)
        for diagnostic in unit.diagnostics:
            if diagnostic.severity == diagnostic.Fatal:
                sys.exit(str(diagnostic))
        project.read(unit)
    project.report()


if __name__ == "__main__":
    main()
