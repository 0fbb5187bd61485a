//! Merges a proposal into a page's text.
//!
//! What the model leaves out stays. Words are replaced only if a program wrote them and the model saw
//! them, and only by words like them. Anything else that the model calls outdated moves under the
//! contradictions heading. Only the model can call a statement outdated: two that look alike may both be true.

use std::collections::HashSet;

use super::prompt::Excerpt;
use super::reply::Proposal;
use super::statements::{self, gist, likeness, new_sentences, passages, restates};
use crate::draft::Authored;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::text;

pub(super) struct Merge<'a> {
    pub proposal: &'a Proposal,
    /// What the model saw of the page, if anything.
    pub seen: Option<&'a Excerpt>,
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
            if let Some(range) = Section::KeyPoints.find(page, &format!("- {point}"))
                && markdown::item_at(&markdown::list_items(page), range.start)
                    == Some(range.clone())
            {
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
        let defined = self.merge_definition(page, authored);
        let news: Vec<&str> = new_points
            .iter()
            .map(String::as_str)
            .chain(passages(&defined))
            .collect();
        let disputed = self.retire_outdated(page, authored, &news);
        for point in new_points {
            Section::KeyPoints.append(page, &point);
            authored.points.push(point);
        }
        for supplement in &self.proposal.supplements {
            if !Section::Sources
                .items(page)
                .iter()
                .any(|item| gist(item) == gist(supplement))
            {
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

    /// Adds the new sentences, each in the place of one of ours that it restates or else at the end.
    /// Returns them.
    fn merge_definition(&self, page: &mut String, authored: &mut Authored) -> String {
        let seen = self.seen.map_or("", |seen| &seen.definition);
        let said = format!("{}\n{seen}", Section::Definition.text(page));
        let new = new_sentences(&self.proposal.definition, &said);
        let mut placed = String::new();
        for sentence in passages(&new).into_iter().map(str::trim) {
            let restated = statements::of_definition(page).into_iter().find(|old| {
                restates(sentence, &old.words)
                    && seen.contains(&old.words)
                    && wrote(authored, &old.words)
            });
            if let Some(old) = restated {
                let reworded = page[old.range.clone()].replacen(&old.words, sentence, 1);
                page.replace_range(old.range, &reworded);
                placed.extend([sentence, "\n"]);
            }
        }
        let rest = new_sentences(&new, &placed);
        if !rest.is_empty() {
            Section::Definition.append(page, &rest);
        }
        let (present, written) = (
            Section::Definition.text(page),
            format!("{}\n{new}", authored.definition),
        );
        let mut ours: Vec<&str> = passages(&written).into_iter().map(str::trim).collect();
        ours.retain(|sentence| !sentence.is_empty() && present.contains(sentence));
        authored.definition = ours.join("\n");
        new
    }

    /// Removes the statements that the model names as outdated, and returns those that must stay on record.
    fn retire_outdated(
        &self,
        page: &mut String,
        authored: &mut Authored,
        news: &[&str],
    ) -> Vec<String> {
        let Proposal {
            outdated,
            superseded,
            conflicts,
            ..
        } = self.proposal;
        let repeated: Vec<String> = self.proposal.statements().map(gist).collect();
        let mut outdated: Vec<String> = outdated
            .iter()
            .chain(superseded)
            .map(|words| gist(words))
            .collect();
        outdated.retain(|named| !repeated.contains(named));

        let mut disputed = Vec::new();
        for old in statements::named(page, &outdated).into_iter().rev() {
            old.section.remove(page, old.range);
            let is_replaced = wrote(authored, &old.words)
                && conflicts.is_empty()
                && !superseded.contains(&old.words)
                && news.iter().any(|new| likeness(new, &old.words).is_some());
            authored.points.retain(|point| *point != old.words);
            if !is_replaced && !disputed.contains(&old.words) {
                disputed.insert(0, old.words);
            }
        }
        disputed
    }
}

fn wrote(authored: &Authored, words: &str) -> bool {
    let points = authored.points.iter().map(String::as_str);
    points
        .chain(passages(&authored.definition))
        .any(|ours| ours.trim() == words)
}
