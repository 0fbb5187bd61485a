//! Reads `graph.json` in either of Graphify's shapes, or ours.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::edge_list::Link;
use super::loaded::Loaded;
use super::records::{Document, EdgeRecord, NodeRecord, for_each_record, line_of};
use super::{
    Attributes, Backing, Edge, EdgeLabel, FileId, Graph, Kind, Lines, Node, Provenance, Relation,
    is_test_path, seal,
};
use crate::words::fold;
use crate::{Error, bounded};

/// The largest `graph.json` that is read.
pub const MAX_GRAPH_BYTES: u64 = 2 << 30;
/// The newest version of our additions to the format.
pub(super) const FORMAT: u32 = 1;
/// As many pairs of relation and context as an [`EdgeLabel`] can tell apart.
const MAX_LABELS: usize = 1 << 16;

impl Graph {
    /// Reads a `graph.json`, whoever wrote it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_json(&Self::read_bytes(path)?, path)
    }

    #[cfg(feature = "indexer")]
    pub(crate) fn check_size(path: &Path) -> Result<(), Error> {
        bounded::check(path, MAX_GRAPH_BYTES).map_err(|error| unreadable(path, error))
    }

    pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
        bounded::read(path, MAX_GRAPH_BYTES).map_err(|error| unreadable(path, error))
    }

    /// Reads the bytes of a `graph.json`. `path` is only for messages.
    pub fn from_json(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let document: Document<'_> =
            serde_json::from_str(&text).map_err(|error| match error.is_eof() {
                true => Error::invalid(path, format!("it is cut short: {error}")),
                false => Error::invalid(path, error),
            })?;
        // A newer format may have changed anything else, so this comes first.
        let format = document.graph["dsh_graphify_format"].as_u64().unwrap_or(0);
        if format > FORMAT.into() {
            return Err(Error::NewerFormat {
                path: path.into(),
                version: format.try_into().unwrap_or(u32::MAX),
            });
        }
        let nodes = document
            .nodes
            .ok_or_else(|| Error::invalid(path, "it has no `nodes`"))?;
        let edges = document
            .links
            .or(document.edges)
            .ok_or_else(|| Error::invalid(path, "it has no `links` or `edges`"))?;
        let mut loader = Loader::default();
        loader.attributes.provenance = if seal::is_sealed(text.as_bytes()) {
            Provenance::Ours
        } else if format > 0 {
            Provenance::Edited
        } else {
            Provenance::Foreign
        };
        loader.attributes.is_code_only = document.graph["code_only"] == true;
        loader.attributes.problems =
            Deserialize::deserialize(&document.graph["problems"]).unwrap_or_default();
        let within =
            |list| move |error| Error::invalid(path, format!("{error} of its list of {list}"));
        for_each_record(nodes, |record| loader.add_node(record)).map_err(within("nodes"))?;
        for_each_record(edges, |record| loader.add_edge(record)).map_err(within("edges"))?;
        if loader.attributes.labels.len() > MAX_LABELS {
            return Err(Error::invalid(
                path,
                format!("it has over {MAX_LABELS} kinds of edge"),
            ));
        }
        Ok(loader.finish())
    }
}

/// A file that is too large is one that a build may replace, unlike one that the system withholds.
fn unreadable(path: &Path, error: std::io::Error) -> Error {
    match error.kind() {
        std::io::ErrorKind::FileTooLarge => Error::invalid(path, error),
        _ => Error::reading(path)(error),
    }
}

#[derive(Default)]
struct Loader<'a> {
    graph: Loaded,
    attributes: Attributes,
    nodes: FxHashMap<Cow<'a, str>, u32>,
    files: FxHashMap<Cow<'a, str>, FileId>,
    labels: FxHashMap<(Cow<'a, str>, Cow<'a, str>), EdgeLabel>,
}

