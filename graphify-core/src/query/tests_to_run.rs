//! Which tests to run for a change, and in which order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::ChangeSet;
use super::dependents::Dependent;
use super::edges::closure;
use crate::graph::{Direction, FileId, Graph, NodeId, Relation};

/// A file of tests that a change may affect.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TestFile {
    /// The file.
    pub file: Option<FileId>,
    /// Its tests that the change reaches, nearest first. There is at least one.
    pub tests: Vec<NodeId>,
    /// Why it is listed, if that is not simply a chain of calls.
    pub reason: Option<String>,
}

/// The nearest first.
pub fn tests_to_run(graph: &Graph, change: &ChangeSet, dependents: &[Dependent]) -> Vec<TestFile> {
    let orphaned = change.orphaned.iter().map(|(node, _)| *node);
    let reached = dependents.iter().map(|dependent| dependent.node);
    let affected = change
        .changed
        .iter()
        .copied()
        .chain(orphaned)
        .chain(reached);

    let mut files: Vec<TestFile> = Vec::new();
    let mut positions = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for node in affected.filter(|&node| graph[node].is_test) {
        let test = outermost_function(graph, node);
        if !seen.insert(test) {
            continue;
        }
        let file = graph[test].file;
        let position = *positions.entry(file).or_insert(files.len());
        if position == files.len() {
            files.push(TestFile {
                file,
                tests: Vec::new(),
                reason: None,
            });
        }
        files[position].tests.push(test);
    }
    for file in &mut files {
        if file.tests.iter().any(|&test| is_runnable(graph, test)) {
            file.tests.retain(|&test| is_runnable(graph, test));
        }
    }
    files.sort_by_cached_key(|file| !is_runnable(graph, file.tests[0]));
    files
}

/// Helpers that are defined inside a test are run by running that test.
fn outermost_function(graph: &Graph, node: NodeId) -> NodeId {
    let owners = closure(graph, &[node], Relation::Contains, Direction::Incoming);
    let mut owners = owners.into_iter().map(|owner| owner.node);
    owners
        .rfind(|&owner| graph[owner].kind.is_callable())
        .unwrap_or(node)
}

/// Helpers and fixtures lead to tests, but are not what a runner is given.
fn is_runnable(graph: &Graph, node: NodeId) -> bool {
    let is_shared = graph.path(graph[node].file).ends_with("conftest.py");
    graph[node].kind.is_callable() && graph.use_count(node) == 0 && !is_shared
}
