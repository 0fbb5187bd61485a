//! An embedded graph is fresh exactly when the indexed bytes are still there.

use std::collections::BTreeMap;

use graphify_core::freshness::Baseline;
use graphify_core::{BuildOptions, Control, Error, Mode, State};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::folder::{Folder, changes, check, current, settle, update};

const FILES: [(&str, &str); 4] = [
    ("a.py", "def a(): pass\n"),
    ("pkg/b.py", "def b(): pass\n"),
    ("README.md", "# One\n"),
    ("data.csv", "1\n"),
];

type Step = fn(&Folder);

/// What happens before the build, what happens after it, and the changes that must be reported.
const CASES: &[(&str, Step, Step, &[&str])] = &[
    ("untouched", |_| {}, |_| {}, &[]),
    (
        "dirty when indexed",
        |f| f.write("a.py", "x = 1\n"),
        |_| {},
        &[],
    ),
    (
        "edit",
        |_| {},
        |f| f.write("a.py", "x = 1\n"),
        &["a.py (modified)"],
    ),
    (
        "same size and time",
        |_| {},
        |f| f.write_keeping_time("a.py", "def z(): pass\n"),
        &["a.py (modified)"],
    ),
    (
        "edit and restore",
        |_| {},
        |f| (f.write("a.py", "x"), f.write("a.py", FILES[0].1)).1,
        &[],
    ),
    (
        "new untracked file",
        |_| {},
        |f| f.write("pkg/new dir/ü 🙂.py", ""),
        &["pkg/new dir/ü 🙂.py (added)"],
    ),
    (
        "deleted code and document",
        |_| {},
        |f| (f.remove("a.py"), f.remove("README.md")).1,
        &["README.md (removed)", "a.py (removed)"],
    ),
    (
        "renamed file",
        |_| {},
        |f| f.rename("a.py", "c.py"),
        &["a.py (removed)", "c.py (added)"],
    ),
    (
        "renamed folder",
        |_| {},
        |f| f.rename("pkg", "lib"),
        &["lib/b.py (added)", "pkg/b.py (removed)"],
    ),
    (
        "a file that is never read",
        |_| {},
        |f| f.write("data.csv", "2\n"),
        &[],
    ),
    (
        "new commit",
        |_| {},
        |f| (f.write("a.py", "x = 1\n"), f.commit()).1,
        &["a.py (modified)"],
    ),
    (
        "committing what was indexed",
        |f| f.write("a.py", "x = 1\n"),
        Folder::commit,
        &[],
    ),
    (
        "staging",
        |f| f.write("a.py", "x = 1\n"),
        |f| _ = f.git("add -A"),
        &[],
    ),
    (
        "staging and unstaging an edit",
        |_| {},
        |f| _ = (f.write("a.py", ""), f.git("add -A"), f.git("reset -q")),
        &["a.py (modified)"],
    ),
    (
        "new branch at the same commit",
        |_| {},
        |f| _ = f.git("switch -q -c other"),
        &[],
    ),
    (
        "older commit",
        |f| (f.write("a.py", "x = 1\n"), f.commit()).1,
        |f| _ = f.git("checkout -q HEAD~"),
        &["a.py (modified)"],
    ),
    (
        "dirty code reverted",
        |f| f.write("a.py", "x = 1\n"),
        |f| _ = f.git("checkout ."),
        &["a.py (modified)"],
    ),
    (
        "dirty document reverted",
        |f| f.write("README.md", "# Two\n"),
        |f| _ = f.git("checkout ."),
        &["README.md (modified)"],
    ),
    (
        "deleted when indexed, then restored",
        |f| f.remove("a.py"),
        |f| _ = f.git("checkout ."),
        &["a.py (added)"],
    ),
    (
        "assume-unchanged",
        |f| _ = f.git("update-index --assume-unchanged a.py"),
        |f| f.write("a.py", ""),
        &["a.py (modified)"],
    ),
    (
        "skip-worktree",
        |f| _ = f.git("update-index --skip-worktree a.py"),
        |f| f.write("a.py", ""),
        &["a.py (modified)"],
    ),
    ("nested repository, untouched", nest, |_| {}, &[]),
    (
        "new file in a nested repository",
        nest,
        |f| f.write("inner/new.py", ""),
        &["inner/new.py (added)"],
    ),
    (
        "a large uncommitted diff",
        |f| f.write("a.py", "# filler\n".repeat(130_000)),
        |_| {},
        &[],
    ),
    (
        "newly ignored",
        |_| {},
        |f| f.write(".graphifyignore", "pkg/\n"),
        &["pkg/b.py (removed)"],
    ),
    (
        "rules edited in place",
        |f| (f.write("u.py", ""), f.write(".gitignore", "u.py\n")).1,
        |f| f.write_keeping_time(".gitignore", "z.py\n"),
        &["u.py (added)"],
    ),
    (
        "excluded in git's own file",
        |f| f.write("u.py", ""),
        |f| f.write(".git/info/exclude", "a.py\nu.py\n"),
        &["u.py (removed)"],
    ),
    (
        "tracked but ignored, edited",
        ignore_pkg,
        |f| f.write("pkg/b.py", ""),
        &["pkg/b.py (modified)"],
    ),
    (
        "ignored and no longer tracked",
        ignore_pkg,
        |f| _ = f.git("rm -q --cached pkg/b.py"),
        &["pkg/b.py (removed)"],
    ),
    (
        "tracked but ignored, restored",
        |f| (ignore_pkg(f), f.remove("pkg/b.py")).1,
        |f| f.write("pkg/b.py", ""),
        &["pkg/b.py (added)"],
    ),
    (
        "an ignored file",
        |f| f.write(".gitignore", "gen/\n"),
        |f| f.write("gen/x.py", ""),
        &[],
    ),
    (
        "a file that does not parse",
        |f| f.write("a.py", "def ((("),
        |f| f.write("a.py", "def )))"),
        &["a.py (modified)"],
    ),
    (
        "link retargeted to equal bytes",
        |f| (f.write("c.py", FILES[0].1), f.link("l.py", "a.py")).1,
        |f| f.link("l.py", "c.py"),
        &["l.py (modified)"],
    ),
    (
        "link that leaves the root",
        |f| f.link("out.py", "../elsewhere.py"),
        |_| {},
        &[],
    ),
    (
        "file replaced by a folder",
        |_| {},
        |f| (f.remove("a.py"), f.write("a.py/x.py", "")).1,
        &["a.py (removed)", "a.py/x.py (added)"],
    ),
];

