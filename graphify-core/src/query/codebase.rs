//! A graph together with the text of its project.

use std::sync::Arc;

use rayon::prelude::*;

use crate::graph::Graph;
use crate::text::passages::{Passage, passages};
use crate::text::rank::Ranked;
use crate::text::{Reader, Root, TextIndex, files};
use crate::words::{is_unspaced, is_word_letter};
use crate::{Control, Error};

/// Bytes of a line that an answer quotes.
const MAX_EXCERPT: usize = 110;

/// What questions are asked of: a graph, and the text of the files that it was made from.
///
/// A graph alone converts into one. It then has no mentions and no source, and a search covers only names,
/// signatures and documentation.
///
/// ```
/// # #[cfg(feature = "lang-python")] {
/// use graphify_core::{Codebase, TextIndex};
///
/// # let folder = tempfile::tempdir()?;
/// # let root = folder.path();
/// std::fs::write(root.join("jobs.py"), "def prune(): ...\n")?;
/// let graph = graphify_core::index(root)?;
/// let text = TextIndex::in_memory(root)?;
/// let codebase = Codebase::new(&graph, &text);
/// assert_eq!(codebase.source(graph.find("prune")?).unwrap().lines, ["def prune(): ..."]);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Codebase<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) text: Option<&'a TextIndex>,
    pub(crate) control: Control<'a>,
}

impl<'a> From<&'a Graph> for Codebase<'a> {
    fn from(graph: &'a Graph) -> Self {
        Self {
            graph,
            text: None,
            control: Control::default(),
        }
    }
}

impl<'a> From<&'a Arc<Graph>> for Codebase<'a> {
    fn from(graph: &'a Arc<Graph>) -> Self {
        Self::from(&**graph)
    }
}

fn root<'a>(codebase: Codebase<'a>) -> Option<&'a Root> {
    codebase.text?.root()
}

/// An index of the text, or of what the graph alone knows.
pub fn reader(codebase: Codebase<'_>) -> Result<Arc<Reader>, Error> {
    let Codebase { graph, control, .. } = codebase;
    match codebase.text {
        Some(text) => text.reader(graph, &control),
        None => graph
            .derived(|| TextIndex::new(None, None))
            .reader(graph, &control),
    }
}

/// The text of a file, if it may be quoted.
pub fn read(codebase: Codebase<'_>, path: &str) -> Option<String> {
    let root = root(codebase)?;
    if files::is_secret(codebase.graph, path) || !root.holds(path) {
        return None;
    }
    let bytes = root.read(path).ok()?;
    Some(root.decode(path, &bytes).into_owned())
}

/// Whether a file says that a tool wrote it.
pub fn is_generated(codebase: Codebase<'_>, path: &str) -> bool {
    read(codebase, path).is_some_and(|text| files::is_generated(&text))
}

