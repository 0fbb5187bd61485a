//! Searching a vault, and embedding it for search by meaning.

use std::ops::ControlFlow;
use std::sync::{Arc, PoisonError};

use crate::embedder::Embedder;
use crate::error::{Error, Result};
use crate::search::{EmbedProgress, Hit, Meaning, Search, SearchResults};
use crate::vault::Vault;
use crate::{corrected, text};

/// The longest query that is taken.
pub const MAX_QUERY_CHARS: usize = 10_000;

impl Vault {
    /// The notes that best match keywords or a whole question, best first.
    ///
    /// A query may have Obsidian's operators: `tag:a/b` or `#a/b`, `path:`, `file:`, `[property:value]`,
    /// `"a phrase"`, `OR` between two of them, and `-` before any of them or before a word. `after:` and
    /// `before:` take a date or an age such as `7d`, and `sort:recent` puts the last modified first.
    /// Whatever is not an operator is searched as words.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("Oslo.md"), "Ferry booked. #travel/norway")?;
    /// std::fs::write(folder.path().join("Harbour.md"), "The ferry is late again.")?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    ///
    /// assert_eq!(vault.search("ferries", 5)?.len(), 2);
    /// let hits = vault.search("ferries tag:travel", 5)?;
    /// assert_eq!(hits.len(), 1);
    /// assert_eq!(hits[0].entry.path, "Oslo");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        Ok(self.search_results(query, limit)?.hits)
    }

    /// [`Vault::search`], with what a reader should be told about the hits.
    ///
    /// ```
    /// use knowledge_core::{SearchNotice, Vault};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("Deploys.md"), "We run on Kubernetes.")?;
    /// let results = Vault::open(folder.path())?.search_results("kuberentes", 5)?;
    /// assert_eq!(results.hits[0].entry.path, "Deploys");
    /// assert_eq!(results.notices, [SearchNotice::Respelled("kuberentes".into())]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search_results(&self, query: &str, limit: usize) -> Result<SearchResults> {
        if query.trim().is_empty() {
            return Err(Error::Empty("query"));
        }
        if text::longer_than(query, MAX_QUERY_CHARS) {
            return Err(Error::TooLong {
                what: "query",
                limit: MAX_QUERY_CHARS,
            });
        }
        let view = self.view()?;
        let meaning = self.meaning();
        let search = Search {
            view: &view,
            meaning: meaning.as_deref(),
        };
        let mut results = search.results(query, limit)?;
        corrected::defer_to_pages(&mut results.hits, &view.catalog, || {
            self.language_of(&view.catalog)
        });
        results.hits.truncate(limit);
        Ok(results)
    }

    /// The files of the wiki pages that a note most likely belongs to, by words and by meaning.
    pub(crate) fn related_pages(&self, note: &str, limit: usize) -> Result<Vec<String>> {
        let view = self.view()?;
        let meaning = self.meaning();
        let search = Search {
            view: &view,
            meaning: meaning.as_deref(),
        };
        let pages = search.related_pages(note, limit)?.into_iter();
        Ok(pages.map(|slot| view.catalog[slot].file.clone()).collect())
    }

    /// Builds or updates the search index now, so that the first search need not.
    pub fn warm_up(&self) -> Result<()> {
        self.view().map(drop)
    }

    /// Turns on search by meaning, with the vectors that the vault has cached for this model.
    /// [`Vault::embed`] makes the others.
    pub fn set_embedder(&self, embedder: Arc<dyn Embedder>) {
        let meaning = Arc::new(Meaning::new(self.root(), embedder));
        *self.meaning.lock().unwrap_or_else(PoisonError::into_inner) = Some(meaning);
    }

    fn meaning(&self) -> Option<Arc<Meaning>> {
        self.meaning
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Embeds the passages that are new or have changed, and caches their vectors. Other threads can
    /// search meanwhile, and find the notes that are still to do by their words.
    ///
    /// `report` is called at the start and after each batch, and may stop the work. Without an
    /// embedder there is nothing to do.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use std::sync::Arc;
    ///
    /// # struct Pets;
    /// # impl knowledge_core::Embedder for Pets {
    /// #     fn id(&self) -> String { "pets".into() }
    /// #     fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, knowledge_core::EmbedError> {
    /// #         Ok(texts.iter().map(|text| vec![f32::from(text.contains("dog") || text.contains('狗'))]).collect())
    /// #     }
    /// # }
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("Bo.md"), "Bo has a dog.")?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    /// vault.set_embedder(Arc::new(Pets));
    /// assert_eq!(vault.embed(|_| ControlFlow::Continue(()))?.passages, 1);
    /// assert_eq!(vault.search("谁养狗？", 5)?[0].entry.path, "Bo");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn embed(
        &self,
        report: impl FnMut(&EmbedProgress) -> ControlFlow<()>,
    ) -> Result<EmbedProgress> {
        match self.meaning() {
            Some(meaning) => meaning.fill(self.root(), || self.catalog(), report),
            None => Ok(EmbedProgress::default()),
        }
    }
}
