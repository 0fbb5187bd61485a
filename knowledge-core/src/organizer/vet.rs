//! Makes a model's Markdown fit to go on a page: no invented link or code, and nothing that breaks the sections.

use std::collections::HashSet;
use std::ops::Range;

use super::proposal::Proposal;
use crate::catalog::Catalog;
use crate::markdown::{self, Link, MAX_NESTING, Section, Syntax, front_matter};
use crate::{layout, names, text};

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
    pub fn vet(&self, proposal: &Proposal, remarks: &mut Vec<String>) -> Proposal {
        let mut vetted = proposal.clone();
        vetted.summary = self.summary(&proposal.summary, remarks);
        vetted.definition = self.paragraphs(&proposal.definition, remarks);
        vetted.conflicts = self.paragraphs(&proposal.conflicts, remarks);
        vetted.supplements.retain(|item| !self.is_citation(item));
        for items in [&mut vetted.points, &mut vetted.supplements] {
            for item in items.iter_mut() {
                *item = self.item(item, remarks);
            }
            items.retain(|item| !item.is_empty());
        }
        let revised = vetted
            .revisions
            .iter_mut()
            .filter_map(|revision| revision.new.as_mut());
        for block in vetted.blocks.iter_mut().chain(revised) {
            block.caption = self.item(
                markdown::without_bullet(&text::one_line(&block.caption)),
                remarks,
            );
        }
        vetted
    }

    /// The library cites the note itself, so any citation is a repeat or an invention.
    fn is_citation(&self, item: &str) -> bool {
        let is_invented = |link: &Link| {
            let is_in_note = self.note.contains(&item[link.range.clone()]);
            !is_in_note
                && self
                    .vetted(link)
                    .is_some_and(|kept| !kept.starts_with("[["))
        };
        let links = markdown::links(item);
        item.contains("资料/")
            || links
                .iter()
                .any(|link| layout::is_in_raw_folder(&link.target) || is_invented(link))
            || !self.invented_addresses(item).is_empty()
    }

    /// A summary has no markup but its code.
    fn summary(&self, written: &str, remarks: &mut Vec<String>) -> String {
        let line = self.inline(written, remarks);
        if markdown::code_spans(&line).is_empty() {
            markdown::plain_line(&line)
        } else {
            text::one_line(&markdown::prose_with_code(&line))
        }
    }

    /// A list item keeps its lines, and none of them opens a block of its own.
    fn item(&self, written: &str, remarks: &mut Vec<String>) -> String {
        let mut lines = Vec::new();
        for line in written.lines().filter(|line| !line.trim().is_empty()) {
            let is_nested_item = !lines.is_empty() && line.trim_start().starts_with("- ");
            let line = self.inline(&markdown::inert_opening(line.trim()), remarks);
            lines.push(if is_nested_item {
                line[1..].to_owned()
            } else {
                line
            });
        }
        lines.join("\n")
    }

    /// Running text with only the links and the code that the note or the page bears out.
    pub fn inline(&self, written: &str, remarks: &mut Vec<String>) -> String {
        let mut edits = Vec::new();
        let spans = markdown::code_spans(written);
        if !spans.is_empty() {
            let known = text::one_line(&[self.note, self.page].join("\n"));
            for (code, range) in spans {
                if !known.contains(&text::one_line(&code)) {
                    remarks.push(format!(
                        "“{}” is not in the note, so it is not set as code",
                        text::clip(&code, 60)
                    ));
                    edits.push((range, markdown::inert(&code)));
                }
            }
        }
        // The shell's `[[ -f x ]]` and TOML's `[[bin]]` look like links to nowhere.
        for link in markdown::links(written)
            .into_iter()
            .filter(|link| link.syntax == Syntax::Wiki)
        {
            let bytes = &written[link.range.clone()];
            if self.note.contains(bytes)
                && self.catalog.resolve(self.file, &link.target).is_none()
                && !bytes.contains('`')
            {
                edits.push((link.range, format!("`{bytes}`")));
            }
        }
        let code = markdown::code_ranges(written);
        for (at, _) in written
            .match_indices("%%")
            .filter(|(at, _)| !code.iter().any(|code| code.contains(at)))
        {
            edits.push((at + 1..at + 1, "\\".to_owned()));
        }
        self.without_invented_links(&markdown::splice(written, edits))
    }

    /// Whether the page has kept its front matter and headings and gained no block and no invented link. Pieces that are each sound can
    /// still combine with one another, or with the page, into something else.
    pub fn allows(&self, merged: &str) -> bool {
        let own_headings = |page| {
            let headings = markdown::headings(page).map(|heading| heading.words);
            headings.partition::<Vec<_>, _>(|words| Section::is_heading(words))
        };
        let (sections, others) = own_headings(self.page);
        let (sections_now, others_now) = own_headings(merged);
        let had: HashSet<String> = markdown::links(self.page)
            .into_iter()
            .map(|link| link.target)
            .collect();
        // A rule would close a block that was left open, and so take in all above it. A summary adds one line.
        let front_lines = |page: &str| page[..front_matter::body_start(page)].lines().count();
        front_lines(merged) <= front_lines(self.page) + 1
            && markdown::blocks(merged).len() <= markdown::blocks(self.page).len()
            && others == others_now
            && sections
                .iter()
                .all(|section| sections_now.contains(section))
            && markdown::links(merged)
                .iter()
                .all(|link| had.contains(&link.target) || self.vetted(link).is_none())
    }

    fn paragraphs(&self, written: &str, remarks: &mut Vec<String>) -> String {
        let block = self.inline(without_headings(written).trim(), remarks);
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
