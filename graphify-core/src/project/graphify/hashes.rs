//! The hashes by which Graphify, the TypeScript plugin and git know a file.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use md5::Md5;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::freshness::{Content, Digest};
use crate::project::store::Store;
use crate::project::workspace::lock;
use crate::{MAX_SOURCE_BYTES, bounded};

const CACHE: &str = "hashes.bin";

/// Each by the path and blake3 hash of the bytes that it was taken of.
#[derive(Default)]
pub struct Hashes {
    known: Mutex<FxHashMap<(String, Algorithm), (Digest, String)>>,
    has_learned: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Algorithm {
    Md5,
    Sha256,
    /// Graphify's key for a parse result.
    SaltedSha256,
    GitBlob,
    /// As git stores a file that it checks out with CRLF.
    GitBlobWithLf,
}

impl Hashes {
    /// Runs `work` with the hashes that earlier processes took, and keeps any that it adds.
    pub fn cached_in<T>(&self, store: &Store, work: impl FnOnce() -> T) -> T {
        if let mut known = lock(&self.known)
            && known.is_empty()
        {
            *known = store.read(CACHE, "").unwrap_or_default();
        }
        let result = work();
        if self.has_learned.swap(false, Ordering::Relaxed) {
            store.write(CACHE, "", &*lock(&self.known));
        }
        result
    }

    /// `None` if the file no longer has the bytes that the scan saw.
    pub fn of(
        &self,
        root: &Path,
        path: &str,
        content: &Content,
        algorithm: Algorithm,
    ) -> Option<String> {
        let (Content::File(digest) | Content::Link(digest)) = *content else {
            return None;
        };
        let key = (path.to_owned(), algorithm);
        if let Some((_, known)) = lock(&self.known)
            .get(&key)
            .filter(|(known, _)| *known == digest)
        {
            return Some(known.clone());
        }
        let full = root.join(path);
        let blob = git2::ObjectType::Blob;
        let (read, hash) = match (content, algorithm) {
            (Content::Link(_), _) => {
                let target = full.read_link().ok()?.into_os_string().into_encoded_bytes();
                match algorithm {
                    Algorithm::Sha256 => streamed::<Sha256>("symlink\0", &*target, "")?,
                    _ => (
                        Digest::of(&target),
                        git2::Oid::hash_object(blob, &target).ok()?.to_string(),
                    ),
                }
            }
            (_, Algorithm::Md5) => streamed::<Md5>("", open(&full)?, "")?,
            (_, Algorithm::Sha256) => streamed::<Sha256>("", open(&full)?, "")?,
            (_, Algorithm::SaltedSha256) => {
                streamed::<Sha256>("", open(&full)?, &format!("\0{}", path.to_lowercase()))?
            }
            (_, Algorithm::GitBlob) => {
                let hash = git2::Oid::hash_file(blob, &full).ok()?;
                (Digest::of_file(&full).ok()?, hash.to_string())
            }
            (_, Algorithm::GitBlobWithLf) => {
                let bytes = bounded::read(&full, MAX_SOURCE_BYTES).ok()?;
                let text = str::from_utf8(&bytes).ok()?.replace("\r\n", "\n");
                (
                    Digest::of(&bytes),
                    git2::Oid::hash_object(blob, text.as_bytes())
                        .ok()?
                        .to_string(),
                )
            }
        };
        (read == digest).then(|| lock(&self.known).insert(key, (digest, hash.clone())))?;
        self.has_learned.store(true, Ordering::Relaxed);
        Some(hash)
    }
}

fn open(path: &Path) -> Option<impl BufRead> {
    File::open(path).ok().map(BufReader::new)
}

/// Our hash of some bytes, and another of them between two texts. Graphify also reads videos, so none is held whole.
fn streamed<H: sha2::Digest>(
    before: &str,
    mut bytes: impl BufRead,
    after: &str,
) -> Option<(Digest, String)> {
    let mut ours = blake3::Hasher::new();
    let mut theirs = H::new_with_prefix(before);
    while let part @ [_, ..] = bytes.fill_buf().ok()? {
        ours.update(part);
        theirs.update(part);
        let length = part.len();
        bytes.consume(length);
    }
    Some((
        Digest::finish(&ours),
        hex::encode(theirs.chain_update(after).finalize()),
    ))
}
