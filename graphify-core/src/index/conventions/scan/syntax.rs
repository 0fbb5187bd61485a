//! Calls, annotations, members and literals, as one shape across the grammars.

use crate::index::syntax::Node;

/// A call, a construction or an annotation.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the name. It may be absent.
    pub receiver: Node<'t>,
    pub name: &'t str,
    /// The node of the name.
    pub site: Node<'t>,
    list: Node<'t>,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        let (callee, list) = match node.kind() {
            "method_invocation"
            | "member_call_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression" => {
                let receiver = node.field("object").or(node.field("scope"));
                return Some(Self::new(
                    node,
                    receiver,
                    node.field("name"),
                    node.field("arguments"),
                ));
            }
            "call" if node.field("method").exists() => {
                let list = node.field("arguments");
                return Some(Self::new(
                    node,
                    node.field("receiver"),
                    node.field("method"),
                    list,
                ));
            }
            "call"
            | "call_expression"
            | "invocation_expression"
            | "function_call_expression"
            | "new_expression" => (
                node.first(),
                node.field("arguments").or(node.child("value_arguments")),
            ),
            "object_creation_expression" => (
                node.field("type").or(node.first()),
                node.field("arguments").or(node.child("arguments")),
            ),
            _ => return None,
        };
        Some(Self::named(node, callee, list))
    }

    /// The annotation, decorator or attribute `node`, and the syntax that it is on.
    pub fn annotation(node: Node<'t>) -> Option<(Self, Node<'t>)> {
        let outer = node.parent();
        let (call, target) = match node.kind() {
            "decorator" => {
                let call = Self::of(node.first());
                let call = call.unwrap_or_else(|| Self::named(node, node.first(), node.absent()));
                let target = match outer.kind() {
                    "decorated_definition" => outer.field("definition"),
                    "export_statement" => outer.field("declaration"),
                    "class_body" => next_but(node, "decorator"),
                    _ => outer,
                };
                (call, target)
            }
            "annotation" | "marker_annotation" if outer.kind() == "modifiers" => {
                let inner = node.child("constructor_invocation").or(node);
                let list = inner.field("arguments").or(inner.child("value_arguments"));
                (Self::named(node, inner.first(), list), outer.parent())
            }
            "attribute" => {
                let target = match outer.kind() {
                    "attribute_list" => outer.parent(),
                    "attribute_group" => outer.parent().parent(),
                    "attribute_item" => next_but(outer, "attribute_item"),
                    _ => return None,
                };
                (Self::named(node, node.first(), node.nth(1)), target)
            }
            _ => return None,
        };
        Some((call, target))
    }

    fn named(node: Node<'t>, callee: Node<'t>, list: Node<'t>) -> Self {
        let mut callee = bare(callee);
        if matches!(callee.kind(), "generic_function" | "generic_type") {
            callee = callee.first();
        }
        let (receiver, name) = member(callee).unwrap_or((node.absent(), callee));
        Self::new(node, receiver, name, list)
    }

    fn new(node: Node<'t>, receiver: Node<'t>, site: Node<'t>, list: Node<'t>) -> Self {
        let name = match site.kind() {
            "generic_name" => site.first(),
            _ => site,
        };
        Self {
            node,
            receiver,
            name: name.text(),
            site,
            list,
        }
    }

    /// The line of the name, which in a chain of calls is not the first.
    pub fn line(&self) -> u32 {
        self.site.or(self.node).line()
    }

    /// The arguments that are given by position.
    pub fn arguments(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let positional = self
            .list
            .children()
            .filter(|argument| pair(*argument).is_none());
        positional.map(bare)
    }

    pub fn argument(&self, position: usize) -> Node<'t> {
        self.arguments().nth(position).unwrap_or(self.node.absent())
    }

    pub fn last_argument(&self) -> Node<'t> {
        self.arguments().last().unwrap_or(self.node.absent())
    }

    /// The arguments that are given by name, each as its name and its value.
    pub fn keywords(&self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> + use<'t> {
        self.list.children().filter_map(pair)
    }

    /// The value of an argument by its name, or of an entry in an argument that is a literal of options.
    pub fn option(&self, name: &str) -> Node<'t> {
        let mut in_literals = self.arguments().map(|argument| entry(argument, name));
        let in_literal = in_literals.find(|value| value.exists());
        value_of(self.keywords(), name)
            .or(in_literal)
            .unwrap_or(self.node.absent())
    }

    /// The last name of the receiver: `client` of `self.client`, and `request` of `request(app)`.
    pub fn receiver_name(&self) -> &'t str {
        last_name(self.receiver)
    }

    /// This call and each one that its receiver is made by, outermost first.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |call| Self::of(bare(call.receiver)))
    }

    /// The call that has this one as its receiver.
    pub fn next(&self) -> Option<Self> {
        let outer = self.node.parent();
        let candidates = [outer, outer.parent()].into_iter().filter_map(Self::of);
        candidates
            .into_iter()
            .find(|call| call.receiver == self.node)
    }

    /// The call that `argument` is given to.
    pub fn given(argument: Node<'t>) -> Option<Self> {
        let mut outward = ancestors(argument).take(3).filter_map(Self::of);
        outward
            .next()
            .filter(|call| call.arguments().any(|one| one == argument))
    }
}

