//! Questions about a graph and its project's text. The answers are data: complete, by id, and without wording.
//!
//! This file is the public face, with one method for each question. Each module holds one algorithm.
//! [`render`](crate::render) turns the answers into text.

pub(crate) mod application;
pub(crate) mod attributes;
pub(crate) mod calls;
mod changes;
pub(crate) mod codebase;
mod cycles;
mod dependents;
mod dispatch;
pub(crate) mod edges;
pub(crate) mod entry_points;
pub(crate) mod events;
mod evidence;
mod exact;
mod glossary;
mod hit;
pub(crate) mod intent;
mod keys;
pub(crate) mod mentions;
mod messages;
pub(crate) mod names;
mod overview;
pub(crate) mod parts;
mod path;
pub(crate) mod path_in_words;
mod phrasing;
mod purpose;
mod ranking;
pub(crate) mod reach;
pub(crate) mod routes;
mod search;
pub(crate) mod settings;
pub(crate) mod source;
pub(crate) mod statistics;
pub(crate) mod surroundings;
pub(crate) mod tables;
mod test_names;
mod tests_to_run;
mod translation;
pub(crate) mod unused;

pub use calls::{Callees, Callers};
pub use changes::{ChangeSet, ChangedLines};
pub use codebase::Codebase;
pub use cycles::ImportCycle;
pub use dependents::Dependent;
pub use edges::{Neighbour, Reached};
pub use entry_points::{EntryKind, EntryPoint};
pub use hit::{Hit, MatchKind, Search, Traversal, Walk};
pub use mentions::{Gap, Mention, Mentions};
pub use names::NameError;
pub use overview::Overview;
pub use parts::Part;
pub use path::{Hop, Path, PathKind, PathOptions};
pub use source::Source;
pub use statistics::Stats;
pub use tests_to_run::{TestFile, TestReason};

use crate::graph::{Direction, Graph, NodeId, Relation};
use crate::text::TextIndex;
use crate::{Control, Error};

/// What a change may break.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Impact {
    /// Everything that depends on it, tests included, the nearest first.
    pub dependents: Vec<Dependent>,
    /// The tests to run.
    pub tests: Vec<TestFile>,
}

/// Writes a documentation example that has `graph` and `codebase` for the project in `examples/shop`.
macro_rules! example {
    ($($line:literal)*) => {
        concat!(
            "```\n",
            "# #[cfg(feature = \"lang-python\")] {\n",
            "# let root = std::path::Path::new(env!(\"CARGO_MANIFEST_DIR\")).join(\"examples/shop\");\n",
            "# let graph = graphify_core::index(&root)?;\n",
            "# let text = graphify_core::TextIndex::in_memory(&root)?;\n",
            "# let codebase = graphify_core::Codebase::new(&graph, &text);\n",
            $($line, "\n",)*
            "# }\n",
            "# Ok::<(), Box<dyn std::error::Error>>(())\n",
            "```",
        )
    };
}
pub(crate) use example;

