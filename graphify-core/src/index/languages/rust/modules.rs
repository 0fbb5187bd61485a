//! `mod`, `use` and the paths that start at a keyword.

use crate::index::facts::{Expr, ExprId};
use crate::index::link::{Layout, Target, folder_of, join};
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// `crate`, or `super` as the first segment of a path.
pub fn keyword(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    if n.kind() == "crate" {
        return x.module("crate");
    }
    let own = x.own_module();
    x.intern(Expr::Outer(own))
}

/// The last segment of the path `n`, whose earlier ones are `object`.
pub fn segment(x: &mut Reader<'_>, object: ExprId, n: Node<'_>) -> ExprId {
    match n.field("name") {
        name if name.kind() == "super" => x.intern(Expr::Outer(object)),
        name if n.field("path").exists() => x.path(object, name),
        name => x.free_name(name),
    }
}

/// Reads `mod name;`, which `attribute` may point at a file.
pub fn declare(x: &mut Reader<'_>, n: Node<'_>, attribute: Option<Node<'_>>) {
    let name = n.field("name").text();
    let outer = std::iter::successors(Some(n.parent()), |outer| {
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
    let module = x.module(&specifier);
    x.import(module, "", n);
    x.submodule(name, module);
}

/// Reads one tree of a `use` declaration, below `prefix` in the crate `package`.
pub fn import(x: &mut Reader<'_>, prefix: Option<ExprId>, package: &str, n: Node<'_>) {
    let path = if n.kind() == "use_wildcard" {
        n.first()
    } else {
        n.field("path")
    };
    let first = n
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
    match n.kind() {
        "use_list" => n
            .children()
            .for_each(|tree| import(x, prefix, package, tree)),
        "scoped_use_list" => {
            let prefix = path.exists().then(|| resolve(x, prefix, path));
            import(x, prefix, package, n.field("list"));
        }
        "use_wildcard" => {
            let source = resolve(x, prefix, path);
            x.import(source, package, n);
            x.wildcard(source);
        }
        _ => {
            let target = resolve(
                x,
                prefix,
                if n.kind() == "use_as_clause" { path } else { n },
            );
            let outer = n.parent_if("use_list").parent().field("path");
            let name = if n.kind() == "self" {
                outer.field("name").or(outer)
            } else {
                n.field("name").or(n)
            };
            x.import(target, package, n);
            x.alias(n.field("alias").or(name).text(), target);
        }
    }
}

fn resolve(x: &mut Reader<'_>, prefix: Option<ExprId>, n: Node<'_>) -> ExprId {
    let prefix = if n.field("path").exists() {
        Some(resolve(x, prefix, n.field("path")))
    } else {
        prefix
    };
    let name = n.field("name").or(n);
    match (prefix, name.kind()) {
        (Some(prefix), "self" | "") => prefix,
        (Some(prefix), "super") => x.intern(Expr::Outer(prefix)),
        (Some(prefix), _) => x.path_named(prefix, name.text()),
        (None, "self") => x.own_module(),
        (None, "crate" | "super") => keyword(x, name),
        (None, _) => x.lookup(name.text()),
    }
}

pub fn find(layout: &Layout<'_>, importer: u32, specifier: &str) -> Option<Target> {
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
            root => Layout::ancestors(folder)
                .find_map(|folder| layout.first_file(folder, &["/lib.rs", "/main.rs"]))
                .or(Some(Target::File(root))),
        },
    }
}

fn is_entry(path: &str) -> bool {
    path.ends_with("/main.rs") || path.ends_with("/lib.rs") || path.contains("/bin/")
}

/// The library crates of the project, which any file can name.
pub fn crates(layout: &Layout<'_>) -> Vec<(String, Target)> {
    let library = |(folder, manifest): (&str, &Manifest)| {
        let entry = manifest
            .entries
            .first()
            .map_or("src/lib.rs", String::as_str);
        let name = manifest
            .import_name
            .as_ref()
            .unwrap_or(&manifest.name)
            .replace('-', "_");
        Some((name, layout.first_file(&join(folder, entry)?, &[""])?))
    };
    layout
        .manifests(Ecosystem::Cargo)
        .filter_map(library)
        .collect()
}
