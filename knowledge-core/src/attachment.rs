//! The files that notes embed, such as images.

use std::fs;

use crate::error::{Error, MAX_FILE_MEGABYTES, Result};
use crate::vault::Vault;
use crate::{catalog, id, store, text};

impl Vault {
    /// The bytes of the file that a link in the note `from` leads to. As in Obsidian, that is the file
    /// at the path, or beside the note, or else the one with the shortest path that ends alike.
    /// Hidden files and symbolic links are never read.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::create_dir(folder.path().join("assets"))?;
    /// std::fs::write(folder.path().join("assets/Map.png"), b"pixels")?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    /// assert_eq!(vault.attachment("trips/Oslo", "map.png")?, b"pixels");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn attachment(&self, from: &str, target: &str) -> Result<Vec<u8>> {
        let is_relative = target.starts_with("./") || target.starts_with("../");
        let mut paths = vec![id::join(id::folder(from), target)];
        if !is_relative {
            paths.insert(0, id::join("", target));
        }
        let paths: Vec<String> = paths.into_iter().flatten().collect();
        let is_plain_file = |file: &&String| {
            let is_hidden = file.split(['/', '\\']).any(|name| name.starts_with('.'));
            !is_hidden && store::locate(self.root(), file).is_ok_and(|path| path.is_file())
        };
        let file = match paths.iter().find(is_plain_file) {
            Some(file) => file.clone(),
            None => self.search_for(&paths).ok_or_else(|| Error::NotFound {
                name: target.to_owned(),
                similar: Vec::new(),
            })?,
        };
        let path = store::locate(self.root(), &file)?;
        if path.metadata().map_err(Error::io("read", &path))?.len() > MAX_FILE_MEGABYTES << 20 {
            return Err(Error::TooLarge(file));
        }
        fs::read(&path).map_err(Error::io("read", &path))
    }

    /// The nearest file whose path is one of these or ends in one, in any letter case.
    fn search_for(&self, paths: &[String]) -> Option<String> {
        let endings: Vec<String> = paths
            .iter()
            .map(|path| format!("/{}", text::fold(path)))
            .collect();
        let fits = |file: &String| {
            let file = format!("/{}", text::fold(file));
            endings.iter().any(|ending| file.ends_with(ending))
        };
        let files = catalog::files_in(self.root())
            .ok()?
            .into_iter()
            .filter(fits);
        files.min_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)))
    }
}
