//! Finds the types that implement an interface without saying so, by having its methods.

use rayon::prelude::*;

use super::Resolver;
use super::edges::{End, Link};
use super::table::{Table, nearest};
use super::value::{DefRef, Usage, Value};
use crate::graph::{Confidence, FileId, Wording};
use crate::index::facts::DefKind;
use crate::index::rules::Subtyping;

/// How many types are tried for one interface. Every package may have its own `Close() error`.
const MAX_CANDIDATES: usize = 512;

pub fn implementations<'a>(table: &Table<'_>) -> Vec<Link<'a>> {
    let files = (0..table.files.len() as u32).into_par_iter().map(FileId);
    let in_file = |file| {
        let mut resolver = Resolver::new(table, file);
        let interfaces = table
            .defs(file)
            .filter(|(_, def)| def.kind == DefKind::Type && def.is_abstract && def.info.is_some());
        interfaces
            .flat_map(|(interface, _)| resolver.implementations_of(interface))
            .collect::<Vec<_>>()
    };
    files
        .filter(|&file| table.rules(file).subtyping == Subtyping::Structural)
        .flat_map_iter(in_file)
        .collect()
}

impl Resolver<'_> {
    fn implementations_of<'a>(&mut self, interface: DefRef) -> Vec<Link<'a>> {
        let table = self.table;
        let mut required = Vec::new();
        for ancestor in self.lineage_of(&Value::instance(interface)).iter() {
            if let Value::Instance { def, .. } = *ancestor {
                required.extend(table.methods(def));
            }
        }
        let Some(rarest) = required
            .iter()
            .map(|&method| table.by_name(table.def(method).name))
            .min_by_key(|all| all.len())
        else {
            return Vec::new();
        };
        let mut links = Vec::new();
        let mut link = |from: DefRef, to, wording| {
            if let Some(info) = &table.def(from).info {
                links.push(Link {
                    from,
                    to: End::Def(to),
                    wording,
                    confidence: Confidence::Inferred,
                    line: info.lines.name,
                });
            }
        };
        for ty in nearest(rarest, interface.file, MAX_CANDIDATES)
            .iter()
            .filter_map(|&method| table.extended(table.parent(method)))
        {
            let provided: Option<Vec<_>> = required
                .iter()
                .map(|&method| self.provider(ty, method))
                .collect();
            for (&own, &method) in provided.iter().flatten().zip(&required) {
                // A method that an embedded type provides is linked from that type.
                if table.extended(table.parent(own)) == Some(ty)
                    && table.parent(method) == interface
                {
                    link(own, method, Wording::OVERRIDES);
                }
            }
            if provided.is_some() {
                link(ty, interface, Wording::IMPLEMENTS);
            }
        }
        links
    }

    /// The method of `ty` that has the name and the parameter and result types of `required`.
    fn provider(&mut self, ty: DefRef, required: DefRef) -> Option<DefRef> {
        let wanted = self.def(required);
        let Value::Named(found) = self.in_instance(
            ty.file,
            &Value::instance(ty),
            wanted.name,
            Usage::Call,
            true,
        )?
        else {
            return None;
        };
        let own = found.defs[0];
        let def = self.def(found.defs[0]);
        let mut pairs = def
            .operands
            .iter()
            .zip(&wanted.operands)
            .chain([(&def.value, &wanted.value)]);
        let agrees = pairs.all(|(&ours, &theirs)| {
            let ours = self.value(own.file, ours);
            let theirs = self.value(required.file, theirs);
            let is_comparable = |value: &Value| match value {
                Value::Instance { def, .. } => self.def(*def).info.is_some(),
                other => matches!(other, Value::Builtin { .. }),
            };
            ours.is_like(&theirs) || !is_comparable(&ours) || !is_comparable(&theirs)
        });
        (agrees && def.kind == DefKind::Function && def.operands.len() == wanted.operands.len())
            .then_some(own)
    }
}
