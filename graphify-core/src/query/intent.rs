//! Answers a question in words: as the query that it asks for if it names one, and else by search.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::answer::{Answer, Budget, Row, Section};
use super::vocabulary::{UNSPACED_FILLER, is_filler};
use super::words::is_unspaced;
use super::{Impact, PathOptions};
use crate::graph::{Edge, Graph, Kind, NodeId, Relation};

const MAX_QUESTION: usize = 2000;
const MAX_HITS: usize = 8;
/// Hits below this share of the best score are left out.
const RELEVANT: f32 = 0.35;

/// The order in which the surroundings of search hits are listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Traversal {
    /// Nearest first.
    #[default]
    Bfs,
    /// Each chain to its end.
    Dfs,
}

/// How far to look around the hits of a search.
#[derive(Debug, Clone, Default)]
pub struct Walk {
    /// The order.
    pub mode: Traversal,
    /// How many edges away. Unset, only the closest few neighbours are shown.
    pub depth: Option<usize>,
    /// If not empty, only edges with one of these contexts or relations are followed.
    pub contexts: Vec<String>,
    /// Whether tests, documents and examples rank as high as product code.
    pub ranks_all_alike: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Path,
    Impact,
    Subtypes,
    Imports,
    Callees,
    /// Callers or callees, by where the verb stands.
    Calls,
    Callers,
    /// Part of how such a question is put, and no topic.
    Framing,
}

/// Earlier cues win.
const CUES: [(Cue, &str); 8] = [
    (Cue::Impact, "break breaks impact affect affects affected blast dependents 影响"),
    (Cue::Path, "path chain reach reaches lead leads connected connects between 调用链 路径 到达"),
    (
        Cue::Subtypes,
        "subclass subclasses subtypes implementations implementors implement implements extend extends inherit inherits derive derives derived override overrides 子类 继承 实现",
    ),
    (Cue::Imports, "import imports imported importers 导入"),
    (Cue::Callees, "callees dependencies"),
    (Cue::Callers, "caller callers usage usages references referenced users 调用者 调用方"),
    (Cue::Calls, "call calls called invoke invokes invoked use uses used depend depends 调用 使用 依赖"),
    (
        Cue::Framing,
        "change changes changed changing modify modified rename renamed remove removed radius direct directly list site sites shortest function functions method methods class classes type types struct interface trait variable symbol file files module 修改 改动 函数 方法 会 类",
    ),
];

fn cue_of(word: &str) -> Option<Cue> {
    // A capital inside a sentence marks a name, as in "who uses Path".
    CUES.iter().find(|(_, words)| words.split_whitespace().any(|cue| cue == word)).map(|&(cue, _)| cue)
}

struct Word {
    text: String,
    cue: Option<Cue>,
    is_topic: bool,
    /// Written as only code is: quoted, dotted, or with an underscore or an inner capital.
    is_code: bool,
}

fn words_of(question: &str) -> Vec<Word> {
    let mut spaced = String::new();
    let unspaced = || {
        CUES.iter().flat_map(|(_, words)| words.split_whitespace()).chain(UNSPACED_FILLER.split_whitespace())
    };
    let mut rest = question;
    while let Some(letter) = rest.chars().next() {
        let known = is_unspaced(letter)
            .then(|| unspaced().filter(|word| rest.starts_with(word)).max_by_key(|word| word.len()));
        let taken = known.flatten().unwrap_or(&rest[..letter.len_utf8()]);
        let is_border = known.flatten().is_some() || spaced.ends_with(is_unspaced) != is_unspaced(letter);
        spaced.extend([
            if is_border { " " } else { "" },
            taken,
            if known.flatten().is_some() { " " } else { "" },
        ]);
        rest = &rest[taken.len()..];
    }
    let tokens = spaced.split(|letter: char| letter.is_whitespace() || ",;?？，。、！".contains(letter));
    let word = |(position, token): (usize, &str)| {
        let text = token.trim_matches(|letter: char| !letter.is_alphanumeric() && !"_$#".contains(letter));
        let text = text.strip_suffix("'s").unwrap_or(text);
        let is_code = token.contains(['`', '"'])
            || token.contains("()")
            || text.contains(['_', '.', ':', '/', '$'])
            || text.contains(char::is_lowercase) && text.chars().skip(1).any(char::is_uppercase);
        let plain = if position == 0 { text.to_lowercase() } else { text.to_owned() };
        let cue = cue_of(&plain).filter(|_| !is_code);
        let is_filler = is_filler(text) || UNSPACED_FILLER.split_whitespace().any(|filler| filler == text);
        Word { text: text.into(), cue, is_topic: is_code || cue.is_none() && !is_filler, is_code }
    };
    tokens
        .filter(|token| !token.is_empty())
        .enumerate()
        .map(word)
        .filter(|word| !word.text.is_empty())
        .collect()
}

