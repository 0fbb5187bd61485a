//! Links each call to what it runs, and says how sure that is.

use super::edges::{End, Linker, confidence};
use super::value::{DefRef, Named, Usage, Value};
use crate::graph::{Confidence, FileId, Wording};
use crate::index::facts::{Def, DefKind, Expr, ExprId, Reference, Role, Visibility};
use crate::index::rules::{MemberScope, Overloading, Subtyping, Typing};
use crate::index::symbol::Symbol;

/// With more candidates than this, a match by name alone says nothing.
const MAX_GUESSES: usize = 3;
/// Looking through more namesakes than this would make common names quadratic.
const MAX_NAMESAKES: usize = 64;

impl Linker<'_, '_> {
    pub fn call(&mut self, from: DefRef, reference: &Reference) {
        let facts = self.table.facts(self.file);
        let Expr::Call {
            callee,
            ref arguments,
        } = *facts.expr(reference.expr)
        else {
            return;
        };
        let site = CallSite {
            from,
            arguments,
            line: reference.line,
        };
        let rules = self.table.rules(self.file);
        let syntax = facts.expr(callee);
        if let Expr::Path { object, name } = *syntax
            && rules.subtyping == Subtyping::Traits
            && let Some(method) = self
                .resolver
                .implementation(self.file, object, name, arguments)
        {
            return self.direct(site, &method);
        }
        // In `f.call(x)` the first alternative is a method of that name, and the second is `f`.
        let is_borrowed = matches!(*syntax, Expr::Either(method, _) if rules.typing == Typing::Unions && !matches!(self.resolver.evaluate(self.file, method, Usage::Call), Value::Named(_)));
        let value = self.resolver.callee(self.file, callee, arguments.len());
        if is_borrowed
            || reference.role == Role::IndirectCall
            || matches!(
                syntax,
                Expr::Call { .. } | Expr::Part { .. } | Expr::ClassOf(_)
            )
        {
            return value
                .alternatives()
                .iter()
                .for_each(|held| self.indirect(site, held.clone()));
        }
        match &value.alternatives()[0] {
            Value::Named(named) if self.is_forwarding(from, named) => {}
            Value::Named(_)
                if let Expr::Member { object, name } = *syntax
                    && rules.typing == Typing::Unions
                    && let Value::Union(receivers) = self.resolver.value(self.file, object) =>
            {
                self.each_receiver(site, &receivers, name)
            }
            Value::Named(named) => self.direct(site, named),
            Value::Class(instance) => {
                if let Value::Instance { def, .. } = **instance {
                    self.direct(site, &Named::new([def], true));
                }
            }
            Value::Unknown => self.guess(site, syntax),
            Value::External {
                owner: Symbol::ANONYMOUS,
                ..
            } if self.is_script => self.guess(site, syntax),
            _ => {}
        }
    }

    /// Whether a trait's method for a library's type calls its namesake, which is then that type's own.
    fn is_forwarding(&self, from: DefRef, callee: &Named) -> bool {
        callee.defs[0] == from
            && self.resolver.implements_trait(from)
            && self.table.extended(self.table.parent(from)).is_none()
    }

    /// Links to the method of each type that the receiver may have.
    fn each_receiver(&mut self, site: CallSite<'_>, receivers: &[Value], name: Symbol) {
        let method =
            |receiver| match self
                .resolver
                .own_member(self.file, receiver, name, Usage::Call)?
            {
                Value::Named(method) => Some(method),
                _ => None,
            };
        let methods: Vec<_> = receivers.iter().filter_map(method).collect();
        // After an interface, a class is one of the many that may implement it.
        let promised = methods.iter().position(|method| {
            self.table
                .def(self.table.parent(method.defs[0]))
                .is_abstract
        });
        for (position, method) in methods.iter().enumerate() {
            if promised.is_none_or(|promised| position <= promised) {
                self.direct(site, method);
            } else {
                self.add(
                    site.from,
                    End::Def(method.defs[0]),
                    Wording::CALLS,
                    Confidence::Ambiguous,
                    site.line,
                );
            }
        }
    }

    fn direct(&mut self, site: CallSite<'_>, named: &Named) {
        let first = named.defs[0];
        match self.table.def(first).kind {
            DefKind::Function => self.best_overload(site, named),
            DefKind::Module => {
                if let Some(Value::Named(exported)) = self.resolver.default_export(first)
                    && self.table.def(exported.defs[0]).kind != DefKind::Module
                {
                    self.direct(site, &exported);
                }
            }
            kind => {
                self.add(
                    site.from,
                    End::Def(first),
                    Wording::CALLS,
                    confidence(named),
                    site.line,
                );
                let held = self.resolver.type_of(Value::Named(named.clone().into()));
                if kind != DefKind::Type {
                    held.alternatives()
                        .iter()
                        .for_each(|held| self.indirect(site, held.clone()));
                } else if let Some(constructors) = self.resolver.as_function(self.file, &held) {
                    self.best_overload(site, &constructors);
                }
            }
        }
    }

