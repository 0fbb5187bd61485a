//! Markdown pages about the whole graph: the report, the wiki, surprising edges and questions to ask.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::counted;
use crate::graph::{Confidence, Graph, NodeId, Relation};

const TOP: usize = 10;
const REPORTED_COMMUNITIES: usize = 25;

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

impl Graph {
    fn mention(&self, node: NodeId) -> String {
        format!(
            "`{}` {}",
            self[node].qualified_name.replace('`', "'"),
            self.symbol(node).place()
        )
    }

    /// Communities with product code first, each group by falling size.
    fn ranked_communities(&self) -> Vec<(u32, Vec<NodeId>)> {
        let mut communities: Vec<_> = self.communities().into_iter().collect();
        communities.sort_by_cached_key(|(_, members)| {
            (
                Reverse(members.iter().filter(|&&node| !self[node].is_test).count()),
                Reverse(members.len()),
            )
        });
        communities
    }

    fn community_title(&self, number: u32, members: &[NodeId]) -> String {
        let name = self
            .community_name(number)
            .unwrap_or(&self[members[0]].qualified_name);
        format!("{number}. {name} ({})", counted(members.len(), "node"))
    }

    /// The text of `GRAPH_REPORT.md`.
    pub fn report(&self) -> String {
        let hubs = self
            .ranked_hubs()
            .into_iter()
            .take(TOP)
            .map(|(node, degree)| format!("{}, {degree} edges", self.mention(node)));
        let communities = self
            .ranked_communities()
            .into_iter()
            .take(REPORTED_COMMUNITIES)
            .map(|(number, members)| {
                let leading: Vec<_> = members
                    .iter()
                    .take(3)
                    .map(|&node| format!("`{}`", self[node].name()))
                    .collect();
                format!(
                    "{}: {}",
                    self.community_title(number, &members),
                    leading.join(", ")
                )
            });
        format!(
            "# Graph report\n\n{}\n## Most connected\n\n{}\n## Largest communities\n\n{}\n## Surprising connections\n\n{}\n## Files not indexed whole\n\n{}",
            list(self.stats().to_string().lines().map(String::from)),
            list(hubs),
            list(communities),
            self.surprises(),
            list(
                self.problems()
                    .iter()
                    .map(|(path, problem)| format!("{}: {problem}", path.escape_debug()))
            ),
        )
    }

    /// An article per community: its main files, its main symbols and the communities that it uses.
    pub fn wiki(&self) -> String {
        let crossings = self.crossings();
        let article = |(number, members): (u32, Vec<NodeId>)| {
            let mut files: BTreeMap<_, usize> = BTreeMap::new();
            members
                .iter()
                .for_each(|&node| *files.entry(self[node].file).or_default() += 1);
            let files = files
                .into_iter()
                .map(|(file, count)| (self.shown_path(file), count));
            let used = crossings
                .range((number, 0)..=(number, u32::MAX))
                .map(|(&(_, other), &(count, _))| (other, count));
            let symbols = members.iter().take(5).map(|&node| match &*self[node].doc {
                "" => self.mention(node),
                doc => format!("{}: {doc}", self.mention(node)),
            });
            let (title, files, used) = (
                self.community_title(number, &members),
                leading(files),
                leading(used),
            );
            let used = if used.is_empty() {
                used
            } else {
                format!(" Uses communities {used}.")
            };
            format!(
                "\n## {title}\n\nMostly in {files}.{used}\n\n{}",
                list(symbols)
            )
        };
        let articles: String = self.ranked_communities().into_iter().map(article).collect();
        format!(
            "# Wiki\n{}",
            if articles.is_empty() {
                "\nThis graph has no communities.\n"
            } else {
                &articles
            }
        )
    }

    /// For each ordered pair of communities, how many product edges join them, and the first of those.
    fn crossings(&self) -> BTreeMap<(u32, u32), (usize, usize)> {
        let places: Vec<_> = self
            .nodes()
            .map(|(_, node)| node)
            .map(|node| {
                node.community
                    .filter(|_| node.file.is_some() && !node.is_test)
            })
            .collect();
        let mut crossings = FxHashMap::default();
        for (position, (source, target, edge)) in self.edges().enumerate() {
            let pair = places[source.index()]
                .zip(places[target.index()])
                .filter(|(from, to)| from != to);
            if let Some(pair) = pair.filter(|_| edge.is_use() && edge.relation != Relation::Imports)
            {
                crossings.entry(pair).or_insert((0, position)).0 += 1;
            }
        }
        crossings.into_iter().collect()
    }

    /// The edges between communities that are otherwise least connected, and furthest apart on disk.
    pub fn surprises(&self) -> String {
        let edges = self.edges().collect::<Vec<_>>();
        let folders = |node: NodeId| self.path(self[node].file).split('/');
        let mut rare: Vec<_> = self
            .crossings()
            .into_values()
            .map(|(count, position)| (count, &edges[position]))
            .collect();
        rare.sort_by_cached_key(|&(count, edge)| {
            let shared = folders(edge.0)
                .zip(folders(edge.1))
                .take_while(|(a, b)| a == b)
                .count();
            (count, shared, self.use_count(edge.1))
        });
        let describe = |(_, edge): (usize, &(NodeId, NodeId, &crate::Edge))| {
            format!(
                "{} {} {}",
                self.mention(edge.0),
                self.words(edge.2).0,
                self.mention(edge.1)
            )
        };
        list(rare.into_iter().take(TOP).map(describe))
    }

    /// Questions that this graph is well placed to answer, and places where it is least sure.
    pub fn questions(&self) -> String {
        let hubs = self.ranked_hubs();
        let name = |node: NodeId| &self[node].qualified_name;
        let risks = hubs
            .iter()
            .take(4)
            .map(|&(node, _)| format!("What breaks if `{}` changes?", name(node)));
        let has_subtypes = |node: NodeId| {
            self.incoming(node)
                .any(|(_, edge)| edge.relation == Relation::Inherits)
        };
        let families = hubs.iter().filter(|&&(node, _)| has_subtypes(node)).take(3);
        let families =
            families.map(|&(node, _)| format!("What are the subclasses of `{}`?", name(node)));
        let mut asked = FxHashSet::default();
        let guesses = self.edges().filter(|(source, target, edge)| {
            edge.confidence == Confidence::Ambiguous
                && !self[*source].is_test
                && asked.insert(*target)
        });
        let guesses = guesses.map(|(source, target, _)| {
            format!(
                "Does {} really use {}?",
                self.mention(source),
                self.mention(target)
            )
        });
        list(risks.chain(families).chain(guesses).take(TOP))
    }
}

/// The three keys with the highest counts.
fn leading<K: ToString>(counts: impl IntoIterator<Item = (K, usize)>) -> String {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
        .iter()
        .take(3)
        .map(|(key, _)| key.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}
