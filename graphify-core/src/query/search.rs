//! Searches the project's text with a question in words.
//!
//! 1. [`Evidence`] reads the question: weighted terms, names, paths, messages and keys.
//! 2. Messages and keys are looked for [exactly](exact). Those hits come first.
//! 3. The index [ranks](super::ranking) passages by the terms. If Chinese finds no code, it is
//!    [translated](super::translation) and they are ranked again.
//! 4. The files of the hits are read, to find the line of each that matches best.

use rustc_hash::FxHashSet;

use super::codebase::{self, Codebase, excerpt, visit_passages};
use super::evidence::{Evidence, is_question};
use super::exact;
use super::hit::{Hit, MatchKind, Search, Walk};
use super::ranking::{Candidate, candidates};
use super::settings;
use super::translation::translate;
use crate::Error;
use crate::graph::{Graph, Kind, NodeId};
use crate::text::passages::Passage;
use crate::text::schema::{Class, Role};
use crate::text::terms::Finder;
use crate::text::{Reader, locales};
use crate::words::is_unspaced;

/// Hits below this share of the best score are left out.
const RELEVANT: f32 = 0.15;
/// A result is weak if none of the first hits has this share of the question's words.
const STRONG_COVERAGE: f32 = 0.55;
/// Exact hits that a report gets. What raised its error is often not what is wrong.
const EXACT_IN_REPORT: usize = 2;

pub fn search(
    codebase: Codebase<'_>,
    question: &str,
    walk: &Walk,
    limit: usize,
) -> Result<Search, Error> {
    let graph = codebase.graph;
    let reader = codebase::reader(codebase)?;
    let question = question.trim();
    let mut evidence = Evidence::of(question);
    let (mut ranked, mut worth) = candidates(graph, &reader, &evidence, walk, limit)?;
    if evidence.is_short
        && question.contains(is_unspaced)
        && !ranked.iter().take(3).any(is_whole_answer)
    {
        translate(codebase, &reader, &mut evidence, &worth)?;
        (ranked, worth) = candidates(graph, &reader, &evidence, walk, limit)?;
    }

    let mut search = exact_matches(codebase, &reader, &evidence, question)?;
    if evidence.is_short {
        search.unknown_words = unknown_words(&evidence, &worth);
        search.is_weak = search.hits.is_empty() && !ranked.iter().take(3).any(is_strong);
    }
    // Words that the project lacks may be a translation, which only a catalogue has.
    let is_foreign = search.is_weak && !search.unknown_words.is_empty() || !question.is_ascii();
    if is_foreign && search.hits.is_empty() {
        for message in evidence
            .messages
            .iter()
            .filter(|message| !is_question(message))
        {
            search.hits.extend(exact::translated(codebase, message)?);
        }
    }
    if !search.hits.is_empty() {
        search.is_weak = false;
        search.unmatched.clear();
        search.unknown_words.clear();
    }
    search.hits.truncate(limit);

    let least = ranked
        .first()
        .map_or(0.0, |best| best.passage.score * RELEVANT);
    let is_listed = |node: NodeId| search.hits.iter().any(|hit| hit.node == Some(node));
    // One language of a catalogue stands for all.
    let mut catalogues: FxHashSet<_> = search
        .hits
        .iter()
        .map(|hit| locales::family(&hit.file))
        .collect();
    ranked.retain(|Candidate { node, passage }| {
        let is_repeat = locales::locale(passage.path).is_some()
            && !catalogues.insert(locales::family(passage.path));
        passage.score >= least && !node.is_some_and(is_listed) && !is_repeat
    });
    ranked.truncate(limit - search.hits.len());
    let mut by_words = locate(codebase, &ranked, &evidence, &worth);
    let is_same = |a: &Hit, b: &Hit| a.line == b.line && a.file == b.file;
    by_words.retain(|hit| !search.hits.iter().any(|exact| is_same(exact, hit)));
    search.hits.extend(by_words);
    Ok(search)
}

fn is_strong(candidate: &Candidate<'_>) -> bool {
    candidate.passage.coverage >= STRONG_COVERAGE
}

fn is_whole_answer(candidate: &Candidate<'_>) -> bool {
    let traits = candidate.passage.traits;
    let is_definition = matches!(traits.class, Class::Function | Class::Type);
    is_definition && traits.role == Role::Product && candidate.passage.coverage >= 1.0
}

