//! Makes a model's Markdown fit to go on a page: no invented link, and nothing that breaks the sections.

use std::collections::HashSet;
use std::ops::Range;

use super::reply::Proposal;
use crate::catalog::Catalog;
use crate::markdown::{self, Link, MAX_NESTING, Section, Syntax, front_matter};
use crate::{names, text};

/// What a proposal's links are checked against.
pub(super) struct Evidence<'a> {
    pub catalog: &'a Catalog,
    /// The page's file and its text so far.
    pub file: &'a str,
    pub page: &'a str,
    /// The saved text.
    pub note: &'a str,
}

impl Evidence<'_> {
    pub fn vet(&self, proposal: &Proposal) -> Proposal {
        let line = |written: &String| {
            let line = self.without_invented_links(&text::one_line(&without_headings(written)));
            // After a bullet, these would open a block of their own.
            let line = if line.starts_with('#') || line.starts_with("```") {
                markdown::inert(&line)
            } else {
                line
            };
            Some(line).filter(|line| !line.is_empty())
        };
        // The library cites the note itself, so any citation is a repeat or an invention.
        let is_citation = |item: &String| {
            item.contains("资料/")
                || markdown::links(item).iter().any(|link| {
                    self.vetted(link)
                        .is_some_and(|kept| !kept.starts_with("[["))
                })
                || !self.invented_addresses(item).is_empty()
        };
        Proposal {
            // In front matter, double brackets between quotes are a link.
            summary: self
                .without_invented_addresses(&proposal.summary)
                .replace("[[", "[ ["),
            definition: self.block(&proposal.definition),
            conflicts: self.block(&proposal.conflicts),
            points: proposal.points.iter().filter_map(line).collect(),
            supplements: proposal
                .supplements
                .iter()
                .filter(|item| !is_citation(item))
                .filter_map(line)
                .collect(),
            ..proposal.clone()
        }
    }

    /// Whether the page has kept its front matter and headings and gained no invented link. Pieces that are each sound can
    /// still combine with one another, or with the page, into something else.
    pub fn allows(&self, merged: &str) -> bool {
        let own_headings = |page| {
            let headings = markdown::headings(page).map(|heading| heading.words);
            headings.partition::<Vec<_>, _>(|words| Section::is_heading(words))
        };
        let ((sections, others), (sections_now, others_now)) =
            (own_headings(self.page), own_headings(merged));
        let had: HashSet<String> = markdown::links(self.page)
            .into_iter()
            .map(|link| link.target)
            .collect();
        // A rule would close a block that was left open, and so take in all above it. A summary adds one line.
        let front_lines = |page: &str| page[..front_matter::body_start(page)].lines().count();
        front_lines(merged) <= front_lines(self.page) + 1
            && others == others_now
            && sections
                .iter()
                .all(|section| sections_now.contains(section))
            && markdown::links(merged)
                .iter()
                .all(|link| had.contains(&link.target) || self.vetted(link).is_none())
    }

    fn block(&self, written: &str) -> String {
        let block = self.without_invented_links(without_headings(written).trim());
        // An unclosed fence or comment would swallow the sections below.
        let is_closed = markdown::headings(&format!("\n{block}\n\n## next\n")).count() == 1;
        if is_closed {
            block
        } else {
            markdown::inert(&text::one_line(&block))
        }
    }

    /// HTML becomes text as well, since a tag is one more way to write a link.
    fn without_invented_links(&self, written: &str) -> String {
        let mut vetted = written.to_owned();
        // A label that replaces its link can hold an image.
        for _ in 0..MAX_NESTING {
            let links = markdown::links(&vetted).into_iter();
            let edits = links.filter_map(|link| Some((link.range.clone(), self.vetted(&link)?)));
            let tags = markdown::tag_starts(&vetted).map(|at| (at..at, "\\".to_owned()));
            let edits: Vec<_> = edits.chain(tags).collect();
            if edits.is_empty() {
                return self.without_invented_addresses(&vetted);
            }
            vetted = markdown::splice(&vetted, edits);
        }
        markdown::inert(&text::one_line(&self.without_invented_addresses(&vetted)))
    }

    /// What must replace the link, if anything.
    fn vetted(&self, link: &Link) -> Option<String> {
        let words = || {
            link.label
                .clone()
                .unwrap_or_else(|| link.words().to_owned())
        };
        if link.syntax == Syntax::Url {
            return (!self.is_known(&link.target)).then(|| link.label.clone().unwrap_or_default());
        }
        match self.catalog.resolve(self.file, &link.target) {
            Some(slot)
                if self.catalog[slot].is_raw() && !self.page.contains(self.catalog[slot].id()) =>
            {
                Some(words())
            }
            Some(slot) if self.catalog.resolve_by_path(self.file, &link.target) == Some(slot) => {
                None
            }
            // Obsidian does not follow a link by title.
            Some(slot) => Some(names::wikilink(self.catalog[slot].id(), &words())),
            None => Some(words()),
        }
    }

    fn is_known(&self, address: &str) -> bool {
        self.note.contains(address) || self.page.contains(address)
    }

    fn without_invented_addresses(&self, written: &str) -> String {
        let edits = self
            .invented_addresses(written)
            .into_iter()
            .map(|range| (range, "…".to_owned()));
        markdown::splice(written, edits.collect())
    }

    /// The addresses in running text, which Obsidian makes links of, that neither the note nor the page has.
    fn invented_addresses(&self, written: &str) -> Vec<Range<usize>> {
        let mut internal = markdown::links(written);
        internal.retain(|link| link.syntax != Syntax::Url);
        let lower = written.to_ascii_lowercase();
        let marks = lower
            .match_indices("://")
            .chain(lower.match_indices("www."));
        let invented = marks.filter_map(|(at, mark)| {
            let start = written[..at]
                .trim_end_matches(|c: char| c.is_ascii_alphabetic())
                .len();
            let host = if mark == "://" { at + mark.len() } else { at };
            let ends = |c: char| !c.is_ascii_graphic() || "<>()[]\"'`|".contains(c);
            let address = written[host..]
                .split(ends)
                .next()?
                .trim_end_matches(|c| ".,;:!?*_\\".contains(c));
            let is_address = (start < at) == (mark == "://") && address.len() > mark.len();
            let is_page = internal.iter().any(|link| link.range.contains(&at));
            (is_address && !is_page && !self.is_known(address.trim_end_matches('/')))
                .then_some(start..host + address.len())
        });
        invented.collect()
    }
}

/// The proposal with no markup, and with nothing to take off the page.
pub(super) fn literal(proposal: &Proposal) -> Proposal {
    let literal = |written: &String| markdown::inert(&text::one_line(&markdown::plain(written)));
    Proposal {
        definition: literal(&proposal.definition),
        conflicts: literal(&proposal.conflicts),
        points: proposal.points.iter().map(literal).collect(),
        supplements: proposal.supplements.iter().map(literal).collect(),
        outdated: Vec::new(),
        superseded: Vec::new(),
        ..proposal.clone()
    }
}

/// Drops headings, and all that stands under one that announces an old version.
fn without_headings(written: &str) -> String {
    // With a line in front, a leading rule is not taken for front matter.
    let written = format!("\n{written}");
    let headings: Vec<_> = markdown::headings(&written).collect();
    let edits = headings.iter().enumerate().map(|(at, heading)| {
        let is_old = text::mentions(
            heading.words,
            "旧版 原版 旧内容 原内容 修改前 old previous before",
        );
        let end = if is_old {
            headings
                .get(at + 1)
                .map_or(written.len(), |next| next.range.start)
        } else {
            heading.range.end
        };
        (heading.range.start..end, String::new())
    });
    markdown::splice(&written, edits.collect())
}
