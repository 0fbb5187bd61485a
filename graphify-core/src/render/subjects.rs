//! From a name to what it means: the answer for a name that nothing has, and for one that several have.

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::row::Row;
use crate::graph::{Graph, NodeId};
use crate::query::names::spelled_alike;
use crate::query::{Codebase, Walk};

/// Bytes of a name.
const MAX_NAME: usize = 4096;
/// Bytes of a name that near matches are sought for. Comparing spellings is quadratic in it.
const MAX_COMPARED: usize = 300;
const NEAR_MATCHES: usize = 6;
/// How many definitions of one name are answered for; the rest are only listed.
const MAX_SUBJECTS: usize = 3;
const MAX_CANDIDATES: usize = 8;

/// Refuses a question or a name that is too long to be one.
pub fn within_limit(text: &str, what: &str, limit: usize, budget: Budget) -> Result<(), Answer> {
    if text.len() <= limit {
        return Ok(());
    }
    let title = format!(
        "The {what} has {} bytes, and the limit is {limit}. Give a shorter one.",
        text.len()
    );
    Err(Answer::failure(Section::new("refused", title), budget))
}

/// What `name` means, or else the answer that says what comes near.
pub fn require(codebase: Codebase<'_>, name: &str, budget: Budget) -> Result<Vec<NodeId>, Answer> {
    within_limit(name, "name", MAX_NAME, budget)?;
    let found = codebase.graph.resolve(name);
    if found.is_empty() {
        Err(unknown(codebase, name, budget))
    } else {
        Ok(found)
    }
}

/// The answer for a name that no definition has. It may still stand in the text, as a name from a library does.
pub fn unknown(codebase: Codebase<'_>, name: &str, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let name = &name[..name.floor_char_boundary(MAX_COMPARED)];
    let mut near = spelled_alike(graph, name);
    near.truncate(NEAR_MATCHES / 2);
    let hits = codebase
        .search(name, &Walk::default(), NEAR_MATCHES)
        .unwrap_or_default()
        .hits;
    for node in hits.into_iter().filter_map(|hit| hit.node) {
        if near.len() < NEAR_MATCHES && !near.contains(&node) && graph[node].kind.is_code() {
            near.push(node);
        }
    }
    let advice = if near.is_empty() {
        ""
    } else {
        " Near matches:"
    };
    let title = format!(
        "Nothing in the graph is named `{}`.{advice}",
        name.escape_debug()
    );
    let mut sections = vec![
        Section::new("near_matches", title).listing(near, budget, |node| Row::summary(graph, node)),
    ];
    let word = name.trim_matches(['`', '"', '\'']).trim_end_matches("()");
    sections.extend(super::mentions::of_word(codebase, word, budget));
    let mut answer = Answer::new(sections, budget);
    answer.found = false;
    answer
}

/// The first few definitions of a name, each with its overloads, and the rest.
pub fn groups(graph: &Graph, subjects: &[NodeId]) -> (Vec<Vec<NodeId>>, Vec<NodeId>) {
    let mut groups: Vec<Vec<NodeId>> = Vec::new();
    let mut others = Vec::new();
    for &node in subjects {
        let is_overload = |group: &Vec<NodeId>| {
            let first = &graph[group[0]];
            first.file == graph[node].file && first.qualified_name == graph[node].qualified_name
        };
        match groups.iter().position(is_overload) {
            Some(group) => groups[group].push(node),
            None if groups.len() < MAX_SUBJECTS => groups.push(vec![node]),
            None => others.push(node),
        }
    }
    (groups, others)
}

/// The sections for each definition apart. Each one's main list comes before any one's further lists.
pub fn for_each(
    graph: &Graph,
    subjects: &[NodeId],
    budget: Budget,
    ask: impl Fn(&[NodeId]) -> Vec<Section>,
) -> Vec<Section> {
    let (groups, others) = groups(graph, subjects);
    let mut asked: Vec<_> = groups.iter().map(|group| ask(group).into_iter()).collect();
    let mut sections: Vec<_> = asked.iter_mut().filter_map(Iterator::next).collect();
    sections.extend(asked.into_iter().flatten());
    sections.extend(candidates(graph, &others, "more of that name", budget).unless_empty());
    sections
}

pub fn candidates(graph: &Graph, nodes: &[NodeId], what: &str, budget: Budget) -> Section {
    let shown = if budget == Budget::UNLIMITED {
        nodes.len()
    } else {
        nodes.len().min(MAX_CANDIDATES)
    };
    let which = if shown < nodes.len() {
        format!("; the {shown} most used")
    } else {
        String::new()
    };
    let title = format!(
        "{} {what}{which}. Ask for one as Class.name, path::name or path:line:",
        nodes.len()
    );
    Section::new("candidates", title)
        .listing(&nodes[..shown], budget, |&node| Row::summary(graph, node))
}
