//! What the table holds between updates, and how it takes in changed files.

use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::declarations::{declarations, file_space, is_member};
use super::inactive::InactiveDefs;
use super::key::{Dependency, Key};
use super::library::Library;
use super::lists::{DECLARED, Entry, Lists, Stage};
use super::reads::Changes;
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Expr, ExprId};
use crate::index::layout::{Layout, LayoutFile, Target};
use crate::index::order::FileOrder;
use crate::index::paths::{folder_of, within};
use crate::index::rules::Rules;
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

/// The stage of what follows from the layout: the modules and the imports that hold in many files.
pub const GLOBAL: Stage = DECLARED + 1;
/// Files whose declarations are in memory at once.
const BATCH: usize = 512;

/// How the files differ from those that the table has.
pub struct Edit {
    /// The old versions of the files that are changed or gone.
    pub old: Vec<(FileId, SourceFile)>,
    /// The files that are changed or new, in order.
    pub new: Vec<FileId>,
    /// The ids of all files, if any came or went.
    pub order: Option<FileOrder>,
}

#[derive(Default)]
pub struct Contents {
    pub layout: Layout,
    /// In the order of the files.
    pub entries: Vec<FileEntry>,
    pub libraries: Vec<Library>,
    pub lists: Lists,
    pub inactive: InactiveDefs,
    /// What the stage [`GLOBAL`] has put in.
    globals: Vec<Entry>,
    /// By library and specifier, each answer that the layout has given as to what is a dependency.
    pub dependencies: Mutex<FxHashMap<(usize, Box<str>), bool>>,
}

/// What the table keeps about one file.
#[derive(PartialEq)]
pub struct FileEntry {
    /// Its language's position in `libraries`.
    pub library: usize,
    pub space: Symbol,
    /// What its import specifiers name in the project, in the order of their expressions.
    pub modules: Vec<(ExprId, Target)>,
    /// The module that declares it as a part of itself.
    pub outer_module: Option<DefRef>,
    /// For each definition, whether anything with a name is written in it.
    pub is_parent: Vec<bool>,
    global_wildcards: Vec<DefRef>,
}

impl Contents {
    pub fn order(&self) -> &FileOrder {
        self.layout.order()
    }

    /// Takes in what the changed files declare, and all that follows from the layout. Says if that changed.
    pub fn update(&mut self, files: &[SourceFile], edit: Edit, changes: &mut Changes) -> bool {
        let old_ids = edit.old.iter().map(|(file, _)| file);
        for &file in old_ids.chain(&edit.new) {
            changes.note(Dependency::file(file));
        }
        let order = edit.order.as_ref().unwrap_or(self.order());
        let new: Vec<_> = edit
            .new
            .iter()
            .map(|&file| (file, &files[order.position(file)]))
            .collect();
        let old: Vec<_> = edit
            .old
            .iter()
            .map(|(file, source)| (*file, source))
            .collect();
        for &(_, source) in &new {
            self.add_library(source.rules());
        }
        self.declare(&old, &new, changes);

        let is_laid_out = |&(file, source): &(FileId, &SourceFile)| {
            *self.layout.file(file) == layout_file(source)
        };
        let has_new_layout = edit.order.is_some() || !new.iter().all(is_laid_out);
        let mut has_new_globals = has_new_layout;
        if has_new_layout {
            let order = edit.order.unwrap_or_else(|| self.order().clone());
            self.lay_out(files, order, changes);
        } else {
            for &(file, source) in &new {
                let entry = self.entry(source, file);
                let position = self.order().position(file);
                has_new_globals |=
                    entry.global_wildcards != self.entries[position].global_wildcards;
                self.entries[position] = entry;
            }
        }
        if has_new_globals {
            let globals = self.find_globals(files);
            self.lists.replace(GLOBAL, &self.globals, &globals, changes);
            self.globals = globals;
        }
        self.lists.merge();

        let has_a_say = |&(file, source): &(FileId, &SourceFile)| {
            !source.facts.inactive.is_empty() || self.inactive.has_file(file)
        };
        if has_new_layout || old.iter().chain(&new).any(has_a_say) {
            let inactive =
                InactiveDefs::new(files, self.order(), |file, expr| self.module(file, expr));
            self.inactive.note_differences(&inactive, changes);
            self.inactive = inactive;
        }
        has_new_layout
    }

    fn add_library(&mut self, rules: &'static Rules) {
        if self.library_position(rules).is_none() {
            self.libraries.push(Library::new(rules));
        }
    }

    fn library_position(&self, rules: &'static Rules) -> Option<usize> {
        self.libraries
            .iter()
            .position(|library| std::ptr::eq(library.rules, rules))
    }

