//! Finds a definition's documentation, and keeps its first line and its other words.

use crate::index::facts::NodeInfo;
use crate::index::secrets;
use crate::index::syntax::Node;

const MAX_SUMMARY: usize = 160;
const MAX_KEYWORDS: usize = 40;
/// Lines of a comment that are looked at.
const MAX_LINES: usize = 30;
/// What stands between a definition and its comment.
const ATTRIBUTES: [&str; 4] = ["attribute_item", "decorator", "attribute", "attribute_list"];

#[derive(Default)]
pub struct Doc {
    summary: String,
    keywords: String,
}

impl Doc {
    /// From the text of comments or a docstring, markers and all.
    pub fn new<'s>(parts: impl IntoIterator<Item = &'s str>) -> Self {
        let lines = parts
            .into_iter()
            .flat_map(str::lines)
            .take(MAX_LINES)
            .map(without_markers);
        let lines =
            lines.filter(|line| line.chars().any(char::is_alphanumeric) && !is_directive(line));
        let lines: Vec<_> = lines.map(secrets::scrub).collect();
        let mut lines = lines.iter().map(|line| &**line);
        let summary = one_line(lines.next().unwrap_or_default(), MAX_SUMMARY);
        let mut keywords: Vec<&str> = Vec::new();
        let words = lines.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric()));
        for word in
            words.filter(|word| (3..60).contains(&word.len()) && !crate::words::is_filler(word))
        {
            if keywords.len() == MAX_KEYWORDS {
                break;
            } else if !keywords.contains(&word) {
                keywords.push(word);
            }
        }
        Self {
            summary,
            keywords: keywords.join(" "),
        }
    }

    /// The comment right above `definition`, and the line on which its attributes start.
    ///
    /// Wrappers such as `export` are climbed, but not the definition that starts at `enclosing_start`.
    pub fn above(definition: Node<'_>, enclosing_start: Option<u32>) -> (Self, u32) {
        let is_templated = definition.parent().kind() == "template_declaration";
        let definition = if is_templated {
            definition.parent()
        } else {
            definition
        };
        let mut anchor = definition;
        let follows_comment =
            |node: Node<'_>| node.previous().is_comment() || is_attribute(node.previous());
        while !follows_comment(anchor)
            && anchor.parent().parent().exists()
            && anchor.parent().line() == definition.line()
            && enclosing_start.is_none_or(|start| anchor.parent().start() > start)
        {
            anchor = anchor.parent();
        }
        let mut comments = Vec::new();
        let mut first_line = definition.line();
        loop {
            let above = anchor.previous();
            let trails_code =
                above.previous().exists() && above.previous().last_line() == above.line();
            // In Terraform an attribute is a definition itself.
            if is_attribute(above) && !is_attribute(definition) {
                first_line = above.line();
            } else if above.is_comment() && above.last_line() + 1 >= anchor.line() && !trails_code {
                comments.push(above.text());
            } else {
                return (Self::new(comments.into_iter().rev()), first_line);
            }
            anchor = above;
        }
    }

    pub fn fill(&self, info: &mut NodeInfo) {
        if !self.summary.is_empty() {
            info.doc = self.summary.as_str().into();
            info.keywords = self.keywords.as_str().into();
        }
    }
}

fn is_attribute(node: Node<'_>) -> bool {
    ATTRIBUTES.contains(&node.kind())
}

fn without_markers(line: &str) -> &str {
    let line = line
        .trim()
        .trim_start_matches(['/', '*', '#', '!', '-', ':'])
        .trim_end_matches("*/")
        .trim();
    line.trim_start_matches("@brief ")
        .trim_start_matches("<summary>")
        .trim_end_matches("</summary>")
}

/// Whether a comment line speaks to a tool rather than to a reader.
fn is_directive(line: &str) -> bool {
    [
        "@",
        "go:",
        "+build",
        "eslint-",
        "nolint",
        "type: ",
        "noqa",
        "shellcheck ",
        "usr/bin/",
        "bin/",
    ]
    .iter()
    .any(|prefix| line.starts_with(prefix))
}

/// `text` with its white space collapsed, cut to about `limit` bytes.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::with_capacity(text.len().min(limit + 4));
    for word in text.split_whitespace() {
        if !line.is_empty() && !line.ends_with(['(', '[']) && !word.starts_with([')', ']']) {
            line.push(' ');
        }
        let room = limit.saturating_sub(line.len());
        line.push_str(&word[..word.floor_char_boundary(room)]);
        if word.len() > room {
            line.push('…');
            break;
        }
    }
    line
}
