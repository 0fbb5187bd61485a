//! Graphify 0.9.57 and the latest release.

use std::path::PathBuf;
use std::process::Command;

use dsh_graphs_tests::{McpClient, peer, run};
use serde_json::{Value, json};

use crate::rig::{APP, Rig};

fn releases() -> [PathBuf; 2] {
    ["graphify-0.9.57/bin", "graphify-latest/bin"].map(peer)
}

fn theirs(rig: &Rig, program: PathBuf, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(rig.root())
        .env_clear()
        .env("HOME", &rig.home)
        .env("PATH", "/usr/bin:/bin")
        .env("DO_NOT_TRACK", "1");
    command
}

fn with_graphify(release: &std::path::Path) -> Rig {
    let rig = Rig::new();
    for program in ["graphify", "graphify-mcp"] {
        rig.script(
            program,
            &format!("exec '{}' \"$@\"", release.join(program).display()),
        );
    }
    rig
}

fn freshness(rig: &Rig) -> (String, Value) {
    let status = rig.run(&["status", "--json"]).json();
    (
        status["freshness"]["state"].as_str().unwrap().into(),
        status["freshness"]["evidence"].clone(),
    )
}

/// Changes `load` to `read`, keeping the file's size and modification time.
fn edit_in_disguise(rig: &Rig) {
    let path = rig.root().join("app.py");
    let time = path.metadata().unwrap().modified().unwrap();
    rig.write("my app/app.py", &APP.replace("load", "read"));
    std::fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(time)
        .unwrap();
}

