//! Takes apart declarators, in which a name is wrapped in its pointers, arrays and parameters.

use crate::index::facts::ExprId;
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// The `c` of `a::b<T>::c<U>`.
pub fn last_name(mut node: Node<'_>) -> Node<'_> {
    while node.field("name").exists() || node.kind() == "dependent_name" {
        node = node.field("name").or(node.first());
    }
    node
}

/// A declarator and those inside it, the name last.
fn layers(declarator: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(declarator), |layer| {
        let inner = match layer.kind() {
            "reference_declarator" | "parenthesized_declarator" | "variadic_declarator" => {
                layer.last()
            }
            "attributed_declarator" => layer.first(),
            "operator_cast" => return None,
            _ => layer.field("declarator"),
        };
        inner.exists().then_some(inner)
    })
}

pub fn declared(declarator: Node<'_>) -> Node<'_> {
    layers(declarator).last().unwrap_or(declarator)
}

/// The layer with the parameters, if a function is declared rather than a pointer to one.
pub fn signature(declarator: Node<'_>) -> Node<'_> {
    let name = declared(declarator);
    let mut wrappers = std::iter::successors(Some(name.parent()), |layer| Some(layer.parent()));
    let wrapper = wrappers.find(|layer| layer.kind() != "parenthesized_declarator");
    wrapper
        .filter(|layer| layer.kind() == "function_declarator")
        .unwrap_or(last_name(name).field("declarator"))
}

/// A value of `element`, inside an array for each `[]` of the declarator.
pub fn in_arrays(reader: &mut Reader<'_>, declarator: Node<'_>, element: ExprId) -> ExprId {
    let arrays = layers(declarator).filter(|layer| layer.kind() == "array_declarator");
    arrays.fold(element, |inner, _| {
        reader.builtin(Symbol::SEQUENCE, &[inner])
    })
}
