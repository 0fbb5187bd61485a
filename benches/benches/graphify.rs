//! The code graph library in a warm process: `cargo bench --bench graphify [-- FOLDER]`.
//!
//! It indexes FOLDER, or else this workspace, and writes nothing there.

#![expect(clippy::print_stdout, reason = "the table is the result")]

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use graphify_core::freshness::{Scope, Tree};
use graphify_core::{Budget, ChangedLines, Codebase, Graph, PathOptions, TextIndex, Walk, render};

/// The files that a graph has nodes from.
struct Indexed(ChangedLines);

impl Scope for Indexed {
    fn name(&self) -> String {
        "indexed".into()
    }

    fn includes(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }
}

/// Prints the median time, and returns the last result.
fn report<T>(name: &str, runs: usize, mut action: impl FnMut() -> T) -> T {
    let (mut times, mut last) = (Vec::new(), None);
    for _ in 0..runs {
        let started = Instant::now();
        let result = black_box(action());
        times.push(started.elapsed());
        last = Some(result);
    }
    times.sort();
    println!("| {name} | {:.4} ms |", times[runs / 2].as_secs_f64() * 1e3);
    last.expect("there is a run")
}

fn main() {
    let given = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let root = given.map_or_else(
        || Path::new(env!("CARGO_MANIFEST_DIR")).join(".."),
        PathBuf::from,
    );
    println!("| Measure | Median |\n|---|---|");

    let graph = report("Index", 1, || graphify_core::index(&root).unwrap());
    let json = report("Write graph.json", 3, || {
        let mut json = Vec::new();
        graph.write(&mut json).unwrap();
        json
    });
    report("Read graph.json", 1, || {
        Graph::from_json(&json, &root).unwrap()
    });

    let paths = graph
        .nodes()
        .filter(|(_, node)| node.file.is_some())
        .map(|(_, node)| graph.path(node.file));
    let everything: ChangedLines = paths
        .map(|path| (path.into(), vec![1..=u32::MAX]))
        .collect();
    let mut tree = Tree::new(&root, Indexed(everything.clone()));
    report("First scan", 1, || tree.scan().unwrap());
    report("Scan of an unchanged tree", 11, || tree.scan().unwrap());

    let text = TextIndex::in_memory(&root).unwrap();
    let codebase = Codebase::new(&graph, &text);
    let budget = Budget::default();
    let walk = Walk::default();
    let hubs = report("Hubs", 5, || render::hubs(&graph, 10, None, budget));
    let [hub, .., other] = &hubs.sections[0].rows[..] else {
        panic!("the folder has too little code")
    };
    let (hub, other) = (&hub.symbol.name, &other.symbol.name);
    report("First search", 1, || {
        render::ask(codebase, "where are errors handled", &walk, budget)
    });
    report("Search", 11, || {
        render::ask(codebase, "where is the command line parsed", &walk, budget)
    });
    report("Describe", 11, || render::describe(codebase, hub, budget));
    report("Near matches", 5, || {
        render::describe(codebase, &format!("{hub}zz"), budget)
    });
    report("Callers", 11, || render::callers(codebase, hub, budget));
    let undirected = PathOptions::default().with_undirected(true);
    report("Path", 5, || {
        render::shortest_path(&graph, hub, other, undirected, budget)
    });
    report("Impact of a hub", 5, || {
        render::impact_of_names(codebase, std::slice::from_ref(hub), None, budget)
    });
    report("Impact of every line", 3, || {
        render::impact(codebase, &graph.change_at(&everything), budget)
    });
    report("Report", 3, || graph.report());

    // What the rows above are measured against.
    report("Reading the sources", 3, || {
        everything
            .keys()
            .map(|path| std::fs::read(root.join(path)).unwrap().len())
            .max()
    });
    report("An lstat per source", 5, || {
        everything
            .keys()
            .all(|path| root.join(path).symlink_metadata().is_ok())
    });
    report("Copying graph.json", 3, || json.clone());
    report("One pass over the graph", 11, || {
        let (nodes, edges) = (
            graph.nodes().map(|(_, node)| node.lines.name),
            graph.edges().map(|(.., edge)| edge.line),
        );
        nodes.chain(edges).max()
    });
}
