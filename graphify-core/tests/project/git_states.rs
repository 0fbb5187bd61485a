//! `impact` and the list of files are right in any state of a real repository.

use graphify_core::Control;

use crate::folder::{Folder, current};
use crate::impact::impact;

const LIB: &str = "def first():\n    return 1\n\ndef second():\n    return 2\n";
const APP: &str = "from lib import *\ndef main():\n    second()\n";
const FILES: [(&str, &str); 3] = [
    ("lib.py", LIB),
    ("app.py", APP),
    ("far/away.py", "def away(): pass\n"),
];
const EDITED: [&str; 2] = ["changed second", "direct main"];

fn edit(folder: &Folder) {
    folder.write("lib.py", LIB.replace('2', "3"));
}

/// A new repository with these options of `git init`.
fn made_with(options: &str) -> Folder {
    let folder = Folder::new(&FILES);
    folder.git(&format!("init -q -b main {options}"));
    folder.commit();
    folder
}

#[test]
fn a_clean_tree_has_no_change_and_an_edit_is_found() {
    let states = [
        "update-index --split-index",
        "update-index --index-version 4",
        "update-index --assume-unchanged lib.py",
        "update-index --skip-worktree lib.py",
        "sparse-checkout set other",
        "sparse-checkout set --sparse-index other",
        "checkout -q --detach",
        "config core.autocrlf true",
    ];
    let mut folders = vec![("sha256", made_with("--object-format=sha256"))];
    for state in states {
        let folder = Folder::committed(&FILES);
        folder.git(state);
        folders.push((state, folder));
    }
    for (state, folder) in folders {
        let project = folder.build();
        let change = project
            .change_since(&current(&project), None, &Control::default())
            .unwrap();
        assert!(
            change.changed.is_empty() && change.unknown_files.is_empty(),
            "{state}: {change:?}"
        );
        assert!(project.git_state().unwrap().is_clean, "{state}");
        edit(&folder);
        assert_eq!(impact(&project, None), EDITED, "{state}");
        assert_eq!(impact(&project, Some("main")), EDITED, "{state}");
    }
}

#[test]
fn line_ends_encodings_and_attributes_hide_no_edit() {
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for form in forms {
        let folder = Folder::committed(&[("app.py", APP), (".gitattributes", "lib.py -diff\n")]);
        folder.write("lib.py", form(LIB));
        folder.commit();
        folder.write("lib.py", form(&LIB.replace('2', "3")));
        assert_eq!(impact(&folder.build(), None), EDITED);
    }
}

#[test]
fn a_conflict_that_is_resolved_but_not_added_counts() {
    let folder = Folder::committed(&FILES);
    folder.write("lib.py", LIB.replace('2', "4"));
    let patch = folder.git("diff --full-index") + "\n";
    folder.write("lib.py", LIB.replace('2', "5"));
    folder.commit();
    folder.write(".git/other.patch", patch);
    let mut apply = std::process::Command::new("git");
    apply
        .args(["apply", "--3way", ".git/other.patch"])
        .current_dir(&folder.root);
    apply.output().unwrap();
    assert!(folder.git("status --porcelain").starts_with("UU"));
    edit(&folder);
    assert_eq!(impact(&folder.build(), None), EDITED);
}

#[test]
fn an_edit_and_a_commit_in_a_submodule_count() {
    let inner = Folder::committed(&FILES);
    let folder = Folder::committed(&[("top.py", "")]);
    folder.git(&format!(
        "-c protocol.file.allow=always submodule add -q {} inner",
        inner.root.display()
    ));
    folder.commit();
    let project = folder.build();
    assert_eq!(impact(&project, None), [""; 0]);
    folder.write("inner/lib.py", LIB.replace('2', "3"));
    assert_eq!(impact(&project, None), EDITED);
    folder.git("-C inner commit -q -a -m edit");
    assert_eq!(impact(&project, None), EDITED);
}

#[test]
fn a_blobless_clone_is_compared_or_says_why_not() {
    let origin = Folder::committed(&FILES);
    origin.git("config uploadpack.allowFilter true");
    edit(&origin);
    origin.commit();
    let [online, offline] = [(); 2].map(|()| {
        let clone = Folder::new(&[]);
        clone.git(&format!(
            "clone -q --filter=blob:none file://{} .",
            origin.root.display()
        ));
        clone.build();
        clone
    });
    assert_eq!(impact(&online.open(), Some("HEAD~")), EDITED);
    drop(origin);
    let error = offline.open().changes_since("HEAD~").unwrap_err().explain();
    assert!(error.contains("so did the git program"), "{error}");
}

#[test]
fn a_tracked_file_that_rules_ignore_stays_with_a_split_index_and_a_damaged_one_is_named() {
    let folder = Folder::committed(&FILES);
    folder.write(".gitignore", "far\n");
    folder.git("update-index --split-index");
    assert!(folder.graph().file_id("far/away.py").is_some());
    folder.write(".git/index", "damaged");
    assert!(
        folder.graph().problems()[".git"]
            .to_string()
            .contains("index cannot be read")
    );
}

#[test]
fn a_new_signature_is_a_change_and_no_removal() {
    let source = "class A {\n  void f(int a) {}\n  void user() { f(1); }\n}\n";
    let folder = Folder::committed(&[("A.java", source)]);
    folder.write("A.java", source.replace("int a", "long a"));
    assert_eq!(
        impact(&folder.build(), None),
        ["changed A.f", "direct A.user"]
    );
}
