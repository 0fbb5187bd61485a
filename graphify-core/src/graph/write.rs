//! Writes `graph.json` in Graphify's clustered shape, with our details under each node's `dsh` key.

use std::io::{self, Write};

use rayon::prelude::*;
use serde_json::json;

use super::read::FORMAT;
use super::records::Details;
use super::{Confidence, Engine, FileId, Graph, Kind, Node, Provenance, seal};
use crate::freshness::Digest;
use crate::words::fold;

/// Records that one thread serializes at a time, and how many such batches are in memory at once.
const BATCH: usize = 2048;
const BATCHES_AT_ONCE: usize = 6;

#[derive(serde::Serialize)]
struct NodeRecord<'a> {
    id: &'a str,
    label: &'a str,
    norm_label: &'a str,
    file_type: &'a str,
    source_file: &'a str,
    source_location: &'a str,
    community: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    community_name: Option<&'a str>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    package_type: Option<&'a str>,
    /// Lets Graphify's `get_section` read the text under a heading.
    #[serde(skip_serializing_if = "Option::is_none")]
    node_kind: Option<&'a str>,
    /// Tells Graphify that a parser made the record, so its update may replace it.
    #[serde(rename = "_origin")]
    origin: &'a str,
    dsh: Details<'a>,
}

struct Hashing<W> {
    out: W,
    hasher: blake3::Hasher,
}

impl<W: Write> Hashing<W> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.hasher.update(bytes);
        self.out.write_all(bytes)
    }

    /// Writes `records`, separated by commas. One batch is written while the next is serialized.
    fn put_all<T: Sync>(
        &mut self,
        records: &[T],
        serialize: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
    ) -> io::Result<()>
    where
        W: Send,
    {
        let serialize_batch = |batch: &[T]| {
            let mut bytes = Vec::with_capacity(batch.len() * 256);
            for record in batch {
                bytes.push(b',');
                serialize(record, &mut bytes)?;
            }
            Ok(bytes)
        };
        let (mut ready, mut skipped_comma): (Vec<Vec<u8>>, _) = (Vec::new(), 1);
        for group in records.chunks(BATCH * BATCHES_AT_ONCE).chain([&[][..]]) {
            let (written, next) = rayon::join(
                || {
                    ready.iter().try_for_each(|bytes| {
                        self.put(&bytes[std::mem::take(&mut skipped_comma)..])
                    })
                },
                || {
                    group
                        .par_chunks(BATCH)
                        .map(serialize_batch)
                        .collect::<io::Result<_>>()
                },
            );
            written?;
            ready = next?;
        }
        Ok(())
    }
}

impl Graph {
    /// Writes the graph as `graph.json`, and returns the hash of the bytes. The same graph gives the same bytes.
    ///
    /// Only the embedded indexer's own graph is sealed as ours. Any other reads back as [`Engine::Graphify`],
    /// and so is never replaced unasked.
    pub fn write(&self, out: impl Write + Send) -> io::Result<Digest> {
        let mut out = Hashing {
            out,
            hasher: blake3::Hasher::new(),
        };
        let mut attributes = json!({"code_only": self.attributes.is_code_only, "dsh_graphify_format": FORMAT, "problems": self.problems()});
        if self.attributes.provenance == Provenance::Foreign {
            attributes = json!({});
        }
        out.put(
            format!(r#"{{"directed":true,"multigraph":true,"graph":{attributes},"nodes":["#)
                .as_bytes(),
        )?;
        let nodes: Vec<_> = self.nodes().map(|(_, node)| node).collect();
        out.put_all(&nodes, |node, bytes| self.write_node(node, bytes))?;
        out.put(br#"],"links":["#)?;

        // Edges are most of the file, so what they repeat is escaped once.
        let quoted = |text: &str| json!(text).to_string();
        let ids: Vec<_> = nodes.par_iter().map(|node| quoted(&node.id)).collect();
        let paths: Vec<_> = self.files().map(|(_, path)| quoted(path)).collect();
        let words = self
            .labels()
            .iter()
            .map(|(relation, context)| match &**context {
                "" => format!(r#","relation":{}"#, quoted(relation)),
                _ => format!(
                    r#","relation":{},"context":{}"#,
                    quoted(relation),
                    quoted(context)
                ),
            });
        let words: Vec<_> = words.collect();
        let links: Vec<_> = self.all_edge_lists().flat_map(|list| &list.links).collect();
        out.put_all(&links, |link, bytes| {
            let edge = &link.edge;
            let confidence = match edge.confidence {
                Confidence::Extracted => r#","confidence":"EXTRACTED","_origin":""#,
                Confidence::Inferred => r#","confidence":"INFERRED","_origin":""#,
                Confidence::Ambiguous => r#","confidence":"AMBIGUOUS","_origin":""#,
            };
            let source = &ids[link.source as usize];
            let target = &ids[link.target as usize];
            let words = words
                .get(usize::from(edge.label.0))
                .map_or("", String::as_str);
            let path = edge
                .file
                .and_then(|file| paths.get(file.0 as usize))
                .map_or(r#""""#, String::as_str);
            for part in [
                r#"{"source":"#,
                source,
                r#","target":"#,
                target,
                words,
                confidence,
                self.origin(edge.file),
                r#"","source_file":"#,
                path,
                r#","source_location":"L"#,
            ] {
                bytes.extend_from_slice(part.as_bytes());
            }
            serde_json::to_writer(&mut *bytes, &edge.line)?;
            bytes.write_all(b"\"}")
        })?;
        out.put(br#"],"hyperedges":[]"#)?;
        match self.engine() {
            Engine::Embedded => out.put(seal::ending(out.hasher.finalize()).as_bytes())?,
            Engine::Graphify => out.put(b"}")?,
        }
        Ok(Digest::finish(&out.hasher))
    }

    /// What a model found must not pass for a parser's, which Graphify's update would replace.
    fn origin(&self, file: Option<FileId>) -> &'static str {
        if file.is_some_and(|file| self.attributes.modelled.contains(&file)) {
            "semantic"
        } else {
            "ast"
        }
    }

    fn write_node(&self, node: &Node, bytes: &mut Vec<u8>) -> io::Result<()> {
        let label = node.label();
        let path = self.path(node.file);
        let is_document =
            node.kind == Kind::Section || node.kind == Kind::File && super::is_document(path);
        let record = NodeRecord {
            id: &node.id,
            label: &label,
            norm_label: &fold(&label),
            file_type: if is_document { "document" } else { "code" },
            source_file: path,
            source_location: &node
                .file
                .map(|_| format!("L{}", node.lines.name))
                .unwrap_or_default(),
            community: node.community,
            community_name: node
                .community
                .and_then(|community| self.community_name(community)),
            package_type: (node.kind == Kind::Package).then_some(if node.file.is_some() {
                "package"
            } else {
                "external"
            }),
            node_kind: is_document.then_some(if node.kind == Kind::File {
                "page"
            } else {
                "heading"
            }),
            origin: self.origin(node.file),
            dsh: Details {
                kind: node.kind,
                name: node.name().into(),
                lines: (node.lines.first, node.lines.last),
                owner: node
                    .qualified_name
                    .get(..node.name_start as usize)
                    .unwrap_or_default()
                    .into(),
                signature: (*node.signature).into(),
                doc: (*node.doc).into(),
                keywords: (*node.keywords).into(),
                unresolved_calls: Some(node.unresolved_calls).filter(|&count| count > 0),
                test: node.is_test,
            },
        };
        Ok(serde_json::to_writer(bytes, &record)?)
    }
}
