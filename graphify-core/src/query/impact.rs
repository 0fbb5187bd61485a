//! The answer about a change: what may break, and which tests to run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Answer, Budget, Section, counted};
use super::dependents::Dependent;
use super::edges::Neighbour;
use crate::graph::{Confidence, Graph, NodeId, Relation};

/// Names of tests shown per file.
const TESTS_PER_FILE: usize = 3;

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

impl Graph {
    /// What may break if the named symbols or files change.
    pub fn impact_of_names(
        &self,
        names: &[String],
        depth: Option<usize>,
        budget: Budget,
    ) -> Answer {
        match names
            .iter()
            .map(|name| self.require(name, budget))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(changed) => self.impact(
                &Impact {
                    changed: changed.concat(),
                    depth,
                    ..Impact::default()
                },
                budget,
            ),
            Err(miss) => miss,
        }
    }

    /// What may break with a change, and the tests to run.
    pub fn impact(&self, change: &Impact, budget: Budget) -> Answer {
        if change.changed.is_empty()
            && change.orphaned.is_empty()
            && change.unknown_files.is_empty()
        {
            return Answer::new([Section::new(
                "changed",
                "Nothing has changed. Name symbols or files to see what depends on them.",
            )])
            .fit(budget);
        }
        let (tests, product): (Vec<_>, Vec<_>) = self
            .dependents(change)
            .into_iter()
            .partition(|dependent| self[dependent.node].is_test);
        let (direct, indirect): (Vec<_>, Vec<_>) = product
            .into_iter()
            .partition(|dependent| dependent.distance == 1);
        let own_tests = change
            .changed
            .iter()
            .chain(change.orphaned.iter().map(|(node, _)| node))
            .filter(|&&node| self[node].is_test);
        let tests = own_tests
            .map(|&node| Dependent {
                node,
                distance: 0,
                via: node,
                edge: None,
            })
            .chain(tests);
        let tests = self.test_section(tests, budget);

        let title = format!(
            "Changing {} affects {} directly and {} more indirectly:",
            counted(change.changed.len(), "symbol"),
            direct.len(),
            indirect.len()
        );
        let mut changed =
            Section::new("changed", title).listing(&change.changed, budget, |&node| self.row(node));
        let doubted = change
            .changed
            .iter()
            .find(|&&node| self.may_lack_callers(node));
        changed = changed.with_note(doubted.map(|&node| self.doubt(node)).unwrap_or_default());
        if let [first, rest @ ..] = &change.unknown_files[..] {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" and {} more", rest.len())
            };
            changed = changed.with_note(format!(
                "Also changed, but not in the graph: {first}{more}."
            ));
        }
        let orphaned = Section::new(
            "orphaned",
            "These still use something that was removed or renamed:",
        )
        .listing(&change.orphaned, budget, |(node, gone)| {
            self.row(*node).detailed(format!("uses {gone}"))
        });
        let row = |Dependent {
                       node, via, edge, ..
                   }: Dependent<'_>| {
            let sites = edge
                .filter(|edge| edge.relation != Relation::Contains)
                .into_iter()
                .collect();
            let word = edge.map_or("", |edge| self.words(edge).0);
            let guess = edge
                .filter(|edge| edge.confidence == Confidence::Ambiguous)
                .map_or("", |_| ", by name alone");
            self.site_row(Neighbour { node, edges: sites })
                .detailed(format!("{word} {}{guess}", self[via].name()))
        };
        let direct = Section::new("direct", "Direct dependents:").listing(direct, budget, row);
        let indirect = Section::new("indirect", "Indirect dependents, nearest first:")
            .listing(indirect, budget, row);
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
    fn test_section<'g>(
        &self,
        tests: impl Iterator<Item = Dependent<'g>>,
        budget: Budget,
    ) -> Section {
        let (mut files, mut positions): (Vec<Vec<NodeId>>, _) = (Vec::new(), FxHashMap::default());
        let mut seen = FxHashSet::default();
        for test in tests {
            // Helpers defined inside a test are run by running that test.
            let owners = self.closure(&[test.node], Relation::Contains, |member| {
                self.incoming(member)
            });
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
            self[node].kind.is_callable() && self.use_count(node) == 0 && !is_shared
        };
        files.sort_by_cached_key(|tests| !tests.iter().any(is_runnable));
        let title = match files.len() {
            0 => "No test reaches it by a resolved edge.".into(),
            count => format!(
                "Tests to run, in {}, nearest first:",
                counted(count, "file")
            ),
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
        Section::new("tests", title)
            .listing(files, budget, row)
            .with_share(2)
    }
}
