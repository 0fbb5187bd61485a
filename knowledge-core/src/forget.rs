//! Forgetting a note: its raw file, its job, what the wiki took from it alone, and every copy of those.
//!
//! What came from the note is known in three ways, since each can miss something:
//!
//! - its provenance record, its draft and its job's entry in the history say which statements it gave;
//! - a block on a page is the note's if the note has the same block;
//! - a word that looks like a secret, and that no other note has, is the note's wherever it has got to, such as
//!   into a summary that a later job wrote.
//!
//! Whatever another of a page's sources also gave stays, and so do the owner's own words.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::authorship::{Authored, Provenance};
use crate::catalog::{self, Catalog, Note};
use crate::error::{Error, Result};
use crate::history::{self, Record};
use crate::id::PageId;
use crate::job::{self, Job};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::plan::Plan;
use crate::statements::{self, gist};
use crate::vault::Vault;
use crate::{draft, relink, save, skeleton, store, text};

const REDACTED: &str = "…";
/// What a secret is announced with.
const SECRET_NAMES: [&str; 8] = [
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "密码",
    "口令",
];

/// What [`Vault::forget`] did, or would do.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Forgotten {
    /// The raw note.
    pub note: PageId,
    /// The pages that had nothing else on them.
    pub removed: Vec<PageId>,
    /// The pages that lost something.
    pub changed: Vec<PageId>,
    /// Notes that still have a word of it that looks like a secret, in a title, another source or the owner's words.
    pub remaining: Vec<PageId>,
}

impl Vault {
    /// Removes a raw note, its job, what the wiki took from it alone, and every copy in the history, the log and the
    /// caches. This cannot be undone. Backups, git and the model's provider are beyond its reach.
    ///
    /// ```
    /// use knowledge_core::{Source, Vault};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// let saved = vault.save("The router's password is hunter2x.", Source::User)?;
    /// vault.forget(&saved.note)?;
    /// assert!(vault.search("hunter2x", 5)?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn forget(&self, note: &str) -> Result<Forgotten> {
        let catalog = self.catalog()?;
        let raw = self.find_raw(&catalog, note)?;
        let forgotten = self.write(|plan, _| plan_forget(plan, &raw.file))?;
        store::cache::clear(self.root())?;
        Ok(forgotten)
    }

    /// What [`Vault::forget`] would do. Changes nothing.
    pub fn preview_forget(&self, note: &str) -> Result<Forgotten> {
        let catalog = self.catalog()?;
        let raw = self.find_raw(&catalog, note)?;
        plan_forget(
            &mut Plan::new(self.root(), catalog.clone(), self.language_of(&catalog)),
            &raw.file,
        )
    }
}

fn plan_forget(plan: &mut Plan<'_>, raw_file: &str) -> Result<Forgotten> {
    let catalog = plan.catalog();
    let raw = catalog
        .note(raw_file)
        .ok_or_else(|| Error::Edited(raw_file.to_owned()))?;
    let traces = Traces::of(plan, &catalog, raw)?;
    let mut emptied = Vec::new();
    let mut remaining = traces.other_holders.clone();
    for page in catalog.notes().filter(|note| note.category.is_page()) {
        let (text, _) = catalog::read_note(plan.root, &page.file).unwrap_or_default();
        if !text.contains(raw.id()) && !traces.has_secret(&text) {
            continue;
        }
        let Some(mut text) = plan.read_if_editable(&page.file)? else {
            remaining.push(page.page_id());
            continue;
        };
        let mut authored = Authored::read(plan, &page.file);
        traces.scrub(&mut text, Some(&authored.clone().unwrap_or_default()));
        if let Some(authored) = &mut authored {
            authored.retain(|words| text.contains(words) && !traces.has_secret(words));
            if skeleton::summary(&text) != authored.summary {
                authored.summary.clear();
            }
            authored.write(plan, &page.file)?;
        }
        if is_sourceless_shell(&text) {
            emptied.push(page);
        } else if traces.has_secret(&text) {
            remaining.push(page.page_id());
        }
        plan.put(&page.file, Some(text))?;
    }
    for page in &emptied {
        plan.put(&page.file, None)?;
        plan.discard(&Authored::file(&page.file))?;
    }
    for slot in emptied.iter().filter_map(|page| catalog.slot(&page.file)) {
        relink::unlink(plan, &catalog, slot, &[])?;
    }
    let changed = plan
        .changes()
        .filter(|change| !change.is_record() && change.after.is_some());
    let forgotten = Forgotten {
        note: raw.page_id(),
        changed: changed
            .map(|change| PageId::of_file(&change.file))
            .collect(),
        removed: emptied.iter().map(|page| page.page_id()).collect(),
        remaining,
    };
    plan.put(raw_file, None)?;
    traces.scrub_history(plan, &forgotten.removed)?;
    traces.scrub_records(plan, &forgotten.removed)?;
    plan.log(plan.language.pick("遗忘了一条资料", "Forgot a note"));
    Ok(forgotten)
}

