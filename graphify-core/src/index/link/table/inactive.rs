//! The definitions that an ordinary build leaves out, such as those for other platforms.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key::{Dependency, Key};
use super::reads::Changes;
use crate::graph::FileId;
use crate::index::facts::{Def, DefId, DefKind, DefRef, ExprId, Inactive};
use crate::index::layout::Target;
use crate::index::order::FileOrder;
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

#[derive(Default)]
pub struct InactiveDefs {
    defs: FxHashSet<DefRef>,
    /// The functions among them, by qualified name.
    functions: FxHashMap<Symbol, Vec<DefRef>>,
    files: FxHashSet<FileId>,
}

impl InactiveDefs {
    /// `module` says what an import specifier names.
    pub fn new(
        files: &[SourceFile],
        order: &FileOrder,
        module: impl Fn(FileId, ExprId) -> Option<Target>,
    ) -> Self {
        let mut inactive = Self::default();
        let mut pending = marked_ranges(files, order);
        if pending.is_empty() {
            return inactive;
        }
        let declared_file = |file, def: &Def| {
            if def.kind == DefKind::Submodule
                && let Some(Target::File(declared)) = module(file, def.value)
            {
                return Some(declared);
            }
            None
        };

        // A file stays in the build while any declaration of it does.
        let count_declarations = || {
            let mut declarations = FxHashMap::<FileId, u32>::default();
            for (source, &file) in files.iter().zip(order.ids()) {
                for declared in source
                    .facts
                    .defs
                    .iter()
                    .filter_map(|def| declared_file(file, def))
                {
                    *declarations.entry(declared).or_default() += 1;
                }
            }
            declarations
        };
        let mut declarations = None;

        while let Some((file, range)) = pending.pop() {
            let defs = &files[order.position(file)].facts.defs;
            inactive.files.insert(file);
            for index in range.start..range.end.min(defs.len() as u32) {
                let this = DefRef::file(file).sibling(DefId(index));
                let def = &defs[index as usize];
                if !inactive.defs.insert(this) {
                    continue;
                }
                if let Some(declared) = declared_file(file, def) {
                    let declarations = declarations.get_or_insert_with(count_declarations);
                    let left = declarations.entry(declared).or_insert(1);
                    *left -= 1;
                    if *left == 0 {
                        pending.push((declared, 0..u32::MAX));
                    }
                } else if let (DefKind::Function, Some(info)) = (def.kind, &def.info) {
                    let name = Symbol::of(&info.qualified_name);
                    inactive.functions.entry(name).or_default().push(this);
                }
            }
        }
        inactive
    }

    pub fn hides(&self, def: DefRef, user: FileId) -> bool {
        !self.defs.is_empty()
            && self.defs.contains(&def)
            && !self.defs.contains(&DefRef::file(user))
    }

    pub fn functions(&self, qualified_name: Symbol) -> &[DefRef] {
        self.functions
            .get(&qualified_name)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether any of a file is left out.
    pub fn has_file(&self, file: FileId) -> bool {
        self.files.contains(&file)
    }

    pub fn note_differences(&self, other: &Self, changes: &mut Changes) {
        for def in self.defs.symmetric_difference(&other.defs) {
            changes.note(Dependency::file(def.file));
        }
        for &name in self.functions.keys().chain(other.functions.keys()) {
            if self.functions(name) != other.functions(name) {
                changes.note(Key::Alternatives(name).hashed().content);
            }
        }
    }
}

/// The definitions that files mark as inactive, directly or by giving them to a macro that does.
fn marked_ranges(files: &[SourceFile], order: &FileOrder) -> Vec<(FileId, Range<u32>)> {
    let mut macros = FxHashSet::default();
    for mark in files.iter().flat_map(|file| &file.facts.inactive) {
        if let Inactive::Macro(name) = mark {
            macros.insert(name);
        }
    }
    let mut ranges = Vec::new();
    for (source, &file) in files.iter().zip(order.ids()) {
        for mark in &source.facts.inactive {
            let defs = match mark {
                Inactive::Defs(defs) => defs,
                Inactive::Within(defs, name) if macros.contains(name) => defs,
                _ => continue,
            };
            ranges.push((file, defs.clone()));
        }
    }
    ranges
}