impl Graph {
    /// Answers a question in English or Chinese, or just some names or keywords.
    pub fn ask(&self, question: &str, walk: &Walk, budget: Budget) -> Answer {
        let question = &question[..question.floor_char_boundary(MAX_QUESTION)];
        let words = words_of(question);
        let cue = CUES
            .iter()
            .map(|&(cue, _)| cue)
            .find(|&cue| cue != Cue::Framing && words.iter().any(|word| word.cue == Some(cue)));
        let structural = cue.and_then(|cue| self.structural(cue, &words, walk, budget));
        structural
            .or_else(|| self.definitions(&words, walk, budget))
            .unwrap_or_else(|| self.matches(question, walk, budget))
    }

    fn structural(&self, cue: Cue, words: &[Word], walk: &Walk, budget: Budget) -> Option<Answer> {
        let verb = words.iter().position(|word| word.cue == Some(cue))?;
        let mut topics: Vec<_> = (0..words.len()).filter(|&at| words[at].is_topic).collect();
        if topics.is_empty() {
            // The name is itself a common word, as in "who calls get".
            topics.extend(
                (0..words.len()).rev().find(|&at| at != verb && !self.resolve(&words[at].text).is_empty()),
            );
        }
        let has = |among: &[&str]| words.iter().any(|word| among.contains(&&*word.text));
        let is_path = cue == Cue::Path
            || cue == Cue::Calls && topics.len() == 2 && (topics[0]..topics[1]).contains(&verb);
        if is_path {
            let &[from, to] = &topics[..] else { return None };
            let (sources, targets) = (self.resolve(&words[from].text), self.resolve(&words[to].text));
            let options = PathOptions {
                undirected: has(&["between", "connected", "connects"]),
                ..PathOptions::default()
            };
            let is_meant = !sources.is_empty()
                && !targets.is_empty()
                && (cue == Cue::Path || words[from].is_code && words[to].is_code);
            return is_meant.then(|| self.path_between(&sources, &targets, options, budget));
        }
        let subjects = match self.subject(words, &topics, budget)? {
            Ok(subjects) => subjects,
            Err(miss) => return Some(miss),
        };
        // "X calls", or "called by X", against "calls X" and "X is called".
        let is_passive = words[verb].text.ends_with("ed") || has(&["被"]);
        let is_actor =
            if is_passive { topics[0] > verb && has(&["by", "from", "in", "被"]) } else { topics[0] < verb };
        let is_noun = words[verb].text.ends_with("es")
            || words[verb].text.ends_with("ions")
            || words[verb].text == "子类";
        Some(match cue {
            Cue::Impact => {
                self.impact(&Impact { changed: subjects, depth: walk.depth, ..Impact::default() }, budget)
            }
            Cue::Subtypes if words[verb].text == "实现" && !self[subjects[0]].kind.is_type() => {
                return None;
            }
            Cue::Subtypes if is_actor && !is_noun && !is_passive => self.neighbours_of(&subjects, "", budget),
            Cue::Subtypes => self.subtypes_of(&subjects, budget),
            Cue::Imports => self.neighbours_of(&subjects, "import", budget),
            _ if !self[subjects[0]].kind.is_code() => self.neighbours_of(&subjects, "", budget),
            Cue::Callees => self.callees_of(&subjects, budget),
            Cue::Calls if is_actor && !has(&["site", "sites"]) => self.callees_of(&subjects, budget),
            _ => self.callers_of(&subjects, budget),
        })
    }

