//! Where a definition belongs and where it is seen: linkage, templates and qualified names.

use super::declarators::last_name;
use crate::index::facts::{DefId, Expr, ExprId, Visibility};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// The later scopes of a longer qualified name are left out.
const MAX_QUALIFIERS: usize = 16;

pub fn is_source(path: &str) -> bool {
    let endings = [".c", ".cc", ".cpp", ".cxx", ".m", ".mm"];
    // An Objective-C header is read under the name `x.h.m`.
    endings.iter().any(|ending| path.ends_with(ending)) && !path.ends_with(".h.m")
}

/// Hides what is static or a macro from other files, or in a header from those that do not include it.
pub fn confine(reader: &mut Reader<'_>, def: DefId, node: Node<'_>) {
    let is_internal = node.kind().starts_with("preproc") || has_specifier(node, "static");
    let is_in_source = is_source(reader.path);
    reader.def(def).is_private = is_internal && is_in_source && reader.scope() == DefId::FILE;
    if is_internal && !is_in_source && !reader.in_type() {
        reader.def(def).visibility = Visibility::Internal;
    }
}

pub fn template_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node
        .parent_if("template_declaration")
        .field("parameters")
        .children()
    {
        if parameter.kind().contains("type_parameter") {
            reader.type_parameter(parameter.first(), std::iter::empty());
        }
    }
}

/// Reads a definition of `name`, inside the `A::B` that it may start with.
pub fn in_qualifier<T>(
    reader: &mut Reader<'_>,
    mut name: Node<'_>,
    whole: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>, &str) -> T,
) -> T {
    let mut scopes = Vec::new();
    while name.kind() == "qualified_identifier" {
        scopes.push(last_name(name.field("scope")).text());
        name = name.field("name");
    }
    scopes.truncate(MAX_QUALIFIERS);
    in_scopes(reader, &scopes, 0, ExprId::UNKNOWN, whole, read)
}

/// Enters `scopes` from the one at `depth` on, since the members of each are visible. `outer` is the one before.
fn in_scopes<T>(
    reader: &mut Reader<'_>,
    scopes: &[&str],
    depth: usize,
    outer: ExprId,
    whole: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>, &str) -> T,
) -> T {
    let Some(name) = scopes.get(depth) else {
        return read(reader, scopes.last().unwrap_or(&""));
    };
    let target = match reader.imported(&scopes[..=depth].join("::")).cloned() {
        _ if depth == 0 => reader.lookup(name),
        Some(nested_class) => reader.intern(nested_class),
        None => reader.path_named(outer, name),
    };
    let extension = reader.extension(name);
    reader.within(extension, whole, |reader| {
        reader.extend(target);
        in_scopes(reader, scopes, depth + 1, target, whole, read)
    })
}

/// `value`, marked if `declaration` is of a `const` variable. Only C++ has methods that this decides between.
pub fn with_constness(reader: &mut Reader<'_>, declaration: Node<'_>, value: ExprId) -> ExprId {
    if value == ExprId::UNKNOWN
        || reader.path.ends_with(".c")
        || !has_specifier(declaration, "const")
    {
        return value;
    }
    reader.intern(Expr::Constant(value))
}

pub fn has_specifier(node: Node<'_>, word: &str) -> bool {
    node.children()
        .take_while(|child| child.field_name() != "declarator")
        .any(|child| child.text() == word)
}
