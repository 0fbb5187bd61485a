//! Reads import aliases from the configuration of a bundler or a framework, without running it.
//!
//! A path is taken to be the strings in its expression, joined: `path.resolve(__dirname, "src", "ui")`
//! and `fileURLToPath(new URL("./src/ui", import.meta.url))` both give `src/ui`. A wrong guess names no
//! file, and so makes no edge.

use super::syntax::{bare, callee_name};
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::syntax::Node;

/// The stems of such files, from the folder of their package.
const CONFIGS: [&str; 18] = [
    "vite.config",
    "vitest.config",
    "electron.vite.config",
    "vue.config",
    "nuxt.config",
    "svelte.config",
    "astro.config",
    "webpack.config",
    "webpack.common",
    "webpack.base",
    "build/webpack.base.conf",
    "build/webpack.config",
    "config/webpack.config",
    "craco.config",
    "babel.config",
    "rollup.config",
    "rsbuild.config",
    "rspack.config",
];

/// How many constants are followed from a path, as in `const src = resolve(root, "src")`.
const MAX_STEPS: usize = 3;
/// An expression with more strings and constants than this is no path.
const MAX_SEGMENTS: usize = 8;

/// What the file at `path` says about imports, if it is a configuration.
pub fn read(path: &str, program: Node<'_>) -> Option<Manifest> {
    let (stem, _) = path.rsplit_once('.')?;
    let is_at_end = |config: &str| {
        let folder = stem.strip_suffix(config);
        folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    if !CONFIGS.into_iter().any(is_at_end) {
        return None;
    }

    let mut config = Config {
        constants: program
            .descendants()
            .filter(|node| node.kind() == "variable_declarator")
            .map(|declarator| (declarator.field("name").text(), declarator.field("value")))
            .collect(),
        aliases: Vec::new(),
    };
    let mut manifest = Manifest::new(Ecosystem::Bundler);
    for node in program.descendants() {
        let (name, value) = match node.kind() {
            "pair" => (unquoted(node.field("key")), node.field("value")),
            "shorthand_property_identifier" => (node.text(), node),
            "assignment_expression" => {
                let name = node.field("left").field("property").text();
                (name, node.field("right"))
            }
            // webpack-chain's `config.resolve.alias.set("@", path)`
            "call_expression" if callee_name(node) == "set" && starts_at_alias(node) => {
                let arguments = node.field("arguments");
                config.add_alias(unquoted(arguments.first()), arguments.nth(1));
                continue;
            }
            _ => continue,
        };
        match name {
            "alias" => config.add_aliases(value),
            "srcDir" => {
                config.add_alias("~", value);
                config.add_alias("@", value);
            }
            "pathPrefix" => manifest.has_flat_components |= value.kind() == "false",
            "dirs" => {
                let folders = value.children().map(|folder| config.path(folder, 0));
                manifest.auto_imports.extend(folders);
            }
            _ => {}
        }
    }
    manifest.set_aliases(config.aliases);
    Some(manifest)
}

fn unquoted(node: Node<'_>) -> &str {
    node.text().trim_matches(['"', '\'', '`'])
}

fn starts_at_alias(mut call: Node<'_>) -> bool {
    while callee_name(call) == "set" {
        call = call.field("function").field("object");
    }
    call.field("property").text() == "alias"
}

struct Config<'t> {
    constants: rustc_hash::FxHashMap<&'t str, Node<'t>>,
    /// Patterns and paths, as in a tsconfig.
    aliases: Vec<(String, String)>,
}

impl<'t> Config<'t> {
    /// Reads `{ "@": path }` or `[{ find: "@", replacement: path }]`.
    fn add_aliases(&mut self, table: Node<'t>) {
        let table = bare(self.constants.get(table.text()).copied().unwrap_or(table));
        for entry in table.children() {
            let part = |name| {
                let mut pairs = entry.children();
                let pair = pairs.find(|pair| unquoted(pair.field("key")) == name);
                pair.map_or(entry.absent(), |pair| pair.field("value"))
            };
            let find = part("find");
            if entry.kind() == "pair" {
                self.add_alias(unquoted(entry.field("key")), entry.field("value"));
            } else if find.kind() == "regex" {
                let pattern = find.field("pattern").text();
                let prefix = pattern.trim_start_matches('^').replace('\\', "");
                self.add_alias(&prefix, part("replacement"));
            } else {
                self.add_alias(unquoted(find), part("replacement"));
            }
        }
    }

    fn add_alias(&mut self, name: &str, value: Node<'t>) {
        let name = name.trim_end_matches(['/', '*']);
        let path = self.path(value, 0);
        let path = path.trim_end_matches(['/', '*']);
        // A path that we cannot work out is the project's root only if it says so.
        if name.is_empty() || path.is_empty() && !value.text().contains("dirname") {
            return;
        }
        // In webpack, a final `$` asks for an exact match.
        let exact = name.strip_suffix('$').filter(|exact| !exact.is_empty());
        self.aliases
            .push((exact.unwrap_or(name).into(), format!("./{path}")));
        if exact.is_none() {
            self.aliases
                .push((format!("{name}/*"), format!("./{path}/*")));
        }
    }

    fn path(&self, value: Node<'t>, steps: usize) -> String {
        let mut segments = Vec::new();
        for node in [value].into_iter().chain(value.descendants()) {
            let is_callee = matches!(node.field_name(), "function" | "object");
            if node.kind() == "string_fragment" {
                segments.push(node.text().to_owned());
            } else if node.kind() == "identifier"
                && !is_callee
                && steps < MAX_STEPS
                && let Some(&constant) = self.constants.get(node.text())
            {
                segments.push(self.path(constant, steps + 1));
            }
            if segments.len() > MAX_SEGMENTS {
                return String::new();
            }
        }
        segments.retain(|segment| !segment.is_empty());
        segments.join("/")
    }
}
