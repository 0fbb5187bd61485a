//! Every answer is right while an editor replaces pages, other processes save and die, and the organizer runs.

use std::fs;
use std::process::{Child, Stdio};

use dsh_graphs_tests::{ToolResult, Workload, sustain_load};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::home::{Home, wait_until};
use dsh_graphs_tests::model::{ScriptedModel, pages};

const PAGES: usize = 12;
const ANCHORS: usize = 7;

fn id(page: usize) -> String {
    format!("wiki/事物/Page {page}")
}

fn anchor(edition: usize) -> String {
    format!("Anchor {}", edition % ANCHORS)
}

fn text(page: usize, edition: usize) -> String {
    format!(
        "---\nsummary: \"{edition}\"\n---\nmarker{page} is at [[{}]].\n",
        anchor(edition)
    )
}

struct Editor<'a> {
    home: &'a Home,
    editions: [usize; PAGES],
    saver: Option<Child>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Read,
    ReadMissing,
    Search,
    Graph,
    Index,
}

struct Question {
    tool: Tool,
    page: usize,
    /// No answer may be older than these.
    editions: [usize; PAGES],
}

impl Editor<'_> {
    fn edit(&mut self, page: usize) {
        self.editions[page] += 1;
        self.home.put("edit.tmp", text(page, self.editions[page]));
        fs::rename(
            self.home.vault().join("edit.tmp"),
            self.home.vault().join(id(page) + ".md"),
        )
        .unwrap();
    }

    fn kill_saver(&mut self) {
        if let Some(mut saver) = self.saver.take() {
            saver.kill().unwrap();
            saver.wait().unwrap();
        }
    }

    /// The edition that an entry shows, which must have been current at some time during the call.
    #[track_caller]
    fn edition(&self, question: &Question, page: usize, entry: &Value) -> usize {
        let edition = entry["summary"]
            .as_str()
            .and_then(|summary| summary.parse().ok());
        let possible = question.editions[page]..=self.editions[page];
        edition
            .filter(|edition| possible.contains(edition))
            .unwrap_or_else(|| panic!("{entry}, not {possible:?}"))
    }
}

impl Workload for Editor<'_> {
    type Expectation = Question;

    fn next_call(&mut self, number: usize, random: &mut Rng) -> (Value, Question) {
        let page = random.usize(..PAGES);
        if number.is_multiple_of(50) {
            self.edit(page);
        }
        if number.is_multiple_of(250) {
            self.kill_saver();
            let mut save = self
                .home
                .command(&["save", &format!("Kelp {number} is a plant.")]);
            self.saver = Some(save.stdout(Stdio::null()).spawn().unwrap());
        } else if random.u32(..200) == 0 {
            self.kill_saver();
        }
        let tool = random
            .choice([
                Tool::Read,
                Tool::ReadMissing,
                Tool::Search,
                Tool::Graph,
                Tool::Index,
            ])
            .unwrap();
        let (name, arguments) = match tool {
            Tool::Read => ("knowledge_read", json!({"path": id(page)})),
            Tool::ReadMissing => ("knowledge_read", json!({"path": format!("marker{page}")})),
            Tool::Search => (
                "knowledge_search",
                json!({"query": format!("marker{page}")}),
            ),
            Tool::Graph => (
                "knowledge_graph",
                json!({"path": format!("Page {page}"), "depth": 1}),
            ),
            Tool::Index => ("knowledge_index", json!({"category": "事物"})),
        };
        (
            json!({"name": name, "arguments": arguments}),
            Question {
                tool,
                page,
                editions: self.editions,
            },
        )
    }

    fn check(&mut self, question: Question, response: &Value) {
        let (answer, page) = (ToolResult::from_response(response), question.page);
        if question.tool == Tool::ReadMissing {
            return assert!(
                answer
                    .failure()
                    .contains(&format!("the closest: {}.", id(page))),
                "{response}"
            );
        }
        assert!(!answer.is_error, "{}", answer.text);
        let facts = &answer.structured;
        let each = |list: &str, key: &str| -> Vec<&str> {
            facts[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|item| item[key].as_str().unwrap())
                .collect()
        };
        match question.tool {
            Tool::Read => assert_eq!(
                facts["content"],
                text(page, self.edition(&question, page, facts))
            ),
            Tool::Search => {
                assert_eq!(each("results", "path"), [id(page)]);
                self.edition(&question, page, &facts["results"][0]);
            }
            Tool::Graph => {
                let edition = self.edition(&question, page, &facts["nodes"][0]);
                assert_eq!(each("nodes", "id"), [id(page), anchor(edition)]);
            }
            _ => {
                let paths = each("entries", "path");
                assert_eq!(paths.len(), PAGES);
                for page in 0..PAGES {
                    let at = paths.iter().position(|path| *path == id(page)).unwrap();
                    self.edition(&question, page, &facts["entries"][at]);
                }
            }
        }
    }
}

#[test]
#[ignore = "takes about 20 seconds"]
fn the_server_stays_right_and_flat_under_load() {
    let model = ScriptedModel::start(|request, _| {
        pages(json!([{"title": request.note(), "category": "概念", "summary": "Filed"}]))
    });
    let home = Home::new();
    home.configure(&model.config);
    (0..ANCHORS).for_each(|number| home.put(&(anchor(number) + ".md"), ""));
    (0..PAGES).for_each(|page| home.put(&(id(page) + ".md"), text(page, 0)));
    home.run(&["save", "Kelp is a plant."]).success();
    let (mut server, mut editor) = (
        home.serve(),
        Editor {
            home: &home,
            editions: [0; PAGES],
            saver: None,
        },
    );
    sustain_load(&mut server, &mut editor);
    editor.kill_saver();

    let check = || home.run(&["check", "--json"]).json();
    wait_until(|| check()["waiting"] == json!([]));
    assert_eq!(check()["brokenLinks"], json!([]));
    let stats = home.run(&["status", "--json"]).json()["stats"].take();
    assert_eq!(
        stats["raw"],
        home.text("index.md").matches(" — Filed\n").count()
    );
}
