//! Ranks nodes by the words of their names, paths and documentation.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::vocabulary::{UNSPACED_FILLER, related};
use crate::graph::{Graph, Kind, Node, NodeId};
use crate::words::{is_filler, split, term};

// Where a node has a term.
const NAME: u8 = 1;
const OWNER: u8 = 2;
const DOC: u8 = 4;
const PATH: u8 = 8;
const PROSE: u8 = 16;
const WEIGHTS: [(u8, f32); 5] = [
    (NAME, 3.0),
    (DOC, 1.8),
    (OWNER, 1.5),
    (PATH, 1.3),
    (PROSE, 0.7),
];
/// What a synonym is worth beside the word itself.
const RELATED: f32 = 0.6;
const MAX_TERMS: usize = 24;

#[derive(Debug, Default)]
pub struct SearchIndex {
    /// Nodes in order, each with the places where it has the term.
    postings: FxHashMap<Box<str>, Vec<(u32, u8)>>,
    /// Per node: how much it matters whatever the question, and how many words its name has.
    priors: Vec<(f32, u8)>,
}

impl SearchIndex {
    fn new(graph: &Graph) -> Self {
        let nodes = graph.nodes().map(|(_, node)| node).collect::<Vec<_>>();
        let share = nodes.len().div_ceil(rayon::current_num_threads()).max(1024);
        let parts: Vec<_> = nodes
            .par_chunks(share)
            .enumerate()
            .map(|(part, nodes)| {
                let mut builder = Builder::default();
                nodes
                    .iter()
                    .zip((part * share) as u32..)
                    .for_each(|(node, index)| builder.add(graph, index, node));
                builder
            })
            .collect();
        let mut index = Self::default();
        let mut lengths = Vec::with_capacity(nodes.len());
        for mut part in parts {
            lengths.append(&mut part.lengths);
            for (term, number) in part.terms {
                index
                    .postings
                    .entry(term)
                    .or_default()
                    .append(&mut part.postings[number]);
            }
        }
        let places: Vec<_> = graph
            .files()
            .map(|(_, path)| if is_aside(path) { 0.6 } else { 1.0 })
            .collect();
        let priors = graph.nodes().map(|(id, node)| {
            let uses = graph.use_count(id);
            let place = node
                .file
                .and_then(|file| places.get(file.0 as usize))
                .unwrap_or(&0.3);
            place * kind_prior(node.kind) * (1.0 + 0.05 * (uses as f32).ln_1p())
        });
        index.priors = priors.zip(lengths).collect();
        index
    }
}

fn kind_prior(kind: Kind) -> f32 {
    match kind {
        Kind::Rationale => 0.0,
        Kind::Section | Kind::Package | Kind::Variant => 0.5,
        Kind::Variable | Kind::Constant | Kind::Type | Kind::File | Kind::Module => 0.75,
        _ => 1.0,
    }
}

/// Whether a file comes with a project but is not the product, as examples and vendored code do.
pub(super) fn is_aside(path: &str) -> bool {
    let is_marked = |folder| {
        matches!(
            folder,
            "example"
                | "examples"
                | "samples"
                | "docs"
                | "doc"
                | "benches"
                | "benchmarks"
                | "vendor"
                | "third_party"
        )
    };
    path.split('/').any(is_marked)
}

#[derive(Default)]
struct Builder<'g> {
    terms: FxHashMap<Box<str>, usize>,
    /// Each spelling is stemmed once.
    spellings: FxHashMap<&'g str, usize>,
    postings: Vec<Vec<(u32, u8)>>,
    lengths: Vec<u8>,
    path: (&'g str, Vec<usize>),
}

impl<'g> Builder<'g> {
    fn number(&mut self, word: &'g str) -> usize {
        *self.spellings.entry(word).or_insert_with(|| {
            *self.terms.entry(term(word).into()).or_insert_with(|| {
                self.postings.push(Vec::new());
                self.postings.len() - 1
            })
        })
    }

    fn post(&mut self, term: usize, node: u32, place: u8) {
        match self.postings[term].last_mut() {
            Some((last, places)) if *last == node => *places |= place,
            _ => self.postings[term].push((node, place)),
        }
    }

