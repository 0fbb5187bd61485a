//! Finds the type of a parameter that declares none, from what the function's callers give for it.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Resolver;
use super::value::{DefRef, Usage, Value};
use crate::graph::FileId;
use crate::index::SourceFile;
use crate::index::facts::{DefId, Expr, ExprId, Facts};
use crate::index::rules::{MemberScope, Typing};
use crate::index::symbol::Symbol;

/// A function with more callers than this is taken to accept anything.
const MAX_CALLERS: usize = 12;
/// How many calls an argument is followed back through.
const MAX_SEARCHES: u32 = 2;

/// The calls that may reach a function with untyped parameters, by the name called.
pub struct Callers(FxHashMap<Symbol, SmallVec<[(FileId, ExprId); 2]>>);

impl Callers {
    /// Tests are left out: they pass fakes, which the product never calls.
    pub fn new(files: &[SourceFile]) -> Self {
        let product = || {
            files
                .par_iter()
                .enumerate()
                .filter(|(_, file)| file.rules().typing != Typing::Declared && !file.is_test())
        };
        let names: FxHashSet<_> = product()
            .flat_map_iter(|(_, file)| {
                file.facts.exprs.iter().filter_map(|expr| match *expr {
                    Expr::Passed { function, .. } => Some(called_as(file, function).0),
                    _ => None,
                })
            })
            .collect();
        let calls = product().flat_map_iter(|(index, file)| {
            let names = &names;
            file.facts
                .exprs
                .iter()
                .zip(0..)
                .filter_map(move |(expr, id)| match expr {
                    Expr::Call { callee, arguments } if !arguments.is_empty() => {
                        let name = file
                            .facts
                            .last_resort(file.facts.expr(*callee))
                            .name()
                            .filter(|name| names.contains(name))?;
                        Some((name, (FileId(index as u32), ExprId(id))))
                    }
                    _ => None,
                })
        });
        let mut callers = FxHashMap::<_, SmallVec<_>>::default();
        for (name, call) in calls.collect::<Vec<_>>() {
            callers.entry(name).or_default().push(call);
        }
        callers.retain(|_, calls| calls.len() <= MAX_CALLERS);
        Self(callers)
    }
}

/// The name by which a function is called, and whether that is its class's.
fn called_as(file: &SourceFile, function: DefId) -> (Symbol, bool) {
    let def = file.facts.def(function);
    let is_constructor = file.rules().constructor.map(Symbol::of) == Some(def.name);
    (
        if is_constructor {
            file.facts.def(def.parent).name
        } else {
            def.name
        },
        is_constructor,
    )
}

fn argument(facts: &Facts, arguments: &[ExprId], index: usize, name: Symbol) -> Option<ExprId> {
    let keyword = |argument: &ExprId| match *facts.expr(*argument) {
        Expr::Keyword { name, .. } => Some(name),
        _ => None,
    };
    let named = arguments
        .iter()
        .find(|argument| keyword(argument) == Some(name));
    named
        .or(arguments
            .get(index)
            .filter(|argument| keyword(argument).is_none()))
        .copied()
}

impl Resolver<'_> {
    /// The project's type that the callers of `function` agree on for one of its parameters.
    pub fn passed(&mut self, function: DefRef, index: usize, name: Symbol) -> Value {
        let (called, is_constructor) =
            called_as(&self.table.files[function.file.0 as usize], function.id);
        let Some(calls) = self
            .table
            .callers
            .0
            .get(&called)
            .filter(|_| self.searches < MAX_SEARCHES)
        else {
            return Value::Unknown;
        };
        self.searches += 1;
        let mut agreed = Value::Unknown;
        for &(file, call) in calls {
            let facts = self.table.facts(file);
            let Expr::Call {
                callee,
                ref arguments,
            } = *facts.expr(call)
            else {
                continue;
            };
            let Some(given) =
                argument(facts, arguments, index, name).filter(|&given| given != ExprId::UNKNOWN)
            else {
                continue;
            };
            let Value::Named(named) = self.evaluate(file, callee, Usage::Call) else {
                continue;
            };
            let target = if is_constructor {
                self.table.parent(function)
            } else {
                function
            };
            // `Base.method(self, x)` gives the receiver as an argument.
            let is_shifted = !named.is_inferred
                && !is_constructor
                && self.table.rules(file).member_scope != MemberScope::ImplicitSelf
                && self.def(self.table.parent(function)).kind.is_type();
            if named.defs[0] != target || is_shifted {
                continue;
            }
            let given = self.value(file, given);
            if agreed.is_known() && given.is_known() && !given.is_like(&agreed) {
                agreed = Value::Unknown;
                break;
            }
            agreed = given.known().unwrap_or(agreed);
        }
        self.searches -= 1;
        if matches!(agreed, Value::Instance { .. }) {
            agreed
        } else {
            Value::Unknown
        }
    }
}
