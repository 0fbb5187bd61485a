//! Where a definition belongs and where it is seen: linkage, templates and qualified names.

use super::declarators::last_name;
use crate::index::facts::{DefId, Visibility};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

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
    let Some((first, rest)) = scopes.split_first() else {
        return read(reader, "");
    };
    let outermost = reader.lookup(first);
    let nested_class = reader.imported(&scopes.join("::")).cloned();
    let target = rest
        .iter()
        .fold(outermost, |outer, inner| reader.path_named(outer, inner));
    let target = nested_class.map_or(target, |class| reader.intern(class));
    let extension = reader.extension(&scopes.join("."));
    reader.within(extension, whole, |reader| {
        reader.extend(target);
        read(reader, rest.last().unwrap_or(first))
    })
}

pub fn has_specifier(node: Node<'_>, word: &str) -> bool {
    node.children()
        .take_while(|child| child.field_name() != "declarator")
        .any(|child| child.text() == word)
}