    fn declare(
        &mut self,
        old: &[(FileId, &SourceFile)],
        new: &[(FileId, &SourceFile)],
        changes: &mut Changes,
    ) {
        if let Changes::Everything = changes {
            self.lists
                .reserve(new.iter().map(|(_, source)| source.facts.defs.len()).sum());
        }
        let declared = |&(file, source): &(FileId, &SourceFile)| (file, declarations(source, file));
        let mut old: FxHashMap<_, _> = old.par_iter().map(declared).collect();
        for batch in new.chunks(BATCH) {
            for (file, entries) in batch.par_iter().map(declared).collect::<Vec<_>>() {
                let before = old.remove(&file).unwrap_or_default();
                self.lists.replace(DECLARED, &before, &entries, changes);
            }
        }
        for before in old.values() {
            self.lists.replace(DECLARED, before, &[], changes);
        }
    }

    /// Any import of any file may lead elsewhere in a new layout, so all are followed again. That is far less
    /// work than linking, and tells exactly which files are affected.
    fn lay_out(&mut self, files: &[SourceFile], order: FileOrder, changes: &mut Changes) {
        let find_module = |position: usize| files[position].rules().find_module;
        let layout = Layout::new(
            files.par_iter().map(layout_file).collect(),
            order,
            find_module,
        );
        let old_layout = std::mem::replace(&mut self.layout, layout);
        let old_order = old_layout.order();
        let all = files.par_iter().zip(self.order().ids());
        let entries: Vec<_> = all
            .map(|(source, &file)| self.entry(source, file))
            .collect();
        for (entry, &file) in entries.iter().zip(self.order().ids()) {
            if old_order.contains(file) && *entry != self.entries[old_order.position(file)] {
                changes.note(Dependency::file(file));
            }
        }
        self.entries = entries;

        let answers = self
            .dependencies
            .get_mut()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        for ((library, specifier), answer) in answers {
            let rules = self.libraries[*library].rules;
            let now = (rules.is_dependency)(&self.layout, specifier);
            if std::mem::replace(answer, now) != now {
                changes.note(
                    Key::IsDependency(Symbol::of(rules.family), Symbol::of(specifier))
                        .hashed()
                        .content,
                );
            }
        }
    }

    fn entry(&self, source: &SourceFile, file: FileId) -> FileEntry {
        let rules = source.rules();
        let facts = &source.facts;
        let mut entry = FileEntry {
            library: self
                .library_position(rules)
                .expect("a file's library is added with it"),
            space: file_space(source, file),
            modules: Vec::new(),
            outer_module: self.layout.outer_module(file),
            is_parent: vec![false; facts.defs.len()],
            global_wildcards: Vec::new(),
        };
        for (expr, index) in facts.exprs.iter().zip(0..) {
            if let Expr::Module(specifier) = expr
                && let Some(target) = (rules.find_module)(&self.layout, file, specifier)
            {
                entry.modules.push((ExprId(index), target));
            }
        }
        for (this, def) in facts.defs_in(file).skip(1) {
            entry.is_parent[def.parent.0 as usize] |= is_member(def);
            if def.kind == DefKind::Wildcard && def.is_global {
                entry.global_wildcards.push(this);
            }
        }
        entry
    }

    /// What the import specifier `expr` of `file` names, if that is in the project.
    pub fn module(&self, file: FileId, expr: ExprId) -> Option<Target> {
        let modules = &self.entries[self.order().position(file)].modules;
        let position = modules.binary_search_by_key(&expr.0, |(id, _)| id.0).ok()?;
        Some(modules[position].1)
    }

    fn find_globals(&self, files: &[SourceFile]) -> Vec<Entry> {
        let mut globals = Vec::new();
        let mut is_used = vec![false; self.libraries.len()];
        let family = |entry: &FileEntry| self.libraries[entry.library].rules.family;
        for (source, entry) in files.iter().zip(&self.entries) {
            is_used[entry.library] = true;
            // Such a wildcard holds in its whole project, which is taken to be its file's folder.
            for &wildcard in &entry.global_wildcards {
                for user in within(files, |file| &file.path, folder_of(&source.path)) {
                    if family(&self.entries[user]) == family(entry) {
                        let scope = DefRef::file(self.order().ids()[user]);
                        globals.push(Entry::new(Key::Wildcards(scope), wildcard));
                    }
                }
            }
        }
        // These are the files that any file of a language can name without importing them.
        for (library, _) in self
            .libraries
            .iter()
            .zip(is_used)
            .filter(|&(_, is_used)| is_used)
        {
            let root = Symbol::of(library.rules.family);
            for (name, target) in (library.rules.global_modules)(&self.layout) {
                if let Target::File(file) = target {
                    let name = Symbol::of(&name);
                    globals.push(Entry::new(Key::Members(root, name), DefRef::file(file)));
                    globals.push(Entry::new(Key::IsName(name), DefRef::file(file)));
                }
            }
        }
        globals
    }
}

fn layout_file(file: &SourceFile) -> LayoutFile {
    LayoutFile::new(&file.path, file.usual_path(), file.is_test(), &file.facts)
}
