//! What the bridge does for codebase-memory-mcp alone, against a server that poses as it.

use std::fs;
use std::path::{Path, PathBuf};

use dsh_graphs_tests::{McpClient, ToolResult};
use serde_json::{Value, json};

use crate::rig::*;

/// A rig whose project `shop` was indexed when its source read "old".
fn indexed(mut script: Value, settings: Value) -> (Rig, PathBuf) {
    script["daemon"] = "daemon".into();
    script["serial"] = true.into();
    let rig = Rig::with(script, settings);
    let shop = rig.folder("shop");
    rig.folder("shop/.git");
    fs::write(shop.join("source"), "old").unwrap();
    fs::write(rig.folder("daemon").join("graph"), "old").unwrap();
    // It is on the second page of the list.
    let mut roots: Vec<_> = (0..100).map(|n| rig.path(&format!("gone{n}"))).collect();
    roots.push(shop.clone());
    list(&rig, &roots);
    (rig, shop)
}

fn list(rig: &Rig, roots: &[PathBuf]) {
    let project = |root: &PathBuf| {
        let name = root.to_str().unwrap()[1..].replace(['/', '\\', ':'], "-");
        json!({"name": name, "root_path": root})
    };
    let projects: Value = roots.iter().map(project).collect();
    fs::write(rig.path("daemon/projects"), projects.to_string()).unwrap();
}

fn begin_search(client: &mut McpClient, workspace: &Path, project: &str) -> u64 {
    let arguments = json!({ "project": project });
    let meta = json!({ "dsh/cwd": workspace });
    client.send(
        "tools/call",
        json!({"name": "search_graph", "arguments": arguments, "_meta": meta}),
    )
}

fn search(client: &mut McpClient, workspace: &Path) -> String {
    let id = begin_search(client, workspace, "shop");
    ToolResult::from_response(&client.response(id)).success()
}

fn calls_of(rig: &Rig, tool: &str) -> usize {
    let calls = rig.read("tools/call");
    calls
        .iter()
        .filter(|call| call["params"]["name"] == tool)
        .count()
}

fn kill_daemon(rig: &Rig) {
    for start in rig.starts() {
        rig.open(&format!("daemon/dead-for-{}", start["pid"]));
    }
}

#[test]
fn a_project_is_brought_up_to_date_after_every_kind_of_start() {
    let (rig, shop) = indexed(json!({}), json!({"maxChildren": 1}));
    let edit = |text: &str| fs::write(shop.join("source"), text).unwrap();
    edit("before the session");
    let mut client = rig.serve();
    assert_eq!(search(&mut client, &shop), "before the session");

    client.call(RESTART, json!({})).success();
    edit("during a restart");
    assert_eq!(search(&mut client, &shop), "during a restart");

    client.call("act", json!({})).success();
    edit("while it was evicted");
    assert_eq!(search(&mut client, &shop), "while it was evicted");

    kill_daemon(&rig);
    edit("without a daemon");
    assert_eq!(search(&mut client, &shop), "without a daemon");
}

#[test]
fn a_query_from_a_subfolder_or_another_root_runs_in_the_projects_root() {
    let (rig, shop) = indexed(json!({}), json!({}));
    let mut client = rig.serve();
    for workspace in ["shop/src", "elsewhere"] {
        let id = begin_search(&mut client, &rig.folder(workspace), "shop");
        assert_eq!(client.response(id)["result"]["cwd"], json!(shop));
    }
}

#[test]
fn a_project_that_is_not_indexed_or_is_gone_is_never_indexed_unasked() {
    let (rig, shop) = indexed(json!({}), json!({}));
    let mut client = rig.serve();
    let fresh = rig.folder("fresh");
    for project in ["fresh", fresh.to_str().unwrap(), "gone7"] {
        let id = begin_search(&mut client, &fresh, project);
        client.response(id);
    }
    // Another client deletes it after the bridge has listed it.
    list(&rig, &[]);
    search(&mut client, &shop);
    assert_eq!(calls_of(&rig, "index_repository"), 0);
}

