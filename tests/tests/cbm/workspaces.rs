//! Which folder a server runs in, and how many run.

use std::path::Path;

use dsh_graphs_tests::{McpClient, ToolResult};
use serde_json::{Value, json};

use crate::rig::*;

fn begin_in(client: &mut McpClient, workspace: &Path, script: Value) -> u64 {
    client.send(
        "tools/call",
        json!({"name": "act", "arguments": script, "_meta": {"dsh/cwd": workspace}}),
    )
}

/// The folder of the server that answers a call from `workspace`.
fn served_from(client: &mut McpClient, workspace: &Path) -> Value {
    let id = begin_in(client, workspace, json!({}));
    client.response(id)["result"]["cwd"].take()
}

fn default_folder(client: &mut McpClient) -> Value {
    client.request("tools/call", json!({"name": "act"}))["result"]["cwd"].take()
}

#[test]
#[cfg(unix)]
fn each_workspace_has_its_own_server_however_it_is_spelled() {
    let rig = Rig::new(json!({"serial": true}));
    let (a, b) = (rig.folder("a"), rig.folder("项目 b"));
    std::os::unix::fs::symlink(&a, rig.path("link")).unwrap();
    let mut client = rig.serve();
    assert_eq!(default_folder(&mut client), json!(rig.home));
    begin_in(&mut client, &b, json!({"waitFor": rig.path("never")}));
    for spelling in ["a", "a/", "link", "a/../a"] {
        assert_eq!(served_from(&mut client, &rig.path(spelling)), json!(a));
    }
    eventually(|| rig.starts().len() == 3);

    let status = client.request(
        "tools/call",
        json!({"name": STATUS, "_meta": {"dsh/cwd": a}}),
    );
    assert_contains(
        ToolResult::from_response(&status).success(),
        &["/a (the workspace)", "项目 b ("],
    );
    let id = begin_in(&mut client, &rig.path("gone"), json!({}));
    assert_contains(
        ToolResult::from_response(&client.response(id)).failure(),
        &["gone is not a folder"],
    );
    assert_eq!(rig.starts().len(), 3);
}

#[test]
fn a_configured_cwd_wins() {
    let rig = Rig::with(json!({}), json!({"cwd": "fixed"}));
    let fixed = rig.folder("fixed");
    let mut client = McpClient::start_with(&mut rig.command("serve"), json!({"roots": {}}));
    assert_eq!(served_from(&mut client, &rig.folder("a")), json!(fixed));
    assert_eq!(default_folder(&mut client), json!(fixed));
    assert_eq!(rig.starts().len(), 1);

    rig.configure(json!({}));
    client.call(RESTART, json!({})).success();
    assert_eq!(
        served_from(&mut client, &rig.path("a")),
        json!(rig.path("a"))
    );
}

#[test]
fn the_hosts_first_root_is_the_default_workspace() {
    let rig = Rig::new(json!({}));
    let mut client = McpClient::start_with(
        &mut rig.command("serve"),
        json!({"roots": {"listChanged": true}}),
    );
    for name in ["my project", "next"] {
        let path = rig.folder(name).to_string_lossy().replace('\\', "/");
        let uri = format!("file:///{}", path.trim_start_matches('/')).replace(' ', "%20");
        let asked = client.receive(|message| message["method"] == "roots/list");
        client.write(
            &json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"roots": [{"uri": uri}]}}),
        );
        assert_eq!(default_folder(&mut client), json!(rig.path(name)));
        client.notify("notifications/roots/list_changed", json!({}));
    }
    assert_eq!(
        default_folder(&mut client),
        json!(rig.path("next")),
        "an unanswered question changes nothing"
    );
}

#[test]
fn a_host_with_no_handshake_is_asked_for_its_roots_at_each_call() {
    let rig = Rig::new(json!({}));
    let mut client = McpClient::spawn(&mut rig.command("serve"));
    let mut folder_given = |roots: Value| {
        let reply = client.request_with_roots("tools/call", json!({"name": "act"}), &roots);
        reply["result"]["cwd"].clone()
    };
    for root in [rig.folder("a"), rig.folder("b")] {
        assert_eq!(folder_given(json!({"roots": [{"uri": root}]})), json!(root));
    }
    assert_eq!(folder_given(Value::Null), json!(rig.home));

    let relayed = json!(rig.read("tools/call")).to_string();
    assert_eq!(relayed.matches(r#""act""#).count(), 3);
    assert!(!relayed.contains("requestState") && !relayed.contains("inputResponses"));
}

#[test]
fn at_the_limit_the_least_recently_used_server_makes_room_but_never_a_busy_one() {
    let rig = Rig::with(
        json!({"noteRivals": true, "lingerMs": 100}),
        json!({"maxChildren": 2}),
    );
    let [a, b, c] = ["a", "b", "c"].map(|name| rig.folder(name));
    let mut client = rig.serve();
    client.tool_names();
    let busy = [&a, &b]
        .map(|workspace| begin_in(&mut client, workspace, json!({"waitFor": rig.path("go")})));
    eventually(|| rig.read("tools/call").len() == 2);

    let waiting = begin_in(&mut client, &c, json!({}));
    assert_eq!(client.tool_names().len(), 4);
    assert_eq!(rig.starts().len(), 3);
    rig.open("go");
    for id in busy.into_iter().chain([waiting]) {
        ToolResult::from_response(&client.response(id)).success();
    }
    assert!(
        rig.starts()
            .iter()
            .all(|start| start["rivals"].as_array().unwrap().len() < 2)
    );
}

#[test]
fn idle_servers_are_stopped_except_the_one_used_last() {
    let rig = Rig::with(json!({}), json!({"idleTimeoutMs": 200}));
    let mut client = rig.serve();
    default_folder(&mut client);
    served_from(&mut client, &rig.folder("a"));
    served_from(&mut client, &rig.folder("b"));
    eventually(|| {
        rig.starts()
            .iter()
            .map(|start| exists(&start["pid"]))
            .eq([false, false, true])
    });
    assert_eq!(client.tool_names().len(), 4);
    assert_eq!(
        served_from(&mut client, &rig.path("a")),
        json!(rig.path("a"))
    );
    assert!(client.unclaimed().is_empty());
}

#[test]
fn on_a_change_all_old_servers_have_gone_before_any_new_one_starts() {
    let rig = Rig::new(json!({"noteRivals": true, "lingerMs": 300}));
    let mut client = rig.serve();
    default_folder(&mut client);
    served_from(&mut client, &rig.folder("a"));
    rig.configure(json!({"extraArgs": [rig.script, "new"]}));
    status_when(&mut client, |status| {
        status["state"] == "connecting" || status["restarts"] == 1
    });
    served_from(&mut client, &rig.folder("b"));

    eventually(|| rig.starts().len() == 5);
    for start in &rig.starts()[2..] {
        assert_eq!(start["args"], json!(["new"]));
        assert!(
            start["rivals"]
                .as_array()
                .unwrap()
                .iter()
                .all(|args| *args == json!(["new"])),
            "{start}"
        );
    }
}
