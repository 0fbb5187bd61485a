//! What the model sees of one page. It can correct only this.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::material::abridged;
use crate::catalog::Note;
use crate::id::PageId;
use crate::markdown::{self, Section};
use crate::{skeleton, statements, text};

/// Small models copy empty fields, so none is sent.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Excerpt {
    pub path: PageId,
    pub title: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<String>,
    category: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub draft: bool,
    /// Given only where the page's language is not the note's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    write_in: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub definition: String,
    /// With any other list items that say something, such as those among the sources.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key_points: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<ShownBlock>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    conflicts: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ShownBlock {
    /// `P1`, `P2` and so on, across all the pages of a prompt.
    pub block: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    caption: String,
    text: String,
    /// All of it, where `text` may be only its opening.
    #[serde(skip)]
    pub whole: String,
}

impl Excerpt {
    /// Up to about `tokens` of a page. Where it has more, the points and blocks most like `part` are chosen.
    /// `numbered` counts the blocks shown so far.
    pub fn of(note: &Note, page: &str, part: &str, tokens: usize, numbered: &mut usize) -> Self {
        let prose = markdown::without_comments(&markdown::without_blocks(page)).into_owned();
        let clipped =
            |words: &str, share: usize| text::clip(words, chars_in(words, tokens / share));
        let mut points = Section::KeyPoints.items(&prose);
        points.extend(
            Section::Sources
                .items(&prose)
                .into_iter()
                .filter(|item| !statements::is_citation(item)),
        );
        let definition = Section::Definition.text(&prose);
        let write_in = match (
            is_chinese_page(page),
            text::is_chinese(&markdown::prose(part)),
        ) {
            (Some(true), false) => "Chinese",
            (Some(false), true) => "this page's language, not Chinese",
            _ => "",
        };
        let mut excerpt = Self {
            path: note.page_id(),
            title: note.title.clone(),
            aliases: note
                .aliases
                .iter()
                .take(8)
                .map(|alias| text::clip(alias, 60))
                .collect(),
            category: note
                .category
                .name_in(crate::language::Language::English)
                .to_owned(),
            draft: false,
            write_in: write_in.to_owned(),
            summary: text::clip(&skeleton::summary(page), 300),
            definition: clipped(&definition, 4),
            key_points: Vec::new(),
            blocks: Vec::new(),
            conflicts: clipped(&Section::Conflicts.text(&prose), 8),
        };

        let mut blocks = Vec::new();
        let mut since = 0;
        for block in markdown::blocks(page) {
            let lead = &page[block.lead(page, since)];
            since = block.range.end;
            blocks.push(ShownBlock {
                block: String::new(),
                caption: if lead.starts_with("## ") || lead.contains("%%") {
                    String::new()
                } else {
                    text::clip(lead, 120)
                },
                text: abridged(&block.text, chars_in(&block.text, tokens / 2)),
                whole: block.text,
            });
        }
        let texts = points.iter().cloned().chain(
            blocks
                .iter()
                .map(|block| format!("{} {}", block.caption, block.text)),
        );
        let room = tokens.saturating_sub(text::tokens(&excerpt.line()));
        let mut chosen = most_relevant(&texts.collect::<Vec<_>>(), part, room).into_iter();
        points.retain(|_| chosen.next() == Some(true));
        blocks.retain(|_| chosen.next() == Some(true));
        for block in &mut blocks {
            *numbered += 1;
            block.block = format!("P{numbered}");
        }
        excerpt.key_points = points;
        excerpt.blocks = blocks;
        excerpt
    }

    /// As it stands in the prompt.
    pub fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

/// Whether a page's statements are in Chinese. `None` if it has none yet.
pub(super) fn is_chinese_page(page: &str) -> Option<bool> {
    let said = [
        skeleton::summary(page),
        Section::Definition.text(page),
        Section::KeyPoints.text(page),
    ]
    .join("\n");
    (!said.trim().is_empty()).then(|| text::is_chinese(&markdown::prose(&said)))
}

/// How many characters of a text like this one make so many tokens.
pub(super) fn chars_in(sample: &str, tokens: usize) -> usize {
    tokens.saturating_mul(sample.chars().count() + 1) / (text::tokens(sample) + 1)
}

/// Which of the texts to show within `room` tokens. Of two that are equally like the note, the later is the
/// likelier to be corrected.
fn most_relevant(texts: &[String], part: &str, mut room: usize) -> Vec<bool> {
    const PUNCTUATION: usize = 6;
    let in_note: HashSet<String> = statements::words(part).into_iter().collect();
    let mut order: Vec<usize> = (0..texts.len()).collect();
    order.sort_by_cached_key(|&at| {
        let words: HashSet<String> = statements::words(&texts[at]).into_iter().collect();
        (
            100 * words.intersection(&in_note).count() / (words.len() + 4),
            at,
        )
    });
    let mut chosen = vec![false; texts.len()];
    for at in order.into_iter().rev() {
        if let Some(left) = room.checked_sub(text::tokens(&texts[at]) + PUNCTUATION) {
            room = left;
            chosen[at] = true;
        }
    }
    chosen
}
