//! A graph that is not ours is never replaced unasked, and ours stays ours.

use graphify_core::{BuildOptions, Control, Engine, Error, Graphify, Location, Project, State};

use crate::folder::{Folder, check, contents, current};

const GRAPH: &str = "graphify-out/graph.json";
const FOREIGN: &str = r#"{"nodes": [{"id": "idea", "label": "Paid idea"}], "links": []}"#;

/// With no Graphify, whatever the machine has.
fn alone(folder: &Folder) -> Project {
    Project::new(
        Location::at(&folder.root).unwrap(),
        Graphify::default().with_cli_command(Some("/nowhere".into())),
    )
}

#[test]
fn a_graph_stays_ours_without_its_cache_or_its_baseline() {
    let folder = Folder::committed(&[("a.py", "def a(): b()\ndef b(): pass\n")]);
    let built = contents(&current(&folder.build()).graph);
    assert_eq!(folder.git("status --porcelain"), "");

    folder.remove("graphify-out/.dsh-baseline.json");
    assert_eq!(check(&folder.open()).state, State::Fresh);

    folder.remove("graphify-out/.dsh-cache");
    assert_eq!(contents(&folder.open().inspect().unwrap().graph), built);
    assert_eq!(check(&folder.open()).state, State::Unknown);
    let healed = current(&folder.open());
    assert_eq!(
        (healed.graph.engine(), healed.freshness.unwrap().state),
        (Engine::Embedded, State::Fresh)
    );
}

#[test]
fn damaged_caches_are_passed_over() {
    let folder = Folder::new(&[("a.py", "def a(): b()\ndef b(): pass\n")]);
    folder.build();
    crate::folder::settle();
    let built = contents(&current(&folder.open()).graph);
    for damage in [
        |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2),
        |bytes: &mut Vec<u8>| bytes.iter_mut().skip(130).for_each(|byte| *byte ^= 1),
    ] {
        for entry in std::fs::read_dir(folder.store()).unwrap().flatten() {
            let mut bytes = std::fs::read(entry.path()).unwrap();
            damage(&mut bytes);
            std::fs::write(entry.path(), bytes).unwrap();
        }
        folder.write("a.py", folder.read("a.py") + "# more\n");
        let updated = current(&folder.open()).graph;
        assert_eq!(
            (updated.stats().edges, contents(&updated).len()),
            (3, built.len())
        );
    }
}

#[test]
fn any_other_file_is_kept_until_the_embedded_engine_is_named() {
    let folder = Folder::new(&[("a.py", "def a(): pass\n")]);
    folder.build();
    let edited = folder.read(GRAPH).replace("a()", "b()");
    for other in [FOREIGN, &edited, &edited[..50], "[]"] {
        folder.write(GRAPH, other);
        let (project, control) = (alone(&folder), Control::default());
        assert!(
            project
                .build(BuildOptions::default().with_force(true), &control)
                .is_err()
        );
        assert!(
            project
                .update(BuildOptions::default().with_force(true), &control)
                .is_err()
        );
        let _ = (
            project.current(Some(graphify_core::Mode::Auto), &control),
            project.build_if_missing(&control),
        );
        assert_eq!(folder.read(GRAPH), other);

        let outcome = project
            .build(
                BuildOptions::default().with_engine(Engine::Embedded),
                &control,
            )
            .unwrap();
        assert_eq!(
            std::fs::read_to_string(outcome.backup.unwrap()).unwrap(),
            other
        );
        assert_eq!(outcome.graph.engine(), Engine::Embedded);
    }
}

#[test]
fn a_graph_that_appears_during_a_build_is_kept() {
    let folder = Folder::new(&[("a.py", "")]);
    let appear = |_, _| folder.write(GRAPH, FOREIGN);
    let built = folder.open().build(
        BuildOptions::default(),
        &Control::default().with_progress(&appear),
    );
    assert!(matches!(built, Err(Error::ForeignGraph { .. })));
    assert_eq!(folder.read(GRAPH), FOREIGN);
}

#[test]
fn a_newer_graph_is_refused_even_when_the_engine_is_named() {
    let newer = r#"{"graph": {"dsh_graphify_format": 2, "code_only": "partly"}, "symbols": {}}"#;
    let folder = Folder::new(&[(GRAPH, newer)]);
    let built = folder.open().build(
        BuildOptions::default().with_engine(Engine::Embedded),
        &Control::default(),
    );
    assert!(matches!(built, Err(Error::NewerFormat { version: 2, .. })));
    assert_eq!(folder.read(GRAPH), newer);
}

#[test]
fn reading_a_committed_graph_leaves_git_clean() {
    let folder = Folder::committed(&[(GRAPH, FOREIGN)]);
    assert_eq!(check(&folder.open()).state, State::Unknown);
    assert_eq!(folder.git("status --porcelain"), "");
}

#[test]
#[cfg_attr(windows, ignore = "needs symbolic links")]
fn nothing_is_written_or_read_through_a_link() {
    let (folder, outside) = (
        Folder::new(&[("a.py", "")]),
        Folder::new(&[("private.md", "private")]),
    );
    folder.link("graphify-out", &outside.root);
    assert!(
        folder
            .open()
            .build(BuildOptions::default(), &Control::default())
            .unwrap_err()
            .explain()
            .contains("symbolic link")
    );
    assert_eq!(std::fs::read_dir(&outside.root).unwrap().count(), 1);

    folder.remove("graphify-out");
    folder.write(GRAPH, FOREIGN);
    folder.link("graphify-out/GRAPH_REPORT.md", outside.path("private.md"));
    assert_eq!(folder.open().page("GRAPH_REPORT.md"), None);
}

