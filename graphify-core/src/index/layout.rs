//! The project's files, folders and manifests, as a language needs them to follow an import.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::facts::{DefId, DefKind, DefRef, Expr, Facts};
use super::manifest::{Ecosystem, Manifest};
use super::order::FileOrder;
use super::paths::{ancestors, closeness, folder_of, name_of, nearest_first};
use super::symbol::Symbol;
use crate::graph::FileId;

/// How far a chain of `mod` declarations is followed; a cycle has no other end.
const MAX_CHAIN: usize = 64;

/// What an import names.
#[derive(Debug, Clone, Copy, PartialEq)]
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
pub type FindModule = fn(&Layout, FileId, &str) -> Option<Target>;

/// All that the layout knows of a file. While that stays the same for every file, so does the layout.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LayoutFile {
    path: Box<str>,
    /// The path with the extension that its language usually has.
    usual_path: Box<str>,
    is_test: bool,
    is_skipped: bool,
    is_conditional: bool,
    pub manifest: Option<Box<Manifest>>,
    /// The specifier of each file that it declares as a part of one of its modules, and that module.
    submodules: Vec<(Box<str>, DefId)>,
}

impl LayoutFile {
    pub fn new(path: &str, usual_path: &str, is_test: bool, facts: &Facts) -> Self {
        let mut submodules = Vec::new();
        for def in &facts.defs {
            if def.kind == DefKind::Submodule
                && let Expr::Module(specifier) = facts.expr(def.value)
            {
                submodules.push((specifier.clone(), def.parent));
            }
        }
        Self {
            path: path.into(),
            usual_path: usual_path.into(),
            is_test,
            is_skipped: facts.defs.is_empty(),
            is_conditional: facts.is_conditional,
            manifest: facts.manifest.clone(),
            submodules,
        }
    }
}

#[derive(Default)]
pub struct Layout {
    order: FileOrder,
    files: Vec<LayoutFile>,
    by_path: FxHashMap<Box<str>, FileId>,
    folders: FxHashSet<Box<str>>,
    folders_by_name: FxHashMap<Box<str>, Vec<Box<str>>>,
    files_by_name: FxHashMap<Box<str>, Vec<Box<str>>>,
    /// The manifest of each package, the first if several have one name.
    packages: FxHashMap<Ecosystem, FxHashMap<Box<str>, FileId>>,
    manifests: Vec<FileId>,
    /// What any manifest depends on.
    dependencies: FxHashMap<Ecosystem, FxHashSet<Box<str>>>,
    manifests_by_folder: FxHashMap<Box<str>, Vec<FileId>>,
    /// The module that declares each file as a part of itself.
    outer_modules: FxHashMap<FileId, DefRef>,
}

impl Layout {
    /// `files` are in `order`, and `find_module` gives the function for the one at a position.
    pub fn new(
        files: Vec<LayoutFile>,
        order: FileOrder,
        find_module: impl Fn(usize) -> FindModule,
    ) -> Self {
        let mut layout = Self::default();
        for (file, &id) in files.iter().zip(order.ids()) {
            layout.add_file(id, file);
        }
        layout.files = files;
        layout.order = order;
        for position in 0..layout.files.len() {
            let id = layout.order.ids()[position];
            for (specifier, module) in layout.files[position].submodules.clone() {
                if let Some(Target::File(part)) = find_module(position)(&layout, id, &specifier) {
                    let module = DefRef::file(id).sibling(module);
                    layout.outer_modules.entry(part).or_insert(module);
                }
            }
        }
        layout
    }

    fn add_file(&mut self, id: FileId, file: &LayoutFile) {
        if file.is_skipped {
            return;
        }
        let folder = folder_of(&file.path);
        for outer in ancestors(folder) {
            if self.folders.contains(outer) {
                break;
            }
            self.folders.insert(outer.into());
            let namesakes = self
                .folders_by_name
                .entry(name_of(outer).into())
                .or_default();
            namesakes.push(outer.into());
        }
        // `import a` finds a.PY, but not a script that is called `a`.
        if file.usual_path != file.path && file.usual_path.eq_ignore_ascii_case(&file.path) {
            self.add_path(&file.usual_path, id);
        }
        self.add_path(&file.path, id);
        if let Some(manifest) = &file.manifest {
            self.manifests.push(id);
            self.manifests_by_folder
                .entry(folder.into())
                .or_default()
                .push(id);
            let declared = self.dependencies.entry(manifest.ecosystem).or_default();
            declared.extend(
                manifest
                    .dependencies
                    .iter()
                    .map(|(name, _)| name.as_str().into()),
            );
            let packages = self.packages.entry(manifest.ecosystem).or_default();
            packages.entry(manifest.name.as_str().into()).or_insert(id);
        }
    }

    fn add_path(&mut self, path: &str, id: FileId) {
        self.by_path.insert(path.into(), id);
        let namesakes = self.files_by_name.entry(name_of(path).into()).or_default();
        namesakes.push(path.into());
    }

    pub fn file(&self, file: FileId) -> &LayoutFile {
        &self.files[self.order.position(file)]
    }

    /// A file's path, with the extension that its language usually has.
    pub fn path(&self, file: FileId) -> &str {
        &self.file(file).usual_path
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
    pub fn folders_named(&self, name: &str, near: FileId) -> impl Iterator<Item = &str> {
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
    ) -> impl Iterator<Item = (&str, Target)> {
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
    pub fn package(&self, ecosystem: Ecosystem, name: &str) -> Option<&str> {
        let manifest = *self.packages.get(&ecosystem)?.get(name)?;
        Some(folder_of(self.path(manifest)))
    }

    /// What the manifest `file` says, and its folder.
    pub fn manifest(&self, file: Target) -> Option<(&str, &Manifest)> {
        let Target::File(file) = file else {
            return None;
        };
        Some((
            folder_of(self.path(file)),
            self.file(file).manifest.as_deref()?,
        ))
    }

    /// The packages of an ecosystem that any manifest depends on, in no order.
    pub fn dependencies(&self, ecosystem: Ecosystem) -> impl Iterator<Item = &str> {
        self.dependencies
            .get(&ecosystem)
            .into_iter()
            .flatten()
            .map(|name| &**name)
    }

    pub fn depends_on(&self, ecosystem: Ecosystem, package: &str) -> bool {
        let declared = self.dependencies.get(&ecosystem);
        declared.is_some_and(|declared| declared.contains(package))
    }

    /// The manifests that are directly in `folder`, each with that folder.
    pub fn manifests_in(&self, folder: &str) -> impl Iterator<Item = (&str, &Manifest)> + use<'_> {
        let beside = self.manifests_by_folder.get(folder).into_iter().flatten();
        beside.filter_map(|&file| self.manifest(Target::File(file)))
    }

    /// Each manifest of an ecosystem, with its folder.
    pub fn manifests(&self, ecosystem: Ecosystem) -> impl Iterator<Item = (&str, &Manifest)> {
        let all = self
            .manifests
            .iter()
            .filter_map(|&file| self.manifest(Target::File(file)));
        all.filter(move |(_, manifest)| manifest.ecosystem == ecosystem)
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
        let here = self.file(from);
        let there = self.file(to);
        Distance {
            is_other_file: from != to,
            is_conditional: there.is_conditional,
            enters_tests: there.is_test && !here.is_test,
            closeness: Reverse(closeness(&here.usual_path, &there.usual_path)),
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
