//! Where the two generated files are: index.md and log.md.
//!
//! Each is at the root unless that would replace a file of the owner's or take its links. It is then under
//! `wiki/`, with a number if need be. A generated file is known by its first lines.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::id::WIKI;
use crate::language::Language;

const HIGHEST_NUMBER: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ledger {
    Index,
    Log,
}

/// How the line under the index's heading starts.
pub(crate) fn index_count_lead(language: Language) -> &'static str {
    language.pick("> 全量索引 · 共", "> Full index ·")
}

impl Ledger {
    pub const ALL: [Self; 2] = [Self::Index, Self::Log];

    pub fn stem(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Log => "log",
        }
    }

    pub fn title(self, language: Language) -> &'static str {
        match self {
            Self::Index => language.pick("知识索引", "Knowledge index"),
            Self::Log => language.pick("知识日志", "Knowledge log"),
        }
    }

    /// The ledger that a file with this path could be.
    pub fn named(file: &str) -> Option<Self> {
        let name = file
            .strip_prefix(WIKI)
            .unwrap_or(file)
            .strip_suffix(".md")?;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        Self::ALL.into_iter().find(|ledger| ledger.stem() == stem)
    }

    /// The paths that it may have, the best first.
    pub fn places(self) -> impl Iterator<Item = String> {
        let stem = self.stem();
        let numbered = (2..=HIGHEST_NUMBER).map(move |number| format!("{WIKI}{stem}-{number}.md"));
        [format!("{stem}.md"), format!("{WIKI}{stem}.md")]
            .into_iter()
            .chain(numbered)
    }

    /// Its file and language, if it has been written.
    pub fn find(self, root: &Path) -> Option<(String, Language)> {
        self.places().find_map(|file| {
            let language = self.language_at(root, &file)?;
            Some((file, language))
        })
    }

    /// Where it is, or else the first place that is vacant.
    pub fn file(self, root: &Path) -> String {
        match self.find(root) {
            Some((file, _)) => file,
            None => self
                .places()
                .find(|file| is_vacant(root, file))
                .unwrap_or_default(),
        }
    }

    /// The file's language, if it starts as this program or the TypeScript plugin starts this ledger.
    fn language_at(self, root: &Path, file: &str) -> Option<Language> {
        let path = root.join(file);
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let mut head = Vec::new();
        File::open(&path)
            .ok()?
            .take(256)
            .read_to_end(&mut head)
            .ok()?;
        let head = String::from_utf8_lossy(&head);
        let head = head.trim_start_matches('\u{FEFF}');
        let mut lines = head
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty());
        let title = lines.next()?.strip_prefix("# ")?;
        let language = Language::ALL
            .into_iter()
            .find(|&language| self.title(language) == title)?;
        let is_ours = match self {
            Self::Index => lines.next()?.starts_with(index_count_lead(language)),
            Self::Log => lines.next().is_none_or(is_log_entry),
        };
        is_ours.then_some(language)
    }
}

/// Whether a line has the form `- 2030-01-02 03:04 · text`.
pub(crate) fn is_log_entry(line: &str) -> bool {
    line.starts_with("- ") && line.get(18..).is_some_and(|rest| rest.starts_with(" · "))
}

pub(crate) fn is_vacant(root: &Path, file: &str) -> bool {
    root.join(file).symlink_metadata().is_err()
}

/// Whether a file is our index or log, which are not notes.
pub(crate) fn is_generated(root: &Path, file: &str) -> bool {
    Ledger::named(file).is_some_and(|ledger| ledger.language_at(root, file).is_some())
}
