//! The files that `dsh-cbm` writes. Later releases must still open these samples.

use std::fs;

use dsh_graphs_tests::{McpClient, command};
use serde_json::{Value, json};

use crate::rig::*;

const SETTINGS: &str = include_str!("samples/dsh-cbm.v1.yaml");
const INSTRUCTIONS: &str = include_str!("samples/instructions.v1.json");

/// The binary as the DSH plugin starts it.
fn hosted(rig: &Rig) -> McpClient {
    let mut serve = command("dsh-cbm", &rig.home);
    McpClient::start(
        serve
            .arg("serve")
            .env("DSH_HOME", &rig.home)
            .env("DSH_GRAPHS_ROW", "{}")
            .env("DSH_LOG", "off"),
    )
}

fn section() -> Value {
    json!({
        "cwd": "~/my project",
        "enabled": false,
        "env": {"CBM_WORKERS": "2"},
        "exePath": "~/tools/codebase-memory-mcp",
        "extraArgs": "--tool-profile=analysis 'a b'",
    })
}

#[test]
fn saved_settings_of_format_1_are_read() {
    let rig = Rig::new(json!({}));
    fs::write(rig.path("dsh-cbm.yaml"), SETTINGS).unwrap();
    let status = status(&mut hosted(&rig));
    assert_eq!(
        json!([status["state"], status["warnings"]]),
        json!(["disabled", []])
    );
    assert_eq!(
        ["cwd", "exePath", "extraArgs", "env"].map(|key| status["config"][key].clone()),
        [
            json!("~/my project"),
            json!("~/tools/codebase-memory-mcp"),
            json!(["--tool-profile=analysis", "a b"]),
            json!({"CBM_WORKERS": "[hidden]"})
        ]
    );
}

#[test]
#[cfg(unix)]
fn settings_are_saved_in_format_1_for_their_owner_alone() {
    let rig = Rig::new(json!({}));
    fs::write(
        rig.path("settings.yaml"),
        "version: 9\ncodebase-memory-mcp: {enabled: false}\n",
    )
    .unwrap();
    assert_eq!(
        hosted(&rig).request("dsh/adopt", section())["result"]["form"]["cwd"],
        "~/my project"
    );

    let lines = |text: &str| {
        text.lines()
            .map(String::from)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        lines(&fs::read_to_string(rig.path("dsh-cbm.yaml")).unwrap()),
        lines(SETTINGS)
    );
    let metadata = rig.path("dsh-cbm.yaml").metadata().unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077, 0);
}

#[test]
fn saved_settings_of_a_newer_format_are_refused_and_left_alone() {
    let rig = Rig::new(json!({}));
    let newer = SETTINGS.replace("version: 1", "version: 2");
    fs::write(rig.path("dsh-cbm.yaml"), &newer).unwrap();
    let mut client = hosted(&rig);
    assert_contains(
        &status(&mut client)["configError"],
        &["dsh-cbm.yaml", "newer release"],
    );
    assert_contains(
        &client.request("dsh/adopt", json!({"enabled": true}))["error"],
        &["newer release"],
    );
    assert_eq!(fs::read_to_string(rig.path("dsh-cbm.yaml")).unwrap(), newer);
}

#[test]
fn a_saved_section_that_json_cannot_hold_fails_the_edit() {
    let rig = Rig::new(json!({}));
    fs::write(
        rig.path("dsh-cbm.yaml"),
        "codebase-memory-mcp: {enabled: false, env: {[a]: b}}",
    )
    .unwrap();
    assert_contains(
        &hosted(&rig).request("dsh/adopt", section())["error"],
        &["the saved settings"],
    );
}

#[test]
#[cfg_attr(windows, ignore = "the sample was stored on Linux")]
fn instructions_of_format_1_are_read() {
    let rig = Rig::with(
        json!({}),
        json!({"exePath": "no-such-server", "extraArgs": "--a"}),
    );
    fs::write(
        rig.folder(".cache/dsh-cbm").join("395e81495efa532b.json"),
        INSTRUCTIONS,
    )
    .unwrap();
    assert_eq!(
        rig.serve().handshake["instructions"],
        "Search the graph first."
    );
}
