//! Makes a graph of the files' cards and the links between them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::SourceFile;
use super::facts::{Card, Def, DefId, Form};
use super::link::{DefRef, End, Linked, link};
use super::manifest::Ecosystem;
use super::symbol::Symbol;
use crate::graph::{Confidence, Edge, FileId, Graph, Kind, Lines, Node, NodeId, Relation, Wording};

/// A graph without communities. Files are in the order of their paths.
pub fn assemble(files: &[SourceFile], is_code_only: bool) -> Graph {
    let linked = link(files);
    let mut unresolved: FxHashMap<(&str, Symbol), u32> = FxHashMap::default();
    for (file, linked) in files.iter().zip(&linked) {
        let family = file.rules().family;
        linked.unresolved.iter().for_each(|&name| *unresolved.entry((family, name)).or_default() += 1);
    }
    let is_shown = |file: &SourceFile| {
        file.facts
            .manifest
            .as_ref()
            .is_none_or(|manifest| !is_code_only && manifest.ecosystem != Ecosystem::Compiler)
    };
    let card_of = |def: DefRef| files[def.file as usize].facts.def(def.id).card.as_deref();
    let prototypes = || linked.iter().flat_map(|linked| &linked.prototypes);
    let replaced: FxHashSet<DefRef> = prototypes().map(|&(prototype, _)| prototype).collect();
    let documented =
        prototypes().filter_map(|&(prototype, definition)| Some((definition, card_of(prototype)?)));
    let documented: FxHashMap<DefRef, &Card> = documented.filter(|(_, card)| !card.doc.is_empty()).collect();
    let nodes_of = |(index, file): (usize, &SourceFile)| {
        let (family, place) = (file.rules().family, Symbol::of(&file.path));
        let node = |(def, id): (&Def, u32)| {
            let this = DefRef { file: index as u32, id: DefId(id) };
            if def.is_prototype && replaced.contains(&this) {
                return None;
            }
            let card = def.card.as_deref().filter(|_| def.form != Form::Extension && is_shown(file))?;
            let calls = unresolved.get(&(family, def.name)).copied().unwrap_or(0);
            let mut node = node(card, FileId(index as u32), file.is_test(), calls);
            if let Some(prototype) = documented.get(&this).filter(|_| card.doc.is_empty()) {
                (node.doc, node.keywords) = (prototype.doc.clone(), prototype.keywords.clone());
            }
            Some((place.child(Symbol::of(&card.qualified_name)), node))
        };
        file.facts.defs.iter().zip(0..).map(node).collect::<Vec<_>>()
    };

    let mut builder = Builder::default();
    builder.graph.paths = files.iter().map(|file| file.path.clone()).collect();
    builder.graph.wordings = Graph::own_wordings();
    builder.graph.is_code_only = is_code_only;
    builder.graph.problems = problems(files);
    builder.relations =
        Wording::OWN.iter().map(|(relation, context)| Relation::of(relation, context)).collect();
    let all_defs = files.iter().flat_map(|file| &file.facts.defs);
    builder.graph.inner.reserve_exact_nodes(all_defs.filter(|def| def.card.is_some()).count() + 1024);
    builder
        .graph
        .inner
        .reserve_exact_edges(linked.iter().map(|linked| linked.links.len()).sum::<usize>() + 1024);
    for (chunk, files) in files.chunks(512).enumerate() {
        let numbered = files.par_iter().enumerate().map(|(index, file)| (chunk * 512 + index, file));
        for nodes in numbered.map(nodes_of).collect::<Vec<_>>() {
            let places =
                nodes.into_iter().map(|node| node.map(|(key, node)| builder.add_node(key, node))).collect();
            builder.places.push(places);
        }
    }
    builder.add_manifests(files);
    linked.into_iter().zip(0..).for_each(|(linked, file)| builder.add_links(FileId(file), linked));
    builder.graph
}

fn node(card: &Card, file: FileId, is_test_file: bool, unresolved_calls: u32) -> Node {
    Node {
        name_start: card.name_start,
        file: Some(file),
        lines: card.lines,
        signature: card.signature.clone(),
        doc: card.doc.clone(),
        keywords: card.keywords.clone(),
        unresolved_calls,
        is_test: card.is_test || is_test_file,
        ..Node::new(card.kind, &card.qualified_name)
    }
}

fn problems(files: &[SourceFile]) -> BTreeMap<String, crate::graph::Problem> {
    files.iter().filter_map(|file| Some((file.path.to_string(), file.facts.problem.clone()?))).collect()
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
        self.graph.inner.add_node(node)
    }

    fn place(&self, def: DefRef) -> Option<NodeId> {
        *self.places.get(def.file as usize)?.get(def.id.0 as usize)?
    }

    fn package(&mut self, name: &'a str) -> NodeId {
        if let Some(&known) = self.packages.get(name) {
            return known;
        }
        let node = self.add_node(Symbol::of("/").child(Symbol::of(name)), Node::new(Kind::Package, name));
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
            wording,
            confidence,
            file: Some(file),
            line,
        };
        self.graph.inner.add_edge(ends.0, ends.1, edge);
    }

    fn add_manifests(&mut self, files: &'a [SourceFile]) {
        let mut dependents = Vec::new();
        for (source, index) in files.iter().zip(0..) {
            let (Some(manifest), Some(mut owner)) = (&source.facts.manifest, self.place(DefRef::file(index)))
            else {
                continue;
            };
            let file = FileId(index);
            if !manifest.name.is_empty() {
                let lines = Lines { first: 1, name: 1, last: 1 };
                let node = Node {
                    file: Some(file),
                    lines,
                    is_test: source.is_test(),
                    ..Node::new(Kind::Package, &manifest.name)
                };
                let package = self.add_node(Symbol::of(&source.path).child(Symbol::of("/")), node);
                self.add_edge((owner, package), Wording::CONTAINS, Confidence::Extracted, file, 1);
                self.packages.entry(&manifest.name).or_insert(package);
                owner = package;
            }
            dependents.push((owner, file, manifest));
        }
        for (owner, file, manifest) in dependents {
            for (name, line) in &manifest.dependencies {
                let dependency = self.package(name);
                self.add_edge((owner, dependency), Wording::DEPENDS_ON, Confidence::Extracted, file, *line);
            }
        }
    }

    fn add_links(&mut self, file: FileId, linked: Linked<'a>) {
        for link in linked.links {
            let target = match link.to {
                End::Def(def) => self.place(def),
                End::Package(name) => Some(self.package(name)),
            };
            if let Some(ends) = self.place(link.from).zip(target) {
                self.add_edge(ends, link.wording, link.confidence, file, link.line);
            }
        }
    }
}
