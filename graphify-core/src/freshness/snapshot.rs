//! The content of a set of files, and the difference between two such sets.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A blake3 hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest([u8; blake3::OUT_LEN]);

impl Digest {
    /// The hash of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self::finish(blake3::Hasher::new().update(bytes))
    }

    /// The hash of a file's bytes.
    pub fn of_file(path: &std::path::Path) -> std::io::Result<Self> {
        Ok(Self::finish(
            blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?,
        ))
    }

    pub(crate) fn finish(hasher: &blake3::Hasher) -> Self {
        Self(hasher.finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            hex::deserialize(deserializer)
        } else {
            Deserialize::deserialize(deserializer)
        }
        .map(Self)
    }
}

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// A regular file, by the hash of its bytes.
    File(Digest),
    /// A symbolic link, by the hash of its target's text.
    Link(Digest),
    /// It could not be captured, for this reason. It never counts as unchanged.
    Unreadable(String),
}

impl Content {
    pub(crate) fn unreadable(error: &std::io::Error) -> Self {
        Self::Unreadable(error.kind().to_string())
    }
}

/// Files by their path from a root, with `/` separators.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot {
    files: BTreeMap<String, Content>,
    #[serde(skip)]
    id: SnapshotId,
}

/// Two snapshots with one id are equal, so a verdict on one holds for the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct SnapshotId(u64);

impl Default for SnapshotId {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() || self.files == other.files
    }
}

impl Eq for Snapshot {}

impl Snapshot {
    pub(crate) fn id(&self) -> SnapshotId {
        self.id
    }

    /// Changes what is at a path that it has.
    pub(crate) fn replace(&mut self, path: &str, content: Content) {
        self.files.insert(path.into(), content);
        self.id = SnapshotId::default();
    }

    /// What is at `path`.
    pub fn get(&self, path: &str) -> Option<&Content> {
        self.files.get(path)
    }

    /// Every file, in the order of the paths.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Content)> {
        self.files
            .iter()
            .map(|(path, content)| (path.as_str(), content))
    }

    /// What differs in `now`, in the order of the paths. Only an empty list means fresh.
    pub fn changes_to(&self, now: &Self) -> Vec<Change> {
        now.changes_since(self.iter())
    }

    /// What differs from `before`, which is in the order of the paths.
    pub(crate) fn changes_since<'a>(
        &self,
        before: impl Iterator<Item = (&'a str, &'a Content)>,
    ) -> Vec<Change> {
        let mut before = before.peekable();
        let mut changes = Vec::new();
        let mut note = |path: &str, kind| {
            changes.push(Change {
                path: path.into(),
                kind,
            })
        };
        for (path, new) in self.iter() {
            while let Some((gone, _)) = before.next_if(|&(old, _)| old < path) {
                note(gone, ChangeKind::Removed);
            }
            match (before.next_if(|&(old, _)| old == path), new) {
                (_, Content::Unreadable(cause)) => {
                    note(path, ChangeKind::Unreadable(cause.clone()))
                }
                (Some((_, old)), _) if old == new => {}
                (Some(_), _) => note(path, ChangeKind::Modified),
                (None, _) => note(path, ChangeKind::Added),
            }
        }
        for (gone, _) in before {
            note(gone, ChangeKind::Removed);
        }
        changes
    }
}

impl FromIterator<(String, Content)> for Snapshot {
    fn from_iter<I: IntoIterator<Item = (String, Content)>>(files: I) -> Self {
        Self {
            files: files.into_iter().collect(),
            id: SnapshotId::default(),
        }
    }
}

/// One difference between two snapshots.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The file.
    pub path: String,
    /// What happened to it.
    pub kind: ChangeKind,
}

/// What happened to a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// Its bytes differ.
    Modified,
    /// It is gone, or now ignored.
    Removed,
    /// Nobody can say, for this reason.
    Unreadable(String),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match &self.kind {
            ChangeKind::Added => "added",
            ChangeKind::Modified => "modified",
            ChangeKind::Removed => "removed",
            ChangeKind::Unreadable(cause) => cause,
        };
        write!(f, "{} ({what})", self.path.escape_debug())
    }
}
