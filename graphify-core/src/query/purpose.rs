//! What a folder is for, in the words of its manifest, its root module or its README.

use super::changes::file_node;
use super::codebase::{Codebase, read};
use crate::graph::FileId;
use crate::text::files::{file_name, has_extension};

const MANIFESTS: [&str; 5] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "composer.json",
    "pom.xml",
];
const ROOT_MODULES: [&str; 7] = [
    "",
    "__init__.py",
    "mod.rs",
    "lib.rs",
    "src/lib.rs",
    "package-info.java",
    "index.ts",
];
const READMES: [&str; 3] = ["README.md", "readme.md", "README.rst"];
/// A sentence that starts so tells the reader what to do, and not what the thing is.
const INSTRUCTIONS: [&str; 9] = [
    "run ",
    "use ",
    "see ",
    "to ",
    "install",
    "this template",
    "this document",
    "please ",
    "if you",
];
/// How many lines of a README are looked at.
const README_LINES: usize = 60;

/// Whether a file makes its folder a package.
pub fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    MANIFESTS.contains(&name)
        || matches!(
            name,
            "go.mod" | "setup.py" | "build.gradle" | "build.gradle.kts" | "pubspec.yaml"
        )
        || has_extension(name, "csproj gemspec")
}

/// Empty if nothing says. `path` is a file's, or a folder's with its closing `/`.
pub fn purpose(codebase: Codebase<'_>, path: &str, files: impl Iterator<Item = FileId>) -> String {
    let graph = codebase.graph;
    let text_of = |name: &&str| read(codebase, &format!("{path}{name}"));
    let doc_of = |file: FileId| Some(graph[file_node(graph, file)?].doc.to_string());
    let described = MANIFESTS
        .iter()
        .filter_map(text_of)
        .filter_map(|text| description(&text));
    let modules = ROOT_MODULES
        .iter()
        .filter_map(|name| graph.file_id(&format!("{path}{name}")));
    // Go has a package's comment in any of its files.
    let go_files = files.filter(|&file| {
        graph
            .path(Some(file))
            .strip_prefix(path)
            .is_some_and(|name| !name.contains('/'))
    });
    let go_docs = go_files
        .filter_map(doc_of)
        .filter(|doc| doc.starts_with("Package "));
    let readmes = READMES
        .iter()
        .filter_map(text_of)
        .filter_map(|text| first_paragraph(&text));
    let mut texts = described
        .chain(modules.filter_map(doc_of))
        .chain(go_docs)
        .chain(readmes);
    let purpose = texts.find(|text| is_telling(text)).unwrap_or_default();
    let end = [". ", "。"]
        .iter()
        .filter_map(|stop| purpose.find(stop))
        .min();
    purpose[..end.unwrap_or(purpose.len())].replace(char::is_control, " ")
}

fn is_telling(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_legal = ["copyright", "license", "licence", "http"]
        .iter()
        .any(|word| text.contains(word));
    let is_instruction =
        INSTRUCTIONS.iter().any(|start| text.starts_with(start)) || text.ends_with(':');
    let is_phrase = text.contains(' ') || !text.is_ascii();
    text.len() > 8 && is_phrase && !is_legal && !is_instruction
}

fn description(manifest: &str) -> Option<String> {
    if let Some((_, rest)) = manifest.split_once("<description>") {
        let words = rest.split('<').next()?.split_whitespace();
        return Some(words.collect::<Vec<_>>().join(" "));
    }
    manifest.lines().find_map(|line| {
        let (key, value) = line.split_once([':', '='])?;
        let is_description = key.trim_matches([' ', '\t', '"']) == "description";
        is_description.then(|| value.trim_matches([' ', '"', '\'', ',']).to_owned())
    })
}

/// The first paragraph that is prose, and not a heading, a badge or a listing.
fn first_paragraph(readme: &str) -> Option<String> {
    let lines: Vec<_> = readme
        .lines()
        .take(README_LINES)
        .take_while(|line| !line.starts_with("```"))
        // A centred motto is a paragraph of HTML on one line.
        .flat_map(|line| match motto(line) {
            Some(motto) => vec!["", motto, ""],
            None => vec![line],
        })
        .collect();
    let paragraphs = lines.split(|line| line.trim().is_empty() || line.starts_with('#'));
    let mut texts = paragraphs.filter_map(|lines| {
        let starts_as_prose = lines
            .first()?
            .trim_start_matches(['*', '`'])
            .starts_with(char::is_alphabetic);
        let is_heading = lines
            .iter()
            .any(|line| line.starts_with("==") || line.starts_with("--"));
        (starts_as_prose && !is_heading).then(|| without_links(&lines.join(" ")))
    });
    texts.find(|text| text.len() > 30)
}

fn motto(line: &str) -> Option<&str> {
    let (_, text) = line.trim().strip_prefix("<p")?.split_once('>')?;
    text.strip_suffix("</p>").filter(|text| !text.contains('<'))
}

fn without_links(markdown: &str) -> String {
    let mut text = String::new();
    let mut rest = markdown;
    while let Some((before, after)) = rest.split_once("](") {
        text.push_str(before);
        rest = after.split_once(')').map_or("", |(_, after)| after);
    }
    (text + rest).replace(['[', '*'], "")
}
