//! Which files are indexed, and what becomes of bad ones.

use std::collections::BTreeSet;

use crate::folder::{Folder, contents};

#[test]
fn ignore_rules_dependencies_and_build_output_are_left_out() {
    let names = [
        "kept.py",
        "git.py",
        "own.py",
        "sub/git.py",
        "sub/local.py",
        "node_modules/x/i.js",
        "dist/out.js",
        "src/build/plan.py",
        ".github/run.py",
        "UPPER.PY",
        ".ssh/key.py",
        "build/release.js",
    ];
    let folder = Folder::new(&names.map(|name| (name, "x = 1\n")));
    folder.git("init -q");
    folder.write(".gitignore", "\u{feff}/git.py\r\n");
    folder.write(".graphifyignore", "own.py\n");
    folder.write("sub/.gitignore", b"# \xb1\xbe\xb5\xd8\nlocal.py\n");
    folder.write("package.json", "{}");
    let graph = folder.graph();
    let indexed: Vec<_> = names
        .into_iter()
        .filter(|name| {
            graph
                .nodes()
                .any(|(_, node)| graph.path(node.file) == *name)
        })
        .collect();
    assert_eq!(
        indexed,
        [
            "kept.py",
            "sub/git.py",
            "src/build/plan.py",
            ".github/run.py",
            "UPPER.PY",
            "build/release.js"
        ]
    );
}

#[test]
fn what_git_tracks_is_indexed_unless_our_own_rules_hide_it() {
    let tracked = [
        "app/gen/a.py",
        "app/gen/own.py",
        "app/gen/node_modules/i.js",
        "app/b.gen.py",
        "other/gen/c.py",
    ];
    let folder = Folder::committed(&tracked.map(|name| (name, "x = 1\n")));
    folder.write("app/inner/d.gen.py", "");
    folder.git("-C app/inner init -q");
    folder.git("-C app/inner add d.gen.py");
    folder.write("app/inner/.gitignore", "*.py\n");
    folder.write("app/gen/run", "#!/bin/sh\n");
    folder.git("add app/gen/run");
    folder.write("app/gen/untracked.py", "");
    folder.write("app/gen/node_modules/.package-lock.json", "");
    folder.write(".gitignore", "gen/\n*.gen.py\n");
    folder.write("app/.graphifyignore", "own.py\n");
    let graph = graphify_core::index(&folder.path("app")).unwrap();
    let files: BTreeSet<_> = graph
        .nodes()
        .map(|(_, node)| graph.path(node.file))
        .collect();
    assert_eq!(
        files,
        ["b.gen.py", "gen/a.py", "gen/run", "inner/d.gen.py"].into()
    );
}

