//! A server that crashes, does not start, or writes where it should not.

use std::time::Instant;

use dsh_graphs_tests::ToolResult;
use serde_json::json;

use crate::rig::*;

#[test]
fn a_crash_fails_every_call_in_flight_with_the_reason_and_replays_none() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    let bystander = begin(&mut client, json!({"silent": true}));
    let crash = client.call("act", json!({"stderr": "out of memory\n", "exit": 3}));

    for text in [
        crash.failure(),
        ToolResult::from_response(&client.response(bystander)).failure(),
    ] {
        assert_contains(
            text,
            &["exited with code 3", "out of memory", "may have run"],
        );
    }
    assert_eq!(client.call("act", json!({})).success(), "done");
    assert_eq!(rig.read("tools/call").len(), 3);
    let status = status(&mut client);
    assert_eq!(
        json!([status["state"], status["restarts"]]),
        json!(["ready", 1])
    );
    assert_eq!(
        json!([status["error"], status["stderrTail"]]),
        json!(["it exited with code 3", "out of memory"])
    );
    assert!(
        client.unclaimed().is_empty(),
        "the tools are the same, so nothing is announced"
    );
}

#[test]
fn a_death_halfway_through_a_reply_is_a_crash_and_no_bad_reply() {
    let rig = Rig::new(json!({}));
    let text = rig
        .serve()
        .call("act", json!({"cutBytes": 10, "exitAfter": 6}))
        .failure();
    assert_contains(text, &["exited with code 6", "may have run"]);
}

