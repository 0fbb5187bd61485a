use std::collections::BTreeSet;

use dsh_graphs_tests::{ERAS, McpClient, inspect};
use serde_json::{Value, json};

use crate::home::Home;

const TOOLS: [&str; 4] = [
    "knowledge_index",
    "knowledge_read",
    "knowledge_search",
    "knowledge_graph",
];

fn small_wiki() -> Home {
    let home = Home::new();
    home.put(
        "wiki/概念/潮汐缓存.md",
        "---\nsummary: 一种缓存策略。\n---\n默认每 90 秒退潮一次，由[[林望舒]]提出。\n",
    );
    home.put("wiki/人物/林望舒.md", "研究员。");
    home
}

#[test]
fn the_tools_answer_in_the_plugin_s_forms_and_write_nothing() {
    let home = small_wiki();
    let (before, mut server) = (home.files(), home.serve());
    assert_eq!(server.tool_names(), TOOLS);
    assert!(
        server.handshake["instructions"]
            .as_str()
            .unwrap()
            .contains("知识来源：[[wiki/...]]")
    );
    let mut call = |tool, arguments| server.call(tool, arguments).success();
    assert_eq!(
        call("knowledge_index", json!({})),
        "# 知识索引\n\n> 共 2 个页面\n> 概念 1 · 人物 1 · 事物 0 · 事件 0\n\n\
         ## 概念\n\n- [[wiki/概念/潮汐缓存|潮汐缓存]] — 一种缓存策略。\n\n## 人物\n\n- [[wiki/人物/林望舒|林望舒]] — 研究员。"
    );
    assert_eq!(
        call("knowledge_read", json!({"path": "wiki/人物/林望舒.md"})),
        "# 林望舒\n\n分类：人物\n摘要：研究员。\n路径：wiki/人物/林望舒\n被引用：wiki/概念/潮汐缓存\n\n研究员。"
    );
    assert!(
        call("knowledge_read", json!({"path": "index.md"}))
            .starts_with("# 知识索引\n\n分类：索引\n")
    );
    assert_eq!(
        call(
            "knowledge_search",
            json!({"query": "多久退潮一次？", "limit": 99})
        ),
        "- wiki/概念/潮汐缓存 · 潮汐缓存 — 一种缓存策略。\n  > 默认每 90 秒退潮一次，由林望舒提出。"
    );
    assert_eq!(
        call("knowledge_search", json!({"query": "kelp"})),
        "没有找到与「kelp」相关的页面。"
    );
    assert_eq!(
        call("knowledge_graph", json!({"path": "潮汐缓存", "depth": 1})),
        "中心：wiki/概念/潮汐缓存 · 1 层 · 2 个节点 · 1 条边\n- wiki/概念/潮汐缓存 · 潮汐缓存（概念，连接 1）\n\
         - wiki/人物/林望舒 · 林望舒（人物，连接 1）\n\n边：\n- wiki/人物/林望舒 — wiki/概念/潮汐缓存"
    );
    assert_eq!(
        server
            .call("knowledge_graph", json!({"path": "潮汐"}))
            .failure(),
        "there is no page `潮汐`; the closest: wiki/概念/潮汐缓存. Take a path from knowledge_index or knowledge_search."
    );
    assert!(
        server
            .call("knowledge_index", json!({"category": "x"}))
            .failure()
            .contains("概念, 人物")
    );
    assert!(
        server
            .call("knowledge_search", json!({"query": " "}))
            .failure()
            .contains("empty")
    );
    assert!(server.close().success());
    assert_eq!(home.files(), before);
    assert!(!home.vault().join(".dsh-knowledge").exists());
}

