//! The project's text: every text file, whether or not the graph holds it, and an index of its words.
//!
//! The index is tantivy's, with one document for each [passage](passages). It keeps itself up to date. Each use
//! starts with a scan of the tree, and each passage carries the version of its file, so the two can be compared.
//!
//! - A ranked search first takes in the files that differ, in one commit.
//! - A search for exact text commits nothing. It reads the files that the index names and those that differ. So
//!   it is right with an index that is behind or missing, and a save costs it one more file.
//!
//! The index holds terms, and no text. Whatever an answer quotes is read from the file at that moment.

mod directory;
pub(crate) mod files;
mod folder;
pub(crate) mod locales;
pub(crate) mod passages;
pub(crate) mod rank;
mod reader;
mod root;
pub(crate) mod schema;
mod segment;
pub(crate) mod terms;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use files::TextKind;
use folder::Folder;
pub(crate) use reader::Reader;
pub(crate) use root::Root;
use tantivy::Index;
use writer::{Layouts, Wanted};

use crate::freshness::{Content, Snapshot, Tree};
use crate::graph::Graph;
use crate::{Control, Error};

const MAX_CHECKED_PASSAGES: usize = 400_000;

/// The text of a project's files, for searches, mentions and source in answers.
///
/// [`Codebase`](crate::Codebase) pairs it with a graph. A `Project` has one that is kept on disk.
pub struct TextIndex {
    /// None if there is only a graph.
    root: Option<Root>,
    /// Where the index is kept; in memory if none, or if that cannot be written.
    cache: Option<PathBuf>,
    state: Mutex<State>,
    /// Held through a commit, and taken before `state`. Mentions do without it, so they never wait for one.
    committing: Mutex<()>,
}

#[derive(Default)]
struct State {
    tree: Option<Tree>,
    open: Option<Open>,
}

#[derive(Clone)]
struct Open {
    is_on_disk: bool,
    index: Index,
    reader: Arc<Reader>,
    /// What the reader is known to hold.
    holds: Option<(Arc<Snapshot>, Arc<Layouts>)>,
}

impl Open {
    fn new(folder: Option<Folder>) -> tantivy::Result<Self> {
        let index = writer::open(folder.as_ref().map(Folder::path))?;
        Ok(Self {
            reader: Arc::new(Reader::open(&index)?),
            is_on_disk: folder.is_some(),
            index,
            holds: None,
        })
    }

    /// Checksums read every byte, which takes milliseconds below the limit and too long above it.
    fn is_whole(&self) -> bool {
        self.reader.passage_count() > MAX_CHECKED_PASSAGES
            || self
                .index
                .validate_checksum()
                .is_ok_and(|damaged| damaged.is_empty())
    }

    fn on_disk(path: &Path) -> Option<Self> {
        let folder = Folder::claim(path).ok()?;
        // Tantivy panics on a file that is shorter than its footer.
        let opened =
            std::panic::catch_unwind(|| Self::new(Some(folder)).ok().filter(Self::is_whole));
        if let Ok(Some(open)) = opened {
            return Some(open);
        }
        // It is damaged, and all that it held can be made again.
        let folder = Folder::claim(path).ok()?;
        folder.clear().ok()?;
        Self::new(Some(folder)).ok()
    }
}

impl TextIndex {
    /// The text of the files in `root`. The index is made in memory by the first search.
    pub fn in_memory(root: impl AsRef<Path>) -> Result<Self, Error> {
        let root = root.as_ref();
        let root = dunce::canonicalize(root).map_err(Error::reading(root))?;
        Ok(Self::new(Some(Root::at(root)), None))
    }

    pub(crate) fn new(root: Option<Root>, cache: Option<PathBuf>) -> Self {
        Self {
            root,
            cache,
            state: Mutex::default(),
            committing: Mutex::default(),
        }
    }

    pub(crate) fn root(&self) -> Option<&Root> {
        self.root.as_ref()
    }

    /// Takes in the files that have changed, so that the next search need not.
    pub fn update(&self, graph: &Graph, control: &Control<'_>) -> Result<(), Error> {
        self.reader(graph, control).map(drop)
    }

