//! Groups closely linked nodes with the Louvain method, and keeps the groups across updates.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Confidence, Edge, Graph, Kind, NodeId, Relation};

/// Sweeps of one level; later ones move next to nothing.
const MAX_SWEEPS: usize = 8;

/// How strongly an edge ties its ends. Packages are imported from everywhere, and would tie all to all.
fn weight(graph: &Graph, target: NodeId, edge: &Edge) -> f32 {
    match edge.relation {
        _ if edge.confidence == Confidence::Ambiguous || graph[target].file.is_none() => 0.0,
        Relation::Contains => 4.0,
        Relation::Inherits | Relation::Calls => 1.0,
        _ => 0.5,
    }
}

/// An undirected weighted graph as rows of neighbours.
struct Ties {
    starts: Vec<u32>,
    neighbours: Vec<(u32, f32)>,
}

impl Ties {
    /// `ties` lists each tie from both of its ends.
    fn new(count: usize, ties: impl Iterator<Item = (u32, u32, f32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        ties.clone()
            .for_each(|(node, ..)| starts[node as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut neighbours = vec![(0, 0.0); total as usize];
        for (node, neighbour, weight) in ties {
            starts[node as usize] -= 1;
            neighbours[starts[node as usize] as usize] = (neighbour, weight);
        }
        Self { starts, neighbours }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn of(&self, node: usize) -> &[(u32, f32)] {
        &self.neighbours[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// Moves each node to the neighbouring group that gains most modularity. Groups are numbered from 0.
    fn group(&self) -> (Vec<u32>, usize) {
        let degrees: Vec<f64> = (0..self.len())
            .map(|node| self.of(node).iter().map(|tie| f64::from(tie.1)).sum())
            .collect();
        let total: f64 = degrees.iter().sum();
        let (mut groups, mut group_degrees): (Vec<u32>, _) =
            ((0..self.len() as u32).collect(), degrees.clone());
        let (mut pull, mut touched) = (vec![0.0_f64; self.len()], Vec::new());
        for _ in 0..MAX_SWEEPS {
            let mut moved = 0;
            for node in (0..self.len()).filter(|&node| degrees[node] > 0.0) {
                for &(neighbour, weight) in
                    self.of(node).iter().filter(|tie| tie.0 as usize != node)
                {
                    let group = groups[neighbour as usize] as usize;
                    if pull[group] == 0.0 {
                        touched.push(group);
                    }
                    pull[group] += f64::from(weight);
                }
                let own = groups[node] as usize;
                group_degrees[own] -= degrees[node];
                let gain =
                    |group: usize| pull[group] - group_degrees[group] * degrees[node] / total;
                let best = touched.iter().fold(own, |best, &group| {
                    if gain(group) > gain(best) {
                        group
                    } else {
                        best
                    }
                });
                touched.drain(..).for_each(|group| pull[group] = 0.0);
                group_degrees[best] += degrees[node];
                groups[node] = best as u32;
                moved += usize::from(best != own);
            }
            if moved * 100 <= self.len() {
                break;
            }
        }
        let mut numbers = FxHashMap::default();
        for group in &mut groups {
            let next = numbers.len() as u32;
            *group = *numbers.entry(*group).or_insert(next);
        }
        (groups, numbers.len())
    }

    /// The graph whose nodes are `groups`.
    fn merge(&self, groups: &[u32], count: usize) -> Self {
        let mut merged: FxHashMap<(u32, u32), f32> = FxHashMap::default();
        for node in 0..self.len() {
            for &(neighbour, weight) in self.of(node) {
                *merged
                    .entry((groups[node], groups[neighbour as usize]))
                    .or_default() += weight;
            }
        }
        let mut merged: Vec<_> = merged
            .into_iter()
            .map(|((a, b), weight)| (a, b, weight))
            .collect();
        merged.sort_unstable_by_key(|&(a, b, _)| (a, b));
        Self::new(count, merged.iter().copied())
    }
}

/// Gives every node a community. They are numbered by falling size.
pub fn detect(graph: &mut Graph) {
    let weighted = graph
        .edges()
        .map(|(a, b, edge)| (a.index() as u32, b.index() as u32, weight(graph, b, edge)));
    let ties: Vec<_> = weighted.filter(|tie| tie.2 > 0.0).collect();
    let mut level = Ties::new(
        graph.inner.node_count(),
        ties.iter().flat_map(|&(a, b, w)| [(a, b, w), (b, a, w)]),
    );
    let mut membership: Vec<u32> = (0..level.len() as u32).collect();
    while let (groups, count) = level.group()
        && count < level.len()
    {
        membership
            .iter_mut()
            .for_each(|group| *group = groups[*group as usize]);
        level = level.merge(&groups, count);
    }

    let mut sizes = vec![0_u32; level.len()];
    let members = || {
        graph
            .inner
            .node_weights()
            .zip(&membership)
            .filter(|(node, _)| node.file.is_some())
    };
    members().for_each(|(_, &group)| sizes[group as usize] += 1);
    let mut order: Vec<_> = (0..level.len()).collect();
    order.sort_by_key(|&group| Reverse(sizes[group]));
    let mut numbers = vec![0; level.len()];
    order
        .into_iter()
        .zip(0..)
        .for_each(|(group, number)| numbers[group] = number);
    for (node, &group) in graph.inner.node_weights_mut().zip(&membership) {
        node.community = node.file.map(|_| numbers[group as usize]);
    }
    name(graph, BTreeMap::new());
}

/// The communities of a graph, without the graph.
#[derive(Default)]
pub struct Grouping {
    /// By the hash of a node's id.
    members: FxHashMap<u64, u32>,
    names: BTreeMap<u32, String>,
}

impl Grouping {
    pub fn of(graph: &Graph) -> Self {
        let members = graph
            .inner
            .node_weights()
            .filter_map(|node| Some((FxBuildHasher.hash_one(&node.id), node.community?)));
        Self {
            members: members.collect(),
            names: graph.community_names.clone(),
        }
    }
}

/// Keeps each surviving node's community. A new node joins a neighbour's, or starts one.
pub fn carry_over(graph: &mut Graph, previous: Grouping) {
    for node in graph.inner.node_weights_mut() {
        node.community = previous
            .members
            .get(&FxBuildHasher.hash_one(&node.id))
            .copied();
    }
    let mut unused = previous
        .members
        .values()
        .max()
        .map_or(0, |last| last.saturating_add(1));
    for start in graph.node_ids() {
        if graph[start].community.is_some() || graph[start].file.is_none() {
            continue;
        }
        // A new node and all that it contains stay together.
        let (mut family, mut pending) = (Vec::new(), VecDeque::from([start]));
        let mut pull: BTreeMap<u32, f32> = BTreeMap::new();
        while let Some(node) = pending.pop_front() {
            family.push(node);
            for (other, edge) in graph.outgoing(node).chain(graph.incoming(node)) {
                let tie = weight(graph, other, edge);
                let is_owner = node == start && edge.relation == Relation::Contains && other < node;
                match graph[other].community {
                    Some(community) if tie > 0.0 => {
                        *pull.entry(community).or_default() += if is_owner { 1e6 } else { tie }
                    }
                    None if edge.relation == Relation::Contains && other > node => {
                        pending.push_back(other)
                    }
                    _ => {}
                }
            }
        }
        let strongest = pull
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(community, _)| community);
        let community = strongest.unwrap_or(unused);
        unused = unused.saturating_add(strongest.is_none().into());
        family
            .into_iter()
            .for_each(|node| graph.inner[super::place(node)].community = Some(community));
    }
    name(graph, previous.names);
}

/// Names each community after its best connected member and that member's folder.
fn name(graph: &mut Graph, mut kept: BTreeMap<u32, String>) {
    let degrees = graph.degrees();
    let mut hubs: BTreeMap<u32, NodeId> = BTreeMap::new();
    let prominence = |node: NodeId| {
        (
            !graph[node].is_test,
            !matches!(graph[node].kind, Kind::File | Kind::Type),
            degrees[node.index()],
        )
    };
    for (node, community) in graph
        .nodes()
        .filter_map(|(id, node)| Some((id, node.community?)))
    {
        let hub = hubs.entry(community).or_insert(node);
        if prominence(node) > prominence(*hub) {
            *hub = node;
        }
    }
    let is_telling = |folder: &&str| !matches!(*folder, "src" | "lib" | "internal" | "include");
    let named = hubs.into_iter().map(|(community, hub)| {
        let fresh = || match graph
            .path(graph[hub].file)
            .rsplit('/')
            .skip(1)
            .find(is_telling)
        {
            Some(folder) => format!("{folder}: {}", graph[hub].qualified_name),
            None => graph[hub].qualified_name.to_string(),
        };
        (community, kept.remove(&community).unwrap_or_else(fresh))
    });
    graph.community_names = named.collect();
}
