//! The handle on a folder. Each operation has a module of its own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::catalog::{Catalog, Scanner, Slot};
use crate::search::{Engine, Scope};
use crate::store::{Plan, ReadLock, WriteLock};
use crate::{Error, Result, text};

const MAX_NAME_CHARS: usize = 1024;

/// A folder of Markdown files. Every answer reflects the files as they are when it is asked for.
pub struct Vault {
    root: PathBuf,
    scanner: Mutex<Scanner>,
    pub(crate) engine: Mutex<Option<Engine>>,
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
            scanner: Mutex::new(Scanner::new(watch)),
            engine: Mutex::new(None),
        })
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
            let mut plan = Plan::new(&self.root, scanner.refresh(&self.root)?);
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
        let (view, ranking) = self.rank(crate::id::last_segment(&name), Scope::Everything, 3)?;
        let similar = ranking
            .notes
            .iter()
            .map(|&(slot, _)| view.catalog[slot].page_id())
            .collect();
        Err(Error::NotFound { name, similar })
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
