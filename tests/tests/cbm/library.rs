//! The supervisor as another program embeds it.

use std::sync::{Arc, Mutex};

use cbm_bridge::{Bridge, BridgeOptions, Cause, Error, Event, Settings, State, Supervisor};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::rig::*;

fn settings(rig: &Rig) -> Settings {
    Settings::command(FAKE, [&rig.script])
}

fn disabled(rig: &Rig) -> Settings {
    let mut settings = settings(rig);
    settings.enabled = false;
    settings
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tools_and_resources_are_listed_called_and_read() {
    let rig = Rig::new(json!({"tools": 3, "pageSize": 2}));
    let server = Supervisor::new(settings(&rig));
    assert_eq!(server.status().state, State::Idle);

    let tools = server.tools().await.unwrap();
    assert_eq!(
        (
            tools.len(),
            tools[0].name.as_str(),
            &tools[0].other["x-new"]
        ),
        (5, "act", &json!({"a": [1]}))
    );
    assert_eq!(server.resources().await.unwrap()[2].uri, "fake://2");
    assert_eq!(
        server.read_resource("fake://2").await.unwrap()[0]
            .text
            .as_deref(),
        Some("content")
    );
    assert!(
        matches!(server.request("x/unknown", json!({})).await, Err(Error::Rpc(error)) if error.code == -32601)
    );

    let calls = (0..100).map(|n| {
        let server = server.clone();
        async move {
            server
                .call_tool("act", json!({"text": n.to_string()}))
                .await
                .unwrap()
                .text()
                == n.to_string()
        }
    });
    assert_eq!(
        calls.collect::<tokio::task::JoinSet<_>>().join_all().await,
        [true; 100]
    );

    let (sender, progress) = std::sync::mpsc::channel();
    let call =
        json!({"name": "act", "arguments": {"progress": 3}, "_meta": {"progressToken": "t"}});
    server
        .request_with_progress("tools/call", call, move |params| {
            sender.send(params).unwrap()
        })
        .await
        .unwrap();
    assert_eq!(progress.try_iter().count(), 3);
}

#[tokio::test]
async fn every_transition_is_published_in_order() {
    let rig = Rig::new(json!({}));
    let states = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&states);
    let server = Supervisor::with_listener(settings(&rig), move |event| {
        if let Event::Status(status) = event {
            seen.lock().unwrap().push(status.state);
        }
    });

    let Err(Error::Crashed(failure)) = server
        .call_tool("act", json!({"stderr": "bye", "exit": 5}))
        .await
    else {
        panic!("the call survived");
    };
    assert!(
        matches!(failure.cause, Cause::Exited(exit) if exit.code() == Some(5))
            && failure.stderr == "bye"
    );
    server
        .watch()
        .wait_for(|status| status.state == State::Ready)
        .await
        .unwrap();
    server.restart();
    assert_eq!(server.ready().await.unwrap().restarts, 2);
    server.stop().await;
    assert!(!rig.starts().iter().any(|start| exists(&start["pid"])));
    server.configure(disabled(&rig));
    assert!(matches!(server.tools().await, Err(Error::Disabled)));

    states.lock().unwrap().dedup();
    let expected = [
        "connecting",
        "ready",
        "error",
        "connecting",
        "ready",
        "connecting",
        "ready",
        "idle",
        "disabled",
    ];
    assert_eq!(json!(*states.lock().unwrap()), json!(expected));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn dropping_a_call_cancels_it_and_dropping_the_supervisor_ends_the_server() {
    let rig = Rig::new(json!({"lingerMs": 300_000}));
    let server = Supervisor::new(settings(&rig));
    let caller = server.clone();
    let call = tokio::spawn(async move { caller.call_tool("act", json!({"silent": true})).await });
    eventually(|| rig.read("tools/call").len() == 1);
    call.abort();
    eventually(|| rig.read("notifications/cancelled").len() == 1);
    drop(server);
    eventually(|| !exists(&rig.starts()[0]["pid"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn dropping_the_runtime_ends_a_server_behind_a_launcher() {
    let rig = Rig::new(json!({"lingerMs": 300_000}));
    let launcher = rig.install("launch", &format!("#!/bin/sh\n'{FAKE}' \"$@\"\nexit\n"));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let server =
        runtime.block_on(async { Supervisor::new(Settings::command(launcher, [&rig.script])) });
    runtime.block_on(server.ready()).unwrap();
    drop(runtime);
    eventually(|| !exists(&rig.starts()[0]["pid"]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_embedded_bridge_takes_methods_of_its_own_and_settings_from_anywhere() {
    let rig = Rig::new(json!({}));
    let stored = Arc::new(Mutex::new(disabled(&rig)));
    let edited = Arc::clone(&stored);
    let options = BridgeOptions::default().method("app/enable", move |bridge, params| {
        edited.lock().unwrap().enabled = params["on"] == true;
        async move {
            bridge.reload().await;
            Ok(json!(bridge.diagnose().await))
        }
    });
    let bridge = Bridge::new(move || stored.lock().unwrap().clone().into(), options);
    let (host, ours) = tokio::io::duplex(1024);
    let ((input, output), serving) = (tokio::io::split(ours), bridge.clone());
    let serving = tokio::spawn(async move { serving.serve(input, output).await });

    let mut host = BufReader::new(host);
    let request =
        json!({"jsonrpc": "2.0", "id": 1, "method": "app/enable", "params": {"on": true}});
    host.write_all(format!("{request}\n").as_bytes())
        .await
        .unwrap();
    let reply: Value =
        serde_json::from_str(&host.lines().next_line().await.unwrap().unwrap()).unwrap();
    assert_eq!(
        json!([reply["result"]["state"], reply["result"]["toolCount"]]),
        json!(["ready", 2])
    );
    serving.await.unwrap().unwrap();
    bridge.shutdown().await;
    assert!(!exists(&rig.starts()[0]["pid"]));
}

#[tokio::test]
async fn an_embedded_bridge_and_its_tools_take_other_names() {
    let rig = Rig::new(json!({}));
    let settings = disabled(&rig);
    let options = BridgeOptions::default().name("mine").tool_prefix("graph");
    let bridge = Bridge::new(move || settings.clone().into(), options);
    let requests =
        ["initialize", "tools/list"].map(|method| json!({"id": method, "method": method}));
    let input = format!("{}\n{}\n", requests[0], requests[1]);
    let mut output = Vec::new();
    bridge.serve(input.as_bytes(), &mut output).await.unwrap();
    let output = String::from_utf8(output).unwrap();
    assert_contains(
        &output,
        &[r#""name":"mine""#, "graph_status", "graph_restart"],
    );
    assert!(!output.contains("codebase"), "{output}");
}
