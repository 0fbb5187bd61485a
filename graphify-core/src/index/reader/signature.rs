//! A definition's header on one line, without its comments and without strings that may be secrets.

use super::one_line;
use crate::graph::Kind;
use crate::index::secrets;
use crate::index::syntax::Node;

pub const MAX_SIGNATURE: usize = 200;
/// How much source is looked at. Most of it may be indentation and comments.
const MAX_HEADER: usize = 4000;

/// The signature of a definition whose syntax is `whole`: its text before `body`.
pub fn of(kind: Kind, whole: Node<'_>, body: Node<'_>) -> Box<str> {
    let source = whole.text_before(body);
    let source = &source[..source.floor_char_boundary(MAX_HEADER)];
    let mut header = Header {
        source,
        start: whole.start() as usize,
        copied: 0,
        text: String::new(),
    };
    // What follows the `=` of a type is a type.
    if kind != Kind::Type && source.contains(['"', '\'', '`', '%', '#', '/']) {
        header.visit(whole, Position::Header);
    }
    header.text.push_str(&source[header.copied..]);
    one_line(
        header
            .text
            .trim_end_matches([' ', '\t', '\n', '{', ':', '=', ';']),
        MAX_SIGNATURE,
    )
    .into()
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Header,
    /// Of its strings, only a route is kept.
    Annotation,
    /// A default, or an argument.
    Value,
}

struct Header<'s> {
    source: &'s str,
    /// Where `source` starts in its file.
    start: usize,
    copied: usize,
    text: String,
}

impl Header<'_> {
    fn visit(&mut self, node: Node<'_>, outer: Position) {
        let end = self.start + self.source.len();
        for child in node
            .all_children()
            .take_while(|child| (child.start() as usize) < end)
        {
            let position = match child.kind() {
                _ if outer == Position::Value || is_default(child) => Position::Value,
                "annotation" | "decorator" | "attribute_list" => Position::Annotation,
                "arguments" | "argument_list" | "value_arguments" if outer == Position::Header => {
                    Position::Value
                }
                _ => outer,
            };
            if child.is_comment() {
                self.replace(child, " ");
            } else if position == Position::Value && is_text(child) {
                self.replace(child, "\"…\"");
            } else if position == Position::Annotation && is_text(child) {
                if !secrets::is_route(child.text()) {
                    self.replace(child, "\"…\"");
                }
            } else if child.kind() != "literal_type" {
                self.visit(child, position);
            }
        }
    }

    fn replace(&mut self, node: Node<'_>, with: &str) {
        let [start, end] = [node.start(), node.end()].map(|offset| offset as usize - self.start);
        self.text.extend([
            self.source.get(self.copied..start).unwrap_or_default(),
            with,
        ]);
        self.copied = self.source.floor_char_boundary(end);
    }
}

fn is_default(node: Node<'_>) -> bool {
    let mut before =
        std::iter::successors(Some(node.previous()), |earlier| Some(earlier.previous()));
    !node.is_comment()
        && (before
            .find(|earlier| !earlier.is_comment())
            .is_some_and(|earlier| earlier.kind() == "=")
            || node.parent().kind() == "keyword_parameter")
}

/// Whether `node` is a string with something in it. The type `string` is none.
fn is_text(node: Node<'_>) -> bool {
    let is_literal = node.kind().contains("string") || matches!(node.kind(), "heredoc" | "nowdoc");
    is_literal && node.text().len() > 2 && node.text() != "string"
}
