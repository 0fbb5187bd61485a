//! Turns each file's references into links between definitions.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::Table;
use super::value::{DefRef, Named, Usage, Value};
use super::{Resolver, interfaces};
use crate::graph::{Confidence, FileId, Wording};
use crate::index::SourceFile;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Reference, Role};
use crate::index::rules::{Globals, Overloading};
use crate::index::symbol::Symbol;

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
    /// Each prototype that yields to a definition.
    pub prototypes: Vec<(DefRef, DefRef)>,
}

pub fn link(files: &[SourceFile]) -> Vec<Linked<'_>> {
    let table = Table::new(files);
    let linker = |file| Linker::new(&table, file, files).run();
    let mut linked: Vec<_> = (0..files.len() as u32)
        .into_par_iter()
        .map(FileId)
        .map(linker)
        .collect();
    for link in interfaces::implementations(&table) {
        linked[link.from.file.0 as usize].links.push(link);
    }
    linked
}

pub(super) struct Linker<'t, 'a> {
    pub table: &'t Table<'t>,
    pub resolver: Resolver<'t>,
    pub file: FileId,
    packages: FxHashMap<ExprId, &'a str>,
    /// A file that imports nothing may be a script that shares its globals with others.
    pub is_script: bool,
    seen: FxHashSet<(DefRef, End<'a>, Wording, u32)>,
    pub linked: Linked<'a>,
}

impl<'t, 'a> Linker<'t, 'a> {
    fn new(table: &'t Table<'t>, file: FileId, files: &'a [SourceFile]) -> Self {
        let facts = &files[file.0 as usize].facts;
        let mut resolver = Resolver::new(table, file);
        let expected = facts.references.len();
        resolver.memo.reserve(facts.exprs.len());
        Self {
            table,
            resolver,
            file,
            packages: facts
                .packages
                .iter()
                .map(|(import, package)| (*import, &**package))
                .collect(),
            is_script: table.rules(file).globals == Globals::Dynamic
                || table.rules(file).globals == Globals::InScripts
                    && facts
                        .references
                        .iter()
                        .all(|used| used.role != Role::Import),
            seen: FxHashSet::with_capacity_and_hasher(expected / 2, Default::default()),
            linked: Linked::default(),
        }
    }

    fn run(mut self) -> Linked<'a> {
        for (this, def) in self.table.defs(self.file).skip(1) {
            if let Some(definition) = self.definition_of(this) {
                self.linked.prototypes.push((this, definition));
            } else if let Some(info) = def.info.as_ref().filter(|_| def.kind != DefKind::Extension)
            {
                let owner = self.holder(self.table.parent(this));
                let is_method =
                    def.kind.is_callable() && self.table.def(owner).kind == DefKind::Type;
                let wording = if is_method {
                    Wording::METHOD
                } else {
                    Wording::CONTAINS
                };
                self.add(
                    owner,
                    End::Def(this),
                    wording,
                    Confidence::Extracted,
                    info.lines.name,
                );
                self.overrides(this, info.lines.name);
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
            match self
                .table
                .extended(this)
                .filter(|&extended| self.table.def(extended).info.is_some())
            {
                Some(extended) => return extended,
                None if this.id == DefId::FILE
                    || def.info.is_some() && def.kind != DefKind::Extension =>
                {
                    return this;
                }
                None => this = self.table.parent(this),
            }
        }
    }

    pub fn add(
        &mut self,
        from: DefRef,
        to: End<'a>,
        wording: Wording,
        confidence: Confidence,
        line: u32,
    ) {
        let is_call = wording == Wording::CALLS;
        let has_node = !matches!(to, End::Def(def) if self.table.def(def).info.is_none());
        // Every call keeps its site; of other uses, the first is enough.
        if has_node
            && (is_call || to != End::Def(from))
            && self
                .seen
                .insert((from, to, wording, if is_call { line } else { 0 }))
        {
            self.linked.links.push(Link {
                from,
                to,
                wording,
                confidence,
                line,
            });
        }
    }

