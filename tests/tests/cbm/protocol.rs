//! Handshakes, lists and notifications, in both eras.

use std::io::Write;
use std::process::Stdio;

use dsh_graphs_tests::{McpClient, ToolResult};
use serde_json::{Value, json};

use crate::rig::*;

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

fn modern(mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    params
}

#[test]
fn the_handshake_does_not_wait_and_carries_the_last_runs_instructions() {
    let rig = Rig::new(json!({"startAfter": true}));
    let mut first = rig.serve();
    assert_eq!(first.handshake["protocolVersion"], "2025-11-25");
    assert_eq!(first.handshake.get("instructions"), None);
    rig.open("start");
    first.tool_names();
    assert!(first.close().success());

    std::fs::remove_file(rig.path("start")).unwrap();
    assert_eq!(
        rig.serve().handshake["instructions"],
        "Search the graph first."
    );
    let discovered =
        McpClient::spawn(&mut rig.command("serve")).request("server/discover", modern(json!({})));
    assert_eq!(
        discovered["result"]["instructions"],
        "Search the graph first."
    );
}

#[test]
fn a_probe_starts_no_server_and_versions_are_negotiated() {
    let rig = Rig::new(json!({}));
    let mut client = McpClient::spawn(&mut rig.command("serve"));
    let discovered = client.request("server/discover", modern(json!({})))["result"].take();
    assert_eq!(discovered["supportedVersions"][0], "2026-07-28");
    let future = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}});
    let refused = client.request("tools/list", future)["error"].take();
    assert_eq!(
        json!([refused["code"], refused["data"]["supported"]]),
        json!([-32022, discovered["supportedVersions"]])
    );
    assert!(client.close().success());
    assert_eq!(std::fs::read_to_string(rig.path("log")).unwrap(), "");
    assert!(rig.starts().is_empty());

    for (asked, answered) in [("2024-11-05", "2024-11-05"), ("2026-07-28", "2025-11-25")] {
        let reply = McpClient::spawn(&mut rig.command("serve"))
            .request("initialize", json!({"protocolVersion": asked}));
        assert_eq!(reply["result"]["protocolVersion"], answered);
    }
}

#[test]
fn a_modern_host_is_served_from_a_legacy_server() {
    let rig = Rig::new(json!({}));
    let mut client = McpClient::spawn(&mut rig.command("serve"));
    let status = client.request("tools/call", modern(json!({ "name": STATUS })));
    assert_eq!(status["result"]["resultType"], "complete");
    for (method, params) in [
        ("tools/list", json!({})),
        ("resources/read", json!({"uri": "fake://0"})),
    ] {
        let result = client.request(method, modern(params))["result"].take();
        assert_eq!(
            json!([result["resultType"], result["ttlMs"], result["cacheScope"]]),
            json!(["complete", 0, "private"])
        );
    }

    let filter = json!({"toolsListChanged": true, "resourceSubscriptions": ["fake://1"]});
    let listen = client.send(
        "subscriptions/listen",
        modern(json!({ "notifications": filter })),
    );
    let tag = json!({"io.modelcontextprotocol/subscriptionId": listen});
    let acknowledged = notification(&mut client, "notifications/subscriptions/acknowledged");
    assert_eq!(acknowledged, json!({"notifications": filter, "_meta": tag}));

    let updated = |uri| json!({"jsonrpc": "2.0", "method": "notifications/resources/updated", "params": {"uri": uri}});
    let arguments = json!({"addTool": true, "send": [updated("fake://0"), updated("fake://1")]});
    let call = json!({"name": "act", "arguments": arguments, "_meta": {"x-trace": 1}});
    client.request("tools/call", modern(call.clone()));
    assert_eq!(rig.read("tools/call")[0]["params"], call);
    assert_eq!(
        rig.read("resources/subscribe")[0]["params"]["uri"],
        "fake://1"
    );
    assert_eq!(notification(&mut client, TOOLS_CHANGED)["_meta"], tag);
    assert_eq!(
        notification(&mut client, "notifications/resources/updated"),
        json!({"uri": "fake://1", "_meta": tag})
    );

    cancel(&mut client, listen);
    client.request("tools/call", modern(call));
    assert!(client.unclaimed().is_empty());
}

#[test]
fn a_list_gives_up_on_a_slow_start_and_the_tools_are_announced_later() {
    let rig = Rig::new(json!({"startAfter": true}));
    let mut client = rig.serve();
    assert_eq!(client.tool_names(), [STATUS, RESTART]);
    rig.open("start");
    notification(&mut client, TOOLS_CHANGED);
    assert_eq!(client.tool_names().len(), 4);

    client.call("act", json!({"addTool": true})).success();
    notification(&mut client, TOOLS_CHANGED);
    assert_eq!(client.tool_names()[2], "tool_0");
}

