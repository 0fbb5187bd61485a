//! Finds what a bare name means, from the inside of a scope outwards.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Resolver;
use super::table::{MAX_OVERLOADS, own_space};
use super::value::{DefRef, Named, Usage, Value};
use crate::index::facts::{DefId, DefKind, Visibility};
use crate::index::rules::{MemberNames, MemberScope, Overloading, Subtyping};
use crate::index::symbol::Symbol;

impl Resolver<'_> {
    pub fn lookup(&mut self, start: DefRef, name: Symbol, usage: Usage) -> Value {
        let table = self.table;
        let file = start.file;
        let rules = table.rules(file);
        let mut scope = start;
        let mut is_in_function = false;
        let mut innermost_type = None;
        loop {
            let own = || table.nested(scope, name).iter().copied();
            let found = match self.def(scope).kind {
                DefKind::Module | DefKind::Namespace => {
                    self.in_module(scope, name, usage, Visibility::ExportOnly)
                }
                DefKind::Type | DefKind::Extension | DefKind::Variant => {
                    let is_visible = rules.member_scope == MemberScope::ImplicitSelf
                        || rules.member_scope == MemberScope::ClassBody && !is_in_function;
                    let declared = own().filter(|&def| {
                        matches!(table.def(def).kind, DefKind::TypeParam | DefKind::Alias)
                            || is_visible && rules.member_scope != MemberScope::ImplicitSelf
                    });
                    self.choose(declared, usage).or_else(|| {
                        let this = (rules.member_scope == MemberScope::ImplicitSelf)
                            .then(|| self.own_instance(scope))?;
                        innermost_type.get_or_insert_with(|| this.clone());
                        self.in_instance(file, &this, name, usage, false)
                    })
                }
                DefKind::Function | DefKind::Property | DefKind::TypeAlias => {
                    is_in_function = true;
                    // A function may also have members, which are not in scope in its body.
                    let nested = own().filter(|&def| {
                        let member = table.def(def);
                        table.parent(def) == scope
                            && (member.kind != DefKind::Variable || member.info.is_some())
                    });
                    self.choose(nested, usage)
                        .or_else(|| self.in_wildcards(scope, name, usage))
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
            let this = innermost_type.filter(|_| usage == Usage::Call)?;
            match this {
                Value::Instance { def, .. }
                    if rules.subtyping == Subtyping::Mixins
                        && let Some(method) = resolver.in_includers(def, name) =>
                {
                    Some(method)
                }
                _ => table
                    .library(file)
                    .method(name)
                    .and_then(|_| resolver.member(file, &this, name, usage).known()),
            }
        };
        let global = self.in_space(Symbol::of(rules.family), name, usage);
        global
            .or_else(|| inherited(self))
            .unwrap_or(Value::External {
                name,
                owner: Symbol::ANONYMOUS,
            })
    }

    /// An instance of a type, or of what an extension extends, with its parameters left open.
    pub fn own_instance(&mut self, owner: DefRef) -> Value {
        let def = self.def(owner);
        if def.kind != DefKind::Extension {
            return Value::instance(owner);
        }
        let extended = self.evaluate(owner.file, def.value, Usage::Type);
        self.instance_of(owner.file, extended, &[])
    }

    /// A member of a file, a module or a namespace, be it defined or imported there, unless it is `hidden`.
    pub fn in_module(
        &mut self,
        module: DefRef,
        name: Symbol,
        usage: Usage,
        hidden: Visibility,
    ) -> Option<Value> {
        let table = self.table;
        let own = own_space(module);
        let shared = self.table.space(module);
        let visible = table
            .members_near(own, name, self.file)
            .iter()
            .copied()
            .filter(|&def| table.def(def).visibility != hidden);
        let defined = self.choose(visible, usage);
        // A module of that name yields to a function that a wildcard brings, as after `mod f; use f::*`.
        if defined
            .as_ref()
            .is_some_and(|defined| self.rank(defined, usage) > Rank::Unfit)
        {
            return defined;
        }
        let found = (shared != own)
            .then(|| self.in_space(shared, name, usage))
            .flatten();
        let is_exported = |def: &DefRef| table.def(*def).visibility == Visibility::ExportOnly;
        let has_wildcards = hidden != Visibility::ExportOnly
            || !table.wildcards.of(module).first().is_some_and(is_exported);
        found
            .or_else(|| has_wildcards.then(|| self.in_wildcards(module, name, usage))?)
            .or(defined)
    }

    pub fn in_space(&mut self, space: Symbol, name: Symbol, usage: Usage) -> Option<Value> {
        let defs = self
            .table
            .members_near(space, name, self.file)
            .iter()
            .copied();
        self.choose(defs, usage)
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
        self.choose(defs, Usage::Any)
            .filter(|value| !is_itself(value))
    }

    /// Of the definitions that share a name, those that fit the use best. Aliases are followed.
    pub fn choose(
        &mut self,
        candidates: impl Iterator<Item = DefRef>,
        usage: Usage,
    ) -> Option<Value> {
        let mut defined = Named::new([], false);
        let mut defined_rank = None;
        let mut aliased = None;
        let mut count = 0;
        for candidate in candidates {
            count += 1;
            let def = self.def(candidate);
            let is_built = !self.table.excluded.hides(candidate, self.file);
            let merit = |rank| (rank > Rank::Unfit, is_built, rank);
            if matches!(def.kind, DefKind::Alias | DefKind::Submodule) {
                let value = self.evaluate(candidate.file, def.value, usage);
                let rank = merit(self.rank(&value, usage));
                if value.is_known() && aliased.as_ref().is_none_or(|(best, _)| rank > *best) {
                    aliased = Some((rank, value));
                } else if let (Some((_, Value::Named(earlier))), Value::Named(more)) =
                    (&mut aliased, &value)
                    && self.table.rules(candidate.file).overloading != Overloading::None
                    && [earlier.defs[0], more.defs[0]]
                        .iter()
                        .all(|&def| self.def(def).kind == DefKind::Function)
                {
                    Rc::make_mut(earlier).defs.extend(more.defs.iter().copied());
                }
                continue;
            }
            let rank = Some(merit(self.rank_def(candidate, usage)));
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

    fn rank(&self, value: &Value, usage: Usage) -> Rank {
        match value {
            Value::Named(named) => self.rank_def(named.defs[0], usage),
            _ => Rank::Outside,
        }
    }

    fn rank_def(&self, this: DefRef, usage: Usage) -> Rank {
        let def = self.def(this);
        let is_variable = matches!(def.kind, DefKind::Variable | DefKind::Property);
        match (usage, def.kind) {
            (Usage::Call, DefKind::Module) | (Usage::Type, DefKind::Function) => Rank::Unfit,
            (Usage::Type, DefKind::Module) => Rank::Best,
            (_, DefKind::Module) => Rank::Possible,
            (Usage::Call | Usage::Value, DefKind::Type | DefKind::TypeAlias) if def.is_abstract => {
                Rank::Possible
            }
            // A prototype yields to the definition.
            (_, DefKind::Function) if def.info.is_none() || def.is_prototype => Rank::Good,
            (_, DefKind::Function) if self.implements_trait(this) => Rank::Good,
            (Usage::Type, _) if is_variable => Rank::Possible,
            (Usage::Value, DefKind::Variable)
                if self.table.rules(this.file).member_names == MemberNames::Separate =>
            {
                Rank::Best
            }
            (_, DefKind::Variable) => Rank::Good,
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
