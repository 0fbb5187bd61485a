//! Mixed calls from three workspaces, while the servers are killed, restarted and reconfigured.

use std::collections::HashSet;
use std::path::PathBuf;

use dsh_graphs_tests::{ToolResult, Workload, sustain_load};
use serde_json::{Value, json};

use crate::rig::*;

const CALLS_PER_KILL: usize = 250;
const CALLS_PER_SAVE: usize = 2100;
const CALLS_PER_RESTART: usize = 3300;
const MAX_CHILDREN: usize = 2;
/// Only calls that are at a server can be lost with it.
const CALLS_AT_A_SERVER: usize = 4;

struct Mixed<'a> {
    rig: &'a Rig,
    bridge: u32,
    workspaces: [PathBuf; 3],
    /// The server that gave the latest answer.
    answering: Option<String>,
    kills: usize,
    relaunches: usize,
    crashed: usize,
    interrupted: usize,
}

struct Expected {
    /// `None` for the bridge's own tools.
    text: Option<String>,
    workspace: PathBuf,
}

impl Workload for Mixed<'_> {
    type Expectation = Expected;

    fn next_call(&mut self, number: usize, random: &mut fastrand::Rng) -> (Value, Expected) {
        let is_due = |period| number % period == period - 1;
        if is_due(CALLS_PER_KILL)
            && let Some(server) = self
                .answering
                .take()
                .filter(|pid| children(self.bridge).contains(pid))
        {
            self.kills += usize::from(signal("KILL", server));
        }
        if is_due(CALLS_PER_SAVE) {
            self.rig
                .configure(json!({"maxChildren": MAX_CHILDREN, "env": {"ROUND": number}}));
            self.relaunches += 1;
        }

        // The third workspace is one too many, so each call from it displaces a server.
        let workspace = self.workspaces[if random.u32(..300) == 0 {
            2
        } else {
            random.usize(..2)
        }]
        .clone();
        let meta = json!({"dsh/cwd": workspace, "progressToken": number});
        let own = |name| {
            (
                json!({"name": name, "_meta": meta}),
                Expected {
                    text: None,
                    workspace: workspace.clone(),
                },
            )
        };
        if is_due(CALLS_PER_RESTART) {
            self.relaunches += 1;
            return own(RESTART);
        }
        let mut script = match random.u32(..100) {
            0..3 => return own(STATUS),
            3..5 => json!({"textBytes": random.usize(1..300_000)}),
            5..15 => json!({"junk": random.choice(["a line\n", "dots...", "{\"cut\":"])}),
            15..25 => json!({"progress": 3}),
            25..30 => json!({"stderrBytes": 100_000}),
            _ => json!({}),
        };
        script["text"] = format!("答 {number}").into();
        let long = script["textBytes"]
            .as_u64()
            .map(|bytes| "x".repeat(bytes as usize));
        let text = long.or_else(|| script["text"].as_str().map(String::from));
        (
            json!({"name": "act", "arguments": script, "_meta": meta}),
            Expected { text, workspace },
        )
    }

    fn check(&mut self, expected: Expected, response: &Value) {
        let result = ToolResult::from_response(response);
        match expected.text {
            None => assert_eq!(
                result.structured["workspace"],
                json!(expected.workspace),
                "{response}"
            ),
            Some(_)
                if result
                    .text
                    .starts_with("the server failed during the call: it was ended by signal 9") =>
            {
                self.crashed += 1;
            }
            Some(_)
                if result
                    .text
                    .starts_with("the server was stopped or restarted during the call") =>
            {
                self.interrupted += 1;
            }
            Some(text) => {
                assert_eq!(
                    (result.success(), &response["result"]["cwd"]),
                    (text, &json!(expected.workspace))
                );
                self.answering = Some(response["result"]["pid"].to_string());
            }
        }
    }
}

#[test]
#[ignore = "10,000 calls"]
#[expect(clippy::print_stderr, reason = "the figures are read with --nocapture")]
fn no_answer_is_wrong_and_no_call_runs_twice_while_servers_are_killed() {
    let rig = Rig::with(json!({}), json!({"maxChildren": MAX_CHILDREN}));
    let mut client = rig.serve();
    let mut load = Mixed {
        rig: &rig,
        bridge: client.pid(),
        workspaces: ["a", "b", "c"].map(|name| rig.folder(name)),
        answering: None,
        kills: 0,
        relaunches: 0,
        crashed: 0,
        interrupted: 0,
    };
    sustain_load(&mut client, &mut load);
    let Mixed {
        kills,
        relaunches,
        crashed,
        interrupted,
        ..
    } = load;
    eprintln!("{kills} kills failed {crashed} calls, and {relaunches} relaunches {interrupted}");
    assert!(kills >= 10 && (1..=kills * CALLS_AT_A_SERVER).contains(&crashed));
    assert!(interrupted <= relaunches * MAX_CHILDREN * CALLS_AT_A_SERVER);

    let mut seen = HashSet::new();
    for call in rig.read("tools/call") {
        assert!(
            seen.insert(call["params"]["arguments"]["text"].to_string()),
            "sent twice: {call}"
        );
    }
    eventually(|| children(client.pid()).len() <= 2 * MAX_CHILDREN);
    assert!(client.close().success());
    eventually(|| !rig.starts().iter().any(|start| exists(&start["pid"])));
}
