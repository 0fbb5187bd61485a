"""A stdio MCP server for the sweep. Its argument is how many tools and resources it has."""

import json
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

COUNT = int(sys.argv[1])
PAGE = 100


def encode(value: object) -> bytes:
    """Compact JSON in UTF-8."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


@cache
def reply(shape: str, size: int) -> bytes:
    """A result of about `size` bytes. It is made once, so that the server's own time stays small."""
    if shape == "numbers":
        return encode({"content": [], "structuredContent": {"vector": [n / 7 for n in range(size // 18)]}})
    if shape == "blocks":
        return encode({"content": [{"type": "text", "text": f"hit {n}"} for n in range(size // 35)]})
    text = 'Ünï "код"\t图 → C:\\src\\a.rs\n' * (size // 42)
    return encode({"content": [{"type": "text", "text": text}]})


@cache
def listing(member: str, start: int, size: int) -> bytes:
    """One page of a list."""
    end = min(start + size, COUNT)
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in ("project", "query")}}
    items = [
        {"name": f"item_{n}", "uri": f"sweep://{n}", "description": "What it does. " * 10, "inputSchema": schema}
        for n in range(start, end)
    ]
    return encode({member: items} | ({"nextCursor": str(end)} if end < COUNT else {}))


def call(params: Mapping[str, Any]) -> bytes:
    """Make the noise that the arguments ask for, and return the result."""
    arguments = params["arguments"]
    sys.stderr.buffer.write(b"indexing a file\n" * arguments.get("stderr", 0))
    sys.stdout.buffer.write(b"indexing {a file}\n" * arguments.get("junk", 0))
    for method in ("progress", "message"):
        notice = {"progressToken": 1, "progress": 1, "level": "info", "data": "indexing a file"}
        line = encode({"jsonrpc": "2.0", "method": f"notifications/{method}", "params": notice})
        sys.stdout.buffer.write((line + b"\n") * arguments.get(method, 0))
    sys.stdout.buffer.write(b"." * arguments.get("dots", 0))
    return reply(arguments.get("shape", "text"), arguments.get("bytes", 100))


def answer(method: str, params: Mapping[str, Any]) -> bytes:
    """The result of a request."""
    if method == "tools/call":
        return call(params)
    if method == "tools/list":
        return listing("tools", 0, COUNT)
    if method == "resources/list":
        return listing("resources", int(params.get("cursor", 0)), PAGE)
    capabilities: dict[str, object] = {"tools": {}, "resources": {}}
    info = {"name": "sweep", "version": "0"}
    return encode({"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info})


def main() -> None:
    """Serve until stdin ends."""
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if "id" in message:
            result = answer(message["method"], message.get("params", {}))
            sys.stdout.buffer.write(b'{"jsonrpc":"2.0","id":%b,"result":%b}\n' % (encode(message["id"]), result))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
