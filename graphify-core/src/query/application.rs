//! Tells a question about an application: its routes, tables, events and attributes.

use std::collections::BTreeMap;

use super::attributes::{self, Attribute};
use super::codebase::Codebase;
use super::events::{self, Event};
use super::names::resolve;
use super::reach::{self, Reach};
use super::routes::{all, serving};
use super::tables;
use crate::graph::{EdgeLabel, Graph, NodeId};
use crate::http::{self, Methods};

/// A longer question describes something, whatever paths it quotes.
const MAX_WORDS: usize = 12;

/// A question about an application's routes, tables or events.
pub enum Asked {
    /// The routes that a request fits best.
    Routes(Vec<NodeId>),
    /// The routes of a request's path, none of which has its method.
    OtherMethods(Vec<NodeId>),
    /// A request whose path no route has.
    NoRoute(String),
    /// All routes, or those below a path.
    RouteList(Vec<NodeId>),
    Table(tables::Question),
    Event(Event),
    Reach(Reach),
    Attribute(Attribute),
}

pub fn asked(codebase: Codebase<'_>, question: &str) -> Option<Asked> {
    let graph = codebase.graph;
    let is_punctuation = |c: char| "`\"'?,，？。".contains(c);
    let words: Vec<_> = question
        .split_whitespace()
        .map(|word| word.trim_matches(is_punctuation))
        .collect();
    if words.len() > MAX_WORDS {
        return None;
    }
    let mut requested = request(graph, &words);
    if requested.is_empty() {
        requested = by_name(codebase, &words);
    }
    list(graph, &words)
        .or_else(|| reach::asked(codebase, question, &requested).map(Asked::Reach))
        .or_else(|| (!requested.is_empty()).then_some(Asked::Routes(requested)))
        .or_else(|| unserved(graph, &words))
        .or_else(|| tables::asked(graph, question).map(Asked::Table))
        .or_else(|| events::asked(codebase, &words).map(Asked::Event))
        .or_else(|| attributes::asked(codebase, &words).map(Asked::Attribute))
}

/// "routes", "list all API endpoints", "routes under /admin".
fn list(graph: &Graph, words: &[&str]) -> Option<Asked> {
    const NOUNS: [&str; 7] = [
        "routes",
        "endpoints",
        "urls",
        "路由",
        "所有路由",
        "接口列表",
        "所有接口",
    ];
    const FRAMING: &str = "list show all the what which are there http api rest of this app project under below in me exist";

    let is_noun = |word: &&str| NOUNS.iter().any(|noun| noun.eq_ignore_ascii_case(word));
    let is_framing = |word: &&str| {
        word.starts_with('/')
            || FRAMING
                .split(' ')
                .any(|usual| usual.eq_ignore_ascii_case(word))
    };
    if !words.iter().any(is_noun) || !words.iter().all(|word| is_noun(word) || is_framing(word)) {
        return None;
    }
    let below = words.iter().find(|word| word.starts_with('/')).copied();
    let below = http::with_braces(below.unwrap_or_default());
    // The routes may lack a base that comes from the configuration.
    let found = [&below, http::after_base(&below)]
        .into_iter()
        .find_map(|below| {
            let mut routes = all(graph);
            routes.retain(|&route| graph[route].signature.contains(below));
            (!routes.is_empty()).then_some(routes)
        });
    found.map(Asked::RouteList)
}

/// The routes of the path in a question, if it has one.
fn request(graph: &Graph, words: &[&str]) -> Vec<NodeId> {
    let is_path = |word: &&str| word.starts_with('/') || word.contains("://");
    let Some(position) = words.iter().position(is_path) else {
        return Vec::new();
    };
    let method = words[..position]
        .last()
        .filter(|word| Methods::named(word).is_some());
    let request = format!("{} {}", method.unwrap_or(&"ANY"), words[position]);
    serving(graph, &request)
}

/// What there is to say of a request that no route serves.
fn unserved(graph: &Graph, words: &[&str]) -> Option<Asked> {
    let [method, path] = words else { return None };
    let routes = request(graph, &[path]);
    if !routes.is_empty() {
        return Some(Asked::OtherMethods(routes));
    }
    let is_request = Methods::named(method).is_some() && path.starts_with('/');
    is_request.then(|| Asked::NoRoute(words.join(" ")))
}

/// "the route named shop.cart", "where does edit_tag_url lead". The graph keeps no names of routes, but the lines that
/// use one have its edge.
fn by_name(codebase: Codebase<'_>, words: &[&str]) -> Vec<NodeId> {
    const LABELS: [EdgeLabel; 2] = [EdgeLabel::LINKS_TO, EdgeLabel::REQUESTS_BY_NAME];

    let has = |among: &[&str]| {
        words
            .iter()
            .any(|word| among.contains(&&*word.to_lowercase()))
    };
    let is_asked =
        has(&["route", "url"]) && has(&["name", "named"]) || has(&["point", "lead", "go"]);
    let mut names = words
        .iter()
        .filter(|word| word.contains(['.', ':', '_', '-']));
    let (true, Some(name), None) = (is_asked, names.next(), names.next()) else {
        return Vec::new();
    };
    if !resolve(codebase.graph, name).is_empty() {
        return Vec::new();
    }
    let edges = events::edges_at_mentions(codebase, name, &LABELS).unwrap_or_default();
    // A line may name other routes too, but only this one is on all of them.
    let mut counts = BTreeMap::<_, usize>::new();
    for (_, route, _) in edges {
        *counts.entry(route).or_default() += 1;
    }
    let most = counts.values().copied().max();
    counts.retain(|_, count| Some(*count) == most);
    counts.into_keys().collect()
}
