//! Imports, and the files that they name.

use super::{PYTHON, fixtures};
use crate::graph::FileId;
use crate::index::layout::{Layout, Target};
use crate::index::paths::{ancestors, folder_of, join};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// A package is looked for in this many folders of its name, the nearest first.
const MAX_NAMESAKES: usize = 32;

pub fn import(reader: &mut Reader<'_>, node: Node<'_>) {
    let from = node.field("module_name").text();
    let package = |module: &'_ str| module.split('.').next().unwrap_or_default().to_owned();
    if node.has("wildcard_import") {
        let module = reader.module(from);
        reader.wildcard(module);
        reader.import(module, &package(from), node);
    }
    for imported in node.fields("name") {
        let name = imported.field("name").or(imported).text();
        let alias = imported.field("alias");
        if from.is_empty() {
            let module = reader.module(name);
            let top = reader.module(&package(name));
            reader.import(module, &package(name), imported);
            if alias.exists() {
                reader.alias(alias.text(), module)
            } else {
                reader.alias(&package(name), top)
            }
        } else {
            let module = reader.module(from);
            let target = reader.member_named(module, name);
            reader.import(target, &package(from), imported);
            reader.alias(alias.or(imported).text(), target);
        }
    }
}

pub fn find_module(layout: &Layout, importer: FileId, specifier: &str) -> Option<Target> {
    if specifier == fixtures::CONFTEST {
        return fixtures::conftest_above(layout, importer);
    }
    let name = specifier.trim_start_matches('.');
    let relative = name.replace('.', "/");
    let below = |base: &str| {
        let path = join(base, &relative)?;
        let file = layout.first_file(&path, &["/__init__.py", ".py", "/__init__.pyi", ".pyi"]);
        file.or_else(|| {
            layout
                .has_folder(&path)
                .then(|| Target::folder(PYTHON.rules.family, &path))
        })
    };
    let folder = folder_of(layout.path(importer));
    if let Some(levels) = (specifier.len() - name.len()).checked_sub(1) {
        return below(&join(folder, &"../".repeat(levels))?);
    }
    // A package's own folder is not on the import path: there, `import json` is not its json.py.
    let is_package = |folder: &str| layout.first_file(folder, &["/__init__.py"]).is_some();
    let roots = ancestors(folder).filter(|folder| !is_package(folder));
    let near = roots
        .flat_map(|root| [below(root), join(root, "src").and_then(|root| below(&root))])
        .flatten();
    let top = name.split('.').next().unwrap_or_default();
    let packages = layout
        .folders_named(top, importer)
        .take(MAX_NAMESAKES)
        .filter(|package| is_package(package));
    let far = packages
        .map(folder_of)
        .filter(|root| !is_package(root))
        .filter_map(below);
    let mut found = near.chain(far).peekable();
    let first = found.peek().copied();
    found
        .find(|target| matches!(target, Target::File(_)))
        .or(first)
}
