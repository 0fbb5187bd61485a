use std::fs;

use knowledge_core::{JobStatus, ModelError, PageChange, Prompt};
use serde_json::json;

use crate::fixture::{Fixture, assert_keeps_lines, reply, unstamped};

const GATEWAY: &str = "wiki/事物/Gateway.md";

fn with_gateway() -> Fixture {
    let vault = Fixture::with(&[]);
    vault.file_as(
        "Gateway is a tool. The port is 80.",
        json!([{"title": "Gateway", "category": "事物", "summary": "A proxy.", "definition": "Gateway is a proxy.",
                "keyPoints": ["The port is 80", "Written in Rust"], "conflicts": "无"}]),
    );
    vault
}

fn note_in(prompt: &Prompt) -> &str {
    prompt
        .user
        .split_once("<note>\n")
        .unwrap()
        .1
        .rsplit_once("\n</note>")
        .unwrap()
        .0
}

#[test]
fn a_reply_titled_like_the_draft_replaces_the_draft_s_words() {
    let vault = with_gateway();
    assert_eq!(vault.pages(), [GATEWAY]);
    assert_eq!(
        unstamped(&vault.text(GATEWAY)),
        "---\ntitle: \"Gateway\"\ncategory: \"事物\"\nsummary: \"A proxy.\"\nupdated: \"STAMP\"\n---\n# Gateway\n\n\
         ## 定义\n\nGateway is a proxy.\n\n## 关键点\n\n- The port is 80\n- Written in Rust\n\n\
         ## 资料补充\n\n- 资料：[[资料/Gateway is a tool|Gateway is a tool]]\n\n## 关联\n\n- （暂无）\n"
    );
    assert!(vault.check().unwrap().waiting.is_empty());
}

#[test]
fn what_a_reply_leaves_out_and_what_the_user_wrote_stay() {
    let vault = with_gateway();
    vault.edit(GATEWAY, "updated:", "tags: [mine]\nupdated:");
    vault.edit(GATEWAY, "\"A proxy.\"", "My summary");
    vault.edit(
        GATEWAY,
        "is a proxy.\n",
        "is a proxy.\nI call it the door.\n",
    );
    vault.edit(
        GATEWAY,
        "in Rust\n",
        "in Rust\n  - my aside\n\n### Mine\n\n```\n## 关联\n```\n",
    );
    let before = vault.text(GATEWAY);
    vault.file_as(
        "We learned that Gateway caches.",
        json!([{"path": "wiki/事物/Gateway", "title": "Other name", "category": "人物", "summary": "New.",
                "definition": "Gateway is a caching proxy.", "keyPoints": ["It caches", "written in rust."]}]),
    );
    assert_eq!(vault.pages(), [GATEWAY]);
    assert_keeps_lines(
        &before,
        &vault.text(GATEWAY),
        &["updated:", "Gateway is a proxy."],
    );
    let page = vault.read("Gateway").unwrap();
    assert_eq!(
        page.definition,
        "Gateway is a caching proxy.\nI call it the door."
    );
    assert_eq!(
        page.key_points,
        ["The port is 80", "Written in Rust", "my aside", "It caches"]
    );
    assert_eq!((page.supplements.len(), &*page.conflicts), (2, ""));
}

#[test]
fn a_correction_replaces_the_outdated_point() {
    let vault = with_gateway();
    let pages = json!([{"title": "Gateway", "keyPoints": ["The port is 8080"], "outdated": ["the port is 80."]}]);
    vault.file_as("Correction: the Gateway port is 8080.", pages);
    let page = vault.read("Gateway").unwrap();
    assert_eq!(page.key_points, ["Written in Rust", "The port is 8080"]);
    assert!(!page.content.contains("矛盾"));
}

