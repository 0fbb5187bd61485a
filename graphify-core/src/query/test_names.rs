//! What the names of tests say about a change. A word counts for more the fewer tests have it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::ChangeSet;
use crate::graph::{FileId, Graph, NodeId, is_test_path};
use crate::text::files::file_name;
use crate::words;

/// How much of a test's path must be about the change for its name alone to count.
const MIN_AFFINITY: f32 = 0.4;
/// How much of a changed file's name a test's path must have for the same, where a diff has changed that file.
const MIN_COVERAGE: f32 = 0.3;
/// The names of this many changed files are compared with each test's.
const MAX_CHANGED_FILES: usize = 100;
/// The last words of a file's name that say what kind of thing it is. Its tests may leave them out.
const ROLES: [&str; 8] = [
    "controller",
    "service",
    "impl",
    "handler",
    "view",
    "views",
    "router",
    "routes",
];
/// The words of a path that say that it is a test, and not of what.
const OF_ANY_TEST: [&str; 8] = ["test", "tests", "spec", "specs", "e2e", "it", "src", "main"];

/// The words of what changed, and how rare each is among the paths of the tests.
pub struct Names<'g> {
    graph: &'g Graph,
    /// Each changed node of the product by the words of its file's name, and by those of its own.
    subjects: FxHashMap<Vec<String>, NodeId>,
    /// The words of each changed file's name, with one of its changed nodes.
    files: Vec<(Vec<String>, NodeId)>,
    /// Those of the changed paths and of the whole names of the changed symbols.
    words: FxHashSet<String>,
    /// Those of the plain names of the changed symbols.
    symbol_words: FxHashSet<String>,
    suites: Vec<FileId>,
    counts: FxHashMap<String, u32>,
    is_diff: bool,
}

impl<'g> Names<'g> {
    pub fn new(graph: &'g Graph, change: &ChangeSet) -> Self {
        let mut names = Self {
            graph,
            subjects: FxHashMap::default(),
            files: Vec::new(),
            words: FxHashSet::default(),
            symbol_words: FxHashSet::default(),
            suites: Vec::new(),
            counts: FxHashMap::default(),
            is_diff: change.is_exact,
        };
        let mut seen = FxHashSet::default();
        for &id in change.changed.iter().filter(|&&id| !graph[id].is_test) {
            let node = &graph[id];
            if seen.insert(node.file) {
                names.add_file(id);
            }
            if node.kind.is_code() {
                names.words.extend(words_of(&node.qualified_name));
                names.symbol_words.extend(words_of(node.name()));
                names.subjects.entry(words_of(node.name())).or_insert(id);
            }
        }
        names.files.truncate(MAX_CHANGED_FILES);
        for (file, path) in graph.files().filter(|(_, path)| is_suite(path)) {
            names.suites.push(file);
            for word in words_of(stem(path)).into_iter().collect::<FxHashSet<_>>() {
                *names.counts.entry(word).or_default() += 1;
            }
        }
        names
    }

    fn add_file(&mut self, changed: NodeId) {
        let path = self.graph.path(self.graph[changed].file);
        self.words.extend(words_of(stem(path)));
        let mut name = words_of(file_name(stem(path)));
        self.files.push((name.clone(), changed));
        self.subjects.entry(name.clone()).or_insert(changed);
        let is_role = |word: &mut String| ROLES.iter().any(|role| words::term(role) == *word);
        while name.len() > 1 && name.pop_if(is_role).is_some() {
            self.subjects.entry(name.clone()).or_insert(changed);
        }
    }

