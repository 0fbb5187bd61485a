//! Finds where a config key or an environment variable is set, and where it is read.

use rustc_hash::FxHashSet;

use super::codebase::Codebase;
use super::exact::{is_code, is_prose, is_test, key_users, lines_where, lines_with, sort};
use super::hit::{Hit, MatchKind};
use super::keys;
use crate::Error;
use crate::text::{TextKind, files};

/// How many of the lines that set a key come before those that read it.
const LEADING_SETTERS: usize = 3;

/// The lines that have a key.
pub struct Setting {
    pub hits: Vec<Hit>,
    /// Whether a file sets it, or code has it in quotes. Otherwise it may be just a name.
    pub is_set: bool,
}

pub fn lines(codebase: Codebase<'_>, key: &str) -> Result<Setting, Error> {
    let graph = codebase.graph;
    let segments: Vec<_> = key.split(['.', ':']).collect();
    let mut setters = nested_setters(codebase, key, &segments)?;
    let sets = |hit: &Hit| keys::sets(&[&hit.text], 0, &segments) && !is_in_function(codebase, hit);
    let (whole, mut readers): (Vec<_>, Vec<_>) = lines_with(codebase, key, MatchKind::Exact)?
        .into_iter()
        .partition(sets);
    let is_set = !setters.is_empty()
        || whole
            .iter()
            .any(|hit| TextKind::of(&hit.file) == TextKind::Config);
    setters.extend(whole);

    let is_product_code = |hit: &Hit| is_code(hit) && !is_test(graph, hit);
    if is_set && !readers.iter().any(is_product_code) {
        readers.extend(bindings(codebase, &segments)?);
    }
    // Settings often take a variable in under a key of their own, which is what the code reads.
    let in_code: Vec<_> = readers.iter().filter(|hit| is_product_code(hit)).collect();
    if let [only] = in_code[..]
        && !is_in_function(codebase, only)
    {
        let users = key_users(codebase, only)?;
        readers.extend(users);
    }

    // Code that has the key in quotes reads it, where other lines may only speak of it.
    let is_quoted = |hit: &Hit| {
        let mut quotes = ['"', '\''].into_iter();
        is_product_code(hit)
            && quotes.any(|quote| hit.text.contains(&format!("{quote}{key}{quote}")))
    };
    readers.sort_by_key(|hit| !is_quoted(hit));
    // One line is enough for a function.
    let mut seen = FxHashSet::default();
    readers.retain(|hit| !is_in_function(codebase, hit) || seen.insert(hit.node));
    sort(graph, &mut setters);
    let further = setters.split_off(LEADING_SETTERS.min(setters.len()));
    let mut hits = [setters, readers, further].concat();
    sort(graph, &mut hits);
    let is_set = is_set || hits.iter().any(is_quoted);
    Ok(Setting { hits, is_set })
}

fn is_in_function(codebase: Codebase<'_>, hit: &Hit) -> bool {
    hit.node
        .is_some_and(|node| codebase.graph[node].kind.is_callable())
}

/// The lines that set a key by its last segment. The others are above it, and the first may be the file's name.
fn nested_setters(codebase: Codebase<'_>, key: &str, segments: &[&str]) -> Result<Vec<Hit>, Error> {
    let [first, .., last] = *segments else {
        return Ok(Vec::new());
    };
    let sets = |path: &str, lines: &[&str], position: usize| {
        let is_named_by_file = files::without_extension(files::file_name(path)) == first;
        let is_config = path.to_ascii_lowercase().contains("config");
        !lines[position].contains(key)
            && (keys::sets(lines, position, segments)
                || is_named_by_file
                    && is_config
                    && keys::key_path(lines, position) == segments[1..])
    };
    let phrase = segments[1..].join(" ");
    let mut hits = lines_where(codebase, &phrase, last, MatchKind::Exact, sets)?;
    hits.retain(|hit| !is_in_function(codebase, hit) && !is_prose(hit));
    Ok(hits)
}

/// Code that binds a section to a type, or takes it as a whole, has only the last segment of a key.
fn bindings(codebase: Codebase<'_>, segments: &[&str]) -> Result<Vec<Hit>, Error> {
    let [.., section, last] = *segments else {
        return Ok(Vec::new());
    };
    // A plain word means the key only in a file that names the section.
    let is_telling = super::evidence::is_compound(last) || last.contains('-');
    let marks = [format!("{section}\""), format!("{section}'")];
    let names_section = |line: &&str| marks.iter().any(|mark| line.contains(mark));
    let binds = |_: &str, lines: &[&str], _| is_telling || lines.iter().any(names_section);
    let mut spellings = vec![last.to_owned(), camel_case(last)];
    spellings.dedup();
    let mut hits = Vec::new();
    for spelling in spellings {
        hits.extend(lines_where(
            codebase,
            &spelling,
            &spelling,
            MatchKind::UsesKey,
            binds,
        )?);
    }
    hits.retain(is_code);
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
