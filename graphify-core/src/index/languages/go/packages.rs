//! Package clauses and imports, and the folders that they name.

use super::{GO, constraints};
use crate::graph::FileId;
use crate::index::facts::{DefId, DefKind};
use crate::index::layout::{Layout, Target};
use crate::index::manifest::Ecosystem;
use crate::index::paths::{ancestors, folder_of, join};
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::Node;

pub fn package(reader: &mut Reader<'_>, node: Node<'_>) {
    if !constraints::is_built(reader.path, node.parent()) {
        reader.mark_conditional();
    }
    reader.document(DefId::FILE, &Doc::above(node, None).0);
    let name = namespace(folder_of(reader.path))
        + if node.first().text().ends_with("_test") {
            " test"
        } else {
            ""
        };
    let declared = node.first().text();
    if declared != "main"
        && !declared.ends_with("_test")
        && folder_of(reader.path).rsplit('/').next() != Some(declared)
    {
        // Importers use this name, and nothing in their import paths says so.
        let def = reader.hidden(DefKind::Alias, declared);
        let package = reader.absolute([&*name]);
        reader.def(def).value = package;
        reader.def(def).is_global = true;
    }
    reader.enter_namespace([&*name], DefKind::Qualifier);
}

/// A package goes by its folder, in a form that no identifier has.
fn namespace(folder: &str) -> String {
    format!("/{folder}")
}

pub fn import(reader: &mut Reader<'_>, node: Node<'_>) {
    let path = node.field("path").first().text();
    let module = reader.module(path);
    reader.import(module, path, node);
    let is_version = |segment: &&str| {
        segment
            .strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let last = path
        .rsplit('/')
        .find(|segment| !is_version(segment))
        .unwrap_or(path);
    let implied = last
        .trim_start_matches("go-")
        .split(['.', '-'])
        .next()
        .unwrap_or(last);
    match node.field("name").text() {
        "." => reader.wildcard(module),
        "" => {
            reader.alias(implied, module);
            // In `k8s.io/api/core/v1` the version is the package's name.
            if let Some(version) = path.rsplit('/').next().filter(is_version) {
                reader.alias(version, module);
            }
        }
        name => reader.alias(name, module),
    }
}

pub fn find_module(layout: &Layout, _importer: FileId, path: &str) -> Option<Target> {
    let within = ancestors(path)
        .filter(|module| !module.is_empty())
        .find_map(|module| {
            join(
                layout.package(Ecosystem::Go, module)?,
                &path[module.len()..],
            )
        });
    // Without a go.mod, or in a vendor folder, a package is at the end of its import path.
    let is_remote = path
        .split('/')
        .next()
        .is_some_and(|host| host.contains('.'));
    let has_no_module = layout.manifests(Ecosystem::Go).next().is_none();
    let tails = path
        .match_indices('/')
        .map(|(slash, _)| path[slash + 1..].to_owned());
    let guesses = [format!("vendor/{path}")]
        .into_iter()
        .chain(tails.filter(|_| is_remote && has_no_module));
    let mut folders = within.into_iter().chain(guesses);
    folders
        .find(|folder| layout.has_folder(folder))
        .map(|folder| Target::namespace(GO.rules.family, [&*namespace(&folder)]))
}

/// Whether an import path is of the standard library, or in a module that a `go.mod` requires.
pub fn is_dependency(layout: &Layout, path: &str) -> bool {
    let host = path.split('/').next().unwrap_or_default();
    let is_standard = !host.contains('.') && layout.package(Ecosystem::Go, host).is_none();
    is_standard || ancestors(path).any(|module| layout.depends_on(Ecosystem::Go, module))
}
