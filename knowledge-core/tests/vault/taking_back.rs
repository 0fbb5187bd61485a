//! Undo, forget, rename and merge.

use knowledge_core::Error;
use serde_json::json;

use crate::fixture::{Fixture, unstamped};

const WREN: &str = "wiki/概念/Wren.md";

fn add(vault: &Fixture, note: &str, point: &str) {
    vault.file_as(
        note,
        json!([{"title": "Wren", "summary": format!("Of {point}"), "keyPoints": [point]}]),
    );
}

fn undo_job(vault: &Fixture, title: &str) -> Result<(), Error> {
    let operation = vault
        .history()
        .unwrap()
        .into_iter()
        .find(|operation| operation.title == title);
    vault.undo_operation(operation.unwrap().number).map(drop)
}

#[test]
fn any_job_can_be_undone_in_any_order_even_after_a_rename() {
    for order in [
        ["One", "Two", "Three"],
        ["Two", "One", "Three"],
        ["Three", "One", "Two"],
    ] {
        let vault = Fixture::with(&[]);
        let mut left = vec!["One", "Two", "Three"];
        left.iter().for_each(|note| add(&vault, note, note));
        vault.edit(WREN, "## 资料补充", "## Mine\n\nwords\n\n## 资料补充");
        vault.rename("Wren", "Robin").unwrap();
        for note in order {
            undo_job(&vault, note).unwrap();
            left.retain(|other| *other != note);
            let page = vault.read("Robin").unwrap();
            assert_eq!(
                (page.key_points.concat(), page.supplements.len()),
                (left.concat(), left.len()),
                "{order:?}"
            );
            assert!(page.body.contains("\n\n## Mine\n\nwords\n\n"));
        }
        assert_eq!(vault.check().unwrap().broken_links, []);
    }
}

#[test]
fn only_reworded_words_refuse_an_undo_and_they_block_no_other() {
    let vault = Fixture::with(&[]);
    add(&vault, "One", "Bo runs it");
    add(&vault, "Two", "The port is 80");
    vault.edit(WREN, "- The port is 80", "- The port is 81");
    let before = vault.files();
    assert!(
        matches!(vault.undo(), Err(Error::Conflict { words, .. }) if words == "The port is 80")
    );
    assert_eq!(vault.files(), before);
    undo_job(&vault, "One").unwrap();
    assert_eq!(vault.read("Wren").unwrap().key_points, ["The port is 81"]);
}

#[test]
fn a_delete_outlasts_the_history() {
    let vault = Fixture::with(&[(WREN, "PRECIOUS")]);
    vault.delete("Wren").unwrap();
    for number in 0..102 {
        vault.write_page("Scratch", &number.to_string()).unwrap();
    }
    assert_eq!(vault.history().unwrap().len(), 101);
    vault.undo_if("wiki/概念/Wren").unwrap();
    assert_eq!(vault.text(WREN), "PRECIOUS");
}

#[test]
fn a_forgotten_note_leaves_no_copy_and_the_rest_can_still_be_undone() {
    let vault = Fixture::with(&[]);
    (0..150).for_each(|number| vault.put(&format!("n{number}.md"), "filler"));
    add(&vault, "One", "Bo runs it");
    let note = "Login hunter2x opens Wren. Bo runs it.\n\n```\nexport KEY=tr0ub4dor\n```";
    vault.file_as(note, json!([
        {"title": "Wren", "keyPoints": ["The login is hunter2x", "It has a zebra door", "Bo runs it"], "relations": ["Door"]},
        {"title": "Door", "summary": "A zebra door."},
    ]));
    vault.file_as(
        "Three",
        json!([{"title": "Wren", "summary": "Opened by hunter2x.", "keyPoints": ["It is fast"]}]),
    );
    vault.note("Four waits");
    vault.found("hunter2x");
    assert_eq!(
        vault
            .preview_forget("Login hunter2x opens Wren")
            .unwrap()
            .removed,
        ["wiki/概念/Door"]
    );
    assert!(!vault.holding("hunter2x").is_empty());

    vault.forget("Login hunter2x opens Wren").unwrap();
    assert!(vault.found("hunter2x").is_empty());
    for trace in ["hunter2x", "tr0ub4dor", "zebra"] {
        assert_eq!(vault.holding(trace), [""; 0], "{trace}");
    }
    assert_eq!(
        vault.read("Wren").unwrap().key_points,
        ["Bo runs it", "It is fast"]
    );
    assert_eq!(
        (vault.queued().unwrap(), vault.check().unwrap().broken_links),
        (1, vec![])
    );
    vault.undo().unwrap();
    assert_eq!(vault.read("Wren").unwrap().key_points, ["Bo runs it"]);
}

