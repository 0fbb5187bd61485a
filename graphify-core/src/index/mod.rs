//! The embedded indexer: bytes, then facts per file, then links, then a graph.

// Each language uses its own share of the reader's vocabulary.
#![cfg_attr(not(feature = "all-languages"), allow(dead_code))]

mod assemble;
mod conventions;
mod explain;
mod facts;
mod imports;
mod indexer;
mod keys;
mod language;
mod languages;
mod layout;
mod link;
mod manifest;
mod markdown;
mod options;
mod order;
mod paths;
mod reader;
mod rules;
mod scope;
mod script;
mod secrets;
mod source;
mod symbol;
mod syntax;

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use explain::{explain, explain_with};
pub use imports::Imports;
pub use indexer::Indexer;
pub use link::{CallTarget, ExplainedCall, Explanation, Resolution};
pub use options::SourceOptions;
use rayon::prelude::*;
pub use scope::Sources;
pub use source::{MAX_SOURCE_BYTES, SourceFile};

use crate::freshness::{Content, Tree};
use crate::graph::{Communities, Graph};
use crate::{Control, Error};

/// Changes with whatever can change what is stored: the source that makes it, the languages and their grammars.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut parts = vec![env!("SOURCE_HASH").to_owned()];
    parts.extend(languages::extensions().map(|(name, _)| name.into()));
    // The build script may not have found the grammars' releases, so each is also asked.
    parts.extend(
        languages::ALL
            .iter()
            .map(|language| language.grammar.version()),
    );
    let hash = crate::freshness::Digest::of(parts.join("\n").as_bytes()).to_string();
    format!("{}+{}", env!("CARGO_PKG_VERSION"), &hash[..16])
});

/// Reading a syntax tree recurses as deep as the tree, which takes more stack than threads usually have.
static POOL: LazyLock<Result<rayon::ThreadPool, rayon::ThreadPoolBuildError>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build());

pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    Ok(POOL
        .as_ref()
        .map_err(|error| Error::Threads(error.into()))?
        .install(work))
}

/// Indexes a folder in memory, and writes nothing.
///
/// [`Project`](crate::Project) also stores the graph and keeps it fresh.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("README.md"), "# Install\n")?;
/// let graph = graphify_core::index(folder.path())?;
/// assert_eq!(graph.named("install").count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn index(root: &Path) -> Result<Graph, Error> {
    let options = SourceOptions::default();
    let scope = Sources {
        is_code_only: false,
        options: options.clone(),
    };
    let snapshot = Tree::new(root, scope).scan()?;
    let wanted = snapshot.iter().collect();
    let reading = read_files(root, &options, wanted, &|_, _| None, &Control::default())?;
    link_files(reading.files, false, Communities::Detected)
}

/// What came of reading some files.
pub struct Reading {
    /// In the order in which they were asked for.
    pub files: Vec<SourceFile>,
    /// How many had to be parsed.
    pub parsed: usize,
    /// Why some are missing, if any are.
    pub interruption: Option<Error>,
}

/// Gives the facts of a file of this path and content, if it has them.
pub type Parses<'a> = &'a (dyn Fn(&str, &Content) -> Option<SourceFile> + Sync);

/// The facts of the `wanted` files. Only those that `known` lacks are parsed.
pub fn read_files(
    root: &Path,
    options: &SourceOptions,
    wanted: Vec<(&str, &Content)>,
    known: Parses<'_>,
    control: &Control,
) -> Result<Reading, Error> {
    let recall = |&(path, content): &(&str, &Content)| {
        known(path, content).filter(|file| file.facts.is_consistent())
    };
    let mut files: Vec<_> = in_pool(|| wanted.par_iter().map(recall).collect())?;
    let total = files.iter().filter(|file| file.is_none()).count();
    let done = AtomicUsize::new(0);
    let parse = |(file, (path, content)): (&mut Option<SourceFile>, (&str, &Content))| {
        if file.is_none() {
            control.check()?;
            *file = Some(SourceFile::read(root, path, content, options));
            control.report(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        }
        Ok(())
    };
    let pending = files.par_iter_mut().zip(wanted).with_max_len(8);
    let outcome = in_pool(|| pending.try_for_each(parse))?;
    Ok(Reading {
        files: files.into_iter().flatten().collect(),
        parsed: done.into_inner(),
        interruption: outcome.err(),
    })
}

/// The facts of files that are not on disk.
pub fn parse_files(
    files: &[(String, Vec<u8>)],
    options: &SourceOptions,
) -> Result<Vec<SourceFile>, Error> {
    in_pool(|| {
        files
            .par_iter()
            .map(|(path, bytes)| SourceFile::from_bytes(path, bytes, options))
            .collect()
    })
}

/// Links files into a graph that is only in memory.
pub fn link_files(
    files: Vec<SourceFile>,
    is_code_only: bool,
    communities: Communities<'_>,
) -> Result<Graph, Error> {
    let (delta, _) = in_pool(|| Indexer::once(is_code_only).update(files, &[], None))?;
    let sharded = delta.apply(communities, None);
    Ok(Graph::of_shards(
        sharded.expect("memory can be written"),
        is_code_only,
    ))
}
