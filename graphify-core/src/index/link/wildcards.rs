//! Imports of everything that a module has: which scopes have them, and what they bring.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use super::memo::Question;
use super::paths::{folder_of, within};
use super::table::{Defs, Table, listed, own_space};
use super::value::{DefRef, Usage, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, Visibility};
use crate::index::symbol::Symbol;

/// A scope with more wildcards than this is a barrel, whose wildcards are not tried one by one.
const MAX_UNINDEXED: usize = 32;

#[derive(Default)]
pub struct Wildcards {
    by_scope: FxHashMap<DefRef, Defs>,
    /// Every name that a wildcard could bring. Most that are looked for are a library's.
    names: FxHashSet<Symbol>,
    barrels: FxHashMap<DefRef, Barrel>,
    /// Of the modules that barrels import, those that have each name.
    sources: FxHashMap<Symbol, Defs>,
}

#[derive(Default)]
struct Barrel {
    /// The wildcard that imports each module.
    by_module: FxHashMap<DefRef, DefRef>,
    /// Those that may bring more than what is written in their source.
    open: Vec<DefRef>,
}

impl Wildcards {
    pub fn new(table: &Table<'_>) -> Self {
        let files = table.files;
        let mut all = Self::default();
        for (source, file) in files.iter().zip((0..).map(FileId)) {
            for (this, def) in table.defs(file) {
                if def.kind == DefKind::Wildcard && def.is_global {
                    // It holds in its whole project, which is taken to be the folder of its file.
                    let project = within(files, |file| &file.path, folder_of(&source.path));
                    let users = project.map(|user| FileId(user as u32));
                    for user in
                        users.filter(|&user| table.rules(user).family == table.rules(file).family)
                    {
                        all.by_scope
                            .entry(DefRef::file(user))
                            .or_default()
                            .push(this);
                    }
                } else if def.kind == DefKind::Wildcard {
                    all.by_scope
                        .entry(table.parent(this))
                        .or_default()
                        .push(this);
                }
                all.names.insert(def.name);
            }
            // Files and folders are modules too.
            all.names
                .extend(source.path.split(['/', '.']).map(Symbol::of));
        }
        all.names
            .extend(table.global_modules().map(|(_, name, _)| name));
        all
    }

    pub fn of(&self, scope: DefRef) -> &[DefRef] {
        listed(self.by_scope.get(&scope))
    }

    /// Those whose own source has the name come first.
    fn that_may_bring(&self, scope: DefRef, name: Symbol) -> impl Iterator<Item = DefRef> {
        let all = self.of(scope);
        let sources = listed(self.sources.get(&name));
        let (mut direct, rest) = match self
            .barrels
            .get(&scope)
            .filter(|_| sources.len() < all.len())
        {
            Some(barrel) => {
                let direct = sources
                    .iter()
                    .filter_map(|source| barrel.by_module.get(source));
                (direct.copied().collect(), &*barrel.open)
            }
            None => (Vec::new(), all),
        };
        direct.sort_unstable();
        direct.into_iter().chain(rest.iter().copied())
    }
}

impl Table<'_> {
    /// Finds out what the wildcards of barrels import, which takes a round of resolving.
    pub fn index_barrels(&mut self) {
        let large = self
            .wildcards
            .by_scope
            .par_iter()
            .filter(|(_, all)| all.len() > MAX_UNINDEXED);
        let barrels: FxHashMap<_, _> = large
            .map(|(&scope, all)| (scope, self.barrel(scope, all)))
            .collect();
        let modules: FxHashSet<_> = barrels
            .values()
            .flat_map(|barrel| barrel.by_module.keys().copied())
            .collect();
        for file in modules
            .iter()
            .map(|module| module.file)
            .collect::<FxHashSet<_>>()
        {
            for (this, def) in self
                .defs(file)
                .skip(1)
                .filter(|(_, def)| def.visibility != Visibility::Internal)
            {
                if let module = self.parent(this)
                    && modules.contains(&module)
                {
                    self.wildcards
                        .sources
                        .entry(def.name)
                        .or_default()
                        .push(module);
                }
            }
        }
        self.wildcards.barrels = barrels;
    }

    fn as_module(&self, source: &Value) -> Option<DefRef> {
        let Value::Named(named) = source else {
            return None;
        };
        Some(named.defs[0]).filter(|&def| self.def(def).kind == DefKind::Module)
    }

    fn barrel(&self, scope: DefRef, wildcards: &[DefRef]) -> Barrel {
        let mut resolver = Resolver::new(self, scope.file);
        let mut barrel = Barrel::default();
        for &wildcard in wildcards {
            let Some(module) = self.as_module(&resolver.source_of(wildcard)) else {
                barrel.open.push(wildcard);
                continue;
            };
            let is_first = *barrel.by_module.entry(module).or_insert(wildcard) == wildcard;
            let is_open =
                !self.wildcards.of(module).is_empty() || self.space(module) != own_space(module);
            barrel
                .open
                .extend((is_first && is_open).then_some(wildcard));
        }
        barrel
    }
}

impl Resolver<'_> {
    fn source_of(&mut self, wildcard: DefRef) -> Value {
        let source = self.evaluate(wildcard.file, self.def(wildcard).value, Usage::Type);
        self.type_of(source)
    }

    pub fn in_wildcards(&mut self, scope: DefRef, name: Symbol, usage: Usage) -> Option<Value> {
        let all = &self.table.wildcards;
        if all.of(scope).is_empty() || !all.names.contains(&name) {
            return None;
        }
        let search = |resolver: &mut Self| {
            let mut fallback = None;
            for wildcard in all.that_may_bring(scope, name) {
                let source = resolver.source_of(wildcard);
                // The members of a module's default export are not among what it brings.
                let found = match resolver.table.as_module(&source) {
                    Some(module) => resolver.in_module(module, name, usage, Visibility::Internal),
                    None => resolver.own_member(scope.file, &source, name, usage),
                };
                let Some(found) = found else { continue };
                // What one module imports for its own use does not hide what another defines.
                if !matches!(found, Value::External { .. })
                    && !resolver.table.excluded.hides(wildcard, resolver.file)
                {
                    return found;
                }
                fallback.get_or_insert(found);
            }
            fallback.unwrap_or_default()
        };
        self.remember(Question::Imported(scope, name, usage), search)
            .known()
    }
}
