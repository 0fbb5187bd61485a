//! The files that Graphify reads.

use std::path::{Path, PathBuf};

use crate::freshness::{Digest, Scope, is_plain};
use crate::graph::Graph;
use crate::project::location::Location;

/// What every release parses with nothing extra installed, so that an update takes it in without a model.
const CODE: &str = "ts tsx mts cts js jsx mjs cjs py go rs java cpp cc cxx c h hpp cs rb rake kt kts swift php lua luau zig sh bash";
const OTHER_SOURCES: &str = "ejs ets vb cbl cob cobol cpy groovy gradle cu cuh metal scala toc ps1 psm1 psd1 ex exs m mm ml mli \
    jl vue svelte astro dart v sv svh vh sql r f f90 f95 f03 f08 pas pp dpr dpk lpr inc dfm lfm lpk json yaml yml tf tfvars hcl \
    dm dme dmi dmm dmf sln slnx csproj fsproj vbproj xaml razor cshtml cls trigger lisp cl lsp asd robot resource sol erl hrl escript";
const DOCUMENTS: &str = "md mdx qmd skill txt rst html j2 jinja jinja2 pdf png jpg jpeg gif webp svg docx xlsx \
    mp4 mov webm mkv avi m4v mp3 wav m4a ogg";
const MANIFESTS: &str = "pyproject.toml Cargo.toml go.mod pom.xml";
const SKIPPED_FOLDERS: &str = "venv .venv node_modules __pycache__ dist build target site-packages lib64 .pytest_cache \
    .mypy_cache .ruff_cache .tox .nox .eggs lcov-report visual-tests visual-test __snapshots__ storybook-static dist-protected \
    .next .nuxt .turbo .angular .idea .cache .parcel-cache .svelte-kit .terraform .serverless .graphify .obsidian .smart-env \
    .worktrees .ssh .aws .gnupg";
/// Folders that it skips only if they look generated.
const DOUBTFUL_FOLDERS: &str = "env .env coverage out obj bin snapshots worktrees skills";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace()
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

fn extension(path: &str) -> &str {
    Path::new(path)
        .extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

pub fn is_code(path: &str) -> bool {
    is_listed(CODE, extension(path))
}

pub fn is_document(path: &str) -> bool {
    is_listed(DOCUMENTS, extension(path))
}

/// Whether Graphify has no reason to pass over this file.
pub fn must_be_indexed(path: &str) -> bool {
    is_code(path)
        && !path.split('/').any(|name| {
            is_listed(DOUBTFUL_FOLDERS, name) || name.ends_with("_env") || name.starts_with(".env")
        })
}

pub struct GraphifyScope {
    /// The files that the graph has nodes from, even if ignore rules hide them now.
    pinned: Vec<String>,
    /// The graph's folder and file, if they are inside the project.
    own_folder: PathBuf,
    own_file: Option<PathBuf>,
}

impl GraphifyScope {
    pub fn new(location: &Location, graph: Option<&Graph>) -> Self {
        let mut pinned: Vec<_> = graph
            .into_iter()
            .flat_map(Graph::files)
            .map(|(_, path)| path)
            .filter(|path| is_plain(path) && !path.contains(':'))
            .map(String::from)
            .collect();
        pinned.sort_unstable();
        let own_file = location
            .graph
            .strip_prefix(&location.root)
            .ok()
            .map(PathBuf::from);
        Self {
            pinned,
            own_folder: location.folder().into(),
            own_file,
        }
    }
}

impl Scope for GraphifyScope {
    fn name(&self) -> String {
        format!("graphify {}", Digest::of(self.pinned.join("\n").as_bytes()))
    }

    fn includes(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_record = name.starts_with(".dsh-")
            || name.starts_with(".graphify")
            || self.own_file.as_deref() == Some(Path::new(path));
        let is_read = is_code(path)
            || is_document(path)
            || is_listed(OTHER_SOURCES, extension(path))
            || is_listed(MANIFESTS, name);
        is_read && !is_record && !matches!(name, "package-lock.json" | "pnpm-lock.yaml")
    }

    fn enters(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_skipped = SKIPPED_FOLDERS
            .split_whitespace()
            .any(|skipped| skipped == name)
            || name.ends_with("_venv")
            || name.ends_with(".egg-info");
        !is_skipped && folder != self.own_folder
    }

    fn pinned(&self) -> &[String] {
        &self.pinned
    }
}
