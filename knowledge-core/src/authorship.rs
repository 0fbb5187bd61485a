//! Who wrote what. Pages carry no marker, so two kinds of record in the state folder say it.
//!
//! [`Authored`] has the words that the organizer wrote on a page; all others are the owner's. [`Provenance`]
//! has what the organizer took from one note. Losing either only makes later changes more cautious.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::markdown::Block;
use crate::plan::Plan;
use crate::{statements, store, text};

/// The words that a program wrote on a page.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Authored {
    pub summary: String,
    pub definition: String,
    /// Key points, and every other statement outside the definition.
    pub points: Vec<String>,
    /// The fingerprints of its blocks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<String>,
}

impl Authored {
    pub fn file(page_file: &str) -> String {
        store::state_file(&format!(
            "authored/{:016x}.json",
            text::fingerprint(&[page_file])
        ))
    }

    /// `None` if the organizer has never written on the page.
    pub fn read(plan: &mut Plan<'_>, page_file: &str) -> Option<Self> {
        plan.read_record(&Self::file(page_file)).ok().flatten()
    }

    pub fn write(&self, plan: &mut Plan<'_>, page_file: &str) -> Result<()> {
        plan.discard(&Self::file(page_file))?;
        plan.put_record(&Self::file(page_file), self)
    }

    pub fn statements(&self) -> impl Iterator<Item = &str> {
        let points = self.points.iter().map(String::as_str);
        points
            .chain(statements::passages(&self.definition))
            .map(str::trim)
            .filter(|words| !words.is_empty())
    }

    pub fn has(&self, words: &str) -> bool {
        self.statements().any(|ours| ours == words)
    }

    pub fn has_block(&self, block: &Block) -> bool {
        self.blocks.contains(&fingerprint(&block.text))
    }

    pub fn add_block(&mut self, block: &str) {
        self.blocks.push(fingerprint(block));
    }

    /// Keeps only the statements that `keep` picks.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.points.retain(|point| keep(point));
        let mut sentences: Vec<&str> = statements::passages(&self.definition)
            .into_iter()
            .map(str::trim)
            .collect();
        sentences.retain(|sentence| !sentence.is_empty() && keep(sentence));
        self.definition = sentences.join("\n");
    }

    /// Takes over the record of words that have come to this page. The summary stays.
    pub fn absorb(&mut self, other: Self) {
        self.definition = format!("{}\n{}", self.definition, other.definition);
        self.points.extend(other.points);
        self.blocks.extend(other.blocks);
    }
}

fn fingerprint(block: &str) -> String {
    format!("{:x}", text::fingerprint(&[block]))
}

/// What the organizer took from one note.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Provenance {
    /// The statements, summaries, captions and aliases of the replies, also those that a page already had.
    pub said: Vec<String>,
    /// Its lines in log.md.
    pub logged: Vec<String>,
}

impl Provenance {
    pub const FOLDER: &str = "provenance";

    pub fn file(raw_file: &str) -> String {
        store::state_file(&format!(
            "{}/{:016x}.json",
            Self::FOLDER,
            text::fingerprint(&[raw_file])
        ))
    }

    pub fn read(plan: &mut Plan<'_>, raw_file: &str) -> Self {
        plan.read_record(&Self::file(raw_file))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    /// Adds to a note's record.
    pub fn extend(
        plan: &mut Plan<'_>,
        raw_file: &str,
        said: impl IntoIterator<Item = String>,
        logged: Option<&str>,
    ) -> Result<()> {
        let mut record = Self::read(plan, raw_file);
        record
            .said
            .extend(said.into_iter().filter(|words| !words.is_empty()));
        record.logged.extend(logged.map(text::one_line));
        plan.discard(&Self::file(raw_file))?;
        plan.put_record(&Self::file(raw_file), &record)
    }
}
