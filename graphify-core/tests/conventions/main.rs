//! The edges that frameworks make, convention by convention.
//!
//! A project is written as one text, in which `--- path` starts a file. A line ends in `==> A > B; C > D` if a
//! convention makes exactly these edges there, and a line without that must have none. `>?` is an ambiguous edge, and
//! `reads>` or `writes>` one to a table or a field. A start that is left out may be any.
#![cfg(feature = "all-languages")]

mod data;
#[path = "../edits/mod.rs"]
mod edits;
mod grpc;
mod members;
mod questions;
mod requests;
mod routers;
mod routes;
mod schemas;
mod templates;
mod wiring;
#[path = "../written/mod.rs"]
mod written;

use graphify_core::{Confidence, Graph};
use written::{EdgesByLine, assert_edges, index, write};

const OF_CONVENTIONS: [&str; 12] = [
    "requests",
    "routes_to",
    "links_to",
    "runs",
    "triggers",
    "listens_to",
    "enqueues",
    "uses",
    "executes",
    "reads",
    "maps_to",
    "renders",
];

/// Indexes a project, and checks every line's edges.
#[track_caller]
fn check(project: &str) -> Graph {
    let graph = index(project);
    let mut edges = EdgesByLine::new();
    for (from, to, edge) in graph.edges() {
        let (relation, context) = graph.words(edge);
        if !OF_CONVENTIONS.contains(&relation) && !matches!(context, "table" | "field name") {
            continue;
        }
        let arrow = match relation {
            "reads" | "writes" => format!("{relation}>"),
            _ if edge.confidence == Confidence::Ambiguous => ">?".into(),
            _ => ">".into(),
        };
        let end = format!("{arrow} {}", graph[to].qualified_name);
        let whole = format!("{} {end}", graph[from].qualified_name);
        edges
            .entry((graph.path(edge.file), edge.line))
            .or_default()
            .push([end, whole]);
    }
    assert_edges(project, "; ", edges);
    graph
}