fn ignore_pkg(folder: &Folder) {
    folder.write(".gitignore", "pkg/\n");
}

fn nest(folder: &Folder) {
    folder.write("inner/x.py", "x = 1\n");
    folder.git("-C inner init -q");
}

#[test]
fn each_kind_of_change_gets_the_right_verdict() {
    let folders: Vec<_> = CASES
        .iter()
        .map(|(_, before, ..)| Some(Folder::committed(&FILES)).inspect(before).unwrap())
        .collect();
    let projects: Vec<_> = folders.iter().map(Folder::build).collect();
    settle();
    for (((name, _, after, expected), folder), project) in CASES.iter().zip(&folders).zip(&projects)
    {
        // Wine only pretends to make a link.
        if cfg!(windows) && name.starts_with("link") {
            continue;
        }
        // This check leaves trusted stamps behind, in memory and on disk.
        assert_eq!(changes(project), [""; 0], "{name}");
        after(folder);
        assert_eq!(
            changes(&folder.open()),
            *expected,
            "{name}, in a new process"
        );
        assert_eq!(changes(project), *expected, "{name}");
        assert_eq!(
            current(project).freshness.unwrap().state,
            State::Fresh,
            "{name}"
        );
    }
}

#[test]
fn without_git_old_times_vendored_and_deep_files_count() {
    let deep = format!("{}x.py", "d/".repeat(40));
    let folder = Folder::new(&[
        ("vendor/v.py", "a = 1\n"),
        (&deep, "a = 1\n"),
        ("gone.py", ""),
        (".gitignore", "gen.py\n"),
    ]);
    let project = folder.build();
    folder.write_keeping_time("vendor/v.py", "a = 2\n");
    folder.write(&deep, "a = 2\n");
    folder.remove("gone.py");
    folder.write("gen.py", "");
    assert_eq!(
        changes(&project),
        [
            format!("{deep} (modified)"),
            "gone.py (removed)".into(),
            "vendor/v.py (modified)".into()
        ]
    );
}