#[test]
fn an_edit_or_another_process_s_save_shows_in_the_next_answer() {
    let home = small_wiki();
    let mut server = home.serve();
    for round in 0..5 {
        home.put("wiki/人物/林望舒.md", format!("edition{round}"));
        let found = server.call(
            "knowledge_search",
            json!({"query": format!("edition{round}")}),
        );
        assert!(found.success().starts_with("- wiki/人物/林望舒"));
    }
    home.run(&["save", "Kelp is a plant."]).success();
    assert!(
        server
            .call("knowledge_index", json!({}))
            .success()
            .contains("[[wiki/概念/Kelp|Kelp]]")
    );
}

/// The structured answers of a tool, following `nextOffset` to the end.
fn page_through(server: &mut McpClient, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut answers = Vec::new();
    loop {
        let answer = server.call(tool, arguments.clone());
        assert!(
            answer.text.chars().count() <= 8192 && !answer.is_error,
            "{}",
            answer.text
        );
        let next = answer.structured["nextOffset"].clone();
        answers.push(answer.structured);
        if next.is_null() {
            assert!(answers.len() > 1);
            return answers;
        }
        assert!(answer.text.contains(&format!("offset {next}")));
        arguments["offset"] = next;
    }
}

#[test]
fn long_answers_are_cut_to_the_budget_and_paging_gives_all_of_them() {
    let home = Home::new();
    for number in 0..300 {
        let text = format!(
            "{} [[Hub]] [[Page {}]]",
            "A long summary about kelp. ".repeat(20),
            (number + 1) % 300
        );
        home.put(
            &format!("wiki/{}/Page {number}.md", ["概念", "事件"][number % 2]),
            text,
        );
    }
    let hub = "潮汐 line\n".repeat(3000);
    home.put("wiki/概念/Hub.md", &hub);
    let mut server = home.serve();
    let mut distinct = |tool, arguments, field: &str| {
        let answers = page_through(&mut server, tool, arguments);
        let items = answers
            .iter()
            .flat_map(|answer| answer[field].as_array().unwrap());
        items.map(Value::to_string).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(distinct("knowledge_index", json!({}), "entries"), 301);
    assert_eq!(
        distinct("knowledge_index", json!({"category": "事件"}), "entries"),
        150
    );
    assert_eq!(
        distinct("knowledge_graph", json!({"depth": 5}), "nodes"),
        301
    );
    assert_eq!(distinct("knowledge_graph", json!({}), "edges"), 600);
    let parts = page_through(&mut server, "knowledge_read", json!({"path": "Hub"}));
    assert_eq!(
        parts
            .iter()
            .map(|part| part["content"].as_str().unwrap())
            .collect::<String>(),
        hub
    );
    let found = server
        .call("knowledge_search", json!({"query": "kelp", "limit": 30}))
        .success();
    assert!(found.chars().count() <= 8192 && found.contains("did not fit"));

    home.run(&["save", "Kelp"]).success();
    assert_eq!(home.text("index.md").matches("\n- [[").count(), 302);
}

#[test]
fn a_misconfigured_server_starts_and_says_why() {
    let home = small_wiki();
    home.configure("maxTokens: many");
    assert!(
        home.serve()
            .call("knowledge_index", json!({}))
            .failure()
            .contains("maxTokens")
    );
    home.configure("baseUrl: nonsense");
    home.serve().call("knowledge_index", json!({})).success();
    assert!(
        home.run(&["status"])
            .success()
            .contains("`baseUrl` must start with")
    );
}

#[test]
#[ignore = "needs the MCP inspector"]
fn the_inspector_accepts_the_tools_in_both_eras() {
    let home = small_wiki();
    for era in ERAS {
        let listed = inspect(
            &home.command(&["serve"]),
            era,
            &["--method", "tools/list", "--strict"],
        );
        assert_eq!(listed["tools"].as_array().unwrap().len(), TOOLS.len());
        let call = [
            "--method",
            "tools/call",
            "--tool-name",
            "knowledge_search",
            "--tool-arg",
            "query=退潮",
        ];
        let found = inspect(&home.command(&["serve"]), era, &call);
        assert_eq!(
            found["structuredContent"]["results"][0]["path"],
            "wiki/概念/潮汐缓存"
        );
    }
}