/// Calls `visit` with the position of each ranked passage, the passage, and its file's lines. Each file is read once.
pub fn visit_passages(
    codebase: Codebase<'_>,
    ranked: &[&Ranked<'_>],
    mut visit: impl FnMut(usize, &Passage, &[&str]),
) {
    let mut by_file: Vec<_> = (0..ranked.len()).collect();
    by_file.sort_by_key(|&position| ranked[position].path);
    for in_file in by_file.chunk_by(|&a, &b| ranked[a].path == ranked[b].path) {
        let path = ranked[in_file[0]].path;
        if files::is_never_indexed(path) {
            continue;
        }
        let text = read(codebase, path).unwrap_or_default();
        let lines = files::lines(&text);
        let passages = passages(codebase.graph, path, &lines);
        for &position in in_file {
            if let Some(passage) = passages.get(ranked[position].traits.position as usize) {
                visit(position, passage, &lines);
            }
        }
    }
}

/// What a search of the files found, and where it could not look.
pub struct Found<T> {
    pub results: Vec<T>,
    pub unreadable: Vec<String>,
}

/// Runs `visit` on the text of each file that may hold one of `phrases`, with the positions of those phrases.
/// The results are in the order of the paths.
pub fn grep<T: Send>(
    codebase: Codebase<'_>,
    phrases: &[&str],
    visit: impl Fn(&str, &str, &[usize]) -> Vec<T> + Sync,
) -> Result<Found<T>, Error> {
    let mut found = Found {
        results: Vec::new(),
        unreadable: Vec::new(),
    };
    let (Some(text), Some(root)) = (codebase.text, root(codebase)) else {
        return Ok(found);
    };
    let candidates = text.candidates(phrases)?;
    let control = codebase.control;
    let outcomes = candidates.par_iter().map(|candidate| {
        control.check()?;
        let bytes = root.read(&candidate.path);
        Ok(bytes.map(|bytes| {
            // Most files lack the words, which shows without decoding them. UTF-16 has a byte order mark.
            let first_word =
                |&phrase: &usize| phrases[phrase].split(' ').next().unwrap_or_default();
            let mut words = candidate.phrases.iter().map(first_word);
            let may_match = bytes.first().is_some_and(|&byte| byte >= 0xfe)
                || words.any(|word| {
                    !word.is_ascii() || memchr::memmem::find(&bytes, word.as_bytes()).is_some()
                });
            if may_match {
                visit(
                    &candidate.path,
                    &root.decode(&candidate.path, &bytes),
                    &candidate.phrases,
                )
            } else {
                Vec::new()
            }
        }))
    });
    let outcomes: Vec<_> = outcomes.collect::<Result<_, Error>>()?;
    for (candidate, outcome) in candidates.into_iter().zip(outcomes) {
        match outcome {
            Ok(results) => found.results.extend(results),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(_) => found.unreadable.push(candidate.path),
        }
    }
    Ok(found)
}

/// A line in which some words stand.
pub struct Occurrence<'t> {
    pub number: u32,
    pub line: &'t str,
    /// Where in the line they start.
    pub column: usize,
}

/// The lines of `text` that have `word` with no letter, digit or underscore next to it, as `grep -w` finds them.
pub fn occurrences<'t>(text: &'t str, word: &str) -> Vec<Occurrence<'t>> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut number = 1;
    // The end of the last line that was found. Lines are counted up to here.
    let mut counted = 0;
    if word.is_empty() {
        return found;
    }
    for start in memchr::memmem::find_iter(bytes, word) {
        let end = start + word.len();
        let is_joined_before =
            word.starts_with(is_word_letter) && text[..start].ends_with(is_word_letter);
        let is_joined_after =
            word.ends_with(is_word_letter) && text[end..].starts_with(is_word_letter);
        if start < counted || is_joined_before || is_joined_after {
            continue;
        }
        let line_start = memchr::memrchr(b'\n', &bytes[..start]).map_or(0, |before| before + 1);
        let line_end =
            memchr::memchr(b'\n', &bytes[start..]).map_or(text.len(), |length| start + length);
        number += memchr::memchr_iter(b'\n', &bytes[counted..start]).count() as u32;
        counted = line_end;
        found.push(Occurrence {
            number,
            line: &text[line_start..line_end],
            column: start - line_start,
        });
    }
    found
}

/// A line as an answer quotes it: trimmed, without a secret value, and cut to the part around `column`.
pub fn excerpt(path: &str, line: &str, column: usize) -> String {
    let line = files::redacted(path, line);
    let indent = line.len() - line.trim_start().len();
    let mut start = indent;
    if line.len() > indent + MAX_EXCERPT && column > indent + MAX_EXCERPT / 2 {
        start = line.floor_char_boundary(column - MAX_EXCERPT / 3);
    }
    // Unspaced letters take three bytes each.
    let room = if line.contains(is_unspaced) {
        MAX_EXCERPT * 3 / 2
    } else {
        MAX_EXCERPT
    };
    let end = line.floor_char_boundary(start + room);
    let before = if start > indent { "…" } else { "" };
    let after = if end < line.trim_end().len() {
        "…"
    } else {
        ""
    };
    let kept = line[start..end].trim_end().replace(char::is_control, " ");
    format!("{before}{kept}{after}")
}
