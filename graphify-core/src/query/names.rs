//! Finds the definitions that a name such as `f`, `Class.method`, `module.f` or `path::f` means.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::Walk;
use super::answer::{Answer, Budget, Section, within_limit};
use crate::graph::{Graph, Kind, NodeId, Relation};
use crate::words::fold;

const NEAR_MATCHES: usize = 6;
/// Bytes of a name that near matches are sought for. Comparing spellings is quadratic in it.
const MAX_COMPARED: usize = 300;

impl Graph {
    fn definitions_named(&self, name: &str) -> impl Iterator<Item = NodeId> {
        self.named(name)
            .filter(move |&node| self[node].kind != Kind::Rationale)
    }

    /// The nodes that `name` can mean, the likeliest first.
    ///
    /// It may be a plain or qualified name, an id, a file, `file::name` or `file:line`. Exact letter case
    /// wins over other, a definition over a heading or a package, and product code over tests.
    pub fn resolve(&self, name: &str) -> Vec<NodeId> {
        let name = name.trim().trim_matches(['`', '"', '\'']);
        let name = &*if name.starts_with('(') {
            name.replacen(['(', '*'], "", 2).replacen(')', "", 1)
        } else {
            name.into()
        };
        let mut found = self.in_file(name).unwrap_or_default();
        if found.is_empty() {
            found = self.by_qualified_name(name, |_| true);
        }
        // Graphify's ids look like names, so they are tried last.
        if found.is_empty() {
            found.extend(
                self.nodes()
                    .find(|(_, node)| *node.id == *name)
                    .map(|(id, _)| id),
            );
        }
        if found.is_empty() {
            let folder = format!("{}/", name.trim_end_matches('/'));
            let folder = folder.trim_start_matches("./");
            let files = self.nodes().filter(|(_, node)| {
                node.kind == Kind::File && self.path(node.file).starts_with(folder)
            });
            found.extend(files.map(|(id, _)| id));
        }
        found.sort_by_key(|&node| {
            (
                self[node].name_start > 0,
                Reverse(self.use_count(node)),
                node,
            )
        });
        found
    }

