//! Finds the lines that produce a message, and those that set or read a key.

use super::codebase::{Codebase, excerpt, grep, occurrences, read};
use super::evidence::Evidence;
use super::hit::{Hit, MatchKind};
use super::keys;
use super::messages::Message;
use crate::Error;
use crate::graph::{Graph, is_test_path};
use crate::spans::Spans;
use crate::text::passages::passages;
use crate::text::rank::{Preferences, rank};
use crate::text::{Reader, TextKind, files};

/// How many of the passages with most of a message's words are read to see whether they produce it.
const CANDIDATES: usize = 40;
/// How many of the places that store a message are followed to the code that uses its key.
const MAX_FOLLOWED: usize = 3;

fn hit(graph: &Graph, path: &str, number: u32, line: &str, column: usize, kind: MatchKind) -> Hit {
    Hit {
        node: graph
            .file_id(path)
            .and_then(|file| Spans::of(graph, file).at(number)),
        file: path.into(),
        line: number,
        text: excerpt(path, line, column),
        kind,
        score: 0.0,
    }
}

pub fn is_test(graph: &Graph, hit: &Hit) -> bool {
    hit.node
        .map_or_else(|| is_test_path(&hit.file), |node| graph[node].is_test)
}

fn is_prose(hit: &Hit) -> bool {
    TextKind::of(&hit.file) == TextKind::Prose || files::is_comment(&hit.text)
}

/// Product code and config first, then tests, then documents.
fn sort(graph: &Graph, hits: &mut [Hit]) {
    hits.sort_by_cached_key(|hit| {
        (
            is_prose(hit),
            is_test(graph, hit),
            files::is_auxiliary(&hit.file),
        )
    });
}

/// The lines that produce a message, and the code that uses its key if it is stored under one.
pub fn message(codebase: Codebase<'_>, reader: &Reader, text: &str) -> Result<Vec<Hit>, Error> {
    let Some(message) = Message::new(text) else {
        return Ok(Vec::new());
    };
    let mut hits = producers(codebase, reader, text, &message)?;
    if hits.is_empty() && !text.is_ascii() {
        return translated(codebase, text);
    }
    sort(codebase.graph, &mut hits);
    let mut users = Vec::new();
    for stored in hits.iter().take(MAX_FOLLOWED) {
        let is_in_function = stored
            .node
            .is_some_and(|node| codebase.graph[node].kind.is_callable());
        if !is_in_function && !is_prose(stored) {
            users.extend(key_users(codebase, stored)?);
        }
    }
    hits.extend(users);
    sort(codebase.graph, &mut hits);
    Ok(hits)
}

fn producers(
    codebase: Codebase<'_>,
    reader: &Reader,
    text: &str,
    message: &Message,
) -> Result<Vec<Hit>, Error> {
    let graph = codebase.graph;
    let preferences = Preferences {
        long_functions: false,
        tests: false,
        everything: false,
        whole_phrase: true,
    };
    let terms = Evidence::terms_of_message(text);
    let ranking = rank(reader, &terms, preferences, CANDIDATES).map_err(Error::text_index)?;
    let mut candidates = ranking.best;
    candidates.retain(|candidate| {
        candidate.coverage > 0.0 && TextKind::of(candidate.path) != TextKind::Prose
    });
    candidates.sort_by_key(|candidate| candidate.path);

    let mut found = Vec::new();
    for in_file in candidates.chunk_by(|a, b| a.path == b.path) {
        let path = in_file[0].path;
        let content = read(codebase, path).unwrap_or_default();
        let lines: Vec<_> = content.lines().collect();
        let passages = passages(graph, path, &lines);
        let is_code = TextKind::of(path) == TextKind::Code
            && graph.file_id(path).is_some()
            && files::language(path).is_some();
        for passage in in_file
            .iter()
            .filter_map(|candidate| passages.get(candidate.position))
        {
            let is_statement =
                |&(_, line): &(u32, &str)| !files::is_comment(line) && !line.contains(">>>");
            for producer in message.producers(passage.lines(&lines).filter(is_statement), is_code) {
                let kind = if producer.coverage < 1.0 {
                    MatchKind::Format
                } else {
                    MatchKind::Exact
                };
                let line = lines[producer.line as usize - 1];
                let column = line.find(['"', '\'', '`']).unwrap_or(0);
                found.push((
                    producer.coverage,
                    hit(graph, path, producer.line, line, column, kind),
                ));
            }
        }
    }
    // A format that says less than another of the product's is a different message. A test may have it whole.
    let in_product = found.iter().filter(|(_, hit)| !is_test(graph, hit));
    let best = in_product
        .map(|(coverage, _)| *coverage)
        .fold(0.0, f32::max);
    found.retain(|(coverage, _)| *coverage >= best);
    Ok(found.into_iter().map(|(_, hit)| hit).collect())
}

