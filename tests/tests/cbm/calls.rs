//! The queue, timeouts, progress and cancellation.

use dsh_graphs_tests::ToolResult;
use serde_json::{Value, json};

use crate::rig::*;

#[test]
fn the_server_sees_our_ids_and_the_host_its_own() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    for id in [json!(0), json!(4_294_967_297_u64), json!("0"), json!(-1.5)] {
        client.write(
            &json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "act"}}),
        );
        assert_eq!(
            ToolResult::from_response(&client.receive(|reply| reply["id"] == id)).success(),
            "done"
        );
    }
    let ids: Value = rig
        .journal("read")
        .iter()
        .filter_map(|message| message.get("id").cloned())
        .collect();
    assert_eq!(ids, json!([1, 2, 3, 4, 5, 6]));
}

#[test]
fn few_calls_are_outstanding_and_the_rest_wait_here_in_order() {
    let rig = Rig::new(json!({"serial": true}));
    let mut client = rig.serve();
    let ids: Vec<u64> = (0..20)
        .map(|n| begin(&mut client, json!({"n": n, "waitFor": rig.path("go")})))
        .collect();
    eventually(|| rig.read("tools/call").len() >= 4);
    cancel(&mut client, ids[10]);

    assert_eq!(client.request("ping", json!({}))["result"], json!({}));
    assert_eq!(client.tool_names().len(), 4);
    assert_eq!(status(&mut client)["calls"].as_array().unwrap().len(), 4);
    assert_eq!(rig.read("tools/call").len(), 4);

    rig.open("go");
    client.response(ids[19]);
    let order: Value = rig
        .read("tools/call")
        .iter()
        .map(|call| call["params"]["arguments"]["n"].clone())
        .collect();
    assert_eq!(order, (0..20).filter(|n| *n != 10).collect::<Value>());
    assert!(
        client
            .unclaimed()
            .iter()
            .all(|reply| reply["id"] != ids[10])
    );
    assert!(rig.read("notifications/cancelled").is_empty() && rig.read("ping").is_empty());
}

#[test]
fn a_cancellation_is_passed_on_and_the_late_reply_is_not() {
    let rig = Rig::new(json!({"serial": true}));
    let mut client = rig.serve();
    let id = begin(&mut client, json!({"waitFor": rig.path("go")}));
    eventually(|| rig.read("tools/call").len() == 1);
    client.notify(
        "notifications/cancelled",
        json!({"requestId": id, "reason": "Stop", "x-new": 1}),
    );
    eventually(|| !rig.read("notifications/cancelled").is_empty());

    let expected =
        json!({"requestId": rig.read("tools/call")[0]["id"], "reason": "Stop", "x-new": 1});
    assert_eq!(rig.read("notifications/cancelled")[0]["params"], expected);
    rig.open("go");
    client.call("act", json!({})).success();
    assert!(client.unclaimed().is_empty());
}

#[test]
fn calls_cancelled_behind_an_index_never_fill_the_servers_queue() {
    let rig = Rig::new(json!({"serial": true}));
    let mut client = rig.serve();
    client.send(
        "tools/call",
        json!({"name": "index_repository", "arguments": {"waitFor": rig.path("go")}}),
    );
    for round in 2..20 {
        let id = begin(&mut client, json!({}));
        eventually(|| rig.read("tools/call").len() >= round.min(8));
        status(&mut client);
        cancel(&mut client, id);
    }
    status(&mut client);
    rig.open("go");
    client.call("act", json!({})).success();
    assert_eq!(rig.read("tools/call").len(), 8 + 1);
}

#[test]
fn cancelled_calls_that_are_never_answered_do_not_use_up_the_queue() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    for round in 1..=9 {
        let id = begin(&mut client, json!({"silent": true}));
        eventually(|| rig.read("tools/call").len() == round);
        cancel(&mut client, id);
    }
    assert_eq!(client.call("act", json!({})).success(), "done");
    assert_eq!(rig.starts().len(), 1);
}

#[test]
fn an_index_outlives_the_timeout_with_progress_and_so_does_the_call_behind_it() {
    let rig = Rig::with(json!({"serial": true}), json!({"callTimeoutMs": 2000}));
    let mut client = rig.serve();
    let arguments = json!({"waitFor": rig.path("go")});
    let index = json!({"name": "index_repository", "arguments": arguments, "_meta": {"progressToken": "t"}});
    let ids = [
        client.send("tools/call", index),
        begin(&mut client, json!({})),
    ];

    let [first, second] = [(); 2].map(|()| notification(&mut client, "notifications/progress"));
    assert_eq!(first["progressToken"], "t");
    assert_contains(&first["message"], &["index_repository"]);
    assert!(second["progress"].as_f64() > first["progress"].as_f64());
    rig.open("go");
    for id in ids {
        ToolResult::from_response(&client.response(id)).success();
    }
}

#[test]
fn the_servers_own_progress_arrives_whole_and_before_the_result() {
    let rig = Rig::new(json!({}));
    let mut client = rig.serve();
    client.tool_names();
    client.request(
        "tools/call",
        json!({"name": "act", "arguments": {"progress": 2}, "_meta": {"progressToken": 0}}),
    );
    let reports = client
        .unclaimed()
        .iter()
        .map(|message| message["params"].clone());
    let reports: Vec<Value> = reports
        .filter(|params| params.get("message").is_none())
        .collect();
    assert_eq!(
        reports,
        [1, 2].map(|step| json!({"progressToken": 0, "progress": step, "x-new": true}))
    );
}

#[test]
fn one_unanswered_call_times_out_alone() {
    let rig = Rig::with(json!({}), json!({"callTimeoutMs": 2000}));
    let mut client = rig.serve();
    let lost = begin(&mut client, json!({"silent": true}));
    client.call("act", json!({})).success();
    assert_contains(
        ToolResult::from_response(&client.response(lost)).failure(),
        &["within 2s", "callTimeoutMs"],
    );
    client.call("act", json!({})).success();
    assert_eq!(
        (
            rig.read("notifications/cancelled").len(),
            rig.starts().len()
        ),
        (1, 1)
    );
}

#[test]
fn a_server_that_is_stuck_on_one_call_is_replaced() {
    let rig = Rig::with(json!({"serial": true}), json!({"callTimeoutMs": 2000}));
    let mut client = rig.serve();
    client
        .call("act", json!({"waitFor": rig.path("never")}))
        .failure();
    client.call("act", json!({})).failure();
    client.call("act", json!({})).success();
    assert_eq!(status(&mut client)["error"], "it stopped answering");
}
