//! The words for a change: what may break, and which tests to run.

use rustc_hash::FxHashSet;

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::mentions::{self, Lookup, unresolved_note};
use super::row::{Priority, Row, counted, label};
use crate::graph::{Graph, Kind, NodeId, Relation};
use crate::query::edges::is_guess;
use crate::query::{ChangeSet, Codebase, Dependent, Mention, TestFile, TestReason};

/// Names of tests shown for each file.
const TESTS_PER_FILE: usize = 3;
/// With more indirect dependents than this, the routes and components among them are listed apart.
const MAX_UNSORTED: usize = 12;
/// How many changed definitions have their mentions looked for. All removed ones do.
const MAX_LOOKED_UP: usize = 100;

pub fn impact(codebase: Codebase<'_>, change: &ChangeSet, budget: Budget) -> Answer {
    let graph = codebase.graph;
    if change.is_empty() {
        let title = "Nothing has changed. Name symbols or files to see what depends on them.";
        return Answer::new([Section::new("changed", title)], budget);
    }
    let impact = codebase.impact(change);
    let product = impact
        .dependents
        .iter()
        .filter(|dependent| !dependent.is_test);
    let (direct, indirect): (Vec<_>, Vec<_>) =
        product.partition(|dependent| dependent.distance == 1);

    let mut named = named_definitions(graph, change);
    let is_partial = named.len() > MAX_LOOKED_UP;
    named.truncate(MAX_LOOKED_UP);
    let removed: Vec<_> = change.removed.iter().map(String::as_str).collect();
    let lookup = Lookup::new(codebase, &named, &removed);
    let sorted = Sorted::new(graph, change, &impact.tests, lookup.all());

    let mut title = format!(
        "Changing {} affects {} directly and {} more indirectly",
        counted(change.changed.len(), "symbol"),
        direct.len(),
        indirect.len()
    );
    if direct.is_empty() && !lookup.all().is_empty() {
        title += &format!(", and has {}", counted(lookup.all().len(), "mention"));
    }
    let mut changed =
        Section::new("changed", title + ":")
            .listing(&change.changed, budget, |&node| Row::of(graph, node));
    let callables = change
        .changed
        .iter()
        .filter(|&&node| graph[node].kind.is_callable());
    let doubt = callables
        .map(|&node| unresolved_note(graph, node))
        .find(|note| !note.is_empty());
    changed = changed
        .with_note(doubt.unwrap_or_default())
        .with_note(unknown_files(change));
    if codebase.text.is_some() {
        changed = changed.with_note(lookup.caveat());
    }
    if is_partial {
        changed = changed.with_note(format!(
            "Mentions were looked for of the first {MAX_LOOKED_UP} only."
        ));
    }

    let orphan =
        |(node, gone): &(NodeId, String)| Row::of(graph, *node).detailed(format!("uses {gone}"));
    let orphaned = Section::new(
        "orphaned",
        "These still use something that was removed or renamed:",
    );
    let row = |dependent: &Dependent| dependent_row(graph, dependent);
    let direct = Section::new("direct", "Direct dependents:").listing(direct, budget, row);
    // In a long list, the routes and the pages would be the first to be cut.
    let is_long = indirect.len() > MAX_UNSORTED;
    let (entrances, indirect): (Vec<_>, Vec<_>) = indirect.into_iter().partition(|dependent| {
        is_long && matches!(graph[dependent.node].kind, Kind::Route | Kind::Component)
    });
    let entrances = Section::new("entrances", "Routes and components that lead to it:")
        .listing(entrances, budget, row);
    let indirect = Section::new("indirect", "Indirect dependents, nearest first:")
        .listing(indirect, budget, row);
    let listed = |kind, what, all: &[&Mention]| mentions::section(graph, kind, what, all, budget);
    let mut test_mentions = listed(
        "test_mentions",
        "in other test files, which may need running",
        &sorted.in_tests,
    );
    for row in test_mentions
        .iter_mut()
        .flat_map(|section| &mut section.rows)
    {
        // With no other test to run, these are the answer.
        if impact.tests.is_empty() && row.priority == Priority::Test {
            row.priority = Priority::Product;
        }
    }
    let (likely, distant) = impact
        .tests
        .split_at(impact.tests.partition_point(|file| file.is_likely));
    let sections = [
        Some(changed),
        orphaned
            .listing(&change.orphaned, budget, orphan)
            .with_share(4)
            .unless_empty(),
        listed(
            "removed_mentions",
            "of a name that was removed or renamed",
            &sorted.of_removed,
        ),
        direct.with_share(4).unless_empty(),
        Some(tests(graph, likely, budget)),
        test_mentions,
        entrances.with_share(2).unless_empty(),
        listed(
            "mentions",
            "of what changed that no edge explains",
            &sorted.in_product,
        )
        .map(|section| section.with_share(1)),
        indirect.unless_empty(),
        distant_tests(graph, distant, budget),
    ];
    Answer::new(sections.into_iter().flatten(), budget)
}

