//! Which tests to run for a change, and in which order.
//!
//! Through a central function nearly every test reaches nearly every change, so reaching it is not enough. Each test
//! file gets a score from two kinds of evidence, and only the best few are the ones to run.
//!
//! 1. **Edges.** A weight starts at each changed node and flows to its users, routes and imports included. It is
//!    divided at a node that many files use, so a test of `refund` that calls it outweighs one that logs in first.
//! 2. **Names.** A file whose path or whose tests have the rare words of the changed paths and symbols is about them.
//!    That raises its score, and is enough alone for `test_refund.py` when `refund.py` changed.

use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{ChangeSet, file_node};
use super::dependents::{Dependent, only_leads_to};
use super::dispatch::bases;
use super::edges::{closure, edges_of, is_guess, owner, with_members};
use super::test_names::{Names, is_suite, language};
use crate::graph::{Direction, Edge, EdgeLabel, FileId, Graph, Kind, NodeId, Relation};

/// How many files are the ones to run.
const MAX_LIKELY: usize = 10;
/// How far below the best score that of a file may be, if no sure edge reaches it.
const MAX_SPREAD: f32 = 6.0;
/// A weight is not followed below this.
const MIN_WEIGHT: f32 = 0.000_1;
/// How many nodes the weights are followed through.
const MAX_VISITS: usize = 30_000;
/// What is left of a weight after one edge.
const PER_EDGE: f32 = 0.8;
/// What is left after a step that only suggests a use: a guess, an import, or from a member to its type.
const PER_HINT: f32 = 0.2;
/// The weight of a function that is only in the same file as a changed line.
const BESIDE: f32 = 0.02;
/// The weight of a file that no edge reaches.
const UNREACHED: f32 = 0.000_1;
/// With more candidates than this, the names inside them are not read.
const MAX_ECHOED: usize = 300;

// What each kind of evidence adds to a score. These were fitted to the commits of eight applications.
const PER_LOG_WEIGHT: f32 = 0.4;
const PER_AFFINITY: f32 = 3.5;
const PER_COVERAGE: f32 = 1.2;
const PER_ECHO: f32 = 1.8;
const SAME_LANGUAGE: f32 = 1.5;
/// Fixtures and helpers come after all else.
const NO_SUITE: f32 = -10.0;

/// A file of tests that a change may affect.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TestFile {
    /// The file.
    pub file: Option<FileId>,
    /// Its tests that the change reaches, nearest first, or else the file's own node. There is at least one.
    pub tests: Vec<NodeId>,
    /// Why it is listed.
    pub reason: TestReason,
    /// Whether it is among the few to run first. The others reach the change through code that much else uses.
    pub is_likely: bool,
}

/// The best evidence that a test is about a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TestReason {
    /// The test itself changed, or uses something that is gone.
    Changed,
    /// It uses this changed node.
    Uses(NodeId),
    /// It requests this route, which leads to the change.
    Requests(NodeId),
    /// It uses this node, which leads to the change.
    Through(NodeId),
    /// It imports this, which holds the change or leads to it.
    Imports(NodeId),
    /// It tests this node, which is in a changed file but did not change.
    Beside(NodeId),
    /// Its name is that of this changed node, or of its file.
    NamedAfter(NodeId),
}

/// The likeliest first.
pub fn tests_to_run(graph: &Graph, change: &ChangeSet, dependents: &[Dependent]) -> Vec<TestFile> {
    let mut candidates = Candidates::default();
    for reached in flow(graph, change, dependents) {
        if graph[reached.node].is_test {
            candidates.add(graph, reached.node, reached.weight, reached.reason);
        }
    }
    // The flow may give out before it gets to the furthest.
    for dependent in dependents.iter().filter(|dependent| dependent.is_test) {
        candidates.add(
            graph,
            dependent.node,
            0.0,
            TestReason::Through(dependent.via),
        );
    }
    let names = Names::new(graph, change);
    for (file, node) in names.namesakes() {
        candidates.add_namesake(graph, file, node);
    }

    let orphaned = change.orphaned.iter().map(|(node, _)| *node);
    let affected = dependents
        .iter()
        .map(|dependent| dependent.node)
        .chain(orphaned)
        .chain(change.changed.iter().copied());
    let reached: FxHashSet<_> = affected.map(|node| graph[node].file).collect();
    let mut scored: Vec<_> = candidates
        .files
        .into_iter()
        .map(|file| file.scored(graph, &names))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let leading: Vec<_> = scored
        .iter()
        .take(MAX_ECHOED)
        .map(|(_, test)| test.file)
        .collect();
    for ((score, _), echo) in scored.iter_mut().zip(names.echoes(&leading)) {
        *score += PER_ECHO * echo;
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut files = Vec::new();
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    for (score, mut file) in scored {
        file.is_likely = files.len() < MAX_LIKELY;
        // A mere hint is not worth a line beside much better evidence.
        if reached.contains(&file.file) || file.is_likely && score + MAX_SPREAD >= best {
            files.push(file);
        }
    }
    files
}

/// A node that a weight has flowed to.
#[derive(Clone, Copy, PartialEq)]
struct Reached {
    weight: f32,
    node: NodeId,
    distance: usize,
    reason: TestReason,
}

impl Eq for Reached {}

impl Ord for Reached {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let by_weight = self.weight.total_cmp(&other.weight);
        by_weight.then(other.node.cmp(&self.node))
    }
}

