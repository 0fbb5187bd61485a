//! Runs the commands in a page's `console` blocks, in order, and compares what they print with the page.
//!
//! Each page gets a new home that holds a copy of `docs/examples`. `INSTA_UPDATE=always` rewrites the pages.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use dsh_graphs_tests::model::{Response, ScriptedModel, pages};
use dsh_graphs_tests::{binary, run};
use nebula_client::testing::{FakeServer, PASSWORD, ServerOptions, movies};
use regex::Regex;
use serde_json::json;

use crate::repository;

/// A shell in a scratch home.
struct Terminal {
    home: tempfile::TempDir,
    folder: PathBuf,
    /// What is real here, and how the page shows it.
    stand_ins: Vec<(String, &'static str)>,
}

impl Terminal {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().canonicalize().unwrap();
        let examples = repository().join("docs/examples/.");
        run(Command::new("cp").arg("-R").arg(examples).arg(&folder)).success();
        let stand_ins = vec![
            (folder.display().to_string(), "/home/me"),
            (binaries().display().to_string(), "/home/me/.cargo/bin"),
        ];
        Self {
            home,
            folder,
            stand_ins,
        }
    }

    /// For a page that takes the shop's repository as given.
    fn in_shop() -> Self {
        let mut terminal = Self::new();
        terminal.run("cd shop");
        terminal.run("git init -q && git add . && git commit -qm Start");
        terminal
    }

    /// Points an example's config at a server of the test's, in place of the usual port.
    fn with_port(mut self, config: &str, usual: &'static str, port: u16) -> Self {
        let path = self.home.path().join(config);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(usual));
        fs::write(path, text.replace(usual, &port.to_string())).unwrap();
        self.stand_ins.push((port.to_string(), usual));
        self
    }

    fn run(&mut self, line: &str) -> String {
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder.push(folder);
            return String::new();
        }
        let path = format!("{}:{}", binaries().display(), env!("PATH"));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec 2>&1; {line}")])
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", self.home.path().canonicalize().unwrap())
            .env("PATH", path)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("NEBULA_PASSWORD", PASSWORD);
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "Test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
            shell.env(format!("GIT_{role}_DATE"), "2026-03-09T12:00:00Z");
        }
        let mut output = run(&mut shell).stdout;
        for (real, shown) in &self.stand_ins {
            output = output.replace(real, shown);
        }
        output
    }

    /// The page, with what its commands print now.
    fn replay(&mut self, page: &str) -> String {
        let mut replayed = String::new();
        // The fence that will close the block that we are in.
        let mut fence = None;
        for line in page.lines() {
            if fence == Some(line) {
                fence = None;
            } else if fence.is_none() {
                fence = line
                    .strip_suffix("console")
                    .filter(|start| start.starts_with("```"));
            } else {
                if let Some(command) = line.strip_prefix("$ ") {
                    replayed += &format!("{line}\n{}", self.run(command));
                }
                continue;
            }
            replayed += &format!("{line}\n");
        }
        replayed
    }

    #[track_caller]
    fn check(mut self, name: &str) {
        let path = repository().join(name);
        let page = fs::read_to_string(&path).unwrap();
        assert!(page.contains("```console\n$ "), "{name} has no transcript");
        let replayed = self.replay(&page);
        if without_times(&replayed) == without_times(&page) {
            return;
        }
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            fs::write(path, replayed).unwrap();
        } else {
            let difference = similar::TextDiff::from_lines(&page, &replayed);
            panic!("{name} is out of date:\n{}", difference.unified_diff());
        }
    }
}

fn binaries() -> PathBuf {
    let path = binary("dsh-graphify").canonicalize().unwrap();
    path.parent().unwrap().to_owned()
}

/// Dates, clock times, durations and process ids differ from run to run.
fn without_times(text: &str) -> String {
    let varying = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*Z?)?|[\d.]+ ?(µs|ms|s)\b|pid:? \d+";
    Regex::new(varying).unwrap().replace_all(text, "…").into()
}

#[test]
fn readmes() {
    Terminal::in_shop().check("README.md");
    Terminal::in_shop().check("README.zh-CN.md");
}

#[test]
fn getting_started() {
    Terminal::new().check("docs/getting-started.md");
}

#[test]
fn code_graph_guide() {
    Terminal::in_shop().check("docs/guides/code-graph.md");
}

#[test]
fn wiki_guide() {
    let model = ScriptedModel::start(|request, _| proposal_for(request.note()));
    Terminal::new()
        .with_port("knowledge.yml", "8080", model.address.port())
        .check("docs/guides/wiki.md");
}

fn proposal_for(note: &str) -> Response {
    if note.contains("6433") {
        return pages(json!([{
            "title": "PgBouncer",
            "keyPoints": ["It listens on port 6433."],
            "outdated": ["It listens on port 6432."],
        }]));
    }
    pages(json!([{
        "title": "PgBouncer",
        "aliases": ["连接池"],
        "category": "thing",
        "summary": "The connection pooler in front of PostgreSQL.",
        "definition": "PgBouncer pools the connections to PostgreSQL.",
        "keyPoints": ["It listens on port 6432.", "Reload it with `systemctl reload pgbouncer`."],
    }]))
}

#[test]
fn supervisor_guide() {
    Terminal::new().check("docs/guides/supervisor.md");
}

#[test]
fn nebula_guide() {
    let server = FakeServer::start(ServerOptions::default(), movies::answer);
    Terminal::new()
        .with_port("nebula.yml", "9669", server.address().port())
        .check("docs/guides/nebula.md");
}
