//! Makes a file's shard of its definitions and the links whose site is in it.
//!
//! A node's key hashes its file's path and its qualified name, so it outlives edits and needs no counter.
//! Where names are overloaded, the signature is part of it. Only namesakes that are alike in all of these are
//! told apart by their order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Def, DefKind, DefRef, NodeInfo};
use super::files::Files;
use super::keys::Wiring;
use super::link::{End, Linked};
use super::rules::Overloading;
use super::source::SourceFile;
use super::symbol::Symbol;
use crate::graph::shard::{LentDoc, NodeKey, OUTSIDE, Shard, ShardEdges, ShardLink, ShardNode};
use crate::graph::{Confidence, EdgeLabel, FileId, Kind, Lines, Node};

/// By definition, the key of its node if it has one.
type NodeKeys = Box<[Option<NodeKey>]>;

/// The keys of a file's nodes. They follow from the file alone.
fn node_keys(file: &SourceFile, is_code_only: bool) -> NodeKeys {
    let facts = &file.facts;
    let is_shown = facts
        .manifest
        .as_ref()
        .is_none_or(|manifest| manifest.is_shown(is_code_only));
    let is_overloaded = !matches!(
        file.rules().overloading,
        Overloading::None | Overloading::ByTrait
    );
    let path = Symbol::of(&file.path);
    let named = |def: &Def| {
        let info = def.info.as_ref()?;
        if def.kind == DefKind::Extension || !is_shown {
            return None;
        }
        Some(path.child(Symbol::of(&info.qualified_name)))
    };
    let names: Vec<_> = facts.defs.iter().map(named).collect();
    let mut namesakes = FxHashMap::<Symbol, u32>::default();
    for &name in names.iter().flatten() {
        *namesakes.entry(name).or_default() += 1;
    }
    let mut twins = FxHashMap::<Symbol, u64>::default();
    let key = |(def, name): (&Def, Option<Symbol>)| {
        let mut key = name?;
        let info = def.info.as_ref()?;
        if namesakes[&key] > 1 || is_overloaded && info.kind.is_callable() {
            key = key.child(Symbol::of(&info.signature));
        }
        let earlier = twins.entry(key).or_default();
        if *earlier > 0 {
            key = key.numbered(*earlier);
        }
        *earlier += 1;
        Some(NodeKey(key.bits()))
    };
    let mut keys: NodeKeys = facts.defs.iter().zip(names).map(key).collect();
    // Whether a route or a table is a node, and its whole name, depend on other files. Its key does not.
    for (def, name) in facts.claims.placeholders() {
        let key = path.child(name);
        let earlier = twins.entry(key).or_default();
        keys[def.0 as usize] = Some(NodeKey(key.numbered(*earlier).bits()));
        *earlier += 1;
    }
    keys
}

/// The key of each package that a manifest of the project names, the first if several have one name.
pub fn own_packages(files: &Files, is_code_only: bool) -> FxHashMap<Box<str>, NodeKey> {
    let mut packages = FxHashMap::default();
    for (_, path, outline) in files.iter() {
        if let Some(manifest) = &outline.layout.manifest
            && manifest.is_shown(is_code_only)
            && outline.def_count > 0
            && !manifest.name.is_empty()
        {
            packages
                .entry(Box::from(&*manifest.name))
                .or_insert(package_key(path));
        }
    }
    packages
}

fn package_key(manifest: &str) -> NodeKey {
    NodeKey(Symbol::of(manifest).child(Symbol::of("/")).bits())
}

fn outside_key(package: &str) -> NodeKey {
    NodeKey(Symbol::of("/").child(Symbol::of(package)).bits())
}

/// The shard of the packages from outside the project, which come in the order of their names.
pub fn outside_shard(packages: &[&str]) -> Shard {
    let node = |name| bare_node(outside_key(name), Node::new(Kind::Package, name));
    Shard {
        path: OUTSIDE.into(),
        content: None,
        problem: None,
        nodes: packages.iter().copied().map(node).collect(),
        edges: ShardEdges::default(),
        unresolved: Vec::new(),
    }
}

fn bare_node(key: NodeKey, node: Node) -> ShardNode {
    ShardNode {
        key,
        called_as: None,
        is_hub: false,
        node,
    }
}

/// What the shards of all files are made from.
#[derive(Clone, Copy)]
pub struct Assembler<'a> {
    pub files: &'a Files,
    pub is_code_only: bool,
    pub own_packages: &'a FxHashMap<Box<str>, NodeKey>,
}

impl<'a> Assembler<'a> {
    /// A file's shard, which has no communities yet, and the outside packages that it names.
    pub fn shard(self, file: FileId, linked: &Linked<'_>) -> (Shard, Vec<Box<str>>) {
        let source = &self.files.loaded(file).source;
        let family = Symbol::of(source.rules().family);
        let mut builder = Builder {
            all: self,
            source,
            shard: Shard {
                path: source.path.clone(),
                content: Some(source.content.clone()),
                problem: source.facts.problem.clone(),
                nodes: Vec::new(),
                edges: ShardEdges::default(),
                unresolved: linked
                    .unresolved
                    .iter()
                    .map(|&name| family.child(name).bits())
                    .collect(),
            },
            ends: FxHashMap::default(),
            prototypes: FxHashSet::default(),
            outside: Vec::new(),
        };
        for &(prototype, definition) in &linked.prototypes {
            builder.yield_to(prototype, definition);
        }
        for (def, &key) in source.facts.defs.iter().zip(self.keys(file)) {
            if let Some(key) = key
                && let Some(info) = &def.info
                && !builder.prototypes.contains(&key)
            {
                builder.add_node(ShardNode {
                    called_as: Some(NodeKey(family.child(def.name).bits())),
                    ..bare_node(key, node(info, source))
                });
            }
        }
        builder.add_manifest();
        for link in &linked.links {
            let Some(from) = self.key(link.from) else {
                continue;
            };
            let to = match &link.to {
                End::Def(def) => self.key(*def),
                End::Package(name) => Some(builder.package(name)),
            };
            if let Some(to) = to {
                builder.add_link(from, to, link.label, link.confidence, link.line);
            }
        }
        builder.outside.sort_unstable();
        builder.outside.dedup();
        (builder.shard, builder.outside)
    }

