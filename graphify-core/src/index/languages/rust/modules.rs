//! `mod`, `use` and the paths that start at a keyword.

use crate::graph::FileId;
use crate::index::facts::{Expr, ExprId};
use crate::index::layout::{Layout, Target};
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::paths::{ancestors, folder_of, join};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// `crate`, or `super` as the first segment of a path.
pub fn keyword(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    if node.kind() == "crate" {
        return reader.module("crate");
    }
    let own = reader.own_module();
    reader.intern(Expr::Outer(own))
}

/// The last segment of the path `node`, whose earlier ones are `object`.
pub fn segment(reader: &mut Reader<'_>, object: ExprId, node: Node<'_>) -> ExprId {
    match node.field("name") {
        name if name.kind() == "super" => reader.intern(Expr::Outer(object)),
        name if node.field("path").exists() => reader.path(object, name),
        name => reader.free_name(name),
    }
}

/// Reads `mod name;`, which `attribute` may point at a file.
pub fn declare(reader: &mut Reader<'_>, node: Node<'_>, attribute: Option<Node<'_>>) {
    let name = node.field("name").text();
    let outer = std::iter::successors(Some(node.parent()), |outer| {
        outer.exists().then(|| outer.parent())
    });
    let inline = outer
        .filter(|outer| outer.kind() == "mod_item")
        .map(|outer| outer.field("name").text());
    let specifier = match attribute {
        Some(attribute) => format!("path {}", attribute.field("value").first().text()),
        None => format!(
            "mod {}",
            inline.fold(
                name.trim_start_matches("r#").to_owned(),
                |path, outer| format!("{outer}/{path}")
            )
        ),
    };
    let module = reader.module(&specifier);
    reader.import(module, "", node);
    reader.submodule(name, module);
}

/// Reads one tree of a `use` declaration, below `prefix` in the crate `package`.
pub fn import(reader: &mut Reader<'_>, prefix: Option<ExprId>, package: &str, node: Node<'_>) {
    let path = if node.kind() == "use_wildcard" {
        node.first()
    } else {
        node.field("path")
    };
    let first = node
        .text()
        .trim_start_matches(':')
        .split([':', ' '])
        .next()
        .unwrap_or_default();
    let package = match first {
        _ if prefix.is_some() => package,
        "crate" | "self" | "super" => "",
        first => first,
    };
    match node.kind() {
        "use_list" => {
            for tree in node.children() {
                import(reader, prefix, package, tree);
            }
        }
        "scoped_use_list" => {
            let prefix = path.exists().then(|| resolve(reader, prefix, path));
            import(reader, prefix, package, node.field("list"));
        }
        "use_wildcard" => {
            let source = resolve(reader, prefix, path);
            reader.import(source, package, node);
            reader.wildcard(source);
        }
        _ => {
            let target = resolve(
                reader,
                prefix,
                if node.kind() == "use_as_clause" {
                    path
                } else {
                    node
                },
            );
            let outer = node.parent_if("use_list").parent().field("path");
            let name = if node.kind() == "self" {
                outer.field("name").or(outer)
            } else {
                node.field("name").or(node)
            };
            reader.import(target, package, node);
            reader.alias(node.field("alias").or(name).text(), target);
        }
    }
}

fn resolve(reader: &mut Reader<'_>, prefix: Option<ExprId>, node: Node<'_>) -> ExprId {
    let prefix = if node.field("path").exists() {
        Some(resolve(reader, prefix, node.field("path")))
    } else {
        prefix
    };
    let name = node.field("name").or(node);
    match (prefix, name.kind()) {
        (Some(prefix), "self" | "") => prefix,
        (Some(prefix), "super") => reader.intern(Expr::Outer(prefix)),
        (Some(prefix), _) => reader.path_named(prefix, name.text()),
        (None, "self") => reader.own_module(),
        (None, "crate" | "super") => keyword(reader, name),
        (None, _) => reader.lookup(name.text()),
    }
}

pub fn find(layout: &Layout, importer: FileId, specifier: &str) -> Option<Target> {
    let path = layout.path(importer);
    let folder = folder_of(path);
    match specifier.split_once(' ') {
        Some(("path", relative)) => layout.first_file(&join(folder, relative)?, &[""]),
        Some((_, name)) => {
            // Below `a.rs` comes `a/`, unless that file is the root of a crate.
            let is_root = ["/mod.rs", "/lib.rs", "/main.rs"]
                .iter()
                .any(|root| format!("/{path}").ends_with(root));
            let bases = (!is_root)
                .then(|| path.trim_end_matches(".rs"))
                .into_iter()
                .chain([folder]);
            bases
                .filter_map(|base| join(base, name))
                .find_map(|stem| layout.first_file(&stem, &[".rs", "/mod.rs"]))
        }
        None => match layout.outermost_module(importer) {
            root if is_entry(layout.path(root)) => Some(Target::File(root)),
            // A file that no `mod` reaches, such as one that a macro declares, belongs to the crate around it.
            root => ancestors(folder)
                .find_map(|folder| layout.first_file(folder, &["/lib.rs", "/main.rs"]))
                .or(Some(Target::File(root))),
        },
    }
}

fn is_entry(path: &str) -> bool {
    path.ends_with("/main.rs") || path.ends_with("/lib.rs") || path.contains("/bin/")
}

/// The library crates of the project, by each name that a file can call them.
pub fn crates(layout: &Layout) -> Vec<(String, Target)> {
    let mut crates = Vec::new();
    for (folder, manifest) in layout.manifests(Ecosystem::Cargo) {
        let own_name = manifest.import_name.as_ref().unwrap_or(&manifest.name);
        if let Some(root) = library_root(layout, folder, manifest) {
            crates.push((own_name.replace('-', "_"), root));
        }
        for (name, package) in &manifest.aliases {
            if let Some(root) = renamed_root(layout, package) {
                crates.push((name.replace('-', "_"), root));
            }
        }
    }
    crates
}

fn library_root(layout: &Layout, folder: &str, manifest: &Manifest) -> Option<Target> {
    let entry = manifest
        .entries
        .first()
        .map_or("src/lib.rs", String::as_str);
    layout.first_file(&join(folder, entry)?, &[""])
}

/// The root of a package that a dependency names with `package = ".."`.
fn renamed_root(layout: &Layout, package: &str) -> Option<Target> {
    let folder = layout.package(Ecosystem::Cargo, package)?;
    let (_, manifest) = layout.manifest(layout.first_file(folder, &["/Cargo.toml"])?)?;
    library_root(layout, folder, manifest)
}

/// Whether a crate comes with the compiler, or is one that a `Cargo.toml` depends on.
pub fn is_dependency(layout: &Layout, name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc" | "proc_macro" | "test")
        || layout.depends_on(Ecosystem::Cargo, name)
        || layout.depends_on(Ecosystem::Cargo, &name.replace('_', "-"))
}
