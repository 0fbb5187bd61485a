//! Reads `graph.json` in either of Graphify's shapes, or ours.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Confidence, Edge, Engine, FileId, Graph, Kind, Lines, Node, NodeId, Problem, Relation, Wording};
use super::{is_test_path, seal};
use crate::Error;

/// The largest `graph.json` that is read.
pub const MAX_GRAPH_BYTES: u64 = 2 << 30;
/// The newest version of our additions to the format.
pub(super) const FORMAT: u32 = 1;

/// The lists are left as text here, so that their records need not all be in memory at once.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(default)]
    graph: Attributes,
    #[serde(borrow)]
    nodes: &'a RawValue,
    #[serde(borrow)]
    links: Option<&'a RawValue>,
    #[serde(borrow)]
    edges: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attributes {
    dsh_graphify_format: u32,
    code_only: bool,
    /// Read only once the format is known.
    problems: serde_json::Value,
}

#[derive(Deserialize)]
struct NodeRecord<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    #[serde(borrow, default)]
    label: Text<'a>,
    #[serde(borrow, default)]
    file_type: Text<'a>,
    #[serde(borrow, default)]
    source_file: Text<'a>,
    #[serde(borrow, default)]
    source_location: Text<'a>,
    #[serde(borrow, default)]
    community: Text<'a>,
    #[serde(borrow, default)]
    community_name: Text<'a>,
    #[serde(borrow, default, rename = "type")]
    package_type: Text<'a>,
    #[serde(borrow, default)]
    rationale: Text<'a>,
    #[serde(borrow, default, rename = "_origin")]
    origin: Text<'a>,
    #[serde(default, rename = "_callable_class")]
    is_class: Option<bool>,
    #[serde(borrow, default)]
    dsh: Option<Details<'a>>,
}

/// What our indexer knows of a node beyond Graphify's keys.
#[derive(Deserialize, serde::Serialize)]
pub(super) struct Details<'a> {
    pub kind: Kind,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub lines: (u32, u32),
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub owner: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub signature: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub doc: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub keywords: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unresolved_calls: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub test: bool,
}

#[derive(Deserialize)]
struct EdgeRecord<'a> {
    #[serde(borrow)]
    source: Text<'a>,
    #[serde(borrow)]
    target: Text<'a>,
    #[serde(borrow, rename = "_src")]
    true_source: Option<Box<Text<'a>>>,
    #[serde(borrow, rename = "_tgt")]
    true_target: Option<Box<Text<'a>>>,
    #[serde(borrow, default)]
    relation: Text<'a>,
    #[serde(borrow, default)]
    context: Text<'a>,
    #[serde(default, deserialize_with = "confidence")]
    confidence: Confidence,
    #[serde(borrow, default)]
    source_file: Text<'a>,
    #[serde(default, deserialize_with = "line")]
    source_location: u32,
}

/// A scalar as text. A language model wrote some of these, so a number or a null may stand for a string.
#[derive(Default)]
struct Text<'a>(Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Scalar;

        impl<'de> Visitor<'de> for Scalar {
            type Value = Cow<'de, str>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a string")
            }
            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(text.into())
            }
            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(text.to_owned().into())
            }
            fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
                Ok(number.to_string().into())
            }
            fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
                Ok(number.to_string().into())
            }
            fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
                Ok(number.to_string().into())
            }
            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok("".into())
            }
        }

        deserializer.deserialize_any(Scalar).map(Text)
    }
}

fn confidence<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Confidence, D::Error> {
    Ok(match &*Text::deserialize(deserializer)?.0 {
        "" | "EXTRACTED" | "extracted" => Confidence::Extracted,
        "INFERRED" | "inferred" => Confidence::Inferred,
        _ => Confidence::Ambiguous,
    })
}

fn line<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    Ok(line_of(&Text::deserialize(deserializer)?.0))
}

fn for_each_record<'a, T: Deserialize<'a>>(
    list: &'a RawValue,
    take: impl FnMut(T),
) -> serde_json::Result<()> {
    struct Records<T, F>(F, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, F: FnMut(T)> Visitor<'de> for Records<T, F> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a list")
        }
        fn visit_seq<A: SeqAccess<'de>>(mut self, mut records: A) -> Result<(), A::Error> {
            std::iter::from_fn(|| records.next_element().transpose())
                .try_for_each(|record| record.map(&mut self.0))
        }
    }

    list.deserialize_seq(Records(take, PhantomData))
}

/// 81 of `L81` or `L81-L90`.
fn line_of(location: &str) -> u32 {
    let digits = location.trim_start_matches('L').split(|letter: char| !letter.is_ascii_digit()).next();
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

impl Graph {
    /// Reads a `graph.json`, whoever wrote it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_json(&Self::read_bytes(path)?, path)
    }

    pub(crate) fn check_size(path: &Path) -> Result<(), Error> {
        let metadata = std::fs::metadata(path).map_err(Error::reading(path))?;
        if !metadata.is_file() || metadata.len() > MAX_GRAPH_BYTES {
            return Err(Error::invalid(path, "it is not a regular file of at most 2 GiB"));
        }
        Ok(())
    }

    pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
        Self::check_size(path)?;
        std::fs::read(path).map_err(Error::reading(path))
    }

    pub(crate) fn from_json(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let document: Document<'_> = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
            true => Error::invalid(path, format!("it is cut short: {error}")),
            false => Error::invalid(path, error),
        })?;
        if document.graph.dsh_graphify_format > FORMAT {
            return Err(Error::NewerFormat {
                path: path.into(),
                version: document.graph.dsh_graphify_format,
            });
        }
        let edges = document
            .links
            .or(document.edges)
            .ok_or_else(|| Error::invalid(path, "it has no `links` or `edges`"))?;
        let mut loader = Loader::default();
        loader.graph.engine =
            if seal::is_sealed(text.as_bytes()) { Engine::Embedded } else { Engine::Graphify };
        loader.graph.was_ours = document.graph.dsh_graphify_format > 0;
        loader.graph.is_code_only = document.graph.code_only;
        loader.graph.problems =
            BTreeMap::<String, Problem>::deserialize(document.graph.problems).unwrap_or_default();
        let within = |list| move |error| Error::invalid(path, format!("{error} of its list of {list}"));
        for_each_record(document.nodes, |record| loader.add_node(record)).map_err(within("nodes"))?;
        for_each_record(edges, |record| loader.add_edge(record)).map_err(within("edges"))?;
        Ok(loader.finish())
    }
}