#[test]
fn calls_that_were_still_queued_go_to_the_next_server() {
    let rig = Rig::new(json!({"serial": true}));
    let mut client = rig.serve();
    begin(
        &mut client,
        json!({"waitFor": rig.path("crash"), "exit": 1}),
    );
    let ids: Vec<u64> = (0..6)
        .map(|n| begin(&mut client, json!({"text": n.to_string()})))
        .collect();
    eventually(|| rig.read("tools/call").len() == 4);
    rig.open("crash");

    let failed: Vec<bool> = ids
        .iter()
        .map(|id| ToolResult::from_response(&client.response(*id)).is_error)
        .collect();
    assert_eq!(failed, [true, true, true, false, false, false]);
    assert_eq!(rig.read("tools/call").len(), 7);
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_death_while_idle_is_noticed_without_a_call() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    assert_eq!(
        client.call("act", json!({"exitAfter": 0})).success(),
        "done"
    );
    eventually(|| rig.starts().len() == 2);
    assert_eq!(
        status_when(&mut client, |status| status["state"] == "ready")["error"],
        "it exited with code 0"
    );

    assert!(signal("KILL", &rig.starts()[1]["pid"]));
    eventually(|| rig.starts().len() == 3);
    assert_contains(&status(&mut client)["error"], &["signal 9"]);
    let log = std::fs::read_to_string(rig.path("log")).unwrap();
    assert_contains(
        log,
        &[
            &format!("workspace={}}}: status: connecting", rig.home.display()),
            "status: ready — 2 tool(s)",
            "status: error — it exited with code 0",
        ],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_crash_is_noticed_although_a_grandchild_holds_the_pipes() {
    let rig = Rig::new(json!({}));
    let launcher = rig.install(
        "launch",
        &format!("#!/bin/sh\nsleep 300 &\necho $! >>held\nexec '{FAKE}' \"$@\"\n"),
    );
    rig.configure(json!({ "exePath": launcher }));
    let mut client = rig.serve();
    assert_contains(
        client.call("act", json!({"exit": 4})).failure(),
        &["exited with code 4"],
    );
    let held = std::fs::read_to_string(rig.path("held")).unwrap();
    eventually(|| !exists(held.lines().next().unwrap()));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_server_that_closes_its_stdout_is_replaced() {
    let rig = Rig::new(json!({}));
    rig.configure(json!({"exePath": rig.install("mute", "#!/bin/sh\nexec sleep 300 >&-\n")}));
    let status = status_when(&mut rig.serve(), |status| status["restarts"] != 0);
    assert_eq!(status["error"], "it closed its stdin or stdout");
}

#[test]
fn a_lost_race_at_the_first_start_is_invisible() {
    let rig = Rig::new(json!({"failStarts": 1}));
    assert_eq!(
        rig.serve().tool_names(),
        ["act", "index_repository", STATUS, RESTART]
    );
}

#[test]
fn a_server_that_never_starts_is_retried_without_a_storm() {
    let rig = Rig::with(
        json!({"failStarts": 1000}),
        json!({"env": {"LICENCE": "abcd-efgh-1234"}}),
    );
    let began = Instant::now();
    let mut client = rig.serve();
    assert_eq!(client.tool_names(), [STATUS, RESTART]);
    for _ in 0..20 {
        let text = client.call("act", json!({})).failure();
        assert_contains(
            text,
            &[
                "exited with code 1 while starting",
                "cannot reach the daemon: [hidden]",
                "no daemon",
            ],
        );
    }
    // Start n + 1 comes no sooner than 250 ms * (2^n - 1) after the first.
    let starts = rig.starts().len();
    assert!(
        0.25 * (2f64.powi(starts as i32 - 1) - 1.0) <= began.elapsed().as_secs_f64(),
        "{starts} starts"
    );

    let restart = client.call(RESTART, json!({}));
    assert!(restart.is_error && rig.starts().len() > starts);
    assert!(!format!("{restart:?}").contains("abcd-efgh"));
}

#[test]
fn a_daemon_that_fails_after_a_long_silence_is_explained() {
    let rig = Rig::new(json!({"startAfter": true, "failStarts": 1000}));
    let mut client = rig.serve();
    assert_eq!(status(&mut client)["state"], "connecting");
    rig.open("start");
    let status = status_when(&mut client, |status| status["state"] == "error");
    assert_contains(&status["stderrTail"], &["cannot reach the daemon"]);
    assert_contains(&status["nextStep"], &["stderr"]);
}

#[test]
fn a_server_that_never_answers_the_handshake_is_ended() {
    let rig = Rig::with(
        json!({"startAfter": true}),
        json!({"startupTimeoutMs": 300}),
    );
    let mut client = rig.serve();
    assert_contains(
        client.call("act", json!({})).failure(),
        &["handshake within 300ms", "startupTimeoutMs"],
    );
    eventually(|| {
        rig.starts()
            .first()
            .is_some_and(|start| !exists(&start["pid"]))
    });
}

#[test]
fn a_banner_does_not_cost_the_handshake() {
    for banner in ["Downloading...\n", "Downloading {1/2}... "] {
        let rig = Rig::new(json!({ "banner": banner }));
        let mut client = rig.serve();
        assert_eq!(client.call("act", json!({})).success(), "done");
        assert_contains(
            &status(&mut client)["stderrTail"],
            &["[stdout] Downloading"],
        );
    }
}

#[test]
fn a_server_that_logs_its_input_to_stdout_is_not_answered_back() {
    let rig = Rig::new(json!({"logsToStdout": true, "serial": true}));
    assert_eq!(rig.serve().call("act", json!({})).success(), "done");
    assert!(
        rig.journal("read")
            .iter()
            .all(|message| message.get("method").is_some())
    );
}

#[test]
fn a_reply_survives_whatever_comes_before_it() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    for junk in [
        "text\n",
        "~~\n",
        "\r\n\n",
        "no newline",
        "~",
        "{\"level\":\"info\"}",
        "{\"cut\":\"of",
        "[1]\n",
    ] {
        assert_eq!(
            client.call("act", json!({ "junk": junk })).success(),
            "done",
            "after {junk:?}"
        );
    }
    assert_eq!(
        client.call("act", json!({"text": "caf~"})).success(),
        "caf\u{fffd}"
    );
    assert_eq!(rig.starts().len(), 1);
}

#[test]
fn an_unusable_reply_fails_its_call_and_no_other() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    assert_contains(
        client
            .call("act", json!({"result": "{\"score\":NaN}"}))
            .failure(),
        &["not valid JSON"],
    );
    assert_contains(
        client.call("act", json!({"textBytes": 65 << 20})).failure(),
        &["longer than 67108864 bytes"],
    );
    assert_eq!(
        client
            .call("act", json!({"textBytes": 6_300_000}))
            .success()
            .len(),
        6_300_000
    );
    assert_eq!(rig.starts().len(), 1);
}

#[test]
fn a_flood_on_stderr_neither_blocks_nor_is_kept() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    for bytes in [256 << 10, 50_000_000] {
        let last = format!("after {bytes}");
        assert_eq!(
            client
                .call("act", json!({"stderrBytes": bytes, "stderr": last}))
                .success(),
            "done"
        );
        let status = status_when(&mut client, |status| {
            status["stderrTail"].as_str().unwrap().ends_with(&last)
        });
        assert!(status["stderrTail"].as_str().unwrap().len() <= 2000);
    }
}
