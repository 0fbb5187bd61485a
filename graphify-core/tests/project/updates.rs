//! An update gives what a clean build would, parses only what changed, and is shared by its callers.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use graphify_core::{BuildOptions, Control, Error, Graph, Mode, State};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::folder::{Folder, check, contents, current, settle, update};

fn communities(graph: &Graph) -> BTreeMap<String, Option<u32>> {
    graph
        .nodes()
        .map(|(_, node)| (node.id.to_string(), node.community))
        .collect()
}

fn many_files() -> Folder {
    let folder = Folder::new(&[]);
    for number in 0..40 {
        let previous = number / 4 * 4;
        folder.write(
            &format!("m{number}.py"),
            format!("import m{previous}\ndef f{number}():\n    m{previous}.f{previous}()\n"),
        );
    }
    folder
}

#[test]
fn only_what_changed_is_parsed_and_communities_stay() {
    let folder = many_files();
    let before = current(&folder.build()).graph;
    for round in 0..3 {
        folder.write(
            &format!("m{round}.py"),
            folder.read(&format!("m{round}.py")) + "def added(): pass\n",
        );
        let outcome = update(&folder.open());
        assert_eq!(outcome.files, Some((1, 40)));
        let now = communities(&outcome.graph);
        assert!(
            communities(&before)
                .iter()
                .all(|(id, community)| now[id] == *community)
        );
        assert_eq!(
            now.values().max(),
            communities(&before).values().max(),
            "a new function joins its file"
        );
    }
}

#[test]
fn an_update_with_no_change_rewrites_nothing() {
    let folder = many_files();
    folder.build();
    settle();
    let times = || {
        let entries = [folder.path("graphify-out"), folder.store()]
            .map(|part| std::fs::read_dir(part).unwrap());
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| (entry.path(), entry.metadata().unwrap().modified().unwrap()))
            .collect::<BTreeMap<_, _>>()
    };
    let before = times();
    assert!(!update(&folder.open()).is_rewritten);
    assert_eq!(times(), before);
}

#[test]
fn the_same_tree_gives_the_same_bytes() {
    let [first, second] = [many_files(), many_files()].map(|folder| {
        folder.build();
        (
            folder.read("graphify-out/graph.json"),
            folder.read("graphify-out/GRAPH_REPORT.md"),
        )
    });
    assert!(first == second);
}

#[test]
fn ignoring_or_deleting_every_file_empties_the_graph() {
    let folder = many_files();
    let project = folder.build();
    folder.write(".graphifyignore", "*.py\n!m0.py\n");
    assert_eq!(current(&project).graph.stats().files, 1);
    folder.remove("m0.py");
    assert_eq!(current(&project).graph.stats().nodes, 0);
}

#[test]
fn a_collapse_that_deletions_do_not_explain_needs_force() {
    let folder = many_files();
    let project = folder.build();
    (0..30).for_each(|number| folder.write(&format!("m{number}.py"), [0; 64]));
    let refused = current(&project);
    assert_eq!(refused.graph.resolve("f0").len(), 1);
    assert!(
        refused
            .freshness
            .unwrap()
            .auto_update_block_reason
            .unwrap()
            .contains("would shrink from 80 to")
    );
    assert!(matches!(
        project.update(BuildOptions::default(), &Control::default()),
        Err(Error::Collapse { .. })
    ));
    let forced = project
        .update(
            BuildOptions::default().with_force(true),
            &Control::default(),
        )
        .unwrap();
    assert!(forced.graph.resolve("f0").is_empty());
}

#[test]
fn a_file_that_outgrows_the_limit_costs_only_its_own_nodes() {
    let folder = many_files();
    let project = folder.build();
    folder.write(
        "m39.py",
        "x = 1\n".repeat(graphify_core::MAX_SOURCE_BYTES as usize / 6 + 1),
    );
    let graph = current(&project).graph;
    assert_eq!(
        (graph.stats().nodes, graph.problems()["m39.py"].to_string()),
        (78, "skipped: over the size limit".into())
    );
}

