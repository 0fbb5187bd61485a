//! The definitions that an ordinary build leaves out, such as those for other platforms.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key::{Dependency, Key};
use super::reads::Changes;
use crate::graph::FileId;
use crate::index::facts::{DefId, DefRef, ExprId, Inactive};
use crate::index::files::Files;
use crate::index::layout::Target;
use crate::index::outline::Optional;
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

const WHOLE_FILE: Range<u32> = 0..u32::MAX;

#[derive(Default)]
pub struct InactiveDefs {
    /// By file and definition, whether it is left out.
    defs: FxHashMap<FileId, Vec<bool>>,
    /// The functions among them, by qualified name.
    functions: FxHashMap<Symbol, Vec<DefRef>>,
}

impl InactiveDefs {
    /// `module` says what an import specifier names.
    pub fn new(files: &Files, module: impl Fn(FileId, ExprId) -> Option<Target>) -> Self {
        let mut inactive = Self::default();
        let mut pending = marked_ranges(files);
        let declared_file = |file, def| {
            if let Optional::Submodule(specifier) = def
                && let Some(Target::File(declared)) = module(file, specifier)
            {
                return Some(declared);
            }
            None
        };

        // A file stays in the build while any declaration of it does.
        let count_declarations = || {
            let mut declarations = FxHashMap::<FileId, u32>::default();
            for (file, _, outline) in files.iter() {
                let optional = outline.optional.iter();
                for declared in optional.filter_map(|&(_, def)| declared_file(file, def)) {
                    *declarations.entry(declared).or_default() += 1;
                }
            }
            declarations
        };
        let mut declarations = None;

        while let Some((file, range)) = pending.pop() {
            let outline = files.outline(file);
            let optional = if range == WHOLE_FILE {
                Cow::Owned(files.glance(file, all_optional))
            } else {
                Cow::Borrowed(&outline.optional)
            };
            let is_inactive = inactive.defs.entry(file);
            let is_inactive = is_inactive.or_insert_with(|| vec![false; outline.def_count]);
            let first = optional.partition_point(|(id, _)| id.0 < range.start);
            let within = optional[first..].iter();
            for &(id, def) in within.take_while(|(id, _)| id.0 < range.end) {
                if is_inactive[id.0 as usize] {
                    continue;
                }
                if let Some(declared) = declared_file(file, def) {
                    let declarations = declarations.get_or_insert_with(count_declarations);
                    let left = declarations.entry(declared).or_insert(1);
                    *left -= 1;
                    if *left == 0 {
                        pending.push((declared, WHOLE_FILE));
                    }
                } else if let Optional::Function(name) = def {
                    let namesakes = inactive.functions.entry(name).or_default();
                    namesakes.push(DefRef::file(file).sibling(id));
                }
            }
            let end = outline.def_count.min(range.end as usize);
            is_inactive[end.min(range.start as usize)..end].fill(true);
        }
        inactive
    }

    fn contains(&self, def: DefRef) -> bool {
        let in_file = self.defs.get(&def.file);
        in_file.is_some_and(|defs| defs.get(def.id.0 as usize) == Some(&true))
    }

    pub fn hides(&self, def: DefRef, user: FileId) -> bool {
        !self.defs.is_empty() && self.contains(def) && !self.contains(DefRef::file(user))
    }

    pub fn functions(&self, qualified_name: Symbol) -> &[DefRef] {
        self.functions
            .get(&qualified_name)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether any of a file is left out.
    pub fn has_file(&self, file: FileId) -> bool {
        self.defs.contains_key(&file)
    }

    pub fn note_differences(&self, other: &Self, changes: &mut Changes) {
        for file in self.defs.keys().chain(other.defs.keys()) {
            if self.defs.get(file) != other.defs.get(file) {
                changes.note(Dependency::file(*file));
            }
        }
        for &name in self.functions.keys().chain(other.functions.keys()) {
            if self.functions(name) != other.functions(name) {
                changes.note(Key::Alternatives(name).hashed().content);
            }
        }
    }
}

/// An outline lists only the functions that the file itself marks.
fn all_optional(source: &SourceFile) -> Vec<(DefId, Optional)> {
    let defs = source.facts.defs.iter().zip(0..);
    defs.filter_map(|(def, index)| Some((DefId(index), Optional::of(def)?)))
        .collect()
}

/// The definitions that files mark as inactive, directly or by giving them to a macro that does.
fn marked_ranges(files: &Files) -> Vec<(FileId, Range<u32>)> {
    let mut macros = FxHashSet::default();
    for mark in files.iter().flat_map(|(.., outline)| &outline.inactive) {
        if let Inactive::Macro(name) = mark {
            macros.insert(name);
        }
    }
    let mut ranges = Vec::new();
    for (file, _, outline) in files.iter() {
        for mark in &outline.inactive {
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
