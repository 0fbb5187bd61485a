//! Answers a question in words: as the query that it asks for if it names one, and else by search.

use crate::graph::Direction;

use super::answer::{Answer, Budget, Section, within_limit};
use super::matches::MAX_HITS;
use super::phrasing::{CUES, Cue, MAX_LOOKUPS, Word, words_of};
use super::{Impact, PathOptions, Walk};
use crate::graph::{Graph, Kind, NodeId};

fn has(words: &[Word], among: &[&str]) -> bool {
    words.iter().any(|word| {
        among
            .iter()
            .any(|wanted| wanted.eq_ignore_ascii_case(&word.text))
    })
}

impl Graph {
    /// Answers a question in English or Chinese, or just some names or keywords.
    pub fn ask(&self, question: &str, walk: &Walk, budget: Budget) -> Answer {
        if let Err(refusal) = within_limit(question, "question", budget) {
            return refusal;
        }
        let words = words_of(question);
        let structural = CUES
            .iter()
            .find_map(|&(cue, _)| self.structural(cue, &words, walk, budget));
        structural
            .or_else(|| self.definitions(&words, walk, budget))
            .unwrap_or_else(|| self.matches(question, walk, budget))
    }

    fn structural(&self, cue: Cue, words: &[Word], walk: &Walk, budget: Budget) -> Option<Answer> {
        let verb = words.iter().position(|word| word.cue == Some(cue))?;
        let mut topics: Vec<_> = (0..words.len()).filter(|&at| words[at].is_topic).collect();
        let around_verb = matches!(topics[..], [from, to] if (from..to).contains(&verb) && words[from].is_code && words[to].is_code);
        match cue {
            Cue::Framing => return None,
            Cue::Overview => {
                let is_general = topics
                    .iter()
                    .all(|&at| matches!(&*words[at].text, "main" | "overall" | "key"));
                return is_general.then(|| self.overview(budget));
            }
            Cue::Path => return self.path_of(words, &topics, budget),
            Cue::Calls if around_verb => return self.path_of(words, &topics, budget),
            _ if topics.is_empty() => {
                // The name is itself a common word, as in "who calls get".
                topics.extend(
                    (verb + 1..words.len())
                        .rev()
                        .take(MAX_LOOKUPS)
                        .find(|&at| !self.resolve(&words[at].text).is_empty()),
                );
            }
            _ => {}
        }
        let (position, subjects) = match self.subject(words, &topics, budget)? {
            Ok(subject) => subject,
            Err(miss) => {
                return (!matches!(cue, Cue::Makes | Cue::Members | Cue::Supertypes))
                    .then_some(miss);
            }
        };
        // "X calls", or "called by X", against "calls X" and "X is called".
        let (verb_text, kind) = (&*words[verb].text, self[subjects[0]].kind);
        let is_passive = verb_text.ends_with("ed") || has(words, &["被"]);
        let is_actor = if is_passive {
            position > verb && has(words, &["by", "from", "in", "被"])
        } else {
            position < verb
        };
        let is_noun =
            verb_text.ends_with("sses") || verb_text.ends_with("ions") || verb_text == "子类";
        Some(match cue {
            Cue::Impact => self.impact(
                &Impact {
                    changed: subjects,
                    depth: walk.depth,
                    ..Impact::default()
                },
                budget,
            ),
            Cue::Makes | Cue::Members | Cue::Supertypes if !kind.is_type() => return None,
            Cue::Makes => self.callers_of(&subjects, budget),
            Cue::Members => self.neighbours_of(&subjects, "method", budget),
            Cue::Subtypes if verb_text == "实现" && !kind.is_type() => return None,
            Cue::Subtypes if is_actor && !is_noun && !is_passive => {
                self.lineage_of(&subjects, Direction::Outgoing, budget)
            }
            Cue::Supertypes => self.lineage_of(&subjects, Direction::Outgoing, budget),
            Cue::Subtypes => self.lineage_of(&subjects, Direction::Incoming, budget),
            Cue::Imports => self.neighbours_of(&subjects, "import", budget),
            _ if !kind.is_code() => self.neighbours_of(&subjects, "", budget),
            Cue::Callees => self.callees_of(&subjects, budget),
            // "the calls that X makes", but not "who makes calls to X"
            Cue::Calls if has(words, &["make", "makes", "made"]) && !has(words, &["to"]) => {
                self.callees_of(&subjects, budget)
            }
            Cue::Calls if is_actor && !has(words, &["site", "sites"]) => {
                self.callees_of(&subjects, budget)
            }
            _ => self.callers_of(&subjects, budget),
        })
    }

