//! Works out a string: literals, concatenation, interpolation, formats and constants.

use super::Scan;
use super::bindings::{Bound, assignment, own_member};
use super::syntax::{
    Call, ancestors, bare, body, class_around, is_function, is_name, is_string, is_symbol, member,
    name_of, pair, unquoted,
};
use crate::index::facts::{Constant, ExprId, Piece, Text};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// How many nodes one string may be put together from.
const MAX_STEPS: u32 = 400;
/// A longer string is no key.
const MAX_CONSTANT_BYTES: usize = 160;
/// A file with more is data.
const MAX_CONSTANTS: usize = 2000;

impl<'t> Scan<'_, '_, 't> {
    /// The string that `node` stands for. It is empty if the node is absent.
    pub fn text(&self, node: Node<'t>) -> Text {
        let mut text = Text::default();
        let mut steps_left = MAX_STEPS;
        if node.exists() {
            self.write(node, &mut text, &mut steps_left);
        }
        text
    }

    /// The string that `node` stands for, if this file says all of it and it is not empty.
    pub fn string(&self, node: Node<'t>) -> Option<String> {
        let text = self.text(node);
        text.literal()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    }

    fn write(&self, node: Node<'t>, text: &mut Text, steps_left: &mut u32) {
        let node = bare(node);
        let Some(left) = steps_left.checked_sub(1) else {
            return text.push(Piece::Unknown);
        };
        *steps_left = left;
        if is_string(node) {
            self.write_string(node, text, steps_left);
        } else if is_symbol(node) {
            text.push(Piece::Literal(unquoted(node).into()));
        } else if is_concatenation(node) {
            for operand in node.children() {
                self.write(operand, text, steps_left);
            }
        } else if node.kind() == "binary_operator" && node.has("%") {
            self.write(node.first(), text, steps_left);
        } else if let Some(call) = Call::of(node) {
            self.write_call(call, text, steps_left);
        } else if is_name(node) || member(node).is_some() {
            self.write_name(node, text, steps_left);
        } else {
            text.push(Piece::Unknown);
        }
    }

    fn write_string(&self, node: Node<'t>, text: &mut Text, steps_left: &mut u32) {
        if !node.first().exists() {
            let quoted = node.text().trim_start_matches('@');
            return text.push(Piece::Literal(quoted.trim_matches(['"', '\'', '`']).into()));
        }
        for part in node.children() {
            match part.kind() {
                "interpolation" | "template_substitution" => {
                    let mut inner = part
                        .children()
                        .filter(|inner| inner.kind() != "interpolation_brace");
                    self.write(inner.next().unwrap_or(part), text, steps_left);
                }
                "escape_sequence" if matches!(part.text(), "\\n" | "\\t" | "\\r") => {
                    text.push(Piece::Literal(" ".into()));
                }
                kind if kind.ends_with("_start")
                    || kind.ends_with("_end")
                    || kind.ends_with("_quote") => {}
                kind if kind.ends_with("content")
                    || kind.ends_with("fragment")
                    || kind.ends_with("_string")
                    || kind == "escape_sequence" =>
                {
                    text.push(Piece::Literal(part.text().into()));
                }
                _ => self.write(part, text, steps_left),
            }
        }
    }

    fn write_call(&self, call: Call<'t>, text: &mut Text, steps_left: &mut u32) {
        match call.name {
            // The placeholders of a format are read as parameters later.
            "format" | "formatted" | "Format" | "Sprintf" | "sprintf" => {
                let is_static = matches!(
                    call.receiver.text(),
                    "" | "fmt" | "String" | "string" | "MessageFormat"
                );
                let format = if is_static {
                    call.argument(0)
                } else {
                    call.receiver
                };
                self.write(format, text, steps_left);
            }
            "URL" | "Uri" | "encodeURI" | "text" if !call.receiver.exists() => {
                self.write(call.argument(0), text, steps_left);
            }
            "urljoin" | "JoinPath" => {
                for (position, part) in call.arguments().enumerate() {
                    if position > 0 {
                        text.push(Piece::Literal("/".into()));
                    }
                    self.write(part, text, steps_left);
                }
            }
            _ if makes_url(call) && self.may_be_path(call.argument(0)) => {
                text.push(Piece::Unknown);
                self.write(call.argument(0), text, steps_left);
            }
            _ => {
                let function = self.follow(callee_syntax(call));
                let last = body(function).last();
                let result = if last.kind() == "return_statement" {
                    last.first()
                } else {
                    returned(function)
                };
                if is_function(function) && is_stringy(self.follow(result)) {
                    self.write(result, text, steps_left);
                } else {
                    text.push(value_piece(callee_syntax(call), self.callee(call)));
                }
            }
        }
    }

    fn may_be_path(&self, node: Node<'t>) -> bool {
        let value = self.follow(Call::of(node).map_or(node, callee_syntax));
        let value = if is_function(value) {
            returned(value)
        } else {
            value
        };
        is_stringy(value) && value.text().contains('/') || own_member(node).is_some_and(names_url)
    }

