//! Which lines of a file mean something else because its imports changed.

use rustc_hash::FxHashSet;

use super::SourceFile;
use super::facts::{DefKind, Expr, ExprId, Facts, Role};
use super::symbol::Symbol;

/// Each name that a file imports, with a hash of where it comes from.
pub struct Imports(FxHashSet<(Symbol, Symbol)>);

impl Imports {
    pub fn of(SourceFile { facts, .. }: &SourceFile) -> Self {
        let source = |expr| {
            steps(facts, expr).fold(Symbol::ANONYMOUS, |source, step| match step {
                Expr::Module(specifier) => source.child(Symbol::of(specifier)),
                _ => source.child(step.name().unwrap_or(Symbol::ANONYMOUS)),
            })
        };
        let is_required = |expr| matches!(steps(facts, expr).last(), Some(Expr::Module(_)));
        let imports = facts
            .defs
            .iter()
            .filter(|def| def.kind == DefKind::Alias || is_required(def.value));
        Self(imports.map(|def| (def.name, source(def.value))).collect())
    }

    /// The lines of a newer version that use a name which it imports from elsewhere, newly, or no longer.
    ///
    /// The graph cannot tell, since no edge leads from a function to an outside package.
    pub fn users_of_changes(self, new: &SourceFile) -> impl Iterator<Item = u32> {
        let changed: FxHashSet<_> = self
            .0
            .symmetric_difference(&Self::of(new).0)
            .map(|&(name, _)| name)
            .collect();
        let uses_changed = move |expr| match steps(&new.facts, expr).last() {
            Some(Expr::Name { name, .. }) => changed.contains(name),
            Some(Expr::Def(def)) => changed.contains(&new.facts.def(*def).name),
            _ => false,
        };
        let uses = new
            .facts
            .references
            .iter()
            .filter(move |used| used.role != Role::Import && uses_changed(used.expr));
        uses.map(|used| used.line)
    }
}

/// `a.b()`, then `a.b`, then `a`.
fn steps(facts: &Facts, expr: ExprId) -> impl Iterator<Item = &Expr> {
    std::iter::successors(facts.exprs.get(expr.0 as usize), |step| match **step {
        Expr::Member { object: inner, .. }
        | Expr::Path { object: inner, .. }
        | Expr::Call { callee: inner, .. }
        | Expr::Generic { base: inner, .. }
        | Expr::Instance(inner)
        | Expr::Outer(inner) => Some(facts.expr(inner)),
        _ => None,
    })
}
