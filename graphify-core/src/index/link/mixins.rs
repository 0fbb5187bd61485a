//! Finds what a mixin or a base class calls but leaves to the classes that take it on.

use rayon::prelude::*;

use super::Resolver;
use super::table::{Table, listed, nearest};
use super::value::{DefRef, Usage, Value};
use crate::graph::FileId;
use crate::index::facts::DefKind;
use crate::index::rules::Subtyping;
use crate::index::symbol::Symbol;

/// How many of a type's hosts are asked, the nearest.
const MAX_INCLUDERS: usize = 16;

impl Table<'_> {
    /// Lists the types that include or inherit each type, which takes a round of resolving.
    pub fn add_includers(&mut self) {
        let in_file = |file| {
            let mut resolver = Resolver::new(self, file);
            let mut found = Vec::new();
            for (includer, _) in self.defs(file).filter(|(_, def)| def.kind == DefKind::Type) {
                for base in resolver.declared_bases(includer) {
                    if let Value::Instance { def, .. } = base {
                        found.push((self.space(def), includer));
                    }
                }
            }
            found
        };
        let files = (0..self.files.len() as u32).into_par_iter().map(FileId);
        let found: Vec<_> = files
            .filter(|&file| self.rules(file).subtyping == Subtyping::Mixins)
            .flat_map_iter(in_file)
            .collect();
        for (base, includer) in found {
            self.includers.entry(base).or_default().push(includer);
        }
    }
}

impl Resolver<'_> {
    /// The method `name`, if all hosts of `mixin` that have one have the same.
    pub fn in_includers(&mut self, mixin: DefRef, name: Symbol) -> Option<Value> {
        if self.table.library(mixin.file).everyday.contains(&name) {
            return None;
        }
        let includers = listed(self.table.includers.get(&self.table.space(mixin)));
        let mut methods = nearest(includers, mixin.file, MAX_INCLUDERS)
            .iter()
            .filter_map(|&includer| {
                self.in_instance(
                    includer.file,
                    &Value::instance(includer),
                    name,
                    Usage::Call,
                    true,
                )
            });
        let first = methods.next()?;
        methods.all(|other| other.is_like(&first)).then_some(first)
    }
}
