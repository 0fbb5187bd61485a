//! Merges a proposal into a page's text.
//!
//! What the model leaves out stays. Words are replaced only if a program wrote them and the model saw
//! them. Anything else that the model calls outdated moves under the contradictions heading.

use std::collections::HashSet;
use std::ops::Range;

use super::prompt::Excerpt;
use super::reply::Proposal;
use crate::draft::Authored;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::search::query_terms;
use crate::text;

/// Words by which a note announces that it corrects something.
const CORRECTION_CUES: &str = "更正 纠正 订正 改为 改成 改到 不是 其实 不再 有误 错了 \
    correction corrected actually changed instead wrong longer now not";

pub(super) struct Merge<'a> {
    pub proposal: &'a Proposal,
    /// What the model saw of the page, if anything.
    pub seen: Option<&'a Excerpt>,
    pub note: &'a str,
}

/// Takes out what a save put in as a stopgap, where it is unedited and `proposal` has something better.
pub(super) fn clear_draft(page: &mut String, draft: &Authored, proposal: Option<&Proposal>) {
    if proposal.is_none_or(|new| !new.summary.is_empty()) && summary(page) == draft.summary {
        front_matter::set(page, "summary", "");
    }
    if proposal.is_none_or(|new| !new.definition.is_empty())
        && let Some(range) = Section::Definition.find(page, &draft.definition)
    {
        Section::Definition.remove(page, range);
    }
    if proposal.is_none_or(|new| !new.points.is_empty() || !new.definition.is_empty()) {
        for point in &draft.points {
            if let Some(range) = Section::KeyPoints.find(page, &format!("- {point}")) {
                Section::KeyPoints.remove(page, range);
            }
        }
    }
}

pub(super) fn summary(page: &str) -> String {
    FrontMatter::of(page).text("summary").unwrap_or_default()
}

impl Merge<'_> {
    pub fn apply(&self, page: &mut String, authored: &mut Authored) {
        let present = Section::KeyPoints.items(page);
        // A point that the model saw and that is gone now was removed by the user meanwhile.
        let mut known: HashSet<String> = present
            .iter()
            .chain(self.seen.iter().flat_map(|seen| &seen.key_points))
            .map(|point| gist(point))
            .collect();
        let mut new_points = self.proposal.points.clone();
        new_points.retain(|point| known.insert(gist(point)));

        self.merge_summary(page, authored);
        self.merge_definition(page, authored);
        let disputed = self.retire_outdated(page, authored, &new_points);
        for point in new_points {
            Section::KeyPoints.append(page, &point);
            authored.points.push(point);
        }
        for supplement in &self.proposal.supplements {
            if !Section::Sources.items(page).iter().any(|item| gist(item) == gist(supplement)) {
                Section::Sources.append(page, supplement);
            }
        }
        let conflicts = new_sentences(&self.proposal.conflicts, &Section::Conflicts.text(page));
        if !conflicts.is_empty() {
            Section::Conflicts.append(page, &conflicts);
        }
        for statement in disputed {
            let lead = if statement.contains(text::is_unspaced) {
                "此前的说法："
            } else {
                "Earlier statement: "
            };
            Section::Conflicts.append(page, &format!("{lead}{statement}"));
        }
    }

    fn merge_summary(&self, page: &mut String, authored: &mut Authored) {
        let current = summary(page);
        let was_seen = self.seen.is_some_and(|seen| seen.summary == current);
        if !self.proposal.summary.is_empty()
            && (current.is_empty() || was_seen && current == authored.summary)
        {
            front_matter::set(page, "summary", &self.proposal.summary);
            authored.summary.clone_from(&self.proposal.summary);
        }
    }

    fn merge_definition(&self, page: &mut String, authored: &mut Authored) {
        let was_seen = self.seen.is_some_and(|seen| seen.definition.contains(&authored.definition));
        let replaceable = Section::Definition.find(page, &authored.definition).filter(|_| was_seen);
        let mut others = page.clone();
        if let Some(range) = replaceable.clone() {
            Section::Definition.remove(&mut others, range);
        }
        let mut said = Section::Definition.text(&others);
        if let Some(seen) = self.seen.filter(|_| replaceable.is_none()) {
            said.extend(["\n", &seen.definition]);
        }
        let new = new_sentences(&self.proposal.definition, &said);
        if !new.is_empty() && (replaceable.is_none() || new != authored.definition) {
            *page = others;
            Section::Definition.append(page, &new);
            authored.definition = new;
        }
    }

    /// Removes the statements that the note supersedes, and returns those that must stay on record.
    fn retire_outdated(
        &self,
        page: &mut String,
        authored: &mut Authored,
        new_points: &[String],
    ) -> Vec<String> {
        let restated: Vec<String> = self
            .proposal
            .points
            .iter()
            .map(String::as_str)
            .chain(text::sentences(&self.proposal.definition))
            .map(gist)
            .collect();
        let mut candidates = statements(page);
        candidates.retain(|old| !restated.contains(&gist(&old.words)));
        let outdated = match &self.proposal.outdated {
            Some(named) => named.iter().map(|words| gist(words)).collect(),
            None => self.implied_corrections(&candidates, new_points),
        };
        candidates.retain(|old| outdated.contains(&gist(&old.words)));

        let mut disputed = Vec::new();
        candidates.sort_by_key(|old| std::cmp::Reverse(old.range.start));
        for old in candidates {
            old.section.remove(page, old.range);
            let is_ours = authored.points.contains(&old.words) || authored.definition.contains(&old.words);
            authored.points.retain(|point| *point != old.words);
            let has_successor = match self.proposal.outdated {
                Some(_) => !new_points.is_empty(),
                None => new_points.iter().any(|new| likeness(new, &old.words) == 1.0),
            };
            let is_replaced = is_ours && has_successor && self.proposal.conflicts.is_empty();
            if !is_replaced && !disputed.contains(&old.words) {
                disputed.insert(0, old.words);
            }
        }
        disputed
    }

    /// For a model that names nothing as outdated: if the note reads as a correction, each new point
    /// supersedes the statement that it most nearly repeats.
    fn implied_corrections(&self, candidates: &[Statement], new_points: &[String]) -> Vec<String> {
        if self.proposal.conflicts.is_empty() && !text::mentions(self.note, CORRECTION_CUES) {
            return Vec::new();
        }
        let was_seen = |old: &&Statement| {
            self.seen.is_some_and(|seen| {
                seen.key_points.contains(&old.words) || seen.definition.contains(&old.words)
            })
        };
        let superseded = new_points.iter().flat_map(|new| {
            [Section::KeyPoints, Section::Definition].into_iter().filter_map(|section| {
                let here = candidates.iter().filter(|old| old.section == section).filter(was_seen);
                let scored =
                    here.map(|old| (likeness(new, &old.words), old)).filter(|(score, _)| *score >= 0.7);
                scored.max_by(|a, b| a.0.total_cmp(&b.0))
            })
        });
        superseded.map(|(_, old)| gist(&old.words)).collect()
    }
}

