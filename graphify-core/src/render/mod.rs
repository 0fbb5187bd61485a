//! Answers as text for a reader, within a [`Budget`]. All wording and all cutting happen here.
//!
//! Each function takes names as a user writes them, asks the [`Graph`] and the [`Codebase`] for the data, and
//! returns an [`Answer`]. A name that matches nothing gets near matches. Give a [`Codebase`] to have mentions and
//! source in the answers; a `&Graph` is enough for the rest.
//!
#![doc = crate::query::example!(
    r#"use graphify_core::{Budget, render};"#
    r#""#
    r#"let answer = render::callers(codebase, "prune_orders", Budget::default());"#
    r#"assert_eq!("#
    r#"    answer.to_string(),"#
    r#"    "0 callers of prune_orders (function, orders.py:14), and 1 mention:\n\"#
    r#"     1 mention of prune_orders that no edge explains:\n  \"#
    r#"       schedule.yml:2 - run: orders.prune_orders""#
    r#");"#
)]

mod answer;
mod application;
mod budget;
mod calls;
mod excerpt;
mod impact;
mod mentions;
mod node;
mod overview;
mod pages;
mod path;
mod routes;
mod row;
mod search;
mod subjects;

pub use answer::{Answer, Section, SourceLine};
pub use budget::Budget;
use calls::Access;
pub use row::{Row, Symbol};
pub use search::MAX_HITS;
use subjects::{require, within_limit};

use crate::graph::{Direction, Graph, Kind, NodeId};
use crate::query::intent::{Intent, intent};
use crate::query::{ChangeSet, Codebase, PathOptions, Walk, example, settings};

/// Bytes of a question, which may be a whole issue.
pub const MAX_QUESTION_BYTES: usize = 64 << 10;

/// Answers a question in English or Chinese: a name, a structural question, a message, a key, or a whole issue.
///
#[doc = example!(
    r#"use graphify_core::{Budget, Walk, render};"#
    r#""#
    r#"let answer = render::ask(codebase, "what survives a restart", &Walk::default(), Budget::default());"#
    r#"assert_eq!(answer.sections[0].rows[0].symbol.name, "DiskStore.save");"#
)]
pub fn ask<'a>(
    codebase: impl Into<Codebase<'a>>,
    question: &str,
    walk: &Walk,
    budget: Budget,
) -> Answer {
    let codebase = codebase.into();
    let graph = codebase.graph;
    if let Err(refusal) = within_limit(question, "question", MAX_QUESTION_BYTES, budget) {
        return refusal;
    }
    if let Some(asked) = crate::query::application::asked(codebase, question) {
        return application::answer(codebase, &asked, budget);
    }
    let search = || search::search(codebase, question, walk, budget);
    match intent(graph, question, walk) {
        // A heading that documents a setting has its name, and nothing calls a heading.
        Intent::Callers(subjects) | Intent::Readers(subjects)
            if subjects
                .iter()
                .all(|&node| graph[node].kind == Kind::Section)
                && may_be_key(graph[subjects[0]].name()) =>
        {
            search::search(codebase, graph[subjects[0]].name(), walk, budget)
        }
        Intent::Callers(subjects) => calls::callers(codebase, &subjects, Access::Write, budget),
        Intent::Readers(subjects) => calls::callers(codebase, &subjects, Access::Read, budget),
        Intent::Callees(subjects) => calls::callees(graph, &subjects, budget),
        Intent::Impact(subjects) => {
            let mut change = ChangeSet::of(subjects);
            change.depth = walk.depth;
            impact::impact(codebase, &change, budget)
        }
        Intent::Subtypes(subjects) => {
            calls::lineage(codebase, &subjects, Direction::Incoming, budget)
        }
        Intent::Supertypes(subjects) => {
            calls::lineage(codebase, &subjects, Direction::Outgoing, budget)
        }
        Intent::Importers(subjects) => calls::importers(codebase, &subjects, budget),
        Intent::Imports(subjects) => calls::imports(graph, &subjects, budget),
        Intent::Members(subjects) => node::members(graph, &subjects, budget),
        Intent::Neighbours(subjects) => node::neighbours(codebase, &subjects, "", budget),
        Intent::Path {
            sources,
            targets,
            undirected,
        } => {
            let options = PathOptions::default().with_undirected(undirected);
            path::between(graph, &sources, &targets, options, budget)
        }
        Intent::PathInWords { from, to } => {
            path::in_words(codebase, &from, &to, budget).unwrap_or_else(search)
        }
        Intent::Definitions(names) => definitions(codebase, &names, budget),
        // "Where is mail.port used" is about a key, which no node stands for.
        Intent::Unknown(name) if is_setting(codebase, &name) => {
            search::search(codebase, &name, walk, budget)
        }
        Intent::Unknown(name) => subjects::unknown(codebase, &name, budget),
        Intent::Overview => overview::overview(codebase, budget),
        Intent::Cycles => overview::cycles(codebase, budget),
        Intent::Unused => overview::unused(codebase, budget),
        Intent::Search => search(),
    }
}

fn may_be_key(name: &str) -> bool {
    name.contains('.') || !name.contains(char::is_lowercase)
}

fn is_setting(codebase: Codebase<'_>, name: &str) -> bool {
    may_be_key(name) && settings::lines(codebase, name).is_ok_and(|setting| setting.is_set)
}

