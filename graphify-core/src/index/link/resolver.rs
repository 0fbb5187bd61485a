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

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::edges::{self, End, Link, Linked};
use super::passes::PASSES;
use super::table::{
    Changes, Contents, Dependency, Edit, Entry, GLOBAL, Readers, Reads, Stage, Table,
};
use crate::graph::FileId;
use crate::index::order::FileOrder;
use crate::index::source::SourceFile;

/// The stage that sees everything.
const COMPLETE: Stage = Stage::MAX;

#[derive(Default)]
pub struct Resolver {
    /// Whether reads are recorded, without which it takes only one update.
    is_incremental: bool,
    contents: Contents,
    passes: [PassResults; PASSES.len()],
    /// The links from types to the interfaces that they implement unsaid, by the type's file and then the interface's.
    implementations: BTreeMap<(FileId, FileId), Vec<Link<'static>>>,
    implementation_readers: Readers,
    link_readers: Readers,
}

#[derive(Default)]
struct PassResults {
    /// What each file added, if anything.
    added: FxHashMap<FileId, Vec<Entry>>,
    readers: Readers,
}

/// What each of some files read.
pub type FileReads = Vec<(FileId, Vec<Dependency>)>;

/// What an update has made out of date.
pub struct Outdated {
    /// The files to link again, in order.
    pub files: Vec<FileId>,
    pub has_new_layout: bool,
}

impl Resolver {
    pub fn new(is_incremental: bool) -> Self {
        Self {
            is_incremental,
            ..Self::default()
        }
    }

    pub fn order(&self) -> &FileOrder {
        self.contents.order()
    }

    /// The whole table, for work whose reads need not be recorded.
    pub fn table<'a>(&'a self, files: &'a [SourceFile]) -> Table<'a> {
        Table::new(files, &self.contents, COMPLETE, None)
    }

    /// Brings the table up to `files`. The outdated ones must then be given to [`Self::link`].
    pub fn update(&mut self, files: &[SourceFile], edit: Edit) -> Outdated {
        let mut changes = if self.order().ids().is_empty() {
            Changes::Everything
        } else {
            Changes::Some(Default::default())
        };
        let old: Vec<_> = edit.old.iter().map(|&(file, _)| file).collect();
        let has_new_layout = self.contents.update(files, edit, &mut changes);
        let gone: Vec<_> = old
            .into_iter()
            .filter(|&file| !self.order().contains(file))
            .collect();
        for number in 0..PASSES.len() {
            self.run_pass(number, files, &gone, &mut changes);
        }
        let mut outdated = self.find_implementations(files, &gone, &changes);
        outdated.extend(self.affected(&self.link_readers, &changes));
        Outdated {
            files: outdated
                .into_iter()
                .filter(|&file| self.order().contains(file))
                .collect(),
            has_new_layout,
        }
    }

    fn affected(&self, readers: &Readers, changes: &Changes) -> Vec<FileId> {
        match changes {
            Changes::Everything => self.order().ids().to_vec(),
            Changes::Some(changed) => {
                let mut files = readers.of(changed);
                files.retain(|&file| self.order().contains(file));
                files
            }
        }
    }

    /// Does `work` for each of `wanted` on all cores. Returns the results, and what each read.
    fn run<'a, T: Send>(
        &'a self,
        files: &'a [SourceFile],
        stage: Stage,
        wanted: &[FileId],
        work: impl Fn(&Table<'a>, FileId) -> T + Sync,
    ) -> (Vec<T>, FileReads) {
        let run_one = |&file: &FileId| {
            let reads = self.is_incremental.then(|| Reads::new(file));
            let table = Table::new(files, &self.contents, stage, reads);
            (work(&table, file), (file, table.into_reads()))
        };
        wanted.par_iter().map(run_one).unzip()
    }

    fn run_pass(
        &mut self,
        number: usize,
        files: &[SourceFile],
        gone: &[FileId],
        changes: &mut Changes,
    ) {
        let stage = GLOBAL + 1 + number as Stage;
        let wanted = self.affected(&self.passes[number].readers, changes);
        let (found, reads) = self.run(files, stage, &wanted, |table, file| {
            let entries = PASSES[number](table, file);
            // An entry must not outlast the definition that it names.
            for entry in &entries {
                table.note(Dependency::file(entry.def.file));
            }
            entries
        });
        let results = &mut self.passes[number];
        results.readers.add(reads);
        let retracted = gone.iter().map(|&file| (file, Vec::new()));
        for (file, entries) in wanted.into_iter().zip(found).chain(retracted) {
            let before = results.added.remove(&file).unwrap_or_default();
            if before != entries {
                self.contents
                    .lists
                    .replace(stage, &before, &entries, changes);
            }
            if !entries.is_empty() && self.is_incremental {
                results.added.insert(file, entries);
            }
        }
        self.contents.lists.merge();
    }

    /// These links are found from the interface and belong to the type's file. Returns the files whose share differs.
    fn find_implementations(
        &mut self,
        files: &[SourceFile],
        gone: &[FileId],
        changes: &Changes,
    ) -> BTreeSet<FileId> {
        let wanted = self.affected(&self.implementation_readers, changes);
        let (found, reads) = self.run(files, COMPLETE, &wanted, edges::implementations);
        self.implementation_readers.add(reads);
        let is_redone = |&(_, finder): &(FileId, FileId), _: &mut _| {
            wanted.binary_search(&finder).is_ok() || gone.contains(&finder)
        };
        let mut before: BTreeMap<_, _> = self.implementations.extract_if(.., is_redone).collect();
        let mut now = BTreeMap::<_, Vec<_>>::new();
        for (&finder, links) in wanted.iter().zip(found) {
            for link in links {
                now.entry((link.from.file, finder)).or_default().push(link);
            }
        }
        let mut outdated = BTreeSet::new();
        for (place, links) in now {
            if before.remove(&place).is_none_or(|before| before != links) {
                outdated.insert(place.0);
            }
            self.implementations.insert(place, links);
        }
        outdated.extend(before.into_keys().map(|(owner, _)| owner));
        outdated
    }

    /// The links of each of `wanted`, and what they read. That must be given to [`Self::record`].
    pub fn link<'a>(
        &'a self,
        files: &'a [SourceFile],
        wanted: &[FileId],
    ) -> (Vec<Linked<'a>>, FileReads) {
        self.run(files, COMPLETE, wanted, |table, file| {
            let mut linked = edges::link_file(table, file);
            let own = self
                .implementations
                .range((file, FileId(0))..=(file, FileId(u32::MAX)));
            linked
                .links
                .extend(own.flat_map(|(_, links)| links.iter().copied()));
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
            linked
        })
    }

    pub fn record(&mut self, reads: FileReads) {
        self.link_readers.add(reads);
    }
}
