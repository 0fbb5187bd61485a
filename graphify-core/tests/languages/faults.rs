//! Faults that users of other indexers have met, tried in every language.

use std::collections::BTreeSet;

use graphify_core::{Budget, Confidence, Graph, NodeId, Relation, render};

use crate::indexed::{edges, index};
use crate::samples::{SAMPLES, Sample};

fn named<'g>(graph: &'g Graph, name: &'g str) -> impl Iterator<Item = NodeId> {
    graph
        .nodes()
        .filter(move |(_, node)| node.name() == name)
        .map(|(id, _)| id)
}

/// The names that the function `from` surely has a relation to.
fn targets<'g>(graph: &'g Graph, from: &str, relation: Relation) -> BTreeSet<&'g str> {
    let edges = graph.outgoing(named(graph, from).next().unwrap());
    let sure = edges
        .filter(|(_, edge)| edge.relation == relation && edge.confidence != Confidence::Ambiguous);
    sure.map(|(to, _)| graph[to].name()).collect()
}

/// Checks every sample, and names all that fail.
fn assert_all(holds: impl Fn(&Sample) -> bool) {
    let failing: Vec<_> = SAMPLES
        .iter()
        .filter(|sample| !holds(sample))
        .map(|sample| sample.language)
        .collect();
    assert!(failing.is_empty(), "{failing:?}");
}

/// Two copies of a sample, in folders whose paths differ only in punctuation.
fn twice(sample: &Sample) -> Graph {
    let copy = |folder| {
        sample
            .files
            .map(|(path, text)| (format!("{folder}/{path}"), text))
    };
    index(&[copy("a_b/c"), copy("a/b_c")].concat())
}

#[test]
fn samples_parse_and_their_calls_follow_types() {
    assert_eq!(SAMPLES.len(), 18);
    assert_all(|sample| {
        let [(lib, text), (app, caller)] = sample.files;
        let graph = index(&[
            (lib, text.replace(sample.removable, "")),
            (app, [caller, sample.comment].concat()),
        ]);
        graph.problems().is_empty()
            && named(&graph, "unused").count() == 0
            && targets(&graph, "run", Relation::Calls) == ["build", "render", "save"].into()
    });
}

#[test]
fn a_definition_has_its_doc_signature_and_line() {
    assert_all(|sample| {
        let graph = index(&sample.files);
        let node = &graph[named(&graph, "render").next().unwrap()];
        let line = sample.files[0]
            .1
            .lines()
            .nth(node.lines.name as usize - 1)
            .unwrap();
        &*node.doc == "Draws it."
            && node.signature.contains("render")
            && line.contains(&*node.signature)
    });
}

#[test]
fn a_member_call_is_not_bound_to_a_free_function() {
    assert_all(|sample| !targets(&index(&sample.files), "probe", Relation::Calls).contains("get"));
}

#[test]
fn a_local_is_not_taken_for_the_function_of_its_name() {
    assert_all(|sample| {
        let graph = index(&sample.files);
        let [probe, render] = ["probe", "render"].map(|name| named(&graph, name).next().unwrap());
        graph.outgoing(probe).all(|(target, _)| target != render)
    });
}

#[test]
fn ids_do_not_merge() {
    assert_all(|sample| named(&twice(sample), "unused").count() == 2);
    let same_stem = |sample: &Sample| {
        (
            format!("lay.{}", sample.files[0].0.rsplit('.').next().unwrap()),
            sample.files[0].1,
        )
    };
    let graph = index(&SAMPLES.iter().map(same_stem).collect::<Vec<_>>());
    assert_eq!(named(&graph, "unused").count(), SAMPLES.len());
    assert_eq!(
        graph
            .nodes()
            .map(|(_, node)| &node.id)
            .collect::<BTreeSet<_>>()
            .len(),
        graph.nodes().count()
    );
}

#[test]
fn a_call_and_a_type_edge_between_one_pair_are_both_kept() {
    // The others either declare no types, or make a value without a call.
    let can_occur = [
        "c",
        "cpp",
        "csharp",
        "java",
        "kotlin",
        "php",
        "python",
        "rust",
        "swift",
        "typescript",
    ];
    assert_all(|sample| {
        let graph = index(&sample.files);
        let has = |relation| targets(&graph, "build", relation).contains("Store");
        !can_occur.contains(&sample.language) || has(Relation::Calls) && has(Relation::References)
    });
}

#[test]
fn mutual_imports_are_both_kept() {
    // Go forbids them, and Swift and C# import no files or types.
    for (extension, template) in [
        ("c", "#include \"THAT.c\"\n"),
        ("hpp", "#include \"THAT.hpp\"\n"),
        ("java", "package THIS;\nimport THAT.THAT;\nclass THIS {}\n"),
        ("js", "import './THAT.js';\n"),
        ("kt", "package THIS\nimport THAT.THAT\nclass THIS\n"),
        ("lua", "require('THAT')\n"),
        ("php", "<?php require 'THAT.php';\n"),
        ("py", "import THAT\n"),
        ("rb", "require_relative 'THAT'\n"),
        (
            "rs",
            "#[path = \"THAT.rs\"]\nmod THAT;\nuse THAT::THAT;\npub fn THIS() {}\n",
        ),
        ("sh", ". ./THAT.sh\n"),
        ("ts", "import './THAT';\n"),
        ("zig", "const other = @import(\"THAT.zig\");\n"),
    ] {
        let file = |this, that| {
            (
                format!("{this}.{extension}"),
                template.replace("THIS", this).replace("THAT", that),
            )
        };
        let imports = edges(&index(&[file("a", "b"), file("b", "a")]), Relation::Imports);
        for (this, that) in [("a", "b"), ("b", "a")] {
            let start = format!("{this}.{extension} > {that}");
            assert!(
                imports.iter().any(|edge| edge.starts_with(&start)),
                "{start}: {imports:?}"
            );
        }
    }
}

#[test]
fn namesakes_keep_their_own_callers() {
    assert_all(|sample| {
        let graph = twice(sample);
        ["a_b/c", "a/b_c"]
            .into_iter()
            .zip(["a/b_c", "a_b/c"])
            .all(|(own, other)| {
                let answer = render::callers(
                    &graph,
                    &format!("{own}/{}::render", sample.files[0].0),
                    Budget::default(),
                )
                .to_string();
                let calls_from = |folder| {
                    answer
                        .lines()
                        .any(|line| line.contains(&format!("{folder}/{}", sample.files[1].0)))
                };
                calls_from(own) && !calls_from(other)
            })
    });
}