/// Questions that the graph answers alone. Where one takes several nodes, they count as one subject, as overloads do.
impl Graph {
    /// The nodes that `name` can mean, the likeliest first.
    ///
    /// It may be a plain or qualified name, an id, a file, a folder, `file::name` or `file:line`. Exact letter case
    /// wins over other, a definition over a heading or a package, and product code over tests.
    ///
    #[doc = example!(
        r#"assert_eq!(graph.resolve("save").len(), 2);"#
        r#"assert_eq!(graph.resolve("store.py::DiskStore.save"), graph.resolve("store.py:12"));"#
    )]
    pub fn resolve(&self, name: &str) -> Vec<NodeId> {
        names::resolve(self, name)
    }

    /// The one node that `name` means, in any form that [`Self::resolve`] takes.
    ///
    #[doc = example!(
        r#"let save = graph.find("Store.save")?;"#
        r#"assert_eq!(graph.path(graph[save].file), "store.py");"#
        r#"assert!(matches!(graph.find("save"), Err(graphify_core::NameError::Ambiguous { .. })));"#
    )]
    pub fn find(&self, name: &str) -> Result<NodeId, NameError> {
        let candidates = self.resolve(name);
        let name = name.to_owned();
        match candidates[..] {
            [] => Err(NameError::Unknown { name }),
            [only] => Ok(only),
            _ => Err(NameError::Ambiguous { name, candidates }),
        }
    }

    /// Everything in the graph that calls or otherwise uses a definition.
    ///
    /// [`Codebase::mentions`] finds the uses that the graph does not know.
    ///
    #[doc = example!(
        r#"let callers = graph.callers(graph.find("DiskStore.save")?);"#
        r#"assert!(callers.direct.is_empty());"#
        r#"let (base, through_base) = &callers.via_override[0];"#
        r#"assert_eq!(*base, graph.find("Store.save")?);"#
        r#"assert_eq!((through_base[0].file(), through_base[0].line()), ("orders.py", 7));"#
    )]
    pub fn callers(&self, subject: impl AsRef<[NodeId]>) -> Callers<'_> {
        calls::callers(self.into(), subject.as_ref())
    }

    /// What a definition calls. A type calls what its methods call.
    ///
    #[doc = example!(
        r#"let callees = graph.callees(graph.find("checkout")?);"#
        r#"assert_eq!(callees.resolved[0].node, graph.find("Store.save")?);"#
    )]
    pub fn callees(&self, subject: impl AsRef<[NodeId]>) -> Callees<'_> {
        calls::callees(self, subject.as_ref())
    }

    /// What imports a definition, or a file or anything at the top of it.
    ///
    #[doc = example!(
        r#"let importers = graph.importers(graph.find("store.py")?);"#
        r#"assert_eq!(importers[0].file(), "orders.py");"#
    )]
    pub fn importers(&self, subject: impl AsRef<[NodeId]>) -> Vec<Neighbour<'_>> {
        calls::importers(self, subject.as_ref())
    }

    /// The subtypes of a type or the overrides of a method, however far away, the nearest first.
    ///
    #[doc = example!(
        r#"assert_eq!(graph.subtypes(graph.find("Store")?)[0].node, graph.find("DiskStore")?);"#
    )]
    pub fn subtypes(&self, subject: impl AsRef<[NodeId]>) -> Vec<Reached> {
        lineage(self, subject.as_ref(), Direction::Incoming)
    }

    /// The supertypes of a type or the methods that a method overrides, the nearest first.
    pub fn supertypes(&self, subject: impl AsRef<[NodeId]>) -> Vec<Reached> {
        lineage(self, subject.as_ref(), Direction::Outgoing)
    }

    /// What is defined in a file or a type, in the order of the source, each with how deeply it is nested.
    ///
    #[doc = example!(
        r#"let outline = graph.outline(graph.find("store.py")?);"#
        r#"assert_eq!(outline[..2], [(graph.find("Store")?, 0), (graph.find("Store.save")?, 1)]);"#
    )]
    pub fn outline(&self, subject: NodeId) -> Vec<(NodeId, usize)> {
        source::outline(self, subject)
    }

    /// The best way from any of `sources` to any of `targets`. A chain of calls wins over any other.
    ///
    #[doc = example!(
        r#"let options = graphify_core::PathOptions::default();"#
        r#"let path = graph.shortest_path(graph.find("checkout")?, graph.find("write_file")?, options).unwrap();"#
        r#"let names: Vec<_> = path.hops.iter().map(|hop| &*graph[hop.to].qualified_name).collect();"#
        r#"assert_eq!(names, ["Store.save", "DiskStore.save", "write_file"]);"#
    )]
    pub fn shortest_path(
        &self,
        sources: impl AsRef<[NodeId]>,
        targets: impl AsRef<[NodeId]>,
        options: PathOptions,
    ) -> Option<Path> {
        path::path(self, sources.as_ref(), targets.as_ref(), options)
    }

    /// The change that these lines make: the innermost definitions that hold them, or else their files.
    ///
    #[doc = example!(
        r#"let change = graph.change_at(&[("store.py".into(), vec![12..=12])].into());"#
        r#"assert_eq!(change.changed, [graph.find("DiskStore.save")?]);"#
    )]
    pub fn change_at(&self, lines: &ChangedLines) -> ChangeSet {
        changes::change_at(self, lines)
    }

    /// The names of the product definitions that `old` has and this graph has not, for [`ChangeSet::removed`].
    ///
    /// `old` need only be a graph of the files that changed.
    pub fn missing_names(&self, old: &Graph) -> Vec<String> {
        changes::missing_names(self, old)
    }

    /// Everything that depends on a change, however indirectly, the nearest first.
    ///
    #[doc = example!(
        r#"let change = graphify_core::ChangeSet::of(graph.find("write_file")?);"#
        r#"let distances: Vec<_> = graph.dependents(&change).map(|dependent| dependent.distance).collect();"#
        r#"assert_eq!(distances, [1, 2]);"#
    )]
    pub fn dependents(
        &self,
        change: &ChangeSet,
    ) -> impl ExactSizeIterator<Item = Dependent> + use<> {
        dependents::dependents(self.into(), change).into_iter()
    }

    /// The dependents of a change, and the tests to run for it.
    pub fn impact(&self, change: &ChangeSet) -> Impact {
        Codebase::from(self).impact(change)
    }

    /// The HTTP routes, in the order of their paths. [`Self::resolve`] finds the one that serves `POST /orders/7`.
    pub fn routes(&self) -> Vec<NodeId> {
        routes::all(self)
    }

    /// What serves a route: its functions, and then the classes and wrappers that they are in.
    pub fn handlers(&self, route: NodeId) -> Vec<NodeId> {
        routes::handlers(self, route)
    }

    /// Whether a runtime, a framework or a supertype may call a definition without naming it.
    pub fn is_claimed(&self, node: NodeId) -> bool {
        unused::is_claimed(self, node)
    }

    /// Product definitions with their number of edges to other product code, the most first.
    pub fn hubs(&self) -> Vec<(NodeId, u32)> {
        statistics::hubs(self)
    }

    /// Counts of files, nodes, edges and communities.
    pub fn stats(&self) -> Stats {
        statistics::stats(self)
    }
}

