//! Turns each file's references into links between definitions.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::Table;
use super::value::{DefRef, Named, Value, Want};
use super::{Resolver, interfaces};
use crate::graph::{Confidence, Wording};
use crate::index::SourceFile;
use crate::index::facts::{DefId, Expr, ExprId, Form, Reference, Role};
use crate::index::symbol::Symbol;

/// With more candidates than this, a match by name alone says nothing.
const MAX_GUESSES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End<'a> {
    Def(DefRef),
    /// A package from outside the project.
    Package(&'a str),
}

pub struct Link<'a> {
    pub from: DefRef,
    pub to: End<'a>,
    pub wording: Wording,
    pub confidence: Confidence,
    pub line: u32,
}

/// The links whose site is in one file.
#[derive(Default)]
pub struct Linked<'a> {
    pub links: Vec<Link<'a>>,
    /// The name of each call whose callee could not be worked out.
    pub unresolved: Vec<Symbol>,
}

pub fn link(files: &[SourceFile]) -> Vec<Linked<'_>> {
    let table = Table::new(files);
    let linker = |file| Linker::new(&table, file, files).run();
    let mut linked: Vec<_> = (0..files.len() as u32).into_par_iter().map(linker).collect();
    for link in interfaces::implementations(&table) {
        linked[link.from.file as usize].links.push(link);
    }
    linked
}

struct Linker<'t, 'a> {
    table: &'t Table<'t>,
    resolver: Resolver<'t>,
    file: u32,
    packages: FxHashMap<ExprId, &'a str>,
    /// A file that imports nothing may be a script that shares its globals with others.
    is_script: bool,
    seen: FxHashSet<(DefRef, End<'a>, Wording, u32)>,
    linked: Linked<'a>,
}

impl<'t, 'a> Linker<'t, 'a> {
    fn new(table: &'t Table<'t>, file: u32, files: &'a [SourceFile]) -> Self {
        let facts = &files[file as usize].facts;
        Self {
            table,
            resolver: Resolver::new(table, file),
            file,
            packages: facts.packages.iter().map(|(import, package)| (*import, &**package)).collect(),
            is_script: table.rules(file).ambient_globals
                && facts.references.iter().all(|used| used.role != Role::Import),
            seen: FxHashSet::default(),
            linked: Linked::default(),
        }
    }

    fn run(mut self) -> Linked<'a> {
        for (this, def) in self.table.defs(self.file).skip(1) {
            if let Some(card) = def.card.as_ref().filter(|_| def.form != Form::Extension) {
                let owner = self.holder(self.table.parent(this));
                let is_method = def.form.is_callable() && self.table.def(owner).form == Form::Type;
                let wording = if is_method { Wording::METHOD } else { Wording::CONTAINS };
                self.add(owner, End::Def(this), wording, Confidence::Extracted, card.lines.name);
                self.overrides(this, card.lines.name);
            }
        }
        for reference in &self.table.facts(self.file).references {
            self.reference(reference);
        }
        self.linked
    }

    /// The nearest definition with a node. An extension stands for the type that it extends.
    fn holder(&self, mut this: DefRef) -> DefRef {
        loop {
            let def = self.table.def(this);
            match self.table.extended(this).filter(|&extended| self.table.def(extended).card.is_some()) {
                Some(extended) => return extended,
                None if this.id == DefId::FILE || def.card.is_some() && def.form != Form::Extension => {
                    return this;
                }
                None => this = self.table.parent(this),
            }
        }
    }

    fn add(&mut self, from: DefRef, to: End<'a>, wording: Wording, confidence: Confidence, line: u32) {
        let is_call = wording == Wording::CALLS;
        let has_node = !matches!(to, End::Def(def) if self.table.def(def).card.is_none());
        // Every call keeps its site; of other uses, the first is enough.
        if has_node
            && (is_call || to != End::Def(from))
            && self.seen.insert((from, to, wording, if is_call { line } else { 0 }))
        {
            self.linked.links.push(Link { from, to, wording, confidence, line });
        }
    }