#[test]
fn rules_in_utf16_are_named() {
    let folder = Folder::new(&[("a.py", "")]);
    let rules: Vec<_> = "\u{feff}a.py\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    folder.write(".graphifyignore", rules);
    assert!(
        folder.graph().problems()[".graphifyignore"]
            .to_string()
            .contains("save it as UTF-8")
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs symbolic links")]
fn bad_files_are_listed_and_give_what_they_can() {
    let outside = Folder::new(&[("x.py", "def outside(): pass\n")]);
    let folder = Folder::new(&[
        ("broken.py", "def before(): pass\ndef (((\n"),
        ("secrets.md", "# hunter2\n"),
        (".env.py", "hunter2 = 1\n"),
    ]);
    folder.write("latin1.py", b"# caf\xe9\ndef latin(): pass\n");
    folder.write("binary.js", b"\x7fELF\0\0");
    folder.write("bundle.js", "var a=1;".repeat(2000));
    folder.write("huge.js", "1".repeat(50 << 20));
    folder.write(
        "nested.py",
        format!(
            "def shallow(): pass\nx = {}{}\n",
            "(\n".repeat(10_000),
            ")\n".repeat(10_000)
        ),
    );
    folder.link("linked.py", outside.path("x.py"));
    folder.link("linked", &outside.root);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("pipe.py"))
            .status()
            .unwrap()
            .success()
    );

    let graph = folder.graph();
    let problems: Vec<_> = graph
        .problems()
        .iter()
        .map(|(path, problem)| format!("{path}: {problem}"))
        .collect();
    insta::assert_snapshot!(problems.join("\n"), @r"
    .env.py: skipped: may hold secrets
    binary.js: skipped: binary
    broken.py: indexed in part: syntax error at line 2
    bundle.js: skipped: minified
    huge.js: skipped: over the size limit
    latin1.py: indexed in part: not UTF-8; name its encoding with the config key `encoding`
    linked: skipped: a symbolic link
    linked.py: skipped: a symbolic link
    nested.py: indexed in part: nested too deeply
    secrets.md: skipped: may hold secrets
    ");
    assert_eq!(
        ["before", "latin", "shallow", "outside", "hunter2"].map(|name| graph.resolve(name).len()),
        [1, 1, 1, 0, 0]
    );
}

#[test]
fn source_reads_alike_however_it_was_saved() {
    let source =
        "class Größe:\n    \"\"\"Doc.\"\"\"\n    def f(self,\n          x): pass\n\nGröße().f(1)\n";
    let read = |bytes: Vec<u8>| {
        let folder = Folder::new(&[]);
        folder.write("a.py", bytes);
        contents(&folder.graph())
    };
    let utf16 = format!("\u{feff}{source}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        source.replace('\n', "\r\n").into(),
        source.replace('\n', "\r").into(),
        format!("\u{feff}{source}").into(),
        utf16,
    ] {
        assert_eq!(read(saved), read(source.into()));
    }
}

#[test]
fn documents_and_manifests_are_in_the_graph() {
    let folder = Folder::new(&[
        (
            "README.md",
            "# Guide\nSee [the code](src/my%20app.py).\n## Running\nCall `start_server()`.\n```\n# no heading\n```\n",
        ),
        (
            "src/my app.py",
            "import requests\ndef start_server(): pass\n",
        ),
        (
            "pyproject.toml",
            "[project]\nname = \"shop\"\ndependencies = [\n  \"requests>=2\",\n]\n",
        ),
    ]);
    let graph = folder.graph();
    let edge = |(source, target, edge): (_, _, &graphify_core::Edge)| {
        format!(
            "{} {} {} @{}",
            graph.symbol(source).name,
            graph.words(edge).0,
            graph.symbol(target).name,
            edge.line
        )
    };
    insta::assert_snapshot!(graph.edges().map(edge).collect::<Vec<_>>().join("\n"), @r"
    README.md contains Guide @1
    Guide contains Running @3
    Guide references my app.py @2
    Running references start_server @4
    pyproject.toml contains shop @1
    shop depends_on requests @4
    my app.py contains start_server @2
    my app.py imports requests @1
    ");
}

fn indexed(folder: &Folder) -> Vec<String> {
    folder
        .graph()
        .files()
        .map(|(_, path)| path.into())
        .collect()
}

#[test]
fn a_tracked_folder_is_source_unless_its_content_shows_otherwise() {
    let names = [
        "a/Cargo.toml",
        "a/target/arch.rs",
        "b/dist/out.js",
        "b/dist/out.js.map",
        "c/venv/create.py",
        "d/env/lib/dependency.py",
        "d/env/pyvenv.cfg",
    ];
    let folder = Folder::committed(&names.map(|name| (name, "")));
    folder.write("e/venv/untracked.py", "");
    folder.git("worktree add -q --detach second");
    assert_eq!(
        indexed(&folder),
        ["a/Cargo.toml", "a/target/arch.rs", "c/venv/create.py"]
    );
}

#[test]
fn rules_that_the_repository_or_an_include_names_count() {
    let folder = Folder::committed(&[("kept.py", "")]);
    folder.write("a.py", "");
    folder.write(".git/rules", "/a.py\n");
    folder.write(".git/more", "");
    folder.git("config include.path more");
    let project = folder.build();
    crate::folder::settle();
    assert_eq!(crate::folder::changes(&project), [""; 0]);
    folder.write(".git/more", "[core]\nexcludesFile = .git/rules\n");
    assert_eq!(crate::folder::changes(&project), ["a.py (removed)"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs symbolic links")]
fn rules_that_are_a_link_or_huge_are_refused() {
    let folder = Folder::new(&[("a.py", ""), ("sub/b.py", ""), ("big/c.py", "")]);
    folder.link("sub/.gitignore", "../a.py");
    folder.write("big/.graphifyignore", "x\n".repeat(1 << 20));
    let graph = folder.graph();
    assert!(
        graph
            .problems()
            .keys()
            .eq(["big/.graphifyignore", "sub/.gitignore"])
    );
    folder.link(".graphifyignore", "a.py");
    let error = graphify_core::index(&folder.root).unwrap_err().explain();
    assert!(
        error.ends_with(".graphifyignore: ignore rules must not be a symbolic link"),
        "{error}"
    );
}

#[test]
fn no_literal_that_could_be_a_secret_reaches_the_export() {
    let folder = Folder::new(&[
        (
            "a.ts",
            "// const key = \"LEAK\";\n// login('admin', 'LEAK')\nexport const key = 1;\n",
        ),
        (
            "A.java",
            "class A {\n void m(@Value(\"${jwt:LEAK}\") String s) {}\n @Headers({\"Authorization: LEAK\"}) @GET(\"/users\") void h() {}\n}\n",
        ),
        ("服务器密码.md", "# LEAK\n"),
        ("deploy.md", "# Token: LEAK\n\nRoot password: LEAK\n"),
    ]);
    folder.build();
    let exported = folder.read("graphify-out/graph.json");
    assert!(
        !exported.contains("LEAK") && exported.contains("/users"),
        "{exported}"
    );
}
