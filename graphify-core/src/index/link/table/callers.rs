//! The calls that may reach each function with untyped parameters, by the name that they call.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::graph::FileId;
use crate::index::facts::{DefId, Expr, ExprId};
use crate::index::rules::Typing;
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

#[derive(Default)]
pub struct Callers(FxHashMap<Symbol, SmallVec<[(FileId, ExprId); 2]>>);

impl Callers {
    /// Tests are left out: they pass fakes, which the product never calls.
    pub fn new(files: &[SourceFile]) -> Self {
        let product = files
            .par_iter()
            .enumerate()
            .filter(|(_, file)| file.rules().typing != Typing::Declared && !file.is_test());
        let names: FxHashSet<_> = product
            .clone()
            .flat_map_iter(|(_, file)| untyped_functions(file))
            .collect();
        let calls: Vec<_> = product
            .flat_map_iter(|(index, file)| {
                calls_with_arguments(file)
                    .filter(|(name, _)| names.contains(name))
                    .map(move |(name, call)| (name, FileId(index as u32), call))
            })
            .collect();
        let mut callers = Self::default();
        for (name, file, call) in calls {
            callers.0.entry(name).or_default().push((file, call));
        }
        callers
    }

    pub fn of(&self, file: &SourceFile, function: DefId) -> &[(FileId, ExprId)] {
        let calls = self.0.get(&called_as(file, function));
        calls.map_or(&[], |calls| calls)
    }
}

fn untyped_functions(file: &SourceFile) -> impl Iterator<Item = Symbol> {
    file.facts.exprs.iter().filter_map(|expr| match *expr {
        Expr::Passed { function, .. } => Some(called_as(file, function)),
        _ => None,
    })
}

fn calls_with_arguments(file: &SourceFile) -> impl Iterator<Item = (Symbol, ExprId)> {
    let facts = &file.facts;
    let exprs = facts.exprs.iter().zip(0..);
    exprs.filter_map(|(expr, index)| match expr {
        Expr::Call { callee, arguments } if !arguments.is_empty() => {
            let name = facts.last_resort(facts.expr(*callee)).name()?;
            Some((name, ExprId(index)))
        }
        _ => None,
    })
}

/// The name by which a function is called. For a constructor that is its class's.
fn called_as(file: &SourceFile, function: DefId) -> Symbol {
    let def = file.facts.def(function);
    if file.rules().is_named_constructor(def.name) {
        file.facts.def(def.parent).name
    } else {
        def.name
    }
}
