//! Package manifests and compiler configurations: names, dependencies, and what imports need of them.

use serde_json::Value;

use super::facts::Facts;
pub use super::facts::{Ecosystem, Manifest};
use crate::graph::Problem;

pub fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    Some(match path.rsplit('/').next()? {
        "Cargo.toml" => Ecosystem::Cargo,
        "composer.json" => Ecosystem::Composer,
        "go.mod" => Ecosystem::Go,
        "pom.xml" => Ecosystem::Maven,
        "package.json" => Ecosystem::Npm,
        #[cfg(feature = "lang-dart")]
        "pubspec.yaml" => Ecosystem::Pub,
        "pyproject.toml" | "requirements.txt" => Ecosystem::Python,
        name if name.ends_with(".json")
            && (name.starts_with("tsconfig") || name == "jsconfig.json") =>
        {
            Ecosystem::Compiler
        }
        _ => return None,
    })
}

pub fn read(ecosystem: Ecosystem, path: &str, source: &str) -> Facts {
    let mut facts = Facts::of_file(path, source.lines().count() as u32);
    let mut manifest = Manifest::new(ecosystem);
    let line_at = |offset: usize| {
        let before = source.as_bytes().get(..offset).unwrap_or_default();
        memchr::memchr_iter(b'\n', before).count() as u32 + 1
    };
    let names = match path.rsplit('.').next() {
        Some("json") => jsonc_parser::parse_to_serde_value(source, &Default::default())
            .map(|document: Value| from_document(&document, &mut manifest))
            .map_err(|error| line_at(error.range().start)),
        Some("toml") => toml::from_str(source)
            .map(|document| from_document(&document, &mut manifest))
            .map_err(|error| line_at(error.span().map_or(0, |span| span.start))),
        #[cfg(feature = "lang-dart")]
        Some("yaml") => serde_yaml::from_str(source)
            .map(|document| from_document(&document, &mut manifest))
            .map_err(|error| error.location().map_or(1, |at| at.line() as u32)),
        Some("xml") => roxmltree::Document::parse(source)
            .map(|pom| maven(&pom, &mut manifest))
            .map_err(|error| error.pos().row),
        Some("mod") => Ok(go_module(source, &mut manifest)),
        _ => Ok(source.lines().map(requirement).collect()),
    };
    match names {
        Ok(names) => manifest.dependencies = with_lines(names, source),
        Err(line) => facts.problem = Some(Problem::SyntaxError(line)),
    }
    facts.manifest = Some(Box::new(manifest));
    facts
}

/// The parsers keep no positions, so a dependency's line is the first that has it as a word.
fn with_lines(mut names: Vec<String>, source: &str) -> Vec<(String, u32)> {
    names.retain(|name| !name.is_empty());
    names.sort();
    names.dedup();
    let is_separator = |letter: char| !letter.is_alphanumeric() && !"-_./@".contains(letter);
    let mut first_lines = rustc_hash::FxHashMap::default();
    for (line, number) in source.lines().zip(1..) {
        for word in line.split(is_separator) {
            first_lines.entry(word).or_insert(number);
        }
    }
    let with_line = |name: String| {
        // Maven writes the artifact of `group:artifact` on a line of its own.
        let word = name.rsplit(':').next().unwrap_or_default();
        let line = first_lines.get(word).copied().unwrap_or(1);
        (name, line)
    };
    names.into_iter().map(with_line).collect()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

fn keys(table: &Value) -> impl Iterator<Item = String> {
    table
        .as_object()
        .into_iter()
        .flat_map(|table| table.keys().cloned())
}

/// Every string in a value, however nested.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(table) => table.values().flat_map(texts).collect(),
        other => text(other).into_iter().collect(),
    }
}

/// Each pattern of a table with each of its paths.
fn aliases(table: &Value) -> Vec<(String, String)> {
    let mut aliases = Vec::new();
    for (pattern, paths) in table.as_object().into_iter().flatten() {
        aliases.extend(texts(paths).into_iter().map(|path| (pattern.clone(), path)));
    }
    aliases
}

/// Fills in `manifest`, and returns the names of its dependencies.
fn from_document(document: &Value, manifest: &mut Manifest) -> Vec<String> {
    let name = [
        &document["name"],
        &document["package"]["name"],
        &document["project"]["name"],
        &document["tool"]["poetry"]["name"],
    ];
    manifest.name = name.into_iter().find_map(text).unwrap_or_default();
    match manifest.ecosystem {
        Ecosystem::Cargo => cargo(document, manifest),
        Ecosystem::Python => pyproject(document),
        Ecosystem::Compiler => compiler_options(document, manifest),
        _ => package_json(document, manifest),
    }
}

