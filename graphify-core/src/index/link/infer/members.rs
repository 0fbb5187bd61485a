//! Finds a member of a value by its type, its supertypes and their extensions.

use std::rc::Rc;

use super::Inference;
use super::names::Access;
use super::value::{Candidates, Found, Origin, Value};
use crate::graph::{FileId, Kind};
use crate::index::facts::{DefKind, DefRef};
use crate::index::link::lookup::{self, Usage};
use crate::index::link::table::own_space;
use crate::index::rules::{Effect, Extensions, FileScope, MemberNames, Subtyping};
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// `object.name` in `file`: the project's member if there is one, else what is known of a library's.
    pub(super) fn member(
        &mut self,
        file: FileId,
        object: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Value {
        self.project_member(file, object, name, usage)
            .unwrap_or_else(|| self.library_member(file, object, name))
    }

    /// As [`Self::member`], where an extension function comes before a library's member.
    pub(super) fn member_or_extension(
        &mut self,
        file: FileId,
        object: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Value {
        self.project_member(file, object, name, usage)
            .or_else(|| match object {
                Value::Namespace(_) => None,
                _ if self.table.rules(file).extensions == Extensions::Categories => {
                    self.category_method(object, name)
                }
                _ => self.extension(file, object, name, usage),
            })
            .unwrap_or_else(|| self.library_member(file, object, name))
    }

    pub(super) fn project_member(
        &mut self,
        file: FileId,
        object: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        let mut alternatives = object.alternatives().iter();
        alternatives.find_map(|one| self.own_member(file, one, name, usage))
    }

    fn library_member(&mut self, file: FileId, object: &Value, name: Symbol) -> Value {
        let mut alternatives = object.alternatives().iter();
        let member = alternatives.find_map(|one| self.external_member(file, one, name));
        member.unwrap_or_default()
    }

    /// The member that the project gives to `object`, which is no union.
    pub fn own_member(
        &mut self,
        file: FileId,
        object: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        match object {
            Value::Namespace(space) => self.in_space(*space, name, usage),
            Value::Named(_) if let Some(module) = self.as_module(object) => {
                self.export(file, module, name, usage)
            }
            Value::Named(named) if self.table.has_members(named.best()) => {
                let instance = Value::instance(named.best());
                self.in_instance(file, &instance, name, usage, Found::ByName)
            }
            Value::Class(instance) => self.in_instance(file, instance, name, usage, Found::ByName),
            Value::Super(instance) => {
                let ancestors = self.ancestors_of(instance);
                self.in_ancestors(file, ancestors.get(1..)?, name, usage, Found::ByName)
            }
            Value::External { name: ty, .. } => {
                let instance = self.library_instance(file, *ty, &[]);
                self.in_instance(file, &instance, name, usage, Found::ByName)
            }
            Value::Instance { .. } | Value::Builtin { .. } => self
                .in_instance(file, object, name, usage, Found::ByType)
                .or_else(|| self.forwarded_member(file, object, name, usage))
                .or_else(|| match usage {
                    Usage::Call => self.in_blankets(file, object, name),
                    _ => None,
                }),
            _ => None,
        }
    }

    /// What a module exports under `name`, or else that member of its default export.
    fn export(
        &mut self,
        file: FileId,
        module: DefRef,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        if let Some(exported) = self.in_module(module, name, usage, Access::Outside) {
            return Some(exported);
        }
        if name == Symbol::DEFAULT_EXPORT {
            return Some(Value::named(module));
        }
        let exported = self.default_export(module)?;
        let exported = self.type_of(exported);
        self.deeper(|inference| inference.member(file, &exported, name, usage))
            .known()
    }

    /// A member of what a smart pointer points to.
    fn forwarded_member(
        &mut self,
        file: FileId,
        pointer: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        let target = self.call_protocol(file, pointer, &self.table.library(file).forwards)?;
        if target.is_like(pointer) {
            return None;
        }
        self.deeper(|inference| inference.member(file, &target, name, usage))
            .known()
    }

    /// A member that the project does not have, if there is reason to think that a library does.
    fn external_member(&mut self, file: FileId, object: &Value, name: Symbol) -> Option<Value> {
        let instance = match object {
            &Value::External {
                name: owner,
                origin,
                ..
            } => {
                return Some(Value::External {
                    name,
                    owner,
                    origin,
                });
            }
            &Value::Namespace(owner) => {
                // Dependencies can add to a namespace, but not to a folder of the project.
                let origin = match self.table.rules(file).file_scope {
                    FileScope::Global => Origin::Global,
                    FileScope::Module | FileScope::Package(_) => Origin::Missing,
                };
                return Some(Value::External {
                    name,
                    owner,
                    origin,
                });
            }
            // A module can export in ways that no reader follows.
            Value::Named(_) => {
                let module = self.as_module(object)?;
                return self.in_module(module, name, Usage::Any, Access::Inside);
            }
            Value::Class(instance) | Value::Super(instance) => instance,
            Value::Instance { .. } | Value::Builtin { .. } => object,
            _ => return None,
        };
        // Where all members are declared, one that is not found is a library's. Elsewhere a
        // subclass may have it.
        let is_listed = match self.table.library(file).method(name) {
            Some(Effect::Lend | Effect::Second) => true,
            Some(_) if self.table.rules(file).member_names == MemberNames::Separate => true,
            _ => self.base_member(file, instance, name).is_some(),
        };
        if !is_listed && !self.ancestors_of(instance).iter().any(Value::is_builtin) {
            return None;
        }
        Some(Value::Method {
            receiver: Rc::new(instance.clone()),
            name,
        })
    }

    /// The method `name` that an instance has or inherits in the project.
    pub fn method(&mut self, file: FileId, instance: &Value, name: Symbol) -> Option<Value> {
        self.in_instance(file, instance, name, Usage::Call, Found::ByType)
    }

    /// The result of the first of `methods` that `instance` has.
    pub(super) fn call_protocol(
        &mut self,
        file: FileId,
        instance: &Value,
        methods: &[Symbol],
    ) -> Option<Value> {
        let method = methods
            .iter()
            .find_map(|&name| self.method(file, instance, name))?;
        Some(self.result(file, method, &[]))
    }

    pub(super) fn in_instance(
        &mut self,
        file: FileId,
        instance: &Value,
        name: Symbol,
        usage: Usage,
        found: Found,
    ) -> Option<Value> {
        let ancestors = self.ancestors_of(instance);
        self.in_ancestors(file, &ancestors, name, usage, found)
    }

    /// The member of the first ancestor that has one, or the overloads of all of them.
    fn in_ancestors(
        &mut self,
        file: FileId,
        ancestors: &[Value],
        name: Symbol,
        usage: Usage,
        found: Found,
    ) -> Option<Value> {
        let inherits_overloads =
            self.table.rules(file).overloading.is_inherited() && name != Symbol::CONSTRUCTOR;
        let mut overloads: Option<Candidates> = None;
        let mut untyped_field = None;
        for ancestor in ancestors {
            let mut members = match self.in_type(file, ancestor, name, usage, found) {
                Some(Value::Named(members)) => Rc::unwrap_or_clone(members),
                Some(aliased) if overloads.is_none() => return Some(aliased),
                _ => continue,
            };
            members.found = found;
            members.bindings = self.bindings_for(ancestor, members.all());
            let best = self.def(members.best());

            // A field that is only ever given unknown values may be declared further up.
            if best.kind == DefKind::Variable
                && (!best.is_node() || best.is_field())
                && !self.type_of_def(members.best()).is_known()
            {
                untyped_field.get_or_insert(members);
                continue;
            }
            if !inherits_overloads || best.kind != DefKind::Function {
                return Some(overloads.unwrap_or(members).into());
            }
            match &mut overloads {
                Some(own) if self.hides_interface(file, own.best(), members.best()) => {}
                Some(overloads) => overloads.append(&members),
                None => overloads = Some(members),
            }
        }
        overloads.or(untyped_field).map(Value::from)
    }

    /// Whether `own` is a class's method, beside which an interface's `inherited` cannot be called.
    fn hides_interface(&self, file: FileId, own: DefRef, inherited: DefRef) -> bool {
        let table = self.table;
        let is_in_interface = |method| table.def(table.parent(method)).is_shown_as(Kind::Interface);
        !table.rules(file).inherits_from_interfaces
            && is_in_interface(inherited)
            && !is_in_interface(own)
    }

    /// The member that one type has itself, or from its extensions.
    fn in_type(
        &mut self,
        file: FileId,
        instance: &Value,
        name: Symbol,
        usage: Usage,
        found: Found,
    ) -> Option<Value> {
        let table = self.table;
        let (shared, own) = match *instance {
            Value::Instance { def, .. } => (table.space(def), Some(own_space(def))),
            Value::Builtin { name, .. } => (table.builtin_space(file, name), None),
            _ => return None,
        };
        let private = match own {
            Some(own) if own != shared => table.members_near(own, name, self.origin),
            _ => &[],
        };
        let members = table
            .members_near(shared, name, self.origin)
            .iter()
            .chain(private)
            .copied()
            .filter(|&member| lookup::is_member_for(table, file, member, usage));

        let needs_trait = table.rules(file).subtyping == Subtyping::Traits
            && instance.is_builtin()
            && found == Found::ByType;
        if needs_trait && !members.clone().any(|method| self.is_offered(file, method)) {
            return None;
        }
        self.choose(members, usage)
    }
}
