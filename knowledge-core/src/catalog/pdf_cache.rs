//! Keeps the text of each large PDF, since the index, the vectors and every snippet need it again.

use std::fs::Metadata;
use std::io;
use std::path::Path;

use super::note::Stamp;
use crate::format::{Format, pdf_text};
use crate::store::cache;
use crate::text;

/// A smaller PDF is read in a moment.
const LEAST_CACHED_BYTES: u64 = 64 << 10;

fn cache_name(file: &str) -> String {
    format!("pdf-{:016x}", text::fingerprint(&[file]))
}

/// `None` if the file gives no text.
pub(super) fn text(
    root: &Path,
    file: &str,
    metadata: &Metadata,
    read: impl FnOnce() -> io::Result<Vec<u8>>,
) -> io::Result<Option<String>> {
    let stamp = Stamp::of(metadata).if_settled();
    if stamp.is_none() || metadata.len() < LEAST_CACHED_BYTES {
        return Ok(pdf_text(&read()?));
    }
    let mut cached: Option<(Option<Stamp>, Option<String>)> = None;
    cache::load(root, &cache_name(file), |block| {
        cached = postcard::from_bytes(block).ok();
        Some(())
    });
    if let Some((cached_stamp, text)) = cached
        && cached_stamp == stamp
    {
        return Ok(text);
    }
    let text = pdf_text(&read()?);
    let block = postcard::to_stdvec(&(stamp, &text)).map_err(io::Error::other);
    cache::save(root, &cache_name(file), [block]);
    Ok(text)
}

/// Removes what is kept of a file that is gone.
pub(super) fn forget(root: &Path, file: &str) {
    if Format::of(file) == Some(Format::Pdf) {
        cache::remove(root, &cache_name(file));
    }
}
