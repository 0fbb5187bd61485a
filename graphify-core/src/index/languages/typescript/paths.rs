//! Finds the file that an import specifier names.
//!
//! A specifier that is no relative path is tried against the nearest tsconfig's `paths`, the aliases of
//! bundlers' configurations, the packages of the workspace, and last the aliases that frameworks have
//! built in.

use crate::graph::FileId;
use crate::index::layout::{Layout, Target};
use crate::index::manifest::{Ecosystem, Manifest};
use crate::index::paths::{ancestors, folder_of, join, name_of};

/// How far a chain of `extends` is followed; a cycle has no other end.
const MAX_CHAIN: usize = 64;

const ENDINGS: [&str; 11] = [
    ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", "", ".vue",
];

/// React Native's suffixes, the most general first.
const PLATFORMS: [&str; 4] = [".native", ".ios", ".android", ".web"];

/// The query of a specifier that does not prefer its own file's platform.
const ANY_PLATFORM: &str = "any-platform";

/// Where builds put compiled sources.
const OUTPUT_FOLDERS: [&str; 10] = [
    "dist", "lib", "build", "out", "es", "esm", "cjs", "types", "dev", "prod",
];

/// The aliases that Vue CLI, Nuxt and SvelteKit have built in, each with the folders that it may mean.
/// None is a valid name of a package.
const USUAL_ALIASES: [(&str, &[&str]); 6] = [
    ("@", &["src", "app", ""]),
    ("~", &["src", "app", ""]),
    ("@@", &[""]),
    ("~~", &[""]),
    ("#shared", &["shared"]),
    ("$lib", &["src/lib"]),
];

/// The package that a specifier such as `@scope/name/sub` names; empty for a path.
pub fn package_of(specifier: &str) -> &str {
    let segments = if specifier.starts_with('@') { 2 } else { 1 };
    let end = specifier
        .match_indices('/')
        .nth(segments - 1)
        .map_or(specifier.len(), |(end, _)| end);
    if specifier.starts_with(['.', '/', '~']) || specifier.starts_with("@/") {
        ""
    } else {
        &specifier[..end]
    }
}

pub fn find(layout: &Layout, importer: FileId, specifier: &str) -> Option<Target> {
    let folder = folder_of(layout.path(importer));
    // A query, as in `./sort.ts?worker`, speaks to the bundler.
    let (specifier, query) = specifier.split_once('?').unwrap_or((specifier, ""));
    let platform = if query == ANY_PLATFORM {
        None
    } else {
        platform_of(layout.path(importer))
    };
    let finder = Finder { layout, platform };
    if specifier.starts_with('.') {
        return finder
            .file(folder, specifier)
            .or_else(|| finder.entry(&join(folder, specifier)?));
    }
    finder
        .by_compiler_alias(folder, specifier)
        .or_else(|| finder.by_bundler_alias(folder, specifier))
        .or_else(|| finder.in_workspace(specifier))
        .or_else(|| finder.by_usual_alias(folder, specifier))
}

/// If `path` is one platform's file, a specifier of the file that stands for all platforms.
pub fn for_all_platforms(path: &str) -> Option<String> {
    let (stem, _) = name_of(path).rsplit_once(platform_of(path)?)?;
    Some(format!("./{stem}?{ANY_PLATFORM}"))
}

/// `.ios` for `Button.ios.tsx`.
fn platform_of(path: &str) -> Option<&'static str> {
    let (stem, _) = path.rsplit_once('.')?;
    PLATFORMS.into_iter().find(|own| stem.ends_with(own))
}

/// The `package.json` in `folder` or the nearest one above it.
pub fn nearest_package(layout: &Layout, folder: &str) -> Option<Target> {
    ancestors(folder).find_map(|folder| layout.first_file(folder, &["/package.json"]))
}

/// The configurations of the package in the folder `root`, each with its own folder.
pub fn bundler_configs<'a>(layout: &'a Layout, root: &str) -> Vec<(&'a str, &'a Manifest)> {
    let mut configs = Vec::new();
    for inner in ["", "build", "config"] {
        let Some(folder) = join(root, inner) else {
            continue;
        };
        let manifests = layout.manifests_in(&folder);
        configs.extend(manifests.filter(|(_, own)| own.ecosystem == Ecosystem::Bundler));
    }
    configs
}

struct Finder<'l> {
    layout: &'l Layout,
    /// The platform that the importing file is for.
    platform: Option<&'static str>,
}

