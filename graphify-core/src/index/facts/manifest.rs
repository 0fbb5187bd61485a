//! What a manifest or a configuration says about its package and about imports.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ecosystem {
    Cargo,
    Composer,
    Go,
    Maven,
    Npm,
    Pub,
    Python,
    /// A tsconfig or jsconfig, which guides imports but is no package.
    Compiler,
    /// A source file that configures a bundler or a framework, such as `vite.config.ts`.
    Bundler,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub ecosystem: Ecosystem,
    pub name: String,
    /// The name that code imports it by, where that differs.
    pub import_name: Option<String>,
    /// Each with the line that names it.
    pub dependencies: Vec<(String, u32)>,
    /// Files that an import of the package may mean, best first.
    pub entries: Vec<String>,
    /// Patterns of import specifiers, and the paths below `alias_base` that they stand for.
    pub aliases: Vec<(String, String)>,
    pub alias_base: Option<String>,
    pub extends: Vec<String>,
    /// Folders whose exports every file can name, perhaps with a glob at the end.
    pub auto_imports: Vec<String>,
    /// Whether Nuxt names components by their stems alone, without their folders.
    pub has_flat_components: bool,
}

impl Manifest {
    pub fn new(ecosystem: Ecosystem) -> Self {
        Self {
            ecosystem,
            name: String::new(),
            import_name: None,
            dependencies: Vec::new(),
            entries: Vec::new(),
            aliases: Vec::new(),
            alias_base: None,
            extends: Vec::new(),
            auto_imports: Vec::new(),
            has_flat_components: false,
        }
    }

    /// Whether the file and its definitions are nodes of the graph.
    pub fn is_shown(&self, is_code_only: bool) -> bool {
        match self.ecosystem {
            Ecosystem::Bundler => true,
            Ecosystem::Compiler => false,
            _ => !is_code_only,
        }
    }

    pub fn depends_on(&self, package: &str) -> bool {
        self.dependencies.iter().any(|(name, _)| name == package)
    }

    /// Takes patterns with their paths. Those without a star come first, sorted, and then the longest prefix.
    pub fn set_aliases(&mut self, mut aliases: Vec<(String, String)>) {
        aliases.sort_by_cached_key(|(pattern, _)| {
            let prefix = pattern.find('*').unwrap_or(usize::MAX);
            (Reverse(prefix), pattern.clone())
        });
        self.aliases = aliases;
    }

    /// The paths that the aliases make of an import specifier, best first.
    pub fn aliased(&self, specifier: &str) -> impl Iterator<Item = String> {
        let (plain, starred) = self
            .aliases
            .split_at(self.aliases.partition_point(|(own, _)| !own.contains('*')));
        let from = plain.partition_point(|(pattern, _)| **pattern < *specifier);
        let exact = plain[from..]
            .iter()
            .take_while(move |(pattern, _)| pattern == specifier);
        exact
            .map(|(_, path)| path.clone())
            .chain(starred.iter().filter_map(|(pattern, path)| {
                let (prefix, suffix) = pattern.split_once('*')?;
                Some(path.replace('*', specifier.strip_prefix(prefix)?.strip_suffix(suffix)?))
            }))
    }
}
