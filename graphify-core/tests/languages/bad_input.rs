//! Source that is absurd or damaged gives a graph, never a panic or a hang.

use graphify_core::{Kind, Problem, Relation};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::constructs::CASES;
use crate::indexed::{definitions, edges, index};
use crate::samples::SAMPLES;

#[test]
fn deep_nesting_and_long_chains_spare_the_other_files() {
    for sample in SAMPLES {
        let [lib, (app, text)] = sample.files;
        let nested = |open: &str, close: &str| {
            [open.repeat(10_000), "0".into(), close.repeat(10_000)].concat()
        };
        let shapes = [
            nested("(\n", ")"),
            nested("[\n", "]"),
            nested("{\n", "}"),
            format!("build(){}", ".\nsave()".repeat(3000)),
        ];
        let damaged = shapes.iter().zip(0..).map(|(shape, number)| {
            (
                format!("{number}/{app}"),
                text.replace("(1)", &format!("({shape})")),
            )
        });
        let mut files: Vec<_> = damaged.collect();
        files.push((format!("top/{app}"), [text, &shapes[0]].concat()));
        files.push((lib.0.into(), lib.1.into()));
        let graph = index(&files);
        assert!(
            definitions(&graph)
                .iter()
                .any(|found| found.ends_with("unused")),
            "{}",
            sample.language
        );
        assert!(
            graph.problems().contains_key(&format!("top/{app}")),
            "{}",
            sample.language
        );
    }
}

#[test]
fn code_at_the_limit_of_nesting_is_read_whole() {
    let calls = |count| {
        format!(
            "function f() {{ return g(){}; }}\nfunction g() {{}}\n",
            "\n.next()".repeat(count)
        )
    };
    let [within, past] = [490, 510].map(|count| index(&[("a.js", calls(count))]));
    assert_eq!(Vec::from_iter(edges(&within, Relation::Calls)), ["f > g"]);
    assert!(within.problems().is_empty());
    assert_eq!(
        (definitions(&past).len(), &past.problems()["a.js"]),
        (2, &Problem::TooDeep)
    );
}

#[test]
fn text_that_makes_a_lexer_go_back_and_forth_is_given_up() {
    let graph = index(&[(
        "a.lua",
        "<<<<<<< this is not ) code at = all\n".repeat(2000),
    )]);
    assert_eq!(graph.problems()["a.lua"], Problem::Unparsable);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn truncated_and_mutated_files_are_indexed(at: Index, from: Index, noise in "[(){}<>\"'#/*\\\\.:=é\n]{0,3}") {
        let originals = SAMPLES.iter().flat_map(|sample| &sample.files).chain(CASES.iter().flat_map(|case| case.files));
        let mut files = Vec::new();
        for (number, (path, text)) in originals.enumerate() {
            let (head, tail) = (&text[..at.index(text.len())], &text[from.index(text.len())..]);
            files.push((format!("cut/{number}/{path}"), [head, &noise].concat()));
            files.push((format!("spliced/{number}/{path}"), [head, &noise, tail].concat()));
        }
        let graph = index(&files);
        let indexed = graph.nodes().filter(|(_, node)| node.kind == Kind::File).count();
        prop_assert_eq!(indexed, files.len());
    }
}
