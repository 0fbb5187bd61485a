//! The embedded indexer: bytes, then facts per file, then links, then a graph.

// Each language uses its own share of the reader's vocabulary.
#![cfg_attr(not(feature = "all-languages"), allow(dead_code))]

mod assemble;
mod facts;
mod imports;
mod language;
mod languages;
mod layout;
mod link;
mod manifest;
mod markdown;
mod paths;
mod reader;
mod rules;
mod scope;
mod script;
mod source;
mod symbol;
mod syntax;

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use imports::Imports;
pub use markdown::is_document;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use scope::Sources;
pub use source::{MAX_SOURCE_BYTES, SourceFile};

use crate::freshness::{Content, Snapshot, Tree};
use crate::graph::Graph;
use crate::graph::communities::{self, Grouping};
use crate::{Control, Error};

/// Changes with the crate's source, so that the graphs and caches of another build are redone.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_HASH"));

/// Reading a syntax tree recurses as deep as the tree, which takes more stack than threads usually have.
static POOL: LazyLock<Result<rayon::ThreadPool, rayon::ThreadPoolBuildError>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build());

fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    Ok(POOL
        .as_ref()
        .map_err(|error| Error::Threads(error.into()))?
        .install(work))
}

/// Indexes a folder in memory, and writes nothing.
///
/// [`Project`](crate::Project) also stores the graph and keeps it fresh.
pub fn index(root: &Path) -> Result<Graph, Error> {
    let snapshot = Tree::new(
        root,
        Sources {
            is_code_only: false,
        },
    )
    .scan()?;
    let (files, _) = read_files(root, &snapshot, Vec::new(), &Control::default())?;
    link_files(files, false, None)
}

/// The facts of every file in `snapshot`. Only those that `known` lacks are parsed, and counted.
pub fn read_files(
    root: &Path,
    snapshot: &Snapshot,
    known: Vec<SourceFile>,
    control: &Control,
) -> Result<(Vec<SourceFile>, usize), Error> {
    let is_current = |file: &SourceFile| {
        matches!(file.content, Content::File(_)) && snapshot.get(&file.path) == Some(&file.content)
    };
    let mut known: FxHashMap<_, _> = known
        .into_iter()
        .filter(is_current)
        .map(|file| (file.path.clone(), file))
        .collect();
    let pending: Vec<_> = snapshot
        .iter()
        .map(|(path, content)| (path, content, known.remove(path)))
        .collect();
    let (total, done) = (
        pending.iter().filter(|(.., known)| known.is_none()).count(),
        AtomicUsize::new(0),
    );
    let read = |(path, content, known): (&str, &Content, Option<SourceFile>)| match known {
        Some(file) if file.facts.is_consistent() => Ok(file),
        _ => {
            control.check()?;
            let file = SourceFile::read(root, path, content);
            control.report(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            Ok(file)
        }
    };
    Ok((
        in_pool(|| {
            pending
                .into_par_iter()
                .with_max_len(8)
                .map(read)
                .collect::<Result<_, Error>>()
        })??,
        total,
    ))
}

/// The facts of files that are not on disk.
pub fn parse_files(files: &[(String, Vec<u8>)]) -> Result<Vec<SourceFile>, Error> {
    in_pool(|| {
        files
            .par_iter()
            .map(|(path, bytes)| SourceFile::from_bytes(path, bytes))
            .collect()
    })
}

/// Links files into a graph. Its communities are those of `previous`, if there is one.
pub fn link_files(
    files: Vec<SourceFile>,
    is_code_only: bool,
    previous: Option<Grouping>,
) -> Result<Graph, Error> {
    in_pool(|| {
        let mut graph = assemble::assemble(files, is_code_only);
        match previous {
            Some(previous) => communities::carry_over(&mut graph, previous),
            None => communities::detect(&mut graph),
        }
        graph
    })
}
