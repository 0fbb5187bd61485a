//! Searches the project's text with a question in words.
//!
//! 1. [`Evidence`] reads the question: weighted terms, names, paths, messages and keys.
//! 2. Messages and keys are looked for [exactly](exact). Those hits come first.
//! 3. The index ranks passages by the terms.
//! 4. Among the best few hundred, those rise whose name, owner or file the question has, or that are a frame of
//!    its traceback.
//! 5. The files of the hits are read, to find the line of each that matches best.

use rustc_hash::{FxHashMap, FxHashSet};

use super::codebase::{self, Codebase, excerpt, read};
use super::evidence::Evidence;
use super::exact;
use super::hit::{Hit, MatchKind, Search, Walk};
use super::names::ends_in;
use crate::Error;
use crate::graph::{Graph, Kind, NodeId};
use crate::text::passages::{Passage, passages};
use crate::text::rank::{Preferences, Ranked, rank};
use crate::text::terms::Splitter;
use crate::text::{Reader, files};

/// How many passages are ranked a second time, with the evidence of names and paths.
const RERANKED: usize = 200;
const NAME_BOOST: f32 = 1.5;
const OWNER_BOOST: f32 = 1.3;
const FILE_BOOST: f32 = 1.2;
const FRAME_BOOST: f32 = 1.3;
/// Hits below this share of the best score are left out.
const RELEVANT: f32 = 0.25;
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
    let evidence = Evidence::of(question);
    let mut search = exact_matches(codebase, &reader, &evidence, question.trim())?;
    search.hits.truncate(limit);

    let preferences = Preferences {
        long_functions: !evidence.is_lookup,
        tests: evidence.is_lookup && evidence.terms.iter().any(|wanted| wanted.term == "test"),
        everything: walk.ranks_all_alike,
        whole_phrase: false,
    };
    let ranking = rank(&reader, &evidence.terms, preferences, RERANKED.max(limit));
    let ranking = ranking.map_err(Error::text_index)?;
    let mut ranked: Vec<_> = ranking
        .best
        .into_iter()
        .map(|ranked| (node_of(graph, &ranked), ranked))
        .collect();
    for (node, ranked) in &mut ranked {
        ranked.score *= boost(graph, &evidence, *node, ranked.path);
    }
    ranked.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));

    let mut worth = FxHashMap::default();
    for (wanted, &value) in evidence.terms.iter().zip(&ranking.worth) {
        worth.insert(&*wanted.term, value);
    }
    if evidence.is_short {
        let is_strong = ranked
            .iter()
            .take(3)
            .any(|(_, ranked)| ranked.coverage >= STRONG_COVERAGE);
        search.is_weak = search.hits.is_empty() && !is_strong;
        search.unknown_words = unknown_words(&evidence, &worth);
    }
    let least = ranked
        .first()
        .map_or(0.0, |(_, best)| best.score * RELEVANT);
    let is_listed = |node: NodeId| search.hits.iter().any(|hit| hit.node == Some(node));
    ranked.retain(|(node, ranked)| ranked.score >= least && !node.is_some_and(is_listed));
    ranked.truncate(limit - search.hits.len());
    let mut by_words = locate(codebase, &ranked, &worth);
    by_words.retain(|hit| {
        search
            .hits
            .iter()
            .all(|exact| exact.line != hit.line || exact.file != hit.file)
    });
    search.hits.extend(by_words);
    Ok(search)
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
        let mut hits = exact::message(codebase, reader, message)?;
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
        if named.iter().any(is_definition) {
            continue;
        }
        let hits = exact::key(codebase, key)?;
        if hits.is_empty() && named.is_empty() {
            search.unmatched.push(key.into());
        }
        search.hits.extend(hits);
    }
    let mut seen = FxHashSet::default();
    search
        .hits
        .retain(|hit| seen.insert((hit.file.clone(), hit.line)));
    if !search.hits.is_empty() {
        search.unmatched.clear();
    }
    if !evidence.is_short {
        search.hits.truncate(EXACT_IN_REPORT);
    }
    Ok(search)
}

