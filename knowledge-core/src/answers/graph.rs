//! The pages around one page, and the links between them.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::{Answer, Budget};
use crate::error::Result;
use crate::graph::{Edge, Graph, GraphOptions, Node};
use crate::language::Language;
use crate::vault::Vault;

/// The nodes around a page, nearest first, each with its edges to the nodes before it.
pub fn graph(
    vault: &Vault,
    centre: Option<&str>,
    options: GraphOptions,
    mut budget: Budget,
) -> Result<Answer> {
    let catalog = vault.catalog()?;
    let language = vault.language_of(&catalog);
    let local = vault.local_graph_in(
        &catalog,
        centre,
        options.limit(options.limit.min(budget.lines())),
    )?;
    let depth = options.depth;
    let node_count = local.node_count;
    let edge_count = local.edge_count;
    let centre = local
        .centre
        .as_deref()
        .unwrap_or(language.pick("（空图）", "(none)"));
    let mut text = match language {
        Language::Chinese => {
            format!("中心：{centre} · {depth} 层 · {node_count} 个节点 · {edge_count} 条边\n")
        }
        Language::English => {
            format!("Centre: {centre} · depth {depth} · {node_count} nodes · {edge_count} edges\n")
        }
    };
    budget.charge(&text);

    let mut nodes: Vec<&Node> = Vec::new();
    let mut edges: Vec<&Edge> = Vec::new();
    let mut edge_lines = String::new();
    for (node, own_edges) in nodes_with_edges(&local.listed) {
        let line = node_line(node, language);
        let lines = own_edges
            .iter()
            .map(|edge| format!("- {} — {}\n", edge.source, edge.target));
        let lines: Vec<String> = lines.collect();
        // The first node goes in even if some of its edges cannot, so that paging always advances.
        if !nodes.is_empty() && !budget.has_room_for(&(lines.concat() + &line)) {
            break;
        }
        budget.charge(&line);
        text.push_str(&line);
        nodes.push(node);
        let fitting = budget.take(lines.into_iter());
        edges.extend(&own_edges[..fitting.len()]);
        edge_lines.extend(fitting);
    }
    if !edges.is_empty() {
        text.extend([language.pick("\n边：\n", "\nEdges:\n"), &edge_lines]);
    }

    let end = options.offset.saturating_add(nodes.len());
    let mut next = None;
    let mut advice = String::new();
    if end < node_count {
        next = Some(end);
        advice = format!(" For more, pass offset {end}, or ask for a smaller depth.");
    }
    if nodes.len() < node_count || edges.len() < edge_count {
        text.push_str(&format!(
            "\n[{} of {node_count} nodes and {} of {edge_count} edges.{advice}]",
            nodes.len(),
            edges.len()
        ));
    }
    let facts = json!({"center": local.centre, "depth": depth, "nodes": nodes, "edges": edges, "nextOffset": next});
    Ok(Answer::new(&text, facts))
}

fn node_line(node: &Node, language: Language) -> String {
    let Node {
        id, title, degree, ..
    } = node;
    let category = node.category.name_in(language);
    match language {
        Language::Chinese => format!("- {id} · {title}（{category}，连接 {degree}）\n"),
        Language::English => format!("- {id} · {title} ({category}, links: {degree})\n"),
    }
}

/// Each node with the edges of which it is the later end.
fn nodes_with_edges(listed: &Graph) -> impl Iterator<Item = (&Node, &[Edge])> {
    let places: FxHashMap<_, usize> = listed.nodes.iter().map(|node| &node.id).zip(0..).collect();
    let mut remaining = listed.edges.as_slice();
    listed.nodes.iter().enumerate().map(move |(at, node)| {
        // A node that is not listed belongs to an earlier stretch.
        let has_come = |id| places.get(id).is_none_or(|&place| place <= at);
        let own = remaining
            .iter()
            .take_while(|edge| has_come(&edge.source) && has_come(&edge.target));
        let (own, later) = remaining.split_at(own.count());
        remaining = later;
        (node, own)
    })
}
