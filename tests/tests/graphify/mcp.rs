use dsh_graphs_tests::{ERAS, McpClient, ToolResult, inspect};
use serde_json::{Value, json};

use crate::rig::Rig;

const COMPACT: [&str; 7] = [
    "query_graph",
    "get_node",
    "get_neighbors",
    "shortest_path",
    "graphify_project_resource",
    "get_impact",
    "graphify_status",
];

#[test]
fn modes_and_the_prefix_decide_the_tools() {
    let rig = Rig::new();
    let mut full = rig.serve("");
    assert_eq!(full.tool_names().len(), 16);
    assert!(
        full.handshake["instructions"]
            .as_str()
            .unwrap()
            .contains("a mention may be a use")
    );
    assert!(
        !rig.root().join("graphify-out").exists(),
        "nothing is touched before the first call"
    );

    let mut compact = rig.serve("toolMode: compact\nenablePromptSection: false");
    assert_eq!(
        (compact.tool_names(), &compact.handshake["instructions"]),
        (COMPACT.map(String::from).into(), &Value::Null)
    );
    compact.call("god_nodes", json!({})).failure();

    let mut prefixed = rig.serve("toolMode: compact\ntoolPrefix: graphify_");
    assert_eq!(
        prefixed.tool_names()[3..],
        [
            "graphify_shortest_path",
            "graphify_project_resource",
            "graphify_get_impact",
            "graphify_status"
        ]
    );
    assert!(
        prefixed
            .call("graphify_get_node", json!({"label": "load"}))
            .success()
            .starts_with("load (function")
    );
}

#[test]
fn every_graph_tool_answers_and_names_its_project() {
    let rig = Rig::new();
    let mut server = rig.serve("");
    for (tool, arguments, expected) in [
        (
            "query_graph",
            json!({"question": "settings", "mode": "dfs", "depth": 2, "context_filter": ["call"], "demote_docs": false}),
            "main app.py:4 [--calls--> load]",
        ),
        ("get_node", json!({"label": "load"}), "def load()"),
        (
            "get_neighbors",
            json!({"label": "load", "relation_filter": "call"}),
            "load <--calls-- 1:\n  main app.py:5",
        ),
        (
            "shortest_path",
            json!({"source": "main", "target": "load", "max_hops": "2"}),
            "in 1 hop",
        ),
        (
            "get_impact",
            json!({"targets": "app.py::load"}),
            "main app.py:5",
        ),
        ("get_impact", json!({}), "Nothing has changed"),
        (
            "god_nodes",
            json!({"top_n": 1}),
            "function load app.py:1 - 2 edges",
        ),
        ("get_community", json!({"community_id": 0}), "has 3 members"),
        ("graph_stats", json!({}), "Nodes: 3\nEdges: 3"),
        (
            "graphify_project_resource",
            json!({"resource": "wiki"}),
            "`load` app.py:1: Reads the settings",
        ),
        (
            "graphify_resource",
            json!({"uri": "graphify://questions"}),
            "What breaks if `load` changes?",
        ),
        (
            "graphify_call",
            json!({"name": "get_node", "arguments": {"label": "main"}}),
            "main (function",
        ),
    ] {
        let result = server.call(tool, arguments);
        assert_eq!(result.structured["freshness"]["state"], "fresh");
        let text = rig.portable(&result.success());
        assert!(
            text.contains(expected) && text.ends_with("\nProject: ~/my app"),
            "{tool}: {text}"
        );
    }
    assert!(
        server
            .call("graphify_capabilities", json!({}))
            .success()
            .contains("Graphify is not installed")
    );
    for resource in server.request("resources/list", json!({}))["result"]["resources"]
        .as_array()
        .unwrap()
    {
        let read = server.request("resources/read", json!({"uri": resource["uri"]}));
        assert!(
            read["result"]["contents"][0]["text"]
                .as_str()
                .unwrap()
                .contains("Project: "),
            "{read}"
        );
    }
    assert!(server.close().success());
}

#[test]
fn failures_are_errors_that_say_what_to_do() {
    let rig = Rig::new();
    let mut server = rig.serve("");
    for (tool, arguments, expected) in [
        ("get_node", json!({"label": "laod"}), "Near matches"),
        ("get_node", json!({}), "`label` is required"),
        (
            "get_node",
            json!({"label": "load", "token_budget": -1}),
            "above 0",
        ),
        ("query_graph", json!({"question": " "}), "is empty"),
        (
            "query_graph",
            json!({"question": "x", "depth": -1}),
            "depth",
        ),
        ("get_community", json!({"community_id": 9}), "from 0 to 0"),
        ("get_impact", json!({"base": "nowhere"}), "nowhere"),
        (
            "graphify_call",
            json!({"name": "invented"}),
            "graphify_capabilities lists them",
        ),
        (
            "graphify_call",
            json!({"name": "graphify_call"}),
            "cannot call itself",
        ),
        (
            "graphify_resource",
            json!({"uri": "file:///x"}),
            "graphify_capabilities lists them",
        ),
    ] {
        let text = server.call(tool, arguments).failure();
        assert!(text.contains(expected), "{tool}: {text}");
    }
    let broken = rig
        .serve("toolMode: tiny")
        .call("graphify_status", json!({}))
        .failure();
    assert!(
        broken.contains("toolMode: unknown variant `tiny`"),
        "{broken}"
    );
}