    fn best_overload(&mut self, site: CallSite<'_>, function: &Named) {
        let table = self.table;
        let file = self.file;
        let tied = self.resolver.overloads(file, function, site.arguments);
        let best = tied[0];
        let is_free = |def: DefRef| {
            matches!(
                table.def(table.parent(def)).kind,
                DefKind::Module | DefKind::Namespace
            )
        };
        // Free functions of one name, in files that are equally near, are rivals that only a build could decide.
        let is_rival = |other: DefRef| {
            other.file != best.file
                && is_free(other)
                && table.layout.distance(file, other.file) == table.layout.distance(file, best.file)
        };
        // One that was not looked at may fit better, unless it is farther away.
        let may_be_unseen = function.is_partial
            && function.defs.iter().all(|other| {
                table.layout.distance(file, other.file) <= table.layout.distance(file, best.file)
            });
        let certainty = if may_be_unseen
            || tied.iter().any(|&other| is_rival(other))
            || !self.resolver.labels_fit(file, best, site.arguments)
        {
            Confidence::Ambiguous
        } else {
            confidence(function)
        };
        self.add(
            site.from,
            End::Def(best),
            Wording::CALLS,
            certainty,
            site.line,
        );
        let is_possible = |other: &&DefRef| {
            is_rival(**other)
                || table.parent(**other) == table.parent(best)
                || table.facts(other.file).is_conditional
        };
        let cfg_alternatives = Some(table.excluded.cfg_alternatives(table.def(best)))
            .filter(|all| all.len() <= MAX_GUESSES);
        let others = tied[1..]
            .iter()
            .filter(is_possible)
            .chain(cfg_alternatives.unwrap_or_default());
        for &other in others.take(MAX_GUESSES) {
            self.add(
                site.from,
                End::Def(other),
                Wording::CALLS,
                Confidence::Ambiguous,
                site.line,
            );
        }
    }

    /// Links to what a variable holds. It may hold something else when the call runs.
    fn indirect(&mut self, site: CallSite<'_>, held: Value) {
        let target = match self.resolver.type_of(held) {
            Value::Named(function)
                if self.table.def(function.defs[0]).kind == DefKind::Function =>
            {
                function.defs[0]
            }
            Value::Class(instance) if let Value::Instance { def, .. } = *instance => def,
            instance @ Value::Instance { .. }
                if let Some(function) = self.resolver.as_function(self.file, &instance) =>
            {
                function.defs[0]
            }
            _ => return,
        };
        self.add(
            site.from,
            End::Def(target),
            Wording::INDIRECT_CALL,
            Confidence::Inferred,
            site.line,
        );
    }

    /// Counts a call whose callee is unknown, and links it to the few functions that have its name.
    fn guess(&mut self, site: CallSite<'_>, callee: &Expr) {
        let table = self.table;
        let callee = table.facts(self.file).last_resort(callee);
        let Some(name) = callee
            .name()
            .filter(|&name| !table.by_name(name).is_empty())
        else {
            return;
        };
        self.linked.unresolved.push(name);
        let has_receiver = matches!(callee, Expr::Member { .. });
        if table.library(self.file).everyday.contains(&name) {
            return;
        }
        let is_test = |file: FileId| table.files[file.0 as usize].is_test();
        let family = table.rules(self.file).family;
        let may_reach_tests = is_test(self.file);
        let fits = |candidate: &&DefRef| {
            let def = table.def(**candidate);
            let owner = table.def(table.parent(**candidate)).kind;
            let fits_kind = match callee {
                Expr::Name { .. }
                    if table.rules(self.file).member_scope != MemberScope::ImplicitSelf =>
                {
                    owner == DefKind::Module
                }
                _ => matches!(
                    owner,
                    DefKind::Type | DefKind::Extension | DefKind::Variable
                ),
            };
            fits_kind
                && def.kind == DefKind::Function
                && table.rules(candidate.file).family == family
                && (may_reach_tests || !is_test(candidate.file))
                && (table.rules(self.file).overloading == Overloading::None
                    || def.accepts(site.arguments.len()))
        };
        let namesakes = Some(table.by_name(name))
            .filter(|all| all.len() <= MAX_NAMESAKES)
            .unwrap_or_default();
        let candidates: Vec<_> = namesakes
            .iter()
            .filter(fits)
            .take(MAX_GUESSES + 1)
            .collect();
        let can_be_called = |def: &Def| {
            !(has_receiver && def.visibility == Visibility::Internal)
                && site.arguments.len() >= usize::from(def.required)
        };
        if candidates.len() > MAX_GUESSES {
            return;
        }
        for candidate in candidates
            .into_iter()
            .filter(|&&candidate| can_be_called(table.def(candidate)))
        {
            self.add(
                site.from,
                End::Def(*candidate),
                Wording::CALLS,
                Confidence::Ambiguous,
                site.line,
            );
        }
    }
}

#[derive(Clone, Copy)]
struct CallSite<'s> {
    from: DefRef,
    arguments: &'s [ExprId],
    line: u32,
}
