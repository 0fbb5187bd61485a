//! The `dsh/*` methods are for the plugin's module alone.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use dsh_graphs_tests::command;
use serde_json::{Value, json};

fn ask(program: &str, row: Option<&str>, method: &str, params: &Value) -> Value {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(
        home.path().join("off.yaml"),
        if program == "dsh-cbm" {
            "enabled: false"
        } else {
            ""
        },
    )
    .unwrap();
    let mut server = command(program, home.path());
    server
        .args(["serve", "--config", "off.yaml"])
        .envs(row.map(|row| ("DSH_GRAPHS_ROW", row)));
    let mut server = server
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": "asked", "method": method, "params": params}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let answer = lines
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap())
        .find(|line| line["id"] == "asked");
    server.wait().unwrap();
    answer.unwrap()
}

#[test]
fn another_host_cannot_call_them() {
    for (program, method, params) in [
        ("dsh-graphify", "dsh/command", json!({"input": " --help"})),
        (
            "dsh-knowledge",
            "dsh/http",
            json!({"method": "GET", "path": "/knowledge-graph/"}),
        ),
        (
            "dsh-nebula",
            "dsh/http",
            json!({"method": "GET", "path": "/dsh-nebula/"}),
        ),
        ("dsh-cbm", "dsh/card", json!({})),
    ] {
        assert!(
            ask(program, Some("{}"), method, &params)["result"].is_object(),
            "{program}"
        );
        assert!(
            ask(program, None, method, &params)["error"].is_object(),
            "{program}"
        );
    }
}
