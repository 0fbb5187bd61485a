//! The project's files, folders and manifests, as a language needs them to follow an import.

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::{closeness, folder_of, name_of, nearest_first};
use super::value::DefRef;
use crate::graph::FileId;
use crate::index::SourceFile;
use crate::index::facts::{DefId, DefKind, Expr};
use crate::index::language::Rules;
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::symbol::Symbol;

/// How far a chain of `mod` declarations is followed; a cycle has no other end.
const MAX_CHAIN: usize = 64;

/// What an import names.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    File(FileId),
    Namespace(Symbol),
}

impl Target {
    pub fn namespace<'s>(rules: &Rules, segments: impl IntoIterator<Item = &'s str>) -> Self {
        Self::Namespace(
            segments
                .into_iter()
                .map(Symbol::of)
                .fold(Symbol::of(rules.family), Symbol::child),
        )
    }

    /// A folder, in a language whose folders are modules.
    pub fn folder(rules: &Rules, path: &str) -> Self {
        Self::Namespace(folder_space(rules, path))
    }
}

pub fn folder_space(rules: &Rules, path: &str) -> Symbol {
    let segments = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .map(Symbol::of);
    segments.fold(
        Symbol::of(rules.family).child(Symbol::of("/")),
        Symbol::child,
    )
}

pub struct Layout<'a> {
    pub(super) files: &'a [SourceFile],
    by_path: FxHashMap<&'a str, FileId>,
    folders: FxHashSet<&'a str>,
    folders_by_name: FxHashMap<&'a str, Vec<&'a str>>,
    files_by_name: FxHashMap<&'a str, Vec<&'a str>>,
    /// The folder of each package, the first if several have one name.
    packages: FxHashMap<(Ecosystem, &'a str), &'a str>,
    manifests: Vec<(&'a str, &'a Manifest)>,
    /// The module that declares each file as a part of itself.
    outer_modules: FxHashMap<FileId, DefRef>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(files: &'a [SourceFile]) -> Self {
        let indexed = || {
            files
                .iter()
                .zip((0..).map(FileId))
                .filter(|(file, _)| !file.facts.defs.is_empty())
        };
        let mut folders = FxHashSet::default();
        let mut folders_by_name = FxHashMap::<_, Vec<_>>::default();
        for (file, _) in indexed() {
            for folder in
                Self::ancestors(folder_of(&file.path)).take_while(|&folder| folders.insert(folder))
            {
                folders_by_name
                    .entry(name_of(folder))
                    .or_default()
                    .push(folder);
            }
        }
        let mut by_path = FxHashMap::default();
        let mut files_by_name = FxHashMap::<_, Vec<_>>::default();
        for (file, index) in indexed() {
            // `import a` finds a.PY, but not a script that is called `a`.
            let usual = Some(file.usual_path()).filter(|usual| *usual != &*file.path);
            for path in usual
                .filter(|usual| usual.eq_ignore_ascii_case(&file.path))
                .into_iter()
                .chain([&*file.path])
            {
                by_path.insert(path, index);
                files_by_name.entry(name_of(path)).or_default().push(path);
            }
        }
        let manifests = files
            .iter()
            .filter_map(|file| Some((folder_of(&file.path), file.facts.manifest.as_deref()?)));
        let named = manifests
            .clone()
            .rev()
            .map(|(folder, own)| ((own.ecosystem, &*own.name), folder));
        let mut layout = Self {
            files,
            by_path,
            folders,
            folders_by_name,
            files_by_name,
            packages: named.collect(),
            manifests: manifests.collect(),
            outer_modules: FxHashMap::default(),
        };
        for (file, index) in indexed() {
            for def in file
                .facts
                .defs
                .iter()
                .filter(|def| def.kind == DefKind::Submodule)
            {
                if let Expr::Module(specifier) = file.facts.expr(def.value)
                    && let Some(Target::File(part)) =
                        (file.rules().find_module)(&layout, index, specifier)
                {
                    layout.outer_modules.entry(part).or_insert(DefRef {
                        file: index,
                        id: def.parent,
                    });
                }
            }
        }
        layout
    }

    /// A file's path, with the extension that its language usually has.
    pub fn path(&self, file: FileId) -> &'a str {
        self.files[file.0 as usize].usual_path()
    }

    /// `folder` and each folder above it, the root last.
    pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(folder), |folder| {
            (!folder.is_empty()).then(|| folder_of(folder))
        })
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

    /// Each manifest of an ecosystem, with its folder.
    pub fn manifests(&self, ecosystem: Ecosystem) -> impl Iterator<Item = (&'a str, &'a Manifest)> {
        self.manifests
            .iter()
            .copied()
            .filter(move |(_, manifest)| manifest.ecosystem == ecosystem)
    }

    pub(super) fn outer_module(&self, file: FileId) -> Option<DefRef> {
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

    /// Orders rival files for a use in `from`: less is better.
    pub(super) fn distance(&self, from: FileId, to: FileId) -> (bool, bool, bool, isize) {
        let shared = closeness(self.path(from), self.path(to));
        let here = &self.files[from.0 as usize];
        let there = &self.files[to.0 as usize];
        let enters_tests = there.is_test() && !here.is_test();
        (
            from != to,
            there.facts.is_conditional,
            enters_tests,
            -(shared as isize),
        )
    }
}
