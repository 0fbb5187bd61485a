//! Any `graph.json`: it is refused, or it answers within the budget and survives being written and read.

#![no_main]

mod graph_questions;

use graphify_core::Graph;

fn read(bytes: &[u8]) -> Option<Graph> {
    Graph::from_json(bytes, "graph.json".as_ref()).ok()
}

fn contents(graph: &Graph) -> impl PartialEq + std::fmt::Debug {
    let nodes = graph.nodes().map(|(_, node)| {
        (
            &node.id,
            node.kind,
            node.name(),
            graph.path(node.file),
            &node.doc,
        )
    });
    let edges = graph.edges().map(|(source, target, edge)| {
        (
            source,
            target,
            graph.words(edge),
            edge.confidence,
            edge.line,
        )
    });
    (nodes.collect::<Vec<_>>(), edges.collect::<Vec<_>>())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(graph) = read(bytes) else { return };
    graph_questions::ask_everything(&graph);

    let mut written = Vec::new();
    graph.write(&mut written).expect("memory can be written");
    let again = read(&written).expect("what we wrote can be read");
    assert_eq!(again.engine(), graph.engine());
    assert_eq!(contents(&again), contents(&graph));
});
