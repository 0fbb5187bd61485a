//! Methods that a type has by implementing a trait.

use super::Inference;
use super::memo::Question;
use super::value::{Candidates, Found, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, ExprId};
use crate::index::link::lookup::Usage;
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// Whether `method`, which the project adds to a library's type, can be called in `file`.
    pub(super) fn is_offered(&mut self, file: FileId, method: DefRef) -> bool {
        let table = self.table;
        if table.library(file).method(self.def(method).name).is_some() {
            return false;
        }
        let implemented = self.declared_bases(table.parent(method)).pop();
        let Some(Value::Instance { def, .. }) = implemented else {
            return true;
        };
        if def.file == file {
            return true;
        }
        let imported = self.remember(Question::InScope(file, def), |inference| {
            if inference.imports(file, table.def(def).name) {
                Value::named(def)
            } else {
                Value::Unknown
            }
        });
        imported.is_known()
    }

    /// Whether any scope of `file` imports a type of this name.
    fn imports(&mut self, file: FileId, name: Symbol) -> bool {
        let table = self.table;
        table.defs(file).any(|(this, def)| match def.kind {
            DefKind::Alias => table.expr(file, def.value).name() == Some(name),
            DefKind::Wildcard => {
                let found = self.resolve_name(table.parent(this), name, Usage::Type);
                found.best().is_some()
            }
            _ => false,
        })
    }

    /// A method of a trait that is implemented for every type within some bounds.
    pub(super) fn in_blankets(
        &mut self,
        file: FileId,
        instance: &Value,
        name: Symbol,
    ) -> Option<Value> {
        let mut extensions = self.table.blankets(name).iter();
        extensions.find_map(|&extension| self.in_blanket(file, instance, name, extension))
    }

    fn in_blanket(
        &mut self,
        file: FileId,
        instance: &Value,
        name: Symbol,
        extension: DefRef,
    ) -> Option<Value> {
        let table = self.table;
        let parameter = self.own_instance(extension).instance_def()?;
        for bound in self.declared_bases(parameter) {
            let is_met = match bound {
                Value::Instance { .. } => self.is_subtype(instance, &bound),
                // Nothing says which of a library's traits a library's type has.
                _ => table.library(file).method(name).is_none(),
            };
            if !is_met {
                return None;
            }
        }
        let mut methods = table.methods(extension);
        if let Some(own) = methods.find(|&method| table.def(method).name == name) {
            return Some(Candidates::one(own, Found::ByType).into());
        }
        let implemented = self.declared_bases(extension).pop()?;
        self.method(file, &implemented, name)
    }

    /// What `Trait::name(receiver, ..)` runs, where the receiver's type implements it in the project.
    pub fn implementation(
        &mut self,
        file: FileId,
        trait_name: ExprId,
        name: Symbol,
        arguments: &[ExprId],
    ) -> Option<DefRef> {
        let table = self.table;
        let (&receiver, rest) = arguments.split_first()?;
        let named = self.evaluate(file, trait_name, Usage::Type);
        let wanted = self.instance_of(file, named, &[]);
        if let Some(def) = wanted.instance_def()
            && !self.def(def).is_abstract
        {
            return None;
        }
        let ty = self.value(file, receiver).instance_def()?;
        let methods = table.members_near(table.space(ty), name, file);
        methods.iter().copied().find(|&method| {
            let owner = table.parent(method);
            // One that takes no receiver, as `from` does, belongs to the type of its result.
            table.def(owner).kind == DefKind::Extension
                && table.def(method).operands.len() == rest.len()
                && self
                    .declared_bases(owner)
                    .iter()
                    .any(|base| base.is_like(&wanted))
        })
    }
}
