//! Groups closely linked nodes with the Louvain method, and keeps the groups across updates.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::edge::{Confidence, Relation};
use super::shard::{NodeKey, OUTSIDE, PackedShard, Shard, ShardLink, Term};
use super::sharded::{Prominence, Sharded, prominence};

/// Sweeps of one level; later ones move next to nothing.
const MAX_SWEEPS: usize = 8;

/// How strongly an edge ties its ends.
fn weight(link: &ShardLink) -> f32 {
    match link.edge(None).relation {
        _ if link.confidence == Confidence::Ambiguous => 0.0,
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
        let mut pull = vec![0.0_f64; self.len()];
        let mut touched = Vec::new();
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

/// Gives the nodes of some shards their communities, in the order of the paths.
pub enum Grouping<'a> {
    None,
    Detected {
        /// For each node that is still to come, its community and whether that is named after it.
        nodes: std::vec::IntoIter<(u32, bool)>,
        count: u32,
    },
    CarriedOver {
        previous: &'a Sharded,
        given: FxHashMap<NodeKey, u32>,
        count: u32,
    },
}

impl<'a> Grouping<'a> {
    /// Groups the nodes of a whole graph. Its communities are numbered by falling size.
    pub fn detect(shards: &[PackedShard]) -> Self {
        let (nodes, count) = detect(shards);
        Self::Detected {
            nodes: nodes.into_iter(),
            count,
        }
    }

    /// Keeps the community of each node that `previous` has.
    pub fn after(previous: &'a Sharded) -> Self {
        Self::CarriedOver {
            previous,
            given: FxHashMap::default(),
            count: previous.community_count(),
        }
    }

    pub fn assign(&mut self, shard: &mut Shard) {
        match self {
            _ if &*shard.path == OUTSIDE => {}
            Self::None => {}
            Self::Detected { nodes, .. } => {
                for (own, (community, is_hub)) in shard.nodes.iter_mut().zip(nodes) {
                    own.node.community = Some(community);
                    own.is_hub = is_hub;
                }
            }
            Self::CarriedOver {
                previous,
                given,
                count,
            } => carry_over(shard, previous, given, count),
        }
    }

    /// How many communities there have been.
    pub fn count(&self) -> u32 {
        match *self {
            Self::None => 0,
            Self::Detected { count, .. } | Self::CarriedOver { count, .. } => count,
        }
    }
}

/// For each node of a file, its community and whether it is the hub of that; and how many communities there are.
fn detect(shards: &[PackedShard]) -> (Vec<(u32, bool)>, u32) {
    // Packages are imported from everywhere, and would tie all to all.
    let file_count = shards.partition_point(|shard| &*shard.path != OUTSIDE);
    let (mut level, ranks) = ties_of(&shards[..file_count]);
    let mut membership: Vec<u32> = (0..level.len() as u32).collect();
    while let (groups, count) = level.group()
        && count < level.len()
    {
        for group in &mut membership {
            *group = groups[*group as usize];
        }
        level = level.merge(&groups, count);
    }

    let mut sizes = vec![0_u32; level.len()];
    for &group in &membership {
        sizes[group as usize] += 1;
    }
    let mut by_size: Vec<_> = (0..level.len()).collect();
    by_size.sort_by_key(|&group| Reverse(sizes[group]));
    let mut numbers = vec![0; level.len()];
    for (group, number) in by_size.into_iter().zip(0..) {
        numbers[group] = number;
    }

    let mut hubs: Vec<Option<usize>> = vec![None; level.len()];
    for (node, &group) in membership.iter().enumerate() {
        let hub = &mut hubs[group as usize];
        if hub.is_none_or(|best| ranks[node] > ranks[best]) {
            *hub = Some(node);
        }
    }
    let groups = membership.into_iter().map(|group| group as usize);
    let nodes =
        (groups.enumerate()).map(|(node, group)| (numbers[group], hubs[group] == Some(node)));
    (nodes.collect(), level.len() as u32)
}

/// As much of a shard as its grouping needs.
struct Sketch {
    keys: Vec<NodeKey>,
    ranks: Vec<Prominence>,
    foreign: Vec<NodeKey>,
    /// The ends count as those of a [`ShardLink`] do.
    ties: Vec<(u32, u32, f32)>,
}

impl Sketch {
    fn of(packed: &PackedShard) -> Self {
        let Shard { nodes, edges, .. } = packed.unpack();
        let ties = (edges.links.iter()).map(|link| (link.source, link.target, weight(link)));
        let mut ties: Vec<_> = ties.collect();
        ties.retain(|tie| tie.2 > 0.0);
        Self {
            keys: nodes.iter().map(|own| own.key).collect(),
            ranks: nodes.iter().map(|own| prominence(&own.node, 0)).collect(),
            foreign: edges.foreign,
            ties,
        }
    }
}

/// The ties between the shards' nodes, and how well each node would name its community.
fn ties_of(shards: &[PackedShard]) -> (Ties, Vec<Prominence>) {
    let mut sketches: Vec<_> = shards.par_iter().map(Sketch::of).collect();
    let count = shards.iter().map(|shard| shard.node_count).sum();
    let mut numbers = FxHashMap::<NodeKey, u32>::default();
    numbers.reserve(count);
    numbers.extend(sketches.iter().flat_map(|own| &own.keys).copied().zip(0..));
    let mut ranks = Vec::with_capacity(count);
    for sketch in &mut sketches {
        let first = ranks.len() as u32;
        ranks.extend(std::mem::take(&mut sketch.ranks));
        let own = (first..ranks.len() as u32).map(Some);
        let foreign = sketch.foreign.iter().map(|key| numbers.get(key).copied());
        let ends: Vec<_> = own.chain(foreign).collect();
        sketch.ties.retain_mut(|(source, target, _)| {
            let both = ends[*source as usize].zip(ends[*target as usize]);
            both.inspect(|&both| (*source, *target) = both).is_some()
        });
    }
    drop(numbers);
    let ties = sketches.iter().flat_map(|sketch| &sketch.ties);
    // Ties to tests do not count, or the helper that every test calls would give its name to the community.
    for &(a, b, _) in ties.clone() {
        if ranks[a as usize].is_product == ranks[b as usize].is_product {
            ranks[a as usize].edge_count += 1;
            ranks[b as usize].edge_count += 1;
        }
    }
    let both_ways = ties.flat_map(|&(a, b, weight)| [(a, b, weight), (b, a, weight)]);
    (Ties::new(count, both_ways), ranks)
}

/// A new node joins what contains it. A new file joins what it is most tied to, or starts a community.
fn carry_over(
    shard: &mut Shard,
    previous: &Sharded,
    given: &mut FxHashMap<NodeKey, u32>,
    count: &mut u32,
) {
    let old = previous.layers.position(&shard.path);
    let old = old
        .map(|old| previous.stored_nodes(old))
        .unwrap_or_default();
    let old: FxHashMap<_, _> = old.iter().map(|old| (old.key, old)).collect();
    let mut owners = FxHashMap::default();
    for link in &shard.edges.links {
        if link.edge(None).relation == Relation::Contains {
            owners.insert(link.target as usize, link.source as usize);
        }
    }
    for place in 0..shard.nodes.len() {
        let key = shard.nodes[place].key;
        let owner = owners.get(&place).and_then(|&owner| shard.nodes.get(owner));
        let community = old
            .get(&key)
            .and_then(|old| old.node.community)
            .or_else(|| owner?.node.community)
            .or(shard.nodes[0].node.community)
            .or_else(|| most_tied(shard, given, previous))
            .unwrap_or(*count);
        *count = (*count).max(community + 1);
        given.insert(key, community);
        shard.nodes[place].node.community = Some(community);
        shard.nodes[place].is_hub = old.get(&key).is_some_and(|old| old.is_hub);
    }
}

/// The community that a shard's edges lead into most.
fn most_tied(shard: &Shard, given: &FxHashMap<NodeKey, u32>, previous: &Sharded) -> Option<u32> {
    let mut pull = BTreeMap::<u32, f32>::new();
    for link in shard.edges.links.iter().filter(|link| weight(link) > 0.0) {
        let target = shard.key(link.target);
        let earlier = || {
            previous
                .node(previous.find(Term::Node(target)).next()?)
                .community
        };
        if let Some(community) = given.get(&target).copied().or_else(earlier) {
            *pull.entry(community).or_default() += weight(link);
        }
    }
    let strongest = pull.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    strongest.map(|(community, _)| community)
}