fn lineage(graph: &Graph, subjects: &[NodeId], direction: Direction) -> Vec<Reached> {
    let is_method = subjects.iter().any(|&node| graph[node].kind.is_callable());
    let relation = if is_method {
        Relation::Overrides
    } else {
        Relation::Inherits
    };
    edges::closure(graph, subjects, relation, direction)
}

/// Questions that also need the project's text.
impl<'a> Codebase<'a> {
    /// Pairs a graph with the text of the folder that it was made from.
    pub fn new(graph: &'a Graph, text: &'a TextIndex) -> Self {
        Self {
            text: Some(text),
            ..Self::from(graph)
        }
    }

    /// Lets `control` stop the reading and indexing of text.
    #[must_use]
    pub fn with_control(self, control: &Control<'a>) -> Self {
        Self {
            control: *control,
            ..self
        }
    }

    /// The graph.
    pub fn graph(self) -> &'a Graph {
        self.graph
    }

    /// The `limit` places that match a question best. It may be a few words, a message, a key or a whole issue.
    ///
    #[doc = example!(
        r#"let walk = graphify_core::Walk::default();"#
        r#"let search = codebase.search("ValueError: order 17 has no items", &walk, 10)?;"#
        r#"assert_eq!(search.hits[0].node, Some(graph.find("checkout")?));"#
        r#"assert_eq!(search.hits[0].kind, graphify_core::MatchKind::Format);"#
    )]
    pub fn search(self, question: &str, walk: &Walk, limit: usize) -> Result<Search, Error> {
        search::search(self, question, walk, limit)
    }

    /// The lines of any text file that have a definition's name, for a reason that the graph does not know.
    ///
    #[doc = example!(
        r#"let prune = graph.find("prune_orders")?;"#
        r#"assert!(graph.callers(prune).is_empty());"#
        r#"assert_eq!(codebase.mentions(prune)?.all[0].file, "schedule.yml");"#
    )]
    pub fn mentions(self, subject: impl AsRef<[NodeId]>) -> Result<Mentions, Error> {
        mentions::mentions(self, subject.as_ref(), &[])
    }

    /// As [`Graph::callers`]. The source shows which calls of a base method are a sibling class's on itself.
    pub fn callers(self, subject: impl AsRef<[NodeId]>) -> Callers<'a> {
        calls::callers(self, subject.as_ref())
    }

    /// As [`Graph::impact`], and as exact as [`Self::callers`] about calls of base methods.
    pub fn impact(self, change: &ChangeSet) -> Impact {
        let dependents = dependents::dependents(self, change);
        let tests = tests_to_run::tests_to_run(self.graph, change, &dependents);
        Impact { dependents, tests }
    }

    /// The groups of product files that import each other when they are loaded, the largest first.
    pub fn import_cycles(self) -> Vec<ImportCycle> {
        cycles::import_cycles(self)
    }

    /// The source of a node with its decorators, unless its file cannot be read or may hold secrets.
    pub fn source(self, node: NodeId) -> Option<Source> {
        source::source(self, node)
    }

    /// The whole of one of the project's text files, unless it is ignored, cannot be read or may hold secrets.
    ///
    #[doc = example!(
        r#"assert_eq!(codebase.file_source("schedule.yml").unwrap().lines.len(), 2);"#
        r#"assert!(codebase.file_source("../ask.rs").is_none());"#
    )]
    pub fn file_source(self, path: &str) -> Option<Source> {
        source::whole_file(self, path)
    }

    /// The project's main folders in layers, its entry points and its tests.
    ///
    #[doc = example!(
        r#"let overview = codebase.overview();"#
        r#"let store = overview.parts.iter().find(|part| part.path == "store.py").unwrap();"#
        r#"assert_eq!((store.layer, &*store.purpose), (0, "Keeps orders."));"#
    )]
    pub fn overview(self) -> Overview {
        overview::overview(self)
    }

    /// The functions and types that have no edge, no mention and no framework's claim on them, the longest first.
    ///
    #[doc = example!(
        r#"assert!(codebase.unused()?.contains(&graph.find("refund")?));"#
        r#"assert!(!codebase.unused()?.contains(&graph.find("prune_orders")?));"#
    )]
    pub fn unused(self) -> Result<Vec<NodeId>, Error> {
        unused::unused(self)
    }

    /// The source files that the graph does not hold, counted by language, the most first.
    pub fn unread_source(self) -> Result<Vec<(&'static str, usize)>, Error> {
        mentions::unread_source(self)
    }
}
