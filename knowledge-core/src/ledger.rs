//! The two generated files, index.md and log.md.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::catalog::Note;
use crate::id::WIKI;
use crate::{Category, Counts, clock};

const INDEX_HEADING: &str = "# 知识索引";
const INDEX_COUNT: &str = "> 全量索引 · 共";
pub(crate) const LOG_HEADING: &str = "# 知识日志";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ledger {
    Index,
    Log,
}

impl Ledger {
    pub const ALL: [Self; 2] = [Self::Index, Self::Log];

    pub fn stem(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Log => "log",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Index => &INDEX_HEADING[2..],
            Self::Log => &LOG_HEADING[2..],
        }
    }

    /// Where it is, or will be written: at the root unless a file of the user's has that place.
    pub fn file(self, root: &Path) -> String {
        let stem = self.stem();
        let (at_root, in_wiki) = (format!("{stem}.md"), format!("{WIKI}{stem}.md"));
        let is_vacant = |file: &str| root.join(file).symlink_metadata().is_err();
        // Beside the user's Index.md, ours would take its links, and its place once synced to Windows or macOS.
        let twins = [stem[..1].to_uppercase() + &stem[1..], stem.to_uppercase()];
        let has_place = self.is_at(root, &at_root)
            || [stem, &twins[0], &twins[1]]
                .iter()
                .all(|stem| is_vacant(&format!("{stem}.md")));
        if has_place && !self.is_at(root, &in_wiki) {
            return at_root;
        }
        let numbered = (2_u64..).map(|number| format!("{WIKI}{stem}-{number}.md"));
        [in_wiki]
            .into_iter()
            .chain(numbered)
            .find(|file| is_vacant(file) || self.is_at(root, file))
            .unwrap_or(at_root)
    }

    /// Whether the file starts as this program or the TypeScript plugin starts it.
    fn is_at(self, root: &Path, file: &str) -> bool {
        let path = root.join(file);
        let mut head = Vec::new();
        if !path
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_file())
            || File::open(&path)
                .and_then(|file| file.take(256).read_to_end(&mut head))
                .is_err()
        {
            return false;
        }
        let head = String::from_utf8_lossy(&head);
        let mut lines = head
            .trim_start_matches('\u{FEFF}')
            .lines()
            .filter(|line| !line.trim().is_empty());
        let is_entry = |line: &str| {
            line.starts_with("- ") && line.get(18..).is_some_and(|rest| rest.starts_with(" · "))
        };
        match (self, lines.next(), lines.next()) {
            (Self::Index, Some(INDEX_HEADING), Some(count)) => count.starts_with(INDEX_COUNT),
            (Self::Log, Some(LOG_HEADING), first) => first.is_none_or(is_entry),
            _ => false,
        }
    }
}

/// Whether a file is our index or log, which are not notes.
pub(crate) fn is_generated(root: &Path, file: &str) -> bool {
    let name = file.strip_prefix(WIKI).unwrap_or(file);
    let stem = name
        .trim_end_matches(".md")
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    Ledger::ALL
        .into_iter()
        .any(|ledger| ledger.stem() == stem && ledger.is_at(root, file))
}

/// Hands `take` the text of index.md in pieces, since joining them costs as much as writing them.
pub(crate) fn with_index<'a, T>(
    notes: impl Iterator<Item = &'a Note>,
    take: impl FnOnce(&[&str]) -> T,
) -> T {
    let mut groups: [Vec<&str>; 5] = Default::default();
    for note in notes.filter(|note| !note.is_raw()) {
        groups[note.category as usize].push(note.index_line());
    }
    let counts = Counts::from_array(groups.each_ref().map(Vec::len));
    let heading = format!(
        "{INDEX_HEADING}\n\n{INDEX_COUNT} {} 个页面 · 更新于 {}\n> {counts}\n",
        counts.total(),
        clock::stamp()
    );
    let mut pieces = vec![heading.as_str()];
    for (category, lines) in Category::LISTED.into_iter().zip(groups) {
        if category.is_page() || !lines.is_empty() {
            pieces.extend([
                "\n## ",
                category.name(),
                "\n\n",
                if lines.is_empty() { "_暂无_\n" } else { "" },
            ]);
            pieces.extend(lines);
        }
    }
    take(&pieces)
}