    /// The one thing that the topic words name. `None` if they are prose.
    fn subject(
        &self,
        words: &[Word],
        topics: &[usize],
        budget: Budget,
    ) -> Option<Result<Vec<NodeId>, Answer>> {
        let text = |at: usize| &words[at].text;
        let code: Vec<_> = topics.iter().copied().filter(|&at| words[at].is_code).collect();
        let spellings = match *topics {
            [only] => vec![text(only).clone()],
            // "save in Model", "Model's save", "save in models.py"
            [a, b] => [(a, b), (b, a)].map(|(owner, name)| format!("{}::{}", text(owner), text(name))).into(),
            _ => Vec::new(),
        };
        let mut found = match spellings.iter().map(|name| self.resolve(name)).find(|found| !found.is_empty())
        {
            Some(found) => found,
            None => match code[..] {
                [only] => match self.require(text(only), budget) {
                    Ok(found) => found,
                    miss => return Some(miss),
                },
                _ => return None,
            },
        };
        for (hint, kind) in [("function", Kind::Function), ("method", Kind::Method), ("class", Kind::Class)] {
            if words.iter().any(|word| word.text == hint) && found.iter().any(|&node| self[node].kind == kind)
            {
                found.retain(|&node| self[node].kind == kind);
            }
        }
        Some(Ok(found))
    }

    /// Describes the symbols of a question that is nothing but their names.
    fn definitions(&self, words: &[Word], walk: &Walk, budget: Budget) -> Option<Answer> {
        let names: Vec<_> = words.iter().filter(|word| word.is_topic || words.len() == 1).collect();
        let is_name =
            |word: &&Word| word.is_code || word.text.starts_with(char::is_uppercase) || names.len() == 1;
        let is_plain = walk.depth.is_none()
            && walk.contexts.is_empty()
            && words.iter().all(|word| word.cue.is_none_or(|cue| cue == Cue::Framing) || words.len() == 1);
        if !is_plain || !(1..=4).contains(&names.len()) || !names.iter().all(is_name) {
            return None;
        }
        let is_exact = |word: &Word, node: NodeId| {
            word.is_code || self[node].name() == word.text && self[node].kind.is_code() && !self[node].is_test
        };
        let resolve = |word: &&Word| {
            Some(self.resolve(&word.text))
                .filter(|found| found.first().is_some_and(|&node| is_exact(word, node)))
        };
        let subjects: Vec<_> = names.iter().map(resolve).collect::<Option<_>>()?;
        let mut descriptions: Vec<_> =
            subjects.iter().map(|subject| self.description(subject, budget).into_iter()).collect();
        let mut sections: Vec<_> = descriptions.iter_mut().filter_map(Iterator::next).collect();
        if let ([word], [subject]) = (&names[..], &subjects[..]) {
            let hits = self
                .hits(&word.text, walk)
                .into_iter()
                .filter(|hit| !subject.contains(hit) && self[*hit].name() != word.text);
            let similar =
                Section::new("matches", "Also matching:")
                    .listing(hits.take(MAX_HITS / 2), budget, |node| self.summary_row(node));
            sections.extend(descriptions.into_iter().flatten().chain(similar.unless_empty()));
        } else {
            // With several subjects, the most telling list of each is enough.
            sections.extend(descriptions.into_iter().flat_map(|lists| lists.take(2)));
        }
        Some(Answer::new(sections).fit(budget))
    }

    fn hits(&self, question: &str, walk: &Walk) -> Vec<NodeId> {
        let hits = self.ranked(question, MAX_HITS, walk.ranks_all_alike);
        hits.iter().filter(|hit| hit.1 >= RELEVANT * hits[0].1).map(|&(node, _)| node).collect()
    }

