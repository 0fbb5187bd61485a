//! The text of index.md: a line for each note, and whatever lines the owner has added.

use std::path::Path;

use crate::catalog::{Catalog, Note};
use crate::category::Category;
use crate::entry::Counts;
use crate::language::Language;
use crate::ledger::{self, Ledger};
use crate::{clock, layout, platform, store};

/// The owner's lines, by where they stand. They are bytes, since an editor may have saved them in any encoding.
#[derive(Default)]
pub(crate) struct OwnLines {
    /// Above the first category.
    preamble: Vec<u8>,
    /// Below the entries of each of [`Category::LISTED`].
    below: [Vec<u8>; 5],
}

impl OwnLines {
    pub fn is_empty(&self) -> bool {
        self.preamble.is_empty() && self.below.iter().all(Vec::is_empty)
    }

    /// Everything in an index that this program or the TypeScript plugin would not have written.
    pub fn of(index: &[u8], catalog: &Catalog) -> Self {
        let mut own = Self::default();
        let mut category = None;
        // Under a heading of the owner's, even a line that looks like one of our entries is theirs.
        let mut in_own_section = false;
        for (number, bytes) in index.split_inclusive(|&byte| byte == b'\n').enumerate() {
            if category.is_some() && !in_own_section && is_page_entry(bytes) {
                continue;
            }
            let line = String::from_utf8_lossy(bytes);
            let line = line.trim_start_matches('\u{FEFF}').trim_end();
            if let Some(heading) = category_heading(line) {
                category = Some(heading);
                in_own_section = false;
                continue;
            }
            if number == 0 || category.is_none() && is_header(line) {
                continue;
            }
            in_own_section |=
                line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
            if category.is_some() && !in_own_section && is_generated_line(line, catalog) {
                continue;
            }
            let kept = match category {
                Some(category) => &mut own.below[category as usize],
                None => &mut own.preamble,
            };
            if !line.is_empty() || !kept.is_empty() {
                kept.extend(bytes);
            }
        }
        for kept in own.below.iter_mut().chain([&mut own.preamble]) {
            kept.truncate(kept.trim_ascii_end().len());
        }
        own
    }
}

/// Holds the stamp of an index that has only our lines. Reading a large one would cost as much as the rest of a save.
const STAMP_FILE: &str = "index-stamp";

/// The index's size, and what else changes whenever it is written to.
fn stamp(root: &Path, file: &str) -> Option<(u64, String)> {
    let metadata = root.join(file).metadata().ok()?;
    Some((
        metadata.len(),
        format!("{} {:?}", metadata.len(), platform::identity(&metadata)),
    ))
}

/// Whether the index is as it was when it had no line of the owner's. An added line always changes its size.
pub(crate) fn is_untouched(root: &Path, file: &str) -> bool {
    let remembered = store::read_exact(root, &store::state_file(STAMP_FILE))
        .ok()
        .flatten();
    stamp(root, file).is_some_and(|(_, stamp)| Some(stamp) == remembered)
}

/// Notes that an index of this size has just been written, with no line of the owner's.
pub(crate) fn remember_untouched(root: &Path, file: &str, size: usize) {
    if let Some((found, stamp)) = stamp(root, file)
        && found == size as u64
        && let Ok(path) = store::locate(root, &store::state_file(STAMP_FILE))
    {
        _ = std::fs::write(path, stamp);
    }
}

fn category_heading(line: &str) -> Option<Category> {
    let name = line.strip_prefix("## ")?;
    let is_named = |category: &Category| {
        Language::ALL
            .iter()
            .any(|&language| category.name_in(language) == name)
    };
    Category::LISTED.into_iter().find(is_named)
}

fn is_header(line: &str) -> bool {
    Language::ALL.into_iter().any(|language| {
        let counts = format!("> {} ", Category::Concept.name_in(language));
        let after_name = line.strip_prefix(&counts).unwrap_or_default();
        line.starts_with(ledger::index_count_lead(language))
            || after_name.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The id in a line of the form `- [[id|title]] — summary`.
fn entry_id(line: &str) -> Option<&str> {
    let (link, rest) = line.strip_prefix("- [[")?.split_once("]]")?;
    let (id, _) = link.split_once('|')?;
    (rest.trim_end().is_empty() || rest.starts_with(" — ")).then_some(id)
}

/// Nearly every line is one of these, and needs no look at the catalog.
fn is_page_entry(line: &[u8]) -> bool {
    let id = str::from_utf8(line).ok().and_then(entry_id);
    id.and_then(layout::folder_of)
        .is_some_and(|(category, _)| category.is_page())
}

fn is_generated_line(line: &str, catalog: &Catalog) -> bool {
    let Some(id) = entry_id(line) else {
        return matches!(line, "_暂无_" | "_None yet_" | "…（已截断）");
    };
    // Our entries give a note's whole path. One that leads nowhere was for a note that has gone since.
    catalog
        .resolve_by_path("", id)
        .is_none_or(|slot| catalog[slot].id() == id)
}

/// Hands `take` the index in pieces, since joining them costs as much as writing them.
pub(crate) fn with_pieces<'a, T>(
    notes: impl Iterator<Item = &'a Note>,
    own: &OwnLines,
    language: Language,
    take: impl FnOnce(Vec<&[u8]>) -> T,
) -> T {
    let mut groups: [Vec<&[u8]>; 5] = Default::default();
    for note in notes.filter(|note| !note.is_raw() && !note.is_excluded) {
        groups[note.category as usize].push(note.index_line().as_bytes());
    }
    let counts = Counts::from_array(groups.each_ref().map(Vec::len));
    let header = format!(
        "# {}\n\n{} {} {} {}\n> {}\n",
        Ledger::Index.title(language),
        ledger::index_count_lead(language),
        counts.total(),
        language.pick("个页面 · 更新于", "pages · updated"),
        clock::stamp(),
        counts.display(language),
    );
    let mut pieces = vec![header.as_bytes()];
    if !own.preamble.is_empty() {
        pieces.extend([b"\n", own.preamble.as_slice(), b"\n"]);
    }
    for (category, entries) in Category::LISTED.into_iter().zip(groups) {
        let own = own.below[category as usize].as_slice();
        if category.is_page() || !entries.is_empty() || !own.is_empty() {
            pieces.extend(["\n## ", category.name_in(language), "\n\n"].map(str::as_bytes));
            if entries.is_empty() {
                pieces.push(language.pick("_暂无_\n", "_None yet_\n").as_bytes());
            }
            pieces.extend(entries);
        }
        if !own.is_empty() {
            pieces.extend([b"\n", own, b"\n"]);
        }
    }
    take(pieces)
}

/// The index as it would be written now, without the owner's lines.
pub(crate) fn text(catalog: &Catalog, language: Language) -> String {
    with_pieces(catalog.notes(), &OwnLines::default(), language, |pieces| {
        String::from_utf8_lossy(&pieces.concat()).into_owned()
    })
}