#[test]
fn a_step_that_a_forgotten_note_inserted_is_blanked() {
    let vault = Fixture::with(&[]);
    vault.file_as(
        "Wren:\n\n1. Stop\n2. Start",
        json!([{"title": "Wren", "summary": "Steps."}]),
    );
    let edits = json!([{"block": "P1", "afterStep": 1, "new": "Ring the zebra"}]);
    vault.file_as(
        "Wren needs a zebra",
        json!([{"title": "Wren", "edits": edits}]),
    );
    vault.forget("Wren needs a zebra").unwrap();
    assert_eq!(vault.holding("zebra"), [""; 0]);
    assert!(vault.text(WREN).contains("1. Stop\n2. …\n3. Start\n"));
}

#[test]
fn a_note_is_forgotten_at_any_stage() {
    for stage in ["waiting", "deleted", "dismissed", "undone", "running"] {
        let vault = Fixture::with(&[]);
        let saved = vault.note("The wifi password is correcthorse.");
        let pages = json!([{"title": "Wifi", "keyPoints": ["Type correcthorse"]}]);
        match stage {
            "deleted" => drop(vault.delete(&saved.wiki_path).unwrap()),
            "dismissed" => vault.dismiss(&saved.job).unwrap(),
            "undone" => {
                vault.drain(|_| crate::fixture::reply(pages.clone()));
                vault.undo().unwrap();
            }
            _ => {}
        }
        if stage == "running" {
            vault.drain(|_| {
                vault.forget(&saved.note).unwrap();
                crate::fixture::reply(pages.clone())
            });
        } else {
            vault.forget(&saved.note).unwrap();
        }
        assert_eq!(vault.holding("correcthorse"), [""; 0], "{stage}");
        assert!(vault.pages().is_empty() && vault.jobs().unwrap().is_empty());
    }
}

#[test]
fn links_follow_a_rename_and_the_owner_s_find_a_signpost() {
    let links = "[[wiki/概念/Wren|Wren]] [[Wren#Use|it]] [b](Wren.md)";
    let vault = Fixture::with(&[
        (WREN, "# Wren\n"),
        ("wiki/概念/Sea.md", links),
        ("Mine.md", "[[Wren]]"),
    ]);
    let before = vault.notes();
    assert!(matches!(
        vault.rename("Wren", "sea"),
        Err(Error::TitleTaken(_))
    ));
    vault.rename("Wren", "Robin").unwrap();
    assert_eq!(
        vault.text("wiki/概念/Sea.md"),
        "[[wiki/概念/Robin|Robin]] [[wiki/概念/Robin#Use|it]] [b](wiki/概念/Robin.md)"
    );
    assert!(vault.text(WREN).ends_with("[[wiki/概念/Robin|Robin]]\n"));
    assert_eq!(
        (&*vault.text("Mine.md"), vault.check().unwrap().broken_links),
        ("[[Wren]]", vec![])
    );
    vault.undo().unwrap();
    assert_eq!(vault.notes(), before);
}

#[test]
fn a_merge_keeps_all_that_either_page_says() {
    let vault = Fixture::with(&[]).in_english();
    vault.file_as("One", json!([{"title": "Wren", "keyPoints": ["a", "b"]}]));
    let pages = json!([{"title": "Robin", "definition": "A bird.", "keyPoints": ["b", "c"], "relations": ["Wren"]}]);
    vault.file_as("Two\n\n```\nx\n```", pages);
    vault.edit(
        "wiki/concept/Robin.md",
        "updated:",
        "tags:\n  - mine\nupdated:",
    );
    vault.edit(
        "wiki/concept/Robin.md",
        "## Sources",
        "## Mine\n\nwords\n\n## Sources",
    );
    let before = vault.notes();
    vault.merge("Robin", "Wren").unwrap();
    assert_eq!(vault.pages(), ["wiki/concept/Wren.md"]);
    assert_eq!(
        unstamped(&vault.text("wiki/concept/Wren.md")),
        "---\ntitle: \"Wren\"\ncategory: \"concept\"\nsummary: \"\"\nupdated: \"STAMP\"\ntags:\n  - mine\naliases: [\"Robin\"]\n---\n\
         # Wren\n\n## Definition\n\nA bird.\n\n## Key points\n\n- a\n- b\n- c\n\n## Steps and examples\n\nTwo\n\n```\nx\n```\n\n\
         ## Sources\n\n- Source: [[raw/One|One]]\n- Source: [[raw/Two|Two]]\n\n## Related\n\n- (none yet)\n\n## Mine\n\nwords\n"
    );
    vault.undo().unwrap();
    assert_eq!(vault.notes(), before);
}
