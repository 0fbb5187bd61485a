//! Which files are indexed.

use std::path::Path;

use super::options::SourceOptions;
use super::{languages, manifest, markdown, script};
use crate::freshness::Scope;
use crate::git;

/// Folders of dependencies and of tools' caches, unless git tracks them.
const SKIPPED_FOLDERS: &str = "node_modules bower_components site-packages __pycache__ venv .venv .tox .nox .eggs \
    .mypy_cache .pytest_cache .ruff_cache .next .nuxt .turbo .angular .svelte-kit .parcel-cache .cache .yarn .gradle \
    .idea .terraform .dart_tool .ipynb_checkpoints .zig-cache .worktrees .ssh .aws .gnupg";
/// Folders of build output, if one of `BUILD_FILES` is beside them. Elsewhere these are ordinary names.
const OUTPUT_FOLDERS: [&str; 2] = ["dist", "target"];
/// `build` as often holds build scripts, so it takes one of these inside it as well.
const BUILD_PRODUCTS: &str = "CMakeCache.txt meson-info classes intermediates static index.html";
/// How the names end of what compilers and bundlers leave in their output.
const OUTPUT_ENDINGS: &str = ".map .min.js .d.ts .whl .jar CACHEDIR.TAG BUILD_ID maven-status classes licenses.txt index.html";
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
        let is_skipped_by_name = if OUTPUT_FOLDERS.contains(&&*name) {
            has_build_file_beside(folder)
        } else {
            SKIPPED_FOLDERS
                .split_whitespace()
                .any(|skipped| skipped == name)
        };
        let is_package = || folder.join("__init__.py").exists();
        (!is_skipped_by_name || is_package()) && self.enters_tracked(folder)
    }

    /// Someone chose to commit it, so its name counts for nothing unless what is in it agrees.
    fn enters_tracked(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let has = |name: &str| folder.join(name).exists();
        let is_beside = |name: &str| folder.with_file_name(name).exists();
        let is_skipped = match &*name {
            ".ssh" | ".aws" | ".gnupg" | ".yarn" => true,
            "node_modules" => is_beside("package.json") || has(".bin") || has(".package-lock.json"),
            "bower_components" => is_beside("bower.json"),
            "site-packages" => has_name_ending(folder, ".dist-info .egg-info"),
            "build" => {
                // setuptools copies a package to build/lib.
                let is_copy = has("lib") && (is_beside("setup.py") || is_beside("pyproject.toml"));
                has_build_file_beside(folder) && (is_copy || BUILD_PRODUCTS.split(' ').any(has))
            }
            "dist" | "target" | ".next" | ".nuxt" => has_name_ending(folder, OUTPUT_ENDINGS),
            _ => false,
        };
        !is_skipped && !has("pyvenv.cfg") && !git::is_second_checkout(folder)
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

fn has_build_file_beside(folder: &Path) -> bool {
    BUILD_FILES
        .split(' ')
        .any(|file| folder.with_file_name(file).exists())
}

fn has_name_ending(folder: &Path, endings: &str) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name();
        endings
            .split(' ')
            .any(|ending| name.to_string_lossy().ends_with(ending))
    })
}
