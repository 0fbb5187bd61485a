//! How a server learns which project is meant.

use std::path::Path;

use dsh_graphs_tests::{McpClient, ToolResult, command, run};
use serde_json::{Value, json};

/// A project with a graph, in which `load` is defined in `<name>.py`.
fn project(home: &Path, name: &str) -> Value {
    let root = home.join(name);
    std::fs::create_dir(&root).unwrap();
    std::fs::write(root.join(format!("{name}.py")), "def load(): pass\n").unwrap();
    run(command("dsh-graphify", home).args(["build", name])).success();
    json!({"roots": [{"uri": "https://elsewhere.test/"}, {"uri": root}]})
}

fn modern(mut params: Value, capabilities: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    });
    params
}

fn get_load() -> Value {
    json!({"name": "get_node", "arguments": {"label": "load"}})
}

#[test]
fn a_host_with_no_handshake_is_asked_at_each_call() {
    let home = tempfile::tempdir().unwrap();
    let mut server = McpClient::spawn(command("dsh-graphify", home.path()).arg("serve"));
    for name in ["shop", "bank"] {
        let roots = project(home.path(), name);
        let call = server.request_with_roots("tools/call", get_load(), &roots);
        let text = ToolResult::from_response(&call).success();
        assert!(text.contains(&format!("{name}.py:1")), "{text}");

        let stats = json!({"uri": "graphify://stats"});
        let read = server.request_with_roots("resources/read", stats, &roots);
        let text = read["result"]["contents"][0]["text"].as_str().unwrap();
        assert!(text.contains(name), "{text}");
    }
}

#[test]
fn a_host_is_not_asked_when_the_project_is_named_or_it_has_no_roots() {
    let home = tempfile::tempdir().unwrap();
    project(home.path(), "shop");
    let cases = [
        ("", &["serve", "-C", "shop"][..], json!({"roots": {}})),
        ("shop", &["serve"], json!({})),
    ];
    for (folder, arguments, capabilities) in cases {
        let mut command = command("dsh-graphify", home.path());
        command.current_dir(home.path().join(folder));
        let mut server = McpClient::spawn(command.args(arguments));
        let call = server.request("tools/call", modern(get_load(), capabilities));
        let text = ToolResult::from_response(&call).success();
        assert!(text.contains("shop.py:1"), "{text}");
    }
}

#[test]
fn a_server_in_the_home_folder_says_how_to_name_the_project() {
    let home = tempfile::tempdir().unwrap();
    project(home.path(), "shop");
    let mut server = McpClient::spawn(command("dsh-graphify", home.path()).arg("serve"));
    let mut call = |params| {
        let no_roots = json!({"roots": []});
        ToolResult::from_response(&server.request_with_roots("tools/call", params, &no_roots))
    };
    for params in [get_load(), json!({"name": "graphify_status"})] {
        let text = call(params).text;
        assert!(text.contains("as `project_path`"), "{text}");
        assert!(!text.contains("dsh-graphify build"), "{text}");
    }
    let mut named = get_load();
    named["arguments"]["project_path"] = json!(home.path().join("shop"));
    assert!(call(named).success().contains("shop.py:1"));
    assert!(!home.path().join("graphify-out").exists());
}
