use std::fs;
use std::time::{Duration, SystemTime};

use knowledge_core::{Error, SearchNotice, Vault};

use crate::fixture::Fixture;

#[track_caller]
fn assert_finds(vault: &Fixture, cases: &[(&str, &[&str])]) {
    for (query, expected) in cases {
        let mut found = vault.found(query);
        found.sort();
        assert_eq!(found, *expected, "{query}");
    }
}

#[test]
fn operators_filter_as_in_obsidian() {
    let vault = Fixture::with(&[
        (
            "trips/Lisbon.md",
            "---\ntags: [Travel]\nstatus: in progress\nwith: \"[[Bo Lind]]\"\n---\nThe blue tram is urgent.",
        ),
        (
            "trips/Oslo.md",
            "---\nstatus: done\n---\nA tram, blue. #travel/norway #urgent",
        ),
        (
            "Daily Notes/Light.md",
            "Light can travel far. Not urgent, not urgent. `#travel`",
        ),
    ]);
    let (light, lisbon, oslo) = ("Daily Notes/Light", "trips/Lisbon", "trips/Oslo");
    assert_finds(
        &vault,
        &[
            ("tag:travel", &[lisbon, oslo]),
            ("tag:#Travel/Norway", &[oslo]),
            ("tag:trav", &[]),
            ("#urgent", &[oslo]),
            ("urgent -#urgent", &[light, lisbon]),
            ("urgent path:\"daily notes\"", &[light]),
            ("-path:trips/", &[light]),
            ("file:lis", &[lisbon]),
            ("file:trips", &[]),
            ("[status]", &[lisbon, oslo]),
            ("[Status:progress]", &[lisbon]),
            ("[with:[[Bo Lind]]]", &[lisbon]),
            ("tram -[status:done]", &[lisbon]),
            ("\"Blue tram\"", &[lisbon]),
            ("\"blue tra\"", &[]),
            ("tram -\"blue tram\"", &[oslo]),
            ("urgent -trams", &[light]),
            ("file:light OR #urgent", &[light, oslo]),
        ],
    );
}

#[test]
fn what_only_looks_like_an_operator_is_searched() {
    let vault = Fixture::with(&[
        ("Clean.md", "Run `rm -rf build`."),
        ("Header.md", "`#include <stdio.h>` gave [error: boom]"),
    ]);
    assert_finds(
        &vault,
        &[
            ("rm -rf", &["Clean"]),
            ("#include", &["Header"]),
            ("[error: boom]", &["Header"]),
            ("tag: \"build", &["Clean"]),
        ],
    );
    let misquoted = vault
        .search_results("what does \"build run\" remove?", 5)
        .unwrap();
    assert_eq!(misquoted.hits[0].entry.path, "Clean");
    assert_eq!(misquoted.notices, [SearchNotice::PhraseNotFound]);
}

#[test]
fn no_query_is_refused() {
    let vault = Fixture::with(&[("a.md", "---\nk: v\n---\nkelp 潮汐 #t v1.2 useEffect")]);
    let pieces: Vec<&str> =
        "kelp 潮 汐 的 é - -- \" “ [ ] [k : # t tag: path: after: 7d 1.2 . OR sort:recent Ef C++ ｷ"
            .split(' ')
            .chain([" "; 6])
            .collect();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..1500 {
        let query: String = (0..random.usize(1..9))
            .map(|_| *random.choice(&pieces).unwrap())
            .collect();
        if !query.trim().is_empty() {
            let hits = vault.search(&query, 3).expect(&query);
            assert!(hits.iter().all(|hit| hit.score.is_finite()), "{query}");
        }
    }
}

#[test]
fn recent_notes_can_be_asked_for() {
    let vault = Fixture::with(&[]);
    for (name, days, text) in [
        ("Old", 40, "kelp kelp"),
        ("Mid", 10, "reef"),
        ("New", 1, "kelp and more"),
    ] {
        let file = format!("{name}.md");
        vault.put(&file, text);
        let opened = fs::File::options()
            .write(true)
            .open(vault.root().join(file));
        let then = SystemTime::now() - Duration::from_secs(days * 86_400);
        opened.unwrap().set_modified(then).unwrap();
    }
    assert_eq!(vault.found("sort:recent"), ["New", "Mid", "Old"]);
    assert_eq!(vault.found("kelp sort:recent"), ["New", "Old"]);
    assert_eq!(vault.found("after:2w"), ["New", "Mid"]);
    assert_eq!(vault.found("kelp before:1m"), ["Old"]);
}

#[test]
fn parts_starts_and_typos_match_but_the_word_itself_comes_first() {
    let vault = Fixture::with(&[
        ("a.md", "We moved to postgresql on Kubernetes."),
        ("b.md", "Call generateSitemap after each deploy."),
        (
            "c.md",
            "A long note that mentions postgres only once among its other words.",
        ),
    ]);
    assert_eq!(vault.found("postgres"), ["c", "a"]);
    assert_finds(
        &vault,
        &[
            ("sitemap", &["b"]),
            ("kube", &["a"]),
            ("kuberentes", &["a"]),
            ("kubrenetis", &["a"]),
            ("jubernetes", &["a"]),
            ("sitemap kuberentes", &["a", "b"]),
            ("sitemap loved", &["b"]),
            ("kelp", &[]),
        ],
    );
}