#[derive(Default)]
struct Loader<'a> {
    graph: Graph,
    nodes: FxHashMap<Cow<'a, str>, NodeId>,
    files: FxHashMap<Cow<'a, str>, FileId>,
    wordings: FxHashMap<(Cow<'a, str>, Cow<'a, str>), Wording>,
}

impl<'a> Loader<'a> {
    fn file(&mut self, path: Cow<'a, str>) -> Option<FileId> {
        let paths = &mut self.graph.paths;
        let add = |path: &Cow<'_, str>| {
            paths.push(printable(&path.replace('\\', "/")));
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
                lines: Lines { first: details.lines.0, name: line, last: details.lines.1 },
                signature: (*details.signature).into(),
                doc: (*details.doc).into(),
                keywords: (*details.keywords).into(),
                unresolved_calls: details.unresolved_calls.unwrap_or(0),
                is_test: details.test,
                ..Node::new(details.kind, &[&*details.owner, &details.name].concat())
            },
            None => Node { lines: Lines { first: line, name: line, last: 0 }, ..from_label(&record) },
        };
        node.id = (*record.id.0).into();
        node.file = self.file(record.source_file.0);
        self.graph.modelled.extend(node.file.filter(|_| record.origin.0 != "ast"));
        node.community = record.community.0.parse().ok();
        if let Some(community) = node.community.filter(|_| !record.community_name.0.is_empty()) {
            self.graph
                .community_names
                .entry(community)
                .or_insert_with(|| printable(&record.community_name.0).into());
        }
        self.nodes.insert(record.id.0, self.graph.inner.add_node(node));
    }

    /// In the raw shape an edge may end at something that has no node.
    fn end(&mut self, id: Cow<'a, str>) -> NodeId {
        let graph = &mut self.graph.inner;
        let stub = |id: &Cow<'_, str>| {
            graph.add_node(Node { id: (**id).into(), ..Node::new(Kind::Package, &printable(id)) })
        };
        *self.nodes.entry(id).or_insert_with_key(stub)
    }

    fn add_edge(&mut self, record: EdgeRecord<'a>) {
        let (source, target) = match record.true_source.zip(record.true_target) {
            Some((source, target)) => (*source, *target),
            None => (record.source, record.target),
        };
        let (source, target) = (self.end(source.0), self.end(target.0));
        let relation = Relation::of(&record.relation.0, &record.context.0);
        let wordings = &mut self.graph.wordings;
        let wording =
            *self.wordings.entry((record.relation.0, record.context.0)).or_insert_with_key(|words| {
                wordings.push((printable(&words.0), printable(&words.1)));
                Wording(u16::try_from(wordings.len() - 1).unwrap_or(u16::MAX))
            });
        let file = self.file(record.source_file.0).or(self.graph[source].file);
        let edge =
            Edge { relation, wording, confidence: record.confidence, file, line: record.source_location };
        self.graph.inner.add_edge(source, target, edge);
    }

    /// Recovers from Graphify's edges what its nodes do not say: owners and documentation.
    fn finish(mut self) -> Graph {
        let graph = &mut self.graph;
        for index in
            graph.inner.edge_indices().filter(|_| graph.engine == Engine::Graphify).collect::<Vec<_>>()
        {
            let Some((source, target)) = graph.inner.edge_endpoints(index).filter(|(a, b)| a != b) else {
                continue;
            };
            let is_method = graph.words(&graph.inner[index]).0 == "method";
            let relation = graph.inner[index].relation;
            let (source, target) = graph.inner.index_twice_mut(source, target);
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
        self.graph
    }
}

fn from_label(record: &NodeRecord<'_>) -> Node {
    let label = if record.label.0.is_empty() { &record.id.0 } else { &record.label.0 };
    let path = record.source_file.0.replace('\\', "/");
    let (kind, name) = match (&*record.file_type.0, label.strip_suffix("()")) {
        ("rationale", _) => (Kind::Rationale, &**label),
        _ if matches!(&*record.package_type.0, "package" | "external") => (Kind::Package, &**label),
        _ if path == **label || path.ends_with(&format!("/{label}")) => {
            (Kind::File, path.rsplit('/').next().unwrap_or(label))
        }
        ("document", _) => (Kind::Section, &**label),
        ("concept" | "paper" | "image", _) => (Kind::Concept, &**label),
        (_, Some(name)) => name.strip_prefix('.').map_or((Kind::Function, name), |name| (Kind::Method, name)),
        _ if record.is_class == Some(true) => (Kind::Class, &**label),
        _ => label.strip_suffix('!').map_or((Kind::Other, &**label), |name| (Kind::Macro, name)),
    };
    Node {
        doc: printable(&record.rationale.0),
        is_test: is_test_path(&path),
        ..Node::new(kind, &printable(name))
    }
}

/// At most 256 characters, on one line.
fn printable(text: &str) -> Box<str> {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(256).collect()
}
