//! What Java and Kotlin share.

use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Reads an import whose first child is its path. It brings in `name`, or else every member.
pub fn import(reader: &mut Reader<'_>, node: Node<'_>, name: Option<Node<'_>>) {
    let path = node.first().text();
    let target = reader.absolute(path.split('.'));
    let package: Vec<_> = path
        .split('.')
        .take_while(|segment| !segment.starts_with(char::is_uppercase))
        .collect();
    reader.import(target, &package.join("."), node);
    match name {
        Some(name) => reader.alias(name.text(), target),
        None => reader.wildcard(target),
    }
}
