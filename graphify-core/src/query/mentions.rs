//! Places where a name stands as a word, and nothing in the graph explains it.
//!
//! Every line that `grep -w NAME` would print is one of three things. It defines something of that name; or it is
//! the site of an edge to something of that name; or it is a mention. A guess explains a line only for the
//! definition that it guesses, since that definition's answer lists it.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::codebase::{Codebase, excerpt, grep, occurrences};
use super::edges::is_guess;
use super::names::named;
use crate::Error;
use crate::graph::{FileId, Graph, Kind, NodeId, Problem, Relation, is_test_path};
use crate::spans::Spans;
use crate::text::{TextKind, files};

/// A line that has a name, for a reason that the graph does not know.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Mention {
    /// The name.
    pub name: String,
    /// The file's path.
    pub file: String,
    /// The line's number.
    pub line: u32,
    /// The line, or the part of it around the name. It is empty in a file that may hold secrets.
    pub text: String,
    /// The definition that holds the line.
    pub node: Option<NodeId>,
    /// Whether the line is code, config or prose.
    pub kind: TextKind,
    /// Whether it is in a test.
    pub is_test: bool,
}

/// Why the graph may lack the edges of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gap {
    /// The indexer skipped it, or read only a part.
    Problem(Problem),
    /// It is source in this language, which the graph does not hold.
    Language(&'static str),
    /// It could not be searched either.
    Unsearched,
}

/// The mentions of some names.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Mentions {
    /// The product's code, its config, tests, prose, and then bundles. Within each, those likeliest to mean the definition.
    pub all: Vec<Mention>,
    /// The files that have one of the names, or may have, and that the graph does not hold whole.
    pub gaps: Vec<(String, Gap)>,
}

/// A name to look for, and what explains it.
struct Name<'a> {
    word: &'a str,
    explained: FxHashSet<(FileId, u32)>,
    /// The names of its definitions' owners and modules. A file that has one more likely means them.
    context: Vec<&'a str>,
}

impl<'a> Name<'a> {
    fn new(graph: &'a Graph, word: &'a str, subjects: &[NodeId]) -> Self {
        let mut explained = FxHashSet::default();
        for node in named(graph, word).filter(|&node| graph[node].name() == word) {
            if graph[node].kind.is_code() || subjects.contains(&node) {
                explained.extend(graph[node].file.map(|file| (file, graph[node].lines.name)));
            }
            let is_subject = subjects.contains(&node);
            for (_, edge) in graph.incoming(node) {
                if edge.relation != Relation::Contains && (is_subject || !is_guess(edge)) {
                    explained.extend(edge.file.map(|file| (file, edge.line)));
                }
            }
            // An SQL statement is named for the method that runs it.
            let targets = graph.outgoing(node).map(|(target, _)| &graph[target]);
            for statement in targets.filter(|target| target.kind == Kind::Statement) {
                explained.extend(statement.file.map(|file| (file, statement.lines.name)));
            }
        }
        let surroundings = |&node: &NodeId| {
            let node = &graph[node];
            let module = files::without_extension(files::file_name(graph.path(node.file)));
            node.qualified_name.rsplit('.').nth(1).unwrap_or(module)
        };
        Self {
            word,
            explained,
            context: subjects.iter().map(surroundings).collect(),
        }
    }
}

