//! A project's first page: its main folders in layers, its entry points, and where its tests are.
//!
//! The product's files start as one part. The largest part is split into its subfolders for as long as it holds
//! over a third of the code, or is only a folder of packages. Uses between files then give the dependencies between
//! parts. Where two parts use each other, the heavier direction counts, so the parts fall into layers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::changes::file_node;
use super::codebase::Codebase;
use super::edges::owner;
use super::entry_points::{EntryPoint, entry_points};
use crate::graph::{FileId, Graph, Kind, NodeId, Relation};
use crate::text::TextKind;
use crate::text::files::{file_name, is_auxiliary};

/// Splitting stops at about this many parts.
const ENOUGH_PARTS: usize = 24;
const KEY_DEFINITIONS: usize = 3;

/// What a newcomer needs to know first.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Overview {
    /// The product's packages and main folders, the largest first.
    pub parts: Vec<Part>,
    /// Where it starts to run.
    pub entry_points: Vec<EntryPoint>,
    /// The folders that hold tests, each with its number of test files, the largest first.
    pub test_folders: Vec<(String, usize)>,
}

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
    /// What its README or its root module says that it is for. May be empty.
    pub purpose: String,
    /// The definitions that the rest of the product uses most.
    pub key_definitions: Vec<NodeId>,
    /// The parts that it uses, by their positions in [`Overview::parts`], the most used first.
    pub uses: Vec<usize>,
    /// 0 if it builds on no other part, and otherwise above all those that it builds on.
    pub layer: usize,
}

struct SourceFile<'g> {
    id: FileId,
    path: &'g str,
    lines: usize,
}

pub fn overview(codebase: Codebase<'_>) -> Overview {
    let graph = codebase.graph;
    let mut product = Vec::new();
    let mut test_folders = BTreeMap::<String, usize>::new();
    for (id, path) in graph.files() {
        let Some(node) = file_node(graph, id) else {
            continue;
        };
        let has_code = graph.nodes_in(id).any(|node| graph[node].kind.is_code());
        if TextKind::of(path) != TextKind::Code || !has_code || is_auxiliary(path) {
            continue;
        }
        if graph[node].is_test {
            *test_folders.entry(test_folder(path)).or_default() += 1;
        } else {
            let lines = graph
                .nodes_in(id)
                .map(|node| graph[node].lines)
                .map(|lines| lines.last.max(lines.name));
            let lines = lines.max().unwrap_or(0) as usize;
            product.push(SourceFile { id, path, lines });
        }
    }
    let mut test_folders: Vec<_> = test_folders.into_iter().collect();
    test_folders.sort_by_key(|&(_, count)| Reverse(count));
    Overview {
        parts: parts(graph, &product),
        entry_points: entry_points(codebase),
        test_folders,
    }
}

