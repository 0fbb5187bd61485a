//! Which files are indexed, and how one of them becomes facts.

use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::facts::{Def, DefId, ExprId, Facts};
use super::language::Rules;
use super::reader::Reader;
use super::{languages, manifest, markdown};
use crate::freshness::{Content, Digest, Scope};
use crate::graph::{Problem, is_test_path};

/// Larger files are generated, and are listed as skipped.
pub const MAX_SOURCE_BYTES: u64 = 10 << 20;
/// Source whose lines are this long on average was not written by hand.
const MINIFIED_LINE: usize = 500;

/// Folders of dependencies and of tools' caches.
const SKIPPED_FOLDERS: &str = "node_modules bower_components site-packages __pycache__ venv .venv .tox .nox .eggs \
    .mypy_cache .pytest_cache .ruff_cache .next .nuxt .turbo .angular .svelte-kit .parcel-cache .cache .yarn .gradle \
    .idea .terraform .zig-cache .worktrees .ssh .aws .gnupg";
/// Folders of build output, if one of `BUILD_FILES` is beside them. Elsewhere these are ordinary names.
const OUTPUT_FOLDERS: [&str; 2] = ["dist", "target"];
/// `build` as often holds build scripts, so it takes one of these inside it as well.
const BUILD_PRODUCTS: &str = "CMakeCache.txt meson-info classes intermediates static index.html";
const BUILD_FILES: &str = "package.json pyproject.toml setup.py Cargo.toml pom.xml build.gradle build.gradle.kts CMakeLists.txt meson.build";

/// The files that the embedded indexer reads.
pub struct Sources {
    pub is_code_only: bool,
}

impl Scope for Sources {
    fn name(&self) -> String {
        let extensions: Vec<_> =
            languages::ALL.iter().flat_map(|language| language.extensions).copied().collect();
        format!("embedded {} {} {}", super::VERSION, self.is_code_only, extensions.join(" "))
    }

    fn enters(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let has_build_file = || BUILD_FILES.split(' ').any(|file| folder.with_file_name(file).exists());
        let has = |product| folder.join(product).exists();
        // setuptools copies a package to build/lib.
        let is_copy = || {
            has("lib")
                && ["setup.py", "pyproject.toml"].iter().any(|file| folder.with_file_name(file).exists())
        };
        let is_skipped = match &*name {
            "build" => has_build_file() && (BUILD_PRODUCTS.split(' ').any(has) || is_copy()),
            // Where agents keep further checkouts of the same repository.
            _ if folder.with_file_name("").ends_with("worktrees") => folder.join(".git").is_file(),
            name if OUTPUT_FOLDERS.contains(&name) => has_build_file(),
            name => SKIPPED_FOLDERS.split_whitespace().any(|skipped| skipped == name),
        };
        !is_skipped
    }

    fn includes(&self, path: &str) -> bool {
        languages::of(path).is_some()
            || manifest::ecosystem_of(path).is_some()
            || !self.is_code_only && markdown::is_document(path)
    }
}

/// A file, the content that was read from it, and what that says.
#[derive(Debug, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: Box<str>,
    pub content: Content,
    pub facts: Facts,
    is_test: bool,
}

impl SourceFile {
    /// Reads and parses a file that a scan found as `seen`. The result has the hash of the bytes that were parsed.
    pub fn read(root: &Path, path: &str, seen: &Content) -> Self {
        let (content, facts) = match seen {
            Content::Link(_) => (seen.clone(), Facts::skipped(Problem::Symlink)),
            Content::Unreadable(cause) => (seen.clone(), Facts::skipped(Problem::Unreadable(cause.clone()))),
            Content::File(_) if is_secret(path) => (seen.clone(), Facts::skipped(Problem::Secret)),
            Content::File(_) => match read_within_limit(&root.join(path)) {
                Ok(Some(bytes)) => return Self::from_bytes(path, &bytes),
                Ok(None) => (seen.clone(), Facts::skipped(Problem::TooLarge)),
                Err(error) => return Self::read(root, path, &Content::unreadable(&error)),
            },
        };
        Self { path: path.into(), content, facts, is_test: is_test_path(path) }
    }

    pub fn from_bytes(path: &str, bytes: &[u8]) -> Self {
        let (content, facts) = (Content::File(Digest::of(bytes)), parse(path, bytes));
        Self { path: path.into(), content, facts, is_test: is_test_path(path) }
    }

    /// Adds the definitions that only `old` has, as bare names, so that what still uses them links again.
    pub fn restore_removed(&mut self, old: Self) {
        if self.facts.defs.is_empty() {
            self.facts = old.facts;
            return;
        }
        let key = |def: &Def, parent: DefId| {
            (parent, def.name, def.card.as_ref().map(|card| card.qualified_name.clone()))
        };
        let defs = &mut self.facts.defs;
        let mut known: FxHashMap<_, _> =
            defs.iter().zip(0..).skip(1).map(|(def, index)| (key(def, def.parent), DefId(index))).collect();
        let mut places = vec![DefId::FILE];
        for def in old.facts.defs.into_iter().skip(1) {
            let parent = places[def.parent.0 as usize];
            places.push(*known.entry(key(&def, parent)).or_insert_with(|| {
                let operands = vec![ExprId::UNKNOWN; def.operands.len()];
                defs.push(Def { parent, value: ExprId::UNKNOWN, operands, ..def });
                DefId(defs.len() as u32 - 1)
            }));
        }
    }

    pub fn rules(&self) -> &'static Rules {
        languages::of(&self.path).map_or(&markdown::RULES, |language| language.rules)
    }

    pub fn is_test(&self) -> bool {
        self.is_test
    }
}

fn read_within_limit(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_SOURCE_BYTES) as usize + 1);
    file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_SOURCE_BYTES).then_some(bytes))
}

/// Source code is indexed whatever its name, since no value of a variable enters the graph.
fn is_secret(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_telling =
        |word| matches!(word, "secret" | "secrets" | "credential" | "credentials" | "password" | "passwords");
    name.starts_with(".env")
        || markdown::is_document(path) && name.split(['.', '-', '_', ' ']).any(is_telling)
}

fn parse(path: &str, bytes: &[u8]) -> Facts {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Facts::skipped(Problem::Binary);
    }
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
    let is_minified = || {
        path.contains(".min.")
            || text.len() > 10 * MINIFIED_LINE && text.len() > text.lines().count() * MINIFIED_LINE
    };
    let mut facts = match (languages::of(path), manifest::ecosystem_of(path)) {
        (Some(_), _) if is_minified() => Facts::skipped(Problem::Minified),
        (Some(language), _) => Reader::read_file(language, path, &text),
        (None, Some(ecosystem)) => manifest::read(ecosystem, path, &text),
        (None, None) => markdown::read(path, &text),
    };
    facts.problem = facts.problem.or(is_malformed.then_some(Problem::NotUtf8));
    facts
}
