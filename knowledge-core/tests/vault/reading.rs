use std::fs;

use knowledge_core::{Category, Error, GraphOptions, Vault};

use crate::fixture::{Fixture, STATE_FOLDER};

fn edges(vault: &Vault) -> Vec<String> {
    let edges = vault.graph().unwrap().edges.into_iter();
    edges
        .map(|edge| format!("{} {} {}", edge.source, edge.target, edge.weight))
        .collect()
}

#[test]
fn search_takes_words_and_questions_in_both_languages() {
    let vault = Fixture::with(&[
        ("Friday.md", "周五讨论了迁移计划，还看了猫。"),
        (
            "Ferry.md",
            "---\naliases: [Boat]\ngenre: [Timetables]\n---\nBicycles travel free. Tune `ebb_interval`.",
        ),
        ("Other.md", "A ferry, a ferry and a ferry."),
    ]);
    for query in ["迁移", "猫", "我们什么时候讨论迁移？", "migration 计划"] {
        assert_eq!(vault.found(query), ["Friday"], "{query}");
    }
    for query in [
        "does my bicycle travel for free?",
        "timetable",
        "boat",
        "EBB_INTERVAL",
        "free AND (\"",
        "ferry",
    ] {
        assert_eq!(
            vault
                .found(query)
                .iter()
                .find(|found| *found != "Other" || query == "ferry")
                .unwrap(),
            "Ferry"
        );
    }
    assert!(vault.found("?!").is_empty());
}

#[test]
fn the_end_of_a_raw_note_is_found_and_shown() {
    let vault = Fixture::with(&[]);
    vault.note(&format!(
        "Harbour notes. {}The spare key is under the blue buoy. More.",
        "Filler here. ".repeat(900)
    ));
    let hit = vault.search("where is the spare key", 1).unwrap().remove(0);
    assert_eq!(hit.entry.category, Category::Raw);
    assert!(
        hit.snippet.contains("The spare key is under the blue buoy") && hit.snippet.len() < 300
    );
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let clean = "---\ntitle: \"Tide\"\n---\n# Tide\n\n## 定义\n\nHigh water at [[Port]].\n\n## 关键点\n\n- Twice a day\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let variants = [
        clean.to_owned(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace("---\ntitle: \"Tide\"\n---\n", ""),
        clean.replace("\"\n---", "\"\ntags: [broken\n---"),
        clean.replace("\"\n---", "\""),
        clean.trim_end().to_owned(),
        clean.replace("title:", "Title:").replace("# Tide\n", ""),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        let vault = Fixture::with(&[("Port.md", "")]);
        vault.put("wiki/事物/Mare\u{301}e.md", &variant);
        let page = vault.read("marée").unwrap();
        assert_eq!(
            (&*page.entry.title, page.entry.category),
            ("Tide", Category::Thing)
        );
        assert_eq!(
            (&*page.entry.summary, &*page.definition),
            ("High water at Port.", "High water at [[Port]].")
        );
        assert_eq!(page.key_points, ["Twice a day"]);
        assert_eq!((edges(&vault).len(), vault.found("water").len()), (1, 1));
    }
}

#[test]
fn links_anywhere_are_edges_and_check_finds_the_dead_ones() {
    let vault = Fixture::with(&[
        (
            "A.md",
            "See [[B]], [x](My%20Note.md), [[#Top]], ![[pic.png|90]], [[Gone]], ![](lost.png), `[[C]]`.",
        ),
        (
            "B.md",
            "---\nup: \"[[A]]\"\n---\n[site](https://example.com/x.md)",
        ),
        ("C.md", ""),
        ("sub/My Note.md", "![](../img/pic.png)"),
        ("img/pic.png", ""),
        (".obsidian/Hidden.md", "[[A]]"),
    ]);
    assert_eq!(edges(&vault), ["A B 2", "A sub/My Note 1"]);
    let report = vault.check().unwrap();
    assert_eq!(
        report
            .broken_links
            .iter()
            .map(|link| &*link.target)
            .collect::<Vec<_>>(),
        ["Gone", "lost.png"]
    );
    assert_eq!(report.orphans, ["C"]);
    assert_eq!(vault.backlinks("My Note").unwrap()[0].path, "A");
}