fn is_sourceless_shell(page: &str) -> bool {
    skeleton::is_bare(page) && !page.lines().any(statements::is_citation)
}

/// What gives away that something came from one note.
struct Traces<'a> {
    raw: &'a Note,
    /// The statements that it alone gave, and their gists.
    said: Vec<String>,
    gists: HashSet<String>,
    /// The content of the blocks that it alone has.
    blocks: Vec<String>,
    secrets: Vec<String>,
    /// The other notes that have a word which it calls a password.
    other_holders: Vec<PageId>,
    drafts: Vec<Authored>,
    logged: Vec<String>,
}

impl<'a> Traces<'a> {
    fn of(plan: &mut Plan<'_>, catalog: &Catalog, raw: &'a Note) -> Result<Self> {
        let (file, _) = catalog::read_note(plan.root, &raw.file)?;
        let note = save::saved_text(&file);
        let Provenance { mut said, logged } = Provenance::read(plan, &raw.file);
        let mut jobs = job::all(plan.root)?;
        let has_provenance = !said.is_empty();
        for file in history::files(plan.root)? {
            if let Ok(Some(record)) = store::read_record::<Record>(plan.root, &file)
                && record.job.as_ref().is_some_and(|job| job.raw == raw.file)
            {
                if !has_provenance {
                    said.extend(added_by(&record));
                }
                jobs.extend(record.job);
            }
        }
        jobs.retain(|job| job.raw == raw.file);
        let mut drafts: Vec<Authored> = jobs
            .into_iter()
            .filter_map(|job| job.draft)
            .map(|draft| draft.authored)
            .collect();
        // A job that was dismissed has left no record of its draft.
        drafts.push(draft::Draft::of(note).authored);

        let mut blocks: Vec<String> = markdown::blocks(note)
            .iter()
            .map(markdown::Block::content)
            .collect();
        let pages = catalog
            .notes()
            .filter(|page| page.category.is_page() && page.links_by_path_to(raw.id()));
        for other in pages
            .flat_map(|page| relink::cited(catalog, page))
            .filter(|other| other.file != raw.file)
        {
            let (theirs, _) = catalog::read_note(plan.root, &other.file).unwrap_or_default();
            let their_gists: HashSet<String> = Provenance::read(plan, &other.file)
                .said
                .iter()
                .map(|words| gist(words))
                .collect();
            let their_words = text::title_key(&theirs);
            said.retain(|words| {
                !their_gists.contains(&gist(words))
                    && !their_words.contains(&statements::loose_gist(words))
            });
            let their_blocks: Vec<String> = markdown::blocks(&theirs)
                .iter()
                .map(markdown::Block::content)
                .collect();
            blocks.retain(|block| !their_blocks.contains(block));
        }

        let named = named_secrets(note);
        let mut secrets: BTreeSet<&str> = secret_like_words(note)
            .chain(named.iter().copied())
            .collect();
        // An ordinary word is a secret only if no page has it from elsewhere.
        if named.iter().any(|word| !is_secret_like(word)) {
            for page in catalog
                .notes()
                .filter(|page| page.category.is_page() && !page.links_by_path_to(raw.id()))
            {
                let (theirs, _) = catalog::read_note(plan.root, &page.file).unwrap_or_default();
                secrets.retain(|word| is_secret_like(word) || !theirs.contains(word));
            }
        }
        let mut other_holders = Vec::new();
        for other in catalog
            .notes()
            .filter(|other| !other.category.is_page() && other.file != raw.file)
        {
            let (theirs, _) = catalog::read_note(plan.root, &other.file).unwrap_or_default();
            if named
                .iter()
                .any(|word| is_secret_like(word) && theirs.contains(word))
            {
                other_holders.push(other.page_id());
            }
            secrets.retain(|word| !theirs.contains(word));
        }
        Ok(Self {
            raw,
            gists: said.iter().map(|words| gist(words)).collect(),
            said,
            blocks,
            secrets: secrets.into_iter().map(str::to_owned).collect(),
            other_holders,
            drafts,
            logged,
        })
    }

