//! Real vaults and public question sets, from `DSH_GRAPHS_SHARED`.

use std::collections::HashMap;
use std::fs;

use dsh_graphs_tests::shared;
use serde_json::{Value, json};

use crate::home::{Home, files_in};
use crate::model::{ScriptedModel, pages};

fn copy_of(vault: &str) -> Home {
    let home = Home::new();
    files_in(&shared(vault))
        .iter()
        .for_each(|(file, bytes)| home.put(file, bytes));
    home
}

#[test]
#[ignore = "needs the shared data"]
fn the_plugin_s_vault_opens_whole_and_is_carried_on() {
    let home = copy_of("knowledge-sample-vault");
    let stats = home.run(&["status", "--json"]).json()["stats"].take();
    assert_eq!(
        stats,
        json!({"pages": 8, "links": 6, "raw": 8, "概念": 3, "人物": 1, "事物": 3, "事件": 1, "笔记": 0})
    );
    assert_eq!(
        home.run(&["check", "--json"]).json()["brokenLinks"],
        json!([{"page": "wiki/事物/Lanternfish", "target": "wiki/概念/夜间压实"}])
    );
    let log = home.text("log.md");
    home.run(&["delete", "雾港实验室"]).success();
    assert!(!home.text("wiki/概念/潮汐缓存.md").contains("雾港实验室"));
    assert!(home.text("log.md").starts_with(&log) && home.text("log.md").len() > log.len());
    assert!(
        home.text("index.md").contains("共 7 个页面")
            && home.text("index.md").contains("ebb_interval")
    );
}

#[test]
#[ignore = "needs the shared data"]
fn obsidian_vaults_are_searched_read_and_graphed_and_never_edited() {
    for (vault, query) in [
        ("foam-docs-en", "how do I use templates?"),
        ("kepano-en", "evergreen notes"),
        ("knowledge-garden-zh", "双向链接"),
    ] {
        let home = copy_of(&format!("vaults/{vault}"));
        let before = home.files();
        let times = || {
            before.keys().map(|file| {
                home.vault()
                    .join(file)
                    .metadata()
                    .unwrap()
                    .modified()
                    .unwrap()
            })
        };
        let times_before: Vec<_> = times().collect();
        let notes: Vec<&String> = before.keys().filter(|file| file.ends_with(".md")).collect();
        let stats = home.run(&["status", "--json"]).json()["stats"].take();
        assert!(
            stats["pages"] == notes.len() && stats["links"].as_u64() > Some(20),
            "{vault}: {stats}"
        );

        let mut server = home.serve();
        for file in notes {
            let read = server.call("knowledge_read", json!({"path": file}));
            assert_eq!(
                read.structured["path"],
                file.trim_end_matches(".md").to_owned(),
                "{}",
                read.text
            );
        }
        let found = server
            .call("knowledge_search", json!({"query": query}))
            .structured["results"][0]["path"]
            .take();
        let found = found.as_str().unwrap().to_owned();
        assert!(
            server
                .call("knowledge_graph", json!({}))
                .success()
                .contains("\n边：\n")
        );
        assert_eq!(home.files(), before);

        assert!(
            home.run(&["delete", &found])
                .failure()
                .contains("not a wiki page")
        );
        let model = ScriptedModel::start(move |_, _| {
            pages(
                json!([{"path": found, "title": "Kelp", "summary": "Filed", "relations": [found]}]),
            )
        });
        home.configure(&model.config);
        for command in [
            &["save", "Kelp is a plant."][..],
            &["organize"],
            &["delete", "Kelp"],
            &["undo"],
        ] {
            home.run(command).success();
        }
        let after = home.files();
        assert!(
            before.iter().all(|(file, bytes)| after[file] == *bytes) && times().eq(times_before),
            "{vault}"
        );
        let index = if before.contains_key("index.md") {
            "wiki/index.md"
        } else {
            "index.md"
        };
        assert!(home.text(index).contains("[[wiki/概念/Kelp|Kelp]]"));
    }
}

/// nDCG@10 with one page for each paragraph and each question passed whole. A question has one answer.
fn ndcg(set: &str) -> f64 {
    let records = |file: &str| -> Vec<Value> {
        let lines = fs::read_to_string(shared(&format!("retrieval/{set}/{file}.jsonl"))).unwrap();
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let home = Home::new();
    for paragraph in records("docs") {
        let [id, title, text] =
            ["id", "title", "text"].map(|field| paragraph[field].as_str().unwrap());
        let summary: String = text.chars().take(120).collect();
        let front = format!(
            "---\ntitle: {}\nsummary: {}\n---\n",
            json!(title),
            json!(summary)
        );
        home.put(
            &format!("wiki/概念/{id}.md"),
            format!("{front}# {title}\n\n## 定义\n\n{text}\n"),
        );
    }
    let answers: HashMap<Value, String> = (records("qrels").into_iter())
        .map(|judged| {
            (
                judged["query_id"].clone(),
                format!("wiki/概念/{}", judged["doc_id"].as_str().unwrap()),
            )
        })
        .collect();
    let (questions, mut server) = (records("queries"), home.serve());
    let gain = |question: &Value| {
        let found = server
            .call(
                "knowledge_search",
                json!({"query": question["text"], "limit": 10}),
            )
            .structured;
        let rank = found["results"]
            .as_array()
            .unwrap()
            .iter()
            .position(|hit| hit["path"] == answers[&question["id"]]);
        rank.map_or(0.0, |rank| 1.0 / (rank as f64 + 2.0).log2())
    };
    questions.iter().map(gain).sum::<f64>() / questions.len() as f64
}

/// The bar is SQLite FTS5's BM25 with Porter stems and Han bigrams.
#[track_caller]
fn assert_ranks_as_well_as_bm25(set: &str, bar: f64) {
    let ndcg = ndcg(set);
    #[expect(clippy::print_stdout, reason = "the docs quote this figure")]
    {
        println!("{set}: nDCG@10 {ndcg:.4}");
    }
    assert!(ndcg >= bar - 0.005);
}

#[test]
#[ignore = "needs the shared data"]
fn ranking_on_xquad_en() {
    assert_ranks_as_well_as_bm25("xquad-en", 0.969);
}

#[test]
#[ignore = "needs the shared data"]
fn ranking_on_xquad_zh() {
    assert_ranks_as_well_as_bm25("xquad-zh", 0.965);
}

#[test]
#[ignore = "needs the shared data"]
fn ranking_on_cmrc2018() {
    assert_ranks_as_well_as_bm25("cmrc2018-dev", 0.984);
}
