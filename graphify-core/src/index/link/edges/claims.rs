//! Answers what the claims of a file ask of the resolver.

use rustc_hash::FxHashMap;

use super::fields;
use super::linker::{End, Linker};
use crate::graph::{Confidence, EdgeLabel, FileId};
use crate::index::facts::{DefKind, DefRef, Expr, ExprId, Facts, Step};
use crate::index::keys::{Lookup, WrapperCall};
use crate::index::link::infer::Value;
use crate::index::link::lookup::Usage;
use crate::index::symbol::Symbol;

/// Of more definitions with one name, none is the one meant.
const MAX_NAMESAKES: usize = 2000;
/// How many of the nearest classes of one name are searched for a member.
const MAX_CLASSES: usize = 8;

impl<'a> Lookup<'a> for Linker<'_, 'a> {
    fn facts(&self, file: FileId) -> &'a Facts {
        self.table.facts(file)
    }

    fn denoted(&mut self, file: FileId, expr: ExprId) -> Option<DefRef> {
        let value = self.inference.evaluate(file, expr, Usage::Any);
        value.alternatives().iter().find_map(|one| match one {
            Value::Named(named) => Some(named.best()),
            Value::Class(instance) => class_of(instance),
            _ => None,
        })
    }

    fn type_of(&mut self, file: FileId, expr: ExprId) -> Option<DefRef> {
        let value = self.inference.value(file, expr);
        // A table that is a variable, and no class, stands for itself.
        let class = value.alternatives().iter().find_map(class_of);
        class.or_else(|| self.denoted(file, expr))
    }

    fn named(&self, family: Symbol, owner: Option<Symbol>, name: Symbol) -> Option<DefRef> {
        let table = self.table;
        let fits = |def: &DefRef| {
            let parent = table.def(self.enclosing_node(table.parent(*def)));
            let own_owner = (parent.kind == DefKind::Type).then_some(parent.name);
            own_owner == owner
                && Symbol::of(table.rules(def.file).family) == family
                && (!table.is_test(def.file) || table.is_test(self.file))
        };
        let namesakes = table.by_name(name);
        if namesakes.len() > MAX_NAMESAKES {
            return None;
        }
        let fitting = namesakes.iter().copied().filter(fits);
        fitting.min_by_key(|def| table.distance(self.file, def.file))
    }

    fn member(&mut self, family: Symbol, class: Symbol, steps: &[Step]) -> Option<DefRef> {
        let table = self.table;
        let is_class = |def: &DefRef| {
            table.def(*def).kind == DefKind::Type
                && Symbol::of(table.rules(def.file).family) == family
                && (!table.is_test(def.file) || table.is_test(self.file))
        };
        let namesakes = table.by_name(class).iter().take(MAX_NAMESAKES).copied();
        let mut starts: Vec<_> = namesakes.filter(is_class).collect();
        if starts.is_empty() {
            starts.extend(table.members(family, class).first());
        }
        starts.sort_by_key(|def| table.distance(self.file, def.file));
        let mut found = starts.into_iter().take(MAX_CLASSES).filter_map(|start| {
            let member = self.inference.member_at(start, steps)?;
            let (member, _) = fields::redirect(table, &mut self.inference, member, EdgeLabel::USES);
            Some((table.distance(self.file, start.file), member))
        });
        let (least, nearest) = found.next()?;
        let has_rival = found.any(|(distance, other)| distance == least && other != nearest);
        (!has_rival).then_some(nearest)
    }

    fn supertypes(&mut self, file: FileId, expr: ExprId) -> Vec<DefRef> {
        let types = self.types_of(file, expr);
        types.iter().filter_map(Value::instance_def).collect()
    }

    fn type_arguments(&mut self, file: FileId, expr: ExprId) -> Vec<DefRef> {
        let types = self.types_of(file, expr);
        let arguments = types.iter().flat_map(Value::arguments);
        arguments.filter_map(Value::instance_def).collect()
    }

    fn wrapper_calls(&self) -> Vec<WrapperCall> {
        let table = self.table;
        let mut sites = FxHashMap::default();
        for link in &self.linked.links {
            if let End::Def(callee) = link.to
                && link.label == EdgeLabel::CALLS
                && link.confidence != Confidence::Ambiguous
                && link.from.file == self.file
                && !table.facts(callee.file).claims.wrappers.is_empty()
            {
                sites.insert((link.line, table.def(callee).name), (link.from.id, callee));
            }
        }
        let facts = table.facts(self.file);
        let mut calls = Vec::new();
        for reference in facts.references.iter().take_while(|_| !sites.is_empty()) {
            if let Expr::Call { callee, .. } = *facts.expr(reference.expr)
                && let Expr::Member { object, name } = *facts.plain_callee(callee)
                && let Some(&(from, callee)) = sites.get(&(reference.line, name))
            {
                calls.push(WrapperCall {
                    from,
                    line: reference.line,
                    receiver: object,
                    callee,
                });
            }
        }
        calls
    }
}

impl Linker<'_, '_> {
    /// A value, or an instance of the class that it is, as each of its types.
    fn types_of(&mut self, file: FileId, expr: ExprId) -> Vec<Value> {
        let value = self.inference.value(file, expr);
        let mut types = Vec::new();
        for one in value.alternatives() {
            let instance = match one {
                Value::Class(instance) | Value::Super(instance) => instance,
                other => other,
            };
            types.extend_from_slice(&self.inference.ancestors_of(instance));
        }
        types
    }
}

fn class_of(value: &Value) -> Option<DefRef> {
    match value {
        Value::Instance { def, .. } => Some(*def),
        Value::Class(instance) => class_of(instance),
        Value::Builtin { arguments, .. } => class_of(arguments.first()?),
        _ => None,
    }
}
