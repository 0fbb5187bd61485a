//! Which note a link or a typed name means.

use std::collections::HashMap;

use super::{Catalog, Slot, key_of};
use crate::id::{self, RAW};
use crate::text;

pub(super) struct Names {
    by_id: HashMap<String, Slot>,
    /// Folded ids by their last segment, in the order in which they win.
    by_stem: HashMap<String, Vec<(String, Slot)>>,
    pages_by_key: HashMap<u64, Slot>,
}

impl Names {
    fn new(catalog: &Catalog) -> Self {
        let mut names = Self { by_id: HashMap::new(), by_stem: HashMap::new(), pages_by_key: HashMap::new() };
        for slot in catalog.slots() {
            let folded = text::fold(catalog[slot].id());
            names
                .by_stem
                .entry(id::last_segment(&folded).to_owned())
                .or_default()
                .push((folded.clone(), slot));
            names.by_id.entry(folded).or_insert(slot);
        }
        // A raw note often has its page's name and a shorter path, but a bare name means the page.
        for twins in names.by_stem.values_mut().filter(|twins| twins.len() > 1) {
            twins.sort_by_cached_key(|(id, slot)| (catalog[*slot].is_raw(), id.chars().count()));
        }
        for which in 0..2 {
            for slot in catalog.slots().filter(|&slot| catalog[slot].category.is_page()) {
                names.pages_by_key.entry(catalog[slot].keys[which]).or_insert(slot);
            }
        }
        names
    }

    /// Every note whose folded id is, or ends in, this path.
    fn ending_in(&self, path: &str) -> impl Iterator<Item = Slot> {
        let twins = self.by_stem.get(id::last_segment(path)).into_iter().flatten();
        twins
            .filter(move |(id, _)| {
                id.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            })
            .map(|&(_, slot)| slot)
    }
}

/// The readings of a target: whole, for a file name with `#` in it, and then without its heading.
fn readings(target: &str) -> impl Iterator<Item = &str> {
    let without_heading = target.split_once('#').map(|(path, _)| path.trim_end());
    [target]
        .into_iter()
        .chain(without_heading)
        .flat_map(|path| id::without_extension(path).into_iter().chain([path]))
}

impl Catalog {
    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(self))
    }

    /// Where a link in the file `from` leads: as in Obsidian, or else to the wiki page with that title.
    pub fn resolve(&self, from: &str, target: &str) -> Option<Slot> {
        self.resolve_by_path(from, target).or_else(|| {
            let titled = |title| self.names().pages_by_key.get(&key_of(title)).copied();
            let mut titles = readings(target).filter(|path| !path.starts_with(RAW));
            titles.find_map(|path| titled(path).or_else(|| titled(id::last_segment(path))))
        })
    }

    /// Obsidian's order: the exact path, the linking note's folder, then the shortest path that ends alike.
    pub fn resolve_by_path(&self, from: &str, target: &str) -> Option<Slot> {
        if target.is_empty() || target.starts_with('#') {
            return self.slot(from);
        }
        let names = self.names();
        readings(target).find_map(|written| {
            let path = text::fold(written);
            let beside = || self.by_id(&id::join(&text::fold(id::folder(from)), &path)?, written);
            if path.starts_with("./") || path.starts_with("../") {
                beside().or_else(|| self.by_id(path.strip_prefix("./")?, written))
            } else if let Some(rooted) = path.strip_prefix('/') {
                self.by_id(rooted, written)
            } else {
                self.by_id(&path, written).or_else(beside).or_else(|| names.ending_in(&path).next())
            }
        })
    }

    /// Where two files differ only in case or composition, the one that is spelled as `written` wins.
    fn by_id(&self, folded: &str, written: &str) -> Option<Slot> {
        let found = *self.names().by_id.get(folded)?;
        if self[found].id() == written {
            return Some(found);
        }
        let twin = self.slot(&format!("{written}.md")).filter(|_| text::fold(written) == folded);
        twin.or(Some(found))
    }

    /// The notes that a person or a model may mean by a name, the likeliest first: by path, else by
    /// the end of a path, else by title or alias.
    pub fn lookup(&self, name: &str) -> Vec<Slot> {
        let by_path = |written: &str| {
            let path = text::fold(written);
            match self.by_id(&path, written) {
                Some(slot) => vec![slot],
                None => self.names().ending_in(&path).collect(),
            }
        };
        let by_title = |title: &str| {
            let key = key_of(title);
            let is_named = |slot: &Slot| {
                self[*slot].keys.contains(&key)
                    || self[*slot].aliases.iter().any(|alias| key_of(alias) == key)
            };
            self.slots().filter(is_named).collect::<Vec<_>>()
        };
        let candidates = readings(name).flat_map(|reading| [by_path(reading), by_title(reading)]);
        let mut fallback = Vec::new();
        for mut found in candidates {
            if found.iter().any(|&slot| !self[slot].is_raw()) {
                found.retain(|&slot| !self[slot].is_raw());
                return found;
            }
            if fallback.is_empty() {
                fallback = found;
            }
        }
        fallback
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Catalog, Note};

    #[test]
    fn links_resolve_as_in_obsidian_and_then_by_title() {
        let files =
            ["Top.md", "a/Top.md", "a/Same.md", "long/Same.md", "x/y/Deep.MD", "Cafe\u{301}.md", "资料/R.md"];
        let notes = files.iter().map(|file| Note::parse(file, "---\naliases: [Nick]\n---\n# Heading\n"));
        let pages =
            [("wiki/概念/R.md", "# Real title"), ("wiki/概念/C#.md", "")].map(|(f, t)| Note::parse(f, t));
        let catalog = Catalog::new(notes.chain(pages).map(Into::into).collect());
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
            let found = catalog.resolve(from, target).map(|slot| catalog[slot].file.as_str());
            assert_eq!(found, expected, "[[{target}]] in {from}");
        }
    }
}
