//! Divides the product's files into packages and main folders, and puts those in layers.
//!
//! The files start as one part. The largest part is split into its subfolders for as long as it holds over a third of
//! the code, or is only a folder of packages. Uses between files then give the dependencies between parts. Where two
//! parts use each other, the heavier direction counts, so the parts fall into layers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::codebase::Codebase;
use super::edges::owner;
use super::purpose::{is_manifest, purpose};
use crate::graph::{FileId, Graph, Kind, NodeId, Relation};
use crate::text::files::file_name;

/// Splitting stops at about this many parts.
const ENOUGH_PARTS: usize = 24;
/// A flat folder with more files than this stays one part.
const MAX_MODULES: usize = 60;
const KEY_DEFINITIONS: usize = 3;
const MAIN_FOLDERS: usize = 4;

/// A package or a folder of product code, without those of its subfolders that are parts themselves.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Part {
    /// Its path with a closing `/`. That is empty for the root, and a file's path if a flat folder was split.
    pub path: String,
    /// How many source files it has.
    pub files: usize,
    /// How many lines they have.
    pub lines: usize,
    /// The language of most of them.
    pub language: &'static str,
    /// The names of its largest subfolders.
    pub folders: Vec<String>,
    /// What its manifest, its root module or its README says that it is for. May be empty.
    pub purpose: String,
    /// The definitions that the rest of the product uses most.
    pub key_definitions: Vec<NodeId>,
    /// The parts that it uses, by their positions in the overview, the most used first.
    pub uses: Vec<usize>,
    /// 0 if it builds on no other part, and otherwise above the main parts in its language that it builds on.
    pub layer: usize,
}

pub struct SourceFile<'g> {
    pub id: FileId,
    pub path: &'g str,
    pub language: &'static str,
    pub lines: usize,
}

type Groups<'a> = BTreeMap<&'a str, Vec<&'a SourceFile<'a>>>;

fn size(files: &[&SourceFile<'_>]) -> usize {
    files.iter().map(|file| file.lines).sum()
}

/// The files of a folder by its subfolders. Those that are directly in it stay under `folder`.
fn subfolders<'a>(folder: &'a str, files: &[&'a SourceFile<'a>]) -> Groups<'a> {
    let mut groups = Groups::new();
    for &file in files {
        let end = file.path[folder.len()..]
            .find('/')
            .map_or(0, |slash| slash + 1);
        groups
            .entry(&file.path[..folder.len() + end])
            .or_default()
            .push(file);
    }
    groups
}

/// The subfolders of a folder, or of the first below it that has more than one thing in it.
fn branches<'a>(mut folder: &'a str, files: &[&'a SourceFile<'a>]) -> (&'a str, Groups<'a>) {
    loop {
        let groups = subfolders(folder, files);
        match groups.first_key_value() {
            Some((&only, _)) if groups.len() == 1 && only != folder => folder = only,
            _ => return (folder, groups),
        }
    }
}

