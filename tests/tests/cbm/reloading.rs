//! The watched config file.

use std::fs;

use serde_json::json;

use crate::rig::*;

#[test]
fn a_section_of_dshs_settings_is_followed_and_the_other_sections_are_not() {
    let rig = Rig::new(json!({}));
    let document = |theme: &str, extra: &str| {
        format!(
            "ui:\n  theme: {theme}\n  home: !!js dshHomePath()\ncodebase-memory-mcp:\n  exePath: '{FAKE}'\n  extraArgs: ['{}']\n{extra}",
            rig.script
        )
    };
    rig.save(document("dark", ""));
    let mut client = rig.serve_hosted();
    assert_eq!(client.tool_names().len(), 4);

    rig.save(document("light", "  exepath: x\n"));
    let status = status_when(&mut client, |status| status["warnings"] != json!([]));
    assert_contains(
        &status["warnings"],
        &["`exepath`", "the nearest is `exePath`"],
    );
    assert_eq!(
        json!([status["state"], status["restarts"]]),
        json!(["ready", 0])
    );

    fs::write(
        rig.path("cbm.yaml"),
        document("light", "  enabled: false\n"),
    )
    .unwrap();
    notification(&mut client, "notifications/tools/list_changed");
    assert_eq!(client.tool_names(), [STATUS, RESTART]);
    assert_contains(
        client.call("act", json!({})).failure(),
        &["disabled", "enabled: true"],
    );
    assert_contains(
        client.call(RESTART, json!({})).success(),
        &["state: disabled"],
    );
    assert!(!exists(&rig.starts()[0]["pid"]));

    rig.save(document("light", ""));
    notification(&mut client, "notifications/tools/list_changed");
    client.call("act", json!({})).success();
}

#[test]
fn a_broken_or_missing_file_keeps_the_running_settings() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    client.tool_names();
    for (content, problem) in [
        ("exePath: [unclosed\n", "line 2"),
        ("extraArgs: it's\n", "quote is never closed"),
    ] {
        rig.save(content);
        status_when(&mut client, |status| {
            status["configError"].to_string().contains(problem)
        });
        assert_contains(
            client.call(STATUS, json!({})).success(),
            &["state: ready", "cbm.yaml", "Fix the config"],
        );
    }
    fs::remove_file(rig.path("cbm.yaml")).unwrap();
    status_when(&mut client, |status| {
        status["configError"].to_string().contains("(os error 2)")
    });
    client.call("act", json!({})).success();

    rig.configure(json!({}));
    status_when(&mut client, |status| status["configError"].is_null());
    assert_eq!(rig.starts().len(), 1);
}

#[test]
fn a_file_that_is_broken_from_the_start_runs_nothing_until_it_is_fixed() {
    let rig = Rig::new(json!({}));
    rig.save("enabled: maybe\n");
    let mut client = rig.serve_hosted();
    assert_eq!(client.tool_names(), [STATUS, RESTART]);
    assert_eq!(status(&mut client)["state"], "error");
    assert_contains(
        client.call("act", json!({})).failure(),
        &["enabled: expected true or false"],
    );

    rig.configure(json!({}));
    notification(&mut client, "notifications/tools/list_changed");
    client.call("act", json!({})).success();
}

#[test]
fn a_restart_straight_after_a_save_uses_the_new_settings() {
    let rig = Rig::with(json!({}), json!({"exePath": "/no/such/server"}));
    let mut client = rig.serve();
    client.tool_names();
    rig.configure(json!({"cwd": rig.folder("moved")}));
    let report = client.call(RESTART, json!({})).structured;
    assert_eq!(
        json!([report["state"], report["workspace"]]),
        json!(["ready", rig.path("moved")])
    );
}

#[test]
#[cfg(unix)]
fn the_target_of_a_symlinked_config_is_watched() {
    let rig = Rig::new(json!({}));
    let target = rig.folder("dotfiles").join("cbm.yaml");
    fs::rename(rig.path("cbm.yaml"), &target).unwrap();
    std::os::unix::fs::symlink(&target, rig.path("cbm.yaml")).unwrap();
    let mut client = rig.serve_hosted();
    client.tool_names();
    fs::write(target, "enabled: false\n").unwrap();
    status_when(&mut client, |status| status["state"] == "disabled");
}
