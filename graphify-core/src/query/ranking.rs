//! Ranks the best passages of the index again, with what the graph knows of them.
//!
//! These signs and their weights were fitted together with those of [`rank`].

use rustc_hash::FxHashMap;

use super::edges::{is_call, is_guess};
use super::evidence::Evidence;
use super::hit::Walk;
use super::names::ends_in;
use crate::Error;
use crate::graph::{FileId, Graph, NodeId};
use crate::text::Reader;
use crate::text::files::{is_migration, is_tooling};
use crate::text::rank::{Form, Preferences, Ranked, rank};
use crate::text::schema::{Class, Role};
use crate::words::{split, term};

/// How many passages are ranked again. A few words need fewer than a description.
const CANDIDATES: usize = 200;
const CANDIDATES_OF_LOOKUP: usize = 60;

/// The first line has the words of its name.
const NAME_WORDS: f32 = 0.8;
/// For a lookup, a name is the best description that there is.
const NAME_WORDS_OF_LOOKUP: f32 = 1.6;
/// The question has its name as code, and few others have that name.
const NAME: f32 = 0.5;
/// The question has `Owner.name`.
const QUALIFIED_NAME: f32 = 0.65;
/// The question has the name of something in its file.
const NAME_IN_FILE: f32 = 1.05;
const PATH: f32 = 1.1;
/// It is a frame of a traceback. The innermost gets this, the next a half, and so on.
const FRAME: f32 = 1.8;
/// The question has its path with a line in it, or near it, since the file may have changed.
const LINE: f32 = 1.1;
const LINE_SLACK: u32 = 15;
const CALLED_BY_MATCH: f32 = 0.9;
const CALLED_BY_NAMED: f32 = 1.25;
/// It is a script or a migration, and the question describes a fault or a change.
const SELDOM_AT_FAULT: f32 = -2.0;

/// How many of the best functions pass some of their score on to those that they call.
const CALLERS: usize = 10;
/// A name that more definitions have is no evidence for any.
const MAX_NAMESAKES: usize = 16;
const MAX_NAMES: usize = 100;
/// What a name below the first line is worth.
const NAME_IN_BODY: f32 = 0.4;

/// A passage, and the node that it is the text of.
pub struct Candidate<'r> {
    pub node: Option<NodeId>,
    pub passage: Ranked<'r>,
}

/// At least `limit` passages if so many match, the best first, and what each of the question's terms is worth.
pub fn candidates<'r>(
    graph: &Graph,
    reader: &'r Reader,
    evidence: &Evidence<'_>,
    walk: &Walk,
    limit: usize,
) -> Result<(Vec<Candidate<'r>>, Vec<f32>), Error> {
    let is_lookup = evidence.form == Form::Lookup;
    let preferences = Preferences {
        form: evidence.form,
        tests: is_lookup && evidence.terms.iter().any(|wanted| wanted.term == "test"),
        everything: walk.ranks_all_alike,
    };
    let count = if is_lookup {
        CANDIDATES_OF_LOOKUP
    } else {
        CANDIDATES
    };
    let ranking = rank(reader, &evidence.terms, preferences, count.max(limit));
    let ranking = ranking.map_err(Error::text_index)?;
    let candidate = |passage| Candidate {
        node: node_of(graph, &passage),
        passage,
    };
    let mut candidates: Vec<_> = ranking.best.into_iter().map(candidate).collect();

    let mut signs = Signs::of_names(graph, evidence);
    signs.add_frames(&candidates);
    if !is_lookup {
        signs.add_callees(&candidates);
    }
    for candidate in &mut candidates {
        candidate.passage.score *= evidence.form.factor(signs.sum(candidate));
    }
    candidates.sort_by(|a, b| b.passage.score.total_cmp(&a.passage.score));
    Ok((candidates, ranking.worth))
}

/// The first passages of a file are those of its nodes.
fn node_of(graph: &Graph, passage: &Ranked<'_>) -> Option<NodeId> {
    let mut nodes = graph.nodes_in(graph.file_id(passage.path)?);
    nodes.nth(passage.traits.position as usize)
}

struct Signs<'a> {
    graph: &'a Graph,
    evidence: &'a Evidence<'a>,
    /// The weighted signs that have been found for each node.
    of_node: FxHashMap<NodeId, f32>,
    /// The definitions that the question names, each with how surely it means that one.
    named: Vec<(NodeId, f32)>,
    named_files: FxHashMap<Option<FileId>, f32>,
}

impl<'a> Signs<'a> {
    fn of_names(graph: &'a Graph, evidence: &'a Evidence<'a>) -> Self {
        let mut signs = Self {
            graph,
            evidence,
            of_node: FxHashMap::default(),
            named: Vec::new(),
            named_files: FxHashMap::default(),
        };
        let definitions = evidence.names.iter().filter_map(|&name| {
            let mut nodes: Vec<_> = graph.named(name).take(MAX_NAMESAKES + 1).collect();
            if nodes.len() > MAX_NAMESAKES {
                return None;
            }
            nodes.retain(|&id| {
                let node = &graph[id];
                node.name() == name && node.kind.is_code() && !node.is_test
            });
            (!nodes.is_empty()).then_some((name, nodes))
        });
        for (name, nodes) in definitions.take(MAX_NAMES) {
            let share = 1.0 / nodes.len() as f32;
            let is_in_title = evidence.title.contains(name);
            let sureness = if is_in_title {
                share
            } else {
                share * NAME_IN_BODY
            };
            for node in nodes {
                signs.add(node, NAME * share.sqrt());
                signs.named.push((node, sureness));
                let file = signs.named_files.entry(graph[node].file).or_default();
                *file = file.max(sureness);
            }
        }
        signs
    }