#[test]
fn a_code_only_graph_stays_so_until_it_is_built_again() {
    let folder = Folder::new(&[("a.py", ""), ("README.md", "# Title\n")]);
    let project = folder.open();
    project
        .build(
            BuildOptions::default().with_code_only(true),
            &Control::default(),
        )
        .unwrap();
    folder.write("README.md", "# Other\n");
    assert_eq!(check(&project).state, State::Fresh);
    folder.write("a.py", "x = 1\n");
    assert!(update(&project).graph.resolve("Other").is_empty());
    assert_eq!(current(&folder.build()).graph.resolve("Other").len(), 1);
}

#[test]
fn callers_share_one_update_and_each_sees_a_whole_graph() {
    let folder = many_files();
    let shared = folder.build();
    folder.write("m1.py", "def added(): pass\n");
    let parsed = AtomicUsize::new(0);
    let count = |_, _| _ = parsed.fetch_add(1, Ordering::SeqCst);
    std::thread::scope(|scope| {
        for caller in 0..8 {
            let (own, shared, count) = (folder.open(), &shared, &count);
            scope.spawn(move || {
                let project = if caller % 2 == 0 { &own } else { shared };
                let current = project
                    .current(None, &Control::default().with_progress(count))
                    .unwrap();
                assert_eq!(
                    (
                        current.graph.resolve("added").len(),
                        current.freshness.unwrap().state
                    ),
                    (1, State::Fresh)
                );
            });
        }
    });
    assert_eq!(parsed.into_inner(), 1);
}

#[test]
fn a_question_writes_no_export_and_status_agrees_with_its_answer() {
    let folder = many_files();
    let project = folder.build();
    let exported = folder.read("graphify-out/graph.json");
    folder.write("m1.py", folder.read("m1.py") + "def added(): pass\n");
    assert_eq!(current(&project).graph.resolve("added").len(), 1);
    assert_eq!(check(&folder.open()).state, State::Fresh);
    assert!(folder.read("graphify-out/graph.json") == exported);

    assert!(update(&project).is_rewritten);
    assert!(folder.read("graphify-out/graph.json").contains("added()"));
    assert!(!update(&project).is_rewritten);
}

#[test]
fn a_reader_keeps_its_graph_through_updates_and_a_new_build() {
    let folder = many_files();
    let expected = contents(&folder.graph());
    let project = folder.build();
    let held = current(&folder.open()).graph;
    for number in 0..8 {
        folder.write(&format!("m{number}.py"), "");
        current(&project);
    }
    folder.build();
    assert_eq!(contents(&held), expected);
}

#[test]
fn an_id_outlives_lines_and_overloads_that_are_added_above() {
    let id = |methods: &str| {
        let source = format!("class A {{\n{methods} void f(int a) {{}} }}");
        let graph = Folder::new(&[("A.java", &source)]).graph();
        graph[graph.named("f").last().unwrap()].id.clone()
    };
    assert_eq!(id(""), id("\n\nvoid f() {}\nvoid f(String a) {}\n"));
}

#[test]
fn a_new_worktree_parses_only_what_differs() {
    let folder = many_files();
    folder.git("init -q -b main");
    folder.commit();
    folder.build();
    let other = Folder::new(&[]);
    folder.git(&format!(
        "worktree add -q --detach {}",
        other.root.display()
    ));
    other.write("m1.py", "");
    assert_eq!(update(&other.open()).files, Some((1, 40)));
}

#[test]
fn a_first_build_that_runs_out_of_time_says_how_far_it_is_and_one_that_is_stopped_goes_on() {
    let folder = many_files();
    let late = Control::default().with_deadline(Instant::now());
    let error = folder.open().build_if_missing(&late).unwrap_err();
    assert!(
        matches!(error, Error::Unfinished { done: 0, total: 40 }),
        "{error}"
    );

    let parsed = AtomicUsize::new(0);
    let count = |_, _| _ = parsed.fetch_add(1, Ordering::SeqCst);
    let has_begun = || parsed.load(Ordering::SeqCst) > 0;
    let control = Control::default().with_progress(&count);
    let _ = folder
        .open()
        .build_if_missing(&control.with_cancellation(&has_begun));
    folder.open().build_if_missing(&control).unwrap();
    assert_eq!(parsed.into_inner(), 40);
}

