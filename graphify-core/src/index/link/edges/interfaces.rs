//! Finds the types that implement an interface without saying so, by having its methods.

use super::linker::{End, Link};
use crate::graph::{Confidence, EdgeLabel, FileId};
use crate::index::facts::{DefKind, DefRef};
use crate::index::link::infer::{Inference, Value};
use crate::index::link::limits::Limit;
use crate::index::link::table::{Table, nearest};
use crate::index::rules::Subtyping;

/// The links to the interfaces of `file` and to their methods. They start in the implementers' files.
pub fn implementations<'a>(table: &Table<'_>, file: FileId) -> Vec<Link<'a>> {
    if table.rules(file).subtyping != Subtyping::Structural {
        return Vec::new();
    }
    let mut search = Search {
        table,
        inference: Inference::new(table, file),
        links: Vec::new(),
    };
    for (interface, def) in table.defs(file) {
        if def.kind == DefKind::Type && def.is_abstract && def.is_node() {
            search.link_implementers(interface);
        }
    }
    search.links
}

struct Search<'t, 'a> {
    table: &'t Table<'t>,
    inference: Inference<'t>,
    links: Vec<Link<'a>>,
}

impl Search<'_, '_> {
    fn link_implementers(&mut self, interface: DefRef) {
        let table = self.table;
        let ancestors = self.inference.ancestors_of(&Value::instance(interface));
        let required: Vec<_> = ancestors
            .iter()
            .filter_map(Value::instance_def)
            .flat_map(|ancestor| table.methods(ancestor))
            .collect();
        // Only a type that has the method with the rarest name is worth trying.
        let namesakes = required
            .iter()
            .map(|&one| table.by_name(table.def(one).name));
        let Some(rarest) = namesakes.min_by_key(|all| all.len()) else {
            return;
        };
        for &namesake in nearest(rarest, interface.file, Limit::Implementers) {
            if let Some(ty) = table.extended(table.parent(namesake)) {
                self.link_if_implements(ty, interface, &required);
            }
        }
    }

    fn link_if_implements(&mut self, ty: DefRef, interface: DefRef, required: &[DefRef]) {
        let table = self.table;
        let provided = required.iter().map(|&method| self.provider(ty, method));
        let Some(provided) = provided.collect::<Option<Vec<_>>>() else {
            return;
        };
        for (own, &method) in provided.into_iter().zip(required) {
            // A method that an embedded type provides is linked from that type.
            if table.extended(table.parent(own)) == Some(ty) && table.parent(method) == interface {
                self.add(own, method, EdgeLabel::OVERRIDES);
            }
        }
        self.add(ty, interface, EdgeLabel::IMPLEMENTS);
    }

    /// The method of `ty` that has the name and the parameter and result types of `required`.
    fn provider(&mut self, ty: DefRef, required: DefRef) -> Option<DefRef> {
        let wanted = self.table.def(required);
        let instance = Value::instance(ty);
        let own = self
            .inference
            .method(ty.file, &instance, wanted.name)?
            .best()?;
        let def = self.table.def(own);
        if def.kind != DefKind::Function || def.operands.len() != wanted.operands.len() {
            return None;
        }
        let parameters = def.operands.iter().zip(&wanted.operands);
        for (&ours, &theirs) in parameters.chain([(&def.value, &wanted.value)]) {
            let ours = self.inference.value(own.file, ours);
            let theirs = self.inference.value(required.file, theirs);
            if self.is_comparable(&ours) && self.is_comparable(&theirs) && !ours.is_like(&theirs) {
                return None;
            }
        }
        Some(own)
    }

    /// Whether a type has a name. One that is written out in place may equal any other.
    fn is_comparable(&self, ty: &Value) -> bool {
        match ty.instance_def() {
            Some(def) => self.table.def(def).is_node(),
            None => ty.is_builtin(),
        }
    }

    fn add(&mut self, from: DefRef, to: DefRef, label: EdgeLabel) {
        if let Some(info) = &self.table.def(from).info {
            self.links.push(Link {
                from,
                to: End::Def(to),
                label,
                confidence: Confidence::Inferred,
                line: info.lines.name,
            });
        }
    }
}
