//! What depends on a change, however indirectly, and which tests reach it.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Answer, Budget, Section, counted};
use crate::graph::{Confidence, Edge, Graph, Kind, Node, NodeId, Relation};

/// Names of tests shown per file.
const TESTS_PER_FILE: usize = 3;

/// The changed lines of each file, by its path in the project.
pub type ChangedLines = BTreeMap<String, Vec<RangeInclusive<u32>>>;

/// A change, as the starting points of a search for its dependents.
#[derive(Debug, Default)]
pub struct Impact {
    /// What changed. A type stands for its members too, and a file for all that is in it.
    pub changed: Vec<NodeId>,
    /// What still uses a definition that is gone, with that definition's name.
    pub orphaned: Vec<(NodeId, String)>,
    /// Changed files of which the graph knows nothing.
    pub unknown_files: Vec<String>,
    /// Whether `changed` is exact, and not to be widened to members.
    pub is_exact: bool,
    /// How many edges away to look; all the way if none.
    pub depth: Option<usize>,
}

pub(super) struct Dependent<'g> {
    node: NodeId,
    distance: usize,
    /// What it depends on, and by which edge.
    via: NodeId,
    edge: Option<&'g Edge>,
}

impl Graph {
    /// The innermost definitions that hold these lines of a file. A line outside all of them gives the file.
    pub fn at_lines(&self, path: &str, lines: &[RangeInclusive<u32>]) -> Vec<NodeId> {
        let Some(file) = self.paths.iter().position(|known| **known == *path) else { return Vec::new() };
        let in_file = self.nodes().filter(|(_, node)| {
            node.file.is_some_and(|own| own.0 as usize == file) && node.kind != Kind::Rationale
        });
        let mut spans: Vec<_> = in_file
            .map(|(id, node)| (node.lines.first, node.kind != Kind::File, node.lines.last, id))
            .collect();
        spans.sort_by_key(|&(first, is_inner, last, _)| (first, is_inner, std::cmp::Reverse(last)));
        // Where the graph has no last lines, a definition reaches to the next.
        let ends = spans.iter().enumerate().map(|(at, &(first, is_inner, last, _))| match last {
            _ if !is_inner => u32::MAX,
            0 => spans[at..].iter().find(|next| next.0 > first).map_or(u32::MAX, |next| next.0 - 1),
            last => last,
        });
        let spans: Vec<_> =
            spans.iter().zip(ends).map(|(&(first, .., id), last)| (first, last, id)).collect();
        let mut hit = Vec::new();
        for range in lines {
            // The innermost definition changes only where one starts or has ended.
            let borders = spans.iter().flat_map(|&(first, last, _)| [first, last.saturating_add(1)]);
            for line in borders.filter(|line| range.contains(line)).chain([*range.start()]) {
                let started = spans.partition_point(|&(first, ..)| first <= line);
                hit.extend(
                    spans[..started].iter().rev().find(|&&(_, last, _)| last >= line).map(|&(.., id)| id),
                );
            }
        }
        hit.sort_unstable();
        hit.dedup();
        hit
    }

    /// The change that these lines make.
    pub fn change_at(&self, lines: &ChangedLines) -> Impact {
        let mut impact = Impact { is_exact: true, ..Impact::default() };
        for (path, lines) in lines {
            let is_it = |(_, node): &(NodeId, &Node)| node.kind == Kind::File && self.path(node.file) == path;
            let Some((file, _)) = self.nodes().find(is_it) else {
                impact.unknown_files.push(path.clone());
                continue;
            };
            impact.changed.extend(self.at_lines(path, lines));
            // A changed import changes what the file's definitions mean by that name.
            let is_changed = |edge: &Edge| {
                edge.relation == Relation::Imports && lines.iter().any(|range| range.contains(&edge.line))
            };
            let imported = self.outgoing(file).filter(|(_, edge)| is_changed(edge)).map(|(target, _)| target);
            let imported: Vec<_> = imported.collect();
            let is_whole_module = |target: NodeId| {
                self[target].kind == Kind::File
                    && imported.iter().all(|&other| self[other].kind == Kind::File)
            };
            let is_imported = |used: NodeId| {
                imported.iter().any(|&target| {
                    target == used || is_whole_module(target) && self[target].file == self[used].file
                })
            };
            let inside = self.closure(
                if imported.is_empty() { &[] } else { std::slice::from_ref(&file) },
                Relation::Contains,
                |owner| self.outgoing(owner),
            );
            let uses_import =
                |&node: &NodeId| self.outgoing(node).any(|(used, edge)| edge.is_use() && is_imported(used));
            impact.changed.extend(inside.into_iter().map(|(node, _)| node).filter(uses_import));
        }
        impact.changed.sort_unstable();
        impact.changed.dedup();
        impact
    }

