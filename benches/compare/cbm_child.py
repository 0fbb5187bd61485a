"""A minimal stdio MCP server. Its one tool returns a reply of a given kind and size."""

import json
import sys
from functools import cache


@cache
def reply(kind: str, size: int) -> bytes:
    """The result as JSON. It is made once, so that the server's own time does not blur the proxy's."""
    if kind == "rows":
        rows = [{"name": f"f{n}", "file": f"src/m{n % 97}.py", "line": n, "in": [n, 2]} for n in range(size // 70)]
        return json.dumps({"content": [], "structuredContent": {"rows": rows}}, separators=(",", ":")).encode()
    sample = "x"
    if kind == "code":
        with open(json.decoder.__file__, encoding="utf-8") as source:
            sample = source.read() + "# 注释\n"
    text = (sample * (size // len(sample) + 1))[:size]
    return json.dumps({"content": [{"type": "text", "text": text}]}, ensure_ascii=False).encode()


def main() -> None:
    """Serve until stdin ends."""
    info = {"name": "child", "version": "0"}
    fixed = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info},
        "tools/list": {"tools": [{"name": "reply", "inputSchema": {"type": "object"}}]},
    }
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if "id" not in message:
            continue
        if message["method"] == "tools/call":
            arguments = message["params"]["arguments"]
            result = reply(arguments["kind"], arguments["bytes"])
        else:
            result = json.dumps(fixed[message["method"]]).encode()
        request_id = json.dumps(message["id"]).encode()
        sys.stdout.buffer.write(b'{"jsonrpc":"2.0","id":%b,"result":%b}\n' % (request_id, result))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
