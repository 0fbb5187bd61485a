//! `cfg` conditions, judged for a test build on 64-bit Linux with every feature on.

use std::sync::LazyLock;

use cfg_expr::targets::{TargetInfo, get_builtin_target_by_triple};
use cfg_expr::{Expression, Predicate};

use crate::index::syntax::Node;

static TARGET: LazyLock<Option<&TargetInfo>> =
    LazyLock::new(|| get_builtin_target_by_triple("x86_64-unknown-linux-gnu"));

/// Whether `name` and its `arguments` are a `cfg` that does not hold.
pub fn excludes(name: Node<'_>, arguments: Node<'_>) -> bool {
    if name.text() != "cfg" {
        return false;
    }
    let tokens = arguments.descendants();
    let mut condition = format!("cfg{}", arguments.text());
    for comment in tokens
        .flat_map(Node::all_children)
        .chain(arguments.all_children())
    {
        if comment.is_comment() {
            condition = condition.replacen(comment.text(), " ", 1);
        }
    }
    // One that does not parse, as with a macro's variable in it, may well hold.
    Expression::parse(&condition).is_ok_and(|condition| !condition.eval(holds))
}

/// Whether `tokens` are the `[cfg(..)]` of an attribute, and it does not hold.
pub fn is_excluding(tokens: Node<'_>) -> bool {
    tokens.text().starts_with('[') && excludes(tokens.first(), tokens.nth(1))
}

fn holds(predicate: &Predicate<'_>) -> bool {
    match predicate {
        Predicate::Target(target) => TARGET.is_some_and(|ours| target.matches(ours)),
        Predicate::Test | Predicate::DebugAssertions | Predicate::Feature(_) => true,
        Predicate::TargetFeature(feature) => matches!(*feature, "fxsr" | "sse" | "sse2"),
        Predicate::ProcMacro | Predicate::Flag(_) | Predicate::KeyValue { .. } => false,
    }
}