fn split<'a>(product: &'a [SourceFile<'a>], packages: &FxHashSet<&str>) -> Groups<'a> {
    let all: Vec<_> = product.iter().collect();
    let total = size(&all);
    let mut open = Groups::from([("", all)]);
    let mut closed = Groups::new();
    while let Some(folder) = open
        .iter()
        .max_by_key(|(_, files)| size(files))
        .map(|(&folder, _)| folder)
    {
        let files = open.remove(folder).unwrap_or_default();
        let count = open.len() + closed.len();
        let (inner, mut groups) = branches(folder, &files);
        // A package is the unit that its authors think in, so it stays whole for longer.
        let parts_of_total = match (packages.contains(folder), count) {
            (true, _) => 2,
            (false, ..6) => 6,
            (false, _) => 3,
        };
        let is_large = size(&files) * parts_of_total > total;
        let holds_packages = groups
            .keys()
            .filter(|group| packages.contains(*group))
            .count()
            > 1;
        if count >= ENOUGH_PARTS || !is_large && !holds_packages {
            closed.insert(folder, files);
            continue;
        }
        let own = groups.remove(inner).unwrap_or_default();
        let name = if groups.is_empty() && !folder.is_empty() {
            folder
        } else {
            inner
        };
        open.extend(groups);
        // Where most of the code is in one flat folder, its files are its modules.
        if size(&own) * 2 > total && own.len() <= MAX_MODULES {
            closed.extend(own.into_iter().map(|file| (file.path, vec![file])));
        } else if !own.is_empty() {
            closed.insert(name, own);
        }
    }
    closed
}

/// The largest first. `paths` are those of all the project's files.
pub fn parts(codebase: Codebase<'_>, product: &[SourceFile<'_>], paths: &[&str]) -> Vec<Part> {
    let graph = codebase.graph;
    let manifests = paths.iter().filter(|path| is_manifest(path));
    let packages = manifests.map(|path| &path[..path.rfind('/').map_or(0, |slash| slash + 1)]);
    let mut groups: Vec<_> = split(product, &packages.collect()).into_iter().collect();
    groups.sort_by_key(|(_, files)| Reverse(size(files)));
    let Uses { between, of_node } = uses(graph, &groups);

    let mut parts = Vec::new();
    for (position, (path, files)) in groups.iter().enumerate() {
        let used: Vec<_> = between
            .iter()
            .filter(|((from, _), _)| *from == position)
            .collect();
        // A stray use is no dependency worth knowing of.
        let least = used.first().map_or(0, |(_, weight)| weight / 16);
        let used = used.into_iter().filter(|(_, weight)| *weight > least);
        parts.push(Part {
            path: (*path).into(),
            files: files.len(),
            lines: size(files),
            language: main_language(files),
            folders: main_folders(path, files),
            purpose: if path.is_empty() {
                String::new()
            } else {
                purpose(codebase, path, files.iter().map(|file| file.id))
            },
            key_definitions: key_definitions(graph, files, &of_node),
            uses: used.map(|&((_, to), _)| to).collect(),
            layer: 0,
        });
    }
    set_layers(&mut parts, &between);
    // What several parts say alike, but for their own names, came from a template.
    let template = |part: &Part| {
        let name = file_name(part.path.trim_end_matches('/'));
        part.purpose.replace(name, "")
    };
    let templates: Vec<_> = parts.iter().map(template).collect();
    for (part, own) in parts.iter_mut().zip(&templates) {
        if templates.iter().filter(|other| *other == own).count() > 1 {
            part.purpose.clear();
        }
    }
    parts
}

struct Uses {
    /// How often one part uses another, the most first.
    between: Vec<((usize, usize), usize)>,
    of_node: FxHashMap<NodeId, usize>,
}

