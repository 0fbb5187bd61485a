//! Package clauses and imports, and the folders that they name.

use super::{GO, constraints};
use crate::index::facts::{DefId, Form};
use crate::index::link::{Layout, Target, folder_of, join};
use crate::index::manifest::Ecosystem;
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::Node;

pub fn package(x: &mut Reader<'_>, n: Node<'_>) {
    if !constraints::is_built(x.path, n.parent()) {
        x.mark_conditional();
    }
    x.document(DefId::FILE, &Doc::above(n, None).0);
    let name = namespace(folder_of(x.path))
        + if n.first().text().ends_with("_test") {
            " test"
        } else {
            ""
        };
    let declared = n.first().text();
    if declared != "main"
        && !declared.ends_with("_test")
        && folder_of(x.path).rsplit('/').next() != Some(declared)
    {
        // Importers use this name, and nothing in their import paths says so.
        let (def, package) = (x.hidden(Form::Alias, declared), x.absolute([&*name]));
        x.def(def).value = package;
        x.def(def).is_global = true;
    }
    x.enter_namespace([&*name], Form::Qualifier);
}

/// A package goes by its folder, in a form that no identifier has.
fn namespace(folder: &str) -> String {
    format!("/{folder}")
}

pub fn import(x: &mut Reader<'_>, n: Node<'_>) {
    let path = n.field("path").first().text();
    let module = x.module(path);
    x.import(module, path, n);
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
    match n.field("name").text() {
        "." => x.wildcard(module),
        "" => {
            x.alias(implied, module);
            // In `k8s.io/api/core/v1` the version is the package's name.
            path.rsplit('/')
                .next()
                .filter(is_version)
                .into_iter()
                .for_each(|version| x.alias(version, module));
        }
        name => x.alias(name, module),
    }
}

pub fn find_module(layout: &Layout<'_>, _importer: u32, path: &str) -> Option<Target> {
    let within = Layout::ancestors(path)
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
        .map(|folder| Target::namespace(GO.rules, [&*namespace(&folder)]))
}