    fn add(&mut self, graph: &'g Graph, index: u32, node: &'g Node) {
        let owner = node
            .qualified_name
            .get(..node.name_start as usize)
            .unwrap_or_default();
        let name = if node.kind == Kind::File {
            without_extension(node.name())
        } else {
            node.name()
        };
        let signature = if node.is_test { "" } else { &*node.signature };
        let mut length = 0_u8;
        for (text, place) in [
            (name, NAME),
            (owner, OWNER),
            (&node.doc, DOC),
            (&node.keywords, PROSE),
            (signature, PROSE),
        ] {
            split(text, |word| {
                length = length.saturating_add(u8::from(place == NAME));
                let term = self.number(word);
                self.post(term, index, place);
            });
        }
        self.lengths.push(length.max(1));

        let (path, mut terms) = (graph.path(node.file), std::mem::take(&mut self.path.1));
        if path != self.path.0 {
            terms.clear();
            split(without_extension(path), |word| {
                terms.push(self.number(word))
            });
        }
        terms.iter().for_each(|&term| self.post(term, index, PATH));
        self.path = (path, terms);
    }
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

/// The best place counts in full, and the others a little.
fn weight(places: u8) -> f32 {
    let mut weights = WEIGHTS
        .iter()
        .filter(|(place, _)| places & place != 0)
        .map(|(_, weight)| weight);
    weights
        .next()
        .map_or(0.0, |best| best + 0.2 * weights.sum::<f32>())
}

fn terms_of(question: &str) -> Vec<String> {
    let topic = UNSPACED_FILLER
        .split_whitespace()
        .fold(question.to_owned(), |text, filler| {
            text.replace(filler, " ")
        });
    let mut terms = Vec::new();
    for (text, keeps_filler) in [(&*topic, false), (question, true)] {
        for token in text.split_whitespace() {
            let mut words = Vec::new();
            split(token, |word| words.push(word));
            // Inside a name such as `get_user`, a filler word is part of the topic.
            let is_name =
                token.contains('_') || words.len() > 1 && token.chars().all(char::is_alphabetic);
            for word in words
                .into_iter()
                .filter(|word| keeps_filler || is_name || !is_filler(word))
                .map(term)
            {
                if !terms.contains(&word) && terms.len() < MAX_TERMS {
                    terms.push(word);
                }
            }
        }
        if !terms.is_empty() {
            break;
        }
    }
    terms
}

#[derive(Clone, Copy, Default)]
struct Tally {
    points: f32,
    /// The weight of the question's terms that the node has.
    covered: f32,
    name_words: f32,
}

impl Graph {
    fn search_index(&self) -> std::sync::Arc<SearchIndex> {
        self.derived(|| SearchIndex::new(self))
    }

    /// The nodes that match the words of `question` best, with their scores, best first.
    pub fn search(&self, question: &str, limit: usize) -> Vec<(NodeId, f32)> {
        self.ranked(question, limit, false)
    }

    pub(super) fn ranked(
        &self,
        question: &str,
        limit: usize,
        ranks_all_alike: bool,
    ) -> Vec<(NodeId, f32)> {
        let index = self.search_index();
        let rarity = |count: usize| (1.0 + index.priors.len() as f32 / (1 + count) as f32).ln();
        let postings = |term: &str| index.postings.get(term).map_or(&[][..], Vec::as_slice);
        let terms = terms_of(question);
        // Code writes "shut down" and "file name" as one word.
        let words: Vec<_> = question
            .split_whitespace()
            .map(|word| word.trim_matches(|letter: char| !letter.is_alphabetic()))
            .collect();
        let compounds = words
            .windows(2)
            .filter(|pair| !pair.contains(&""))
            .map(|pair| (term(&pair.concat()), [term(pair[0]), term(pair[1])]));
        let compounds: Vec<_> = compounds
            .filter(|(whole, parts)| !postings(whole).is_empty() && !parts.contains(whole))
            .collect();
        let (mut tallies, mut whole) = (FxHashMap::<u32, Tally>::default(), 0.0);
        let mut best = FxHashMap::<u32, Tally>::default();
        for wanted in &terms {
            let mut others = related(wanted);
            others.extend(
                compounds
                    .iter()
                    .filter(|(_, parts)| parts.contains(wanted))
                    .map(|(whole, _)| whole.clone()),
            );
            let counts = others.iter().map(|other| postings(other).len());
            let Some(count) = Some(postings(wanted).len())
                .into_iter()
                .chain(counts.max())
                .find(|&count| count > 0)
            else {
                continue;
            };
            // A rare synonym says no more than the word that was asked for.
            let worth = rarity(count);
            whole += worth;
            let trust = |other| {
                if compounds.iter().any(|(whole, _)| whole == other) {
                    1.0
                } else {
                    RELATED
                }
            };
            for (form, trust) in [(wanted, 1.0_f32)]
                .into_iter()
                .chain(others.iter().map(|other| (other, trust(other))))
            {
                let form_worth = trust * worth.min(rarity(postings(form).len()));
                for &(node, places) in postings(form) {
                    let tally = best.entry(node).or_default();
                    let points = form_worth * weight(places);
                    tally.points = tally.points.max(points) + 0.2 * tally.points.min(points);
                    tally.covered = tally
                        .covered
                        .max(worth * trust.sqrt() * if places == PROSE { 0.7 } else { 1.0 });
                    tally.name_words += if places & NAME == 0 { 0.0 } else { trust };
                }
            }
            for (node, found) in best.drain() {
                let tally = tallies.entry(node).or_default();
                tally.points += found.points;
                tally.covered += found.covered;
                tally.name_words += found.name_words;
            }
        }
        let test_prior = if terms.iter().any(|term| term == "test") {
            1.0
        } else {
            0.3
        };
        let score = |(node, tally): (u32, Tally)| {
            let id = NodeId::new(node as usize);
            let (&(prior, name_length), node) =
                index.priors.get(id.index()).zip(Some(&self[id]))?;
            let name_share = (tally.name_words / f32::from(name_length)).min(1.0);
            let prior = if ranks_all_alike {
                prior.ceil().min(1.0)
            } else if node.is_test {
                prior * test_prior
            } else {
                prior
            };
            Some((
                id,
                tally.points * tally.covered / whole * (1.0 + 0.5 * name_share) * prior,
            ))
            .filter(|hit| hit.1 > 0.0)
        };
        let mut hits: Vec<_> = tallies.into_iter().filter_map(score).collect();
        let order = |a: &(NodeId, f32), b: &(NodeId, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if hits.len() > limit {
            hits.select_nth_unstable_by(limit, order);
            hits.truncate(limit);
        }
        hits.sort_unstable_by(order);
        hits
    }
}
