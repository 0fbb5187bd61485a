//! Runs the tests in `tests/browser`, with fresh binaries and a fake NebulaGraph server.

use std::path::Path;

use dsh_graphs_tests::{binary, node as pinned_node, run};
use nebula_client::testing::{
    Answer, FakeServer, PASSWORD, ResultBuilder, ServerOptions, edge, element_type, movies, node,
};
use nebula_client::{PathElement, Value};

const HOSTILE: &str = "</script><img src=x onerror=pwned=1>";

/// The movies, and three more results: `crowd`, a tree of 900 nodes, `multitude`, which is past every limit on
/// drawing, and `trap`, a node made of markup.
fn answer(statement: &str) -> Answer {
    let result = if statement.ends_with("crowd") {
        let (person, knows) = (
            element_type("movie", "Actor", &["Person"]),
            element_type("movie", "Knows", &[]),
        );
        let actor = |id: u32| node(&person, 1024, id, [("id", i64::from(id).into())]);
        let paths = (1..900).map(|id| {
            let (from, to) = (actor(id / 3), actor(id));
            let between = PathElement::Edge(edge(&knows, &from, &to, []));
            Value::Path(
                [PathElement::Node(from), between, PathElement::Node(to)]
                    .into_iter()
                    .collect(),
            )
        });
        ResultBuilder::new().column("p", paths)
    } else if statement.ends_with("multitude") {
        let person = element_type("movie", "Actor", &[]);
        let knows = element_type("movie", "Knows", &[]);
        let actor = |id: u32| {
            let story = format!("{}the end of {id}.", "word ".repeat(40));
            node(&person, 1024, id, [("story", story.into())])
        };
        // Rows past the first thousand join the same nodes again, each to a neighbour further on.
        let ends = (0..12_000).map(|row| (row % 1000, (row % 1000 + row / 1000) % 1000));
        let edges = ends
            .clone()
            .map(|(from, to)| edge(&knows, &actor(from), &actor(to), []));
        let nodes = ends.map(|(from, _)| {
            if from % 100 == 77 {
                actor(from)
            } else {
                node(&person, 1024, from, [("story", Value::Null)])
            }
        });
        ResultBuilder::new().column("n", nodes).column("e", edges)
    } else if statement.ends_with("trap") {
        let names: [String; 12] = std::array::from_fn(|number| format!("{HOSTILE}{number}"));
        let properties = names.each_ref().map(|name| (name.as_str(), HOSTILE.into()));
        ResultBuilder::new().column(
            "n",
            [node(
                &element_type("movie", HOSTILE, &[HOSTILE]),
                1024,
                1,
                properties,
            )],
        )
    } else {
        return movies::answer(statement);
    };
    result.encode().into()
}

#[test]
#[ignore = "needs Chromium and Node"]
fn the_pages_work_in_chromium() {
    let (home, server) = (
        tempfile::tempdir().unwrap(),
        FakeServer::start(ServerOptions::default(), answer),
    );
    let mut tests = pinned_node(home.path());
    tests
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("browser"))
        .args([
            "--test",
            "--test-concurrency=2",
            "--test-reporter=spec",
            "*.test.js",
        ])
        .env(
            "DSH_GRAPHS_BINARIES",
            binary("dsh-knowledge").parent().unwrap(),
        )
        .env("NEBULA_PORT", server.address().port().to_string())
        .env("NEBULA_PASSWORD", PASSWORD);
    let outcome = run(&mut tests);
    assert!(
        outcome.code == Some(0) && outcome.stdout.contains('✔'),
        "{}{}",
        outcome.stdout,
        outcome.stderr
    );
}
