//! Edits a project at random, and checks after each edit that an update gives what a clean build does.
//!
//! Every example project of the tests that use this goes through it, so whatever the resolver learns to do is
//! also tried incrementally. `DSH_GRAPHS_EDITS` sets how many edits each gets.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use fastrand::Rng;
use graphify_core::{BuildOptions, Control, Graph, Location, Mode, Project};

const DEFAULT_EDITS: usize = 6;
/// A larger project is there to test a limit, and would take too long.
const MAX_BYTES: usize = 20_000;

pub type Files = BTreeMap<String, String>;

/// Indexes a folder, and then edits it.
pub fn index_and_edit(root: &Path) -> Graph {
    let graph = graphify_core::index(root).unwrap();
    let count =
        std::env::var("DSH_GRAPHS_EDITS").map_or(DEFAULT_EDITS, |count| count.parse().unwrap());
    let read = |(_, path): (_, &str)| {
        Some((
            path.to_owned(),
            std::fs::read_to_string(root.join(path)).ok()?,
        ))
    };
    let files: Files = graph.files().filter_map(read).collect();
    if files.len() > 1 && files.values().map(String::len).sum::<usize>() <= MAX_BYTES {
        edit_and_compare(root, &files, count);
    }
    graph
}

pub fn edit_and_compare(root: &Path, original: &Files, count: usize) {
    let mut seed = DefaultHasher::new();
    original.hash(&mut seed);
    let mut random = Rng::with_seed(seed.finish());
    let open = || Project::at(Location::at(root).unwrap());
    let project = open();
    // In every other project, each update is made by a new process.
    let one_in = if random.bool() { 1 } else { 4 };
    let control = Control::default();
    project.build_if_missing(&control).unwrap();
    let mut files = original.clone();
    for step in 0..count {
        let before = files.clone();
        for _ in 0..random.usize(1..=2) {
            edit(&mut files, original, &mut random);
        }
        write(root, &before, &files);
        let other = open();
        let updater = if random.u8(..one_in) == 0 {
            &other
        } else {
            &project
        };
        let mut current = updater.current(Some(Mode::Auto), &control).unwrap();
        if current
            .freshness
            .as_ref()
            .unwrap()
            .auto_update_block_reason
            .is_some()
        {
            current.graph = updater
                .update(BuildOptions::default().with_force(true), &control)
                .unwrap()
                .graph;
        }
        let [updated, clean] =
            [&*current.graph, &graphify_core::index(root).unwrap()].map(describe);
        let only = |these: &[String], those: &[String]| {
            Vec::from_iter(these.iter().filter(|line| !those.contains(line)).cloned())
        };
        assert!(
            updated == clean,
            "after edit {step}, only the update has {:#?}\nand only a clean build has {:#?}\nbefore: {before:#?}\nafter: {files:#?}",
            only(&updated, &clean),
            only(&clean, &updated),
        );
    }
}

/// Every node and edge in order, without the communities.
fn describe(graph: &Graph) -> Vec<String> {
    let nodes = graph.nodes().map(|(id, node)| {
        let mut node = node.clone();
        node.community = None;
        let degrees = (graph.incoming(id).count(), graph.outgoing(id).count());
        format!("{} {node:?} {degrees:?}", graph.path(node.file))
    });
    let edges = graph.edges().map(|(source, target, edge)| {
        let [source, target] =
            [source, target].map(|end| (&graph[end].id, &graph[end].qualified_name));
        format!("{source:?} {target:?} {edge:?}")
    });
    nodes
        .chain(edges)
        .chain([format!("{:?}", graph.problems())])
        .collect()
}

/// Turns a folder that holds `before` into one that holds `after`.
pub fn write(root: &Path, before: &Files, after: &Files) {
    for path in before.keys().filter(|path| !after.contains_key(*path)) {
        std::fs::remove_file(root.join(path)).unwrap();
    }
    for (path, text) in after
        .iter()
        .filter(|&(path, text)| before.get(path) != Some(text))
    {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    }
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).collect()
}

fn edit(files: &mut Files, original: &Files, random: &mut Rng) {
    let (home, pristine) = random.choice(original).unwrap();
    let Some(path) = random.choice(files.keys()).cloned() else {
        return files.clone_from(original);
    };
    let text = files[&path].clone();
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let start = random.usize(..=lines.len());
    let end = lines.len().min(start + random.usize(1..4));
    let elsewhere = match (path.rsplit_once('/'), random.u8(..3)) {
        (Some((folder, name)), 0) => format!("{folder}/a{name}"),
        (Some((_, name)), 1) => name.into(),
        _ => format!("other/{path}"),
    };
    let (path, text) = match random.u8(..12) {
        0 | 1 => {
            lines.drain(start..end);
            (path, lines.concat())
        }
        2 => (path, lines[start..end].concat() + &text),
        3 => {
            lines.splice(
                start..start,
                pristine.split_inclusive('\n').skip(start).take(3),
            );
            (path, lines.concat())
        }
        4 | 5 => {
            // One word becomes another of the project's, in one place or in all.
            let old = random.choice(words(&text)).unwrap_or("none");
            let new = random.choice(words(pristine)).unwrap_or("none");
            (
                path,
                text.replacen(old, new, if random.bool() { 1 } else { usize::MAX }),
            )
        }
        6 => {
            files.remove(&path);
            return;
        }
        7 => (elsewhere, text),
        8 => {
            files.remove(&path);
            (elsewhere, text)
        }
        9 | 10 => (home.clone(), pristine.clone()),
        _ => return files.clone_from(original),
    };
    files.insert(path, text);
}