    /// A file's shard with the nodes and edges that the joined keys add to it.
    pub fn wire(self, file: FileId, mut shard: Shard, wiring: &Wiring) -> Shard {
        let source = &self.files.loaded(file).source;
        let first_foreign = shard.nodes.len() as u32;
        for wired in &wiring.nodes {
            if let Some(key) = self.key(DefRef::file(file).sibling(wired.def)) {
                let node = node(&wired.info(), source);
                shard.nodes.push(bare_node(key, node));
            }
        }
        let shift = shard.nodes.len() as u32 - first_foreign;
        for link in &mut shard.edges.links {
            for end in [&mut link.source, &mut link.target] {
                if *end >= first_foreign {
                    *end += shift;
                }
            }
        }
        let own = shard.nodes.iter().map(|own| own.key);
        let all = own.chain(shard.edges.foreign.iter().copied());
        let ends: FxHashMap<_, _> = all.zip(0..).collect();
        let keys = self.keys(file).iter().flatten().copied();
        let mut builder = Builder {
            all: self,
            source,
            shard,
            prototypes: keys.filter(|key| !ends.contains_key(key)).collect(),
            ends,
            outside: Vec::new(),
        };
        for link in &wiring.links {
            if let Some((from, to)) = self.key(link.from).zip(self.key(link.to)) {
                builder.add_link(from, to, link.label, link.confidence, link.line);
            }
        }
        builder.shard
    }

    fn keys(self, file: FileId) -> &'a NodeKeys {
        let loaded = self.files.loaded(file);
        let find = || node_keys(&loaded.source, self.is_code_only);
        loaded.keys.get_or_init(find)
    }

    fn key(self, def: DefRef) -> Option<NodeKey> {
        *self.keys(def.file).get(def.id.0 as usize)?
    }
}

fn node(info: &NodeInfo, file: &SourceFile) -> Node {
    Node {
        name_start: info.name_start,
        lines: info.lines,
        signature: info.signature.clone(),
        doc: info.doc.clone(),
        keywords: info.keywords.clone(),
        is_test: info.is_test || file.is_test(),
        ..Node::new(info.kind, &info.qualified_name)
    }
}

/// A shard in the making. All its nodes are added before its first link.
struct Builder<'a> {
    all: Assembler<'a>,
    source: &'a SourceFile,
    shard: Shard,
    /// The number by which links name each node.
    ends: FxHashMap<NodeKey, u32>,
    /// Those that are no nodes, since the project has their definitions.
    prototypes: FxHashSet<NodeKey>,
    outside: Vec<Box<str>>,
}

impl Builder<'_> {
    /// A prototype is no node once its definition is known, and lends that its documentation.
    fn yield_to(&mut self, prototype: DefRef, definition: DefRef) {
        self.prototypes.extend(self.all.key(prototype));
        if let Some(info) = &self.source.facts.def(prototype.id).info
            && let Some(definition) = self.all.key(definition)
            && !info.doc.is_empty()
        {
            self.shard.edges.lent_docs.push(LentDoc {
                definition,
                doc: info.doc.clone(),
                keywords: info.keywords.clone(),
            });
        }
    }

    fn add_node(&mut self, node: ShardNode) {
        self.ends.insert(node.key, self.shard.nodes.len() as u32);
        self.shard.nodes.push(node);
    }

    fn add_manifest(&mut self) {
        let source = self.source;
        let (Some(manifest), Some(file)) = (&source.facts.manifest, self.shard.nodes.first())
        else {
            return;
        };
        let mut owner = file.key;
        if !manifest.name.is_empty() {
            let package = package_key(&source.path);
            let node = Node {
                lines: Lines {
                    first: 1,
                    name: 1,
                    last: 1,
                },
                is_test: source.is_test(),
                ..Node::new(Kind::Package, &manifest.name)
            };
            self.add_node(bare_node(package, node));
            self.add_link(
                owner,
                package,
                EdgeLabel::CONTAINS,
                Confidence::Extracted,
                1,
            );
            owner = package;
        }
        for (name, line) in &manifest.dependencies {
            let dependency = self.package(name);
            self.add_link(
                owner,
                dependency,
                EdgeLabel::DEPENDS_ON,
                Confidence::Extracted,
                *line,
            );
        }
    }

    fn package(&mut self, name: &str) -> NodeKey {
        if let Some(&own) = self.all.own_packages.get(name) {
            return own;
        }
        self.outside.push(name.into());
        outside_key(name)
    }

    fn add_link(
        &mut self,
        from: NodeKey,
        to: NodeKey,
        label: EdgeLabel,
        confidence: Confidence,
        line: u32,
    ) {
        if self.prototypes.contains(&from) || self.prototypes.contains(&to) {
            return;
        }
        let link = ShardLink {
            source: self.end(from),
            target: self.end(to),
            label,
            confidence,
            line,
        };
        self.shard.edges.links.push(link);
    }

    fn end(&mut self, key: NodeKey) -> u32 {
        let next = self.shard.nodes.len() + self.shard.edges.foreign.len();
        *self.ends.entry(key).or_insert_with(|| {
            self.shard.edges.foreign.push(key);
            next as u32
        })
    }
}
