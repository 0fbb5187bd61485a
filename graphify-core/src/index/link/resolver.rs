//! Runs the stages of linking, and after an edit runs again only what may come out differently.
//!
//! Each stage is a function of one file and the table, and what it reads through the table is recorded, misses
//! included. An update goes through the stages in order with a growing set of changes:
//!
//! 1. The old declarations of the edited files are replaced. Those files, and each key whose list now differs,
//!    are changes.
//! 2. Each pass runs for the files that are changed or that read a change in that pass. What they add replaces
//!    what they added before, and the keys that differ are changes too.
//! 3. The files that are changed or that read a change while they were linked are linked again.
//!
//! ```text
//! main.py   from lib import *; helper()      reads: lib.py, and that nothing is called `helper`
//! other.py  print(1)                         reads: that nothing is called `print`
//! ```
//!
//! Adding `helper` to lib.py links lib.py and main.py again, and leaves other.py alone. A first build is the same
//! procedure with everything changed, and a stage sees only the stages before it. So both give the same links.
//!
//! What the files declare is stored as the table's [`Declared`], and all that the later stages found and read in the
//! [`Notebook`]. So the next update may as well be made by another process.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::edges::{self, End, Link, Linked};
use super::notebook::{IMPLEMENTATIONS, Implementation, LINKS, Notebook, Step};
use super::passes::PASSES;
use super::table::{Changes, Contents, Declared, Dependency, GLOBAL, Reads, Stage, Table};
use crate::graph::FileId;
use crate::index::files::{Edit, Files};
use crate::index::order::FileOrder;
use crate::index::parses::Parses;
use crate::segments::SegmentFile;

/// The stage at which a step reads the table, and at which a pass adds to it.
fn stage_of(step: Step) -> Stage {
    GLOBAL + 1 + step as Stage
}

/// The links from types to the interfaces that they implement unsaid, by the type's file and then the interface's.
type Implementations = BTreeMap<(FileId, FileId), Vec<Implementation>>;

#[derive(Default)]
pub struct Resolver {
    /// Whether reads are recorded, which is of use only if they will be stored.
    is_recording: bool,
    contents: Contents,
    pub notebook: Notebook,
    implementations: Implementations,
}

/// The segments from which a resolver is opened.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ResolverSegments {
    declared: Vec<SegmentFile>,
    notes: Vec<SegmentFile>,
}

impl ResolverSegments {
    pub fn iter(&self) -> impl Iterator<Item = &SegmentFile> {
        self.declared.iter().chain(&self.notes)
    }
}

/// What an update has made out of date.
pub struct Outdated {
    /// The files to link again, in order.
    pub files: Vec<FileId>,
    pub has_new_layout: bool,
}

impl Resolver {
    /// The resolver as [`Self::finish`] left it, and the files of `parses` with the ids that they had.
    pub fn open(
        folder: &Path,
        segments: &ResolverSegments,
        parses: Parses,
    ) -> io::Result<(Self, Files)> {
        let declared = Declared::open(folder, &segments.declared)?;
        let files = Files::new(parses, FileOrder::of(declared.ids()));
        let (notebook, contents) = rayon::join(
            || Notebook::open(folder, &segments.notes, files.order()),
            || Contents::new(&files, declared),
        );
        let mut resolver = Self {
            contents,
            notebook: notebook?,
            ..Self::default()
        };
        for &file in files.order().ids() {
            let notes = resolver.notebook.get(file);
            for (step, entries) in notes.added.iter().enumerate() {
                let lists = &mut resolver.contents.lists;
                lists.replace(stage_of(step), &[], entries, &mut Changes::Everything);
            }
            let found = by_owner(file, &notes.implementations);
            resolver.implementations.extend(found);
        }
        Ok((resolver, files))
    }

    pub fn segments(&self) -> ResolverSegments {
        ResolverSegments {
            declared: self.contents.lists.declared.segments(),
            notes: self.notebook.segments(),
        }
    }

    /// The whole table, for work whose reads need not be recorded.
    pub fn table<'a>(&'a self, files: &'a Files) -> Table<'a> {
        Table::new(files, &self.contents, stage_of(LINKS), None)
    }

    /// Brings the table up to `files`. The outdated ones must then be given to [`Self::link`].
    ///
    /// With no folder to write to, it takes no further update.
    pub fn update(
        &mut self,
        files: &mut Files,
        edit: &Edit,
        folder: Option<&Path>,
    ) -> io::Result<Outdated> {
        self.is_recording = folder.is_some();
        let mut changes = if edit.before.order().ids().is_empty() {
            Changes::Everything
        } else {
            Changes::Some(Default::default())
        };
        let has_new_layout = self.contents.update(files, edit, folder, &mut changes)?;
        let mut gone = edit.old.clone();
        gone.retain(|&file| !files.order().contains(file));
        for step in 0..PASSES.len() {
            self.run_pass(step, files, &gone, &mut changes);
        }
        let mut outdated = self.find_implementations(files, &gone, &changes);
        outdated.retain(|&file| files.order().contains(file));
        outdated.extend(self.affected(files, LINKS, &changes));
        Ok(Outdated {
            files: outdated.into_iter().collect(),
            has_new_layout,
        })
    }

