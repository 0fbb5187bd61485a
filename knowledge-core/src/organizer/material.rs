//! A note as the model sees it: in parts, with a number above each block.

use std::ops::Range;

use crate::markdown::{self, Block};
use crate::text;

pub(super) struct Material {
    /// The saved text, less its comments.
    pub text: String,
    /// Block `N1` is the first.
    pub blocks: Vec<Block>,
}

/// What one call is about.
pub(super) struct Part {
    pub text: String,
    /// Its bytes in the note.
    pub range: Range<usize>,
}

impl Material {
    pub fn new(note: &str) -> Self {
        let text = markdown::without_comments(note).into_owned();
        Self {
            blocks: markdown::blocks(&text),
            text,
        }
    }

    /// The place in `blocks` of the one with an id such as `N2`.
    pub fn index_of(&self, id: &str) -> Option<usize> {
        let index = id
            .strip_prefix('N')?
            .parse::<usize>()
            .ok()?
            .checked_sub(1)?;
        (index < self.blocks.len()).then_some(index)
    }

    /// The next part of about `chars` characters from byte `start`. It never ends inside a block. A block that
    /// is too long by itself is shown by its opening, and is still copied whole.
    pub fn part(&self, start: usize, chars: usize) -> Part {
        let mut shown = String::new();
        let mut end = start;
        let mut index = self
            .blocks
            .partition_point(|block| block.range.start < start);
        loop {
            let block = self.blocks.get(index);
            let prose =
                &self.text[end..block.map_or(self.text.len(), |block| block.range.start.max(end))];
            let room = chars.saturating_sub(shown.chars().count());
            if text::longer_than(prose, room) {
                if room * 4 >= chars {
                    let cut = text::first_part(prose, room);
                    shown.push_str(cut);
                    end += cut.len();
                }
                break;
            }
            shown.push_str(prose);
            end += prose.len();
            let Some(block) = block else {
                break;
            };
            // A block stays with the words that lead up to it, even if the part gets a little longer for that.
            let room = chars.saturating_sub(shown.chars().count()).max(chars / 4);
            if text::longer_than(&block.text, room) && room * 2 < chars {
                break;
            }
            index += 1;
            shown.push_str(&format!("[N{index}]\n{}\n", abridged(&block.text, room)));
            end = block.range.end;
        }
        Part {
            text: shown,
            range: start..end,
        }
    }

    /// The line that leads up to a block, as its caption where the model gives none.
    pub fn caption(&self, index: usize) -> &str {
        let since = index
            .checked_sub(1)
            .map_or(0, |previous| self.blocks[previous].range.end);
        let lead = &self.text[self.blocks[index].lead(&self.text, since)];
        let lead = markdown::without_bullet(lead.trim_start_matches(['#', '>', '\u{FEFF}']));
        crate::statements::passages(lead)
            .pop()
            .unwrap_or_default()
            .trim()
    }
}

/// A block's first lines, and how many more it has.
pub(super) fn abridged(block: &str, chars: usize) -> String {
    let opening = text::first_part(block, chars);
    match block[opening.len()..].lines().count() {
        0 => block.to_owned(),
        more => format!(
            "{}\n[… {more} more lines of this block]",
            opening.trim_end()
        ),
    }
}