#[test]
fn a_correction_that_the_model_does_not_name_is_asked_about() {
    let rejected = Err(ModelError::Rejected("no".into()));
    for (verdict, is_replaced) in [
        (Ok("replaces"), true),
        (Ok("adds"), false),
        (Ok("maybe"), false),
        (rejected, false),
    ] {
        let vault = with_gateway();
        vault.note("Gateway is a tool that moved to 8080.");
        let mut questions = Vec::new();
        vault.drain(|prompt| match prompt.user.split_once("</note>\nOld: ") {
            None => reply(
                json!([{"title": "Gateway", "keyPoints": ["The port is now 8080", "Bo runs it"]}]),
            ),
            Some((_, control)) if control.starts_with("Node") => {
                Ok(r#"{"verdict": "adds"}"#.into())
            }
            Some((_, question)) => {
                questions.push(question.to_owned());
                verdict
                    .clone()
                    .map(|verdict| json!({"verdict": verdict}).to_string())
            }
        });
        assert_eq!(questions, ["The port is 80\nNew: The port is now 8080"]);
        let page = vault.read("Gateway").unwrap();
        assert_eq!(page.key_points.len(), if is_replaced { 3 } else { 4 });
        assert_eq!(page.conflicts, "");
    }
}

#[test]
fn a_reply_that_goes_round_until_it_is_cut_off_lands_what_each_round_says() {
    let vault = with_gateway();
    vault.note("Gateway is a tool whose port has changed to 8080.");
    let page = |path, point| json!({"path": path, "title": "Gateway", "keyPoints": [point, "Written in Rust"]});
    let (echo, news) = (
        page("wiki/事物/Gateway", "The port is 80"),
        page("wiki/概念/Gateway", "The port is 8080"),
    );
    let written = format!(r#"{{"pages": [{echo}, {news}, {{"title": "Gateway", "category": "概"#);
    vault.drain(|prompt| match prompt.user.contains("\nOld: ") {
        true => Ok(r#"{"verdict": "replaces"}"#.into()),
        false => Err(ModelError::CutOff {
            written: written.clone(),
            reason: "cut off".into(),
        }),
    });
    assert_eq!(
        vault.read("Gateway").unwrap().key_points,
        ["Written in Rust", "The port is 8080"]
    );
}

#[test]
fn a_model_that_calls_everything_replaced_is_believed_only_of_a_plain_correction() {
    for (note, new, is_replaced) in [
        (
            "Correction: Orion serves on 81.",
            "Door A serves on port 81",
            true,
        ),
        (
            "Orion also serves on 81.",
            "Door A serves on port 81",
            false,
        ),
        (
            "Correction: Orion has a door B.",
            "Door B serves on port 81",
            false,
        ),
    ] {
        let vault = Fixture::with(&[(
            "wiki/事物/Orion.md",
            "## 关键点\n\n- Door A serves on port 80\n",
        )]);
        vault.note(note);
        vault.drain(|prompt| match prompt.user.contains("\nOld: ") {
            true => Ok(r#"{"verdict": "replaces"}"#.into()),
            false => reply(json!([{"title": "Orion", "keyPoints": [new]}])),
        });
        assert_eq!(
            vault.read("Orion").unwrap().key_points.len() == 1,
            is_replaced,
            "{note}"
        );
    }
}

#[test]
fn a_point_with_no_successor_like_it_stays_on_record() {
    let vault = with_gateway();
    let outdated = ["The port is 80", "Written in Rust"];
    vault.file_as(
        "Gateway",
        json!([{"title": "Gateway", "keyPoints": ["The port is 81"], "outdated": outdated}]),
    );
    let page = vault.read("Gateway").unwrap();
    assert_eq!(page.key_points, ["The port is 81"]);
    assert!(unstamped(&page.content).ends_with("%% 已被更正 STAMP: \"Written in Rust\" %%\n"));
}

#[test]
fn titles_with_nothing_under_them_make_no_page_and_take_no_draft() {
    let vault = Fixture::with(&[]);
    vault.note("Kelp is a plant that Mara studies.");
    let before = vault.notes();
    let empty = |title| json!({"title": title, "category": "tool", "summary": "", "keyPoints": [], "conflicts": ""});
    let outcomes = vault.drain(|_| reply(json!([empty("Kelp"), empty("Mara")])));
    assert_eq!(
        (outcomes[0].status, vault.notes()),
        (JobStatus::Failed, before)
    );

    vault.retry().unwrap();
    vault.drain(|_| {
        reply(json!([{"title": "Kelp", "category": "tool", "summary": "Filed"}, {"title": "Mara", "relations": ["Kelp"]}]))
    });
    assert_eq!(vault.pages(), ["wiki/事物/Kelp.md"]);
}

#[test]
fn pieces_that_are_each_sound_make_no_link_together() {
    let vault = with_gateway();
    let pages = json!([{"title": "Gateway", "summary": r"\[\[Atlantis]]", "definition": "Gateway is a proxy. `A. [[Atlantis]] b`"}]);
    vault.edit(GATEWAY, "is a proxy.\n", "is a proxy. A.\n");
    vault.edit(GATEWAY, "\"A proxy.\"", "\"\"");
    vault.file_as("Gateway", pages);
    assert_eq!(vault.check().unwrap().broken_links, []);
}

#[test]
fn a_model_s_rule_does_not_close_front_matter_that_was_left_open() {
    let vault = Fixture::with(&[("wiki/概念/Kelp.md", "---\ntags: mine\n\nMy words.\n")]);
    vault.file_as(
        "Kelp",
        json!([{"title": "Kelp", "definition": "A plant.\n\n---\n\nIt grows."}]),
    );
    let page = vault.read("Kelp").unwrap();
    assert!(
        page.body.contains("My words.") && page.definition == "A plant. It grows.",
        "{}",
        page.content
    );
}

#[test]
fn a_similar_point_is_no_correction() {
    for (old, new, note) in [
        (
            "Revenue in 2023 was 5 million",
            "Revenue in 2024 was 7 million",
            "Orion made 7 million, not counting tax.",
        ),
        (
            "Node 1 listens on port 8001",
            "Node 2 listens on port 8002",
            "Orion now has node 2 on 8002.",
        ),
        (
            "张三负责支付系统的后端开发",
            "张三负责订单系统的后端开发",
            "其实张三还负责订单系统的后端开发",
        ),
    ] {
        let vault = Fixture::with(&[]);
        vault.file_as("Orion", json!([{"title": "Orion", "keyPoints": [old]}]));
        vault.file_as(note, json!([{"title": "Orion", "keyPoints": [new]}]));
        let page = vault.read("Orion").unwrap();
        assert_eq!(
            (page.key_points, &*page.conflicts),
            (vec![old.to_owned(), new.to_owned()], "")
        );
    }
}

#[test]
fn a_hand_written_page_keeps_its_summary_and_whole_list_items() {
    let page = "---\nsummary: Mine\n---\n# Kite\n\n## 关键点\n\n- Timeout is 30 s\n  - for the proxy\n    - see 12\n\
                - Owner is Bo and\n  it wraps\n- Last\n\t- stale\n\t- fresh\n";
    for ending in ["\n", "\r\n"] {
        let vault = Fixture::with(&[("wiki/事物/Kite.md", &page.replace('\n', ending))]);
        let outdated = ["Timeout is 30 s", "see 12", "Owner is Bo and", "stale"];
        vault.file_as(
            "Kite changed.",
            json!([{"title": "Kite", "summary": "New", "keyPoints": ["60 s"], "outdated": outdated}]),
        );
        let page = vault.read("Kite").unwrap();
        assert_eq!(page.entry.summary, "Mine");
        assert_eq!(page.key_points, ["Last", "fresh", "60 s"]);
        assert_eq!(page.conflicts, "");
        assert!(
            page.content
                .contains(r#""Timeout is 30 s\n- for the proxy\n  - see 12" %%"#)
        );
        assert!(vault.found("proxy").is_empty());
    }
}

#[test]
fn a_definition_loses_only_what_is_outdated_or_restated() {
    let vault = Fixture::with(&[]);
    let define = |definition: &str, outdated: &[&str]| {
        vault.file_as(
            "Wren",
            json!([{"title": "Wren", "definition": definition, "outdated": outdated}]),
        );
        let page = vault.read("Wren").unwrap();
        assert_eq!(page.conflicts, "");
        page.definition
    };
    define("Wren is a queue. It holds 5 GB. Bo wrote it.", &[]);
    assert_eq!(
        define("It has a UI.", &[]),
        "Wren is a queue. It holds 5 GB. Bo wrote it.\n\nIt has a UI."
    );
    assert_eq!(
        define("Wren is a fast queue. It holds 9 GB.", &["It holds 5 GB."]),
        "Wren is a fast queue. Bo wrote it.\n\nIt has a UI.\n\nIt holds 9 GB."
    );
}

#[test]
fn an_invented_address_reaches_no_section() {
    let vault = Fixture::with(&[]);
    let said = "See https://made.up/x, www.made.up and https://kelp.test/a.";
    let pages = json!([{"title": "Kelp", "summary": said, "definition": said, "keyPoints": [said], "conflicts": said}]);
    vault.file_as("Kelp is a plant, says kelp.test/a", pages);
    let page = vault.read("Kelp").unwrap();
    assert_eq!(
        [
            &page.entry.summary,
            &page.definition,
            &page.key_points[0],
            &page.conflicts
        ],
        ["See …, … and https://kelp.test/a."; 4]
    );
}

#[test]
fn the_user_s_outdated_words_are_kept_only_in_a_comment() {
    let page =
        "# 网关\n\n## 定义\n\n网关是代理。端口是 80。它很快。\n\n## 关键点\n\n- 超时是 5 秒\n";
    let vault = Fixture::with(&[("wiki/事物/网关.md", page)]);
    let pages = json!([{"title": "网关", "keyPoints": ["端口是 8080", "超时是 9 秒"], "outdated": ["端口是 80", "超时是 5 秒"]}]);
    vault.file_as("更正：网关的端口是 8080，超时是 9 秒。", pages);
    let page = vault.read("网关").unwrap();
    assert_eq!(page.definition, "网关是代理。它很快。");
    assert_eq!(page.key_points, ["端口是 8080", "超时是 9 秒"]);
    assert_eq!(page.conflicts, "");
    assert!(
        page.content.contains("\"端口是 80。\" %%") && page.content.contains("\"超时是 5 秒\" %%")
    );
    assert!(vault.found("80").is_empty());
}

#[test]
fn a_real_conflict_keeps_both_sides() {
    let vault = with_gateway();
    let pages = json!([{"title": "Gateway", "outdated": [], "conflicts": "One source says 80, a talk says 81."}]);
    vault.file_as("A talk said that Gateway uses 81.", pages.clone());
    vault.file_as("Another talk said so about Gateway.", pages);
    let page = vault.read("Gateway").unwrap();
    assert_eq!(
        (&*page.conflicts, page.key_points.len()),
        ("One source says 80, a talk says 81.", 2)
    );
}

#[test]
fn inventions_and_scaffolding_do_not_reach_the_vault() {
    let vault = with_gateway();
    vault.put("Mine.md", "mine");
    let note = "Kelp is a plant. See https://kelp.test/a";
    vault.file_as(
        note,
        json!([
            {"path": "../../escape", "title": "Kelp", "summary": "Of [[Atlantis]].",
             "definition": "## Old version\nstale\n\n## New version\nNear [[Atlantis]] and [[Gateway]]. [![](https://made.up/x.png)](https://made.up)<img src=x>",
             "keyPoints": ["[Read](https://kelp.test/a) or [this](https://made.up)"],
             "supplements": ["资料：[[资料/Made up]]", "https://made.up/source", "https://kelp.test/a"],
             "relations": ["Atlantis", {"target": "wiki/事物/Gateway"}, "Kelp", "Mine", "资料/Gateway is a tool"]},
            {"path": "Mine.md", "title": "Reef", "definition": "```\nunclosed", "keyPoints": ["Kept"]},
            {"path": "资料/Kelp is a plant", "title": "kelp", "keyPoints": ["Repeated page"]},
        ]),
    );
    assert_eq!(
        vault.pages(),
        [GATEWAY, "wiki/概念/Kelp.md", "wiki/概念/Reef.md"]
    );
    let kelp = vault.read("Kelp").unwrap();
    assert_eq!(
        kelp.definition,
        r"Near Atlantis and [[Gateway]]. \<img src=x>"
    );
    assert_eq!(
        kelp.key_points,
        ["[Read](https://kelp.test/a) or this", "Repeated page"]
    );
    assert_eq!(
        kelp.supplements,
        [
            "资料：[[资料/Kelp is a plant|Kelp is a plant]]",
            "https://kelp.test/a"
        ]
    );
    assert_eq!(
        kelp.relations
            .iter()
            .map(|link| &*link.target)
            .collect::<Vec<_>>(),
        ["wiki/事物/Gateway", "Mine"]
    );
    assert_eq!(
        vault.read("Gateway").unwrap().relations[0].target,
        "wiki/概念/Kelp"
    );
    assert_eq!(vault.read("Reef").unwrap().key_points, ["Kept"]);
    assert_eq!(vault.text("Mine.md"), "mine");
    assert!(vault.text("资料/Kelp is a plant.md").ends_with(note));
    assert_eq!(vault.check().unwrap().broken_links, []);
}

#[test]
fn a_misfiled_draft_moves_and_links_follow() {
    let vault = Fixture::with(&[]);
    assert_eq!(
        vault.note("Kelp was born in 2030.").wiki_path,
        "wiki/人物/Kelp was born in 2030"
    );
    let links = "[[wiki/人物/Kelp was born in 2030|a]] [[Kelp was born in 2030#定义]] [b](../人物/Kelp%20was%20born%20in%202030.md)";
    vault.put("wiki/概念/Sea.md", links);
    let before = vault.notes();
    vault.drain(|_| {
        reply(json!([{"path": "wiki/人物/Kelp was born in 2030", "title": "Kelp", "category": "thing", "summary": "Filed"}]))
    });
    assert_eq!(vault.pages(), ["wiki/事物/Kelp.md", "wiki/概念/Sea.md"]);
    assert_eq!(
        vault.text("wiki/概念/Sea.md"),
        "[[wiki/事物/Kelp|a]] [[wiki/事物/Kelp#定义]] [b](wiki/事物/Kelp.md)"
    );
    assert!(vault.text("wiki/事物/Kelp.md").contains("---\n# Kelp\n"));

    vault.undo().unwrap();
    assert_eq!(vault.notes(), before);
    assert_eq!(
        vault.status().unwrap().queue.recent[0].status,
        JobStatus::Undone
    );
    assert_eq!((vault.retry().unwrap(), vault.queued().unwrap()), (0, 0));
    vault.retry_job(&vault.jobs().unwrap()[0].id).unwrap();
    assert_eq!(vault.queued().unwrap(), 1);
}

#[test]
fn a_draft_stays_put_if_a_move_would_break_a_link_in_the_user_s_notes() {
    for (link, file) in [
        ("[[wiki/概念/Kelp]]", "wiki/概念/Kelp.md"),
        ("[[Kelp]]", "wiki/事物/Kelp.md"),
    ] {
        let vault = Fixture::with(&[("Mine.md", link)]);
        vault.file_as(
            "Kelp is a plant.",
            json!([{"title": "Kelp", "category": "事物", "summary": "Filed"}]),
        );
        assert_eq!(
            (vault.pages(), vault.text("Mine.md")),
            (vec![file.to_owned()], link.to_owned())
        );
        assert_eq!(vault.read("Kelp").unwrap().entry.category.name(), "事物");
    }
}

#[test]
fn the_log_tells_created_from_changed_pages() {
    let vault = with_gateway();
    vault.put(
        "wiki/概念/Sea.md",
        "# Sea\n\n## 关联分析\n\nmine\n\n## 关联\n\n- （暂无）\n",
    );
    let pages = json!([{"title": "Relay", "category": "事物", "summary": "Filed", "relations": ["Sea"]}, {"title": "Gateway", "keyPoints": ["Feeds Relay"]}]);
    let outcome = vault.file_as("We set up a relay.", pages);
    let changes: Vec<_> = outcome.pages.iter().map(|page| page.change).collect();
    assert_eq!(
        changes,
        [
            PageChange::Created,
            PageChange::Changed,
            PageChange::Linked,
            PageChange::Removed
        ]
    );
    assert_eq!(
        unstamped(vault.text("log.md").lines().last().unwrap()),
        "- STAMP · 整理《We set up a relay》，更新 2 个页面 → [[wiki/事物/Relay]]（新建）、[[wiki/事物/Gateway]]（更新）、\
         [[wiki/概念/Sea]]（更新链接）、wiki/概念/We set up a relay（草稿已并入）"
    );
    assert_eq!(
        vault.text("wiki/概念/Sea.md"),
        "# Sea\n\n## 关联分析\n\nmine\n\n## 关联\n\n- [[wiki/事物/Relay|Relay]]\n"
    );
}

#[test]
fn edits_made_during_the_call_stand() {
    let vault = with_gateway();
    vault.put("wiki/概念/Sea.md", "# Sea");
    vault.note("Kelp is a plant near the Gateway and the Sea.");
    vault.drain(|_| {
        vault.edit(GATEWAY, "- Written in Rust\n", "- My point\n");
        vault.edit(GATEWAY, "Gateway is a proxy.", "My definition.");
        vault.edit("wiki/概念/Kelp.md", "## 关键点\n\n", "## 关键点\n\n- Mine too\n");
        fs::remove_file(vault.root().join("wiki/概念/Sea.md")).unwrap();
        reply(json!([
            {"title": "Gateway", "definition": "Gateway is a proxy.", "keyPoints": ["Written in Rust", "Near kelp"]},
            {"title": "Kelp", "category": "事物", "keyPoints": ["Grows"]},
            {"title": "Sea", "keyPoints": ["Has kelp"]},
        ]))
    });
    assert_eq!(vault.pages(), [GATEWAY, "wiki/概念/Kelp.md"]);
    let gateway = vault.read("Gateway").unwrap();
    assert_eq!(
        gateway.key_points,
        ["The port is 80", "My point", "Near kelp"]
    );
    assert_eq!(gateway.definition, "My definition.");
    assert_eq!(
        vault.read("Kelp").unwrap().key_points,
        ["Mine too", "Grows"]
    );
}

#[test]
fn a_failure_is_logged_and_held_and_the_next_job_runs() {
    let vault = Fixture::with(&[]);
    for name in ["Truncated", "Flaky", "Down", "Empty"] {
        vault.note(name);
    }
    let draft = vault.text("wiki/概念/Truncated.md");
    let mut asked = Vec::new();
    let outcomes = vault.drain(|prompt| {
        asked.push(note_in(prompt).to_owned());
        match note_in(prompt) {
            "Truncated" => Ok(r#"{"pages": [{"title": "One"}, {"title": "Tw"#.into()),
            "Flaky" if asked.len() > 3 => reply(json!([{"title": "Flaky", "summary": "Filed"}])),
            "Empty" => reply(json!([])),
            _ => Err(ModelError::Transient("busy [[x]]".into())),
        }
    });
    assert_eq!(
        asked,
        [
            "Truncated",
            "Flaky",
            "Flaky",
            "Flaky",
            "Down",
            "Down",
            "Down",
            "Empty"
        ]
    );
    let failed: Vec<_> = outcomes
        .iter()
        .map(|outcome| outcome.status == JobStatus::Failed)
        .collect();
    assert_eq!(failed, [true, false, true, true]);
    assert_eq!(
        (vault.text("wiki/概念/Truncated.md"), vault.pages().len()),
        (draft, 4)
    );
    assert!(
        vault
            .text("log.md")
            .contains("整理失败《Truncated》：the model's reply stops half way\n")
    );
    assert_eq!(vault.status().unwrap().queue.recent[0].title, "Down");
    assert_eq!(
        vault
            .check()
            .unwrap()
            .waiting
            .iter()
            .filter(|note| note.held.is_some())
            .count(),
        3
    );
}

#[test]
fn without_a_model_the_jobs_wait() {
    let vault = Fixture::with(&[]);
    vault.note("Kelp is a plant.");
    assert!(
        vault
            .drain(|_| Err(ModelError::Unavailable("none selected".into())))
            .is_empty()
    );
    assert_eq!(vault.status().unwrap().queue.pending, 1);
    assert!(vault.found("plant").contains(&"wiki/概念/Kelp".to_owned()));
}

#[test]
fn only_one_organizer_runs_and_it_takes_notes_saved_meanwhile() {
    let vault = Fixture::with(&[]);
    vault.note("First");
    let outcomes = vault.drain(|prompt| {
        if note_in(prompt) == "First" {
            vault.note("Second");
            assert!(vault.drain(|_| panic!("two organizers")).is_empty());
        }
        reply(json!([{"title": note_in(prompt), "summary": "Filed"}]))
    });
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn a_long_note_goes_in_parts_that_land_together() {
    let vault = Fixture::with(&[]);
    let note: String = (0..900)
        .map(|number| format!("潮汐的第 {number} 条记录在这里。\n"))
        .collect();
    vault.note(&note);
    let before = vault.notes();
    let mut parts: Vec<String> = Vec::new();
    for last_part_fails in [true, false] {
        // The parts that were answered are not asked about again.
        parts.pop();
        vault.drain(|prompt| {
            if prompt.user.contains("\nOld: ") {
                return Ok(r#"{"verdict": "adds"}"#.into());
            }
            assert!(prompt.user.ends_with("内容用中文书写。"));
            assert!(parts.is_empty() || prompt.user.contains(&format!("要点 {}", parts.len())));
            parts.push(note_in(prompt).to_owned());
            if last_part_fails && parts.concat() == note {
                return Ok(String::new());
            }
            reply(json!([{"title": "潮汐", "definition": format!("第 {} 段。", parts.len()), "keyPoints": [format!("要点 {}", parts.len())]}]))
        });
        assert_eq!(parts.concat(), note);
        assert_eq!(vault.notes() == before, last_part_fails);
        vault.retry().unwrap();
    }
    assert_eq!(
        vault.read("潮汐").unwrap().key_points,
        ["要点 1", "要点 2", "要点 3"]
    );
    assert_eq!(
        vault.read("潮汐").unwrap().definition,
        "第 1 段。\n\n第 2 段。\n\n第 3 段。"
    );
    assert_eq!(vault.pages().len(), 1);
}

#[test]
fn the_prompt_is_bounded_and_has_the_related_page() {
    let vault = Fixture::with(&[(
        "wiki/概念/zzz.md",
        "# Tidal cache\n\n## 定义\n\nEvicts cold entries at each ebb.\n",
    )]);
    let points = "- a long point that goes on and on about entries\n".repeat(20);
    for number in 0..400 {
        let size = if number < 10 { 40 } else { 1 };
        let page = format!(
            "## 定义\n\n{}\n\n## 关键点\n\n{}",
            "words ".repeat(20 * size),
            points.repeat(size)
        );
        vault.put(&format!("wiki/事件/Event {number}.md"), page);
    }
    vault.note("Cold entries now survive one more ebb.");
    let outcomes = vault.drain(|prompt| {
        assert!(prompt.user.contains("Evicts cold entries at each ebb."));
        assert!(prompt.user.chars().count() < 24_000);
        reply(json!([{"title": "Tidal cache", "keyPoints": ["Survives one ebb"]}]))
    });
    assert_eq!(outcomes[0].pages[0].path, "wiki/概念/zzz");
}

#[test]
fn a_raw_note_from_the_plugin_can_be_queued() {
    let vault = Fixture::with(&[
        (
            "资料/Kelp.md",
            "---\ntitle: \"Kelp\"\nsaved: \"2030-01-02 03:04\"\nsource: \"user\"\n---\n\n# Kelp\n\nIt grows.\n",
        ),
        ("wiki/概念/Kelp.md", ""),
    ]);
    assert!(vault.enqueue(&["Kelp", "wiki/概念/Kelp"]).is_err());
    assert_eq!(vault.queued().unwrap(), 0);
    (0..2).for_each(|_| vault.enqueue(&["Kelp", "资料/Kelp.md"]).unwrap());
    let outcomes =
        vault.drain(|prompt| reply(json!([{"title": "Kelp", "keyPoints": [note_in(prompt)]}])));
    assert_eq!(
        (outcomes.len(), vault.read("Kelp").unwrap().key_points),
        (1, vec!["It grows.".to_owned()])
    );
}
