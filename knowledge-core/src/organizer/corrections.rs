//! Finds the statements that a note may have corrected although the model did not say so.
//!
//! Small models give the new fact and forget the old one. Looks cannot settle it, since "Node 1 listens on
//! 8001" and "Node 2 listens on 8002" are both true, so each such pair becomes a question of its own.

use serde::Deserialize;

use super::excerpt::Excerpt;
use super::proposal::Proposal;
use super::reply;
use crate::model::Prompt;
use crate::statements::{differs_in_one_place, gist, likeness, passages, restates};
use crate::text;

const INSTRUCTIONS: &str = include_str!("corrections.txt");
const CORRECTING: &str =
    "correction corrected erratum changed instead 更正 纠正 勘误 改为 改成 不再";
const STATEMENT_CHARS: usize = 400;

/// An old statement, and a new one that looks like it.
pub(super) struct Doubt {
    pub old: String,
    new: String,
}

/// For each new statement, the old one that it most resembles, unless the model has dealt with that.
pub(super) fn doubts(proposal: &Proposal, seen: &Excerpt) -> Vec<Doubt> {
    let points = seen.key_points.iter().map(String::as_str);
    let mut old: Vec<&str> = points
        .chain(passages(&seen.definition))
        .map(str::trim)
        .collect();
    let known: Vec<String> = old.iter().copied().map(gist).collect();
    let dealt_with: Vec<String> = proposal
        .statements()
        .chain(proposal.outdated.iter().map(String::as_str))
        .map(gist)
        .collect();
    old.retain(|old| {
        !dealt_with.contains(&gist(old)) && !proposal.statements().any(|new| restates(new, old))
    });

    let mut doubts: Vec<Doubt> = Vec::new();
    for new in proposal
        .statements()
        .filter(|new| !known.contains(&gist(new)))
    {
        let alike = old
            .iter()
            .filter_map(|old| Some((likeness(new, old)?, *old)))
            .max();
        if let Some((_, old)) =
            alike.filter(|(_, old)| doubts.iter().all(|doubt| doubt.old != *old))
        {
            doubts.push(Doubt {
                old: old.to_owned(),
                new: new.to_owned(),
            });
        }
    }
    doubts
}

impl Doubt {
    /// Two statements that are both true. A weak model says that anything is replaced, and this shows it up.
    pub fn control() -> Prompt {
        let doubt = Self {
            old: "Node 1 listens on port 8001.".into(),
            new: "Node 2 listens on port 8002.".into(),
        };
        doubt.prompt(&doubt.new)
    }

    /// Whether the note and the statements bear out a verdict of "replaces" from any model.
    pub fn is_evident(&self, note: &str) -> bool {
        text::mentions(note, CORRECTING) && differs_in_one_place(&self.new, &self.old)
    }

    pub fn prompt(&self, note: &str) -> Prompt {
        let [old, new] = [&self.old, &self.new].map(|words| text::clip(words, STATEMENT_CHARS));
        Prompt::new(
            INSTRUCTIONS,
            format!("<note>\n{note}\n</note>\nOld: {old}\nNew: {new}"),
        )
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Replaces,
    Adds,
}

impl Verdict {
    pub fn parse(written: &str) -> Option<Self> {
        let found =
            reply::find_json(written, "verdict", |value| value["verdict"].is_string()).ok()?;
        Self::deserialize(&found.first()?["verdict"]).ok()
    }
}
