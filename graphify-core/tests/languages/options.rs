//! Encodings and extensions that a project names.

use graphify_core::{Problem, Project, Relation, SourceOptions};

use crate::indexed::{edges, index};

#[test]
fn a_named_encoding_keeps_the_calls_that_a_wrong_one_loses() {
    // In Shift-JIS the second byte of 表 is a backslash.
    let java = "class A {\n void save() {}\n void log(String s) {}\n void 表示() { log(\"一覧表\"); save(); }\n}\n";
    let root = tempfile::tempdir().unwrap();
    let (saved, ..) = encoding_rs::SHIFT_JIS.encode(java);
    std::fs::write(root.path().join("A.java"), saved).unwrap();
    std::fs::write(root.path().join("B.java"), java.replace('A', "B")).unwrap();

    let unnamed = Project::open(root.path()).unwrap().graph().unwrap();
    assert_eq!(unnamed.problems()["A.java"], Problem::NotUtf8);
    assert!(Problem::NotUtf8.to_string().contains("`encoding`"));

    let options = SourceOptions::default().with_encoding("Shift_JIS").unwrap();
    let project = Project::open(root.path()).unwrap().with_sources(options);
    let named = project.graph().unwrap();
    assert!(named.problems().is_empty(), "{:?}", named.problems());
    let calls = edges(&named, Relation::Calls);
    assert!(calls.contains("A.表示 > A.save") && calls.contains("B.表示 > B.save"));
}

#[test]
fn pythons_own_declaration_counts() {
    for declaration in ["# -*- coding: gbk -*-", "#!/bin/python\n# coding=cp936"] {
        let source = format!("{declaration}\ndef 保存(): pass\ndef main(): 保存()\n");
        let graph = index(&[("a.py", encoding_rs::GBK.encode(&source).0)]);
        assert!(graph.problems().is_empty());
        assert!(edges(&graph, Relation::Calls).contains("main > 保存"));
    }
}

#[test]
fn shared_extensions_are_php_only_if_the_file_says_so() {
    let graph = index(&[
        ("a.module", "<?php\nrequire 'b.inc';\nfunction a() { b(); }"),
        ("b.inc", "<?php\nfunction b() {}"),
        ("boot.inc", "mov ax, 1\n"),
        ("lamp.ino", "void fade() {}\nvoid loop() { fade(); }"),
    ]);
    let calls: Vec<_> = edges(&graph, Relation::Calls).into_iter().collect();
    assert_eq!(calls, ["a > b", "loop > fade"]);
    assert!(graph.problems().is_empty() && graph.file_id("boot.inc").is_none());
}

#[test]
fn a_mapped_extension_is_read_as_its_language() {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("ops.INC"), "int add() { return 1; }").unwrap();
    std::fs::write(root.path().join("a.c"), "int main() { return add(); }").unwrap();
    let calls = |options| {
        let project = Project::open(root.path()).unwrap().with_sources(options);
        edges(&project.graph().unwrap(), Relation::Calls).len()
    };
    let plain = SourceOptions::default;
    assert_eq!(calls(plain()), 0);
    assert_eq!(calls(plain().with_extension(".inc", "C").unwrap()), 1);
    assert_eq!(calls(plain()), 0);
    assert!(plain().with_extension("inc", "cobol").is_err());
    assert!(plain().with_encoding("gkb").is_err());
}
