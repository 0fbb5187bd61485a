//! The embedded indexer: bytes, then facts per file, then links, then a graph.

// Each language uses its own share of the reader's vocabulary.
#![cfg_attr(not(feature = "all-languages"), allow(dead_code))]

mod assemble;
mod conventions;
mod damage;
mod explain;
mod facts;
mod files;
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
mod outline;
mod parses;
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
pub use indexer::{Checkpoint, Indexer};
pub use link::{CallTarget, ExplainedCall, Explanation, Resolution};
pub use options::SourceOptions;
pub use parses::{Packer, Parsed, Parses, Revision};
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
    let packer = Packer::default();
    let pack = |file| packer.pack(file);
    let reading = read_files(root, &options, wanted, &[], pack, &Control::default())?;
    link_parsed(reading.files, Communities::Detected)
}

/// What came of reading some files.
pub struct Reading<T> {
    /// In the order in which they were asked for.
    pub files: Vec<T>,
    /// How many had to be parsed.
    pub parsed: usize,
    /// Why some are missing, if any are.
    pub interruption: Option<Error>,
}

/// What `keep` makes of the facts of each of the `wanted` files. Only those that `known` lack are parsed.
pub fn read_files<T: Send>(
    root: &Path,
    options: &SourceOptions,
    wanted: Vec<(&str, &Content)>,
    known: &[Parses],
    keep: impl Fn(SourceFile) -> T + Sync,
    control: &Control,
) -> Result<Reading<T>, Error> {
    let recall = |&(path, content): &(&str, &Content)| {
        let file = known.iter().find_map(|parses| parses.get(path, content));
        file.map(&keep)
    };
    let mut files: Vec<_> = in_pool(|| wanted.par_iter().map(recall).collect())?;
    let total = files.iter().filter(|file| file.is_none()).count();
    let done = AtomicUsize::new(0);
    let parse = |(file, (path, content)): (&mut Option<T>, (&str, &Content))| {
        if file.is_none() {
            control.check()?;
            *file = Some(keep(SourceFile::read(root, path, content, options)));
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

/// Links files into a graph that is only in memory, and has no communities.
pub fn link_files(files: Vec<SourceFile>) -> Result<Graph, Error> {
    link_parsed(pack_files(files)?, Communities::None)
}

/// They come out in the order of the paths.
pub fn pack_files(mut files: Vec<SourceFile>) -> Result<Vec<Parsed>, Error> {
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let packer = Packer::default();
    in_pool(|| {
        files
            .into_par_iter()
            .map(|file| packer.pack(file))
            .collect()
    })
}

fn link_parsed(files: Vec<Parsed>, communities: Communities<'_>) -> Result<Graph, Error> {
    let sharded = in_pool(|| {
        let revision = Parses::default().with(files, &[], None)?;
        let (delta, _) = Indexer::new(false).update(revision, None, None)?;
        delta.apply(communities, None)
    })?;
    let sharded = sharded.expect("memory can be written");
    Ok(Graph::of_shards(sharded, false))
}