fn next_but<'t>(node: Node<'t>, kind: &str) -> Node<'t> {
    let mut next = node.next();
    while next.kind() == kind {
        next = next.next();
    }
    next
}

/// The annotations of a definition.
pub fn annotations(definition: Node<'_>) -> Vec<Call<'_>> {
    let is_list = |node: &Node<'_>| matches!(node.kind(), "modifiers" | "attribute_list");
    let listed = definition
        .children()
        .filter(is_list)
        .flat_map(Node::children)
        // PHP has groups within its list.
        .flat_map(|one| {
            one.children()
                .filter(move |_| one.kind() == "attribute_group")
                .chain([one])
        });
    let before = std::iter::successors(Some(definition.previous()), |node| Some(node.previous()));
    let before = before
        .take_while(|node| node.is_comment() || matches!(node.kind(), "decorator" | "export"));
    let nodes = listed.chain(definition.children()).chain(before);
    nodes
        .filter_map(Call::annotation)
        .map(|(call, _)| call)
        .collect()
}

/// The annotation of a definition that has one of `names`.
pub fn annotation<'t>(definition: Node<'t>, names: &[&str]) -> Option<Call<'t>> {
    annotations(definition)
        .into_iter()
        .find(|call| names.contains(&call.name))
}

/// The nodes around `node`, innermost first.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let outward = std::iter::successors(Some(node.parent()), |node| Some(node.parent()));
    outward.take_while(|node| node.exists())
}