    fn matches(&self, question: &str, walk: &Walk, budget: Budget) -> Answer {
        let named = words_of(question)
            .into_iter()
            .filter(|word| word.is_code)
            .flat_map(|word| self.resolve(&word.text).into_iter().take(2));
        let mut seen = FxHashSet::default();
        let hits: Vec<_> =
            named.chain(self.hits(question, walk)).filter(|&node| seen.insert(node)).take(MAX_HITS).collect();
        if hits.is_empty() {
            return self.require(question, budget).err().unwrap_or_else(|| self.describe(question, budget));
        }
        let around = self.surroundings(&hits, walk, budget);
        // One list, so that a cut takes the least important rows whatever they are.
        let all: Vec<_> = hits.iter().chain(&around).copied().collect();
        let row = |position: usize| {
            let row = if position < hits.len() {
                self.summary_row(all[position])
            } else {
                self.row(all[position]).related("nearby:")
            };
            self.with_edges(row, all[position], &all[..position], walk)
        };
        Answer::new([Section::new("matches", "Best matches first:").listing(0..all.len(), budget, row)])
            .fit(budget)
    }

    fn admits(&self, walk: &Walk, edge: &Edge) -> bool {
        let (relation, context) = self.words(edge);
        walk.contexts.is_empty()
            || walk.contexts.iter().any(|wanted| wanted == context || relation.starts_with(wanted.as_str()))
    }

    /// What is near the best hits.
    fn surroundings(&self, hits: &[NodeId], walk: &Walk, budget: Budget) -> Vec<NodeId> {
        let is_asked = walk.depth.is_some() || !walk.contexts.is_empty();
        let (depth, per_node) = if is_asked { (walk.depth.unwrap_or(1).min(6), usize::MAX) } else { (1, 2) };
        let mut pending: VecDeque<_> = hits.iter().take(3).map(|&hit| (hit, 0)).collect();
        let (mut seen, mut around): (FxHashSet<_>, _) = (hits.iter().copied().collect(), Vec::new());
        while let Some((node, distance)) = pending.pop_front().filter(|_| around.len() <= budget.rows()) {
            around.extend((distance > 0).then_some(node));
            let is_followed = |edge: &Edge| {
                self.admits(walk, edge)
                    && (is_asked || edge.relation == Relation::Calls)
                    && (edge.is_use() || is_asked && edge.relation == Relation::Contains)
            };
            let edges = self
                .incoming(node)
                .chain(self.outgoing(node))
                .filter(|(_, edge)| distance < depth && is_followed(edge));
            let next = self.gather(
                edges.filter(|(other, _)| self[*other].file.is_some() && (is_asked || !self[*other].is_test)),
            );
            let next: Vec<_> = next
                .into_iter()
                .filter(|next| seen.insert(next.node))
                .take(per_node)
                .map(|next| (next.node, distance + 1))
                .collect();
            match walk.mode {
                Traversal::Bfs => pending.extend(next),
                Traversal::Dfs => next.into_iter().rev().for_each(|next| pending.push_front(next)),
            }
        }
        around
    }

    fn with_edges(&self, mut row: Row, node: NodeId, above: &[NodeId], walk: &Walk) -> Row {
        let edges =
            self.outgoing(node).map(|edge| (true, edge)).chain(self.incoming(node).map(|edge| (false, edge)));
        for (is_outgoing, (other, edge)) in
            edges.filter(|(_, (other, edge))| above.contains(other) && self.admits(walk, edge))
        {
            let word = if edge.relation == Relation::Calls { "calls" } else { self.words(edge).0 };
            let guess = if edge.confidence == crate::graph::Confidence::Ambiguous { "?" } else { "" };
            let arrow =
                if is_outgoing { format!("--{word}{guess}-->") } else { format!("<--{word}{guess}--") };
            row.edges.push(format!("{arrow} {}", self[other].qualified_name));
        }
        row.edges.sort_unstable();
        row.edges.dedup();
        row
    }
}
