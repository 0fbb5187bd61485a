//! A project that is written as one text. `--- path` starts a file, and ` ==> ` ends a line's code and starts the list
//! of its edges.

use std::collections::BTreeMap;
use std::path::Path;

use graphify_core::Graph;

use crate::edits::{self, Files};

const MARKER: &str = " ==> ";

/// The edges of each path and line. An edge has a short and a full spelling, and a test may use either.
pub type EdgesByLine<'g> = BTreeMap<(&'g str, u32), Vec<[String; 2]>>;

pub fn files(project: &str) -> impl Iterator<Item = (&str, &str)> {
    let files = project.split("\n--- ").skip(1);
    files.map(|file| file.split_once('\n').unwrap_or((file, "")))
}

pub fn write(root: &Path, project: &str) {
    let mut code = Files::new();
    for (path, text) in files(project) {
        let lines = text.lines().map(|line| line.split(MARKER).next().unwrap());
        code.insert(path.to_owned(), Vec::from_iter(lines).join("\n") + "\n");
    }
    edits::write(root, &Files::new(), &code);
}

pub fn index(project: &str) -> Graph {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), project);
    edits::index_and_edit(root.path())
}

/// Fails unless each line has exactly the edges that it lists.
#[track_caller]
pub fn assert_edges<'g>(project: &'g str, separator: &str, mut edges: EdgesByLine<'g>) {
    let mut faults = Vec::new();
    for (path, text) in files(project) {
        for (line, number) in text.lines().zip(1..) {
            let lists = line.split(MARKER).skip(1);
            let wanted: Vec<_> = lists.flat_map(|list| list.split(separator)).collect();
            let found = edges.remove(&(path, number)).unwrap_or_default();
            let is_found = |edge: &&str| found.iter().flatten().any(|found| found == edge);
            if wanted.len() != found.len() || !wanted.iter().all(is_found) {
                let found: Vec<_> = found.iter().map(|[_, full]| full).collect();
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
}
