//! Makes a graph of the files' definitions and the links between them.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::SourceFile;
use super::facts::{Def, DefKind, NodeInfo};
use super::link::{DefRef, End, link};
use super::symbol::Symbol;
use crate::graph::{Confidence, Edge, FileId, Graph, Kind, Lines, Node, NodeId, Relation, Wording};

/// Spare nodes and edges, so that a few packages do not double the graph's buffers.
const ROOM_FOR_PACKAGES: usize = 2048;

/// A graph without communities. Files are in the order of their paths.
///
/// The facts are taken apart as the graph grows, so that both are not in memory at once.
pub fn assemble(mut files: Vec<SourceFile>, is_code_only: bool) -> Graph {
    let (mut unresolved, mut packages) = (
        FxHashMap::<_, u32>::default(),
        FxHashMap::<Box<str>, u32>::default(),
    );
    let (mut links, mut prototypes) = (Vec::with_capacity(files.len()), Vec::new());
    for (file, linked) in files.iter().zip(link(&files)) {
        let family = file.rules().family;
        linked
            .unresolved
            .iter()
            .for_each(|&name| *unresolved.entry((family, name)).or_default() += 1);
        prototypes.extend_from_slice(&linked.prototypes);
        let pending = linked.links.iter().map(|link| {
            let next = packages.len() as u32;
            let to = match link.to {
                End::Def(def) => To::Def(def),
                End::Package(name) => To::Package(*packages.entry(name.into()).or_insert(next)),
            };
            Pending {
                from: link.from,
                to,
                wording: link.wording,
                confidence: link.confidence,
                line: link.line,
            }
        });
        links.push(pending.collect::<Vec<_>>());
    }
    merge_prototypes(&mut files, &prototypes);
    let mut package_names = vec![""; packages.len()];
    packages
        .iter()
        .for_each(|(name, &position)| package_names[position as usize] = name);
    files
        .par_iter_mut()
        .for_each(|file| (file.facts.exprs, file.facts.references) = Default::default());

    let mut builder = Builder::default();
    builder.graph.paths = files.iter().map(|file| file.path.clone()).collect();
    builder.graph.wordings = Graph::own_wordings();
    builder.graph.is_code_only = is_code_only;
    builder.graph.problems = files
        .iter()
        .filter_map(|file| Some((file.path.to_string(), file.facts.problem.clone()?)))
        .collect();
    builder.relations = Wording::OWN
        .iter()
        .map(|(relation, context)| Relation::of(relation, context))
        .collect();
    let node_count = files
        .iter()
        .flat_map(|file| &file.facts.defs)
        .filter(|def| def.info.is_some())
        .count();
    builder.ids.reserve(node_count);
    builder
        .graph
        .inner
        .reserve_exact_nodes(node_count + ROOM_FOR_PACKAGES);
    for (file, index) in files.iter_mut().zip(0..) {
        let (family, place, is_test) =
            (file.rules().family, Symbol::of(&file.path), file.is_test());
        let manifest = file.facts.manifest.as_ref();
        let is_shown = manifest.is_none_or(|manifest| manifest.is_shown(is_code_only));
        let add = |def: Def| {
            let info = def
                .info
                .filter(|_| def.kind != DefKind::Extension && is_shown)?;
            let calls = unresolved.get(&(family, def.name)).copied().unwrap_or(0);
            Some(builder.add_node(
                place.child(Symbol::of(&info.qualified_name)),
                node(*info, FileId(index), is_test, calls),
            ))
        };
        let places = std::mem::take(&mut file.facts.defs)
            .into_iter()
            .map(add)
            .collect();
        builder.places.push(places);
    }
    builder
        .graph
        .inner
        .reserve_exact_edges(links.iter().map(Vec::len).sum::<usize>() + ROOM_FOR_PACKAGES);
    builder.add_manifests(&files);
    links
        .into_iter()
        .zip(0..)
        .for_each(|(links, file)| builder.add_links(FileId(file), links, &package_names));
    builder.graph
}

/// A prototype is no node once its definition is known, and lends that its documentation.
fn merge_prototypes(files: &mut [SourceFile], pairs: &[(DefRef, DefRef)]) {
    fn info(files: &mut [SourceFile], def: DefRef) -> &mut Option<Box<NodeInfo>> {
        &mut files[def.file.0 as usize].facts.defs[def.id.0 as usize].info
    }

    for &(prototype, definition) in pairs {
        let lent = info(files, prototype)
            .as_ref()
            .map(|info| (info.doc.clone(), info.keywords.clone()));
        if let Some((info, lent)) = info(files, definition)
            .as_mut()
            .filter(|info| info.doc.is_empty())
            .zip(lent)
        {
            (info.doc, info.keywords) = lent;
        }
    }
    pairs
        .iter()
        .for_each(|&(prototype, _)| *info(files, prototype) = None);
}