    /// Ends an update. What it has found is written to `folder`, for the next.
    pub fn finish(
        &mut self,
        files: &Files,
        gone: &[Box<str>],
        folder: Option<&Path>,
    ) -> io::Result<()> {
        self.contents.lists.declared.rest();
        folder.map_or(Ok(()), |folder| self.notebook.write(files, gone, folder))
    }

    fn affected(&self, files: &Files, step: Step, changes: &Changes) -> Vec<FileId> {
        match changes {
            Changes::Everything => files.order().ids().to_vec(),
            Changes::Some(changed) => {
                let mut readers = self.notebook.readers(step, changed);
                readers.retain(|&file| files.order().contains(file));
                readers
            }
        }
    }

    /// Does `work` for each of `wanted` on all cores, and records what each read.
    fn run<T: Send>(
        &mut self,
        files: &mut Files,
        step: Step,
        wanted: &[FileId],
        work: impl Fn(&Self, &Files, &Table<'_>, FileId) -> T + Sync,
    ) -> Vec<T> {
        let outcomes = files.map(wanted, |files, file| {
            let reads = self.is_recording.then(|| Reads::new(file));
            let table = Table::new(files, &self.contents, stage_of(step), reads);
            (work(self, files, &table, file), table.into_reads())
        });
        let record = |(&file, (result, reads)): (&FileId, (T, _))| {
            self.notebook.set_reads(file, step, reads);
            result
        };
        wanted.iter().zip(outcomes).map(record).collect()
    }

    fn run_pass(&mut self, step: Step, files: &mut Files, gone: &[FileId], changes: &mut Changes) {
        let wanted = self.affected(files, step, changes);
        let found = self.run(files, step, &wanted, |_, _, table, file| {
            let entries = PASSES[step](table, file);
            // An entry must not outlast the definition that it names.
            for entry in &entries {
                table.note(Dependency::file(entry.def.file));
            }
            entries
        });
        let retracted = gone.iter().map(|&file| (file, Vec::new()));
        for (file, entries) in wanted.into_iter().zip(found).chain(retracted) {
            let added = &mut self.notebook.edit(file).added[step];
            if *added != entries {
                let lists = &mut self.contents.lists;
                lists.replace(stage_of(step), added, &entries, changes);
                *added = entries;
            }
        }
    }

    /// These links are found from the interface and belong to the type's file. Returns the files whose share differs.
    fn find_implementations(
        &mut self,
        files: &mut Files,
        gone: &[FileId],
        changes: &Changes,
    ) -> BTreeSet<FileId> {
        let wanted = self.affected(files, IMPLEMENTATIONS, changes);
        let found = self.run(files, IMPLEMENTATIONS, &wanted, |_, _, table, file| {
            let links = edges::implementations(table, file).into_iter();
            links.filter_map(implementation).collect()
        });
        let retracted = gone.iter().map(|&file| (file, Vec::new()));
        let mut outdated = BTreeSet::new();
        for (finder, links) in wanted.into_iter().zip(found).chain(retracted) {
            let known = &mut self.notebook.edit(finder).implementations;
            let before = by_owner(finder, known);
            let now = by_owner(finder, &links);
            *known = links;
            for place in before.keys().chain(now.keys()) {
                if before.get(place) != now.get(place) {
                    self.implementations.remove(place);
                    outdated.insert(place.0);
                }
            }
            self.implementations.extend(now);
        }
        outdated
    }

    /// Links each of `wanted`, and returns what `finish` makes of its links.
    pub fn link<T: Send>(
        &mut self,
        files: &mut Files,
        wanted: &[FileId],
        finish: impl Fn(&Files, FileId, Linked<'_>) -> T + Sync,
    ) -> Vec<T> {
        self.run(files, LINKS, wanted, |resolver, files, table, file| {
            let mut linked = edges::link_file(table, file);
            let own = (file, FileId(0))..=(file, FileId(u32::MAX));
            for found in resolver.implementations.range(own).flat_map(|(_, all)| all) {
                linked.links.push(Link {
                    from: found.from,
                    to: End::Def(found.to),
                    label: found.label,
                    confidence: found.confidence,
                    line: found.line,
                });
            }
            // An edit may put another definition in the place that a link names.
            for link in &linked.links {
                table.note(Dependency::file(link.from.file));
                if let End::Def(target) = link.to {
                    table.note(Dependency::file(target.file));
                }
            }
            for (_, definition) in &linked.prototypes {
                table.note(Dependency::file(definition.file));
            }
            finish(files, file, linked)
        })
    }
}

fn implementation(link: Link<'_>) -> Option<Implementation> {
    let End::Def(to) = link.to else {
        return None;
    };
    Some(Implementation {
        from: link.from,
        to,
        label: link.label,
        confidence: link.confidence,
        line: link.line,
    })
}

fn by_owner(finder: FileId, links: &[Implementation]) -> Implementations {
    let mut grouped = Implementations::new();
    for &link in links {
        let place = (link.from.file, finder);
        grouped.entry(place).or_default().push(link);
    }
    grouped
}