    fn overrides(&mut self, method: DefRef, line: u32) {
        let (def, owner, rules) =
            (self.table.def(method), self.table.parent(method), self.table.rules(self.file));
        let is_constructor =
            def.name == Symbol::CONSTRUCTOR || rules.constructor.map(Symbol::of) == Some(def.name);
        if !def.form.is_callable()
            || is_constructor
            || !matches!(self.table.def(owner).form, Form::Type | Form::Extension)
        {
            return;
        }
        for base in self.resolver.declared_bases(owner) {
            let Some(Value::Named(found)) =
                self.resolver.in_instance(self.file, &base, def.name, Want::Call, true)
            else {
                continue;
            };
            let is_same = |other: &&DefRef| {
                !rules.overloads || self.table.def(**other).operands.len() == def.operands.len()
            };
            let mut fitting = Named::clone(&found);
            fitting.defs = found.defs.iter().filter(is_same).copied().collect();
            if !fitting.defs.is_empty() {
                let overridden = self.resolver.overloads(self.file, &fitting, &def.operands)[0];
                self.add(method, End::Def(overridden), Wording::OVERRIDES, Confidence::Extracted, line);
            }
        }
    }

    fn reference(&mut self, reference: &Reference) {
        let Reference { expr, line, role, .. } = *reference;
        let site = DefRef { file: self.file, id: reference.from };
        let from = self.holder(site);
        let (wording, want) = match role {
            Role::Call | Role::IndirectCall => return self.call(from, reference),
            Role::Inherit => return self.inherit(site, expr, line),
            Role::Import => return self.import(from, expr, line),
            Role::Value => (Wording::USES, Want::Value),
            Role::Type => (Wording::TYPE, Want::Type),
            Role::ParameterType => (Wording::PARAMETER_TYPE, Want::Type),
            Role::ReturnType => (Wording::RETURN_TYPE, Want::Type),
            Role::FieldType => (Wording::FIELD_TYPE, Want::Type),
            Role::Link => (Wording::DOCUMENTS, Want::Any),
        };
        if let Value::Named(named) = self.resolver.evaluate(self.file, expr, want)
            && (role == Role::Link || self.table.def(named.defs[0]).form != Form::Module)
        {
            self.add(from, End::Def(named.defs[0]), wording, confidence(&named), line);
        }
    }

    fn inherit(&mut self, site: DefRef, base: ExprId, line: u32) {
        let Value::Instance { def: base, .. } = self.resolver.value(self.file, base).alternatives()[0] else {
            return;
        };
        let from = self.holder(site);
        let wording = match self.table.def(from) {
            // The subtype has no node: it is anonymous, or from outside the project.
            _ if from != site && self.table.extended(site) != Some(from) => Wording::TYPE,
            subtype if self.table.def(base).is_abstract && !subtype.is_abstract => Wording::IMPLEMENTS,
            _ => Wording::INHERITS,
        };
        self.add(from, End::Def(base), wording, Confidence::Extracted, line);
    }

