//! Real projects: how often a search finds the code that was changed, and that mentions hold what grep finds.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use dsh_graphs_tests::{peer, run, shared};
use serde_json::Value;

use crate::rig::Rig;

/// Sets of questions, the scorer's options, and the recorded function@10 and file@5 in percent.
const RECORDED: [(&str, &[&str], f64, f64); 4] = [
    ("commits.jsonl", &[], 76.9, 89.5),
    ("issues.jsonl", &["--only", "pytest"], 57.1, 87.5),
    ("issues.jsonl", &["--only", "sphinx"], 88.9, 100.0),
    (
        "issues.jsonl",
        &["--only", "pytest", "--titles"],
        57.1,
        50.0,
    ),
];
const SAMPLES: usize = 12;

#[test]
#[ignore = "needs the corpora and their questions"]
fn search_finds_the_changed_code_as_often_as_recorded() {
    let scorer = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/search/score.py");
    let rig = Rig::new();
    rig.copy_in(&peer("search-corpora"));
    for (set, options, function, file) in RECORDED {
        let mut command = Command::new("python3");
        command
            .arg(&scorer)
            .arg(shared(&format!("search/{set}")))
            .arg(rig.root());
        command.arg("--tool").arg(rig.command(&[]).get_program());
        let scores = run(command.args(options).arg("--json")).json()["scores"]["all"].take();
        assert!(
            scores["function@10"].as_f64() >= Some(function)
                && scores["file@5"].as_f64() >= Some(file),
            "{set} {options:?}: {scores}"
        );
    }
}

type Place = (String, u64);

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Where a node or an edge of graph.json is.
fn place(record: &Value) -> Place {
    let line = text(&record["source_location"]).trim_start_matches('L');
    (
        text(&record["source_file"]).into(),
        line.parse().unwrap_or(0),
    )
}

/// The lines that an answer's rows point at.
fn listed(answer: &Value) -> HashSet<Place> {
    let mut places = HashSet::new();
    for row in items(&answer["sections"])
        .iter()
        .flat_map(|section| items(&section["rows"]))
    {
        let sites = items(&row["sites"]).iter().filter_map(Value::as_u64);
        places.extend(sites.map(|line| (text(&row["file"]).to_owned(), line)));
    }
    places
}

/// The lines that define something of the subject's name, or that an edge to another such definition explains.
fn explained_otherwise(graph: &Value, subject: &Value) -> HashSet<Place> {
    let nodes = items(&graph["nodes"]).iter();
    let namesakes: Vec<_> = nodes
        .filter(|node| node["dsh"]["name"] == subject["dsh"]["name"])
        .collect();
    let mut others: HashSet<_> = namesakes.iter().map(|node| text(&node["id"])).collect();
    others.remove(text(&subject["id"]));
    let edges = items(&graph["links"]).iter();
    let edges = edges
        .filter(|edge| others.contains(text(&edge["target"])) && edge["confidence"] != "AMBIGUOUS");
    namesakes.iter().copied().chain(edges).map(place).collect()
}

#[test]
#[ignore = "needs the corpora"]
fn every_line_that_grep_finds_is_listed_or_means_another_definition() {
    for corpus in ["flask", "rxjs", "gin", "clap_builder", "jsoup"] {
        let rig = Rig::new();
        rig.copy_in(&peer(&format!("corpora/{corpus}")));
        rig.run(&["build", "--no-viz"]).success();
        let graph: Value =
            serde_json::from_str(&rig.read("my app/graphify-out/graph.json")).unwrap();
        let is_definition = |node: &&Value| {
            let is_word = text(&node["dsh"]["name"])
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_');
            is_word && !["file", "section", "package"].contains(&text(&node["dsh"]["kind"]))
        };
        let definitions: Vec<_> = items(&graph["nodes"])
            .iter()
            .filter(is_definition)
            .collect();
        assert!(definitions.len() > 10 * SAMPLES, "{corpus}");

        for subject in definitions.iter().step_by(definitions.len() / SAMPLES) {
            let name = text(&subject["dsh"]["name"]);
            let mut known = listed(&rig.run(&["callers", text(&subject["id"]), "--json"]).json());
            known.extend(explained_otherwise(&graph, subject));
            let mut grep = Command::new("grep");
            grep.args([
                "-rnwIF",
                "--exclude-dir=graphify-out",
                "--exclude-dir=.git",
                "--",
                name,
            ]);
            for found in run(grep.current_dir(rig.root())).success().lines() {
                let mut parts = found.splitn(3, ':');
                let file = parts.next().unwrap().to_owned();
                let line = parts.next().unwrap().parse().unwrap();
                assert!(known.contains(&(file, line)), "{corpus}: {name} at {found}");
            }
        }
    }
}
