//! Calls and lambdas, and the scope functions that hand a value to a lambda.

use super::bind;
use crate::index::facts::{Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// What a lambda is handed.
#[derive(Clone, Copy)]
pub enum Lent {
    /// What the function that it is given to declares.
    Declared,
    It(ExprId),
    This(ExprId),
}

pub fn label_of(argument: Node<'_>) -> Option<Symbol> {
    if argument.kind() == "lambda_literal" {
        Some(Symbol::TRAILING)
    } else if argument.has("=") {
        Some(Symbol::of(argument.first().text()))
    } else {
        None
    }
}

pub fn lambda(reader: &mut Reader<'_>, node: Node<'_>, lent: Lent) -> ExprId {
    reader.lambda(node, |reader| {
        let list = node.child("lambda_parameters");
        let receiver = match lent {
            Lent::Declared => reader.expected_receiver(),
            Lent::This(receiver) => Some(receiver),
            Lent::It(_) => None,
        };
        if let Some(receiver) = receiver {
            reader.wildcard(receiver);
            let outer = reader.this();
            let this = reader.or_else(receiver, outer);
            reader.set_this(this);
        }
        for parameter in list.children() {
            let declared = reader.parameter_of(ExprId::UNKNOWN, false);
            match lent {
                Lent::It(value) => bind(reader, parameter, value),
                _ => bind(reader, parameter, declared),
            }
        }
        if !list.exists() && !node.has("->") {
            let declared = reader.parameter_of(ExprId::UNKNOWN, true);
            match lent {
                Lent::Declared => {
                    // A lambda that takes nothing leaves `it` to the one around it.
                    let outer = reader.lookup_local("it");
                    let value = if node.parent().parent().first().kind() == "identifier" {
                        reader.or_else(declared, outer)
                    } else {
                        declared
                    };
                    reader.local("it", ExprId::UNKNOWN, value);
                }
                Lent::It(value) => reader.local("it", ExprId::UNKNOWN, value),
                Lent::This(_) => {}
            }
        }
        reader.other_children(node, &[list, node.last()]);
        if node.last() != list {
            reader.returns(node.last());
        }
    })
}

pub fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let trailing = node.child("annotated_lambda").last();
    // `f(a) { }` is parsed as a call of `f(a)`.
    let is_split =
        trailing.exists() && node.first().has("value_arguments") && !node.has("value_arguments");
    let head = if is_split { node.first() } else { node };
    let mut callee = head.first();
    // The grammar binds a prefix tighter than a call, so `!f(x)` looks like a call of `!f`.
    while callee.kind() == "unary_expression" && !callee.has("!!") {
        callee = callee.last();
    }
    let arguments = head.child("value_arguments");
    let types = reader.types(head.child("type_arguments").children());
    if trailing.exists()
        && let Some(result) = scope_function(reader, callee, arguments, trailing)
    {
        return result;
    }

    let given = arguments.children().chain(
        node.child("annotated_lambda")
            .children()
            .filter(move |&part| part == trailing),
    );
    let is_name = callee.kind() == "identifier";
    let result = if is_name && reader.is_local(callee.text()) && may_hold_function(reader, callee) {
        reader.call(callee, given)
    } else {
        let function = if is_name {
            reader.free_name(callee)
        } else {
            reader.read(callee)
        };
        let function = reader.specialized(function, types.clone());
        reader.invoke(function, callee, given)
    };
    let name = callee.last().or(callee).text();
    if let Some(ty @ ("Int" | "Long" | "Float" | "Double" | "String")) = name.strip_prefix("to") {
        let converted = reader.literal(ty);
        return reader.or_else(result, converted);
    }
    if types.is_empty() {
        return result;
    }
    // A library's function mostly makes a container of its type arguments, or else finds one.
    let told = match (name, &*types) {
        ("filterIsInstance" | "mutableListOf" | "listOf" | "emptyList" | "mutableSetOf", _) => {
            return reader.builtin(Symbol::SEQUENCE, &types);
        }
        ("get" | "inject" | "viewModels" | "findViewById" | "mock" | "mockk", &[ty]) => ty,
        _ if is_name => {
            let base = reader.lookup(name);
            reader.intern(Expr::Generic {
                base,
                arguments: types,
            })
        }
        _ => ExprId::UNKNOWN,
    };
    reader.or_else(result, told)
}

/// Whether a local variable can be what is called. After `val size = size()`, it is still the function.
fn may_hold_function(reader: &Reader<'_>, name: Node<'_>) -> bool {
    match *reader.expr(reader.lookup_local(name.text())) {
        Expr::Call { callee, .. } => reader.expr(callee).name() != Some(Symbol::of(name.text())),
        Expr::Builtin { .. } => false,
        _ => true,
    }
}

/// Reads a call of `let`, `apply` or one of their kin, if it is one.
fn scope_function(
    reader: &mut Reader<'_>,
    callee: Node<'_>,
    arguments: Node<'_>,
    block: Node<'_>,
) -> Option<ExprId> {
    let has_receiver = callee.kind() == "navigation_expression";
    let name = if has_receiver { callee.last() } else { callee }.text();
    let lend = match name {
        "let" | "also" | "takeIf" | "takeUnless" | "use" => Lent::It,
        "apply" | "run" | "with" | "lazy" => Lent::This,
        _ => return None,
    };
    let value = match name {
        _ if has_receiver => reader.read(callee.first()),
        "with" => reader.read(arguments.first()),
        _ => {
            reader.read(arguments);
            reader.this()
        }
    };
    let function = lambda(reader, block, lend(value));
    if matches!(name, "also" | "takeIf" | "takeUnless" | "apply") {
        return Some(value);
    }
    Some(reader.intern(Expr::Call {
        callee: function,
        arguments: [].into(),
    }))
}
