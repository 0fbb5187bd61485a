//! Finds the lines that produce a message, also through the key under which a catalogue stores it.

use super::codebase::{Codebase, excerpt, grep, occurrences, read, visit_passages};
use super::hit::{Hit, MatchKind};
use super::keys;
use super::messages::Message;
use crate::Error;
use crate::graph::{Graph, is_test_path};
use crate::spans::Spans;
use crate::text::rank::holders;
use crate::text::schema::{Class, Traits};
use crate::text::terms::required;
use crate::text::{Reader, TextKind, files, locales};

/// How many of the passages with most of a message's words are read to see whether they produce it.
const CANDIDATES: usize = 40;
/// The share of a message's prose that a passage needs. The rest may be values too.
const LEAST_TERMS: f32 = 0.4;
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

pub fn is_prose(hit: &Hit) -> bool {
    TextKind::of(&hit.file) == TextKind::Prose || files::is_comment(&hit.text)
}

/// Product code and config first, then tests, then documents.
pub fn sort(graph: &Graph, hits: &mut [Hit]) {
    hits.sort_by_cached_key(|hit| {
        (
            is_prose(hit),
            is_test(graph, hit),
            files::is_auxiliary(&hit.file),
        )
    });
}

/// The lines that produce a message, and the code that uses its key if it is stored under one.
///
/// If it `is_literal`, no values were filled into it.
pub fn message(
    codebase: Codebase<'_>,
    reader: &Reader,
    text: &str,
    is_literal: bool,
) -> Result<Vec<Hit>, Error> {
    let Some(message) = Message::new(text) else {
        return Ok(Vec::new());
    };
    let mut hits = producers(codebase, reader, text, &message, is_literal)?;
    keep_one_language(&mut hits);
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

/// A message that has not been translated yet is in many catalogues. The English one stands for them.
fn keep_one_language(hits: &mut Vec<Hit>) {
    hits.sort_by_key(|hit| locales::is_translation(&hit.file));
    let mut kept: Vec<Hit> = Vec::new();
    for hit in std::mem::take(hits) {
        let is_other_language = |other: &Hit| {
            other.file != hit.file && locales::family(&other.file) == locales::family(&hit.file)
        };
        if !kept.iter().any(is_other_language) {
            kept.push(hit);
        }
    }
    *hits = kept;
}

fn producers(
    codebase: Codebase<'_>,
    reader: &Reader,
    text: &str,
    message: &Message,
    is_literal: bool,
) -> Result<Vec<Hit>, Error> {
    let graph = codebase.graph;
    let least = match is_literal {
        true => 1.0,
        false => LEAST_TERMS * message.prose_share().max(LEAST_TERMS),
    };
    // Documents quote messages, but produce none.
    let may_produce = |traits: Traits| traits.class != Class::Prose;
    let candidates = holders(reader, &required(text), least, may_produce, CANDIDATES);
    let candidates = candidates.map_err(Error::text_index)?;
    let (whole, partial): (Vec<_>, Vec<_>) = candidates
        .iter()
        .partition(|candidate| candidate.coverage >= 1.0);

    let mut found: Vec<(f32, Hit)> = Vec::new();
    for candidates in [whole, partial] {
        if found
            .iter()
            .any(|(coverage, hit)| *coverage >= 1.0 && !is_test(graph, hit))
        {
            break;
        }
        visit_passages(codebase, &candidates, |position, passage, lines| {
            let path = candidates[position].path;
            let is_code = graph.file_id(path).is_some() && files::language(path).is_some();
            let is_statement =
                |&(_, line): &(u32, &str)| !files::is_comment(line) && !line.contains(">>>");
            for producer in message.producers(passage.lines(lines).filter(is_statement), is_code) {
                let kind = match producer.coverage < 1.0 {
                    true if is_literal => continue,
                    true => MatchKind::Format,
                    false => MatchKind::Exact,
                };
                let line = lines[producer.line as usize - 1];
                let column = line.find(['"', '\'', '`']).unwrap_or(0);
                found.push((
                    producer.coverage,
                    hit(graph, path, producer.line, line, column, kind),
                ));
            }
        });
    }
    // A format that says less than another of the product's is a different message. A test may have it whole.
    let in_product = found.iter().filter(|(_, hit)| !is_test(graph, hit));
    let best = in_product
        .map(|(coverage, _)| *coverage)
        .fold(0.0, f32::max);
    found.retain(|(coverage, _)| *coverage >= best);
    Ok(found.into_iter().map(|(_, hit)| hit).collect())
}

/// The ways in which code may write the key of a line, the fullest first.
fn spellings(path: &str, lines: &[&str], position: usize) -> Vec<String> {
    // Android and .NET have the key in an attribute, on the line of the text or the one above.
    if files::has_extension(path, "xml resx") {
        let mut near = lines[..=position].iter().rev().take(2);
        let name = near.find_map(|line| line.split_once(" name=\"")?.1.split_once('"'));
        return name.map(|(name, _)| name.to_owned()).into_iter().collect();
    }
    let segments = keys::key_path(lines, position);
    if segments.is_empty() {
        return Vec::new();
    }
    // Code may put the file's name before the key, or leave out an outermost segment that is the language.
    let stem = files::without_extension(files::file_name(path));
    let key = segments.join(".");
    let mut spellings = vec![format!("{stem}.{key}"), key];
    if segments.len() > 1 {
        spellings.push(segments[1..].join("."));
    }
    spellings
}

/// The lines that use the key under which a line stores its text.
pub fn key_users(codebase: Codebase<'_>, stored: &Hit) -> Result<Vec<Hit>, Error> {
    let content = read(codebase, &stored.file).unwrap_or_default();
    let lines = files::lines(&content);
    let position = stored.line as usize - 1;
    if position >= lines.len() {
        return Ok(Vec::new());
    }
    for key in spellings(&stored.file, &lines, position) {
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
            is_code(user) && !is_itself && (is_telling || is_quoted)
        });
        if !users.is_empty() {
            return Ok(users);
        }
    }
    Ok(Vec::new())
}

/// Whether a hit is in source or a template. A catalogue is neither, whatever it is written in.
pub fn is_code(hit: &Hit) -> bool {
    TextKind::of(&hit.file) == TextKind::Code
        && !is_prose(hit)
        && locales::locale(&hit.file).is_none()
}

/// The translations in gettext catalogues that have `text`, and the code that has their original.
pub fn translated(codebase: Codebase<'_>, text: &str) -> Result<Vec<Hit>, Error> {
    let mut hits = lines_with(codebase, text, MatchKind::Exact)?;
    keep_one_language(&mut hits);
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
    users.retain(is_code);
    hits.extend(users);
    sort(codebase.graph, &mut hits);
    Ok(hits)
}

pub fn lines_with(
    codebase: Codebase<'_>,
    phrase: &str,
    kind: MatchKind,
) -> Result<Vec<Hit>, Error> {
    lines_where(codebase, phrase, phrase, kind, |_, _, _| true)
}

/// The lines that have `word` and pass `accepts`, in the files that have all the words of `phrase`.
pub fn lines_where(
    codebase: Codebase<'_>,
    phrase: &str,
    word: &str,
    kind: MatchKind,
    accepts: impl Fn(&str, &[&str], usize) -> bool + Sync,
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
        let lines = files::lines(text);
        let found = occurrences(text, word).into_iter().take(MAX_PER_FILE);
        let accepted = found.filter(|found| accepts(path, &lines, found.number as usize - 1));
        accepted
            .map(|found| hit(graph, path, found.number, found.line, found.column, kind))
            .collect()
    })?;
    Ok(found.results)
}