#[test]
fn every_page_of_every_list_is_gathered_with_its_unknown_fields() {
    let mut listed = Rig::new(json!({"tools": 12, "pageSize": 8}))
        .serve()
        .request("tools/list", json!({}));
    let result = listed["result"].take();
    assert_eq!(result["tools"].as_array().unwrap().len(), 14 + 2);
    assert_eq!(
        result["tools"][13],
        json!({"name": "tool_11", "inputSchema": {"type": "object"}, "x-new": {"a": [1]}})
    );
    assert_eq!(
        (&result["x-page"], result.get("nextCursor")),
        (&json!(0), None)
    );

    let rig = Rig::new(json!({"pageSize": 2}));
    let mut client = rig.serve();
    for (method, member, count) in [
        ("prompts/list", "prompts", 3),
        ("resources/list", "resources", 3),
        ("resources/templates/list", "resourceTemplates", 0),
    ] {
        assert_eq!(
            client.request(method, json!({}))["result"][member]
                .as_array()
                .unwrap()
                .len(),
            count
        );
    }
}

#[test]
fn a_cursor_that_repeats_ends_the_list_and_no_name_appears_twice() {
    let odd = json!([{"name": STATUS}, {"name": "act"}, {"description": "nameless"}]);
    let rig = Rig::new(json!({"stuckCursor": "0", "oddTools": odd}));
    assert_eq!(
        rig.serve().tool_names(),
        ["act", "index_repository", STATUS, RESTART]
    );
    assert_eq!(rig.read("tools/list").len(), 2);
}

#[test]
fn errors_and_notifications_pass_through_and_the_servers_requests_are_answered() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    let error = json!({"code": -32601, "message": "Method not found", "data": {"x-new": 1}});
    assert_eq!(client.request("x/unknown", json!({}))["error"], error);

    let notices = [
        "notifications/message",
        "notifications/prompts/list_changed",
        "x/new",
    ]
    .map(|method| json!({"jsonrpc": "2.0", "method": method, "params": {"x-new": 1}}));
    client.call("act", json!({ "send": notices })).success();
    assert_eq!(client.unclaimed(), notices);

    client.notify("x/custom", json!({"x-new": 1}));
    eventually(|| {
        rig.read("x/custom")
            .iter()
            .any(|message| message["params"]["x-new"] == 1)
    });

    let requests = ["ping", "sampling/createMessage"]
        .map(|method| json!({"jsonrpc": "2.0", "id": method, "method": method}));
    client.call("act", json!({ "send": requests })).success();
    let answers = || {
        rig.journal("read")
            .into_iter()
            .filter(|message| message["id"].is_string())
            .collect::<Vec<_>>()
    };
    eventually(|| answers().len() == 2);
    assert_eq!(
        json!([answers()[0]["result"], answers()[1]["error"]["code"]]),
        json!([{}, -32601])
    );
}

#[test]
fn subscriptions_and_the_log_level_survive_a_crash() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    client.request("logging/setLevel", json!({"level": "debug"}));
    client.request("prompts/list", json!({}));
    for (method, uri) in [
        ("subscribe", "fake://0"),
        ("subscribe", "fake://1"),
        ("unsubscribe", "fake://0"),
    ] {
        client.request(&format!("resources/{method}"), json!({ "uri": uri }));
    }
    client.call("act", json!({"exit": 1})).failure();
    notification(&mut client, "notifications/prompts/list_changed");
    eventually(|| {
        rig.read("logging/setLevel").len() == 2 && rig.read("resources/subscribe").len() == 3
    });
    assert_eq!(
        rig.read("resources/subscribe")[2]["params"]["uri"],
        "fake://1"
    );
}

#[test]
fn bad_lines_get_errors_and_results_keep_their_bytes() {
    let rig = Rig::new(json!({}));
    let result =
        r#"{"z":1.10, "content":[],"big":123456789012345678901234567890,"s":"\u00e9\ud800"}"#;
    let call = json!({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "act", "arguments": {"result": result}}});
    let nameless = r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":[]}"#;
    let mut server = rig
        .command("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = server.stdin.take().unwrap();
    stdin.write_all(b"\xff\n{\n\r\n[]\n{\"id\":1}\n").unwrap();
    let broken = r#"{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"x":NaN}}"#;
    write!(stdin, "{nameless}\r\n{broken}\n{call}\n").unwrap();

    let stdout = std::io::BufReader::new(server.stdout.take().unwrap());
    let lines: Vec<String> = std::io::BufRead::lines(stdout)
        .take(7)
        .map(Result::unwrap)
        .collect();
    drop(stdin);
    assert!(server.wait().unwrap().success());
    let errors = lines[..6]
        .iter()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let errors: Value = errors
        .map(|reply| json!([reply["id"], reply["error"]["code"]]))
        .collect();
    assert_eq!(
        errors,
        json!([
            [null, -32700],
            [null, -32700],
            [null, -32600],
            [1, -32600],
            [2, -32602],
            ["b", -32700]
        ])
    );
    assert_eq!(
        lines[6],
        format!(r#"{{"jsonrpc":"2.0","id":3,"result":{result}}}"#)
    );
}

#[test]
fn a_restart_interrupts_calls_and_is_no_crash() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    let id = begin(&mut client, json!({"silent": true}));
    eventually(|| rig.read("tools/call").len() == 1);
    let report = client.call(RESTART, json!({})).structured;
    assert_eq!(
        json!([report["state"], report["restarts"], report["error"]]),
        json!(["ready", 1, null])
    );
    assert_contains(
        ToolResult::from_response(&client.response(id)).failure(),
        &["restarted during the call"],
    );
    assert_eq!(rig.read("notifications/cancelled").len(), 1);
}
