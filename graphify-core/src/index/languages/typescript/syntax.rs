//! Questions about syntax alone, which need no reader.

use crate::index::syntax::Node;

pub fn is_function(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function" | "method_definition"
    )
}

/// What is left of a value without its parentheses and casts.
pub fn bare(mut node: Node<'_>) -> Node<'_> {
    while matches!(
        node.kind(),
        "parenthesized_expression" | "as_expression" | "satisfies_expression"
    ) {
        node = node.first();
    }
    node
}

/// What a file's default export is known by: the file's stem, or its folder if that is `index`.
pub fn name_of_file(path: &str) -> &str {
    let mut stems = path.rsplit('/').map(|name| match name.rsplit_once('.') {
        // The dots of a route such as `[...slug].astro` start no extension.
        Some((stem, _)) if name.contains('[') => stem,
        _ => name.split('.').next().unwrap_or(name),
    });
    stems
        .find(|stem| !matches!(*stem, "index" | ""))
        .unwrap_or("default")
}

/// The last word of what `call` calls: `memo` in both `memo(f)` and `React.memo(f)`.
pub fn callee_name(call: Node<'_>) -> &str {
    if call.kind() != "call_expression" {
        return "";
    }
    let callee = call.field("function");
    match callee.kind() {
        "identifier" => callee.text(),
        _ => callee.field("property").text(),
    }
}

pub fn is_require(node: Node<'_>) -> bool {
    let specifier = node.field("arguments").first();
    let is_literal = specifier.kind() == "string"
        || specifier.kind() == "template_string" && !specifier.has("template_substitution");
    is_literal && matches!(node.field("function").text(), "require" | "import")
}

/// Whether a value is an object literal with functions in it, which are then its members.
pub fn has_methods(value: Node<'_>) -> bool {
    let is_method = |entry: Node<'_>| {
        is_function(entry.field("value").or(entry)) || has_methods(entry.field("value"))
    };
    value.kind() == "object" && value.children().any(is_method)
}

/// The object literal that a function ends by returning.
pub fn returned_literal(function: Node<'_>) -> Node<'_> {
    let returned = returned(function);
    if returned.kind() == "object" {
        returned
    } else {
        function.absent()
    }
}

/// Whether `function` is like `(set, get) => ..`, which makes a Zustand store or a slice of one.
pub fn takes_setter(function: Node<'_>) -> bool {
    is_function(function)
        && first_parameter(function).text() == "set"
        && matches!(returned(function).kind(), "object" | "identifier")
}

fn returned(function: Node<'_>) -> Node<'_> {
    let body = function.field("body");
    bare(body.child("return_statement").first().or(body))
}

/// The name or the pattern of a function's first parameter.
pub fn first_parameter(function: Node<'_>) -> Node<'_> {
    let first = function
        .field("parameter")
        .or(function.field("parameters").first());
    first.field("pattern").or(first)
}
