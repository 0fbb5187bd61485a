//! What the table holds, and how it takes in changed files.
//!
//! Only the declarations are stored. All else follows from the files' outlines, and is worked out when it is opened.

use std::io;
use std::path::Path;
use std::sync::{LazyLock, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{declarations, file_space};
use super::declared::Declared;
use super::inactive::InactiveDefs;
use super::key::{Dependency, Key};
use super::library::Library;
use super::lists::{DECLARED, Entry, Lists, Stage, differences};
use super::reads::Changes;
use crate::graph::FileId;
use crate::index::facts::{DefRef, ExprId};
use crate::index::files::{Edit, Files};
use crate::index::layout::{Layout, Target};
use crate::index::outline::ALL_RULES;
use crate::index::paths::{folder_of, within};
use crate::index::symbol::Symbol;
use crate::segments::Record;

/// The stage of what follows from the layout: the modules and the imports that hold in many files.
pub const GLOBAL: Stage = DECLARED + 1;
/// Files whose declarations are worked out at once.
const BATCH: usize = 512;

/// One for each of [`ALL_RULES`].
static LIBRARIES: LazyLock<Vec<OnceLock<Library>>> =
    LazyLock::new(|| ALL_RULES.iter().map(|_| OnceLock::new()).collect());

#[derive(Default)]
pub struct Contents {
    pub layout: Layout,
    /// In the order of the files.
    entries: Vec<OnceLock<FileEntry>>,
    pub lists: Lists,
    pub inactive: InactiveDefs,
    /// What the stage [`GLOBAL`] has put in.
    globals: Vec<Entry>,
    /// By rules and specifier, each answer that the layout has given as to what is a dependency.
    pub dependencies: Mutex<FxHashMap<(usize, Box<str>), bool>>,
}

/// What the table has worked out about one file, from its outline and the layout.
pub struct FileEntry {
    pub library: &'static Library,
    pub space: Symbol,
    pub is_test: bool,
    /// What its import specifiers name in the project, in the order of their expressions.
    modules: Vec<(ExprId, Target)>,
    /// The module that declares it as a part of itself.
    pub outer_module: Option<DefRef>,
}

impl FileEntry {
    fn new(files: &Files, layout: &Layout, file: FileId) -> Self {
        let outline = files.outline(file);
        let rules = outline.rules();
        let follow = |(expr, specifier): &(ExprId, Box<str>)| {
            Some((*expr, (rules.find_module)(layout, file, specifier)?))
        };
        Self {
            library: LIBRARIES[outline.rules].get_or_init(|| Library::new(rules)),
            space: file_space(files.path(file), rules, file),
            is_test: outline.is_test,
            modules: outline.imports.iter().filter_map(follow).collect(),
            outer_module: layout.outer_module(file),
        }
    }

    /// What the import specifier `expr` names, if that is in the project.
    pub fn module(&self, expr: ExprId) -> Option<Target> {
        let position = self.modules.binary_search_by_key(&expr.0, |(id, _)| id.0);
        Some(self.modules[position.ok()?].1)
    }
}

impl Contents {
    /// The table of `files` before any pass.
    pub fn new(files: &Files, declared: Declared) -> Self {
        let mut contents = Self::default();
        contents.lists.declared = declared;
        contents.lay_out(files);
        contents.find_globals(files, &mut Changes::Everything);
        contents.inactive = contents.find_inactive(files);
        contents
    }

    #[inline]
    pub fn entry(&self, files: &Files, file: FileId) -> &FileEntry {
        let entry = &self.entries[files.order().position(file)];
        entry.get_or_init(|| FileEntry::new(files, &self.layout, file))
    }

    /// Takes in what the changed files declare, and all that follows from the layout. Says if that changed.
    ///
    /// The declarations are written to `folder`, if there is one.
    pub fn update(
        &mut self,
        files: &Files,
        edit: &Edit,
        folder: Option<&Path>,
        changes: &mut Changes,
    ) -> io::Result<bool> {
        let record = |&file: &FileId| record(files, file);
        let records = (edit.new.chunks(BATCH))
            .flat_map(|batch| batch.par_iter().map(record).collect::<Vec<_>>());
        let declared = self.lists.declared.with(records, &edit.gone, folder)?;
        if let Changes::Everything = changes {
            *self = Self::new(files, declared);
            return Ok(true);
        }
        let edited: FxHashSet<_> = edit.old.iter().chain(&edit.new).copied().collect();
        for &file in &edited {
            changes.note(Dependency::file(file));
        }
        let differ =
            |&file: &FileId| differences(&entries(&edit.before, file), &entries(files, file));
        let differences: Vec<_> = edited.par_iter().flat_map_iter(differ).collect();
        self.lists.declare(declared, &differences, changes);

        // While the order is the same, every edited file has both versions.
        let mut versions =
            (edit.new.iter()).map(|&file| (edit.before.outline(file), files.outline(file)));
        let has_new_layout =
            edit.has_new_order || versions.clone().any(|(old, new)| old.layout != new.layout);
        if has_new_layout {
            self.lay_out_again(files, &edit.before, changes);
        } else {
            for &file in &edit.new {
                self.entries[files.order().position(file)].take();
            }
        }
        if has_new_layout
            || (versions.clone()).any(|(old, new)| old.global_wildcards != new.global_wildcards)
        {
            self.find_globals(files, changes);
        }
        if has_new_layout
            || versions.any(|(old, new)| !old.inactive.is_empty() || !new.inactive.is_empty())
            || edit.new.iter().any(|&file| self.inactive.has_file(file))
        {
            let inactive = self.find_inactive(files);
            self.inactive.note_differences(&inactive, changes);
            self.inactive = inactive;
        }
        Ok(has_new_layout)
    }

    fn lay_out(&mut self, files: &Files) {
        let order = files.order();
        let find_module =
            |position: usize| files.outline(order.ids()[position]).rules().find_module;
        let all = files.iter().map(|(.., outline)| outline.layout.clone());
        self.layout = Layout::new(all.collect(), order.clone(), find_module);
        self.entries = order.ids().iter().map(|_| OnceLock::new()).collect();
        self.dependencies = Mutex::default();
    }

    /// Any import of any file may lead elsewhere in a new layout, so all are followed again. That is far less
    /// work than linking, and tells exactly which files are affected.
    fn lay_out_again(&mut self, files: &Files, before: &Files, changes: &mut Changes) {
        let old_layout = std::mem::take(&mut self.layout);
        let old_entries = std::mem::take(&mut self.entries);
        self.lay_out(files);
        let has_moved = |&&file: &&FileId| {
            let old = &old_entries[before.order().position(file)];
            let old = old.get_or_init(|| FileEntry::new(before, &old_layout, file));
            let new = self.entry(files, file);
            old.modules != new.modules || old.outer_module != new.outer_module
        };
        let all = files.order().ids().par_iter();
        let kept = all.filter(|&&file| before.order().contains(file));
        for &file in kept.filter(has_moved).collect::<Vec<_>>() {
            changes.note(Dependency::file(file));
        }

        let mut imported = FxHashSet::default();
        for (.., outline) in before.iter() {
            imported.extend(outline.imported().map(|name| (outline.rules, name)));
        }
        for (rules, name) in imported {
            let rules = ALL_RULES[rules];
            if (rules.is_dependency)(&old_layout, name) != (rules.is_dependency)(&self.layout, name)
            {
                let key = Key::IsDependency(Symbol::of(rules.family), Symbol::of(name));
                changes.note(key.hashed().content);
            }
        }
    }

    fn find_inactive(&self, files: &Files) -> InactiveDefs {
        InactiveDefs::new(files, |file, expr| self.entry(files, file).module(expr))
    }

    fn find_globals(&mut self, files: &Files, changes: &mut Changes) {
        let mut globals = Vec::new();
        let mut is_used = vec![false; ALL_RULES.len()];
        let all: Vec<_> = files.iter().collect();
        for &(file, path, outline) in &all {
            is_used[outline.rules] = true;
            // Such a wildcard holds in its whole project, which is taken to be its file's folder.
            for &id in &outline.global_wildcards {
                let wildcard = DefRef::file(file).sibling(id);
                for &(user, _, theirs) in &all[within(&all, |own| own.1, folder_of(path))] {
                    if theirs.rules().family == outline.rules().family {
                        globals.push(Entry::new(Key::Wildcards(DefRef::file(user)), wildcard));
                    }
                }
            }
        }
        // These are the files that any file of a language can name without importing them.
        let used = ALL_RULES.iter().zip(is_used);
        for (rules, _) in used.filter(|&(_, is_used)| is_used) {
            let root = Symbol::of(rules.family);
            for (name, target) in (rules.global_modules)(&self.layout) {
                if let Target::File(file) = target {
                    let name = Symbol::of(&name);
                    globals.push(Entry::new(Key::Members(root, name), DefRef::file(file)));
                    globals.push(Entry::new(Key::IsName(name), DefRef::file(file)));
                }
            }
        }
        self.lists.replace(GLOBAL, &self.globals, &globals, changes);
        self.globals = globals;
    }
}

/// What a file declares, with each flag once. That is nothing if it is not among `files`.
fn entries(files: &Files, file: FileId) -> Vec<Entry> {
    if !files.order().contains(file) {
        return Vec::new();
    }
    let mut entries = files.glance(file, |source| declarations(source, file));
    let mut flags = FxHashSet::default();
    flags.reserve(entries.len() / 3);
    entries.retain(|entry| !entry.key.is_flag || flags.insert(entry.key.bits));
    entries
}

fn record(files: &Files, file: FileId) -> Record<FileId> {
    let posting = |entry: &Entry| {
        debug_assert!(entry.def.file == file, "a file declares only its own");
        (entry.key.bits, entry.def.id.0)
    };
    Record {
        path: files.path(file).into(),
        summary: Some(file),
        bytes: Vec::new(),
        postings: entries(files, file).iter().map(posting).collect(),
    }
}
