//! What calls resolve to, rule by rule.
//!
//! A project is written as one text, in which `--- path` starts a file. A line ends in `==> A, B` if it
//! calls exactly these, and a line without that must call nothing. `?A` is an ambiguous edge, and
//! `path::A` also says in which file `A` is.
#![cfg(feature = "all-languages")]

mod c;
mod components;
mod csharp;
mod dart;
mod documents;
#[path = "../edits/mod.rs"]
mod edits;
mod explain;
mod fields;
mod frameworks;
mod generic_bases;
mod go;
mod java;
mod kotlin;
mod limits;
mod lua;
mod notebooks;
mod objc;
mod overloads;
mod protobuf;
mod python;
mod relinking;
mod ruby;
mod rust;
mod scala;
mod scale;
mod sql;
mod terraform;
mod typescript;
mod unresolved;
#[path = "../written/mod.rs"]
mod written;
mod zig;

use graphify_core::{Confidence, Graph, Node, NodeId};
use written::{EdgesByLine, assert_edges, index};

/// Indexes a project, and checks every line's calls.
#[track_caller]
fn check(project: &str) -> Graph {
    let graph = index(project);
    let mut calls = EdgesByLine::new();
    for (_, to, edge) in graph
        .edges()
        .filter(|(.., edge)| graph.words(edge).0 == "calls")
    {
        let (to, doubt) = (
            &graph[to],
            if edge.confidence == Confidence::Ambiguous {
                "?"
            } else {
                ""
            },
        );
        let names = [
            format!("{doubt}{}", to.qualified_name),
            format!("{doubt}{}::{}", graph.path(to.file), to.qualified_name),
        ];
        calls
            .entry((graph.path(edge.file), edge.line))
            .or_default()
            .push(names);
    }
    assert_edges(project, ", ", calls);
    graph
}

#[track_caller]
fn node<'g>(graph: &'g Graph, name: &str) -> &'g Node {
    let mut nodes = graph.nodes().map(|(_, node)| node);
    nodes
        .find(|node| &*node.qualified_name == name)
        .unwrap_or_else(|| panic!("no node is called {name}"))
}

/// The edges of one relation, each as `from > to`, sorted.
fn edges(graph: &Graph, relation: &str) -> Vec<String> {
    let name = |node: NodeId| &graph[node].qualified_name;
    let edges = graph
        .edges()
        .filter(|(.., edge)| graph.words(edge).0 == relation);
    let mut edges: Vec<_> = edges
        .map(|(from, to, _)| format!("{} > {}", name(from), name(to)))
        .collect();
    edges.sort();
    edges
}
