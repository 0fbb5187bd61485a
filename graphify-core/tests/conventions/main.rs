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

use std::collections::BTreeMap;
use std::path::Path;

use graphify_core::{Confidence, Graph};

const MARKER: &str = " ==> ";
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

fn files(project: &str) -> impl Iterator<Item = (&str, &str)> {
    let files = project.split("\n--- ").skip(1);
    files.map(|file| file.split_once('\n').unwrap_or((file, "")))
}

fn write(root: &Path, project: &str) {
    for (path, text) in files(project) {
        let path = root.join(path);
        let code: Vec<_> = text
            .lines()
            .map(|line| line.split(MARKER).next().unwrap())
            .collect();
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, code.join("\n") + "\n").unwrap();
    }
}

fn index(project: &str) -> Graph {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), project);
    edits::index_and_edit(root.path())
}

/// Indexes a project, and checks every line's edges.
#[track_caller]
fn check(project: &str) -> Graph {
    let graph = index(project);
    let mut edges = BTreeMap::<_, Vec<_>>::new();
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
    let mut faults = Vec::new();
    for (path, text) in files(project) {
        for (line, number) in text.lines().zip(1..) {
            let wanted: Vec<_> = line
                .split(MARKER)
                .skip(1)
                .flat_map(|list| list.split("; "))
                .collect();
            let found = edges.remove(&(path, number)).unwrap_or_default();
            let is_found = |edge: &&str| found.iter().flatten().any(|found| found == edge);
            if wanted.len() != found.len() || !wanted.iter().all(is_found) {
                let found: Vec<_> = found.iter().map(|[_, whole]| whole).collect();
                faults.push(format!(
                    "{path}:{number}: {} but has {found:?}",
                    line.trim()
                ));
            }
        }
    }
    assert!(
        faults.is_empty() && edges.is_empty(),
        "\n{}\n{edges:?}",
        faults.join("\n")
    );
    graph
}
