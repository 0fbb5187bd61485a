//! Finds what a mixin or a base class calls but leaves to the classes that take it on.

use rayon::prelude::*;

use super::Resolver;
use super::table::{Table, listed, nearest};
use super::value::{DefRef, Value, Want};
use crate::index::facts::Form;
use crate::index::symbol::Symbol;

/// How many of a type's hosts are asked, the nearest.
const MAX_HOSTS: usize = 16;

impl Table<'_> {
    /// Lists the types that include or inherit each type, which takes a round of resolving.
    pub fn add_hosts(&mut self) {
        let in_file = |file| {
            let (mut resolver, mut found) = (Resolver::new(self, file), Vec::new());
            for (host, _) in self.defs(file).filter(|(_, def)| def.form == Form::Type) {
                for base in resolver.declared_bases(host) {
                    if let Value::Instance { def, .. } = base {
                        found.push((self.space(def), host));
                    }
                }
            }
            found
        };
        let files = (0..self.layout.files.len() as u32).into_par_iter();
        let found: Vec<_> = files
            .filter(|&file| self.rules(file).mixins)
            .flat_map_iter(in_file)
            .collect();
        for (base, host) in found {
            self.hosts.entry(base).or_default().push(host);
        }
    }
}

impl Resolver<'_> {
    /// The method `name`, if all hosts of `mixin` that have one have the same.
    pub fn in_hosts(&mut self, mixin: DefRef, name: Symbol) -> Option<Value> {
        if self.table.library(mixin.file).everyday.contains(&name) {
            return None;
        }
        let hosts = listed(self.table.hosts.get(&self.table.space(mixin)));
        let mut methods = nearest(hosts, mixin.file, MAX_HOSTS)
            .iter()
            .filter_map(|&host| {
                self.in_instance(host.file, &Value::instance(host), name, Want::Call, true)
            });
        let first = methods.next()?;
        methods.all(|other| other.is_like(&first)).then_some(first)
    }
}