impl<'a> Loader<'a> {
    fn file(&mut self, path: Cow<'a, str>) -> Option<FileId> {
        let paths = &mut self.graph.paths;
        // A path is compared with the working tree's, so it is kept whole. Only Graphify's may be Windows'.
        let path = match self.attributes.provenance {
            Provenance::Edited | Provenance::Foreign if path.contains('\\') => {
                path.replace('\\', "/").into()
            }
            _ => path,
        };
        let add = |path: &Cow<'_, str>| {
            paths.push((**path).into());
            FileId(paths.len() as u32 - 1)
        };
        (!path.is_empty()).then(|| *self.files.entry(path).or_insert_with_key(add))
    }

    fn add_node(&mut self, record: NodeRecord<'a>) {
        if self.nodes.contains_key(&record.id.0) {
            return;
        }
        let line = line_of(&record.source_location.0);
        let mut node = match &record.dsh {
            Some(details) => Node {
                name_start: details.owner.len() as u32,
                lines: Lines {
                    first: details.lines.0,
                    name: line,
                    last: details.lines.1,
                },
                signature: (*details.signature).into(),
                doc: (*details.doc).into(),
                keywords: (*details.keywords).into(),
                unresolved_calls: details.unresolved_calls.unwrap_or(0),
                is_test: details.test,
                ..Node::new(details.kind, &[&*details.owner, &details.name].concat())
            },
            None => Node {
                lines: Lines {
                    first: line,
                    name: line,
                    last: 0,
                },
                ..from_label(&record)
            },
        };
        node.id = (*record.id.0).into();
        node.file = self.file(record.source_file.0);
        self.attributes
            .modelled
            .extend(node.file.filter(|_| record.origin.0 != "ast"));
        node.community = record.community.0.parse().ok();
        if let Some(community) = node
            .community
            .filter(|_| !record.community_name.0.is_empty())
        {
            self.graph
                .community_names
                .entry(community)
                .or_insert_with(|| printable(&record.community_name.0).into());
        }
        self.nodes
            .insert(record.id.0, self.graph.nodes.len() as u32);
        self.graph.nodes.push(node);
    }

    /// In the raw shape an edge may end at something that has no node.
    fn end(&mut self, id: Cow<'a, str>) -> u32 {
        let nodes = &mut self.graph.nodes;
        let stub = |id: &Cow<'_, str>| {
            nodes.push(Node {
                id: (**id).into(),
                ..Node::new(Kind::Package, &printable(id))
            });
            nodes.len() as u32 - 1
        };
        *self.nodes.entry(id).or_insert_with_key(stub)
    }

    fn add_edge(&mut self, record: EdgeRecord<'a>) {
        let (source, target) = match record.true_source.zip(record.true_target) {
            Some((source, target)) => (*source, *target),
            None => (record.source, record.target),
        };
        let source = self.end(source.0);
        let target = self.end(target.0);
        let relation = Relation::of(&fold(&record.relation.0), &fold(&record.context.0));
        let labels = &mut self.attributes.labels;
        let label = *self
            .labels
            .entry((record.relation.0, record.context.0))
            .or_insert_with_key(|words| {
                labels.push((
                    printable(&words.0.to_lowercase()),
                    printable(&words.1.to_lowercase()),
                ));
                EdgeLabel(u16::try_from(labels.len() - 1).unwrap_or(u16::MAX))
            });
        let file = self
            .file(record.source_file.0)
            .or(self.graph.nodes[source as usize].file);
        let edge = Edge {
            relation,
            label,
            confidence: record.confidence,
            file,
            line: record.source_location,
        };
        self.graph.edges.links.push(Link {
            source,
            target,
            edge,
        });
    }

    fn finish(mut self) -> Graph {
        if self.attributes.provenance != Provenance::Ours {
            self.complete_nodes();
        }
        Graph::new(Backing::Loaded(Box::new(self.graph)), self.attributes)
    }

    /// Recovers from Graphify's edges what its nodes do not say: owners and documentation.
    fn complete_nodes(&mut self) {
        for link in &self.graph.edges.links {
            let ends = [link.source as usize, link.target as usize];
            let Ok([source, target]) = self.graph.nodes.get_disjoint_mut(ends) else {
                continue;
            };
            let is_method = &*self.attributes.labels[usize::from(link.edge.label.0)].0 == "method";
            let relation = link.edge.relation;
            if source.kind == Kind::Rationale && target.doc.is_empty() {
                target.doc = source.qualified_name.clone();
            } else if is_method && target.name_start == 0 {
                target.qualified_name = format!("{}.{}", source.name(), target.name()).into();
                target.name_start = source.name().len() as u32 + 1;
            }
            if source.kind == Kind::Other && (is_method || relation == Relation::Inherits) {
                source.kind = Kind::Class;
            }
        }
    }
}

fn from_label(record: &NodeRecord<'_>) -> Node {
    let label = if record.label.0.is_empty() {
        &record.id.0
    } else {
        &record.label.0
    };
    let path = record.source_file.0.replace('\\', "/");
    let (kind, name) = match (&*fold(&record.file_type.0), label.strip_suffix("()")) {
        ("rationale", _) => (Kind::Rationale, &**label),
        _ if matches!(&*record.package_type.0, "package" | "external") => (Kind::Package, &**label),
        _ if path == **label || path.ends_with(&format!("/{label}")) => {
            (Kind::File, path.rsplit('/').next().unwrap_or(label))
        }
        ("document", _) => (Kind::Section, &**label),
        ("concept" | "paper" | "image", _) => (Kind::Concept, &**label),
        (_, Some(name)) => name
            .strip_prefix('.')
            .map_or((Kind::Function, name), |name| (Kind::Method, name)),
        _ if record.is_class == Some(true) => (Kind::Class, &**label),
        _ => label
            .strip_suffix('!')
            .map_or((Kind::Other, &**label), |name| (Kind::Macro, name)),
    };
    Node {
        doc: printable(&record.rationale.0),
        is_test: is_test_path(&path),
        ..Node::new(kind, &printable(name))
    }
}

/// At most 256 characters, on one line.
fn printable(text: &str) -> Box<str> {
    text.chars()
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .take(256)
        .collect()
}
