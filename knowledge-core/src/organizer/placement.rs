//! Turns the block numbers of a reply into bytes.
//!
//! Every block that lands is the note's, or a page's with a part replaced by words that the note has. A block
//! that the model has written out in its prose is looked up in the note like a number. A block of the note that
//! the model neither places nor skips goes on the first page, so none is lost to a careless reply.

use std::collections::{BTreeMap, BTreeSet};

use super::excerpt::Excerpt;
use super::material::{Material, Part};
use super::proposal::{Captioned, Exchange, Proposal, Revision};
use super::reply::{self, Edit, PageReply, Placement, Reply};
use super::vet::Evidence;
use crate::catalog::Catalog;
use crate::markdown::{self, Block, BlockKind};
use crate::{statements, text};

/// An error is a correction that cannot be made, which fails the job.
pub(super) fn resolve(
    reply: Reply,
    material: &Material,
    part: &Part,
    shown: BTreeMap<String, Excerpt>,
    catalog: &Catalog,
) -> Result<Exchange, String> {
    let mut placer = Placer {
        material,
        shown: &shown,
        evidence: Evidence {
            catalog,
            file: "",
            page: "",
            note: &material.text,
        },
        used: reply
            .skip
            .iter()
            .filter_map(|id| material.index_of(id))
            .collect(),
        revised: BTreeMap::new(),
        remarks: reply.remarks,
    };
    for index in &placer.used {
        placer
            .remarks
            .push(format!("the model skipped block {} of the note", index + 1));
    }
    let mut pages = Vec::new();
    for page in reply.pages {
        pages.push(placer.resolve_page(page)?);
    }

    // A revision belongs to the page that has the block, whichever page the model gave it under.
    for excerpt in shown.values() {
        let revisions: Vec<Revision> = excerpt
            .blocks
            .iter()
            .filter_map(|block| placer.revised.remove(&block.block))
            .collect();
        if revisions.is_empty() {
            continue;
        }
        match pages.iter_mut().find(|page| page.is_for(excerpt)) {
            Some(page) => page.revisions = revisions,
            None => pages.push(Proposal {
                path: excerpt.path.to_string(),
                title: excerpt.title.clone(),
                revisions,
                ..Proposal::default()
            }),
        }
    }
    let first = pages.iter().position(Proposal::is_usable).unwrap_or(0);
    for (index, block) in material.blocks.iter().enumerate() {
        if part.range.contains(&block.range.start) && !placer.used.contains(&index) {
            let page = pages
                .get_mut(first)
                .ok_or("the model proposed no page for the note's code or steps")?;
            page.blocks.push(placer.note_block(index, ""));
        }
    }
    // A note that says nothing new is still one of its page's sources.
    let is_filed = |page: &Proposal| {
        !page.path.is_empty() && shown.values().any(|seen| page.is_for(seen) && !seen.draft)
    };
    pages.retain(|page| page.is_usable() || is_filed(page));
    let remarks = placer.remarks;
    Ok(Exchange {
        pages,
        log: reply.log,
        remarks,
        shown,
        end: part.range.end,
    })
}

struct Placer<'a> {
    material: &'a Material,
    shown: &'a BTreeMap<String, Excerpt>,
    evidence: Evidence<'a>,
    /// The note's blocks that have been placed or skipped.
    used: BTreeSet<usize>,
    /// By the id of the page's block.
    revised: BTreeMap<String, Revision>,
    remarks: Vec<String>,
}

