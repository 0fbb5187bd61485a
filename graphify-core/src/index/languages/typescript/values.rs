//! Values that no syntax spells out, and the parts of those that have been read.

use crate::index::facts::{DefId, DefKind, Expr, ExprId, Visibility};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;

/// The value of each argument of a call that has been read.
pub fn arguments_of(reader: &Reader<'_>, call: ExprId) -> Box<[ExprId]> {
    match reader.expr(call) {
        Expr::Call { arguments, .. } => arguments.clone(),
        _ => Box::default(),
    }
}

/// What the function `callee` returns.
pub fn result_of(reader: &mut Reader<'_>, callee: ExprId) -> ExprId {
    reader.intern(Expr::Call {
        callee,
        arguments: [].into(),
    })
}

/// A function of which only the types are known.
pub fn function_type(reader: &mut Reader<'_>, parameters: &[ExprId], result: ExprId) -> ExprId {
    let def = reader.hidden(DefKind::Function, "");
    reader.def(def).operands = parameters.to_vec();
    reader.def(def).value = result;
    reader.intern(Expr::Def(def))
}

/// Gives the variable `def` the members of `supertype` as well.
pub fn add_supertype(reader: &mut Reader<'_>, def: DefId, supertype: ExprId) {
    let earlier = reader.def(def).value;
    reader.def(def).value = reader.either(supertype, earlier);
}

/// What the file exports by name, once it has been read.
pub fn exports(reader: &Reader<'_>) -> Vec<(DefId, Symbol)> {
    let mut exports = Vec::new();
    for (id, def) in reader.top_level() {
        if def.visibility != Visibility::Internal && def.name != Symbol::ANONYMOUS {
            exports.push((id, def.name));
        }
    }
    exports
}
