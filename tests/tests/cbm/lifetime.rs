//! No process is left behind, and none that is not ours is touched.

use dsh_graphs_tests::McpClient;
use serde_json::json;

use crate::rig::*;

/// A server that ignores both the end of its stdin and SIGTERM, behind a launcher that forwards nothing.
fn stubborn() -> (Rig, McpClient) {
    let rig = Rig::new(json!({"lingerMs": 300_000}));
    let launcher = rig.install(
        "launch",
        &format!("#!/bin/sh\n(trap '' TERM; exec '{FAKE}' \"$@\")\nexit\n"),
    );
    rig.configure(json!({ "exePath": launcher }));
    let mut client = rig.serve();
    client.call("act", json!({})).success();
    (rig, client)
}

#[test]
fn the_end_of_stdin_ends_everything_even_with_a_call_pending() {
    let (rig, mut client) = stubborn();
    begin(&mut client, json!({"silent": true}));
    assert!(client.close().success());
    eventually(|| !exists(&rig.starts()[0]["pid"]));
}

#[test]
fn a_signal_to_the_bridge_ends_everything() {
    for name in ["TERM", "INT", "HUP", "KILL"] {
        let (rig, mut client) = stubborn();
        let launcher = status(&mut client)["pid"].take();
        #[cfg(target_os = "linux")]
        let helpers = children(client.pid());
        assert!(signal(name, client.pid()));
        eventually(|| !exists(&rig.starts()[0]["pid"]) && !exists(&launcher));
        #[cfg(target_os = "linux")]
        eventually(|| !helpers.iter().any(exists));
        assert_eq!(client.close().success(), name != "KILL");
    }
}

#[test]
fn a_kill_at_any_moment_of_the_start_leaves_no_server() {
    let rig = Rig::new(json!({"lingerMs": 90_000}));
    for step in 0..60 {
        let client = rig.serve();
        std::thread::sleep(std::time::Duration::from_micros(step * 50));
        drop(client);
    }
    rig.serve().tool_names();
    eventually(|| !rig.starts().iter().any(|start| exists(&start["pid"])));
}

#[test]
#[cfg(target_os = "linux")]
fn a_launcher_that_makes_a_process_group_of_its_own_is_ended_too() {
    let rig = Rig::new(json!({"lingerMs": 90_000}));
    rig.configure(json!({"exePath": "timeout", "extraArgs": ["90", FAKE, rig.script]}));
    let mut client = rig.serve();
    client.tool_names();
    client.call(RESTART, json!({})).success();
    assert_eq!(rig.starts().len(), 2);
    drop(client);
    eventually(|| !rig.starts().iter().any(|start| exists(&start["pid"])));
}

#[test]
fn fifty_reloads_leave_one_server() {
    let rig = Rig::new(json!({"noteRivals": true}));
    let mut client = rig.serve();
    client.tool_names();
    for round in 1..=50 {
        rig.configure(json!({"extraArgs": [rig.script, round]}));
        eventually(|| rig.starts().len() == round + 1);
    }
    client.call("act", json!({})).success();
    assert_eq!(status(&mut client)["restarts"], 50);
    assert!(
        rig.starts()
            .iter()
            .all(|start| start["rivals"] == json!([]))
    );
    #[cfg(target_os = "linux")]
    assert_eq!(children(client.pid()).len(), 2, "the server and its guard");

    assert!(client.close().success());
    assert!(!rig.starts().iter().any(|start| exists(&start["pid"])));
}

#[test]
#[cfg(target_os = "linux")]
fn a_shared_daemon_and_another_bridges_server_are_left_alone() {
    let rig = Rig::new(json!({}));
    let daemon = "setsid sh -c 'echo $$ >pid; mv pid daemon; exec sleep 120' <&- >&- 2>&- &";
    rig.configure(
        json!({"exePath": rig.install("launch", &format!("#!/bin/sh\n{daemon}\nexec '{FAKE}' \"$@\"\n"))}),
    );
    let (other_rig, mut client) = (Rig::new(json!({})), rig.serve());
    let mut other = other_rig.serve();
    other.tool_names();
    client.tool_names();
    eventually(|| rig.path("daemon").exists());
    assert!(client.close().success());

    assert!(
        signal(
            "TERM",
            std::fs::read_to_string(rig.path("daemon")).unwrap().trim()
        ),
        "the daemon had gone"
    );
    other.call("act", json!({})).success();
    assert_eq!(other_rig.starts().len(), 1);
}
