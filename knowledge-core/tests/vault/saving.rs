use std::collections::HashSet;

use knowledge_core::{Error, MAX_NOTE_CHARS, Source, Vault};

use crate::fixture::{Fixture, unstamped};

#[test]
fn a_save_writes_the_plugin_s_formats() {
    let vault = Fixture::with(&[]);
    vault
        .save(
            "纸鸢协议是同步用的协议。每个包最多 512 字节！\n",
            Source::Selection,
        )
        .unwrap();
    assert_eq!(
        unstamped(&vault.text("资料/纸鸢协议是同步用的协议.md")),
        "---\ntitle: \"纸鸢协议是同步用的协议\"\nsaved: \"STAMP\"\nsource: \"selection\"\n---\n\n\
         # 纸鸢协议是同步用的协议\n\n纸鸢协议是同步用的协议。每个包最多 512 字节！\n"
    );
    assert_eq!(
        unstamped(&vault.text("wiki/事物/纸鸢协议.md")),
        "---\ntitle: \"纸鸢协议\"\ncategory: \"事物\"\nsummary: \"纸鸢协议是同步用的协议。每个包最多 512 字节！\"\n\
         updated: \"STAMP\"\n---\n# 纸鸢协议\n\n## 定义\n\n纸鸢协议是同步用的协议。每个包最多 512 字节！\n\n\
         ## 关键点\n\n- 纸鸢协议是同步用的协议。\n- 每个包最多 512 字节！\n\n\
         ## 资料补充\n\n- 资料：[[资料/纸鸢协议是同步用的协议|纸鸢协议是同步用的协议]]\n\n## 关联\n\n- （暂无）\n"
    );
    assert_eq!(
        unstamped(&vault.text("index.md")),
        "# 知识索引\n\n> 全量索引 · 共 1 个页面 · 更新于 STAMP\n> 概念 0 · 人物 0 · 事物 1 · 事件 0\n\n\
         ## 概念\n\n_暂无_\n\n## 人物\n\n_暂无_\n\n\
         ## 事物\n\n- [[wiki/事物/纸鸢协议|纸鸢协议]] — 纸鸢协议是同步用的协议。每个包最多 512 字节！\n\n## 事件\n\n_暂无_\n"
    );
    assert_eq!(vault.text("log.md"), "# 知识日志\n");
    assert!(vault.root().join("wiki/人物").is_dir());
}

#[test]
fn any_text_is_kept_verbatim_and_leaves_a_sound_page() {
    let pieces = [
        "def f():\n\treturn  1",
        "\r\n",
        "\n\n\n",
        "    ",
        "---\n",
        "# ",
        "## 关联\n",
        "```",
        "[[Nowhere]]",
        "[a](b.md)",
        "<!--",
        "%%",
        "$x$",
        "\u{FEFF}",
        "\0",
        "潮汐是水",
        "。",
        "C#",
        "e\u{301}",
        "title: x\n",
        "|",
        "\\",
        "- ",
        "🍀",
    ];
    let vault = Fixture::with(&[]);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..80 {
        let mut note: String = (0..random.usize(1..12))
            .map(|_| random.choice(pieces).unwrap())
            .collect();
        note.push('x');
        let saved = vault.note(&note);
        assert!(
            vault
                .text(&saved.note.file())
                .ends_with(&format!("\n\n{note}"))
        );
        assert!(
            vault
                .root()
                .join(saved.note.file())
                .metadata()
                .unwrap()
                .permissions()
                .readonly()
        );
        let page = vault.read(&saved.wiki_path).unwrap();
        let cited = page
            .links
            .last()
            .and_then(|link| link.path.as_ref())
            .map(|path| format!("{path}.md"));
        assert_eq!(
            cited,
            Some(saved.note.file()),
            "{note:?} gave {}",
            page.content
        );
    }
    assert_eq!(vault.check().unwrap().broken_links, []);
}