    fn files_named(&self, path: &str) -> Vec<NodeId> {
        let path = path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let ends_in = |long: &str, short: &str| {
            long.strip_suffix(short)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let is_meant = |node: &NodeId| {
            let own = self.path(self[*node].file);
            self[*node].kind == Kind::File
                && (ends_in(&fold(own), &fold(path)) || path.starts_with('/') && ends_in(path, own))
        };
        let files = self
            .definitions_named(path.rsplit('/').next().unwrap_or(path))
            .filter(is_meant)
            .collect();
        best(files, |&file| {
            let own = self.path(self[file].file);
            (
                own == path,
                if path.starts_with('/') { own.len() } else { 0 },
            )
        })
    }

    fn in_file(&self, name: &str) -> Option<Vec<NodeId>> {
        let Some((path, rest)) = name.split_once(':').filter(|_| !name.contains(":\\")) else {
            return Some(self.files_named(name));
        };
        let (files, rest) = (self.files_named(path), rest.trim_start_matches(':'));
        let paths: FxHashSet<_> = files
            .iter()
            .map(|&file| self.path(self[file].file))
            .collect();
        let is_inside = |node: NodeId| paths.contains(self.path(self[node].file));
        files.first()?;
        Some(match rest.trim_start_matches('L').parse() {
            Ok(line) => {
                let nodes = self.nodes_by_path(|path| paths.contains(path));
                nodes
                    .values()
                    .flat_map(|nodes| self.holders(nodes, &[line..=line]))
                    .collect()
            }
            Err(_) => self.by_qualified_name(rest, is_inside),
        })
    }

    fn by_qualified_name(&self, name: &str, is_wanted: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let bare = name
            .split_once('(')
            .map_or(name, |(bare, _)| bare)
            .trim_end_matches('!')
            .replace("->", ".");
        let mut segments: Vec<_> = bare
            .split(['.', ':', '\\', '/'])
            .filter(|segment| !segment.is_empty())
            .collect();
        // `Class#method`, but not JavaScript's private `#name`.
        if let Some((owner, member)) = segments
            .last()
            .and_then(|last| last.split_once('#'))
            .filter(|(owner, _)| !owner.is_empty())
        {
            segments.pop();
            segments.extend([owner, member]);
        }
        let Some((&last, qualifiers)) = segments.split_last() else {
            return Vec::new();
        };
        // A project's own name starts an import path, but is in no path on disk.
        let is_own_package = |name: &str| {
            self.definitions_named(&name.replace('_', "-"))
                .chain(self.definitions_named(name))
                .any(|node| self[node].kind == Kind::Package && self[node].file.is_some())
        };
        let is_rooted = qualifiers
            .first()
            .is_some_and(|&first| first == "crate" || is_own_package(first));
        let below_root = |node: NodeId| {
            let fit = self.qualifies(node, qualifiers.get(1..).filter(|_| is_rooted)?)?;
            let is_root = |file: NodeId| self[file].name() == "lib.rs";
            let is_exported = self
                .incoming(node)
                .any(|(file, edge)| edge.relation == Relation::Imports && is_root(file));
            Some(if qualifiers.len() > 1 || is_exported {
                fit
            } else {
                fit.min(Fit::Around)
            })
        };
        let fit = |node: NodeId| {
            self.qualifies(node, qualifiers)
                .or_else(|| below_root(node))
        };
        let qualified = self
            .definitions_named(last)
            .filter_map(|node| Some((node, last, fit(node)?)));
        let whole = self
            .definitions_named(name)
            .filter(|_| name != last)
            .map(|node| (node, name, Fit::Direct));
        let standing = |&(node, typed, fit): &(NodeId, &str, Fit)| {
            let node = &self[node];
            let is_definition = node.kind.is_code() && node.file.is_some();
            (
                is_definition,
                node.name() == typed,
                fit,
                !node.is_test,
                node.kind != Kind::Constructor,
                node.kind != Kind::Module,
                node.file.is_some(),
            )
        };
        let found = best(
            qualified
                .chain(whole)
                .filter(|&(node, ..)| is_wanted(node))
                .collect(),
            standing,
        );
        match qualifiers {
            // A receiver, as in `self.save` or `c.JSON`, says only that it is a member.
            [receiver] if found.is_empty() && self.is_variable(receiver) => {
                let members = self.definitions_named(last).filter(|&node| {
                    is_wanted(node) && self[node].name_start > 0 && self[node].kind.is_callable()
                });
                best(members.collect(), |&node| {
                    (self[node].name() == last, !self[node].is_test)
                })
            }
            [.., owner] if found.is_empty() => self.inherited(owner, last),
            _ => found.into_iter().map(|(node, ..)| node).collect(),
        }
    }

    /// Whether a word can only be a variable: it is no type, module or package.
    fn is_variable(&self, word: &str) -> bool {
        let is_module = || {
            self.files()
                .any(|(_, path)| path.split(['/', '.']).any(|segment| segment == word))
        };
        let is_scope = |node: NodeId| {
            self[node].name() == word && (self[node].kind.is_type() || !self[node].kind.is_code())
        };
        word.starts_with(char::is_lowercase)
            && !self.definitions_named(word).any(is_scope)
            && !is_module()
    }

    /// How well `qualifiers` describe where a node is: they must occur in its path and owners, in order.
    fn qualifies(&self, node: NodeId, qualifiers: &[&str]) -> Option<Fit> {
        let node = &self[node];
        let (path, owner) = (
            self.path(node.file),
            node.qualified_name.get(..node.name_start as usize)?,
        );
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let place = || {
            stem.split('/')
                .chain(owner.split('.'))
                .filter(|segment| !segment.is_empty())
        };
        let occurs = |is_same: fn(&str, &str) -> bool| {
            let mut place = place();
            qualifiers
                .iter()
                .all(|qualifier| place.any(|segment| is_same(segment, qualifier)))
        };
        let names_owner = qualifiers.is_empty()
            || owner.is_empty()
            || place().next_back() == qualifiers.last().copied();
        match occurs(|segment, qualifier| segment == qualifier) {
            true if names_owner => Some(Fit::Direct),
            true => Some(Fit::Around),
            false => {
                occurs(|segment, qualifier| fold(segment).replace('-', "_") == fold(qualifier))
                    .then_some(Fit::Folded)
            }
        }
    }

    /// The member `name` of the nearest supertype of `owner` that has one.
    fn inherited(&self, owner: &str, name: &str) -> Vec<NodeId> {
        let mut types: Vec<_> = self
            .definitions_named(owner)
            .filter(|&node| self[node].kind.is_type())
            .collect();
        let (mut next, mut seen) = (0, types.iter().copied().collect::<FxHashSet<_>>());
        while let Some(&ty) = types.get(next) {
            let members = self.outgoing(ty).filter(|(member, edge)| {
                edge.relation == Relation::Contains && self[*member].name() == name
            });
            let members: Vec<_> = members.map(|(member, _)| member).collect();
            if !members.is_empty() {
                return members;
            }
            let bases = self
                .outgoing(ty)
                .filter(|(_, edge)| edge.relation == Relation::Inherits);
            types.extend(
                bases
                    .map(|(base, _)| base)
                    .filter(|&base| seen.insert(base)),
            );
            next += 1;
        }
        Vec::new()
    }

    /// What `name` means, or else the answer that says what comes near.
    pub(super) fn require(&self, name: &str, budget: Budget) -> Result<Vec<NodeId>, Answer> {
        within_limit(name, "name", budget)?;
        let found = self.resolve(name);
        if !found.is_empty() {
            return Ok(found);
        }
        let name = &name[..name.floor_char_boundary(MAX_COMPARED)];
        let last = name
            .trim_end_matches("()")
            .rsplit(['.', ':', '/'])
            .next()
            .unwrap_or(name);
        let wanted = fold(last);
        let tolerance = (wanted.len() / 4).clamp(1, 3);
        let spelled_alike = self.node_ids().filter_map(|id| {
            let node = &self[id];
            let is_candidate =
                node.kind.is_code() && node.name().len().abs_diff(last.len()) <= tolerance;
            let distance =
                is_candidate.then(|| strsim::osa_distance(&fold(node.name()), &wanted))?;
            (distance <= tolerance).then_some((distance, node.is_test, id))
        });
        let mut spelled_alike: Vec<_> = spelled_alike.collect();
        spelled_alike.sort_unstable();
        let mut near: Vec<_> = spelled_alike
            .into_iter()
            .take(NEAR_MATCHES / 2)
            .map(|(.., node)| node)
            .collect();
        for hit in self.hits(name, &Walk::default()) {
            if near.len() < NEAR_MATCHES && !near.contains(&hit) {
                near.push(hit);
            }
        }
        let advice = if near.is_empty() {
            "Search the source as text instead."
        } else {
            "Near matches:"
        };
        let section = Section::new(
            "near_matches",
            format!(
                "Nothing in the graph is named `{}`. {advice}",
                name.escape_debug()
            ),
        );
        let mut answer =
            Answer::new([section.listing(near, budget, |node| self.summary_row(node))]);
        answer.found = false;
        Err(answer.fit(budget))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Only if letter case is ignored.
    Folded,
    /// They name what is around its owner, but not the owner.
    Around,
    Direct,
}

/// The items whose standing is highest.
fn best<T, S: Ord>(mut items: Vec<T>, standing: impl Fn(&T) -> S) -> Vec<T> {
    let highest = items.iter().map(&standing).max();
    items.retain(|item| Some(standing(item)) == highest);
    items
}