fn exact_matches(
    codebase: Codebase<'_>,
    reader: &Reader,
    evidence: &Evidence<'_>,
    question: &str,
) -> Result<Search, Error> {
    let graph = codebase.graph;
    let mut search = Search::default();
    if codebase.text.is_none() {
        return Ok(search);
    }
    for &message in &evidence.messages {
        // A question may be a message word for word, but it fits a format only by chance.
        let is_literal = message == question && is_question(question);
        let mut hits = exact::message(codebase, reader, message, is_literal)?;
        let is_quoted = evidence.is_short && message != question;
        if is_quoted && hits.is_empty() {
            search.unmatched.push(message.into());
        }
        if !is_quoted {
            hits.retain(|hit| !exact::is_test(graph, hit));
        }
        search.hits.extend(hits);
    }
    for &key in &evidence.keys {
        // The name of a function, a type or a file is no key. Ranking puts its definition first.
        let is_definition = |&node: &NodeId| {
            let kind = graph[node].kind;
            kind.is_callable() || kind.is_type() || kind == Kind::File
        };
        let named = graph.resolve(key);
        let found = settings::lines(codebase, key)?;
        if named.iter().any(is_definition) && !found.is_set {
            continue;
        }
        let hits = found.hits;
        if hits.is_empty() && named.is_empty() {
            search.unmatched.push(key.into());
        }
        search.hits.extend(hits);
    }
    let mut seen = FxHashSet::default();
    search
        .hits
        .retain(|hit| seen.insert((hit.file.clone(), hit.line)));
    if !evidence.is_short {
        search.hits.truncate(EXACT_IN_REPORT);
    }
    Ok(search)
}

fn unknown_words(evidence: &Evidence<'_>, worth: &[f32]) -> Vec<String> {
    let unknown = evidence
        .terms
        .iter()
        .zip(worth)
        .filter(|&(wanted, &worth)| wanted.is_asked && worth == 0.0);
    let words = unknown.filter_map(|(wanted, _)| evidence.spellings.get(&wanted.term));
    let mut words: Vec<_> = words.cloned().collect();
    words.sort_by_key(|word| evidence.title.find(word));
    // Pairs of unspaced letters overlap, and every other one is enough.
    words.dedup_by(|word, last| {
        word == last || last.ends_with(|letter| is_unspaced(letter) && word.starts_with(letter))
    });
    words
}

/// Makes hits of ranked passages.
fn locate(
    codebase: Codebase<'_>,
    ranked: &[Candidate<'_>],
    evidence: &Evidence<'_>,
    worth: &[f32],
) -> Vec<Hit> {
    let graph = codebase.graph;
    let hit = |candidate: &Candidate<'_>| Hit {
        node: candidate.node,
        file: candidate.passage.path.into(),
        line: candidate.node.map_or(1, |node| graph[node].lines.name),
        text: String::new(),
        kind: MatchKind::Words,
        score: candidate.passage.score,
    };
    let mut hits: Vec<_> = ranked.iter().map(hit).collect();
    let terms = evidence.terms.iter().enumerate();
    let forms =
        terms.flat_map(|(position, wanted)| wanted.forms().map(move |(term, _)| (term, position)));
    let mut finder = Finder::new(forms);
    let passages: Vec<_> = ranked.iter().map(|candidate| &candidate.passage).collect();
    visit_passages(codebase, &passages, |position, passage, lines| {
        if let Some((line, text)) = best_line(graph, passage, lines, worth, &mut finder) {
            let hit = &mut hits[position];
            hit.line = line;
            hit.text = excerpt(&hit.file, text, 0);
        }
    });
    hits
}

/// The line of a passage that has most of the question. The line of the name wins a tie.
fn best_line<'t>(
    graph: &Graph,
    passage: &Passage,
    lines: &[&'t str],
    worth: &[f32],
    finder: &mut Finder<'_>,
) -> Option<(u32, &'t str)> {
    let definition = passage.node.filter(|&node| graph[node].kind != Kind::File);
    let name_line = definition.map_or(0, |node| graph[node].lines.name);
    let mut best = None;
    let mut best_value = -1.0;
    let mut terms = Vec::new();
    for (number, line) in passage.lines(lines) {
        terms.clear();
        finder.find(line, |term| terms.push(term));
        terms.sort_unstable();
        terms.dedup();
        let mut value: f32 = terms.iter().map(|&term| worth[term]).sum();
        if number == name_line {
            value = value * 1.2 + f32::EPSILON;
        }
        if value > best_value {
            best = Some((number, line));
            best_value = value;
        }
    }
    let (number, line) = best?;
    // A comment above a definition is given at the definition, so that the hit can be asked for as `path:line`.
    if definition.is_some_and(|node| number < graph[node].lines.first) {
        return Some((name_line, line));
    }
    Some((number, line))
}
