//! The owner's notes, links and lines stay theirs.

use knowledge_core::{Category, Language, Vault};
use serde_json::json;

use crate::fixture::{Fixture, reply};

const APOLLO: &str = "Work/Projects/Old/Apollo";

fn with_apollo() -> Fixture {
    Fixture::with(&[
        ("Work/Projects/Old/Apollo.md", "Ours."),
        ("Work/Projects/Old/index.md", "Home."),
        ("Daily/monday.md", "[[Apollo]] [[index]]"),
    ])
}

fn monday(vault: &Fixture) -> String {
    vault.read("monday").unwrap().links[0]
        .path
        .clone()
        .unwrap()
        .to_string()
}

#[test]
fn no_new_file_takes_a_link_and_the_page_links_to_the_owner_s_note() {
    let vault = with_apollo();
    assert_eq!(vault.note("Apollo").note, "资料/Apollo (资料)");
    vault
        .drain(|_| reply(json!([{"title": "Apollo", "category": "thing", "summary": "Billing."}])));
    assert_eq!(
        vault.pages(),
        ["wiki/index-2.md", "wiki/事物/Apollo (wiki).md"]
    );
    assert_eq!(monday(&vault), APOLLO);
    assert_eq!(
        vault.read("Apollo (wiki)").unwrap().relations[0].target,
        APOLLO
    );
    assert!(!vault.note("Apollo is a tool.").created);
    assert_eq!(vault.check().unwrap().captures, []);
}

#[test]
fn check_finds_links_that_were_taken_and_a_rename_gives_them_back() {
    let vault = with_apollo();
    vault.put("wiki/事物/Apollo.md", "---\ntitle: Apollo\n---\n");
    vault.put(
        "资料/Apollo.md",
        "---\nsaved: now\nsource: user\n---\nApollo",
    );
    assert_eq!(vault.check().unwrap().captures.len(), 2);
    for captor in ["wiki/事物/Apollo", "资料/Apollo"] {
        let capture = &vault.check().unwrap().captures[0];
        assert_eq!(
            (&*capture.by, &*capture.note, capture.links),
            (captor, APOLLO, 1)
        );
        vault.rename(captor, "Apollo (wiki)").unwrap();
    }
    assert_eq!(vault.check().unwrap().captures, []);
    assert_eq!(monday(&vault), APOLLO);
}

#[test]
fn the_owner_s_files_in_our_folders_are_listed_and_never_sent_or_edited() {
    let own = [
        ("wiki/Kelp.md", "PRIVATE kelp"),
        ("wiki/thing/Reef.md", "PRIVATE kelp"),
        ("资料/Sea.md", "PRIVATE kelp"),
    ];
    let vault = Fixture::with(&own);
    vault.note("Kelp is a plant.");
    vault.drain(|prompt| {
        assert!(!prompt.user.contains("PRIVATE"));
        reply(json!([{"path": "wiki/Kelp", "title": "Kelp", "keyPoints": ["Grows"], "relations": ["Reef"]}]))
    });
    assert!(
        vault.enqueue(&["Sea"]).is_err()
            && vault.delete("Reef").is_err()
            && vault.forget("Sea").is_err()
    );
    assert!(own.iter().all(|(file, text)| vault.text(file) == *text));
    assert_eq!(vault.index(Some(Category::Note), 0, 9).unwrap().total, 3);
}

#[test]
fn lines_added_to_the_index_stay_where_they_are() {
    let vault = Fixture::with(&[]);
    vault.note("Kelp is a plant.");
    vault.edit("index.md", "\n## 概念\n", "\nStart here.\n\n## 概念\n");
    vault.edit(
        "index.md",
        "\n## 人物\n",
        "- [[Kelp|read first]]\n\n## 人物\n",
    );
    let own_section = "\n## Reading order\n\n- [[wiki/概念/Kelp|Kelp]] — then this\n";
    vault.put("index.md", vault.text("index.md") + own_section);
    vault.note("Reef is a place.");
    vault.note("Sea is a place.");
    let index = vault.text("index.md");
    assert!(
        index.contains("\n\nStart here.\n\n## 概念\n") && index.ends_with(own_section),
        "{index}"
    );
    assert!(
        index.contains("Sea is a place.\n\n- [[Kelp|read first]]\n\n## 人物"),
        "{index}"
    );
    assert_eq!(index.matches("Kelp is a plant").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_private_page_stays_private_through_a_rename_a_delete_and_an_undo() {
    use std::os::unix::fs::PermissionsExt;

    let vault = Fixture::with(&[("wiki/概念/Diary.md", "# Diary\n\n## 关键点\n\n- hushed\n")]);
    let path = |file: &str| vault.root().join(file);
    let mode = |file: &str| path(file).metadata().unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(path("wiki/概念/Diary.md"), PermissionsExt::from_mode(0o600)).unwrap();
    vault.rename("Diary", "Journal").unwrap();
    vault.delete("Journal").unwrap();
    for copy in vault.holding("hushed") {
        assert_eq!(mode(&format!(".dsh-knowledge/{copy}")), 0o600);
    }
    vault.undo().unwrap();
    assert_eq!(mode("wiki/概念/Journal.md"), 0o600);
}

#[test]
fn a_page_with_cr_line_ends_is_read_and_edited_like_any_other() {
    let page = "---\raliases: [Weed]\r---\r# Kelp\r\r## 关键点\r\r- a\r";
    let vault = Fixture::with(&[("wiki/概念/Kelp.md", page)]);
    vault.file_as(
        "More on kelp",
        json!([{"title": "Kelp", "keyPoints": ["b"]}]),
    );
    assert_eq!(vault.read("Weed").unwrap().key_points, ["a", "b"]);
    assert!(!vault.text("wiki/概念/Kelp.md").contains('\n'));
}

#[test]
fn a_comment_reaches_no_draft_summary_or_model() {
    let vault = Fixture::with(&[]);
    vault.note("%% ask about pay %%\n\nThe rota changes weekly.");
    vault.drain(|prompt| {
        assert!(!prompt.user.contains("pay"));
        reply(json!([]))
    });
    assert_eq!(vault.holding("pay"), ["资料/The rota changes weekly.md"]);
    assert!(vault.found("pay").is_empty());
}

#[test]
fn a_vault_keeps_the_layout_that_it_has() {
    let chinese = Fixture::with(&[]);
    chinese.note("Kelp is a plant.");
    assert_eq!(
        chinese.in_english().note("Reef is a place.").wiki_path,
        "wiki/概念/Reef"
    );

    let english = Fixture::with(&[]).in_english();
    english.note("Kelp is a plant.");
    english.delete("Kelp").unwrap();
    assert_eq!(
        Vault::open(english.root()).unwrap().language().unwrap(),
        Language::English
    );
    english.undo().unwrap();
    assert!(
        english
            .files()
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains(|c| c > '\u{2FFF}'))
    );
}
