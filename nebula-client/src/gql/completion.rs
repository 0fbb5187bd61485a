//! What a person at a console may be about to type.

use std::collections::BTreeSet;

use super::keywords::{CLOSING, JOINING, PROLOGUE, READ_STARTS, SEPARATORS, WRITES};
use super::literal::quote_name;
use super::tokens::{Kind, Token, is_word_part, tokenize};
use crate::schema::GraphSchema;

const KEYWORDS: [&[&str]; 7] = [
    READ_STARTS,
    WRITES,
    PROLOGUE,
    SEPARATORS,
    JOINING,
    CLOSING,
    &[
        "SESSION",
        "RESET",
        "GRAPHS",
        "TYPE",
        "START",
        "TRANSACTION",
        "EXISTS",
        "NULL",
        "TRUE",
        "FALSE",
    ],
];

/// The kind of word that fits a place in a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// Anywhere else.
    Keyword,
    /// After `USE` or `GRAPH`.
    Graph,
    /// After the `:` of a pattern.
    Label,
    /// After `@`.
    Type,
    /// After a point, or as a key in braces.
    Property,
    /// After `$`.
    Parameter,
}

/// The unfinished word at the end of a text.
///
/// ```
/// use nebula_client::gql::{Completion, Expected};
///
/// let completion = Completion::at_end_of("USE movie MATCH (a:Per").unwrap();
/// assert_eq!((completion.expected, completion.graph.as_deref()), (Expected::Label, Some("movie")));
/// assert_eq!(completion.among(["Movie", "Person"]), ["Person"]);
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Completion<'a> {
    /// What has been typed of the word, which a candidate replaces.
    pub prefix: &'a str,
    /// What kind of word it is.
    pub expected: Expected,
    /// The graph that the last `USE` names.
    pub graph: Option<String>,
}

impl<'a> Completion<'a> {
    /// `None` inside a string.
    pub fn at_end_of(text: &'a str) -> Option<Self> {
        let (before, prefix) = text.split_at(text.trim_end_matches(is_word_part).len());
        let tokens: Vec<_> = tokenize(before).collect();
        if tokens
            .last()
            .is_some_and(|last| last.kind == Kind::Unclosed)
        {
            return None;
        }
        let used = tokens.windows(2).rfind(|pair| pair[0].is("USE"));
        let graph = used.map(|pair| pair[1].text.trim_matches('`').to_owned());
        Some(Self {
            prefix,
            expected: expected(&tokens),
            graph,
        })
    }

    /// The keywords that begin with the prefix, in its case.
    pub fn keywords(&self) -> Vec<String> {
        let is_lowercase = self.prefix.starts_with(char::is_lowercase);
        let matching: BTreeSet<_> = KEYWORDS
            .into_iter()
            .flatten()
            .filter(|word| self.begins(word))
            .collect();
        let in_case = |word: &&str| {
            if is_lowercase {
                word.to_lowercase()
            } else {
                word.to_string()
            }
        };
        matching.into_iter().map(in_case).collect()
    }

    /// The labels, types or properties of `schema` that fit.
    pub fn in_schema(&self, schema: &GraphSchema) -> Vec<String> {
        let nodes = schema
            .nodes
            .iter()
            .map(|node| (&node.name, &node.labels, &node.properties));
        let edges = schema
            .edges
            .iter()
            .map(|edge| (&edge.name, &edge.labels, &edge.properties));
        let mut names = Vec::new();
        for (name, labels, properties) in nodes.chain(edges) {
            match self.expected {
                Expected::Type => names.push(name),
                Expected::Label => names.extend(labels),
                Expected::Property => names.extend(properties),
                _ => {}
            }
        }
        self.among(names)
    }

    /// The `names` that begin with the prefix in any case, sorted, and in backquotes where they need them.
    pub fn among(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
        let mut matching = BTreeSet::new();
        for name in names {
            let name = name.as_ref();
            if !self.begins(name) {
                continue;
            }
            let is_plain = name.chars().all(is_word_part)
                && !name.starts_with(|first: char| first.is_ascii_digit());
            matching.insert(if is_plain {
                name.to_owned()
            } else {
                quote_name(name)
            });
        }
        matching.into_iter().collect()
    }

    fn begins(&self, word: &str) -> bool {
        word.to_lowercase().starts_with(&self.prefix.to_lowercase())
    }
}

fn expected(before: &[Token<'_>]) -> Expected {
    let Some(last) = before.last() else {
        return Expected::Keyword;
    };
    let mut open = Vec::new();
    for token in before {
        if token.is_any(&["(", "[", "{"]) {
            open.push(token.text);
        } else if token.is_any(&[")", "]", "}"]) {
            open.pop();
        }
    }
    // The braces of a subquery stand alone, and those of properties are inside a pattern.
    let in_properties = matches!(open[..], [.., "(" | "[", "{"]);
    let in_pattern = matches!(open[..], [.., "(" | "["]);
    match last.text {
        "$" => Expected::Parameter,
        "@" => Expected::Type,
        "." => Expected::Property,
        "{" | "," if in_properties => Expected::Property,
        ":" | "|" | "&" | "!" if in_pattern => Expected::Label,
        _ if last.is_any(&["USE", "GRAPH"]) => Expected::Graph,
        _ => Expected::Keyword,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_place_decides_the_kind() {
        for (text, expected) in [
            ("", Expected::Keyword),
            ("MATCH (n) ret", Expected::Keyword),
            ("USE g { MAT", Expected::Keyword),
            ("SESSION SET GRAPH mo", Expected::Graph),
            ("MATCH (a)-[:Act|Kn", Expected::Label),
            ("MATCH (a@", Expected::Type),
            ("MATCH (a {id: 1, na", Expected::Property),
            ("MATCH (a {id: x", Expected::Keyword),
            ("RETURN a.名", Expected::Property),
            ("RETURN $a", Expected::Parameter),
        ] {
            assert_eq!(
                Completion::at_end_of(text).unwrap().expected,
                expected,
                "{text}"
            );
        }
        assert!(Completion::at_end_of("RETURN 'a.b").is_none());
    }

    #[test]
    fn candidates_are_ready_to_insert() {
        assert_eq!(Completion::at_end_of("ret").unwrap().keywords(), ["return"]);
        let completion = Completion::at_end_of("RETURN a.f").unwrap();
        assert_eq!(
            completion.among(["first name", "Film", "id"]),
            ["Film", "`first name`"]
        );
    }
}