#[test]
fn a_project_in_a_monorepo_sees_only_its_own_changes() {
    let folder = Folder::committed(&[("app/a.py", "a = 1\n"), ("other/b.py", "b = 1\n")]);
    folder.write("app/b.py", "");
    let project = folder.open_at("app");
    project
        .build(BuildOptions::default(), &Control::default())
        .unwrap();
    folder.write("other/b.py", "b = 2\n");
    folder.git("commit -q -a -m elsewhere");
    settle();
    assert_eq!(changes(&project), [""; 0]);
    folder.write("app/a.py", "a = 2\n");
    folder.write(".gitignore", "app/b.py\n");
    assert_eq!(changes(&project), ["a.py (modified)", "b.py (removed)"]);
}

#[test]
fn an_edit_during_the_build_is_not_taken_for_indexed() {
    let folder = Folder::new(&[("a.py", "def old(): pass\n")]);
    let (project, edit) = (folder.open(), |_, _| {
        folder.write_keeping_time("a.py", "def new(): pass\n")
    });
    project
        .build(
            BuildOptions::default(),
            &Control::default().with_progress(&edit),
        )
        .unwrap();
    assert_eq!(changes(&project), ["a.py (modified)"]);
}

#[test]
fn an_export_that_was_rolled_back_changes_no_answer_and_is_written_again() {
    let folder = Folder::new(&FILES);
    let project = folder.build();
    let old = folder.read("graphify-out/graph.json");
    folder.write("a.py", "def z(): pass\n");
    update(&project);
    settle();
    check(&project);
    folder.write_keeping_time("graphify-out/graph.json", &old);
    assert_eq!(project.inspect().unwrap().graph.resolve("z").len(), 1);
    assert!(update(&project).is_rewritten);
    assert!(folder.read("graphify-out/graph.json").contains("z()"));
}

#[test]
#[cfg(unix)]
fn what_cannot_be_captured_is_never_fresh_and_never_updated_unasked() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new(&FILES);
    if std::fs::write(
        folder.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")),
        "",
    )
    .is_err()
    {
        assert_eq!(
            std::env::consts::OS,
            "macos",
            "only its file system refuses such a name"
        );
        return;
    }
    let project = folder.build();
    folder.write("a.py", "def z(): pass\n");
    let current = current(&project);
    let freshness = current.freshness.unwrap();
    assert_eq!(freshness.state, State::Stale);
    assert!(
        freshness
            .auto_update_block_reason
            .unwrap()
            .contains("its name is not UTF-8")
    );
    assert!(current.graph.resolve("z").is_empty());
}

#[test]
fn an_export_that_cannot_be_written_fails_the_build_and_leaves_the_store_whole() {
    let folder = Folder::new(&FILES);
    let block = |_, _| folder.write("graphify-out/.dsh-baseline.json/in the way", "");
    let built = folder.open().build(
        BuildOptions::default(),
        &Control::default().with_progress(&block),
    );
    assert!(built.unwrap_err().explain().contains(".dsh-baseline.json"));
    assert_eq!(check(&folder.open()).state, State::Fresh);
}

