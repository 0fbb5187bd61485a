//! What the servers have in common, under any host.

use dsh_graphs_tests::{McpClient, command};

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
