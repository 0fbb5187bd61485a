//! The project's files, folders and manifests, as a language needs them to follow an import.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{DefId, DefKind, DefRef, Expr, Facts};
use super::manifest::{Ecosystem, Manifest};
use super::paths::{ancestors, closeness, folder_of, name_of, nearest_first};
use super::symbol::Symbol;
use crate::graph::FileId;

/// How far a chain of `mod` declarations is followed; a cycle has no other end.
const MAX_CHAIN: usize = 64;

/// What an import names.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    File(FileId),
    Namespace(Symbol),
}

impl Target {
    pub fn namespace<'s>(family: &str, segments: impl IntoIterator<Item = &'s str>) -> Self {
        Self::Namespace(
            segments
                .into_iter()
                .map(Symbol::of)
                .fold(Symbol::of(family), Symbol::child),
        )
    }

    /// A folder, in a language whose folders are modules.
    pub fn folder(family: &str, path: &str) -> Self {
        Self::Namespace(folder_space(family, path))
    }
}

pub fn folder_space(family: &str, path: &str) -> Symbol {
    let segments = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .map(Symbol::of);
    segments.fold(Symbol::of(family).child(Symbol::of("/")), Symbol::child)
}

/// Maps an import specifier, written in the given file, to what it names in the project.
pub type FindModule = fn(&Layout<'_>, FileId, &str) -> Option<Target>;

/// What the layout is told about each file.
#[derive(Clone, Copy)]
pub struct LayoutFile<'a> {
    pub path: &'a str,
    /// The path with the extension that its language usually has.
    pub usual_path: &'a str,
    pub is_test: bool,
    pub facts: &'a Facts,
    pub find_module: FindModule,
}

#[derive(Default)]
pub struct Layout<'a> {
    files: Vec<LayoutFile<'a>>,
    by_path: FxHashMap<&'a str, FileId>,
    folders: FxHashSet<&'a str>,
    folders_by_name: FxHashMap<&'a str, Vec<&'a str>>,
    files_by_name: FxHashMap<&'a str, Vec<&'a str>>,
    /// The folder of each package, the first if several have one name.
    packages: FxHashMap<(Ecosystem, &'a str), &'a str>,
    manifests: Vec<(&'a str, &'a Manifest)>,
    /// What any manifest depends on.
    dependencies: FxHashMap<Ecosystem, FxHashSet<&'a str>>,
    manifests_by_folder: FxHashMap<&'a str, Vec<(&'a str, &'a Manifest)>>,
    /// The module that declares each file as a part of itself.
    outer_modules: FxHashMap<FileId, DefRef>,
}

impl<'a> Layout<'a> {
    /// `files` are in the order of their paths, which is also that of their ids.
    pub fn new(files: Vec<LayoutFile<'a>>) -> Self {
        let mut layout = Self::default();
        for (file, index) in files.iter().zip(0..) {
            layout.add_file(FileId(index), file);
        }
        layout.files = files;
        for index in 0..layout.files.len() as u32 {
            layout.add_submodules(FileId(index));
        }
        layout
    }

    fn add_file(&mut self, id: FileId, file: &LayoutFile<'a>) {
        if file.facts.defs.is_empty() {
            return;
        }
        let folder = folder_of(file.path);
        for outer in ancestors(folder) {
            if !self.folders.insert(outer) {
                break;
            }
            let namesakes = self.folders_by_name.entry(name_of(outer)).or_default();
            namesakes.push(outer);
        }
        // `import a` finds a.PY, but not a script that is called `a`.
        if file.usual_path != file.path && file.usual_path.eq_ignore_ascii_case(file.path) {
            self.add_path(file.usual_path, id);
        }
        self.add_path(file.path, id);
        if let Some(manifest) = file.facts.manifest.as_deref() {
            self.manifests.push((folder, manifest));
            let beside = self.manifests_by_folder.entry(folder).or_default();
            beside.push((folder, manifest));
            let declared = self.dependencies.entry(manifest.ecosystem).or_default();
            declared.extend(manifest.dependencies.iter().map(|(name, _)| name.as_str()));
            let package = (manifest.ecosystem, &*manifest.name);
            self.packages.entry(package).or_insert(folder);
        }
    }

    fn add_path(&mut self, path: &'a str, id: FileId) {
        self.by_path.insert(path, id);
        let namesakes = self.files_by_name.entry(name_of(path)).or_default();
        namesakes.push(path);
    }

