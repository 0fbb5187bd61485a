//! Finds a file on a search path that only the build knows, by where projects usually put it.

use crate::graph::FileId;
use crate::index::layout::{Layout, Target};
use crate::index::paths::{ancestors, folder_of, join, name_of};

/// `relative` with one of `endings`: in or above the importer's folder, or below one of the `roots`.
pub fn find(
    layout: &Layout,
    importer: FileId,
    relative: &str,
    roots: &[&str],
    endings: &[&str],
) -> Option<Target> {
    let below = |folder: &str| layout.first_file(&join(folder, relative)?, endings);
    if let Some(near) = ancestors(folder_of(layout.path(importer))).find_map(below) {
        return Some(near);
    }
    let relative = join("", relative)?;
    let is_root = |folder: &str| roots.contains(&name_of(folder));
    let rooted = ending_in(layout, importer, &relative, endings, is_root);
    // A bare name says too little to be looked for everywhere.
    if rooted.is_some() || !relative.contains('/') {
        return rooted;
    }
    ending_in(layout, importer, &relative, endings, |_| true)
}

/// The nearest file that is `relative` with one of `endings`, below a folder that `is_root`.
pub fn ending_in(
    layout: &Layout,
    importer: FileId,
    relative: &str,
    endings: &[&str],
    is_root: impl Fn(&str) -> bool,
) -> Option<Target> {
    endings.iter().find_map(|ending| {
        let relative = [relative, ending].concat();
        layout
            .files_ending(&relative, importer)
            .find(|(folder, _)| is_root(folder))
            .map(|(_, file)| file)
    })
}
