//! Where a project starts to run: what its manifests name, its `main`s, its commands and its routes.

use std::cmp::Reverse;

use super::codebase::{Codebase, read};
use super::keys::key_path;
use super::names::resolve;
use crate::graph::{Graph, Kind, NodeId, Relation, is_test_path};
use crate::text::files::{file_name, is_auxiliary, is_tooling, language};

/// A place where a program starts, or where a library is entered.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The function or the file.
    pub node: NodeId,
    /// How it is known to be one.
    pub kind: EntryKind,
}

/// The kinds of entry point, in the order in which they are listed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum EntryKind {
    /// A manifest installs or starts it as a program of this name.
    Script(String),
    /// A function or a file that is run by convention.
    Main,
    /// The root of a library.
    Library,
    /// A subcommand of a program.
    Command,
    /// A route of a web server.
    Route,
}

pub fn entry_points(codebase: Codebase<'_>) -> Vec<EntryPoint> {
    let graph = codebase.graph;
    let mut entries = scripts(codebase);
    for (id, node) in graph.nodes() {
        if let Some(kind) = kind_of(graph, id)
            && !node.is_test
            && !is_auxiliary(graph.path(node.file))
        {
            entries.push(EntryPoint { node: id, kind });
        }
    }
    // A script that releases the project is no way into it, unless there is no other.
    let is_script = |entry: &EntryPoint| is_tooling(graph.path(graph[entry.node].file));
    if !entries.iter().all(is_script) {
        entries.retain(|entry| !is_script(entry));
    }
    let depth = |node: NodeId| graph.path(graph[node].file).matches('/').count();
    entries.sort_by_cached_key(|entry| {
        (
            entry.kind.clone(),
            depth(entry.node),
            graph[entry.node].kind == Kind::File,
        )
    });
    // One is enough for a file.
    let mut seen = rustc_hash::FxHashSet::default();
    entries.retain(|entry| entry.kind == EntryKind::Route || seen.insert(graph[entry.node].file));
    // Every folder may have an index file. A library's root is the outermost, in a folder with much of the code.
    let product: Vec<_> = graph
        .files()
        .map(|(_, path)| path)
        .filter(|path| !is_test_path(path) && !is_auxiliary(path))
        .collect();
    let size = |node: NodeId| {
        let folder = folder_of(graph.path(graph[node].file));
        // A library in C is entered through its headers.
        let folder = folder.strip_suffix("include/").unwrap_or(folder);
        product
            .iter()
            .filter(|path| path.starts_with(folder))
            .count()
    };
    let mut roots: Vec<&str> = Vec::new();
    entries.retain(|entry| {
        if entry.kind != EntryKind::Library {
            return true;
        }
        let path = graph.path(graph[entry.node].file);
        if roots.iter().any(|root| path.starts_with(root)) {
            return false;
        }
        roots.push(folder_of(path));
        let share = if file_name(path) == "lib.rs" { 40 } else { 5 };
        size(entry.node) * share >= product.len()
    });
    for libraries in entries.chunk_by_mut(|a, b| a.kind == b.kind) {
        if libraries[0].kind == EntryKind::Library {
            libraries.sort_by_cached_key(|entry| Reverse(size(entry.node)));
        }
    }
    entries
}

/// With its closing `/`.
pub fn folder_of(path: &str) -> &str {
    path.strip_suffix(file_name(path)).unwrap_or_default()
}

/// Whether a file's name says that it is run, and nothing in it says otherwise.
fn is_main_file(graph: &Graph, file: NodeId) -> bool {
    let defines = |names: [&str; 2]| {
        let mut nodes = graph[file]
            .file
            .into_iter()
            .flat_map(|file| graph.nodes_in(file));
        nodes.any(|node| names.contains(&&*graph[node].qualified_name))
    };
    let is_imported = || {
        graph.incoming(file).any(|(importer, edge)| {
            edge.relation == Relation::Imports
                && graph[importer].kind == Kind::File
                && language(graph[importer].name()).is_some()
                && !graph[importer].is_test
        })
    };
    match graph[file].name() {
        "__main__.py" | "manage.py" | "Program.cs" | "index.php" | "config.ru" => true,
        "wsgi.py" | "asgi.py" => defines(["application", "app"]),
        "main.py" | "main.js" | "main.ts" | "main.tsx" => !is_imported(),
        _ => false,
    }
}

fn kind_of(graph: &Graph, id: NodeId) -> Option<EntryKind> {
    const LIBRARY_FILES: [&str; 5] = ["lib.rs", "__init__.py", "index.ts", "index.js", "doc.go"];
    let node = &graph[id];
    let path = graph.path(node.file);
    match node.kind {
        kind if kind.is_callable() && matches!(node.name(), "main" | "Main") => {
            let is_free = kind == Kind::Function && node.qualified_name.len() == node.name().len();
            // In Rust, a program's `main` takes nothing.
            let is_other = file_name(path) == "build.rs"
                || path.ends_with(".rs") && !node.signature.contains("main()");
            (is_free && !is_other || node.signature.contains("static")).then_some(EntryKind::Main)
        }
        Kind::Route => Some(EntryKind::Route),
        Kind::File if is_main_file(graph, id) => Some(EntryKind::Main),
        Kind::File if LIBRARY_FILES.contains(&node.name()) && node.lines.last > 1 => {
            Some(EntryKind::Library)
        }
        Kind::File => {
            let folder = path.rsplit('/').nth(1).unwrap_or_default();
            if folder == "include" && path.matches('/').count() == 1 {
                return Some(EntryKind::Library);
            }
            let is_command = matches!(folder, "commands" | "Commands")
                && !node.name().starts_with('_')
                && language(path).is_some();
            is_command.then_some(EntryKind::Command)
        }
        _ => None,
    }
}

/// The programs that pyproject.toml, setup.cfg and package.json install or start.
fn scripts(codebase: Codebase<'_>) -> Vec<EntryPoint> {
    let graph = codebase.graph;
    let mut scripts = Vec::new();
    let is_manifest = |path: &&str| {
        matches!(file_name(path), "pyproject.toml" | "package.json") && !is_auxiliary(path)
    };
    let manifests = graph.files().map(|(_, path)| path).filter(is_manifest);
    for path in manifests.chain(["setup.cfg"]) {
        let text = read(codebase, path).unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        let in_folder =
            |file: &str| format!("{}{}", folder_of(path), file.trim_start_matches("./"));
        for (position, line) in lines.iter().enumerate() {
            let key = key_path(&lines, position);
            let value = line.split_once([':', '=']).map_or("", |(_, value)| value);
            let value = value.trim_matches([' ', '"', '\'', ',']);
            let (name, target) = match key[..] {
                ["bin", name] | [name @ "bin"] => (name.into(), in_folder(value)),
                ["scripts", name] if name.starts_with("start") && value.starts_with("node ") => {
                    let mut arguments = value.split(' ').skip(1);
                    let file = arguments.find(|argument| language(argument).is_some());
                    let Some(file) = file else { continue };
                    (format!("npm run {name}"), in_folder(file))
                }
                [_, .., "scripts" | "console_scripts", name]
                    if file_name(path) != "package.json" =>
                {
                    (name.into(), value.replace(':', "."))
                }
                _ => continue,
            };
            if let Some(&node) = resolve(graph, &target).first()
                && !value.is_empty()
                && !graph[node].is_test
                && graph[node].file.is_some()
            {
                let kind = EntryKind::Script(name);
                scripts.push(EntryPoint { node, kind });
            }
        }
    }
    scripts
}
