//! Real servers behind the bridge, a recording of codebase-memory-mcp, and the official inspector in front.

use std::process::Command;

use cbm_bridge::{Settings, Supervisor};
use dsh_graphs_tests::{ERAS, McpClient, inspect, peer, run, shared};
use serde_json::{Value, json};

use crate::rig::*;

fn everything() -> Rig {
    let server = peer(
        "server-everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js",
    );
    Rig::with(
        json!({}),
        json!({"exePath": peer("node/node_modules/node/bin/node"), "extraArgs": [server, "stdio"]}),
    )
}

/// The configured server with no bridge.
fn direct(rig: &Rig) -> McpClient {
    let settings: Settings =
        serde_json::from_slice(&std::fs::read(rig.path("cbm.yaml")).unwrap()).unwrap();
    let mut server = Command::new(settings.exe_path);
    McpClient::start(
        server
            .args(settings.extra_args)
            .current_dir(&rig.home)
            .env("HOME", &rig.home),
    )
}

fn graphify() -> Rig {
    let rig = Rig::new(json!({}));
    let node = |id| json!({"id": id, "label": format!("{id}()"), "source_file": "shop.py", "file_type": "code", "community": 0});
    let link = json!({"source": "checkout", "target": "total", "relation": "calls", "confidence": "EXTRACTED"});
    let graph = json!({"directed": false, "multigraph": false, "graph": {}, "nodes": [node("checkout"), node("total")], "links": [link]});
    let path = rig.folder("graphify-out").join("graph.json");
    std::fs::write(&path, graph.to_string()).unwrap();
    let env = json!({"HOME": rig.home, "DO_NOT_TRACK": "1"});
    rig.configure(
        json!({"exePath": peer("graphify-latest/bin/graphify-mcp"), "extraArgs": [path], "env": env}),
    );
    rig
}

#[track_caller]
fn assert_same_answers(rig: &Rig, bridged: &mut McpClient, requests: &[(&str, Value)]) {
    let mut direct = direct(rig);
    status_when(bridged, |status| status["state"] == "ready");
    for (method, params) in requests {
        let [mut ours, theirs] =
            [&mut *bridged, &mut direct].map(|client| client.request(method, params.clone()));
        if *method == "tools/list" {
            let tools = ours["result"]["tools"].as_array_mut().unwrap();
            tools.truncate(tools.len() - 2);
        }
        assert!(theirs["result"].is_object(), "{theirs}");
        assert_eq!(ours["result"], theirs["result"], "{method}");
    }
}

#[test]
#[ignore = "needs server-everything"]
fn server_everything_answers_as_it_does_directly() {
    let rig = everything();
    let mut client = McpClient::start(
        rig.command("serve")
            .env("MY_API_KEY", "leak")
            .env("CBM_KEPT", "kept"),
    );
    let call =
        |name: &str, arguments| ("tools/call", json!({"name": name, "arguments": arguments}));
    let completion = json!({"ref": {"type": "ref/prompt", "name": "completable-prompt"}, "argument": {"name": "department", "value": "E"}});
    let requests = [
        call("echo", json!({"message": "你好\n\"x\""})),
        call("get-structured-content", json!({"location": "Chicago"})),
        call("get-tiny-image", json!({})),
        call("no-such-tool", json!({})),
        ("tools/list", json!({})),
        ("prompts/list", json!({})),
        ("prompts/get", json!({"name": "simple-prompt"})),
        ("resources/list", json!({})),
        ("resources/templates/list", json!({})),
        (
            "resources/read",
            json!({"uri": "demo://resource/static/document/architecture.md"}),
        ),
        ("completion/complete", completion),
    ];
    assert_same_answers(&rig, &mut client, &requests);

    let environment = client.call("get-env", json!({})).success();
    assert!(environment.contains("CBM_KEPT") && !environment.contains("MY_API_KEY"));
    let arguments = json!({"duration": 0.3, "steps": 3});
    client.request("tools/call", json!({"name": "trigger-long-running-operation", "arguments": arguments, "_meta": {"progressToken": 7}}));
    assert_eq!(
        client
            .unclaimed()
            .iter()
            .filter(|message| message["params"]["total"] == 3)
            .count(),
        3
    );

    assert!(signal("KILL", &status(&mut client)["pid"]));
    status_when(&mut client, |status| status["restarts"] == 1);
    assert_eq!(
        client.call("echo", json!({"message": "back"})).success(),
        "Echo: back"
    );
    assert_eq!(
        rig.serve().handshake["instructions"],
        direct(&rig).handshake["instructions"].as_str().unwrap()
    );
}

