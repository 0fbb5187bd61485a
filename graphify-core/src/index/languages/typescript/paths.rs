//! Finds the file that an import specifier names.

use crate::graph::FileId;
use crate::index::layout::{Layout, Target};
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::paths::{ancestors, folder_of, join};

/// How far a chain of `extends` is followed; a cycle has no other end.
const MAX_CHAIN: usize = 64;

const ENDINGS: [&str; 16] = [
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    ".mts",
    ".mjs",
    ".cts",
    ".cjs",
    ".d.ts",
    "",
    "/index.ts",
    "/index.tsx",
    "/index.js",
    "/index.jsx",
    "/index.mjs",
    "/index.d.ts",
];

/// The package that a specifier such as `@scope/name/sub` names; empty for a path.
pub fn package_of(specifier: &str) -> &str {
    let segments = if specifier.starts_with('@') { 2 } else { 1 };
    let end = specifier
        .match_indices('/')
        .nth(segments - 1)
        .map_or(specifier.len(), |(end, _)| end);
    if specifier.starts_with(['.', '/']) {
        ""
    } else {
        &specifier[..end]
    }
}

pub fn find(layout: &Layout<'_>, importer: FileId, specifier: &str) -> Option<Target> {
    let file = |folder: &str, relative: &str| {
        let path = join(folder, relative)?;
        if matches!(relative.rsplit('/').next(), Some("" | "." | "..")) {
            return layout.first_file(&format!("{path}/index"), &ENDINGS);
        }
        // TypeScript sources are imported by the name of the file they compile to.
        let stem = [".js", ".jsx", ".mjs", ".cjs"]
            .iter()
            .find_map(|ending| path.strip_suffix(ending));
        layout
            .first_file(&path, &ENDINGS)
            .or_else(|| layout.first_file(stem?, &ENDINGS))
    };
    let entry = |package: &str| {
        let manifest = layout
            .first_file(package, &["/package.json"])
            .and_then(|file| layout.manifest(file));
        let mut entries = manifest
            .iter()
            .flat_map(|(_, manifest)| &manifest.entries)
            .map(String::as_str);
        entries
            .find_map(|entry| file(package, entry))
            .or_else(|| file(package, "src"))
            .or_else(|| file(package, ""))
    };
    let folder = folder_of(layout.path(importer));
    if specifier.starts_with('.') {
        return file(folder, specifier).or_else(|| entry(&join(folder, specifier)?));
    }
    let configurations = configurations(layout, folder, specifier.starts_with('#'));
    // A configuration without a base folder has that of the one it extends.
    let inherited = configurations
        .iter()
        .find_map(|(folder, own)| join(folder, own.alias_base.as_ref()?));
    let aliased = configurations.iter().find_map(|&(folder, own)| {
        let base = inherited
            .as_deref()
            .filter(|_| own.ecosystem == Ecosystem::Compiler)
            .unwrap_or(folder);
        own.aliased(specifier).find_map(|path| file(base, &path))
    });
    aliased.or_else(|| {
        let name = package_of(specifier);
        let package = layout.package(Ecosystem::Npm, name)?;
        match specifier[name.len()..].trim_start_matches('/') {
            "" => entry(package),
            rest => file(package, rest).or_else(|| file(&join(package, "src")?, rest)),
        }
    })
}

/// The nearest compiler configuration and those that it extends, each with its folder.
fn configurations<'a>(
    layout: &Layout<'a>,
    folder: &str,
    of_package_too: bool,
) -> Vec<(&'a str, &'a Manifest)> {
    let names = ["/tsconfig.json", "/tsconfig.app.json", "/jsconfig.json"];
    let configs = |folder| names.map(|name| layout.first_file(folder, &[name]));
    let nearest = ancestors(folder)
        .map(configs)
        .find(|found| found.iter().any(Option::is_some));
    let mut pending: Vec<_> = nearest.into_iter().flatten().flatten().rev().collect();
    if of_package_too {
        pending.extend(
            ancestors(folder).find_map(|folder| layout.first_file(folder, &["/package.json"])),
        );
    }
    let mut chain = Vec::new();
    while chain.len() < MAX_CHAIN
        && let Some(config) = pending.pop()
    {
        let Some((folder, manifest)) = layout.manifest(config) else {
            continue;
        };
        chain.push((folder, manifest));
        let extended = manifest
            .extends
            .iter()
            .filter_map(|path| join(folder, path));
        pending.extend(extended.filter_map(|path| layout.first_file(&path, &["", ".json"])));
    }
    chain
}
