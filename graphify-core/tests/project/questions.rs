//! What a reader gets for a question.

use graphify_core::{Budget, Codebase, Graph, PathOptions, Traversal, Walk, render};

use crate::folder::Folder;

const SHOP: [(&str, &str); 6] = [
    (
        "shop/store.py",
        r#"class Store:
    """Keeps orders."""
    def save(self, order): ...
    def load(self, key): ...

class DiskStore(Store):
    def save(self, order):
        write_file(order)

class CachedDiskStore(DiskStore): ...

def write_file(data):
    """Writes the bytes atomically.

    A crash leaves the previous version."""
"#,
    ),
    (
        "shop/orders.py",
        r#"from .store import Store

MAX_ITEMS = 10

def checkout(store: Store, order):
    validate_order(order)
    store.save(order)

def validate_order(order):
    """Rejects an order with too many items."""
    return len(order) < MAX_ITEMS

def archive(anything):
    anything.save(1)

def render(): ...
def 路由(): ...
class Candidate: ...
"#,
    ),
    (
        "shop/views.py",
        "def render(): ...\ndef page():\n    render()\nclass CandidateForm: ...\n",
    ),
    ("shop/__init__.py", ""),
    (
        "tests/test_orders.py",
        "from shop.orders import *\ndef test_validate_order():\n    checkout(None, [])\n    render()\n",
    ),
    ("README.md", "# Validate order\nUse `checkout`.\n"),
];

fn ask(graph: &Graph, question: &str) -> String {
    graph
        .ask(question, &Walk::default(), Budget::default())
        .to_string()
}

#[test]
fn answers_read_as_they_should() {
    let graph = Folder::new(&SHOP).graph();
    let questions = [
        "who calls DiskStore.save?",
        "who calls render",
        "what does checkout call",
        "what breaks if write_file changes",
        "subclasses of Store",
        "path from checkout to write_file",
        "what is MAX_ITEMS",
        "save",
        "where are orders validated",
        "who calls chekout",
        "members of Store",
        "what does CachedDiskStore extend",
        "give me an overview",
    ];
    insta::assert_snapshot!(
        questions
            .map(|question| format!("> {question}\n{}", ask(&graph, question)))
            .join("\n\n")
    );
}

#[test]
fn one_question_can_be_put_in_many_ways() {
    let graph = Folder::new(&SHOP).graph();
    let ways = [
        (
            "who calls checkout",
            &[
                "callers of `checkout()`",
                "Where is checkout called?",
                "what uses orders.checkout",
                "which tests use `checkout`",
                "which handlers use checkout()",
                "谁调用了checkout",
                "checkout被哪些地方调用？",
                "who calls checkout in orders.py",
            ][..],
        ),
        (
            "what does checkout call",
            &[
                "callees of checkout",
                "functions called by checkout",
                "what calls does checkout make",
                "which calls are made in checkout",
                "checkout 调用了哪些函数",
            ],
        ),
        (
            "superclasses of DiskStore",
            &[
                "what does DiskStore inherit from",
                "base class of DiskStore",
            ],
        ),
        (
            "who calls Store.load",
            &["who calls (*Store).load", "who calls self.load"],
        ),
        ("what methods does Store have", &["members of Store"]),
        (
            "what is the architecture",
            &["What are the main entry points and god nodes in this repository?"],
        ),
        (
            "subclasses of Store",
            &[
                "what extends Store",
                "Which classes inherit from Store?",
                "Store的子类有哪些",
            ],
        ),
        (
            "what breaks if write_file changes",
            &["impact of changing write_file", "修改write_file会影响什么"],
        ),
        (
            "path from checkout to write_file",
            &[
                "how does checkout reach write_file",
                "从checkout到write_file的调用链",
            ],
        ),
    ];
    for (plain, others) in ways {
        others
            .iter()
            .for_each(|other| assert_eq!(ask(&graph, other), ask(&graph, plain), "{other}"));
    }
}

#[test]
fn names_resolve_in_every_form() {
    let graph = Folder::new(&SHOP).graph();
    let places = |name: &str| {
        graph
            .resolve(name)
            .into_iter()
            .map(|node| graph.symbol(node).place())
            .collect::<Vec<_>>()
    };
    let id = graph.symbol(graph.resolve("DiskStore.save")[0]).id;
    let names = [
        "DiskStore.save",
        "DiskStore::save()",
        "diskstore#SAVE",
        "shop.store.DiskStore.save",
        "shop/store.py::DiskStore.save",
        "store.py:8",
        "CachedDiskStore.save",
        &id,
    ];
    names
        .iter()
        .for_each(|name| assert_eq!(places(name), ["shop/store.py:7"], "{name}"));
    assert_eq!(places("tests/"), ["tests/test_orders.py:1"]);
    let neighbours =
        |filter| render::neighbours(&graph, "checkout", filter, Budget::default()).to_string();
    assert_eq!(neighbours("callers"), neighbours("call"));
    assert!(neighbours("friends").contains("Its relations are: calls, contains, references."));
    assert_eq!(places("views.render"), ["shop/views.py:1"]);
    assert_eq!(places("./shop/views.py"), ["shop/views.py:1"]);
    assert_eq!(
        (places("render").len(), places("Store.render").len()),
        (2, 0)
    );
}

