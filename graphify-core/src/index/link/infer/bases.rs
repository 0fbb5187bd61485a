//! Follows the project's types through the generic bases of frameworks, as a language lists them.
//!
//! With `interface Orders extends Repository<Order>`, `orders.first()` is in no file of the project.
//! A [`GenericBase`] says that `first` of a `Repository` returns its item, which here is an `Order`.

use super::Inference;
use super::value::Value;
use crate::graph::FileId;
use crate::index::facts::DefRef;
use crate::index::rules::{GenericBase, ItemType, Returns};
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// What the member `name` gives, if `receiver` has it from a generic base.
    pub(super) fn base_member(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
    ) -> Option<Value> {
        let listed = self.table.library(file).base_members(name);
        if listed.is_empty() {
            return None;
        }
        let receiver = match receiver {
            Value::Class(instance) | Value::Super(instance) => instance,
            other => other,
        };
        for ancestor in self.ancestors_of(receiver).iter() {
            for &(base, returns) in listed {
                if self.is_base(ancestor, base) {
                    return Some(self.returned_by_base(receiver, ancestor, base, returns));
                }
            }
        }
        None
    }

    /// Whether `method` is a generic base's, in a project that has the framework's own source. What
    /// is listed says more than can be inferred from such code.
    pub(super) fn is_listed_method(&self, file: FileId, method: DefRef) -> bool {
        let listed = self.table.library(file).base_members(self.def(method).name);
        listed.iter().any(|(base, _)| self.is_at_home(method, base))
    }

    fn is_base(&self, ancestor: &Value, base: &GenericBase) -> bool {
        let name = match *ancestor {
            Value::Builtin { name, .. } => name,
            Value::Instance { def, .. } if self.is_at_home(def, base) => self.def(def).name,
            _ => return false,
        };
        base.types.split(' ').any(|own| Symbol::of(own) == name)
    }

    fn is_at_home(&self, def: DefRef, base: &GenericBase) -> bool {
        self.table.path(def.file).contains(base.home)
    }

    fn returned_by_base(
        &self,
        receiver: &Value,
        ancestor: &Value,
        base: &GenericBase,
        returns: Returns,
    ) -> Value {
        let item = match base.item {
            ItemType::Subclass => receiver.clone(),
            // A subclass that declares no type parameters may have been given the argument itself.
            ItemType::Argument(position) if ancestor.arguments().is_empty() => {
                receiver.argument(position)
            }
            ItemType::Argument(position) => ancestor.argument(position),
        };
        match returns {
            Returns::Receiver => receiver.clone(),
            Returns::Argument(position) => ancestor.argument(position),
            Returns::Item => item,
            Returns::MaybeItem => Value::builtin(Symbol::OPTIONAL, [item]),
            Returns::Items => Value::builtin(Symbol::SEQUENCE, [item]),
            Returns::ItemAndFlag => Value::builtin(Symbol::TUPLE, [item, Value::Unknown]),
            Returns::Generic(ty) => {
                let name = Symbol::of(ty);
                let mut namesakes = self.table.by_name(name).iter();
                match namesakes.find(|&&def| self.is_at_home(def, base)) {
                    Some(&def) => Value::Instance {
                        def,
                        arguments: [item].into(),
                    },
                    None => Value::builtin(name, [item]),
                }
            }
        }
    }
}