    fn has_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret))
    }

    fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, REDACTED)
        })
    }

    /// Takes the note's traces off a page. With `authored`, only the organizer's words go.
    fn scrub(&self, page: &mut String, authored: Option<&Authored>) {
        let citation = relink::citation(page, &self.raw.file);
        let is_cited = citation.is_some();
        if let Some(line) = citation {
            Section::Sources.remove(page, line.start..markdown::line_end(page, line.end));
            for draft in &self.drafts {
                draft::clear(page, draft);
            }
        }
        let is_taken =
            |words: &str| is_cited && self.gists.contains(&gist(words)) || self.has_secret(words);
        let is_ours = |words: &str| authored.is_none_or(|authored| authored.has(words));
        for old in statements::matching(page, |words| is_taken(words) && is_ours(words))
            .into_iter()
            .rev()
        {
            old.section.remove(page, old.range);
        }
        *page = self.without_blocks(page, is_cited, authored);
        let summary = skeleton::summary(page);
        if is_taken(&summary) && authored.is_none_or(|authored| authored.summary == summary) {
            front_matter::set(page, "summary", "");
        }
        let mut aliases = FrontMatter::of(page).list("aliases");
        aliases.retain(|alias| !is_taken(alias));
        front_matter::set_list(page, "aliases", &aliases);
        // A correction keeps what it replaced in a comment.
        let is_kept_copy = |line: &str| {
            line.starts_with("%% ") && (self.has_secret(line) || self.is_quoted_in(line))
        };
        *page = page
            .split_inclusive('\n')
            .filter(|line| !is_kept_copy(line))
            .collect();
        Section::tidy_all(page);
    }

    /// The page less the note's blocks, and with the lines that it put in other blocks blanked.
    fn without_blocks(&self, page: &str, is_cited: bool, authored: Option<&Authored>) -> String {
        let is_said = |words: &str| is_cited && self.said.iter().any(|said| said == words);
        let mut edits = Vec::new();
        let mut since = 0;
        for block in markdown::blocks(page) {
            let lead = block.lead(page, since);
            since = block.range.end;
            if !authored.is_none_or(|authored| authored.has_block(&block)) {
                continue;
            }
            let caption = &page[lead.clone()];
            let has_caption =
                is_said(caption) || authored.is_some_and(|authored| authored.has(caption));
            let start = if has_caption {
                lead.start
            } else {
                block.range.start
            };
            if is_cited && self.blocks.contains(&block.content()) || is_said(&block.text) {
                let end = page.len()
                    - page[block.range.end..]
                        .trim_start_matches(['\r', '\n'])
                        .len();
                edits.push((start..end, String::new()));
                continue;
            }
            let mut kept = String::new();
            for line in page[start..block.range.end].split_inclusive('\n') {
                let words = markdown::without_bullet(line);
                kept += &if is_said(words) {
                    line.replacen(words, REDACTED, 1)
                } else {
                    self.redact(line)
                };
            }
            edits.push((start..block.range.end, kept));
        }
        markdown::splice(page, edits)
    }

    /// Texts that are long enough to prove that a line or a record quotes the note.
    fn quotations(&self) -> impl Iterator<Item = &str> {
        let drafted = self.drafts.iter().flat_map(Authored::statements);
        let all = self
            .said
            .iter()
            .chain(&self.blocks)
            .map(String::as_str)
            .chain(drafted);
        let openings = all.map(|words| text::head(words.lines().next().unwrap_or_default(), 40));
        openings.filter(|opening| opening.len() >= 12)
    }

    fn is_quoted_in(&self, text: &str) -> bool {
        self.quotations().any(|quotation| text.contains(quotation))
    }

    /// The note's own operations go. The others lose the same words as the pages, so they can still be undone.
    fn scrub_history(&self, plan: &mut Plan<'_>, removed: &[PageId]) -> Result<()> {
        for file in history::files(plan.root)? {
            let json = plan.read_if_editable(&file)?.unwrap_or_default();
            let Ok(mut record) = serde_json::from_str::<Record>(&json) else {
                plan.discard(&file)?;
                continue;
            };
            // The note may have had another name then.
            let is_its_job = |job: &Job| {
                job.raw == self.raw.file
                    || self.has_secret(&serde_json::to_string(job).unwrap_or_default())
            };
            let mut is_its_own = record.job.as_ref().is_some_and(is_its_job);
            record.changes.retain_mut(|change| {
                let mut versions = change.before.iter().chain(&change.after);
                if change.is_record() {
                    return !versions.any(|json| {
                        self.has_secret(json)
                            || self.is_quoted_in(json)
                            || json.contains(self.raw.id())
                    });
                }
                is_its_own |= change.file == self.raw.file;
                let mut is_gone = self.has_secret(&change.file)
                    || removed.contains(&PageId::of_file(&change.file));
                for page in change.before.iter_mut().chain(&mut change.after) {
                    if page.contains(self.raw.id()) || self.has_secret(page) {
                        self.scrub(page, None);
                        *page = self.redact(page);
                        is_gone |= is_sourceless_shell(page);
                    }
                }
                is_its_own |=
                    is_gone && PageId::of_file(&change.file) == record.operation.id.as_str();
                !is_gone
            });
            record
                .operation
                .pages
                .retain(|page| !self.has_secret(page) && !removed.contains(page));
            if is_its_own || self.has_secret(&record.operation.id) {
                plan.put(&file, None)?;
            } else {
                plan.put_record(&file, &record)?;
            }
        }
        Ok(())
    }

    /// The jobs, kept replies, results, provenance records and log.
    fn scrub_records(&self, plan: &mut Plan<'_>, removed: &[PageId]) -> Result<()> {
        for job in job::all(plan.root)?
            .iter()
            .filter(|job| job.raw == self.raw.file)
        {
            job.remove(plan)?;
        }
        let has_trace = |text: &str| {
            self.has_secret(text) || self.is_quoted_in(text) || text.contains(self.raw.id())
        };
        // Another job's reply is kept with the pages that its model saw, and a page may have left its record behind.
        for folder in ["replies", "damaged", "authored"] {
            for file in store::list_records(plan.root, folder)? {
                let json = plan.read_if_editable(&file)?.unwrap_or_default();
                let is_tainted = if folder == "authored" {
                    self.has_secret(&json)
                } else {
                    has_trace(&json)
                };
                if is_tainted {
                    plan.discard(&file)?;
                }
            }
        }
        plan.discard(&Provenance::file(&self.raw.file))?;
        for file in store::list_records(plan.root, Provenance::FOLDER)? {
            if let Ok(Some(mut record)) = plan.read_record::<Provenance>(&file) {
                record.said.retain(|words| !self.has_secret(words));
                record.logged.retain(|line| !has_trace(line));
                plan.put_record(&file, &record)?;
            }
        }
        plan.discard(&job::running_file())?;
        let ending = Job::id_ending(&self.raw.file);
        job::edit_recent(plan, |recent| {
            recent.retain(|outcome| {
                !outcome.id.as_str().ends_with(&ending) && outcome.title != self.raw.title
            });
            for outcome in recent {
                outcome.remarks.retain(|remark| !has_trace(remark));
                outcome
                    .pages
                    .retain(|page| !self.has_secret(&page.title) && !removed.contains(&page.path));
            }
        })?;

        let title = &self.raw.title;
        let titles = [title.clone(), markdown::inert(title)];
        plan.unlog(titles.iter().flat_map(|title| {
            [
                format!("《{title}》"),
                format!("“{title}”"),
                format!("「{title}」"),
            ]
        }));
        plan.unlog(removed.iter().map(|page| format!("[[{page}]]")));
        plan.unlog(self.logged.iter().chain(&self.secrets).cloned());
        plan.unlog(self.quotations().chain([self.raw.id()]).map(str::to_owned));
        Ok(())
    }
}

