//! Calls and `new`.

use super::syntax::{is_function, is_require};
use super::values::{function_type, result_of};
use super::{globals, hooks, modules, vuex, wrappers};
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let callee = node.field("function");
    let arguments = node.field("arguments");
    if let Some(module) = modules::required(reader, node) {
        return module;
    }
    if callee.kind() == "super" {
        let parent = reader.parent_instance();
        let constructor = reader.member_named(parent, "constructor");
        return reader.invoke(constructor, callee, arguments.children());
    }
    let type_arguments = reader.types(node.field("type_arguments").children());
    let object = callee.field("object");
    match callee.field("property").text() {
        "call" | "apply" => {
            // `f.call(self, x)` calls `f`, unless the object has a method of that name.
            let object = reader.read(object);
            let method = reader.member(object, callee.field("property"));
            let either = reader.intern(Expr::MethodOrFunction {
                method,
                function: object,
            });
            return reader.invoke(either, callee, arguments.children());
        }
        "then" if is_require(object) && is_function(arguments.first()) => {
            let module = reader.read(object);
            let expected = function_type(reader, &[module], ExprId::UNKNOWN);
            let callback = reader.read_as(expected, arguments.first());
            reader.other_children(arguments, &[arguments.first()]);
            return result_of(reader, callback);
        }
        _ => {}
    }
    let result = reader.call(callee, arguments.children());
    // Only TypeScript has functions that tell the type of their argument.
    if reader.in_condition(node)
        && arguments.first().kind() == "identifier"
        && !reader.path.ends_with("js")
    {
        let tested = reader.part(result, Part::Tested);
        reader.type_test(node, arguments.first(), tested);
    }
    vuex::dispatch(reader, node);
    globals::registration(reader, node, result);
    wrappers::wrapped_value(reader, node, result)
        .or_else(|| hooks::result(reader, node, result, &type_arguments))
        .unwrap_or(result)
}

pub fn construction(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let class = node.field("constructor");
    let made = reader.call(class, node.field("arguments").children());
    let Expr::Call { callee: base, .. } = *reader.expr(made) else {
        return made;
    };
    let arguments = reader.types(node.field("type_arguments").children());
    let declared = reader.intern(Expr::Generic { base, arguments });
    reader.either(declared, made)
}