    fn path_of(&self, words: &[Word], topics: &[usize], budget: Budget) -> Option<Answer> {
        let &[from, to] = topics else { return None };
        let [sources, targets] = [from, to].map(|end| self.resolve(&words[end].text));
        let options = PathOptions {
            undirected: has(words, &["between", "connected", "connects"]),
            ..PathOptions::default()
        };
        (!sources.is_empty() && !targets.is_empty())
            .then(|| self.path_between(&sources, &targets, options, budget))
    }

    /// The one thing that the topic words name, and where in the question it stands. `None` if they are prose.
    fn subject(
        &self,
        words: &[Word],
        topics: &[usize],
        budget: Budget,
    ) -> Option<Result<(usize, Vec<NodeId>), Answer>> {
        let text = |at: usize| &words[at].text;
        let spellings = match *topics {
            [only] => vec![(only, text(only).clone())],
            // "save in Model", "Model's save", "save in models.py"
            [a, b] => [(a, b), (b, a)]
                .map(|(owner, name)| (name, format!("{}::{}", text(owner), text(name))))
                .into(),
            _ => Vec::new(),
        };
        let is_name = |&at: &usize| {
            let is_capital = at > 0
                && text(at).starts_with(char::is_uppercase)
                && !self.resolve(text(at)).is_empty();
            words[at].is_code || is_capital || topics.len() == 1 && has(words, &["who", "谁"])
        };
        let resolved = spellings
            .iter()
            .map(|(at, name)| (*at, self.resolve(name)))
            .find(|(_, found)| !found.is_empty());
        let (position, mut found) = match resolved {
            Some(resolved) => resolved,
            // With many more words, the name is only a part of what is asked.
            None if topics.len() > 3 => return None,
            None => match topics.iter().copied().filter(is_name).collect::<Vec<_>>()[..] {
                [only] => match self.require(text(only), budget) {
                    Ok(found) => (only, found),
                    Err(miss) => return Some(Err(miss)),
                },
                _ => return None,
            },
        };
        for (hint, kind) in [
            ("function", Kind::Function),
            ("method", Kind::Method),
            ("class", Kind::Class),
        ] {
            if has(words, &[hint]) && found.iter().any(|&node| self[node].kind == kind) {
                found.retain(|&node| self[node].kind == kind);
            }
        }
        Some(Ok((position, found)))
    }

    /// Describes the symbols of a question that is nothing but their names.
    fn definitions(&self, words: &[Word], walk: &Walk, budget: Budget) -> Option<Answer> {
        let names: Vec<_> = words
            .iter()
            .filter(|word| word.is_topic || words.len() == 1)
            .collect();
        let is_name = |word: &&Word| {
            word.is_code || word.text.starts_with(char::is_uppercase) || names.len() == 1
        };
        let is_plain = walk.depth.is_none()
            && walk.contexts.is_empty()
            && words
                .iter()
                .all(|word| word.cue.is_none_or(|cue| cue == Cue::Framing) || words.len() == 1);
        if !is_plain || !(1..=4).contains(&names.len()) || !names.iter().all(is_name) {
            return None;
        }
        let is_exact = |word: &Word, node: NodeId| {
            word.is_code
                || self[node].name() == word.text
                    && self[node].kind.is_code()
                    && !self[node].is_test
        };
        let resolve = |word: &&Word| {
            Some(self.resolve(&word.text))
                .filter(|found| found.first().is_some_and(|&node| is_exact(word, node)))
        };
        let subjects: Vec<_> = names.iter().map(resolve).collect::<Option<_>>()?;
        let mut descriptions: Vec<_> = subjects
            .iter()
            .map(|subject| self.description(subject, budget).into_iter())
            .collect();
        let mut sections: Vec<_> = descriptions.iter_mut().filter_map(Iterator::next).collect();
        if let ([word], [subject]) = (&names[..], &subjects[..]) {
            let hits = self
                .hits(&word.text, walk)
                .into_iter()
                .filter(|hit| !subject.contains(hit) && self[*hit].name() != word.text);
            let similar = Section::new("matches", "Also matching:").listing(
                hits.take(MAX_HITS / 2),
                budget,
                |node| self.summary_row(node),
            );
            sections.extend(
                descriptions
                    .into_iter()
                    .flatten()
                    .chain(similar.unless_empty()),
            );
        } else {
            // With several subjects, the most telling list of each is enough.
            sections.extend(descriptions.into_iter().flat_map(|lists| lists.take(2)));
        }
        Some(Answer::new(sections).fit(budget))
    }
}
