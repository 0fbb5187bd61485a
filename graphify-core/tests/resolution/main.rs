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
mod zig;

use std::collections::BTreeMap;

use graphify_core::{Confidence, Graph, Node, NodeId};

const MARKER: &str = " ==> ";

fn files(project: &str) -> impl Iterator<Item = (&str, &str)> {
    project
        .split("\n--- ")
        .skip(1)
        .map(|file| file.split_once('\n').unwrap_or((file, "")))
}

fn index(project: &str) -> Graph {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files(project) {
        let path = root.path().join(path);
        let code: Vec<_> = text
            .lines()
            .map(|line| line.split(MARKER).next().unwrap())
            .collect();
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, code.join("\n") + "\n").unwrap();
    }
    edits::index_and_edit(root.path())
}

/// Indexes a project, and checks every line's calls.
#[track_caller]
fn check(project: &str) -> Graph {
    let graph = index(project);
    let mut calls = BTreeMap::<_, Vec<_>>::new();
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
    let mut faults = Vec::new();
    for (path, text) in files(project) {
        for (line, number) in text.lines().zip(1..) {
            let wanted: Vec<_> = line
                .split(MARKER)
                .skip(1)
                .flat_map(|list| list.split(", "))
                .collect();
            let found = calls.remove(&(path, number)).unwrap_or_default();
            let is_found = |name: &&str| found.iter().flatten().any(|found| found == name);
            if wanted.len() != found.len() || !wanted.iter().all(is_found) {
                let found: Vec<_> = found.iter().map(|[_, full]| full).collect();
                faults.push(format!(
                    "{path}:{number}: {} but calls {found:?}",
                    line.trim()
                ));
            }
        }
    }
    assert!(
        faults.is_empty() && calls.is_empty(),
        "\n{}\n{calls:?}",
        faults.join("\n")
    );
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
