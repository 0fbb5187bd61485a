use knowledge_core::Error;
use serde_json::json;

use crate::fixture::{Fixture, reply, unstamped};

const LINKING: &str = "---\ntags: [mine]\n---\n# Port\n\nSee [[The Tide]], [[Tide#H|the water]], [it](../概念/Tide.md), \
    `[[Tide]]`.\n\n## 关联分析\n\nmine\n\n## 关联\n\n- [[wiki/概念/Tide|The Tide]]\n";

fn vault() -> Fixture {
    Fixture::with(&[
        ("wiki/概念/Tide.md", "# The Tide\n"),
        ("wiki/事物/Port.md", LINKING),
        (
            "wiki/事物/Pier.md",
            "## 关联\r\n\r\n- [[Port]]\r\n- [[Tide]]\r\n- [[Tide]] matters here\r\n",
        ),
        ("wiki/事物/Unrelated.md", "odd   spacing"),
        ("Mine.md", "[[Tide]]"),
    ])
}

#[test]
fn a_delete_cleans_links_in_the_wiki_and_can_be_undone() {
    let vault = vault();
    let before = vault.notes();
    assert_eq!(
        vault.delete("wiki/概念/Tide.md").unwrap().cleaned,
        ["wiki/事物/Pier", "wiki/事物/Port"]
    );
    assert_eq!(
        vault.text("wiki/事物/Port.md"),
        "---\ntags: [mine]\n---\n# Port\n\nSee The Tide, the water, it, `[[Tide]]`.\n\n## 关联分析\n\nmine\n\n## 关联\n\n- （暂无）\n"
    );
    assert_eq!(
        vault.text("wiki/事物/Pier.md"),
        "## 关联\r\n\r\n- [[Port]]\r\n- Tide matters here\r\n"
    );
    assert_eq!(
        (
            &*vault.text("Mine.md"),
            &*vault.text("wiki/事物/Unrelated.md")
        ),
        ("[[Tide]]", "odd   spacing")
    );
    assert_eq!(
        unstamped(&vault.text("log.md")),
        "# 知识日志\n- STAMP · 删除页面「The Tide」：wiki/概念/Tide（原始资料保留）\n"
    );
    assert!(!vault.text("index.md").contains("wiki/概念/Tide"));

    vault.undo().unwrap();
    assert_eq!(vault.notes(), before);
    assert!(vault.text("index.md").contains("wiki/概念/Tide"));
    assert!(matches!(vault.undo(), Err(Error::NothingToUndo)));
}

#[test]
fn a_deleted_page_comes_back_whatever_has_happened_since() {
    let vault = vault();
    vault.delete("Tide").unwrap();
    vault.edit("wiki/事物/Port.md", "mine\n", "mine, edited\n");
    vault.edit(
        "wiki/事物/Pier.md",
        "Tide matters here",
        "Tide matters most here",
    );
    vault.put("wiki/概念/Tide.md", "another");
    vault.undo().unwrap();
    assert_eq!(
        vault.text("wiki/事物/Port.md"),
        LINKING.replace("mine\n", "mine, edited\n")
    );
    assert!(vault.text("wiki/事物/Pier.md").contains("most"));
    assert_eq!(vault.text("wiki/概念/Tide.md"), "another");
    assert_eq!(vault.text("wiki/概念/The Tide.md"), "# The Tide\n");
}

#[test]
fn only_a_wiki_page_that_is_clearly_named_is_deleted() {
    let vault = vault();
    vault.put("wiki/人物/Pier.md", "");
    let raw = vault.note("Kelp is a plant.").note.file();
    #[cfg(unix)]
    std::os::unix::fs::symlink(vault.root().join("资料"), vault.root().join("wiki/link")).unwrap();
    let before = vault.files();
    let through_link = raw.replace("资料", "wiki/link");
    for name in [
        &*raw,
        &format!("wiki/../{raw}"),
        &through_link,
        "Mine",
        "index.md",
        "wiki/人物/Tide",
        "Pier",
        "",
    ] {
        assert!(vault.delete(name).is_err(), "{name}");
    }
    assert_eq!(vault.files(), before);
}

#[test]
fn a_page_can_be_deleted_while_the_organizer_runs() {
    let vault = vault();
    vault.note("Kelp is a plant.");
    let outcomes = vault.drain(|_| {
        vault.delete("Tide").unwrap();
        assert_eq!(
            vault.status().unwrap().queue.running.unwrap().title,
            "Kelp is a plant"
        );
        reply(json!([{"title": "Kelp", "summary": "Filed"}]))
    });
    assert_eq!(outcomes[0].error, None);
}

#[test]
fn deleting_a_draft_withdraws_its_job_and_keeps_its_note() {
    let vault = Fixture::with(&[]);
    let saved = vault.note("Kelp is a plant.");
    vault.delete(&saved.wiki_path).unwrap();
    assert_eq!(vault.queued().unwrap(), 0);
    assert!(vault.text(&saved.note.file()).ends_with("Kelp is a plant."));
    vault.undo().unwrap();
    assert_eq!(
        vault.check().unwrap().waiting[0].page,
        Some(saved.wiki_path)
    );
}

#[test]
fn a_link_with_lines_under_it_becomes_words() {
    let vault = vault();
    vault.put(
        "wiki/事物/Pier.md",
        "## 关联\n\n- [[Tide]]\n  - my note\n- [[Tide]]\n  wraps\n- [[Port]]\n  - [[Tide]]\n",
    );
    vault.delete("Tide").unwrap();
    assert_eq!(
        vault.text("wiki/事物/Pier.md"),
        "## 关联\n\n- Tide\n  - my note\n- Tide\n  wraps\n- [[Port]]\n"
    );
}

#[test]
fn a_link_within_a_link_goes_too() {
    let vault = vault();
    vault.put("wiki/事物/Pier.md", "[![a map](Tide.md)](Tide.md)");
    vault.delete("Tide").unwrap();
    assert_eq!(vault.text("wiki/事物/Pier.md"), "a map");
}

#[test]
fn a_line_of_code_that_looks_like_a_relation_stays() {
    let vault = vault();
    let quoted = "```\n- [[Tide]]\n```\n\n<!--\n- [[Tide]]\n-->\n";
    vault.put(
        "wiki/事物/Pier.md",
        format!("## 关联\n\n- [[Tide]]\n\n{quoted}"),
    );
    vault.delete("Tide").unwrap();
    assert_eq!(
        vault.text("wiki/事物/Pier.md"),
        format!("## 关联\n\n{quoted}")
    );
}
