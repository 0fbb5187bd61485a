//! Finds what a name was last given in its own file, which is how strings and routers are followed.

use rustc_hash::FxHashMap;

use super::syntax::{ancestors, bare, body, class_around, is_class, is_function, is_name, member};
use crate::index::syntax::Node;

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Bound<'t> {
    Value(Node<'t>),
    /// What the target of this `+=` held before it, and something more.
    Appended(Node<'t>),
    Parameter {
        function: Node<'t>,
        index: u16,
        /// Its declaration, with its type.
        declaration: Node<'t>,
    },
}

/// Each name's bindings with the offset from which they hold, by the function, class or file that they are in.
pub struct Bindings<'t>(FxHashMap<(u32, &'t str), Vec<(u32, Bound<'t>)>>);

/// The target and the value of an assignment or a declaration.
pub fn assignment(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let (target, value) = match node.kind() {
        "assignment"
        | "assignment_expression"
        | "short_var_declaration"
        | "assignment_statement" => (node.field("left"), node.field("right")),
        "variable_declarator"
        | "var_spec"
        | "const_spec"
        | "const_item"
        | "static_item"
        | "public_field_definition"
        | "field_definition"
        | "const_element"
        | "property_element"
        | "enum_assignment"
            if node.has("=") =>
        {
            (node.field("name").or(node.first()), node.last())
        }
        "let_declaration" => (node.field("pattern"), node.field("value")),
        "property_declaration" if node.has("=") => {
            (node.child("variable_declaration").first(), node.last())
        }
        _ => return None,
    };
    value.exists().then(|| (bare(target), bare(value)))
}

/// The value that a class's body gives to `name`. It may be absent.
pub fn attribute<'t>(class: Node<'t>, name: &str) -> Node<'t> {
    let members = body(class)
        .children()
        .flat_map(|member| [member, member.first(), member.last()]);
    let found = members
        .filter_map(assignment)
        .find(|(target, _)| target.text() == name);
    found.map_or(class.absent(), |(_, value)| value)
}

/// The name of `self.name`.
pub fn own_member(node: Node<'_>) -> Option<&str> {
    let (object, name) = member(node)?;
    matches!(object.text(), "self" | "this" | "$this" | "cls" | "static").then(|| name.text())
}

/// The functions and classes around `node`, and last its file.
fn scopes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    ancestors(node)
        .filter(|outer| is_function(*outer) || is_class(*outer) || !outer.parent().exists())
}

impl<'t> Bindings<'t> {
    pub fn new(root: Node<'t>) -> Self {
        let mut bindings = Self(FxHashMap::default());
        for node in root.descendants() {
            let scope = || scopes(node).next().unwrap_or(root);
            if let Some((target, value)) = assignment(node) {
                match own_member(target) {
                    Some(name) => {
                        bindings.add(class_around(node), name, node.end(), Bound::Value(value))
                    }
                    None => bindings.add(scope(), target.text(), node.end(), Bound::Value(value)),
                }
            } else if node.kind().starts_with("augmented_assignment") {
                let target = node.field("left");
                bindings.add(scope(), target.text(), node.end(), Bound::Appended(target));
            } else if is_function(node) || node.kind() == "enum_declaration" {
                bindings.add(scope(), node.field("name").text(), 0, Bound::Value(node));
                bindings.add_parameters(node);
            }
        }
        for list in bindings.0.values_mut() {
            list.sort_by_key(|&(from, _)| from);
        }
        bindings
    }

    fn add(&mut self, scope: Node<'t>, name: &'t str, from: u32, bound: Bound<'t>) {
        self.0
            .entry((scope.index(), name))
            .or_default()
            .push((from, bound));
    }

    fn add_parameters(&mut self, function: Node<'t>) {
        let list = function
            .field("parameters")
            .or(function.child("function_value_parameters"));
        let mut index = 0;
        for declaration in list.children().chain(function.fields("parameter")) {
            let mut names: Vec<_> = declaration.fields("name").collect();
            if names.is_empty() {
                let inner = declaration.field("pattern").or(declaration.first());
                names.push(if is_name(declaration) {
                    declaration
                } else {
                    inner
                });
            }
            for name in names
                .into_iter()
                .filter(|name| !matches!(name.text(), "self" | "cls"))
            {
                let bound = Bound::Parameter {
                    function,
                    index,
                    declaration,
                };
                self.add(function, name.text(), 0, bound);
                // In TypeScript, a constructor's parameter may be a field too.
                if declaration.has("accessibility_modifier") || declaration.has("readonly") {
                    self.add(class_around(function), name.text(), 0, bound);
                }
                index = index.saturating_add(1);
            }
        }
    }

    /// What the name or the own member `node` stands for where it is.
    pub fn get(&self, node: Node<'t>) -> Option<Bound<'t>> {
        let within = |scope: Node<'t>, name: &'t str| {
            let list = self.0.get(&(scope.index(), name))?;
            let earlier = list.partition_point(|&(from, _)| from <= node.start());
            match earlier.checked_sub(1) {
                Some(last) => Some(list[last].1),
                // A function may use what its class or its file defines further down.
                None if scopes(node).next() != Some(scope) => Some(list[0].1),
                None => None,
            }
        };
        match own_member(node) {
            Some(name) => within(class_around(node), name),
            None if is_name(node) => scopes(node).find_map(|scope| within(scope, node.text())),
            None => None,
        }
    }
}