    fn import(&mut self, from: DefRef, expr: ExprId, line: u32) {
        let source = match *self.table.facts(self.file).expr(expr) {
            Expr::Member { object, .. } | Expr::Path { object, .. } => {
                self.resolver.evaluate(self.file, object, Want::Type)
            }
            _ => Value::Unknown,
        };
        let target = self.resolver.evaluate(self.file, expr, Want::Any);
        for (value, is_target) in [(&source, false), (&target, true)] {
            match value {
                Value::Named(named) if named.defs[0].id == DefId::FILE => {
                    self.add(
                        from,
                        End::Def(named.defs[0]),
                        Wording::IMPORTS_FILE,
                        Confidence::Extracted,
                        line,
                    );
                }
                Value::Named(named) if is_target => {
                    self.add(from, End::Def(named.defs[0]), Wording::IMPORTS, Confidence::Extracted, line);
                }
                Value::Foreign { .. } | Value::Namespace(_)
                    if is_target && !matches!(source, Value::Named(_)) =>
                {
                    if let Some(&package) = self.packages.get(&expr) {
                        self.add(from, End::Package(package), Wording::IMPORTS, Confidence::Extracted, line);
                    }
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, from: DefRef, reference: &Reference) {
        let facts = self.table.facts(self.file);
        let Expr::Call { callee, ref arguments } = *facts.expr(reference.expr) else { return };
        let site = CallSite { from, arguments, line: reference.line };
        let value = self.resolver.evaluate(self.file, callee, Want::Call);
        if reference.role == Role::IndirectCall {
            return value.alternatives().iter().for_each(|held| self.indirect(site, held.clone()));
        }
        match &value.alternatives()[0] {
            Value::Named(named) => self.direct(site, named),
            Value::Class(instance) => {
                if let Value::Instance { def, .. } = **instance {
                    self.direct(site, &Named::new([def], true));
                }
            }
            Value::Unknown => self.guess(site, facts.expr(callee)),
            Value::Foreign { owner: Symbol::ANONYMOUS, .. } if self.is_script => {
                self.guess(site, facts.expr(callee))
            }
            _ => {}
        }
    }

    fn direct(&mut self, site: CallSite<'_>, named: &Named) {
        let first = named.defs[0];
        match self.table.def(first).form {
            Form::Function => self.best_overload(site, named),
            Form::Module => {
                if let Some(Value::Named(exported)) = self.resolver.default_export(first)
                    && self.table.def(exported.defs[0]).form != Form::Module
                {
                    self.direct(site, &exported);
                }
            }
            form => {
                self.add(site.from, End::Def(first), Wording::CALLS, confidence(named), site.line);
                let held = self.resolver.settle(Value::Named(named.clone().into()));
                if form != Form::Type {
                    held.alternatives().iter().for_each(|held| self.indirect(site, held.clone()));
                } else if let Some(constructors) = self.resolver.as_function(self.file, &held) {
                    self.best_overload(site, &constructors);
                }
            }
        }
    }

    fn best_overload(&mut self, site: CallSite<'_>, function: &Named) {
        let (table, file) = (self.table, self.file);
        let tied = self.resolver.overloads(file, function, site.arguments);
        let best = tied[0];
        let is_free =
            |def: DefRef| matches!(table.def(table.parent(def)).form, Form::Module | Form::Namespace);
        // Free functions of one name, in files that are equally near, are rivals that only a build could decide.
        let is_rival = |other: DefRef| {
            other.file != best.file
                && is_free(other)
                && table.layout.distance(file, other.file) == table.layout.distance(file, best.file)
        };
        let certainty = if tied.iter().any(|&other| is_rival(other)) {
            Confidence::Ambiguous
        } else {
            confidence(function)
        };
        self.add(site.from, End::Def(best), Wording::CALLS, certainty, site.line);
        let is_possible = |other: &&DefRef| {
            is_rival(**other)
                || table.parent(**other) == table.parent(best)
                || table.facts(other.file).is_conditional
        };
        for &other in tied[1..].iter().filter(is_possible).take(MAX_GUESSES) {
            self.add(site.from, End::Def(other), Wording::CALLS, Confidence::Ambiguous, site.line);
        }
    }

    /// Links to what a variable holds. It may hold something else when the call runs.
    fn indirect(&mut self, site: CallSite<'_>, held: Value) {
        let target = match self.resolver.settle(held) {
            Value::Named(function) if self.table.def(function.defs[0]).form == Form::Function => {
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
        self.add(site.from, End::Def(target), Wording::INDIRECT_CALL, Confidence::Inferred, site.line);
    }

    /// Counts a call whose callee is unknown, and links it to the few functions that have its name.
    fn guess(&mut self, site: CallSite<'_>, callee: &Expr) {
        let table = self.table;
        let Some(name) = callee.name().filter(|&name| !table.by_name(name).is_empty()) else { return };
        self.linked.unresolved.push(name);
        let is_test = |file: u32| table.layout.files[file as usize].is_test();
        let (family, may_reach_tests) = (table.rules(self.file).family, is_test(self.file));
        let fits = |candidate: &&DefRef| {
            let (def, owner) = (table.def(**candidate), table.def(table.parent(**candidate)).form);
            let fits_form = match callee {
                Expr::Name { .. } => owner == Form::Module,
                _ => matches!(owner, Form::Type | Form::Extension | Form::Variable),
            };
            fits_form
                && def.form == Form::Function
                && table.rules(candidate.file).family == family
                && (may_reach_tests || !is_test(candidate.file))
                && (!table.rules(self.file).overloads || def.accepts(site.arguments.len()))
        };
        // Looking through more namesakes than this would make common names quadratic.
        let namesakes = Some(table.by_name(name)).filter(|all| all.len() <= 64).unwrap_or_default();
        let candidates: Vec<_> = namesakes.iter().filter(fits).take(MAX_GUESSES + 1).collect();
        for &candidate in candidates.iter().filter(|_| candidates.len() <= MAX_GUESSES) {
            self.add(site.from, End::Def(*candidate), Wording::CALLS, Confidence::Ambiguous, site.line);
        }
    }
}

#[derive(Clone, Copy)]
struct CallSite<'s> {
    from: DefRef,
    arguments: &'s [ExprId],
    line: u32,
}

fn confidence(named: &Named) -> Confidence {
    if named.is_inferred { Confidence::Inferred } else { Confidence::Extracted }
}
