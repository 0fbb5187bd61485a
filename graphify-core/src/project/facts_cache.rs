//! Keeps each file's facts, so that an update parses only what changed.
//!
//! A large base is written seldom. A small file beside it holds what has changed since.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::store::Store;
use crate::freshness::{Content, Digest};
use crate::index::SourceFile;

const BASE: &str = "facts.bin";
const RECENT: &str = "facts-recent.bin";
/// Files are encoded in groups, so that all cores can share the work.
const GROUP: usize = 64;
/// The base is written again once more than one file in this many differs from it.
const REBASE_SHARE: usize = 16;

#[derive(Default)]
pub struct Cached {
    /// May hold several versions of a file.
    pub files: Vec<SourceFile>,
    pub base: FxHashSet<(Box<str>, Digest)>,
}

fn version(file: &SourceFile) -> Option<(Box<str>, Digest)> {
    if let Content::File(digest) = file.content {
        Some((file.path.clone(), digest))
    } else {
        None
    }
}

pub fn read(store: &Store) -> Cached {
    let mut files = decode(store, BASE).unwrap_or_default();
    let base = files.iter().filter_map(version).collect();
    files.extend(decode(store, RECENT).unwrap_or_default());
    Cached { files, base }
}

pub fn write(store: &Store, files: &[SourceFile], base: &FxHashSet<(Box<str>, Digest)>) {
    let recent: Vec<_> = files
        .iter()
        .filter(|file| version(file).is_some_and(|version| !base.contains(&version)))
        .collect();
    if recent.len() * REBASE_SHARE > files.len() {
        encode(store, BASE, &files.iter().collect::<Vec<_>>());
        encode(store, RECENT, &[]);
    } else {
        encode(store, RECENT, &recent);
    }
}

fn decode(store: &Store, name: &str) -> Option<Vec<SourceFile>> {
    let bytes = store.read_bytes(name, "")?;
    let (lengths, mut rest) = postcard::take_from_bytes::<Vec<usize>>(&bytes).ok()?;
    let groups: Vec<_> = lengths
        .into_iter()
        .map(|length| rest.split_off(..length))
        .collect::<Option<_>>()?;
    let groups: Option<Vec<Vec<SourceFile>>> = groups
        .into_par_iter()
        .map(|group| postcard::from_bytes(group).ok())
        .collect();
    Some(groups?.into_iter().flatten().collect())
}

fn encode(store: &Store, name: &str, files: &[&SourceFile]) -> Option<()> {
    let groups: Vec<_> = files
        .par_chunks(GROUP)
        .map(|group| postcard::to_stdvec(group).ok())
        .collect::<Option<_>>()?;
    let lengths = postcard::to_stdvec(&groups.iter().map(Vec::len).collect::<Vec<_>>()).ok()?;
    store.write_bytes(
        name,
        "",
        &[&lengths]
            .into_iter()
            .chain(&groups)
            .map(Vec::as_slice)
            .collect::<Vec<_>>(),
    );
    Some(())
}
