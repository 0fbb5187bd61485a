//! A project's first page: what it is, its main folders in layers, its entry points, and where its tests are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::changes::file_node;
use super::codebase::{Codebase, is_generated};
use super::entry_points::{EntryPoint, entry_points};
use super::parts::{Part, SourceFile, parts};
use super::purpose::purpose;
use crate::graph::{FileId, Graph};
use crate::text::files::{is_auxiliary, is_tooling, language};

/// With more folders of one name than this, such as a `tests/` in each package, they are counted together.
const MAX_NAMESAKES: usize = 2;

/// What a newcomer needs to know first.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Overview {
    /// What its manifest or its README says that it is. May be empty.
    pub purpose: String,
    /// The product's packages and main folders, the largest first.
    pub parts: Vec<Part>,
    /// The lines of generated code, which are in no part.
    pub generated_lines: usize,
    /// Where it starts to run.
    pub entry_points: Vec<EntryPoint>,
    /// The folders that hold tests, each with its number of test files, the largest first.
    pub test_folders: Vec<(String, usize)>,
}

pub fn overview(codebase: Codebase<'_>) -> Overview {
    let graph = codebase.graph;
    let sources = graph
        .files()
        .filter_map(|(id, path)| source_file(graph, id, path));
    let is_test =
        |file: &SourceFile<'_>| file_node(graph, file.id).is_some_and(|node| graph[node].is_test);
    let (tests, mut product): (Vec<_>, Vec<_>) = sources.partition(is_test);
    product.retain(|file| {
        graph
            .nodes_in(file.id)
            .any(|node| graph[node].kind.is_code())
    });
    let (generated, mut product): (Vec<_>, Vec<_>) = product
        .into_par_iter()
        .partition(|file| is_generated(codebase, file.path));
    // In a collection of scripts, those are the product.
    let tooling = size(product.iter().filter(|file| is_tooling(file.path)));
    if tooling * 2 < size(&product) {
        product.retain(|file| !is_tooling(file.path));
    }

    let snapshot = codebase
        .text
        .and_then(|text| text.files().ok())
        .unwrap_or_default();
    let in_graph = graph.files().map(|(_, path)| path);
    let paths: Vec<_> = snapshot
        .iter()
        .map(|(path, _)| path)
        .chain(in_graph)
        .collect();
    Overview {
        purpose: purpose(codebase, "", product.iter().map(|file| file.id)),
        parts: parts(codebase, &product, &paths),
        generated_lines: size(&generated),
        entry_points: entry_points(codebase),
        test_folders: test_folders(&tests),
    }
}

fn size<'a>(files: impl IntoIterator<Item = &'a SourceFile<'a>>) -> usize {
    files.into_iter().map(|file| file.lines).sum()
}

fn source_file<'g>(graph: &Graph, id: FileId, path: &'g str) -> Option<SourceFile<'g>> {
    let language = language(path).filter(|_| !is_auxiliary(path))?;
    let ends = graph.nodes_in(id).map(|node| graph[node].lines);
    let lines = ends.map(|lines| lines.last.max(lines.name)).max()? as usize;
    Some(SourceFile {
        id,
        path,
        language,
        lines,
    })
}

fn test_folders(tests: &[SourceFile<'_>]) -> Vec<(String, usize)> {
    let mut by_name = BTreeMap::<String, BTreeMap<&str, usize>>::new();
    for file in tests {
        let (pattern, folder) = match test_folder(file.path) {
            Some((folder, name)) => (format!("**/{name}"), folder),
            None => (format!("beside the code ({})", file.language), ""),
        };
        *by_name
            .entry(pattern)
            .or_default()
            .entry(folder)
            .or_default() += 1;
    }
    let mut folders = Vec::new();
    for (pattern, mut counts) in by_name {
        // One at the root has its own line in any case.
        let at_root = counts.remove_entry(pattern.trim_start_matches("**/"));
        folders.extend(at_root.map(|(folder, count)| (folder.to_owned(), count)));
        if counts.len() > MAX_NAMESAKES || counts.contains_key("") {
            folders.push((pattern, counts.values().sum()));
        } else {
            folders.extend(
                counts
                    .into_iter()
                    .map(|(folder, count)| (folder.to_owned(), count)),
            );
        }
    }
    folders.sort_by_key(|&(_, count)| Reverse(count));
    folders
}

/// The path and the name of the outermost folder that is named for tests.
fn test_folder(path: &str) -> Option<(&str, &str)> {
    let mut end = 0;
    let mut folders = path
        .split_inclusive('/')
        .filter(|folder| folder.ends_with('/'));
    folders.find_map(|folder| {
        end += folder.len();
        let name = folder.to_lowercase();
        let is_for_tests = ["test", "spec", "e2e"]
            .iter()
            .any(|word| name.contains(word));
        is_for_tests.then_some((&path[..end], folder))
    })
}
