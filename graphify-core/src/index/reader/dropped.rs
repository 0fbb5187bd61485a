//! Finds what looks like a call and yet made no expression, so that it can count as unresolved.
//!
//! That happens in source that does not parse, in the body of a macro, and wherever a language's
//! reader has a gap. One check for all languages is safer than trusting each to have none.

use rustc_hash::FxHashSet;

use crate::index::facts::{DroppedCall, Expr, Facts};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// Each name right before a `(` that the file neither defines nor uses, and that is not `known`.
pub fn calls(root: Node<'_>, facts: &Facts, mut known: FxHashSet<Symbol>) -> Vec<DroppedCall> {
    known.extend(facts.exprs.iter().filter_map(Expr::name));
    known.extend(facts.defs.iter().map(|def| def.name));
    let mut dropped = Vec::new();
    for node in root.descendants() {
        if node.is_followed_by(b'(')
            && node.kind().ends_with("identifier")
            && !node.first().exists()
        {
            let name = Symbol::of(node.text());
            if !known.contains(&name) && !is_in_attribute(node) {
                let line = node.line();
                dropped.push(DroppedCall { name, line });
            }
        }
    }
    dropped
}

/// Whether `node` is in something like `#[derive(..)]`, whose brackets call nothing.
fn is_in_attribute(node: Node<'_>) -> bool {
    let mut outer = node.parent();
    while outer.kind() == "token_tree" {
        outer = outer.parent();
    }
    outer.kind().starts_with("attribute")
}
