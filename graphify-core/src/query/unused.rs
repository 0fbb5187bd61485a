//! Definitions that nothing uses: no edge, no unresolved call, no mention, and no framework's claim.
//!
//! Someone may delete what is listed, so every doubt keeps a definition off the list.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::unresolved_calls;
use super::codebase::Codebase;
use super::edges::{closure, owner, with_members};
use crate::Error;
use crate::freshness::Content;
use crate::graph::{Direction, Graph, Kind, NodeId, Relation};
use crate::text::files;
use crate::words::{identifiers, is_word_letter};

/// The longest first. Without the project's text nothing can be shown to be unused.
pub fn unused(codebase: Codebase<'_>) -> Result<Vec<NodeId>, Error> {
    let graph = codebase.graph;
    let Some((text, root)) = codebase.text.and_then(|text| Some((text, text.root()?))) else {
        return Ok(Vec::new());
    };
    let mut candidates = FxHashMap::<&str, Vec<NodeId>>::default();
    for node in graph.node_ids().filter(|&node| is_candidate(graph, node)) {
        candidates.entry(graph[node].name()).or_default().push(node);
    }

    // One name that several files define and none calls is a convention, such as a migration's `upgrade`.
    candidates.retain(|_, nodes| {
        nodes
            .iter()
            .all(|&node| graph[node].file == graph[nodes[0]].file)
    });

    // Thousands of names are looked for at once, so each file is read once and its words are looked up.
    let snapshot = text.files()?;
    let regular = snapshot
        .iter()
        .filter(|(_, content)| matches!(content, Content::File(_)));
    let paths: Vec<_> = regular.map(|(path, _)| path).collect();
    let control = codebase.control;
    let mentioned = paths.par_iter().map(|path| {
        control.check()?;
        let bytes = root.read(path).unwrap_or_default();
        Ok(mentioned_in(
            graph,
            &candidates,
            path,
            &root.decode(path, &bytes),
        ))
    });
    let mentioned: Vec<_> = mentioned.collect::<Result<_, Error>>()?;
    let mentioned: FxHashSet<_> = mentioned.into_iter().flatten().collect();

    let names = candidates
        .iter()
        .filter(|(name, _)| !mentioned.contains(*name));
    let mut unused: Vec<_> = names.flat_map(|(_, nodes)| nodes.iter().copied()).collect();
    unused.sort_by_key(|&node| {
        let lines = graph[node].lines;
        (
            std::cmp::Reverse(lines.last.saturating_sub(lines.first)),
            node,
        )
    });
    Ok(unused)
}

/// The names that a file has outside the candidates of that name.
fn mentioned_in<'g>(
    graph: &Graph,
    candidates: &FxHashMap<&'g str, Vec<NodeId>>,
    path: &str,
    text: &str,
) -> FxHashSet<&'g str> {
    let file = graph.file_id(path);
    let mut mentioned = FxHashSet::default();
    for (line, number) in text.lines().zip(1..) {
        identifiers(line, |word| {
            let Some((&name, nodes)) = candidates.get_key_value(word) else {
                return;
            };
            let holds_line = |&node: &NodeId| {
                let lines = graph[node].lines;
                graph[node].file == file && (lines.first..=lines.last).contains(&number)
            };
            // Go and others start a definition's comment with its name.
            let is_own_comment =
                files::is_comment(line) && nodes.iter().any(|&node| graph[node].file == file);
            if !is_own_comment && !nodes.iter().any(holds_line) {
                mentioned.insert(name);
            }
        });
    }
    mentioned
}

fn is_candidate(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[id];
    let is_listed_kind = node.kind.is_type() || matches!(node.kind, Kind::Function | Kind::Method);
    let is_product =
        node.file.is_some() && !node.is_test && !files::is_auxiliary(graph.path(node.file));
    if !is_listed_kind || !is_product || !node.name().chars().all(is_word_letter) {
        return false;
    }
    if unresolved_calls(graph, id) != Some(0) || graph.use_count(id) > 0 {
        return false;
    }
    let inside = with_members(graph, &[id]);
    let is_used_from_outside = |&member: &NodeId| {
        let mut users = graph.incoming(member);
        users.any(|(user, edge)| edge.relation != Relation::Contains && !inside.contains(&user))
    };
    !inside.iter().any(is_used_from_outside)
        && !is_claimed(graph, id)
        && !inside.iter().any(|&member| is_decorated(graph, member))
}

pub fn is_decorated(graph: &Graph, node: NodeId) -> bool {
    let node = &graph[node];
    node.lines.first < node.lines.name || node.signature.starts_with(['@', '#', '['])
}

/// Whether a runtime or a framework may call a definition without naming it.
pub fn is_claimed(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[id];
    let name = node.name();
    // Clients request routes, serializers read fields, containers construct, and runners call tests.
    let is_plain = matches!(
        node.kind,
        Kind::Function | Kind::Method | Kind::Macro | Kind::Variable | Kind::Constant
    );
    if node.is_test || !is_plain && !node.kind.is_type() {
        return true;
    }
    let is_hook = name.starts_with("__") || name.starts_with("pytest_");
    let is_special = is_hook || matches!(name, "main" | "Main" | "init" | "default");
    let is_exported = ["export default", "extern "]
        .iter()
        .any(|mark| node.signature.contains(mark));
    let overrides = graph
        .outgoing(id)
        .any(|(_, edge)| edge.relation == Relation::Overrides);
    if is_special || is_exported || overrides || is_decorated(graph, id) {
        return true;
    }
    if node.kind.is_type() {
        // A framework looks for a nested class by its name, as Django does for `Meta`.
        let outer = owner(graph, id).filter(|&outer| graph[outer].kind.is_type());
        return has_supertype(graph, id) || outer.is_some_and(|outer| has_supertype(graph, outer));
    }
    if node.kind != Kind::Method {
        return false;
    }
    // A method may implement an interface, or override a method, from outside the project.
    let Some(class) = owner(graph, id) else {
        return true;
    };
    if graph[class].kind != Kind::Class {
        return !node.signature.starts_with("pub");
    }
    let supertypes = closure(graph, &[class], Relation::Inherits, Direction::Outgoing);
    let mut family = supertypes
        .iter()
        .map(|supertype| supertype.node)
        .chain([class]);
    family.any(|class| is_decorated(graph, class) || has_outside_supertype(graph, class))
}

/// What a type's signature has after its name and before its body, such as `(Base, Mixin)` or `extends Base`.
fn supertypes_text(graph: &Graph, ty: NodeId) -> &str {
    let after_name = graph[ty].signature.split_once(graph[ty].name());
    let text = after_name.map_or("", |(_, rest)| rest.trim());
    let is_generic = text.starts_with('<') && text.ends_with('>');
    if graph[ty].kind == Kind::Class && !is_generic && text != "(object)" {
        text
    } else {
        ""
    }
}

fn has_supertype(graph: &Graph, ty: NodeId) -> bool {
    let mut edges = graph.outgoing(ty);
    !supertypes_text(graph, ty).is_empty()
        || edges.any(|(_, edge)| edge.relation == Relation::Inherits)
}

fn has_outside_supertype(graph: &Graph, ty: NodeId) -> bool {
    let text = supertypes_text(graph, ty);
    let written = usize::from(!text.is_empty())
        + text.matches(',').count()
        + text.matches(" implements ").count();
    let known = graph
        .outgoing(ty)
        .filter(|(_, edge)| edge.relation == Relation::Inherits);
    written > known.count()
}
