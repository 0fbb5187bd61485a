//! Extension functions, which are called like methods but found like functions.
//!
//! ```text
//! fun <T> Iterable<T>.second(): T         // offered to every file that sees its package
//! orders.second()                         // no member has the name, and a List is an Iterable
//! ```
//!
//! One applies if the calling file sees it and the receiver fits its first type. A member of the
//! receiver always comes first, so callers ask here only when none fits.

use super::Inference;
use super::overloads::Fit;
use super::value::{Candidates, Found, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Expr};
use crate::index::link::limits::Limit;
use crate::index::link::lookup::{self, Usage};
use crate::index::link::table::nearest;
use crate::index::rules::Extensions;
use crate::index::symbol::Symbol;

/// An extension function that may apply to a receiver.
struct Offer {
    function: DefRef,
    declared: Value,
    fit: Fit,
}

impl Inference<'_> {
    /// The extension functions called `name` that `file` can use on `receiver`, the most specific first.
    pub(super) fn extension(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        let table = self.table;
        if table.rules(file).extensions != Extensions::Functions || usage == Usage::Type {
            return None;
        }
        let entries = table.members(table.root_space(file), name.as_extension());
        let receiver = match receiver {
            // An object is its own instance.
            Value::Class(instance) => instance,
            other => other,
        };
        let mut offers = Vec::new();
        for &entry in nearest(entries, file, Limit::Overloads) {
            offers.extend(self.offer(file, entry, receiver, usage));
        }
        let best = offers.iter().map(|offer| offer.fit).max()?;
        if best <= Fit::Unknown && !self.is_likely_extension(file, receiver, name, &offers) {
            return None;
        }
        offers.retain(|offer| offer.fit > Fit::Unknown || best == Fit::Unknown);
        offers.sort_by_key(|offer| {
            let distance = table.distance(file, offer.function.file);
            (std::cmp::Reverse(offer.fit), distance)
        });
        let functions = offers.iter().map(|offer| offer.function);
        let mut candidates = Candidates::of(functions, Found::ByType)?;
        for offer in &offers {
            self.unify(&offer.declared, receiver, &mut candidates.bindings, 0);
        }
        Some(candidates.into())
    }

    /// The method that the project adds to a library's class, if that is all that has this name.
    pub(super) fn category_method(&mut self, receiver: &Value, name: Symbol) -> Option<Value> {
        let table = self.table;
        if table.count_by_name(name) != 1 {
            return None;
        }
        let method = table.by_name(name)[0];
        let owner = table.parent(method);
        if self.def(owner).kind != DefKind::Extension {
            return None;
        }
        // A receiver of another known type does not descend from a string or an array.
        let extended = self.own_instance(owner);
        let is_excluded = receiver.is_known() && self.is_scalar(method.file, &extended);
        (extended.is_builtin() && !is_excluded)
            .then(|| Candidates::one(method, Found::ByType).into())
    }

    /// `entry` is the alias by which a reader lists an extension function, with its receiver's type.
    fn offer(
        &mut self,
        file: FileId,
        entry: DefRef,
        receiver: &Value,
        usage: Usage,
    ) -> Option<Offer> {
        let listed = self.def(entry);
        let &Expr::Def(id) = self.table.expr(entry.file, listed.value) else {
            return None;
        };
        let function = entry.sibling(id);
        let is_called = self.def(function).kind == DefKind::Function;
        let is_usable = match usage {
            Usage::Call => is_called,
            Usage::Value => !is_called,
            Usage::Type | Usage::Any => true,
        };
        let is_hidden = listed.is_private && entry.file != file;
        if !is_usable || is_hidden || !self.sees_extension(file, function) {
            return None;
        }
        let declared = self.value(entry.file, *listed.operands.first()?);
        let fit = self.fit(file, &declared, receiver, 0);
        let offer = Offer {
            function,
            declared,
            fit,
        };
        (fit > Fit::Converted).then_some(offer)
    }

    /// Whether an extension is meant although the types do not show that it applies.
    fn is_likely_extension(
        &self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
        offers: &[Offer],
    ) -> bool {
        let table = self.table;
        let library = table.library(file);
        if library.is_everyday(name) || library.method(name).is_some() {
            return false;
        }
        if !matches!(receiver, Value::Unknown | Value::External { .. }) {
            return true;
        }
        // The receiver could as well be of a type that has a method of this name.
        let namesakes = table.by_name(name);
        let is_rival = |&other: &DefRef| {
            !table.def(other).takes_receiver && table.def(table.parent(other)).kind == DefKind::Type
        };
        let is_one_type = |offer: &Offer| {
            offer.function.file == offers[0].function.file
                || offer.declared.is_like(&offers[0].declared)
        };
        Limit::Namesakes.allows(namesakes.len())
            && !namesakes.iter().any(is_rival)
            && offers.iter().all(is_one_type)
    }

    /// Whether `file` is in the namespace of an extension function, or imports it.
    fn sees_extension(&mut self, file: FileId, function: DefRef) -> bool {
        let table = self.table;
        if function.file == file {
            return true;
        }
        if !self.visible_spaces.contains_key(&file) {
            // Following the imports may ask again, and then finds nothing.
            self.visible_spaces.insert(file, Vec::new());
            let spaces = self.spaces_seen_by(file);
            self.visible_spaces.insert(file, spaces);
        }
        let seen = &self.visible_spaces[&file];
        let mut owner = table.parent(function);
        if table.def(owner).kind == DefKind::Extension {
            owner = table.parent(owner);
            // One that is a member of a class comes with any receiver of that class.
            if table.def(owner).kind == DefKind::Type {
                return true;
            }
        }
        let namespace = table.space(lookup::enclosing_module(table, owner));
        let imported = namespace.child(table.def(function).name);
        [namespace, table.space(owner), imported]
            .iter()
            .any(|space| seen.contains(space))
    }

    /// The namespaces that `file` is in, and the namespaces, types and functions that it imports.
    fn spaces_seen_by(&mut self, file: FileId) -> Vec<Symbol> {
        let table = self.table;
        let mut spaces = Vec::new();
        for (this, def) in table.defs(file) {
            match (def.kind, table.expr(file, def.value)) {
                (DefKind::Namespace | DefKind::Module, _) => {
                    spaces.push(table.space(this));
                    for &wildcard in table.wildcards(this) {
                        spaces.extend(match self.wildcard_source(wildcard) {
                            Value::Namespace(space) => Some(space),
                            Value::Class(class) => class.instance_def().map(|def| table.space(def)),
                            _ => None,
                        });
                    }
                }
                (DefKind::Alias, &Expr::Path { object, name }) => {
                    if let Value::Namespace(space) = self.evaluate(file, object, Usage::Type) {
                        spaces.push(space.child(name));
                    }
                }
                _ => {}
            }
        }
        spaces
    }
}
