//! The definitions that an ordinary build leaves out, such as those for other platforms.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, listed, push};
use crate::graph::FileId;
use crate::index::facts::{Def, DefId, DefKind, DefRef, ExprId, Inactive};
use crate::index::layout::Target;
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

#[derive(Default)]
pub struct InactiveDefs {
    defs: FxHashSet<DefRef>,
    /// The functions among them, by qualified name.
    functions: Index<Symbol>,
}

impl InactiveDefs {
    /// `module` says what an import specifier names.
    pub fn new(files: &[SourceFile], module: impl Fn(FileId, ExprId) -> Option<Target>) -> Self {
        let mut inactive = Self::default();
        let mut pending = marked_ranges(files);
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
        let mut declarations = FxHashMap::<FileId, u32>::default();
        for (source, index) in files.iter().zip(0..) {
            for def in &source.facts.defs {
                if let Some(declared) = declared_file(FileId(index), def) {
                    *declarations.entry(declared).or_default() += 1;
                }
            }
        }

        while let Some((file, range)) = pending.pop() {
            let defs = &files[file.0 as usize].facts.defs;
            for index in range.start..range.end.min(defs.len() as u32) {
                let this = DefRef::file(file).sibling(DefId(index));
                let def = &defs[index as usize];
                if !inactive.defs.insert(this) {
                    continue;
                }
                if let Some(declared) = declared_file(file, def) {
                    let left = declarations.entry(declared).or_insert(1);
                    *left -= 1;
                    if *left == 0 {
                        pending.push((declared, 0..u32::MAX));
                    }
                } else if let (DefKind::Function, Some(info)) = (def.kind, &def.info) {
                    let name = Symbol::of(&info.qualified_name);
                    push(&mut inactive.functions, name, this);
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

    pub fn alternatives(&self, function: &Def) -> &[DefRef] {
        match &function.info {
            Some(info) if !self.functions.is_empty() => {
                listed(&self.functions, Symbol::of(&info.qualified_name))
            }
            _ => &[],
        }
    }
}

/// The definitions that files mark as inactive, directly or by giving them to a macro that does.
fn marked_ranges(files: &[SourceFile]) -> Vec<(FileId, Range<u32>)> {
    let mut macros = FxHashSet::default();
    for mark in files.iter().flat_map(|file| &file.facts.inactive) {
        if let Inactive::Macro(name) = mark {
            macros.insert(name);
        }
    }
    let mut ranges = Vec::new();
    for (source, index) in files.iter().zip(0..) {
        for mark in &source.facts.inactive {
            let defs = match mark {
                Inactive::Defs(defs) => defs,
                Inactive::Within(defs, name) if macros.contains(name) => defs,
                _ => continue,
            };
            ranges.push((FileId(index), defs.clone()));
        }
    }
    ranges
}
