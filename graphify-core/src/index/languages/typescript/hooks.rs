//! What the everyday functions of Vue, React and Angular return, whose own source is not in the project.

use super::globals;
use super::syntax::{bare, callee_name, first_parameter};
use super::values::{arguments_of, result_of};
use crate::index::facts::{DefKind, Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// The value of `call`, if it is a framework's. A function of the project with the same name wins.
pub fn result(
    reader: &mut Reader<'_>,
    call: Node<'_>,
    declared: ExprId,
    type_arguments: &[ExprId],
) -> Option<ExprId> {
    let argument = |reader: &Reader<'_>| {
        let values = arguments_of(reader, declared);
        values.first().copied().unwrap_or(ExprId::UNKNOWN)
    };
    let ty = type_arguments.first().copied().unwrap_or(ExprId::UNKNOWN);
    let given = |reader: &mut Reader<'_>| reader.or_else(ty, argument(reader));
    let computed = |reader: &mut Reader<'_>| {
        let result = result_of(reader, argument(reader));
        reader.or_else(ty, result)
    };
    let first = call.field("arguments").first();
    let modelled = match callee_name(call) {
        "inject" if first.kind() == "identifier" => {
            let service = reader.instance(argument(reader));
            reader.or_else(ty, service)
        }
        "defineProps" => {
            globals::declare_props(reader, ty);
            ty
        }
        "inject" | "createContext" | "$state" => ty,
        "ref" | "shallowRef" | "useTemplateRef" => {
            let held = given(reader);
            reference_to(reader, held)
        }
        // Angular's signals. `required` is that of `input.required<T>()`.
        "signal" | "input" | "model" | "required"
            if ty != ExprId::UNKNOWN && first.kind() != "string" =>
        {
            reference_to(reader, ty)
        }
        "computed" => {
            let held = computed(reader);
            reference_to(reader, held)
        }
        "useMemo" => computed(reader),
        "useRef" => {
            let held = given(reader);
            object_with(reader, "current", held)
        }
        "useState" if ty != ExprId::UNKNOWN => {
            reader.builtin(Symbol::TUPLE, &[ty, ExprId::UNKNOWN])
        }
        "getCurrentInstance" => {
            let instance = globals::current_instance(reader);
            object_with(reader, "proxy", instance)
        }
        // A store's hook returns the whole store only when it is given no selector.
        name if name.starts_with("use") && is_selector(first) => {
            return Some(result_of(reader, argument(reader)));
        }
        "useShallow" => argument(reader),
        _ => return None,
    };
    Some(reader.or_else(declared, modelled))
}

/// Whether `function` is like `state => state.user` or `state => ({ user: state.user })`.
fn is_selector(function: Node<'_>) -> bool {
    let parameter = first_parameter(function);
    let body = bare(function.field("body"));
    let mut root = body.children().next().unwrap_or(body);
    root = root.field("value").or(root);
    while root.kind() == "member_expression" {
        root = root.field("object");
    }
    function.kind() == "arrow_function"
        && matches!(body.kind(), "member_expression" | "object")
        && parameter.exists()
        && root.text() == parameter.text()
}

fn object_with(reader: &mut Reader<'_>, name: &str, value: ExprId) -> ExprId {
    let object = reader.hidden(DefKind::Variable, "");
    reader.store(object, name, value, value);
    reader.intern(Expr::Def(object))
}

/// A Vue ref. A script reaches what it holds through `.value`, and a template directly.
pub fn reference_to(reader: &mut Reader<'_>, held: ExprId) -> ExprId {
    let reference = object_with(reader, "value", held);
    if let Expr::Def(def) = *reader.expr(reference) {
        reader.def(def).value = held;
    }
    reference
}
