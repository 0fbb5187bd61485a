//! The graph of the links between notes. It is built on first use, and then patched.
//!
//! An edit can move more links than its own: a new `b/Tide.md` takes `[[Tide]]` in `b/x.md` away from
//! `a/Tide.md`. So when a note comes, goes or changes its names, these notes are linked afresh too:
//!
//! - those that link to it, or to another note of its file name, and
//! - those that *watch* one of its names. A note watches the names in each link that does not simply
//!   spell its target's path or file name: a broken link, a title, a relative path, a heading.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resolve::readings;
use super::table::Key;
use super::{Catalog, Changes, Note, Slot, key_of};
use crate::category::Category;
use crate::id;

/// What a link watches if its last segment, such as `..`, does not tell the name that it leads to.
const ANY_NAME: u64 = 0;

#[derive(Clone, Default)]
pub(super) struct Links {
    /// By slot.
    ends: Vec<Ends>,
    /// Pairs of a name's key and a note that watches it.
    watchers: BTreeSet<(u64, Slot)>,
    /// The notes with a link that leads to no note.
    dangling: FxHashSet<Slot>,
    /// How many pairs of nodes are linked.
    pairs: OnceLock<usize>,
}

/// The other end of each written link between one note and another.
#[derive(Clone, Default)]
struct Ends {
    /// Sorted.
    outgoing: Box<[Slot]>,
    incoming: Vec<Slot>,
    /// How many of all these are nodes.
    degree: u32,
}

impl Links {
    fn new(catalog: &Catalog) -> Self {
        let plain_names = catalog.plain_names();
        let mut links = Self::default();
        for slot in catalog.slots() {
            links.link_with(catalog, slot, |target| plain_names.get(target).copied());
        }
        links
    }

    /// The notes whose links these changes may alter, in the catalog as it is before them.
    pub fn affected_by(&self, catalog: &Catalog, changes: &Changes) -> Vec<Slot> {
        let mut affected = Vec::new();
        let mut names = Vec::new();
        for (file, new) in changes {
            let old = catalog.slot(file);
            if let Some((old, new)) = old.zip(new.as_ref())
                && catalog[old].is_named_like(new)
            {
                if !catalog[old].targets().eq(new.targets()) {
                    affected.push(old);
                }
                continue;
            }
            if let Some(old) = old {
                affected.push(old);
                affected.extend(&self.ends[old.index()].incoming);
            }
            if let Some(new) = new {
                names.extend([new.keys.stem, new.keys.title, ANY_NAME]);
            }
        }
        names.sort_unstable();
        names.dedup();
        for name in names {
            for namesake in catalog.table(Key::Stem).get(name) {
                affected.extend(&self.ends[namesake.index()].incoming);
            }
            let watchers = self
                .watchers
                .range((name, Slot(0))..=(name, Slot(u32::MAX)));
            affected.extend(watchers.map(|&(_, watcher)| watcher));
        }
        affected.sort_unstable();
        affected.dedup();
        affected
    }

    /// Takes a note's own links out of the graph.
    pub fn unlink(&mut self, catalog: &Catalog, from: Slot) {
        self.count_pairs(catalog, from, usize::saturating_sub);
        for to in std::mem::take(&mut self.ends[from.index()].outgoing) {
            let incoming = &mut self.ends[to.index()].incoming;
            if let Some(place) = incoming.iter().rposition(|&other| other == from) {
                incoming.swap_remove(place);
            }
            if catalog.is_node(to) {
                self.ends[from.index()].degree -= 1;
                self.ends[to.index()].degree -= 1;
            }
        }
        for name in catalog[from].targets().flat_map(watched_names) {
            self.watchers.remove(&(name, from));
        }
        self.dangling.remove(&from);
    }

    /// Puts in the links of a note that has none in the graph.
    pub fn link(&mut self, catalog: &Catalog, from: Slot) {
        self.link_with(catalog, from, |_| None);
    }

    /// `plainly` gives the note of a target that is just its path or its file name, if it can.
    fn link_with(&mut self, catalog: &Catalog, from: Slot, plainly: impl Fn(&str) -> Option<Slot>) {
        self.ends.resize_with(catalog.slot_limit(), Ends::default);
        let note = &catalog[from];
        let mut outgoing = Vec::new();
        for target in note.targets() {
            let to = plainly(target).or_else(|| {
                self.watchers
                    .extend(watched_names(target).map(|name| (name, from)));
                catalog.resolve(&note.file, target)
            });
            match to {
                // A link to itself is no edge, so nothing else would tell that another note can take it.
                Some(to) if to == from => self
                    .watchers
                    .extend(watched_names(target).map(|name| (name, from))),
                Some(to) => outgoing.push(to),
                None => drop(self.dangling.insert(from)),
            }
        }
        outgoing.sort_unstable();
        for &to in &outgoing {
            self.ends[to.index()].incoming.push(from);
            if catalog.is_node(to) {
                self.ends[from.index()].degree += 1;
                self.ends[to.index()].degree += 1;
            }
        }
        self.ends[from.index()].outgoing = outgoing.into();
        self.count_pairs(catalog, from, usize::saturating_add);
    }

