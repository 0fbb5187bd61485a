//! Imports of everything that a module has: which scopes have them, and which are worth trying.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, listed, push};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Visibility};
use crate::index::paths::{folder_of, within};
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

#[derive(Default)]
pub struct Wildcards {
    by_scope: Index<DefRef>,
    /// Every name that a wildcard could bring. Most names that are looked for are a library's.
    names: FxHashSet<Symbol>,
    barrels: FxHashMap<DefRef, Barrel>,
    /// Of the modules that barrels import, those that have each name.
    sources: Index<Symbol>,
}

/// A scope with very many wildcards, such as an `index.ts` that exports all of a folder.
#[derive(Default)]
pub struct Barrel {
    /// The wildcard that imports each module.
    pub by_module: FxHashMap<DefRef, DefRef>,
    /// The wildcards that may bring more than what is written in their source.
    pub open: Vec<DefRef>,
}

impl Wildcards {
    pub fn new(files: &[SourceFile]) -> Self {
        let mut all = Self::default();
        for (source, index) in files.iter().zip(0..) {
            for (this, def) in source.facts.defs_in(FileId(index)) {
                all.names.insert(def.name);
                if def.kind != DefKind::Wildcard {
                    continue;
                }
                if def.is_global {
                    all.add_global(files, source, this);
                } else {
                    push(&mut all.by_scope, this.sibling(def.parent), this);
                }
            }
            // Files and folders are modules too.
            let segments = source.path.split(['/', '.']);
            all.names.extend(segments.map(Symbol::of));
        }
        all
    }

    /// Adds a wildcard that holds in its whole project, which is taken to be its file's folder.
    fn add_global(&mut self, files: &[SourceFile], source: &SourceFile, wildcard: DefRef) {
        let family = source.rules().family;
        for user in within(files, |file| &file.path, folder_of(&source.path)) {
            if files[user].rules().family == family {
                let scope = DefRef::file(FileId(user as u32));
                push(&mut self.by_scope, scope, wildcard);
            }
        }
    }

    pub fn add_name(&mut self, name: Symbol) {
        self.names.insert(name);
    }

    pub fn add_barrels(&mut self, files: &[SourceFile], barrels: Vec<(DefRef, Barrel)>) {
        let mut modules = FxHashSet::default();
        for (scope, barrel) in barrels {
            modules.extend(barrel.by_module.keys().copied());
            self.barrels.insert(scope, barrel);
        }
        let module_files: FxHashSet<_> = modules.iter().map(|module| module.file).collect();
        for file in module_files {
            for (this, def) in files[file.0 as usize].facts.defs_in(file).skip(1) {
                let module = this.sibling(def.parent);
                if def.visibility != Visibility::Internal && modules.contains(&module) {
                    push(&mut self.sources, def.name, module);
                }
            }
        }
    }

    pub fn of(&self, scope: DefRef) -> &[DefRef] {
        listed(&self.by_scope, scope)
    }

    pub fn has_name(&self, name: Symbol) -> bool {
        self.names.contains(&name)
    }

    pub fn that_may_bring(&self, scope: DefRef, name: Symbol) -> impl Iterator<Item = DefRef> {
        let sources = listed(&self.sources, name);
        let mut direct = Vec::new();
        let mut rest = self.of(scope);
        if let Some(barrel) = self.barrels.get(&scope)
            && sources.len() < rest.len()
        {
            let importing = |source| barrel.by_module.get(source).copied();
            direct.extend(sources.iter().filter_map(importing));
            direct.sort_unstable();
            rest = &barrel.open;
        }
        direct.into_iter().chain(rest.iter().copied())
    }
}
