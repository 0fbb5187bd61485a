//! Finding the project, and keeping a model's path inside the workspace.

use std::path::Path;

use graphify_core::{Control, Error, Graphify, Locator, Project};

use crate::folder::{Folder, changes};

const EMPTY: &str = r#"{"nodes": [], "links": []}"#;

fn root(locator: &Locator, folder: &Folder, start: &str) -> String {
    locator
        .locate(&folder.path(start))
        .unwrap()
        .root
        .strip_prefix(&folder.root)
        .unwrap()
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

#[test]
fn the_nearest_graph_wins_and_else_the_work_tree() {
    let folder = Folder::committed(&[
        ("app/graphify-out/graph.json", EMPTY),
        ("app/src/a.py", ""),
        ("lib/src/b.py", ""),
    ]);
    let locator = Locator::default();
    assert_eq!(
        ["app/src", "app/src/a.py", "lib/src"].map(|start| root(&locator, &folder, start)),
        ["app", "app", ""]
    );
    assert_eq!(
        root(&locator.with_climbs(false), &folder, "app/src"),
        "app/src"
    );
}

#[test]
fn the_marker_of_an_update_or_of_a_copy_does_not_move_the_root() {
    let (folder, original) = (
        Folder::new(&[("graphify-out/graph.json", EMPTY), ("src/a.py", "")]),
        Folder::new(&[]),
    );
    for (marker, expected) in [
        (".".into(), ""),
        (original.root.clone(), ""),
        (folder.path("src"), "src"),
    ] {
        folder.write(
            "graphify-out/.graphify_root",
            format!("{}\n", marker.display()),
        );
        assert_eq!(root(&Locator::default(), &folder, ""), expected);
    }
}

#[test]
fn a_graph_is_built_unasked_only_in_a_work_tree_that_is_not_home() {
    let (plain, home) = (Folder::new(&[]), Folder::committed(&[("notes/a.py", "")]));
    let may_build = |locator: &Locator, start: &Path| {
        locator.may_build_unasked(&locator.locate(start).unwrap())
    };
    let at_home = Locator::default().with_home(Some(home.root.clone()));
    assert!(!may_build(&Locator::default(), &plain.root));
    assert!(may_build(&Locator::default(), &home.root));
    assert!(!may_build(&at_home, &home.root));
    assert_eq!(root(&at_home, &home, "notes"), "notes");
}

#[test]
fn a_custom_graph_is_checked_but_never_written() {
    let folder = Folder::new(&[("a.py", "x = 1\n")]);
    folder.build();
    folder.rename("graphify-out", "maps");
    folder.remove("maps/GRAPH_REPORT.md");
    for configured in ["maps", "maps/graph.json"] {
        let location = Locator::default()
            .with_graph_path(Some(configured.into()))
            .locate(&folder.root)
            .unwrap();
        let project = Project::new(location, Graphify::default());
        folder.write("a.py", "x = 1\n");
        assert_eq!(changes(&project), [""; 0]);
        folder.write("a.py", "x = 2\n");
        let freshness = project
            .current(None, &Control::default())
            .unwrap()
            .freshness
            .unwrap();
        assert!(
            freshness
                .auto_update_block_reason
                .unwrap()
                .contains("not at graphify-out")
        );
        assert!(matches!(
            project.update(Default::default(), &Control::default()),
            Err(Error::CustomGraph { .. })
        ));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs symbolic links")]
fn no_path_leads_out_of_the_workspace() {
    let folder = Folder::new(&[
        ("graphify-out/graph.json", EMPTY),
        ("work/graphify-out/graph.json", EMPTY),
        ("work/sub/a.py", ""),
        ("work-other/graphify-out/graph.json", EMPTY),
    ]);
    folder.link("work/link", folder.path("work-other"));
    folder.write("work/linked-output/a.py", "");
    folder.link(
        "work/linked-output/graphify-out",
        folder.path("work-other/graphify-out"),
    );
    folder.write("work/marked/graphify-out/graph.json", EMPTY);
    folder.write(
        "work/marked/graphify-out/.graphify_root",
        folder.path("work-other").to_str().unwrap(),
    );

    let locate = |workspace: &str, path: &str, allowed| {
        Locator::default()
            .locate_from(&folder.path(workspace), path.as_ref(), allowed)
            .map(|found| found.root)
    };
    let absolute = folder.path("work-other");
    for path in [
        "..",
        "../work-other",
        absolute.to_str().unwrap(),
        "link",
        "link/missing",
        "sub/../..",
        "linked-output",
        "/no/such/folder",
    ] {
        assert!(
            matches!(
                locate("work", path, false),
                Err(Error::OutsideWorkspace { .. })
            ),
            "{path}"
        );
    }
    assert!(matches!(
        locate("work/linked-output", "", false),
        Err(Error::OutsideWorkspace { .. })
    ));
    assert_eq!(
        locate("work", "marked", false).unwrap(),
        folder.path("work/marked")
    );
    assert_eq!(
        locate("work/sub", "..", false).unwrap(),
        folder.path("work"),
        "the workspace's own project"
    );
    assert_eq!(locate("work", "link", true).unwrap(), absolute);
}

#[test]
fn a_worktree_or_a_clone_is_its_own_project_and_a_submodule_is_not() {
    let folder = Folder::committed(&[
        ("a.py", "def a(): pass\n"),
        ("lib/x.py", ""),
        ("sub/y.py", ""),
    ]);
    folder.git("worktree add -q .agent/worktrees/topic");
    folder.git("-C lib init -q");
    folder.write("sub/.git", "gitdir: ../.git/modules/sub\n");
    let graph = crate::folder::current(&folder.build()).graph;
    assert_eq!(graph.resolve("a").len(), 1);
    let roots = [".agent/worktrees/topic", "lib", "sub"]
        .map(|start| root(&Locator::default(), &folder, start));
    assert_eq!(roots, [".agent/worktrees/topic", "lib", ""]);
}