#[test]
fn simultaneous_saves_with_one_title_all_survive() {
    let vault = Fixture::with(&[]);
    let save = |number| {
        let note = format!("Tide is a thing. Copy {number}");
        (
            Vault::open(vault.root())
                .unwrap()
                .save(&note, Source::User)
                .unwrap()
                .note
                .file(),
            note,
        )
    };
    let saved: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..12)
            .map(|number| scope.spawn(move || save(number)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(
        saved
            .iter()
            .all(|(file, note)| vault.text(file).ends_with(note))
    );
    assert_eq!(vault.read("Tide").unwrap().supplements.len(), 12);
    assert_eq!(vault.queued().unwrap(), 12);
}

#[test]
fn names_that_differ_in_case_or_composition_share_a_page_and_no_file_name() {
    let vault = Fixture::with(&[]);
    let saved = ["Café", "Cafe\u{301}", "CAFÉ"].map(|note| vault.note(note));
    assert_eq!(vault.pages(), ["wiki/概念/Café.md"]);
    assert_eq!(
        saved
            .iter()
            .map(|saved| saved.note.file().to_lowercase())
            .collect::<HashSet<_>>()
            .len(),
        3
    );
}

#[test]
fn replies_that_open_alike_do_not_share_a_page() {
    let vault = Fixture::with(&[]);
    vault.note("好的！潮汐缓存是一种策略。");
    vault.note("好的！Rust 和其他语言不同。");
    assert_eq!(
        vault.pages(),
        ["wiki/概念/Rust 和其他语言不同.md", "wiki/概念/潮汐缓存.md"]
    );
}

#[test]
fn a_second_note_adds_only_its_source_to_an_edited_page() {
    let page = "\u{FEFF}---\r\ntags: [mine]  # kept\r\nupdated: old\r\n---\r\n# Tide\r\n\r\n## 资料补充\r\n\r\n- a book\r\n\r\n## My notes\r\n\r\n  mine  ";
    let vault = Fixture::with(&[("wiki/概念/Tide.md", page)]);
    assert!(!vault.note("Tide is a thing.").created);
    let expected = (page.replace("old", "\"STAMP\"")).replace(
        "book\r\n",
        "book\r\n- 资料：[[资料/Tide is a thing|Tide is a thing]]\r\n",
    );
    assert_eq!(unstamped(&vault.text("wiki/概念/Tide.md")), expected);
}

#[test]
fn a_page_that_is_not_utf8_is_left_alone() {
    let vault = Fixture::with(&[]);
    vault.put("wiki/概念/Tide.md", b"caf\xE9");
    assert_eq!(vault.note("Tide is a thing.").wiki_path, "wiki/概念/Tide-2");
    assert_eq!(vault.files()["wiki/概念/Tide.md"], b"caf\xE9");
}

#[test]
fn the_user_s_own_index_and_log_are_never_replaced() {
    let own = [
        ("index.md", "# 知识索引\n\nmy home"),
        ("log.md", "# 知识日志\nmy diary"),
        ("wiki/index.md", "mine too"),
    ];
    let vault = Fixture::with(&own);
    vault.note("Tide is a thing.");
    vault.delete("Tide").unwrap();
    assert!(own.iter().all(|(file, text)| vault.text(file) == *text));
    assert!(
        vault
            .text("wiki/index-2.md")
            .contains("[[index|知识索引]] — my home")
    );
    assert!(vault.text("wiki/log.md").contains("删除页面「Tide」"));
    assert_eq!(vault.status().unwrap().stats.pages, 3);
    assert_eq!(vault.found("diary"), ["log"]);
}

#[test]
fn empty_and_oversized_notes_are_refused_before_anything_is_made() {
    let vault = Fixture::with(&[]);
    assert!(matches!(
        vault.save(" \n", Source::User),
        Err(Error::Empty(_))
    ));
    assert!(matches!(
        vault.save(&"潮".repeat(MAX_NOTE_CHARS + 1), Source::User),
        Err(Error::TooLong { .. })
    ));
    assert!(!vault.root().exists());
    vault.note(&"潮".repeat(MAX_NOTE_CHARS));
}

#[test]
fn an_index_of_the_user_s_in_another_letter_case_gets_no_twin() {
    let vault = Fixture::with(&[("Index.md", "my home"), ("LOG.md", "my diary")]);
    vault.note("Tide is a thing.");
    assert_eq!(
        vault.pages(),
        ["wiki/index.md", "wiki/log.md", "wiki/概念/Tide.md"]
    );
}

#[cfg(unix)]
#[test]
fn no_write_follows_a_symbolic_link() {
    for link in ["wiki", "wiki/概念", "资料", crate::fixture::STATE_FOLDER] {
        let (vault, outside) = (
            Fixture::with(&[("Note.md", "")]),
            tempfile::tempdir().unwrap(),
        );
        let link = vault.root().join(link);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(outside.path(), &link).unwrap();
        assert!(
            matches!(vault.save("Tide", Source::User), Err(Error::Outside(_))),
            "{link:?}"
        );
        assert_eq!(std::fs::read_dir(outside.path()).unwrap().count(), 0);
        assert_eq!(vault.files().len(), 1);
    }
}