    /// Adds to the count, or takes from it, the pairs that only this note's links make.
    fn count_pairs(&mut self, catalog: &Catalog, from: Slot, apply: fn(usize, usize) -> usize) {
        if let Some(pairs) = self.pairs.take() {
            let alone = |&to: &Slot| catalog.is_node(to) && !self.has_link(to, from);
            let own = self.distinct_targets(from).filter(alone).count();
            self.pairs = apply(pairs, own).into();
        }
    }

    fn distinct_targets(&self, from: Slot) -> impl Iterator<Item = Slot> {
        let outgoing = &self.ends[from.index()].outgoing;
        outgoing.chunk_by(|a, b| a == b).map(|links| links[0])
    }

    fn has_link(&self, from: Slot, to: Slot) -> bool {
        self.ends[from.index()].outgoing.binary_search(&to).is_ok()
    }
}

/// The keys of every file name and title that a target could be taken for.
fn watched_names(target: &str) -> impl Iterator<Item = u64> {
    readings(target).flat_map(|reading| {
        let name = id::last_segment(reading);
        let name_key = match name {
            "" | "." | ".." if !reading.is_empty() => ANY_NAME,
            _ => key_of(name),
        };
        let whole_key = if name == reading {
            name_key
        } else {
            key_of(reading)
        };
        [name_key, whole_key]
    })
}

