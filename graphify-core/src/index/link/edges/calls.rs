//! Links each call to what it runs, and says how sure that is.

use super::linker::{Linker, Site, confidence};
use crate::graph::{Confidence, EdgeLabel, FileId, Kind};
use crate::index::facts::{DefKind, DefRef, Expr, ExprId, Reference, Role, Visibility};
use crate::index::link::infer::{Candidates, Found, Origin, Value};
use crate::index::link::limits::Limit;
use crate::index::link::lookup::{self, Usage};
use crate::index::link::table::Table;
use crate::index::rules::{Imports, MemberScope, Overloading, Subtyping, Typing};
use crate::index::symbol::Symbol;

pub fn link(linker: &mut Linker<'_, '_>, site: Site, reference: &Reference) {
    if let Expr::Call { callee, arguments } = linker.table.expr(linker.file, reference.expr) {
        let mut call = Call {
            linker,
            site,
            callee: *callee,
            arguments,
        };
        call.link(reference.role);
    }
}

/// A call that is being linked.
struct Call<'l, 't, 'a> {
    linker: &'l mut Linker<'t, 'a>,
    site: Site,
    callee: ExprId,
    arguments: &'a [ExprId],
}

impl Call<'_, '_, '_> {
    fn link(&mut self, role: Role) {
        let file = self.linker.file;
        let rules = self.linker.table.rules(file);
        let syntax = self.linker.table.facts(file).plain_callee(self.callee);
        let inference = &mut self.linker.inference;
        if let Expr::Path { object, name } = *syntax
            && rules.subtyping == Subtyping::Traits
            && let Some(method) = inference.implementation(file, object, name, self.arguments)
        {
            return self.direct(&Candidates::one(method, Found::ByType));
        }

        let is_computed = match *syntax {
            Expr::MethodOrFunction { method, .. } => {
                let method = inference.evaluate(file, method, Usage::Call);
                method.best().is_none()
            }
            Expr::Call { .. } | Expr::Part { .. } => true,
            // Where types are declared, as for `new()`, the class is exactly the one expected.
            Expr::ClassOf(_) => rules.typing != Typing::Declared,
            _ => false,
        };
        let callee = inference.callee(file, self.callee, self.arguments);
        if is_computed || role == Role::IndirectCall {
            if !self.indirect(&callee) {
                self.count_if_unknown(syntax, &callee);
            }
            return;
        }

        match &callee.alternatives()[0] {
            Value::Named(named) if self.is_forwarding(named) => {}
            Value::Named(named) => {
                if let Expr::Member { object, name } = *syntax
                    && rules.typing == Typing::Unions
                    && let Value::Union(receivers) = self.linker.inference.value(file, object)
                {
                    self.each_receiver(&receivers, name);
                } else {
                    self.direct(named);
                }
            }
            Value::Class(instance) => {
                if let Some(class) = instance.instance_def() {
                    self.direct(&Candidates::one(class, Found::ByType));
                }
            }
            Value::Unknown => self.unresolved(syntax),
            Value::External {
                owner: Symbol::ANONYMOUS,
                ..
            } if self.linker.shares_globals => self.unresolved(syntax),
            outside => self.count_if_unknown(syntax, outside),
        }
    }

    /// Counts a call that made no link, unless there is good reason to take it for a library's.
    fn count_if_unknown(&mut self, syntax: &Expr, callee: &Value) {
        let table = self.linker.table;
        let file = self.linker.file;
        let syntax = match *syntax {
            Expr::MethodOrFunction { function, .. } => table.expr(file, function),
            _ => table.facts(file).last_resort(syntax),
        };
        let Some(written) = syntax.name() else { return };
        let inference = &mut self.linker.inference;
        let name = match *callee {
            Value::Unknown => written,
            Value::External {
                name,
                owner,
                origin,
            } => match origin {
                // An import may give it another name, unless it is a default export and has none.
                Origin::Missing if name != Symbol::DEFAULT_EXPORT && name != owner => name,
                Origin::Missing => written,
                Origin::Global if may_be_projects(table, file, name, owner) => name,
                Origin::Global | Origin::Dependency => return,
            },
            Value::Method { ref receiver, name } => {
                let ancestors = inference.ancestors_of(receiver);
                let is_missing = |ancestor: &Value| ancestor.origin() == Some(Origin::Missing);
                // The project has the method, though for another number of arguments, and the
                // receiver has no library's type that could have this one.
                let is_miscounted = receiver.is_known()
                    && !ancestors.iter().any(Value::is_builtin)
                    && table.library(file).method(name).is_none()
                    && inference
                        .evaluate(file, self.callee, Usage::Call)
                        .best()
                        .is_some();
                if !is_miscounted && !ancestors.iter().any(is_missing) {
                    return;
                }
                name
            }
            _ => return,
        };
        self.linker.count_unresolved(name);
    }

    fn add(&mut self, callee: DefRef, confidence: Confidence) {
        self.linker
            .add(self.site, callee, EdgeLabel::CALLS, confidence);
    }

    /// Whether a trait's method for a library's type calls its namesake, which is that type's own.
    fn is_forwarding(&self, callee: &Candidates) -> bool {
        let table = self.linker.table;
        let caller = self.site.from;
        callee.best() == caller
            && lookup::implements_trait(table, caller)
            && table.extended(table.parent(caller)).is_none()
    }

    /// Links to the method of each type that the receiver may have.
    fn each_receiver(&mut self, receivers: &[Value], name: Symbol) {
        let table = self.linker.table;
        let file = self.linker.file;
        // After an interface, a class is one of the many that may implement it.
        let mut follows_interface = false;
        for receiver in receivers {
            let member = self
                .linker
                .inference
                .own_member(file, receiver, name, Usage::Call);
            let Some(Value::Named(method)) = member else {
                continue;
            };
            if follows_interface {
                self.add(method.best(), Confidence::Ambiguous);
            } else {
                self.direct(&method);
                follows_interface = table.def(table.parent(method.best())).is_abstract;
            }
        }
    }

    /// Links to what the call names, and to what runs through that.
    fn direct(&mut self, named: &Candidates) {
        let file = self.linker.file;
        let best = match self.linker.table.expr(file, self.callee) {
            Expr::Specialized { .. } => named.best(),
            _ if self.linker.table.def(named.best()).kind != DefKind::Type => named.best(),
            _ => self.linker.inference.with_arity(named, 0),
        };
        match self.linker.table.def(best).kind {
            DefKind::Function => self.best_overload(named),
            DefKind::Module => {
                let inference = &mut self.linker.inference;
                if let Some(exported) = inference.default_export(best)
                    && inference.as_module(&exported).is_none()
                    && let Value::Named(exported) = exported
                {
                    self.direct(&exported);
                }
            }
            DefKind::Type | DefKind::TypeAlias if self.is_cast(best) => {
                self.linker
                    .add(self.site, best, EdgeLabel::TYPE, confidence(named));
            }
            DefKind::TypeAlias if let Some(class) = self.aliased_class(best) => {
                self.linker
                    .add(self.site, best, EdgeLabel::TYPE, confidence(named));
                self.direct(&Candidates::one(class, named.found));
            }
            kind => {
                if self.is_for_other_builds(best) {
                    self.add(best, Confidence::Ambiguous);
                } else {
                    self.add(best, confidence(named));
                }
                let held = match kind {
                    DefKind::Type => Value::Class(Value::instance(best).into()),
                    _ => self.linker.inference.type_of(named.clone().into()),
                };
                if kind != DefKind::Type {
                    let def = self.linker.table.def(best);
                    if !self.indirect(&held) && !def.is_node() && !held.is_known() {
                        self.linker.count_unresolved(def.name);
                    }
                } else if let Some(constructors) = self.linker.inference.as_function(file, &held)
                    && self.may_call_any(&constructors)
                {
                    self.best_overload(&constructors);
                }
            }
        }
    }

    /// Whether what looks like a call of a type, as `(Width)(a + b)` does, only converts a value.
    fn is_cast(&mut self, ty: DefRef) -> bool {
        let table = self.linker.table;
        let file = self.linker.file;
        if table.rules(file).imports != Imports::Textual {
            return false;
        }
        let def = table.def(ty);
        let class = self.linker.inference.type_of(Value::named(ty));
        let has_constructor = self.linker.inference.as_function(file, &class).is_some();
        def.is_shown_as(Kind::Enum) || def.kind == DefKind::TypeAlias && !has_constructor
    }

    /// The class that a call of `alias` makes an instance of. Without overloading, it may only convert.
    fn aliased_class(&mut self, alias: DefRef) -> Option<DefRef> {
        let table = self.linker.table;
        let Value::Class(instance) = self.linker.inference.type_of(Value::named(alias)) else {
            return None;
        };
        let has_overloading = table.rules(self.linker.file).overloading != Overloading::None;
        let class = instance.instance_def()?;
        (has_overloading && table.def(class).kind == DefKind::Type).then_some(class)
    }

    /// Whether the receiver is `const`. A bare name is taken for a member of the caller's class.
    fn has_constant_receiver(&self) -> bool {
        let table = self.linker.table;
        let mut expr = self.callee;
        loop {
            expr = match *table.expr(self.linker.file, expr) {
                Expr::Constant(_) => return true,
                Expr::Member { object: inner, .. }
                | Expr::Part { of: inner, .. }
                | Expr::Else(inner, _)
                | Expr::Either(inner, _)
                | Expr::Call { callee: inner, .. } => inner,
                Expr::Name { .. } => return table.def(self.site.from).is_const,
                _ => return false,
            };
        }
    }

    /// Whether one of some constructors may run. A struct also has one that nobody wrote.
    fn may_call_any(&self, constructors: &Candidates) -> bool {
        let table = self.linker.table;
        let mut all = constructors.all().iter();
        !table.rules(self.linker.file).overloading.counts_arguments()
            || all.any(|&one| table.def(one).accepts(self.arguments.len()))
    }

    /// Whether only other builds than this call's define `callee`, so that here it is the system's.
    fn is_for_other_builds(&self, callee: DefRef) -> bool {
        let table = self.linker.table;
        let file = self.linker.file;
        let owner = table.parent(callee);
        let def = table.def(callee);
        if table.facts(file).is_inactive_at(self.site.line) {
            return false;
        }
        // Such an extension stands in for a method that an older library lacks.
        if def.takes_receiver
            && let Some(info) = &def.info
        {
            return table.facts(callee.file).is_inactive_at(info.lines.name);
        }
        if table.rules(file).imports != Imports::Textual
            || !table.is_inactive(callee, file)
            || !matches!(table.def(owner).kind, DefKind::Module | DefKind::Namespace)
            || def.kind.is_type()
        {
            return false;
        }
        // What this build declares is the project's own, wherever it is defined.
        let declared = table.members_near(table.space(owner), def.name, file);
        declared.iter().all(|&def| table.is_inactive(def, file))
    }

    /// Links to the overload that fits best, and ambiguously to those that may be meant instead.
    fn best_overload(&mut self, functions: &Candidates) {
        let table = self.linker.table;
        let file = self.linker.file;
        let mut tied = self
            .linker
            .inference
            .best_overloads(file, functions, self.arguments);
        if tied.all().len() > 1 && tied.all().iter().any(|&def| table.def(def).is_const) {
            let is_const = self.has_constant_receiver();
            tied.sort_by_key(|&def| table.def(def).is_const != is_const);
        }
        let inference = &mut self.linker.inference;
        let best = tied.best();
        let distance = |def: DefRef| table.distance(file, def.file);

        // Only a build could decide between free functions in files that are equally near, unless
        // just one of them is included.
        let all = tied.all().iter();
        let included: Vec<_> = all.filter(|def| inference.is_included(def.file)).collect();
        let is_twin = |other: DefRef| {
            let owner = table.def(table.parent(other));
            other.file != best.file
                && matches!(owner.kind, DefKind::Module | DefKind::Namespace)
                && distance(other) == distance(best)
                && included.contains(&&other) == included.contains(&&best)
        };
        // One that was not looked at may fit better, unless it is farther away.
        let may_be_unseen = functions.is_partial
            && functions
                .all()
                .iter()
                .all(|&other| distance(other) <= distance(best));
        let is_doubtful = may_be_unseen
            || tied.all().iter().any(|&other| is_twin(other))
            || !inference.labels_fit(file, best, self.arguments)
            || self.is_for_other_builds(best);
        if is_doubtful {
            self.add(best, Confidence::Ambiguous);
        } else {
            self.add(best, confidence(functions));
        }

        let runners_up = tied.all()[1..].iter().filter(|&&other| {
            is_twin(other)
                || table.parent(other) == table.parent(best)
                || table.facts(other.file).is_conditional
        });
        let mut in_other_builds = table.cfg_alternatives(best);
        if !Limit::Guesses.allows(in_other_builds.len()) {
            in_other_builds = &[];
        }
        for &other in runners_up
            .chain(in_other_builds)
            .take(Limit::Guesses.value())
        {
            self.add(other, Confidence::Ambiguous);
        }
    }

    /// Links to what a variable holds, and says whether that is known. It may hold something else
    /// when the call runs.
    fn indirect(&mut self, callee: &Value) -> bool {
        let mut is_known = false;
        for alternative in callee.alternatives() {
            if let Some(target) = self.held_function(alternative) {
                let label = EdgeLabel::INDIRECT_CALL;
                self.linker
                    .add(self.site, target, label, Confidence::Inferred);
                is_known = true;
            }
        }
        is_known
    }

    fn held_function(&mut self, callee: &Value) -> Option<DefRef> {
        let inference = &mut self.linker.inference;
        match inference.type_of(callee.clone()) {
            Value::Class(instance) => instance.instance_def(),
            held @ (Value::Named(_) | Value::Instance { .. }) => {
                Some(inference.as_function(self.linker.file, &held)?.best())
            }
            _ => None,
        }
    }

    /// Counts a call whose callee is unknown, and links it to the few functions that have its name.
    fn unresolved(&mut self, syntax: &Expr) {
        let table = self.linker.table;
        let file = self.linker.file;
        let syntax = table.facts(file).last_resort(syntax);
        let Some(name) = syntax.name() else { return };
        let count = table.count_by_name(name);
        if count == 0 {
            return;
        }
        self.linker.linked.unresolved.push(name);
        if table.library(file).is_everyday(name) || !Limit::Namesakes.allows(count) {
            return;
        }
        let namesakes = table.by_name(name);

        let mut guesses = namesakes.to_vec();
        guesses.retain(|&namesake| self.is_plausible(syntax, namesake));
        if !Limit::Guesses.allows(guesses.len()) {
            return;
        }
        let has_receiver = matches!(syntax, Expr::Member { .. });
        for guess in guesses {
            let def = table.def(guess);
            let is_hidden = has_receiver && def.visibility == Visibility::Internal;
            if !is_hidden && self.arguments.len() >= usize::from(def.required) {
                self.add(guess, Confidence::Ambiguous);
            }
        }
    }

    /// Whether a call that is written as `syntax` could be of `namesake`.
    fn is_plausible(&self, syntax: &Expr, namesake: DefRef) -> bool {
        let table = self.linker.table;
        let file = self.linker.file;
        let rules = table.rules(file);
        let def = table.def(namesake);
        let owner = table.def(table.parent(namesake)).kind;
        let is_free_call =
            matches!(syntax, Expr::Name { .. }) && rules.member_scope != MemberScope::ImplicitSelf;
        let has_fitting_owner = if is_free_call {
            owner == DefKind::Module
        } else {
            matches!(
                owner,
                DefKind::Type | DefKind::Extension | DefKind::Variable
            )
        };
        has_fitting_owner
            && def.kind == DefKind::Function
            && table.rules(namesake.file).family == rules.family
            && (table.is_test(file) || !table.is_test(namesake.file))
            && (rules.overloading == Overloading::None || def.accepts(self.arguments.len()))
    }
}

/// Whether `owner.name`, or a bare `name`, that no scope defines may be the project's all the same,
/// as it is where a build tool adds the import.
fn may_be_projects(table: &Table<'_>, file: FileId, name: Symbol, owner: Symbol) -> bool {
    let root = match owner {
        Symbol::ANONYMOUS => name,
        _ => owner,
    };
    let is_importable = |&def: &DefRef| {
        let scope = table.def(table.parent(def));
        matches!(scope.kind, DefKind::Module | DefKind::Namespace)
            && table.rules(def.file).family == table.rules(file).family
    };
    let namesakes = table.by_name(root).iter();
    table.library(file).function(root).is_none()
        && namesakes.take(Limit::Namesakes.value()).any(is_importable)
}