    /// An index that matches the files and the graph.
    pub(crate) fn reader(
        &self,
        graph: &Graph,
        control: &Control<'_>,
    ) -> Result<Arc<Reader>, Error> {
        let _committing = lock(&self.committing);
        let layouts = graph.derived(|| Layouts::of(graph));
        let (snapshot, mut open) = self.scan_and_open()?;
        let is_known = open.holds.as_ref().is_some_and(|(files, definitions)| {
            Arc::ptr_eq(files, &snapshot) && Arc::ptr_eq(definitions, &layouts)
        });
        if is_known {
            return Ok(open.reader);
        }
        let wanted = Wanted {
            root: self.root(),
            snapshot: &snapshot,
            graph,
            layouts: &layouts,
        };
        if !wanted.is_held_by(&open.reader) {
            let reader = match wanted.commit(&open.index, control) {
                // The folder may have been deleted, or the disk be full. A search needs neither.
                Err(Error::TextIndex(_)) if open.is_on_disk => {
                    open = Open::new(None).map_err(Error::text_index)?;
                    wanted.commit(&open.index, control)?
                }
                committed => committed?,
            };
            open.reader = Arc::new(reader);
        }
        open.holds = Some((snapshot, layouts));
        lock(&self.state).open = Some(open.clone());
        Ok(open.reader)
    }

    /// Every text file, as it is now.
    pub(crate) fn files(&self) -> Result<Arc<Snapshot>, Error> {
        self.scan(&mut lock(&self.state))
    }

    /// How many source files of each language the indexer does not read. This needs no graph.
    #[cfg(feature = "tools")]
    pub(crate) fn unread_source(&self) -> Result<Vec<(&'static str, usize)>, Error> {
        use crate::freshness::Scope;

        let Some(sources) = self.root().map(Root::sources) else {
            return Ok(Vec::new());
        };
        let snapshot = self.files()?;
        let paths = snapshot.iter().map(|(path, _)| path);
        Ok(files::count_languages(
            paths.filter(|path| !sources.includes(path)),
        ))
    }

    /// The files that may hold any of `phrases` as whole words, each with the positions of those phrases.
    pub(crate) fn candidates(&self, phrases: &[&str]) -> Result<Vec<Candidate>, Error> {
        let (snapshot, Open { reader, .. }) = self.scan_and_open()?;
        let mut holders = Vec::new();
        for phrase in phrases {
            let files = reader.files_with(&terms::required(phrase));
            holders.push(files.map_err(Error::text_index)?);
        }
        let mut candidates = Vec::new();
        for (path, content) in snapshot.iter() {
            if !matches!(content, Content::File(_)) {
                continue;
            }
            let indexed = reader.file(path).filter(|(_, version)| {
                version.has_text && version.content == writer::content_hash(Some(content))
            });
            let may_hold = |&phrase: &usize| indexed.is_none_or(|(file, _)| holders[phrase][file]);
            let phrases: Vec<_> = (0..phrases.len()).filter(may_hold).collect();
            if !phrases.is_empty() {
                candidates.push(Candidate {
                    path: path.into(),
                    phrases,
                });
            }
        }
        Ok(candidates)
    }

    fn scan_and_open(&self) -> Result<(Arc<Snapshot>, Open), Error> {
        let mut state = lock(&self.state);
        let snapshot = self.scan(&mut state)?;
        let known = state.open.take();
        let open = match known.or_else(|| Open::on_disk(self.cache.as_deref()?)) {
            Some(open) => open,
            None => Open::new(None).map_err(Error::text_index)?,
        };
        Ok((snapshot, state.open.insert(open).clone()))
    }

    fn scan(&self, state: &mut State) -> Result<Arc<Snapshot>, Error> {
        let Some(root) = &self.root else {
            return Ok(Arc::default());
        };
        if let Some(tree) = &mut state.tree {
            return tree.scan();
        }
        // Only a process's first scan keeps its stamps, so a server does not rewrite them for each save.
        let cache = self.cache.as_deref();
        let folder = cache.and_then(|path| Folder::claim(path).ok());
        let stamps = folder.as_ref().and_then(Folder::stamps).unwrap_or_default();
        let tree = state
            .tree
            .insert(Tree::new(&root.path, root.clone()).with_state(stamps));
        let snapshot = tree.scan()?;
        if let (Some(folder), Some(stamps)) = (folder, tree.unsaved_state()) {
            folder.keep_stamps(stamps);
        }
        Ok(snapshot)
    }
}

/// A panic in one search leaves nothing half done that the next would trust.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that has to be read to know whether it holds some phrases.
pub(crate) struct Candidate {
    pub path: String,
    pub phrases: Vec<usize>,
}