impl Catalog {
    fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::new(self))
    }

    fn ends(&self, slot: Slot) -> &Ends {
        &self.links().ends[slot.index()]
    }

    /// Targets that mean one note from anywhere: its id, and a file name that no other note shares.
    /// Nearly every link is one of these, and needs no folding.
    fn plain_names(&self) -> FxHashMap<&str, Slot> {
        let mut names = FxHashMap::default();
        names.reserve(2 * self.len());
        let ids = self.slots().map(|slot| (self[slot].id(), slot));
        let unshared = self.table(Key::Stem).unshared();
        let stems = unshared.map(|slot| (id::last_segment(self[slot].id()), slot));
        for (name, slot) in ids.chain(stems) {
            if !name.starts_with('#') && id::without_extension(name).is_none() {
                names.entry(name).or_insert(slot);
            }
        }
        names
    }

    /// The notes with links that lead to no note, each with the distinct targets of those links.
    pub fn unresolved(&self) -> impl Iterator<Item = (&Note, Vec<&str>)> {
        let dangling = self.in_path_order(self.links().dangling.iter().copied());
        dangling.into_iter().map(|slot| {
            let note = &self[slot];
            let mut seen = FxHashSet::default();
            let distinct = note.targets().filter(|&target| seen.insert(target));
            let dead = distinct.filter(|target| self.resolve(&note.file, target).is_none());
            (note, dead.collect())
        })
    }

    /// Raw and excluded notes can be linked to, but are not part of the graph.
    pub fn is_node(&self, slot: Slot) -> bool {
        let row = self.row(slot);
        row.category != Category::Raw && !row.is_excluded
    }

    pub fn nodes(&self) -> impl Iterator<Item = Slot> {
        self.slots().filter(|&slot| self.is_node(slot))
    }

    /// The notes that link here, each once, in the order of their paths.
    pub fn backlinks(&self, slot: Slot) -> Vec<Slot> {
        self.in_path_order(self.ends(slot).incoming.iter().copied())
    }

    /// How many written links end at a note.
    pub fn links_in(&self, slot: Slot) -> usize {
        self.ends(slot).incoming.len()
    }

    fn in_path_order(&self, slots: impl Iterator<Item = Slot>) -> Vec<Slot> {
        let mut slots: Vec<Slot> = slots.collect();
        slots.sort_unstable_by_key(|&slot| self.rank(slot));
        slots.dedup();
        slots
    }

    /// The note that each of a note's links leads to.
    pub fn targets(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.ends(slot).outgoing.iter().copied()
    }

    /// The node at the other end of every link from or to a note.
    pub fn neighbours(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let ends = self.ends(slot);
        let targets = ends.outgoing.iter().filter(|&&to| self.is_node(to));
        targets.chain(&ends.incoming).copied()
    }

    /// How many written links start or end at a node.
    pub fn degree(&self, slot: Slot) -> usize {
        self.ends(slot).degree as usize
    }

    /// How many pairs of nodes are linked.
    pub fn pairs(&self) -> usize {
        let count = || self.pairs_among(self.nodes(), |slot| self.is_node(slot));
        *self.links().pairs.get_or_init(count)
    }

    pub fn pairs_among(
        &self,
        members: impl Iterator<Item = Slot>,
        is_member: impl Fn(Slot) -> bool,
    ) -> usize {
        let links = self.links();
        // A pair that is linked both ways counts at its lower slot.
        let pairs_of = |from: Slot| {
            let counts = |&to: &Slot| is_member(to) && (from < to || !links.has_link(to, from));
            links.distinct_targets(from).filter(counts).count()
        };
        members.map(pairs_of).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::Arc;

    use super::super::{Catalog, Note};

    const FOLDERS: [&str; 6] = ["", "a/", "a/b/", "资料/", "wiki/", "wiki/概念/"];
    const STEMS: [&str; 7] = ["x", "X", "y", "y.md", "#y", "x#y", "x y"];

    fn path(random: &mut fastrand::Rng) -> String {
        [FOLDERS.as_slice(), &STEMS]
            .map(|parts| *random.choice(parts).unwrap())
            .concat()
    }

    #[test]
    fn plain_names_agree_with_the_full_rules() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let catalog =
                Catalog::new((0..5).map(|_| Note::parse(&(path(&mut random) + ".md"), "")));
            for (name, slot) in catalog.plain_names() {
                let leads_there = |from: &Note| catalog.resolve(&from.file, name) == Some(slot);
                assert!(catalog.notes().all(leads_there), "{name}");
            }
        }
    }

    fn content(random: &mut fastrand::Rng) -> String {
        let front = [
            "",
            "title: xy",
            "title: a/x",
            "aliases: [y]",
            "saved: a\nsource: b",
        ];
        let mut content = format!("---\n{}\n---\n", random.choice(front).unwrap());
        for _ in 0..random.usize(..4) {
            let lead = random.choice(["", "", "", "./", "../", "/"]).unwrap();
            let tail = random
                .choice(["", "", "", ".md", "#h", "/", "/z/.."])
                .unwrap();
            let target = if random.bool() {
                path(random)
            } else {
                random.choice(STEMS).unwrap().into()
            };
            content += &format!("[[{lead}{target}{tail}]]\n");
        }
        content
    }

    /// All that can be asked of the links and the names.
    fn picture(catalog: &Catalog) -> String {
        let files = |slots: Vec<_>| {
            slots
                .into_iter()
                .map(|slot| &catalog[slot].file)
                .collect::<Vec<_>>()
        };
        let mut picture = format!("{} pairs\n", catalog.pairs());
        for slot in catalog.slots() {
            let note = &catalog[slot];
            assert_eq!(catalog.at_version(note.version), Some(slot));
            let backlinks = files(catalog.backlinks(slot));
            picture += &format!("{} {} {backlinks:?}\n", note.file, catalog.degree(slot));
        }
        for (note, targets) in catalog.unresolved() {
            picture += &format!("{} {targets:?}\n", note.file);
        }
        for name in ["xy", "y", "b/x"] {
            picture += &format!("{:?}\n", files(catalog.lookup(name)));
        }
        picture
    }

    #[test]
    fn a_patched_catalog_equals_a_new_one() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..60 {
            let mut files = BTreeMap::<String, String>::new();
            let mut catalog = Arc::new(Catalog::default());
            for _ in 0..25 {
                let mut changes = BTreeMap::new();
                for _ in 0..random.usize(1..4) {
                    let known = random
                        .choice(files.keys())
                        .filter(|_| random.bool())
                        .cloned();
                    let file = known.unwrap_or_else(|| path(&mut random) + ".md");
                    if random.u8(..4) == 0 {
                        files.remove(&file);
                    } else {
                        files.insert(file.clone(), content(&mut random));
                    }
                    changes.insert(
                        file.clone(),
                        files.get(&file).map(|text| Note::parse(&file, text)),
                    );
                }
                catalog = catalog.with(changes.into_iter().collect());
                let new = Catalog::new(files.iter().map(|(file, text)| Note::parse(file, text)));
                assert_eq!(picture(&catalog), picture(&new), "{files:#?}");
                // Built whole, a graph has fewer watchers than one that was patched together.
                if random.u8(..3) == 0 {
                    catalog = Arc::new(new);
                }
            }
        }
    }
}