#[test]
fn a_newer_baseline_is_refused_and_left_alone() {
    let folder = Folder::new(&FILES);
    let project = folder.build();
    folder.write("graphify-out/.dsh-baseline.json", r#"{"version": 2}"#);
    assert!(matches!(
        project.build(BuildOptions::default(), &Control::default()),
        Err(Error::NewerFormat { version: 2, .. })
    ));
    assert_eq!(
        folder.read("graphify-out/.dsh-baseline.json"),
        r#"{"version": 2}"#
    );
}

#[test]
fn the_first_formats_keep_opening() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1");
    let baseline = Baseline::read(&samples.join("baseline.json"))
        .unwrap()
        .unwrap();
    assert_eq!(
        baseline.artifact,
        graphify_core::freshness::Digest::of_file(&samples.join("graph.json")).unwrap()
    );
    assert_eq!(
        baseline
            .files
            .iter()
            .map(|(path, _)| path)
            .collect::<Vec<_>>(),
        ["broken.py", "link.py", "shop.py"]
    );

    let graph = graphify_core::Graph::read(&samples.join("graph.json")).unwrap();
    assert_eq!(
        (graph.engine(), graph.problems().len()),
        (graphify_core::Engine::Embedded, 2)
    );
    let total = &graph[graph.resolve("Cart.total")[0]];
    assert_eq!(
        (&*total.signature, &*total.doc, total.lines.last),
        ("def total(self)", "Adds it all up.", 4)
    );
    assert!(
        graph
            .ask("who calls total", &Default::default(), Default::default())
            .to_string()
            .contains("checkout shop.py:7")
    );
}

#[test]
fn modes_decide_whether_to_check_and_to_update() {
    let folder = Folder::new(&FILES);
    assert!(matches!(
        folder.open().current(None, &Control::default()),
        Err(Error::NoGraph { .. })
    ));
    let project = folder.build();
    folder.write("README.md", "# Two\n");
    let state = |mode| {
        project
            .current(mode, &Control::default())
            .unwrap()
            .freshness
            .map(|freshness| freshness.state)
    };
    assert_eq!(
        [Some(Mode::Off), Some(Mode::Warn), None].map(state),
        [None, Some(State::Stale), Some(State::Fresh)]
    );
}

const PATHS: [&str; 4] = ["a.py", "b.py", "pkg/a.py", "pkg/deep/c.md"];

fn rehash(folder: &Folder) -> BTreeMap<&'static str, Vec<u8>> {
    PATHS
        .into_iter()
        .filter_map(|path| Some((path, std::fs::read(folder.path(path)).ok()?)))
        .collect()
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_verdict_is_that_of_a_full_comparison(steps in prop::collection::vec((0..12, 0..4_usize, 0..4_usize), 25)) {
        let folder = Folder::committed(&PATHS.map(|path| (path, "x = 0\n")));
        let (mut project, mut indexed) = (folder.build(), rehash(&folder));
        for (action, first, second) in steps {
            let (path, text) = (PATHS[first], format!("x = {second}\n"));
            let exists = folder.path(path).exists();
            match action {
                0 => folder.write(path, text),
                1 | 2 if exists => folder.write_keeping_time(path, &text),
                3 if exists => folder.remove(path),
                4 if exists && folder.path(PATHS[second]).parent().unwrap().exists() => folder.rename(path, PATHS[second]),
                5 => indexed.iter().for_each(|(path, bytes)| folder.write(path, bytes)),
                6 => folder.commit(),
                7 => _ = folder.git(["add -A", "reset -q --hard", "reset -q", "checkout -q -B other"][second]),
                8 => {
                    update(&project);
                    indexed = rehash(&folder);
                }
                9 => project = folder.open(),
                _ => settle(),
            }
            let now = rehash(&folder);
            let expected: Vec<_> = PATHS.into_iter().filter(|path| now.get(path) != indexed.get(path)).collect();
            let freshness = check(&project);
            prop_assert_eq!(freshness.changes.iter().map(|change| &*change.path).collect::<Vec<_>>(), &*expected);
            prop_assert_eq!(freshness.state, if expected.is_empty() { State::Fresh } else { State::Stale });
        }
    }
}