/// A key point, or a sentence of the definition.
struct Statement {
    section: Section,
    words: String,
    range: Range<usize>,
}

fn statements(page: &str) -> Vec<Statement> {
    let mut found = Vec::new();
    for (line, range) in Section::KeyPoints.lines(page) {
        found.push(Statement {
            section: Section::KeyPoints,
            words: markdown::without_bullet(line).to_owned(),
            range,
        });
    }
    for (line, whole) in Section::Definition.lines(page) {
        let past_spaces = |at: usize| page.len() - page[at..].trim_start_matches(' ').len();
        let mut start = whole.start;
        for sentence in text::sentences(line) {
            let end = start + sentence.len();
            let range = if sentence == line { whole.clone() } else { past_spaces(start)..past_spaces(end) };
            found.push(Statement { section: Section::Definition, words: sentence.trim().to_owned(), range });
            start = end;
        }
    }
    found.retain(|statement| !gist(&statement.words).is_empty());
    found
}

/// The form in which statements are compared: without markup, case, spaces or a closing mark.
fn gist(statement: &str) -> String {
    text::title_key(&markdown::plain_line(statement))
        .trim_end_matches(['。', '.', '！', '!', '；', ';'])
        .to_owned()
}

/// The share of terms that two statements have in common, numbers aside.
fn likeness(a: &str, b: &str) -> f32 {
    let terms =
        |words: &str| query_terms(&markdown::plain_line(words).replace(|c: char| c.is_ascii_digit(), ""));
    let (a, b) = (terms(a), terms(b));
    2.0 * a.iter().filter(|term| b.contains(term)).count() as f32 / (a.len() + b.len()).max(1) as f32
}

/// `proposed` without the sentences that `present` already has.
fn new_sentences(proposed: &str, present: &str) -> String {
    let known: Vec<String> = text::sentences(present).map(gist).filter(|gist| !gist.is_empty()).collect();
    let is_new = |sentence: &&str| !known.contains(&gist(sentence));
    if !text::sentences(proposed).filter(is_new).any(|sentence| !gist(sentence).is_empty()) {
        return String::new();
    }
    // Code is kept whole: a line that it shares with the page is no repetition.
    let has_code = proposed.contains("```") || proposed.contains("~~~");
    text::sentences(proposed)
        .filter(|sentence| has_code || is_new(sentence))
        .collect::<String>()
        .trim()
        .to_owned()
}