impl PartialOrd for Reached {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// Each node that the change reaches with its greatest weight, the greatest first.
fn flow(graph: &Graph, change: &ChangeSet, dependents: &[Dependent]) -> Vec<Reached> {
    let start = |node, weight| Reached {
        weight,
        node,
        distance: 0,
        reason: TestReason::Changed,
    };
    let mut pending = BinaryHeap::new();
    pending.extend(change.changed.iter().map(|&node| start(node, 1.0)));
    pending.extend(change.orphaned.iter().map(|&(node, _)| start(node, 1.0)));
    // A changed line between the members of a file or a type may be a change to any of them.
    let holds_members = |node: &NodeId| !change.is_exact || !graph[*node].is_test;
    let holders: Vec<_> = change
        .changed
        .iter()
        .copied()
        .filter(holds_members)
        .collect();
    let share = if change.is_exact { PER_HINT } else { 1.0 };
    pending.extend(
        with_members(graph, &holders)
            .into_iter()
            .map(|node| start(node, share)),
    );

    // New code has no tests yet, and they will be written beside those of its neighbours.
    let mut files: Vec<_> = change
        .changed
        .iter()
        .filter_map(|&node| graph[node].file)
        .collect();
    files.sort_unstable();
    files.dedup();
    for node in files
        .into_iter()
        .filter(|_| change.is_exact)
        .flat_map(|file| graph.nodes_in(file))
    {
        if graph[node].kind.is_callable() && !graph[node].is_test {
            pending.push(Reached {
                reason: TestReason::Beside(node),
                ..start(node, BESIDE)
            });
        }
    }

    let mut users = Users {
        dependents: dependents.iter().map(|dependent| dependent.node).collect(),
        bases: FxHashSet::default(),
    };
    let mut visited = FxHashSet::default();
    let mut reached = Vec::new();
    while let Some(from) = pending.pop() {
        if !visited.insert(from.node) {
            continue;
        }
        reached.push(from);
        if reached.len() == MAX_VISITS {
            break;
        }
        if change.depth.is_none_or(|depth| from.distance < depth) {
            let next = steps(graph, from, users.of(graph, from.node)).into_iter();
            pending
                .extend(next.filter(|to| to.weight >= MIN_WEIGHT && !visited.contains(&to.node)));
        }
    }
    reached
}

/// Where the weight of a node flows next.
fn steps(graph: &Graph, from: Reached, mut users: Vec<(NodeId, Edge)>) -> Vec<Reached> {
    let node = &graph[from.node];

    users.retain(|(user, edge)| {
        !matches!(edge.relation, Relation::Contains | Relation::Documents)
            && !only_leads_to(graph, *user, edge)
    });
    let files: FxHashSet<_> = users.iter().map(|(user, _)| graph[*user].file).collect();
    let share = PER_EDGE / (files.len().max(1) as f32).sqrt();

    let mut steps = Vec::new();
    for (user, edge) in &users {
        let is_import = edge.relation == Relation::Imports;
        // The tests of a client mock the server that it requests.
        let is_client = edge.label == EdgeLabel::REQUESTS && !graph[*user].is_test;
        let is_hint =
            is_import || is_client || is_guess(edge) || edge.relation == Relation::Overrides;
        let reason = match from.reason {
            // What a test's helper does, the test does.
            reason if node.is_test && reason != TestReason::Changed => reason,
            reason @ TestReason::Beside(_) => reason,
            _ if is_import => TestReason::Imports(from.node),
            _ if node.kind == Kind::Route => TestReason::Requests(from.node),
            TestReason::Changed if from.weight == 1.0 => TestReason::Uses(from.node),
            _ => TestReason::Through(from.node),
        };
        steps.push(Reached {
            weight: from.weight * share * if is_hint { PER_HINT } else { 1.0 },
            node: *user,
            distance: from.distance + 1,
            reason,
        });
    }
    // A function runs its closures. A framework may call a member for whoever uses its type, or imports its file.
    if let Some(outer) = owner(graph, from.node) {
        let share = match graph[outer].kind {
            kind if kind.is_callable() => 1.0,
            _ if node.is_test || node.kind == Kind::Route => 0.0,
            _ if users.is_empty() => PER_EDGE,
            _ if from.distance == 0 => PER_HINT,
            _ => 0.0,
        };
        steps.push(Reached {
            weight: from.weight * share,
            node: outer,
            ..from
        });
    }
    steps
}

/// Finds what uses a node, and what calls a method that it overrides.
struct Users {
    /// Of the callers of a base method, only these can run the changed override.
    dependents: FxHashSet<NodeId>,
    /// The first override to get to a base has the greatest weight.
    bases: FxHashSet<NodeId>,
}

impl Users {
    fn of(&mut self, graph: &Graph, node: NodeId) -> Vec<(NodeId, Edge)> {
        let mut bases = bases(graph, &[node]);
        bases.retain(|&base| self.bases.insert(base));
        let mut users = edges_of(graph, &bases, Direction::Incoming);
        users.retain(|(caller, call)| {
            call.relation == Relation::Calls && self.dependents.contains(caller)
        });
        users.extend(edges_of(graph, &[node], Direction::Incoming));
        users
    }
}

#[derive(Default)]
struct Candidates {
    files: Vec<Candidate>,
    positions: FxHashMap<Option<FileId>, usize>,
    tests: FxHashSet<NodeId>,
}

struct Candidate {
    file: TestFile,
    /// The sum of what reached each of its tests. Many that reach the change say more than one does.
    weight: f32,
}

impl Candidates {
    fn entry(&mut self, file: Option<FileId>, reason: TestReason) -> &mut Candidate {
        let position = *self.positions.entry(file).or_insert(self.files.len());
        if position == self.files.len() {
            self.files.push(Candidate {
                file: TestFile {
                    file,
                    tests: Vec::new(),
                    reason,
                    is_likely: false,
                },
                weight: 0.0,
            });
        }
        &mut self.files[position]
    }

