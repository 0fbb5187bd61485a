//! Tests of a variable's type, and what they tell each branch of a conditional.

use super::Reader;
use crate::index::facts::{Expr, ExprId};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

#[derive(Default)]
pub struct Conditions {
    /// Where the condition being read starts and ends.
    current: Option<(u32, u32)>,
    tests: Vec<Test>,
}

/// What a variable holds before a condition, and after each of its outcomes.
struct Test {
    name: Symbol,
    before: ExprId,
    when_true: ExprId,
    when_false: ExprId,
}

impl Reader<'_> {
    /// Whether `node` is a part of the condition being read.
    pub fn in_condition(&self, node: Node<'_>) -> bool {
        self.conditions
            .current
            .is_some_and(|(start, end)| start <= node.start() && node.end() <= end)
    }

    /// Records that the expression `test` is true if the variable `subject` is a `ty`.
    pub fn type_test(&mut self, test: Node<'_>, subject: Node<'_>, ty: ExprId) {
        let name = Symbol::of(subject.text());
        let Some(before) = self.locals.get(name) else {
            return;
        };
        let mut when_true = self.intern(Expr::Narrowed {
            of: before,
            ty,
            is_one: true,
        });
        let mut when_false = if before == ExprId::UNKNOWN {
            before
        } else {
            self.intern(Expr::Narrowed {
                of: before,
                ty,
                is_one: false,
            })
        };
        // What the next operand of `&&` or `||` can count on.
        let mut next = None;
        let mut whole = test;
        loop {
            let outer = whole.parent();
            if !outer.kind().ends_with("_expression") && !outer.kind().ends_with("_operator") {
                break;
            }
            match outer.field("operator").kind() {
                "&&" | "and" => {
                    next.get_or_insert(when_true);
                    when_false = before;
                }
                "||" | "or" => {
                    next.get_or_insert(when_false);
                    when_true = self.either(when_true, before);
                }
                _ if outer.has("!") || outer.kind() == "not_operator" => {
                    std::mem::swap(&mut when_true, &mut when_false);
                }
                _ if outer.kind() == "parenthesized_expression" => {}
                _ => break,
            }
            whole = outer;
        }
        let now = if self.conditions.current == Some((whole.start(), whole.end())) {
            let test = match self.conditions.tests.pop_if(|earlier| earlier.name == name) {
                Some(earlier) => Test {
                    when_true: self.either(earlier.when_true, when_true),
                    when_false,
                    ..earlier
                },
                None => Test {
                    name,
                    before,
                    when_true,
                    when_false,
                },
            };
            self.conditions.tests.push(test);
            next.unwrap_or(before)
        } else if whole.parent().kind() == "assert_statement" {
            when_true
        } else {
            self.either(before, ty)
        };
        self.locals.set(name, now);
    }

    /// Reads a condition, the code that it guards and the code that runs otherwise. Returns either's value.
    pub fn conditional(
        &mut self,
        condition: Node<'_>,
        then: Node<'_>,
        otherwise: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let current = Some((condition.start(), condition.end()));
        let outer = std::mem::replace(
            &mut self.conditions,
            Conditions {
                current,
                tests: Vec::new(),
            },
        );
        self.read(condition);
        let tests = std::mem::replace(&mut self.conditions, outer).tests;

        for test in tests.iter() {
            self.locals.set(test.name, test.when_true);
        }
        let first = self.branch(|reader| reader.read(then));
        let held = |reader: &Self| -> Vec<_> {
            tests
                .iter()
                .map(|test| reader.locals.get(test.name).unwrap_or(test.before))
                .collect()
        };
        let after_then = held(self);
        for test in tests.iter() {
            self.locals.set(test.name, test.when_false);
        }
        let second = self.branch(otherwise);

        if !tests.is_empty() && !leaves(then) {
            for ((test, after_then), after_else) in tests.iter().zip(after_then).zip(held(self)) {
                let is_unchanged = (after_then, after_else) == (test.when_true, test.when_false);
                let merged = if is_unchanged {
                    test.before
                } else {
                    self.either(after_then, after_else)
                };
                self.locals.set(test.name, merged);
            }
        }
        self.either(first, second)
    }
}

/// Whether the code after `code` is never reached from it.
fn leaves(code: Node<'_>) -> bool {
    let last = if code.kind().ends_with("block") {
        code.last()
    } else {
        code
    };
    matches!(
        last.kind().strip_suffix("_statement"),
        Some("return" | "throw" | "raise" | "continue" | "break")
    )
}
