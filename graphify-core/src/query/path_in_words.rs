//! The chains of calls between two things that are described in words.
//!
//! Each description is searched for. Then each of the best matches of the target is traced back through its callers,
//! and of the pairs that calls join, those whose ends fit best are taken. The start is usually described loosely, as
//! in "a request", so it counts less than the target, and one that is further out wins over an equal.
//!
//! A description often fits a whole class or module. The chain that was asked for starts outside it and ends where
//! it is entered, so a start loses by fitting the target, and no chain passes through another good target.

use rustc_hash::{FxHashMap, FxHashSet};

use super::codebase::{self, Codebase};
use super::edges::{is_call, is_guess, with_members};
use super::evidence::{Evidence, is_compound};
use super::hit::Walk;
use super::names::resolve;
use super::path::{Path, PathKind, cheapest};
use super::ranking::candidates;
use crate::graph::{Graph, Kind, NodeId, Relation};
use crate::text::files::{file_name, without_extension};
use crate::text::rank::Form;
use crate::text::terms::of_identifier;

const SCORE_EXPONENT: f32 = 0.5;
const SOURCE_EXPONENT: f32 = 1.0;
const SHORT: f32 = 0.8;
const MATCHES: usize = 300;
const TARGETS: usize = 40;
const MAX_CHAINS: usize = 3;
const OTHER_TARGETS: usize = 6;
/// How much more the fit of the target counts than that of the start.
const TARGET_EXPONENT: f32 = 1.5;
/// What a chain is worth by its hops. A short one is seldom the whole way, and a long one is often a detour.
const HOPS: [f32; 10] = [0.0, 0.8, 0.93, 1.0, 1.0, 0.95, 0.85, 0.75, 0.6, 0.5];
/// What a method gets of its type's fit.
const MEMBER_SHARE: f32 = 0.85;
/// What a word of a description counts in a function's name, its owner's, its file's and its folder's, and elsewhere.
const PLACES: [f32; 4] = [1.0, 1.0, 0.85, 0.6];
const ELSEWHERE: f32 = 0.35;
/// What a start loses if it fits the target perfectly.
const INSIDE_TARGET: f32 = 0.6;
/// A function with this share of a target's fit is as good an end.
const AS_GOOD: f32 = 0.8;
/// An accessor has the words of what it serves, and does none of the work. Up to this many lines, longer is better.
const FULL_LINES: f32 = 20.0;
const LINES_EXPONENT: f32 = 0.2;
/// The main road is the one that many of the starts take.
const TRAFFIC_EXPONENT: f32 = 0.15;
/// A pair that is worth less fits only by chance.
const LEAST_WORTH: f32 = 0.05;
/// The share of the best pair's worth that another needs to be shown.
const RUNNER_UP: f32 = 0.5;

/// Functions with how well each fits a description, from 0 to 1, the best first.
type Ends = Vec<(NodeId, f32)>;

/// A start and a target that calls join.
struct Pair {
    source: NodeId,
    target: NodeId,
    hops: usize,
    worth: f32,
}

/// The likeliest chains, the best first, and the other matches of the target.
pub fn paths_in_words(
    codebase: Codebase<'_>,
    from: &str,
    to: &str,
) -> Option<(Vec<Path>, Vec<NodeId>)> {
    let graph = codebase.graph;
    let sources = ends(codebase, from)?;
    let targets = ends(codebase, to)?;
    let mut pairs = pairs(graph, &sources, &targets);
    pairs.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let least = LEAST_WORTH.max(RUNNER_UP * pairs.first()?.worth);
    pairs.retain(|pair| pair.worth >= least);

    let mut paths = Vec::new();
    let mut shown = FxHashSet::default();
    for pair in pairs {
        if paths.len() == MAX_CHAINS || shown.contains(&pair.source) || shown.contains(&pair.target)
        {
            continue;
        }
        if let Some(path) = cheapest(
            graph,
            &[pair.source],
            &[pair.target],
            PathKind::Calls,
            pair.hops,
        ) {
            shown.insert(path.start);
            shown.extend(path.hops.iter().map(|hop| hop.to));
            paths.push(path);
        }
    }
    let others = targets.iter().map(|&(node, _)| node);
    let others = others.filter(|node| !shown.contains(node));
    (!paths.is_empty()).then(|| (paths, others.take(OTHER_TARGETS).collect()))
}

