//! How one definition leads to another. A chain of calls wins over any shorter way through files and types.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::{edges_of, is_guess};
use crate::graph::{Direction, Edge, EdgeLabel, Graph, Kind, NodeId, Relation};

/// What it costs to pass through a test, beside the 2 of a call.
const TEST_COST: u32 = 4;

/// Limits on a path.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct PathOptions {
    /// The most edges that it may have.
    pub max_hops: usize,
    /// Whether edges may be followed backwards.
    pub undirected: bool,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self {
            max_hops: 16,
            undirected: false,
        }
    }
}

impl PathOptions {
    /// Sets [`Self::max_hops`].
    #[must_use]
    pub fn with_max_hops(self, max_hops: usize) -> Self {
        Self { max_hops, ..self }
    }

    /// Sets [`Self::undirected`].
    #[must_use]
    pub fn with_undirected(self, undirected: bool) -> Self {
        Self { undirected, ..self }
    }
}

/// A way from one node to another.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Path {
    /// Where it starts.
    pub start: NodeId,
    /// Its edges, in order.
    pub hops: Vec<Hop>,
    /// What kind of way it is.
    pub kind: PathKind,
}

/// The kinds of path, in the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathKind {
    /// A chain of resolved calls.
    Calls,
    /// A chain of resolved calls from the target to the source.
    CallsBack,
    /// Edges of any relation, followed forwards.
    Forwards,
    /// Edges of any relation, followed either way.
    Undirected,
}

/// One step of a [`Path`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Hop {
    /// Where it leads.
    pub to: NodeId,
    /// The edge that it takes.
    pub edge: Edge,
    /// False if it goes against the edge, as from a method to its override.
    pub is_forward: bool,
}

pub fn path(
    graph: &Graph,
    sources: &[NodeId],
    targets: &[NodeId],
    options: PathOptions,
) -> Option<Path> {
    let mut kinds = vec![PathKind::Calls, PathKind::CallsBack, PathKind::Forwards];
    if options.undirected {
        kinds.push(PathKind::Undirected);
    }
    kinds.into_iter().find_map(|kind| match kind {
        PathKind::CallsBack => cheapest(graph, targets, sources, kind, options.max_hops),
        _ => cheapest(graph, sources, targets, kind, options.max_hops),
    })
}

/// None if a path of this kind may not take the hop.
fn cost(hop: &Hop, kind: PathKind) -> Option<u32> {
    let is_sure = !is_guess(&hop.edge);
    match (hop.edge.relation, hop.is_forward) {
        // Calling a method may run any of its overrides.
        (Relation::Calls, true) | (Relation::Overrides, false) if is_sure => Some(2),
        (Relation::CallsIndirectly, true) => Some(3),
        // A chain of calls ends in the table that its last one reads or writes.
        _ if hop.is_forward
            && matches!(
                hop.edge.label,
                EdgeLabel::READS_TABLE | EdgeLabel::WRITES_TABLE
            ) =>
        {
            Some(2)
        }
        _ if matches!(kind, PathKind::Calls | PathKind::CallsBack) => None,
        (Relation::Calls, true) => Some(12),
        (Relation::Imports | Relation::Documents, true) => Some(30),
        (_, true) => Some(20),
        _ if kind != PathKind::Undirected => None,
        (Relation::Calls, false) if is_sure => Some(10),
        (Relation::Calls, false) => Some(30),
        _ => Some(40),
    }
}

/// Whether a hop is to a variable that holds a query, as code that runs the query takes.
fn uses_stored_query(graph: &Graph, hop: &Hop) -> bool {
    let labels = [
        EdgeLabel::NAMED_QUERY,
        EdgeLabel::READS_TABLE,
        EdgeLabel::WRITES_TABLE,
    ];
    hop.edge.label == EdgeLabel::USES
        && !graph[hop.to].kind.is_callable()
        && graph
            .outgoing(hop.to)
            .any(|(_, edge)| labels.contains(&edge.label))
}

/// A node as the search reached it.
struct Visit {
    node: NodeId,
    /// The position of the visit before it, and the hop from there.
    from: Option<(usize, Hop)>,
}

/// Dijkstra's search, in which a node is entered again only with fewer hops, so the limit loses no path.
pub fn cheapest(
    graph: &Graph,
    sources: &[NodeId],
    targets: &[NodeId],
    kind: PathKind,
    max_hops: usize,
) -> Option<Path> {
    let ends_in_table = targets.iter().any(|&end| graph[end].kind == Kind::Table);
    let targets: FxHashSet<_> = targets.iter().copied().collect();
    let mut visits: Vec<_> = sources
        .iter()
        .map(|&node| Visit { node, from: None })
        .collect();
    let mut pending: BinaryHeap<_> = (0..visits.len())
        .map(|visit| Reverse((0, 0, visit)))
        .collect();
    let mut fewest_hops = FxHashMap::default();
    while let Some(Reverse((spent, hops, visit))) = pending.pop() {
        let node = visits[visit].node;
        if targets.contains(&node) {
            return Some(trace_back(&visits, visit, kind));
        }
        // Sharing an outside package is no connection.
        let is_outside = hops > 0 && graph[node].file.is_none();
        let is_known = fewest_hops.get(&node).is_some_and(|&fewest| fewest <= hops);
        if hops == max_hops || is_outside || is_known {
            continue;
        }
        fewest_hops.insert(node, hops);
        for (direction, is_forward) in [(Direction::Outgoing, true), (Direction::Incoming, false)] {
            for (to, edge) in edges_of(graph, &[node], direction) {
                let hop = Hop {
                    to,
                    edge,
                    is_forward,
                };
                let is_query = ends_in_table && is_forward && uses_stored_query(graph, &hop);
                let Some(mut cost) = is_query.then_some(2).or_else(|| cost(&hop, kind)) else {
                    continue;
                };
                // The way through a statement also shows the SQL.
                if graph[to].kind == Kind::Table && graph[node].kind != Kind::Statement {
                    cost += 3;
                }
                if graph[to].is_test {
                    cost += TEST_COST;
                }
                pending.push(Reverse((spent + cost, hops + 1, visits.len())));
                visits.push(Visit {
                    node: to,
                    from: Some((visit, hop)),
                });
            }
        }
    }
    None
}

fn trace_back(visits: &[Visit], mut visit: usize, kind: PathKind) -> Path {
    let mut hops = Vec::new();
    while let Some((earlier, hop)) = visits[visit].from {
        hops.push(hop);
        visit = earlier;
    }
    hops.reverse();
    let start = visits[visit].node;
    Path { start, hops, kind }
}
