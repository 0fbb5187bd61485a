//! Real vaults and public question sets, from `DSH_GRAPHS_SHARED`.

use std::collections::HashMap;
use std::fs;

use dsh_graphs_tests::{peer, shared};
use serde_json::{Value, json};

use crate::home::{Home, files_in, wait_until};
use dsh_graphs_tests::model::{ScriptedModel, pages};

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

fn records(set: &str, file: &str) -> Vec<Value> {
    let lines = fs::read_to_string(shared(&format!("retrieval/{set}/{file}.jsonl"))).unwrap();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A vault with one page for each paragraph of a set.
fn pages_of(set: &str) -> Home {
    let home = Home::new();
    for paragraph in records(set, "docs") {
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
    home
}

/// nDCG@10 of a set's questions, each passed whole.
fn ndcg(home: &Home, set: &str) -> f64 {
    let mut answers: HashMap<Value, Vec<Value>> = HashMap::new();
    for judged in records(set, "qrels") {
        let page = format!("wiki/概念/{}", judged["doc_id"].as_str().unwrap());
        answers
            .entry(judged["query_id"].clone())
            .or_default()
            .push(page.into());
    }
    let mut server = home.serve();
    let mut search =
        |query: &Value| server.call("knowledge_search", json!({"query": query, "limit": 10}));
    wait_until(|| !search(&json!("a")).text.contains("still loading"));
    let discount = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let questions = records(set, "queries");
    let mut sum = 0.0;
    for question in &questions {
        let relevant = &answers[&question["id"]];
        let found = search(&question["text"]).structured;
        let hits = found["results"].as_array().unwrap().iter().enumerate();
        let ranks = hits
            .filter(|(_, hit)| relevant.contains(&hit["path"]))
            .map(|(rank, _)| rank);
        let ideal: f64 = (0..relevant.len().min(10)).map(discount).sum();
        sum += ranks.map(discount).sum::<f64>() / ideal;
    }
    let ndcg = sum / questions.len() as f64;
    #[expect(clippy::print_stdout, reason = "the docs quote this figure")]
    {
        println!("{set}: nDCG@10 {ndcg:.4}");
    }
    ndcg
}

#[test]
#[ignore = "needs the shared data and the models, and some minutes of a release build"]
fn live_ranking_by_meaning() {
    let sets: [(_, _, &[_]); 3] = [
        (
            "xquad-en",
            "multilingual",
            &[("xquad-en", 0.968), ("xquad-zh", 0.80)],
        ),
        (
            "xquad-zh",
            "multilingual",
            &[("xquad-zh", 0.963), ("xquad-en", 0.80)],
        ),
        ("scifact", "english", &[("scifact", 0.72)]),
    ];
    for (pages, model, bars) in sets {
        let home = pages_of(pages);
        home.configure(&format!(
            "embeddings: {}",
            peer(&format!("embeddings-{model}")).display()
        ));
        home.run(&["embed"]).success();
        for &(questions, bar) in bars {
            assert!(ndcg(&home, questions) >= bar, "{questions} on {pages}");
        }
    }
}

/// The bar is SQLite FTS5's BM25 with Porter stems and Han bigrams.
#[track_caller]
fn assert_ranks_as_well_as_bm25(set: &str, bar: f64) {
    assert!(ndcg(&pages_of(set), set) >= bar - 0.005);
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