#[test]
fn search_splits_stems_and_reads_chinese_and_docs() {
    let graph = Folder::new(&SHOP).graph();
    let first = |question| {
        let search = Codebase::from(&graph).search(question, &Walk::default(), 1);
        graph.symbol(search.unwrap().hits[0].node.unwrap()).name
    };
    let questions = [
        "cached stores",
        "validating orders",
        "页面路由在哪里",
        "订单校验",
        "what survives a crash",
        "atomic write",
    ];
    assert_eq!(
        questions.map(first),
        [
            "CachedDiskStore",
            "validate_order",
            "路由",
            "validate_order",
            "write_file",
            "write_file"
        ]
    );
    assert!(
        ["Candidate ", "CandidateForm "]
            .iter()
            .all(|name| ask(&graph, "candidate").contains(name))
    );
    assert!(ask(&graph, "validate_order是做什么的").contains("validate_order"));
}

#[test]
fn the_budget_is_hard_and_a_cut_keeps_the_edges_of_what_is_shown() {
    let leaves: String = (0..60)
        .map(|leaf| format!("def leaf_{leaf}_é():\n    centre()\n"))
        .collect();
    let graph = Folder::new(&[("star.py", &format!("def centre(): pass\n{leaves}"))]).graph();
    let walks = [
        Walk::default(),
        Walk::default().with_depth(3),
        Walk::default()
            .with_depth(2)
            .with_mode(Traversal::Dfs)
            .with_contexts(["call"]),
    ];
    for tokens in [1, 7, 30, 100, 300, 800] {
        for (question, walk) in [
            "centre",
            "who calls centre",
            "leaf",
            "what breaks if centre changes",
            "zzz",
        ]
        .iter()
        .flat_map(|q| walks.iter().map(move |w| (q, w)))
        {
            let text = graph
                .ask(question, walk, Budget::tokens(tokens))
                .to_string();
            assert!(text.len() <= tokens * 3, "{question} in {tokens}: {text}");
        }
    }
    let cut = graph.ask("centre", &walks[2], Budget::tokens(300));
    let rows = &cut.sections[0].rows;
    assert!(
        cut.truncated && rows.len() > 8 && cut.to_string().contains(" more rows\n[Cut to fit."),
        "{cut}"
    );
    assert!(
        rows[1..]
            .iter()
            .all(|row| row.edges == ["--calls--> centre"]),
        "{cut}"
    );
}

#[test]
fn a_path_takes_calls_over_a_shorter_way_and_keeps_to_its_limit() {
    let graph = Folder::new(&[(
        "m.py",
        "def d(): pass\ndef c(): d()\ndef b(): c()\ndef a(x=d): b()\ndef alone(): pass\n",
    )])
    .graph();
    let path = |target, max_hops, undirected| {
        let answer = render::shortest_path(
            &graph,
            "a",
            target,
            PathOptions::default()
                .with_max_hops(max_hops)
                .with_undirected(undirected),
            Budget::default(),
        );
        answer.sections[0]
            .rows
            .iter()
            .map(|row| format!("{}{}", row.relation, row.symbol.name))
            .collect::<String>()
    };
    assert_eq!(path("d", 8, false), "a--calls-->b--calls-->c--calls-->d");
    assert_eq!(path("d", 2, false), "a--references-->d");
    assert_eq!(path("alone", 8, false), "");
    assert_eq!(
        path("alone", 8, true),
        "a<--contains--m.py--contains-->alone"
    );
}

#[test]
fn overviews_name_the_core_of_the_project() {
    let graph = Folder::new(&SHOP).graph();
    let community = graph[graph.resolve("DiskStore")[0]].community.unwrap();
    assert!(
        render::community(&graph, community, Budget::default())
            .to_string()
            .contains("CachedDiskStore shop/store.py:10")
    );
    assert!(!render::community(&graph, 999, Budget::default()).found);
    let hubs = |percentile| {
        render::hubs(&graph, 1, percentile, Budget::default()).sections[0].rows[0]
            .symbol
            .name
            .clone()
    };
    assert_eq!(hubs(None), "Store");
    assert_ne!(hubs(Some(50.0)), "Store");
    insta::assert_snapshot!(
        [
            graph.report(),
            render::wiki(&graph),
            render::questions(&graph)
        ]
        .join("\n")
    );
}

#[test]
fn a_question_or_a_name_past_the_limit_is_refused() {
    let graph = Folder::new(&SHOP).graph();
    let padded = |length: usize| "checkout".to_owned() + &" ".repeat(length - 8);
    for (extra, is_answered) in [(0, true), (1, false)] {
        let asked = graph.ask(&padded(65536 + extra), &Walk::default(), Budget::default());
        let called = render::callers(&graph, &padded(4096 + extra), Budget::default());
        for (answer, limit) in [(asked, 65536), (called, 4096)] {
            assert_eq!(answer.found, is_answered);
            assert_eq!(
                answer
                    .to_string()
                    .contains(&format!("the limit is {limit}")),
                !is_answered
            );
        }
    }
}
