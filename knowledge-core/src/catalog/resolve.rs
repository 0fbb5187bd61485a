//! Which note a link or a typed name means.

use super::note::path_key;
use super::table::Key;
use super::{Catalog, Slot, key_of};
use crate::{id, layout, text};

/// The readings of a target: whole, for a file name with `#` in it, and then without its heading.
pub(super) fn readings(target: &str) -> impl Iterator<Item = &str> {
    let without_heading = target.split_once('#').map(|(path, _)| path.trim_end());
    [target]
        .into_iter()
        .chain(without_heading)
        .flat_map(|path| id::without_extension(path).into_iter().chain([path]))
}

impl Catalog {
    /// Every note whose folded id is, or ends in, this path, in the order in which they win.
    fn ending_in(&self, path: &str) -> impl Iterator<Item = Slot> {
        // Few vaults need a table of endings, but there every folder has its own README.
        const FEW: usize = 8;
        let mut notes = self.table(Key::Stem).get(key_of(id::last_segment(path)));
        if notes.len() > FEW && path.contains('/') {
            notes = self.table(Key::Ending).get(path_key(path));
        }
        notes.filter(move |&slot| {
            let id = text::fold(self[slot].id());
            id.strip_suffix(path)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        })
    }

    /// [`Catalog::page_titled`], for many questions.
    fn by_title(&self, title: &str) -> Option<Slot> {
        let key = key_of(title);
        let by_title = self.table(Key::PageTitle).get(key).next();
        by_title.or_else(|| self.table(Key::PageStem).get(key).next())
    }

    /// Where a link in the file `from` leads: as in Obsidian, or else to the wiki page with that title.
    pub fn resolve(&self, from: &str, target: &str) -> Option<Slot> {
        self.resolve_by_path(from, target).or_else(|| {
            let mut titles = readings(target).filter(|path| !layout::is_in_raw_folder(path));
            titles.find_map(|path| {
                self.by_title(path)
                    .or_else(|| self.by_title(id::last_segment(path)))
            })
        })
    }

    /// Obsidian's order: the exact path, the linking note's folder, then the shortest path that ends alike.
    pub fn resolve_by_path(&self, from: &str, target: &str) -> Option<Slot> {
        if target.is_empty() || target.starts_with('#') {
            return self.slot(from);
        }
        readings(target).find_map(|written| {
            let path = text::fold(written);
            let beside = || self.by_id(&id::join(&text::fold(id::folder(from)), &path)?, written);
            if path.starts_with("./") || path.starts_with("../") {
                beside().or_else(|| self.by_id(path.strip_prefix("./")?, written))
            } else if let Some(rooted) = path.strip_prefix('/') {
                self.by_id(rooted, written)
            } else {
                self.by_id(&path, written)
                    .or_else(beside)
                    .or_else(|| self.ending_in(&path).next())
            }
        })
    }

    /// Where two files differ only in case or composition, the one that is spelled as `written` wins.
    fn by_id(&self, folded: &str, written: &str) -> Option<Slot> {
        let twins = self.table(Key::Path).get(path_key(folded));
        twins.min_by_key(|&slot| self[slot].id() != written)
    }

    /// The notes that a person or a model may mean by a name, the likeliest first: by path, else by
    /// the end of a path, else by title or alias. A `#heading` at its end is ignored.
    pub fn lookup(&self, name: &str) -> Vec<Slot> {
        self.lookup_with_anchor(name).0
    }

    /// [`Catalog::lookup`], and what follows the note's own name after a `#`.
    pub fn lookup_with_anchor<'a>(&self, name: &'a str) -> (Vec<Slot>, Option<&'a str>) {
        // A file's name may have a `#` in it, so the longest name is tried first.
        let splits = name
            .rmatch_indices('#')
            .map(|(at, _)| (name[..at].trim_end(), Some(&name[at + 1..])));
        let mut raw_notes = (Vec::new(), None);
        for (name, anchor) in [(name, None)].into_iter().chain(splits) {
            if let Some(slot) = self.slot(name) {
                return (vec![slot], anchor);
            }
            for written in id::without_extension(name).into_iter().chain([name]) {
                for way in [Self::with_path, Self::with_name] {
                    let mut found = way(self, written);
                    if found.iter().any(|&slot| !self[slot].is_raw()) {
                        found.retain(|&slot| !self[slot].is_raw());
                        return (found, anchor);
                    }
                    if raw_notes.0.is_empty() {
                        raw_notes = (found, anchor);
                    }
                }
            }
        }
        raw_notes
    }

    fn with_path(&self, written: &str) -> Vec<Slot> {
        let path = text::fold(written);
        match self.by_id(&path, written) {
            Some(slot) => vec![slot],
            None => self.ending_in(&path).collect(),
        }
    }

    /// The notes with this title, file name or alias.
    pub fn with_name(&self, name: &str) -> Vec<Slot> {
        self.table(Key::Name).get(key_of(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Catalog, Note};

    #[test]
    fn links_resolve_as_in_obsidian_and_then_by_title() {
        let files = [
            "Top.md",
            "a/Top.md",
            "a/Same.md",
            "long/Same.md",
            "x/y/Deep.MD",
            "Cafe\u{301}.md",
            "资料/R.md",
        ];
        let notes = files.iter().map(|file| {
            Note::parse(
                file,
                "---\naliases: [Nick]\nsaved: now\nsource: user\n---\n# Heading\n",
            )
        });
        let pages = [("wiki/概念/R.md", "# Real title"), ("wiki/概念/C#.md", "")]
            .map(|(f, t)| Note::parse(f, t));
        let catalog = Catalog::new(notes.chain(pages));
        for (from, target, expected) in [
            ("a/Same.md", "Top", Some("Top.md")),
            ("a/Same.md", "./Top", Some("a/Top.md")),
            ("long/x.md", "same.MD", Some("long/Same.md")),
            ("Top.md", "Same#H#Sub", Some("a/Same.md")),
            ("x/y/Deep.MD", "../../a/Top", Some("a/Top.md")),
            ("Top.md", "y/deep", Some("x/y/Deep.MD")),
            ("Top.md", "#H", Some("Top.md")),
            ("Top.md", "café", Some("Cafe\u{301}.md")),
            ("Top.md", "R", Some("wiki/概念/R.md")),
            ("Top.md", "realtitle", Some("wiki/概念/R.md")),
            ("Top.md", "wiki/概念/C#", Some("wiki/概念/C#.md")),
            ("Top.md", "/Same", None),
            ("Top.md", "../Top", None),
            ("Top.md", "Nick", None),
            ("Top.md", "Heading", None),
            ("Top.md", "资料/Real title", None),
        ] {
            let found = catalog
                .resolve(from, target)
                .map(|slot| catalog[slot].file.as_str());
            assert_eq!(found, expected, "[[{target}]] in {from}");
        }
    }
}
