//! Merges a proposal into a page's text.
//!
//! What the model leaves out stays. What it calls outdated goes, and only it can call a statement so: two that
//! look alike may both be true. The organizer's own words are simply replaced by their successor. The owner's
//! words, and any that have no successor, are kept in a `%% comment %%`, which neither a reader nor a search sees.

use std::collections::HashSet;

use super::excerpt::{self, Excerpt};
use super::proposal::{Captioned, Proposal, Revision};
use crate::authorship::Authored;
use crate::markdown::{self, Block, BlockKind, Section, front_matter};
use crate::statements::{self, gist, likeness, loose_gist, new_sentences, passages, restates};
use crate::{clock, skeleton, text};

/// A page in the course of a merge.
#[derive(Clone)]
pub(super) struct Merge<'a> {
    pub page: String,
    pub authored: Authored,
    /// What the model saw of the page, if anything.
    pub seen: Option<&'a Excerpt>,
    /// What has been taken off the page as no longer true.
    pub corrected: Vec<Correction>,
    pub remarks: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Correction {
    pub old: String,
    /// The words of `old` that its successor lacks, which make it wrong.
    pub stale_words: Vec<String>,
}

impl Correction {
    fn new(old: &str, new: &str) -> Self {
        let words = |text: &str| -> Vec<String> {
            let spaced = text.replace(|c: char| "`=:|\"'(),".contains(c), " ");
            statements::words(&spaced)
        };
        let kept = words(new);
        let mut stale_words = words(old);
        stale_words.retain(|word| !kept.contains(word));
        // A number is what usually changes, and it is the same in any wording.
        let has_digit = |word: &String| word.contains(|c: char| c.is_ascii_digit());
        if stale_words.iter().any(has_digit) {
            stale_words.retain(has_digit);
        }
        Self {
            old: old.to_owned(),
            stale_words,
        }
    }

    /// Whether a text says what has been corrected.
    pub fn is_repeated_in(&self, text: &str) -> bool {
        let folded = text::fold(text);
        let has_stale_words = self
            .stale_words
            .iter()
            .all(|word| text::find_whole(&folded, word).next().is_some());
        !self.stale_words.is_empty() && has_stale_words || text.contains(&self.old)
    }
}

