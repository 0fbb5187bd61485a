use std::fs::{self, File};

use dsh_graphs_tests::run;
use serde_json::json;

use crate::home::Home;

#[test]
fn a_note_is_saved_found_read_deleted_and_brought_back() {
    let home = Home::new();
    assert_eq!(
        home.run(&["index"]).success(),
        "# 知识索引\n\n> 共 0 个页面\n> 概念 0 · 人物 0 · 事物 0 · 事件 0\n\n_暂无_\n"
    );
    assert!(!home.vault().exists());
    assert_eq!(
        home.run(&["save", "Kelp is a plant."]).success(),
        "Saved 资料/Kelp is a plant.md\nDraft wiki/概念/Kelp\n"
    );
    home.put("Sea.md", "Has [[Kelp]] and [[Atlantis]].\u{1B}[2J");
    assert!(
        home.run(&["search", "which", "plants?"])
            .success()
            .contains("- wiki/概念/Kelp · Kelp — Kelp is a plant.")
    );
    assert!(!home.run(&["read", "Sea"]).success().contains('\u{1B}'));
    assert_eq!(
        home.run(&["graph", "Kelp", "--json"]).json()["edges"],
        json!([{"source": "Sea", "target": "wiki/概念/Kelp", "weight": 1}])
    );
    assert_eq!(
        home.run(&["index", "--category", "note", "--json"]).json()["entries"][0]["path"],
        "Sea"
    );
    assert_eq!(
        home.run(&["check"]).success(),
        "Broken links: 1\n  Sea -> Atlantis\nOrphans: 0\nWaiting drafts: 1\n  wiki/概念/Kelp <- 资料/Kelp is a plant\n"
    );
    home.run(&["check", "--strict"]).failure();
    assert!(
        home.run(&["organize"])
            .failure()
            .contains("no model is configured")
    );

    home.run(&["delete", "Kelp"]).success();
    assert!(
        home.run(&["read", "wiki/概念/Kelp"])
            .failure()
            .contains("there is no page")
    );
    assert_eq!(
        home.run(&["undo"]).success(),
        "Undid the deletion of wiki/概念/Kelp\n  wiki/概念/Kelp\n"
    );
    let status = home.run(&["status", "--json"]).json();
    assert_eq!(
        (&status["stats"]["pages"], &status["queue"]["pending"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(home.run(&["graph", "--depth", "6"]).code, Some(2));
}

#[test]
fn files_and_standard_input_are_saved_byte_for_byte() {
    let home = Home::new();
    let (note, path) = (
        "\u{FEFF}def f():\r\n\treturn  1\r\n\r\n\r\n",
        home.path().join("note"),
    );
    fs::write(&path, note).unwrap();
    let from_stdin = run(home
        .command(&["save", "--json"])
        .stdin(File::open(&path).unwrap()));
    for saved in [
        from_stdin.json(),
        home.run(&["save", "--file", "note", "--json"]).json(),
    ] {
        assert!(
            home.text(saved["rawPath"].as_str().unwrap())
                .ends_with(note)
        );
    }
    let before = home.files();
    for (content, message) in [
        (&b"caf\xE9"[..], "not UTF-8"),
        (b"", "is empty"),
        (&[b'a'; 3_000_000], "longer than"),
    ] {
        fs::write(&path, content).unwrap();
        assert!(
            home.run(&["save", "--file", "note"])
                .failure()
                .contains(message)
        );
    }
    assert_eq!(home.files(), before);
}

#[test]
fn the_root_comes_from_the_flag_the_config_or_the_environment() {
    let home = Home::new();
    let expect = |flag: &[&str], variables: &[(&str, &str)], root: &str| {
        let mut command = home.command(&[&["status", "--json"], flag].concat());
        command.envs(
            variables
                .iter()
                .map(|(name, folder)| (name, home.path().join(folder))),
        );
        assert_eq!(
            run(&mut command).json()["root"],
            json!(
                home.path()
                    .join(root)
                    .components()
                    .collect::<std::path::PathBuf>()
            )
        );
    };
    let both = [("DSH_HOME", "dsh"), ("DSH_KNOWLEDGE_DIR", "variable")];
    expect(&[], &both[..1], "dsh/knowledge");
    expect(&[], &both, "variable");
    home.configure("rootDir: notes");
    expect(&[], &both, "dsh/notes");
    expect(&["--root", "~/flag"], &both, "flag");
    assert!(
        home.run(&["search", "x", "--root", "typo"])
            .failure()
            .contains("there is no folder")
    );
    home.configure("rootdir: notes");
    assert!(home.run(&["status"]).stderr.contains("`rootDir`"));
}

#[test]
fn jobs_are_steered_and_changes_are_taken_back() {
    let home = Home::new();
    home.configure("language: en");
    for note in [
        "Kelp is a plant.",
        "Reef is a place.",
        "The key is hunter2x.",
    ] {
        home.run(&["save", note]).success();
    }
    let mut transcript = String::new();
    for command in [
        "cancel|Kelp is a plant",
        "retry",
        "dismiss|raw/Reef is a place",
        "forget|The key is hunter2x",
        "forget|The key is hunter2x|--yes",
        "rename|Kelp|Seaweed",
        "merge|Reef|Seaweed",
        "history",
        "undo|2",
        "undo|7",
    ] {
        let ran = run(home
            .command(&command.split('|').collect::<Vec<_>>())
            .stdin(std::process::Stdio::null()));
        transcript += &format!("$ {command}\n{}{}", ran.stdout, ran.stderr);
    }
    insta::assert_snapshot!(transcript);
    assert!(
        home.run(&["jobs"])
            .success()
            .ends_with("  raw/Kelp is a plant  cancelled\n")
    );
}
