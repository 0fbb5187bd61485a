//! Which tests to run for a change, and in which order.
//!
//! Through a central function nearly every test reaches nearly every change, so reaching it is not enough. Each test
//! file gets a score from two kinds of evidence, and only the best few are the ones to run.
//!
//! 1. **Edges.** A weight starts at each changed node and flows to its users, routes and imports included. It is
//!    divided at a node that many files use, so a test of `refund` that calls it outweighs one that logs in first.
//! 2. **Names.** A test whose path has the rare words of the changed paths and symbols is about them. That raises the
//!    weight that reached it, and is enough alone for `test_refund.py` when `refund.py` changed.

use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{ChangeSet, file_node};
use super::dependents::Dependent;
use super::dispatch::bases;
use super::edges::{closure, edges_of, is_guess, owner, with_members};
use crate::graph::{
    Direction, Edge, EdgeLabel, FileId, Graph, Kind, NodeId, Relation, is_test_path,
};
use crate::text::files::file_name;
use crate::words;

/// How many files are the ones to run.
const MAX_LIKELY: usize = 10;
/// How many times lower than the best score that of a file may be, if no sure edge reaches it.
const MAX_SPREAD: f32 = 500.0;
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
/// The last words of a file's name that say what kind of thing it is. Its tests may leave them out.
const ROLES: [&str; 8] = [
    "controller",
    "service",
    "impl",
    "handler",
    "view",
    "views",
    "router",
    "routes",
];
/// The words of a path that say that it is a test, and not of what.
const OF_ANY_TEST: [&str; 8] = ["test", "tests", "spec", "specs", "e2e", "it", "src", "main"];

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
    for (file, node) in names.namesakes(graph) {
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
    let mut files = Vec::new();
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    for (score, mut file) in scored {
        file.is_likely = files.len() < MAX_LIKELY;
        // A mere hint is not worth a line beside much better evidence.
        if reached.contains(&file.file) || file.is_likely && score * MAX_SPREAD >= best {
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

    users.retain(|(_, edge)| {
        !matches!(edge.relation, Relation::Contains | Relation::Documents)
            && edge.label != EdgeLabel::LINKS_TO
    });
    let files: FxHashSet<_> = users.iter().map(|(user, _)| graph[*user].file).collect();
    let share = PER_EDGE / (files.len().max(1) as f32).sqrt();

    let mut steps = Vec::new();
    for (user, edge) in &users {
        let is_import = edge.relation == Relation::Imports;
        let is_hint = is_import || is_guess(edge) || edge.relation == Relation::Overrides;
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
    /// The greatest that reached one of its tests.
    weight: f32,
    /// The sum for all of them.
    total: f32,
    is_namesake: bool,
}

impl Candidates {
    fn entry(&mut self, file: Option<FileId>, weight: f32, reason: TestReason) -> &mut Candidate {
        let position = *self.positions.entry(file).or_insert(self.files.len());
        if position == self.files.len() {
            self.files.push(Candidate {
                file: TestFile {
                    file,
                    tests: Vec::new(),
                    reason,
                    is_likely: false,
                },
                weight,
                total: 0.0,
                is_namesake: false,
            });
        }
        &mut self.files[position]
    }

    /// The greatest weight of a file comes first.
    fn add(&mut self, graph: &Graph, node: NodeId, weight: f32, reason: TestReason) {
        let test = outermost_function(graph, node);
        if self.tests.insert(test) {
            let candidate = self.entry(graph[test].file, weight, reason);
            candidate.file.tests.push(test);
            candidate.total += weight;
        }
    }

    fn add_namesake(&mut self, graph: &Graph, file: FileId, changed: NodeId) {
        if let Some(node) = file_node(graph, file) {
            let candidate = self.entry(Some(file), 0.0, TestReason::NamedAfter(changed));
            candidate.is_namesake = true;
            if candidate.file.tests.is_empty() {
                candidate.file.tests.push(node);
            }
        }
    }
}

impl Candidate {
    fn scored(mut self, graph: &Graph, names: &Names) -> (f32, TestFile) {
        let path = graph.path(self.file.file);
        let has_runnable = self.file.tests.iter().any(|&test| is_runnable(graph, test));
        if has_runnable {
            self.file.tests.retain(|&test| is_runnable(graph, test));
        }
        let affinity = names.affinity(path);
        // Many tests of one file that reach the change say more than one does.
        let mut score = (self.weight * self.total).sqrt().min(3.0 * self.weight);
        score += if self.is_namesake {
            0.3 * affinity
        } else {
            0.0
        };
        score *= 1.0 + 8.0 * affinity * affinity;
        // Only Rust and JavaScript run a file of tests whatever its name.
        let runs_anyway = language(path) == "rs" && has_runnable
            || language(path) == "js" && graph[self.file.tests[0]].kind == Kind::File;
        if !is_suite(path) && !runs_anyway {
            score *= MIN_WEIGHT;
        }
        (score, self.file)
    }
}

/// The words of what changed, and how rare each is among the paths of the tests.
struct Names {
    /// Each changed node of the product by the words of its file's name, and by those of its own.
    subjects: FxHashMap<Vec<String>, NodeId>,
    words: FxHashSet<String>,
    suites: Vec<FileId>,
    counts: FxHashMap<String, u32>,
}

impl Names {
    fn new(graph: &Graph, change: &ChangeSet) -> Self {
        let mut names = Self {
            subjects: FxHashMap::default(),
            words: FxHashSet::default(),
            suites: Vec::new(),
            counts: FxHashMap::default(),
        };
        for &id in change.changed.iter().filter(|&&id| !graph[id].is_test) {
            let node = &graph[id];
            let path = graph.path(node.file);
            names.words.extend(words_of(stem(path)));
            let mut name = words_of(file_name(stem(path)));
            names.subjects.entry(name.clone()).or_insert(id);
            let is_role = |word: &mut String| ROLES.iter().any(|role| words::term(role) == *word);
            while name.len() > 1 && name.pop_if(is_role).is_some() {
                names.subjects.entry(name.clone()).or_insert(id);
            }
            if node.kind.is_code() {
                names.words.extend(words_of(&node.qualified_name));
                names.subjects.entry(words_of(node.name())).or_insert(id);
            }
        }
        for (file, path) in graph.files().filter(|(_, path)| is_suite(path)) {
            names.suites.push(file);
            for word in words_of(stem(path)).into_iter().collect::<FxHashSet<_>>() {
                *names.counts.entry(word).or_default() += 1;
            }
        }
        names
    }

    /// How much of a test's path is about the change, from 0 to 1. Rare words count for more.
    fn affinity(&self, path: &str) -> f32 {
        let mut shared = 0.0;
        let mut all = f32::EPSILON;
        for word in words_of(stem(path)) {
            let count = self.counts.get(&word).copied().unwrap_or(1);
            let rarity = ((self.suites.len() + 1) as f32 / count as f32)
                .ln()
                .max(0.0);
            all += rarity;
            if self.words.contains(&word) {
                shared += rarity;
            }
        }
        shared / all
    }

    /// The files of tests that are named after something that changed, in the same language.
    fn namesakes(&self, graph: &Graph) -> Vec<(FileId, NodeId)> {
        let mut namesakes = Vec::new();
        for &file in &self.suites {
            let path = graph.path(Some(file));
            let subject = self.subjects.get(&words_of(file_name(stem(path))));
            if let Some(&subject) = subject
                && language(path) == language(graph.path(graph[subject].file))
                && self.affinity(path) >= 0.4
            {
                namesakes.push((file, subject));
            }
        }
        namesakes
    }
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

fn language(path: &str) -> &str {
    match path.rsplit('.').next().unwrap_or_default() {
        "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "vue" | "svelte" => "js",
        "kt" => "java",
        extension => extension,
    }
}

fn words_of(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    words::split(text, |word| {
        if !OF_ANY_TEST
            .iter()
            .any(|usual| usual.eq_ignore_ascii_case(word))
        {
            found.push(words::term(word));
        }
    });
    found
}

/// Whether a file's own name says that a runner is given it.
fn is_suite(path: &str) -> bool {
    let name = file_name(path);
    name != "conftest.py"
        && (is_test_path(name) || name.contains("-spec.") || path.contains("__tests__/"))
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