#[test]
fn the_graph_follows_edits_of_words_links_and_titles() {
    let vault = Fixture::with(&[("A.md", "[[Tide]]"), ("B.md", "")]);
    for (page, expected) in [
        ("# Tide", vec!["A wiki/概念/x 1"]),
        ("# Tide\nwords", vec!["A wiki/概念/x 1"]),
        ("# Tide\n[[B]]", vec!["A wiki/概念/x 1", "B wiki/概念/x 1"]),
        ("# Ebb\n[[B]]", vec!["B wiki/概念/x 1"]),
    ] {
        vault.put("wiki/概念/x.md", page);
        assert_eq!(edges(&vault), expected);
    }
}

#[test]
fn a_local_graph_has_layers_and_a_known_centre() {
    let vault = Fixture::with(&[
        ("A.md", "[[B]]"),
        ("B.md", "[[C]]"),
        ("C.md", "[[D]]"),
        ("D.md", ""),
    ]);
    let around = |centre, depth| {
        let nodes = vault
            .local_graph(centre, GraphOptions::default().depth(depth))
            .unwrap()
            .listed
            .nodes
            .into_iter();
        nodes
            .map(|node| format!("{}{}", node.id, node.layer))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(around(Some("D.md"), 2), "D0 C1 B2");
    assert_eq!(around(Some("[[a|label]]"), 5), "A0 B1 C2 D3");
    assert_eq!(around(None, 1), "B0 C1 A1");
    assert!(matches!(
        vault.local_graph(Some("Z"), GraphOptions::default()),
        Err(Error::NotFound { .. })
    ));
}

#[test]
fn every_outside_change_shows_in_the_very_next_answer() {
    let watched = Fixture::with(&[("a/Note.md", "word0")]);
    let (root, scanning) = (watched.root(), Vault::open(watched.root()).unwrap());
    let expect = |query: &str, paths: &[&str]| {
        for vault in [&*watched, &scanning] {
            let found: Vec<_> = vault
                .search(query, 9)
                .unwrap()
                .into_iter()
                .map(|hit| hit.entry.path)
                .collect();
            assert_eq!(found, paths, "{query}");
        }
    };
    for round in 0..10 {
        watched.put("a/Note.md", format!("word{round}"));
        expect(&format!("word{round}"), &["a/Note"]);
    }
    expect("word8", &[]);
    watched.put("a/new.tmp", "kelp");
    expect("kelp", &[]);
    fs::rename(root.join("a/new.tmp"), root.join("a/new.md")).unwrap();
    expect("kelp", &["a/new"]);
    fs::rename(root.join("a"), root.join("b")).unwrap();
    expect("kelp", &["b/new"]);
    watched.put("b/c/d/deep.md", "reef");
    fs::remove_file(root.join("b/new.md")).unwrap();
    expect("reef kelp", &["b/c/d/deep"]);
    fs::remove_dir_all(root).unwrap();
    expect("reef", &[]);
    watched.put("Again.md", "reef");
    expect("reef", &["Again"]);
}

#[test]
fn more_events_than_the_kernel_queues_cause_a_rescan() {
    let vault = Fixture::with(&[("Note.md", "before")]);
    vault.warm_up().unwrap();
    let mut noise = ["a", "b"].map(|name| fs::File::create(vault.root().join(name)).unwrap());
    (0..40_000).for_each(|turn| std::io::Write::write_all(&mut noise[turn % 2], b".").unwrap());
    vault.put("Note.md", "after");
    assert_eq!(vault.found("after"), ["Note"]);
}

#[test]
fn caches_may_be_stale_damaged_or_deleted() {
    let vault = Fixture::with(&[]);
    (0..150).for_each(|number| vault.put(&format!("n{number}.md"), format!("mark{number} [[n0]]")));
    let before = vault.files();
    let answers = |query: &str| {
        let fresh = Vault::open(vault.root()).unwrap();
        (
            fresh.search(query, 5).unwrap().len(),
            fresh.status().unwrap().stats.links,
        )
    };
    assert_eq!(answers("mark7"), (1, 149));
    assert_eq!(vault.files(), before);

    vault.put("n7.md", "other [[n9]]");
    assert_eq!((answers("mark7").0, answers("other").0), (0, 1));
    let cache = vault.root().join(STATE_FOLDER).join("cache");
    for name in ["catalog", "search"] {
        let mut bytes = fs::read(cache.join(name)).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        for damaged in [&bytes[..], &bytes[..middle], &[]] {
            fs::write(cache.join(name), damaged).unwrap();
            assert_eq!(answers("mark8"), (1, 149));
        }
    }
    vault.warm_up().unwrap();
    fs::remove_dir_all(cache).unwrap();
    vault.put("n8.md", "again");
    assert_eq!(vault.found("again"), ["n8"]);
}

#[cfg(unix)]
#[test]
fn no_name_or_symbolic_link_reads_outside() {
    let vault = Fixture::with(&[("Note.md", "inside"), ("../Secret.md", "classified")]);
    let secret = vault.root().parent().unwrap().join("Secret.md");
    for (link, target) in [
        ("Link.md", &*secret),
        ("log.md", &secret),
        ("up", secret.parent().unwrap()),
    ] {
        std::os::unix::fs::symlink(target, vault.root().join(link)).unwrap();
    }
    for name in [
        "../Secret",
        "a/../../Secret.md",
        "..\\Secret",
        secret.to_str().unwrap(),
        "Link",
        "up/Secret",
        "log",
    ] {
        assert!(vault.read(name).is_err(), "{name}");
    }
    assert!(vault.found("classified").is_empty());
    assert_eq!(
        vault
            .read(vault.root().join("Note.md").to_str().unwrap())
            .unwrap()
            .content,
        "inside"
    );
}

#[test]
fn a_question_finds_the_page_about_its_subject_first() {
    let vault = Fixture::with(&[
        (
            "Questions.md",
            "How do I start? How do I stop? How do I use it? See templates.",
        ),
        (
            "Templates.md",
            &format!(
                "Use them for new notes. {}\n\n# Appendix",
                "More text. ".repeat(30)
            ),
        ),
        ("双向链接.md", &"点击一个词条，就打开它的页面。".repeat(9)),
        ("杂记.md", "什么是双向链接？待查。"),
        ("WHO.md", "An agency."),
    ]);
    assert_eq!(vault.found("how do I use templates?")[0], "Templates");
    assert_eq!(vault.found("什么是双向链接")[0], "双向链接");
    assert_eq!(vault.found("what is WHO")[0], "WHO");
    assert_eq!(vault.read("Templates").unwrap().entry.title, "Templates");
}

#[test]
fn a_question_finds_a_word_of_one_character() {
    let vault = Fixture::with(&[
        ("x.md", "他养了一只狗和鹦鹉"),
        ("猫.md", "我家的小猫很可爱"),
        ("y.md", "我的书是他的"),
    ]);
    for (question, note) in [
        ("谁养狗", "x"),
        ("他的狗叫什么", "x"),
        ("我的猫怎么样", "猫"),
    ] {
        assert_eq!(vault.found(question), [note]);
    }
}

#[test]
fn a_note_that_is_not_utf8_is_reported() {
    let vault = Fixture::with(&[("Fine.md", "迁移 \u{FFFD}")]);
    vault.put("GBK.md", b"\xC7\xA8\xD2\xC6");
    assert!(
        vault
            .read("GBK")
            .unwrap_err()
            .to_string()
            .starts_with("`GBK.md` is not UTF-8")
    );
    assert_eq!(vault.check().unwrap().not_utf8, ["GBK"]);
}

#[test]
fn a_file_past_the_limit_is_listed_by_name_and_never_read() {
    let vault = Fixture::with(&[("wiki/概念/Dump.md", "kelp")]);
    let file = fs::File::options()
        .write(true)
        .open(vault.root().join("wiki/概念/Dump.md"))
        .unwrap();
    file.set_len((32 << 20) + 1).unwrap();
    for refusal in [vault.read("Dump").err(), vault.delete("Dump").err()] {
        assert!(refusal.unwrap().to_string().contains("larger than 32 MB"));
    }
    assert_eq!(
        (vault.found("dump").len(), vault.found("kelp").len()),
        (1, 0)
    );
    assert_eq!(vault.check().unwrap().too_large, ["wiki/概念/Dump"]);
    assert_eq!(vault.note("Dump is a thing.").wiki_path, "wiki/概念/Dump-2");
}

#[test]
fn a_query_or_a_name_past_its_limit_is_refused() {
    let vault = Fixture::with(&[("Note.md", "潮")]);
    assert!(vault.search(&"潮".repeat(10_000), 1).is_ok());
    assert!(matches!(
        vault.search(&"潮".repeat(10_001), 1),
        Err(Error::TooLong { what: "query", .. })
    ));
    assert!(matches!(
        vault.read(&"潮".repeat(1025)),
        Err(Error::TooLong {
            what: "page name",
            ..
        })
    ));
}
