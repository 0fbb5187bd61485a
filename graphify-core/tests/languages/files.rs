//! Source as people save and name it gives the graph of the clean file, or a message that names the cause.

use graphify_core::{Graph, Kind, MAX_SOURCE_BYTES, Problem, Relation};

use crate::indexed::{definitions, edges, index};
use crate::samples::SAMPLES;

/// All that the graph says of the code, apart from the names of its files.
fn contents(graph: &Graph) -> Vec<String> {
    let code = graph.nodes().filter(|(_, node)| node.kind.is_code());
    let nodes = code.map(|(_, node)| {
        format!(
            "{} {} {:?} {} {}",
            node.kind, node.qualified_name, node.lines, node.signature, node.doc
        )
    });
    let name = |node| {
        Some(&graph[node])
            .filter(|node| node.kind != Kind::File)
            .map(|node| &node.qualified_name)
    };
    let links = graph.edges().map(|(from, to, edge)| {
        format!(
            "{:?} {:?} {:?} {:?} {}",
            name(from),
            name(to),
            graph.words(edge),
            edge.confidence,
            edge.line
        )
    });
    let mut all: Vec<_> = nodes
        .chain(links)
        .chain(graph.problems().values().map(Problem::to_string))
        .collect();
    all.sort();
    all
}

fn assert_same(variant: &str, save: impl Fn(&str, &str) -> (String, Vec<u8>)) {
    for sample in SAMPLES {
        let files = sample
            .files
            .map(|(path, text)| (path, text.replace("Draws", "Zeichnet größer 画")));
        let saved = files.each_ref().map(|(path, text)| save(path, text));
        assert_eq!(
            contents(&index(&saved)),
            contents(&index(&files)),
            "{variant}, {}",
            sample.language
        );
    }
}

#[test]
fn line_endings_and_encodings_change_nothing() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    assert_same("CRLF", |path, text| {
        (path.into(), text.replace('\n', "\r\n").into())
    });
    assert_same("CR", |path, text| {
        (path.into(), text.replace('\n', "\r").into())
    });
    assert_same("BOM", |path, text| {
        (path.into(), format!("\u{feff}{text}").into())
    });
    assert_same("UTF-16LE", |path, text| {
        (path.into(), utf16(text, u16::to_le_bytes))
    });
    assert_same("UTF-16BE", |path, text| {
        (path.into(), utf16(text, u16::to_be_bytes))
    });
    assert_same("no last line break", |path, text| {
        (path.into(), text.trim_end().into())
    });
}

#[test]
fn odd_folders_and_upper_case_extensions_change_nothing() {
    assert_same("folder", |path, text| {
        (format!("my проект.min.v2/源 码/{path}"), text.into())
    });
    assert_same("extension", |path, text| {
        let (stem, extension) = path.rsplit_once('.').unwrap();
        (format!("{stem}.{}", extension.to_uppercase()), text.into())
    });
}

#[test]
fn latin_1_is_indexed_and_listed() {
    for sample in SAMPLES {
        let saved = sample.files.map(|(path, text)| {
            (
                path,
                text.replace("Draws", "Dräws")
                    .chars()
                    .map(|letter| letter as u8)
                    .collect::<Vec<_>>(),
            )
        });
        let (graph, clean) = (index(&saved), index(&sample.files));
        assert_eq!(
            edges(&graph, Relation::Calls),
            edges(&clean, Relation::Calls),
            "{}",
            sample.language
        );
        assert_eq!(
            graph.problems().values().collect::<Vec<_>>(),
            [&Problem::NotUtf8],
            "{}",
            sample.language
        );
    }
}

#[test]
fn names_may_be_in_other_scripts() {
    // Dart's and Zig's names are ASCII.
    for sample in SAMPLES
        .iter()
        .filter(|sample| !matches!(sample.language, "dart" | "zig"))
    {
        // Kotlin's grammar takes Chinese only in backticks.
        let name = if sample.language == "kotlin" {
            "рисуй"
        } else {
            "рисуй画"
        };
        let graph = index(
            &sample
                .files
                .map(|(path, text)| (path, text.replace("render", name))),
        );
        let calls = edges(&graph, Relation::Calls);
        assert!(
            calls
                .iter()
                .any(|call| call.contains("run > ") && call.ends_with(name)),
            "{}",
            sample.language
        );
    }
}

#[test]
fn a_script_goes_by_its_first_line() {
    let graph = index(&[
        (
            "bin/tool",
            "#!/usr/bin/env -S python3.12 -u\r\nimport tool\r\ndef main(): tool.work()\r\n",
        ),
        ("tool.py", "def work(): pass\n"),
        ("bin/deploy", "#! /bin/bash -e\nship() { :; }\nship\n"),
        ("bin/cli", "#!/usr/bin/env node\nfunction parse() {}\n"),
        ("bin/other", "#!/usr/bin/perl\nsub other {}\n"),
        ("LICENSE", "def words(): pass\n"),
    ]);
    assert_eq!(
        Vec::from_iter(definitions(&graph)),
        [
            "function main",
            "function parse",
            "function ship",
            "function work"
        ]
    );
    assert_eq!(
        Vec::from_iter(edges(&graph, Relation::Calls)),
        ["deploy > ship", "main > work"]
    );
    assert!(graph.problems().is_empty());
}

#[test]
fn long_lines_of_code_are_skipped_and_long_lines_of_data_are_not() {
    let graph = index(&[
        ("bundle.js", "function a(b){return c(b)};".repeat(1000)),
        ("lib.MIN.js", "function small() {}".into()),
        (
            "icon.js",
            format!(
                "export function icon() {{ return '{}'; }}\n",
                "M1 2L3 4".repeat(5000)
            ),
        ),
        (
            "blob.js",
            format!("const blob = '{}';\n", "A".repeat(1 << 20)),
        ),
        ("huge.py", "#\n".repeat(MAX_SOURCE_BYTES as usize / 2 + 1)),
    ]);
    assert_eq!(Vec::from_iter(definitions(&graph)), ["function icon"]);
    assert_eq!(
        graph.problems().values().collect::<Vec<_>>(),
        [
            &Problem::Minified,
            &Problem::Minified,
            &Problem::TooLarge,
            &Problem::Minified
        ]
    );
}