    /// What may break if the named symbols or files change.
    pub fn impact_of_names(&self, names: &[String], depth: Option<usize>, budget: Budget) -> Answer {
        match names.iter().map(|name| self.require(name, budget)).collect::<Result<Vec<_>, _>>() {
            Ok(changed) => {
                self.impact(&Impact { changed: changed.concat(), depth, ..Impact::default() }, budget)
            }
            Err(miss) => miss,
        }
    }

    /// How many nodes depend on a change, and how many of those are tests.
    pub fn blast_radius(&self, change: &Impact) -> (usize, usize) {
        let dependents = self.dependents(change);
        (dependents.len(), dependents.iter().filter(|dependent| self[dependent.node].is_test).count())
    }

    /// Nearest first.
    fn dependents(&self, change: &Impact) -> Vec<Dependent<'_>> {
        let members = if change.is_exact {
            Vec::new()
        } else {
            self.closure(&change.changed, Relation::Contains, |owner| self.outgoing(owner))
        };
        let starts = change.changed.iter().copied().chain(members.into_iter().map(|(member, _)| member));
        let mut pending: VecDeque<_> =
            starts.map(|node| (node, 0)).chain(change.orphaned.iter().map(|(node, _)| (*node, 1))).collect();
        let mut seen: FxHashSet<_> = pending.iter().map(|&(node, _)| node).collect();
        // A node that a guess reached first is still followed once a sure edge reaches it.
        let mut followed = seen.clone();
        let mut dependents = Vec::new();
        while let Some((via, distance)) = pending.pop_front() {
            if change.depth.is_some_and(|depth| distance >= depth) {
                continue;
            }
            // Whoever calls a method that this one overrides may get this one.
            let bases = self.closure(&[via], Relation::Overrides, |method| self.outgoing(method));
            let dispatched = bases
                .iter()
                .flat_map(|&(base, _)| self.incoming(base))
                .filter(|(_, edge)| edge.relation == Relation::Calls);
            let mut users: Vec<_> = self.incoming(via).chain(dispatched).collect();
            users.sort_by_key(|&(node, edge)| (edge.confidence, node, edge.relation, edge.line));
            for (node, edge) in users {
                let goes_on = match edge.relation {
                    // A function runs its closures, even where no call shows it.
                    Relation::Contains if self[node].kind.is_callable() => true,
                    Relation::Contains | Relation::Documents => continue,
                    // These follow a change to the thing itself, but not one further down.
                    Relation::Imports if distance > 0 || self[via].kind != Kind::File => continue,
                    Relation::Overrides if distance > 0 => continue,
                    _ if edge.confidence == Confidence::Ambiguous && distance > 0 && !self[node].is_test => {
                        continue;
                    }
                    relation => {
                        relation != Relation::Overrides
                            && self[node].kind != Kind::File
                            && edge.confidence != Confidence::Ambiguous
                    }
                };
                if seen.insert(node) {
                    dependents.push(Dependent { node, distance: distance + 1, via, edge: Some(edge) });
                }
                if goes_on && followed.insert(node) {
                    pending.push_back((node, distance + 1));
                }
            }
        }
        dependents
    }

    /// What may break with a change, and the tests to run.
    pub fn impact(&self, change: &Impact, budget: Budget) -> Answer {
        if change.changed.is_empty() && change.orphaned.is_empty() && change.unknown_files.is_empty() {
            return Answer::new([Section::new(
                "changed",
                "Nothing has changed. Name symbols or files to see what depends on them.",
            )])
            .fit(budget);
        }
        let (tests, product): (Vec<_>, Vec<_>) =
            self.dependents(change).into_iter().partition(|dependent| self[dependent.node].is_test);
        let (direct, indirect): (Vec<_>, Vec<_>) =
            product.into_iter().partition(|dependent| dependent.distance == 1);
        let own_tests = change
            .changed
            .iter()
            .chain(change.orphaned.iter().map(|(node, _)| node))
            .filter(|&&node| self[node].is_test);
        let tests =
            own_tests.map(|&node| Dependent { node, distance: 0, via: node, edge: None }).chain(tests);
        let tests = self.test_section(tests, budget);

        let title = format!(
            "Changing {} affects {} directly and {} more indirectly:",
            counted(change.changed.len(), "symbol"),
            direct.len(),
            indirect.len()
        );
        let mut changed =
            Section::new("changed", title).listing(&change.changed, budget, |&node| self.row(node));
        let doubted = change.changed.iter().find(|&&node| self.may_lack_callers(node));
        changed = changed.with_note(doubted.map(|&node| self.doubt(node)).unwrap_or_default());
        if let [first, rest @ ..] = &change.unknown_files[..] {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            changed = changed.with_note(format!("Also changed, but not in the graph: {first}{more}."));
        }
        let orphaned = Section::new("orphaned", "These still use something that was removed or renamed:")
            .listing(&change.orphaned, budget, |(node, gone)| {
                self.row(*node).detailed(format!("uses {gone}"))
            });
        let row = |Dependent { node, via, edge, .. }: Dependent<'_>| {
            let sites = edge.filter(|edge| edge.relation != Relation::Contains).into_iter().collect();
            let word = edge.map_or("", |edge| self.words(edge).0);
            let guess = edge
                .filter(|edge| edge.confidence == Confidence::Ambiguous)
                .map_or("", |_| ", by name alone");
            self.site_row(super::neighbours::Neighbour { node, edges: sites })
                .detailed(format!("{word} {}{guess}", self[via].name()))
        };
        let direct = Section::new("direct", "Direct dependents:").listing(direct, budget, row);
        let indirect =
            Section::new("indirect", "Indirect dependents, nearest first:").listing(indirect, budget, row);
        let sections = [
            Some(changed),
            orphaned.with_share(4).unless_empty(),
            direct.with_share(4).unless_empty(),
            Some(tests),
            indirect.unless_empty(),
        ];
        Answer::new(sections.into_iter().flatten()).fit(budget)
    }

    /// One row per file, the nearest first.
    fn test_section<'g>(&self, tests: impl Iterator<Item = Dependent<'g>>, budget: Budget) -> Section {
        let (mut files, mut positions): (Vec<Vec<NodeId>>, _) = (Vec::new(), FxHashMap::default());
        let mut seen = FxHashSet::default();
        for test in tests {
            // Helpers defined inside a test are run by running that test.
            let owners = self.closure(&[test.node], Relation::Contains, |member| self.incoming(member));
            let test = owners
                .iter()
                .map(|&(owner, _)| owner)
                .rfind(|&owner| self[owner].kind.is_callable())
                .unwrap_or(test.node);
            if !seen.insert(test) {
                continue;
            }
            let position = *positions.entry(self[test].file).or_insert(files.len());
            if position == files.len() {
                files.push(Vec::new());
            }
            files[position].push(test);
        }
        // Helpers and fixtures lead to tests, but are not what a runner is given.
        let is_runnable = |&node: &NodeId| {
            let is_shared = self.path(self[node].file).ends_with("conftest.py");
            self[node].kind.is_callable() && self.popularity()[node.index()] == 0 && !is_shared
        };
        files.sort_by_cached_key(|tests| !tests.iter().any(is_runnable));
        let title = match files.len() {
            0 => "No test reaches it by a resolved edge.".into(),
            count => format!("Tests to run, in {}, nearest first:", counted(count, "file")),
        };
        let row = |mut tests: Vec<NodeId>| {
            if tests.iter().any(is_runnable) {
                tests.retain(is_runnable);
            }
            let mut others: Vec<_> = tests[1..]
                .iter()
                .take(TESTS_PER_FILE - 1)
                .map(|&test| self[test].name().to_owned())
                .collect();
            others.extend(
                tests
                    .len()
                    .checked_sub(TESTS_PER_FILE)
                    .filter(|&more| more > 0)
                    .map(|more| format!("{more} more")),
            );
            self.row(tests[0]).detailed(if others.is_empty() {
                String::new()
            } else {
                format!("also {}", others.join(", "))
            })
        };
        Section::new("tests", title).listing(files, budget, row).with_share(2)
    }
}