#[test]
fn one_update_serves_all_queries_and_outlasts_a_caller_that_gives_up() {
    let (rig, shop) = indexed(json!({"indexAfter": "go"}), json!({}));
    fs::write(shop.join("source"), "new").unwrap();
    let mut client = rig.serve();
    let first = begin_search(&mut client, &shop, "shop");
    eventually(|| calls_of(&rig, "index_repository") == 1);
    cancel(&mut client, first);
    let others = [(); 3].map(|()| begin_search(&mut client, &shop, "shop"));
    client.request("ping", json!({}));
    rig.open("go");
    for id in others {
        assert_eq!(ToolResult::from_response(&client.response(id)).text, "new");
    }
    assert_eq!(calls_of(&rig, "index_repository"), 1);
    assert!(rig.read("notifications/cancelled").is_empty());
}

#[test]
fn a_project_that_nothing_watches_is_updated_again() {
    let (rig, shop) = indexed(json!({}), json!({"cwd": "."}));
    let mut client = rig.serve();
    assert_eq!(search(&mut client, &shop), "old");
    fs::write(shop.join("source"), "new").unwrap();
    eventually(|| search(&mut client, &shop) == "new");
    assert_eq!(rig.starts().len(), 1);
}

#[test]
fn an_answer_says_so_if_the_update_failed() {
    let (rig, shop) = indexed(json!({}), json!({}));
    fs::write(rig.path("daemon/failure"), "the disk is full").unwrap();
    let answer = search(&mut rig.serve(), &shop);
    assert_contains(answer, &["may be out of date", "the disk is full\nold"]);
}

#[test]
fn an_update_waits_for_another_clients_index() {
    let (rig, shop) = indexed(json!({}), json!({}));
    let busy = "another index operation for this project is active with different options";
    fs::write(rig.path("daemon/failure"), busy).unwrap();
    fs::write(shop.join("source"), "new").unwrap();
    let mut client = rig.serve();
    let id = begin_search(&mut client, &shop, "shop");
    eventually(|| calls_of(&rig, "index_repository") >= 2);
    fs::remove_file(rig.path("daemon/failure")).unwrap();
    assert_eq!(ToolResult::from_response(&client.response(id)).text, "new");
}

#[test]
fn a_query_goes_around_an_index() {
    let (rig, _) = indexed(json!({}), json!({}));
    let mut client = rig.serve();
    let arguments = json!({"waitFor": rig.path("go")});
    let index = client.send(
        "tools/call",
        json!({"name": "index_repository", "arguments": arguments}),
    );
    eventually(|| calls_of(&rig, "index_repository") == 1);
    client.call("list_projects", json!({})).success();
    rig.open("go");
    ToolResult::from_response(&client.response(index)).success();
    eventually(|| !exists(&rig.starts()[1]["pid"]));
    assert!(exists(&rig.starts()[0]["pid"]));
}

#[test]
fn a_dead_daemon_fails_no_call_and_no_write_is_sent_twice() {
    let (rig, _) = indexed(json!({}), json!({}));
    let mut client = rig.serve();
    client.tool_names();
    for tool in ["list_projects", "manage_adr"] {
        kill_daemon(&rig);
        client.call(tool, json!({})).success();
    }
    client.call("manage_adr", json!({"exit": 3})).failure();
    assert_eq!(calls_of(&rig, "manage_adr"), 2);

    client.call("search_graph", json!({"exit": 3})).failure();
    assert_eq!(calls_of(&rig, "search_graph"), 2);
}

#[test]
fn the_daemon_is_started_from_the_home_folder() {
    let (rig, shop) = indexed(json!({"noteRivals": true}), json!({}));
    let program = rig.install_server("bin/codebase-memory-mcp");
    rig.configure(json!({"exePath": program, "cwd": shop}));
    let mut client = rig.serve();
    client.tool_names();
    let starts = rig.starts();
    assert_eq!(
        json!([starts[0]["cwd"], starts[1]["cwd"]]),
        json!([rig.home, shop])
    );
    assert_eq!(starts[1]["rivals"].as_array().unwrap().len(), 1);
    eventually(|| !exists(&starts[0]["pid"]));
    assert_eq!(status(&mut client)["restarts"], 0);
}
