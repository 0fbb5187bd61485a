//! From a diff to what depends on it.

use graphify_core::{Budget, Control, Project, render};

use crate::folder::{Folder, current};

const LIB: &str =
    "def low():\n    return 1\n\ndef mid():\n    return low()\n\ndef apart():\n    return 2\n";
const FILES: [(&str, &str); 4] = [
    ("app/lib.py", LIB),
    (
        "app/top.py",
        "import lib\ndef top():\n    lib.mid()\ndef other():\n    lib.apart()\n",
    ),
    (
        "app/tests/test_top.py",
        "from top import *\ndef helper():\n    top()\ndef test_top():\n    helper()\ndef test_other():\n    other()\n",
    ),
    ("elsewhere/lib.py", LIB),
];

pub fn impact(project: &Project, base: Option<&str>) -> Vec<String> {
    let current = current(project);
    let answer = render::impact(
        &current.graph,
        &project
            .change_since(&current, base, &Control::default())
            .unwrap(),
        Budget::default(),
    );
    answer
        .sections
        .iter()
        .flat_map(|section| {
            section
                .rows
                .iter()
                .map(|row| format!("{} {}", section.kind, row.symbol.name))
        })
        .collect()
}

fn project() -> (Folder, Project) {
    let folder = Folder::committed(&FILES);
    let project = folder.open_at("app");
    project.build_if_missing(&Control::default()).unwrap();
    (folder, project)
}

#[test]
fn changed_lines_lead_to_their_symbols_dependents_and_tests() {
    let (folder, project) = project();
    folder.write("elsewhere/lib.py", "");
    assert_eq!(impact(&project, None), [""; 0]);

    let expected = [
        "changed low",
        "direct mid",
        "tests test_top",
        "indirect top",
    ];
    folder.write("app/lib.py", LIB.replace("return 1", "x = 1\n    return x"));
    assert_eq!(impact(&project, None), expected);
    folder.git("switch -q -c work");
    folder.commit();
    assert_eq!(impact(&project, None), [""; 0]);
    assert_eq!(impact(&project, Some("main")), expected);

    folder.write(
        "app/lib.py",
        folder.read("app/lib.py").replace("    x = 1\n", ""),
    );
    assert_eq!(
        impact(&project, None),
        expected,
        "a line that was only deleted"
    );
    assert!(
        project
            .change_since(&current(&project), Some("--nothing"), &Control::default())
            .is_err()
    );
}

#[test]
fn the_users_of_what_was_renamed_or_deleted_are_found() {
    let (folder, project) = project();
    folder.write("app/lib.py", LIB.replace("def apart", "def renamed"));
    assert_eq!(
        impact(&project, None),
        ["changed renamed", "orphaned other", "tests test_other"]
    );
    folder.remove("app/lib.py");
    let found = impact(&project, None);
    assert!(
        ["orphaned top", "orphaned other"]
            .iter()
            .all(|row| found.contains(&row.to_string())),
        "{found:?}"
    );
}

#[test]
fn a_deleted_decorator_and_a_changed_import_count_beside_other_changes() {
    let module = "from fast import enc\n\ndef get():\n    enc()\n\n@guarded\ndef view(): pass\n\ndef lonely():\n    return 1\n";
    let folder = Folder::committed(&[
        ("m.py", module),
        ("fast.py", "def enc(): pass\n"),
        ("slow.py", "def enc(): pass\n"),
    ]);
    let project = folder.build();
    folder.write(
        "m.py",
        module
            .replace("fast", "slow")
            .replace("@guarded\n", "")
            .replace('1', "2"),
    );
    assert_eq!(
        impact(&project, None),
        [
            "changed m.py",
            "changed get",
            "changed view",
            "changed lonely"
        ]
    );
}

#[test]
fn a_guess_hides_no_sure_dependent_and_fixtures_lead_to_their_tests() {
    let graph = Folder::new(&[
        ("m.py", "class A:\n  def zork(self): pass\ndef direct(a: A): a.zork()\ndef mixed(x, a):\n  x.zork()\n  direct(a)\ndef make():\n  mixed(*[])\n  return A()\n"),
        ("conftest.py", "import m\n@pytest.fixture\ndef thing():\n  yield m.make()\n"),
        ("tests/conftest.py", ""),
        ("tests/test_m.py", "def test_uses(thing): pass\ndef test_calls(thing): thing.zork()\ndef test_other(make): pass\n"),
    ])
    .graph();
    let text =
        render::impact_of_names(&graph, &["A.zork".into()], None, Budget::default()).to_string();
    assert!(
        text.contains(
            "likeliest first:\n  test_calls tests/test_m.py:2 - uses A.zork; also test_uses\n"
        ) && text.contains("make m.py:8"),
        "{text}"
    );
    assert!(
        render::callers(&graph, "zork", Budget::default())
            .to_string()
            .contains("  test_calls tests/test_m.py:2\n  1 call named")
    );
}

#[test]
fn a_changed_import_of_an_outside_package_leads_to_its_users() {
    for (path, text, from, to) in [
        (
            "m.py",
            "import json, os\ndef user():\n    return json.dumps(1)\ndef other():\n    return os.sep\n",
            "json,",
            "ujson as json,",
        ),
        (
            "m.py",
            "from a import (\n    LIMIT,\n)\ndef user():\n    return LIMIT\ndef other(): pass\n",
            "from a",
            "from b",
        ),
        (
            "m.py",
            "import os\nimport json\ndef user():\n    json.dumps(1)\ndef other(): pass\n",
            "import json\n",
            "import sys\n",
        ),
        (
            "m.ts",
            "import { get } from 'a'\nfunction user() { get() }\nfunction other() {}\n",
            "'a'",
            "'b'",
        ),
        (
            "m.js",
            "const http = require('a')\nfunction user() { http.get() }\nfunction other() {}\n",
            "'a'",
            "'b'",
        ),
        (
            "m.go",
            "package m\nimport \"math/rand\"\nfunc user() { rand.Int() }\nfunc other() {}\n",
            "math/",
            "crypto/",
        ),
        (
            "m.rs",
            "use std::sync::Mutex;\nfn user(_: Mutex<u8>) {}\nfn other() {}\n",
            "std::",
            "tokio::",
        ),
        (
            "M.java",
            "import a.Date;\nclass M {\n  void user() { new Date(); }\n  void other() {}\n}\n",
            "a.Date",
            "b.Date",
        ),
    ] {
        let folder = Folder::committed(&[(path, text)]);
        let project = folder.build();
        folder.write(path, text.replace(from, to));
        let found = impact(&project, None);
        let has = |name| {
            found
                .iter()
                .any(|row| row.starts_with("changed") && row.ends_with(name))
        };
        assert!(has("user") && !has("other"), "{text}: {found:?}");
    }
}
