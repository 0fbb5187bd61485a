//! Faults of updating and of asking that users of other code graphs have reported, in every language.

use std::collections::BTreeMap;
use std::sync::Arc;

use graphify_core::{
    Budget, BuildOptions, Control, Graph, Graphify, Location, Project, Walk, render,
};

use crate::indexed::index;
use crate::samples::{SAMPLES, Sample};

struct Built {
    root: tempfile::TempDir,
    project: Project,
}

impl Built {
    fn new(sample: &Sample) -> Self {
        let root = tempfile::tempdir().unwrap();
        let built = Self {
            project: Project::new(Location::at(root.path()).unwrap(), Graphify::default()),
            root,
        };
        sample
            .files
            .iter()
            .for_each(|(path, text)| built.write(path, text));
        built
            .project
            .build(BuildOptions::default(), &Control::default())
            .unwrap();
        built
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn graph(&self) -> Arc<Graph> {
        self.project
            .current(None, &Control::default())
            .unwrap()
            .graph
    }
}

fn edges(graph: &Graph) -> Vec<String> {
    graph
        .edges()
        .map(|(from, to, edge)| format!("{} {} {edge:?}", graph[from].id, graph[to].id))
        .collect()
}

fn communities(graph: &Graph) -> BTreeMap<&str, Option<u32>> {
    graph
        .nodes()
        .map(|(_, node)| (&*node.id, node.community))
        .collect()
}

#[test]
fn updates_leave_no_ghosts_no_drift_and_no_churn() {
    for sample @ Sample {
        language,
        files: [(lib, lib_text), (app, app_text)],
        ..
    } in SAMPLES
    {
        let built = Built::new(sample);
        let first = built.graph();
        assert!(
            !built
                .project
                .update(BuildOptions::default(), &Control::default())
                .unwrap()
                .is_rewritten,
            "{language}"
        );

        built.write(app, &format!("{app_text}{}", sample.comment));
        let commented = built.graph();
        assert_eq!(
            (edges(&commented), communities(&commented)),
            (edges(&first), communities(&first)),
            "{language}"
        );

        built.write(lib, &lib_text.replace(sample.removable, ""));
        assert_eq!(
            [&first, &built.graph()].map(|graph| graph.resolve("unused").len()),
            [1, 0],
            "{language}"
        );
        assert_eq!(
            edges(&built.graph()),
            edges(&graphify_core::index(built.root.path()).unwrap()),
            "{language}"
        );

        // A file that passes a limit costs its own nodes and no others.
        built.write(lib, &"x();".repeat(3000));
        assert_eq!(
            ["build", "probe"].map(|name| built.graph().resolve(name).len()),
            [0, 1],
            "{language}"
        );

        built.write(".graphifyignore", lib);
        std::fs::remove_file(built.root.path().join(app)).unwrap();
        assert_eq!(built.graph().stats().nodes, 0, "{language}");
    }
}

#[test]
fn names_are_found_inside_chinese_and_by_their_parts() {
    for Sample {
        language, files, ..
    } in SAMPLES
    {
        let graph = index(&files.map(|(path, text)| {
            (
                path,
                text.replace("unused", "CandidateForm")
                    .replace("Draws it.", "路由"),
            )
        }));
        for (question, expected) in [
            ("candidate", "CandidateForm"),
            ("谁调用了render", "run "),
            ("页面路由", "render"),
        ] {
            let answer = graph
                .ask(question, &Walk::default(), Budget::default())
                .to_string();
            assert!(
                answer.contains(expected),
                "{language}: {question}\n{answer}"
            );
        }
    }
}

#[test]
fn the_centre_of_a_star_keeps_its_edges_within_the_budget() {
    for Sample {
        language,
        files: [(lib, text), _],
        removable,
        ..
    } in SAMPLES
    {
        let leaves: String = (0..60)
            .map(|leaf| removable.replace("unused", &format!("leaf{leaf}")))
            .collect();
        let graph = index(&[(lib, text.replace(removable, &leaves))]);
        let leaf = graph.resolve("leaf0")[0];
        let centre = graph.symbol(graph.incoming(leaf).next().unwrap().0);
        let answer = render::neighbours(&graph, &centre.id, "", Budget::tokens(200)).to_string();
        assert!(
            answer.len() <= 600 && answer.contains("-->") && answer.contains("leaf0 "),
            "{language}\n{answer}"
        );
    }
}

#[test]
fn a_file_that_gains_or_loses_its_first_line_is_noticed() {
    let built = Built::new(&SAMPLES[0]);
    for (first_line, found) in [("# notes", 0), ("#!/bin/sh", 1), ("# notes again", 0)] {
        built.write("tool", &format!("{first_line}\nship() {{ :; }}\n"));
        assert_eq!(built.graph().resolve("ship").len(), found, "{first_line}");
    }
}