fn pairs(graph: &Graph, sources: &Ends, targets: &Ends) -> Vec<Pair> {
    let [source_fits, target_fits] =
        [sources, targets].map(|ends| FxHashMap::from_iter(ends.iter().copied()));
    let target_fit = |node: NodeId| target_fits.get(&node).copied().unwrap_or(0.0);
    let mut pairs = Vec::new();
    for &(target, fit) in targets.iter().take(TARGETS) {
        let callers = transitive_callers(graph, target, |node| target_fit(node) >= AS_GOOD * fit);
        let starts = callers.into_iter().filter_map(|(source, hops)| {
            let outside = 1.0 - INSIDE_TARGET * target_fit(source);
            Some((
                source,
                hops,
                source_fits.get(&source)?.powf(SOURCE_EXPONENT)
                    * outside
                    * if hops == 1 { SHORT } else { HOPS[hops] },
            ))
        });
        let starts: Vec<_> = starts.collect();
        let traffic: f32 = starts.iter().map(|(.., worth)| worth * worth).sum();
        let of_target = fit.powf(TARGET_EXPONENT) * traffic.powf(TRAFFIC_EXPONENT);
        pairs.extend(starts.into_iter().map(|(source, hops, worth)| Pair {
            source,
            target,
            hops,
            worth: worth * of_target,
        }));
    }
    pairs
}

/// Whether some words can only be the name of something.
pub fn is_name(words: &str) -> bool {
    !words.contains(' ') && (is_compound(words) || words.contains(['.', ':', '/', '`', '(']))
}

/// The product's functions and routes that a name or some words mean. A type stands for its methods.
fn ends(codebase: Codebase<'_>, words: &str) -> Option<Ends> {
    let graph = codebase.graph;
    let mut matches = Ends::new();
    if is_name(words) {
        matches.extend(resolve(graph, words).into_iter().map(|node| (node, 1.0)));
    }
    let is_named = !matches.is_empty();
    if !is_named {
        let reader = codebase::reader(codebase).ok()?;
        let evidence = Evidence::in_form(words, Form::Lookup);
        let (found, _) = candidates(graph, &reader, &evidence, &Walk::default(), MATCHES).ok()?;
        matches.extend(found.iter().filter_map(|found| {
            let node = found.node?;
            Some((
                node,
                found.passage.score.powf(SCORE_EXPONENT) * naming(graph, node, &evidence),
            ))
        }));
    }
    let mut fits = FxHashMap::<NodeId, f32>::default();
    for (node, fit) in matches {
        let is_named_file = is_named && graph[node].kind == Kind::File;
        let members = match graph[node].kind.is_type() || is_named_file {
            true => with_members(graph, &[node]),
            false => vec![node],
        };
        for member in members {
            let kind = graph[member].kind;
            let runs = kind.is_callable() || kind == Kind::Route || is_named_file;
            if runs && (is_named || !graph[member].is_test) {
                let share = if member == node { 1.0 } else { MEMBER_SHARE };
                let known = fits.entry(member).or_default();
                *known = known.max(fit * share * substance(graph, member));
            }
        }
    }
    let mut ends: Ends = fits.into_iter().collect();
    ends.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    ends.truncate(MATCHES);
    let &(_, best) = ends.first()?;
    ends.iter_mut().for_each(|(_, fit)| *fit /= best);
    Some(ends)
}

/// How far a definition is named for a description. What only speaks of a thing is seldom that thing.
fn naming(graph: &Graph, id: NodeId, evidence: &Evidence<'_>) -> f32 {
    let node = &graph[id];
    let path = graph.path(node.file);
    let names = [
        node.name(),
        &node.qualified_name,
        without_extension(file_name(path)),
        path,
    ];
    let names = names.map(of_identifier);
    let asked = evidence.terms.iter().filter(|wanted| wanted.is_asked);
    let values = asked.map(|wanted| {
        let has_term = |terms: &Vec<String>| {
            wanted
                .forms()
                .any(|(form, _)| terms.iter().any(|term| term == form))
        };
        names
            .iter()
            .position(has_term)
            .map_or(ELSEWHERE, |place| PLACES[place])
    });
    let values: Vec<_> = values.collect();
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

fn substance(graph: &Graph, node: NodeId) -> f32 {
    let lines = graph[node].lines;
    let length = lines.last.saturating_sub(lines.first) as f32 + 1.0;
    (length / FULL_LINES).min(1.0).powf(LINES_EXPONENT)
}

/// Each with its number of hops, the nearest first. What calls an end is not followed, unless the end is `target`.
fn transitive_callers(
    graph: &Graph,
    target: NodeId,
    is_end: impl Fn(NodeId) -> bool,
) -> Vec<(NodeId, usize)> {
    let mut seen = FxHashSet::from_iter([target]);
    let mut reached = vec![(target, 0)];
    let mut next = 0;
    while let Some(&(node, hops)) = reached.get(next).filter(|(_, hops)| hops + 1 < HOPS.len()) {
        next += 1;
        // A test may start a chain, if it was named, but no chain passes through one.
        if node != target && (is_end(node) || graph[node].is_test) {
            continue;
        }
        let callers = graph.incoming(node).filter(|(_, edge)| is_call(edge));
        let bases = graph
            .outgoing(node)
            .filter(|(_, edge)| edge.relation == Relation::Overrides);
        for (earlier, edge) in callers.chain(bases) {
            if !is_guess(edge) && seen.insert(earlier) {
                reached.push((earlier, hops + 1));
            }
        }
    }
    reached
}
