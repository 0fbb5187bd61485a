//! Walks the scopes that name lookup lists, and follows the imports that it meets there.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Inference;
use super::memo::Question;
use super::value::{Candidates, Found, Origin, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Visibility};
use crate::index::link::limits::Limit;
use crate::index::link::lookup::{self, Fitness, Rank, Scope, Usage};
use crate::index::link::table::{nearest, own_space};
use crate::index::rules::{FileScope, Imports, Overloading, Subtyping};
use crate::index::symbol::Symbol;

/// From where a module's members are named.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Inside,
    Outside,
}

impl Access {
    fn sees(self, visibility: Visibility) -> bool {
        match self {
            Self::Inside => visibility != Visibility::ExportOnly,
            Self::Outside => visibility != Visibility::Internal,
        }
    }
}

impl Inference<'_> {
    /// What a bare name means in the scope `start`.
    pub(super) fn resolve_name(&mut self, start: DefRef, name: Symbol, usage: Usage) -> Value {
        self.search_scopes(start, name, usage, None)
    }

    /// As [`Self::resolve_name`], passing over functions that do not take `count` arguments.
    pub(super) fn search_scopes(
        &mut self,
        start: DefRef,
        name: Symbol,
        usage: Usage,
        count: Option<usize>,
    ) -> Value {
        let table = self.table;
        let file = start.file;
        let accepts = |inference: &Self, found: &Value| match (found, count) {
            (Value::Named(functions), Some(count)) => inference.any_accepts(functions, count),
            _ => true,
        };
        let mut innermost_receiver = None;
        for scope in lookup::scopes(table, start) {
            let found = match scope {
                Scope::Body(function) => self.choose(lookup::in_body(table, function, name), usage),
                Scope::Wildcards(function) => self.in_wildcards(function, name, usage),
                Scope::TypeBody {
                    owner,
                    sees_members,
                } => self.choose(
                    lookup::in_type_body(table, owner, name, sees_members),
                    usage,
                ),
                Scope::Receiver(owner) => {
                    let receiver = self.own_instance(owner);
                    let member = match receiver {
                        // The function is defined outside its namespace, as `void shop::open()` is.
                        Value::Namespace(space) => self.in_space(space, name, usage),
                        _ => self.in_instance(file, &receiver, name, usage, Found::ByName),
                    };
                    let found = match member {
                        Some(member) if accepts(self, &member) => Some(member),
                        _ => self.implicit_extension(file, &receiver, name, usage),
                    };
                    innermost_receiver.get_or_insert(receiver);
                    found
                }
                Scope::Module(module) => self.in_module(module, name, usage, Access::Inside),
                Scope::Root => self.in_space(table.root_space(file), name, usage),
            };
            if let Some(found) = found
                && accepts(self, &found)
            {
                return found;
            }
        }
        if let Some(prelude) = table.facts(file).prelude
            && let Some(module) = self.evaluate(file, prelude, Usage::Type).best()
            && let Some(found) = self.in_module(module, name, usage, Access::Outside)
        {
            return found;
        }
        if let Some(receiver) = innermost_receiver
            && let Some(member) = self.undeclared_member(file, &receiver, name, usage)
        {
            return member;
        }
        Value::External {
            name,
            owner: Symbol::ANONYMOUS,
            origin: Origin::Global,
        }
    }

    /// An extension function of a receiver that is not written. One that also takes its receiver as
    /// an argument is called that way instead.
    fn implicit_extension(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        if matches!(
            receiver,
            Value::Unknown | Value::Class(_) | Value::Namespace(_) | Value::External { .. }
        ) {
            return None;
        }
        let found = self.extension(file, receiver, name, usage)?;
        let function = self.def(found.best()?);
        if function.takes_receiver {
            None
        } else {
            Some(found)
        }
    }

    /// A member that the receiver's type does not declare: an includer's, or a library's.
    fn undeclared_member(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        if usage != Usage::Type && self.base_member(file, receiver, name).is_some() {
            return self.member(file, receiver, name, usage).known();
        }
        if usage != Usage::Call {
            return None;
        }
        if self.table.rules(file).subtyping == Subtyping::Mixins
            && let Some(mixin) = receiver.instance_def()
            && let Some(method) = self.in_includers(mixin, name)
        {
            return Some(method);
        }
        self.table.library(file).method(name)?;
        self.member(file, receiver, name, Usage::Call).known()
    }

    /// The method `name`, if all includers of `mixin` that have one have the same.
    fn in_includers(&mut self, mixin: DefRef, name: Symbol) -> Option<Value> {
        let table = self.table;
        if table.library(mixin.file).is_everyday(name) {
            return None;
        }
        let includers = table.includers(table.space(mixin));
        let mut agreed: Option<Value> = None;
        for &includer in nearest(includers, mixin.file, Limit::Includers) {
            let Some(method) = self.method(includer.file, &Value::instance(includer), name) else {
                continue;
            };
            if !agreed.get_or_insert(method.clone()).is_like(&method) {
                return None;
            }
        }
        agreed
    }

    /// A member of a file, a module or a namespace, be it defined or imported there.
    pub(super) fn in_module(
        &mut self,
        module: DefRef,
        name: Symbol,
        usage: Usage,
        access: Access,
    ) -> Option<Value> {
        let table = self.table;
        let is_visible = |def: &DefRef| access.sees(table.def(*def).visibility);
        let own = own_space(module);
        let members = table.members_near(own, name, self.origin);
        let defined = self.choose(members.iter().copied().filter(is_visible), usage);
        // What is unfit is the last resort: after `mod f; use f::*`, `f()` is the imported function.
        if let Some(value) = &defined
            && self.rank(value, usage) > Rank::Unfit
            && !self.is_stand_in(value)
        {
            return defined;
        }
        let shared = table.space(module);
        let in_shared = (shared != own).then(|| self.in_space(shared, name, usage));
        let in_shared = in_shared.flatten();
        // The static functions of a source that is included stand behind their prototypes.
        let is_prototype = |def| table.def(def).is_function_prototype();
        if let Some(found) = &in_shared
            && !found.best().is_some_and(is_prototype)
        {
            return in_shared;
        }
        // `export * from` brings nothing into the module itself.
        let sees_wildcards =
            access == Access::Outside || table.wildcards(module).first().is_none_or(is_visible);
        let imported = sees_wildcards.then(|| self.in_wildcards(module, name, usage));
        let is_defined = |found: &Value| found.best().is_some_and(|def| !is_prototype(def));
        let imported = imported.flatten();
        let imported = imported.filter(|found| in_shared.is_none() || is_defined(found));
        imported.or(in_shared).or(defined)
    }

    /// Whether a file's own definition is one that only other builds have, so that it hides no other file's.
    fn is_stand_in(&self, own: &Value) -> bool {
        let table = self.table;
        let is_inactive = |def| table.is_inactive(def, self.origin);
        table.rules(self.origin).imports == Imports::Textual && own.best().is_some_and(is_inactive)
    }

    /// A member of a namespace, or a namespace inside it.
    pub(super) fn in_space(&mut self, space: Symbol, name: Symbol, usage: Usage) -> Option<Value> {
        let members = self.table.members_near(space, name, self.origin);
        if let Some(found) = self.choose(members.iter().copied(), usage) {
            return Some(found);
        }
        let inner = space.child(name);
        if self.table.is_namespace(inner) {
            return Some(Value::Namespace(inner));
        }
        None
    }

    fn in_wildcards(&mut self, scope: DefRef, name: Symbol, usage: Usage) -> Option<Value> {
        if self.table.wildcards(scope).is_empty() || !self.table.has_name(name) {
            return None;
        }
        let question = Question::Imported(scope, name, usage);
        self.remember(question, |inference| {
            inference.search_wildcards(scope, name, usage)
        })
        .known()
    }

    fn search_wildcards(&mut self, scope: DefRef, name: Symbol, usage: Usage) -> Value {
        let table = self.table;
        let rules = table.rules(scope.file);
        let mut fallback = None;
        for wildcard in table.wildcards_for(scope, name) {
            let source = self.wildcard_source(wildcard);
            // The members of a module's default export are not among what it brings.
            let found = match self.as_module(&source) {
                Some(module) => self.in_module(module, name, usage, Access::Outside),
                None => self
                    .project_member(scope.file, &source, name, usage)
                    .or_else(|| self.implicit_extension(scope.file, &source, name, usage)),
            };
            let Some(found) = found else { continue };
            // Importing a namespace brings its types, but not the namespaces inside it.
            if let (Value::Namespace(_), Value::Namespace(_)) = (&source, &found)
                && rules.file_scope == FileScope::Global
                && rules.imports == Imports::Named
            {
                continue;
            }
            // What one module imports for its own use does not hide what another defines.
            let is_external = matches!(found, Value::External { .. });
            if !is_external && !table.is_inactive(wildcard, self.origin) {
                return found;
            }
            fallback.get_or_insert(found);
        }
        fallback.unwrap_or_default()
    }

    /// The module, namespace or type whose members a wildcard imports.
    pub fn wildcard_source(&mut self, wildcard: DefRef) -> Value {
        let source = self.evaluate(wildcard.file, self.def(wildcard).value, Usage::Type);
        self.type_of(source)
    }

    pub fn as_module(&self, value: &Value) -> Option<DefRef> {
        let def = value.best();
        def.filter(|&def| self.def(def).kind == DefKind::Module)
    }

    /// What a module stands for when it is called or instantiated.
    pub fn default_export(&mut self, module: DefRef) -> Option<Value> {
        let defs = self
            .table
            .members(own_space(module), Symbol::DEFAULT_EXPORT);
        let exported = self.choose(defs.iter().copied(), Usage::Any);
        exported.filter(|value| value.best() != Some(module))
    }

    /// Of the definitions that share a name, those that fit the use best. Aliases are followed.
    pub(super) fn choose(
        &mut self,
        defs: impl Iterator<Item = DefRef>,
        usage: Usage,
    ) -> Option<Value> {
        let table = self.table;
        let mut defined: Option<(Fitness, Candidates)> = None;
        let mut aliased: Option<(Fitness, Value)> = None;
        let mut count = 0;
        for def in defs {
            count += 1;
            if matches!(self.def(def).kind, DefKind::Alias | DefKind::Submodule) {
                self.follow_alias(def, usage, &mut aliased);
                continue;
            }
            let fitness = lookup::fitness(table, def, self.origin, lookup::rank(table, def, usage));
            match defined.as_mut().map(|(best, all)| (fitness.cmp(best), all)) {
                Some((Ordering::Less, _)) => {}
                Some((Ordering::Equal, all)) => all.push(def),
                _ => defined = Some((fitness, Candidates::one(def, Found::ByName))),
            }
        }

        if let Some((fitness, value)) = aliased
            && defined.as_ref().is_none_or(|(best, _)| fitness > *best)
        {
            return Some(value);
        }
        let (_, mut candidates) = defined?;
        candidates.is_partial = count >= Limit::Overloads.value();
        let first_file = candidates.best().file;
        if candidates.all().iter().any(|def| def.file != first_file) {
            self.keep_reachable(&mut candidates);
            candidates.sort_by_key(|def| {
                (
                    !self.is_included(def.file),
                    table.distance(self.origin, def.file),
                )
            });
        }
        Some(candidates.into())
    }

    /// Whether the file being linked includes `file`. Known once a name has had candidates in several.
    pub fn is_included(&self, file: FileId) -> bool {
        self.included
            .as_ref()
            .is_some_and(|included| included.contains(&file))
    }

    /// The included macro that gives the name of `function` to another function, if there is one.
    pub(super) fn renaming_macro(&mut self, function: DefRef) -> Option<Value> {
        let table = self.table;
        let origin = self.origin;
        let name = self.def(function).name;
        for &rival in table.members_near(table.root_space(origin), name, origin) {
            // The function's own file has taken the macro back.
            if self.def(rival).kind != DefKind::Variable
                || function.file == origin
                || table.is_inactive(rival, origin)
            {
                continue;
            }
            let included = self
                .included
                .get_or_insert_with(|| lookup::included_files(table, origin));
            if included.contains(&rival.file)
                && let Some(other) = self.type_of_def(rival).best()
                && other != function
            {
                return Some(Value::named(rival));
            }
        }
        None
    }

    /// Drops what the file being linked would have had to include, if anything is then left.
    fn keep_reachable(&mut self, candidates: &mut Candidates) {
        let table = self.table;
        if table.rules(self.origin).imports != Imports::Textual || candidates.is_partial {
            return;
        }
        let included = self
            .included
            .get_or_insert_with(|| lookup::included_files(table, self.origin));
        let kept = lookup::reachable(table, candidates.all(), included);
        if let Some(kept) = Candidates::of(kept, candidates.found) {
            *candidates = kept;
        }
    }

    /// Keeps what `alias` leads to in `best`, if that fits better or is one more overload.
    fn follow_alias(&mut self, alias: DefRef, usage: Usage, best: &mut Option<(Fitness, Value)>) {
        let value = self.alias_target(alias, usage);
        let fitness = lookup::fitness(self.table, alias, self.origin, self.rank(&value, usage));
        if value.is_known() && best.as_ref().is_none_or(|(best, _)| fitness > *best) {
            *best = Some((fitness, value));
        } else if let (Some((_, Value::Named(earlier))), Value::Named(more)) = (best, &value)
            && self.table.rules(alias.file).overloading != Overloading::None
            && self.def(earlier.best()).kind == DefKind::Function
            && self.def(more.best()).kind == DefKind::Function
        {
            Rc::make_mut(earlier).append(more);
        }
    }

    fn alias_target(&mut self, alias: DefRef, usage: Usage) -> Value {
        let table = self.table;
        let expr = self.def(alias).value;
        let target = self.evaluate(alias.file, expr, usage);
        let Value::External {
            name,
            origin: Origin::Global,
            ..
        } = target
        else {
            return target;
        };
        // An import by a qualified name has no specifier, and says only now where it is from.
        let Some(package) = table.facts(alias.file).package_of(expr) else {
            return target;
        };
        // Where a namespace is not tied to a dependency, most are undeclared. One matters only if
        // the project has what is imported.
        let has_namespaces = table.rules(alias.file).file_scope == FileScope::Global;
        if has_namespaces && table.count_by_name(name) == 0 {
            return target.with_origin(Origin::Dependency);
        }
        target.with_origin(self.origin_of(alias.file, package))
    }

    fn rank(&self, value: &Value, usage: Usage) -> Rank {
        match value.best() {
            Some(def) => lookup::rank(self.table, def, usage),
            None => Rank::External,
        }
    }
}