    fn overrides(&mut self, method: DefRef, line: u32) {
        let def = self.table.def(method);
        let owner = self.table.parent(method);
        let rules = self.table.rules(self.file);
        let is_constructor =
            def.name == Symbol::CONSTRUCTOR || rules.constructor.map(Symbol::of) == Some(def.name);
        if !def.kind.is_callable()
            || is_constructor
            || !matches!(
                self.table.def(owner).kind,
                DefKind::Type | DefKind::Extension
            )
        {
            return;
        }
        let mut bases = self.resolver.declared_bases(owner);
        // A method that is defined outside its class overrides what the class inherits.
        if let Some(class) = self
            .table
            .extended(owner)
            .filter(|_| rules.overloading != Overloading::None)
        {
            bases.extend(self.resolver.declared_bases(class));
        }
        for base in bases {
            let Some(Value::Named(found)) =
                self.resolver
                    .in_instance(self.file, &base, def.name, Usage::Call, true)
            else {
                continue;
            };
            let is_same = |other: &&DefRef| {
                rules.overloading == Overloading::None
                    || self.table.def(**other).operands.len() == def.operands.len()
            };
            let mut fitting = Named::clone(&found);
            fitting.defs = found.defs.iter().filter(is_same).copied().collect();
            if !fitting.defs.is_empty() {
                let overridden = self.resolver.overloads(self.file, &fitting, &def.operands)[0];
                self.add(
                    method,
                    End::Def(overridden),
                    Wording::OVERRIDES,
                    Confidence::Extracted,
                    line,
                );
            }
        }
    }

    fn reference(&mut self, reference: &Reference) {
        let Reference {
            expr, line, role, ..
        } = *reference;
        let site = DefRef {
            file: self.file,
            id: reference.from,
        };
        let from = self.holder(site);
        let (wording, usage) = match role {
            Role::Call | Role::IndirectCall => return self.call(from, reference),
            Role::Inherit => return self.inherit(site, expr, line),
            Role::Import => return self.import(from, expr, line),
            Role::Value => (Wording::USES, Usage::Value),
            Role::Type => (Wording::TYPE, Usage::Type),
            Role::ParameterType => (Wording::PARAMETER_TYPE, Usage::Type),
            Role::ReturnType => (Wording::RETURN_TYPE, Usage::Type),
            Role::FieldType => (Wording::FIELD_TYPE, Usage::Type),
            Role::Link => (Wording::DOCUMENTS, Usage::Any),
        };
        if let Value::Named(named) = self.resolver.evaluate(self.file, expr, usage)
            && (role == Role::Link || self.table.def(named.defs[0]).kind != DefKind::Module)
        {
            self.add(
                from,
                End::Def(named.defs[0]),
                wording,
                confidence(&named),
                line,
            );
        }
    }

    fn inherit(&mut self, site: DefRef, base: ExprId, line: u32) {
        let Value::Instance { def: base, .. } =
            self.resolver.value(self.file, base).alternatives()[0]
        else {
            return;
        };
        let from = self.holder(site);
        let wording = match self.table.def(from) {
            // The subtype has no node: it is anonymous, or from outside the project.
            _ if from != site && self.table.extended(site) != Some(from) => Wording::TYPE,
            subtype if self.table.def(base).is_abstract && !subtype.is_abstract => {
                Wording::IMPLEMENTS
            }
            _ => Wording::INHERITS,
        };
        self.add(from, End::Def(base), wording, Confidence::Extracted, line);
    }

    fn import(&mut self, from: DefRef, expr: ExprId, line: u32) {
        let source = match *self.table.facts(self.file).expr(expr) {
            Expr::Member { object, .. } | Expr::Path { object, .. } => {
                self.resolver.evaluate(self.file, object, Usage::Type)
            }
            _ => Value::Unknown,
        };
        let target = self.resolver.evaluate(self.file, expr, Usage::Any);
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
                    self.add(
                        from,
                        End::Def(named.defs[0]),
                        Wording::IMPORTS,
                        Confidence::Extracted,
                        line,
                    );
                }
                Value::External { .. } | Value::Namespace(_)
                    if is_target && !matches!(source, Value::Named(_)) =>
                {
                    if let Some(&package) = self.packages.get(&expr) {
                        self.add(
                            from,
                            End::Package(package),
                            Wording::IMPORTS,
                            Confidence::Extracted,
                            line,
                        );
                    }
                }
                _ => {}
            }
        }
    }
}

pub fn confidence(named: &Named) -> Confidence {
    if named.is_inferred {
        Confidence::Inferred
    } else {
        Confidence::Extracted
    }
}
