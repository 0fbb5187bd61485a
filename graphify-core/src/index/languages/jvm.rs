//! What Java and Kotlin share.

use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Reads an import whose first child is its path. It brings in `name`, or else every member.
pub fn import(x: &mut Reader<'_>, n: Node<'_>, name: Option<Node<'_>>) {
    let path = n.first().text();
    let target = x.absolute(path.split('.'));
    let package: Vec<_> = path
        .split('.')
        .take_while(|segment| !segment.starts_with(char::is_uppercase))
        .collect();
    x.import(target, &package.join("."), n);
    match name {
        Some(name) => x.alias(name.text(), target),
        None => x.wildcard(target),
    }
}