/// The class around `node`. It may be absent.
pub fn class_around(node: Node<'_>) -> Node<'_> {
    ancestors(node)
        .find(|outer| is_class(*outer))
        .unwrap_or(node.absent())
}

/// What a class extends or implements.
pub fn bases(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let lists = class.children().filter(|child| {
        matches!(
            child.kind(),
            "argument_list"
                | "superclass"
                | "super_interfaces"
                | "extends_interfaces"
                | "class_heritage"
                | "base_list"
                | "base_clause"
                | "class_interface_clause"
                | "delegation_specifiers"
        )
    });
    lists.flat_map(Node::children).flat_map(|base| {
        let is_list = matches!(
            base.kind(),
            "type_list" | "extends_clause" | "implements_clause"
        );
        let listed = base.children().filter(move |_| is_list);
        listed.chain((!is_list).then_some(base))
    })
}

/// The body of a class or a function.
pub fn body(definition: Node<'_>) -> Node<'_> {
    let unlabelled = || {
        definition
            .child("class_body")
            .or(definition.child("function_body"))
    };
    definition.field("body").or(unlabelled())
}

/// The methods that are written in a class.
pub fn methods(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let members = body(class).children();
    let members = members.map(|member| member.field("definition").or(member));
    members.filter(|member| is_function(*member))
}

/// The name that a definition is given.
pub fn name_of(definition: Node<'_>) -> &str {
    definition.field("name").text()
}

/// What is left of a value without what does not change it, such as parentheses and `await`.
pub fn bare(mut node: Node<'_>) -> Node<'_> {
    loop {
        node = match node.kind() {
            "argument"
            | "attribute_argument"
            | "value_argument"
            | "await"
            | "await_expression"
            | "reference_expression"
            | "literal_element"
            | "array_element_initializer" => node.last(),
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "try_expression"
            | "expression_list" => node.first(),
            "unary_expression" if node.has("&") => node.first(),
            _ => return node,
        };
    }
}

/// The object and the name of `object.name` or `object::name`.
pub fn member(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let is_member = matches!(
        node.kind(),
        "attribute"
            | "member_expression"
            | "selector_expression"
            | "field_expression"
            | "field_access"
            | "member_access_expression"
            | "navigation_expression"
            | "scoped_identifier"
            | "scope_resolution"
            | "class_constant_access_expression"
            | "qualified_name"
            | "qualified_type"
    );
    // C#'s `this` is a token, and no named node.
    is_member.then(|| (node.child("this").or(node.first()), node.last()))
}

/// The name that a value ends in, be it a variable's, a member's or a callee's.
pub fn last_name(node: Node<'_>) -> &str {
    let node = bare(node);
    match Call::of(node) {
        Some(call) => call.name,
        None => member(node).map_or(node, |(_, name)| name).text(),
    }
}

/// The key and the value of a named argument, or of an entry in a literal.
pub fn pair(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let is_pair = match node.kind() {
        "keyword_argument" | "element_value_pair" | "pair" | "keyed_element"
        | "enum_assignment" => true,
        "argument" | "attribute_argument" | "value_argument" | "array_element_initializer" => {
            node.nth(1).exists()
        }
        "shorthand_property_identifier" => return Some((node, node)),
        _ => false,
    };
    is_pair.then(|| (bare(node.first()), bare(node.last())))
}

/// The value for a key in a literal of an object, a dictionary or a struct. It may be absent.
pub fn entry<'t>(literal: Node<'t>, key: &str) -> Node<'t> {
    let entries = match literal.kind() {
        "object" | "dictionary" | "hash" | "array_creation_expression" => literal,
        "composite_literal" | "enum_declaration" => literal.field("body"),
        _ => literal.absent(),
    };
    value_of(entries.children().filter_map(pair), key).unwrap_or(literal.absent())
}

fn value_of<'t>(
    mut pairs: impl Iterator<Item = (Node<'t>, Node<'t>)>,
    key: &str,
) -> Option<Node<'t>> {
    pairs
        .find(|(name, _)| unquoted(*name) == key)
        .map(|(_, value)| value)
}

/// The items of a list, the branches of a choice, or else the value alone.
pub fn items(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        "" => Vec::new(),
        "list"
        | "tuple"
        | "set"
        | "array"
        | "array_creation_expression"
        | "element_value_array_initializer"
        | "collection_literal"
        | "symbol_array"
        | "string_array" => node.children().map(bare).collect(),
        "composite_literal" => node.field("body").children().map(bare).collect(),
        "ternary_expression" => vec![
            bare(node.field("consequence")),
            bare(node.field("alternative")),
        ],
        _ => vec![node],
    }
}

/// The text of a name, a symbol or a plain string.
pub fn unquoted(node: Node<'_>) -> &str {
    node.text().trim_matches(['"', '\'', '`', ':'])
}

pub fn is_string(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "string"
            | "template_string"
            | "string_literal"
            | "interpreted_string_literal"
            | "raw_string_literal"
            | "encapsed_string"
            | "interpolated_string_expression"
            | "verbatim_string_literal"
            | "multiline_string_literal"
            | "heredoc_body"
            | "nowdoc_body"
    )
}

pub fn is_symbol(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "simple_symbol" | "hash_key_symbol" | "bare_symbol" | "bare_string"
    )
}

pub fn is_name(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "identifier"
            | "shorthand_property_identifier"
            | "variable_name"
            | "name"
            | "constant"
            | "instance_variable"
    )
}

/// Whether it is a function that is written where it is used.
pub fn is_lambda(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "arrow_function"
            | "function_expression"
            | "func_literal"
            | "lambda"
            | "lambda_expression"
            | "closure_expression"
            | "anonymous_function"
    )
}

pub fn is_function(node: Node<'_>) -> bool {
    is_lambda(node)
        || matches!(
            node.kind(),
            "function_definition"
                | "function_declaration"
                | "method_definition"
                | "method_declaration"
                | "constructor_declaration"
                | "function_item"
                | "method"
                | "singleton_method"
        )
}

pub fn is_class(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "class_definition"
            | "class_declaration"
            | "abstract_class_declaration"
            | "interface_declaration"
            | "record_declaration"
            | "class"
            | "type_spec"
    )
}