/// The first passages of a file are those of its nodes.
fn node_of(graph: &Graph, ranked: &Ranked<'_>) -> Option<NodeId> {
    graph
        .nodes_in(graph.file_id(ranked.path)?)
        .nth(ranked.position)
}

fn boost(graph: &Graph, evidence: &Evidence<'_>, node: Option<NodeId>, path: &str) -> f32 {
    let mut boost = 1.0;
    let name = node.map_or("", |node| graph[node].name());
    if evidence.names.contains(name) {
        boost *= NAME_BOOST;
    }
    let owner = node.and_then(|node| graph[node].qualified_name.rsplit('.').nth(1));
    if owner.is_some_and(|owner| evidence.identifiers.contains(owner)) {
        boost *= OWNER_BOOST;
    }
    // A traceback has the path where the package is installed, which lacks the project's `src/`.
    let installed = path
        .strip_prefix("src/")
        .or(path.strip_prefix("lib/"))
        .unwrap_or(path);
    let is_named = |(named, _): &&(String, _)| ends_in(path, named) || ends_in(named, installed);
    let mut lines = evidence.paths.iter().filter(is_named).peekable();
    if lines.peek().is_some() {
        boost *= FILE_BOOST;
    }
    if lines.any(|(_, names)| names.contains(&name)) {
        boost *= FRAME_BOOST;
    }
    boost
}

fn unknown_words(evidence: &Evidence<'_>, worth: &FxHashMap<&str, f32>) -> Vec<String> {
    let unknown = evidence
        .spellings
        .iter()
        .filter(|(term, _)| worth[term.as_str()] == 0.0);
    // Pairs of unspaced letters need not be words.
    let mut words: Vec<_> = unknown
        .map(|(_, word)| word.clone())
        .filter(|word| word.is_ascii())
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// Makes hits of ranked passages, reading each file once.
fn locate(
    codebase: Codebase<'_>,
    ranked: &[(Option<NodeId>, Ranked<'_>)],
    worth: &FxHashMap<&str, f32>,
) -> Vec<Hit> {
    let graph = codebase.graph;
    let mut by_file: Vec<_> = ranked.iter().enumerate().collect();
    by_file.sort_by_key(|(_, (_, ranked))| ranked.path);
    let mut splitter = Splitter::default();
    let mut hits = Vec::new();
    for in_file in by_file.chunk_by(|(_, (_, a)), (_, (_, b))| a.path == b.path) {
        let (_, (_, Ranked { path, .. })) = in_file[0];
        let text = if files::is_never_indexed(path) {
            None
        } else {
            read(codebase, path)
        };
        let text = text.unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        let passages = passages(graph, path, &lines);
        for &(order, (node, ranked)) in in_file {
            let passage = passages.get(ranked.position);
            let best =
                passage.and_then(|passage| best_line(graph, passage, &lines, worth, &mut splitter));
            let name_line = node.map_or(1, |node| graph[node].lines.name);
            let (line, text) = best.unwrap_or((name_line, ""));
            let hit = Hit {
                node: *node,
                file: (*path).into(),
                line,
                text: excerpt(path, text, 0),
                kind: MatchKind::Words,
                score: ranked.score,
            };
            hits.push((order, hit));
        }
    }
    hits.sort_by_key(|&(order, _)| order);
    hits.into_iter().map(|(_, hit)| hit).collect()
}

/// The line of a passage that has most of the question. The line of the name wins a tie.
fn best_line<'t>(
    graph: &Graph,
    passage: &Passage,
    lines: &[&'t str],
    worth: &FxHashMap<&str, f32>,
    splitter: &mut Splitter,
) -> Option<(u32, &'t str)> {
    let definition = passage.node.filter(|&node| graph[node].kind != Kind::File);
    let name_line = definition.map_or(0, |node| graph[node].lines.name);
    let mut best = None;
    let mut best_value = -1.0;
    for (number, line) in passage.lines(lines) {
        let mut terms: Vec<_> = splitter
            .terms(line)
            .filter_map(|term| worth.get_key_value(term))
            .collect();
        terms.sort_unstable_by_key(|&(term, _)| term);
        terms.dedup_by_key(|(term, _)| *term);
        let mut value: f32 = terms.iter().map(|(_, value)| **value).sum();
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