#[test]
#[ignore = "needs the inspector and server-everything"]
fn the_inspector_accepts_the_bridge_in_both_eras() {
    let rig = everything();
    run(&mut rig.command("status")).success();
    for era in ERAS {
        let inspect = |request: &[&str]| inspect(&rig.command("serve"), era, request);
        assert_contains(
            inspect(&["--method", "tools/list", "--strict"]),
            &[STATUS, RESTART],
        );
        let echo = inspect(&[
            "--method",
            "tools/call",
            "--tool-name",
            "echo",
            "--tool-arg",
            "message=hi",
        ]);
        assert_eq!(echo["content"][0]["text"], "Echo: hi");
        let read = inspect(&[
            "--method",
            "resources/read",
            "--uri",
            "demo://resource/dynamic/text/1",
        ]);
        assert_eq!(read["contents"][0]["uri"], "demo://resource/dynamic/text/1");
    }
}

#[test]
#[ignore = "needs Graphify"]
fn graphify_answers_as_it_does_directly() {
    let rig = graphify();
    let requests = [
        ("tools/list", json!({})),
        (
            "tools/call",
            json!({"name": "get_neighbors", "arguments": {"label": "checkout"}}),
        ),
        ("resources/list", json!({})),
        ("resources/read", json!({"uri": "graphify://stats"})),
    ];
    assert_same_answers(&rig, &mut rig.serve(), &requests);
}

#[tokio::test]
#[ignore = "needs Graphify"]
async fn the_library_is_a_client_of_graphify() {
    let rig = graphify();
    let server = Supervisor::new(
        serde_json::from_slice(&std::fs::read(rig.path("cbm.yaml")).unwrap()).unwrap(),
    );
    assert!(
        server
            .tools()
            .await
            .unwrap()
            .iter()
            .any(|tool| tool.name == "query_graph")
    );
    assert_contains(
        server
            .call_tool("get_neighbors", json!({"label": "checkout"}))
            .await
            .unwrap()
            .text(),
        &["total()"],
    );
    assert!(
        server
            .resources()
            .await
            .unwrap()
            .iter()
            .any(|resource| resource.uri == "graphify://stats")
    );
    assert_contains(
        server.read_resource("graphify://stats").await.unwrap()[0]
            .text
            .as_ref()
            .unwrap(),
        &["Nodes: 2"],
    );
    server.stop().await;
}

#[test]
#[ignore = "needs the recorded conversation"]
fn a_recorded_session_with_codebase_memory_comes_through_unchanged() {
    let transcript = shared("cbm-transcript.jsonl");
    let text = std::fs::read_to_string(&transcript).unwrap();
    let messages: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["msg"].take())
        .collect();
    let reply_to = |request: &Value| {
        messages
            .iter()
            .find(|reply| reply["id"] == request["id"] && reply.get("method").is_none())
            .unwrap()
    };
    let rig = Rig::new(json!({"replay": transcript, "serial": true}));
    let mut client = rig.serve();

    let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    let recorded = reply_to(
        messages
            .iter()
            .find(|message| message["method"] == "tools/list")
            .unwrap(),
    );
    assert_eq!(
        tools.as_array().unwrap()[..15],
        recorded["result"]["tools"].as_array().unwrap()[..]
    );

    let relayed = [
        "tools/call",
        "prompts/list",
        "prompts/get",
        "resources/list",
    ];
    let requests: Vec<&Value> = messages
        .iter()
        .filter(|message| relayed.iter().any(|method| message["method"] == *method))
        .collect();
    assert_eq!(requests.len(), 25);
    for request in requests {
        let ours = client.request(
            request["method"].as_str().unwrap(),
            request["params"].clone(),
        );
        let theirs = reply_to(request);
        assert_eq!(
            (&ours["result"], &ours["error"]),
            (&theirs["result"], &theirs["error"]),
            "{request}"
        );
    }
    assert_eq!(
        rig.serve().handshake["instructions"],
        messages[1]["result"]["instructions"].as_str().unwrap()
    );
}

