//! Finds what a bare name means, from the inside of a scope outwards.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Resolver;
use super::table::{MAX_OVERLOADS, own_space};
use super::value::{DefRef, Named, Value, Want};
use crate::index::facts::{DefId, Form, Reach};
use crate::index::symbol::Symbol;

impl Resolver<'_> {
    pub fn lookup(&mut self, start: DefRef, name: Symbol, want: Want) -> Value {
        let (table, file) = (self.table, start.file);
        let rules = table.rules(file);
        let (mut scope, mut is_in_function, mut innermost_type) = (start, false, None);
        loop {
            let own = || table.nested(scope, name).iter().copied();
            let found = match self.def(scope).form {
                Form::Module | Form::Namespace => self.in_module(scope, name, want, Reach::Outside),
                Form::Type | Form::Extension | Form::Variant => {
                    let is_visible =
                        rules.implicit_self || rules.class_body_scope && !is_in_function;
                    let declared = own().filter(|&def| {
                        matches!(table.def(def).form, Form::TypeParam | Form::Alias)
                            || is_visible && !rules.implicit_self
                    });
                    self.choose(declared, want).or_else(|| {
                        let this = rules.implicit_self.then(|| self.own_instance(scope))?;
                        innermost_type.get_or_insert_with(|| this.clone());
                        self.in_instance(file, &this, name, want, false)
                    })
                }
                Form::Function | Form::Property | Form::TypeAlias => {
                    is_in_function = true;
                    // A function may also have members, which are not in scope in its body.
                    let nested = own().filter(|&def| {
                        let member = table.def(def);
                        table.parent(def) == scope
                            && (member.form != Form::Variable || member.card.is_some())
                    });
                    self.choose(nested, want)
                        .or_else(|| self.in_wildcards(scope, name, want))
                }
                _ => None,
            };
            if let Some(found) = found {
                return found;
            } else if scope.id == DefId::FILE {
                break;
            }
            scope = table.parent(scope);
        }
        let inherited = |resolver: &mut Self| {
            let this = innermost_type.filter(|_| want == Want::Call)?;
            match this {
                Value::Instance { def, .. }
                    if rules.mixins
                        && let Some(method) = resolver.in_hosts(def, name) =>
                {
                    Some(method)
                }
                _ => table
                    .library(file)
                    .method(name)
                    .and_then(|_| resolver.member(file, &this, name, want).known()),
            }
        };
        let global = self.in_space(Symbol::of(rules.family), name, want);
        global
            .or_else(|| inherited(self))
            .unwrap_or(Value::Foreign {
                name,
                owner: Symbol::ANONYMOUS,
            })
    }

    /// An instance of a type, or of what an extension extends, with its parameters left open.
    pub fn own_instance(&mut self, owner: DefRef) -> Value {
        let def = self.def(owner);
        if def.form != Form::Extension {
            return Value::instance(owner);
        }
        let extended = self.evaluate(owner.file, def.value, Want::Type);
        self.instance_of(owner.file, extended, &[])
    }

    /// A member of a file, a module or a namespace, be it defined or imported there, unless it is `hidden`.
    pub fn in_module(
        &mut self,
        module: DefRef,
        name: Symbol,
        want: Want,
        hidden: Reach,
    ) -> Option<Value> {
        let (table, own, shared) = (self.table, own_space(module), self.table.space(module));
        let visible = table
            .members_near(own, name, self.file)
            .iter()
            .copied()
            .filter(|&def| table.def(def).reach != hidden);
        let defined = self.choose(visible, want);
        // A module of that name yields to a function that a wildcard brings, as after `mod f; use f::*`.
        if defined
            .as_ref()
            .is_some_and(|defined| self.rank(defined, want) > Rank::Unfit)
        {
            return defined;
        }
        let found = (shared != own)
            .then(|| self.in_space(shared, name, want))
            .flatten();
        let is_exported = |def: &DefRef| table.def(*def).reach == Reach::Outside;
        let has_wildcards = hidden != Reach::Outside
            || !table.wildcards.of(module).first().is_some_and(is_exported);
        found
            .or_else(|| has_wildcards.then(|| self.in_wildcards(module, name, want))?)
            .or(defined)
    }

    pub fn in_space(&mut self, space: Symbol, name: Symbol, want: Want) -> Option<Value> {
        let defs = self
            .table
            .members_near(space, name, self.file)
            .iter()
            .copied();
        self.choose(defs, want)
            .or_else(|| self.table.namespace(space, name))
    }

    /// What a module stands for when it is called or instantiated.
    pub fn default_export(&mut self, module: DefRef) -> Option<Value> {
        let defs = self
            .table
            .members(own_space(module), Symbol::DEFAULT_EXPORT)
            .iter()
            .copied();
        let is_itself =
            |value: &Value| matches!(value, Value::Named(named) if named.defs[0] == module);
        self.choose(defs, Want::Any)
            .filter(|value| !is_itself(value))
    }

    /// Of the definitions that share a name, those that fit the use best. Aliases are followed.
    pub fn choose(
        &mut self,
        candidates: impl Iterator<Item = DefRef>,
        want: Want,
    ) -> Option<Value> {
        let (mut defined, mut defined_rank) = (Named::new([], false), None);
        let (mut aliased, mut count) = (None, 0);
        for candidate in candidates {
            count += 1;
            let def = self.def(candidate);
            let is_built = !self.table.excluded.hides(candidate, self.file);
            let merit = |rank| (rank > Rank::Unfit, is_built, rank);
            if matches!(def.form, Form::Alias | Form::Submodule) {
                let value = self.evaluate(candidate.file, def.value, want);
                let rank = merit(self.rank(&value, want));
                if value.is_known() && aliased.as_ref().is_none_or(|(best, _)| rank > *best) {
                    aliased = Some((rank, value));
                } else if let (Some((_, Value::Named(earlier))), Value::Named(more)) =
                    (&mut aliased, &value)
                    && self.table.rules(candidate.file).overloads
                    && [earlier.defs[0], more.defs[0]]
                        .iter()
                        .all(|&def| self.def(def).form == Form::Function)
                {
                    Rc::make_mut(earlier).defs.extend(more.defs.iter().copied());
                }
                continue;
            }
            let rank = Some(merit(self.rank_def(candidate, want)));
            match rank.cmp(&defined_rank) {
                Ordering::Greater => {
                    (defined, defined_rank) = (Named::new([candidate], false), rank)
                }
                Ordering::Equal => defined.defs.push(candidate),
                Ordering::Less => {}
            }
        }
        if aliased.as_ref().map(|(rank, _)| *rank) > defined_rank {
            return aliased.map(|(_, value)| value);
        }
        defined_rank?;
        defined.is_partial = count >= MAX_OVERLOADS;
        if defined
            .defs
            .iter()
            .any(|def| def.file != defined.defs[0].file)
        {
            defined
                .defs
                .sort_by_cached_key(|def| self.table.layout.distance(self.file, def.file));
        }
        Some(Value::Named(Rc::new(defined)))
    }

    fn rank(&self, value: &Value, want: Want) -> Rank {
        match value {
            Value::Named(named) => self.rank_def(named.defs[0], want),
            _ => Rank::Outside,
        }
    }

    fn rank_def(&self, this: DefRef, want: Want) -> Rank {
        let def = self.def(this);
        let is_variable = matches!(def.form, Form::Variable | Form::Property);
        match (want, def.form) {
            (Want::Call, Form::Module) | (Want::Type, Form::Function) => Rank::Unfit,
            (Want::Type, Form::Module) => Rank::Best,
            (_, Form::Module) => Rank::Possible,
            (Want::Call | Want::Value, Form::Type | Form::TypeAlias) if def.is_abstract => {
                Rank::Possible
            }
            // A prototype yields to the definition.
            (_, Form::Function) if def.card.is_none() || def.is_prototype => Rank::Good,
            (_, Form::Function) if self.implements_trait(this) => Rank::Good,
            (Want::Type, _) if is_variable => Rank::Possible,
            (Want::Value, Form::Variable) if self.table.rules(this.file).separate_members => {
                Rank::Best
            }
            (_, Form::Variable) => Rank::Good,
            _ => Rank::Best,
        }
    }
}

/// How well a definition fits a use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Unfit,
    Outside,
    Possible,
    Good,
    Best,
}