    fn write_name(&self, name: Node<'t>, text: &mut Text, steps_left: &mut u32) {
        match self.bound(name) {
            Some(Bound::Parameter {
                function, index, ..
            }) => {
                let is_own = ancestors(name).find(|outer| is_function(*outer)) == Some(function);
                return text.push(if is_own && !is_constructor(function) {
                    Piece::Parameter(index)
                } else {
                    Piece::Own {
                        name: Constant::argument(index),
                        usual: ExprId::UNKNOWN,
                    }
                });
            }
            Some(Bound::Appended(before)) => {
                // What is added to a query string leaves the path as it is. Any other addition may be to the path.
                let mut start = Text::default();
                self.write(before, &mut start, steps_left);
                if !start.literals().any(|part| part.contains(['?', ' '])) {
                    start.0.clear();
                }
                *text = std::mem::take(text).then(start);
                return text.push(Piece::Unknown);
            }
            _ => {}
        }
        let value = self.follow(name);
        let mut held = Text::default();
        if value != name {
            self.write(value, &mut held, steps_left);
        }
        if held.0.is_empty() || held.0 == [Piece::Unknown] {
            // A variable that starts out empty is filled in later, and a field may be by a subclass.
            let is_open = value == name || own_member(name).is_some();
            return text.push(if is_open {
                value_piece(name, self.value(name))
            } else {
                Piece::Unknown
            });
        }
        *text = std::mem::take(text).then(held);
    }

    /// Records `node` for other files if it gives a name to a short string.
    pub(super) fn note_constant(&mut self, node: Node<'t>) {
        if let Some(call) = Call::of(node) {
            return self.note_arguments(call);
        }
        let is_entry = node.kind() == "pair" && node.parent().kind() == "object";
        let (name, mut value) = match assignment(node) {
            Some(assigned) => assigned,
            None if is_entry => pair(node).unwrap_or((node, node)),
            None if is_function(node) => (node.field("name"), node),
            None => return,
        };
        let field = member(name).map(|(_, field)| field);
        let must_be_path = is_entry && name.text().contains(char::is_lowercase)
            || is_function(value)
            || field.is_some() && self.is_test;
        let site = value;
        // `baseRoute = routes.users` and `url = endpointFor("users")`.
        let is_derived = !is_entry
            && (member(value).is_some()
                || is_name(value)
                || Call::of(value).is_some_and(makes_url))
            && names_url(name.text());
        if is_derived {
            value = self.follow(value);
        }
        if is_function(value) {
            value = returned(value);
        }
        let source = value.text();
        if !is_stringy(value) && !is_derived
            || !name.exists()
            || source.len() > MAX_CONSTANT_BYTES
            || must_be_path && !source.contains('/')
            || self.claims.constants.len() == MAX_CONSTANTS
        {
            return;
        }
        let text = self.text(value);
        if is_key(&text) || is_derived && matches!(text.0[..], [Piece::Value(_)]) {
            let within = self.enclosing(if field.is_some() {
                class_around(node)
            } else {
                site
            });
            let name = Symbol::of(unquoted(field.unwrap_or(name)));
            self.claims.constants.push(Constant { within, name, text });
        }
    }

    /// Records the strings that a class gives to `super`, or a variable to the class or the factory that makes it.
    fn note_arguments(&mut self, call: Call<'t>) {
        let owner = match call.name {
            "super" | "__init__" => class_around(call.node),
            "require" => return,
            _ if call.node.parent().kind() == "variable_declarator" => call.node,
            _ => return,
        };
        for (argument, index) in call.arguments().zip(0..) {
            if is_stringy(argument)
                && argument.text().len() <= MAX_CONSTANT_BYTES
                && self.claims.constants.len() < MAX_CONSTANTS
                && let text = self.text(argument)
                && is_key(&text)
            {
                let within = self.enclosing(owner);
                let name = Constant::argument(index);
                self.claims.constants.push(Constant { within, name, text });
            }
        }
    }
}

fn is_key(text: &Text) -> bool {
    let has_space = |part: &str| part.contains(char::is_whitespace);
    text.literals().next().is_some() && !text.literals().any(has_space)
}

fn callee_syntax(call: Call<'_>) -> Node<'_> {
    if call.receiver.exists() {
        call.site.parent()
    } else {
        call.site
    }
}

/// Whether a function seems to put a base before the path that it is given, as `apiUrl("/users")` does.
pub fn makes_url(call: Call<'_>) -> bool {
    let name = call.name.trim_end_matches("For");
    ["url", "Url", "URL", "route", "endpoint", "Endpoint"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// Whether a variable or a parameter is named like one that holds a URL or a part of one.
pub fn names_url(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["url", "path", "endpoint", "uri", "route"]
        .iter()
        .any(|word| name.contains(word))
}

/// What the syntax `name` stands for, if this file does not say.
fn value_piece(name: Node<'_>, value: ExprId) -> Piece {
    match (own_member(name), value) {
        (Some(name), usual) => Piece::Own {
            name: Symbol::of(name),
            usual,
        },
        (None, ExprId::UNKNOWN) => Piece::Unknown,
        (None, value) => Piece::Value(value),
    }
}

pub fn is_constructor(function: Node<'_>) -> bool {
    matches!(
        name_of(function),
        "constructor" | "__init__" | "__construct"
    )
}

pub fn is_concatenation(node: Node<'_>) -> bool {
    match node.kind() {
        "concatenated_string" | "chained_string" => true,
        "binary_expression" | "binary_operator" | "binary" => node.has("+") || node.has("."),
        _ => false,
    }
}

/// Whether `node` is written as a string, with no name to follow first.
pub fn is_stringy(node: Node<'_>) -> bool {
    is_string(node) || is_concatenation(node)
}

/// The value of a function that does nothing but return it. It may be absent.
pub fn returned(function: Node<'_>) -> Node<'_> {
    let body = body(function);
    let statements = body.child("statement_list").or(body);
    match statements.last() {
        _ if is_stringy(body) => body,
        // Only a docstring may come before it.
        last if last.kind() == "return_statement"
            && (last == statements.first()
                || is_string(statements.first().first()) && last == statements.nth(1)) =>
        {
            bare(last.first())
        }
        _ => function.absent(),
    }
}
