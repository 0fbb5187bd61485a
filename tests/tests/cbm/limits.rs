//! Input past a limit is refused at once, to the caller that sent it.

use dsh_graphs_tests::run;
use serde_json::json;

use crate::rig::*;

#[test]
fn a_request_that_would_end_the_real_server_is_refused_without_queueing() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    for _ in 0..4 {
        client.send(
            "tools/call",
            json!({"name": "index_repository", "arguments": {"silent": true}}),
        );
    }
    eventually(|| rig.read("tools/call").len() == 4);
    let text = client
        .call("act", json!({"padding": "x".repeat(10 << 20)}))
        .failure();
    assert_contains(text, &["the limit is 10485760"]);
    assert_eq!(rig.read("tools/call").len(), 4);
}

#[test]
fn a_request_too_long_to_read_is_refused_under_its_own_id() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    let refusal = client.request(
        "tools/call",
        json!({"name": "act", "padding": "x".repeat(64 << 20)}),
    );
    assert_contains(
        &refusal["error"]["message"],
        &["longer than 67108864 bytes"],
    );
    client.call("act", json!({})).success();
}

#[test]
fn payloads_of_any_depth_pass() {
    let rig = Rig::new(json!({}));
    let result = format!(
        "{{\"deep\":{}{}}}",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let call = json!({"name": "act", "arguments": {"result": result}});
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let reply = runtime.block_on(async {
        cbm_bridge::Supervisor::new(cbm_bridge::Settings::command(FAKE, [&rig.script]))
            .request("tools/call", call)
            .await
    });
    assert!(reply.unwrap().as_bytes() == result.as_bytes());
}

#[test]
fn a_config_that_is_too_long_or_too_deep_is_refused() {
    let rig = Rig::new(json!({}));
    for (content, problem) in [
        ("# a log\n".repeat(140_000), "larger than 1 MiB"),
        (
            format!("env: {}{}", "[".repeat(200), "]".repeat(200)),
            "nested more than 128 levels",
        ),
    ] {
        rig.save(content);
        assert_contains(
            run(&mut rig.command("status")).failure(),
            &["cbm.yaml", problem],
        );
    }
}

#[test]
fn a_servers_refusal_is_cut_and_cannot_drive_the_terminal() {
    let rig = Rig::new(json!({"refusal": format!("\x1b[2Jno licence{}", ".".repeat(20_000))}));
    let message = run(&mut rig.command("status")).failure();
    assert!(
        message.contains("no licence") && !message.contains('\x1b') && message.len() < 2200,
        "{message}"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn calls_are_held_back_while_the_host_is_not_reading() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    const CALLS: usize = 40;
    let rig = Rig::new(json!({}));
    let settings = cbm_bridge::Settings::command(FAKE, [&rig.script]);
    let bridge = cbm_bridge::Bridge::new(move || settings.clone().into(), Default::default());
    let (mut host, ours) = tokio::io::duplex(1 << 16);
    let (input, output) = tokio::io::split(ours);
    tokio::spawn(async move { bridge.serve(input, output).await });

    let params = json!({"name": "act", "arguments": {"textBytes": 1 << 20}});
    for id in 0..CALLS {
        let call = json!({"id": id, "method": "tools/call", "params": params});
        host.write_all(format!("{call}\n").as_bytes())
            .await
            .unwrap();
    }
    // The backlog holds 16 replies, and a few more may be on their way.
    eventually(|| rig.read("tools/call").len() >= 16);
    let mut replies = BufReader::new(host).lines();
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    for read in 0..CALLS {
        assert!(rig.read("tools/call").len() <= read + 24);
        assert!(replies.next_line().await.unwrap().unwrap().len() > 1 << 20);
    }
}
