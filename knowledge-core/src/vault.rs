//! The handle on a folder. Each operation has a module of its own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::catalog::{Catalog, Scanner, Slot};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::search::{Engine, Meaning, Search, View};
use crate::store::{ReadLock, WriteLock, cache};
use crate::{layout, text};

const MAX_NAME_CHARS: usize = 1024;

/// A folder of Markdown files. Every answer reflects the files as they are when it is asked for.
pub struct Vault {
    root: PathBuf,
    /// The layout that the vault gets if it has none yet.
    new_language: Language,
    /// The replies of jobs that a full disk has kept from being written down.
    pub(crate) unwritten_replies: Mutex<std::collections::HashMap<crate::id::JobId, String>>,
    scanner: Mutex<Scanner>,
    engine: Mutex<Option<Engine>>,
    pub(crate) meaning: Mutex<Option<Arc<Meaning>>>,
}

impl Vault {
    /// A vault that looks at every file's metadata before each answer. Nothing is read until the
    /// first call, and the folder is created by the first save.
    pub fn open(root: impl AsRef<Path>) -> Result<Self> {
        Self::new(root.as_ref(), false)
    }

    /// A vault for a long-lived process. On Linux, with a local disk, it asks the kernel what changed
    /// before each answer. Elsewhere, and whenever the watch fails, it behaves like [`Vault::open`].
    pub fn watched(root: impl AsRef<Path>) -> Result<Self> {
        Self::new(root.as_ref(), true)
    }

    fn new(root: &Path, watch: bool) -> Result<Self> {
        let root = std::path::absolute(root).map_err(Error::io("open", root))?;
        Ok(Self {
            root,
            new_language: Language::default(),
            unwritten_replies: Mutex::default(),
            scanner: Mutex::new(Scanner::new(watch)),
            engine: Mutex::new(None),
            meaning: Mutex::new(None),
        })
    }

    /// Chooses the layout of a new vault. One that has pages keeps the layout that it has.
    ///
    /// ```
    /// use knowledge_core::{Language, Source, Vault};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?.with_language(Language::English);
    /// let saved = vault.save("Lanternfish is a tool that compacts logs.", Source::User)?;
    /// assert_eq!(saved.wiki_path, "wiki/thing/Lanternfish");
    /// assert_eq!(Vault::open(folder.path())?.language()?, Language::English);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_language(mut self, language: Language) -> Self {
        self.new_language = language;
        self
    }

    /// The language of the vault's folders, headings and messages.
    pub fn language(&self) -> Result<Language> {
        let catalog = self.catalog()?;
        Ok(self.language_of(&catalog))
    }

    pub(crate) fn language_of(&self, catalog: &Catalog) -> Language {
        let mut ours = catalog.wiki_files();
        if let Some((_, language)) = ours.find_map(|note| layout::folder_of(&note.file)) {
            return language;
        }
        Ledger::Log
            .find(&self.root)
            .map_or(self.new_language, |(_, language)| language)
    }

    /// The folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn catalog(&self) -> Result<Arc<Catalog>> {
        Ok(self.begin_reading()?.1)
    }

    pub(crate) fn begin_reading(&self) -> Result<(ReadLock, Arc<Catalog>)> {
        let mut scanner = self.scanner();
        let lock = ReadLock::acquire(&self.root)?;
        Ok((lock, scanner.refresh(&self.root)?))
    }

    /// The word index, brought up to date.
    pub(crate) fn view(&self) -> Result<View> {
        let mut kept = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        // An engine that fails half way through an update is not put back.
        let (catalog, engine) = match kept.take() {
            Some(engine) => (self.catalog(), Ok(engine)),
            None => cache::load_during(|| self.catalog(), || Engine::open(&self.root)),
        };
        let mut engine = engine.map_err(crate::search::failed)?;
        let view = engine
            .sync(&self.root, &catalog?)
            .map_err(crate::search::failed)?;
        *kept = Some(engine);
        Ok(view)
    }

    /// Taken before the file lock. Readers that queued here with theirs held would never let a writer in.
    fn scanner(&self) -> MutexGuard<'_, Scanner> {
        self.scanner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works out changes under the write lock and commits them. `work` must not call the vault.
    /// It runs again if an editor saves one of its files before the commit.
    pub(crate) fn write<T>(
        &self,
        mut work: impl FnMut(&mut Plan<'_>, &WriteLock) -> Result<T>,
    ) -> Result<T> {
        let mut scanner = self.scanner();
        let lock = WriteLock::acquire(&self.root)?;
        let mut tries_left = 3;
        loop {
            let catalog = scanner.refresh(&self.root)?;
            let language = self.language_of(&catalog);
            let mut plan = Plan::new(&self.root, catalog, language);
            let value = work(&mut plan, &lock)?;
            match plan.commit(&lock) {
                Err(Error::Edited(_)) if tries_left > 0 => tries_left -= 1,
                outcome => return outcome.map(|()| value),
            }
        }
    }

    /// The notes that a typed name may mean, the likeliest first. There is at least one.
    ///
    /// A name is only ever compared with the catalog, so none can reach a file outside it.
    pub(crate) fn find(&self, catalog: &Catalog, name: &str) -> Result<Vec<Slot>> {
        let name = self.tidy_name(name)?;
        let found = catalog.lookup(&name);
        if !found.is_empty() {
            return Ok(found);
        }
        let view = self.view()?;
        let search = Search {
            view: &view,
            meaning: None,
        };
        let similar = search
            .similar(crate::id::last_segment(&name), 3)?
            .into_iter();
        let similar = similar.map(|slot| view.catalog[slot].page_id()).collect();
        Err(Error::NotFound { name, similar })
    }

    /// The one note that a typed name means. A guess among several could change the wrong one.
    pub(crate) fn find_one(&self, catalog: &Catalog, name: &str) -> Result<Slot> {
        match self.find(catalog, name)?.as_slice() {
            [only] => Ok(*only),
            several => Err(Error::Ambiguous {
                name: name.to_owned(),
                pages: several
                    .iter()
                    .map(|&slot| catalog[slot].page_id())
                    .collect(),
            }),
        }
    }

    /// A name less what people and models wrap it in: link brackets, a label, or the vault's own path.
    pub(crate) fn tidy_name(&self, name: &str) -> Result<String> {
        if text::longer_than(name, MAX_NAME_CHARS) {
            return Err(Error::TooLong {
                what: "page name",
                limit: MAX_NAME_CHARS,
            });
        }
        let name = name.trim();
        let linked = name
            .strip_prefix("[[")
            .and_then(|rest| rest.strip_suffix("]]")?.split('|').next());
        let name = linked.unwrap_or(name).trim();
        let relative = Path::new(name)
            .strip_prefix(&self.root)
            .ok()
            .and_then(Path::to_str)
            .unwrap_or(name);
        let tidy = relative.replace('\\', "/");
        if tidy.split('/').any(|segment| segment == "..") {
            return Err(Error::Outside(name.to_owned()));
        }
        match tidy.trim_start_matches("./").trim_start_matches('/') {
            "" => Err(Error::Empty("page name")),
            tidy => Ok(tidy.to_owned()),
        }
    }
}

impl std::fmt::Debug for Vault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Vault")
            .field("root", &self.root)
            .finish_non_exhaustive()
    }
}