#[test]
fn versions_addresses_and_identifiers_match_whole_first() {
    let vault = Fixture::with(&[
        (
            "whole.md",
            "We run v5.2.8 on 10.0.4.1, set max_idle_time and wrote to bo@harbour.org about it all.",
        ),
        (
            "parts.md",
            "8.2.5 5.8.2 2.5.8 10.4.0.1 4.10.1.0 time idle max, max idle, harbour@bo.org harbour bo",
        ),
    ]);
    for query in ["5.2.8", "10.0.4.1", "max_idle_time", "bo@harbour.org"] {
        assert_eq!(vault.found(query), ["whole", "parts"], "{query}");
    }
    assert!(vault.search("2.8.5", 5).unwrap().iter().all(|hit| hit.weak));
}

#[test]
fn a_named_note_wins() {
    let filler = "Colours and fonts can be set. ".repeat(60);
    let vault = Fixture::with(&[
        ("Minimal.md", &format!("A theme. {filler}")),
        ("Sparse.md", "A minimal theme, the most minimal theme."),
        ("Dusk.md", "A dark theme."),
        ("Dawn.md", "A light theme."),
        (
            "boards.md",
            &format!("---\naliases: [Kanban]\n---\n{filler}"),
        ),
        ("工具.md", "插件怎么用？插件很多，插件很好用。"),
    ]);
    assert_eq!(vault.found("Minimal theme")[0], "Minimal");
    assert_eq!(vault.found("kanban 插件怎么用")[0], "boards");
}

#[test]
fn linked_notes_rise_and_templates_sink() {
    let vault = Fixture::with(&[
        ("Templates/a.md", "Weekly review"),
        ("b.md", "Weekly review {{date}}"),
        ("c.md", "Weekly review done"),
        ("d.md", "Weekly review done"),
        ("e.md", "[[d]]"),
    ]);
    assert_eq!(vault.found("weekly review")[..2], ["d", "c"]);
    assert_eq!(vault.found("weekly review template")[0], "Templates/a");
}

#[test]
fn a_result_with_little_of_the_query_is_weak() {
    let vault = Fixture::with(&[
        ("Ferry.md", "The ferry takes bicycles."),
        ("Tax.md", "The form is due."),
    ]);
    let weak = |query| -> Vec<bool> {
        vault
            .search(query, 5)
            .unwrap()
            .iter()
            .map(|hit| hit.weak)
            .collect()
    };
    assert_eq!(weak("does the ferry take bicycles?"), [false, true]);
    assert_eq!(weak("sourdough starter ferry hydration"), [true]);
}

#[test]
fn loose_characters_are_a_weak_result() {
    let vault = Fixture::with(&[("Gym.md", "做运动，肌肉燃烧热量。")]);
    assert!(vault.search("怎么做红烧肉", 5).unwrap()[0].weak);
}

#[test]
fn a_snippet_shows_an_address_only_if_that_is_what_matched() {
    let note = "---\nstate: open\n---\n<span class=\"x\">The [ferry](https://harbour.example/ferry) sails.</span>";
    let vault = Fixture::with(&[("a.md", note)]);
    let snippet = |query| vault.search(query, 1).unwrap().remove(0).snippet;
    assert_eq!(snippet("ferry"), "The ferry sails. open");
    assert_eq!(snippet("harbour.example"), "https://harbour.example/ferry");
}

#[test]
fn a_snippet_keeps_commands_apart() {
    let vault = Fixture::with(&[("Run.md", "```\ncp kelp .\nmake\n```")]);
    assert_eq!(
        vault.search("kelp", 1).unwrap()[0].snippet,
        "cp kelp . ⏎ make"
    );
}

#[test]
fn other_kinds_of_file_are_searched_and_never_edited() {
    let canvas = r#"{"nodes": [{"type": "text", "text": "Order the marquee"}, {"type": "file", "file": "Guests.md"}],
                     "edges": [{"label": "invites"}]}"#;
    let vault = Fixture::with(&[
        ("Launch.canvas", canvas),
        ("Broken.canvas", "{"),
        ("Guests.md", "[[scrap.txt]]"),
        ("wiki/概念/scrap.txt", "helium [[not a link]]"),
        ("a.markdown", "gondola"),
        ("b.mdx", "zeppelin"),
        ("c.org", "* Ballast"),
        ("d.png", "helium"),
    ]);
    assert_finds(
        &vault,
        &[
            ("marquee invites", &["Launch.canvas"]),
            ("helium", &["wiki/概念/scrap.txt"]),
            (
                "gondola zeppelin ballast",
                &["a.markdown", "b.mdx", "c.org"],
            ),
        ],
    );
    assert_eq!(vault.backlinks("Guests").unwrap()[0].path, "Launch.canvas");
    assert!(
        vault
            .read("Launch")
            .unwrap()
            .content
            .starts_with("Order the marquee")
    );
    assert!(matches!(vault.read("Broken"), Err(Error::NoText(_))));
    assert!(matches!(vault.delete("scrap"), Err(Error::Protected(_))));
    assert!(vault.check().unwrap().broken_links.is_empty());
}