    fn add(&mut self, node: NodeId, sign: f32) {
        *self.of_node.entry(node).or_default() += sign;
    }

    /// Frames outside the project do not count towards the depth.
    fn add_frames(&mut self, candidates: &[Candidate<'_>]) {
        let graph = self.graph;
        let mut framed = Vec::new();
        let mut depth = 0.0;
        for place in &self.evidence.places {
            let in_frame = candidates.iter().filter(|candidate| {
                candidate.passage.traits.class == Class::Function
                    && means(&place.path, candidate.passage.path)
            });
            let nodes = in_frame.filter_map(|candidate| candidate.node);
            let nodes: Vec<_> = nodes
                .filter(|&node| place.names.contains(&graph[node].name()))
                .collect();
            if !nodes.is_empty() {
                depth += 1.0;
            }
            for node in nodes {
                if !framed.contains(&node) {
                    framed.push(node);
                    self.add(node, FRAME / depth);
                }
            }
        }
    }

    /// A report names what its author called, and the fault is often one call further in.
    fn add_callees(&mut self, candidates: &[Candidate<'_>]) {
        let is_product_function = |candidate: &&Candidate<'_>| {
            let traits = candidate.passage.traits;
            traits.class == Class::Function && traits.role == Role::Product
        };
        let mut functions: Vec<_> = candidates.iter().filter(is_product_function).collect();
        functions.sort_by(|a, b| b.passage.word_score.total_cmp(&a.passage.word_score));
        let best = functions
            .first()
            .map_or(1.0, |best| best.passage.word_score);
        let matches = functions.iter().take(CALLERS).filter_map(|candidate| {
            let share = candidate.passage.word_score / best;
            Some((candidate.node?, share.powi(3)))
        });
        self.spread(matches, CALLED_BY_MATCH);
        let mut named = std::mem::take(&mut self.named);
        named.retain(|&(node, _)| self.graph[node].kind.is_callable());
        named.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        self.spread(named.into_iter().take(3 * CALLERS), CALLED_BY_NAMED);
    }

    fn spread(&mut self, callers: impl Iterator<Item = (NodeId, f32)>, weight: f32) {
        let mut received = FxHashMap::<NodeId, f32>::default();
        for (caller, amount) in callers {
            let edges = self.graph.outgoing(caller);
            let calls = edges
                .filter(|&(callee, edge)| is_call(edge) && !is_guess(edge) && callee != caller);
            let mut callees: Vec<_> = calls.map(|(callee, _)| callee).collect();
            callees.sort_unstable();
            callees.dedup();
            let each = amount / (callees.len() as f32 + 1.0).sqrt();
            for callee in callees {
                *received.entry(callee).or_default() += each;
            }
        }
        for (callee, amount) in received {
            self.add(callee, weight * amount.min(1.0));
        }
    }

    fn sum(&self, candidate: &Candidate<'_>) -> f32 {
        let evidence = self.evidence;
        let places = evidence.places.iter();
        let places: Vec<_> = places
            .filter(|place| means(&place.path, candidate.passage.path))
            .collect();
        let mut sum = if places.is_empty() { 0.0 } else { PATH };
        let path = candidate.passage.path;
        if evidence.form != Form::Lookup && (is_tooling(path) || is_migration(path)) {
            sum += SELDOM_AT_FAULT;
        }
        let Some(id) = candidate.node else {
            return sum;
        };
        let node = &self.graph[id];
        sum += self.of_node.get(&id).unwrap_or(&0.0);
        sum += NAME_IN_FILE * self.named_files.get(&node.file).unwrap_or(&0.0);
        if !node.kind.is_code() {
            return sum;
        }
        let name_words = match evidence.form {
            Form::Lookup => NAME_WORDS_OF_LOOKUP,
            _ => NAME_WORDS,
        };
        sum += name_words * self.share_in_title(node.name());
        let owner = node.qualified_name.rsplit('.').nth(1).unwrap_or_default();
        if evidence.members.contains(&(owner, node.name())) {
            sum += QUALIFIED_NAME;
        }
        let near = node.lines.first.saturating_sub(LINE_SLACK)..=node.lines.last + LINE_SLACK;
        if node.kind.is_callable()
            && places
                .iter()
                .any(|place| place.line.is_some_and(|line| near.contains(&line)))
        {
            sum += LINE;
        }
        sum
    }

    fn share_in_title(&self, name: &str) -> f32 {
        let mut count = 0_u16;
        let mut shared = 0_u16;
        split(name, |word| {
            count += 1;
            shared += u16::from(self.evidence.title_terms.contains(&term(word)));
        });
        f32::from(shared) / f32::from(count.max(1))
    }
}

/// Whether a path in a question means a file. A traceback has the path where the package is installed, which
/// lacks the project's `src/`.
fn means(written: &str, path: &str) -> bool {
    let installed = path.strip_prefix("src/").or(path.strip_prefix("lib/"));
    ends_in(path, written) || ends_in(written, installed.unwrap_or(path))
}
