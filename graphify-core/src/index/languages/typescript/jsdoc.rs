//! Types that JavaScript declares in comments.

use crate::index::facts::{DefKind, Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// A longer type is no plain name, and the limit bounds the recursion.
const MAX_TYPE: usize = 200;

/// The `/** .. */` before some syntax, or nothing.
#[derive(Clone, Copy)]
pub struct Comment<'t>(&'t str);

impl<'t> Comment<'t> {
    /// The comment of `node`, or of the declaration or assignment that it is the value of.
    pub fn of(reader: &Reader<'_>, mut node: Node<'t>) -> Self {
        let is_wrapper = |outer: Node<'_>| {
            matches!(
                outer.kind(),
                "variable_declarator"
                    | "lexical_declaration"
                    | "variable_declaration"
                    | "pair"
                    | "export_statement"
                    | "assignment_expression"
                    | "expression_statement"
                    | "field_definition"
            )
        };
        if reader.path.trim_end_matches('x').ends_with("ts") {
            return Self("");
        }
        while !node.previous().is_comment()
            && is_wrapper(node.parent())
            && node.previous().kind() != ","
        {
            node = node.parent();
        }
        Self::before(node)
    }

    /// The comment that casts the parenthesized expression `node`.
    pub fn cast(mut node: Node<'t>) -> Self {
        while node.parent().exists() && node.parent().start() == node.start() {
            node = node.parent();
        }
        Self::before(node)
    }

    pub fn before(node: Node<'t>) -> Self {
        Self::new(node.previous())
    }

    pub fn new(comment: Node<'t>) -> Self {
        let is_jsdoc = comment.is_comment() && comment.text().starts_with("/**");
        Self(if is_jsdoc { comment.text() } else { "" })
    }

    /// The type and the name that follow each `@tag`.
    fn tags(self, tag: &'static str) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.0.split('@').skip(1).filter_map(move |rest| {
            let rest = rest
                .strip_prefix(tag)?
                .trim_start_matches('s')
                .trim_start()
                .strip_prefix('{')?;
            let (ty, rest) = rest.split_at(top_level(rest, '}').next()?);
            let name = rest[1..]
                .trim_start()
                .trim_start_matches('[')
                .split([' ', '\n', '=', ']'])
                .next()?;
            Some((ty, name))
        })
    }

    /// The type of the first `@tag`.
    pub fn ty(self, reader: &mut Reader<'_>, tag: &'static str) -> ExprId {
        self.tags(tag)
            .next()
            .map_or(ExprId::UNKNOWN, |(ty, _)| read(reader, ty))
    }

    pub fn parameter(self, reader: &mut Reader<'_>, name: &str) -> ExprId {
        self.tags("param")
            .find(|&(_, tagged)| tagged == name)
            .map_or(ExprId::UNKNOWN, |(ty, _)| read(reader, ty))
    }

    /// Declares each `@template` as a type parameter of the definition that the reader is in.
    pub fn declare_templates(self, reader: &mut Reader<'_>) {
        for rest in self.0.split("@template ").skip(1) {
            let line = rest.lines().next().unwrap_or_default();
            for name in line.rsplit('}').take(1).flat_map(|names| names.split(',')) {
                reader.hidden(
                    DefKind::TypeParam,
                    name.split_whitespace().next().unwrap_or_default(),
                );
            }
        }
    }

    /// Declares each `@typedef` that imports a type.
    pub fn declare_imports(self, reader: &mut Reader<'_>) {
        for (ty, name) in self
            .tags("typedef")
            .filter(|(ty, _)| ty.starts_with("import("))
        {
            let target = named(reader, ty);
            reader.alias(name, target);
        }
    }
}

/// Where `text` has `wanted` outside all brackets.
fn top_level(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    text.char_indices().filter_map(move |(offset, letter)| {
        let is_found = depth == 0 && letter == wanted;
        depth += i32::from("<({[".contains(letter)) - i32::from(">)}]".contains(letter));
        is_found.then_some(offset)
    })
}

fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut start = 0;
    top_level(text, separator)
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

fn read(reader: &mut Reader<'_>, text: &str) -> ExprId {
    if text.len() > MAX_TYPE {
        return ExprId::UNKNOWN;
    }
    split(text, '|').fold(ExprId::UNKNOWN, |earlier, alternative| {
        let ty = single(reader, alternative.trim().trim_matches(['?', '!', '=']));
        reader.either(earlier, ty)
    })
}

fn single(reader: &mut Reader<'_>, text: &str) -> ExprId {
    if let Some(element) = text.strip_suffix("[]") {
        let element = read(reader, element);
        reader.builtin(Symbol::SEQUENCE, &[element])
    } else if let Some(inner) = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
    {
        read(reader, inner)
    } else if let Some((base, arguments)) =
        text.strip_suffix('>').and_then(|rest| rest.split_once('<'))
    {
        let base = named(reader, base.trim_end_matches('.'));
        let arguments = split(arguments, ',')
            .map(|argument| read(reader, argument))
            .collect();
        reader.intern(Expr::Generic { base, arguments })
    } else if text == "this" {
        reader.this()
    } else {
        let named = named(reader, text);
        reader.instance(named)
    }
}

fn named(reader: &mut Reader<'_>, text: &str) -> ExprId {
    let (mut named, path) = match text
        .strip_prefix("import(")
        .and_then(|rest| rest.split_once(')'))
    {
        Some((specifier, path)) => (
            Some(reader.module(specifier.trim_matches(['"', '\'']))),
            path,
        ),
        None => (None, text),
    };
    let says_nothing = matches!(
        path,
        "any" | "unknown" | "null" | "undefined" | "void" | "Object" | "object" | "Function"
    );
    if says_nothing
        || !path
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_$.".contains(letter))
    {
        return ExprId::UNKNOWN;
    }
    for segment in path.split('.').filter(|segment| !segment.is_empty()) {
        named = Some(match named {
            Some(object) => reader.member_named(object, segment),
            None => reader.lookup(segment),
        });
    }
    named.unwrap_or(ExprId::UNKNOWN)
}