impl Placer<'_> {
    fn resolve_page(&mut self, page: PageReply) -> Result<Proposal, String> {
        let PageReply {
            mut proposal,
            placements,
            mut edits,
        } = page;
        for placement in placements {
            self.place(&placement, &mut proposal);
        }
        // Steps are counted as the model saw them, so the last one goes in first.
        edits.reverse();
        edits.sort_by_key(|edit| (edit.old.is_empty(), std::cmp::Reverse(edit.after_step)));
        for edit in &edits {
            self.edit(edit)?;
        }
        for named in std::mem::take(&mut proposal.outdated) {
            if !self.retire_block(&named, &proposal) {
                proposal.outdated.push(named);
            }
        }
        let mut blocks = std::mem::take(&mut proposal.blocks);
        for prose in [&mut proposal.definition, &mut proposal.conflicts] {
            *prose = self.lift_blocks(prose, &mut blocks);
        }
        for items in [&mut proposal.points, &mut proposal.supplements] {
            for item in items.iter_mut() {
                *item = self.lift_from_item(item, &mut blocks);
            }
            items.retain(|item| !item.is_empty());
        }
        proposal.blocks = blocks;
        Ok(proposal)
    }

    /// Deals with an outdated item that is a page's block, by its number or its text, or a line of code in one.
    /// Tells whether it was.
    fn retire_block(&mut self, named: &str, proposal: &Proposal) -> bool {
        let id = reply::block_id(named);
        if let Some(old) = self.page_block(&id) {
            self.revised
                .entry(id)
                .or_insert(Revision { old, new: None });
            return true;
        }
        let quoted = match markdown::blocks(&format!("\n{named}")).pop() {
            Some(block) => block.content(),
            None => named.trim_matches('`').to_owned(),
        };
        let page = self.shown.values().find(|page| proposal.is_for(page));
        for shown in page.iter().flat_map(|page| &page.blocks) {
            let Some(block) = markdown::blocks(&shown.whole).pop() else {
                continue;
            };
            if text::one_line(&block.content()) == text::one_line(&quoted) {
                let new = self.successor_of(&block);
                self.revised.entry(shown.block.clone()).or_insert(Revision {
                    old: block.text,
                    new,
                });
                return true;
            }
            if shown.whole.lines().any(|line| line.trim() == quoted)
                && let Some(new) = self.line_like(&quoted)
            {
                let edit = Edit {
                    block: shown.block.clone(),
                    old: quoted.clone(),
                    after_step: None,
                    new,
                };
                return self.edit(&edit).is_ok();
            }
        }
        false
    }

    /// The note's block that is most like an outdated one, if the model has not placed it elsewhere.
    fn successor_of(&mut self, old: &Block) -> Option<Captioned> {
        let blocks = self.material.blocks.iter().enumerate();
        let free = blocks.filter(|(index, block)| {
            !self.used.contains(index) && block.kind == old.kind && block.content() != old.content()
        });
        let (_, index) = free
            .filter_map(|(index, block)| {
                Some((
                    statements::likeness(&block.content(), &old.content())?,
                    index,
                ))
            })
            .max()?;
        Some(self.note_block(index, ""))
    }

    /// The line of code in the note that is most like an outdated one.
    fn line_like(&self, old: &str) -> Option<String> {
        let spans = markdown::code_spans(&self.material.text)
            .into_iter()
            .map(|(code, _)| code);
        let mut lines: Vec<String> = spans.collect();
        for block in self
            .material
            .blocks
            .iter()
            .filter(|block| block.kind == BlockKind::Code)
        {
            lines.extend(block.content().lines().map(|line| line.trim().to_owned()));
        }
        lines.retain(|line| line != old);
        let (_, line) = lines
            .into_iter()
            .filter_map(|line| Some((statements::likeness(&line, old)?, line)))
            .max()?;
        Some(line)
    }

    fn page_block(&self, id: &str) -> Option<String> {
        let mut blocks = self.shown.values().flat_map(|page| &page.blocks);
        blocks
            .find(|block| block.block == id)
            .map(|block| block.whole.clone())
    }

    fn note_block(&mut self, index: usize, caption: &str) -> Captioned {
        self.used.insert(index);
        let caption = if caption.is_empty() {
            self.material.caption(index)
        } else {
            caption
        };
        Captioned {
            caption: caption.to_owned(),
            text: self.material.blocks[index].text.clone(),
        }
    }

    fn place(&mut self, placement: &Placement, proposal: &mut Proposal) {
        let Placement {
            block,
            caption,
            replaces,
        } = placement;
        // Models repeat a page's blocks to say that they stay.
        if self.page_block(block).is_some() {
            return;
        }
        let new = match self.material.index_of(block) {
            Some(index) => Some(self.note_block(index, caption)),
            None => {
                let written = markdown::blocks(&format!("\n{block}")).pop();
                let written = written.or_else(|| markdown::blocks(&markdown::fenced(block)).pop());
                written.and_then(|written| self.admit(&written, caption))
            }
        };
        match (new, self.page_block(replaces)) {
            (Some(new), Some(old)) if !self.revised.contains_key(replaces) => {
                let new = Captioned {
                    caption: caption.clone(),
                    ..new
                };
                self.revised.insert(
                    replaces.clone(),
                    Revision {
                        old,
                        new: Some(new),
                    },
                );
            }
            (new, _) => proposal.blocks.extend(new),
        }
    }

    fn edit(&mut self, edit: &Edit) -> Result<(), String> {
        let id = &edit.block;
        let Some(original) = self.page_block(id) else {
            // A weak model fills in every field of the schema.
            if self.shown.values().all(|page| page.blocks.is_empty()) {
                self.remarks
                    .push("left out an edit of a block, since no page has one".into());
                return Ok(());
            }
            return Err(format!(
                "the model's reply edits `{}`, which is no block of a page",
                text::clip(id, 20)
            ));
        };
        let revised = self
            .revised
            .get(id)
            .and_then(|revision| revision.new.clone());
        let Captioned {
            caption,
            text: block,
        } = revised.unwrap_or(Captioned {
            caption: String::new(),
            text: original.clone(),
        });
        let edited = match edit.after_step {
            Some(after) if edit.old.is_empty() => {
                let step = self.step(&edit.new);
                markdown::insert_step(&block, after, &step).ok_or(format!(
                    "the model's reply adds a step after {after}, which {id} lacks"
                ))?
            }
            _ => self.replace_in(&block, edit)?,
        };
        self.revised.insert(
            id.clone(),
            Revision {
                old: original,
                new: Some(Captioned {
                    caption,
                    text: edited,
                }),
            },
        );
        Ok(())
    }

    fn replace_in(&mut self, block: &str, edit: &Edit) -> Result<String, String> {
        let Edit {
            block: id,
            old,
            new,
            ..
        } = edit;
        let places: Vec<usize> = text::find_whole(block, old).collect();
        if old.is_empty() || places.is_empty() {
            return Err(format!(
                "the model's reply replaces “{}”, which {id} lacks",
                text::clip(old, 60)
            ));
        }
        // A whole block of the note can take the place of a line.
        let new = match self.material.index_of(new.trim_matches(['[', ']'])) {
            Some(index) => {
                self.used.insert(index);
                self.material.blocks[index].content()
            }
            None => new.clone(),
        };
        let code = markdown::code_ranges(block);
        let mut edits = Vec::new();
        for at in places {
            let range = at..at + old.len();
            let is_code = block.starts_with("\\[")
                || code
                    .iter()
                    .any(|code| code.start < range.end && range.start < code.end);
            let written = if !is_code {
                self.evidence.inline(&new, &mut self.remarks)
            } else if self.is_from_note(old, &new) {
                new.clone()
            } else {
                return Err(format!(
                    "the model's reply puts code in {id} that the note lacks"
                ));
            };
            let line = &block[markdown::line_start(block, at)..at];
            let indent = if written.contains("\n ") || !line.trim().is_empty() {
                ""
            } else {
                line
            };
            edits.push((range, written.replace('\n', &format!("\n{indent}"))));
        }
        // The note's own copy of the corrected line need not land beside it.
        for (index, theirs) in self.material.blocks.iter().enumerate() {
            if new.contains(&theirs.content()) {
                self.used.insert(index);
            }
        }
        let edited = markdown::splice(block, edits);
        match markdown::blocks(&format!("\n{edited}\n\nend")).as_slice() {
            [whole] if whole.text == edited.trim_end() => Ok(whole.text.clone()),
            _ => Err(format!("the model's edit would break {id}")),
        }
    }

    /// Whether the note has what `new` adds to `old`, the words that they open and close with aside.
    fn is_from_note(&self, old: &str, new: &str) -> bool {
        let old = pieces(old);
        let new = pieces(new);
        let opening = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let closing = old[opening..]
            .iter()
            .rev()
            .zip(new[opening..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let added = text::one_line(&new[opening..new.len() - closing].concat());
        text::one_line(&self.material.text).contains(added.trim_matches('`'))
    }

    /// A new step's words, with the note's blocks that it names under them.
    fn step(&mut self, written: &str) -> String {
        let mut blocks = Vec::new();
        let words = self.lift_blocks(markdown::without_bullet(written), &mut blocks);
        let mut paragraphs = vec![
            self.evidence
                .inline(&text::one_line(&words), &mut self.remarks),
        ];
        paragraphs.extend(blocks.into_iter().map(|block| block.text));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n")
    }

    /// Like [`Placer::lift_blocks`], and lines that the note has without a fence are code too.
    fn lift_from_item(&mut self, item: &str, blocks: &mut Vec<Captioned>) -> String {
        if let Some(index) = self.material.index_of(item) {
            blocks.push(self.note_block(index, ""));
            return String::new();
        }
        let (first, rest) = item.split_once('\n').unwrap_or((item, ""));
        let (caption, code) = if first.ends_with([':', '：'])
            && first.contains(|c: char| c == ' ' || !c.is_ascii())
        {
            (first, rest)
        } else {
            ("", item)
        };
        let is_prose = code
            .lines()
            .any(|line| line.ends_with(['.', '。']) && line.len() > 40);
        if code.contains('\n')
            && !is_prose
            && markdown::blocks(&format!("\n{item}"))
                .iter()
                .all(|block| block.kind == BlockKind::Code && !item.contains("```"))
        {
            let written = markdown::blocks(&markdown::fenced(code)).pop();
            if let Some(block) = written.and_then(|written| self.find_in_note(&written, caption)) {
                blocks.push(block);
                return String::new();
            }
        }
        self.lift_blocks(item, blocks)
    }

    /// Moves the blocks in a model's prose, and those that it names as `[N1]`, to `blocks`. Returns the rest.
    fn lift_blocks(&mut self, prose: &str, blocks: &mut Vec<Captioned>) -> String {
        // With a line in front, a leading rule is not taken for front matter.
        let prose = format!("\n{prose}");
        let mut edits = Vec::new();
        let mut since = 0;
        for block in markdown::blocks(&prose) {
            let lead = block.lead(&prose, since);
            since = block.range.end;
            let is_caption = prose[lead.clone()].ends_with([':', '：']);
            let caption = if is_caption { &prose[lead.clone()] } else { "" };
            let mut stand_in = String::new();
            match self.admit(&block, caption) {
                Some(admitted) => blocks.push(admitted),
                None if block.kind != BlockKind::Code => {
                    stand_in =
                        markdown::inert(&text::one_line(&markdown::prose(&block.text))) + "\n"
                }
                None => {}
            }
            let start = if is_caption && stand_in.is_empty() {
                lead.start
            } else {
                block.range.start
            };
            edits.push((start..block.range.end, stand_in));
        }
        let mut rest = markdown::splice(&prose, edits);
        for index in 0..self.material.blocks.len() {
            let mark = format!("[N{}]", index + 1);
            if rest.contains(&mark) {
                rest = rest.replace(&format!(" {mark}"), "").replace(&mark, "");
                blocks.push(self.note_block(index, ""));
            }
        }
        rest.trim().to_owned()
    }

    /// The bytes for a block that the model has written out. A table or steps may be its own work; code may not.
    fn admit(&mut self, written: &Block, caption: &str) -> Option<Captioned> {
        if let Some(block) = self.find_in_note(written, caption) {
            return Some(block);
        }
        let content = written.content();
        if self
            .shown
            .values()
            .flat_map(|page| &page.blocks)
            .any(|block| block.whole.contains(&content))
        {
            return None;
        }
        let has_fence = written.text.contains("```")
            || written.text.contains("~~~")
            || written.text.contains("\n       ");
        if matches!(written.kind, BlockKind::Table | BlockKind::Steps) && !has_fence {
            let text = self.evidence.inline(&written.text, &mut self.remarks);
            return Some(Captioned {
                caption: caption.to_owned(),
                text,
            });
        }
        self.remarks
            .push("left out a block of code that the note does not have".into());
        None
    }

    fn find_in_note(&mut self, written: &Block, caption: &str) -> Option<Captioned> {
        let content = written.content();
        let squeezed = text::one_line(&content);
        if squeezed.is_empty() {
            return None;
        }
        let is_source = |block: &Block| {
            let is_retold = block.kind == written.kind
                && block.kind != BlockKind::Code
                && statements::likeness(&block.text, &content).is_some();
            text::one_line(&block.content()).contains(&squeezed) || is_retold
        };
        let blocks = &self.material.blocks;
        let index = blocks
            .iter()
            .position(|block| block.content() == content)
            .or_else(|| blocks.iter().position(is_source));
        if let Some(index) = index {
            return Some(self.note_block(index, caption));
        }
        // Code that was pasted with no fence. The fence names no language, since some run what they hold.
        let wanted: Vec<&str> = content.lines().map(str::trim).collect();
        let lines: Vec<&str> = self
            .material
            .text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let run = lines.windows(wanted.len()).find(|run| {
            run.iter()
                .map(|line| line.trim())
                .eq(wanted.iter().copied())
        });
        let code = match run {
            Some(run) => run.join("\n"),
            None if self.material.text.contains(&content) => content,
            None => return None,
        };
        let text = if written.kind == BlockKind::Code {
            markdown::fenced(&code)
        } else {
            code
        };
        Some(Captioned {
            caption: caption.to_owned(),
            text,
        })
    }
}

/// Code as its words, and each mark or space between them.
fn pieces(code: &str) -> Vec<&str> {
    let is_mark = |c: char| !c.is_alphanumeric();
    let mut pieces = Vec::new();
    for piece in code.split_inclusive(is_mark) {
        let (word, mark) = piece.split_at(piece.trim_end_matches(is_mark).len());
        pieces.extend([word, mark]);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