/// The lines that use the key under which a line stores its message.
fn key_users(codebase: Codebase<'_>, stored: &Hit) -> Result<Vec<Hit>, Error> {
    let content = read(codebase, &stored.file).unwrap_or_default();
    let lines: Vec<_> = content.lines().collect();
    let position = stored.line as usize - 1;
    if position >= lines.len() {
        return Ok(Vec::new());
    }
    let segments = keys::key_path(&lines, position);
    // The outermost segment may be the language, which code leaves out.
    for skipped in 0..segments.len().min(2) {
        let key = segments[skipped..].join(".");
        let is_telling = key.contains(['.', '_']) || key.contains(char::is_uppercase);
        // In code, a plain word before a string is a variable or a field, such as `message`.
        if !is_telling && TextKind::of(&stored.file) == TextKind::Code {
            continue;
        }
        let mut users = lines_with(codebase, &key, MatchKind::UsesKey)?;
        users.retain(|user| {
            let is_quoted = ['"', '\'', '`']
                .iter()
                .any(|quote| user.text.contains(&format!("{quote}{key}{quote}")));
            let is_itself = user.file == stored.file && user.line == stored.line;
            TextKind::of(&user.file) == TextKind::Code
                && !is_itself
                && !is_prose(user)
                && (is_telling || is_quoted)
        });
        if !users.is_empty() {
            return Ok(users);
        }
    }
    Ok(Vec::new())
}

/// The translations in gettext catalogues that have `text`, and the code that has their original.
fn translated(codebase: Codebase<'_>, text: &str) -> Result<Vec<Hit>, Error> {
    let mut hits = lines_with(codebase, text, MatchKind::Exact)?;
    let Some(translation) = hits
        .iter()
        .find(|hit| files::has_extension(&hit.file, "po"))
    else {
        return Ok(hits);
    };
    let content = read(codebase, &translation.file).unwrap_or_default();
    let above = content.lines().take(translation.line as usize);
    let original = above
        .filter_map(|line| line.strip_prefix("msgid \"")?.strip_suffix('"'))
        .last();
    let mut users = lines_with(codebase, original.unwrap_or_default(), MatchKind::UsesKey)?;
    users.retain(|user| TextKind::of(&user.file) == TextKind::Code);
    hits.extend(users);
    sort(codebase.graph, &mut hits);
    Ok(hits)
}

fn lines_with(codebase: Codebase<'_>, phrase: &str, kind: MatchKind) -> Result<Vec<Hit>, Error> {
    lines_where(codebase, phrase, phrase, kind, |_, _| true)
}

/// The lines that have `word` and pass `accepts`, in the files that have all the words of `phrase`.
fn lines_where(
    codebase: Codebase<'_>,
    phrase: &str,
    word: &str,
    kind: MatchKind,
    accepts: impl Fn(&[&str], usize) -> bool + Sync,
) -> Result<Vec<Hit>, Error> {
    /// A word that one file has more often than this is no key.
    const MAX_PER_FILE: usize = 50;
    let graph = codebase.graph;
    if word.is_empty() {
        return Ok(Vec::new());
    }
    let found = grep(codebase, &[phrase], |path, text, _| {
        if files::is_secret(graph, path) {
            return Vec::new();
        }
        let lines: Vec<_> = text.lines().collect();
        let found = occurrences(text, word).into_iter().take(MAX_PER_FILE);
        let accepted = found.filter(|found| accepts(&lines, found.number as usize - 1));
        accepted
            .map(|found| hit(graph, path, found.number, found.line, found.column, kind))
            .collect()
    })?;
    Ok(found.results)
}

/// The lines that set or read a key.
pub fn key(codebase: Codebase<'_>, key: &str) -> Result<Vec<Hit>, Error> {
    let mut hits = Vec::new();
    let segments: Vec<_> = key.split('.').collect();
    if let [_, .., last] = segments[..] {
        let sets = |lines: &[&str], position: usize| {
            !lines[position].contains(key) && keys::sets(lines, position, &segments)
        };
        hits = lines_where(codebase, &segments.join(" "), last, MatchKind::Exact, sets)?;
    }
    hits.extend(lines_with(codebase, key, MatchKind::Exact)?);
    let is_code = |hit: &Hit| TextKind::of(&hit.file) == TextKind::Code && !is_prose(hit);
    // Code that binds settings to a type's fields has only the last segment, in a tag or as a field's name.
    if let [_, .., last] = segments[..]
        && last.contains(['-', '_'])
        && !hits.is_empty()
        && !hits.iter().any(is_code)
    {
        for spelling in [last.to_owned(), camel_case(last)] {
            let bound = lines_with(codebase, &spelling, MatchKind::UsesKey)?;
            hits.extend(bound.into_iter().filter(is_code));
        }
    }
    sort(codebase.graph, &mut hits);
    Ok(hits)
}

/// `signingKey` for `signing-key`.
fn camel_case(key: &str) -> String {
    let mut words = key.split(['-', '_']);
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}
