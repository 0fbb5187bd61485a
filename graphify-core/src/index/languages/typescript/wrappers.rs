//! Calls that return the function or the component that they are given, such as `memo` and `debounce`.
//!
//! `const save = useCallback(() => {..}, [])` defines the function `save`, just as it would without
//! the wrapper, and `export default memo(Page)` exports `Page`.

use super::functions::function;
use super::syntax::{bare, callee_name, is_function};
use super::values::{arguments_of, result_of};
use crate::index::facts::{Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Stands for the name of a value that is known to be a component, or may be one.
pub const ANY_COMPONENT: &str = "Component";

/// What `call` wraps, if it is a wrapper's. `name` is what the result is called.
fn wrapped_argument<'t>(call: Node<'t>, name: &str) -> Node<'t> {
    if call.kind() != "call_expression" {
        return call.absent();
    }
    let arguments = call.field("arguments");
    let first = bare(arguments.first());
    let wrapper = callee_name(call);
    // Higher-order components are known by their form: `withRouter(Page)`, `connect(props)(Page)`.
    let is_higher_order = call.field("function").kind() == "call_expression"
        || wrapper
            .strip_prefix("with")
            .is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_component = match first.kind() {
        "identifier" => is_pascal_case(first.text()),
        _ => is_pascal_case(name),
    };
    match wrapper {
        "memo"
        | "forwardRef"
        | "observer"
        | "defineComponent"
        | "useCallback"
        | "useEvent"
        | "useEventCallback"
        | "useEffectEvent"
        | "useMemoizedFn"
        | "useDebouncedCallback"
        | "useDebounceFn"
        | "useThrottleFn"
        | "debounce"
        | "throttle"
        | "memoize"
        | "asyncHandler"
        | "catchAsync"
        | "defineEventHandler"
        | "eventHandler" => first,
        "createAsyncThunk" => bare(arguments.nth(1)),
        _ if is_higher_order && is_component => first,
        _ => call.absent(),
    }
}

fn is_pascal_case(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// The calls around a wrapped value, from the outside in, each with what it wraps.
fn layers<'t>(value: Node<'t>, name: &str) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
    let mut call = bare(value);
    std::iter::from_fn(move || {
        let wrapped = wrapped_argument(call, name);
        let outer = std::mem::replace(&mut call, wrapped);
        wrapped.exists().then_some((outer, wrapped))
    })
}

/// The function that is written inside the wrappers of `value`, if there is one.
pub fn function_in<'t>(value: Node<'t>, name: &str) -> Node<'t> {
    match layers(value, name).last() {
        Some((_, innermost)) if is_function(innermost) => innermost,
        _ => value.absent(),
    }
}

/// Defines the function that [`function_in`] has found. Calling its wrappers is a part of it.
pub fn define_function(
    reader: &mut Reader<'_>,
    name: Node<'_>,
    whole: Node<'_>,
    value: Node<'_>,
) -> ExprId {
    let defined = function(reader, name, whole, function_in(value, ANY_COMPONENT));
    let Expr::Def(def) = *reader.expr(defined) else {
        return defined;
    };
    reader.on_behalf_of(def, whole, |reader| {
        reader.ty(whole.field("type"));
        for (call, wrapped) in layers(value, ANY_COMPONENT) {
            reader.types(call.field("type_arguments").children());
            let arguments = call.field("arguments").children();
            let others = arguments.filter(|argument| bare(*argument) != wrapped);
            reader.call(call.field("function"), others);
        }
    });
    defined
}

/// Whether `call` makes a component of a function that imports one.
pub fn is_lazy(call: Node<'_>) -> bool {
    matches!(
        callee_name(call),
        "lazy" | "dynamic" | "loadable" | "defineAsyncComponent"
    ) && is_loader(call.field("arguments").first())
}

/// Whether `function` is like `() => import("./Page")`.
pub fn is_loader(function: Node<'_>) -> bool {
    is_function(function) && function.descendants().any(|node| node.kind() == "import")
}

/// The component that the function `loader` imports.
pub fn loaded_by(reader: &mut Reader<'_>, loader: ExprId) -> ExprId {
    let loaded = result_of(reader, loader);
    let default = reader.member_named(loaded, "default");
    // In `import("m").then(m => m.Page)` the result is the component itself.
    let itself = match *reader.expr(loader) {
        Expr::Def(def) => reader.def(def).value,
        _ => loaded,
    };
    reader.or_else(default, itself)
}

/// What a wrapper's call stands for, given the call as it has been read.
pub fn wrapped_value(reader: &mut Reader<'_>, call: Node<'_>, result: ExprId) -> Option<ExprId> {
    if is_lazy(call) {
        let loader = *arguments_of(reader, result).first()?;
        return Some(loaded_by(reader, loader));
    }
    // Around a named component, every layer counts as a wrapper.
    let innermost = layers(call, ANY_COMPONENT).last();
    let name = match innermost {
        Some((_, wrapped)) if wrapped.kind() == "identifier" => ANY_COMPONENT,
        _ => "",
    };
    let wrapped = wrapped_argument(call, name);
    let mut arguments = call.field("arguments").children();
    let position = arguments.position(|argument| bare(argument) == wrapped)?;
    arguments_of(reader, result).get(position).copied()
}
