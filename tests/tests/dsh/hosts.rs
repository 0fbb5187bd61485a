//! `install --host`, and shell completions.

use std::fs;
use std::path::Path;

use dsh_graphs_tests::{Run, binary, command, run};
use serde_json::{Value, json};

use crate::offline::{offline, run_script};

const JSON: &str = "{\r\n\t// mine\r\n\t\"TABLE\": {\r\n\t\t\"other\": { \"command\": \"x\" } // why\r\n\t}\r\n}\r\n";
const TOML: &str = "# mine\r\nmodel = 'm'\r\n\r\n[mcp_servers.other] # why\r\ncommand = 'x'\r\n";

fn write(home: &Path, name: &str, text: &str) {
    fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
    fs::write(home.join(name), text).unwrap();
}

fn nebula(home: &Path, arguments: &[&str]) -> Run {
    run(command("dsh-nebula", home).args(arguments))
}

#[test]
fn each_host_gets_its_entry_and_has_its_file_back_afterwards() {
    for (host, title, file, table, forwarded) in [
        ("claude", "Claude Code", ".mcp.json", "mcpServers", "stdio"),
        (
            "codex",
            "Codex",
            ".codex/config.toml",
            "",
            r#"["NEBULA_PASSWORD", "MY_SECRET", "DSH_HOME"]"#,
        ),
        (
            "cursor",
            "Cursor",
            ".cursor/mcp.json",
            "mcpServers",
            "${env:MY_SECRET}",
        ),
        (
            "gemini",
            "Gemini CLI",
            ".gemini/settings.json",
            "mcpServers",
            "${MY_SECRET}",
        ),
        ("opencode", "opencode", "opencode.jsonc", "mcp", "local"),
        (
            "vscode",
            "VS Code",
            ".vscode/mcp.json",
            "servers",
            "${env:MY_SECRET}",
        ),
    ] {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        let original = if host == "codex" {
            TOML.to_owned()
        } else {
            JSON.replace("TABLE", table)
        };
        write(home, &format!("repo/{file}"), &original);
        write(home, "repo/.git/HEAD", "");
        write(home, "repo/src/nebula.yml", "passwordRef: MY_SECRET");
        let in_repo = |program: &str, arguments: &[&str]| {
            run(command(program, home)
                .current_dir(home.join("repo/src"))
                .args(arguments))
        };
        let text = || fs::read_to_string(home.join("repo").join(file)).unwrap();

        let install = [
            "install",
            "--host",
            host,
            "--project",
            "--config",
            "nebula.yml",
        ];
        in_repo("dsh-nebula", &install).success();
        for part in [forwarded, "dsh-nebula", "// why", "# why"] {
            let is_absent_comment = part.ends_with("why") && !original.contains(part);
            assert!(
                is_absent_comment || text().contains(part),
                "{host}: {}",
                text()
            );
        }
        assert!(
            in_repo("dsh-nebula", &install)
                .success()
                .contains("already")
        );

        in_repo("dsh-knowledge", &install[..4]).success();
        let status = in_repo("dsh-knowledge", &["status"]).success();
        assert!(status.contains(&format!("{title}, in ")), "{status}");

        for program in ["dsh-nebula", "dsh-knowledge"] {
            in_repo(program, &["uninstall", "--host", host, "--project"]).success();
        }
        assert_eq!(text(), original, "{host}");
    }
}

#[test]
fn a_second_install_keeps_what_the_user_tuned() {
    let home = tempfile::tempdir().unwrap();
    let entry =
        json!({"command": "/old/dsh-nebula", "env": {"A": "b"}, "timeout": 5, "trust": true});
    let file = ".gemini/settings.json";
    write(
        home.path(),
        file,
        &json!({"mcpServers": {"nebula": entry}}).to_string(),
    );
    nebula(home.path(), &["install", "--host", "gemini"]).success();

    let settings: Value =
        serde_json::from_slice(&fs::read(home.path().join(file)).unwrap()).unwrap();
    let env = json!({"A": "b", "DSH_HOME": "${DSH_HOME}", "NEBULA_PASSWORD": "${NEBULA_PASSWORD}"});
    assert_eq!(
        settings["mcpServers"]["nebula"],
        json!({"command": binary("dsh-nebula"), "args": ["serve"], "env": env, "timeout": 5, "trust": true})
    );
}

#[test]
fn another_server_of_our_name_and_a_broken_file_are_left_alone() {
    for (text, cause) in [
        (
            r#"{"mcpServers": {"nebula": {"command": "uvx"}}}"#,
            "another server named `nebula`",
        ),
        (r#"{"mcpServers": []}"#, "`mcpServers` is not an object"),
        (r#"{"mcpServers": {"#, "cannot edit"),
    ] {
        let home = tempfile::tempdir().unwrap();
        write(home.path(), ".claude.json", text);
        let refused = nebula(home.path(), &["install", "--host", "claude"]);
        assert!(
            refused.code == Some(1) && refused.stderr.contains(cause),
            "{refused:?}"
        );
        nebula(home.path(), &["uninstall", "--host", "claude"]);
        assert_eq!(
            fs::read_to_string(home.path().join(".claude.json")).unwrap(),
            text
        );
    }
}

#[test]
fn each_binary_prints_its_own_completions() {
    let home = tempfile::tempdir().unwrap();
    for (program, word) in [
        ("dsh-graphify", "callers"),
        ("dsh-knowledge", "organize"),
        ("dsh-cbm", "serve"),
        ("dsh-nebula", "console"),
    ] {
        let script = run(command(program, home.path()).args(["completions", "bash"])).success();
        assert!(script.contains(program) && script.contains(word));
    }
}

#[test]
#[ignore = "needs Claude Code, Codex, Gemini CLI, opencode and a network namespace"]
fn a_real_turn_in_each_host_gets_our_text() {
    offline(|| run_script("other_hosts/turns.test.js", &[]));
}