    fn add_submodules(&mut self, id: FileId) {
        let file = self.files[id.0 as usize];
        for def in &file.facts.defs {
            if def.kind == DefKind::Submodule
                && let Expr::Module(specifier) = file.facts.expr(def.value)
                && let Some(Target::File(part)) = (file.find_module)(self, id, specifier)
            {
                let module = DefRef::file(id).sibling(def.parent);
                self.outer_modules.entry(part).or_insert(module);
            }
        }
    }

    /// A file's path, with the extension that its language usually has.
    pub fn path(&self, file: FileId) -> &'a str {
        self.files[file.0 as usize].usual_path
    }

    /// The first file that is `stem` with one of `endings`.
    pub fn first_file(&self, stem: &str, endings: &[&str]) -> Option<Target> {
        let mut path = stem.to_owned();
        endings.iter().find_map(|ending| {
            path.replace_range(stem.len().., ending);
            self.by_path
                .get(path.trim_start_matches('/'))
                .copied()
                .map(Target::File)
        })
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.folders.contains(path)
    }

    /// The folders called `name`, those nearest to the file `near` first.
    pub fn folders_named(&self, name: &str, near: FileId) -> impl Iterator<Item = &'a str> {
        nearest_first(
            self.folders_by_name.get(name).map_or(&[], Vec::as_slice),
            self.path(near),
        )
    }

    /// The files whose paths end in `relative`, each with the folder that it starts from, the nearest first.
    pub fn files_ending(
        &self,
        relative: &str,
        near: FileId,
    ) -> impl Iterator<Item = (&'a str, Target)> {
        let namesakes = self
            .files_by_name
            .get(name_of(relative))
            .map_or(&[][..], Vec::as_slice);
        nearest_first(namesakes, self.path(near)).filter_map(move |path| {
            let start = path.strip_suffix(relative)?;
            let folder = start.strip_suffix('/').or(start.is_empty().then_some(""))?;
            Some((folder, Target::File(self.by_path[path])))
        })
    }

    /// The folder of the package called `name`.
    pub fn package(&self, ecosystem: Ecosystem, name: &str) -> Option<&'a str> {
        self.packages.get(&(ecosystem, name)).copied()
    }

    /// What the manifest `file` says, and its folder.
    pub fn manifest(&self, file: Target) -> Option<(&'a str, &'a Manifest)> {
        let Target::File(file) = file else {
            return None;
        };
        Some((
            folder_of(self.path(file)),
            self.files[file.0 as usize].facts.manifest.as_deref()?,
        ))
    }

    /// The packages of an ecosystem that any manifest depends on, in no order.
    pub fn dependencies(&self, ecosystem: Ecosystem) -> impl Iterator<Item = &'a str> {
        self.dependencies
            .get(&ecosystem)
            .into_iter()
            .flatten()
            .copied()
    }

    pub fn depends_on(&self, ecosystem: Ecosystem, package: &str) -> bool {
        let declared = self.dependencies.get(&ecosystem);
        declared.is_some_and(|declared| declared.contains(package))
    }

    /// The manifests that are directly in `folder`, each with that folder.
    pub fn manifests_in(&self, folder: &str) -> &[(&'a str, &'a Manifest)] {
        self.manifests_by_folder
            .get(folder)
            .map_or(&[], Vec::as_slice)
    }

    /// Each manifest of an ecosystem, with its folder.
    pub fn manifests(&self, ecosystem: Ecosystem) -> impl Iterator<Item = (&'a str, &'a Manifest)> {
        self.manifests
            .iter()
            .copied()
            .filter(move |(_, manifest)| manifest.ecosystem == ecosystem)
    }

    pub fn outer_module(&self, file: FileId) -> Option<DefRef> {
        self.outer_modules.get(&file).copied()
    }

    /// The file from which a chain of module declarations leads to `file`.
    pub fn outermost_module(&self, file: FileId) -> FileId {
        let outward = std::iter::successors(
            Some(DefRef {
                file,
                id: DefId::FILE,
            }),
            |def| self.outer_module(def.file),
        );
        outward.take(MAX_CHAIN).last().map_or(file, |def| def.file)
    }

    /// How well the file `to` serves a use in `from`, where several files define a name.
    pub fn distance(&self, from: FileId, to: FileId) -> Distance {
        let here = &self.files[from.0 as usize];
        let there = &self.files[to.0 as usize];
        Distance {
            is_other_file: from != to,
            is_conditional: there.facts.is_conditional,
            enters_tests: there.is_test && !here.is_test,
            closeness: Reverse(closeness(here.usual_path, there.usual_path)),
        }
    }
}

/// Less is better. The fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    is_other_file: bool,
    is_conditional: bool,
    enters_tests: bool,
    closeness: Reverse<usize>,
}
