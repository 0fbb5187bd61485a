//! Finds a file on a search path that only the build knows, by where projects usually put it.

use crate::index::link::{Layout, Target, folder_of, join};

/// `relative` with one of `endings`: in or above the importer's folder, or below one of the `roots`.
pub fn find(
    layout: &Layout<'_>,
    importer: u32,
    relative: &str,
    roots: &[&str],
    endings: &[&str],
) -> Option<Target> {
    let below = |folder: &str| layout.first_file(&join(folder, relative)?, endings);
    let top = relative.split_once('/').map(|(top, _)| top);
    Layout::ancestors(folder_of(layout.path(importer)))
        .find_map(below)
        .or_else(|| roots.iter().flat_map(|root| layout.folders_named(root, importer)).find_map(below))
        .or_else(|| layout.folders_named(top?, importer).map(folder_of).find_map(below))
}
