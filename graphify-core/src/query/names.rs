//! Finds the definitions that a name such as `f`, `Class.method`, `module.f` or `path::f` means.
//!
//! The forms are tried in this order: a file, with or without `::name` or `:line`; a qualified name; an id; a
//! folder. For a qualified name, the last segment is looked up, and the others must occur in order in the
//! definition's path and owners. Of those that fit, only the best are kept.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::changes::file_node;
use super::edges::closure;
use super::routes;
use crate::graph::{Direction, Graph, Kind, NodeId, Relation};
use crate::spans::Spans;
use crate::text::files::{file_name, without_extension};
use crate::words::fold;

/// Why a name does not mean exactly one definition.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum NameError {
    #[error("nothing in the graph is named `{name}`")]
    Unknown { name: String },
    #[error("{} definitions are named `{name}`", candidates.len())]
    Ambiguous {
        name: String,
        candidates: Vec<NodeId>,
    },
}

/// How well some qualifiers describe where a definition is, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Only if letter case is ignored.
    Folded,
    /// They name what is around its owner, but not the owner.
    Around,
    Direct,
}

pub fn resolve(graph: &Graph, name: &str) -> Vec<NodeId> {
    let mut name = name.trim().trim_matches(['`', '"', '\'']).to_owned();
    // Go writes a method as `(*Type).Name`.
    if name.starts_with('(') {
        name = name.replacen(['(', '*'], "", 2).replacen(')', "", 1);
    }
    // Objective-C writes one as `-[Type name:]`.
    if let Some(message) = name.trim_start_matches(['-', '+']).strip_prefix('[')
        && let Some((owner, selector)) = message.trim_end_matches(']').split_once(' ')
    {
        name = format!("{owner}.{selector}");
    }
    let mut found = by_file(graph, &name);
    if found.is_empty() {
        found = by_qualified_name(graph, &name, |_| true);
    }
    if found.is_empty() {
        found = routes::serving(graph, &name);
    }
    // Graphify's ids look like names, so they are tried late.
    if found.is_empty() {
        found.extend(graph.node_with_id(&name));
    }
    if found.is_empty() {
        found = by_folder(graph, &name);
    }
    if found.is_empty() {
        found.extend(routes::template_paths(&name).flat_map(|path| files(graph, &path)));
    }
    found
        .sort_by_cached_key(|&node| (is_member(graph, node), Reverse(graph.use_count(node)), node));
    found
}

fn is_member(graph: &Graph, node: NodeId) -> bool {
    graph[node].name().len() < graph[node].qualified_name.len()
}

/// The nodes of a name, in any letter case.
pub fn named<'g>(graph: &'g Graph, name: &str) -> impl Iterator<Item = NodeId> + use<'g> {
    let nodes: Vec<_> = graph.named(name).collect();
    nodes
        .into_iter()
        .filter(|&node| graph[node].kind != Kind::Rationale)
}

fn by_folder(graph: &Graph, name: &str) -> Vec<NodeId> {
    let folder = format!("{}/", name.trim_end_matches('/'));
    let folder = folder.trim_start_matches("./");
    let files = graph.files().filter(|(_, path)| path.starts_with(folder));
    files
        .filter_map(|(file, _)| file_node(graph, file))
        .collect()
}

/// The files that a whole path, or the end of one, means.
pub fn files(graph: &Graph, path: &str) -> Vec<NodeId> {
    let path = path.replace('\\', "/");
    let path = path.trim_start_matches("./");
    let is_absolute = path.starts_with('/');
    let is_meant = |&node: &NodeId| {
        let own = graph.path(graph[node].file);
        graph[node].kind == Kind::File
            && (ends_in(&fold(own), &fold(path)) || is_absolute && ends_in(path, own))
    };
    let files = named(graph, file_name(path)).filter(is_meant).collect();
    best(files, |&file| {
        let own = graph.path(graph[file].file);
        (own == path, if is_absolute { own.len() } else { 0 })
    })
}