    fn language_of(&self, node: NodeId) -> &'g str {
        language(self.graph.path(self.graph[node].file))
    }

    /// How much of `words` is wanted, from 0 to 1.
    fn share(&self, words: &[String], is_wanted: impl Fn(&String) -> bool) -> f32 {
        let mut shared = 0.0;
        let mut all = f32::EPSILON;
        for word in words {
            let count = self.counts.get(word).copied().unwrap_or(1);
            let rarity = rarity(count, self.suites.len());
            all += rarity;
            if is_wanted(word) {
                shared += rarity;
            }
        }
        shared / all
    }

    /// How much of a test's path is about the change, from 0 to 1.
    pub fn affinity(&self, path: &str) -> f32 {
        self.share(&words_of(stem(path)), |word| self.words.contains(word))
    }

    /// The changed file of whose name a test's path has the most, and how much, from 0 to 1.
    pub fn coverage(&self, path: &str) -> Option<(NodeId, f32)> {
        let own = words_of(stem(path));
        let is_akin =
            |changed| self.language_of(changed) == language(path) || self.is_markup(changed);
        let files = self.files.iter().filter(|&&(_, changed)| is_akin(changed));
        files
            .map(|(name, changed)| (*changed, self.share(name, |word| own.contains(word))))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Whether a node is in a template, a mapper or the like, which tests in any language may be about.
    fn is_markup(&self, node: NodeId) -> bool {
        matches!(
            self.language_of(node),
            "html" | "erb" | "haml" | "slim" | "twig" | "cshtml" | "razor" | "xml" | "sql"
        )
    }

    /// Whether some of the change is in a test's language. A front end's tests seldom run the server.
    pub fn shares_language(&self, path: &str) -> bool {
        let mut changed = self.files.iter();
        changed.any(|&(_, node)| self.language_of(node) == language(path))
    }

    /// For each file, how much of the changed symbols' names is in the names of what it defines, from 0 to 1.
    pub fn echoes(&self, files: &[Option<FileId>]) -> Vec<f32> {
        let shared_by = |file: &Option<FileId>| {
            let nodes = file.iter().flat_map(|&file| self.graph.nodes_in(file));
            let words = nodes.flat_map(|node| words_of(self.graph[node].name()));
            let shared = words.filter_map(|word| self.symbol_words.get(&word));
            shared.collect::<BTreeSet<_>>()
        };
        let shared: Vec<_> = files.iter().map(shared_by).collect();
        let mut counts = FxHashMap::<_, u32>::default();
        for &word in shared.iter().flatten() {
            *counts.entry(word).or_default() += 1;
        }
        let worth = |word: &&String| rarity(counts[word], files.len());
        let all = 1.0 + counts.keys().map(worth).sum::<f32>();
        let echo = |words: &BTreeSet<_>| words.iter().map(worth).sum::<f32>() / all;
        shared.iter().map(echo).collect()
    }

    /// The files of tests that are named after something that changed, in the same language.
    pub fn namesakes(&self) -> Vec<(FileId, NodeId)> {
        let mut namesakes = Vec::new();
        for &file in &self.suites {
            let path = self.graph.path(Some(file));
            let whole = self.subjects.get(&words_of(file_name(stem(path))));
            let whole = whole.copied().filter(|&subject| {
                language(path) == self.language_of(subject) && self.affinity(path) >= MIN_AFFINITY
            });
            let partial = || {
                let (subject, share) = self.coverage(path).filter(|_| self.is_diff)?;
                (share >= MIN_COVERAGE && self.shares_language(path)).then_some(subject)
            };
            let subject = whole.or_else(partial).or_else(|| self.in_same_folder(path));
            namesakes.extend(subject.map(|subject| (file, subject)));
        }
        namesakes
    }

    /// A file of a diff whose folder a test's is named after, as `tests/cart/` and `cart/tests/` are after `cart/`.
    fn in_same_folder(&self, path: &str) -> Option<NodeId> {
        let folder = own_folder(path).filter(|_| self.is_diff)?;
        let mut changed = self.files.iter().map(|&(_, node)| node);
        changed.find(|&node| {
            self.language_of(node) == language(path)
                && own_folder(self.graph.path(self.graph[node].file)) == Some(folder)
        })
    }
}

/// The worth of a word that `count` of `all` files have.
fn rarity(count: u32, all: usize) -> f32 {
    ((all + 1) as f32 / count as f32).ln().max(0.0)
}

/// The innermost folder of a path whose name says what is in it.
fn own_folder(path: &str) -> Option<&str> {
    let mut folders = path.rsplit('/').skip(1);
    folders.find(|folder| !OF_ANY_TEST.contains(&folder.trim_matches('_')))
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

pub fn language(path: &str) -> &str {
    match path.rsplit('.').next().unwrap_or_default() {
        "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "vue" | "svelte" => "js",
        "kt" => "java",
        extension => extension,
    }
}

fn words_of(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    words::split(text, |word| {
        if !OF_ANY_TEST
            .iter()
            .any(|usual| usual.eq_ignore_ascii_case(word))
        {
            found.push(words::term(word));
        }
    });
    found
}

/// Whether a file's own name says that a runner is given it.
pub fn is_suite(path: &str) -> bool {
    let name = file_name(path);
    name != "conftest.py"
        && (is_test_path(name)
            || name.contains("-spec.")
            || stem(name).ends_with("IT") && language(name) == "java"
            || path.contains("__tests__/"))
}
