//! Which files are indexed.

use std::path::Path;

use super::options::SourceOptions;
use super::{languages, manifest, markdown, script};
use crate::freshness::Scope;

/// Folders of dependencies and of tools' caches.
const SKIPPED_FOLDERS: &str = "node_modules bower_components site-packages __pycache__ venv .venv .tox .nox .eggs \
    .mypy_cache .pytest_cache .ruff_cache .next .nuxt .turbo .angular .svelte-kit .parcel-cache .cache .yarn .gradle \
    .idea .terraform .dart_tool .ipynb_checkpoints .zig-cache .worktrees .ssh .aws .gnupg";
/// Folders of build output, if one of `BUILD_FILES` is beside them. Elsewhere these are ordinary names.
const OUTPUT_FOLDERS: [&str; 2] = ["dist", "target"];
/// `build` as often holds build scripts, so it takes one of these inside it as well.
const BUILD_PRODUCTS: &str = "CMakeCache.txt meson-info classes intermediates static index.html";
const BUILD_FILES: &str = "package.json pyproject.toml setup.py Cargo.toml pom.xml build.gradle build.gradle.kts CMakeLists.txt meson.build";

/// The files that the embedded indexer reads.
pub struct Sources {
    pub is_code_only: bool,
    pub options: SourceOptions,
}

impl Scope for Sources {
    fn name(&self) -> String {
        let suffix = self.options.version_suffix();
        format!("embedded {}{suffix} {}", *super::VERSION, self.is_code_only)
    }

    fn enters(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let has_build_file = || {
            BUILD_FILES
                .split(' ')
                .any(|file| folder.with_file_name(file).exists())
        };
        let has = |product| folder.join(product).exists();
        // setuptools copies a package to build/lib.
        let is_copy = || {
            has("lib")
                && ["setup.py", "pyproject.toml"]
                    .iter()
                    .any(|file| folder.with_file_name(file).exists())
        };
        let is_skipped = match &*name {
            "build" => has_build_file() && (BUILD_PRODUCTS.split(' ').any(has) || is_copy()),
            // Where agents keep further checkouts of the same repository.
            _ if folder.with_file_name("").ends_with("worktrees") => folder.join(".git").is_file(),
            name if OUTPUT_FOLDERS.contains(&name) => has_build_file(),
            name => SKIPPED_FOLDERS
                .split_whitespace()
                .any(|skipped| skipped == name),
        };
        !is_skipped
    }

    fn includes(&self, path: &str) -> bool {
        languages::of(path).is_some()
            || self.options.mapped(path).is_some()
            || manifest::ecosystem_of(path).is_some()
            || !self.is_code_only && markdown::is_document(path)
    }

    fn includes_by_content(&self, path: &str, file: &Path) -> Option<bool> {
        let is_script = || {
            script::extension_of_file(file)
                .and_then(languages::with_extension)
                .is_some()
        };
        script::goes_by_content(path).then(is_script)
    }
}

impl Sources {
    /// Whether a file of this name and content is included.
    pub fn includes_version(&self, path: &str, bytes: &[u8]) -> bool {
        self.includes(path) || script::goes_by_content(path) && script::extension(bytes).is_some()
    }
}