#[test]
fn one_callers_cancellation_does_not_stop_anothers_update() {
    let folder = many_files();
    let project = folder.build();
    folder.write("m1.py", "def added(): pass\n");
    let (has_begun, is_cancelled, has_other_waited) = (
        AtomicBool::new(false),
        AtomicBool::new(false),
        AtomicBool::new(false),
    );
    let wait_for = |flag: &AtomicBool| {
        std::iter::repeat_with(std::thread::yield_now).find(|()| flag.load(Ordering::SeqCst))
    };
    let hold = |_, _| {
        has_begun.store(true, Ordering::SeqCst);
        wait_for(&has_other_waited);
        is_cancelled.store(true, Ordering::SeqCst);
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let cancelled = || is_cancelled.load(Ordering::SeqCst);
            project
                .current(
                    None,
                    &Control::default()
                        .with_progress(&hold)
                        .with_cancellation(&cancelled),
                )
                .unwrap();
        });
        wait_for(&has_begun);
        // It is asked about cancellation while it waits for the lock.
        let waiting = || {
            has_other_waited.store(true, Ordering::SeqCst);
            false
        };
        let must_not_parse = |_, _| panic!("the first caller's update was thrown away");
        let control = Control::default()
            .with_progress(&must_not_parse)
            .with_cancellation(&waiting);
        assert_eq!(
            project
                .current(None, &control)
                .unwrap()
                .graph
                .resolve("added")
                .len(),
            1
        );
    });
}

#[test]
fn a_timeout_or_a_lone_cancellation_leaves_the_old_graph_and_says_so() {
    let folder = many_files();
    let project = folder.build();
    folder.write("m1.py", "def added(): pass\n");
    let late = Control::default().with_deadline(Instant::now());
    for (control, cause) in [
        (late, "too long"),
        (Control::default().with_cancellation(&|| true), "cancelled"),
    ] {
        let current = project.current(Some(Mode::Auto), &control).unwrap();
        assert!(current.graph.resolve("added").is_empty());
        assert!(
            current
                .freshness
                .unwrap()
                .auto_update_block_reason
                .unwrap()
                .contains(cause)
        );
    }
}

/// Versions of files whose meaning depends on each other.
const VERSIONS: [(&str, [&str; 3]); 8] = [
    (
        "pkg/__init__.py",
        ["", "from .base import *\n", "from .other import Base\n"],
    ),
    (
        "pkg/base.py",
        [
            "class Base:\n  def run(self): pass\n",
            "class Base: pass\n",
            "def Base(): pass\n",
        ],
    ),
    (
        "pkg/other.py",
        [
            "class Base:\n  def run(self): pass\n",
            "from .base import Base\n",
            "def (((",
        ],
    ),
    (
        "main.py",
        [
            "from pkg import Base\nBase().run()\n",
            "import pkg\nclass A(pkg.Base):\n  def run(s): super().run()\n",
            "def f(x): x.run()\n",
        ],
    ),
    (
        "web/a.ts",
        [
            "export function f() {}",
            "export { g as f } from '@/b'",
            "export const f = 1",
        ],
    ),
    (
        "web/b.ts",
        [
            "import { f } from './a'; export function g() { f() }",
            "export class g {}",
            "// nothing",
        ],
    ),
    (
        "tsconfig.json",
        [
            "{}",
            r#"{"compilerOptions": {"paths": {"@/*": ["web/*"]}}}"#,
            "{",
        ],
    ),
    (
        "README.md",
        ["# `Base`\n", "[main](main.py)\n", "# A\n# A\n"],
    ),
];

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_update_equals_a_clean_build(edits in prop::collection::vec((0..VERSIONS.len(), 0..4_usize, any::<bool>()), 12)) {
        let folder = many_files();
        VERSIONS.iter().for_each(|(path, texts)| folder.write(path, texts[0]));
        let mut project = folder.build();
        for (file, version, is_new_process) in edits {
            let (path, texts) = VERSIONS[file];
            folder.write(path, texts.get(version).unwrap_or(&""));
            if version == texts.len() {
                folder.remove(path);
            }
            if is_new_process {
                project = folder.open();
            }
            let clean = contents(&folder.graph());
            prop_assert_eq!(&contents(&current(&project).graph), &clean);
            update(&project);
            prop_assert_eq!(&contents(&Graph::read(&folder.path("graphify-out/graph.json")).unwrap()), &clean);
        }
    }
}