fn cargo(document: &Value, manifest: &mut Manifest) -> Vec<String> {
    manifest.import_name = text(&document["lib"]["name"]);
    manifest.entries = texts(&document["lib"]["path"]);
    let targets = document["target"]
        .as_object()
        .into_iter()
        .flat_map(|targets| targets.values());
    let owners = [document, &document["workspace"]]
        .into_iter()
        .chain(targets);
    let tables = owners.flat_map(|owner| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| &owner[key])
    });
    let mut names = Vec::new();
    for (name, source) in tables.filter_map(Value::as_object).flatten() {
        // With `package`, the key is only the name that the code uses.
        if let Some(package) = text(&source["package"]) {
            manifest.aliases.push((name.clone(), package));
        }
        names.push(name.clone());
    }
    names
}

fn pyproject(document: &Value) -> Vec<String> {
    let project = &document["project"];
    let listed = [
        &project["dependencies"],
        &project["optional-dependencies"],
        &document["dependency-groups"],
    ];
    let listed = listed
        .into_iter()
        .flat_map(texts)
        .map(|line| requirement(&line));
    listed
        .chain(keys(&document["tool"]["poetry"]["dependencies"]))
        .collect()
}

fn compiler_options(document: &Value, manifest: &mut Manifest) -> Vec<String> {
    let options = &document["compilerOptions"];
    manifest.set_aliases(aliases(&options["paths"]));
    // A base folder makes every bare specifier a path.
    if let Some(base) = text(&options["baseUrl"]) {
        manifest.alias_base = Some(base);
        manifest.aliases.push(("*".into(), "*".into()));
    }
    manifest.extends = texts(&document["extends"]);
    Vec::new()
}

/// Reads a `package.json`, or a `composer.json` or a `pubspec.yaml`, which are laid out alike.
fn package_json(document: &Value, manifest: &mut Manifest) -> Vec<String> {
    // The patterns of `imports` start with `#`, and those of `exports` with `./`.
    let mut subpaths = aliases(&document["exports"]);
    subpaths.retain(|(pattern, _)| pattern.starts_with("./"));
    manifest.set_aliases([aliases(&document["imports"]), subpaths].concat());
    let exports = match &document["exports"] {
        table if keys(table).any(|key| key.starts_with('.')) => &table["."],
        conditions => conditions,
    };
    let entries = [
        &document["source"],
        exports,
        &document["module"],
        &document["main"],
    ];
    manifest.entries = entries
        .into_iter()
        .flat_map(texts)
        .filter(|entry| !entry.ends_with(".d.ts"))
        .collect();
    let tables = [
        "dependencies",
        "dev_dependencies",
        "devDependencies",
        "peerDependencies",
        "optionalDependencies",
        "require",
        "require-dev",
    ];
    tables
        .into_iter()
        .flat_map(|key| keys(&document[key]))
        .collect()
}

/// `name` of `name[extra]>=1.0`; empty for a comment, an option or a URL.
fn requirement(line: &str) -> String {
    let line = line.trim_start();
    let end = line
        .find(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter))
        .unwrap_or(line.len());
    let is_name = line.starts_with(char::is_alphanumeric) && !line[end..].starts_with([':', '+']);
    if is_name {
        line[..end].to_owned()
    } else {
        String::new()
    }
}

fn go_module(source: &str, manifest: &mut Manifest) -> Vec<String> {
    let mut required = Vec::new();
    let mut is_in_block = false;
    for line in source.lines() {
        let words = line.split_whitespace().map(|word| word.trim_matches('"'));
        let words: Vec<_> = words.collect();
        match words[..] {
            ["module", name, ..] => manifest.name = name.into(),
            ["require", "(", ..] => is_in_block = true,
            [")", ..] => is_in_block = false,
            ["require", name, ..] => required.push(name.into()),
            [name, ..] if is_in_block && !name.starts_with("//") => required.push(name.into()),
            _ => {}
        }
    }
    required
}

fn maven(pom: &roxmltree::Document<'_>, manifest: &mut Manifest) -> Vec<String> {
    manifest.name = coordinates(pom.root_element());
    pom.descendants()
        .filter(|element| element.has_tag_name("dependency"))
        .map(coordinates)
        .collect()
}

/// `group:artifact` of a Maven project or dependency.
fn coordinates(element: roxmltree::Node<'_, '_>) -> String {
    let part = |name| {
        element
            .children()
            .find(|child| child.has_tag_name(name))?
            .text()
    };
    ["groupId", "artifactId"]
        .into_iter()
        .filter_map(part)
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(":")
}
