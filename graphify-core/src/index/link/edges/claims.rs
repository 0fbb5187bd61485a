//! Answers what the claims of a file ask of the resolver.

use super::linker::Linker;
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, ExprId, Facts};
use crate::index::keys::Lookup;
use crate::index::link::infer::Value;
use crate::index::link::lookup::Usage;
use crate::index::symbol::Symbol;

/// Of more definitions with one name, none is the one meant.
const MAX_NAMESAKES: usize = 2000;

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
}

fn class_of(value: &Value) -> Option<DefRef> {
    match value {
        Value::Instance { def, .. } => Some(*def),
        Value::Class(instance) => class_of(instance),
        Value::Builtin { arguments, .. } => class_of(arguments.first()?),
        _ => None,
    }
}
