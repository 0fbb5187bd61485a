//! Markdown pages about the whole graph: the report, the wiki, surprising edges and questions to ask.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::overview::overview;
use super::row::{Symbol, counted, path_of};
use crate::graph::{Graph, NodeId, Relation};
use crate::query::edges::is_guess;
use crate::query::statistics::{Crossing, communities, crossings};
use crate::query::{Codebase, Stats};

const TOP: usize = 10;
const REPORTED_COMMUNITIES: usize = 25;
const OVERVIEW_TOKENS: usize = 2500;

impl Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Files: {}\nNodes: {}\nEdges: {}",
            self.files, self.nodes, self.edges
        )?;
        write!(f, "Communities: {}", self.communities)?;
        for (confidence, &count) in &self.edges_by_confidence {
            let percent = 100.0 * count as f64 / self.edges.max(1) as f64;
            write!(f, "\n{confidence}: {percent:.0}% ({count})")?;
        }
        Ok(())
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items
        .into_iter()
        .map(|item| format!("- {item}\n"))
        .collect();
    if lines.is_empty() {
        "None.\n".into()
    } else {
        lines
    }
}

fn reference(graph: &Graph, node: NodeId) -> String {
    let symbol = Symbol::of(graph, node);
    format!("`{}` {}", symbol.name.replace('`', "'"), symbol.place())
}

/// Communities with the most product code first.
fn ranked_communities(graph: &Graph) -> Vec<(u32, Vec<NodeId>)> {
    let mut communities: Vec<_> = communities(graph).into_iter().collect();
    communities.sort_by_cached_key(|(_, members)| {
        let product = members.iter().filter(|&&node| !graph[node].is_test).count();
        Reverse((product, members.len()))
    });
    communities
}

fn community_title(graph: &Graph, number: u32, members: &[NodeId]) -> String {
    let name = graph
        .community_name(number)
        .unwrap_or(&graph[members[0]].qualified_name);
    format!("{number}. {name} ({})", counted(members.len(), "node"))
}

pub fn report(codebase: Codebase<'_>, budget: Budget) -> String {
    let graph = codebase.graph;
    let mut first_page = String::new();
    // The overview comes first, and leaves room for the notice of a cut.
    let tokens = OVERVIEW_TOKENS.min(budget.bytes() / 3 / 10 * 9);
    for section in overview(codebase, Budget::tokens(tokens)).sections {
        let text = section
            .to_string()
            .replace("\n    ", "\n\t- ")
            .replace("\n  ", "\n- ")
            .replacen(":\n", ":\n\n", 1);
        first_page += &format!("{text}\n");
    }
    let hub = |(node, degree)| format!("{}, {degree} edges", reference(graph, node));
    let community = |(number, members): (u32, Vec<NodeId>)| {
        let leading: Vec<_> = members
            .iter()
            .take(3)
            .map(|&node| format!("`{}`", graph[node].name()))
            .collect();
        format!(
            "{}: {}",
            community_title(graph, number, &members),
            leading.join(", ")
        )
    };
    let problems = graph
        .problems()
        .iter()
        .map(|(path, problem)| format!("{}: {problem}", path.escape_debug()));
    let sections = [
        (
            "Counts",
            list(graph.stats().to_string().lines().map(String::from)),
        ),
        (
            "Most connected",
            list(graph.hubs().into_iter().take(TOP).map(hub)),
        ),
        (
            "Largest communities",
            list(
                ranked_communities(graph)
                    .into_iter()
                    .take(REPORTED_COMMUNITIES)
                    .map(community),
            ),
        ),
        ("Surprising connections", surprises(graph)),
        ("Files not indexed whole", list(problems)),
    ];
    let sections = sections.map(|(title, text)| format!("## {title}\n\n{text}"));
    format!("# Graph report\n\n{first_page}{}", sections.join("\n"))
}

pub fn wiki(graph: &Graph) -> String {
    let crossings = crossings(graph);
    let mut page = String::from("# Wiki\n");
    let communities = ranked_communities(graph);
    if communities.is_empty() {
        page += "\nThis graph has no communities.\n";
    }
    for (number, members) in communities {
        let mut files = BTreeMap::<_, usize>::new();
        for &node in &members {
            *files.entry(graph[node].file).or_default() += 1;
        }
        let files = leading(
            files
                .into_iter()
                .map(|(file, count)| (path_of(graph, file), count)),
        );
        page += &format!(
            "\n## {}\n\nMostly in {files}.",
            community_title(graph, number, &members)
        );
        let outgoing = crossings.range((number, 0)..=(number, u32::MAX));
        let used = leading(outgoing.map(|(&(_, other), crossing)| (other, crossing.count)));
        if !used.is_empty() {
            page += &format!(" Uses communities {used}.");
        }
        let symbols = members.iter().take(5).map(|&node| match &*graph[node].doc {
            "" => reference(graph, node),
            doc => format!("{}: {doc}", reference(graph, node)),
        });
        page += &format!("\n\n{}", list(symbols));
    }
    page
}

pub fn surprises(graph: &Graph) -> String {
    let folders = |node: NodeId| graph.path(graph[node].file).split('/');
    let mut rare: Vec<_> = crossings(graph).into_values().collect();
    rare.sort_by_cached_key(|crossing| {
        let (source, target, _) = crossing.example;
        let shared = folders(source)
            .zip(folders(target))
            .take_while(|(a, b)| a == b)
            .count();
        (crossing.count, shared, graph.use_count(target))
    });
    let describe = |crossing: Crossing| {
        let (source, target, edge) = crossing.example;
        format!(
            "{} {} {}",
            reference(graph, source),
            graph.words(&edge).0,
            reference(graph, target)
        )
    };
    list(rare.into_iter().take(TOP).map(describe))
}

pub fn questions(graph: &Graph) -> String {
    let hubs: Vec<_> = graph.hubs().into_iter().map(|(node, _)| node).collect();
    let name = |node: NodeId| &graph[node].qualified_name;
    let risks = hubs
        .iter()
        .take(4)
        .map(|&node| format!("What breaks if `{}` changes?", name(node)));
    let has_subtypes = |&&node: &&NodeId| {
        graph
            .incoming(node)
            .any(|(_, edge)| edge.relation == Relation::Inherits)
    };
    let families = hubs.iter().filter(has_subtypes).take(3);
    let families = families.map(|&node| format!("What are the subclasses of `{}`?", name(node)));
    let mut asked = FxHashSet::default();
    let guesses = graph.edges().filter(|(source, target, edge)| {
        is_guess(edge) && !graph[*source].is_test && asked.insert(*target)
    });
    let guesses = guesses.map(|(source, target, _)| {
        format!(
            "Does {} really use {}?",
            reference(graph, source),
            reference(graph, target)
        )
    });
    list(risks.chain(families).chain(guesses).take(TOP))
}

/// The three keys with the highest counts.
fn leading<K: ToString>(counts: impl IntoIterator<Item = (K, usize)>) -> String {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let keys: Vec<_> = counts
        .iter()
        .take(3)
        .map(|(key, _)| key.to_string())
        .collect();
    keys.join(", ")
}