/// Whether `short` is the last segments of `long`.
pub fn ends_in(long: &str, short: &str) -> bool {
    long.strip_suffix(short)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// `path`, `path::name` or `path:line`.
fn by_file(graph: &Graph, name: &str) -> Vec<NodeId> {
    let has_drive = name.contains(":\\");
    let (path, rest) = match name.split_once(':') {
        Some((path, rest)) if !has_drive => (path, rest.trim_start_matches(':')),
        _ => return files(graph, name),
    };
    let files = files(graph, path);
    let files: FxHashSet<_> = files.iter().filter_map(|&file| graph[file].file).collect();
    if files.is_empty() {
        return Vec::new();
    }
    match rest.trim_start_matches('L').parse() {
        Ok(line) => files
            .iter()
            .filter_map(|&file| Spans::of(graph, file).at(line))
            .collect(),
        Err(_) => {
            let is_inside =
                |node: NodeId| graph[node].file.is_some_and(|file| files.contains(&file));
            by_qualified_name(graph, rest, is_inside)
        }
    }
}

fn segments(name: &str) -> Vec<&str> {
    // The colons of an Objective-C selector are part of its name, as in `Cache.store:forKey:`.
    if name.ends_with(':') && !name.ends_with("::") {
        return name.split('.').collect();
    }
    let bare = name.split_once('(').map_or(name, |(bare, _)| bare);
    let parts = bare.trim_end_matches('!').split("->");
    let mut segments: Vec<_> = parts
        .flat_map(|part| part.split(['.', ':', '\\', '/']))
        .collect();
    segments.retain(|segment| !segment.is_empty());
    // `Class#method`, but not JavaScript's private `#name`.
    if let Some((owner, member)) = segments.last().and_then(|last| last.split_once('#'))
        && !owner.is_empty()
    {
        segments.pop();
        segments.extend([owner, member]);
    }
    segments
}

fn by_qualified_name(graph: &Graph, name: &str, is_wanted: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let segments = segments(name);
    let Some((&last, qualifiers)) = segments.split_last() else {
        return Vec::new();
    };
    let is_rooted = qualifiers
        .first()
        .is_some_and(|first| is_own_package(graph, first));
    let mut candidates = Vec::new();
    for node in named(graph, last) {
        let mut fit = fit(graph, node, qualifiers);
        if fit.is_none() && is_rooted {
            fit = fit_below_root(graph, node, &qualifiers[1..]);
        }
        candidates.extend(fit.map(|fit| (node, last, fit)));
    }
    // A heading, a package or a route may have dots and slashes in its own name.
    if name != last {
        candidates.extend(named(graph, name).map(|node| (node, name, Fit::Direct)));
    }
    candidates.retain(|&(node, ..)| is_wanted(node));
    let found = best(candidates, |&(node, typed, fit)| {
        let node = &graph[node];
        (
            node.kind.is_code() && node.file.is_some(),
            node.name() == typed,
            fit,
            !node.is_test,
            node.kind != Kind::Field,
            node.kind != Kind::Constructor,
            node.kind != Kind::Module,
            node.file.is_some(),
        )
    });
    match qualifiers {
        // A receiver, as in `self.save` or `c.JSON`, says only that it is a member.
        [receiver] if found.is_empty() && is_variable(graph, receiver) => {
            let is_method = |&node: &NodeId| {
                is_wanted(node) && is_member(graph, node) && graph[node].kind.is_callable()
            };
            let methods = named(graph, last).filter(is_method).collect();
            best(methods, |&node| {
                (graph[node].name() == last, !graph[node].is_test)
            })
        }
        [.., owner] if found.is_empty() => {
            let members = inherited(graph, owner, last);
            match accessed_field(last) {
                Some(field) if members.is_empty() => inherited(graph, owner, &field),
                _ => members,
            }
        }
        _ => found.into_iter().map(|(node, ..)| node).collect(),
    }
}

/// The field behind `getEngine`, `setEngine` or `isEmpty`. Lombok's accessors are in no source.
fn accessed_field(accessor: &str) -> Option<String> {
    let rest = ["get", "set", "is"]
        .iter()
        .find_map(|verb| accessor.strip_prefix(verb))?;
    let tail = rest.strip_prefix(|first: char| first.is_ascii_uppercase())?;
    Some(rest[..1].to_ascii_lowercase() + tail)
}

/// A project's own name starts an import path, but is in no path on disk.
fn is_own_package(graph: &Graph, name: &str) -> bool {
    let mut nodes = named(graph, &name.replace('_', "-")).chain(named(graph, name));
    name == "crate"
        || nodes.any(|node| graph[node].kind == Kind::Package && graph[node].file.is_some())
}

/// As [`fit`], for the qualifiers after the project's own name. `package::f` is above all what the root exports.
fn fit_below_root(graph: &Graph, node: NodeId, qualifiers: &[&str]) -> Option<Fit> {
    let fit = fit(graph, node, qualifiers)?;
    let mut incoming = graph.incoming(node);
    let is_exported = incoming
        .any(|(file, edge)| edge.relation == Relation::Imports && graph[file].name() == "lib.rs");
    if is_exported || !qualifiers.is_empty() {
        Some(fit)
    } else {
        Some(fit.min(Fit::Around))
    }
}

/// Whether a word can only be a variable: it is no type, module or package.
fn is_variable(graph: &Graph, word: &str) -> bool {
    let is_scope = |node: NodeId| {
        let node = &graph[node];
        node.name() == word && (node.kind.is_type() || !node.kind.is_code())
    };
    let is_in_path = |(_, path): (_, &str)| path.split(['/', '.']).any(|segment| segment == word);
    word.starts_with(char::is_lowercase)
        && !named(graph, word).any(is_scope)
        && !graph.files().any(is_in_path)
}

/// How well `qualifiers` describe where a node is: they must occur in its path and owners, in order.
fn fit(graph: &Graph, node: NodeId, qualifiers: &[&str]) -> Option<Fit> {
    let node = &graph[node];
    let owner = node.qualified_name.strip_suffix(node.name())?;
    let folders = without_extension(graph.path(node.file)).split('/');
    let place = folders
        .chain(owner.split('.'))
        .filter(|segment| !segment.is_empty());
    let occur = |is_same: fn(&str, &str) -> bool| {
        let mut rest = place.clone();
        qualifiers
            .iter()
            .all(|qualifier| rest.any(|segment| is_same(segment, qualifier)))
    };
    if occur(|segment, qualifier| segment == qualifier) {
        let names_owner = place.clone().next_back() == qualifiers.last().copied();
        if qualifiers.is_empty() || owner.is_empty() || names_owner {
            Some(Fit::Direct)
        } else {
            Some(Fit::Around)
        }
    } else if occur(|segment, qualifier| fold(segment).replace('-', "_") == fold(qualifier)) {
        Some(Fit::Folded)
    } else {
        None
    }
}

/// The member `name` of `owner`, or of its nearest supertype that has one.
fn inherited(graph: &Graph, owner: &str, name: &str) -> Vec<NodeId> {
    let mut types: Vec<_> = named(graph, owner)
        .filter(|&node| graph[node].kind.is_type())
        .collect();
    let supertypes = closure(graph, &types, Relation::Inherits, Direction::Outgoing);
    types.extend(supertypes.into_iter().map(|supertype| supertype.node));
    for ty in types {
        let members = graph
            .outgoing(ty)
            .filter(|(_, edge)| edge.relation == Relation::Contains);
        let members = members.map(|(member, _)| member);
        let members: Vec<_> = members
            .filter(|&member| graph[member].name() == name)
            .collect();
        if !members.is_empty() {
            return members;
        }
    }
    Vec::new()
}

/// The definitions whose names are a few typing slips from `name`, the nearest first.
///
/// This looks at every node, so it is only for a name that matched nothing.
pub fn spelled_alike(graph: &Graph, name: &str) -> Vec<NodeId> {
    let last = segments(name).pop().unwrap_or(name);
    let wanted = fold(last);
    let tolerance = (wanted.chars().count() / 4).clamp(1, 3);
    let mut near = Vec::new();
    for (id, node) in graph.nodes() {
        if node.kind.is_code() && node.name().len().abs_diff(last.len()) <= tolerance {
            let distance = strsim::osa_distance(&fold(node.name()), &wanted);
            if distance <= tolerance {
                near.push((distance, node.is_test, id));
            }
        }
    }
    near.sort_unstable();
    near.into_iter().map(|(.., node)| node).collect()
}

/// The items whose rank is highest.
fn best<T, R: Ord>(mut items: Vec<T>, rank: impl Fn(&T) -> R) -> Vec<T> {
    let highest = items.iter().map(&rank).max();
    items.retain(|item| Some(rank(item)) == highest);
    items
}