/// The changed definitions that other code would name. A file that was named stands for those at its top.
fn named_definitions(graph: &Graph, change: &ChangeSet) -> Vec<NodeId> {
    let mut nodes = change.changed.clone();
    for &file in change
        .changed
        .iter()
        .filter(|&&node| !change.is_exact && graph[node].kind == Kind::File)
    {
        let outline = graph.outline(file).into_iter();
        nodes.extend(
            outline
                .filter(|&(_, depth)| depth == 0)
                .map(|(node, _)| node),
        );
    }
    nodes.retain(|&node| {
        graph[node].kind.is_code() && graph[node].kind != Kind::Constructor && !graph[node].is_test
    });
    nodes
}

/// Mentions by what a reader should do about them.
#[derive(Default)]
struct Sorted<'m> {
    of_removed: Vec<&'m Mention>,
    in_product: Vec<&'m Mention>,
    /// Only in the files that are not among the tests to run.
    in_tests: Vec<&'m Mention>,
}

impl<'m> Sorted<'m> {
    fn new(graph: &Graph, change: &ChangeSet, tests: &[TestFile], mentions: &'m [Mention]) -> Self {
        let removed: FxHashSet<_> = change.removed.iter().collect();
        let orphans: FxHashSet<_> = change.orphaned.iter().map(|(node, _)| *node).collect();
        let run: FxHashSet<_> = tests.iter().map(|tests| graph.path(tests.file)).collect();
        let mut sorted = Self::default();
        for mention in mentions {
            if removed.contains(&mention.name) {
                if !mention.node.is_some_and(|node| orphans.contains(&node)) {
                    sorted.of_removed.push(mention);
                }
            } else if !mention.is_test {
                sorted.in_product.push(mention);
            } else if !run.contains(&*mention.file) {
                sorted.in_tests.push(mention);
            }
        }
        sorted
    }
}

fn unknown_files(change: &ChangeSet) -> String {
    match &change.unknown_files[..] {
        [] => String::new(),
        [only] => format!("Also changed, but not in the graph: {only}."),
        [first, rest @ ..] => format!(
            "Also changed, but not in the graph: {first} and {} more.",
            rest.len()
        ),
    }
}

fn dependent_row(graph: &Graph, dependent: &Dependent) -> Row {
    let Dependent {
        node, via, edge, ..
    } = dependent;
    let mut row = Row::of(graph, *node);
    if edge.relation != Relation::Contains {
        row.confidence = Some(edge.confidence);
        if edge.line > 0 && edge.file == graph[*node].file {
            row.sites.push(edge.line);
        }
    }
    let guess = if is_guess(edge) {
        ", by name alone"
    } else if edge.relation == Relation::Calls && graph.outgoing(*node).all(|(to, _)| to != *via) {
        ", or another override"
    } else {
        ""
    };
    row.detailed(format!(
        "{} {}{guess}",
        label(graph, edge),
        graph[*via].name()
    ))
}

fn reason(graph: &Graph, reason: TestReason) -> String {
    let name = |node: NodeId| &graph[node].qualified_name;
    match reason {
        TestReason::Changed => "is changed, or uses what is gone".into(),
        TestReason::Uses(node) => format!("uses {}", name(node)),
        TestReason::Requests(route) => format!("requests {}", name(route)),
        TestReason::Through(node) => format!("through {}", name(node)),
        TestReason::Imports(node) => format!("imports {}", name(node)),
        TestReason::Beside(node) => {
            format!("does not reach it, but tests {} beside it", name(node))
        }
        TestReason::NamedAfter(node) => format!("by its name alone, for {}", name(node)),
    }
}

fn distant_tests(graph: &Graph, files: &[TestFile], budget: Budget) -> Option<Section> {
    let title = format!(
        "Less likely to show a fault, {} of tests also reach it:",
        counted(files.len(), "more file")
    );
    let row = |file: &TestFile| Row::of(graph, file.tests[0]);
    Section::new("distant_tests", title)
        .listing(files, budget, row)
        .unless_empty()
}

/// One row for each file.
fn tests(graph: &Graph, files: &[TestFile], budget: Budget) -> Section {
    let title = match files.len() {
        0 => "No test reaches it by a resolved edge.".into(),
        count => format!(
            "Tests to run, in {}, likeliest first:",
            counted(count, "file")
        ),
    };
    let row = |file: &TestFile| {
        let others = &file.tests[1..];
        let named = others.iter().take(TESTS_PER_FILE - 1);
        let mut names: Vec<_> = named.map(|&test| graph[test].name().to_owned()).collect();
        if others.len() > names.len() {
            names.push(format!("{} more", others.len() - names.len()));
        }
        let also = (!names.is_empty()).then(|| format!("also {}", names.join(", ")));
        let remarks: Vec<_> = [reason(graph, file.reason)]
            .into_iter()
            .chain(also)
            .collect();
        let mut row = Row::of(graph, file.tests[0])
            .detailed(remarks.join("; "))
            .primary();
        row.folded = others.iter().map(|&test| Row::of(graph, test)).collect();
        row
    };
    let mut section = Section::new("tests", title)
        .listing(files, budget, row)
        .with_share(2);
    section.total = files.iter().map(|file| file.tests.len()).sum();
    section
}