/// The statements that an operation put on its pages, for a note that has no provenance record.
fn added_by(record: &Record) -> Vec<String> {
    let mut added = Vec::new();
    for change in record.changes.iter().filter(|change| !change.is_record()) {
        let before = change.before.as_deref().unwrap_or_default();
        let after = change.after.as_deref().unwrap_or_default();
        added.extend(
            statements::matching(after, |words| !before.contains(words))
                .into_iter()
                .map(|new| new.words),
        );
        if skeleton::summary(after) != skeleton::summary(before) {
            added.push(skeleton::summary(after));
        }
    }
    added.retain(|words| !words.is_empty());
    added
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_graphic() || "\"'`<>()[]{}|,;:=/\\".contains(c)
}

/// A long word that mixes letters and digits, or a long number.
fn is_secret_like(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let has_letter = word.contains(|c: char| c.is_ascii_alphabetic());
    word.len() >= 6 && has_digit && (has_letter || word.bytes().all(|byte| byte.is_ascii_digit()))
}

fn secret_like_words(note: &str) -> impl Iterator<Item = &str> {
    let words = note.split(is_separator).flat_map(|word| word.split('@'));
    words
        .map(|word| word.trim_matches(['.', '*', '!', '?']))
        .filter(|word| is_secret_like(word))
}

/// The X of "password is X", "password: X" and `PASSWORD=X`, whatever it looks like.
fn named_secrets(note: &str) -> Vec<&str> {
    let lower = note.to_ascii_lowercase();
    let mut found = Vec::new();
    for (at, name) in SECRET_NAMES
        .iter()
        .flat_map(|name| lower.match_indices(name))
    {
        let rest = note[at + name.len()..].trim_start_matches([' ', '"']);
        let value = ["is ", ":", "=", "：", "是", "为"]
            .iter()
            .find_map(|joiner| rest.strip_prefix(joiner));
        let word = value.and_then(|value| value.split(is_separator).find(|word| !word.is_empty()));
        found.extend(word.map(|word| word.trim_end_matches('.')));
    }
    // "The password is changed monthly" gives none away.
    let is_participle =
        |word: &str| word.ends_with("ed") && word.bytes().all(|byte| byte.is_ascii_lowercase());
    found.retain(|word| word.len() >= 6 && !is_participle(word));
    found
}
