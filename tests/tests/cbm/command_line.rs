//! `status`, `--help` and misuse.

use dsh_graphs_tests::{McpClient, command, run};
use serde_json::json;

use crate::rig::*;

#[test]
fn status_tries_a_start_and_leaves_nothing_running() {
    let rig = Rig::with(
        json!({}),
        json!({"env": {"CBM_WORKERS": 2}, "maxchildren": 1}),
    );
    let text = run(&mut rig.command("status")).success();
    let text = text
        .replace(
            &*std::path::absolute(FAKE).unwrap().to_string_lossy(),
            "FAKE",
        )
        .replace(&rig.script, "SCRIPT")
        .replace(rig.home.to_str().unwrap(), "HOME");
    let expected = "\
state: ready
tools: 2
server: fake 1.0
restarts: 0
config warning: unknown config key `maxchildren` is ignored; the nearest is `maxChildren`
exePath: FAKE
extraArgs: \"SCRIPT\"
cwd: HOME (the home folder; to name a project, set cwd or start the host in it)
env: CBM_WORKERS=[hidden]
next: Nothing. The tools are ready.
DSH: not registered; run `dsh-cbm install`
";
    assert_eq!(text, expected);
    assert!(!exists(&rig.starts()[0]["pid"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a named pipe in a folder")]
fn the_config_is_a_file_of_settings_or_a_document_of_sections() {
    let rig = Rig::new(json!({}));
    let status = || run(rig.command("status").args(["--", FAKE, &rig.script]));
    rig.save("ui:\n  theme: dark\ncodebase-memory:\n  enabled: false\n");
    assert_contains(
        status().success(),
        &["state: ready", "no `codebase-memory-mcp:` section"],
    );

    rig.save(b"\xef\xbb\xbfenabled: no\r\n");
    assert_contains(status().success(), &["state: disabled"]);

    rig.save("codebase-memory-mcp:\n  env: {ROOT: !!js process.env.ROOT}\n");
    assert_contains(status().failure(), &["`ROOT` has a tag"]);

    rig.save("API_KEY=hunter2\n");
    let refused = status();
    assert_contains(&refused.stdout, &["state: error", "`key: value`"]);
    assert!(!format!("{refused:?}").contains("hunter2"));

    std::fs::remove_file(rig.path("cbm.yaml")).unwrap();
    run(std::process::Command::new("mkfifo").arg(rig.path("cbm.yaml"))).success();
    assert_contains(status().stdout, &["not a regular file"]);
}

#[test]
fn a_command_after_two_dashes_replaces_the_configured_one_and_keeps_the_rest() {
    let rig = Rig::with(
        json!({}),
        json!({"exePath": "/no/such", "extraArgs": "--old", "env": {"KEPT": "yes"}}),
    );
    let mut client =
        McpClient::start(
            rig.command("serve")
                .args(["--", FAKE, &rig.script, "--config", "a b"]),
        );
    client.call("act", json!({})).success();
    let start = &rig.starts()[0];
    assert_eq!(
        json!([start["args"], start["env"]["KEPT"]]),
        json!([["--config", "a b"], "yes"])
    );
}

#[test]
fn unquoted_values_reach_the_server_as_written() {
    let rig = Rig::new(json!({}));
    rig.save(format!(
        "exePath: {FAKE}\nenabled: True\nextraArgs: ['{}', 0o17, +5, 3.10, FALSE, 8]\n\
         env:\n  <<: {{A: &a 0x1F}}\n  B: True\n  C: 1.10\n  D: 007\n  E: *a\n",
        rig.script
    ));
    run(&mut rig.command("status")).success();
    let start = &rig.starts()[0];
    assert_eq!(start["args"], json!(["0o17", "+5", "3.10", "FALSE", "8"]));
    assert_eq!(
        ["A", "B", "C", "D", "E"].map(|name| &start["env"][name]),
        ["0x1F", "True", "1.10", "007", "0x1F"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn status_hides_secrets_in_arguments_and_inherited_ones_that_the_server_prints() {
    let script = "echo \"got $* and $CBM_API_KEY\" >&2; exit 1";
    let arguments = [
        "-c",
        script,
        "sh",
        "Authorization: Bearer s3cr3t-a",
        "-e",
        "GITHUB_TOKEN=s3cr3t-b",
    ];
    let rig = Rig::with(
        json!({}),
        json!({"exePath": "/bin/sh", "extraArgs": arguments}),
    );
    let ran = run(rig.command("status").env("CBM_API_KEY", "s3cr3t-c"));
    assert_contains(
        &ran.stdout,
        &["got Authorization: [hidden] -e GITHUB_TOKEN=[hidden] and [hidden]"],
    );
    assert!(!format!("{ran:?}").contains("s3cr3t"), "{ran:?}");
}

#[test]
fn serve_also_reads_a_file_and_writes_one() {
    let rig = Rig::new(json!({}));
    std::fs::write(
        rig.path("in"),
        r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#,
    )
    .unwrap();
    let (input, output) = (
        std::fs::File::open(rig.path("in")),
        std::fs::File::create(rig.path("out")),
    );
    run(rig
        .command("serve")
        .stdin(input.unwrap())
        .stdout(output.unwrap()))
    .success();
    assert_eq!(
        std::fs::read_to_string(rig.path("out")).unwrap(),
        "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n"
    );
}

#[test]
fn help_has_examples_and_misuse_exits_with_two() {
    let home = tempfile::tempdir().unwrap();
    let dsh_cbm = |argument| run(command("dsh-cbm", home.path()).arg(argument));
    assert_contains(
        dsh_cbm("--help").success(),
        &["Examples:", "serve", "status"],
    );
    assert_contains(dsh_cbm("--version").success(), &[env!("CARGO_PKG_VERSION")]);
    assert_eq!(dsh_cbm("sevre").code, Some(2));
}
