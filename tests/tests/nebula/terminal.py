"""Types at the console through a pseudo-terminal: BINARY MARKER. MARKER appears once the slow statement runs."""

import os
import sys

import pexpect


def start():
    arguments = ["console", "--config", "config/nebula.yaml"]
    console = pexpect.spawn(
        sys.argv[1], arguments, encoding="utf-8", timeout=60, env={**os.environ, "TERM": "xterm"}
    )
    console.expect("Password for root@")
    assert console.waitnoecho()
    console.sendline("typed-s3cr3t")
    console.expect_exact("(root@nebula)> ")
    assert "s3cr3t" not in console.before
    return console


def enter(console, keys, *expected):
    console.send(keys)
    for text in expected:
        console.expect_exact(text)


def leave(console, keys):
    console.send(keys)
    console.expect(pexpect.EOF)
    assert console.wait() == 0


first = start()
enter(first, "SESSION SET GRAPH movie;\r", "OK in ", "[movie]> ")
enter(first, "CREATE USER u WITH PASSWORD 'x';\r", "error: [42001]", "[movie]> ")
enter(first, "MATCH (n)\r", "  -> ")
enter(first, "RETURN n;\r", "林小满", "5 rows in ", "[movie]> ")
enter(first, "mat\t (n:Per\t)-[@Kn\t]-() WHERE n.bo\t > 1 RETURN 1;\r", "1 row in ", "[movie]> ")
enter(first, "USE mo\t RETURN 1\\G\r", "-[ row 1 ]-", "[movie]> ")
leave(first, "\x04")

second = start()
enter(second, "\x1b[A" * 3, "RETURN n;")
enter(second, "\r", "5 rows in ", "nebula)> ")
enter(second, "RETURN slow;\r", "slow;")
while not os.path.exists(sys.argv[2]):
    second.expect(pexpect.TIMEOUT, timeout=0.05)
enter(second, "\x03", "interrupted", "nebula)> ")
leave(second, ":quit\r")
