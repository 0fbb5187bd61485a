//! Graphs that Graphify wrote.

use graphify_core::{Budget, Engine, Graph, Kind, render};
use serde_json::{Value, json};

use crate::folder::{Folder, contents};

fn read(bytes: impl AsRef<[u8]>) -> Result<Graph, String> {
    let folder = Folder::new(&[]);
    folder.write("graph.json", bytes);
    let path = folder.path("graph.json");
    Graph::read(&path).map_err(|error| {
        error
            .explain()
            .replace(&*path.to_string_lossy(), "/graph.json")
    })
}

fn clustered() -> Value {
    let node = |id, label, line| json!({"id": id, "label": label, "file_type": "code", "source_file": "src/app.py", "source_location": line, "community": 0, "extra": [1]});
    let edge = |source, target, relation, context| json!({"source": source, "target": target, "relation": relation, "context": context, "confidence": "EXTRACTED", "source_file": "src/app.py", "source_location": "L9"});
    let mut swapped = edge("src_app_helper", "src_app_app_run", "calls", "call");
    (swapped["_src"], swapped["_tgt"]) = ("src_app_app_run".into(), "src_app_helper".into());
    json!({
        "directed": false,
        "graph": {},
        "nodes": [
            node("src_app", "app.py", "L1"),
            node("src_app_app", "App", "L3"),
            node("src_app_app_run", ".run()", "L5"),
            node("src_app_helper", "helper()", "L12"),
            node("src_app_helper_inner", "inner()", "L13"),
            {"id": "why", "label": "Runs it.", "file_type": "rationale", "source_file": "src/app.py", "source_location": null, "community": null},
        ],
        "links": [
            edge("src_app", "src_app_app", "contains", ""),
            edge("src_app_app", "src_app_app_run", "method", ""),
            edge("why", "src_app_app_run", "rationale_for", ""),
            edge("src_app_helper", "src_app_helper_inner", "contains", "call"),
            swapped,
        ],
        "edges": [edge("src_app_helper", "src_app_app_run", "calls", "call")],
    })
}

#[test]
fn direction_owners_and_docs_are_recovered() {
    let graph = read(clustered().to_string()).unwrap();
    assert_eq!(graph.engine(), Engine::Graphify);
    let run = &graph[graph.resolve("App.run")[0]];
    assert_eq!(
        (run.kind, &*run.doc, run.lines.name),
        (Kind::Method, "Runs it.", 5)
    );
    assert_eq!(
        graph.resolve("src_app_app_run"),
        graph.resolve("src/app.py::run")
    );
    insta::assert_snapshot!(render::callers(&graph, "helper", Budget::default()), @r"
    1 caller of helper (function, src/app.py:12):
      App.run src/app.py:9
      Graphify does not count the calls it could not resolve, so there may be more.
      The project's text was not searched; grep to be sure.
    ");
    assert!(
        render::callers(&graph, "run", Budget::default())
            .to_string()
            .starts_with("0 callers"),
        "`links` wins over `edges`"
    );
    assert!(
        render::callers(&graph, "inner", Budget::default())
            .to_string()
            .starts_with("1 caller")
    );
    assert_eq!(graph.resolve("src/app.py:8"), graph.resolve("run"));
}

#[test]
fn the_raw_shape_keeps_parallel_and_dangling_edges() {
    let edge = |target, relation| json!({"source": "a", "target": target, "relation": relation, "confidence": "INFERRED"});
    let nodes = json!([{"id": "a", "label": "a()", "source_file": "a.py"}, {"id": 2, "label": "B", "source_file": "a.py"}]);
    let graph = read(
        json!({"nodes": nodes, "edges": [edge("2", "calls"), edge("2", "invented"), edge("os", "imports")]})
            .to_string(),
    )
    .unwrap();
    assert_eq!(
        graph
            .edges()
            .map(|(.., edge)| graph.words(edge).0)
            .collect::<Vec<_>>(),
        ["calls", "invented", "imports"]
    );
    assert_eq!((graph.stats().nodes, graph.stats().communities), (3, 0));
}

#[test]
fn a_graph_reads_alike_however_it_was_saved() {
    let pretty = format!("{:#}\n", clustered());
    let utf16 = format!("\u{feff}{pretty}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = pretty
        .replace('\n', "\r\n")
        .replace("src/app.py", r"src\\app.py");
    let recased = pretty
        .replace("EXTRACTED", "Extracted")
        .replace("\"calls", "\"CALLS")
        .replace("\"method", "\"Method");
    for saved in [
        windows.into_bytes(),
        recased.into_bytes(),
        format!("\u{feff}{pretty}").into(),
        utf16,
    ] {
        assert_eq!(
            contents(&read(saved).unwrap()),
            contents(&read(&pretty).unwrap())
        );
    }
}

#[test]
fn what_is_no_graph_gets_a_message_that_names_the_cause() {
    let whole = clustered().to_string();
    let deep = format!(r#"{{"graph": {{"problems": {}"#, "[".repeat(10_000));
    let inputs = [
        &whole[..200],
        "",
        r#"{"name": "pkg"}"#,
        r#"{"nodes": []}"#,
        r#"{"nodes": [{}], "links": []}"#,
        "<<<<<<< HEAD",
        &deep,
    ];
    insta::assert_snapshot!(inputs.map(|input| read(input).unwrap_err()).join("\n"));
}

#[test]
#[cfg_attr(windows, ignore = "needs names that Windows refuses")]
fn long_and_odd_paths_are_read_as_they_were_written() {
    let long = format!("{}a.py", "a-rather-long-folder/".repeat(20));
    let folder = Folder::new(&[
        (&long, "def deep(): pass\n"),
        ("back\\slash.py", ""),
        ("new\nline.py", ""),
    ]);
    let (built, mut bytes) = (folder.graph(), Vec::new());
    built.write(&mut bytes).unwrap();
    let graph = read(bytes).unwrap();
    assert_eq!(contents(&graph), contents(&built));
    assert!(render::describe(&graph, &format!("{long}::deep"), Budget::default()).found);
}

#[test]
fn a_graph_past_a_limit_is_refused() {
    let edges = |count| {
        (0..count).map(|kind| json!({"source": "a", "target": "b", "relation": format!("r{kind}")}))
    };
    let with_kinds =
        |count| read(json!({"nodes": [], "links": edges(count).collect::<Vec<_>>()}).to_string());
    let most = with_kinds(65_536).unwrap();
    assert_eq!(most.words(most.edges().last().unwrap().2).0, "r65535");
    assert!(
        with_kinds(65_537)
            .unwrap_err()
            .ends_with("over 65536 kinds of edge")
    );

    let folder = Folder::new(&[]);
    std::fs::File::create(folder.path("graph.json"))
        .unwrap()
        .set_len(graphify_core::MAX_GRAPH_BYTES + 1)
        .unwrap();
    assert!(
        Graph::read(&folder.path("graph.json"))
            .unwrap_err()
            .explain()
            .contains("over the limit")
    );
}
