//! The definitions that an ordinary build leaves out, such as those for other platforms.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Target;
use super::table::Table;
use super::value::DefRef;
use crate::graph::FileId;
use crate::index::facts::{Def, DefId, DefKind, Inactive};
use crate::index::symbol::Symbol;

#[derive(Default)]
pub struct Excluded {
    defs: FxHashSet<DefRef>,
    /// The functions among them, by qualified name.
    functions: FxHashMap<Symbol, Vec<DefRef>>,
}

impl Excluded {
    pub fn new(table: &Table<'_>) -> Self {
        let files = (0..table.files.len() as u32).map(FileId);
        let all = files.clone().flat_map(|file| {
            table
                .facts(file)
                .inactive
                .iter()
                .map(move |one| (file, one))
        });
        let macros: FxHashSet<_> = all
            .clone()
            .filter_map(|(_, exclusion)| {
                if let Inactive::Macro(name) = exclusion {
                    Some(*name)
                } else {
                    None
                }
            })
            .collect();
        let ranges = all.filter_map(|(file, exclusion)| match exclusion {
            Inactive::Defs(defs) => Some((file, defs.clone())),
            Inactive::Within(defs, name) if macros.contains(name) => Some((file, defs.clone())),
            _ => None,
        });
        let mut excluded = Self::default();
        let mut pending = ranges.collect::<Vec<_>>();
        let part = |file, def: &Def| match (def.kind == DefKind::Submodule)
            .then(|| table.module(file, def.value))?
        {
            Some(Target::File(part)) => Some(part),
            _ => None,
        };
        // A file stays in the build while any declaration of it does.
        let mut declarations = FxHashMap::<FileId, u32>::default();
        for file in files.filter(|_| !pending.is_empty()) {
            for declared in table.defs(file).filter_map(|(_, def)| part(file, def)) {
                *declarations.entry(declared).or_default() += 1;
            }
        }
        while let Some((file, range)) = pending.pop() {
            for (this, def) in range.map_while(|id| {
                Some((
                    DefRef {
                        file,
                        id: DefId(id),
                    },
                    table.facts(file).defs.get(id as usize)?,
                ))
            }) {
                if !excluded.defs.insert(this) {
                    continue;
                }
                match (def.kind, &def.info) {
                    _ if let Some(part) = part(file, def) => {
                        let left = declarations
                            .entry(part)
                            .and_modify(|count| *count -= 1)
                            .or_default();
                        pending.extend((*left == 0).then_some((part, 0..u32::MAX)));
                    }
                    (DefKind::Function, Some(info)) => {
                        excluded
                            .functions
                            .entry(Symbol::of(&info.qualified_name))
                            .or_default()
                            .push(this);
                    }
                    _ => {}
                }
            }
        }
        excluded
    }

    /// Whether `def` is left out of builds that have the file `user`.
    pub fn hides(&self, def: DefRef, user: FileId) -> bool {
        !self.defs.is_empty()
            && self.defs.contains(&def)
            && !self.defs.contains(&DefRef {
                file: user,
                id: DefId::FILE,
            })
    }

    /// The functions that may take the place of `function` in other builds.
    pub fn cfg_alternatives(&self, function: &Def) -> &[DefRef] {
        let info = function
            .info
            .as_ref()
            .filter(|_| !self.functions.is_empty());
        info.and_then(|info| self.functions.get(&Symbol::of(&info.qualified_name)))
            .map_or(&[], |all| all)
    }
}
