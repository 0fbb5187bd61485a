//! The chain of calls between two things that are described in words.
//!
//! Each description is searched for. Then each of the best matches of the target is traced back through its callers,
//! and of the pairs that calls join, the one whose ends fit best is taken. The start is usually described loosely, as
//! in "a request", so it counts less than the target, and one that is further out wins over an equal.

use rustc_hash::FxHashMap;

use super::codebase::{self, Codebase};
use super::edges::{is_call, is_guess, with_members};
use super::evidence::{Evidence, is_compound};
use super::hit::Walk;
use super::names::resolve;
use super::path::{Path, PathKind, PathOptions, cheapest};
use super::ranking::candidates;
use crate::graph::{Graph, Kind, NodeId, Relation};
use crate::text::rank::Form;

const SOURCES: usize = 300;
const TARGETS: usize = 40;
const OTHER_TARGETS: usize = 6;
/// How much more the fit of the target counts than that of the start.
const TARGET_EXPONENT: f32 = 2.0;
/// What a chain is worth by its hops. A short one is seldom the whole way, and a long one is often a detour.
const HOPS: [f32; 10] = [0.0, 0.7, 0.88, 1.0, 1.0, 0.95, 0.85, 0.7, 0.55, 0.4];
/// What a method gets of its type's fit.
const MEMBER_SHARE: f32 = 0.85;
/// A pair that is worth less fits only by chance.
const LEAST_WORTH: f32 = 0.05;

/// Functions with how well each fits a description, from 0 to 1, the best first.
type Ends = Vec<(NodeId, f32)>;

/// The path, and the other matches of the target.
pub fn path_in_words(codebase: Codebase<'_>, from: &str, to: &str) -> Option<(Path, Vec<NodeId>)> {
    let graph = codebase.graph;
    let sources: FxHashMap<_, _> = ends(codebase, from, SOURCES)?.into_iter().collect();
    let targets = ends(codebase, to, TARGETS)?;
    let mut best = None;
    let mut best_worth = LEAST_WORTH;
    for &(target, fit) in &targets {
        let fit = fit.powf(TARGET_EXPONENT);
        if fit <= best_worth {
            break;
        }
        for (source, hops) in transitive_callers(graph, target) {
            let worth = fit * sources.get(&source).unwrap_or(&0.0) * HOPS[hops];
            if worth > best_worth {
                best = Some((source, target));
                best_worth = worth;
            }
        }
    }
    let (source, target) = best?;
    let max_hops = PathOptions::default().max_hops;
    let path = cheapest(graph, &[source], &[target], PathKind::Calls, max_hops)?;
    let is_off_path = |&node: &NodeId| node != source && path.hops.iter().all(|hop| hop.to != node);
    let others = targets.iter().map(|&(node, _)| node).filter(is_off_path);
    let others = others.take(OTHER_TARGETS).collect();
    Some((path, others))
}

/// Whether some words can only be the name of something.
pub fn is_name(words: &str) -> bool {
    !words.contains(' ') && (is_compound(words) || words.contains(['.', ':', '/', '`', '(']))
}

/// The product's functions and routes that a name or some words mean. A type stands for its methods.
fn ends(codebase: Codebase<'_>, words: &str, limit: usize) -> Option<Ends> {
    let graph = codebase.graph;
    let mut matches = Ends::new();
    if is_name(words) {
        matches.extend(resolve(graph, words).into_iter().map(|node| (node, 1.0)));
    }
    if matches.is_empty() {
        let reader = codebase::reader(codebase).ok()?;
        let evidence = Evidence::in_form(words, Form::Lookup);
        let (found, _) = candidates(graph, &reader, &evidence, &Walk::default(), limit).ok()?;
        matches.extend(
            found
                .iter()
                .filter_map(|found| Some((found.node?, found.passage.score))),
        );
    }
    let mut fits = FxHashMap::<NodeId, f32>::default();
    for (node, fit) in matches {
        let members = match graph[node].kind.is_type() {
            true => with_members(graph, &[node]),
            false => vec![node],
        };
        for member in members {
            let runs = graph[member].kind.is_callable() || graph[member].kind == Kind::Route;
            if runs && !graph[member].is_test {
                let share = if member == node { 1.0 } else { MEMBER_SHARE };
                let known = fits.entry(member).or_default();
                *known = known.max(fit * share);
            }
        }
    }
    let mut ends: Ends = fits.into_iter().collect();
    ends.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    ends.truncate(limit);
    let &(_, best) = ends.first()?;
    Some(
        ends.into_iter()
            .map(|(node, fit)| (node, fit / best))
            .collect(),
    )
}

/// Each with its number of hops, the nearest first.
fn transitive_callers(graph: &Graph, target: NodeId) -> Vec<(NodeId, usize)> {
    let mut seen = rustc_hash::FxHashSet::from_iter([target]);
    let mut reached = vec![(target, 0)];
    let mut next = 0;
    while let Some(&(node, hops)) = reached.get(next).filter(|(_, hops)| hops + 1 < HOPS.len()) {
        next += 1;
        let callers = graph.incoming(node).filter(|(_, edge)| is_call(edge));
        let bases = graph
            .outgoing(node)
            .filter(|(_, edge)| edge.relation == Relation::Overrides);
        for (earlier, edge) in callers.chain(bases) {
            if !is_guess(edge) && !graph[earlier].is_test && seen.insert(earlier) {
                reached.push((earlier, hops + 1));
            }
        }
    }
    reached
}
