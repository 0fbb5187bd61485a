//! Saving a note: the raw note, its draft and its job, in one commit.

use serde::{Deserialize, Serialize};

use crate::authorship::Authored;
use crate::draft::Draft;
use crate::id::JobId;
use crate::job::{DraftRecord, Job};
use crate::layout;
use crate::markdown::{self, front_matter};
use crate::plan::Plan;
use crate::store;
use crate::{Category, Error, PageId, Result, Vault, clock, relink, text};

/// The longest note that is taken.
pub const MAX_NOTE_CHARS: usize = 500_000;

/// Where a saved text came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// Selected text.
    #[default]
    Selection,
    /// A model's reply.
    Assistant,
    /// The user's own words.
    User,
}

impl Source {
    fn name(self) -> &'static str {
        match self {
            Self::Selection => "selection",
            Self::Assistant => "assistant",
            Self::User => "user",
        }
    }
}

/// A note that is safely on disk.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Saved {
    /// The raw note's title.
    pub title: String,
    /// The raw note. JSON has it as `rawPath`, with `.md`.
    #[serde(rename = "rawPath", serialize_with = "as_file")]
    pub note: PageId,
    /// Its draft, or the existing page with its title, which now cites it.
    pub wiki_path: PageId,
    /// Whether that page is new.
    pub created: bool,
    /// The id of the job that will organize it.
    pub job: JobId,
}

fn as_file<S: serde::Serializer>(id: &PageId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&id.file())
}

impl Vault {
    /// Stores `note` byte for byte in a read-only file, gives it a page and queues its job.
    ///
    /// When this returns, all of that has been synced to disk. No model is involved.
    ///
    /// ```
    /// use knowledge_core::{Source, Vault};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// let saved = vault.save("Kelp is a plant.\n\n\tIt  grows.", Source::User)?;
    /// assert!(vault.read(&saved.note)?.content.ends_with("\n\n\tIt  grows."));
    /// assert_eq!(vault.queued()?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, note: &str, source: Source) -> Result<Saved> {
        check_length(note)?;
        let draft = Draft::of(note);
        let (saved, language) =
            self.write(|plan, _| Ok((plan_save(plan, note, source, &draft)?, plan.language)))?;
        for category in Category::PAGES {
            // The empty folders only show the user where pages go.
            _ = store::locate(self.root(), &layout::folder(category, language))
                .map(std::fs::create_dir);
        }
        Ok(saved)
    }
}

pub(crate) fn check_length(note: &str) -> Result<()> {
    if text::longer_than(note, MAX_NOTE_CHARS) {
        return Err(Error::TooLong {
            what: "note",
            limit: MAX_NOTE_CHARS,
        });
    }
    if note.trim_start_matches('\u{FEFF}').trim().is_empty() {
        return Err(Error::Empty("note"));
    }
    Ok(())
}

pub(crate) fn plan_save(
    plan: &mut Plan<'_>,
    note: &str,
    source: Source,
    draft: &Draft,
) -> Result<Saved> {
    let catalog = plan.catalog();
    let mut existing = None;
    if let Some(page) = draft
        .names
        .iter()
        .find_map(|name| relink::page_named(&catalog, name))
    {
        existing = plan
            .read_if_editable(&page.file)?
            .map(|text| (page.file.clone(), text));
    }
    let created = existing.is_none();
    let (file, mut page) = existing.unwrap_or_else(|| {
        (
            plan.free_file(draft.category, &draft.title, None),
            draft.page(plan.language),
        )
    });

    // The raw note's name must not be one that links to the page.
    plan.put(&file, Some(page.clone()))?;
    let raw = plan.free_file(Category::Raw, &draft.note_title, None);
    if created {
        relink::relate_to_own_notes(&catalog, &file, &mut page, &draft.names);
    }
    let stamp = clock::stamp();
    let front = front_matter::render(&[
        ("title", &draft.note_title),
        ("saved", &stamp),
        ("source", source.name()),
    ]);
    plan.put(
        &raw,
        Some(format!(
            "{front}\n# {}\n\n{note}",
            markdown::inert(&draft.note_title)
        )),
    )?;

    relink::cite(&mut page, &raw);
    front_matter::set(&mut page, "updated", &stamp);
    let mut record = None;
    if created {
        record = Some(DraftRecord {
            title: draft.title.clone(),
            authored: draft.authored.clone(),
        });
        // A page that had this path before may have left its record.
        plan.discard(&Authored::file(&file))?;
    }
    plan.put(&file, Some(page))?;

    let job = Job::new(&draft.note_title, &raw, file.clone(), record);
    job.release(plan)?;

    Ok(Saved {
        title: job.title,
        note: PageId::of_file(&raw),
        wiki_path: PageId::of_file(&file),
        created,
        job: job.id,
    })
}

/// The saved text inside a raw note's file.
pub(crate) fn saved_text(raw_file: &str) -> &str {
    let body = &raw_file[front_matter::body_start(raw_file)..];
    body.strip_prefix("\n# ")
        .and_then(|rest| rest.split_once("\n\n"))
        .map_or(body, |(_, text)| text)
}