/// Describes the symbols of a question that is nothing but their names.
fn definitions(codebase: Codebase<'_>, names: &[Vec<NodeId>], budget: Budget) -> Answer {
    if let [subject] = names {
        let description = node::description(codebase, subject, budget);
        let similar = search::also_matching(codebase, subject, budget);
        return Answer::new(description.into_iter().chain(similar), budget);
    }
    // Each name has an equal share, so that the first cannot crowd out the others.
    let share = Budget::tokens(budget.bytes() / 3 / names.len());
    let parts = names
        .iter()
        .map(|subject| Answer::new(node::description(codebase, subject, share), share));
    Answer::new(parts.flat_map(|part| part.sections), budget)
}

/// Runs `answer` on what `name` means.
fn about(
    codebase: Codebase<'_>,
    name: &str,
    budget: Budget,
    answer: impl FnOnce(&[NodeId]) -> Answer,
) -> Answer {
    match require(codebase, name, budget) {
        Ok(subjects) => answer(&subjects),
        Err(near_matches) => near_matches,
    }
}

/// What `name` is: its place, its source or its outline, and a few of its edges.
///
/// An ambiguous name gets ranked candidates instead.
pub fn describe<'a>(codebase: impl Into<Codebase<'a>>, name: &str, budget: Budget) -> Answer {
    let codebase = codebase.into();
    about(codebase, name, budget, |subjects| {
        Answer::new(node::description(codebase, subjects, budget), budget)
    })
}

/// Every edge of `name` whose relation contains `filter`.
pub fn neighbours<'a>(
    codebase: impl Into<Codebase<'a>>,
    name: &str,
    filter: &str,
    budget: Budget,
) -> Answer {
    let codebase = codebase.into();
    about(codebase, name, budget, |subjects| {
        node::neighbours(codebase, subjects, filter, budget)
    })
}

/// Who calls or uses `name`, for each of its definitions, and where else the text mentions it.
pub fn callers<'a>(codebase: impl Into<Codebase<'a>>, name: &str, budget: Budget) -> Answer {
    let codebase = codebase.into();
    about(codebase, name, budget, |subjects| {
        calls::callers(codebase, subjects, Access::Write, budget)
    })
}

/// What `name` calls.
pub fn callees<'a>(codebase: impl Into<Codebase<'a>>, name: &str, budget: Budget) -> Answer {
    let codebase = codebase.into();
    about(codebase, name, budget, |subjects| {
        calls::callees(codebase.graph, subjects, budget)
    })
}

/// The best way from `source` to `target`. An ambiguous name stands for all of its definitions.
pub fn shortest_path<'a>(
    codebase: impl Into<Codebase<'a>>,
    source: &str,
    target: &str,
    options: PathOptions,
    budget: Budget,
) -> Answer {
    let codebase = codebase.into();
    about(codebase, source, budget, |sources| {
        about(codebase, target, budget, |targets| {
            path::between(codebase.graph, sources, targets, options, budget)
        })
    })
}

/// What may break with a change, the tests to run, and the mentions of what changed or was removed.
pub fn impact<'a>(codebase: impl Into<Codebase<'a>>, change: &ChangeSet, budget: Budget) -> Answer {
    impact::impact(codebase.into(), change, budget)
}

/// What may break if the named symbols or files change.
pub fn impact_of_names<'a>(
    codebase: impl Into<Codebase<'a>>,
    names: &[String],
    depth: Option<usize>,
    budget: Budget,
) -> Answer {
    let codebase = codebase.into();
    let mut change = ChangeSet {
        depth,
        ..ChangeSet::default()
    };
    for name in names {
        match require(codebase, name, budget) {
            Ok(subjects) => change.changed.extend(subjects),
            Err(near_matches) => return near_matches,
        }
    }
    impact::impact(codebase, &change, budget)
}

/// The project's first page: its main folders in layers, its tests and its entry points.
pub fn overview<'a>(codebase: impl Into<Codebase<'a>>, budget: Budget) -> Answer {
    overview::overview(codebase.into(), budget)
}

/// The `count` most connected definitions, leaving out those above a percentile of degree.
pub fn hubs(graph: &Graph, count: usize, below_percentile: Option<f64>, budget: Budget) -> Answer {
    overview::hubs(graph, count, below_percentile, budget)
}

/// The members of one community, the most used first.
pub fn community(graph: &Graph, number: u32, budget: Budget) -> Answer {
    overview::community(graph, number, budget)
}

/// The text of `GRAPH_REPORT.md`: the overview, counts, hubs, communities and the files that were not read whole.
///
/// The overview is made to fit `budget`. The rest is not cut.
pub fn report<'a>(codebase: impl Into<Codebase<'a>>, budget: Budget) -> String {
    pages::report(codebase.into(), budget)
}

/// An article for each community: its main files, its main symbols and the communities that it uses.
pub fn wiki(graph: &Graph) -> String {
    pages::wiki(graph)
}

/// The edges between communities that are otherwise least connected, and furthest apart on disk.
pub fn surprises(graph: &Graph) -> String {
    pages::surprises(graph)
}

/// Questions that a graph is well placed to answer, and places where it is least sure.
pub fn questions(graph: &Graph) -> String {
    pages::questions(graph)
}

/// Short ways into this module.
impl Graph {
    /// [`ask`], of the graph alone.
    pub fn ask(&self, question: &str, walk: &Walk, budget: Budget) -> Answer {
        ask(self, question, walk, budget)
    }

    /// [`report`], of the graph alone.
    pub fn report(&self) -> String {
        report(self, Budget::UNLIMITED)
    }

    /// A node as answers show it.
    pub fn symbol(&self, id: NodeId) -> Symbol {
        Symbol::of(self, id)
    }

    /// An edge as answers name it, such as `calls` or `triggers (event)`.
    pub fn label(&self, edge: &crate::Edge) -> String {
        row::label(self, edge)
    }
}