/// The outermost folder that is named for tests, or a pattern if the tests are beside the code.
fn test_folder(path: &str) -> String {
    let mut end = 0;
    for folder in path
        .split_inclusive('/')
        .filter(|folder| folder.ends_with('/'))
    {
        end += folder.len();
        let name = folder.to_lowercase();
        if ["test", "spec", "e2e"]
            .iter()
            .any(|word| name.contains(word))
        {
            return path[..end].into();
        }
    }
    let extension = path.rsplit('.').next().unwrap_or_default();
    format!("beside the code (.{extension})")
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

fn split<'a>(product: &'a [SourceFile<'a>]) -> Groups<'a> {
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
        let mut groups = subfolders(folder, &files);
        let is_large =
            size(&files) * 3 > total || size(&files) * 8 > total && open.len() + closed.len() < 8;
        let is_container = matches!(
            file_name(folder.trim_end_matches('/')),
            "packages" | "crates" | "apps" | "internal" | "pkg"
        );
        let has_room = open.len() + closed.len() < ENOUGH_PARTS;
        if groups.len() > 1 && !(has_room && (is_large || is_container)) {
            closed.insert(folder, files);
            continue;
        }
        let own = groups.remove(folder).unwrap_or_default();
        open.extend(groups);
        // Where most of the code is in one flat folder, its files are its modules.
        if size(&own) * 2 > total {
            closed.extend(own.into_iter().map(|file| (file.path, vec![file])));
        } else if !own.is_empty() {
            closed.insert(folder, own);
        }
    }
    closed
}

fn parts(graph: &Graph, product: &[SourceFile<'_>]) -> Vec<Part> {
    let mut groups: Vec<_> = split(product).into_iter().collect();
    groups.sort_by_key(|(_, files)| Reverse(size(files)));
    let mut part_of = FxHashMap::default();
    for (position, (_, files)) in groups.iter().enumerate() {
        part_of.extend(files.iter().map(|file| (file.id, position)));
    }
    let part = |node: NodeId| part_of.get(&graph[node].file?).copied();

    let mut weights = FxHashMap::<(usize, usize), usize>::default();
    let mut uses = FxHashMap::<NodeId, usize>::default();
    for (source, target, edge) in graph.edges() {
        if edge.is_use()
            && !graph[source].is_test
            && let (Some(from), Some(to)) = (part(source), part(target))
        {
            // A use from another part says more about what a part is for.
            *uses.entry(type_or_self(graph, target)).or_default() += if from == to { 1 } else { 3 };
            if from != to && edge.relation != Relation::Overrides {
                *weights.entry((from, to)).or_default() += 1;
            }
        }
    }
    let mut weights: Vec<_> = weights.into_iter().collect();
    weights.sort_by_key(|&(ends, weight)| (Reverse(weight), ends));
    let layers = layers(groups.len(), &weights);

    let mut parts = Vec::new();
    for (position, (path, files)) in groups.iter().enumerate() {
        let used = weights.iter().filter(|((from, _), _)| *from == position);
        parts.push(Part {
            path: (*path).into(),
            files: files.len(),
            lines: size(files),
            purpose: purpose(graph, path),
            key_definitions: key_definitions(graph, files, &uses),
            uses: used.map(|&((_, to), _)| to).collect(),
            layer: layers[position],
        });
    }
    parts
}

/// A use of a method counts for its type.
fn type_or_self(graph: &Graph, node: NodeId) -> NodeId {
    if graph[node].kind != Kind::Method {
        return node;
    }
    owner(graph, node).unwrap_or(node)
}

/// Takes the dependencies from the heaviest down, and leaves out each that would close a cycle. One that is under a
/// quarter of a part's heaviest is left out too, or nearly every part would be a layer of its own.
fn layers(count: usize, weights: &[((usize, usize), usize)]) -> Vec<usize> {
    let mut below = vec![Vec::new(); count];
    let mut heaviest = vec![0; count];
    for &((from, to), weight) in weights {
        heaviest[from] = weight.max(heaviest[from]);
        if weight * 4 >= heaviest[from] && !reaches(&below, to, from) {
            below[from].push(to);
        }
    }
    let mut layers = vec![0; count];
    let mut is_rising = true;
    while std::mem::take(&mut is_rising) {
        for part in 0..count {
            let layer = below[part]
                .iter()
                .map(|&lower| layers[lower] + 1)
                .max()
                .unwrap_or(0);
            is_rising |= layer != layers[part];
            layers[part] = layer;
        }
    }
    layers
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
            && !node.name().starts_with('_')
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
    let mut seen = rustc_hash::FxHashSet::default();
    nodes.retain(|&node| seen.insert(graph[node].name()));
    nodes.truncate(KEY_DEFINITIONS);
    nodes
}

fn purpose(graph: &Graph, path: &str) -> String {
    const ROOTS: [&str; 9] = [
        "",
        "__init__.py",
        "mod.rs",
        "lib.rs",
        "src/lib.rs",
        "doc.go",
        "package-info.java",
        "index.ts",
        "README.md",
    ];
    let is_telling = |doc: &&str| {
        let lowered = doc.to_lowercase();
        doc.len() > 8
            && !["copyright", "licen", "http", "!["]
                .iter()
                .any(|word| lowered.contains(word))
    };
    for root in ROOTS {
        let Some(file) = graph.file_id(&format!("{path}{root}")) else {
            continue;
        };
        let described = graph.nodes_in(file).take(2).map(|node| &graph[node]);
        let mut docs = described
            .filter(|node| !node.kind.is_code())
            .map(|node| &*node.doc);
        if let Some(doc) = docs.find(is_telling) {
            return doc.into();
        }
    }
    String::new()
}
