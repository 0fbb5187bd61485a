//! Methods that a type has by implementing a trait.

use std::rc::Rc;

use super::Resolver;
use super::memo::Question;
use super::value::{DefRef, Named, Usage, Value};
use crate::graph::FileId;
use crate::index::facts::{Def, DefKind, ExprId};
use crate::index::rules::Subtyping;
use crate::index::symbol::Symbol;

impl Resolver<'_> {
    pub fn implements_trait(&self, method: DefRef) -> bool {
        let owner = self.def(self.table.parent(method));
        owner.kind == DefKind::Extension
            && !owner.operands.is_empty()
            && self.table.rules(method.file).subtyping == Subtyping::Traits
    }

    /// Whether `method`, which the project adds to a library's type, can be called in `file`.
    pub fn is_offered(&mut self, file: FileId, method: DefRef) -> bool {
        let table = self.table;
        if table.library(file).method(table.def(method).name).is_some() {
            return false;
        }
        let Some(Value::Instance {
            def: implemented, ..
        }) = self.declared_bases(table.parent(method)).pop()
        else {
            return true;
        };
        let name = table.def(implemented).name;
        let imported = |resolver: &mut Self| {
            let imports = |(this, def): (DefRef, &Def)| match def.kind {
                DefKind::Alias => table.facts(file).expr(def.value).name() == Some(name),
                DefKind::Wildcard => {
                    matches!(
                        resolver.lookup(table.parent(this), name, Usage::Type),
                        Value::Named(_)
                    )
                }
                _ => false,
            };
            if table.defs(file).any(imports) {
                Value::named(implemented)
            } else {
                Value::Unknown
            }
        };
        implemented.file == file
            || self
                .remember(Question::InScope(file, implemented), imported)
                .is_known()
    }

    /// A method of a trait that is implemented for every type within some bounds.
    pub fn in_blankets(&mut self, file: FileId, instance: &Value, name: Symbol) -> Option<Value> {
        let table = self.table;
        table.blankets(name).iter().find_map(|&extension| {
            let Value::Instance { def: parameter, .. } = self.own_instance(extension) else {
                return None;
            };
            let lineage = self.lineage_of(instance);
            let bounds = self.declared_bases(parameter);
            // Nothing says which of a library's traits a library's type has.
            let is_met = |bound: &Value| match bound {
                Value::Instance { .. } => lineage.iter().any(|ancestor| ancestor.is_like(bound)),
                _ => table.library(file).method(name).is_none(),
            };
            if !bounds.iter().all(is_met) {
                return None;
            }
            let own = table
                .methods(extension)
                .find(|&method| table.def(method).name == name);
            match own {
                Some(own) => Some(Value::Named(Rc::new(Named::new([own], true)))),
                None => {
                    let implemented = self.declared_bases(extension).pop()?;
                    self.in_instance(file, &implemented, name, Usage::Call, true)
                }
            }
        })
    }

    /// What `Trait::name(receiver, ..)` runs, where the receiver's type implements it in the project.
    pub fn implementation(
        &mut self,
        file: FileId,
        named: ExprId,
        name: Symbol,
        arguments: &[ExprId],
    ) -> Option<Named> {
        let (&receiver, rest) = arguments.split_first()?;
        let named = self.evaluate(file, named, Usage::Type);
        let wanted = self.instance_of(file, named, &[]);
        if matches!(wanted, Value::Instance { def, .. } if !self.def(def).is_abstract) {
            return None;
        }
        let Value::Instance { def: ty, .. } = self.value(file, receiver) else {
            return None;
        };
        let table = self.table;
        let mut methods = table
            .members_near(table.space(ty), name, file)
            .iter()
            .copied();
        let method = methods.find(|&method| {
            let owner = table.parent(method);
            // One that takes no receiver, as `from` does, belongs to the type of its result.
            table.def(owner).kind == DefKind::Extension
                && table.def(method).operands.len() == rest.len()
                && self
                    .declared_bases(owner)
                    .iter()
                    .any(|base| base.is_like(&wanted))
        })?;
        Some(Named::new([method], true))
    }
}