fn uses(graph: &Graph, groups: &[(&str, Vec<&SourceFile<'_>>)]) -> Uses {
    let mut part_of = FxHashMap::default();
    for (position, (_, files)) in groups.iter().enumerate() {
        part_of.extend(files.iter().map(|file| (file.id, position)));
    }
    let part = |node: NodeId| part_of.get(&graph[node].file?).copied();
    let mut between = FxHashMap::<(usize, usize), usize>::default();
    let mut of_node = FxHashMap::<NodeId, usize>::default();
    for (source, target, edge) in graph.edges() {
        if edge.is_use()
            && !graph[source].is_test
            && let (Some(from), Some(to)) = (part(source), part(target))
        {
            // A use from another part says more about what a part is for.
            *of_node.entry(type_or_self(graph, target)).or_default() +=
                if from == to { 1 } else { 3 };
            if from != to && edge.relation != Relation::Overrides {
                *between.entry((from, to)).or_default() += 1;
            }
        }
    }
    let mut between: Vec<_> = between.into_iter().collect();
    between.sort_by_key(|&(ends, weight)| (Reverse(weight), ends));
    Uses { between, of_node }
}

fn main_language(files: &[&SourceFile<'_>]) -> &'static str {
    let mut lines = BTreeMap::<&str, usize>::new();
    for file in files {
        *lines.entry(file.language).or_default() += file.lines;
    }
    let main = lines.into_iter().max_by_key(|&(_, lines)| lines);
    main.map_or("", |(language, _)| language)
}

/// The same for languages that one program mixes.
pub fn family(language: &str) -> &str {
    match language {
        "TypeScript" | "Vue" | "Svelte" | "Astro" => "JavaScript",
        "Kotlin" | "Scala" => "Java",
        "C++" => "C",
        other => other,
    }
}

fn main_folders<'a>(path: &'a str, files: &[&'a SourceFile<'a>]) -> Vec<String> {
    let (mut folder, mut groups) = branches(path, files);
    // What is beside `src/` is only its setup.
    if let Some((&main, inside)) = groups
        .iter()
        .find(|(main, inside)| **main != folder && size(inside) * 10 > size(files) * 9)
    {
        (folder, groups) = branches(main, &inside.clone());
    }
    groups.remove(folder);
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, files)| Reverse(size(files)));
    let names = groups
        .iter()
        .map(|(path, _)| path[folder.len()..].trim_end_matches('/').to_owned());
    names.take(MAIN_FOLDERS).collect()
}

/// A use of a method counts for its type.
fn type_or_self(graph: &Graph, node: NodeId) -> NodeId {
    if graph[node].kind != Kind::Method {
        return node;
    }
    owner(graph, node).unwrap_or(node)
}

/// Takes the dependencies from the heaviest down, and leaves out each that would close a cycle. So that not every part
/// is a layer of its own, it also leaves out one that is under a quarter of a part's heaviest, one on a tiny part, and
/// one on another language.
fn set_layers(parts: &mut [Part], weights: &[((usize, usize), usize)]) {
    let total: usize = parts.iter().map(|part| part.lines).sum();
    let mut below = vec![Vec::new(); parts.len()];
    let mut heaviest = vec![0; parts.len()];
    for &((from, to), weight) in weights {
        if parts[to].lines * 80 < total
            || family(parts[from].language) != family(parts[to].language)
        {
            continue;
        }
        heaviest[from] = weight.max(heaviest[from]);
        if weight * 4 >= heaviest[from] && !reaches(&below, to, from) {
            below[from].push(to);
        }
    }
    let mut is_rising = true;
    while std::mem::take(&mut is_rising) {
        for (part, below) in below.iter().enumerate() {
            let layer = below
                .iter()
                .map(|&lower| parts[lower].layer + 1)
                .max()
                .unwrap_or(0);
            is_rising |= layer != parts[part].layer;
            parts[part].layer = layer;
        }
    }
}

fn reaches(below: &[Vec<usize>], from: usize, to: usize) -> bool {
    let mut is_seen = vec![false; below.len()];
    let mut pending = vec![from];
    while let Some(part) = pending.pop() {
        if !std::mem::replace(&mut is_seen[part], true) {
            pending.extend(&below[part]);
        }
    }
    is_seen[to]
}

fn key_definitions(
    graph: &Graph,
    files: &[&SourceFile<'_>],
    uses: &FxHashMap<NodeId, usize>,
) -> Vec<NodeId> {
    let mut nodes: Vec<_> = files
        .iter()
        .flat_map(|file| graph.nodes_in(file.id))
        .collect();
    nodes.retain(|&id| {
        let node = &graph[id];
        (node.kind.is_type() || matches!(node.kind, Kind::Function | Kind::Component))
            && !node.is_test
            && (node.kind.is_type() || node.name().len() == node.qualified_name.len())
            && !node.name().starts_with('_')
            // A function with no name of its own is described in words.
            && !node.name().contains(' ')
    });
    // A large type that is often used says more than a small helper that is used everywhere.
    let weight = |node: NodeId| {
        let length = |node: NodeId| {
            graph[node]
                .lines
                .last
                .saturating_sub(graph[node].lines.first) as usize
        };
        // In Go and Rust, a type's methods are outside its own lines.
        let members = graph
            .outgoing(node)
            .filter(|(_, edge)| edge.relation == Relation::Contains);
        let lines = length(node).max(members.map(|(member, _)| length(member)).sum());
        (uses.get(&node).unwrap_or(&0) + 1) * (lines + 1).isqrt()
    };
    nodes.sort_by_cached_key(|&node| (Reverse(weight(node)), node));
    let mut seen = FxHashSet::default();
    nodes.retain(|&node| seen.insert(graph[node].name()));
    nodes.truncate(KEY_DEFINITIONS);
    nodes
}