    /// The greatest weight of a file comes first.
    fn add(&mut self, graph: &Graph, node: NodeId, weight: f32, reason: TestReason) {
        let test = outermost_function(graph, node);
        if self.tests.insert(test) {
            let candidate = self.entry(graph[test].file, reason);
            candidate.file.tests.push(test);
            candidate.weight += weight;
        }
    }

    fn add_namesake(&mut self, graph: &Graph, file: FileId, changed: NodeId) {
        if let Some(node) = file_node(graph, file) {
            let candidate = self.entry(Some(file), TestReason::NamedAfter(changed));
            if candidate.file.tests.is_empty() {
                candidate.file.tests.push(node);
            }
        }
    }
}

impl Candidate {
    /// Keeps the tests that a runner is given, and scores all but the names inside the file.
    fn scored(mut self, graph: &Graph, names: &Names<'_>) -> (f32, TestFile) {
        let path = graph.path(self.file.file);
        let has_runnable = self.file.tests.iter().any(|&test| is_runnable(graph, test));
        if has_runnable {
            self.file.tests.retain(|&test| is_runnable(graph, test));
        }
        let mut score = PER_LOG_WEIGHT * (self.weight + UNREACHED).ln();
        score += PER_AFFINITY * names.affinity(path);
        score += PER_COVERAGE * names.coverage(path).map_or(0.0, |(_, share)| share);
        if names.shares_language(path) {
            score += SAME_LANGUAGE;
        }
        // Only Rust and JavaScript run a file of tests whatever its name.
        let runs_anyway = language(path) == "rs" && has_runnable
            || language(path) == "js" && graph[self.file.tests[0]].kind == Kind::File;
        if !is_suite(path) && !runs_anyway {
            score += NO_SUITE;
        }
        (score, self.file)
    }
}

/// Helpers that are defined inside a test are run by running that test.
fn outermost_function(graph: &Graph, node: NodeId) -> NodeId {
    let owners = closure(graph, &[node], Relation::Contains, Direction::Incoming);
    let mut owners = owners.into_iter().map(|owner| owner.node);
    owners
        .rfind(|&owner| graph[owner].kind.is_callable())
        .unwrap_or(node)
}

/// Helpers and fixtures lead to tests, but are not what a runner is given.
fn is_runnable(graph: &Graph, node: NodeId) -> bool {
    let is_shared = graph.path(graph[node].file).ends_with("conftest.py");
    let is_set_up = ["setup", "teardown"]
        .iter()
        .any(|start| graph[node].name().to_lowercase().starts_with(start));
    graph[node].kind.is_callable() && graph.use_count(node) == 0 && !is_shared && !is_set_up
}
