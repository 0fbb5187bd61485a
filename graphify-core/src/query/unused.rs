//! Definitions that nothing uses: no edge, no unresolved call, no mention, and no framework's claim.
//!
//! Someone may delete what is listed, so every doubt keeps a definition off the list.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::unresolved_calls;
use super::codebase::{Codebase, is_generated};
use super::edges::{closure, is_call, owner, with_members};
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
        let text = root.decode(path, &bytes);
        let is_source = files::language(path).is_some();
        let affixes = if is_source {
            affixes(&text)
        } else {
            Vec::new()
        };
        Ok((mentioned_in(graph, &candidates, path, &text), affixes))
    });
    let (mentioned, affixes): (Vec<_>, Vec<_>) = mentioned.collect::<Result<_, Error>>()?;
    let mentioned: FxHashSet<_> = mentioned.into_iter().flatten().collect();
    let affixes: FxHashSet<_> = affixes.into_iter().flatten().collect();
    let may_be_built = |name: &str| {
        let mut joints = name.match_indices('_');
        joints.any(|(at, _)| affixes.contains(&name[..=at]) || affixes.contains(&name[at..]))
    };

    let names = candidates
        .iter()
        .filter(|(name, _)| !mentioned.contains(*name) && !may_be_built(name));
    let mut unused: Vec<_> = names.flat_map(|(_, nodes)| nodes.iter().copied()).collect();
    let mut generated = FxHashMap::default();
    unused.retain(|&node| {
        let path = graph.path(graph[node].file);
        !*generated
            .entry(path)
            .or_insert_with(|| is_generated(codebase, path))
    });
    unused.sort_by_key(|&node| {
        let lines = graph[node].lines;
        (
            std::cmp::Reverse(lines.last.saturating_sub(lines.first)),
            node,
        )
    });
    Ok(unused)
}

/// The fixed parts of names that code puts together, as in `"visit_" + kind`, `"%s_view"` or `fs__##call`.
fn affixes(text: &str) -> Vec<String> {
    const SHORTEST: usize = 3;
    let mut affixes = Vec::new();
    identifiers(text, |word| {
        if word.len() < SHORTEST || !word.contains('_') {
            return;
        }
        // It is a part of `text`, so the distance between the two is its position.
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let before = &text[..start];
        let after = &text[start + word.len()..];
        if word.ends_with('_') && after.starts_with(['"', '\'', '%', '{', '#', '$']) {
            affixes.push(word.to_owned());
        }
        let rest = if before.ends_with('%') {
            word.strip_prefix('s')
        } else {
            Some(word)
        };
        if before.ends_with(['%', '}', '#']) {
            affixes.extend(rest.filter(|rest| rest.starts_with('_')).map(String::from));
        }
    });
    affixes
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
    // A declaration file describes what is defined elsewhere, and Ruby's `class Net::HTTP` reopens it.
    if graph.path(node.file).ends_with(".d.ts")
        || node.kind.is_type()
            && node.signature.starts_with("class ")
            && node.signature.contains("::")
    {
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
        && !is_handed_over(graph, id)
        && !inside.iter().any(|&member| is_decorated(graph, member))
        // An extension method is called without the name of its class.
        && !inside.iter().any(|&member| graph[member].signature.contains("(this "))
}

/// Whether code outside the project may get hold of a function, and call it by a name that it knows.
fn is_handed_over(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[id];
    let Some(outer) = owner(graph, id).filter(|_| node.kind.is_callable()) else {
        return false;
    };
    match graph[outer].kind {
        // It is a member of an object literal, or a function expression whose name is only a label.
        Kind::File => node.name().len() < node.qualified_name.len(),
        Kind::Module => false,
        // What the project never constructs, a framework does.
        Kind::Class if !node.signature.contains("static") => {
            let subtypes = closure(graph, &[outer], Relation::Inherits, Direction::Incoming);
            let mut classes = subtypes.iter().map(|subtype| subtype.node).chain([outer]);
            !classes.any(|class| is_constructed(graph, class))
        }
        kind => !kind.is_type(),
    }
}

fn is_constructed(graph: &Graph, class: NodeId) -> bool {
    let members = graph.outgoing(class).map(|(member, _)| member);
    let constructors = members.filter(|&member| graph[member].kind == Kind::Constructor);
    let mut edges = constructors
        .chain([class])
        .flat_map(|node| graph.incoming(node));
    edges.any(|(_, edge)| is_call(edge))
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
    let is_exported = ["export default", "extern ", "override "]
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