#[test]
fn caches_that_came_with_a_copy_are_not_used() {
    let folder = Folder::new(&[("a.py", "def a(): pass\n"), ("b.py", "")]);
    folder.build();
    let store = folder.store();
    std::fs::rename(&store, folder.path("graphify-out/original")).unwrap();
    for entry in std::fs::read_dir(folder.path("graphify-out/original"))
        .unwrap()
        .flatten()
    {
        let copy = store.join(entry.file_name()).display().to_string();
        folder.write(&copy, std::fs::read(entry.path()).unwrap());
    }
    let parsed = ["x = 1\n", "x = 2\n"].map(|text| {
        folder.write("b.py", text);
        crate::folder::update(&folder.open()).files
    });
    assert_eq!(parsed, [Some((2, 2)), Some((1, 2))]);
}

#[test]
fn what_a_killed_process_left_half_written_is_swept() {
    let folder = Folder::new(&[("a.py", "")]);
    let project = folder.build();
    let partials = [
        "graphify-out/.dsh-partial-1",
        "graphify-out/.dsh-cache/.dsh-partial-2",
    ];
    partials
        .iter()
        .for_each(|partial| folder.write(partial, "half"));
    project
        .write_picture(&Control::default(), |out| {
            std::io::Write::write_all(out, b"drawn")
        })
        .unwrap();
    assert_eq!(folder.read("graphify-out/graph.html"), "drawn");
    assert!(
        partials
            .iter()
            .all(|partial| !folder.path(partial).exists())
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a named pipe in a folder")]
fn a_record_that_is_no_regular_file_is_not_waited_for() {
    let folder = Folder::new(&[(GRAPH, FOREIGN)]);
    let records = [
        ".graphify_root",
        ".dsh-baseline.json",
        "manifest.json",
        ".dsh-graphify-index.json",
    ];
    let made = std::process::Command::new("mkfifo")
        .args(records)
        .current_dir(folder.path("graphify-out"))
        .status();
    assert!(made.unwrap().success());
    let location = graphify_core::Locator::default()
        .locate(&folder.root)
        .unwrap();
    let freshness = check(&Project::new(location, Graphify::default()));
    assert!(
        freshness
            .reason
            .ends_with(".dsh-baseline.json: it is not a regular file"),
        "{freshness:?}"
    );
}

#[test]
fn a_graph_that_came_with_a_clone_is_not_fresh_until_it_is_checked() {
    let honest = Folder::new(&[("a.py", "def real(): pass\n")]);
    let other = Folder::new(&[("a.py", "def forged(): pass\n")]);
    let baselines = [&honest, &other].map(|folder| {
        folder.build();
        serde_json::from_str::<serde_json::Value>(&folder.read("graphify-out/.dsh-baseline.json"))
            .unwrap()
    });
    let [own, mut forged] = baselines;
    forged["files"] = own["files"].clone();
    let clone = Folder::new(&[
        ("a.py", &honest.read("a.py")),
        (GRAPH, &other.read(GRAPH)),
        ("graphify-out/.dsh-baseline.json", &forged.to_string()),
    ]);
    assert_eq!(check(&clone.open()).state, State::Unknown);
    assert_eq!(clone.open().graph().unwrap().named("real").count(), 1);
}

#[test]
fn a_foreign_graph_that_is_written_out_stays_foreign() {
    let read = |bytes: &[u8]| graphify_core::Graph::from_json(bytes, GRAPH.as_ref()).unwrap();
    let mut written = Vec::new();
    read(FOREIGN.as_bytes()).write(&mut written).unwrap();
    assert_eq!(read(&written).engine(), Engine::Graphify);
}

#[test]
fn a_report_that_is_not_ours_is_copied_and_our_pages_do_not_outlive_their_source() {
    const REPORT: &str = "graphify-out/GRAPH_REPORT.md";
    let folder = Folder::new(&[("a.py", "def a(): pass\n"), (REPORT, "my notes")]);
    let project = folder.open();
    project.build_if_missing(&Control::default()).unwrap();
    assert_eq!(folder.read(REPORT), "my notes");
    let log = crate::folder::update(&project).log;
    let copy = log.rsplit_once(" as ").unwrap().1;
    assert_eq!(std::fs::read_to_string(copy).unwrap(), "my notes");

    project
        .write_picture(&Control::default(), |_| Ok(()))
        .unwrap();
    let pages = |text| {
        folder.write("a.py", text);
        current(&project);
        [REPORT, "graphify-out/graph.html"].map(|page| folder.path(page).exists())
    };
    assert_eq!(pages("def a(): pass\ndef b(): pass\n"), [true; 2]);
    assert_eq!(pages("def b(): pass\n"), [false; 2]);
    assert_eq!(crate::folder::update(&project).log, "");
    assert!(folder.path(REPORT).exists());
}

#[test]
fn an_ignore_file_that_a_full_disk_left_empty_is_mended() {
    let folder = Folder::committed(&[("a.py", "")]);
    folder.write("graphify-out/.gitignore", "");
    folder.build();
    assert_eq!(folder.git("status --porcelain"), "");
}
