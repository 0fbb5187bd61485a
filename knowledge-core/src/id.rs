//! The ids of pages and jobs, and the paths that page ids are.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

pub(crate) const WIKI: &str = "wiki/";

/// A file's path from the vault's root, with `/` and without `.md`, as in `wiki/概念/潮汐缓存`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PageId(String);

impl PageId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path with `.md`.
    pub fn file(&self) -> String {
        format!("{}.md", self.0)
    }

    pub(crate) fn of_file(file: &str) -> Self {
        Self(without_extension(file).unwrap_or(file).to_owned())
    }
}

impl Deref for PageId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for PageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl PartialEq<&str> for PageId {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

/// The id of an organizer job, as in `kg-065e1c3a9f2b40-1a2b3`. Ids sort in the order of their jobs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JobId(String);

impl JobId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for JobId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The path less `.md` in any letter case, if it has that ending.
pub(crate) fn without_extension(path: &str) -> Option<&str> {
    let (rest, extension) = path.split_at_checked(path.len().checked_sub(3)?)?;
    extension.eq_ignore_ascii_case(".md").then_some(rest)
}

pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder with its closing `/`, or nothing at the root.
pub(crate) fn folder(path: &str) -> &str {
    &path[..path.len() - last_segment(path).len()]
}

/// `path` as seen from `folder`, or `None` if it climbs out of the vault.
pub(crate) fn join(folder: &str, path: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." => {
                segments.pop()?;
            }
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}

/// The order of UTF-16 code units, which index.md follows. It differs from that of UTF-8 bytes
/// only in putting U+E000 to U+FFFF (lead bytes EE and EF) last.
pub(crate) fn path_order(a: &str, b: &str) -> Ordering {
    let rank = |byte: u8| {
        if matches!(byte, 0xEE | 0xEF) {
            byte + 0x10
        } else {
            byte
        }
    };
    a.bytes().map(rank).cmp(b.bytes().map(rank))
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_sort_as_utf16() {
        let paths = ["a", "ab", "潮", "🍀", "（", "\u{E000}", "é"];
        for a in paths {
            for b in paths {
                assert_eq!(
                    super::path_order(a, b),
                    a.encode_utf16().cmp(b.encode_utf16()),
                    "{a} {b}"
                );
            }
        }
    }
}