#[test]
fn an_edit_shows_in_the_next_answer_or_in_a_notice_within_the_budget() {
    let rig = Rig::new();
    let (mut auto, mut warn, mut off) = (
        rig.serve(""),
        rig.serve("freshness: {mode: warn}"),
        rig.serve("freshness: {mode: off}"),
    );
    let ask = |server: &mut McpClient, tokens: usize| {
        server
            .call(
                "query_graph",
                json!({"question": "who calls load", "token_budget": tokens}),
            )
            .success()
    };
    assert!(ask(&mut warn, 800).starts_with("1 caller"));
    rig.write("my app/more.py", "from app import load\nload()\n");
    assert!(ask(&mut off, 800).starts_with("1 caller"));
    for tokens in [20, 80, 800] {
        let text = ask(&mut warn, tokens);
        assert!(
            text.starts_with("[STALE GRAPH, changed since indexing: more.py (added)")
                && text.len() <= tokens * 3,
            "{text}"
        );
    }
    assert!(ask(&mut auto, 800).starts_with("2 callers"));
    // It writes the graph after it has answered, and before it exits.
    assert!(auto.close().success());
    assert!(
        ask(&mut warn, 800).starts_with("2 callers"),
        "another process's update is picked up"
    );
}

#[test]
fn each_call_is_answered_from_its_own_workspace() {
    let rig = Rig::new();
    let other = rig.repository("other", &[("src/b.py", "def load(): pass\n")]);
    let node = |cwd: Value| json!({"name": "get_node", "arguments": {"label": "load"}, "_meta": {"dsh/cwd": cwd}});
    let mut server = rig.serve("");
    let ids: Vec<_> = (0..16)
        .map(|call| {
            server.send(
                "tools/call",
                node(json!(if call % 2 == 0 {
                    other.join("src")
                } else {
                    rig.root()
                })),
            )
        })
        .collect();
    for (call, id) in ids.into_iter().enumerate() {
        let text = ToolResult::from_response(&server.response(id)).success();
        assert!(
            text.contains(if call % 2 == 0 {
                "src/b.py:1"
            } else {
                "app.py:1"
            }),
            "{text}"
        );
    }
    assert!(
        rig.serve("cwd: ../other")
            .call("get_node", json!({"label": "load"}))
            .success()
            .contains("src/b.py")
    );

    let mut rooted = McpClient::start_with(&mut rig.command(&["serve"]), json!({"roots": {}}));
    let id = rooted.send("tools/call", node(Value::Null));
    let asked = rooted.receive(|message| message["method"] == "roots/list");
    rooted.write(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"roots": [{"uri": format!("file://{}", other.display())}]}}));
    assert!(
        ToolResult::from_response(&rooted.response(id))
            .success()
            .contains("src/b.py")
    );
}

#[test]
fn a_models_path_stays_in_its_workspace_unless_that_is_allowed() {
    let rig = Rig::new();
    let other = rig.repository("other", &[("b.py", "def load(): pass\n")]);
    let arguments = json!({"label": "load", "project_path": other});
    let mut confined = rig.serve("");
    for (tool, arguments) in [
        ("get_node", arguments.clone()),
        ("graphify_status", json!({"project_path": "../other"})),
        (
            "graphify_call",
            json!({"name": "get_node", "arguments": arguments}),
        ),
        (
            "graphify_call",
            json!({"name": "get_section", "arguments": arguments}),
        ),
    ] {
        assert!(
            confined
                .call(tool, arguments)
                .failure()
                .contains("allowExternalProjects: true"),
            "{tool}"
        );
    }
    assert!(!other.join("graphify-out").exists());
    assert!(
        rig.serve("allowExternalProjects: true")
            .call("get_node", arguments)
            .success()
            .contains("b.py:1")
    );
}

#[test]
fn a_call_that_waits_blocks_no_other_and_gives_up_in_time() {
    let rig = Rig::new();
    let other = rig.repository("other", &[("b.py", "def load(): pass\n")]);
    rig.run(&["build"]).success();
    rig.write("my app/new.py", "");
    let lock = std::fs::File::open(rig.root().join("graphify-out/.dsh-lock")).unwrap();
    lock.lock().unwrap();

    let mut server = rig.serve("");
    let waiting = server.send(
        "tools/call",
        json!({"name": "get_node", "arguments": {"label": "load"}}),
    );
    let elsewhere = server.request(
        "tools/call",
        json!({"name": "get_node", "arguments": {"label": "load"}, "_meta": {"dsh/cwd": other}}),
    );
    assert!(
        ToolResult::from_response(&elsewhere)
            .success()
            .contains("b.py")
            && server.unclaimed().is_empty()
    );

    let impatient = rig
        .serve("freshness: {updateTimeoutMs: 20}")
        .call("get_node", json!({"label": "load"}))
        .success();
    assert!(
        impatient.starts_with("[STALE") && impatient.contains("took too long"),
        "{impatient}"
    );
    drop(lock);
    assert!(
        ToolResult::from_response(&server.response(waiting))
            .success()
            .starts_with("load (function")
    );
}

#[test]
#[ignore = "needs the MCP inspector"]
fn the_inspector_lists_and_calls_the_tools_in_both_eras() {
    let rig = Rig::new();
    for era in ERAS {
        let server = rig.command(&["serve"]);
        assert_eq!(
            inspect(&server, era, &["--method", "tools/list", "--strict"])["tools"]
                .as_array()
                .unwrap()
                .len(),
            16
        );
        let called = inspect(
            &server,
            era,
            &[
                "--method",
                "tools/call",
                "--tool-name",
                "query_graph",
                "--tool-arg",
                "question=who calls load",
            ],
        );
        assert!(
            called["content"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("1 caller of load"),
            "{called}"
        );
    }
}
