//! The server's own requests: roots and elicitation.

use dsh_graphs_tests::McpClient;
use serde_json::{Value, json};

use crate::rig::*;

fn question(id: &str, method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {"message": "Sure?"}})
}

/// What the server has read in answer to its request `id`.
fn answer_to(rig: &Rig, id: &str) -> Value {
    let find = || {
        rig.journal("read")
            .into_iter()
            .find(|message| message["id"] == id)
    };
    eventually(|| find().is_some());
    find().unwrap()
}

fn offered(rig: &Rig) -> Value {
    rig.read("initialize")[0]["params"]["capabilities"].take()
}

#[test]
fn what_the_host_offers_is_relayed_and_nothing_else() {
    let rig = Rig::new(json!({}));
    let capabilities = json!({"elicitation": {"form": {}}, "sampling": {}});
    let mut client = McpClient::start_with(&mut rig.command("serve"), capabilities);
    let questions = [
        question("roots", "roots/list"),
        question("sure", "elicitation/create"),
        question("never mind", "elicitation/create"),
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "never mind"}}),
    ];
    client.call("act", json!({ "send": questions })).success();
    assert_eq!(offered(&rig), json!({"elicitation": {"form": {}}}));
    assert_eq!(answer_to(&rig, "roots")["error"]["code"], -32601);

    let [first, second] =
        [(); 2].map(|()| client.receive(|message| message["method"] == "elicitation/create"));
    assert_eq!(first["params"], questions[1]["params"]);
    client.write(&json!({"jsonrpc": "2.0", "id": first["id"], "result": {"action": "accept"}}));
    assert_eq!(answer_to(&rig, "sure")["result"]["action"], "accept");
    assert_eq!(
        notification(&mut client, "notifications/cancelled")["requestId"],
        second["id"]
    );
}

#[test]
fn a_server_gets_the_hosts_roots_and_hears_when_they_change() {
    let rig = Rig::new(json!({}));
    let capabilities = json!({"roots": {"listChanged": true}});
    let mut client = McpClient::start_with(&mut rig.command("serve"), capabilities);
    let roots = json!({"roots": [{"uri": rig.home}, {"uri": "file:///second"}]});
    begin(
        &mut client,
        json!({"send": [question("roots", "roots/list")]}),
    );
    for _the_bridge_and_then_the_server in 0..2 {
        let asked = client.receive(|message| message["method"] == "roots/list");
        client.write(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": roots}));
    }
    assert_eq!(answer_to(&rig, "roots")["result"], roots);
    client.notify("notifications/roots/list_changed", json!({}));
    eventually(|| rig.read("notifications/roots/list_changed").len() == 1);
}

#[test]
fn a_modern_host_answers_by_repeating_its_call() {
    let rig = Rig::new(json!({}));
    let mut client = McpClient::spawn(&mut rig.command("serve"));
    let mut call = json!({
        "name": "act",
        "arguments": {"send": [question("sure", "elicitation/create")], "waitFor": rig.path("go")},
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
        },
    });
    let round = client.request("tools/call", call.clone())["result"].take();
    assert_eq!(round["resultType"], "input_required");
    assert_eq!(offered(&rig), json!({"elicitation": {}}));
    let (key, asked) = round["inputRequests"]
        .as_object()
        .unwrap()
        .iter()
        .next()
        .unwrap();
    assert_eq!(
        *asked,
        json!({"method": "elicitation/create", "params": {"message": "Sure?"}})
    );

    call["requestState"] = round["requestState"].clone();
    call["inputResponses"] = json!({ key: {"action": "accept"} });
    let repeated = client.send("tools/call", call.clone());
    assert_eq!(answer_to(&rig, "sure")["result"]["action"], "accept");
    rig.open("go");
    assert_eq!(
        client.response(repeated)["result"]["resultType"],
        "complete"
    );
    assert_eq!(client.request("tools/call", call)["error"]["code"], -32602);
    assert_eq!(rig.read("tools/call").len(), 1);
}
