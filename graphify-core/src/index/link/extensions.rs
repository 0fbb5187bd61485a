//! Adds to the table what extensions give to types that are defined elsewhere.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Resolver;
use super::table::Table;
use super::value::{DefRef, Usage, Value};
use crate::graph::FileId;
use crate::index::facts::{Def, DefKind, Expr};
use crate::index::rules::FileScope;

impl Table<'_> {
    /// Moves on from what files say to what extensions add, which takes a first round of resolving.
    pub fn add_extensions(&mut self) {
        let targets = |file: FileId| {
            let mut resolver = Resolver::new(self, file);
            let extensions = self
                .defs(file)
                .filter(|(_, def)| def.kind == DefKind::Extension);
            let target = |(this, def): (DefRef, &Def)| {
                let named = resolver.evaluate(file, def.value, Usage::Type);
                let extended = match &named {
                    Value::Named(named) if !self.def(named.defs[0]).kind.is_type() => {
                        Value::instance(named.defs[0])
                    }
                    _ => resolver.instance_of(file, named, &[]),
                };
                match extended.alternatives()[0] {
                    Value::Instance { def, .. } => Some((this.id, (self.space(def), Some(def)))),
                    // A library's type has many implementations of a library's trait, and ours is seldom the one meant.
                    Value::Builtin { .. }
                        if resolver
                            .declared_bases(this)
                            .iter()
                            .any(|base| matches!(base, Value::Builtin { .. })) =>
                    {
                        None
                    }
                    Value::Namespace(space) if self.rules(file).file_scope == FileScope::Global => {
                        Some((this.id, (space, None)))
                    }
                    Value::Builtin { name, .. } => {
                        Some((this.id, (self.builtin_space(file, name), None)))
                    }
                    _ => None,
                }
            };
            extensions.filter_map(target).collect::<FxHashMap<_, _>>()
        };
        let targets: Vec<_> = (0..self.files.len() as u32)
            .into_par_iter()
            .map(FileId)
            .map(targets)
            .collect();
        for (targets, file) in targets
            .into_iter()
            .zip((0..).map(FileId))
            .filter(|(targets, _)| !targets.is_empty())
        {
            for (this, def) in self.defs(file) {
                if let Some(&(space, extended)) = targets.get(&this.id) {
                    if !def.operands.is_empty() {
                        self.parts.entry(space).or_default().push(this);
                    }
                    self.extended
                        .extend(extended.map(|extended| (this, extended)));
                    self.holders.extend(extended);
                } else if let Some((space, _)) =
                    targets.get(&def.parent).filter(|_| !def.is_private)
                {
                    self.members
                        .entry(space.child(def.name))
                        .or_default()
                        .push(this);
                }
            }
        }
    }

    pub fn add_blankets(&mut self) {
        let is_blanket = |&(this, extended): &(&DefRef, &DefRef)| {
            let is_bare = matches!(
                self.facts(this.file).expr(self.def(*this).value),
                Expr::Name { .. }
            );
            is_bare && self.def(*extended).kind == DefKind::TypeParam
        };
        let mut extensions: Vec<_> = self
            .extended
            .iter()
            .filter(is_blanket)
            .map(|(this, _)| *this)
            .collect();
        extensions.sort();
        for extension in extensions {
            let implemented = match Resolver::new(self, extension.file)
                .declared_bases(extension)
                .pop()
            {
                Some(Value::Instance { def, .. }) => def,
                _ => continue,
            };
            for method in self.methods(implemented) {
                self.blankets
                    .entry(self.def(method).name)
                    .or_default()
                    .push(extension);
            }
        }
    }
}
