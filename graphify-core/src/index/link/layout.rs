//! The project's files, folders and manifests, as a language needs them to follow an import.

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::DefRef;
use crate::index::SourceFile;
use crate::index::facts::{DefId, Expr, Form};
use crate::index::language::Rules;
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::symbol::Symbol;

/// How far a chain of `mod` declarations or of `extends` is followed; a cycle has no other end.
const MAX_CHAIN: usize = 64;

/// What an import names.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    File(u32),
    Namespace(Symbol),
}

impl Target {
    pub fn namespace<'s>(rules: &Rules, segments: impl IntoIterator<Item = &'s str>) -> Self {
        Self::Namespace(segments.into_iter().map(Symbol::of).fold(Symbol::of(rules.family), Symbol::child))
    }

    /// A folder, in a language whose folders are modules.
    pub fn folder(rules: &Rules, path: &str) -> Self {
        Self::Namespace(folder_space(rules, path))
    }
}

pub fn folder_space(rules: &Rules, path: &str) -> Symbol {
    let segments = path.split('/').filter(|segment| !segment.is_empty()).map(Symbol::of);
    segments.fold(Symbol::of(rules.family).child(Symbol::of("/")), Symbol::child)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `relative` seen from `folder`, or `None` if that leaves the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = folder.to_owned();
    for segment in relative.split('/') {
        match segment {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(folder_of(&path).len()),
            _ if path.is_empty() => path.push_str(segment),
            _ => path.extend(["/", segment]),
        }
    }
    Some(path)
}

pub struct Layout<'a> {
    pub(super) files: &'a [SourceFile],
    by_path: FxHashMap<&'a str, u32>,
    folders: FxHashSet<&'a str>,
    folders_by_name: FxHashMap<&'a str, Vec<&'a str>>,
    manifests: Vec<(&'a str, &'a Manifest)>,
    /// The module that declares each file as a part of itself.
    outer_modules: FxHashMap<u32, DefRef>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(files: &'a [SourceFile]) -> Self {
        let indexed = || files.iter().zip(0..).filter(|(file, _)| !file.facts.defs.is_empty());
        let (mut folders, mut folders_by_name) = (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        for (file, _) in indexed() {
            for folder in Self::ancestors(folder_of(&file.path)).take_while(|&folder| folders.insert(folder))
            {
                folders_by_name.entry(name_of(folder)).or_default().push(folder);
            }
        }
        let manifests =
            files.iter().filter_map(|file| Some((folder_of(&file.path), file.facts.manifest.as_deref()?)));
        let mut layout = Self {
            files,
            by_path: indexed().map(|(file, index)| (&*file.path, index)).collect(),
            folders,
            folders_by_name,
            manifests: manifests.collect(),
            outer_modules: FxHashMap::default(),
        };
        for (file, index) in indexed() {
            for def in file.facts.defs.iter().filter(|def| def.form == Form::Submodule) {
                if let Expr::Module(specifier) = file.facts.expr(def.value)
                    && let Some(Target::File(part)) = (file.rules().find_module)(&layout, index, specifier)
                {
                    layout.outer_modules.entry(part).or_insert(DefRef { file: index, id: def.parent });
                }
            }
        }
        layout
    }

    pub fn path(&self, file: u32) -> &'a str {
        &self.files[file as usize].path
    }

    /// `folder` and each folder above it, the root last.
    pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
    }

    /// The first file that is `stem` with one of `endings`.
    pub fn first_file(&self, stem: &str, endings: &[&str]) -> Option<Target> {
        let mut path = stem.to_owned();
        endings.iter().find_map(|ending| {
            path.replace_range(stem.len().., ending);
            self.by_path.get(path.trim_start_matches('/')).copied().map(Target::File)
        })
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.folders.contains(path)
    }

    /// The folders called `name`, those nearest to the file `near` first.
    pub fn folders_named(&self, name: &str, near: u32) -> impl Iterator<Item = &'a str> {
        let mut folders = self.folders_by_name.get(name).cloned().unwrap_or_default();
        folders.sort_by_cached_key(|folder| std::cmp::Reverse(shared_folders(folder, self.path(near))));
        folders.into_iter()
    }

    /// Each manifest of an ecosystem, with its folder.
    pub fn manifests(&self, ecosystem: Ecosystem) -> impl Iterator<Item = (&'a str, &'a Manifest)> {
        self.manifests.iter().copied().filter(move |(_, manifest)| manifest.ecosystem == ecosystem)
    }

    /// The import aliases of the nearest compiler configuration: base folder, pattern and replacement.
    pub fn path_aliases(&self, folder: &str, of_package_too: bool) -> Vec<(String, &'a str, &'a str)> {
        let names = ["/tsconfig.json", "/tsconfig.app.json", "/jsconfig.json"];
        let configs = |folder| names.map(|name| self.first_file(folder, &[name]));
        let nearest = Self::ancestors(folder).map(configs).find(|found| found.iter().any(Option::is_some));
        let mut pending: Vec<_> = nearest.into_iter().flatten().flatten().rev().collect();
        if of_package_too {
            pending.extend(
                Self::ancestors(folder).find_map(|folder| self.first_file(folder, &["/package.json"])),
            );
        }
        let mut chain = Vec::new();
        for _ in 0..MAX_CHAIN {
            let Some(Target::File(config)) = pending.pop() else { break };
            let Some(manifest) = &self.files[config as usize].facts.manifest else { continue };
            let folder = folder_of(self.path(config));
            chain.push((folder, manifest));
            let extended = manifest.extends.iter().filter_map(|path| join(folder, path));
            pending.extend(extended.filter_map(|path| self.first_file(&path, &["", ".json"])));
        }
        // A configuration without a base folder has that of the one it extends.
        let inherited =
            chain.iter().find_map(|(folder, manifest)| join(folder, manifest.alias_base.as_ref()?));
        let aliases = chain.into_iter().flat_map(|(folder, manifest)| {
            let base =
                inherited.as_deref().filter(|_| manifest.ecosystem == Ecosystem::Compiler).unwrap_or(folder);
            manifest.aliases.iter().map(move |(pattern, path)| (base.to_owned(), &**pattern, &**path))
        });
        aliases.collect()
    }

    pub(super) fn outer_module(&self, file: u32) -> Option<DefRef> {
        self.outer_modules.get(&file).copied()
    }

    /// The file from which a chain of module declarations leads to `file`.
    pub fn outermost_module(&self, file: u32) -> u32 {
        let outward =
            std::iter::successors(Some(DefRef { file, id: DefId::FILE }), |def| self.outer_module(def.file));
        outward.take(MAX_CHAIN).last().map_or(file, |def| def.file)
    }

    /// Orders rival files for a use in `from`: less is better.
    pub(super) fn distance(&self, from: u32, to: u32) -> (bool, bool, bool, isize) {
        let shared = shared_folders(folder_of(self.path(from)), folder_of(self.path(to)));
        let (here, there) = (&self.files[from as usize], &self.files[to as usize]);
        let enters_tests = there.is_test() && !here.is_test();
        (from != to, there.facts.is_conditional, enters_tests, -(shared as isize))
    }
}

fn shared_folders(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count() + usize::from(a == b)
}