#[test]
#[ignore = "needs codebase-memory-mcp itself; set CBM_EXECUTABLE"]
fn live_codebase_memory_indexes_a_repository_and_survives_a_kill() {
    let rig = Rig::new(json!({}));
    let (cache, repository) = (rig.folder("cache"), rig.folder("repo"));
    std::fs::write(cache.join("config.json"), r#"{"ui_enabled":false}"#).unwrap();
    std::fs::write(
        repository.join("shop.py"),
        "def line_total():\n    return 1\n",
    )
    .unwrap();
    let env = json!({"CBM_CACHE_DIR": cache, "CBM_RUNTIME_DIR": rig.folder("run")});
    rig.configure(
        json!({"exePath": std::env::var("CBM_EXECUTABLE").unwrap(), "extraArgs": [], "env": env}),
    );
    let mut client = McpClient::start(rig.command("serve").current_dir(&repository));

    let indexed = client
        .call("index_repository", json!({"repo_path": "."}))
        .success();
    let project = serde_json::from_str::<Value>(&indexed).unwrap()["project"].take();
    assert!(signal("KILL", &status(&mut client)["pid"]));
    status_when(&mut client, |status| status["restarts"] == 1);
    let found = client.call(
        "search_graph",
        json!({"project": project, "name_pattern": ".*total.*"}),
    );
    assert_contains(found.success(), &["line_total"]);
    assert!(client.close().success());
}

#[test]
#[ignore = "needs codebase-memory-mcp itself; set CBM_EXECUTABLE"]
fn live_codebase_memory_never_answers_from_a_graph_that_missed_a_commit() {
    let rig = Rig::new(json!({}));
    let cache = rig.folder("cache");
    std::fs::write(cache.join("config.json"), r#"{"ui_enabled":false}"#).unwrap();
    let env = json!({"CBM_CACHE_DIR": cache, "CBM_RUNTIME_DIR": rig.folder("run")});
    let program = std::env::var("CBM_EXECUTABLE").unwrap();
    rig.configure(json!({"exePath": program, "extraArgs": [], "env": env}));

    let shop = rig.folder("shop");
    let commit = |function: &str| {
        let source = format!("def {function}():\n    return 1\n");
        std::fs::write(shop.join(format!("{function}.py")), source).unwrap();
        let script = "git init -q && git add . && git -c user.name=x -c user.email=x@example.invalid commit -qm x";
        run(Command::new("sh").args(["-c", script]).current_dir(&shop)).success();
    };
    let serve_in =
        |folder: &str| McpClient::start(rig.command("serve").current_dir(rig.folder(folder)));
    let knows = |client: &mut McpClient, function: &str| {
        let arguments = json!({"project": "shop", "name_pattern": function, "label": "Function"});
        let found = client.call("search_graph", arguments).success();
        assert!(!found.contains("out of date"), "{found}");
        found.contains(&format!("{function}.py"))
    };

    commit("first");
    let mut client = serve_in("shop");
    client
        .call("index_repository", json!({"repo_path": shop}))
        .success();
    assert!(knows(&mut client, "first") && !knows(&mut client, "while_stopped"));
    assert!(client.close().success());

    commit("while_stopped");
    let mut client = serve_in("shop/deleted later");
    assert!(knows(&mut client, "while_stopped"));

    std::fs::remove_dir(rig.path("shop/deleted later")).unwrap();
    commit("while_running");
    eventually(|| knows(&mut client, "while_running"));
}
