//! Ranked search over titles, summaries, bodies and raw notes.

mod document;
mod engine;
mod rank;
mod snippet;
mod terms;

use std::sync::PoisonError;

use serde::Serialize;

pub(crate) use engine::Engine;
pub(crate) use rank::{Ranking, Scope, View};

use crate::catalog::{self, Note};
use crate::markdown::front_matter::FrontMatter;
use crate::store::cache;
use crate::{Entry, Error, Result, Vault, text};

/// The longest query that is taken.
pub const MAX_QUERY_CHARS: usize = 10_000;

/// One result of a search.
#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    /// The note.
    #[serde(flatten)]
    pub entry: Entry,
    /// Its BM25 score, which means something only beside the others of the same search.
    pub score: f32,
    /// The passage that matches best, as one line of plain text.
    pub snippet: String,
}

impl Vault {
    /// The notes that best match keywords or a whole question, best first.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        if query.trim().is_empty() {
            return Err(Error::Empty("query"));
        }
        if text::longer_than(query, MAX_QUERY_CHARS) {
            return Err(Error::TooLong {
                what: "query",
                limit: MAX_QUERY_CHARS,
            });
        }
        let (view, ranking) = self.rank(query, Scope::Everything, limit)?;
        let hits = ranking.notes.iter().map(|&(slot, score)| {
            let note = &view.catalog[slot];
            Hit {
                entry: note.entry(),
                score,
                snippet: self.snippet(note, &ranking),
            }
        });
        Ok(hits.collect())
    }

    /// Builds or updates the search index now, so that the first search need not.
    pub fn warm_up(&self) -> Result<()> {
        self.view().map(drop)
    }

    pub(crate) fn rank(&self, query: &str, scope: Scope, limit: usize) -> Result<(View, Ranking)> {
        let view = self.view()?;
        let ranking = view
            .rank(query, scope, limit.min(view.catalog.slots().len()))
            .map_err(failed)?;
        Ok((view, ranking))
    }

    fn view(&self) -> Result<View> {
        let mut slot = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        // An engine that fails half way through an update is not put back.
        let (catalog, engine) = match slot.take() {
            Some(engine) => (self.catalog(), Ok(engine)),
            None => cache::load_during(|| self.catalog(), || Engine::open(self.root())),
        };
        let mut engine = engine.map_err(failed)?;
        let view = engine.sync(self.root(), &catalog?).map_err(failed)?;
        *slot = Some(engine);
        Ok(view)
    }

    fn snippet(&self, note: &Note, ranking: &Ranking) -> String {
        let (content, _) = catalog::read_note(self.root(), &note.file).unwrap_or_default();
        let words = document::searchable_words(&content, &FrontMatter::of(&content));
        let below_title = words
            .strip_prefix(&note.title)
            .and_then(|rest| rest.strip_prefix('\n'));
        snippet::snippet(below_title.unwrap_or(&words), &ranking.terms)
    }
}

fn failed(error: tantivy::TantivyError) -> Error {
    Error::Search(error.into())
}
