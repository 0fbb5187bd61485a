//! What an answer says of the uses that the graph does not know, so that it never gives a bare zero.

use super::answer::Section;
use super::budget::Budget;
use super::row::{Priority, Row, counted, printable};
use crate::Error;
use crate::graph::{Graph, NodeId};
use crate::query::calls::unresolved_calls;
use crate::query::mentions::mentions;
use crate::query::{Codebase, Gap, Mention, Mentions};
use crate::text::TextKind;

/// Files that a notice names.
const NAMED_GAPS: usize = 2;
/// Bytes of budget for each mention that is listed. A common name has thousands, and only the best are worth it.
const BYTES_PER_MENTION: usize = 400;

/// What came of looking for mentions.
pub enum Lookup {
    Found(Mentions),
    /// There is only a graph.
    NoText,
    Failed(Error),
}

impl Lookup {
    pub fn new(codebase: Codebase<'_>, subjects: &[NodeId], words: &[&str]) -> Self {
        if codebase.text.is_none() {
            return Self::NoText;
        }
        match mentions(codebase, subjects, words) {
            Ok(found) => Self::Found(found),
            Err(error) => Self::Failed(error),
        }
    }

    pub fn all(&self) -> &[Mention] {
        match self {
            Self::Found(found) => &found.all,
            _ => &[],
        }
    }

    /// Whether all of the text was searched, and has no mention.
    pub fn is_clear(&self) -> bool {
        matches!(self, Self::Found(found) if found.all.is_empty() && found.gaps.is_empty())
    }

    /// Why the edges and the mentions together may still be incomplete. It is empty if they are not.
    pub fn caveat(&self) -> String {
        let gaps = match self {
            Self::Found(found) if found.gaps.is_empty() => return String::new(),
            Self::Found(found) => &found.gaps,
            Self::NoText => return "The project's text was not searched; grep to be sure.".into(),
            Self::Failed(error) => {
                return format!(
                    "The project's text could not be searched ({}); grep to be sure.",
                    error.explain()
                );
            }
        };
        let describe = |(path, gap): &(String, Gap)| match gap {
            Gap::Problem(problem) => format!("{} ({problem})", printable(path)),
            Gap::Language(language) => format!("{} ({language} is not read)", printable(path)),
            Gap::Unsearched => format!("{} (could not be searched)", printable(path)),
        };
        let mut named: Vec<_> = gaps.iter().take(NAMED_GAPS).map(describe).collect();
        if gaps.len() > NAMED_GAPS {
            named.push(format!("and {} more", gaps.len() - NAMED_GAPS));
        }
        format!("The graph may lack uses in: {}.", named.join(", "))
    }

    /// The count of the mentions, and the best of them.
    pub fn section(&self, graph: &Graph, budget: Budget) -> Option<Section> {
        let all: Vec<_> = self.all().iter().collect();
        let what = format!("of {} that no edge explains", all.first()?.name);
        section(graph, "mentions", &what, &all, budget)
    }
}

/// `what` follows the count in the title.
pub fn section(
    graph: &Graph,
    kind: &'static str,
    what: &str,
    all: &[&Mention],
    budget: Budget,
) -> Option<Section> {
    let shown = all.len().min(budget.bytes() / BYTES_PER_MENTION + 1);
    let mut title = format!("{} {what}", counted(all.len(), "mention"));
    if shown < all.len() {
        let count = |is_counted: fn(&Mention) -> bool| {
            all.iter().filter(|mention| is_counted(mention)).count()
        };
        let in_code = count(|mention| !mention.is_test && mention.kind != TextKind::Prose);
        let in_tests = count(|mention| mention.is_test);
        let in_prose = all.len() - in_code - in_tests;
        title += &format!(
            " ({in_code} in code and config, {in_prose} in prose, {in_tests} in tests); the likeliest"
        );
    }
    let row = |mention: &&Mention| {
        let mut row =
            Row::at(graph, mention.node, &mention.file, mention.line).detailed(&*mention.text);
        row.priority = match mention.kind {
            TextKind::Prose => Priority::Background,
            _ if mention.is_test => Priority::Test,
            _ => Priority::Product,
        };
        row
    };
    Section::new(kind, title + ":")
        .listing(&all[..shown], budget, row)
        .with_share(2)
        .unless_empty()
}

/// Where the text has a word that no definition has.
pub fn of_word(codebase: Codebase<'_>, word: &str, budget: Budget) -> Option<Section> {
    let lookup = Lookup::new(codebase, &[], &[word]);
    let all: Vec<_> = lookup.all().iter().collect();
    let section = section(
        codebase.graph,
        "mentions",
        "of it in the project's text",
        &all,
        budget,
    )?;
    Some(section.with_note(lookup.caveat()))
}

/// What the graph knows that it does not know about a definition's callers. It is empty if there is nothing.
pub fn unresolved_note(graph: &Graph, node: NodeId) -> String {
    match unresolved_calls(graph, node) {
        None => {
            "Graphify does not count the calls it could not resolve, so there may be more.".into()
        }
        Some(0) => String::new(),
        Some(count) => format!(
            "{} named {} stayed unresolved.",
            counted(count as usize, "call"),
            graph[node].name()
        ),
    }
}
