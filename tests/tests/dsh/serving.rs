//! What the servers have in common, under any host.

use dsh_graphs_tests::{McpClient, command};
use serde_json::json;

#[test]
fn a_request_that_cannot_be_parsed_is_still_answered() {
    let deep = "[".repeat(500) + &"]".repeat(500);
    for program in ["dsh-graphify", "dsh-knowledge", "dsh-nebula"] {
        let home = tempfile::tempdir().unwrap();
        let mut server = McpClient::start(command(program, home.path()).arg("serve"));
        for (id, value) in (100..).zip([r#""half \ud83d""#, "1e999", &deep]) {
            let params = format!(r#"{{"name": "any", "arguments": {{"text": {value}}}}}"#);
            server.write(&format!(
                r#"{{"jsonrpc": "2.0", "id": {id}, "method": "tools/call", "params": {params}}}"#
            ));
            let answer = server.response(id);
            let message = answer["error"]["message"].as_str().unwrap();
            assert!(
                message.starts_with("cannot read this tools/call request"),
                "{answer}"
            );
        }
        assert!(!server.tool_names().is_empty());
    }
}

#[test]
fn structured_content_is_sent_only_on_request_or_to_our_module() {
    for (program, tool) in [
        ("dsh-graphify", "graphify_status"),
        ("dsh-knowledge", "knowledge_index"),
        ("dsh-cbm", "codebase_memory_status"),
    ] {
        let home = tempfile::tempdir().unwrap();
        let has_structured_content = |config: &str, row: Option<&str>| {
            std::fs::write(home.path().join("config.yml"), config).unwrap();
            let mut command = command(program, home.path());
            command.args(["serve", "--config", "config.yml"]);
            command.envs(row.map(|row| ("DSH_GRAPHS_ROW", row)));
            if program == "dsh-cbm" {
                command.args(["--", "no-such-server"]);
            }
            let result = McpClient::start(&mut command).call(tool, json!({}));
            assert!(!result.text.is_empty());
            result.structured.is_object()
        };
        assert!(!has_structured_content("", None), "{program}");
        assert!(has_structured_content("structuredContent: true", None));
        assert!(has_structured_content("", Some("{}")), "{program}");
    }
}