impl Finder<'_> {
    /// The source file that the path `relative` means in `folder`.
    fn file(&self, folder: &str, relative: &str) -> Option<Target> {
        let path = join(folder, relative)?;
        let index = format!("{path}/index");
        if matches!(relative.rsplit('/').next(), Some("" | "." | "..")) {
            return self.with_stem(&index);
        }
        // TypeScript sources are imported by the name of the file they compile to.
        let compiled = [".js", ".jsx", ".mjs", ".cjs"];
        let stem = compiled.iter().find_map(|ending| path.strip_suffix(ending));
        self.with_stem(&path)
            .or_else(|| self.with_stem(&index))
            .or_else(|| self.with_stem(stem?))
            .or_else(|| self.with_stem(&format!("{}/index", stem?)))
            .or_else(|| self.for_any_platform(&path))
            .or_else(|| self.for_any_platform(&index))
    }

    /// The file for the importer's own platform, or else the one for all platforms.
    fn with_stem(&self, stem: &str) -> Option<Target> {
        self.platform
            .and_then(|platform| self.for_platform(stem, platform))
            .or_else(|| self.layout.first_file(stem, &ENDINGS))
    }

    fn for_platform(&self, stem: &str, platform: &str) -> Option<Target> {
        let endings = [".ts", ".tsx", ".js", ".jsx"];
        self.layout.first_file(&[stem, platform].concat(), &endings)
    }

    fn for_any_platform(&self, stem: &str) -> Option<Target> {
        PLATFORMS
            .into_iter()
            .find_map(|platform| self.for_platform(stem, platform))
    }

    /// As [`Self::file`], for a path that may lead into what the package's build writes.
    fn source_of(&self, package: &str, path: &str) -> Option<Target> {
        if let Some(found) = self.file(package, path) {
            return Some(found);
        }
        let path = path.trim_start_matches("./");
        let declared = [".d.ts", ".d.mts", ".d.cts"];
        let stem = declared.iter().find_map(|ending| path.strip_suffix(ending));
        let mut rest = stem.unwrap_or(path);
        while let Some((folder, inner)) = rest.split_once('/')
            && OUTPUT_FOLDERS.contains(&folder)
        {
            rest = inner;
            let found = ["src", "lib", ""]
                .into_iter()
                .find_map(|source| self.file(&join(package, source)?, rest));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn manifest(&self, package: &str) -> Option<&Manifest> {
        let file = self.layout.first_file(package, &["/package.json"])?;
        Some(self.layout.manifest(file)?.1)
    }

    /// What an import of the package in this folder means.
    fn entry(&self, package: &str) -> Option<Target> {
        let entries = self.manifest(package).map_or(&[][..], |own| &own.entries);
        entries
            .iter()
            .find_map(|entry| self.source_of(package, entry))
            .or_else(|| self.file(package, "src"))
            .or_else(|| self.file(package, ""))
    }

    fn in_workspace(&self, specifier: &str) -> Option<Target> {
        let name = package_of(specifier);
        let package = self.layout.package(Ecosystem::Npm, name)?;
        let rest = specifier[name.len()..].trim_start_matches('/');
        if rest.is_empty() {
            return self.entry(package);
        }
        let subpath = format!("./{rest}");
        let mut exported = self.manifest(package)?.aliased(&subpath);
        exported
            .find_map(|path| self.source_of(package, &path))
            .or_else(|| self.source_of(package, rest))
            .or_else(|| self.file(&join(package, "src")?, rest))
    }

    fn by_compiler_alias(&self, folder: &str, specifier: &str) -> Option<Target> {
        let configurations = configurations(self.layout, folder, specifier.starts_with('#'));
        // A configuration without a base folder has that of the one it extends.
        let inherited = configurations
            .iter()
            .find_map(|(folder, own)| join(folder, own.alias_base.as_ref()?));
        configurations.iter().find_map(|&(folder, own)| {
            let base = match &inherited {
                Some(inherited) if own.ecosystem == Ecosystem::Compiler => inherited,
                _ => folder,
            };
            own.aliased(specifier)
                .find_map(|path| self.file(base, &path))
        })
    }

    /// The folder of each package around `folder`, from the inside out, and then the project's root.
    fn roots<'f>(&self, folder: &'f str) -> impl Iterator<Item = &'f str> {
        ancestors(folder).filter(|folder| folder.is_empty() || self.manifest(folder).is_some())
    }

    fn by_bundler_alias(&self, folder: &str, specifier: &str) -> Option<Target> {
        self.roots(folder).find_map(|root| {
            let configs = bundler_configs(self.layout, root);
            configs.into_iter().find_map(|(own_folder, config)| {
                // A configuration in `build/` often has a helper that starts paths from the root.
                config.aliased(specifier).find_map(|path| {
                    self.file(own_folder, &path)
                        .or_else(|| self.file(root, &path))
                })
            })
        })
    }

    fn by_usual_alias(&self, folder: &str, specifier: &str) -> Option<Target> {
        let (alias, rest) = specifier.split_once('/').unwrap_or((specifier, ""));
        let (_, targets) = USUAL_ALIASES.iter().find(|(name, _)| *name == alias)?;
        let root = self.roots(folder).next()?;
        targets
            .iter()
            .find_map(|target| self.file(&join(root, target)?, rest))
    }
}

/// The nearest compiler configuration and those that it extends, each with its folder.
fn configurations<'a>(
    layout: &'a Layout,
    folder: &str,
    of_package_too: bool,
) -> Vec<(&'a str, &'a Manifest)> {
    let names = ["/tsconfig.json", "/tsconfig.app.json", "/jsconfig.json"];
    let configs = |folder| names.map(|name| layout.first_file(folder, &[name]));
    let nearest = ancestors(folder)
        .map(configs)
        .find(|found| found.iter().any(Option::is_some));
    let mut pending: Vec<_> = nearest.into_iter().flatten().flatten().rev().collect();
    if of_package_too {
        pending.extend(
            ancestors(folder).find_map(|folder| layout.first_file(folder, &["/package.json"])),
        );
    }
    let mut chain = Vec::new();
    while chain.len() < MAX_CHAIN
        && let Some(config) = pending.pop()
    {
        let Some((folder, manifest)) = layout.manifest(config) else {
            continue;
        };
        chain.push((folder, manifest));
        let extended = manifest
            .extends
            .iter()
            .filter_map(|path| join(folder, path));
        pending.extend(extended.filter_map(|path| layout.first_file(&path, &["", ".json"])));
    }
    chain
}
