//! Pages for people, in the graph's folder.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::Project;
use crate::atomic::{self, Durability};
use crate::{Control, Error, MAX_SOURCE_BYTES, bounded};

pub(super) const REPORT: &str = "GRAPH_REPORT.md";
pub(super) const PICTURE: &str = "graph.html";

impl Project {
    /// A page that Graphify left in the graph's folder, such as `GRAPH_REPORT.md` or `wiki/index.md`.
    ///
    /// Only a regular file that is really in that folder is read.
    pub fn page(&self, relative: &str) -> Option<String> {
        let [folder, page] = [self.location.folder().into(), self.store.file(relative)]
            .map(dunce::canonicalize::<PathBuf>);
        let page = page
            .ok()
            .filter(|page| folder.is_ok_and(|folder| page.starts_with(folder)))?;
        bounded::text(&page, MAX_SOURCE_BYTES)
    }

    /// Replaces `graph.html` in one step with what `draw` writes, and returns its path.
    pub fn write_picture(
        &self,
        control: &Control<'_>,
        draw: impl FnOnce(&mut BufWriter<&mut std::fs::File>) -> io::Result<()>,
    ) -> Result<PathBuf, Error> {
        let (_lock, path) = (self.lock_for_writing(control)?, self.store.file(PICTURE));
        atomic::write(&path, Durability::Disposable, |file| {
            let mut out = BufWriter::with_capacity(1 << 17, file);
            draw(&mut out).and_then(|()| out.flush())
        })?;
        Ok(path)
    }
}