fn age_sources(rig: &Rig) {
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(3600);
    std::fs::File::options()
        .write(true)
        .open(rig.root().join("app.py"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
}

#[test]
#[ignore = "needs Graphify"]
fn its_server_answers_from_our_graph_and_its_arguments_are_ours() {
    let rig = Rig::new();
    rig.write("my app/README.md", "# Guide\nCall `load`.\n");
    rig.write(
        "my app/pair.py",
        "class T: ...\ndef make() -> T:\n    other()\n    return T()\ndef other():\n    make()\n",
    );
    rig.run(&["build"]).success();
    let ours = rig.serve("").request("tools/list", json!({}))["result"]["tools"].take();
    let edges = rig.run(&["status", "--json"]).json()["stats"]["edges"].take();
    for release in releases() {
        let mut server = McpClient::start(&mut theirs(&rig, release.join("graphify-mcp"), &[]));
        for (tool, arguments, expected) in [
            ("get_node", json!({"label": "main"}), "app.py L4".to_owned()),
            (
                "query_graph",
                json!({"question": "who calls load"}),
                "EDGE main() --calls [EXTRACTED context=call]--> load()".into(),
            ),
            (
                "get_neighbors",
                json!({"label": "make"}),
                "<-- other() [calls]".into(),
            ),
            (
                "get_neighbors",
                json!({"label": "make"}),
                "--> other() [calls]".into(),
            ),
            (
                "shortest_path",
                json!({"source": "main", "target": "load"}),
                "1 hop".into(),
            ),
            (
                "get_community",
                json!({"community_id": 0}),
                "Community 0".into(),
            ),
            ("graph_stats", json!({}), format!("Edges: {edges}")),
        ] {
            let text = server.call(tool, arguments).success();
            assert!(
                text.contains(&expected),
                "{}: {tool}: {text}",
                release.display()
            );
        }
        for tool in server.request("tools/list", json!({}))["result"]["tools"]
            .as_array()
            .unwrap()
        {
            let Some(own) = ours
                .as_array()
                .unwrap()
                .iter()
                .find(|own| own["name"] == tool["name"])
            else {
                assert_eq!(tool["name"], "get_section", "a new tool of Graphify's");
                continue;
            };
            for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
                let own = &own["inputSchema"]["properties"][name];
                assert_eq!(
                    (&own["type"], &own["enum"]),
                    (&schema["type"], &schema["enum"]),
                    "{}.{name}",
                    tool["name"]
                );
            }
            let is_theirs_too = |name| {
                tool["inputSchema"]["required"]
                    .as_array()
                    .is_some_and(|required| required.contains(name))
            };
            assert!(
                own["inputSchema"]["required"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(is_theirs_too),
                "{}",
                tool["name"]
            );
        }
    }
}

#[test]
#[ignore = "needs Graphify"]
fn graphs_that_it_built_are_read_and_judged_by_its_manifest() {
    for (release, shape) in releases()
        .into_iter()
        .flat_map(|release| [(release.clone(), "--force"), (release, "--no-cluster")])
    {
        let rig = Rig::new();
        rig.write("my app/README.md", "# Guide\n");
        age_sources(&rig);
        run(&mut theirs(
            &rig,
            release.join("graphify"),
            &[".", "--code-only", shape],
        ))
        .success();
        assert_eq!(
            freshness(&rig),
            ("fresh".into(), json!(["manifest.json"])),
            "{} {shape}",
            release.display()
        );
        assert!(
            rig.run(&["callers", "load"])
                .success()
                .contains("main app.py:5")
        );
        assert!(
            rig.run(&["node", "load"])
                .success()
                .contains("Reads the settings")
        );

        // Its own update misses this edit, and 0.9.57 even records it as seen.
        edit_in_disguise(&rig);
        run(&mut theirs(
            &rig,
            release.join("graphify"),
            &["update", "."],
        ))
        .success();
        let has_edit = rig
            .read("my app/graphify-out/graph.json")
            .contains("read()");
        assert_eq!(
            freshness(&rig).0 == "fresh",
            has_edit,
            "{} {shape}",
            release.display()
        );

        rig.write("my app/app.py", "def third(): pass\n");
        run(&mut theirs(
            &rig,
            release.join("graphify"),
            &["update", "."],
        ))
        .success();
        assert_eq!(freshness(&rig).0, "fresh", "{} {shape}", release.display());
        rig.write("my app/app.py", "def third(): pass\n# Only a comment.\n");
        assert_eq!(freshness(&rig).0, "stale");
        run(&mut theirs(
            &rig,
            release.join("graphify"),
            &["update", "."],
        ))
        .success();
        assert_eq!(freshness(&rig).0, "fresh", "{} {shape}", release.display());
    }
}

#[test]
#[ignore = "needs Graphify"]
fn as_the_engine_it_builds_and_updates_even_an_edit_in_disguise() {
    for release in releases() {
        let rig = with_graphify(&release);
        age_sources(&rig);
        rig.run(&["build"]).success();
        assert!(
            rig.run(&["build", "--engine", "graphify", "--no-viz"])
                .success()
                .contains("(graphify engine")
        );
        assert_eq!(
            freshness(&rig),
            ("fresh".into(), json!([".dsh-baseline.json"]))
        );
        assert_eq!(rig.git("my app", "status --porcelain"), "");

        let mut server = rig.serve("freshness: {mode: auto}");
        edit_in_disguise(&rig);
        let text = server.call("get_node", json!({"label": "read"})).success();
        assert!(
            text.starts_with("read (function, app.py:1)"),
            "{}: {text}",
            release.display()
        );
        assert_eq!(
            server.call("graphify_status", json!({})).structured["mcpState"],
            "connected"
        );

        rig.write("my app/app.py", APP);
        rig.run(&["update", "--code-only", "--force", "--no-viz"])
            .success();
        assert!(!rig.root().join("graphify-out/graph.html").exists());
        assert!(
            rig.run(&["build", "--code-only", "--force"])
                .success()
                .contains("leaves no baseline")
        );
        assert_eq!(freshness(&rig), ("fresh".into(), json!(["manifest.json"])));
    }
}

#[test]
#[ignore = "needs Graphify"]
fn its_further_tools_are_reached_through_its_server() {
    let rig = with_graphify(&releases()[1]);
    rig.write("my app/README.md", "# Guide\nRun it twice.\n# Other\nNo.\n");
    let mut server = rig.serve("");
    server.call("graph_stats", json!({})).success();
    assert!(
        server
            .call("graphify_capabilities", json!({}))
            .success()
            .contains("get_section(")
    );
    let section = server
        .call(
            "graphify_call",
            json!({"name": "get_section", "arguments": {"label": "Guide"}}),
        )
        .success();
    assert!(
        section.contains("Run it twice.") && !section.contains("No."),
        "{section}"
    );
}