#[test]
fn a_note_about_a_file_is_told_from_that_file() {
    let vault = Fixture::with(&[("log.txt", "kelp, raw"), ("log.txt.md", "kelp, explained")]);
    assert_finds(&vault, &[("kelp", &["log.txt", "log.txt.md"])]);
    assert_eq!(vault.read("log.txt").unwrap().content, "kelp, raw");
    assert_eq!(vault.read("log.txt.md").unwrap().content, "kelp, explained");
}

/// A PDF of one page, whose form draws itself.
#[cfg(feature = "pdf")]
pub fn pdf(drawing: &str) -> Vec<u8> {
    let stream = |keys: &str, content: &str| {
        format!(
            "<<{keys}/Length {}>>\nstream\n{content}\nendstream",
            content.len()
        )
    };
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".to_owned(),
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>/XObject<</X 6 0 R>>>>>>".to_owned(),
        stream("", &format!("/X Do BT /F 9 Tf {drawing} ET")),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
        stream("/Subtype/Form", "/X Do"),
    ];
    let mut file = String::from("%PDF-1.4\n");
    let mut table = String::from("xref\n0 7\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}{table}trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n{}\n%%EOF",
        file.len()
    )
    .into_bytes()
}

#[cfg(feature = "pdf")]
#[test]
fn a_pdf_is_read_by_its_words() {
    let vault = Fixture::with(&[("damaged.pdf", "%PDF-1.4")]);
    let drawing =
        "[(The)-300(fr)20(idge)]TJ 50 0 Td (com-)Tj 0 -12 Td (pressor)Tj 0 -12 Td (hums)Tj";
    vault.put(
        "Warranty.pdf",
        pdf(&(drawing.to_owned() + &" ".repeat(70_000))),
    );
    vault.put("scan.pdf", pdf(""));
    assert_eq!(
        vault.read("Warranty").unwrap().content,
        "The fridge compressor\nhums\n"
    );
    assert_eq!(vault.found("compressor"), ["Warranty.pdf"]);
    for file in ["scan", "damaged"] {
        assert!(matches!(vault.read(file), Err(Error::NoText(_))));
    }
}

#[test]
fn excluded_files_can_be_linked_and_read_but_are_not_searched() {
    let vault = Fixture::with(&[
        ("Plan.md", "greenhouse [[Old]]"),
        ("Attic/Old.md", "greenhouse [[Lost]]"),
        ("Plan.bak.md", "greenhouse"),
        ("node_modules/x/README.md", "greenhouse"),
    ]);
    assert_eq!(vault.found("greenhouse").len(), 3);
    vault.put(
        ".obsidian/app.json",
        r#"{"userIgnoreFilters": ["attic/", "/\\.bak\\./", "/(/", "资料/"]}"#,
    );
    for vault in [&*vault, &Vault::open(vault.root()).unwrap()] {
        assert_eq!(vault.search("greenhouse old", 5).unwrap().len(), 1);
        assert_eq!(vault.index(None, 0, 9).unwrap().total, 1);
        assert!(vault.check().unwrap().broken_links.is_empty());
        assert_eq!(vault.read("Old").unwrap().content, "greenhouse [[Lost]]");
    }
    vault.note("Kelp is a plant.");
    assert_eq!(vault.found("kelp").len(), 2);
    assert!(!vault.text("index.md").contains("Attic"));
    vault.put(".obsidian/app.json", "{}");
    assert_eq!(vault.found("greenhouse").len(), 3);
}

#[cfg(unix)]
#[test]
fn an_edit_through_another_hard_link_shows() {
    let vault = Fixture::with(&[("../outside.md", "apple"), ("Other.md", "")]);
    vault.warm_up().unwrap();
    fs::hard_link(
        vault.root().join("../outside.md"),
        vault.root().join("Shared.md"),
    )
    .unwrap();
    for fruit in ["apple", "mango", "lychee"] {
        assert_eq!(vault.found("shared").len(), 1);
        vault.put("../outside.md", fruit);
        assert_eq!(vault.found(fruit), ["Shared"]);
    }
}

#[test]
fn a_name_is_found_among_many_notes_that_share_it() {
    let vault = Fixture::with(&[]);
    for number in 0..20 {
        vault.put(
            &format!("docs/f{number}/README.md"),
            format!("[[f{}/readme]]", number + 1),
        );
    }
    assert_eq!(
        vault.backlinks("f7/README").unwrap()[0].path,
        "docs/f6/README"
    );
    assert_eq!(vault.check().unwrap().broken_links[0].target, "f20/readme");
}
