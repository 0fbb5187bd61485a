//! The lines that a patch changes.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use git2::{DiffOptions, Patch};

pub const WHOLE_FILE: RangeInclusive<u32> = 1..=u32::MAX;

/// Which version of the files a graph describes.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
}

/// A file's text with the line ends that the indexer counts, so that a patch numbers lines as the graph does.
pub fn normalized(bytes: &[u8]) -> Cow<'_, [u8]> {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        let text = encoding.decode(bytes).0;
        return text
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .into_bytes()
            .into();
    }
    if !bytes.contains(&b'\r') {
        return bytes.into();
    }
    let mut text = Vec::with_capacity(bytes.len());
    for (position, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\r' if bytes.get(position + 1) == Some(&b'\n') => {}
            b'\r' => text.push(b'\n'),
            _ => text.push(byte),
        }
    }
    text.into()
}

/// The patch between two normalized texts.
pub fn between<'a>(old: &'a [u8], new: &'a [u8]) -> Result<Patch<'a>, git2::Error> {
    let mut options = DiffOptions::new();
    options.context_lines(0).force_text(true);
    Patch::from_buffers(old, None, new, None, Some(&mut options))
}

/// The lines that are changed on one side. Blank ones do not count.
///
/// With `has_both`, the other side is read too, so lines that only it has are left out.
pub fn changed_lines(
    patch: &Patch<'_>,
    side: Side,
    has_both: bool,
) -> Result<Vec<RangeInclusive<u32>>, git2::Error> {
    let mut changed: Vec<RangeInclusive<u32>> = Vec::new();
    for number in 0..patch.num_hunks() {
        let (hunk, line_count) = patch.hunk(number)?;
        let mut position = match side {
            Side::Old => hunk.old_start(),
            Side::New => hunk.new_start(),
        };
        for line in 0..line_count {
            let line = patch.line_in_hunk(number, line)?;
            let own = match side {
                Side::Old => line.old_lineno(),
                Side::New => line.new_lineno(),
            };
            // A line that only the other side has counts as a change of the one before it.
            position = own.unwrap_or(position).max(1);
            let is_change =
                matches!(line.origin(), '+' | '-') && !line.content().trim_ascii().is_empty();
            if !is_change || has_both && own.is_none() {
                continue;
            }
            match changed.last_mut() {
                Some(last) if last.end() + 1 >= position => {
                    *last = *last.start()..=position.max(*last.end())
                }
                _ => changed.push(position..=position),
            }
        }
    }
    Ok(changed)
}
