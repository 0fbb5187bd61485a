//! What the fuzz targets need beyond the API: the real edits without a disk, and a way past the checksums.

use std::collections::BTreeMap;
use std::path::Path;

use crate::catalog::Note;
use crate::draft::Draft;
use crate::job::{Job, JobFolder};
use crate::plan::Plan;
use crate::store::cache;
use crate::{Page, Source, delete, organizer, save};

/// A vault whose changes are never committed.
pub struct Sandbox<'a>(Plan<'a>);

impl<'a> Sandbox<'a> {
    /// `root` must be an empty folder.
    pub fn new(root: &'a Path, files: &[(&str, &str)]) -> Self {
        let mut plan = Plan::new(root, Default::default(), Default::default());
        for &(file, text) in files {
            plan.put(file, Some(text.to_owned())).expect("a plain path");
        }
        Self(plan)
    }

    /// Every note by its file.
    pub fn notes(&mut self) -> BTreeMap<String, Page> {
        let catalog = self.0.catalog();
        let page = |note: &Note| {
            let content = self
                .0
                .read(&note.file)
                .ok()
                .flatten()
                .expect("a planned note");
            (
                note.file.clone(),
                Page::new(&catalog, &note.file, note.entry(), content),
            )
        };
        catalog.notes().map(page).collect()
    }

    /// Saves a note, and lands a model's reply to it if the reply can be read.
    pub fn save(&mut self, note: &str, reply: &str) {
        let saved =
            save::plan_save(&mut self.0, note, Source::User, &Draft::of(note)).expect("a save");
        let job = self
            .0
            .read_record::<Job>(&JobFolder::Queue.file(&saved.job))
            .ok()
            .flatten()
            .expect("its job");
        organizer::land_reply(&mut self.0, &job, note, reply).expect("a job that lands");
    }

    /// Deletes a page.
    pub fn delete(&mut self, file: &str) {
        delete::plan_delete(&mut self.0, file).expect("a delete");
    }
}

/// Edits each block of the catalog's cache, and makes its checksums right again.
pub fn edit_catalog_cache(root: &Path, edit: impl Fn(&[u8]) -> Vec<u8>) {
    let mut blocks = Vec::new();
    let loaded = cache::load(root, "catalog", |block| {
        blocks.push(Ok(edit(block)));
        Some(())
    });
    loaded.expect("a sound cache");
    cache::save(root, "catalog", blocks);
}
