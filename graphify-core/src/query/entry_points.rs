//! Where a project starts to run: what its manifests name, its `main`s, its commands and its routes.

use super::codebase::{Codebase, read};
use super::keys::key_path;
use super::names::resolve;
use crate::graph::{Graph, Kind, NodeId, is_test_path};
use crate::text::files::{file_name, is_auxiliary};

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
    /// A manifest installs it as a program of this name.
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
    let mut roots: Vec<&str> = Vec::new();
    entries.retain(|entry| {
        if entry.kind != EntryKind::Library {
            return true;
        }
        let path = graph.path(graph[entry.node].file);
        let folder = path.strip_suffix(file_name(path)).unwrap_or_default();
        if roots.iter().any(|root| folder.starts_with(root)) {
            return false;
        }
        roots.push(folder);
        let size = product
            .iter()
            .filter(|path| path.starts_with(folder))
            .count();
        file_name(path) == "lib.rs" || size * 5 >= product.len()
    });
    entries
}

fn kind_of(graph: &Graph, id: NodeId) -> Option<EntryKind> {
    const MAIN_FILES: [&str; 10] = [
        "__main__.py",
        "manage.py",
        "wsgi.py",
        "asgi.py",
        "main.py",
        "main.js",
        "main.ts",
        "main.tsx",
        "Program.cs",
        "index.php",
    ];
    const LIBRARY_FILES: [&str; 5] = ["lib.rs", "__init__.py", "index.ts", "index.js", "doc.go"];
    let node = &graph[id];
    let path = graph.path(node.file);
    match node.kind {
        kind if kind.is_callable() && matches!(node.name(), "main" | "Main") => {
            let is_free = kind == Kind::Function && node.qualified_name.len() == node.name().len();
            let is_build_script = file_name(path) == "build.rs";
            (is_free && !is_build_script || node.signature.contains("static"))
                .then_some(EntryKind::Main)
        }
        Kind::Route => Some(EntryKind::Route),
        Kind::File if MAIN_FILES.contains(&node.name()) => Some(EntryKind::Main),
        Kind::File if LIBRARY_FILES.contains(&node.name()) && node.lines.last > 1 => {
            Some(EntryKind::Library)
        }
        Kind::File => {
            let folder = path.rsplit('/').nth(1).unwrap_or_default();
            let is_command =
                matches!(folder, "commands" | "Commands" | "cmd") && !node.name().starts_with('_');
            is_command.then_some(EntryKind::Command)
        }
        _ => None,
    }
}

/// The programs that pyproject.toml, setup.cfg and package.json install.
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
        let folder = path.strip_suffix(file_name(path)).unwrap_or_default();
        for (position, line) in lines.iter().enumerate() {
            let key = key_path(&lines, position);
            let value = line.split_once([':', '=']).map_or("", |(_, value)| value);
            let value = value.trim_matches([' ', '"', '\'', ',']);
            let (name, target) = match key[..] {
                ["bin", name] | [name @ "bin"] => {
                    (name, format!("{folder}{}", value.trim_start_matches("./")))
                }
                [_, .., "scripts" | "console_scripts", name] => (name, value.replace(':', ".")),
                _ => continue,
            };
            if let Some(&node) = resolve(graph, &target).first()
                && !value.is_empty()
                && !graph[node].is_test
            {
                let kind = EntryKind::Script(name.into());
                scripts.push(EntryPoint { node, kind });
            }
        }
    }
    scripts
}