/// The mentions of the names of `subjects`, and of `words`, which no definition needs to have.
pub fn mentions(
    codebase: Codebase<'_>,
    subjects: &[NodeId],
    words: &[&str],
) -> Result<Mentions, Error> {
    let graph = codebase.graph;
    let mut by_word: FxHashMap<&str, Vec<NodeId>> =
        words.iter().map(|&word| (word, Vec::new())).collect();
    for &subject in subjects {
        by_word
            .entry(graph[subject].name())
            .or_default()
            .push(subject);
    }
    let mut names: Vec<_> = by_word
        .iter()
        .map(|(word, subjects)| Name::new(graph, word, subjects))
        .collect();
    names.sort_by_key(|name| name.word);
    let words: Vec<_> = names.iter().map(|name| name.word).collect();

    let found = grep(codebase, &words, |path, text, wanted| {
        in_file(graph, path, text, wanted.iter().map(|&name| &names[name]))
    })?;
    let mut ranked = found.results;
    let mut gaps: Vec<(String, Gap)> = Vec::new();
    for (mention, _) in &ranked {
        if gaps.last().is_none_or(|(path, _)| *path != mention.file) {
            gaps.extend(gap(graph, &mention.file).map(|gap| (mention.file.clone(), gap)));
        }
    }
    gaps.extend(
        found
            .unreadable
            .into_iter()
            .map(|path| (path, Gap::Unsearched)),
    );
    gaps.sort_by_key(|(path, gap)| {
        *gap == Gap::Problem(Problem::Minified) || files::is_auxiliary(path)
    });
    ranked.sort_by_key(|(mention, doubt)| {
        let is_prose = mention.kind == TextKind::Prose;
        (
            doubt.is_generated,
            is_prose,
            mention.is_test,
            mention.kind,
            doubt.reasons,
        )
    });
    let all = ranked.into_iter().map(|(mention, _)| mention).collect();
    Ok(Mentions { all, gaps })
}

/// What speaks against reading a mention first.
struct Doubt {
    /// It is in a bundle or a source map, which only repeats the source.
    is_generated: bool,
    /// How many reasons there are to think that it means something else.
    reasons: u8,
}

fn in_file<'n>(
    graph: &Graph,
    path: &str,
    text: &str,
    names: impl Iterator<Item = &'n Name<'n>>,
) -> Vec<(Mention, Doubt)> {
    let file = graph.file_id(path);
    let file_kind = TextKind::of(path);
    let is_secret = files::is_secret(graph, path);
    let mut spans = None;
    let mut prose = None;
    let mut mentions = Vec::new();
    for name in names {
        let mut found = occurrences(text, name.word);
        found.retain(|found| {
            file.is_none_or(|file| !name.explained.contains(&(file, found.number)))
        });
        if found.is_empty() {
            continue;
        }
        let is_related = name.context.iter().any(|word| text.contains(word));
        for found in found {
            let spans = spans.get_or_insert_with(|| file.map(|file| Spans::of(graph, file)));
            let holder = spans.as_ref().and_then(|spans| spans.at(found.number));
            let before = &found.line[..found.column];
            let after = &found.line[found.column + name.word.len()..];
            let is_used = before.ends_with(['.', '"', '\'', ':', '<']) || after.starts_with('(');
            let prose =
                prose.get_or_insert_with(|| files::prose_lines(text.lines()).collect::<Vec<_>>());
            let is_remark = before.contains(" # ") || before.contains(" // ");
            let kind = if is_remark || prose[found.number as usize - 1] {
                TextKind::Prose
            } else {
                file_kind
            };
            let mention = Mention {
                name: name.word.into(),
                file: path.into(),
                line: found.number,
                text: if is_secret {
                    String::new()
                } else {
                    excerpt(path, found.line, found.column)
                },
                node: holder.filter(|&node| graph[node].kind != Kind::File),
                kind,
                is_test: holder.map_or_else(|| is_test_path(path), |node| graph[node].is_test),
            };
            let doubts = [!is_used, !is_related, files::is_auxiliary(path)];
            let doubt = Doubt {
                is_generated: found.line.len() > files::GENERATED_LINE && kind != TextKind::Prose,
                reasons: doubts.into_iter().map(u8::from).sum(),
            };
            mentions.push((mention, doubt));
        }
    }
    mentions
}

fn gap(graph: &Graph, path: &str) -> Option<Gap> {
    if let Some(problem) = graph.problems().get(path) {
        return Some(Gap::Problem(problem.clone()));
    }
    if graph.file_id(path).is_some() {
        return None;
    }
    files::language(path).map(Gap::Language)
}

/// The source files that the graph does not hold, counted by language, the most first.
pub fn unread_source(codebase: Codebase<'_>) -> Result<Vec<(&'static str, usize)>, Error> {
    let Some(text) = codebase.text else {
        return Ok(Vec::new());
    };
    let graph = codebase.graph;
    let snapshot = text.files()?;
    let paths = snapshot.iter().map(|(path, _)| path);
    let is_unread =
        |path: &&str| graph.file_id(path).is_none() && !graph.problems().contains_key(*path);
    Ok(files::count_languages(paths.filter(is_unread)))
}