/// A link that no longer borrows from the facts.
struct Pending {
    from: DefRef,
    to: To,
    wording: Wording,
    confidence: Confidence,
    line: u32,
}

enum To {
    Def(DefRef),
    Package(u32),
}

fn node(info: NodeInfo, file: FileId, is_test_file: bool, unresolved_calls: u32) -> Node {
    Node {
        qualified_name: info.qualified_name,
        name_start: info.name_start,
        file: Some(file),
        lines: info.lines,
        signature: info.signature,
        doc: info.doc,
        keywords: info.keywords,
        unresolved_calls,
        is_test: info.is_test || is_test_file,
        ..Node::new(info.kind, "")
    }
}

#[derive(Default)]
struct Builder<'a> {
    graph: Graph,
    /// The node of each definition, by file.
    places: Vec<Vec<Option<NodeId>>>,
    packages: FxHashMap<&'a str, NodeId>,
    relations: Vec<Relation>,
    ids: FxHashSet<Symbol>,
    /// How many nodes have had each key.
    namesakes: FxHashMap<Symbol, u64>,
}

impl<'a> Builder<'a> {
    /// An id hashes the path and the qualified name, so it outlives edits. Namesakes are numbered.
    fn add_node(&mut self, key: Symbol, mut node: Node) -> NodeId {
        let mut id = key;
        while !self.ids.insert(id) {
            let count = self.namesakes.entry(key).or_default();
            *count += 1;
            id = key.numbered(*count);
        }
        node.id = hex::encode(id.bits().to_be_bytes()).into();
        crate::graph::id(self.graph.inner.add_node(node))
    }

    fn place(&self, def: DefRef) -> Option<NodeId> {
        *self
            .places
            .get(def.file.0 as usize)?
            .get(def.id.0 as usize)?
    }

    fn package(&mut self, name: &'a str) -> NodeId {
        if let Some(&known) = self.packages.get(name) {
            return known;
        }
        let node = self.add_node(
            Symbol::of("/").child(Symbol::of(name)),
            Node::new(Kind::Package, name),
        );
        *self.packages.entry(name).or_insert(node)
    }

    fn add_edge(
        &mut self,
        ends: (NodeId, NodeId),
        wording: Wording,
        confidence: Confidence,
        file: FileId,
        line: u32,
    ) {
        let edge = Edge {
            relation: self.relations[usize::from(wording.0)],
            label: wording,
            confidence,
            file: Some(file),
            line,
        };
        self.graph.inner.add_edge(
            crate::graph::place(ends.0),
            crate::graph::place(ends.1),
            edge,
        );
    }

    fn add_manifests(&mut self, files: &'a [SourceFile]) {
        let mut dependents = Vec::new();
        for (source, index) in files.iter().zip(0..) {
            let (Some(manifest), Some(mut owner)) = (
                &source.facts.manifest,
                self.place(DefRef::file(FileId(index))),
            ) else {
                continue;
            };
            let file = FileId(index);
            if !manifest.name.is_empty() {
                let lines = Lines {
                    first: 1,
                    name: 1,
                    last: 1,
                };
                let node = Node {
                    file: Some(file),
                    lines,
                    is_test: source.is_test(),
                    ..Node::new(Kind::Package, &manifest.name)
                };
                let package = self.add_node(Symbol::of(&source.path).child(Symbol::of("/")), node);
                self.add_edge(
                    (owner, package),
                    Wording::CONTAINS,
                    Confidence::Extracted,
                    file,
                    1,
                );
                self.packages.entry(&manifest.name).or_insert(package);
                owner = package;
            }
            dependents.push((owner, file, manifest));
        }
        for (owner, file, manifest) in dependents {
            for (name, line) in &manifest.dependencies {
                let dependency = self.package(name);
                self.add_edge(
                    (owner, dependency),
                    Wording::DEPENDS_ON,
                    Confidence::Extracted,
                    file,
                    *line,
                );
            }
        }
    }

    fn add_links(&mut self, file: FileId, links: Vec<Pending>, packages: &[&'a str]) {
        for link in links {
            let target = match link.to {
                To::Def(def) => self.place(def),
                To::Package(position) => Some(self.package(packages[position as usize])),
            };
            if let Some(ends) = self.place(link.from).zip(target) {
                self.add_edge(ends, link.wording, link.confidence, file, link.line);
            }
        }
    }
}