impl Merge<'_> {
    /// Everything but the blocks.
    pub fn add_prose(&mut self, proposal: &Proposal) {
        let mut known: HashSet<String> = Section::KeyPoints
            .items(&self.page)
            .iter()
            .map(|point| gist(point))
            .collect();
        known.extend(
            self.authored
                .points
                .iter()
                .filter(|point| point.contains('\n'))
                .map(|point| gist(point)),
        );
        // A point that the model saw and that is gone now was removed by the owner meanwhile.
        known.extend(
            self.seen
                .iter()
                .flat_map(|seen| &seen.key_points)
                .map(|point| gist(point)),
        );
        let mut new_points = proposal.points.clone();
        new_points.retain(|point| known.insert(gist(point)));

        self.set_summary(&proposal.summary);
        let defined = self.add_definition(&proposal.definition);
        let successors: Vec<&str> = new_points
            .iter()
            .map(String::as_str)
            .chain(passages(&defined))
            .collect();
        let disputed = self.remove_outdated(proposal, &successors);
        for point in new_points {
            Section::KeyPoints.append(&mut self.page, &point);
            self.authored.points.push(point);
        }
        for supplement in &proposal.supplements {
            if Section::Sources
                .items(&self.page)
                .iter()
                .all(|item| gist(item) != gist(supplement))
            {
                Section::Sources.append(&mut self.page, supplement);
                self.authored.points.push(supplement.clone());
            }
        }
        let conflicts = new_sentences(&proposal.conflicts, &Section::Conflicts.text(&self.page));
        if !conflicts.is_empty() {
            Section::Conflicts.append(&mut self.page, &conflicts);
            self.authored.points.extend(
                passages(&conflicts)
                    .iter()
                    .map(|sentence| sentence.trim().to_owned()),
            );
        }
        for statement in disputed {
            let lead = if statement.contains(text::is_unspaced) {
                "此前的说法："
            } else {
                "Earlier statement: "
            };
            Section::Conflicts.append(&mut self.page, &format!("{lead}{statement}"));
        }
    }

    /// Only a summary of ours that the model saw is replaced, and only by one in the same language.
    fn set_summary(&mut self, new: &str) {
        let current = skeleton::summary(&self.page);
        let was_seen = self.seen.is_some_and(|seen| seen.summary == current);
        let keeps_language = excerpt::is_chinese_page(&self.page)
            .is_none_or(|chinese| chinese == text::is_chinese(new));
        let is_replaceable = was_seen && current == self.authored.summary && keeps_language;
        if !new.is_empty() && (current.is_empty() || is_replaceable) {
            front_matter::set(&mut self.page, "summary", new);
            new.clone_into(&mut self.authored.summary);
        }
    }

    /// Adds the new sentences, each in the place of one of ours that it restates or else at the end. Returns them.
    fn add_definition(&mut self, proposed: &str) -> String {
        let seen = self.seen.map_or("", |seen| &seen.definition);
        let said = format!("{}\n{seen}", Section::Definition.text(&self.page));
        let new = new_sentences(proposed, &said);
        let mut placed = String::new();
        for sentence in passages(&new).into_iter().map(str::trim) {
            let mut present = statements::sentences_in(Section::Definition, &self.page).into_iter();
            let restated = present.find(|old| {
                restates(sentence, &old.words)
                    && seen.contains(&old.words)
                    && self.authored.has(&old.words)
            });
            if let Some(old) = restated {
                let reworded = self.page[old.range.clone()].replacen(&old.words, sentence, 1);
                self.page.replace_range(old.range, &reworded);
                placed.extend([sentence, "\n"]);
            }
        }
        let rest = new_sentences(&new, &placed);
        if !rest.is_empty() {
            Section::Definition.append(&mut self.page, &rest);
        }
        self.authored.definition += &format!("\n{new}");
        new
    }

    /// Removes the statements that the model names as outdated, and returns those that it also says are in dispute.
    fn remove_outdated(&mut self, proposal: &Proposal, successors: &[&str]) -> Vec<String> {
        let repeated: Vec<String> = proposal.statements().map(gist).collect();
        let named: Vec<String> = proposal
            .outdated
            .iter()
            .map(|words| loose_gist(words))
            .filter(|gist| !gist.is_empty())
            .collect();
        let is_named =
            |words: &str| named.contains(&loose_gist(words)) && !repeated.contains(&gist(words));
        let outdated = statements::matching(&self.page, is_named);
        for words in &proposal.outdated {
            let is_found = outdated
                .iter()
                .any(|old| loose_gist(&old.words).contains(&loose_gist(words)));
            if !is_found && !repeated.contains(&gist(words)) {
                self.remarks
                    .push(format!("found no “{}” to replace", text::clip(words, 60)));
            }
        }
        for old in outdated.iter().rev() {
            old.section.remove(&mut self.page, old.range.clone());
        }
        let mut disputed = Vec::new();
        for old in outdated {
            if !proposal.conflicts.is_empty() && old.section != Section::Conflicts {
                disputed.push(old.words);
                continue;
            }
            let has_successor = successors
                .iter()
                .any(|new| likeness(new, &old.words).is_some());
            if !has_successor || !self.authored.has(&old.words) {
                self.keep_in_comment(&old.words);
            }
            self.corrected
                .push(Correction::new(&old.words, &successors.join("\n")));
        }
        disputed
    }

    /// Adds and revises the blocks. `fallback_caption` keeps two lists of steps from running into one.
    pub fn add_blocks(&mut self, proposal: &Proposal, fallback_caption: &str) {
        let mut additions: Vec<&Captioned> = Vec::new();
        for revision in &proposal.revisions {
            if !self.revise(revision) {
                self.remarks.push(
                    "a block was edited during the call, so its new version stands beside it"
                        .into(),
                );
                additions.extend(&revision.new);
            }
        }
        additions.extend(&proposal.blocks);
        if additions.is_empty() {
            return;
        }

        let mut present: HashSet<String> = markdown::blocks(&self.page)
            .iter()
            .map(Block::exact_content)
            .collect();
        let mut paragraphs = Vec::new();
        for Captioned { caption, text } in additions {
            let Some(block) = markdown::blocks(&format!("\n{text}")).into_iter().next() else {
                continue;
            };
            if !present.insert(block.exact_content()) {
                continue;
            }
            let needs_caption = caption.is_empty() && block.kind == BlockKind::Steps;
            let caption = if needs_caption {
                fallback_caption
            } else {
                caption
            };
            if !caption.is_empty() {
                paragraphs.push(caption);
                self.authored.points.push(caption.to_owned());
            }
            paragraphs.push(text);
            self.authored.add_block(text);
        }
        if !paragraphs.is_empty() {
            Section::Details.append(&mut self.page, &paragraphs.join("\n\n"));
        }
    }

    /// Tells whether the block is still on the page as the model saw it.
    fn revise(&mut self, Revision { old, new }: &Revision) -> bool {
        let Some(block) = markdown::blocks(&self.page)
            .into_iter()
            .find(|block| block.text == *old)
        else {
            return false;
        };
        let lead = block.lead(&self.page, 0);
        let has_our_caption = self.authored.has(&self.page[lead.clone()]);
        let is_ours = self.authored.has_block(&block);
        let new_text = new.as_ref().map_or("", |new| &new.text);
        match new {
            Some(new) => {
                let written = block.replacement(&new.text, markdown::line_ending(&self.page));
                self.page.replace_range(block.range, &written);
                if has_our_caption && !new.caption.is_empty() {
                    self.page.replace_range(lead, &new.caption);
                    self.authored.points.push(new.caption.clone());
                }
                if is_ours {
                    self.authored.add_block(&new.text);
                }
            }
            None => {
                let start = if has_our_caption {
                    lead.start
                } else {
                    block.range.start
                };
                let end = self.page.len()
                    - self.page[block.range.end..]
                        .trim_start_matches(['\r', '\n'])
                        .len();
                self.page.replace_range(start..end, "");
            }
        }
        // An inserted step only renumbers the others, and makes nothing that was said untrue.
        let says = |block: &str, line: &str| {
            block
                .lines()
                .any(|other| markdown::without_bullet(other) == markdown::without_bullet(line))
        };
        let lost: Vec<&str> = old.lines().filter(|line| !says(new_text, line)).collect();
        let gained: Vec<&str> = new_text.lines().filter(|line| !says(old, line)).collect();
        if !lost.is_empty() {
            self.corrected
                .push(Correction::new(lost.join("\n").trim(), &gained.join("\n")));
            if !is_ours || new.is_none() {
                self.keep_in_comment(&lost.join("\n"));
            }
        }
        true
    }

    /// Adds a comment of one line at the end of the page.
    fn keep_in_comment(&mut self, words: &str) {
        let quoted = serde_json::Value::from(words)
            .to_string()
            .replace("%%", "%\\u0025")
            .replace("[[", "[\\u005b");
        let lead = markdown::layout_language(&self.page).pick("已被更正", "Replaced");
        let ending = markdown::line_ending(&self.page);
        if !self.page.ends_with('\n') {
            self.page.push_str(ending);
        }
        self.page += &format!("{ending}%% {lead} {}: {quoted} %%{ending}", clock::stamp());
    }

    /// Drops a summary of ours that still has a corrected fact, and the records of words that have gone.
    pub fn finish(&mut self) {
        let summary = skeleton::summary(&self.page);
        let was_rewritten = self.seen.is_some_and(|seen| seen.summary != summary);
        let is_stale = self
            .corrected
            .iter()
            .any(|correction| correction.is_repeated_in(&summary));
        if is_stale && !was_rewritten && summary == self.authored.summary {
            front_matter::set(&mut self.page, "summary", "");
            self.authored.summary.clear();
        }
        if !self.corrected.is_empty() {
            Section::tidy_all(&mut self.page);
        }
        let page = text::one_line(&self.page);
        self.authored
            .retain(|words| page.contains(&text::one_line(words)));
    }
}
